// The protocol's form. What it lacks is marked once the user has tried to freeze it, and an answer
// that will stop the worksheet is marked at once.

import { button, byId, h, moved, paint, select, setValue } from "./dom.js";
import { markFields } from "./faults.js";
import { Answer } from "./server.js";
import { addView, change, startWith, state } from "./store.js";

const PAUSE_MS = 200;
const terms = [...document.querySelectorAll("[data-term]")];
const comparators = [...document.getElementsByName("comparator")];
const PARTS = { name: "Name", definition: "Definition", rationale: "Rationale" };
const USES = [
  ["", "On offer to observers"],
  ["extra", "Only for a planned view at a larger K"],
];
const PICKER_LENGTH = "2026-04-01T09:00".length;
const HALF_TYPED = "half typed";

export const blankDraft = () => ({
  fields: { rubric_version: "1", primary: "randolph" },
  comparators: [],
  categories: [{}, {}],
});

startWith({ draft: blankDraft() });

export const review = new Answer("protocol/review", () =>
  state.showsForm ? { entries: { draft: state.draft } } : null,
);

// A picker reports a half-typed date as empty, which would pass for an optional one.
export function noteHalfTypedDates() {
  for (const field of terms.filter((each) => each.type.startsWith("date"))) {
    if (field.validity.badInput) state.draft.fields[field.id] = HALF_TYPED;
    else if (state.draft.fields[field.id] === HALF_TYPED) {
      state.draft.fields[field.id] = field.value;
    }
  }
}

function showTerm(field) {
  const value = state.draft.fields[field.id] ?? "";
  if (!field.type.startsWith("date")) setValue(field, value);
  // A loaded time keeps its zone unless it is changed, though the picker cannot show one.
  else if (value !== HALF_TYPED && field !== document.activeElement) {
    setValue(field, value.slice(0, PICKER_LENGTH));
  }
}

function categoryRow(_, place) {
  const edit =
    (part) =>
    ({ target }) =>
      change(() => (state.draft.categories[place][part] = target.value));
  const field = (part, label, control) =>
    h(
      "div",
      { className: "field" },
      h("label", { htmlFor: `category-${place}-${part}` }, label),
      control,
    );
  const own = (part) => ({
    id: `category-${place}-${part}`,
    oninput: edit(part),
    autocomplete: "off",
  });
  const rearrange = (words, list) =>
    button(words, () => change(() => (state.draft.categories = list())), {
      className: "small",
      id: `category-${place}-${words.replace(" ", "-")}`,
      "aria-label": `${words}: category ${place + 1}`,
    });
  return h(
    "fieldset",
    { className: "category" },
    h("legend", {}, `Category ${place + 1}`),
    h(
      "div",
      { className: "fields" },
      Object.entries(PARTS).map(([part, label]) => field(part, label, h("input", own(part)))),
      field("use", "Use", select(USES, own("use"))),
    ),
    place > 0 && rearrange("Move up", () => moved(state.draft.categories, place, -1)),
    rearrange("Remove", () => state.draft.categories.filter((_, each) => each !== place)),
  );
}

function labelOf(field) {
  const label =
    (byId(field)?.labels?.[0] ?? byId(field)?.querySelector("legend"))?.textContent ??
    "The protocol";
  const [, place] = field.match(/^category-(\d+)/) ?? [];
  return place ? `Category ${Number(place) + 1}: ${label}` : `“${label}”`;
}

export function stopNotice(stops, tense) {
  const next = stops.every(({ isHandled }) => isHandled)
    ? "The calculator handles such a design: " +
      "give it this protocol as “Frozen protocol”, beside your ratings."
    : "Have the design reviewed by a methodologist before you rely on any coefficient.";
  return (
    stops.length &&
    h(
      "div",
      { className: "notice" },
      h("p", {}, h("strong", {}, `With this design the worksheet ${tense} no coefficient.`)),
      h(
        "ul",
        {},
        stops.map(({ says }) => h("li", {}, says)),
      ),
      h("p", {}, next),
    )
  );
}

export function connectForm() {
  for (const field of terms) {
    field.addEventListener("input", () =>
      change(() => (state.draft.fields[field.id] = field.value)),
    );
  }
  for (const box of comparators) {
    box.addEventListener("input", () => {
      const ticked = comparators.filter((each) => each.checked).map((each) => each.value);
      change(() => (state.draft.comparators = ticked));
    });
  }
  byId("add-category").addEventListener("click", () => {
    change(() => state.draft.categories.push({}));
    byId(`category-${state.draft.categories.length - 1}-name`).focus();
  });
  addView(() => {
    const { draft } = state;
    byId("form").hidden = !state.showsForm;
    terms.forEach(showTerm);
    for (const box of comparators) box.checked = draft.comparators.includes(box.value);
    paint(byId("categories"), draft.categories.length, () => draft.categories.map(categoryRow));
    for (const [place, own] of draft.categories.entries()) {
      for (const part of ["use", ...Object.keys(PARTS)]) {
        setValue(byId(`category-${place}-${part}`), own[part] ?? "");
      }
    }
    review.follow(PAUSE_MS);
    const { problems = [], stops = [] } = review.body ?? {};
    const faults = state.triedToFreeze
      ? problems.map(({ field, fault }) => ({ field, text: `${labelOf(field)} ${fault}.` }))
      : [];
    const warnings = stops.map(({ field, says }) => ({
      field,
      text: `This stops the worksheet. ${says}`,
      isWarning: true,
    }));
    markFields(review, [...faults, ...warnings]);
    paint(byId("before-freezing"), [faults, stops], () => [
      faults.length &&
        h(
          "div",
          { className: "problem", role: "alert" },
          h("p", {}, h("strong", {}, "The protocol is not complete:")),
          h(
            "ul",
            {},
            faults.map(({ text }) => h("li", {}, text)),
          ),
        ),
      stopNotice(stops, "will give"),
    ]);
  });
}
