"""The steps that make one table of a file, one at a time, and what each refuses."""

import io
import json
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import accord
from accord.cli.asking import asking
from tests.conftest import refusal, run, run_json
from tests.studies.written_studies import write_workbook

ROLES = {"item": "id", "rater": "who", "label": "said"}
ROLE_FLAGS = ("--item", "id", "--rater", "who", "--label", "said")
PAIR = {"item": "id", "raters": ["A", "B"]}
FOUR = ["1 A x", "1 B x", "2 A y", "2 B x"]
LONG = "id,who,said\n1,A,x\n1,B,x\n2,A,y\n2,B,x\n"


def ratings(data, **options):
    """Each as its item, rater, any variable and occasion, and label."""
    return sorted(" ".join(map(str, row)) for row in accord.read(data, **options).table().rows())


def dropped(data, **options):
    return accord.read(data, **options).to_dict()["receipt"]["dropped"]


# Cells and rows


@pytest.mark.parametrize("cells", ["B2:D4", "b2:d4", "$B$2:$D$4"])
@pytest.mark.parametrize("as_workbook", [False, True])
def test_only_the_range_is_the_table(write, cells, as_workbook):
    lines = ["Title,,,,", "a,id,A,B,b", "c,1,x,x,d", "e,2,y,x,f", "g,3,y,y,h"]
    sheets = {"Data": [line.split(",") for line in lines]}
    path = write_workbook("book.xlsx", sheets) if as_workbook else write("\n".join(lines))
    assert ratings(path, cells=cells, **PAIR) == FOUR
    assert sum(dropped(path, cells=cells, **PAIR).values()) == 2


def test_a_range_may_run_to_the_last_row(write):
    assert ratings(write("a,b,c,d\nid,A,B,e\n1,x,x,f\n2,y,x,g\n"), cells="A2:C", **PAIR) == FOUR


def test_a_range_is_counted_from_a1_where_a_sheet_starts_further_in(folder):
    table = [[], [], ["", "", "id", "A", "B"], ["", "", 1, "x", "x"], ["", "", 2, "y", "x"]]
    path = write_workbook("book.xlsx", {"Data": [*table, ["", "", 3, "y", "y"]]})
    assert ratings(path, cells="C3:E5", **PAIR) == FOUR


def test_skipped_rows_are_numbered_as_in_the_file_and_counted(write):
    name = write("id,A,B\nnote,a,b\n\n1,x,x\n8,y,y\n9,y,y\n2,y,x\n")
    assert ratings(name, skip_rows=["2", "5-6"], **PAIR) == FOUR
    assert dropped(name, skip_rows=["2", "5-6"], **PAIR)["rows that were skipped"] == 3


def test_a_fault_below_skipped_rows_is_placed_as_in_the_file(write):
    name = write("id,A,B\nnote,a,b\n1,x,x\n2,y,z\n")
    assert "row 4" in refusal("analyze", name, "--skip-rows", 2, "--categories", "x,y")


def test_a_header_row_is_numbered_as_in_the_file_beside_skipped_rows(write):
    name = write("Title,,\nnote,a,b\nid,A,B\n1,x,x\n2,y,x\n")
    assert ratings(name, skip_rows=["1"], header_row=3, **PAIR) == FOUR


def test_the_row_that_has_the_named_columns_is_the_header(write):
    name = write("record,said\npilot--A,high\n1--A,low\n1--B,low\n2--A,high\n2--B,mid\n")
    assert len(ratings(name, split=["record={item}--{rater}"], label="said")) == 5


def test_a_first_row_with_an_unusual_id_is_not_lost(write):
    rows = "id,label\npilot,1\n2,2\n3,3\n4,1\n5,2\n6,3\n"
    files = [write(rows, "A.csv"), write(rows, "B.csv")]
    assert len(ratings(files, item="id", rater="(file name)", label="label")) == 12


