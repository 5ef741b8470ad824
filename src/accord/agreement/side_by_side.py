"""Many groups or variables at once: the same formulas, on a stack of their frequencies."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from accord.data.coefficients import OF_SCORES
from accord.data.estimate import Estimate
from accord.data.items import Factor, Items
from accord.data.matrices import Array, chunks, dense, distinct_rows, matrix, tally
from accord.data.rows import Grid
from accord.options.declarations import EstimateOptions
from accord.stats.bootstrap import as_profiles
from accord.stats.categories import item_agreement
from accord.stats.coefficients import POOLED_MODELS, fit
from accord.stats.interval import closed_forms
from accord.stats.sample import Sample
from accord.stats.weights import Distances

_STACK_CELLS = 2**21
_FEWEST_STACKED = 4  # variables; fewer are as fast one at a time
_CELLS_PER_ITEM = 50  # past this, a stack is mostly zeros, and one group at a time is faster


def _stacks(sample: Sample) -> Iterator[Sample]:
    """Yields the sample for a few groups at a time, with a row of frequencies for each group."""
    ratings, items = sample.ratings, sample.ratings.items
    assert items.group is not None
    shape = len(items.group.names), len(ratings.rows)
    frequency = matrix(items.group.codes[items.position], items.row, items.copies, shape)
    for part in chunks(*shape, _STACK_CELLS):
        yield Sample.of(replace(ratings, frequency=dense(frequency[part])), sample.distances)


def sizes(sample: Sample, distances: Distances | None = None) -> tuple[Array, Array, Array]:
    """Each group's items, its ratings, and the share of its pairs of ratings that match.

    With `distances`, that share is of the pairs that these count as alike.
    """
    items = sample.ratings.items
    assert items.group is not None
    size = sample.ratings.rows.size[items.row]
    mass = items.copies * items.unit_weight * (size > 1)
    matching = sample.profiles.spread(item_agreement(sample, distances))[items.row]
    group_codes = items.group.codes[items.position]
    group_count = len(items.group.names)

    def by_group(values: Array) -> Array:
        return np.bincount(group_codes, values, group_count)

    paired_mass = by_group(mass)
    observed = by_group(mass * matching) / np.where(paired_mass > 0, paired_mass, np.nan)
    return by_group(items.copies), by_group(items.copies * size), observed


def estimates(name: str, sample: Sample, options: EstimateOptions) -> list[Estimate | None]:
    """Returns each group's estimate; None where it needs its own analysis, if only for a reason."""
    items = sample.ratings.items
    group_count = len(items.group.names) if items.group else 0
    if not _can_be_stacked(name, sample, options):
        return [None] * group_count
    sample = as_profiles(sample) if name in POOLED_MODELS else sample
    if (
        group_count * len(sample.ratings.rows)
        > _CELLS_PER_ITEM * len(items.position) + _STACK_CELLS
    ):
        return [None] * group_count
    with np.errstate(all="ignore"):  # a group may have no items, or one category
        return [
            estimate for stack in _stacks(sample) for estimate in _of_stack(name, stack, options)
        ]


def stacks_of_variables(samples: Sequence[Sample]) -> Iterator[tuple[list[int], Sample]]:
    """Yields the places of variables alike in scale and design, and a sample of them as groups."""
    alike = defaultdict(list)
    for place, sample in enumerate(samples):
        ratings, table = sample.ratings, sample.distances.table
        rows, items = ratings.rows, ratings.items
        if isinstance(rows, Grid) and items.cluster is None and items.weight is None:
            scale = (
                sample.distances.name,
                len(ratings.scale),
                ratings.scale.sets,
                ratings.scale.of_pairs,
            )
            weights = None if table is None else (table.tobytes(), sample.distances.unit)
            alike[scale, weights, rows.shape[1], rows.complete].append((place, rows.codes))
    for members in alike.values():
        if len(members) < _FEWEST_STACKED:
            continue
        places, codes = zip(*members, strict=True)
        first = samples[places[0]]
        distinct = distinct_rows(
            np.concatenate(codes, dtype=np.int32) + 1, first.distances.size + 1, always=True
        )
        count = np.concatenate([samples[place].ratings.frequency for place in places])
        variable = np.repeat(np.arange(len(places)), list(map(len, codes)))
        group = Factor(variable, tuple(map(str, places)))
        items = Items(distinct.key, distinct.row_of_key, count=count, group=group)
        frequency = tally(items.row, count, len(distinct.rows)).astype(np.int64)
        joined = replace(
            first.ratings, rows=Grid(distinct.rows - 1), frequency=frequency, items=items
        )
        yield list(places), Sample.of(joined, first.distances)


def _can_be_stacked(name: str, sample: Sample, options: EstimateOptions) -> bool:
    ratings, items = sample.ratings, sample.ratings.items
    is_plain = items.cluster is None and items.weight is None and not options.bootstrap
    if not is_plain or sample.paired is not None or name == "light" or name in OF_SCORES:
        return False
    if name in POOLED_MODELS and name != "scott":
        has_own_metric = name == "krippendorff" and sample.distances.name == "ordinal"
        return not (has_own_metric or (name in ("randolph", "gwet") and ratings.scale.sets))
    is_complete = isinstance(ratings.rows, Grid) and ratings.rows.complete
    return is_complete and (name == "conger" or sample.rater_count == 2)


def _of_stack(name: str, stack: Sample, options: EstimateOptions) -> Iterator[Estimate | None]:
    fitted = fit(name, stack, options)
    figures = np.broadcast_arrays(fitted.value, 1 - fitted.observed, 1 - fitted.expected)
    columns = (column.tolist() for column in figures)
    inferences = closed_forms(name, stack, fitted, options)
    for value, observed, expected, inference in zip(*columns, inferences, strict=True):
        if math.isnan(value):
            yield None
            continue
        yield Estimate(
            value,
            name=name,
            observed=observed,
            expected=expected,
            weights=stack.distances.name,
            confidence_level=options.confidence_level,
            inference=inference,
        )
