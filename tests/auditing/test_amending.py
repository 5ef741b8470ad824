"""Amending a record, and comparing records."""

import io
import json
from pathlib import Path

import pytest

import accord
from tests.conftest import refusal, run, run_json
from tests.worksheets.test_worksheet import WORKSHEET, edit, freeze


def test_amending_logs_the_cells_and_carries_the_earlier_results(folder):
    freeze()
    run(*WORKSHEET, "--record", "first.json")
    edit("counts.csv", "u2,3,1,0", "u2,4,0,0")
    run("amend", "first.json", "counts.csv", "--reason", "Misread", "--record", "second.json")
    edit("counts.csv", "u3,3,1,0", "u3,4,0,0")
    found = run_json(
        "amend", "second.json", "counts.csv", "--reason", "Again", "--record", "record.json"
    )
    first, second = json.loads(Path("record.json").read_bytes())["corrections"]
    assert first["changed_cells"] == [
        {"item": "u2", "category": "A", "before": 3, "after": 4},
        {"item": "u2", "category": "B", "before": 1, "after": 0},
    ]
    # Each corrected row adds 1/16 to the observed agreement, and so 3/32 to kappa.
    results = [first["earlier_results"], second["earlier_results"], found]
    assert [each["coefficients"]["randolph"]["exact"] for each in results] == [
        "17/32",
        "5/8",
        "23/32",
    ]
    assert accord.verify("record.json").corrections == 2


def test_an_anonymized_record_refuses_its_raters_in_another_order(folder):
    accord.analyze("round1.csv", anonymize=True, record="first.json")
    rows = [line.split(",") for line in (folder / "round1.csv").read_text().split()]
    rows[1][3] = "billing"

    def amended(order):
        text = "\n".join(",".join(row[n] for n in order) for row in rows)
        return accord.amend("first.json", io.StringIO(text), reason="A slip", record=True)

    assert len(amended([0, 1, 2, 3, 4]).corrections[0].changed_cells) == 1
    with pytest.raises(accord.InputError, match="another order"):
        amended([0, 2, 1, 3, 4])


def test_an_amendment_can_replace_the_names_in_the_whole_log(folder):
    design = {"cluster": "patient", "by": "site", "reference": "gold"}
    accord.analyze("clinical.csv", record="first.json", **design)
    text = (folder / "clinical.csv").read_text().replace("img001,p01", "img001,p02")
    second = accord.amend("first.json", io.StringIO(text), reason="One", record=True).record
    text = text.replace("mild,mild,,mild", "mild,none,,mild", 1)
    third = accord.amend(
        io.BytesIO(second), io.StringIO(text), reason="Two", record=True, anonymize=True
    )
    assert accord.verify(io.BytesIO(third.record)).verified
    for name in (b"img0", b"reader_", b"p01", b"p02", b"north", b"clinical", b"patient"):
        assert name not in third.record
    cell = third.corrections[1].changed_cells[0]
    assert (cell.item, cell.rater, cell.before, cell.after) == ("item 1", "rater 1", "mild", "none")


def test_amending_never_changes_the_categories(folder):
    amend = ("amend", "first.json", "panel.csv", "--reason", "Why", "--record", "record.json")
    accord.analyze("panel.csv", record="first.json")
    assert "nothing to amend" in refusal(*amend)
    edit("panel.csv", "i4,A,A,B", "i4,A,A,C")
    assert "'C'" in refusal(*amend)
    edit("panel.csv", "i4,A,A,C", "i4,A,A,")
    assert run_json(*amend)["corrections"][0]["changed_cells"] == [
        {"item": "i4", "rater": "r3", "before": "B", "after": None}
    ]
    assert accord.verify("record.json").verified


def test_compare_takes_records_and_shows_their_rubric_versions(folder):
    Path("second.toml").write_text(
        Path("protocol.toml").read_text().replace('version = "1"', 'version = "2"')
    )
    for protocol, record in (("protocol.toml", "a.json"), ("second.toml", "b.json")):
        accord.protocol_freeze(protocol)
        accord.worksheet("counts.csv", protocol=protocol, record=record)
    found = run_json("compare", "a.json", "b.json")
    assert [each["rubric_version"] for each in found["rounds"]] == ["1", "2"]
    assert "rubrics-differ" in [note["code"] for note in found["notes"]]


def test_records_are_compared_only_on_like_terms_and_leak_no_name(folder):
    for name, options in (
        ("plain", {}),
        ("merged", {"merge": "mild,none=low"}),
        ("clustered", {"cluster": "patient"}),
        ("dropped", {"drop_rater": "reader_4"}),
    ):
        accord.analyze("clinical.csv", record=f"{name}.json", **options)
    assert "--merge" in refusal("compare", "plain.json", "merged.json")
    assert "--cluster" in refusal("compare", "plain.json", "clustered.json")
    said = run(
        "compare", "plain.json", "dropped.json", "--all-raters", "--anonymize", "--json"
    ).stdout
    assert "Left out" in said
    assert not any(name in said for name in ("reader", ".json", "clinical"))


def test_reordering_an_anonymized_study_is_no_correction(write):
    accord.analyze("panel.csv", anonymize=True, record="record.json")
    header, *rows = Path("panel.csv").read_text().splitlines()
    name = write("\n".join([header, *reversed(rows)]))
    assert "only in order" in refusal(
        "amend", "record.json", name, "--reason", "x", "--record", "new.json"
    )
