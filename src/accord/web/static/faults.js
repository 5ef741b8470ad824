// Marks fields, each with its message beside it.

import { byId, h } from "./dom.js";

const marked = new Map();

export function visibleField(id) {
  const field = id && byId(id);
  return field && !field.closest("[hidden]") ? field : null;
}

function mark({ field: id, text, isWarning }) {
  const field = visibleField(id);
  const message = h("p", { className: isWarning ? "warning" : "fault", id: `${id}-fault` }, text);
  const row = field.closest("tr");
  const holder = row
    ? h("tr", { className: "message" }, h("td", { colSpan: row.cells.length }, message))
    : message;
  if (row) row.after(holder);
  else (field.closest(".field") ?? field).append(holder);
  field.closest("details")?.setAttribute("open", "");
  const help = field.getAttribute("aria-describedby");
  field.setAttribute("aria-describedby", `${message.id} ${help ?? ""}`.trim());
  if (!isWarning) field.setAttribute("aria-invalid", "true");
  return { field, holder, help };
}

function unmark({ field, holder, help }) {
  holder.remove();
  field.removeAttribute("aria-invalid");
  if (help) field.setAttribute("aria-describedby", help);
  else field.removeAttribute("aria-describedby");
}

// Replaces the marks that this owner made before. A field takes one mark.
export function markFields(owner, faults) {
  const before = marked.get(owner) ?? { marks: [] };
  const shown = faults.filter((fault) => visibleField(fault.field));
  const key = JSON.stringify(shown);
  if (key === before.key && before.marks.every(({ holder }) => holder.isConnected)) return;
  before.marks.forEach(unmark);
  const marks = [];
  for (const fault of shown) if (!byId(`${fault.field}-fault`)) marks.push(mark(fault));
  marked.set(owner, { key, marks });
}

export function faultOf(problem) {
  return problem?.field
    ? [{ field: problem.field, text: [...problem.cause, problem.hint].join(" ") }]
    : [];
}
