"""A doubt is a question with whole readings, at a terminal, in JSON and in the library."""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict

import polars as pl
import pytest

import accord
from benchmarks import readings, synthetic
from tests.conftest import CASES, refusal, run, run_json
from tests.reading.test_exports import label_studio

MISREADS = CASES / "misreads"


def asked(*arguments):
    done = run("analyze", *arguments, "--json")
    assert done.exit_code == 2
    return json.loads(done.stdout)


def test_generated_studies_are_read_rightly_or_asked_about():
    found = defaultdict(Counter)
    for kind, outcome in map(readings.outcome_of_seed, range(400)):
        found[kind][outcome] += 1
    wrong, right, helpful = readings.shares_with_goals(found)
    assert wrong <= readings.MOST_WRONG
    assert right >= readings.LEAST_RIGHT
    assert helpful >= readings.LEAST_HELPFUL


def test_a_refusal_in_json_holds_each_reading_with_its_arguments():
    found = asked(MISREADS / "trait_beside_a_series.csv")
    assert found["kind"] == "refusal"
    assert "'smoker'" in found["cause"]
    assert [reading["arguments"] for reading in found["readings"]] == [
        ["--raters", "smoker,Rater A,Rater B"],
        ["--raters", "Rater A,Rater B"],
        ["--raters", "Rater A,Rater B", "--reference", "smoker"],
    ]


def test_a_refusal_that_no_option_settles_offers_no_reading(write):
    assert asked(write("item,r1,r2\n"))["readings"] == []


@pytest.mark.parametrize("path", sorted(MISREADS.glob("*.*sv")), ids=lambda path: path.stem)
def test_every_reading_that_is_offered_can_be_followed(path):
    first = run("analyze", path, "--json")
    for reading in json.loads(first.stdout).get("readings", []):
        done = run("analyze", path, *reading["arguments"], "--json")
        assert done.exit_code == 0 or json.loads(done.stdout)["readings"], reading


def test_the_library_words_the_readings_as_keywords():
    with pytest.raises(accord.AmbiguityError, match=r"raters=\['Rater A', 'Rater B'\]") as raised:
        accord.analyze(MISREADS / "trait_beside_a_series.csv")
    study = accord.read(MISREADS / "trait_beside_a_series.csv", **raised.value.readings[1].options)
    assert study.raters == ("Rater A", "Rater B")


def test_readings_that_keep_every_rating_come_before_those_that_say_what_they_discard(write):
    rows = [f"{n},{who},{turn},{'xy'[n % 2]}" for n in range(6) for who in "ab" for turn in (1, 2)]
    found = asked(write("\n".join(["item,rater,reading,label", *rows])))["readings"]
    assert found[0]["arguments"] == ["--occasion", "reading"]
    assert [r["says"] for r in found if "--duplicates" in r["arguments"]] == [
        "The first rating counts, which discards 12 ratings.",
        "The last rating counts, which discards 12 ratings.",
    ]


def test_a_reading_does_not_repeat_an_option_that_was_given(write):
    rows = [f"{n // 2},{n % 2},x{a},x{b}" for n, (a, b) in enumerate(synthetic.panel(60, 2))]
    name = write("\n".join(["Fall,Teil,Ute,Jan", *rows]))
    offered = [reading["arguments"] for reading in asked(name, "--item", "Fall")["readings"]]
    assert ["--rater", "Teil", "--label", "Ute,Jan"] in offered


def test_a_rater_who_shares_no_item_is_asked_about(write):
    rows = [
        f"{'t' * (who == 'cy')}{n},{who},{'xy'[n % 2]}"
        for n in range(6)
        for who in ("ann", "bo", "cy")
    ]
    found = asked(write("\n".join(["item,rater,label", *rows])))
    assert "'cy'" in found["cause"]
    assert "6 ratings" in found["readings"][0]["says"]


def test_a_rater_with_one_lone_item_is_named(write):
    name = write("item,rater,label\n1,ann,x\n1,bo,x\n2,ann,y\n2,bo,y\n3,cy,x")
    assert any("'cy'" in note.message for note in accord.analyze(name).notes)
    with pytest.warns(accord.ColumnLeftOutWarning, match="'cy'"):
        accord.fleiss_kappa(name)


