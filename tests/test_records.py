"""Records: what they hold, what `verify` catches, and that nothing is ever lost."""

import io
import json
import os
import re
from pathlib import Path

import pytest

import accord
from accord.reading import load, opening
from accord.study import record as records
from accord.study.storage import content_hash
from tests.conftest import CASES, ROOT, refusal, run, run_json
from tests.test_worksheet import WORKSHEET, edit, freeze

CLINICAL = (
    "clinical.csv",
    "--cluster",
    "patient",
    "--by",
    "site",
    "--reference",
    "gold",
    "--categories",
    "none,mild,moderate,severe",
    "--weights",
    "ordinal",
)
STUDY = CASES / "diagnostics" / "study.csv"


def rewrite(change, reseal=False):
    content = json.loads(Path("record.json").read_bytes())
    change(content)
    if reseal:
        content["seal"] = {
            part: content_hash(value) for part, value in content.items() if part != "seal"
        }
    Path("record.json").write_text(json.dumps(content, sort_keys=True))


def problems():
    return " ".join(run_json("verify", "record.json", status=1)["problems"])


@pytest.mark.parametrize(
    "arguments",
    [
        ("panel.csv",),
        ("panel.csv", "--unnamed-raters", "--bootstrap", 50),
        ("skewed.csv", "--layout", "counts", "--categories", "A,B,C,D", "--weights", "radical"),
        CLINICAL,
        (*CLINICAL, "--anonymize", "--drop-rater", "reader_4", "--single-ratings", "margins"),
        ("round1.csv", "--merge", "billing,refund=money", "--fail-under", "fleiss=0"),
        (STUDY, "--raters", "r1,r2,r3", "--item-weight", "weight"),
        (CASES / "worked" / "pair_table.csv",),
        (CASES / "diagnostics" / "sets.csv", "--multi-label", "|", "--weights", "masi"),
        (CASES / "pitfalls" / "measurements.csv", "--coefficient", "icc"),
        (CASES / "exports" / "label_studio.json",),
    ],
)
def test_a_record_verifies_on_its_own_and_holds_no_path(folder, arguments):
    run_json("analyze", *arguments, "--record", "record.json")
    text = Path("record.json").read_text()
    assert str(folder) not in text
    assert str(CASES) not in text
    rewrite(lambda content: None)
    assert run_json("verify", "record.json")["verified"]


def test_a_record_holds_a_weight_matrix_and_a_reference_but_not_their_paths(write, folder):
    gold = folder / write("item,label\ni1,A\ni7,B", "gold.csv")
    weights = folder / write(",A,B\nA,1,0.25\nB,0.25,1", "w.csv")
    accord.analyze("panel.csv", weights=weights, reference=gold, record="record.json")
    gold.unlink(), weights.unlink()
    assert str(folder) not in Path("record.json").read_text()
    assert accord.verify("record.json").verified


def test_a_record_holds_no_column_that_was_not_analysed(folder):
    accord.analyze(STUDY, raters="r1,r2", record="record.json")
    assert not any(
        word in Path("record.json").read_text() for word in ("patient", "north", "r3", "gold")
    )


@pytest.mark.parametrize("reseal", [False, True])
def test_edits_to_the_data_and_to_the_results_are_named(folder, reseal):
    accord.analyze("panel.csv", record="record.json")
    original = Path("record.json").read_bytes()
    rewrite(lambda content: content["ratings"]["items"][3]["labels"].update(r3="A"), reseal)
    assert "coefficients.fleiss.estimate" in problems()
    assert ("seal of 'ratings'" in problems()) != reseal
    Path("record.json").write_bytes(original)
    rewrite(
        lambda content: content["results"]["coefficients"]["light"].update(estimate=0.9), reseal
    )
    assert "coefficients.light.estimate is 0.9" in problems()
    assert "fleiss" not in problems()


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content.pop("seal"),
        lambda content: content.update(command="worksheet"),
        lambda content: content.pop("ratings"),
        lambda content: content.update(results=[]),
        lambda content: content.update(created="2020"),
        lambda content: content.update(extra=1),
        lambda content: content["ratings"]["items"][0]["labels"].update(r1="Z"),
        lambda content: content["options"].update(weights="/etc/hostname"),
        lambda content: content["results"]["notes"].clear(),
    ],
)
def test_any_other_damage_fails_without_a_traceback(folder, change):
    accord.analyze("panel.csv", record="record.json")
    rewrite(change)
    assert "seal" in problems()


