"""Bad input and bad options get a short message with the cause."""

import io
import json
import random
import zipfile

import numpy as np
import pytest
import xlsxwriter

import accord
from benchmarks import peers, synthetic
from tests.conftest import refusal, run_json
from tests.studies.panel_study import panel, panel_frame


def damaged_zip():
    stream = io.BytesIO()
    panel_frame().to_excel(stream, engine="openpyxl")
    return stream.getvalue()[:900]


FREE_TEXT = "r1,r2\n" + "\n".join(
    f"it was like {n} things,I counted about {n} of them" for n in range(20)
)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        ("item,r1,r2\n", "only a header"),
        (random.Random(0).randbytes(5000), "not text"),
        (b"\0" * 1000, "not text"),
        (b"%PDF-1.7 ...", "PDF"),
        ("<!DOCTYPE html><html>", "web page"),
        (damaged_zip(), "workbook"),
        (b"\xd0\xcf\x11\xe0 and no more", "workbook"),
        (b"PAR1 and no more", "Parquet"),
        (b"$FL2 and no more", "SPSS"),
        ("[" * 100_000, "nested"),
        ('[{"item": 1, "rater": "a"', "not valid JSON"),
        ('{"a": 1}', "neither a table"),
        (json.dumps([{"r1": [[n]], "r2": [[n]]} for n in range(5)]), "nested"),
        (panel().replace("i4,", "i4,A,"), "Row 5"),
        (panel().replace("i4,", 'i4,"'), "quotation mark"),
        (panel().replace("i4,", 'i4,"').replace("i6,A", 'i6,A"'), "quotation mark"),
        (FREE_TEXT, "free text"),
        (panel().replace(",", ":"), "commas, semicolons or tabs"),
        (panel("item,Ann,Ann,Cy"), "Several columns"),
        (panel("item,r1,r2,r3,fold", "i{n},{a},{b},{c},{odd}", "01"), "'fold'"),
        (panel("item,r1_tone,r2_tone,r1_fit"), "--raters"),
        (panel(footer="Key,A = calm,B = upset,"), "'Key'"),
        ("Ann,1,2\n1,9,0\n2,2,5\n3,1,4", "--layout table"),
        (panel("item,patient,Ann,Bo", "i{n},{odd},{a},{b}", "01"), "--raters"),
        (panel("1,2,3", "{a},{b},{c}", "12"), "--header"),
        (panel().replace("i4,A", "i4,#REF!"), "#REF!"),
        (panel(labels="12").replace("i4,1", "i4,None"), "--missing"),
        ("item,rater,label\ni1,a,x\n,b,x\ni2,a,y\n,b,y", "row 3"),
        ("item,Category A,Category B\n1,2,0\nSubtotal,2,0\n2,1,1\n3,0,2", "Subtotal"),
        ("item,Category A,Category B\n1,2,0\n2,1,1\nTotal,3,2", "add up to 1"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_bad_input_gets_a_short_message_with_its_cause(write, content, words):
    assert words in refusal("analyze", write(content))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--raters", "r1,nobody"], "nobody"),
        (["--drop-rater", "nobody"], "nobody"),
        (["--cluster", "ward"], "the columns are"),
        (["--merge", "A,Z=Y"], "'Z'"),
        (["--merge", "A"], "B,C=BC"),
        (["--weights", "cubic"], "quadratic"),
        (["--weights", "masi"], "--multi-label"),
        (["--coefficient", "kappa"], "fleiss"),
        (["--confidence-level", "95"], "0.95"),
        (["--bootstrap", "many"], "number"),
        (["--resample", "raters"], "--bootstrap"),
        (["--encoding", "klingon"], "klingon"),
        (["--reference", "gold.csv"], "no such column, rater or file"),
        (["--fail-under", "fleiss"], "NAME=VALUE"),
        (["--output", "report.pdf"], ".html"),
        (["--output", "nowhere/report.html"], "Cannot write"),
        (["--layout", "counts"], "--layout wide"),
        (["--sheet", "Main"], "--sheet"),
    ],
)
def test_bad_options_get_a_message(folder, options, words):
    assert words in refusal("analyze", "panel.csv", *options)


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        ("1,0,0\n0,1,0\n0,0,1", "2 x 2"),
        ("1,0.5\n0.2,1", "symmetric"),
        ("1,2\n2,1", "between 0 and 1"),
        ("0,1\n1,0", "diagonal"),
        ("1,x\n0,1", "not a number"),
    ],
)
def test_a_weight_matrix_is_checked(write, matrix, words):
    assert words in refusal(
        "analyze", "panel.csv", "--categories", "A,B", "--weights", write(matrix, "w.csv")
    )


def test_a_named_weight_matrix_follows_its_names(write):
    matrix = write(",high,low,mid\nlow,0,1,0.5\nmid,0.5,0.5,1\nhigh,1,0,0.5", "w.csv")
    study = write("r1,r2\nlow,mid\nmid,mid\nhigh,high\nlow,low")
    assert (
        run_json("analyze", study, "--weights", matrix)["coefficients"]["cohen"]["exact"] == "5/7"
    )


def test_limits(write):
    with pytest.raises(accord.LimitError, match="10,000"):
        accord.fleiss_kappa(np.arange(10_001).repeat(2).reshape(-1, 2), weights="nominal")
    with pytest.raises(accord.LimitError, match="100,000"):
        accord.fleiss_kappa(np.zeros((2, 100_001), dtype=int))
    assert "2^53" in refusal(
        "analyze", write(f"item,A,B\n1,{2**53 + 1},0\n2,1,1"), "--layout", "counts"
    )
    big = 2**50
    assert accord.cohen_kappa([[3 * big, big], [big, 3 * big]], layout="table").estimate == 0.5
    assert accord.randolph_kappa([[big, 0], [big, big]], layout="counts").estimate == pytest.approx(
        0.5
    )
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", "y")
    assert "XFD" in refusal("analyze", "far.xlsx")
    with (
        zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(513):
            part.write(bytes(2**20))
    assert "unpacked" in refusal("analyze", "bomb.xlsx")


@pytest.mark.parametrize(
    "data",
    [
        [1, 2, 3],
        np.zeros((2, 2, 2)),
        [],
        5,
        None,
        np.zeros((0, 3)),
        [[np.inf, 1], [1, 1]],
        [[None, None]],
    ],
    ids=str,
)
def test_what_is_not_a_table_raises_accords_own_error(data):
    with pytest.raises(accord.AccordError):
        accord.fleiss_kappa(data)


def test_an_id_column_in_an_array_is_not_taken_for_a_rater():
    codes = synthetic.panel(100, 3)
    found = accord.fleiss_kappa(np.c_[np.arange(100, 200), codes])
    assert found.estimate == pytest.approx(peers.fleiss(codes))
    with pytest.raises(accord.AmbiguityError, match="has many values that they lack"):
        accord.fleiss_kappa(np.c_[codes, 20 + np.arange(100) % 60])
