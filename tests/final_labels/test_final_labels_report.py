"""The reports on final labels and on conflicts: the right count in each cell and sentence."""

import polars as pl
import pytest

import accord
from tests.documents.report_parts import column, grid, span, tables, text
from tests.studies.worked_studies import CLOSE_PANEL, LONG, measurements, panel, stacked

GOLD = pl.Series(list("aaabbcabcc"))


@pytest.fixture(scope="module")
def by_majority():
    return accord.consensus(panel().with_columns(gold=GOLD), reference="gold")


def uneven_panel():
    """6 items are unanimous, 4 rated once, 5 have a majority, and 3 are ties; 2 get a decision."""
    words = "aaa aaa aaa bbb bbb ccc a-- b-- b-- b-- aab aab bcc bba bba abc abc abc"
    return panel(words).with_columns(pl.col("Bo", "Cy").replace("-", None))


def test_each_way_of_deciding_has_its_count():
    decisions = pl.DataFrame({"item": [16, 17], "decision": ["b", "b"]})
    result = accord.consensus(uneven_panel(), decisions=decisions)
    (table,) = tables(result, "Result", brief=True)
    assert grid(table) == [
        "How it was decided | Items | Share",
        "The raters were unanimous | 6 | 33.3%",
        "One rater rated it | 4 | 22.2%",
        "By the majority | 5 | 27.8%",
        "By a person's decision | 2 | 11.1%",
        "Still open | 1 | 5.6%",
    ]
    answer = text(result, "Result", brief=True)
    assert answer.startswith("Items with a label: 17 of 18 Labels: b: 9, a: 6, c: 2.")
    assert answer.endswith("An open item has no label, since its votes are level.")


def test_each_variable_has_its_counts():
    ratings = stacked("question", {"tone": uneven_panel(), "topic": panel(CLOSE_PANEL)})
    result = accord.consensus(ratings, variable="question", **LONG)
    (table,) = tables(result, "Result", brief=True)
    changed = result.to_dict()["variables"]["tone"]["other_method"]["changed"]
    assert grid(table) == [
        "Variable | Method | Unanimous | Rated once | Voted | Decided | Open | "
        "The other method would change",
        f"tone | majority | 6 | 4 | 5 | 0 | 3 | {changed}",
        "topic | majority | 9 | 0 | 1 | 0 | 0 | 0",
    ]
    assert text(result, "Result", brief=True).startswith("Labels in all variables: 25 of 28")
    assert [table.caption.split(":")[0] for table in tables(result, "Raters")] == ["tone", "topic"]


def test_what_the_other_method_would_do(by_majority):
    # They differ only on the one tie, which Dawid and Skene's method breaks.
    assert "Dawid and Skene's method would change 0 labels and settle 1 open item." in text(
        by_majority, "Result", brief=True
    )
    by_model = accord.consensus(panel(), method="dawid-skene")
    assert text(by_model, "Result", brief=True).endswith(
        "A plain vote would change 0 labels and leave 1 more open."
    )


def test_accuracy_and_calibration():
    # Against this reference, 5 of 6 unanimous labels are right, 1 of 3 majorities, and 1/3 of
    # the tie: 19/30, with Wilson's interval. Brier: (2 + 2/9 + 2 × 8/9 + 2/3) / 10.
    ratings = panel().with_columns(gold=pl.Series(list("baabbcabbc")))
    result = accord.consensus(ratings, reference="gold")
    assert text(result, "Against the reference", brief=True) == (
        "On 10 items, the accuracy is 63.3% (95% interval 34.0% to 85.3%). A tie counts as a draw "
        "among the tied labels. The Brier score is 0.467."
    )
    (table,) = tables(result, "Against the reference", brief=True)
    assert grid(table) == [
        "Probability | Items | Its mean | Right",
        "0% to 60% | 1 | 33.3% | 33.3%",
        "60% to 70% | 3 | 66.7% | 33.3%",
        "99% to 100% | 6 | 100.0% | 83.3%",
    ]


def test_a_final_scores_error_is_the_score_minus_the_reference():
    # The means are 10, 20, 30, 40 and 50, so the errors are -1, 1, -3, 0 and -2.
    scores = measurements().with_columns(gold=pl.Series([11, 19, 33, 40, 52]))
    result = accord.consensus(scores, reference="gold", method="mean")
    assert text(result, "Against the reference", brief=True) == (
        "On 5 items, the final score minus the reference is -1.00 on average, and 1.40 in "
        "absolute size."
    )


def test_a_mistake_is_the_label_given_for_the_true_one(by_majority):
    # The model sides with Bo, so Cy gave b for 2 of the 5 a, and c for 1 of the 3 b.
    interval = span(by_majority.to_dict()["by_rater"]["Cy"]["ci"], ".1%")
    for brief in (True, False):
        (table,) = tables(by_majority, "Raters", brief)
        assert grid(table)[:2] == [
            "Rater | Items | Accuracy | 95% interval | Commonest mistakes",
            f"Cy | 10 | 70.0% | {interval} | 'b' for 'a' (40%); 'c' for 'b' (33%)",
        ]
        assert column(table, "Rater") == ["Cy", "Ann", "Bo"]
    assert "so they are too narrow" in text(by_majority, "Raters", brief=True)


def test_conflicts_are_counted_for_each_variable():
    ratings = stacked("question", {"tone": panel(), "topic": panel(CLOSE_PANEL)})
    result = accord.reconcile(ratings, variable="question", **LONG)
    assert text(result, "Result", brief=True) == (
        "Conflicts: 5 among 20 that were rated twice or more"
    )
    for brief in (True, False):
        counts, conflicts = tables(result, "Result", brief)
        assert grid(counts) == ["Variable | Items | Conflicts", "tone | 10 | 4", "topic | 10 | 1"]
        assert conflicts.caption == "The most contested first"
        assert grid(conflicts)[:2] == [
            "Item | Variable | Ratings",
            "10 | tone | Ann: a; Bo: b; Cy: c",
        ]


def test_conflicts_in_one_variable_with_a_decision_kept():
    decisions = pl.DataFrame({"item": [7], "decision": ["b"]})
    result = accord.reconcile(panel(), decisions=decisions)
    (table,) = tables(result, "Result")
    assert grid(table)[:2] == ["Item | Ratings", "10 | Ann: a; Bo: b; Cy: c"]
    assert "Kept from before: 1 decision." in text(result, "Result", brief=True)
