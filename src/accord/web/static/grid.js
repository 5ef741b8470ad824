// A grid of cells to type into. Its owner describes it:
//   place, title      its number on the page, and what it holds
//   columns, items    their names
//   get(row, column), set(row, column, text)
//                     row -1 is the headings, and column -1 the items' names
//   fixed             {headings, items}: true for those that cannot be typed over
//   total, labels     what a row of counts must add up to; or what a cell may hold
//   makeRoom(rows, columns), note
//   move(column, step), clear(rows, columns)   only where the headings are not fixed

import { button, byId, h, paint, scrolling, setValue } from "./dom.js";
import { change } from "./store.js";

const MOST_ROWS_NAMED = 20;
const sumOf = (cells) => cells.reduce((sum, cell) => sum + Number(cell), 0);
const isCount = (text) => /^\d*$/.test(text.trim());
const cellId = (grid, row, column) =>
  `grid${grid.place}-${row < 0 ? "heading" : row}-${column < 0 ? "name" : column}`;
const latest = new WeakMap();

export function rowsOf(grid) {
  return grid.items.map((_, row) =>
    [-1, ...grid.columns.keys()].map((column) => grid.get(row, column)),
  );
}

function build(container, grid) {
  function input(row, column, label, properties = {}) {
    const field = h("input", {
      id: cellId(grid, row, column),
      autocomplete: "off",
      "aria-label": label,
      ...properties,
    });
    Object.assign(field.dataset, { row, column });
    return field;
  }
  function heading(name, column) {
    if (grid.fixed.headings) return h("th", { scope: "col" }, name);
    const move = (step, sign, side) =>
      button(
        sign,
        () => {
          change(() => latest.get(container).move(column, step));
          byId(`move-column-${column + step}${step}`)?.focus();
        },
        {
          id: `move-column-${column}${step}`,
          className: "small",
          "aria-label": `Move category ${column + 1} ${side}`,
        },
      );
    return h(
      "th",
      { scope: "col" },
      input(-1, column, `Name of category ${column + 1}`),
      h("div", {}, move(-1, "←", "left"), move(1, "→", "right")),
    );
  }
  const holdsCounts = grid.total !== undefined;
  const list = `grid${grid.place}-labels`;
  const kind = holdsCounts ? { inputMode: "numeric", className: "count", size: 4 } : { list };
  const nameOf = (column) =>
    grid.fixed.headings ? grid.columns[column] : `category ${column + 1}`;
  const itemWord = grid.title ? `${grid.title}, item` : "Item";
  function line(item, row) {
    const number = row + 1;
    const name = grid.fixed.items
      ? item
      : input(row, -1, `Name of item ${number}`, { placeholder: number });
    const cell = (_, column) =>
      h("td", {}, input(row, column, `${itemWord} ${number}, ${nameOf(column)}`, kind));
    const total = holdsCounts && h("td", { className: "total" });
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, number),
      h("td", {}, name),
      grid.columns.map(cell),
      total,
    );
  }
  const rows = grid.items.map(line);
  const headings = h(
    "tr",
    {},
    h("th", { scope: "col" }, "Row"),
    h("th", { scope: "col" }, "Item"),
    grid.columns.map(heading),
    holdsCounts && h("th", { scope: "col", className: "total" }, "Total"),
  );
  return [
    grid.title && h("h3", {}, grid.title),
    scrolling(
      grid.title || "Grid",
      h("table", { className: "grid" }, h("thead", {}, headings), h("tbody", {}, rows)),
    ),
    h(
      "datalist",
      { id: list },
      (grid.labels ?? []).map((value) => h("option", { value })),
    ),
    h("p", { className: "grid-status", role: "status" }),
  ];
}

