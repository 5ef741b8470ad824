"""Calls on arrays and frames, beside other packages."""

import krippendorff
import numpy as np
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

import accord
from benchmarks import peers, synthetic
from benchmarks.measure import (
    RACE_COLUMNS,
    heading,
    race,
    with_interval,
)


def alpha(data, **options):
    return with_interval(accord.krippendorff_alpha(data, **options))


def library(folder):
    heading("Library", *RACE_COLUMNS)
    codes = synthetic.panel(1_000_000, 5)
    race(
        "Alpha, 1M × 5 integers",
        "krippendorff",
        lambda: alpha(codes),
        lambda: peers.alpha(codes, 4),
        40,
    )
    strings = synthetic.wide(codes)
    frames = {
        "Polars strings": (strings, 9),
        "pandas strings": (strings.to_pandas(), 9),
        "pandas objects": (strings.to_pandas().astype(object), 3),
    }
    for kind, (frame, goal) in frames.items():
        race(
            f"The same, as {kind}",
            "factorize + krippendorff",
            lambda f=frame: alpha(f),
            lambda f=frame: peers.alpha_of_frame(f),
            goal,
        )
    counts = synthetic.counts(codes)
    race(
        "Fleiss, 1M × 4 counts",
        "statsmodels",
        lambda: with_interval(accord.fleiss_kappa(counts, layout="counts")),
        lambda: inter_rater.fleiss_kappa(counts),
        6,
    )
    first, second = np.ascontiguousarray(synthetic.panel(5_000_000, 2).T)
    race(
        "Cohen, 5M integer pairs",
        "scikit-learn",
        lambda: with_interval(accord.cohen_kappa(first, second)),
        lambda: cohen_kappa_score(first, second),
        28,
    )
    many = synthetic.panel(50_000, 40)
    race(
        "Light, estimate only, 50,000 × 40",
        "scikit-learn",
        lambda: accord.light_kappa(many),
        lambda: peers.light(many),
        130,
    )
    some = codes[:10_000]
    race(
        "Bootstrap of Fleiss, 10,000 items, 2,000 resamples",
        "SciPy + statsmodels",
        lambda: accord.fleiss_kappa(some, n_resamples=2000).ci[0],
        lambda: peers.bootstrap_lower_end(some, 2000),
        130,
        tolerance=2e-3,  # the two draw different resamples
    )
    tiny = synthetic.panel(100, 4)
    race(
        "Fleiss, estimate only, 100 × 4",
        "statsmodels",
        lambda: accord.fleiss_kappa(tiny),
        lambda: peers.fleiss(tiny),
        1.2,
    )


def shapes(folder):
    heading("Other shapes", *RACE_COLUMNS)

    def against_krippendorff(job, data, categories, **options):
        level = "interval" if options else "nominal"
        race(
            job,
            "krippendorff",
            lambda: alpha(data, **options),
            lambda: peers.alpha(data, categories, level),
        )

    against_krippendorff("Alpha, 50,000 × 2, 2 categories", synthetic.panel(50_000, 2, 2), 2)
    against_krippendorff("Alpha, 5,000 × 200", synthetic.panel(5_000, 200), 4)
    against_krippendorff("Alpha, 100,000 × 12, 10 categories", synthetic.panel(100_000, 12, 10), 10)
    codes = synthetic.panel(200_000, 5)
    against_krippendorff(
        "Interval alpha, 200,000 × 5 floats", codes.astype(float), 4, weights="quadratic"
    )
    gappy = synthetic.panel(100_000, 10).astype(float)
    gappy[np.random.default_rng(1).random(gappy.shape) < 0.6] = np.nan
    against_krippendorff("Alpha, 100,000 × 10, 60% gaps", gappy, 4)
    broad = synthetic.panel(20_000, 5, 1000)
    race(
        "Fleiss, 20,000 × 5, 1,000 categories",
        "statsmodels",
        lambda: with_interval(accord.fleiss_kappa(broad)),
        lambda: peers.fleiss(broad),
    )
    a, b = (synthetic.words(column).to_list() for column in synthetic.panel(100_000, 2).T)
    race(
        "Cohen, 100,000 pairs in lists of strings",
        "scikit-learn",
        lambda: with_interval(accord.cohen_kappa(a, b)),
        lambda: cohen_kappa_score(a, b),
    )
    x, y = synthetic.panel(50_000, 2, 11).T
    race(
        "Quadratic Cohen, 50,000 pairs",
        "scikit-learn",
        lambda: with_interval(accord.cohen_kappa(x, y, weights="quadratic")),
        lambda: cohen_kappa_score(x, y, weights="quadratic"),
    )
    for items in (20_000, 200_000):
        strings = synthetic.wide(codes[:items]).to_pandas()
        for kind in ("object", "str", "category"):
            frame = strings.astype(kind)
            race(
                f"Alpha, {items:,} × 5, pandas {kind}",
                "factorize + krippendorff",
                lambda f=frame: alpha(f),
                lambda f=frame: peers.alpha_of_frame(f),
            )
    long = synthetic.crowd(
        200_000, 500, shuffled=True, ids="https://example.org/images/2026/batch/{}.png"
    ).to_pandas()
    race(
        "Alpha, long frame, 1M ratings, long ids",
        "factorize + krippendorff",
        lambda: alpha(long),
        lambda: krippendorff.alpha(
            value_counts=peers.counts_of_long(long), level_of_measurement="nominal"
        ),
    )
    clusters, weights = np.arange(len(codes)) // 5, 1 + np.arange(len(codes)) % 3
    race(
        "Fleiss, 200,000 × 5, in clusters",
        "statsmodels, no interval",
        lambda: with_interval(accord.fleiss_kappa(codes, cluster=clusters)),
        lambda: peers.fleiss(codes),
    )
    race(
        "Fleiss, 200,000 × 5, item weights",
        "statsmodels, rows repeated",
        lambda: with_interval(accord.fleiss_kappa(codes, item_weight=weights)),
        lambda: peers.fleiss(codes.repeat(weights, 0)),
    )
    groups = clusters % 10
    race(
        "Fleiss, 200,000 × 5, in 10 groups",
        "statsmodels",
        lambda: sum(
            with_interval(g.estimate("fleiss"))
            for g in accord.analyze(codes, by=groups).groups.values()
        ),
        lambda: sum(peers.fleiss(codes[groups == group]) for group in range(10)),
    )
