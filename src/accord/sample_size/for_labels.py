"""How many items a study needs for an interval of a given width."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.agreement.analysis import Analysis
from accord.common.notes import disclosures
from accord.data.errors import InputError, OptionError
from accord.data.items import Items
from accord.data.matrices import distinct_rows
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.receipt import Note, Receipt
from accord.data.rows import Grid
from accord.data.scale import Scale
from accord.sample_size.result import PlanReport
from accord.stats.coefficients import fit
from accord.stats.interval import Evidence, as_a_kappa, evidence, misses_of, on_own_scale
from accord.stats.misses import Misses

_MOST_ITEMS = 10**9
_SIMULATED_RATINGS = 2_000_000
_MOST_RATERS = 200
_SUM_TOLERANCE = 0.02  # so that rounded shares such as 0.33,0.33,0.33 add up to 1
_RAREST_SHARE = 0.001  # a rarer category would hardly occur among the simulated ratings


def assumed_population(kappa: float, raters: int, shares: Sequence[float]) -> Ratings:
    """Returns simulated ratings whose Fleiss' kappa in the population is `kappa`.

    Each rater sees an item's true category with chance sqrt(kappa), or else guesses by the shares.
    """
    if not 0 <= kappa < 1:
        raise OptionError(f"{option('kappa')} must be at least 0 and below 1.")
    if not 2 <= raters <= _MOST_RATERS:
        raise OptionError(
            f"{option('raters')} takes the number of ratings per item, 2 to {_MOST_RATERS}."
        )
    if (
        len(shares) < 2
        or not min(shares) > 0
        or not min(abs(sum(shares) - 1), abs(sum(shares) / 100 - 1)) < _SUM_TOLERANCE
    ):
        raise OptionError(
            f"{option('shares')} takes two or more positive shares that add up to 1, as 0.7,0.3."
        )
    if min(shares) / sum(shares) < _RAREST_SHARE:
        raise OptionError(
            f"Shares below {_RAREST_SHARE} are too rare to plan for; join such categories."
        )
    rng = np.random.default_rng(0)
    chances = np.array(shares) / sum(shares)
    shape = (_SIMULATED_RATINGS // raters, raters)
    truth = rng.choice(len(shares), shape[0], p=chances)
    guess = rng.choice(len(shares), shape, p=chances)
    labels = np.where(rng.random(shape) < math.sqrt(kappa), truth[:, None], guess)
    rows, frequency, key, row_of_key = distinct_rows(labels.astype(np.int16), len(shares))
    numbers = range(1, len(shares) + 1)
    scale = Scale(tuple(map(str, numbers)), True, True, tuple(map(float, numbers)))
    names = tuple(f"r{number + 1}" for number in range(raters))
    return Ratings(scale, names, Grid(rows), frequency, Items(key, row_of_key), Receipt())


def plan_labels(analysis: Analysis, name: str, width: float, *, is_pilot: bool) -> PlanReport:
    options = analysis.options
    sample = analysis.sample
    estimate = analysis.estimate(name)
    if obstacle := estimate.reason or estimate.inference.reason:
        advice = estimate.advice or estimate.inference.advice or ""
        raise InputError(f"No study can be planned from this. {obstacle}", advice)
    study_evidence = as_a_kappa(name, evidence(name, sample, fit(name, sample, options.estimation)))
    misses = misses_of(name, sample)
    items = analysis.ratings.item_count

    def limits(count: int) -> tuple[float, float]:
        low, high = _at_size(study_evidence, misses, count / items).limits(
            options.estimation.interval, options.estimation.confidence_level
        )
        return float(on_own_scale(name, study_evidence, low)), float(
            on_own_scale(name, study_evidence, high)
        )

    def is_narrow(count: int) -> bool:
        low, high = limits(count)
        return high - low <= width

    needed = bisect_left(range(_MOST_ITEMS + 1), True, lo=2, key=is_narrow)
    if needed > _MOST_ITEMS:
        raise OptionError(f"An interval that narrow needs over {_MOST_ITEMS:,} items.")
    data = analysis.data
    return PlanReport(
        items=needed,
        clusters=data.clusters and math.ceil(needed * data.clusters / items),
        width=width,
        coefficient=name,
        weights=estimate.weights,
        estimate=estimate.estimate,
        ci=limits(needed),
        confidence_level=options.estimation.confidence_level,
        pilot=data if is_pilot else None,
        options=analysis.options,
        notes=[_basis(is_pilot, items), *disclosures(analysis.options, [analysis.source])],
    )


def _at_size(basis: Evidence, misses: Misses | None, factor: float) -> Evidence:
    """Returns the evidence that `factor` times as many items of the same kind would give."""
    return replace(
        basis,
        se=basis.se / math.sqrt(factor),
        items=basis.items * factor,
        df=max((basis.df + 1) * factor - 1, 1),
        reach=1.0 if misses is None else misses.reach(basis.moments, basis.items * factor),
    )


def _basis(is_pilot: bool, items: int) -> Note:
    if is_pilot:
        return Note(
            "from-pilot",
            f"The study is assumed to be like the pilot's {items:,} items, with as many "
            "ratings each. A small pilot, or one with few disagreements, can misjudge the need by "
            "a wide margin.",
        )
    return Note(
        "from-assumptions",
        "Raters are assumed to be alike: each sees the true category with a fixed chance, and "
        "otherwise guesses by the shares. A pilot needs no such assumption.",
    )
