"""Spans, instants and boxes: the figures."""

import io
import json
import pickle
from itertools import combinations, permutations
from pathlib import Path

import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import cohen_kappa_score

import accord
from benchmarks import peers, synthetic
from tests.conftest import ROOT, refusal, run, run_json

LENGTH, ITEMS, RATERS = 24, range(3), "ABC"
COLUMNS = ["item", "rater", "label", "start", "end"]
SPANS = st.lists(
    st.tuples(
        st.sampled_from(ITEMS),
        st.sampled_from(RATERS),
        st.sampled_from("xy"),
        st.integers(0, 15),
        st.integers(1, 8),
    ).map(lambda own: (*own[:4], own[3] + own[4])),
    min_size=4,
    max_size=30,
    unique=True,
)
SEEN = [(item, rater, None, None, None) for item in ITEMS for rater in RATERS]


def table(rows):
    return pl.DataFrame(rows, COLUMNS, orient="row", infer_schema_length=None)


def iou(one, other):
    shared = max(min(one[4], other[4]) - max(one[3], other[3]), 0)
    return shared / (one[4] - one[3] + other[4] - other[3] - shared)


CRITERIA = {
    "exact": lambda one, other: one[3:] == other[3:],
    "iou": lambda one, other: iou(one, other) >= 0.5,
    "any": lambda one, other: iou(one, other) > 0,
    "tolerance": lambda one, other: max(abs(one[3] - other[3]), abs(one[4] - other[4])) <= 2,
}


def f1_by_assignment(spans, fits, pairs, labelled=True):
    matched = compared = 0
    for item in ITEMS:
        for pair in pairs:
            first, second = ([s for s in spans if s[:2] == (item, who)] for who in pair)
            able = [[fits(a, b) and (a[2] == b[2] or not labelled) for b in second] for a in first]
            able = np.array(able, dtype=int).reshape(len(first), len(second))
            matched += able[linear_sum_assignment(able, maximize=True)].sum()
            compared += len(first) + len(second)
    return pytest.approx(2 * matched / compared) if compared else None


@given(SPANS)
def test_f1_is_that_of_the_best_assignment_for_every_part(spans):
    found, pairs = accord.regions(table(SEEN + spans), tolerance=2), list(combinations(RATERS, 2))
    for name, fits in CRITERIA.items():
        assert getattr(found.matching, name).f1 == f1_by_assignment(spans, fits, pairs)
        assert getattr(found.matching, name).f1_unlabelled == f1_by_assignment(
            spans, fits, pairs, False
        )
        for label, own in found.by_label.items():
            with_label = [each for each in spans if each[2] == label]
            assert getattr(own, name).f1 == f1_by_assignment(with_label, fits, pairs)
        for rater, own in found.by_rater.items():
            theirs = [pair for pair in pairs if rater in pair]
            assert getattr(own, name).f1 == f1_by_assignment(spans, fits, theirs)
        for own in found.pairs:
            assert getattr(own, name).f1 == f1_by_assignment(spans, fits, [own.raters])


def figures(found):
    parts = [found.matching, *(own for _, own in sorted(found.by_label.items()))]
    parts += [own for _, own in sorted(found.by_rater.items())]
    each = [own for part in parts for own in part.by_criterion().values()]
    kappas = [own.coefficients["fleiss"].estimate for own in found.positions.variables.values()]
    return [n for own in each for n in (own.f1, *(own.ci or ()))] + kappas


@given(SPANS, st.randoms(), st.sampled_from([0.1, 1 / 3, 7]), st.sampled_from([0, 0.7, 1000]))
def test_order_shift_and_scale_change_nothing(spans, chance, scale, shift):
    rows = SEEN + spans
    plain = accord.regions(table(rows), tolerance=2, length=LENGTH)
    chance.shuffle(rows)
    moved = table(rows).with_columns((pl.col("start", "end") + shift) * scale)
    found = accord.regions(moved, tolerance=2 * scale, length=(LENGTH + shift) * scale)
    without_kappas = slice(-len(found.by_label) if shift else None)  # a shift adds unmarked room
    assert figures(found)[without_kappas] == pytest.approx(figures(plain)[without_kappas])
    assert found.disagreement == plain.disagreement


@given(SPANS)
def test_the_kappas_over_positions_are_those_of_the_characters(spans):
    found = accord.regions(table(SEEN + spans), length=LENGTH).positions
    for label, own in found.variables.items():
        marks = np.zeros((len(ITEMS), LENGTH, len(RATERS)), dtype=int)
        for item, rater, _, start, end in (each for each in spans if each[2] == label):
            marks[item, start:end, RATERS.index(rater)] = 1
        marks = marks.reshape(-1, len(RATERS))
        assume(marks.any(0).sum() > 1)
        assert own.coefficients["fleiss"] == pytest.approx(peers.fleiss(marks))
        assert own.coefficients["krippendorff"] == pytest.approx(peers.alpha(marks, 2))
        assert own.coefficients["light"] == pytest.approx(peers.light(marks))
        by_character = accord.fleiss_kappa(marks, cluster=np.repeat(ITEMS, LENGTH), layout="wide")
        assert own.coefficients["fleiss"].ci == pytest.approx(by_character.ci)


