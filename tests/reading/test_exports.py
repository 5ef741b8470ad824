"""Labelling tools' exports, beyond the samples in cases/exports."""

import csv
import io
import json
from fractions import Fraction

import pandas as pd
import polars as pl
import pytest

import accord
from tests.conftest import CASES, refusal, run_json

SAMPLES = CASES / "exports"


@pytest.mark.parametrize(
    ("name", "dropped", "note"),
    [
        (
            "label_studio.json",
            {"cancelled annotations": 2, "drafts": 1, "model predictions": 3, "unrated tasks": 1},
            "suggestions",
        ),
        ("label_studio.csv", {"unrated tasks": 1}, "categories-inferred"),
        ("prodigy.jsonl", {"ignored tasks": 2, "rejected tasks": 1}, "categories-inferred"),
        ("mturk_batch_results.csv", {"rejected assignments": 2}, "rejected-work"),
        ("argilla_nested.json", {"model suggestions": 3, "unrated records": 1}, "drafts-unknown"),
        (
            "argilla_flat.json",
            {
                "model suggestions": 3,
                "unrated records": 1,
                "draft responses": 1,
                "discarded responses": 1,
            },
            "suggestions",
        ),
        (
            "qualtrics.csv",
            {"preview responses": 1, "unfinished responses": 1},
            "categories-inferred",
        ),
    ],
)
def test_each_kind_of_dropped_record_is_counted(name, dropped, note):
    found = run_json("analyze", SAMPLES / name)
    assert found["receipt"]["dropped"] == dropped
    assert note in [each["code"] for each in found["notes"]]


def label_studio(answers):
    def results(labels):
        return [{"from_name": name, "value": value} for name, value in labels.items()]

    tasks = [
        {
            "id": item,
            "data": {},
            "annotations": [
                {"completed_by": {"id": n, "email": "x@example.org"}, "result": results(each)}
                for n, each in enumerate(row)
            ],
        }
        for item, row in enumerate(answers)
    ]
    return json.dumps(tasks)


def test_each_question_is_a_variable(write):
    rows = [
        [
            {"topic": {"choices": [a]}, "stars": {"rating": 3}},
            {"topic": {"choices": [b]}, "stars": {"rating": 4}},
        ]
        for a, b in ("xx", "yy", "xy")
    ]
    name = write(label_studio(rows), "export.json")
    each = run_json("analyze", name)["variables"]
    assert {question: own["agreement"]["pairs"] for question, own in each.items()} == pytest.approx(
        {"topic": 2 / 3, "stars": 0}
    )
    assert run_json("analyze", name, "--question", "topic")["agreement"]["pairs"] == pytest.approx(
        2 / 3
    )
    assert run_json("analyze", name, "--question", "stars")["agreement"]["pairs"] == 0


def test_several_choices_are_a_set(write):
    rows = [
        [{"tags": {"choices": list(each)}} for each in row] for row in (["xy", "yx"], ["x", "xy"])
    ]
    found = run_json("analyze", write(label_studio(rows), "export.json"), "--weights", "jaccard")
    assert found["coefficients"]["percent"]["exact"] == "3/4"  # the mean of 1 and 1/2


def prodigy(*tasks, rater=None):
    return "\n".join(
        json.dumps(
            {
                "_input_hash": item,
                "_task_hash": item,
                "_annotator_id": who,
                "answer": answer,
                **more,
            }
        )
        for item, who, answer, more in tasks
    )


def test_reject_is_a_rating_in_a_binary_prodigy_task_and_a_file_can_be_a_rater(write):
    spam = {"label": "SPAM"}
    ann = write(
        prodigy((1, None, "accept", spam), (2, None, "reject", spam), (3, None, "ignore", spam)),
        "ann.jsonl",
    )
    bo = write(
        prodigy((1, None, "reject", spam), (2, None, "reject", spam), (3, None, "accept", spam)),
        "bo.jsonl",
    )
    pair = run_json("analyze", ann, bo)["pairs"][0]
    assert (pair["raters"], pair["table"]) == (["ann", "bo"], [[0, 1], [0, 1]])


@pytest.mark.parametrize(("style", "items"), [("multiple", 2), ("single", 1)])
def test_an_empty_prodigy_choice_is_an_answer_only_if_several_could_be_chosen(write, style, items):
    def task(item, who, chosen):
        return (
            item,
            who,
            "accept",
            {"options": [], "accept": chosen, "config": {"choice_style": style}},
        )

    text = prodigy(task(1, "a", ["x"]), task(1, "b", ["x"]), task(2, "a", []), task(2, "b", []))
    assert run_json("analyze", write(text, "export.jsonl"))["data"]["items"] == items


