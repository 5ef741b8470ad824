"""The report on a record: what was checked, what was not, and what the record holds."""

import json

import accord
from accord.auditing.opened_record import OpenedRecord
from accord.data.source import Source
from tests.documents.report_parts import facts, grid, span, tables, text, titles
from tests.studies.worked_studies import panel


def record_of_the_panel(folder, **options):
    panel().write_csv("study.csv")
    result = accord.analyze("study.csv", record="record.json", **options)
    return result, OpenedRecord(Source.at(folder / "record.json"))


def test_a_verified_record_says_what_was_checked_and_what_a_seal_cannot_show(folder):
    record_of_the_panel(folder)
    verdict = accord.verify("record.json", source="study.csv")
    assert verdict.document().title == "The record is verified"
    assert text(verdict, "Checks", brief=True) == (
        "Every seal holds. The results were recomputed from the ratings, and agree to 1e-09. "
        "Source files given, each with a recorded hash: 1. "
        f"It says that accord {accord.__version__} wrote it at {verdict.created}; corrections "
        "logged: 0. A seal shows that nothing was changed by accident or in passing. It does not "
        "show who made the record, or when."
    )


def test_an_opened_record_says_what_it_holds(folder):
    _, opened = record_of_the_panel(folder)
    assert facts(opened, "The record") == {
        "Study": "study.csv",
        "Kind": "An analysis",
        "Counts": "10 items, 3 raters, 30 ratings",
        "Source": "study.csv",
        "Corrections": "none",
        "Record's seal": opened.stored.fingerprint,
    }
    assert titles(opened)[:3] == ["The record", "Checks", "Result"]
    assert tables(opened, "The record") == []


def test_a_bootstrap_is_shown_as_sealed_and_said_not_to_be_checked(folder):
    options = {"bootstrap": 20, "weights": "linear", "categories": list("abc")}
    result, opened = record_of_the_panel(folder, coefficient="randolph", **options)
    (table,) = tables(opened, "The record", brief=True)
    # Of 30 pairs, 21 match and 8 earn 1/2: (25/30 - 5/9) / (4/9).
    assert grid(table) == [
        "Coefficient | Estimate | Interval",
        f"Randolph's weighted kappa (linear weights) | 0.625 | {span(result.lead.ci)}",
    ]
    assert "Its bootstrap is drawn anew" in text(opened, "The record", brief=True)
    assert "sealed, but were not drawn again." in text(opened, "Checks", brief=True)


def test_an_edited_record_shows_only_what_differs(folder):
    record_of_the_panel(folder)
    content = json.loads((folder / "record.json").read_bytes())
    content["results"]["coefficients"]["fleiss"]["estimate"] = 0.9
    (folder / "record.json").write_text(json.dumps(content))
    opened = OpenedRecord(Source.at(folder / "record.json"))
    assert opened.document().title == "The record is NOT verified"
    assert titles(opened) == ["What differs"]
    assert "coefficients.fleiss.estimate" in text(opened, "What differs", brief=True)