def test_a_last_row_that_is_named_as_a_rater_is_no_footer(write):
    name = write("who,s1,s2,s3\na,1,2,2\nb,1,3,2\ntotal,1,3,2\n")
    raters = ("a", "b", "total")
    assert accord.read(name, transpose=True, rater="who", raters=raters).raters == raters


# Filling down


def test_a_blank_takes_the_value_above_it(write):
    name = write("id,who,said\n1,A,x\n,B,x\n,,\n2,A,y\n ,B,x\n")
    assert ratings(name, fill_down=["id"], **ROLES) == FOUR


def test_only_the_named_columns_are_filled(write):
    name = write("id,who,said\n1,A,x\n,B,x\n2,A,y\n,B,\n")
    assert ratings(name, fill_down=["id"], **ROLES) == FOUR[:3]


def test_no_value_is_filled_from_one_file_into_the_next(write):
    first, second = "id,said\n1,x\n2,y\n3,\n", "id,said\n1,\n2,x\n3,\n"
    files = [write(first, "A.csv"), write(second, "B.csv")]
    found = ratings(files, fill_down=["said"], **ROLES | {"rater": "(file name)"})
    assert found == ["1 A x", "2 A y", "2 B x", "3 A y", "3 B x"]


# Unnesting


def test_every_level_of_a_path_is_unnested_and_numbered(write):
    def version(who, *tags):
        return {"who": who, "words": [{"tag": tag} for tag in tags]}

    records = [{"id": "s", "versions": [version("A", "x", "y"), version("B", "x", "x")]}]
    found = ratings(
        write(json.dumps(records), "tags.json"),
        unnest=["versions.words"],
        item="id,versions.words.#",
        rater="versions.who",
        label="versions.words.tag",
    )
    assert found == [f"s / {rating}" for rating in FOUR]


def test_lists_side_by_side_run_together_and_an_empty_one_is_counted():
    frame = pl.DataFrame(
        {"id": [1, 2, 3], "who": [["A", "B"], ["B", "A"], []], "said": [["x", "x"], ["x", "y"], []]}
    )
    assert ratings(frame, unnest=["who", "said"], **ROLES) == FOUR
    assert dropped(frame, unnest=["who", "said"], **ROLES) == {"rows with an empty list": 1}


def test_lists_of_unequal_length_are_refused_with_their_row(write):
    name = write('id\twho\tsaid\n1\t["A","B"]\t["x","x"]\n2\t["A","B"]\t["y"]\n', "lists.tsv")
    assert "differ in length in row 3" in refusal("read", name, "--unnest", "who,said", *ROLE_FLAGS)


# Stacking


@pytest.mark.parametrize(
    "heading", ["who1,said1,who2,said2", "1_who,1_said,2_who,2_said", "Who 01,Said 1,Who 02,Said 2"]
)
def test_numbered_columns_become_one(write, heading):
    name = write(f"id,{heading}\n1,A,x,B,x\n2,B,x,A,y\n3,,,A,y\n")
    assert ratings(name, stack=["who", "said"], **ROLES) == [*FOUR, "3 A y"]


def test_the_slot_can_name_the_item(write):
    name = write("who,said1,said2\nA,x,y\nB,x,x\n")
    assert ratings(name, stack=["said"], **ROLES | {"item": "(slot)"}) == FOUR


def test_a_star_stands_for_a_slot_that_is_a_word(write):
    name = write("id,left_who,left_said,right_who,right_said\n1,A,x,B,x\n2,B,x,A,y\n")
    assert ratings(name, stack=["*_who", "*_said"], **ROLES) == FOUR


def test_a_second_column_with_one_number_is_a_slot_of_its_own(write):
    name = write("who,said1,said_1,said2\nA,x,y,y\nB,x,y,x\n")
    found = ratings(name, stack=["said"], **ROLES | {"item": "(slot)"})
    assert found == ["1 (2) A y", "1 (2) B y", "1 A x", "1 B x", "2 A y", "2 B x"]


