"""Protocols, the worksheet, its controls and its stops."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

import accord
from accord.worksheets import worksheet
from tests.conftest import refusal, run, run_json

WORKSHEET = ("worksheet", "counts.csv", "--protocol", "protocol.toml")


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


def freeze(*changes):
    for old, new in changes:
        edit("protocol.toml", old, new)
    accord.protocol_freeze("protocol.toml")


def statuses(found):
    return {each["number"]: each["status"] for each in found["controls"]}


def test_the_worksheet_study(folder):
    freeze(
        ("extra_categories = []", 'extra_categories = [{name = "D", rationale = "Later sessions"}]')
    )
    done = run(*WORKSHEET)
    for figure in ("0.6875000000", "0.3333333333", "0.5312500000", "0.5280235988", "0.5833333333"):
        assert figure in done.stdout
    found = run_json(*WORKSHEET)
    assert [n for n, status in statuses(found).items() if status != "passed"] == [3, 8]
    assert statuses(found)[3] == statuses(found)[8] == "attested"
    assert "(3×2 + 1×0) / (4×3) = 6/12" in found["controls"][3]["evidence"]
    assert "ci" not in found["coefficients"]["randolph"]


def test_only_what_was_planned_is_shown(folder):
    freeze(('["fleiss"]', "[]"))
    assert list(run_json(*WORKSHEET)["coefficients"]) == ["randolph"]
    assert not any(word in run(*WORKSHEET).stdout for word in ("Fleiss", "0.5833"))
    assert run(*WORKSHEET, "--categories", "A,B,C,D").exit_code == 2


def test_observers_drawn_from_a_pool(write):
    freeze()
    units = ["AAAA", "AAAB", "AAAB", "BBBB", "BBBC", "BBBC", "CCCC", "ACCC"]
    rows = [
        f"u{n},obs{(n + k) % 6},{label}"
        for n, unit in enumerate(units)
        for k, label in enumerate(unit)
    ]
    write("\n".join(["unit,observer,code", *rows]), "counts.csv")
    assert run_json(*WORKSHEET)["coefficients"]["randolph"]["exact"] == "17/32"


def test_freezing_lists_every_problem_at_once(folder):
    for old, new in (
        ('"The instruction asks for it"', '" "'),
        ("category_count = 3", "category_count = 4"),
        ("reviewer =", "reveiwer ="),
        ('name = "C"', 'name = "a"'),
        ('"fleiss"', '"flies"'),
    ):
        edit("protocol.toml", old, new)
    before = Path("protocol.toml").read_bytes()
    message = refusal("protocol", "freeze", "protocol.toml")
    for words in (
        "categories 1: rationale is empty",
        "(K) is 4, but 3",
        "reviewer is missing",
        "reveiwer",
        "named 'a'",
        "'flies'",
    ):
        assert words in message
    assert Path("protocol.toml").read_bytes() == before


def test_a_new_protocol_is_blank_and_never_replaces_a_file(folder):
    assert run("protocol", "new", "mine.toml").exit_code == 0
    with pytest.raises(accord.InputError, match="construct is empty"):
        accord.protocol_freeze("mine.toml")
    assert "never overwritten" in refusal("protocol", "new", "protocol.toml")


def test_the_seal_keeps_comments_and_survives_line_ends(folder):
    before = Path("protocol.toml").read_bytes()
    freeze()
    sealed = Path("protocol.toml").read_bytes()
    assert sealed.startswith(before)
    freeze()
    assert Path("protocol.toml").read_bytes() == sealed
    for line_end in (b"\r\n", b"\r"):
        Path("protocol.toml").write_bytes(b"\xef\xbb\xbf" + sealed.replace(b"\n", line_end))
        assert run(*WORKSHEET).exit_code == 0


def stop_of(*arguments):
    found = run_json(*arguments, "--record", "record.json", status=1)
    assert not found["coefficients"]
    assert "0.53" not in run(*arguments).stdout
    assert not os.path.exists("record.json")
    assert statuses(found)[8] == "failed"
    return found


@pytest.mark.parametrize(
    "change",
    [
        ("Asks for help", "Asks"),
        ("frozen_at = 2", "frozen_at = 1"),
        ('["fleiss"]', '["gwet"]'),
        ('"The instruction asks for it"', '""'),
        ("category_count = 3", "category_count = 1"),
    ],
)
def test_an_edited_protocol_stops_it_and_cannot_be_sealed_again(folder, change):
    freeze()
    edit("protocol.toml", *change)
    assert stop_of(*WORKSHEET)["stop"]["conditions"][0]["code"] == "edited"
    assert "edited" in refusal("protocol", "freeze", "protocol.toml")
    assert "edited" in refusal("analyze", *WORKSHEET[1:])


def test_an_unfrozen_protocol_stops_it(folder):
    assert "freeze" in stop_of(*WORKSHEET)["stop"]["advice"]
    assert "`accord protocol freeze`" in run(*WORKSHEET).stdout


@pytest.mark.parametrize(
    ("change", "code", "handled_by"),
    [
        (
            ("ordered_categories = false", "ordered_categories = true"),
            "ordered-categories",
            "--weights linear",
        ),
        (("independent_units = true", "independent_units = false"), "clustered-units", "--cluster"),
        (
            ("independent_observers = true", "independent_observers = false"),
            "dependent-observers",
            None,
        ),
        (("adjudicated = false", "adjudicated = true"), "adjudicated", None),
        (("quotas = false", "quotas = true"), "quotas", None),
        (
            ("inference_needed = false", "inference_needed = true"),
            "inference-needed",
            "accord analyze counts.csv --protocol protocol.toml",
        ),
        (('primary = "randolph"', 'primary = "gwet"'), "other-primary", "accord analyze"),
    ],
)
def test_each_design_stop(folder, change, code, handled_by):
    freeze(change)
    stop = stop_of(*WORKSHEET)["stop"]
    assert [each["code"] for each in stop["conditions"]] == [code]
    assert "reviewed" in stop["advice"]
    assert handled_by in stop["command"] if handled_by else stop["command"] is None


def test_justified_quotas_do_not_stop_it(folder):
    freeze(("quotas = false", 'quotas = true\nquota_justification = "Equal quotas were set"'))
    assert run(*WORKSHEET).exit_code == 0


@pytest.mark.parametrize(
    ("change", "code", "failed"),
    [
        (("u2,3,1,0", "u2,3,0,0"), "missing-ratings", [2, 5, 8]),
        (("u2,3,1,0\nu3,3,1,0", "u2,3,2,0\nu3,3,0,0"), "unequal-totals", [2, 8]),
        (("u8,1,0,3\n", ""), "units-differ", [3, 5, 8]),
        (("u8,1,0,3", "u8,1,0,3\nu9,0,0,0"), "missing-ratings", [2, 8]),
        (("u8", "u1"), "repeated-units", [8]),
    ],
)
def test_each_stop_in_the_counts(folder, change, code, failed):
    freeze()
    edit("counts.csv", *change)
    found = stop_of(*WORKSHEET)
    assert [each["code"] for each in found["stop"]["conditions"]] == [code]
    assert [n for n, status in statuses(found).items() if status == "failed"] == failed


@pytest.mark.parametrize("cells", ["5,-1,0", "2.5,1.5,0", "3,one,0"])
def test_a_cell_that_is_no_count_is_refused_with_its_place(folder, cells):
    freeze()
    edit("counts.csv", "u2,3,1,0", f"u2,{cells}")
    assert "whole number, 0 or more, but row 3" in refusal(*WORKSHEET)


def test_control_6_catches_statistics_that_go_wrong(folder, monkeypatch):
    freeze()
    real = worksheet._point_estimates
    monkeypatch.setattr(
        worksheet,
        "_point_estimates",
        lambda *given: {n: replace(e, estimate=0.5) for n, e in real(*given).items()},
    )
    assert statuses(run_json(*WORKSHEET, status=1))[6] == "failed"


def test_control_4_does_not_pass_without_a_row_to_work_out(write):
    freeze()
    write("unit,A,B,C\n" + "\n".join(f"u{n},4,0,0" for n in range(8)), "counts.csv")
    assert statuses(run_json(*WORKSHEET))[4] == "not applicable"


@pytest.mark.parametrize(
    "option",
    [
        ["--categories", "A,B,C,D"],
        ["--merge", "B,C=BC"],
        ["--weights", "linear"],
        ["--coefficient", "gwet"],
        ["--drop-rater", "r1"],
    ],
)
def test_an_analysis_may_not_depart_from_its_protocol(folder, option):
    freeze()
    assert f"{option[0]} would depart" in refusal(
        "analyze", "panel.csv", "--protocol", "protocol.toml", *option
    )


def test_an_analysis_takes_its_categories_from_the_protocol(folder):
    freeze()
    found = run_json("analyze", "panel.csv", "--protocol", "protocol.toml")
    name, primary = next(iter(found["coefficients"].items()))
    assert (name, primary["exact"]) == ("randolph", "2/3")  # (7/9 - 1/3) / (2/3)


@pytest.mark.parametrize("value", ['"05012026"', "5012026"])
def test_a_number_is_never_frozen_as_a_timestamp(folder, value):
    path = folder / "protocol.toml"
    path.write_text(path.read_text().replace("2026-04-01T09:00:00Z", value))
    assert "source_timestamp must be a date and time" in refusal("protocol", "freeze", path)
    path.write_text(path.read_text().replace(value, '""'))
    assert accord.protocol_freeze(path).source_timestamp is None
