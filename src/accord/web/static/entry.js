// The data: pasted cells, files or a grid. Only the way that is on show counts.

import { attach, blobOf, onFiles } from "./attachments.js";
import { button, byId, h, moved, paint, reveal, setValue } from "./dom.js";
import { addView, change, startWith, state } from "./store.js";

const ways = [...document.getElementsByName("way")];
const pasted = byId("pasted");
let typed = null;

startWith({ way: ways[0].value, pasted: "", files: [] });

export function hasData() {
  if (state.way === "grid") return typed.hasData();
  return Boolean(state.way === "paste" ? state.pasted.trim() : state.files.length);
}

// What the choices for this data are kept under. Typed counts cannot be misread, so theirs need
// only the same categories.
export function dataKey() {
  if (!hasData()) return "";
  if (state.way === "paste") return `paste ${state.pasted}`;
  if (state.way === "grid") return JSON.stringify(typed.key());
  return JSON.stringify(state.files.map(({ name, digest }) => name + digest).sort());
}

// The data's part of a request.
export function data() {
  if (state.way === "grid") return { grids: typed.grids(), files: {} };
  if (state.way === "paste") return { pasted: hasData() ? state.pasted : "", files: {} };
  return { files: { ratings: state.files } };
}

export function useFiles(files, keeps = false) {
  return attach(files, (attachments) =>
    change(() => {
      const isReplaced = (old) => attachments.some(({ name }) => name === old.name);
      state.files = [
        ...(keeps ? state.files.filter((old) => !isReplaced(old)) : []),
        ...attachments,
      ];
      state.way = "file";
    }),
  );
}

// Matches the label as a whole cell, quoted or not, between any of the usual separators.
function cellPattern(label) {
  const escape = (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`;
  const literal = label.replace(/[^\p{L}\p{N}]/gu, escape);
  return new RegExp(`(?<=^|[\\t,;|]) *"?${literal}"? *(?=$|[\\t,;|])`, "giu");
}

// Selects the first cell that holds the label, from the given row of the pasted text on.
export function goToCell({ label, row }) {
  const lines = pasted.value.split("\n");
  const cell = cellPattern(label);
  const number = lines.findIndex((line, place) => place >= row - 1 && line.match(cell));
  reveal(pasted);
  if (number < 0) return;
  // The last match, since an item's id comes first and may be alike.
  const found = [...lines[number].matchAll(cell)].at(-1);
  const start = lines.slice(0, number).reduce((sum, line) => sum + line.length + 1, found.index);
  pasted.setSelectionRange(start, start + found[0].length);
  pasted.scrollTop = (pasted.scrollHeight * number) / lines.length - pasted.clientHeight / 2;
}

function fileList() {
  const edit = (files) => () => change(() => (state.files = files));
  const rows = state.files.map((file, place) =>
    h(
      "li",
      {},
      file.name,
      !blobOf(file) && " (choose it again)",
      " ",
      place > 0 &&
        button("Move up", edit(moved(state.files, place, -1)), {
          className: "small",
          "aria-label": `Move ${file.name} up`,
        }),
      button("Remove", edit(state.files.filter((other) => other !== file)), {
        className: "small",
        "aria-label": `Remove ${file.name}`,
      }),
    ),
  );
  return rows.length && h("ol", {}, rows);
}

// `grid` is the page's own: {draw, key, hasData, grids}.
export function connectEntry(grid) {
  typed = grid;
  for (const way of ways) {
    way.addEventListener("change", () => change(() => (state.way = way.value)));
  }
  pasted.addEventListener("input", () => change(() => (state.pasted = pasted.value)));
  onFiles(byId("file"), useFiles);
  onFiles(byId("another"), (files) => useFiles(files, true));
  addView(() => {
    for (const way of ways) way.checked = way.value === state.way;
    for (const part of document.querySelectorAll("[data-way]")) {
      part.hidden = part.dataset.way !== state.way;
    }
    setValue(pasted, state.pasted);
    paint(
      byId("files"),
      state.files.map((file) => [file, Boolean(blobOf(file))]),
      fileList,
    );
    byId("more-files").hidden = !state.files.length;
    if (state.way === "grid") grid.draw();
  });
}
