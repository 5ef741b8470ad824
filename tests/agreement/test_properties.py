"""What must not matter to a result, and what must always hold of it."""

import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import accord

LABELS = ["a", "b", "c", "d"]
POOLED = ["percent", "randolph", "fleiss", "gwet", "krippendorff"]
WEIGHTS = st.sampled_from(["nominal", "linear", "quadratic", "ordinal", "ratio", "bipolar"])


@st.composite
def studies(draw, gaps=True):
    cell = st.sampled_from(LABELS[: draw(st.integers(1, 4))] * 2 + [None] * gaps)
    raters = draw(st.integers(2, 5))
    rows = draw(st.lists(st.lists(cell, min_size=raters, max_size=raters), min_size=1, max_size=14))
    assume(any(sum(label is not None for label in row) > 1 for row in rows))
    return rows


def figures(data, names=None, **options):
    options = {"categories": LABELS, "min_overlap": 1} | options
    found = accord.analyze(data, **options).coefficients
    return {
        f"{name} {part}": value
        for name in names or found
        for part, value in enumerate(
            [found[name].estimate, found[name].se, *(found[name].ci or ())]
        )
    }


def same(one, other):
    return one == pytest.approx(other, abs=1e-7, nan_ok=True)


def columns(rows):
    return {f"r{n + 1}": list(column) for n, column in enumerate(zip(*rows, strict=True))}


@given(studies(), WEIGHTS, st.randoms())
def test_the_order_of_items_and_raters_does_not_matter(rows, weights, random):
    order = random.sample(range(len(rows[0])), len(rows[0]))
    shuffled = [[row[n] for n in order] for row in random.sample(rows, len(rows))]
    assert same(figures(shuffled, weights=weights), figures(rows, weights=weights))


@given(studies(), st.permutations(["w", "x y", "Z", "7"]))
def test_renaming_labels_does_not_matter(rows, names):
    renamed = [[label and names[LABELS.index(label)] for label in row] for row in rows]
    assert same(figures(renamed, categories=sorted(names)), figures(rows))


@given(studies(), WEIGHTS, st.sampled_from(["drop", "margins"]), st.randoms())
def test_the_layout_does_not_matter(rows, weights, singles, random):
    options = {"weights": weights, "single_ratings": singles}
    wide = figures(rows, **options)
    long = [
        [item, rater, label] for item, row in enumerate(rows) for rater, label in enumerate(row)
    ]
    random.shuffle(long)
    assert same(figures(long, layout="long", **options), wide)
    assert same(figures(list(columns(rows).values()), transpose=True, **options), wide)
    counts = [[row.count(label) for label in LABELS] for row in rows]
    assert same(figures(counts, layout="counts", **options), figures(rows, POOLED, **options))


@given(studies(gaps=False), WEIGHTS)
def test_a_cross_table_gives_what_its_ratings_give(rows, weights):
    pairs = [row[:2] for row in rows]
    table = [[pairs.count([first, second]) for second in LABELS] for first in LABELS]
    assert same(figures(table, layout="table", weights=weights), figures(pairs, weights=weights))


@pytest.mark.parametrize(
    "container",
    [
        dict,
        pd.DataFrame,
        lambda data: pd.DataFrame(data, dtype=object),
        lambda data: pd.DataFrame(data).astype("category"),
        lambda data: pl.DataFrame(data, dict.fromkeys(data, pl.String)),
        lambda data: pl.DataFrame(data, dict.fromkeys(data, pl.Categorical)),
        lambda data: pl.DataFrame(data, dict.fromkeys(data, pl.Enum(LABELS))),
        lambda data: pl.LazyFrame(data, dict.fromkeys(data, pl.String)),
        pa.table,
        lambda data: np.array(list(data.values()), dtype=object).T,
        lambda data: pd.DataFrame(data).to_dict("records"),
    ],
)
@given(rows=studies())
def test_the_container_does_not_matter(container, rows):
    assert same(figures(container(columns(rows))), figures(rows))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, -2), (0.5, 0), (1000, 5), (1, 250)])
