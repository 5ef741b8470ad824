import { clearGrid, fillGrid, fixGrid } from "./grid.js";
import { connect, form } from "./ratings.js";
import { post, save, show } from "./request.js";

const [load, terms, frozen, verify, verdict, categoryRows, example] = ["load", "terms", "frozen", "verify", "verdict", "category-rows", "example"].map((id) => document.getElementById(id));
let exampleCounts = null;
let exampleInGrid = false;

function addCategory(category = {}, role = "offered") {
  const row = document.getElementById("category-row").content.firstElementChild.cloneNode(true);
  row.querySelector("legend").textContent = `Category ${categoryRows.children.length + 1}`;
  for (const [part, value] of Object.entries({ ...category, role })) {
    const field = row.querySelector(`[name="category_${CSS.escape(part)}"]`);
    if (field) field.value = value;
  }
  categoryRows.append(row);
  return row;
}

function fillIn(draft) {
  for (const [name, value] of Object.entries({ ...draft, ...draft.design, primary: draft.plan?.primary ?? "", planned_weights: draft.plan?.weights ?? "" })) {
    const field = terms.elements.namedItem(name);
    if (field) field.value = value === true ? "yes" : value === false ? "no" : value;
  }
  for (const box of terms.elements.comparators) box.checked = draft.plan?.comparators?.includes(box.value);
  categoryRows.replaceChildren();
  for (const category of draft.categories ?? []) addCategory(category);
  for (const category of draft.plan?.extra_categories ?? []) addCategory(category, "extra");
  showTerms();
}

function showTerms() {
  frozen.replaceChildren();
  document.getElementById("answer").replaceChildren();
  [terms.hidden, form.hidden] = [false, true];
  terms.elements.construct.focus();
}

async function takeProtocol(path, body) {
  const result = await (await post(path, body, frozen))?.json();
  if (!result) return;
  document.getElementById("answer").replaceChildren();
  if (result.draft) {
    if (!terms.elements.construct.value || confirm("Replace the protocol in the form?")) fillIn(result.draft);
    return;
  }
  if (exampleInGrid) clearGrid();
  form.elements.protocol.value = result.protocol;
  fixGrid(result.categories, result.units, result.ratings_per_unit);
  exampleInGrid = terms.elements.construct.value === exampleCounts?.construct;
  if (exampleInGrid) fillGrid(exampleCounts.cells);
  [terms.hidden, form.hidden] = [true, false];
  show(frozen, result.html);
}

terms.addEventListener("submit", (event) => {
  event.preventDefault();
  takeProtocol("/api/freeze", new FormData(terms));
});
load.addEventListener("change", () => {
  exampleCounts = null;
  takeProtocol("/api/protocol", new FormData(load));
});
example.addEventListener("click", async () => {
  const body = new FormData();
  body.set("protocol_file", new File([example.dataset.protocol], "example.toml"));
  await takeProtocol("/api/protocol", body);
  const cells = example.dataset.counts.trim().split("\n").slice(1).map((line) => line.split(",").slice(1));
  const { value } = terms.elements.construct;
  if (value && example.dataset.protocol.includes(`construct = "${value}"`)) exampleCounts = { cells, construct: value };
});
document.getElementById("add-category").addEventListener("click", () => addCategory().querySelector("input").focus());
frozen.addEventListener("click", ({ target }) => {
  if ("saveProtocol" in target.dataset) save(new Blob([form.elements.protocol.value]), "protocol.toml");
  if ("redraft" in target.dataset) showTerms();
});
verify.addEventListener("change", async () => {
  const response = await post("/api/verify", new FormData(verify), verdict);
  if (response) show(verdict, (await response.json()).html);
});

terms.elements.rubric_version.value = "1";
addCategory();
addCategory();
connect("/api/worksheet");
