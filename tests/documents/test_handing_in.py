"""What is handed in: the paragraph and its table first, and one screen in the terminal."""

import io

import docx
import polars as pl
import pytest

import accord
from tests.conftest import run
from tests.documents.report_parts import column, grid, paper, tables, titles

GUIDES = [
    "analyze clinical.csv --scale ordinal --weights quadratic --cluster patient",
    "analyze essays.csv --weights quadratic",
    "analyze sizes.csv --occasion reading",
    "analyze coder_a.csv coder_b.csv --missing 99",
    "compare round1.csv round2.csv --drop-rater model",
    "ioa events.csv --bin 10 --length 300 --unmarked unseen",
]


@pytest.mark.parametrize("command", GUIDES)
def test_a_report_begins_with_the_paragraph_and_one_table(folder, command):
    shown = run(*command.split(), "--output", "report.md").stdout
    assert len(shown.splitlines()) <= 42
    start, _ = (folder / "report.md").read_text().split("## Appendix")
    assert start.splitlines()[2] == "## Methods and results"
    assert start.count("*Table 1. ") == 1
    assert start.count("\n|:--") == 1


def coded_twice():
    """Of 10 items, 4 have both coders: they agree on 3 topics, and miss one tone by a step."""
    second = [None] * 6
    return pl.DataFrame(
        {
            "item": range(10),
            "topic_ann": list("aabbababab"),
            "topic_bo": [*"aaba", *second],
            "tone_ann": [1, 2, 3, 3, 1, 2, 3, 1, 2, 3],
            "tone_bo": [1, 2, 3, 2, *second],
        }
    )


@pytest.mark.parametrize("variables", ["topic", "topic,tone"])
def test_the_paragraph_says_how_many_items_were_rated_twice(variables):
    result = accord.analyze(coded_twice(), headings="{variable}_{rater}", variables=variables)
    assert "4 of 10 items (40.0%) were rated twice" in paper(result)


def test_ordered_variables_have_adjacent_agreement_and_the_qwk_its_name():
    result = accord.analyze(
        coded_twice(), headings="{variable}_{rater}", define="tone.weights=quadratic"
    )
    (table,) = tables(result, "For your paper")
    # Topic: (3/4 - 1/2) / (1 - 1/2). Tone: 1 - (1/4) / (5/4), in mean squared steps.
    assert [line.rsplit(" | ", 1)[0] for line in grid(table)] == [
        "Variable | Items | Exact | Adjacent | Coefficient | Estimate",
        "topic | 4 | 75.0% |  | Cohen's kappa | 0.500",
        "tone | 4 | 75.0% | 100.0% | QWK | 0.800",
    ]
    assert column(tables(result, "Result")[0], "Adjacent") == ["", "100.0%"]
    said = paper(result.variables["tone"])
    assert "the quadratic weighted kappa (QWK; Cohen, 1968)" in said
    assert "Results. QWK was 0.800" in said


def test_no_column_is_undefined_throughout():
    totals = pl.DataFrame({"session": [1, 2, 3], "Ann": [10, 8, 3], "Bo": [4, 8, 3]})
    result = accord.ioa(totals)
    (sessions,) = tables(result, "Each session")
    assert sessions.caption == "Undefined in every row: Unscored interval"
    for table in (table for title in titles(result) for table in tables(result, title)):
        for cells in zip(*table.rows, strict=True):
            assert set(map(str, cells)) != {"undefined"}


def test_word_marks_right_to_left_labels_and_nothing_else():
    yes, no = "כן בהחלט", "لا"
    result = accord.analyze({"Ann": [yes, yes, no, no], "Bo": [yes, no, no, no]})
    word = docx.Document(io.BytesIO(result.render(".docx")))
    cells = (cell for table in word.tables for row in table.rows for cell in row.cells)
    paragraphs = [*word.paragraphs, *(line for cell in cells for line in cell.paragraphs)]
    runs = [part for paragraph in paragraphs for part in paragraph.runs]
    assert {part.text for part in runs if part.font.rtl} == {yes, no}
    assert not any(yes in part.text or no in part.text for part in runs if not part.font.rtl)
