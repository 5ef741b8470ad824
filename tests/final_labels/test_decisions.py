"""A decision never lands on another item, and is never dropped in silence."""

import csv
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import accord
from tests.conftest import ROOT, refusal, run, run_json

FIXTURES = ROOT / "tests" / "fixtures"
PANEL = {"item": "id", "raters": ["anna", "ben"]}
FLAGS = ("--item", "id", "--raters", "anna,ben")


def tickets(ids=range(1, 13)):
    """The raters differ on the first four, each time in the same way."""
    return pl.DataFrame(
        {
            "id": list(map(str, ids)),
            "text": [f"Ticket about parcel {letter}" for letter in "abcdefghijkl"],
            "anna": ["late"] * 8 + ["refund"] * 4,
            "ben": ["refund"] * 4 + ["late"] * 4 + ["refund"] * 4,
        }
    )


def filled(ratings, answers, **options):
    sheet = accord.reconcile(ratings, **(options or PANEL)).conflicts
    answer = pl.col("item").cast(pl.String).replace_strict(answers, default=None)
    return sheet.with_columns(decision=answer)


def decided(ratings, decisions, **options):
    labels = accord.consensus(ratings, decisions=decisions, **(options or PANEL)).labels
    return {
        str(item): label
        for item, label in labels.filter(decided_by="decision")["item", "label"].rows()
    }


def refused(ratings, decisions, **options):
    with pytest.raises(accord.InputError) as caught:
        decided(ratings, decisions, **options)
    return str(caught.value)


def note(result, code):
    (message,) = (note.message for note in result.summary.notes if note.code == code)
    return message


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def as_0_2_wrote_it(sheet):
    return sheet.with_columns(pl.col("key").str.extract(r"^(\w+-\w+)"))