# Splitting, and templates


def test_rows_that_do_not_fit_a_split_are_left_out_and_counted(write):
    name = write("key,said\n1--A,x\n1--B,x\n1,y\n2--A,y\n2--B,x\n")
    options = {"split": ["key={item}--{rater}"], "label": "said"}
    assert ratings(name, **options) == FOUR
    assert dropped(name, **options) == {"rows that do not fit the template": 1}


@pytest.mark.parametrize(
    ("template", "form", "rater"),
    [
        ("{item}_{rater}", "{}_{}_b", "{}_b"),  # the first part takes the shortest text
        ("{item}_{rater}_*", "{}_{}_2026_03", "{}"),
        ("({item}) {rater}.txt", "({}) {}.txt", "{}"),
        ("ID{item}+{rater}", "id{}+{}", "{}"),
        ("{item} & {rater} #", "{} & {} #", "{}"),
        ("{item}~<{rater}>", "{}~<{}>", "{}"),
    ],
)
def test_a_template_reads_cells_and_headings_alike(template, form, rater):
    four = [rating.split() for rating in FOUR]
    keys, labels = [form.format(i, r) for i, r, _ in four], [label for *_, label in four]
    expected = [f"{i} {rater.format(r)} {label}" for i, r, label in four]
    cells = {"key": keys, "said": labels}
    assert ratings(cells, split=[f"key={template}"], label="said") == expected
    assert ratings(pl.DataFrame([labels], keys, orient="row"), headings=[template]) == expected


def test_a_template_fits_a_whole_heading(write):
    name = write("id,A_code,B_code,A_code_note\n1,x,x,y\n2,y,x,y\n")
    assert ratings(name, item="id", headings=["{rater}_code"]) == FOUR


def test_several_templates_may_share_the_columns(write):
    name = write("id,A_code,code of B\n1,x,x\n2,y,x\n")
    assert ratings(name, item="id", headings=["{rater}_code", "code of {rater}"]) == FOUR


def test_headings_can_name_the_occasion(write):
    name = write("id,A t1,B t1,A t2,B t2\n1,x,x,x,y\n2,y,x,y,y\n")
    found = ratings(name, item="id", headings=["{rater} t{occasion}"])
    assert found == [
        *("1 A 1 x", "1 A 2 x", "1 B 1 x", "1 B 2 y"),
        *("2 A 1 y", "2 A 2 y", "2 B 1 x", "2 B 2 y"),
    ]


def test_each_row_is_a_rater_where_headings_name_the_items(write):
    found = accord.read(write("Q1,Q2\nx,y\nx,x\n"), headings=["Q{item}"]).table()
    by_rater = [own["label"].to_list() for own in found.sort("item").partition_by("rater")]
    assert sorted(by_rater) == [["x", "x"], ["x", "y"]]


# Filters


@pytest.mark.parametrize(
    "rules",
    [["round=a,b"], ["round!=pilot,old"], ["round!=pilot", "round!=old"], ["ROUND = A, B"]],
)
def test_only_the_rows_that_a_filter_keeps_count(write, rules):
    name = write("id,A,B,round\n1,x,x,a\n8,x,y,pilot\n2,y,x,b\n9,y,y,old\n")
    assert ratings(name, where=rules, **PAIR) == FOUR
    assert dropped(name, where=rules, **PAIR) == {"rows that a filter left out": 2}


def test_a_filter_with_no_value_means_a_blank(write):
    name = write("id,A,B,flag\n1,x,x,\n8,x,y,bad\n2,y,x,\n")
    assert ratings(name, where=["flag="], **PAIR) == FOUR


def test_a_heading_may_hold_an_equals_sign(write):
    name = write("id,A,B,ok (1=yes)\n1,x,x,1\n8,x,y,0\n2,y,x,1\n")
    assert ratings(name, where=["ok (1=yes)=1"], **PAIR) == FOUR