def test_a_newer_format_is_refused(folder):
    accord.analyze("panel.csv", record="record.json")
    rewrite(lambda content: content.update(format=3))
    assert "upgrade accord" in refusal("verify", "record.json")
    edit("protocol.toml", "format = 1", "format = 2")
    assert "upgrade accord" in refusal(*WORKSHEET)
    assert "not a record" in refusal("verify", "panel.csv")


@pytest.mark.parametrize("name", ["worksheet", "analysis", "amended"])
def test_stored_records_of_format_1_still_verify(name):
    assert accord.verify(ROOT / "tests" / "fixtures" / "format-1" / f"{name}.json").verified


BY_HASH = sorted((ROOT / "tests" / "fixtures").glob("format-*/by-hash/*.json"))


@pytest.mark.parametrize("record", BY_HASH, ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_stored_records_that_refer_to_their_source_still_verify(record):
    # Those of format 1 hold readings that are now asked about, or made otherwise.
    content = json.loads(record.read_bytes())
    assert content["ratings"] is None
    sources = [record.parent / source["name"] for source in reversed(content["sources"])]
    assert accord.verify(record, source=sources).problems == []


def test_an_anonymized_record_holds_no_name_in_its_plan(folder):
    files = [CASES / "misreads" / "two_keys" / f"{name}.csv" for name in ("anna", "ben")]
    accord.analyze(files, item="paper,effect", anonymize=True, record="record.json")
    text = Path("record.json").read_text()
    assert json.loads(text)["plan"]["layout"] == "long"
    assert not re.findall(r"\b(anna|ben|paper|effect|design)\b", text)


@pytest.mark.parametrize("name", ["analysis", "variables", "scores"])
def test_a_stored_record_of_format_2_still_verifies(name):
    assert accord.verify(ROOT / "tests" / "fixtures" / "format-2" / f"{name}.json").verified


@pytest.mark.parametrize(
    "arguments",
    [
        ["rater_named_like_a_summary.csv"],
        ["consensus_as_a_rater_name.csv"],
        ["thousands_in_a_cross_table.csv", "--decimal", ","],
        ["stray_quote.tsv", "--no-quotes"],
        ["label_lists.jsonl"],
        ["ids/anna.csv", "ids/ben.csv", "ids/chen.csv"],
        ["no_ids/anna.csv", "no_ids/ben.csv", "--match-rows"],
        ["../files/totals.csv"],
        ["../exports/qualtrics.csv"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_verifying_follows_the_stored_plan_and_never_guesses(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(CASES / "misreads")
    monkeypatch.setattr(records, "MOST_RATINGS", 1)
    run_json("analyze", *arguments, "--record", tmp_path / "record.json")
    for guess in ("infer_plan", "completed", "raise_doubts_of_study"):
        monkeypatch.delattr(load, guess)
    for guess in ("find_header", "plan_files"):
        monkeypatch.delattr(opening, guess)
    sources = [name for name in arguments if Path(name).is_file()]
    assert accord.verify(tmp_path / "record.json", source=sources).problems == []


def test_a_stored_protocol_of_format_1_still_opens(folder):
    found = accord.worksheet(
        "counts.csv", protocol=ROOT / "tests" / "fixtures" / "format-1" / "protocol.toml"
    )
    assert found.coefficients["randolph"]["exact"] == "17/32"


def test_a_large_study_is_referred_to_by_hash(folder, monkeypatch):
    monkeypatch.setattr(records, "MOST_RATINGS", 10)
    accord.analyze("panel.csv", record="record.json")
    assert json.loads(Path("record.json").read_bytes())["ratings"] is None
    assert "--source" in refusal("verify", "record.json")
    assert run("verify", "record.json", "--source", "panel.csv").exit_code == 0
    edit("panel.csv", "i4,A,A,B", "i4,A,A,A")
    assert "hash differs" in run("verify", "record.json", "--source", "panel.csv").stdout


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
    said = run("compare", "plain.json", "dropped.json", "--anonymize", "--json").stdout
    assert "Left out" in said
    assert not any(name in said for name in ("reader", ".json", "clinical"))


def test_a_value_written_twice_is_not_verified(folder):
    accord.analyze("panel.csv", record="record.json")
    edit("record.json", '"estimate": ', '"estimate": 0.9, "estimate": ')
    assert "twice" in refusal("verify", "record.json")


def test_reordering_an_anonymized_study_is_no_correction(write):
    accord.analyze("panel.csv", anonymize=True, record="record.json")
    header, *rows = Path("panel.csv").read_text().splitlines()
    name = write("\n".join([header, *reversed(rows)]))
    assert "only in order" in refusal(
        "amend", "record.json", name, "--reason", "x", "--record", "new.json"
    )


@pytest.mark.parametrize("suffix", [".html", ".md", ".json", ".csv", ".xlsx"])
def test_a_report_replaces_only_a_report(write, suffix):
    for _ in range(2):
        assert run("analyze", "panel.csv", "--output", f"report{suffix}").exit_code == 0
    assert "not overwritten" in refusal(
        "analyze", "panel.csv", "--output", write("mine", f"notes{suffix}")
    )


def test_anonymizing_leaves_no_name_anywhere(write, folder):
    text = (
        Path("clinical.csv")
        .read_text()
        .replace("reader_", "Dr Secret ")
        .replace("img", "secret-")
        .replace(",p0", ",secretp")
    )
    for word in ("image", "patient", "site", "gold", "north"):
        text = text.replace(word, f"secret {word}")
    options = [
        "--item",
        "secret image",
        "--cluster",
        "secret patient",
        "--by",
        "secret site",
        "--reference",
        "secret gold",
        "--drop-rater",
        "Dr Secret 4",
        "--raters",
        "Dr Secret 1,Dr Secret 2,Dr Secret 3,Dr Secret 4",
        "--anonymize",
    ]
    outputs = [
        word for suffix in ("html", "md", "json", "csv") for word in ("--output", f"out.{suffix}")
    ]
    name = write(text, "secret.csv")
    said = [run("analyze", name, *options, *outputs, "--full", "--record", "out.record").stdout]
    write(text.replace(",none,none\n", ",mild,none\n", 1), name)
    said.append(
        run(
            "amend",
            "out.record",
            name,
            *options[:-1],
            "--reason",
            "Slip",
            "--record",
            "out.amended",
        ).stdout
    )
    said.append(run("compare", name, name, *options[:4], *options[8:], "--json").stdout)
    said.append(run("judge", name, "--model", "Dr Secret 1", *options[8:], "--json").stdout)
    said.append(
        run(
            "ioa",
            write(Path("intervals.csv").read_text().replace("observer", "secret"), "secret.tsv"),
            "--anonymize",
        ).stdout
    )
    said += [path.read_text() for path in folder.glob("out.*")]
    assert len(said) == 11
    assert all(text and "secret" not in text.lower() for text in said)
    freeze()
    assert "not anonymized" in " ".join(run(*WORKSHEET, "--anonymize").stdout.split())


def test_nothing_of_the_users_is_overwritten(folder):
    accord.analyze("panel.csv", record="record.json").save("report.json")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for option, target in (
        ("--record", "record.json"),
        ("--record", "panel.csv"),
        ("--output", "panel.csv"),
        ("--output", "round1.csv"),
        ("--output", "record.json"),
    ):
        assert "overwritten" in refusal("analyze", "panel.csv", option, target)
    assert run("analyze", "panel.csv", "--output", "report.json").exit_code == 0
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [("protocol", "freeze", "protocol.toml"), ("analyze", "panel.csv", "--record", "record.json")],
)
def test_an_interrupted_write_leaves_everything_as_it_was(folder, monkeypatch, command):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(os, "fsync", interrupt)
    assert run(*command).exit_code == 130
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
