"""The worksheet's report: each figure and each term of the protocol in its own place."""

import shutil
import tomllib
from pathlib import Path

import pytest

import accord
from tests.conftest import EXAMPLES
from tests.documents.report_parts import column, facts, grid, paper, tables, text, titles
from tests.worksheets.test_worksheet import edit, freeze

# In counts.csv, 3 units are unanimous and 5 split 3 to 1, so 66 of 96 ordered pairs agree.
# The totals are 11, 12 and 9, so Fleiss' chance is 346/1024. At K = 4, kappa is 7/12.


@pytest.fixture(scope="module")
def worksheet(tmp_path_factory):
    protocol = shutil.copy(EXAMPLES / "protocol.toml", tmp_path_factory.mktemp("worksheet"))
    edit(
        protocol, "extra_categories = []", 'extra_categories = [{name = "D", rationale = "Later"}]'
    )
    accord.protocol_freeze(protocol)
    return accord.worksheet(EXAMPLES / "counts.csv", protocol=protocol)


def test_what_is_retained(worksheet):
    (table,) = tables(worksheet, "Result", brief=True)
    assert grid(table) == [
        "Retained | Value",
        "Units, N | 8",
        "Ratings per unit, r | 4",
        "Categories, K (declared) | 3",
        "Observed agreement | 0.6875000000",
        "Chance agreement, 1/K | 0.3333333333",
        "Randolph's free-marginal kappa | 0.5312500000",
        "Planned: Fleiss' kappa | 0.5280235988",
        "Planned: chance agreement of Fleiss' kappa | 0.3378906250",
        "Planned: Randolph's kappa at K = 4, adding D | 0.5833333333",
    ]
    answer = text(worksheet, "Result", brief=True)
    assert answer.startswith("Randolph's free-marginal kappa: 0.5312500000")
    assert answer.endswith(
        "It is a point estimate, with no interval. The coefficient describes these observers' "
        "agreement. It is not a clinical decision."
    )


def test_the_counts_and_their_totals(worksheet):
    (table,) = tables(worksheet, "Counts", brief=True)
    lines = grid(table)
    assert lines[0] == "Unit | A | B | C | Total | Agreeing pairs | Agreement"
    assert lines[2] == "u2 | 3 | 1 | 0 | 4 | 6/12 | 0.5000000000"
    assert lines[-1] == "Totals | 11 | 12 | 9 | 32 | 66/96 | 0.6875000000"


def test_the_arithmetic(worksheet):
    (table,) = tables(worksheet, "The arithmetic", brief=True)
    assert grid(table) == [
        "Step | Calculation | Value",
        "Observed agreement | 66/96 = 11/16 | 0.6875000000",
        "Chance agreement | 1/K = 1/3 | 0.3333333333",
        "Randolph's kappa | (11/16 − 1/3) / (1 − 1/3) = 17/32 | 0.5312500000",
        "Fleiss' chance | (11/32)² + (12/32)² + (9/32)² = 173/512 | 0.3378906250",
        "Fleiss' kappa | (11/16 − 173/512) / (1 − 173/512) = 179/339 | 0.5280235988",
    ]


def test_each_term_of_the_protocol_stands_under_its_name(worksheet):
    written = tomllib.loads((EXAMPLES / "protocol.toml").read_text("utf-8"))
    shown = facts(worksheet, "Protocol")
    for name in (
        "Construct",
        "Unit",
        "Rubric version",
        "Observers",
        "Safeguards",
        "Setting",
        "Exclusions",
        "Source",
        "Decision",
        "Reviewer",
    ):
        assert shown[name] == written[name.lower().replace(" ", "_")]
    assert shown["Size"] == "8 units, 4 ratings each"
    assert (shown["Extracted"], shown["Approved"]) == ("2026-04-01T09:00:00+00:00", "2026-02-20")
    assert shown["Design"] == (
        "Independent units; independent observers; unordered categories; not adjudicated; "
        "no quotas; no inference needed"
    )
    assert shown["Plan"] == "Randolph's kappa; beside it Fleiss' kappa"
    assert shown["Seal"] == worksheet.protocol.sha256
    lines = grid(tables(worksheet, "Protocol", brief=True)[0])
    assert lines[:2] == [
        "Category | Definition | Rationale",
        "A | Begins the task | The instruction asks for it",
    ]
    assert lines[-1] == "D (planned view) |  | Later"


def test_an_attested_control_is_not_shown_as_passed(worksheet):
    (table,) = tables(worksheet, "Controls", brief=True)
    assert column(table, "Control")[4] == "5. Category totals add up to N × r"
    assert column(table, "Evidence")[4].startswith("11 + 12 + 9 = 32")
    assert column(table, "Status")[2:5] == ["attested", "passed", "passed"]
    assert "rests on the analyst's word" in text(worksheet, "Controls", brief=True)


def test_the_paper(worksheet):
    draft = paper(worksheet)
    for sentence in (
        "We analysed 8 items, with 4 ratings each.",
        "The scale had 3 categories (A, B, C), declared in a frozen protocol.",
        "Setting: March 2026; two classrooms; learners aged 6 to 9. Observers: Pool of six",
        "with K = 3 categories and Fleiss' kappa (Fleiss, 1971), with no intervals.",
        "Results. Randolph's kappa was 0.531. Exact agreement was observed in 68.8% of pairs of "
        "ratings; 37.5% of items were unanimous. Fleiss' kappa was 0.528. With 4 categories, as "
        "planned, Randolph's kappa was 0.583. The 32 ratings were: 'A' 34.4%; 'B' 37.5%; 'C' 28.1%",
    ):
        assert sentence in draft


def worksheet_with_every_row(counts):
    freeze()
    Path("counts.csv").write_text("unit,A,B,C\n" + "".join(f"u{n},{counts}\n" for n in range(8)))
    return accord.worksheet("counts.csv", protocol="protocol.toml")


@pytest.mark.parametrize(
    ("counts", "caveat"),
    [
        ("2,1,1", "The observers agreed less often than chance alone"),  # 2/12
        ("2,2,0", "The observers agreed exactly as often as chance alone"),  # 4/12
        ("4,0,0", "No value for Fleiss' kappa. Chance agreement is 1"),
    ],
)
def test_agreement_at_chance_or_below_and_an_undefined_kappa_are_said(folder, counts, caveat):
    assert caveat in text(worksheet_with_every_row(counts), "Result", brief=True)


def test_a_stop_gives_its_reason_and_a_command_but_no_result(folder):
    freeze(("inference_needed = false", "inference_needed = true"))
    stopped = accord.worksheet("counts.csv", protocol="protocol.toml")
    said = text(stopped, "Stopped", brief=True)
    (condition,) = stopped.stop.conditions
    assert said.startswith(f"The worksheet gives no coefficient, because: {condition.message}")
    assert "This command handles such a design: accord analyze" in said
    assert "Result" not in titles(stopped)
