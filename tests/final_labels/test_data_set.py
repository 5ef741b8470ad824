"""The final data set, double data entry, and neutral names."""

import polars as pl
import pytest

import accord
from tests.conftest import refusal, run

CODED = """id,title,topic_ann,topic_bo,tone_ann,tone_bo
a1,Rates rise again,money,money,calm,calm
a2,Nobody has read this,,,,
a3,Cup final tonight,sport,money,loud,
a4,A new ward opens,health,health,calm,calm
"""
HEADINGS = ("--headings", "{variable}_{rater}")


def test_every_item_has_one_row_with_a_column_for_each_variable(write):
    run("consensus", write(CODED), *HEADINGS, "--output", "final.csv")
    assert pl.read_csv("final.csv").to_dict(as_series=False) == {
        "item": ["a1", "a2", "a3", "a4"],
        "title": [
            "Rates rise again",
            "Nobody has read this",
            "Cup final tonight",
            "A new ward opens",
        ],
        "topic": ["money", None, None, "health"],
        "tone": ["calm", None, "loud", "calm"],
    }
    run("consensus", "ratings.csv", *HEADINGS, "--long", "--output", "long.csv")
    assert pl.read_csv("long.csv")["variable"].to_list() == ["topic"] * 3 + ["tone"] * 3


def test_an_item_that_nobody_rated_keeps_its_place(write):
    table = accord.consensus(write(CODED), raters="topic_ann,topic_bo").data_set
    assert table.select("item", "title", "label", "ratings", "decided_by").row(1) == (
        "a2",
        "Nobody has read this",
        None,
        0,
        "not rated",
    )


def test_scores_of_rotating_raters_are_adjusted_for_their_offsets():
    offsets, truth = {"harsh": -2, "fair": 0, "kind": 2}, [10, 14, 11, 17, 12, 20]
    teams = [("harsh", "fair"), ("fair", "kind"), ("harsh", "kind")] * 2
    rows = [
        (f"e{essay}", marker, score + offsets[marker])
        for essay, (score, team) in enumerate(zip(truth, teams, strict=True))
        for marker in team
    ]
    marks = pl.DataFrame([*rows, ("once", "harsh", 5)], ["item", "rater", "score"], orient="row")
    table = accord.consensus(marks, scale="interval").data_set
    assert table["label"].to_list() == [9, 15, 11, 16, 13, 20, 5]
    assert table["adjusted"].to_list() == pytest.approx([*truth, 7])


def test_each_occasion_has_its_own_final_labels():
    rows = [(1, "A", 1, "x"), (1, "B", 1, "x"), (1, "A", 2, "y"), (1, "B", 2, "y")]
    reads = pl.DataFrame(rows, ["item", "rater", "reading", "label"], orient="row")
    table = accord.consensus(reads, item="item", rater="rater", occasion="reading").data_set
    assert table.to_dicts() == [{"item": 1, "occasion 1": "x", "occasion 2": "y"}]


@pytest.fixture
def entries(write):
    header = "record,born,weight,smoker,remark\n"
    first = "1,1980-02-03,61.5,no,\n2,1975-11-30,99,NA,felt dizzy\n3,1990-01-01,,no,"
    first += "\n,,,,\n4,1971-01-01,70,no,"
    second = "1,1980-03-02,61.5,no,\n2,1975-11-30,99,NA,felt dizy\n3,1990-01-01,55,No,"
    return [write(header + first, "ann.csv"), write(header + second, "bo.csv")]


def test_double_entry_lists_dates_texts_blanks_and_a_missing_record(entries):
    sheet = accord.reconcile(entries, every_difference=True).conflicts
    assert sheet.select("item", "variable", "ann", "bo").rows()[:4] == [
        (1, "born", "1980-02-03", "1980-03-02"),
        (2, "remark", "felt dizzy", "felt dizy"),
        (3, "weight", "(blank)", "55"),
        (3, "smoker", "no", "No"),
    ]
    assert sheet["item"].to_list()[4:] == [4] * 4
    assert "cannot apply" in refusal("reconcile", *entries, "--every-difference", "--missing", 99)


def test_double_entry_takes_a_value_that_neither_typed_and_a_blank(entries):
    sheet = accord.reconcile(entries, every_difference=True).conflicts
    answers = ["1980-02-08", "felt dizzy", "(blank)", "no", *[None] * 4]
    filled = sheet.with_columns(decision=pl.Series(answers))
    final = accord.consensus(entries, every_difference=True, decisions=filled).data_set
    assert final.rows()[:3] == [
        (1, "1980-02-08", "61.5", "no", None),
        (2, "1975-11-30", "99", "NA", "felt dizzy"),
        (3, "1990-01-01", None, "no", None),
    ]


def test_a_sheet_with_neutral_names_still_finds_its_items(write):
    options = {"headings": "{variable}_{rater}"}
    conflicts = accord.reconcile(write(CODED), anonymize=True, **options)
    filled = conflicts.conflicts.with_columns(decision=pl.lit("sport"))
    neutral = accord.consensus("ratings.csv", decisions=filled, anonymize=True, **options)
    real = accord.consensus("ratings.csv", decisions=filled, **options)
    assert real.data_set["topic"].to_list() == ["money", None, "sport", "health"]
    assert neutral.data_set["variable 1"].to_list() == ["money", None, "sport", "health"]
    for result in (conflicts, neutral):
        written = (result.render(".csv") + result.render(".json") + result.render(".md")).decode()
        assert not [name for name in ("a3", "ann", "topic", "Cup final") if f'"{name}' in written]
        assert "ratings.csv" not in written
