"""One study gives one reading, whatever its container, its size and the order of its rows."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter
from sklearn.metrics import cohen_kappa_score

import accord
from accord.options import shell
from benchmarks import peers, synthetic
from tests.conftest import refusal, run_json
from tests.studies.study_shapes import NAMES, long, wide

pytestmark = pytest.mark.filterwarnings("ignore::accord.ColumnLeftOutWarning")
SIZES = [40, 3000]


def saved(frame, write):
    write(frame)
    return "study.file"


CONTAINERS = {
    "Polars": lambda frame: frame,
    "lazy": pl.DataFrame.lazy,
    "pandas": pl.DataFrame.to_pandas,
    "PyArrow": lambda frame: pa.table(frame),
    "dict": lambda frame: frame.to_dict(as_series=False),
    "records": pl.DataFrame.to_dicts,
    "CSV": lambda frame: saved(frame, lambda f: f.write_csv("study.file")),
    "Parquet": lambda frame: saved(frame, lambda f: f.write_parquet("study.file")),
    "JSON Lines": lambda frame: saved(frame, lambda f: f.write_ndjson("study.file")),
}


def with_ward(frame):
    return frame.with_columns(Station=pl.format("s{}", pl.col("Fall").str.slice(-1)))


SHAPES = {
    "wide": lambda codes: with_ward(wide(codes)),
    "sorted by label": lambda codes: wide(codes).sort(NAMES),
    "sorted by rater": lambda codes: with_ward(long(codes)),
    "shuffled": lambda codes: with_ward(long(codes)).sample(fraction=1, shuffle=True, seed=0),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("items", SIZES)
@pytest.mark.parametrize("shape", SHAPES)
def test_one_study_gives_one_reading(folder, shape, items, container):
    codes = synthetic.panel(items, 3)
    result = accord.analyze(CONTAINERS[container](SHAPES[shape](codes)))
    assert sorted(result.ratings.raters) == sorted(NAMES)
    assert result.estimate("fleiss").estimate == pytest.approx(peers.fleiss(codes))


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("items", SIZES)
def test_one_doubt_gives_one_question(folder, items, container):
    smoker = synthetic.words(np.random.default_rng(1).integers(4, size=items))
    with pytest.raises(accord.AmbiguityError) as raised:
        accord.analyze(
            CONTAINERS[container](wide(synthetic.panel(items, 3)).with_columns(Fach=smoker))
        )
    assert [each.options for each in raised.value.readings[:2]] == [
        {"raters": [*NAMES, "Fach"]},
        {"raters": NAMES},
    ]


def bare_forms(numbers):
    np.savetxt("bare.csv", numbers, "%d", ",")
    frames = pd.DataFrame(numbers), pl.DataFrame(numbers), pl.DataFrame(numbers).lazy()
    return [numbers, numbers.tolist(), numbers.astype(str), "bare.csv", *frames]


@pytest.mark.parametrize("items", SIZES)
def test_numbers_with_no_headings_give_one_reading(folder, items):
    codes = synthetic.panel(items, 3)
    item, rater = np.divmod(np.arange(codes.size), 3)
    for numbers in (codes, np.c_[np.arange(items) + 1, codes], np.c_[item, rater, codes.ravel()]):
        for data in bare_forms(numbers):
            assert accord.fleiss_kappa(data).estimate == pytest.approx(peers.fleiss(codes))
    for numbers, option in ((synthetic.counts(codes), "layout"), (codes[:40].T, "transpose")):
        for data in bare_forms(numbers):
            with pytest.raises(accord.AmbiguityError) as raised:
                accord.fleiss_kappa(data)
            assert option in raised.value.readings[0].options


def test_a_rater_who_starts_late_counts(write):
    codes = synthetic.panel(3000, 3)
    codes[:2500, 2] = -1
    study = accord.read(write(wide(codes).write_csv()))
    assert (study.raters, study.table().height) == (tuple(NAMES), 6500)


def test_true_and_one_are_one_label():
    truth, scores = (
        np.array([0, 1, 1, 0, 1, 0, 0, 1]),
        np.array([0.1, 0.9, 0.8, 0.3, 0.4, 0.2, 0, 1]),
    )
    expected = cohen_kappa_score(truth, scores > 0.5)
    for kind in (np.asarray, list, pd.Series, pl.Series):
        assert accord.cohen_kappa(kind(truth), kind(scores > 0.5)).estimate == pytest.approx(
            expected
        )
    found = accord.cohen_kappa(truth, scores > 0.5, categories=[False, True])
    assert found.estimate == pytest.approx(expected)


@pytest.mark.parametrize("container", ["Polars", "lazy", "CSV"])
@pytest.mark.parametrize("items", [40, 60_000])
def test_ids_spelled_three_ways_are_one_item(folder, items, container):
    codes, number = synthetic.panel(items, 3), pl.int_range(pl.len()).over("Person").cast(pl.String)
    spelled = (
        pl.when(Person="Anna").then(number.str.zfill(6)).when(Person="Max").then(number + ".0")
    ).otherwise(number)
    frame = long(codes).with_columns(Fall=spelled)
    found = accord.fleiss_kappa(CONTAINERS[container](frame))
    assert found.estimate == pytest.approx(peers.fleiss(codes))


@pytest.mark.parametrize(
    "weights", [("1,200", "2.5", "30"), ("1.200", "2,5", "30"), ("1 200", "2.5", "30")]
)
def test_thousands_in_item_weights(write, weights):
    rows = [
        f"{n};{labels};{w}"
        for n, labels, w in zip("abc", ("x;x", "x;y", "y;y"), weights, strict=True)
    ]
    found = accord.percent_agreement(write("\n".join(["item;r1;r2;w", *rows])), item_weight="w")
    assert found.estimate == pytest.approx(1230 / 1232.5)


def test_a_mark_that_may_be_either_is_asked_about(write):
    name = write("item;r1;r2;w\na;x;x;1.200\nb;x;y;800")
    assert shell.join(["--decimal", ","]) in refusal("analyze", name, "--item-weight", "w")
    assert accord.percent_agreement(name, item_weight="w", decimal=",").estimate == 0.6
    scores = write("item;r1;r2\na;1.200;1.250\nb;950;990\nc;700;640")
    expected = accord.icc([[1200, 1250], [950, 990], [700, 640]], layout="wide")["icc2"].estimate
    assert "--decimal" in refusal("analyze", scores, "--coefficient", "icc")
    assert accord.icc(scores, decimal=",")["icc2"].estimate == expected


@pytest.mark.parametrize("items", [12, 5000])
@pytest.mark.parametrize("closed", [False, True])
def test_a_stray_quotation_mark_never_swallows_rows(write, items, closed):
    rows = [f"{n}\tremark {n} on it\t{'xy'[n % 2]}\t{'xy'[n % 2]}" for n in range(items)]
    rows[-6] = rows[-6].replace("remark", '"remark')
    rows[-2] = rows[-2].replace(" it", ' 90"' if closed else " it")
    name = write("\n".join(["item\ttext\tr1\tr2", *rows]))
    assert "--no-quotes" in refusal("analyze", name)
    assert run_json("analyze", name, "--no-quotes")["data"]["items"] == items


def test_files_matched_by_row_must_be_alike(write):
    rows = [f"sentence {n},{'xy'[n % 2]}" for n in range(9)]
    first = write("\n".join(["text,label", *rows]), "ann.csv")
    for other, words in ((rows[1:], "8 rows"), (rows[::-1], "another order")):
        second = write("\n".join(["text,label", *other]), "bo.csv")
        assert words in refusal("analyze", first, second, "--match-rows")
    bare = [write("label\nx\ny\nx\n", name) for name in ("a.csv", "b.csv")]
    assert "--match-rows" in refusal("analyze", *bare)
    assert run_json("analyze", *bare, "--match-rows")["data"]["items"] == 3


def test_lists_of_ratings_keep_their_raters_names(write):
    codes = synthetic.panel(30, 3).tolist()
    people = [[{"by": who, "label": x} for who, x in zip(NAMES, row, strict=True)] for row in codes]
    for records in (
        [{"id": n, "votes": own} for n, own in enumerate(people)],
        [{"id": n, "annotators": NAMES, "labels": row} for n, row in enumerate(codes)],
    ):
        result = accord.analyze(write(json.dumps(records), "study.json"))
        assert result.ratings.raters == tuple(NAMES)
        assert result.estimate("fleiss").estimate == pytest.approx(peers.fleiss(np.array(codes)))


def test_merged_cells_fill_their_range_and_hidden_sheets_are_passed_over(folder):
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet, lists = book.add_worksheet("Ratings"), book.add_worksheet("Lists")
        lists.write_column(0, 0, ["x", "y"])
        lists.hide()
        sheet.merge_range("B1:D1", "Round 1")
        sheet.write_row(1, 1, ["item", "rater", "label"])
        for n, labels in enumerate(["xx", "yy", "xy"]):
            sheet.merge_range(2 + 2 * n, 1, 3 + 2 * n, 1, f"i{n}")
            sheet.write_column(2 + 2 * n, 2, ["ann", "bo"])
            sheet.write_column(2 + 2 * n, 3, list(labels))
    assert accord.fleiss_kappa("book.xlsx").exact == Fraction(1, 3)


def test_spss_columns_that_are_coded_apart_match_by_label(folder):
    frame = pd.DataFrame({"r1": [1, 2, 1], "r2": [2, 1, 1]})
    labels = {"r1": {1: "yes", 2: "no"}, "r2": {1: "no", 2: "yes"}}
    pyreadstat.write_sav(frame, "study.sav", variable_value_labels=labels)
    assert accord.fleiss_kappa("study.sav").exact == Fraction(1, 3)