def test_a_filter_sees_what_the_earlier_steps_made(write):
    name = write("id,round,who1,said1,who2,said2\n1,a,A,x,B,x\n2,,A,y,B,x\n2,,C,y,,\n3,b,A,x,B,y\n")
    steps = {"fill_down": ["round"], "stack": ["who", "said"], "where": ["round=a", "who!=C"]}
    assert ratings(name, **steps, **ROLES) == FOUR


def test_a_filter_is_disclosed_with_the_result(write):
    name = write("id,A,B,round\n1,x,x,a\n8,x,y,pilot\n2,y,x,a\n3,y,y,a\n")
    assert "round!=pilot" in run("analyze", name, "--where", "round!=pilot").stdout


# Files, sheets, row numbers and repeats


def test_a_file_or_a_sheet_can_be_filtered_out(write):
    sheets = {"A": "x y", "B": "x x", "C": "y y"}
    tables = {n: [["id", "said"], *enumerate(own.split(), 1)] for n, own in sheets.items()}
    book = write_workbook("book.xlsx", tables)
    files = [write("\n".join(f"{a},{b}" for a, b in own), f"{n}.csv") for n, own in tables.items()]
    for data, column in ((book, "(sheet)"), (files, "(file name)")):
        assert ratings(data, where=[f"{column}!=C"], **ROLES | {"rater": column}) == FOUR


def test_the_row_number_can_name_the_item_beside_a_column_of_repeated_text(write):
    name = write("text,A,B\nsame,x,x\nsame,y,x\n")
    assert ratings(name, item="(row number)", raters=["A", "B"]) == FOUR


@pytest.mark.parametrize(("rule", "first"), [("mean", 2.5), ("sum", 5)])
def test_repeated_numbers_are_joined_and_a_gap_is_no_zero(write, rule, first):
    name = write("id,who,said\n1,A,1\n1,A,4\n1,A,\n1,B,3\n2,A,6\n2,B,7\n")
    table = accord.read(name, duplicates=rule, **ROLES).table().sort("item", "rater")
    assert list(map(float, table["label"])) == [first, 3, 6, 7]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--cells", "A1-C3"), "takes a range such as A1:D40"),
        (("--cells", "C5:A1"), "C5:A1"),
        (("--skip-rows", "0"), "takes rows such as 3,4,10-12"),
        (("--skip-rows", "4-2"), "takes rows such as 3,4,10-12"),
        (("--skip-rows", "60"), "past the last one"),
        (("--fill-down", "site"), "--fill-down names 'site'"),
        (("--unnest", "said"), "holds no lists"),
        (("--stack", "said"), "no column is so headed with a number"),
        (("--split", "id"), "takes a column and a template"),
        (("--split", "id={item}-{rater}"), "No cell of 'id' fits"),
        (("--split", "id={thing}"), "cannot read the template"),
        (("--split", "id={item}{item}"), "cannot read the template"),
        (("--split", "id={rater}", "--rater", "who"), "both name the rater"),
        (("--where", "who"), "takes COLUMN=A,B or COLUMN!=A"),
        (("--where", "who=C"), "which no row has"),
        (("--where", "who!=A,B"), "Nothing is left"),
        (("--headings", "code_{rater}"), "No heading fits"),
        (("--headings", "w{rater}", "--headings", "s{item}"), "must name the same things"),
        (("--headings", "s{rater}", "--rater", "who"), "Both the headings and --rater"),
        (("--ignore", "who", "--rater", "who"), "two roles"),
        (("--rater", "(sheet)"), "workbook"),
        (("--match-rows",), "several raters' files"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, tuple) else "",
)
def test_a_step_that_cannot_be_taken_is_refused(write, arguments, words):
    assert words in refusal("read", write(LONG), *arguments)


def test_words_have_no_mean(write):
    assert "number" in refusal("read", write(LONG + "2,B,y\n"), *ROLE_FLAGS, "--duplicates", "mean")


# Saved readings


