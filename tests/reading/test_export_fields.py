"""Exports under the user's options, and the makers' quirks. Expected values are by hand."""

import json

import pandas as pd
import polars as pl
import pyreadstat
import pytest

import accord
from accord.data.reading import FileReading
from accord.data.source import Source
from accord.options.declarations import ReadOptions
from accord.reading.formats.exports import rows_that_count
from accord.reading.formats.files import open_file
from tests.conftest import refusal, run_json
from tests.reading.test_exports import SAMPLES, TURK, as_csv, prodigy


def agreement(*arguments):
    return run_json("analyze", *arguments)["coefficients"]["percent"]["exact"]


def survey(columns, responses):
    """`columns` are each a heading, a text and an import id."""
    built_in = [("Status", "Type", "status"), ("Finished", "Done", "finished")]
    built_in += [("ResponseId", "Response ID", "_recordId")]
    names, texts, ids = zip(*built_in, *columns, strict=True)
    rows = [[0, 1, f"R_{n}", *cells] for n, cells in enumerate(responses)]
    return as_csv([names, texts, [json.dumps({"ImportId": each}) for each in ids], *rows])


@pytest.mark.parametrize("name", ["label_studio.json", "prodigy.jsonl", "argilla_flat.json"])
@pytest.mark.parametrize("option", [["--item", "nonsense"], ["--keep-unfinished"]])
def test_an_option_that_does_not_apply_is_refused(name, option):
    assert option[0] in refusal("analyze", SAMPLES / name, *option)


def test_each_prodigy_record_has_its_own_meta(write):
    given = [(1, "a", "accept"), (1, "b", "accept"), (2, "a", "accept"), (2, "b", "reject")]
    tasks = [(item, "shared", answer, {"meta": {"who": who}}) for item, who, answer in given]
    assert agreement(write(prodigy(*tasks), "t.jsonl"), "--rater", "meta.who") == "1/2"


def test_a_packed_item_is_named_by_its_own_input_or_by_its_hit_and_number(write):
    rows = [[*TURK, "Input.doc", "Input.x1", "Input.x2", "Answer.y1", "Answer.y2"]]
    rows += [[1, "a", "Approved", *"dpqAB"], [2, "b", "Approved", *"dqpBA"]]
    batch = write(as_csv(rows))
    assert agreement(batch, "--item", "Input.x") == "1"
    assert agreement(batch, "--item", "Input.doc") == "0"


def test_mturk_lists_are_sets_and_logs_are_named_but_not_counted(write):
    rows = [[*TURK, "Answer.tag.labels", "Answer.events", "Answer.workTime"]]
    for n, (hit, who, tags) in enumerate([(1, "a", "xy"), (1, "b", "yx"), (2, "a", "x")]):
        rows.append([hit, who, "Approved", json.dumps(list(tags)), json.dumps({"at": n}), n])
    rows.append([2, "b", "Approved", "[]", '{"at": 9}', 9])
    found = run_json("analyze", write(as_csv(rows)))
    assert found["coefficients"]["percent"]["exact"] == "1/2"
    (note,) = (note for note in found["notes"] if note["code"] == "never-differs")
    assert "'events', 'workTime'" in note["message"]


def test_projects_are_joined_by_image_and_raters_named_by_email(write):
    def project(number, who, labels):
        tasks = [
            {
                "id": task,
                "data": {"image": f"/data/upload/{number}/0000000{number}-{image}.png"},
                "annotations": [
                    {
                        "completed_by": {"id": 1, "email": who},
                        "result": [{"from_name": "pet", "value": {"choices": [label]}}],
                    }
                ],
            }
            for task, (image, label) in enumerate(labels)
        ]
        return write(json.dumps(tasks), f"{number}.json")

    files = project(1, "a@x.org", ["pA", "qB", "rB"]), project(2, "b@x.org", ["qB", "pA", "rA"])
    assert run_json("analyze", *files)["pairs"][0]["raters"] == ["a@x.org", "b@x.org"]
    assert agreement(*files) == agreement(*files, "--item", "image") == "2/3"
    assert agreement(*files, "--item", "id") == "0"


@pytest.mark.parametrize("people", [2, 40])
def test_a_survey_offers_the_columns_that_ask_the_same(write, people):
    columns = [("code", "Your code?", "QID1_TEXT")]
    for n in range(2, 8):
        columns += [(f"Q{n}.1", "How clear?" + "\n" * 300, f"QID{n}1")]
        columns += [(f"Q{n}.2", "How kind?", f"QID{n}2")]
    name = write(survey(columns, [[f"c{n}", *[1, n, 2, n] * 3] for n in range(people)]))
    with pytest.raises(accord.AmbiguityError) as asked:
        accord.analyze(name)
    clear, kind = asked.value.readings[:2]
    assert (clear.options, kind.options) == ({"question": "Q*.1"}, {"question": "Q*.2"})
    assert "How clear?" in clear.says
    found = run_json("analyze", name, "--question", "How clear*", "--rater", "code")
    assert (found["agreement"]["pairs"], found["pairs"][0]["raters"]) == (1, ["c0", "c1"])


