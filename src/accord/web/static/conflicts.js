// The conflicts, a page at a time, each with its decision.

import { choices, choose } from "./choices.js";
import { button, counted, h, scrolling, select } from "./dom.js";

const PAGE = 25;
const LONGEST_SHORT_CELL = 30; // characters; a longer cell is styled as a text

export function conflictList({ total, headings, rows, choices: labels }, makeLabels) {
  const list = h("div");
  const progress = h("p", { role: "status" });
  // A decision from an uploaded sheet stands until one is made here.
  const decisionOf = (row) => choices().decisions[row.key] ?? row.decision;
  let first = 0;

  function showProgress() {
    const decided = rows.filter(decisionOf).length.toLocaleString("en");
    let said = `${decided} of ${counted(rows.length, "conflict")} decided.`;
    if (total > rows.length) {
      const all = total.toLocaleString("en");
      said += ` These are the most contested of ${all}; the sheet holds them all.`;
    }
    progress.textContent = said;
  }

  function control(row) {
    const oninput = ({ target }) => {
      choose((own) => (own.decisions[row.key] = target.value.trim()));
      showProgress();
    };
    const variable = Object.keys(labels).length > 1 ? `, ${row.variable}` : "";
    const properties = {
      value: decisionOf(row),
      oninput,
      "aria-label": `Decision for ${row.cells[0]}${variable}`,
    };
    const offered = [...new Set([...labels[row.variable], decisionOf(row)])].filter(Boolean);
    if (!labels[row.variable].length) return h("input", properties);
    return select([["", "Undecided"], ...offered.map((label) => [label, label])], properties);
  }

  function cell(text, place) {
    const className = text.length > LONGEST_SHORT_CELL ? "long" : "";
    return h("td", { className, title: headings[place] }, text);
  }

  function line(row, offset) {
    const number = h("td", { title: "Row" }, first + offset + 1);
    const decision = h("td", { className: "total" }, control(row));
    return h("tr", {}, number, row.cells.map(cell), decision);
  }

  function tableHead() {
    const names = ["Row", ...headings].map((name) => h("th", { scope: "col" }, name));
    const decision = h("th", { scope: "col", className: "total" }, "Decision");
    return h("thead", {}, h("tr", {}, names, decision));
  }

  function showPage(step = 0) {
    first += step * PAGE;
    const shown = rows.slice(first, first + PAGE);
    list.replaceChildren(
      scrolling("Conflicts", h("table", {}, tableHead(), h("tbody", {}, shown.map(line)))),
      h(
        "p",
        { hidden: rows.length <= PAGE },
        button("Previous", () => showPage(-1), { disabled: first === 0 }),
        ` ${first + 1} to ${first + shown.length} `,
        button("Next", () => showPage(1), { disabled: first + PAGE >= rows.length }),
      ),
    );
    if (step) list.querySelector("select, input").focus();
    showProgress();
  }

  showPage();
  const section = h(
    "section",
    { className: "conflicts" },
    h("h3", { className: "heading" }, "Decide them here, the most contested first"),
    progress,
    list,
    h("p", {}, button("Go on to the final labels", makeLabels, { className: "primary" })),
  );
  function refresh() {
    if (!list.contains(document.activeElement)) showPage();
  }
  return rows.length ? { section, refresh } : null;
}