def test_a_saved_reading_serves_another_file_and_options_amend_it(write):
    first = write("id,A,B,round\n5,x,x,a\n6,x,y,pilot\n7,y,y,a\n", "first.csv")
    second = write("round,B,A,id\na,x,x,1\npilot,y,y,8\na,x,y,2\n", "second.csv")
    accord.read(first, where=["round=a"], **PAIR).save("saved.toml")
    assert ratings(second, reading="saved.toml") == FOUR
    assert ratings(second, reading="saved.toml", missing=["y"]) == ["1 A x", "1 B x", "2 B x"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,A,B", "is not a saved reading"),
        ('kind = "protocol"', "is not a saved reading"),
        ('kind = "accord reading"\nformat = 99\n[options]', "newer format"),
        ('kind = "accord reading"\nformat = 1\n[options]\nrecord = "x"', "no option of reading"),
    ],
)
def test_a_file_that_is_no_saved_reading_is_refused(write, content, words):
    assert words in refusal("read", "panel.csv", "--reading", write(content, "saved.toml"))


# Engines


@pytest.fixture(scope="module")
def rounds():
    """More rows than an engine's sample holds, even after a filter."""
    rng = np.random.default_rng(3)
    codes = np.where(rng.random((3000, 3)) < 0.7, rng.integers(0, 3, (3000, 1)), 0)
    number = np.arange(3000) % 3
    frame = pl.DataFrame(np.array(["x", "y", "z"])[codes], ["r1", "r2", "r3"], orient="row")
    names = np.array(["pilot", "main", "late"])[number]
    return frame.with_columns(round=names, wave=number * 1.0, done=number > 0), codes[number > 0]


@pytest.mark.parametrize("rule", ["round!=pilot", "round=Main,late", "wave=1,2", "done=true"])
def test_an_engine_follows_a_filter(on_engine, rounds, rule):
    frame, kept = rounds
    found = accord.analyze(on_engine(frame), where=[rule], raters=["r1", "r2", "r3"]).to_dict()
    expected = fleiss_kappa(aggregate_raters(kept)[0])
    assert found["coefficients"]["fleiss"]["estimate"] == pytest.approx(expected, abs=1e-12)
    assert found["receipt"]["dropped"] == {"rows that a filter left out": 1000}


@pytest.mark.parametrize(
    ("name", "value"),
    [("fill_down", "round"), ("unnest", "round"), ("stack", "r"), ("split", "round={item}")],
)
def test_an_engine_refuses_any_other_step_by_name(on_engine, rounds, name, value):
    with pytest.raises(accord.OptionError, match=f"{name}.*engine"):
        accord.analyze(on_engine(rounds[0]), **{name: [value]})


def test_an_engine_refuses_a_filter_that_leaves_nothing(on_engine, rounds):
    with pytest.raises(accord.InputError, match=r"Nothing is left|no ratings"):
        accord.analyze(on_engine(rounds[0]), where=["round!=pilot,main,late"])


# Frames and data sets


def test_two_levels_of_columns_are_read_as_one_heading():
    columns = pd.MultiIndex.from_product([["tone", "topic"], ["A", "B"]])
    frame = pd.DataFrame(list(map(list, ["xxpp", "yxqq"])), pd.Index([1, 2], name="id"), columns)
    assert ratings(frame, item="id", headings=["{variable} {rater}"]) == [
        *("1 A tone x", "1 A topic p", "1 B tone x", "1 B topic p"),
        *("2 A tone y", "2 A topic q", "2 B tone x", "2 B topic q"),
    ]


def test_a_pivot_of_two_variables_is_read_unasked():
    rows = [(n, who, "xy"[n % 2], "pqr"[n % 3]) for n in range(12) for who in ("ann", "bo", "cy")]
    frame = pd.DataFrame(rows, columns=["item", "rater", "tone", "topic"])
    expected = [f"{n} {who} tone {tone}" for n, who, tone, _ in rows]
    expected += [f"{n} {who} topic {topic}" for n, who, _, topic in rows]
    assert ratings(frame.pivot(index="item", columns="rater")) == sorted(expected)


