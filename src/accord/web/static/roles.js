// The first rows, with each column's role above it. Changing one role fixes all that are shown.

import { choose, joinList } from "./choices.js";
import { byId, h, scrolling, select } from "./dom.js";

const ONE_COLUMN = ["variable", "occasion", "cluster", "reference", "item_weight", "count"];
const [ROW_NUMBER, FILE_NAME] = ["(row number)", "(file name)"];
const MOST_SHOWN = 200;
const ROLE_HELP = [
  "Item names what was rated. Mark each rater's own column as Rater. If each row is one " +
    "rating, mark the column of raters' names as Rater, and each column of labels or scores " +
    "as Variable.",
  "Cluster is the patient, learner or document, where each has several items; the interval " +
    "then allows for that. Group gives a result for each of its values, and a second Group for each " +
    "within those. Occasion tells " +
    "repeated readings apart. Reference is a standard that raters are compared with, and is " +
    "not a rater.",
];

let lastChange = null;

const itemOption = (names) => (names.length === 1 ? names[0] : joinList(names));

function chooseForMarks(options, named, before) {
  for (const role of ["item", "rater", "label"]) {
    const names = named(role);
    if (names.length) options[role] = role === "item" ? itemOption(names) : names[0];
    else if (role === before) options[role] = FILE_NAME; // no column has that role
  }
}

function chooseShape(options, named, shape) {
  const [items, raters, labels] = ["item", "rater", "label"].map(named);
  const isLong = raters.length < 2 && (labels.length > 0 || shape === "long");
  const isWide = !isLong && (raters.length > 1 || shape === "wide");
  if (isLong) options.layout = "long";
  else options.layout = isWide ? "wide" : "";
  if (items.length) options.item = itemOption(items);
  else options.item = isWide && shape ? ROW_NUMBER : "";
  options.rater = isLong && raters[0];
  options.label = isLong && labels.length === 1 && labels[0];
  // In a long table, `raters` names people and not columns.
  if (!isLong || shape !== "long") options.raters = !isLong && raters;
  if (!options.variable) options.variables = isLong && labels.length > 1 && labels;
}

function changeRole(preview, place, role) {
  const before = preview.columns[place].role;
  const roles = preview.columns.map((column, each) =>
    column.isFixed ? null : (byId(`role-${each}`)?.value ?? column.role),
  );
  const ratersLeft = roles.filter((each) => each === "rater").length;
  // Beside several raters' columns, a variable's column can only hold the variables' names.
  if (role === "label" && ratersLeft > 1 && "variable" in preview.roles) {
    roles[place] = role = "variable";
  }
  // A second column of raters' names replaces the first; a second of labels makes the table wide.
  const namesRaters = role === "rater" && preview.shape === "long" && before !== "label";
  const isSingle =
    ONE_COLUMN.includes(role) || namesRaters || (preview.shape === "marks" && role !== "item");
  lastChange = { name: preview.columns[place].name, role };
  for (const [each, own] of roles.entries()) {
    if (isSingle && own === role && each !== place) roles[each] = "ignore";
  }
  const names = preview.columns.map(({ name }) => name);
  const named = (wanted) => names.filter((_, each) => roles[each] === wanted);
  choose(({ options }) => {
    if (preview.shape === "marks") return chooseForMarks(options, named, before);
    for (const each of ONE_COLUMN.filter((own) => own in preview.roles)) {
      if (named(each).length || roles[names.indexOf(options[each])]) options[each] = named(each)[0];
    }
    if ("by" in preview.roles && (role === "by" || before === "by" || named("by").length)) {
      options.by = named("by").length ? itemOption(named("by")) : "";
    }
    if (preview.shape !== "fixed") chooseShape(options, named, preview.shape);
  });
}

// The lists show how the data was read, even where a chosen role changed nothing.
export function showRoles(preview, number) {
  for (const [place, { role }] of preview.columns.entries()) {
    const list = byId(`role-${place}`);
    if (list) list.value = role;
  }
  if (lastChange) lastChange.answeredBy ??= number;
  const column =
    lastChange?.answeredBy === number &&
    preview.columns.find(({ name }) => name === lastChange.name);
  const isKept = column?.role && column.role !== lastChange.role && column.role in preview.roles;
  byId("role-note").textContent = isKept
    ? `“${column.name}” is still read as ${preview.roles[column.role]}, ` +
      "since the table needs one. Give that role to another column first."
    : "";
}

function roleHelp() {
  const paragraphs = ROLE_HELP.map((text) => h("p", {}, text));
  return h("details", { className: "help" }, h("summary", {}, "What the roles mean"), paragraphs);
}

export function previewTable(preview) {
  const columns = preview.columns.slice(0, MOST_SHOWN);
  function role({ name, role: value, detail, isFixed }, place) {
    const offered = [...(value ? [] : [["", "Not set"]]), ...Object.entries(preview.roles)];
    const onchange = ({ target }) => changeRole(preview, place, target.value);
    const control = isFixed
      ? h("span", { className: "fixed" }, value)
      : select(offered, { id: `role-${place}`, value, onchange, "aria-label": `Role of ${name}` });
    return h("td", {}, control, detail && h("small", {}, detail));
  }
  const look = (place) => ({ className: columns[place].role === "ignore" ? "ignored" : "" });
  const heading = ({ name }, place) => h("th", { scope: "col", ...look(place) }, name);
  const cell = (text, place) => h("td", look(place), text);
  const line = (cells) => h("tr", {}, cells.map(cell));
  const head = h("thead", {}, h("tr", {}, columns.map(role)), h("tr", {}, columns.map(heading)));
  const table = h("table", { className: "preview" }, head, h("tbody", {}, preview.rows.map(line)));
  const hasRoles = preview.shape !== "marks" && Object.keys(preview.roles).length > 0;
  return [
    scrolling("The first rows, with each column's role", table),
    h("p", { id: "role-note", className: "warning", role: "status" }),
    preview.columns.length > MOST_SHOWN &&
      h(
        "p",
        { className: "aside" },
        `These are the first ${MOST_SHOWN} of ${preview.columns.length} columns.`,
      ),
    hasRoles && roleHelp(),
  ];
}