def test_a_call_for_one_coefficient_warns_of_a_column_of_labels(recwarn):
    study = CASES / "diagnostics" / "study.csv"
    accord.fleiss_kappa(study, raters="r1,r2,r3,r4")
    assert not recwarn
    with pytest.warns(accord.ColumnLeftOutWarning, match="'gold'"):
        accord.fleiss_kappa(study)


@pytest.mark.parametrize("option", ["--label", "--raters", "--weights"])
def test_an_option_that_takes_one_value_is_refused_twice(folder, option):
    assert "more than once" in refusal("analyze", "panel.csv", option, "r1", f"{option}=r2")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "status"), [(b"9\n\n2\n", 0), (b"q\n", 2)])
def test_a_terminal_asks_goes_on_and_gives_the_options_for_next_time(typed, status):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    done = subprocess.run(
        [sys.executable, "-m", "accord", "analyze", MISREADS / "trait_beside_a_series.csv"],
        stdin=terminal,
        stderr=terminal,
        stdout=subprocess.PIPE,
        text=True,
        timeout=60,
    )
    shown = os.read(keyboard, 10_000).decode()
    os.close(terminal), os.close(keyboard)
    assert done.returncode == status
    assert "Who are the raters?" in shown
    assert ("Next time, add: --raters 'Rater A,Rater B'" in shown) == (status == 0)
    assert ("raters: Rater A, Rater B" in done.stdout) == (status == 0)


@pytest.mark.parametrize("heading", ["count", "patients", "Fälle"])
@pytest.mark.parametrize("numbered", [False, True])
def test_frequency_rows_are_never_taken_for_items(write, heading, numbered):
    rows = ["x,x,1204", "x,y,31", "y,x,17", "y,y,980"]
    lines = [f"Anna,Ben,{heading}", *rows]
    lines = [f"{n or ''},{line}" for n, line in enumerate(lines)] if numbered else lines
    name = write("\n".join(lines))
    assert asked(name)["readings"][0]["arguments"] == ["--count", heading]
    assert accord.percent_agreement(name, count=heading).estimate == pytest.approx(2184 / 2232)


def test_raters_in_rows_are_asked_about_under_any_headings(write):
    codes = synthetic.panel(8, 12, 3).T
    header = ",".join(["Physio", *(f"Vignette {n}" for n in range(1, 9))])
    rows = [",".join([f"PT{n}", *synthetic.words(own)]) for n, own in enumerate(codes)]
    name = write("\n".join([header, *rows]))
    assert asked(name)["readings"][0]["arguments"] == ["--transpose"]


def test_a_table_of_items_and_raters_with_no_labels_gives_no_number(write):
    rows = [f"{n},{who}" for n in range(1, 13) for who in (1, 2, 3)]
    assert "two or more raters" in asked(write("\n".join(["Paciente,Juez", *rows])))["cause"]
    timed = [f"{row},{n * 7 % 11}" for n, row in enumerate(rows)]
    assert "'seconds'" in asked(write("\n".join(["item,rater,seconds", *timed])))["cause"]


def test_own_exports_that_all_name_annotator_1_can_be_read_by_file(write):
    files = [
        write(label_studio([[{"topic": {"choices": [x]}}] for x in labels]), f"{name}.json")
        for name, labels in (("ann", "xyx"), ("bo", "xyy"))
    ]
    reading = asked(*files)["readings"][0]["arguments"]
    assert run_json("analyze", *files, *reading)["pairs"][0]["raters"] == ["ann", "bo"]


def test_choosing_nothing_is_asked_about_where_a_choice_may_have_been_required(write):
    rows = [[{"tags": {"choices": [x]}} if x != "-" else {} for x in row] for row in ("xx", "-y")]
    found = asked(write(label_studio(rows), "export.json"))
    assert [reading["arguments"][1] for reading in found["readings"]] == ["answer", "gap"]


def test_a_command_is_offered_only_readings_that_it_takes():
    done = run("ioa", MISREADS / "odd_column_beside_a_series.csv", "--json")
    offered = [reading["arguments"] for reading in json.loads(done.stdout)["readings"]]
    assert ["--raters", "Rater 1,Rater 2"] in offered
    assert not any("--reference" in arguments for arguments in offered)


