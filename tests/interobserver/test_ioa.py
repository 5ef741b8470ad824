"""Interobserver agreement, by hand."""

import polars as pl
import pytest

import accord
from tests.conftest import refusal, run, run_json


def test_periods_are_averaged_where_a_measure_is_defined(write):
    rows = "1,1,2,1\n1,2,0,0\n2,1,9,9\n2,2,0,1\n2,3,1,\n3,1,0,0\n4,1,3,"
    found = run_json("ioa", write(f"session,interval,Ann,Bo\n{rows}"), "--by", "session")
    assert found["groups"]["1"]["mean_count"] == 0.75
    assert found["groups"]["3"]["total_count"] is None
    assert (found["total_count"], found["range"]["total_count"]) == (0.7, [0.5, 0.9])
    assert found["periods"] == {"observed": 4, "with_second_observer": 3, "share": 0.75, "empty": 1}


def test_marks_are_occurrences(write):
    marks = run_json("ioa", write("interval,Ann,Bo\n1,+,+\n2,-,+\n3,-,-\n4,-,-"))
    assert [marks[key] for key in ("interval", "scored", "unscored")] == pytest.approx(
        [3 / 4, 1 / 2, 2 / 3]
    )
    assert "two observers" in refusal("ioa", "panel.csv")


def test_the_second_observer_may_change_between_periods(write):
    rows = "1,1,2,1,\n1,2,2,2,\n2,1,4,,1\n2,2,0,,0"
    name = write(f"session,interval,Ann,Bo,Cy\n{rows}")
    found = run_json("ioa", name, "--by", "session", "--raters", "Ann,Bo,Cy")
    assert found["range"]["total_count"] == [0.25, 0.75]
    assert "--by" in refusal("ioa", name, "--raters", "Ann,Bo,Cy", "--item", "session,interval")


@pytest.mark.parametrize("cells", [("1:05,70", "0:30,0:00:40"), ("65,70", "30,40")])
def test_durations_in_any_spelling(write, cells):
    found = run_json("ioa", write("episode,Ann,Bo\n1,{}\n2,{}".format(*cells)))
    assert found["total_duration"] == pytest.approx(95 / 110)
    assert found["mean_duration"] == pytest.approx((65 / 70 + 30 / 40) / 2)


def test_trials_with_a_prompt_are_codes_and_a_slip_among_counts_is_not(write):
    assert run_json("ioa", write("trial,Ann,Bo\n1,+,+\n2,P,-\n3,-,-\n4,p,P"))["trial"] == 0.75
    assert "'x2'" in refusal("ioa", write("interval,Ann,Bo\n1,1,1\n2,x2,2\n3,0,0\n4,3,1"))


def events(*rows):
    return pl.DataFrame(rows, ["session", "observer", "behaviour", "start", "end"], orient="row")


def test_a_lasting_event_scores_each_interval_that_it_is_in():
    timed = events((1, "A", "cry", 5, 30), (1, "B", "cry", 12, 32), (2, "A", "cry", 1, 2))
    found = accord.ioa(timed, bin=10, length=45, unmarked="unseen")
    assert (found.intervals, found.interval, found.scored, found.exact) == (5, 3 / 5, 2 / 4, 3 / 5)
    assert (found.total_count, found.total_duration, found.periods.share) == (1, 20 / 25, 0.5)


def test_events_within_a_window_are_agreements_over_all():
    times = {"A": (1, 10, 20), "B": (2, 21, 40, 50)}
    timed = events(*((1, who, "hit", n, n) for who in times for n in times[who]))
    assert accord.ioa(timed, tolerance=1).window == 2 / 5
    with pytest.raises(accord.InputError, match="length"):
        accord.ioa(timed, bin=10)


@pytest.mark.parametrize("by", [[], ["--by", "session"]])
@pytest.mark.parametrize(
    "text",
    ["session,A,B\n1,10,9\n2,4,8\n3,0,0", "session,observer,hits\n1,A,10\n1,B,9\n2,A,4\n2,B,8"],
)
def test_sessions_totals_are_averaged(write, text, by):
    found = run_json("ioa", write(text), *by)
    assert (found["primary"], found["total_count"]) == ("total_count", 0.7)


@pytest.mark.parametrize("rows", ["X,X;,X;X,;,;X,X", "2,2;-,1;3,-;-,-;1,1"])
def test_a_sheet_with_no_zero_is_asked_about(write, rows):
    name = write(
        "interval,A,B\n" + "\n".join(f"{n},{own}" for n, own in enumerate(rows.split(";")))
    )
    assert "--unticked answer" in refusal("ioa", name)
    assert run_json("ioa", name, "--unticked", "answer")["interval"] == 3 / 5


def test_sessions_that_are_numbered_anew_each_day_are_not_joined(write):
    name = write("date,session,observer,time\n1 May,1,A,5\n1 May,1,B,50\n2 May,1,A,50\n2 May,1,B,5")
    assert "--item session,date" in refusal("ioa", name, "--tolerance", 1)
    assert run_json("ioa", name, "--tolerance", "0:01", "--item", "session,date")["window"] == 0


def test_each_participant_can_have_a_figure(write):
    rows = "Tom,1,1,2,1\nTom,1,2,0,0\nTom,2,1,1,1\nSue,1,1,1,4\nSue,1,2,0,0"
    name = write(f"participant,session,interval,A,B\n{rows}")
    found = run_json("ioa", name, "--variable", "participant", "--item", "interval")["variables"]
    assert {name: own["total_count"] for name, own in found.items()} == {"Tom": 0.75, "Sue": 0.25}


