// Typed counts. Each is kept by its row and its category, so that it follows that category
// wherever it moves, and so that shrinking the grid by mistake loses nothing.

import { byId, moved, setValue } from "./dom.js";
import { drawGrid, rowsOf } from "./grid.js";
import { change, startWith, state } from "./store.js";

const MOST_ROWS = 500;
const MOST_COLUMNS = 30;
const MOST_PLANNED_CELLS = 15_000;
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const FOR_MORE = "Choose “Paste cells” for more.";
const blanks = (count) => Array.from({ length: count }, () => "");

startWith({ counts: {} });

// `keyOf` gives what a column's counts are kept under.
function cellsBy(keyOf) {
  const name = (row, column) => `${row} ${column < 0 ? "" : `:${keyOf(column)}`}`;
  return {
    get: (row, column) => state.counts[name(row, column)] ?? "",
    set(row, column, text) {
      if (text) state.counts[name(row, column)] = text;
      else delete state.counts[name(row, column)];
    },
  };
}

function hiddenCounts(rows, keys) {
  const isHidden = (name) => {
    const [, row, key] = name.match(/^(\d+) :(.*)$/s) ?? [];
    return key !== undefined && (Number(row) >= rows || !keys.includes(key));
  };
  return Object.keys(state.counts).some(isHidden)
    ? "Counts that you typed for other rows or categories are not used. " +
        "They return with their row, or their category's name."
    : "";
}

function entryOf(describe) {
  return {
    draw: () => describe() && drawGrid(byId("grid"), describe()),
    key: () => [...describe().columns].sort(),
    hasData: () =>
      Boolean(describe()) && rowsOf(describe()).some(([, ...cells]) => cells.some(Boolean)),
    grids: () =>
      [describe()]
        .filter(Boolean)
        .map((grid) => ({ columns: grid.columns, rows: rowsOf(grid), total: grid.total })),
  };
}

// The calculator's, whose size and categories the user sets.
export function freeCounts() {
  const defaultName = (place) => ALPHABET[place] ?? `K${place + 1}`;
  const categories = blanks(MOST_COLUMNS).map((_, place) => ({
    key: String(place),
    name: defaultName(place),
  }));
  startWith({ size: { rows: "5", columns: "3", total: "4" }, categories });
  for (const part of Object.keys(state.size)) {
    byId(`grid-${part}`).addEventListener("input", ({ target }) =>
      change(() => (state.size[part] = target.value)),
    );
  }

  function describe() {
    const within = (text, least, most) =>
      Math.min(Math.max(Math.trunc(text) || least, least), most);
    const rows = within(state.size.rows, 1, MOST_ROWS);
    const columns = within(state.size.columns, 2, MOST_COLUMNS);
    const shown = state.categories.slice(0, columns);
    const cells = cellsBy((column) => state.categories[column].key);
    const limit = `the grid holds ${MOST_ROWS} rows of ${MOST_COLUMNS} counts at most. ${FOR_MORE}`;
    const isCut = rows < state.size.rows || columns < state.size.columns;
    return {
      place: 0,
      columns: shown.map(({ name }) => name),
      items: blanks(rows),
      fixed: {},
      total: state.size.total,
      get: (row, column) => (row < 0 ? state.categories[column].name : cells.get(row, column)),
      set(row, column, text) {
        if (row < 0) state.categories[column].name = text;
        else cells.set(row, column, text);
      },
      move(column, step) {
        if (column + step < columns) state.categories = moved(state.categories, column, step);
      },
      makeRoom(height, width) {
        if (height > MOST_ROWS || width > MOST_COLUMNS) return limit;
        Object.assign(state.size, {
          rows: String(Math.max(rows, height)),
          columns: String(Math.max(columns, width)),
        });
        return "";
      },
      clear(height, width) {
        state.counts = {};
        Object.assign(state.size, { rows: String(height), columns: String(width) });
      },
      note: isCut
        ? `Note that ${limit}`
        : hiddenCounts(
            rows,
            shown.map(({ key }) => key),
          ),
    };
  }

  const entry = entryOf(describe);
  const draw = () => {
    for (const [part, value] of Object.entries(state.size)) setValue(byId(`grid-${part}`), value);
    entry.draw();
  };
  return { ...entry, draw };
}

// The worksheet's, whose size and categories a frozen protocol sets.
export function plannedCounts(frozen) {
  return entryOf(() => {
    if (!frozen()) return null;
    const { categories, units, ratingsPerUnit } = frozen();
    const rows = Math.min(units, Math.floor(MOST_PLANNED_CELLS / categories.length));
    return {
      place: 0,
      columns: categories,
      items: blanks(rows),
      fixed: { headings: true },
      total: String(ratingsPerUnit),
      ...cellsBy((column) => categories[column]),
      makeRoom: (height, width) =>
        height > rows || width > categories.length
          ? `the grid has ${rows} rows of ${categories.length} counts.`
          : "",
      note:
        rows < units
          ? `The grid holds only ${rows} of the ${units} units. ${FOR_MORE}`
          : hiddenCounts(rows, categories),
    };
  });
}

// `table` has a row of headings, and the items' names in its first column.
export function fillCounts([headings, ...rows]) {
  state.counts = {};
  const cells = cellsBy((column) => headings[column + 1]);
  rows.forEach((own, row) => own.forEach((text, place) => cells.set(row, place - 1, text)));
}
