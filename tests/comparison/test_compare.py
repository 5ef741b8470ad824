"""Comparing rounds or groups."""

import numpy as np
import polars as pl
import pytest

import accord
from benchmarks import synthetic
from tests.conftest import refusal, run_json


def test_rounds_whose_orders_conflict_are_not_weighted():
    labels = {"r1": ["lo", "mid", "hi"], "r2": ["lo", "hi", "hi"]}
    one, other = (
        pl.DataFrame(labels).cast(pl.Enum(order))
        for order in (["lo", "mid", "hi"], ["mid", "lo", "hi"])
    )
    with pytest.raises(accord.AmbiguityError, match="order"):
        accord.compare(one, other, weights="linear")


def test_a_dropped_rater_need_not_be_in_every_round(folder):
    found = accord.compare("round1.csv", "round2.csv", drop_rater="model")
    assert [each.data.raters for each in found.rounds] == [4, 4]


def rounds(ids, shift=0, raters=3):
    first, second = (
        synthetic.panel(60, raters, seed=1),
        synthetic.panel(60, raters, skill=0.85, seed=1),
    )
    return synthetic.wide(first, ids), synthetic.wide(second, ids, shift)


def test_unpaired_differences_combine_the_two_intervals_by_mover():
    earlier, later = rounds("i{}", shift=60)
    found = accord.compare(earlier, later, coefficient="fleiss").differences[0]
    a, b = accord.fleiss_kappa(earlier), accord.fleiss_kappa(later)
    low = b.estimate - a.estimate - np.hypot(b.estimate - b.ci[0], a.ci[1] - a.estimate)
    assert (found.paired, found.ci[0]) == (False, pytest.approx(low))


def test_pairing_needs_the_users_own_ids(folder):
    def compared(*studies):
        found = accord.compare(*studies, coefficient="fleiss")
        return found.differences[0], [note.code for note in found.notes]

    paired, notes = compared(*rounds("i{}"))
    unpaired, _ = compared(*rounds(None))
    assert (paired.paired, unpaired.paired, "same-items" in notes) == (True, False, True)
    assert np.ptp(paired.ci) < 0.8 * np.ptp(unpaired.ci)
    earlier, later = rounds("i{}")
    assert compared(earlier, later.reverse())[0].ci == pytest.approx(paired.ci)
    assert compared(*rounds("i{}", shift=45))[0].shared_items == 15
    assert not compared(*(each.with_row_index("row") for each in rounds(None)))[0].paired
    for name, study in (("a.json", earlier), ("b.json", later)):
        accord.analyze(study, anonymize=True, record=name)
    assert not compared("a.json", "b.json")[0].paired


def test_rounds_share_one_category_set_and_say_what_differs():
    earlier, later = (
        {"Ann": list("aabb"), "Bo": list("aaba")},
        {"Ann": list("AcBB"), "Cy": list("AcBc")},
    )
    found = accord.compare(earlier, later, earlier, coefficient="randolph")
    assert [str(each.coefficients["randolph"].exact) for each in found.rounds] == ["5/8"] * 3
    assert len(found.differences) == 3
    assert {"categories-differ", "raters-differ"} <= {note.code for note in found.notes}


def test_groups_of_one_file_can_be_compared(folder):
    found = run_json("compare", "clinical.csv", "--by", "site", "--cluster", "patient")
    assert [each["name"] for each in found["rounds"]] == ["north", "south"]
    assert "2 to" in refusal("compare", "panel.csv")
