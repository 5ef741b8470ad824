"""Tables that look like another layout are read rightly, or asked about."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import accord
from benchmarks import peers, synthetic
from tests.conftest import refusal
from tests.studies.study_shapes import NAMES, long

pytestmark = pytest.mark.filterwarnings("ignore::accord.ColumnLeftOutWarning")


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
def test_a_column_that_marks_agreement_is_told_from_two_raters_with_two_labels(order):
    codes = synthetic.panel(60, 2, 2)
    frame = pd.DataFrame({"Ana": codes[:, 0], "Luz": codes[:, 1], "Acuerdo": 1 - np.ptp(codes, 1)})
    assert accord.read(frame.iloc[:, order]).raters == ("Ana", "Luz")


@pytest.mark.parametrize("running", ["No.", "ID", ""])
def test_files_are_joined_on_their_ids_not_on_a_running_number(write, running):
    codes, files = synthetic.panel(40, 3), []
    for name, labels in zip(NAMES, codes.T, strict=True):
        order = np.random.default_rng(len(files)).permutation(40)
        rows = [f"{n},p{item},x{labels[item]}" for n, item in enumerate(order, 1)]
        files.append(write("\n".join([f"{running},Patient,grade", *rows]), f"{name}.csv"))
    assert accord.fleiss_kappa(files).estimate == pytest.approx(peers.fleiss(codes))


@pytest.mark.parametrize("grouped", ["1,200", "1.200", "1 200"])
def test_a_label_with_and_without_a_mark_for_thousands_is_one(write, grouped):
    name = write(f"item;r1;r2\na;{grouped};1200\nb;800;800\nc;{grouped};800")
    assert accord.fleiss_kappa(name).exact == Fraction(1, 3)


def test_series_with_one_index_in_two_orders_are_refused():
    first = pd.Series(["x", "y", "x", "y"])
    with pytest.raises(accord.InputError, match="indexes"):
        accord.cohen_kappa(first, first[::-1])


def test_lists_that_pandas_wrote_to_csv_are_ratings(folder):
    codes = synthetic.panel(30, 3)
    pd.DataFrame({"labels": [list(synthetic.words(row)) for row in codes]}).to_csv("lists.csv")
    assert accord.fleiss_kappa("lists.csv").estimate == pytest.approx(peers.fleiss(codes))


def test_a_cross_tables_last_category_is_no_footer_whatever_it_is_called(write):
    name = write(",Disagree,Neutral,Agree\nDisagree,4,1,0\nNeutral,1,4,0\nAgree,0,0,10")
    assert accord.percent_agreement(name).exact == Fraction(18, 20)


def test_items_are_never_taken_for_raters_where_there_are_as_many_of_each():
    codes = synthetic.panel(20, 20)
    rater, item = np.divmod(np.arange(400), 20)
    frame = pd.DataFrame({"name": rater, "Fall": item, "Urteil": codes[item, rater]})
    with pytest.raises(accord.AmbiguityError, match="What names the item") as asked:
        accord.fleiss_kappa(frame)
    found = accord.fleiss_kappa(frame, **asked.value.readings[1].options)
    assert found.estimate == pytest.approx(peers.fleiss(codes))


def test_counts_beside_an_age_and_uneven_counts_are_never_taken_for_ratings():
    counts = synthetic.counts(synthetic.panel(40, 4))
    frame = pd.DataFrame(counts, columns=["ausente", "leve", "moderado", "grave"])
    aged = frame.assign(idade=18 + np.arange(40) * 7 % 60)
    found = accord.fleiss_kappa(aged, layout="counts")
    assert found.estimate == pytest.approx(peers.inter_rater.fleiss_kappa(counts))
    for data in (aged, frame.clip(upper=2).assign(idade=aged.idade), frame.clip(upper=2)):
        with pytest.raises(accord.AmbiguityError, match="counts"):
            accord.fleiss_kappa(data)


def test_a_row_pasted_twice_does_not_hide_the_long_layout(write):
    frame = long(synthetic.panel(8, 3))
    assert "twice" in refusal("analyze", write(pl.concat([frame, frame[:2]]).write_csv()))


def test_only_a_reference_is_keyed_by_item(folder):
    with pytest.raises(accord.OptionError, match="for each row"):
        accord.analyze(pd.read_csv("panel.csv"), cluster={1: "A"})


def test_names_in_the_slots_of_a_tiny_table_are_no_variable(write):
    rows = ["41,Bo,low,Anna,low", "q9,Bo,mid,Anna,mid", "7,Bo,low,Anna,high"]
    table = "\n".join(["id,who_0,label_0,who_1,label_1", *rows])
    with pytest.raises(accord.AmbiguityError) as asked:
        accord.read(write(table))
    (stacked,) = [offer for offer in asked.value.readings if "stack" in offer.options]
    study = accord.read("ratings.csv", **stacked.options)
    assert (set(study.raters), study.table().height) == ({"Anna", "Bo"}, 6)


def test_an_unheaded_column_that_rises_with_the_grades_and_never_matches_is_asked_about(write):
    rows = [f"e{n},{n % 4 + 2},{n % 4 + 1},{n % 4 + 1 + (n % 11 == 0)}" for n in range(60)]
    with pytest.raises(accord.AmbiguityError, match=r"'column 2'.*no more than by chance"):
        accord.analyze(write("\n".join(rows)), header=False)


def test_cross_tables_side_by_side_are_not_taken_for_ratings(write):
    text = ",mild.north,severe.north,mild.south,severe.south\nmild,30,4,21,3\nsevere,5,12,2,9\n"
    with pytest.raises(accord.AmbiguityError, match="cross-table"):
        accord.analyze(write(text))