@given(rows=studies())
def test_numbers_give_what_words_give(scale, shift, rows):
    values = [code * scale + shift for code in range(4)]
    numbers = np.array([[values[LABELS.index(x)] if x else np.nan for x in row] for row in rows])
    forms = [
        numbers,
        numbers.tolist(),
        np.ma.masked_invalid(numbers),
        pd.DataFrame(numbers).add_prefix("r"),
    ]
    if not np.isnan(numbers).any() and scale >= 1:
        forms.append(numbers.astype(int))
    for form in forms:
        assert same(
            figures(form, categories=values, layout="wide", weights="linear"),
            figures(rows, weights="linear"),
        )


@given(
    studies(), WEIGHTS, st.sampled_from(["drop", "margins"]), st.sampled_from(["equal", "items"])
)
def test_fractions_and_floats_agree(rows, weights, singles, pair_weighting):
    options = {"weights": weights, "single_ratings": singles, "pair_weighting": pair_weighting}
    for found in accord.analyze(
        rows, categories=LABELS, min_overlap=1, **options
    ).coefficients.values():
        assert (found.exact is None) == math.isnan(found.estimate) == (found.reason is not None)
        if found.exact is not None:
            assert float(found.exact) == pytest.approx(found.estimate, abs=1e-12)


@given(studies(gaps=False))
def test_randolph_and_conger_are_never_below_fleiss(rows):
    found = accord.analyze(rows, categories=LABELS).coefficients
    assume(found["fleiss"].exact is not None)
    assert found["randolph"].exact >= found["fleiss"].exact
    assert found["conger"].exact >= found["fleiss"].exact


@given(studies(), WEIGHTS, st.sampled_from([0.5, 0.95]))
def test_an_interval_holds_its_estimate_and_matches_its_p_value(rows, weights, level):
    result = accord.analyze(rows, categories=LABELS, weights=weights, confidence_level=level)
    for found in (each for each in result.coefficients.values() if each.ci):
        low, high = found.ci
        assert low - 1e-12 <= found.estimate <= high + 1e-12
        assert low < high <= 1 + 1e-12
        if abs(found.estimate) > 1e-9 and found.name != "percent":
            assert (found.p_value < 1 - level) == (not low <= 0 <= high)


@given(studies(), WEIGHTS, st.sampled_from(["drop", "margins"]))
def test_every_study_gives_strict_json_and_a_report(rows, weights, singles):
    result = accord.analyze(rows, categories=LABELS, weights=weights, single_ratings=singles)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["schema"] == 1
    assert b"Randolph" in result.render(".md")


@given(studies(gaps=False), st.sampled_from([1e-200, 0.1, 7, 1e200]), st.randoms())
def test_item_weights_act_as_repeats_and_their_scale_does_not_matter(rows, factor, random):
    weights = [random.randint(1, 3) for _ in rows]
    weighted = figures(rows, item_weight=weights)
    assert same(figures(rows, item_weight=[factor * each for each in weights]), weighted)
    repeated = figures(
        [row for row, times in zip(rows, weights, strict=True) for _ in range(times)]
    )
    for name in ("randolph", "fleiss", "gwet", "conger", "light"):
        assert same(weighted[f"{name} 0"], repeated[f"{name} 0"])


@pytest.mark.parametrize(
    ("items", "raters", "size"), [(3000, 3, 3), (2000, 12, 3), (600, 4, 300), (700, 60, 40)]
)
@pytest.mark.parametrize("weights", ["nominal", "quadratic"])
def test_counted_and_sparse_forms_give_what_plain_rows_give(items, raters, size, weights):
    rng = np.random.default_rng(items)
    codes = np.where(
        rng.random((items, raters)) < 0.6,
        rng.integers(size, size=(items, 1)),
        rng.integers(size, size=(items, raters)),
    )
    grid = np.where(rng.random(codes.shape) < (0.9 if raters > 50 else 0.1), np.nan, codes)
    item, rater = np.nonzero(~np.isnan(grid))
    long = pl.DataFrame({"item": item, "rater": rater, "label": codes[item, rater]}).sample(
        fraction=1, shuffle=True, seed=1
    )
    options = {"categories": range(size), "weights": weights}
    assert same(figures(long, **options), figures(grid, layout="wide", **options))
    wide_raters, long_raters = (
        accord.analyze(grid, layout="wide", **options).by_rater,
        accord.analyze(long, **options).by_rater,
    )
    long_raters = long_raters.sort(pl.col("rater").cast(int))
    for column in ("agreement", "kappa", "fleiss_without", "ci"):
        np.testing.assert_allclose(
            wide_raters[column].to_list(), long_raters[column].to_list(), atol=1e-9
        )
