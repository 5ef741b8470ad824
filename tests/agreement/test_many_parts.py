"""Studies with very many raters, groups or variables, and one seed's one interval."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import accord
from accord.agreement.analysis import Analysis
from accord.data import limits, progress
from accord.stats import pair_tables, pairs
from benchmarks import synthetic
from tests.conftest import run_json


def with_gaps(codes, share):
    return np.where(np.random.default_rng(1).random(codes.shape) < share, np.nan, codes)


@pytest.mark.parametrize("categories", [3, 40], ids=["dense", "sparse"])
@pytest.mark.parametrize("options", [{}, {"weights": "linear", "pair_weighting": "items"}])
def test_pairs_that_are_counted_again_give_the_same_figures(monkeypatch, categories, options):
    codes = with_gaps(synthetic.panel(120, 9, categories), 0.15)
    options = {"layout": "wide", "categories": range(categories), "weights": "nominal", **options}

    def figures():
        result = accord.analyze(codes, **options)
        light = result.estimate("light")
        return [light, light.se, *result.pairs["kappa"], *result.pairs["ci"].explode()], result

    at_once, _ = figures()
    monkeypatch.setattr(pair_tables, "_BLOCK_CELLS", 150)
    monkeypatch.setattr(pairs, "_KEPT_CELLS", 100)
    in_blocks, result = figures()
    assert any(
        callable(block) for block, _ in Analysis(result.ratings, result.options).sample.pairs.blocks
    )
    assert in_blocks == pytest.approx(at_once, abs=1e-12)
    last = codes[~np.isnan(codes[:, -2:]).any(1), -2:].T
    weights = None if options["weights"] == "nominal" else "linear"
    expected = cohen_kappa_score(*last, labels=range(categories), weights=weights)
    assert result.pairs["kappa"][-1] == pytest.approx(expected)
    assert result.pair_table("r8", "r9")[:, 1:].to_numpy().sum() == last.shape[1]


def test_a_large_crowd_lists_its_pairs_only_when_asked(monkeypatch):
    crowd = synthetic.crowd(300, 60)
    assert "pairs" in accord.analyze(crowd).to_dict()
    monkeypatch.setattr(limits, "UNASKED_PAIRS", 1000)
    assert "pairs" not in (result := accord.analyze(crowd)).to_dict()
    assert len(result.pairs) == accord.analyze(crowd, min_overlap=1).to_dict()["pairs_total"]


@pytest.mark.parametrize("items", [60, 1500])
@pytest.mark.parametrize(
    "options",
    [
        {"coefficient": "fleiss"},
        {"coefficient": "alpha", "weights": "ordinal"},
        {"coefficient": "light"},
        {"coefficient": "conger", "cluster": "patient"},
        {"coefficient": "gwet", "item_weight": "weight"},
        {"coefficient": "fleiss", "resample": "both"},
        {"coefficient": "icc2"},
    ],
    ids=lambda options: "-".join(options.values()),
)
def test_one_seed_gives_one_interval_in_any_container_and_order(tmp_path, items, options):
    codes = with_gaps(synthetic.panel(items, 5), 0.1)
    raters, number = ["Ute", "Ann", "Zoe", "Bob", "Eva"], np.arange(items)
    traits = {"item": number, "patient": number // 4, "weight": 1.0 + number % 3}
    wide = pl.DataFrame(codes, raters).fill_nan(None).with_columns(**traits)
    long = wide.unpivot(raters, index=list(traits), variable_name="rater", value_name="label")
    long.drop_nulls().sample(fraction=1, shuffle=True, seed=1).write_csv(tmp_path / "long.csv")
    backwards = wide[::-1][[*traits, *reversed(raters)]]
    by_value = {key: traits.get(own, own) for key, own in options.items()}
    results = [
        accord.analyze(data, bootstrap=40, seed=3, **own)
        for data, own in (
            (wide, options | {"raters": raters}),
            (backwards.to_pandas(), options | {"raters": raters}),
            (tmp_path / "long.csv", options | {"label": "label"}),
            (codes, by_value | {"layout": "wide"}),
        )
    ]
    for result in results[1:]:
        assert result.lead.ci == pytest.approx(results[0].lead.ci, abs=1e-7)


def test_counts_and_ratings_give_one_interval():
    codes = synthetic.panel(80, 4)
    counts = pl.DataFrame(synthetic.counts(codes), list("0123"))[:, ::-1]
    of_counts = accord.fleiss_kappa(counts, layout="counts", bootstrap=200)
    assert of_counts.ci == pytest.approx(accord.fleiss_kappa(codes, bootstrap=200).ci)


GROUPS = synthetic.wide(synthetic.panel(600, 3), "i{}").with_columns(g=pl.int_range(600) // 20)
VARIABLES = pl.DataFrame(
    {
        "item": np.arange(120) // 3,
        "coder": ["A", "B", "C"] * 40,
        **{f"code {n}": synthetic.panel(40, 3, seed=n).ravel() for n in range(25)},
    }
)


@pytest.mark.parametrize(
    ("task", "work"),
    [
        ("Analysing the groups", lambda: accord.analyze(GROUPS, by="g").document()),
        ("Working out the figures", lambda: accord.analyze(GROUPS, by="g").to_dict()),
        ("Analysing the variables", lambda: accord.analyze(VARIABLES).document()),
        ("Comparing the variables", lambda: accord.compare(VARIABLES, VARIABLES)),
        ("Testing the variables", lambda: accord.judge(VARIABLES, model="C", scale="nominal")),
        ("Labelling the variables", lambda: accord.consensus(VARIABLES)),
        ("Writing the workbook", lambda: accord.reconcile(VARIABLES).render(".xlsx")),
    ],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_a_long_loop_reports_progress_and_can_be_stopped_midway(task, work):
    def stop(doing, done, total):
        if doing == task and 1 < done < total:
            raise KeyboardInterrupt

    with progress.listening(stop), pytest.raises(KeyboardInterrupt):
        work()


@pytest.mark.parametrize("seed", range(25))
def test_raters_with_the_same_habits_give_one_interval_in_any_order(seed):
    random = np.random.default_rng(seed)
    codes = np.vstack([random.random((7, 5)) < 0.4, np.eye(2)[:, [0] * 5]]).astype(int)
    as_given, shuffled = (
        accord.analyze(own, layout="wide", coefficient="conger", bootstrap=200, seed=1).lead.ci
        for own in (codes, codes[::-1, random.permutation(5)])
    )
    assert shuffled == pytest.approx(as_given)


def test_a_pooled_interval_does_without_a_variable_that_has_one_label(write):
    rows = "1,a,d,y\n1,b,d,y\n1,a,e,n\n1,b,e,n\n2,a,e,y\n2,b,e,y\n"
    path = write("item,rater,question,answer\n" + rows)
    assert "NaN" not in str(run_json("analyze", path, "--variable", "question"))


def test_the_pairs_of_a_long_frame_with_many_raters_keep_the_type_of_their_names():
    item, rater = np.divmod(np.arange(4 * 150), 150)
    frame = pl.DataFrame({"item": item, "rater": rater, "label": (item + rater // 149) % 2})
    listed = accord.analyze(frame).pairs["raters"].to_list()
    assert sorted(listed) == [[a, b] for a in range(150) for b in range(a + 1, 150)]
