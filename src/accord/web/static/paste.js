// Spreads a block of pasted cells over a grid. The block may bring its own headings and items' names.

export const sumOf = (cells) => cells.reduce((sum, cell) => sum + Number(cell), 0);
export const isCount = (text) => /^\d*$/.test(text.trim());

const FEWEST_NUMBERED_ROWS = 3;
const sameName = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase();
const headsItems = (text) => /^(items?|units?|subjects?|ids?)$/i.test(text.trim());
export const holdsCounts = (grid) => grid.total !== undefined;
const isColumn = (grid, text) => grid.columns.some((name) => sameName(name, text));
const addsUp = (grid, cells) =>
  cells.length > 0 && cells.every(isCount) && sumOf(cells) === Number(grid.total);

function couldBeCell(grid, text) {
  if (holdsCounts(grid)) return isCount(text);
  if (!grid.labels) return !Number.isNaN(Number(text.replace(",", ".")));
  return !text.trim() || grid.labels.some((label) => sameName(label, text));
}

function startsWithHeadings(grid, [[corner, ...others], ...rows]) {
  if (others.length && headsItems(corner)) return true;
  const headings = others.length ? others : [corner];
  if (!headings.some((text) => couldBeCell(grid, text))) {
    if (grid.fixed.headings) return headings.some((text) => isColumn(grid, text));
    return others.length > 0;
  }
  // Numbered categories, above rows that each have a name and a full set of counts.
  const isNamedRow = ([name, ...cells]) => name.trim() && addsUp(grid, cells);
  return holdsCounts(grid) && !corner.trim() && rows.length > 0 && rows.every(isNamedRow);
}

// Undefined where a first column of numbers could be either counts or the items' names.
function numbersAreNames(grid, body, hasHeadings) {
  const firsts = body.map(([first]) => Number(first));
  const rests = body.map(([, ...cells]) => cells);
  const haveOneSum = (rows) => rows.length > 1 && new Set(rows.map(sumOf)).size === 1;
  if (new Set(firsts).size < firsts.length || body.every((cells) => addsUp(grid, cells))) {
    return false;
  }
  if (haveOneSum(body)) return false;
  if (rests[0].length < 2) return undefined;
  if (haveOneSum(rests) || rests.every((cells) => addsUp(grid, cells))) return true;
  const countsUp = firsts.every((number, row) => number === firsts[0] + row);
  return hasHeadings ? countsUp && firsts.length >= FEWEST_NUMBERED_ROWS : undefined;
}

// `left` is the column that was pasted into, which decides where the block itself does not.
function startsWithNames(grid, block, hasHeadings, left) {
  const [corner] = block[0];
  const body = block.slice(hasHeadings ? 1 : 0);
  if (left > 0 || !body.length || (block[0].length === 1 && !hasHeadings)) return left < 0;
  if (hasHeadings && (headsItems(corner) || !corner.trim())) return true;
  if (hasHeadings && grid.fixed.headings) return !isColumn(grid, corner);
  if (grid.fixed.headings && block[0].length > grid.columns.length) return true;
  const areWords = body.every(([first]) => !couldBeCell(grid, first));
  if (areWords || !holdsCounts(grid)) return areWords;
  if (!body.every(([first]) => isCount(first))) return left < 0;
  return numbersAreNames(grid, body, hasHeadings) ?? (left < 0 && !hasHeadings);
}

// Gives the reason if the block does not fit.
export function pasteBlock(grid, block, top, left) {
  const hasHeadings = top < 0 || (top === 0 && startsWithHeadings(grid, block));
  const body = block.slice(hasHeadings ? 1 : 0);
  left = startsWithNames(grid, block, hasHeadings, left) ? -1 : Math.max(left, 0);
  top = Math.max(top, 0);
  const isItemOfRow = (name, row) => sameName(name, grid.items[top + row] ?? "");
  const width = Math.max(...block.map((cells) => cells.length));
  let columns = Array.from({ length: width }, (_, offset) => left + offset);
  if (hasHeadings && grid.fixed.headings) {
    const columnNamed = (heading) => grid.columns.findIndex((name) => sameName(name, heading));
    columns = columns.map((column, offset) =>
      column < 0 ? -1 : columnNamed(block[0][offset] ?? ""),
    );
    const unknown = columns.indexOf(-1, left < 0 ? 1 : 0);
    if (unknown >= 0) return `the heading “${block[0][unknown] ?? ""}” is not one of the grid's.`;
  }
  const otherItem =
    grid.fixed.items && left < 0 && body.find(([name], row) => !isItemOfRow(name, row));
  if (otherItem) return `the item “${otherItem[0]}” is not in that row of the grid.`;
  const tooSmall = grid.makeRoom(top + body.length, Math.max(...columns) + 1);
  if (tooSmall) return tooSmall;
  // A whole table replaces the grid, or a leftover category would change K.
  if (hasHeadings && body.length && left <= 0) grid.clear?.(body.length, left + width);
  if (hasHeadings && !grid.fixed.headings) {
    for (const [offset, column] of columns.entries()) {
      if (column >= 0) grid.set(-1, column, block[0][offset] ?? "");
    }
  }
  for (const [row, cells] of body.entries()) {
    for (const [offset, cell] of cells.entries()) {
      const isFixedName = columns[offset] < 0 && grid.fixed.items;
      if (!isFixedName) grid.set(top + row, columns[offset], cell.trim());
    }
  }
  return "";
}
