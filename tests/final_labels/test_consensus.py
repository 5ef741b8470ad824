"""From conflicts to final labels."""

import json
import pickle
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import accord
from tests.conftest import PUBLISHED, REFERENCE, need_reference_data, refusal, run, run_json

IDS = [f"P{n:03}" for n in range(1, 25)]
TITLES = ["=1+1 and other sums", "+44 calls", *(f"A trial of method {n}" for n in range(22))]
ANA = ["Include", "exclude", "exclude"] * 8
BEN = ["exclude", "include", "exclude", "exclude", *ANA[4:]]
SCREENERS = ("ana.csv", "ben.csv")
CONFLICTS = ["P001", "P002", "P004"]


def screen(ben=BEN):
    for name, votes in zip(SCREENERS, (ANA, ben), strict=True):
        pl.DataFrame({"id": IDS, "title": TITLES, "decision": votes}).write_csv(name)


def fill(path, answers, change=lambda rows: rows):
    book = openpyxl.load_workbook(path)
    sheet = book["Conflicts"]
    headings, *rows = [[cell.value for cell in row] for row in sheet]
    for row in rows:
        row[headings.index("decision")] = answers.get(row[0])
    for number, row in enumerate(change(rows), 2):
        for place, value in enumerate(row, 1):
            cell = sheet.cell(number, place)
            cell.value, cell.data_type = value, "s"
    book.save(path)


@pytest.fixture
def sheet(folder):
    screen()
    assert run("reconcile", *SCREENERS, "--output", "conflicts.xlsx").exit_code == 0
    return "conflicts.xlsx"


def test_two_screeners_files_become_the_final_list(sheet):
    fill(sheet, {"P001": "include", "P002": " Exclude"}, lambda rows: rows[::-1])
    found = run_json("consensus", *SCREENERS, "--decisions", sheet, "--output", "final.csv")
    assert found["counts"] == {
        "unanimous": 21,
        "rated_once": 0,
        "voted": 0,
        "decided": 2,
        "open": 1,
    }
    final = pl.read_csv("final.csv")
    assert final.columns[:6] == ["item", "title", "label", "probability", "ratings", "decided_by"]
    expected = ["include", "exclude", "exclude", None, *map(str.lower, ANA[4:])]
    assert final["label"].str.to_lowercase().to_list() == expected
    assert final["decided_by"][:4].to_list() == ["decision", "decision", "unanimous", "undecided"]


def test_the_workbook_holds_text_as_typed_and_a_list_to_choose_from(sheet):
    book = openpyxl.load_workbook(sheet)
    headings, *rows = book["Conflicts"]
    assert [cell.value for cell in headings] == ["item", "title", "ana", "ben", "decision", "key"]
    assert [row[0].value for row in rows] == CONFLICTS
    assert [cell.value for cell in rows[1][1:5]] == ["+44 calls", "exclude", "include", None]
    assert [cell.value for cell in rows[0][1:3]] == [TITLES[0], "Include"]
    assert {cell.data_type for row in rows for cell in row if cell.value} == {"s"}
    (rule,) = book["Conflicts"].data_validations.dataValidation
    assert str(rule.sqref) == "E2:E4"
    assert {row[0].value.lower() for row in book["Choices"]} == {"include", "exclude"}


def test_a_sheet_with_decisions_is_never_overwritten(sheet):
    fill(sheet, {"P001": "include"})
    before = Path(sheet).read_bytes()
    assert sheet in refusal("reconcile", *SCREENERS, "--output", sheet)
    run("reconcile", *SCREENERS, "--decisions", sheet, "--output", "next.csv")
    assert "next.csv" in refusal("reconcile", *SCREENERS, "--output", "next.csv")
    assert Path(sheet).read_bytes() == before


def test_a_misspelt_decision_is_refused_by_row(sheet):
    fill(sheet, {"P001": "include", "P004": "exlude"})
    said = refusal("consensus", *SCREENERS, "--decisions", sheet)
    assert "Row 4" in said
    assert "Did you mean 'exclude'" in said