def as_csv(rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


TURK = ["HITId", "WorkerId", "AssignmentStatus"]


def test_mturk_answers_in_json_and_packed_in_one_hit(write):
    def form(label):
        return json.dumps([{"topic": {"label": label}, "comments": "fine"}])

    rows = [
        [*TURK, "Answer.taskAnswers"],
        *([hit, who, "Approved", form(label)] for hit, who, label in ("1ax", "1bx", "2ax", "2by")),
    ]
    assert run_json("analyze", write(as_csv(rows)))["pairs"][0]["table"] == [[1, 1], [0, 0]]
    rows = [
        [*TURK, "Input.x1", "Input.x2", "Answer.y1", "Answer.y2"],
        ["1", "a", "Approved", "p", "q", "x", "x"],
        ["1", "b", "Submitted", "p", "q", "x", "y"],
    ]
    assert run_json("analyze", write(as_csv(rows)))["pairs"][0]["table"] == [[1, 1], [0, 0]]


def test_qualtrics_numeric_status_unanswered_codes_and_unfinished_responses(write):
    rows = [
        [
            "StartDate",
            "Status",
            "Finished",
            "ResponseId",
            "Q1_1",
            "Q1_2",
            "Q1_3",
            "Q1_DO",
            "Q2_TEXT",
        ],
        [
            "Start Date",
            "Response Type",
            "Finished",
            "Response ID",
            "one",
            "two",
            "three",
            "order",
            "why",
        ],
        *(
            ["2026-01-01", *row, "1|2", "because"]
            for row in (
                ["0", "1", "R_a", 1, 2, 1],
                ["16", "1", "R_b", 1, 1, -99],
                ["9", "1", "R_c", 2, 2, 2],
                ["8", "1", "R_d", 2, 2, 2],
                ["0", "0", "R_e", 1, "", ""],
            )
        ),
    ]
    name = write(as_csv(rows))
    assert run_json("analyze", name)["pairs"][0]["table"] == [[1, 0], [1, 0]]
    assert run_json("analyze", name, "--keep-unfinished")["data"]["raters"] == 3


def test_faults_in_an_export_are_named(write):
    blank = (SAMPLES / "label_studio.csv").read_text().replace('503,"3"', '503,""')
    assert "names no annotator" in refusal("analyze", write(blank))
    twice = (SAMPLES / "prodigy.jsonl").read_text()
    assert "--duplicates" in refusal("analyze", write(twice + twice.splitlines()[0]))
    assert "Label Studio" in refusal(
        "analyze", write('[{"id": 1, "data": {}, "annotations": [7]}]')
    )


@pytest.mark.parametrize(
    ("ticks", "options", "agreement"),
    [
        ([["x", "x"], ["", "x"], ["", ""]], [], "2/3"),  # one box
        ([["x", "x"], ["", "y"], ["y", "y"]], ["--unticked", "gap"], "1"),
        ([["x", "x"], ["", "y"], ["y", "y"]], ["--unticked", "answer"], "2/3"),
        ([["xy", "xy"], ["", "y"], ["", ""]], [], "2/3"),
        ([["xy", "xy"], ["", "y"], ["", ""]], ["--unticked", "gap"], "1"),
    ],
)
def test_no_box_ticked_is_an_answer_where_it_can_be_one(write, ticks, options, agreement):
    rows = [[{"tags": {"choices": list(own)}} if own else {} for own in row] for row in ticks]
    found = run_json("analyze", write(label_studio(rows), "export.json"), *options)
    assert found["coefficients"]["percent"]["exact"] == agreement


@pytest.mark.parametrize(
    "container",
    [
        pd.DataFrame,
        lambda records: pl.from_pandas(pd.DataFrame(records)),
        lambda records: pd.DataFrame(records).to_dict("list"),
        lambda records: {record["id"]: record for record in records},
    ],
)
def test_flat_argilla_records_may_be_a_frame_or_a_dict(container):
    records = json.loads((SAMPLES / "argilla_flat.json").read_bytes())
    assert accord.fleiss_kappa(container(records)).exact == Fraction(11, 20)


def test_a_choice_with_no_name_is_not_taken_for_choosing_nothing(write):
    given = [(1, "A"), (2, "B"), (3, "")]
    options = {"options": [{"id": label} for _, label in given]}
    tasks = [(n, who, "accept", {"accept": [own], **options}) for n, own in given for who in "ab"]
    assert accord.analyze(write(prodigy(*tasks), "tasks.jsonl")).lead == 1


def test_mturk_questions_with_a_dot_in_their_name_keep_their_place(write):
    rows = [[*TURK, "Answer.sentiment.label", "Answer.tone"]]
    rows += [[hit, who, "Approved", a, b] for hit, who, a, b in ("1apx", "1bpy", "2anx", "2bnx")]
    assert accord.read(write(as_csv(rows))).variables == ("sentiment.label", "tone")


@pytest.mark.parametrize(
    "headings",
    [
        ["HITID", "WORKERID", "ASSIGNMENTSTATUS", "ANSWER.TONE"],
        ["hit_id", "worker_id", "assignment_status", "answer_tone"],
    ],
)
def test_mturk_with_respelled_headings_still_leaves_out_rejected_work(write, headings):
    rows = [[hit, who, "Approved", label] for hit, who, label in ("1ax", "1bx", "2ay", "2by")]
    batch = write(as_csv([headings, *rows, ["1", "c", "Rejected", "y"]]))
    assert accord.fleiss_kappa(batch) == 1
    assert len(accord.consensus(batch).labels) == 2


@pytest.mark.parametrize(
    "headings",
    [
        ["start_date", "status", "finished", "response_id", "recipient_email"],
        ["Start Date", "Response Type", "Finished", "Response ID", "Recipient Email"],
    ],
)
def test_qualtrics_with_respelled_headings_still_leaves_out_previews(write, headings):
    given = [("IP Address", "xy"), ("IP Address", "xy"), ("Survey Preview", "yx")]
    rows = [
        ["2026-03-04", status, "True", f"R_{n}", f"{n}@example.org", *labels]
        for n, (status, labels) in enumerate(given)
    ]
    assert accord.fleiss_kappa(write(as_csv([[*headings, "Q1_1", "Q1_2"], *rows]))) == 1