class Dataset:
    """As in datasets 5.2: `features` is a property, and `to_polars` leaves classes as numbers."""

    def __init__(self, columns, **features):
        self._columns, self._features = columns, dict.fromkeys(columns, object()) | features

    @property
    def features(self):
        return self._features

    def to_polars(self):
        return pl.DataFrame(self._columns)


CLASS_LABEL = SimpleNamespace(names=["x", "y"])


def test_a_class_label_is_read_by_its_names_and_minus_one_is_a_gap():
    columns = {"id": [1, 2, 3], "A": [0, 1, 1], "B": [0, 0, -1]}
    assert ratings(Dataset(columns, A=CLASS_LABEL, B=CLASS_LABEL), **PAIR) == [*FOUR, "3 A y"]


def test_a_list_of_class_labels_is_read_in_the_same_way():
    columns = {"id": [1, 2, 3], "who": [["A", "B"]] * 3, "said": [[0, 0], [1, 0], [1, -1]]}
    dataset = Dataset(columns, said=SimpleNamespace(feature=CLASS_LABEL))
    assert ratings(dataset, unnest=["who", "said"], **ROLES) == [*FOUR, "3 A y"]


# References


@pytest.fixture
def two_variables(write):
    rows = [f"{n},{who},{'xy'[n % 2]},{'pqr'[n % 3]}" for n in range(12) for who in "AB"]
    name = write("\n".join(["id,who,tone,topic", *rows]))
    return "analyze", name, "--item", "id", "--rater", "who", "--label", "tone,topic"


def test_a_column_of_the_reference_that_matches_no_variable_is_reported(write, two_variables):
    rows = [f"{n},{'xy'[n % 2]},{'pqr'[n % 3]},x" for n in range(12)]
    gold = write("\n".join(["id,tone,topic,mood", *rows]), "gold.csv")
    shown = " ".join(run(*two_variables, "--reference", gold).stdout.split())
    assert "were not used: 'mood'" in shown


def test_it_is_refused_while_a_variable_has_no_column(write, two_variables):
    rows = [f"{n},{'xy'[n % 2]},{'pqr'[n % 3]}" for n in range(12)]
    gold = write("\n".join(["id,tone,subject", *rows]), "gold.csv")
    said = refusal(*two_variables, "--reference", gold)
    assert "'subject'" in said
    assert "no column for 'topic'" in said


# None of these


def chosen_at_a_terminal(monkeypatch, name, typed):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    study, arguments = asking(lambda **options: accord.read(name, **options), {})
    return sorted(" ".join(map(str, row)) for row in study.table().rows()), arguments


@pytest.fixture
def unclear(write):
    """No two columns share their labels, and none plainly names a rater."""
    return write('p,q,"r, s"\n1,A,x\n2,B,y\n3,C,z\n4,D,w\n')


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("n\n2-3\n\n1\n", ["1 q A", "1 r, s x"]),
        ("N\n\n9\nq r\n2,3\n\n\n", ["1 q A", "1 r, s x"]),  # what cannot be used is asked again
        ("n\n3\n2\n1\n", ["1 A x", "2 B y"]),
        ("n\n1,3\n2\n\n", ["p A 1", "p B 2"]),
    ],
)
def test_none_of_these_lets_the_columns_be_chosen(monkeypatch, capsys, unclear, typed, first):
    found, arguments = chosen_at_a_terminal(monkeypatch, unclear, typed)
    shown = capsys.readouterr().err
    assert "n for none of these" in shown
    assert "3. 'r, s'" in shown
    assert found[:2] == first
    assert run_json("read", unclear, *shlex.split(arguments))["parts"][0]["ratings"] == len(found)