def test_a_decision_on_other_ratings_is_refused_and_the_rest_can_be_kept(sheet):
    fill(sheet, dict.fromkeys(CONFLICTS, "include"))
    screen(["exclude", "exclude", *BEN[2:]])
    said = refusal("consensus", *SCREENERS, "--decisions", sheet)
    assert "Row 3, item 'P002': its ratings have changed" in said
    again = accord.reconcile(SCREENERS, decisions=sheet).conflicts
    assert again.select("item", "decision").rows() == [("P001", "Include"), ("P004", "Include")]


def test_columns_that_were_sorted_apart_are_refused(sheet):
    def all_but_the_keys(rows):
        return [[*own[:-1], kept[-1]] for own, kept in zip(rows[::-1], rows, strict=True)]

    fill(sheet, {"P001": "include"}, all_but_the_keys)
    assert "sorted apart" in refusal("consensus", *SCREENERS, "--decisions", sheet)


def test_a_decision_is_merged_as_the_ratings_are():
    votes = [["in", "out"], ["maybe", "in"], ["out", "out"], ["in", "maybe"]]
    found = accord.consensus(votes, layout="wide", merge="maybe,in=in", decisions={1: "Maybe"})
    assert found.labels["label"].to_list() == ["in", "in", "out", "in"]


def test_a_study_without_conflicts_goes_the_same_way(folder):
    screen(ANA)
    none = accord.reconcile(SCREENERS)
    for name in ("none.xlsx", "none.csv"):
        none.save(name)
    for sheet in ("none.xlsx", "none.csv", none.conflicts):
        assert accord.consensus(SCREENERS, decisions=sheet).counts.unanimous == 24


def test_a_sheet_resaved_as_text_with_a_title_is_read(sheet):
    rows = pd.read_excel(sheet).assign(decision="exclude").to_csv(index=False, sep=";")
    Path("resaved.csv").write_text(f"Meeting in May\n\n{rows}", encoding="utf-16")
    assert accord.consensus(SCREENERS, decisions="resaved.csv").counts.decided == 3


def test_labels_come_in_the_callers_types_with_items_rated_once():
    votes = [[1, 1, 2], [2, 2, 2], [1, None, None], [1, 2, None], [2, 1, 2], [1, 1, 1]]
    frame = pl.DataFrame(votes, ["r1", "r2", "r3"], orient="row")
    result = accord.consensus(frame.with_row_index("item", 101))
    assert result.labels["item"].to_list() == list(range(101, 107))
    assert result.labels["label"].to_list() == [1, 2, 1, None, 2, 1]
    assert result.labels["p_1"].to_list() == pytest.approx([2 / 3, 0, 1, 0.5, 1 / 3, 1])
    assert result.labels["decided_by"][2] == "single rating"
    assert pickle.loads(pickle.dumps(result)).labels.equals(result.labels)


def test_the_most_contested_come_first():
    votes = [list("aaaa"), list("aaab"), list("abcc"), list("aabb"), list("bbbb")]
    assert accord.reconcile(votes, layout="wide").conflicts["item"].to_list() == [3, 4, 2]


def test_sets_are_decided_label_by_label():
    votes = [["a|b", "a|c", "b|a"], ["a", "b", "c"], ["a|b", "a", None], ["c", "c", "c"]]
    found = accord.consensus(votes, multi_label="|", layout="wide").labels
    assert found["label"].to_list() == ["a|b", "(none)", None, "c"]


def test_a_tied_set_moves_no_other_items_label():
    votes = [["a", "a|b"], ["a", "a"], ["a|b", "a|b"], ["b", "b"], ["b", "a|b"]]
    result = accord.consensus(votes, multi_label="|", layout="wide")
    assert result.labels["label"].to_list() == [None, "a", "a|b", "b", None]
    assert result.summary.label_totals == {"a": 1, "a|b": 1, "b": 1}