function showTotals(container, grid) {
  const places = container.querySelectorAll("td.total");
  const off = [];
  rowsOf(grid).forEach(([, ...cells], row) => {
    const sum = sumOf(cells);
    const isWhole = cells.every(isCount);
    const canBeChecked = cells.some((cell) => cell.trim()) && grid.total.trim();
    const isWrong = !isWhole || (canBeChecked && sum !== Number(grid.total));
    if (!isWhole) places[row].textContent = "not whole";
    else if (isWrong) places[row].textContent = `${sum}, not ${grid.total}`;
    else places[row].textContent = sum ? `${sum} ✓` : "";
    places[row].classList.toggle("off", Boolean(isWrong));
    if (isWrong) off.push(row + 1);
  });
  if (!off.length) return "";
  const more = off.length > MOST_ROWS_NAMED ? " and more" : "";
  return `Rows to correct: ${off.slice(0, MOST_ROWS_NAMED).join(", ")}${more}.`;
}

const sameName = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase();
const addsUp = (grid, cells) =>
  cells.length > 0 && cells.every(isCount) && sumOf(cells) === Number(grid.total);

function startsWithHeadings(grid, [[corner, ...headings], ...rows]) {
  if (!headings.length) return false;
  const isColumnName = (cell) => grid.columns.some((name) => sameName(name, cell));
  if (grid.fixed.headings && !isCount(corner) && headings.every(isColumnName)) {
    if (!headings.every(isCount) || !addsUp(grid, headings)) return true;
  }
  if (grid.total === undefined) return false;
  // Categories may be numbered, and then only the corner tells their row from one of counts.
  const isCorner =
    /^(items?|units?|subjects?|id|)$/i.test(corner.trim()) &&
    rows.length > 0 &&
    rows.every(([, ...cells]) => addsUp(grid, cells));
  return headings.every((cell) => !isCount(cell)) || isCorner;
}

// A block may bring its own headings and items' names. Gives the reason if it does not fit.
function pasteBlock(grid, block, top, left) {
  const hasHeadings = top < 0 || (top === 0 && startsWithHeadings(grid, block));
  const body = block.slice(hasHeadings ? 1 : 0);
  top = Math.max(top, 0);
  const isItemOfRow = (name, row) => sameName(name, grid.items[top + row] ?? "");
  if (left <= 0 && body.length) {
    const areCounts = grid.total !== undefined;
    const isNamed = ([name, ...cells], row) =>
      areCounts ? !isCount(name) || addsUp(grid, cells) : cells.length && isItemOfRow(name, row);
    if (areCounts && body.every((cells) => addsUp(grid, cells))) left = 0;
    else if (body.every(isNamed)) left = -1;
  }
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

function listen(container) {
  const placeOf = ({ dataset }) => [Number(dataset.row), Number(dataset.column)];
  container.addEventListener("input", ({ target }) =>
    change(() => latest.get(container).set(...placeOf(target), target.value)),
  );
  container.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.dataset.row) return;
    const [row, column] = placeOf(event.target);
    byId(cellId(latest.get(container), row + (event.shiftKey ? -1 : 1), column))?.focus();
  });
  container.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text").replace(/(\r?\n)+$/, "");
    if (!event.target.dataset.row || !/[\t\n]/.test(text)) return;
    event.preventDefault();
    // Only among counts is a comma sure to be a separator.
    const separator =
      text.includes("\t") || latest.get(container).total === undefined ? "\t" : /[,;]/;
    const block = text.split(/\r?\n/).map((line) => line.split(separator));
    let refusal = "";
    change(() => (refusal = pasteBlock(latest.get(container), block, ...placeOf(event.target))));
    if (!refusal) return;
    const status = container.querySelector(".grid-status");
    status.textContent = `Nothing was pasted: ${refusal}`;
    status.scrollIntoView({ block: "nearest" });
  });
}

export function drawGrid(container, grid) {
  if (!latest.has(container)) listen(container);
  latest.set(container, grid);
  const names = [
    grid.fixed.headings ? grid.columns : grid.columns.length,
    grid.fixed.items ? grid.items : grid.items.length,
  ];
  paint(container, [names, grid.title, grid.labels, grid.total === undefined], () =>
    build(container, grid),
  );
  for (const field of container.querySelectorAll("input")) {
    setValue(field, grid.get(Number(field.dataset.row), Number(field.dataset.column)));
  }
  const totals = grid.total === undefined ? "" : showTotals(container, grid);
  container.querySelector(".grid-status").textContent = [totals, grid.note]
    .filter(Boolean)
    .join(" ");
}
