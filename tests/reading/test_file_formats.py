"""Each file format and container, at small and large sizes, gives the same study."""

import gc
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlwt

import accord
from accord.reading.assemble import ids, scan
from accord.reading.assemble.vocabulary import Vocabulary
from accord.reading.formats import delimited
from benchmarks import peers, synthetic
from tests.conftest import refusal, run, run_json
from tests.studies.panel_study import is_panel, panel, panel_frame


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Ratings")
    for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


VALUE_LABELS = {name: {1: "mild", 2: "severe"} for name in ("Ann", "Bo", "Cy")}
WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "xls": write_xls,
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": lambda frame, path: pyreadstat.write_sav(
        frame, path, variable_value_labels=VALUE_LABELS
    ),
    "dta": lambda frame, path: pyreadstat.write_dta(
        frame, path, variable_value_labels={"Ann": VALUE_LABELS["Ann"]}
    ),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    **{
        f"{shape}.json": lambda frame, path, shape=shape: frame.to_json(
            path, orient=shape, indent=1
        )
        for shape in ("records", "columns", "split", "values", "table")
    },
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_is_known_by_its_content(folder, suffix):
    WRITERS[suffix](panel_frame(), f"study.{suffix}")
    assert is_panel((folder / f"study.{suffix}").rename("misnamed.csv"))


def test_value_labels_name_the_categories_and_their_codes_give_the_distances(folder):
    codes = pd.DataFrame(synthetic.panel(30, 2, 3) ** 2 + 1, columns=["r1", "r2"])
    labels = {1: "none", 2: "mild", 5: "dire", 9: "refused"}
    pyreadstat.write_sav(codes, "study.sav", variable_value_labels=dict.fromkeys(codes, labels))
    found = run_json("analyze", "study.sav", "--weights", "quadratic")
    assert found["data"]["categories"] == ["none", "mild", "dire"]
    expected = peers.krippendorff.alpha(codes.T.to_numpy(), level_of_measurement="interval")
    assert found["coefficients"]["krippendorff"]["estimate"] == pytest.approx(expected)


def test_several_filled_sheets_need_a_choice(folder):
    with pd.ExcelWriter("book.xlsx") as book:
        panel_frame().head(5).to_excel(book, sheet_name="Pilot", index=False)
        panel_frame().to_excel(book, sheet_name="Main", index=False)
    assert all(word in refusal("analyze", "book.xlsx") for word in ("Pilot", "Main", "--sheet"))
    assert is_panel("book.xlsx", sheet="main")


def test_standard_input(folder):
    done = run("analyze", "-", "--json", stdin=panel())
    assert json.loads(done.stdout)["coefficients"]["fleiss"]["exact"] == "11/20"


def test_a_glob_of_parts_is_one_table_and_is_checked_as_one(write):
    header, *rows = panel().splitlines()
    write("\n".join([header, *rows[:5]]), "part-1.csv")
    write("\n".join([header, *rows[5:]]), "part-2.csv")
    assert is_panel("part-*.csv")
    write("\n".join([header, rows[0]]), "part-3.csv")
    assert "row 2 of 'part-3.csv'" in refusal("analyze", "part-*.csv")


def test_a_large_file_is_read_as_a_small_one_is(write):
    codes = synthetic.panel(9000, 2)
    rows = [f'i{n}, "x{a}", x{b},' for n, (a, b) in enumerate(codes)]
    assert accord.fleiss_kappa(
        write("\n".join(["item,Ann,Bo,Bemerkung", *rows]))
    ).estimate == pytest.approx(peers.fleiss(codes))
    late = write("\n".join(["item,Ann,Bo,Bemerkung", *rows]) + "check")
    assert accord.read(late).raters == ("Ann", "Bo")


def test_pandas_indexes_and_ordered_categoricals():
    frame = panel_frame()
    assert is_panel(frame.set_index("item"))
    assert is_panel(frame.set_index("item").T.rename_axis("rater"))
    assert accord.cohen_kappa(pd.crosstab(frame.Bo, frame.Cy, margins=True)).exact == Fraction(1, 3)
    grades = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    first, second = (
        pd.Series(each, dtype=grades)
        for each in (["low", "mid", "high", "low"], ["mid", "mid", "high", "low"])
    )
    assert accord.cohen_kappa(first, second, weights="linear").exact == Fraction(
        5, 7
    )  # 1 - (1/8) / (7/16)
    with pytest.raises(accord.InputError, match="indexes"):
        accord.cohen_kappa(first.set_axis(list("abcd")), second.set_axis(list("dcba")))


def test_lists_in_cells_are_sets_of_labels():
    # The study of cases/diagnostics/sets.csv; NLTK gives 0.3976190476.
    rows = [["x", "x", "xy"], ["xy", "yx", "yz"], ["z", "z", "z"], ["xyz", "xy", "y"]]
    frame = pd.DataFrame([[list(cell) for cell in row] for row in rows], columns=["r1", "r2", "r3"])
    for data in (frame, pl.from_pandas(frame)):
        assert accord.krippendorff_alpha(data, weights="masi").estimate == pytest.approx(
            0.3976190476
        )
    assert "no defensible" in accord.randolph_kappa(frame).reason


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")]
)
def test_a_file_read_in_many_blocks(write, monkeypatch, encoding, line_end):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 50_000)
    monkeypatch.setattr(ids, "_KEPT_BYTES", 1)
    codes = synthetic.panel(20_000, 3, 3, skill=0.9)
    codes[-1] = 0, 4, 5
    rows = [f'i{n},"a\nb, {n}",x{a},x{b},x{c}' for n, (a, b, c) in enumerate(codes)]
    text = line_end.join(["Title", "item,notes,r1,r2,r3", *rows, "Total,,1,2,3"])
    result = accord.analyze(write(text.encode(encoding)))
    assert result.coefficients["fleiss"].estimate == pytest.approx(peers.fleiss(codes))
    assert result.items.row(-1)[:3] == ("i19999", 3, 0)
    assert "Row 15003 " in refusal(
        "analyze", write(text.replace("i15000,", "i15000,,").encode(encoding))
    )
    assert "row 8 and row 15003" in refusal(
        "analyze", write(text.replace("i15000,", "i5,").encode(encoding))
    )


def test_long_ratings_whose_hashes_share_their_high_bits_stay_apart(monkeypatch):
    crowd = synthetic.crowd(500, 40, shuffled=True, ids="{}")
    monkeypatch.setattr(scan, "hash_ids", lambda ids, **_: ids.cast(pl.UInt64).to_numpy() + 1)
    expected = peers.inter_rater.fleiss_kappa(peers.counts_of_long(crowd.to_pandas()))
    assert accord.fleiss_kappa(crowd).estimate == pytest.approx(expected)


def test_reading_leaves_the_garbage_collector_on(write):
    with pytest.raises(accord.InputError):
        accord.analyze(write('{"cut": [', "cut.json"))
    assert gc.isenabled()


@pytest.mark.parametrize("distinct", [3, 300, 6000, 70_000])
@pytest.mark.parametrize("rows", [12_000, 90_000])
def test_long_columns_of_text_keep_every_spelling(distinct, rows):
    rng, vocabulary = np.random.default_rng(distinct), Vocabulary()
    texts = pl.Series([None, "", *(f"label {n}" for n in range(distinct))])
    for known in (3, len(texts), len(texts)):
        column = texts.gather(rng.integers(known, size=rows))
        codes = vocabulary.encode(column)
        assert pl.Series(vocabulary.spellings()).gather(codes).equals(column.fill_null(""))
