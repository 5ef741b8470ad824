"""Many variables, groups or labels at once, and the figure that pools them."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import accord
from benchmarks import synthetic
from tests.studies.coded_studies import CODERS, a_column_each, codes, kappas, pooled_by_hand


def test_many_groups_at_once_equal_each_alone():
    given = synthetic.panel(600, 2, 3)
    frame = pl.DataFrame(given, ["anna", "ben"]).with_columns(batch=pl.int_range(600) // 20)
    result = accord.analyze(frame, by="batch")
    for name, line in result.summary.groups.items():
        own = given[20 * int(name) :][:20]
        assert line.coefficients["cohen"] == pytest.approx(cohen_kappa_score(*own.T))
        for key, found in line.coefficients.items():
            assert found.ci == pytest.approx(result.groups[name].estimate(key).ci)


@pytest.mark.parametrize("options", [{}, {"weights": "quadratic"}, {"weights": "ordinal"}])
@pytest.mark.parametrize("coders", [CODERS, "xyz"])
def test_many_variables_at_once_equal_each_alone(options, coders):
    given = {f"q{n}x": synthetic.panel(30, len(coders), 2 + n % 2, seed=n) * 1.0 for n in range(14)}
    given["q0x"][:] = 0
    given["q1x"][:5, 0] = np.nan
    options |= {"coefficient": ["percent", "randolph", "fleiss", "conger", "gwet", "alpha"]}
    result = accord.analyze(a_column_each(given, coders), variables=list(given), **options)
    for name, own in given.items():
        for key, alone in accord.analyze(own, layout="wide", **options).coefficients.items():
            found = result.variables[name].coefficients[key]
            assert (found.exact, found.reason) == (alone.exact, alone.reason)
            assert (found, found.ci) == (pytest.approx(alone, nan_ok=True), pytest.approx(alone.ci))


def test_copies_of_one_variable_add_nothing_to_the_pooled_interval():
    one = synthetic.panel(80, 2, 3)
    result = accord.analyze(a_column_each({"x": one, "y": one, "z": one}))
    assert result.pooled["cohen"].ci == pytest.approx(accord.cohen_kappa(one).ci)


def test_the_pooled_standard_error_is_the_jackknifes():
    given = codes(300)
    each = [
        pooled_by_hand({name: np.delete(own, n, 0) for name, own in given.items()})
        for n in range(300)
    ]
    found = accord.analyze(a_column_each(given)).pooled["cohen"]
    assert found.se == pytest.approx(np.sqrt(299 * np.var(each)), rel=0.01)


def test_each_label_of_a_set_is_taken_by_its_presence():
    given = {name: synthetic.panel(50, 2, 2, 0.8, seed=n) for n, name in enumerate("xyz")}
    given["x"][(sum(given.values()) == 0)] = 1  # every set holds some label
    sets = [
        ["|".join(name for name in given if given[name][n, who]) for who in (0, 1)]
        for n in range(50)
    ]
    result = accord.analyze(pl.DataFrame(sets, list(CODERS), orient="row"), multi_label="|")
    lines = result.summary.labels
    assert {n: own.coefficients["cohen"] for n, own in lines.items()} == pytest.approx(
        kappas(given)
    )
    assert result.pooled["cohen"] == pytest.approx(pooled_by_hand(given))
    fleiss = {name: fleiss_kappa(aggregate_raters(own)[0]) for name, own in given.items()}
    assert dict(result.by_category.select("category", "kappa").rows()) == pytest.approx(fleiss)
