"""A seeded percentile bootstrap over items or clusters, over raters, or both."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np

from accord.data import progress
from accord.data.estimate import Inference
from accord.data.matrices import ROUNDING_ERROR, Array, chunks, tally
from accord.data.ratings import count_profiles
from accord.data.rows import Counts
from accord.options.declarations import EstimateOptions
from accord.stats.coefficients import POOLED_MODELS, fit, fit_profiles
from accord.stats.interval import covered
from accord.stats.sample import Sample
from accord.stats.units import Units, units_of

FEWEST_DRAWN = 5
_BATCH_CELLS = 2**20
_UNITS_PER_KIND = 8  # above this, one multinomial draw is faster than picking each unit


def _draw(rng: "np.random.Generator", counts: Array, resamples: int) -> Array:
    """How often each kind of unit occurs, in each resample of all the units."""
    total = int(counts.sum())
    if total > _UNITS_PER_KIND * len(counts):
        # Always in halves, so that a seed gives the same draws on any number of cores.
        sizes = resamples // 2, resamples - resamples // 2
        with ThreadPoolExecutor(2) as pool:
            halves = [
                pool.submit(half_rng.multinomial, total, counts / total, size)
                for half_rng, size in zip(rng.spawn(2), sizes, strict=True)
            ]
        return np.concatenate([half.result() for half in halves], dtype=float)
    # With nearly as many kinds as units, picking units beats a binomial draw for each kind.
    kind = np.repeat(np.arange(len(counts)), counts.astype(np.intp))
    picks = kind[rng.integers(total, size=(resamples, total))]
    picks += np.arange(resamples)[:, None] * len(counts)
    return tally(picks.ravel(), None, resamples * len(counts)).reshape(resamples, -1).astype(float)


def _resampled_masses(
    units: Units, rng: "np.random.Generator", resamples: int, width: int
) -> Iterator[Array]:
    """Stacks of resampled row masses. How the draws are batched must not depend on the rows."""
    for batch in chunks(resamples, len(units.counts), _BATCH_CELLS):
        drawn = _draw(rng, units.counts, batch.stop - batch.start)
        for part in chunks(len(drawn), width, _BATCH_CELLS):
            yield units.masses(drawn[part])


def as_profiles(sample: Sample) -> Sample:
    """The same study with a row for each count profile, which leaves far fewer to draw."""
    ratings = sample.ratings
    profiles = ratings.profiles
    if profiles.of_row is None:
        profiles = count_profiles(ratings.rows, len(ratings.scale), always=True)
    pooled = replace(
        ratings,
        rows=Counts(profiles.counts),
        frequency=profiles.gather(ratings.frequency),
        items=ratings.items.moved(profiles.of(np.arange(len(ratings.rows)))),
    )
    return Sample.of(pooled, sample.distances)


def resampled_values(
    sample: Sample,
    options: EstimateOptions,
    value_of: Callable[[Sample], float],
    by_rater: bool = True,
) -> Array:
    assert options.bootstrap is not None
    rng = np.random.default_rng(options.seed)
    units = units_of(sample.ratings, by_rater)
    masses: Iterator[Array] = (sample.mass for _ in range(options.bootstrap))
    if options.resample != "raters":
        masses = chain.from_iterable(
            _resampled_masses(units, rng, options.bootstrap, len(sample.mass))
        )
    values = np.empty(options.bootstrap)
    for done, mass in enumerate(masses):
        progress.report("Resampling", done, options.bootstrap)
        copies = None
        if options.resample != "items":
            copies = _draw(rng, np.ones(sample.rater_count), 1)[0][units.rater_ranks]
        values[done] = value_of(replace(sample, mass=mass, rater_copies=copies, origin=sample))
    return values


def obstacle(sample: Sample, options: EstimateOptions) -> str | None:
    """Why this study cannot be resampled as asked; None if it can."""
    items = sample.ratings.items
    if items.examples and items.weight is not None:
        return "Resampling needs each item's own weight, and the engine sent only their means."
    if items.cluster is not None and options.resample != "raters":
        clusters = len(np.unique(items.cluster.codes[items.position]))
        if clusters < FEWEST_DRAWN:
            return f"Resampling clusters needs five or more; this study has {clusters}."
    if options.resample == "items":
        return None
    if sample.ratings.raters is None:
        return "Resampling raters needs to know who gave each rating."
    if sample.rater_count < FEWEST_DRAWN:
        return f"Resampling raters needs five or more; this study has {sample.rater_count}."
    return None


def percentile(values: Array, sample: Sample, options: EstimateOptions) -> Inference:
    defined = values[np.isfinite(values)]
    undefined = len(values) - len(defined)
    if len(defined) < 2:
        reason = "The coefficient is undefined in nearly every resample."
        return Inference(reason=reason, undefined_resamples=undefined)
    tail = (1 - options.confidence_level) / 2
    low, high = np.quantile(defined, [tail, 1 - tail]).tolist()
    se = float(defined.std(ddof=1))
    if high - low < ROUNDING_ERROR:
        reason = (
            "The resamples give one value, and an interval of zero width would claim a "
            "certainty that the data cannot give. The default interval does not collapse."
        )
        return Inference(se, reason=reason, undefined_resamples=undefined)
    covers = {
        "items": f"{covered(sample)}, the same raters",
        "raters": "new raters, the same items",
        "both": f"{covered(sample)} and new raters",
    }[options.resample]
    method = f"percentile bootstrap ({len(values):,} resamples, seed {options.seed})"
    return Inference(se, (low, high), method=method, covers=covers, undefined_resamples=undefined)


def bootstrap(name: str, sample: Sample, options: EstimateOptions) -> Inference:
    assert options.bootstrap is not None
    if reason := obstacle(sample, options):
        return Inference(reason=reason)
    has_changing_distances = name == "krippendorff" and sample.distances.name == "ordinal"
    by_rater = name not in POOLED_MODELS or options.resample != "items"
    if by_rater or has_changing_distances:
        values = resampled_values(
            sample, options, lambda drawn: fit(name, drawn, options).value, by_rater
        )
        return percentile(values, sample, options)
    pooled = as_profiles(sample)
    rng = np.random.default_rng(options.seed)
    units = units_of(pooled.ratings, by_rater=False)
    width = max(len(pooled.mass), sample.distances.size)
    stacks = []
    for masses in _resampled_masses(units, rng, options.bootstrap, width):
        stacks.append(fit_profiles(name, pooled, masses, options).value)
        progress.report("Resampling", sum(map(len, stacks)), options.bootstrap)
    return percentile(np.concatenate(stacks), sample, options)
