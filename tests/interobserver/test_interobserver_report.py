"""The report on two observers: each measure under its own name, for the right session."""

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


def test_each_session_has_a_line_and_each_measure_its_mean_and_range(sessions):
    (table,) = tables(sessions, "Each session")
    assert grid(table) == [
        "session | n | Total count | Mean count | Exact count | Interval by interval | "
        "Scored interval | Unscored interval",
        "1 | 4 | 50.0% | 62.5% | 50.0% | 75.0% | 66.7% | 50.0%",
        "2 | 3 | 83.3% | 83.3% | 66.7% | 100.0% | 100.0% | undefined",
    ]
    (table,) = tables(sessions, "Every measure", brief=True)
    assert column(table, "Mean") == ["66.7%", "72.9%", "58.3%", "87.5%", "83.3%", "50.0%"]
    assert column(table, "Range")[:2] == ["50.0% to 83.3%", "62.5% to 83.3%"]
    assert facts(sessions)["Observers"] == "Ann and Bo"
    assert facts(sessions)["Sessions"] == "2 of 3 sessions (66.7%) had a second observer"


def test_the_caveats_are_in_the_short_report(sessions):
    assert text(sessions, "Every measure", brief=True) == (
        "Unscored interval is undefined where both observers scored every interval. The mean "
        "leaves out such a session. None of these allows for chance. For a rare behaviour read the "
        "scored interval figure; for a frequent one, the unscored."
    )


def test_one_session_has_no_mean_and_no_range():
    result = accord.ioa(COUNTS.filter(session=1).drop("session"))
    (table,) = tables(result, "Result", brief=True)
    assert grid(table)[:3] == ["Measure | Agreement", "Total count | 50.0%", "Mean count | 62.5%"]
    assert paper(result) == (
        "A second observer [independently] recorded [share] of the sessions. Exact "
        "count-per-interval agreement (the share of intervals with the same count) was 50.0%."
    )


def two_participants():
    """Mia is as in COUNTS, with session 1 in baseline. On Tom the observers never differ."""
    mia = COUNTS.with_columns(participant=pl.lit("Mia"))
    tom = COUNTS.filter(session=1).with_columns(participant=pl.lit("Tom"), Bo="Ann")
    phase = pl.when(session=1).then(pl.lit("baseline")).otherwise(pl.lit("treatment"))
    both = pl.concat([mia, tom]).with_columns(phase=phase)
    return both.select("participant", "phase", *COUNTS.columns)


def test_one_table_holds_all_sessions_and_those_of_each_participant_and_phase():
    result = accord.ioa(two_participants())
    (table,) = tables(result, "Result", brief=True)
    assert grid(table) == [
        "participant | phase | Sessions | With two observers | Share | Mean | Range",
        "All | All | 4 | 3 | 75.0% | 72.2% | 50.0% to 100.0%",  # (1/2 + 2/3 + 1) / 3
        "Mia | All | 3 | 2 | 66.7% | 58.3% | 50.0% to 66.7%",
        "Tom | All | 1 | 1 | 100.0% | 100.0% | ",
        "All | baseline | 2 | 2 | 100.0% | 75.0% | 50.0% to 100.0%",
        "All | treatment | 2 | 1 | 50.0% | 66.7% | ",
        "Mia | baseline | 1 | 1 | 100.0% | 50.0% | ",
        "Mia | treatment | 2 | 1 | 50.0% | 66.7% | ",
        "Tom | baseline | 1 | 1 | 100.0% | 100.0% | ",
    ]
    assert paper(result).startswith(
        "A second observer [independently] recorded 75.0% of the sessions (3 of 4), and at least "
        "66.7% for each participant and 50.0% for each phase."
    )
    assert "It was 58.3% (range 50.0% to 66.7%) for Mia and 100.0% for Tom." in paper(result)


@pytest.mark.parametrize(
    ("primary", "mean", "fate"),
    [
        ("total_count", "66.7%", "undefined there, so the mean and the range leave those out."),
        ("exact", "72.2%", "which counts as 100% agreement."),
    ],
)
def test_the_paper_says_what_became_of_a_session_without_responses(primary, mean, fate):
    empty = pl.DataFrame({"session": 4, "interval": [1, 2], "Ann": 0, "Bo": 0}, COUNTS.schema)
    said = paper(accord.ioa(pl.concat([COUNTS, empty]), primary=primary))
    assert f"Its mean over the sessions was {mean}" in said
    assert "In 1 session, neither observer recorded any response" in said
    assert said.endswith(fate)


def test_each_behaviour_has_its_figures():
    result = accord.ioa(two_behaviours(COUNTS))
    (table,) = tables(result, "Result", brief=True)
    assert grid(table)[1:] == [
        "hits | 3 | 2 | 66.7% | 58.3% | 50.0% to 66.7%",
        "kicks | 3 | 2 | 66.7% | 100.0% | 100.0% to 100.0%",
    ]
    hits, kicks = tables(result, "Each session")
    assert (hits.caption, column(hits, "Total count")[0]) == ("hits", "50.0%")
    assert (kicks.caption, column(kicks, "Total count")[0]) == ("kicks", "100.0%")
    assert paper(result).endswith(
        "was 58.3% (range 50.0% to 66.7%) for hits and 100.0% (range 100.0% to 100.0%) for kicks."
    )


def test_behaviours_in_one_session():
    counts = two_behaviours(COUNTS.filter(session=1).drop("session"))
    (table,) = tables(accord.ioa(counts, variable="behaviour"), "Result", brief=True)
    assert grid(table)[:2] == ["Behaviour | Measure | Agreement", "hits | Total count | 50.0%"]


def test_the_paper_says_how_timed_events_were_matched():
    events = pl.DataFrame({"session": 1, "observer": ["Ann", "Ann", "Bo"], "time": [1, 15, 2]})
    in_bins = paper(accord.ioa(events, bin=10, length=20))
    assert "(1 of 1). Events were counted in intervals of 10 s." in in_bins
    assert paper(accord.ioa(events, tolerance=2)).endswith(
        "(1 of 1). Two events matched if they began within 2 s. Time-window agreement (agreements "
        "divided by agreements and disagreements) was 50.0%."
    )
