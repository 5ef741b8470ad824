// The conflicts, a page at a time, each with its decision.

import { choices, choose } from "./choices.js";
import { button, counted, h, scrolling, select } from "./dom.js";

const PAGE = 25;

export function conflictList({ total, headings, rows, choices: labels }, makeLabels) {
  const list = h("div");
  const progress = h("p", { role: "status" });
  // A decision from an uploaded sheet stands until one is made here.
  const decisionOf = (row) => choices().decisions[row.key] ?? row.decision;
  let first = 0;

  function showProgress() {
    const more = total > rows.length ? ` These are the most contested of ${total.toLocaleString("en")}; the sheet holds them all.` : "";
    progress.textContent = `${rows.filter(decisionOf).length.toLocaleString("en")} of ${counted(rows.length, "conflict")} decided.${more}`;
  }

  function control(row) {
    const oninput = ({ target }) => {
      choose((own) => (own.decisions[row.key] = target.value.trim()));
      showProgress();
    };
    const variable = Object.keys(labels).length > 1 ? `, ${row.variable}` : "";
    const properties = { value: decisionOf(row), oninput, "aria-label": `Decision for ${row.cells[0]}${variable}` };
    const offered = [...new Set([...labels[row.variable], decisionOf(row)])].filter(Boolean);
    return labels[row.variable].length ? select([["", "Undecided"], ...offered.map((label) => [label, label])], properties) : h("input", properties);
  }

  function showPage(step = 0) {
    first += step * PAGE;
    const shown = rows.slice(first, first + PAGE);
    const line = (row, offset) => h("tr", {}, h("td", { title: "Row" }, first + offset + 1), row.cells.map((cell, place) => h("td", { className: cell.length > 30 ? "long" : "", title: headings[place] }, cell)), h("td", { className: "total" }, control(row)));
    list.replaceChildren(
      scrolling("Conflicts", h("table", {},
        h("thead", {}, h("tr", {}, ["Row", ...headings].map((name) => h("th", { scope: "col" }, name)), h("th", { scope: "col", className: "total" }, "Decision"))),
        h("tbody", {}, shown.map(line)))),
      h("p", { hidden: rows.length <= PAGE },
        button("Previous", () => showPage(-1), { disabled: first === 0 }),
        ` ${first + 1} to ${first + shown.length} `,
        button("Next", () => showPage(1), { disabled: first + PAGE >= rows.length })));
    if (step) list.querySelector("select, input").focus();
    showProgress();
  }

  showPage();
  const section = h("section", { className: "conflicts" }, h("h3", { className: "heading" }, "Decide them here, the most contested first"), progress, list,
    h("p", {}, button("Go on to the final labels", makeLabels, { className: "primary" })));
  return rows.length ? { section, refresh: () => list.contains(document.activeElement) || showPage() } : null;
}