def test_no_reading_makes_the_alphabet_the_order_of_a_scale():
    found = asked(CASES / "files" / "not_applicable.csv", "--weights", "linear")
    assert [reading["arguments"] for reading in found["readings"]] == [["--missing", "N/A"]]
    assert "--categories" in found["hint"]


def test_a_small_crowds_numbered_items_and_raters_are_never_taken_for_two_raters():
    crowd = synthetic.crowd(12, 20, 3, ids="{}").with_columns(pl.col("rater").str.slice(1))
    crowd.columns = ["Fall", "Bewerter", "Urteil"]
    crowd = crowd.with_columns(Urteil=pl.col("Urteil").shuffle(0))
    with pytest.raises(accord.AmbiguityError) as raised:
        accord.read(crowd)
    offered = [each.options for each in raised.value.readings]
    assert {"item": "Fall", "rater": "Bewerter", "label": "Urteil"} in offered


def test_a_typo_among_declared_categories_can_be_read_as_what_was_meant():
    rows = [["mild", "mild"], ["severe", "sevre"], ["none", "mild"], ["severe", "severe"]]
    scale = {"categories": ["none", "mild", "severe"], "weights": "linear"}
    with pytest.raises(accord.AmbiguityError) as asked:
        accord.cohen_kappa(*zip(*rows, strict=True), **scale)
    first = asked.value.readings[0]
    assert first.says == "Use 'severe' for it, in 1 cell."
    # Mean distance observed 1/4, and by chance 12/16.
    kappa = accord.cohen_kappa(*zip(*rows, strict=True), **scale, **first.options)
    assert kappa == pytest.approx(1 - (1 / 4) / (12 / 16))


def test_two_like_columns_are_asked_about_even_if_they_also_say_whether_two_others_match(write):
    sides = [("L", "L"), ("R", "L"), ("R", "R"), ("L", "R"), ("L", "L")] * 6
    rows = [f"{n},{a},{b},{int(a == b)},{int(a == b)}" for n, (a, b) in enumerate(sides, 1)]
    found = asked(write("\n".join(["trial,hidden,chosen,live,video", *rows])))
    assert ["--raters", "live,video"] in [each["arguments"] for each in found["readings"]]


def test_raters_named_as_a_series_are_offered_by_themselves(write):
    rows = [f"{n},{n % 2},{n % 2},{n // 2 % 2},{n % 2},{int(n % 3 > 0)}" for n in range(1, 31)]
    found = asked(write("\n".join(["graph,ExpertA,ExpertB,ExpertC,rule,trend", *rows])))
    series = ["--raters", "ExpertA,ExpertB,ExpertC"]
    assert series in [each["arguments"] for each in found["readings"]]


def test_a_blank_is_no_unticked_box_where_nothing_is_ticked(write):
    name = write("item,Ann,Bo\n1,calm,calm\n2,upset,\n3,upset,upset\n4,calm,upset\n")
    assert "ticked or left blank" in refusal("analyze", name, "--unticked", "answer")


def test_ratings_two_lists_deep_go_to_their_raters_and_a_position_is_no_variable(write):
    def sentence(n):
        votes = [
            {"worker_id": f"w{n % 5 + k}", "response": "yn"[n % 2 * (n + k > 1)]} for k in range(3)
        ]
        return {"sentence": f"Sentence {n}", "responses": votes}

    articles = [{"article": n, "parts": [sentence(2 * n), sentence(2 * n + 1)]} for n in range(9)]
    data = run_json("analyze", write(json.dumps(articles), "votes.json"))["data"]
    assert (data["items"], data["raters"], data["ratings"]) == (18, 7, 54)


def test_a_pandas_index_is_no_category(write):
    rows = [f"{3 * n},{n % 4},{3 - n % 4}" for n in range(12)]
    data = run_json("analyze", write("\n".join([",hate,neither", *rows])), "--layout", "counts")
    assert data["data"]["ratings"] == 36


def test_a_coders_file_without_the_ratings_is_refused(write):
    rows = "".join(f"\n{n},{'ab'[n % 2]}" for n in range(1, 13))
    files = [write(f"item,label{rows}", f"{name}.csv") for name in ("ann", "bo")]
    stamps = "".join(f"\n{n},2024-03-{n:02}" for n in range(1, 13))
    assert "'cy'" in refusal("analyze", *files, write(f"item,date{stamps}", "cy.csv"))
