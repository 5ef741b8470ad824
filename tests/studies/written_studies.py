"""Generated studies, and the ways to write one out, each with the options that describe it."""

import csv
import json
from collections import Counter
from itertools import product
from pathlib import Path
from typing import NamedTuple

import xlsxwriter
from hypothesis import strategies as st

ITEMS = ["s1", "s2", "s10", "007", "case 4", "Ünï", "x.y", "q-9", "41"]
RATERS = ["Anna", "Dr Li", "Zoë", "r2", "gpt-4.1", "17"]
VARIABLES = ["tone", "main topic", "q3"]
LABELS = [["yes", "no"], ["1", "2", "3"], ["low", "so, so", "high"]]


class Study(NamedTuple):
    """`labels` is by item, rater and variable. A single variable has the name ""."""

    items: list
    raters: list
    variables: list
    labels: dict

    def cell(self, item, rater, variable):
        return self.labels.get((item, rater, variable), "")

    @property
    def ratings(self):
        return Counter((*key, label) for key, label in self.labels.items())

    @property
    def are_several(self):
        return len(self.variables) > 1

    @property
    def label_headings(self):
        return self.variables if self.are_several else ["label"]

    def cells(self, item, rater):
        return [self.cell(item, rater, variable) for variable in self.variables]


@st.composite
def studies(draw):
    """Everyone rates the first two items. Any other rating may be missing."""
    random = draw(st.randoms(use_true_random=True))
    items = random.sample(ITEMS, random.randint(3, len(ITEMS)))
    raters = random.sample(RATERS, random.randint(2, 4))
    variables = random.choice([[""], random.sample(VARIABLES, random.randint(2, 3))])
    scale = random.choice(LABELS)
    labels = {}
    for (number, item), variable in product(enumerate(items), variables):
        usual = scale[number % len(scale)]
        for rater in raters:
            if number < 2:
                labels[item, rater, variable] = usual
            elif random.random() < 0.8:
                labels[item, rater, variable] = random.choice([usual, usual, *scale])
    return Study(items, raters, variables, labels)


def ratings_in(study):
    """Of what `accord.read` gave, in the form of `Study.ratings`."""
    return Counter(
        (str(row["item"]), str(row["rater"]), row.get("variable") or "", str(row["label"]))
        for row in study.table().to_dicts()
    )


def _by_variable(study, heading, rows_of):
    """With a column that names the variable, if there are several."""
    if not study.are_several:
        return [heading, *rows_of("")], {}
    rows = [[*row, variable] for variable in study.variables for row in rows_of(variable)]
    return [[*heading, "aspect"], *rows], {"variable": "aspect"}


def wide(study):
    rows, options = _by_variable(
        study,
        ["id", *study.raters],
        lambda v: [[i, *(study.cell(i, r, v) for r in study.raters)] for i in study.items],
    )
    return {"all": rows}, options | {"item": "id", "raters": study.raters}


def long(study):
    rows, options = _by_variable(
        study,
        ["said", "id", "who"],
        lambda v: [[study.cell(i, r, v), i, r] for r in study.raters for i in study.items],
    )
    return {"all": rows}, options | {"item": "id", "rater": "who", "label": "said"}


def column_per_variable(study):
    rows = [[i, r, *study.cells(i, r)] for i in study.items for r in study.raters]
    options = {"item": "id", "rater": "who", "label": ",".join(study.label_headings)}
    return {"all": [["id", "who", *study.label_headings], *rows]}, options


def transposed(study):
    rows, options = _by_variable(
        study,
        ["who", *study.items],
        lambda v: [[r, *(study.cell(i, r, v) for i in study.items)] for r in study.raters],
    )
    return {"all": rows}, options | {"transpose": True, "rater": "who"}


def grid_of_raters(study):
    columns = list(product(study.variables, study.raters))
    heading = [f"{v} by {r}" if v else f"by {r}" for v, r in columns]
    rows = [[i, *(study.cell(i, r, v) for v, r in columns)] for i in study.items]
    template = "{variable} by {rater}" if study.are_several else "by {rater}"
    return {"all": [["id", *heading], *rows]}, {"item": "id", "headings": [template]}


def grid_of_items(study):
    columns = list(product(study.items, study.variables))
    heading = [f"{v or 'Q'} [{i}]" for i, v in columns]
    rows = [[r, *(study.cell(i, r, v) for i, v in columns)] for r in study.raters]
    template = "{variable} [{item}]" if study.are_several else "Q [{item}]"
    return {"all": [["who", *heading], *rows]}, {"rater": "who", "headings": [template]}