def test_in_a_crowd_only_those_who_saw_an_item_count():
    frame = synthetic.spans(40).with_columns(
        pl.format("{}-{}", "rater", pl.col("item") % 7).alias("rater")
    )
    found, label = accord.regions(frame, unmarked="unseen"), synthetic.WORDS[0]
    counts = []
    for _, own in frame.group_by("item"):
        marks = np.zeros((own["length"][0], own["rater"].n_unique()))
        for _, rater, _, start, end, _ in own.filter(label=label).iter_rows():
            marks[start:end, sorted(set(own["rater"])).index(rater)] = 1
        counts += [np.c_[(1 - marks).sum(1), marks.sum(1)]] * (marks.shape[1] > 1)
    alpha = krippendorff.alpha(
        value_counts=np.vstack(counts).astype(int), level_of_measurement="nominal"
    )
    assert found.positions.variables[label].coefficients["krippendorff"] == pytest.approx(alpha)


def test_time_is_weighed_by_its_length():
    rows = [(1, "A", "x", 0.5, 2.25), (1, "B", "x", 1.0, 3.5)]
    quarters = [[2 <= n < 9 for n in range(40)], [4 <= n < 14 for n in range(40)]]
    found = accord.regions(table(rows), length=10).positions.variables["x"]
    assert found.coefficients["cohen"] == pytest.approx(cohen_kappa_score(*quarters))


def test_each_disagreement_is_of_one_kind():
    first = [(1, "A", "x", n, n + 5) for n in (0, 10, 20, 30)]
    second = [
        (1, "B", "x", 0, 5),
        (1, "B", "x", 11, 15),
        (1, "B", "y", 20, 25),
        (1, "B", "x", 0, 5),
    ]
    found = accord.regions(table(first + second))
    assert list(vars(found.disagreement).values()) == pytest.approx([2 / 7, 2 / 7, 2 / 7, 1 / 7])
    assert found.matching.exact.ci is None
    assert "two or more items" in found.matching.exact.reason


def test_a_greedy_choice_would_lose_a_match():
    rows = [("A", 10.0), ("A", 12.0), ("B", 11.0), ("B", 8.5)]
    for own in permutations(rows):
        events = pl.DataFrame(own, ["observer", "time"], orient="row")
        assert accord.regions(events, tolerance=1.5).matching.tolerance.f1 == 1


def test_one_long_recording_is_matched_without_its_square():
    times = np.arange(50_000) * 1.0
    events = pl.DataFrame(
        {"observer": np.repeat(["A", "B"], 50_000), "time": np.r_[times, times + 1.5]}
    )
    assert accord.regions(events, tolerance=1).matching.tolerance.f1 == pytest.approx(0.99998)


def test_a_threshold_holds_f1_or_each_labels_kappa(folder):
    found = run_json("regions", "entities.jsonl")
    lower = found["matching"]["exact"]["ci"][0]
    for margin, status in ((-0.001, 0), (0.001, 1)):
        assert (
            run("regions", "entities.jsonl", "--fail-under", f"f1={lower + margin}").exit_code
            == status
        )
    assert (
        "not met in 3 of 3"
        in run("regions", "entities.jsonl", "--fail-under", "fleiss=0.99").stdout
    )
    assert "takes 'f1'" in refusal("regions", "entities.jsonl", "--fail-under", "tolerance=0.5")
    assert "accord regions" in refusal("analyze", "panel.csv", "--fail-under", "f1=0.5")


def test_a_record_verifies_and_shows_a_moved_bound(folder):
    found = accord.regions("entities.jsonl", record=True)
    assert accord.verify(io.BytesIO(found.record), source="entities.jsonl").verified
    content = json.loads(found.record)
    content["regions"]["items"][0]["marks"]["annotator_1"] = []
    problems = accord.verify(io.BytesIO(json.dumps(content).encode())).problems
    assert any(each.startswith("matching.exact.f1") for each in problems)
    assert accord.verify(ROOT / "tests" / "fixtures" / "format-2" / "regions.json").verified
    Path("record.json").write_bytes(found.record)
    assert "not amended or compared" in refusal("compare", "record.json", "record.json")
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()


def test_anonymized_outputs_hold_no_text_and_no_name(folder):
    plain, hidden = (
        accord.regions("entities.jsonl", anonymize=own, record=True) for own in (False, True)
    )
    assert hidden.matching == plain.matching
    assert b"<mark>" in plain.render(".html")
    for content in (hidden.record, *map(hidden.render, (".json", ".html", ".md"))):
        assert not [own for own in (b"annotator_", b"entities", b"Council") if own in content]


def test_a_text_stays_text_in_the_page():
    rows = [(1, "A", "<b>", 0, 8), (1, "B", "<b>", 0, 3)]
    page = accord.regions(
        table(rows).with_columns(text=pl.lit("<script>alert(1)</script>"))
    ).render(".html")
    assert b"<mark>&lt;script&gt; <small>&lt;b&gt;</small></mark>" in page