@pytest.mark.parametrize("typed", ["n\nq\n", "n\n2,3\n"])
def test_the_choice_of_columns_can_be_left(monkeypatch, unclear, typed):
    with pytest.raises(accord.AccordError, match="No reading was chosen"):
        chosen_at_a_terminal(monkeypatch, unclear, typed)


# Anonymizing, records and regions


def lines(heading, form):
    rows = (
        form.format(n=n, a="xy"[n % 2], b="xy"[n % 2 or n == 4], start=n % 3, odd=n % 2)
        for n in range(12)
    )
    return "\n".join([heading, *rows])


STEPPED = {
    "where": (
        lines("id,A,B,secret site", "{n},{a},{b},secret north\n9{n},x,y,secret south"),
        ("--where", "secret site!=secret south", "--item", "id", "--raters", "A,B"),
    ),
    "headings": (
        lines("id,secret_code by secretA,secret_code by secretB", "{n},{a},{b}"),
        ("--headings", "secret_code by {rater=secretA|secretB}", "--item", "id"),
    ),
    "split": (
        lines("secret key,said", "secret{n}--A,{a}\nsecret{n}--B,{b}\nsecret,x"),
        ("--split", "secret key=secret{item}--{rater}", "--label", "said"),
    ),
    "ignore": (
        lines("id,A,B,secret note", "{n},{a},{b},x"),
        ("--ignore", "secret note"),
    ),
    "stack": (
        lines("id,secret1,said1,secret2,said2", "{n},secretA,{a},secretB,{b}"),
        ("--stack", "secret,said", "--item", "id", "--rater", "secret", "--label", "said"),
    ),
    "fill down": (
        lines("secret id,who,said", "{n},A,{a}\n,B,{b}"),
        ("--fill-down", "secret id", "--item", "secret id", *ROLE_FLAGS[2:]),
    ),
    "unnest": (
        lines("id\tsecret\tsaid", '{n}\t["A","B"]\t["{a}","{b}"]'),
        ("--unnest", "secret,said", "--item", "id", "--rater", "secret", "--label", "said"),
    ),
    "cells and rows": (
        lines("secret,,,\nid,A,B,secret\nsecret,secret,secret,", "{n},{a},{b},secret"),
        ("--cells", "A2:C15", "--skip-rows", "3"),
    ),
}
# In each, B ends the spans of the six odd items one place later than A does.
STEPPED_REGIONS = {
    "where": (
        lines(
            "item,rater,label,start,end,secret site",
            "{n},A,x,{start},10,a\n{n},B,x,{start},1{odd},a\n{n},B,x,20,30,secret south",
        ),
        ("--where", "secret site!=secret south"),
    ),
    "split": (
        lines(
            "secret key,label,start,end", "secret{n}--A,x,{start},10\nsecret{n}--B,x,{start},1{odd}"
        ),
        ("--split", "secret key=secret{item}--{rater}"),
    ),
    "ignore": (
        lines("item,rater,label,start,end,secret", "{n},A,x,0,10,a\n{n},B,x,0,1{odd},a"),
        ("--ignore", "secret"),
    ),
    "stack": (
        lines("item,label,secret1,start1,end1,secret2,start2,end2", "{n},x,A,0,10,B,0,1{odd}"),
        ("--stack", "secret,start,end", "--rater", "secret"),
    ),
    "fill down": (
        lines("secret,rater,label,start,end", "{n},A,x,0,10\n,B,x,0,1{odd}"),
        ("--fill-down", "secret", "--item", "secret"),
    ),
    "unnest": (
        lines("item\tlabel\tsecret\tstart\tend", '{n}\tx\t["A","B"]\t[0,0]\t[10,1{odd}]'),
        ("--unnest", "secret,start,end", "--rater", "secret"),
    ),
    "unnest objects": (
        lines(
            "item\trater\tsecret",
            '{n}\tA\t[{{"start":0,"end":10,"label":"x"}}]\n'
            '{n}\tB\t[{{"start":0,"end":1{odd},"label":"x"}}]',
        ),
        ("--unnest", "secret"),
    ),
    "cells and rows": (
        lines("secret\nitem,rater,label,start,end\nsecret", "{n},A,x,0,10\n{n},B,x,0,1{odd}"),
        ("--cells", "A2:E27", "--skip-rows", "3"),
    ),
}
EVERY_STEP = [
    pytest.param(command, *example, id=f"{command}, {step}")
    for command, examples in (("analyze", STEPPED), ("regions", STEPPED_REGIONS))
    for step, example in examples.items()
]


