"""The report on two observers: each measure under its own name, for the right period."""

import polars as pl
import pytest

import accord
from tests.documents.report_parts import column, facts, grid, paper, tables, text

# Session 1: totals 4 and 2; ratios 1/2, 1, 0, 1; 2 of 3 scored intervals agree, 1 of 2 unscored.
# Session 2: totals 5 and 6; ratios 1, 1/2, 1; both scored every interval. Session 3 had only Ann.
COUNTS = pl.DataFrame(
    {
        "session": [1, 1, 1, 1, 2, 2, 2, 3],
        "interval": [1, 2, 3, 4, 1, 2, 3, 1],
        "Ann": [2, 0, 1, 1, 3, 1, 1, 4],
        "Bo": [1, 0, 0, 1, 3, 2, 1, None],
    }
)


@pytest.fixture(scope="module")
def sessions():
    return accord.ioa(COUNTS, by="session")


def two_behaviours(counts):
    """On hits the observers differ as in `counts`. On kicks, Bo copies Ann."""
    copied = counts.with_columns(Bo=pl.when(pl.col("Bo").is_not_null()).then("Ann"))
    return pl.concat(
        [
            counts.with_columns(behaviour=pl.lit("hits")),
            copied.with_columns(behaviour=pl.lit("kicks")),
        ]
    )


def test_each_period_has_a_line_above_the_mean_and_the_ends(sessions):
    (table,) = tables(sessions, "Result", brief=True)
    assert grid(table) == [
        "Period | n | Total count | Mean count | Exact count | Interval by interval | "
        "Scored interval | Unscored interval",
        "1 | 4 | 50.0% | 62.5% | 50.0% | 75.0% | 66.7% | 50.0%",
        "2 | 3 | 83.3% | 83.3% | 66.7% | 100.0% | 100.0% | undefined",
        "Mean | 7 | 66.7% | 72.9% | 58.3% | 87.5% | 83.3% | 50.0%",
        "Lowest |  | 50.0% | 62.5% | 50.0% | 75.0% | 66.7% | 50.0%",
        "Highest |  | 83.3% | 83.3% | 66.7% | 100.0% | 100.0% | 50.0%",
    ]
    assert facts(sessions)["Observers"] == "Ann and Bo"
    assert facts(sessions)["Periods"] == "2 of 3 periods (66.7%) had a second observer"


def test_the_caveats_are_in_the_short_report(sessions):
    assert text(sessions, "Result", brief=True) == (
        "Unscored interval is undefined where both observers scored every interval. The mean "
        "leaves out such a period. None of these allows for chance. For a rare behaviour read the "
        "scored interval figure; for a frequent one, the unscored."
    )


def test_one_period_has_no_mean_and_no_range():
    result = accord.ioa(COUNTS.filter(session=1).drop("session"))
    (table,) = tables(result, "Result", brief=True)
    assert grid(table)[1:] == ["All | 4 | 50.0% | 62.5% | 50.0% | 75.0% | 66.7% | 50.0%"]
    assert paper(result) == (
        "A second observer [independently] recorded [share] of the periods. Exact "
        "count-per-interval agreement (the share of intervals with the same count) was 50.0%."
    )


def test_many_periods_are_summed_up_in_the_short_report():
    totals = pl.DataFrame({"session": range(1, 14), "Ann": [10] * 13, "Bo": [4] + [10] * 12})
    result = accord.ioa(totals, by="session")
    (short,) = tables(result, "Result", brief=True)
    assert short.caption == "Over 13 periods"
    assert column(short, "Total count") == ["95.4%", "40.0%", "100.0%"]  # the mean is 12.4 / 13
    (whole,) = tables(result, "Result")
    assert len(whole.rows) == 13 + 3


def test_each_behaviour_has_its_figures_in_each_period():
    result = accord.ioa(two_behaviours(COUNTS), by="session", variable="behaviour")
    (table,) = tables(result, "Result", brief=True)
    assert grid(table)[:2] == [
        "Behaviour | Measure | Mean | Range | 1 | 2",
        "hits | Total count | 66.7% | 50.0% to 83.3% | 50.0% | 83.3%",
    ]
    hits, kicks = tables(result, "Each period")
    assert (hits.caption, column(hits, "Total count")[0]) == ("hits", "50.0%")
    assert (kicks.caption, column(kicks, "Total count")[0]) == ("kicks", "100.0%")
    assert paper(result).endswith(
        "averaged 58.3% (range 50.0% to 66.7%) for hits and 100.0% (range 100.0% to 100.0%) for "
        "kicks."
    )


def test_behaviours_in_one_period():
    counts = two_behaviours(COUNTS.filter(session=1).drop("session"))
    (table,) = tables(accord.ioa(counts, variable="behaviour"), "Result", brief=True)
    assert grid(table)[:2] == ["Behaviour | Measure | Agreement", "hits | Total count | 50.0%"]


def test_the_paper_says_how_timed_events_were_matched():
    events = pl.DataFrame({"session": 1, "observer": ["Ann", "Ann", "Bo"], "time": [1, 15, 2]})
    in_bins = paper(accord.ioa(events, bin=10, length=20))
    assert "(1 of 1). Events were counted in intervals of 10 s." in in_bins
    assert paper(accord.ioa(events, tolerance=2)).endswith(
        "(1 of 1). Two events matched if they began within 2 s. Time-window agreement (agreements "
        "over agreements and disagreements) was 50.0%."
    )
