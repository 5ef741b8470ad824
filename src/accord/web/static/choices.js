// What the user has said. Choices are kept under the exact data that they were made for, so other
// data never gets them, and undoing an edit brings them back. Settings hold for any data.

import { data, dataKey } from "./entry.js";
import { addView, change, page, startWith, state } from "./store.js";

const MOST_KEPT = 5;
const none = () => ({ options: {}, unordered: [], decisions: {} });

startWith({ task: Object.keys(page.tasks)[0], settings: {}, history: [] });

export const task = () => page.tasks[state.task];
export const isEmpty = (value) => !value || value.length === 0;

export function choices() {
  const key = task().data ? dataKey() : "";
  return state.history.find((each) => each.data === key) ?? none();
}

export function options() {
  return { ...state.settings, ...choices().options };
}

// The choices last made for other data, until the user takes them up or moves on.
export function setAside() {
  const own = choices();
  const other = state.history.findLast((each) => each !== own && !each.isDismissed);
  return other && !isEmpty(Object.keys({ ...other.options, ...other.decisions })) ? other : null;
}

// Makes these the latest choices, which are the ones to offer once the data changes.
function takeUp(own) {
  const others = state.history.filter((each) => each !== own);
  // Decisions are typed work, so they stay on offer until the user says otherwise.
  const hasDecisions = (other) => !isEmpty(Object.keys(other.decisions));
  for (const other of others) other.isDismissed ||= !hasDecisions(other);
  own.isDismissed = false;
  const isKept = (other, place) => place > others.length - MOST_KEPT || hasDecisions(other);
  state.history = [...others.filter(isKept), own];
}

addView(() => {
  if (state.history.includes(choices())) takeUp(choices());
});

export function choose(mutate) {
  change(() => {
    const own = Object.assign(choices(), { data: task().data ? dataKey() : "" });
    mutate(own);
    for (const [name, value] of Object.entries(own.options)) {
      if (isEmpty(value)) delete own.options[name];
    }
    takeUp(own);
  });
}

export function setOption(name, value) {
  const { is_about_data: isAboutData } = page.fields[name];
  if (!isAboutData) {
    change(() => {
      if (isEmpty(value)) delete state.settings[name];
      else state.settings[name] = value;
    });
    if (!(name in choices().options)) return;
  }
  choose((own) => {
    // The columns' roles were chosen within the layout that is being left.
    if (name === "layout") {
      for (const role of ["rater", "raters", "label", "variables"]) delete own.options[role];
    }
    own.options[name] = isAboutData ? value : "";
  });
}

export function takeAnswer({ sets, adds, unordered }) {
  choose((own) => {
    Object.assign(own.options, sets);
    for (const [name, values] of Object.entries(adds)) {
      own.options[name] = [...new Set([...(own.options[name] ?? []), ...values])];
    }
    own.unordered = [...new Set([...own.unordered, ...unordered])];
  });
}

// Names between commas, quoted as in CSV.
export function joinList(names) {
  return names
    .map((name) => (/[",;]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name))
    .join(",");
}

// Typed counts have no file to read and no columns to name.
export function fieldsInUse() {
  const isForGrid = (name) =>
    !page.fields[name].is_about_data || (page.forAGrid.includes(name) && state.task !== "amend");
  return task().fields.filter((name) => state.way !== "grid" || isForGrid(name));
}

// All that a result of the present task rests on. `keeps` narrows the options.
export function request(entries = {}, keeps = () => true) {
  const { grids, pasted, files } = task().data ? data() : { files: {} };
  const all = options();
  const sent = {};
  for (const name of fieldsInUse().filter((each) => !isEmpty(all[each]) && keeps(each))) {
    if (page.fields[name].control === "file") files[name] = [all[name]];
    else sent[name] = all[name];
  }
  const unordered = sent.categories || sent.define ? choices().unordered : [];
  return {
    entries: { task: state.task, options: sent, unordered, grids, ...entries },
    pasted,
    files,
  };
}