SHEETS = {
    "whole": lambda sheet: sheet,
    "of 0.2": as_0_2_wrote_it,
    "no key": lambda sheet: sheet.drop("key"),
    "no text": lambda sheet: sheet.drop("text"),
    "text headed otherwise": lambda sheet: sheet.drop("key").rename({"text": "Message"}),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_renumbered_ids_take_no_decision(kind):
    sheet = SHEETS[kind](filled(tickets(), {"1": "late", "3": "refund"}))
    assert decided(tickets(), sheet) == {"1": "late", "3": "refund"}
    swapped = tickets([2, 1, *range(3, 13)])
    assert "1 decision cannot be taken:\nRow 1, item '1'" in refused(swapped, sheet)
    again = accord.reconcile(swapped, decisions=sheet, **PANEL)
    assert again.conflicts.drop_nulls("decision")["item", "decision"].rows() == [("3", "refund")]
    assert "'1' ('late')" in note(again, "decisions-stale")


def test_a_new_text_under_an_old_id_takes_no_decision():
    sheet = as_0_2_wrote_it(filled(tickets(), {"1": "late"}))
    other = tickets().with_columns(pl.col("text").str.replace("parcel a", "parcel z"))
    assert "'Ticket about parcel z' in the ratings" in refused(other, sheet)


def test_renumbered_ids_without_texts_show_in_the_other_rows():
    pairs = ["ba", "aa", "ba", "bb", "aa", "ab", "ab", "bb", "ba", "aa"]
    votes, wide = list(map(list, pairs)), {"layout": "wide"}
    sheet = filled(votes, {"1": "b", "6": "a"}, **wide)
    # Without the fifth item, row 6 holds the seventh, which has the same ratings.
    shorter = [*votes[:4], *votes[5:]]
    assert "1 decision cannot be taken:\nRow 3, item '6'" in refused(shorter, sheet, **wide)
    votes[2], votes[8] = list("aa"), list("bb")  # two corrections move nothing
    assert decided(votes, sheet, **wide) == {"1": "b", "6": "a"}


def test_other_columns_may_change_while_the_text_stays():
    ratings = tickets().with_columns(status=pl.Series(["open", "done"] * 6), order=pl.int_range(12))
    sheet = as_0_2_wrote_it(filled(ratings, {"1": "late"}))
    later = ratings.reverse().with_columns(status=pl.lit("done"), order=pl.int_range(12))
    assert decided(later, sheet) == {"1": "late"}


def test_a_text_that_a_windows_csv_cannot_hold_is_still_the_same(folder):
    ratings = tickets().with_columns(pl.col("text") + " in \N{GREEK SMALL LETTER BETA}\r\nform")
    sheet = as_0_2_wrote_it(filled(ratings, {"1": "late"}))
    Path("sheet.csv").write_bytes(sheet.write_csv().encode("cp1252", "replace"))
    assert decided(ratings, "sheet.csv") == {"1": "late"}


@pytest.mark.parametrize("key", ["k000000000000-000000", "smith2020"])
def test_an_unknown_key_does_not_fall_back_on_the_id(key):
    sheet = filled(tickets(), {"1": "late"}).head(1).with_columns(key=pl.lit(key))
    assert "its key is not that of item '1'" in refused(tickets(), sheet)


def test_a_decision_typed_over_the_key_is_not_passed_over():
    sheet = filled(tickets(), {"2": "late"})
    assert "Row 1" in refused(tickets(), sheet.with_columns(sheet["key"].scatter(0, "late")))


def test_a_removed_items_decision_does_not_go_to_its_namesake_in_another_group():
    ratings = tickets([*range(1, 4), *range(1, 10)]).drop("text")
    ratings = ratings.with_columns(site=pl.Series(["north"] * 3 + ["south"] * 9))
    options = PANEL | {"by": "site"}
    sheet = accord.reconcile(ratings, **options).conflicts
    sheet = sheet.with_columns(decision=pl.Series(["refund", None, None, "late"]))
    for left in (ratings[1:], ratings[3:]):  # in the second, ids no longer recur
        final = accord.consensus(left, decisions=sheet, **options)
        taken = final.labels.filter(decided_by="decision")
        assert taken["site", "label"].rows() == [("south", "late")]
        assert "'1' ('refund')" in note(final, "decisions-unused")
    by_group = accord.consensus(ratings, decisions=sheet.drop("key"), **options).labels
    assert by_group.filter(decided_by="decision")["label"].to_list() == ["refund", "late"]


def coded():
    tone = ["yes", "no"] * 2 + ["yes"] * 10 + ["no"] * 10
    topic = ["yes", "no"] + ["no"] * 12 + ["yes"] * 10
    ids = np.repeat(list("abcdefghijkl"), 2)
    return pl.DataFrame({"id": ids, "coder": ["A", "B"] * 12, "tone": tone, "topic": topic})


def test_a_decision_stays_with_its_variable_where_one_is_unnamed():
    long = {"item": "id", "rater": "coder"}
    of_tone = filled(coded().drop("topic"), {"a": "no"}, **long)
    assert decided(coded(), of_tone, **long, label="tone") == {"a": "no"}
    assert "another variable" in refused(coded(), of_tone, **long, label="topic")
    named = filled(coded(), {"a": "no"}, **long, label="tone")
    assert decided(coded().drop("topic"), named, **long) == {"a": "no"}
    final = accord.consensus(coded().drop("tone"), decisions=named, **long)
    assert final.counts.decided == 0
    assert "'a' ('no')" in note(final, "other-variables")


@pytest.mark.parametrize("second", ["decision", "Decision", "decision.1", "Decision 2"])
def test_two_columns_of_decisions_are_both_taken(write, second):
    sheet = write(f"item,decision,{second}\n1,late,\n2,,refund\n3,late,Late\n")
    assert decided(tickets(), sheet) == {"1": "late", "2": "refund", "3": "late"}
    sheet = write(f"item,decision,{second}\n1,late,refund\n")
    assert "differ: 'late', 'refund'" in refused(tickets(), sheet)


def test_labels_in_a_column_of_ones_own_are_not_passed_over_in_silence(write):
    assert "under 'Final decision'" in refused(
        tickets(), write("item,decision,Final decision\n1,late,\n2,,refund\n")
    )
    sheet = write("item,decision,decision note,proposal\n1,late,easy,\n2,,hard,refund\n")
    final = accord.consensus(tickets(), decisions=sheet, **PANEL)
    assert final.counts.decided == 1
    assert "under 'proposal'" in note(final, "decisions-elsewhere")


@pytest.mark.parametrize(
    "text",
    ["item,decision,item,decision\n1,,2,late\n", "item,decision\n1,late\ndecision,item\nlate,2\n"],
)
def test_a_second_table_on_one_sheet_is_refused(write, text):
    assert "second table" in refused(tickets(), write(text))


def test_every_sheet_and_every_file_is_taken(folder):
    header = ["item", "decision"]
    workbook(
        "both.xlsx", Conflicts=[header, [1, "late"]], Copy=[header, [2, "refund"]], Help=[["Hi"]]
    )
    final = accord.consensus(tickets(), decisions="both.xlsx", **PANEL)
    assert final.labels["label"][:3].to_list() == ["late", "refund", None]
    assert "'Help'" in note(final, "decisions-unread")
    tickets().write_csv("tickets.csv")
    Path("more.csv").write_text("item,decision\n3,late\n")
    command = ("consensus", "tickets.csv", *FLAGS, "--decisions", "both.xlsx", "--decisions")
    assert run_json(*command, "more.csv")["counts"]["decided"] == 3
    assert "more.csv" in refusal(*command, "more.csv", "--output", "more.csv")
    Path("more.csv").write_text("item,decision\n2,late\n")
    assert "'late' here, but 'refund' in row 2 of 'both.xlsx', sheet 'Copy'" in refusal(
        *command, "more.csv"
    )


SECTIONS = ["1.1", "1.10", "1.2", "1.20", *(f"2.{n}" for n in range(1, 9))]


def through_a_spreadsheet(sheet):
    """As Excel opens and saves a CSV: whatever looks like a number loses its zeros."""

    def saved(cell):
        try:
            return f"{float(cell):g}"
        except ValueError:
            return cell

    stream = io.StringIO()
    rows = csv.reader(io.StringIO(sheet.write_csv()))
    csv.writer(stream).writerows(map(saved, row) for row in rows)
    return io.StringIO(stream.getvalue())


def test_an_id_that_lost_its_zero_is_found_by_key_or_text_or_else_refused(folder):
    ratings = tickets(SECTIONS)
    sheet = filled(ratings, {"1.10": "late", "1.2": "refund"})
    for kept in (sheet, sheet.drop("key"), sheet.drop("text")):
        assert decided(ratings, through_a_spreadsheet(kept)) == {"1.10": "late", "1.2": "refund"}
    bare = sheet["item", "decision"]
    assert decided(ratings, io.StringIO(bare.write_csv())) == {"1.10": "late", "1.2": "refund"}
    header = ["item", "decision"]
    as_text = workbook("text.xlsx", Sheet1=[header, ["1.1", "late"]])
    assert decided(ratings, as_text) == {"1.1": "late"}
    as_number = workbook(
        "number.xlsx", Sheet1=[["Title"], [], [None, *header], [None, 1.1, "late"]]
    )
    as_floats = pd.read_csv(io.StringIO(bare.write_csv()))
    for mangled in (through_a_spreadsheet(bare), as_number, as_floats, {1.1: "late"}):
        assert "may have been '1.10'" in refused(ratings, mangled)


def test_an_id_is_matched_as_the_ratings_match_theirs():
    ratings = tickets(f"{n:03}" for n in range(1, 13))
    assert decided(ratings, {2: "late"}) == {"002": "late"}
    sheet = filled(ratings, {"002": "late"})
    assert decided(tickets(), sheet) == {"2": "late"}


def test_a_label_that_may_have_lost_its_zero_is_refused(folder):
    votes = [["1.2", "1.3"], ["1.1", "1.1"], ["1.10", "1.10"], ["2.50", "2.50"]]
    wide = {"layout": "wide"}
    sheet = filled(votes, {"1": "1.10"}, **wide)  # in which no rating shows what Excel did
    assert "may have been '1.10'" in refused(votes, through_a_spreadsheet(sheet), **wide)
    header = ["item", "decision"]
    assert "'1.10'" in refused(votes, workbook("a.xlsx", S=[header, [1, 1.1]]), **wide)
    assert decided(votes, workbook("b.xlsx", S=[header, [1, "1.1"]]), **wide) == {"1": "1.1"}
    assert decided(votes, {1: 2.5}, **wide) == {"1": "2.50"}
    assert accord.reconcile(votes, decisions=sheet, **wide).conflicts["decision"][0] == "1.10"


def scores(spell, low=500, step=83):
    values = [low + step * n for n in range(30)]
    return pl.DataFrame(
        {
            "id": [f"i{n}" for n in range(30)],
            "anna": list(map(spell, values)),
            "ben": [spell(value + step / 2 - step // 4) for value in values],
        }
    )


def whole(value):
    return str(int(value))


@pytest.mark.parametrize(
    ("spell", "typed", "value"),
    [
        (lambda value: f"{value:,.1f}", "1,200", 1200),
        (lambda value: f"{value:.1f}", "1,200", 1200),
        (lambda value: f"{value:.1f}".replace(".", ","), "1.200", 1200),
        (lambda value: f"{value:.1f}".replace(".", ","), "1200,5", 1200.5),
        (lambda value: f"{value:.1f}", "1.200,5", 1200.5),
        (whole, "1 200", 1200),
        (lambda value: f"{value / 100:.1f} mm", "12.5 mm", 12.5),
        (lambda value: f"{value / 100:.1f} mm", "12,5mm", 12.5),
        (lambda value: f"{value / 100:.1f} mm", "12.5", 12.5),
        (lambda value: f"{value / 100:.1f}%", "12.5%", 12.5),
    ],
)
def test_a_number_is_read_as_the_ratings_are(spell, typed, value):
    sheet = filled(scores(spell), {"i8": typed})
    for kept in (sheet, sheet.drop("key")):
        assert decided(scores(spell), kept) == {"i8": value}


def test_a_doubtful_mark_is_asked_about_and_another_unit_refused():
    with pytest.raises(accord.AmbiguityError, match="Row 1: The mark in '1,200'") as caught:
        decided(scores(whole), {"i8": "1,200"})
    answers = [reading.options for reading in caught.value.readings]
    assert [decided(scores(whole), {"i8": "1,200"}, **PANEL, **a)["i8"] for a in answers] == [
        1200,
        1.2,
    ]
    in_mm = scores(lambda value: f"{value / 100:.1f} mm")
    assert "unit of the ratings" in refused(in_mm, {"i8": "12.5 cm"})


def test_a_sheet_may_have_another_decimal_mark_than_the_ratings(write):
    ratings = scores(lambda value: f"{value:.1f}")
    sheet = write("item;anna;decision\ni8;1.164,0;1.200\ni9;1.247,0;1250,5\n")
    assert decided(ratings, sheet) == {"i8": 1200, "i9": 1250.5}
    assert "outside the ratings' range" in refused(ratings, {"i8": "1.200"})


def test_a_decided_number_survives_a_new_sheet_among_decimal_commas():
    ratings = scores(lambda value: f"{value / 1000:.2f}".replace(".", ","))
    for typed in ("1,234", 1.234):
        again = accord.reconcile(ratings, decisions={"i8": typed}, **PANEL).conflicts
        assert decided(ratings, again) == {"i8": 1.234}


def test_what_r_writes_for_a_blank_is_no_decision():
    sheet = filled(tickets(), {"1": "late"}).write_csv(null_value="NA")
    final = accord.consensus(tickets(), decisions=io.StringIO(sheet), **PANEL)
    assert (final.counts.decided, final.counts.open) == (1, 3)
    assert "3 decisions" in note(final, "decisions-missing")


@pytest.mark.parametrize("names", [{"anna": "zoe"}, {"anna": "y", "ben": "x"}])
@pytest.mark.parametrize("kind", ["whole", "of 0.2"])
def test_renamed_raters_keep_their_decisions(names, kind):
    sheet = SHEETS[kind](filled(tickets(), {"1": "late"}))
    renamed = tickets().rename(names)
    options = {"item": "id", "raters": renamed.columns[2:]}
    assert decided(renamed, sheet, **options) == {"1": "late"}
    again = accord.reconcile(renamed, decisions=sheet, **options).conflicts
    assert again.columns == ["item", *renamed.columns[1:], "decision", "key"]
    renamed[0, options["raters"][0]] = "other"
    assert "ratings have changed" in refused(renamed, sheet, **options)


def test_a_renamed_member_of_a_crowd_keeps_the_decisions():
    rows = [(n, f"w{n + k:02}", "ab"[k == n % 3]) for n in range(30) for k in range(3)]
    crowd = pl.DataFrame(rows, ["item", "rater", "label"], orient="row")
    sheet = accord.reconcile(crowd).conflicts.with_columns(decision=pl.lit("b"))
    renamed = crowd.with_columns(pl.col("rater").replace("w05", "zoe"))
    assert accord.consensus(renamed, decisions=sheet).counts.decided == 30


@pytest.mark.parametrize("kind", ["whole", "of 0.2", "no key"])
def test_a_removed_items_decision_is_named_and_the_others_are_taken(kind):
    sheet = SHEETS[kind](filled(tickets(), {"1": "late", "2": "refund"}))
    final = accord.consensus(tickets()[1:], decisions=sheet, **PANEL)
    assert final.labels["label"][:2].to_list() == ["refund", None]
    assert "1 decision, on '1' ('late')" in note(final, "decisions-unused")


def test_a_mistyped_id_and_another_studys_sheet_are_refused():
    assert "no item is named '21'" in refused(tickets(), {21: "late"})
    sheet = filled(tickets(), {"1": "late"})
    assert "no item is named '1'" in refused(tickets(range(101, 113)), sheet)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_ones_own_columns_are_carried_into_a_new_sheet(folder, suffix):
    sheet = filled(tickets(), {"1": "late"}).with_columns(
        pl.Series("Why", ["= the policy", "ask Ben", "gone", "they now agree"])
    )
    later = tickets().filter(pl.col("id") != "3")
    later[2, "ben"] = "late"
    again = accord.reconcile(later, decisions=sheet, **PANEL)
    assert "on '3', '4' remain" in note(again, "cells-not-carried")
    again.save(f"next{suffix}")
    third = accord.reconcile(later.reverse(), decisions=f"next{suffix}", **PANEL).conflicts
    assert sorted(third["item", "decision", "Why"].rows()) == [
        ("1", "late", "= the policy"),
        ("2", None, "ask Ben"),
    ]


def test_each_coders_notes_stand_under_their_name(folder):
    remarks = {"anna": {0: "It came on Friday", 1: "unsure"}, "ben": {0: "Asks for money"}}
    for coder, notes in remarks.items():
        own = tickets().select("id", "text", label=coder)
        own.with_columns(notes=pl.Series([notes.get(n) for n in range(12)])).write_csv(
            f"{coder}.csv"
        )
    files = ("anna.csv", "ben.csv")
    assert run("reconcile", *files, "--item", "id", "--output", "sheet.csv").exit_code == 0
    sheet = pl.read_csv("sheet.csv")
    assert sheet.columns[:4] == ["item", "text", "notes (anna)", "notes (ben)"]
    assert sheet["notes (anna)", "notes (ben)"].rows()[:2] == [
        ("It came on Friday", "Asks for money"),
        ("unsure", None),
    ]
    again = accord.reconcile(files, item="id", decisions="sheet.csv").conflicts
    assert again.columns == sheet.columns


def test_notes_stay_with_their_variable():
    long = coded().unpivot(index=["id", "coder"], variable_name="question", value_name="label")
    long = long.with_columns(
        comment=pl.Series([None] * 48, dtype=pl.String).scatter([0, 25], ["Too curt", "Off topic"])
    )
    options = {"item": "id", "rater": "coder", "variable": "question", "label": "label"}
    sheet = accord.reconcile(long, **options).conflicts
    assert sheet["item", "variable", "comment (A)", "comment (B)"].rows() == [
        ("a", "tone", "Too curt", None),
        ("a", "topic", None, "Off topic"),
        ("b", "tone", None, None),
    ]


@pytest.mark.parametrize("method", ["majority", "dawid-skene"])
def test_a_decided_items_probabilities_follow_its_decision(method):
    votes = [list(row) for row in ("aab", "aab", "bbb", "ccc", "aaa")]
    labels = accord.consensus(votes, layout="wide", method=method, decisions={1: "c"}).labels
    assert labels["p_a", "p_b", "p_c"].row(0) == (0, 0, 1)
    assert labels["p_a"][1] > 0.5


def test_a_decided_sets_probabilities_follow_its_decision():
    votes = [["a|b", "a"], ["a|b", "a"], ["c", "c"]]
    labels = accord.consensus(votes, layout="wide", multi_label="|", decisions={1: "C | b"}).labels
    assert labels["label", "p_a", "p_b", "p_c"].rows()[:2] == [("b|c", 0, 1, 1), (None, 1, 0.5, 0)]


def test_a_plurality_is_not_called_a_majority():
    votes = [list(row) for row in ("aabc", "aaab", "bbbb", "aabb")]
    final = accord.consensus(votes, layout="wide")
    ways = ["plurality", "majority", "unanimous", "undecided"]
    assert final.labels["decided_by"].to_list() == ways
    assert (final.counts.voted, final.summary.pluralities) == (2, 1)
    pluralities = [votes[0], *votes[2:]]
    gold = {"layout": "wide", "reference": list("aba")}
    assert "majority" not in repr(accord.consensus(pluralities, **gold))
    report = accord.analyze(pluralities, **gold).render(".md").decode()
    assert "majority" not in report.replace("a strict majority", "")


@pytest.mark.parametrize("sheet", ["filled.csv", "filled.xlsx", "resaved.csv", "resaved.xlsx"])
def test_a_stored_sheet_with_texts_is_taken(sheet):
    stored = FIXTURES / "decisions-2"
    assert decided(stored / "tickets.csv", stored / sheet) == {"1.10": "late", "1.2": "refund"}


def test_a_row_that_was_typed_below_the_sheet_is_taken():
    sheet = filled(tickets(), {"1": "late"})
    typed = pl.DataFrame({"item": ["7"], "decision": ["refund"]})
    both = pl.concat([sheet, typed], how="diagonal_relaxed")
    assert decided(tickets(), both) == {"1": "late", "7": "refund"}


def test_a_score_between_grades_in_a_column_of_ones_own_is_named():
    scores = pl.DataFrame({"id": list("abcd"), "anna": [1, 2, 4, 5], "ben": [1, 2, 5, 5]})
    sheet = filled(scores, {}).with_columns(agreed=pl.lit("4.5"))
    notes = accord.consensus(scores, decisions=sheet, **PANEL).notes
    assert any("under 'agreed' were not taken" in note.message for note in notes)


def test_a_decision_may_be_the_code_that_spss_stores(folder):
    import pyreadstat

    table = pd.DataFrame({"id": list("123"), "anna": [1, 2, 2], "ben": [1, 1, 2]})
    names = {1: "late", 2: "refund"}
    pyreadstat.write_sav(table, "t.sav", variable_value_labels={"anna": names, "ben": names})
    assert decided("t.sav", {"2": "2"}) == {"2": "refund"}


def test_conflicts_are_counted_in_items_where_a_row_stands_for_several():
    patterns = pl.DataFrame({"anna": list("aabb"), "ben": list("abab"), "n": [40, 7, 3, 50]})
    summary = accord.reconcile(patterns, count="n", raters="anna,ben").summary
    assert summary.conflicts_total == 7 + 3