def test_a_surveys_matrices_may_be_variables(write):
    columns = [(f"Q{q}_{n}", "", f"QID{q}_{n}") for q in (1, 2) for n in (1, 2)]
    name = write(survey(columns, ["xyxy", "xyxx"]))
    found = run_json("analyze", name, "--variables", "Q1,Q2")["variables"]
    assert [found[q]["agreement"]["pairs"] for q in ("Q1", "Q2")] == [1, 0.5]
    assert "different" in refusal("analyze", name, "--question", "Q1", "--label", "Q2")


def test_a_survey_saved_for_spss_has_numbers_for_its_status(folder):
    frame = pd.DataFrame({"Status": [0.0, 0, 1], "Finished": 1.0, "ResponseId": list("abc")})
    pyreadstat.write_sav(frame.assign(Q1_1=[1.0, 1, 2], Q1_2=[2.0, 1, 2]), "survey.sav")
    assert agreement("survey.sav") == "1/2"


def test_a_code_labelled_with_a_dot_is_a_rating(folder):
    frame = pd.DataFrame({"r1": [1.0, 2, 3, 4], "r2": [1.0, 3, 3, 4]})
    labels = {name: {1: "low", 2: ".", 3: ".", 4: "high"} for name in frame}
    pyreadstat.write_sav(frame, "scale.sav", variable_value_labels=labels)
    assert agreement("scale.sav") == "3/4"


def test_a_workbook_keeps_small_numbers_but_not_a_formulas_noise(folder):
    pl.DataFrame({"x": [1.25e-11, 0.1 + 0.2]}).write_excel("book.xlsx")
    sheet = open_file(Source.at(folder / "book.xlsx"), ReadOptions(), FileReading())
    assert [row[0] for row in sheet.rows] == ["x", "0.0000000000125", "0.3"]


def test_rows_that_count_keep_their_places_in_the_file():
    rows = [[*TURK, "Answer.y"], [1, "a", "Rejected", "x"], [1, "b", "Approved", "y"]]
    sheet = open_file(Source("b.csv", as_csv(rows).encode()), ReadOptions(), FileReading())
    table = rows_that_count(sheet.table(0, 1), ReadOptions())
    assert list(table.rows()) == [["1", "b", "Approved", "y"]]
    assert (table.place(0), table.receipt.dropped) == ("row 3", (("rejected assignments", 1),))
    text = survey([("Q1", "Why?", "QID1")], ["x"]).encode()
    sheet = open_file(Source("s.csv", text), ReadOptions(), FileReading())
    assert rows_that_count(sheet.table(0, 1), ReadOptions()).place(0) == "row 4"


def test_rayyans_votes_are_read_from_csv_and_ris(write):
    notes = [
        f'Cited by 3 | RAYYAN-INCLUSION: {{"Ann"=>"Included", "Bo"=>"{vote}"}} | RAYYAN-LABELS: x'
        for vote in ("Included", "Maybe", "Excluded")
    ]
    rows = [(f"rayyan-{n}", note) for n, note in enumerate([*notes, ""])]
    ris = "".join(f"TY  - JOUR\nAN  - {key}\nN1  - {note}\nER  -\n\n" for key, note in rows)
    assert agreement(write(as_csv([("Key", "NOTES"), *rows]))) == "1/3"
    assert agreement(write(ris, "articles.ris")) == "1/3"
    assert "Rayyan" in refusal("analyze", write("key,title,notes\nrayyan-1,A,\nrayyan-2,B,\n"))


@pytest.mark.parametrize(
    ("headings", "tool"),
    [
        ("Title,Covidence #,Study,Notes,Tags", "Covidence"),
        ("Code,Not A and Not B (%),Disagreement (%),A and Not B (%),B and Not A (%)", "NVivo"),
        ("user_id,user_email,article_id,key,value", "Rayyan's log"),
    ],
)
def test_an_export_without_ratings_is_named(write, headings, tool):
    assert tool in refusal("analyze", write(f"{headings}\na,1,2,3,4\nb,2,3,4,5\n"))


def test_projects_are_joined_by_image_where_only_one_is_numbered_otherwise(write):
    def export(name, first_id, labels):
        rows = [
            (n, 1, n, f"/data/upload/{first_id}/0000000{n % 10}-{image}.jpg", label, 2.5)
            for n, (image, label) in enumerate(zip("abcd", labels, strict=True), first_id)
        ]
        headings = ("annotation_id", "annotator", "id", "image", "label", "lead_time")
        return write(as_csv([headings, *rows]), name)

    files = [export("a.csv", 1, "xxyy"), export("b.csv", 1, "xxyy"), export("c.csv", 5, "xxyx")]
    # Three images are unanimous, and on the fourth one pair of three agrees.
    assert agreement(*files, "--rater", "(file name)") == "5/6"