def test_two_responses_in_one_second_are_two():
    timed = events((1, "A", "hit", 4, 4), (1, "A", "hit", 4, 4), (1, "B", "hit", 4, 4))
    assert accord.ioa(timed, bin=10, length=10).total_count == 1 / 2


def test_the_sentence_for_a_paper_has_the_mean_the_range_and_the_share(write):
    name = write("session,interval,Ann,Bo\n1,1,2,2\n1,2,0,1\n2,1,1,1\n2,2,0,0\n3,1,4,\n3,2,1,")
    said = " ".join(run("ioa", name, "--by", "session").stdout.split())
    assert "recorded 66.7% of the sessions (2 of 3)" in said
    assert "Its mean over the sessions was 75.0% (range 50.0% to 100.0%)." in said


SHEET = "Mia,1,1,2,1\nMia,1,2,0,0\nMia,2,1,4,4\nMia,2,2,1,1\nTom,1,1,1,4\nTom,1,2,3,0"


@pytest.mark.parametrize("heading", ["Participant", "client ID", "child"])
@pytest.mark.parametrize("by", [[], ["--by", "session"]])
def test_a_session_is_identified_within_its_participant(write, heading, by):
    found = run_json("ioa", write(f"{heading},session,interval,A,B\n{SHEET}"), *by)
    assert list(found["groups"]) == ["Mia, 1", "Mia, 2", "Tom, 1"]
    assert found["exact"] == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert found["summaries"][heading]["Mia"]["range"]["exact"] == [0.5, 1]


def test_an_unknown_column_across_which_sessions_recur_is_asked_about(write):
    name = write(f"kid,session,interval,A,B\n{SHEET}")
    assert "--by kid,session" in refusal("ioa", name)
    assert run_json("ioa", name, "--by", "kid,session")["periods"]["observed"] == 3


@pytest.mark.parametrize("first", ["day,", "week,", ""])
def test_rows_that_may_be_sessions_or_intervals_are_asked_about(write, first):
    rows = [
        f"{number}," * bool(first) + cells for number, cells in enumerate(["9,3", "2,8"] * 3, 1)
    ]
    with pytest.raises(accord.AmbiguityError, match="What is a row") as asked:
        accord.ioa(write("\n".join([f"{first}Observer 1,Observer 2", *rows])))
    sessions, intervals = (accord.ioa("ratings.csv", **o.options) for o in asked.value.readings)
    assert (sessions.total_count, intervals.total_count) == pytest.approx(((1 / 3 + 1 / 4) / 2, 1))


@pytest.mark.parametrize("by", [None, "participant,session"])
def test_timed_events_have_sessions_within_participants(by):
    rows = [("Mia", 1, "A", 5), ("Mia", 1, "B", 50), ("Tom", 1, "A", 50), ("Tom", 1, "B", 50)]
    timed = pl.DataFrame(rows, ["participant", "session", "observer", "time"], orient="row")
    found = accord.ioa(timed, tolerance=1, by=by)
    assert {name: own.window for name, own in found.summaries["participant"].items()} == {
        "Mia": 0,
        "Tom": 1,
    }
    assert "Mia" not in str(accord.ioa(timed, tolerance=1, by=by, anonymize=True).to_dict())


def test_the_primary_measure_must_be_one_of_the_data(write):
    name = write(f"child,session,interval,A,B\n{SHEET}")
    assert run_json("ioa", name, "--primary", "total-count")["primary"] == "total_count"
    assert "no measure of these data" in refusal("ioa", name, "--primary", "trial")
    assert "does not take 'fleiss'" in refusal("ioa", name, "--primary", "fleiss")
    assert "no coefficient 'exact'" in refusal("analyze", "panel.csv", "--primary", "exact")
    assert "Mia" not in run("ioa", name, "--anonymize", "--json").stdout


@pytest.mark.parametrize("start", ["", "Interval "])
def test_intervals_may_run_across_the_page(write, start):
    headings = ",".join(f"{start}{number}" for number in (1, 2, 3, 4))
    rows = "Mia,1,A,1,0,0,1,\nMia,1,B,1,1,0,1,late\n"
    rows += "Tom,1,A,0,0,1,1,\nTom,1,B,1,1,1,1,\nTom,2,A,0,1,0,0,"
    found = run_json("ioa", write(f"participant,session,observer,{headings},notes\n{rows}"))
    assert {name: own["interval"] for name, own in found["groups"].items()} == {
        "Mia, 1": 0.75,
        "Tom, 1": 0.5,
    }
    assert found["periods"]["observed"] == 3


def test_a_session_and_a_participant_that_are_typed_once_are_asked_about(write):
    name = write("child,session,A,B\nMia,1,2,1\n,,0,0\n,2,4,4\n,,1,1\nTom,1,1,4\n,,3,0")
    assert "--fill-down child,session" in refusal("ioa", name)
    assert run_json("ioa", name, "--fill-down", "child,session")["exact"] == pytest.approx(0.5)


def test_a_session_without_a_tick_counts_unless_the_second_observer_missed_some(write):
    sheet = "session,interval,A,B\n1,1,X,X\n1,2,X,\n2,1,,\n2,2,,"
    assert run_json("ioa", write(sheet), "--unticked", "answer")["interval"] == 0.75
    said = run("ioa", write(f"{sheet}\n3,1,X,\n3,2,,"), "--unticked", "answer").stdout
    assert "Sessions with no entry at all (1) were taken" in " ".join(said.split())
