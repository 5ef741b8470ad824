// A grid of counts whose row totals are checked as they are typed.

const table = document.getElementById("grid");
const [rows, columns, total] = ["rows", "columns", "total"].map((part) => document.getElementById(`grid-${part}`));
const status = document.getElementById("grid-status");
// Kept by place, so that shrinking the grid by mistake loses nothing.
const typed = new Map();
let fixedNames = null;

function size(input) {
  return Math.min(Math.max(Math.trunc(input.value) || 1, input.min), input.max);
}

function field(parent, tag, name, place, label, initial = "") {
  const input = Object.assign(document.createElement("input"), { name, value: typed.get(place) ?? initial });
  input.setAttribute("aria-label", label);
  input.dataset.place = place;
  parent.appendChild(document.createElement(tag)).append(input);
  return input;
}

function heading(row, text) {
  row.appendChild(document.createElement("th")).textContent = text;
}

function build() {
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  const width = fixedNames?.length ?? size(columns);
  heading(head, "Item");
  for (let k = 0; k < width; k++) {
    if (fixedNames) {
      heading(head, fixedNames[k]);
      head.lastChild.append(Object.assign(document.createElement("input"), { type: "hidden", name: "grid_category", value: fixedNames[k] }));
    } else field(head, "th", "grid_category", `c${k}`, `Name of category ${k + 1}`, k < 26 ? String.fromCharCode(65 + k) : `K${k + 1}`);
  }
  heading(head, "Total");
  const body = table.createTBody();
  for (let n = 0; n < size(rows); n++) {
    const row = body.insertRow();
    field(row, "td", "grid_unit", `u${n}`, `Name of item ${n + 1}`, n + 1);
    for (let k = 0; k < width; k++) {
      field(row, "td", "grid_count", `${n},${k}`, `Item ${n + 1}, ${fixedNames?.[k] ?? `category ${k + 1}`}`).inputMode = "numeric";
    }
    row.insertCell();
  }
  check();
}

function check() {
  let off = 0;
  for (const row of table.tBodies[0].rows) {
    const cells = [...row.querySelectorAll("[name=grid_count]")].map((input) => input.value.trim());
    const sum = cells.reduce((a, b) => a + Number(b), 0);
    const whole = cells.every((cell) => /^\d*$/.test(cell));
    const wrong = cells.some(Boolean) && !(whole && sum === Number(total.value));
    row.lastChild.textContent = !whole ? "whole numbers only" : wrong ? `${sum}, not ${total.value}` : sum ? `${sum} ✓` : "";
    row.lastChild.classList.toggle("off", wrong);
    off += wrong;
  }
  const tooLarge = size(rows) < rows.value || (!fixedNames && size(columns) < columns.value);
  status.textContent = tooLarge
    ? `The grid holds only ${rows.max} rows of ${columns.max} counts. Choose “Paste cells” for more.`
    : off ? `Rows that do not total ${total.value}: ${off}` : "";
}

export function fixGrid(names, units, ratingsPerUnit) {
  fixedNames = names;
  [columns.value, rows.value, total.value] = [names.length, units, ratingsPerUnit];
  rows.max = Math.floor(15000 / (names.length + 1));
  for (const input of [columns, rows, total]) input.readOnly = true;
  build();
}

export function clearGrid() {
  typed.clear();
}

export function fillGrid(cells, top = 0, left = 0) {
  const [height, width] = fixedNames ? [size(rows), fixedNames.length] : [rows.max, columns.max];
  if (top + cells.length > height || cells.some((row) => left + row.length > width)) {
    status.textContent = `Nothing was pasted: the grid holds ${height} rows of ${width} counts. Choose “Paste cells” for more.`;
    return;
  }
  cells.forEach((row, n) => row.forEach((cell, k) => typed.set(`${top + n},${left + k}`, cell)));
  if (!fixedNames) {
    rows.value = Math.max(rows.value, top + cells.length);
    columns.value = Math.max(columns.value, left + cells[0].length);
  }
  build();
}

table.addEventListener("input", ({ target }) => {
  typed.set(target.dataset.place, target.value);
  check();
});
table.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text").replace(/\r?\n$/, "");
  if (event.target.name !== "grid_count" || !/[\t\n]/.test(text)) return;
  event.preventDefault();
  const { place } = event.target.dataset;
  fillGrid(text.split(/\r?\n/).map((line) => line.split("\t")), ...place.split(",").map(Number));
  table.querySelector(`[data-place="${place}"]`).focus();
});
rows.addEventListener("input", build);
columns.addEventListener("input", build);
total.addEventListener("input", check);
build();
