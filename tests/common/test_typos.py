"""A merge that mends a typo is disclosed, but not called flattering."""

import polars as pl
import pytest

import accord
from tests.conftest import run


def panel(typo, meant, times=1):
    """Both raters use the label that was meant; the second also the other, so many times."""
    second = [typo] * times + [meant] * (12 - times) + ["other"] * 12
    return pl.DataFrame({"id": range(24), "anna": [meant] * 12 + ["other"] * 12, "ben": second})


def said(result):
    (message,) = (note["message"] for note in result.to_dict()["notes"] if note["code"] == "merged")
    return message


@pytest.mark.parametrize(
    ("typo", "meant", "times", "is_typo"),
    [
        ("refnud", "refund", 1, True),
        ("yse", "yes", 2, True),
        ("not relevent", "not relevant", 1, True),
        ("postive", "positive", 12, True),  # the only way in which Ben spells it
        ("abduction", "adduction", 6, False),
        ("billing", "refund", 1, False),
        ("atypical", "typical", 1, False),
        ("grade iii", "grade ii", 1, False),
        ("type b", "type a", 1, False),
        ("stage2", "stage1", 1, False),
        ("pass+", "pass", 1, False),
    ],
)
def test_only_a_merge_of_categories_flatters(typo, meant, times, is_typo):
    for rule in (f"{typo}={meant}", f"{typo},{meant}={meant}"):
        result = accord.analyze(panel(typo, meant, times), raters="anna,ben", merge=rule)
        assert repr(typo) in said(result)
        assert ("flatters" in said(result)) != is_typo


@pytest.mark.parametrize(
    "command",
    [
        ("analyze", "a.csv", "--output", "out.csv"),
        ("analyze", "a.csv", "--output", "out.md"),
        ("consensus", "a.csv"),
        ("reconcile", "a.csv"),
        ("compare", "a.csv", "b.csv"),
        ("plan", "--pilot", "a.csv", "--width", "0.2"),
    ],
)
def test_every_command_discloses_a_mended_typo_as_such(folder, command):
    panel("refnud", "refund").write_csv("a.csv")
    panel("refnud", "refund", 2).write_csv("b.csv")
    done = run(*command, "--item", "id", "--merge", "refnud=refund")
    text = done.stdout + "".join(file.read_text("utf-8") for file in folder.glob("out.*"))
    assert "mends a typo" in text
    assert "Doing so after" not in text


def test_a_typo_among_regions():
    rows = [(f"d{n}", who, 0, 5, "PERSON") for n in range(6) for who in ("anna", "ben")]
    spans = pl.DataFrame(rows, ["item", "rater", "start", "end", "label"], orient="row")
    spans[1, "label"], spans[3, "label"] = "PERSNO", "PLACE"
    assert "mends a typo" in said(accord.regions(spans, merge="PERSNO=PERSON"))
    assert "flatters" in said(accord.regions(spans, merge="PLACE=PERSON"))
