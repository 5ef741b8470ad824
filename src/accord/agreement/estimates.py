"""Each coefficient as an `Estimate`: its value or the reason for none, and its interval."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from accord.data import limits
from accord.data.coefficients import ICC_FORMS
from accord.data.errors import quote
from accord.data.estimate import NO_DETAILS, Details, Estimate, Exact, Inference
from accord.data.messages import Message, option
from accord.data.ratings import Ratings
from accord.data.scores import Scores
from accord.data.weights import WeightMatrix
from accord.options.declarations import EstimateOptions
from accord.options.values import Options
from accord.stats import bootstrap, weights
from accord.stats.chance import Fit
from accord.stats.coefficients import POOLED_MODELS, distances_of, fit, light_weights
from accord.stats.interval import closed_forms
from accord.stats.pairs import THIN_ITEMS, is_thin
from accord.stats.sample import Sample

_KEPT_BY_ENGINE = "needs each item's pattern of ratings, and the engine sent only summaries."
# The mean of thousands of unlike fractions can be too long for Python to print.
_LARGEST_DENOMINATOR = 10**2000


class Obstacle(NamedTuple):
    """Why there is no value or no interval, and what would give one."""

    reason: str
    advice: Message | None = None


_THIN = Obstacle(
    f"Some pairs of raters share under {THIN_ITEMS} items and under half of those analysed. "
    "Light's and Conger's kappas assume a fixed panel, and are unreliable then.",
    Message(
        "Use Fleiss' kappa or Krippendorff's alpha, or choose the pairs with "
        f"{option('min_overlap')} (1 gives the textbook mean)."
    ),
)


def available(ratings: Ratings) -> list[str]:
    """The coefficients that the design allows."""
    if isinstance(ratings.scale, Scores):
        return list(ICC_FORMS)
    names = ["percent", "randolph", "fleiss"]
    if ratings.raters is not None:
        names += ["light", "conger", *(["cohen", "scott"] if len(ratings.raters) == 2 else [])]
    return [*names, "gwet", "krippendorff"]


def vote_rows(sample: Sample) -> int:
    """At most how many rows an engine must send for the table by rater."""
    cells = sample.rater_count * sample.distances.size * len(sample.ratings.rows)
    return min(cells, sample.ratings.rating_count)


def rater_obstacle(sample: Sample, *, by_pair: bool) -> str | None:
    """Why there can be no figures by rater, or by pair of raters."""
    ratings = sample.ratings
    rater_count = sample.rater_count
    category_count = sample.distances.size
    if ratings.raters is None:
        return "This needs to know who gave each rating; use Fleiss' kappa."
    if ratings.summaries is not None and not ratings.summaries.usable:
        return f"With weights, clusters or groups, this {_KEPT_BY_ENGINE}"
    pair_count = rater_count * (rater_count - 1) / 2
    if ratings.summaries is not None:
        pairs_of_ratings = float(ratings.frequency @ ratings.rows.size**2.0) / 2
        pair_cells = min(pair_count * category_count**2, pairs_of_ratings)
        rows_sent = pair_cells if by_pair else vote_rows(sample)
        too_many = rows_sent > limits.ENGINE_ROWS
    else:
        too_many = (
            by_pair and pair_count > limits.RATER_PAIRS and sample.most_pairs > limits.RATER_PAIRS
        )
    if too_many or rater_count * category_count > limits.RATER_CELLS:
        return (
            f"There are too many raters for figures by {'pair' if by_pair else 'rater'}; use "
            "Fleiss' kappa or alpha."
        )
    return None


def _obstacle(name: str, sample: Sample, options: EstimateOptions) -> Obstacle | None:
    if name in ("randolph", "gwet") and sample.ratings.scale.sets is not None:
        return Obstacle("Sets of labels have no defensible number of categories, K.")
    if name in POOLED_MODELS and name != "scott":
        return None
    if name in ("cohen", "scott") and sample.rater_count > 2:
        is_panel = name == "cohen" and not rater_obstacle(sample, by_pair=True)
        alternative = "Light's kappa" if is_panel and not sample.has_thin_pair else "Fleiss' kappa"
        return Obstacle(
            f"This is for two raters, and there are {sample.rater_count:,}; use {alternative}."
        )
    if reason := rater_obstacle(sample, by_pair=True):
        return Obstacle(reason)
    return _THIN if options.min_overlap is None and sample.has_thin_pair else None


def _why_undefined(name: str, sample: Sample, options: EstimateOptions) -> Obstacle:
    if sample.distances.size < 2:
        return Obstacle(
            "Only one category is known, so chance agreement is 1.",
            Message(f"If others were on offer, declare them with {option('categories')}."),
        )
    if name == "light" and not light_weights(sample, options).any():
        return Obstacle(
            f"No pair of raters shares {options.min_overlap} items.",
            Message(f"Lower {option('min_overlap')}."),
        )
    return Obstacle("Chance agreement is 1: the ratings show no variation that could be agreed on.")


def estimate(
    name: str, sample: Sample, options: EstimateOptions, family: str | WeightMatrix | None
) -> Estimate:
    if isinstance(sample.ratings.scale, Scores):
        advice = Message(f"Add {option('weights', 'quadratic')}.")
        return Estimate(math.nan, name=name, reason="The ratings are measurements.", advice=advice)
    weights_name = distances_of(name, sample).name
    level = options.confidence_level
    if obstacle := _obstacle(name, sample, options):
        return Estimate(
            math.nan, name=name, weights=weights_name, confidence_level=level, **obstacle._asdict()
        )
    fitted = fit(name, sample, options)
    result = Estimate(
        float(fitted.value),
        name=name,
        observed=1 - float(fitted.observed),
        expected=1 - float(fitted.expected),
        weights=weights_name,
        confidence_level=level,
        details=_light_details(sample, options) if name == "light" else NO_DETAILS,
        infer=lambda: _infer(name, sample, fitted, options),
        solve=lambda: _exact(name, sample, options, family),
    )
    if math.isnan(result):
        why = _why_undefined(name, sample, options)
        return result.changed(reason=why.reason, advice=why.advice, infer=None, solve=None)
    return result


def withheld(name: str, options: Options) -> Estimate:
    """Returns the empty estimate that stands for a figure over groups whose item ids recur."""
    by = quote(str(options.design.by))
    return Estimate(
        math.nan,
        name=name,
        confidence_level=options.estimation.confidence_level,
        reason=f"The same item ids recur in several values of {by}. A figure over all of them "
        "would credit the raters for telling those apart.",
        advice=Message(
            f"If they are variables, give the column to {option('variable')}. If they hold "
            f"different items, name both columns in {option('item')} as well."
        ),
    )


def interval_obstacle(name: str, sample: Sample, options: EstimateOptions) -> Obstacle | None:
    ratings = sample.ratings
    if name == "light" and sample.has_thin_pair:
        thin = is_thin(sample.unweighted.pairs.mass, ratings.paired_item_count)
        if (thin & (light_weights(sample, options) > 0) & (sample.pairs.expected > 0)).any():
            return Obstacle(
                "Pairs that share few items bias Light's mean, so no interval would hold.",
                Message(f"Raise {option('min_overlap')}."),
            )
    if ratings.summaries is not None:
        if name == "light" or (name not in POOLED_MODELS and options.bootstrap):
            return Obstacle(f"The interval of {name.capitalize()}'s kappa {_KEPT_BY_ENGINE}")
        if options.resample != "items":
            return Obstacle(f"Resampling raters {_KEPT_BY_ENGINE}")
    return None


def _infer(name: str, sample: Sample, fitted: Fit, options: EstimateOptions) -> Inference:
    if obstacle := interval_obstacle(name, sample, options):
        return Inference(reason=obstacle.reason, advice=obstacle.advice)
    if options.bootstrap is not None:
        return bootstrap.bootstrap(name, sample, options)
    return closed_forms(name, sample, fitted, options)[0]


def _exact(
    name: str, sample: Sample, options: EstimateOptions, family: str | WeightMatrix | None
) -> Exact | None:
    ratings = sample.ratings
    is_small = (
        ratings.rating_count <= limits.EXACT_RATINGS
        and len(ratings.scale) <= limits.EXACT_CATEGORIES
    )
    if not is_small or not weights.is_rational(family) or ratings.items.weight is not None:
        return None
    exact = sample.exact(weights.distances(family, ratings.scale, exact=True))
    value, observed, expected, *_ = fit(name, exact, options)
    if not isinstance(value, Fraction):
        return None
    if value.denominator * expected.denominator > _LARGEST_DENOMINATOR:
        return None
    return Exact(value, 1 - observed, 1 - Fraction(expected))


def _light_details(sample: Sample, options: EstimateOptions) -> Details:
    pairs = sample.pairs
    names = sample.ratings.raters or ()
    shares_enough = light_weights(sample, options) > 0
    is_used = shares_enough & (pairs.expected > 0)
    used = int(np.count_nonzero(is_used))
    sharing_enough = int(np.count_nonzero(shares_enough))
    details = Details(
        pair_weighting=options.pair_weighting,
        pairs_used=used,
        pairs_skipped={
            "no shared item": len(names) * (len(names) - 1) // 2 - len(pairs),
            "too few shared items": len(pairs) - sharing_enough,
            "undefined kappa": sharing_enough - used,
        },
    )
    if not used:
        return details
    low = pairs.kappa.min(where=is_used, initial=np.inf)
    high = pairs.kappa.max(where=is_used, initial=-np.inf)
    weakest = np.argmax(is_used & (pairs.kappa == low))
    return replace(
        details,
        range=(float(low), float(high)),
        weakest=(names[pairs.first[weakest]], names[pairs.second[weakest]]),
    )