def test_a_decision_stays_with_its_variable():
    votes = ["yes", "no"] + ["yes"] * 22 + ["no"] * 24
    frame = pl.DataFrame(
        {"id": np.repeat(IDS, 2), "coder": ["A", "B"] * 24, "random": votes, "blinded": votes}
    )
    sheet = accord.reconcile(frame, variables="blinded").conflicts
    sheet = sheet.with_columns(decision=pl.lit("no"))
    assert accord.consensus(frame, decisions=sheet, variables="random").counts.open == 1
    first = accord.consensus(frame, decisions=sheet).labels.filter(pl.col("item") == "P001")
    assert first.select("variable", "label").rows() == [("random", None), ("blinded", "no")]


def test_rows_without_ids_that_were_resorted_take_no_decision():
    frame = pl.DataFrame({"title": TITLES, "ana": ["in"] * 20 + ["out"] * 4, "ben": ["out"] * 24})
    options = {"item": "(row number)", "raters": ["ana", "ben"]}
    sheet = accord.reconcile(frame, **options).conflicts.with_columns(decision=pl.lit("in"))
    assert accord.consensus(frame, decisions=sheet, **options).counts.decided == 20
    with pytest.raises(accord.InputError, match="2 decisions cannot be taken"):
        accord.consensus(frame[[1, 0, *range(2, 24)]], decisions=sheet, **options)


def test_a_renamed_file_keeps_its_decisions(sheet):
    fill(sheet, {"P001": "include"})
    renamed = Path("ben.csv").rename("ben_final.csv")
    assert accord.consensus(["ana.csv", renamed], decisions=sheet).counts.decided == 1


def test_a_code_that_a_spreadsheet_took_for_a_number_is_refused():
    votes = [["1.10", "1.2"], ["1.1", "1.1"], ["1.2", "1.2"], ["1.10", "1.10"]]
    sheet = accord.reconcile(votes, layout="wide").conflicts
    resaved = sheet.with_columns(r1=pl.lit("1.1"), decision=pl.lit("1.1"))
    with pytest.raises(accord.InputError, match=r"may have been '1\.10'"):
        accord.consensus(votes, layout="wide", decisions=resaved)


def test_decisions_can_be_keyed_by_item_and_must_lie_near_the_scores():
    scores = np.random.default_rng(0).normal(size=(30, 2)) + np.arange(30)[:, None]
    for keyed in ({2: 1.5}, pd.Series({2: 1.5})):
        assert accord.consensus(scores, decisions=keyed).labels["label"][1] == 1.5
    with pytest.raises(accord.InputError, match="outside the ratings' range"):
        accord.consensus(scores, decisions={2: 150})


def test_raters_with_three_items_do_not_head_the_weakest(folder):
    rows = [
        (n, who, "ab"[(n + (who == "w0" and n % 4 == 0)) % 2])
        for n in range(99)
        for who in ("w0", "w1", "w2")
    ]
    rows += [(n, f"few{n // 3}", "ab"[(n + 1) % 2]) for n in range(45)]
    frame = pl.DataFrame(rows, ["item", "rater", "label"], orient="row")
    gold = {n: "ab"[n % 2] for n in range(99)}
    assert next(iter(accord.consensus(frame).by_rater)) == "w0"
    shown = repr(accord.analyze(frame, reference=gold)).partition("surely weakest")[2]
    assert shown.index("w0") < shown.index("few")


def test_scores_get_their_mean_or_median():
    scores = np.random.default_rng(0).normal(size=(30, 4)) + np.arange(30)[:, None]
    scores[::4, 1] = np.nan
    for method, peer in ((None, np.nanmean), ("median", np.nanmedian)):
        found = accord.consensus(scores, method=method).labels["label"]
        assert found.to_numpy() == pytest.approx(peer(scores, axis=1))


def test_there_is_no_median_between_two_words():
    order, votes = ["low", "mid", "high"], [["low", "high", "mid"], ["low", "mid", None]]
    found = accord.consensus(votes, categories=order, method="median", layout="wide")
    assert found.labels["label"].to_list() == ["mid", None]


