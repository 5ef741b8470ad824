"""Engines give what memory gives, from summaries alone."""

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import accord
from accord.reading.engines import queries
from benchmarks import synthetic


def gappy(items, raters, share=0.15, size=3):
    codes = synthetic.panel(items, raters, size)
    return np.where(np.random.default_rng(2).random(codes.shape) < share, -1, codes)


def with_traits(frame):
    number = pl.int_range(pl.len())
    return frame.with_columns(
        patient=number // 7, site=number % 3, weight=1 + number.sqrt(), gold=pl.col("r1").shift(1)
    )


def as_long(frame):
    return frame.unpivot(
        pl.selectors.matches(r"^r\d"),
        index=~pl.selectors.matches(r"^r\d"),
        variable_name="rater",
        value_name="label",
    )


TRAITS = {"cluster": "patient", "by": "site", "item_weight": "weight", "reference": "gold"}
STUDIES = {
    "few raters": lambda: (
        synthetic.wide(gappy(3000, 4, 0.4), "i{}"),
        {"single_ratings": "margins"},
    ),
    "few raters, long, with traits": lambda: (
        as_long(with_traits(synthetic.wide(gappy(2000, 3), "i{}"))),
        TRAITS,
    ),
    "numbers": lambda: (
        pl.DataFrame(np.where((c := gappy(1900, 3)) < 0, np.nan, c), ["Dr. A", "Dr. B", "Dr. C"]),
        {"weights": "quadratic"},
    ),
    "40 raters": lambda: (synthetic.wide(gappy(3000, 40)), {}),
    "a large panel, long": lambda: (
        as_long(synthetic.wide(gappy(1500, 14, 0.7), "i{}")),
        {"merge": "billing,refund=money", "drop_rater": "r3", "single_ratings": "margins"},
    ),
    "a large panel, with traits": lambda: (
        with_traits(synthetic.wide(gappy(1500, 20), "i{}")),
        TRAITS,
    ),
    "a large panel, weighted": lambda: (
        pl.DataFrame(synthetic.panel(1200, 15, 5)),
        {"weights": "linear"},
    ),
    "a crowd": lambda: (synthetic.crowd(4000, 300, 3), {}),
    "counts": lambda: (
        pl.DataFrame(synthetic.counts(synthetic.panel(1900, 5)), synthetic.WORDS),
        {"layout": "counts"},
    ),
}


def assert_same(found, expected):
    for key in ("items", "raters", "ratings", "category_totals", "clusters"):
        assert found["data"][key] == expected["data"][key]
    assert found["agreement"] == pytest.approx(expected["agreement"], abs=1e-9)
    for name, wanted in expected["coefficients"].items():
        got = found["coefficients"][name]
        refused = name in ("light", "conger") and "engine" in (got["reason"] or "")
        assert refused or got["estimate"] == pytest.approx(wanted["estimate"], abs=1e-9)
        if not refused and not (name == "light" and "engine" in (got["interval"]["reason"] or "")):
            assert got["ci"] == pytest.approx(wanted["ci"], abs=1e-9)
    for name, got in found.get("by_rater", {}).items():
        for key in ("agreement", "kappa", "ci", "fleiss_without"):
            assert got[key] == pytest.approx(expected["by_rater"][name][key], abs=1e-9)
    for name, got in found.get("reference", {}).items():
        assert got["accuracy"] == pytest.approx(expected["reference"][name]["accuracy"], abs=1e-9)
    for name, wanted in expected.get("groups", {}).items():
        assert_same(found["groups"][name], wanted)


@pytest.mark.parametrize("study", STUDIES)
def test_an_engine_gives_what_memory_gives(on_engine, study):
    frame, options = STUDIES[study]()
    result, in_memory = (
        accord.analyze(on_engine(frame), **options),
        accord.analyze(frame, **options),
    )
    found = result.to_dict()
    assert_same(found, in_memory.to_dict())
    if study in ("40 raters", "a large panel, long"):
        assert found["coefficients"]["conger"]["ci"]
        assert found["coefficients"]["light"]["estimate"]
    if study == "a crowd":
        assert len(found["by_rater"]) == 300


def test_a_large_table_by_rater_comes_when_asked_for():
    frame = synthetic.wide(gappy(3000, 40))
    result = accord.analyze(frame.lazy())
    assert "no-rater-figures" in [note.code for note in result.notes]
    assert_frame_equal(result.by_rater, accord.analyze(frame).by_rater)


@pytest.mark.parametrize(
    ("shape", "options"), [((600, 200, 3), {}), ((1100, 10, 30), {"weights": "linear"})]
)
def test_expressions_stay_shallow_for_many_raters_or_categories(shape, options):
    frame = pl.DataFrame(synthetic.panel(*shape))
    found = accord.conger_kappa(duckdb.from_arrow(frame.to_arrow()), **options)
    assert found.ci == pytest.approx(accord.conger_kappa(frame, **options).ci, abs=1e-9)


def test_only_summaries_leave_the_engine(on_engine, monkeypatch):
    fetched, real = [], queries.fetch
    monkeypatch.setattr(queries, "fetch", lambda frame: fetched.append(real(frame)) or fetched[-1])
    result = accord.analyze(on_engine(synthetic.wide(synthetic.panel(100_000, 16, 3), "i{}")))
    light = result.to_dict()["coefficients"]["light"]
    assert light["estimate"] == pytest.approx(0.75**2, abs=0.01)
    assert "Light's kappa needs each item's pattern" in light["interval"]["reason"]
    assert sum(frame.height for frame in fetched) < 10_000


def test_the_usual_checks_run_on_an_engine(on_engine):
    wide = synthetic.wide(synthetic.panel(1500, 3), "i{}")
    for frame, options, words in (
        (pl.concat([wide, wide[400]]), {}, "'i400' more than once"),
        (pl.concat([as_long(wide), as_long(wide)[1700]]), {}, "'r2' rated item 'i200'"),
        (wide, {"categories": ["billing", "refund"]}, "not one of the declared"),
        (wide, {"duplicates": "last"}, "duplicates="),
    ):
        with pytest.raises(accord.AccordError, match=words):
            accord.analyze(on_engine(frame), **options)


def test_a_bootstrap_is_withheld_where_the_engine_kept_the_weights():
    frame = with_traits(synthetic.wide(gappy(2000, 3), "i{}")).lazy()
    found = accord.fleiss_kappa(frame, raters="r1,r2,r3", item_weight="weight", bootstrap=50)
    assert found.ci is None
    assert "engine" in found.inference.reason


def test_several_variables_on_an_engine_keep_the_frames_notes_and_headings():
    one = with_traits(synthetic.wide(gappy(1500, 3), "i{}")).drop("weight", "gold")
    frame = pl.concat(one.with_columns(question=pl.lit(name)) for name in ("topic", "tone"))
    options = {"variable": "question", "cluster": "patient", "raters": "r1,r2,r3"}
    result = accord.analyze(frame.lazy(), where="site=0,1", **options)
    assert "filtered" in [note["code"] for note in result.to_dict()["variables"]["topic"]["notes"]]
    with pytest.raises(accord.AccordError, match="no cluster in column 'patient'"):
        accord.analyze(frame.with_columns(pl.col("patient").replace(3, None)).lazy(), **options)
