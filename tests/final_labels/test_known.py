"""Known labels and decisions, as Dawid and Skene's method learns from them."""

from functools import partial

import numpy as np
import polars as pl
import pytest

import accord
from accord.final_labels.dawid_skene import DawidSkene, gain_from_one_more

# One worker is always right. Two others share a habit, and give the same label at random.
TRUTH = np.array(["a", "b"] * 50)
HABIT = np.array(["a", "a", "b", "b"] * 25)
CROWD = pl.DataFrame({"item": range(100), "careful": TRUTH, "one": HABIT, "other": HABIT})
KNOWN = {item: str(TRUTH[item]) for item in range(80)}
consensus = partial(accord.consensus, CROWD, raters=["careful", "one", "other"])


@pytest.mark.parametrize("keyword", ["known", "decisions"])
def test_certain_labels_expose_a_shared_habit(keyword):
    assert consensus(method="dawid-skene").labels["label"].to_list() == list(HABIT)
    final = consensus(method="dawid-skene", **{keyword: KNOWN})
    assert final.labels["label"].to_list() == list(TRUTH)
    assert list(final.by_rater)[-1] == "careful"
    assert final.labels["decided_by"][0] == {"known": "known", "decisions": "decision"}[keyword]
    assert final.reference is None


def test_a_reference_only_scores():
    final = consensus(method="dawid-skene", reference=KNOWN)
    assert final.reference.accuracy == 0.5


def test_a_decision_against_a_known_label_is_refused():
    with pytest.raises(accord.InputError, match="known to be 'a', but was decided as 'b'"):
        consensus(known=KNOWN, decisions={0: "b"})
    with pytest.raises(accord.InputError, match="No rater gave the known label 'c'"):
        consensus(known=KNOWN | {0: "c"})


def test_one_more_rating_helps_only_where_it_could_change_the_label():
    right_four_times_in_five = np.array([[[8.0, 2], [2, 8]]])
    model = DawidSkene(
        np.array([[0.5, 0.5], [0.7, 0.3], [0.9, 0.1]]), right_four_times_in_five, True
    )
    assert gain_from_one_more(model) == pytest.approx([0.3, 0.1, 0])


def test_the_tied_item_is_the_first_to_rate_again():
    rows = [(n, *"ab"[n % 2] * 3) for n in range(30)] + [(30, "a", "b", None)]
    crowd = pl.DataFrame(rows, ["item", "r1", "r2", "r3"], orient="row")
    assert accord.consensus(crowd).rate_next[0].item == "30"
    assert accord.consensus(crowd, decisions={30: "a"}).rate_next is None


def test_known_labels_of_other_items_are_counted():
    notes = consensus(known=KNOWN | {500: "a", 501: "b"}).notes
    assert any("2 labels given beside the ratings matched no" in note.message for note in notes)