@pytest.mark.parametrize(("command", "table", "arguments"), EVERY_STEP)
def test_anonymizing_leaves_no_name_that_a_step_was_given(write, command, table, arguments):
    outputs = ["out.json", "out.md", "out.html", "out.record"]
    saving = [word for name in outputs[:-1] for word in ("--output", name)]
    done = run(
        command, write(table), *arguments, "--anonymize", "--full", *saving, "--record", outputs[-1]
    )
    assert done.exit_code == 0, done.stderr
    said = {"terminal": done.output} | {n: Path(n).read_text(encoding="utf-8") for n in outputs}
    leaks = {name: re.findall(r"(?i).{0,40}secret.{0,20}", text) for name, text in said.items()}
    assert {name: own for name, own in leaks.items() if own} == {}
    assert run("verify", "out.record").exit_code == 0


@pytest.mark.parametrize(("command", "table", "arguments"), EVERY_STEP)
def test_a_record_of_a_stepped_reading_is_verified_against_its_file(
    write, command, table, arguments
):
    name = write(table)
    found = run_json(command, name, *arguments, "--record", "out.record")
    # By hand: the two differ on item 4 alone; of their spans, six of twelve pairs are the same.
    if command == "analyze":
        assert found["coefficients"]["percent"]["exact"] == "11/12"
    else:
        assert (found["data"]["regions"], found["matching"]["exact"]["f1"]) == (24, 0.5)
    assert run_json("verify", "out.record", "--source", name)["problems"] == []
    write(table.replace("x", "z", 1))
    assert run_json("verify", "out.record", "--source", name, status=1)["problems"]


def test_regions_can_take_the_rater_from_a_file_or_a_sheet(write):
    tables = {
        who: [["item", "label", "start", "end"], [1, "x", 0, 5], [2, "x", 0, end]]
        for who, end in (("A", 5), ("B", 9), ("C", 7))
    }
    files = [
        write("\n".join(",".join(map(str, row)) for row in rows), f"{who}.csv")
        for who, rows in tables.items()
    ]
    for data, column in ((files, "(file name)"), (write_workbook("book.xlsx", tables), "(sheet)")):
        found = accord.regions(data, rater=column, where=[f"{column}!=C"])
        assert (found.data.raters, found.matching.exact.f1) == (2, 0.5)


# N/A among numbered codes


def codes_with_not_applicable(write, items):
    rows = [f"{n},{n % 3 + 1},{n % 3 + 1}" for n in range(60)]
    rows += [f"{n},N/A,N/A" for n in range(60, 60 + items)]
    return "analyze", write("\n".join(["id,A,B", *rows]))


def test_a_common_not_applicable_is_asked_about_and_both_answers_hold(write):
    command = codes_with_not_applicable(write, 20)
    gap, answer = run_json(*command, status=2)["readings"]
    assert "40 cells" in gap["says"]
    as_gap, as_answer = (run_json(*command, *own["arguments"])["data"] for own in (gap, answer))
    assert (as_gap["ratings"], as_gap["categories"]) == (120, ["1", "2", "3"])
    assert (as_answer["ratings"], as_answer["categories"]) == (160, ["1", "2", "3", "N/A"])


def test_a_rare_not_applicable_is_a_gap_in_the_receipt(write):
    assert run_json(*codes_with_not_applicable(write, 1))["receipt"]["gaps"] == {"N/A": 2}
