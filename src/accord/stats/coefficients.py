"""Each coefficient, as a chance model on the shared correction."""

from fractions import Fraction
from typing import Any

import numpy as np

from accord.data.matrices import Array, tally
from accord.options.declarations import EstimateOptions
from accord.stats import chance, weights
from accord.stats.chance import Chance, Fit, corrected, for_each_row
from accord.stats.sample import Sample, mean_disagreement
from accord.stats.weights import Distances

POOLED_MODELS: dict[str, chance.Model] = {
    "percent": chance.no_chance,
    "randolph": chance.uniform,
    "fleiss": chance.pooled,
    "scott": chance.pooled,
    "gwet": chance.random_guessing,
    "krippendorff": chance.pooled,
}
# These never use an item rated once, whatever --single-ratings says.
PAIRED_ONLY = ("cohen", "scott", "krippendorff")


def fit(name: str, sample: Sample, options: EstimateOptions) -> Fit:
    """The coefficient, with an influence value for each of the sample's rows."""
    if name == "light":
        return _light(sample, options)
    if name not in POOLED_MODELS:
        return _conger(sample, _counts_singles(name, options))
    profiles = sample.profiles
    profile_fit = fit_profiles(name, sample, profiles.gather(sample.mass), options)
    if profiles.of_row is None:
        return profile_fit

    def by_row(by_profile: Any) -> Any:
        return profiles.spread(by_profile) if np.ndim(by_profile) else by_profile

    return profile_fit._replace(
        influence=lambda: by_row(profile_fit.influence()),
        chance_influence=lambda: by_row(profile_fit.chance_influence()),
    )


def fit_profiles(name: str, sample: Sample, mass: Array, options: EstimateOptions) -> Fit:
    """A coefficient that does not ask who rated, from the mass of each count profile."""
    counts, size, paired = sample.profiles.counts, sample.profiles.size, sample.paired
    if paired is not None and not _counts_singles(name, options):
        mass = mass * paired
    if name == "krippendorff":
        return _alpha(sample, mass)
    model = POOLED_MODELS[name](counts, size, mass, sample.distances)
    return corrected(sample.spread, paired, mass, model)


def distances_of(name: str, sample: Sample, mass: Array | None = None) -> Distances:
    """The distances that this coefficient uses: alpha has an ordinal metric of its own."""
    if name != "krippendorff" or sample.distances.name != "ordinal":
        return sample.distances
    if mass is None:
        mass = sample.profiles.gather(sample.mass) * (sample.pairings > 0)
    return weights.krippendorff_ordinal(sample.ratings.scale, mass @ sample.profiles.counts)


def _counts_singles(name: str, options: EstimateOptions) -> bool:
    return options.single_ratings == "margins" and name not in PAIRED_ONLY


def _alpha(sample: Sample, mass: Array) -> Fit:
    """Krippendorff's alpha: Fleiss' kappa with ratings, not items, weighing equally."""
    counts, size = sample.profiles.counts, sample.profiles.size
    distances = distances_of("krippendorff", sample, mass)
    spread = sample.spread
    if distances is not sample.distances:
        spread = mean_disagreement(counts, sample.pairings, distances)
    rating_mass = mass * size
    kappa = corrected(
        spread, None, rating_mass, chance.pooled(counts, size, rating_mass, distances)
    )
    # Chance pairs are drawn without replacement from the pairable ratings.
    row_sizes = sample.ratings.rows.size
    pairable = sample.ratings.frequency @ (row_sizes * (row_sizes > 1))
    shrink = 1 - Fraction(1, int(pairable)) if sample.is_exact else 1 - 1 / pairable
    observed = kappa.observed * shrink

    def by_item(of_one_rating: Array) -> Array:
        return np.asarray(of_one_rating * size * for_each_row(mass.sum(-1) / rating_mass.sum(-1)))

    return Fit(
        1 - chance.divide(observed, kappa.expected),
        observed,
        kappa.expected,
        lambda: by_item(kappa.influence()),
        lambda: by_item(kappa.chance_influence()),
    )


def _own_margins(sample: Sample, with_singles: bool) -> tuple[float, Array]:
    copies = np.ones(sample.rater_count) if sample.rater_copies is None else sample.rater_copies
    if sample.is_exact:
        copies = copies.astype(int).astype(object)
    return chance.own_margins(sample.margins(with_singles), copies, sample.distances)


def _conger(sample: Sample, counts_singles: bool) -> Fit:
    profiles, rows = sample.profiles, sample.ratings.patterns
    paired = None if sample.paired is None else profiles.spread(sample.paired)
    mass = sample.row_mass(counts_singles)
    expected, pulls = _own_margins(sample, counts_singles)

    def pull() -> Array | float:
        if rows is None:
            return 0.0  # `summarised_conger_squares` adds the raters' part
        entries = rows.entries
        if mass.ndim > 1:
            sums = pulls.reshape(len(mass), -1) @ entries.indicators(sample.distances.size).T
            return np.asarray(sums * for_each_row(mass.sum(-1)))
        return np.asarray(
            tally(entries.row, pulls[entries.rater, entries.code], len(rows)) * mass.sum()
        )

    return corrected(profiles.spread(sample.spread), paired, mass, Chance(expected, pull))


def summarised_conger_squares(sample: Sample, fitted: Fit) -> float:
    """What the raters' pulls add to the sum of squared influence values.

    An item's influence is a term of its profile plus a term for each rating, so its square
    needs only the margins and the pair tables, which an engine can count.
    """
    _, pulls = _own_margins(sample, with_singles=True)
    pulls = pulls * (2 * (1 - fitted.value) * sample.mass.sum() / fitted.expected)
    margins = sample.summarised_margins
    rating_terms = pulls[margins.rater, margins.code]
    all_over_paired = sample.mass.sum() / (sample.mass @ (sample.pairings > 0))
    deviations = fitted.observed * margins.paired - margins.spread
    profile_terms = deviations * all_over_paired / fitted.expected
    total = rating_terms @ (rating_terms * margins.ratings + 2 * profile_terms)
    for tables, _ in sample.pairs.slices():
        first, second = tables.first[tables.pair], tables.second[tables.pair]
        total += 2 * tables.sums(pulls[first, tables.row] * pulls[second, tables.column]).sum()
    return float(total)


def light_weights(sample: Sample, options: EstimateOptions) -> Array:
    """How often each pair enters Light's mean."""
    pairs = sample.pairs
    weight = np.ones(len(pairs), dtype=np.int8)
    if sample.rater_copies is not None:
        weight = sample.rater_copies[pairs.first] * sample.rater_copies[pairs.second]
    min_overlap = options.min_overlap or 1
    if min_overlap > 1:
        # The study's own overlaps decide, so that every resample means the same pairs.
        study_pairs = sample.study.unweighted.pairs
        wide_enough = study_pairs.mass >= min_overlap
        if len(study_pairs) != len(pairs):
            study_keys = (
                study_pairs.first.astype(np.int64) * sample.rater_count + study_pairs.second
            )
            keys = pairs.first.astype(np.int64) * sample.rater_count + pairs.second
            wide_enough = wide_enough[np.searchsorted(study_keys, keys)]
        weight = weight * wide_enough
    return weight


def _light(sample: Sample, options: EstimateOptions) -> Fit:
    weight = light_weights(sample, options)
    pairs = sample.pairs
    if sample.is_exact:
        weight = weight.astype(object)
    by_items = options.pair_weighting == "items"
    return pairs.mean(weight, sample.ratings.patterns, sample.mass.sum(), by_items)