def numbered_slots(study):
    """Each item's raters fill its slots from the left, so a slot is nobody's own."""
    stems = ["who", *study.label_headings]
    heading = ["id", *(f"{stem}_{n}" for n in range(len(study.raters)) for stem in stems)]
    rows = []
    for item in study.items:
        slots = [[r, *study.cells(item, r)] for r in study.raters if any(study.cells(item, r))]
        row = [item, *(cell for slot in slots for cell in slot)]
        rows.append(row + [""] * (len(heading) - len(row)))
    options = {"stack": stems, "item": "id", "rater": "who", "label": ",".join(stems[1:])}
    return {"all": [heading, *rows]}, options


def nested_lists(study):
    def votes(item):
        return [
            {"who": r} | dict(zip(study.label_headings, study.cells(item, r), strict=True))
            for r in study.raters
            if any(study.cells(item, r))
        ]

    rows = [[item, json.dumps(votes(item))] for item in study.items]
    label = ",".join(f"votes.{heading}" for heading in study.label_headings)
    options = {"unnest": ["votes"], "item": "id", "rater": "votes.who", "label": label}
    return {"all": [["id", "votes"], *rows]}, options


def joined_ids(study):
    rows = [[f"{i}--{r}", *study.cells(i, r)] for i in study.items for r in study.raters]
    options = {"split": ["record={item}--{rater}"], "label": ",".join(study.label_headings)}
    return {"all": [["record", *study.label_headings], *rows]}, options


def blocks(study):
    tables, options = column_per_variable(study)
    for number, row in enumerate(tables["all"][1:]):
        if number % len(study.raters):
            row[0] = ""
    return tables, options | {"fill_down": ["id"]}


def file_per_rater(study):
    heading = ["id", *study.label_headings]
    tables = {r: [heading, *([i, *study.cells(i, r)] for i in study.items)] for r in study.raters}
    return tables, {"item": "id", "rater": "(file name)", "label": ",".join(heading[1:])}


def sheet_per_rater(study):
    tables, options = file_per_rater(study)
    return tables, options | {"rater": "(sheet)"}


LAYOUTS = [
    wide,
    long,
    column_per_variable,
    transposed,
    grid_of_raters,
    grid_of_items,
    numbered_slots,
    nested_lists,
    joined_ids,
    blocks,
    file_per_rater,
    sheet_per_rater,
]


def with_pilot_rows(tables, options):
    """Each row once more, in a round that a filter leaves out."""

    def doubled(heading, *rows):
        both = [[*row, name] for row in rows for name in ("main", "pilot")]
        return [[*heading, "round"], *both]

    changed = {name: doubled(*rows) for name, rows in tables.items()}
    # In a transposed table, any column without a role is an item.
    ignored = {"ignore": ["round"]} if options.get("transpose") else {}
    return changed, options | ignored | {"where": ["round!=pilot"]}


def with_a_note_under_the_header(tables, options):
    changed = {n: [rows[0], ["see notes"] * len(rows[0]), *rows[1:]] for n, rows in tables.items()}
    return changed, options | {"skip_rows": ["2"]}


def with_text_all_around(tables, options):
    """The table starts at B3, below a title, between remarks and above workings."""
    first = next(iter(tables.values()))
    width, height = len(first[0]), len(first)
    changed = {
        name: [
            ["Study of March", *[""] * (width + 1)],
            ["draft"] * (width + 2),
            *(["remark", *row, "yes"] for row in rows),
            ["1"] * (width + 2),
        ]
        for name, rows in tables.items()
    }
    moved = {"skip_rows": ["4"]} if "skip_rows" in options else {}
    last = xlsxwriter.utility.xl_col_to_name(width)
    return changed, options | moved | {"cells": f"B3:{last}{height + 2}"}


SURROUNDINGS = [with_pilot_rows, with_a_note_under_the_header, with_text_all_around]


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return Path(path)


def write_workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return Path(path)


def written(folder, tables, options, as_workbooks):
    if options.get("rater") == "(sheet)":
        return [write_workbook(folder / "book.xlsx", tables)]
    if as_workbooks:
        return [write_workbook(folder / f"{n}.xlsx", {"Data": rows}) for n, rows in tables.items()]
    return [write_csv(folder / f"{name}.csv", rows) for name, rows in tables.items()]
