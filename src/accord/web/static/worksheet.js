import { fillGrid, fixGrid } from "./grid.js";
import { connect, form } from "./ratings.js";
import { post, save, show } from "./request.js";

const [load, terms, frozen, verify, verdict, categoryRows, example] = ["load", "terms", "frozen", "verify", "verdict", "category-rows", "example"].map((id) => document.getElementById(id));
let exampleCounts = null;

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
  for (const [name, value] of Object.entries({ ...draft, ...draft.design })) {
    const field = terms.elements.namedItem(name);
    if (field) field.value = value === true ? "yes" : value === false ? "no" : value;
  }
  for (const box of terms.elements.comparators) box.checked = draft.plan?.comparators?.includes(box.value);
  categoryRows.replaceChildren();
  for (const category of draft.categories ?? []) addCategory(category);
  for (const category of draft.plan?.extra_categories ?? []) addCategory(category, "extra");
  frozen.replaceChildren();
  [terms.hidden, form.hidden] = [false, true];
  terms.elements.construct.focus();
}

async function takeProtocol(path, body) {
  const result = await (await post(path, body, frozen))?.json();
  if (!result) return;
  document.getElementById("answer").replaceChildren();
  if (result.draft) return fillIn(result.draft);
  form.elements.protocol.value = result.protocol;
  fixGrid(result.categories, result.units, result.ratings_per_unit);
  if (exampleCounts && terms.elements.construct.value === exampleCounts.construct) fillGrid(exampleCounts.cells);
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
  if (terms.elements.construct.value && !confirm("Replace what you typed with the example?")) return;
  const body = new FormData();
  body.set("protocol_file", new File([example.dataset.protocol], "example.toml"));
  await takeProtocol("/api/protocol", body);
  const cells = example.dataset.counts.trim().split("\n").slice(1).map((line) => line.split(",").slice(1));
  exampleCounts = { cells, construct: terms.elements.construct.value };
});
document.getElementById("add-category").addEventListener("click", () => addCategory().querySelector("input").focus());
frozen.addEventListener("click", ({ target }) => {
  if ("saveProtocol" in target.dataset) save(new Blob([form.elements.protocol.value]), "protocol.toml");
});
verify.addEventListener("change", async () => {
  const response = await post("/api/verify", new FormData(verify), verdict);
  if (response) show(verdict, (await response.json()).html);
});

terms.elements.rubric_version.value = "1";
addCategory();
addCategory();
connect("/api/worksheet");