def test_each_variable_has_its_own_conflicts_and_decisions():
    frame = pl.DataFrame(
        {
            "item": np.repeat(IDS, 2),
            "coder": ["A", "B"] * 24,
            "tone": ["warm", "cold"] + ["warm", "warm", "cold", "cold"] * 11 + ["warm"] * 2,
            "topic": ["war", "tax"] * 2 + ["tax"] * 22 + ["war"] * 22,
        }
    )
    conflicts = accord.reconcile(frame).conflicts
    pairs = [("P001", "tone"), ("P001", "topic"), ("P002", "topic")]
    assert conflicts.select("item", "variable").rows() == pairs
    filled = conflicts.with_columns(decision=pl.Series(["cold", "tax", None]))
    final = accord.consensus(frame, decisions=filled).labels.filter(pl.col("item") < "P003")
    assert final["label"].to_list() == ["cold", "warm", "tax", None]
    with pytest.raises(accord.InputError, match="'tax' is not one of"):
        accord.consensus(frame, decisions=conflicts.with_columns(decision=pl.lit("tax")))


def test_an_exports_own_text_stands_beside_its_items(folder):
    def annotation(who, label):
        result = [{"from_name": "topic", "value": {"choices": [label]}}]
        return {"completed_by": who, "result": result}

    tasks = [
        {"id": n, "data": {"text": f"Ticket {n}"}, "annotations": [*map(annotation, (1, 2), own)]}
        for n, own in enumerate(["aa", "ab", "bb"])
    ]
    Path("export.json").write_text(json.dumps(tasks))
    assert accord.reconcile("export.json").conflicts["text"].to_list() == ["Ticket 1"]


def test_dawid_and_skene_see_through_raters_who_guess():
    rng = np.random.default_rng(0)
    truth, skill = rng.integers(3, size=2000), np.array([0.95, 0.9, 0.1, 0.1, 0.1])
    votes = np.where(rng.random((2000, 5)) < skill, truth[:, None], rng.integers(3, size=(2000, 5)))
    weighed, plain = (
        accord.consensus(votes, method=method, reference=truth, layout="wide")
        for method in ("dawid-skene", "majority")
    )
    right = weighed.labels["label"].to_numpy() == truth
    assert weighed.reference.accuracy == pytest.approx(right.mean())
    assert right.mean() > plain.reference.accuracy + 0.05
    estimated = [weighed.by_rater[f"r{n}"].accuracy for n in range(1, 6)]
    assert estimated == pytest.approx(skill + (1 - skill) / 3, abs=0.04)
    assert weighed.other_method.changed == (weighed.labels["label"] != plain.labels["label"]).sum()


def test_dawid_and_skene_do_better_than_crowd_kit_on_four_crowds():
    need_reference_data()
    crowds = [REFERENCE / "snow2008_rte", REFERENCE / "bluebirds"]
    crowds += [PUBLISHED / "consensus" / name for name in ("dogs", "products")]
    found = [
        accord.consensus(f"{own}.csv", method="dawid-skene", reference=f"{own}_gold.csv").reference
        for own in crowds
    ]
    # The figures of crowd-kit 1.4.2's DawidSkene() on the same files.
    assert np.mean([own.accuracy for own in found]) >= 0.8997
    assert np.mean([own.brier for own in found]) <= 0.9 * 0.1898


@pytest.mark.parametrize("command", ["consensus", "reconcile"])
def test_a_variable_that_nobody_rated_is_left_out(write, command):
    rows = "1,a,Approved,x,NA\n1,b,Approved,y,NA\n2,a,Approved,x,NA\n2,b,Approved,x,NA\n"
    batch = write("HITId,WorkerId,AssignmentStatus,Answer.tone,Answer.topic\n" + rows)
    assert "'topic'" in str(getattr(accord, command)(batch))
    assert "blank or missing" in refusal(command, batch, "--question", "topic")
