"""Many groups or variables at once: the same formulas, on a stack of their frequencies."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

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

_STACK_CELLS = 2**21
_FEWEST_STACKED = 4  # variables; fewer are as fast one at a time
_CELLS_PER_ITEM = 50  # past this, a stack is mostly zeros, and one group at a time is faster


def _stacks(sample: Sample) -> Iterator[Sample]:
    """The sample, with a row of frequencies for each of some groups."""
    ratings, items = sample.ratings, sample.ratings.items
    assert items.group is not None
    shape = len(items.group.names), len(ratings.rows)
    frequency = matrix(items.group.codes[items.position], items.row, items.copies, shape)
    for part in chunks(*shape, _STACK_CELLS):
        yield Sample.of(replace(ratings, frequency=dense(frequency[part])), sample.distances)


def sizes(sample: Sample) -> tuple[Array, Array, Array]:
    """Each group's items, its ratings, and the share of its pairs of ratings that match."""
    items = sample.ratings.items
    assert items.group is not None
    size = sample.ratings.rows.size[items.row]
    mass = items.copies * items.unit_weight * (size > 1)
    matching = sample.profiles.spread(item_agreement(sample))[items.row]
    codes, count = items.group.codes[items.position], len(items.group.names)
    entries, ratings = (
        np.bincount(codes, own, count) for own in (items.copies, items.copies * size)
    )
    paired, matches = (np.bincount(codes, own, count) for own in (mass, mass * matching))
    return entries, ratings, matches / np.where(paired > 0, paired, np.nan)


def estimates(name: str, sample: Sample, options: EstimateOptions) -> list[Estimate | None]:
    """For each group; None where it needs an analysis of its own, if only for the reason."""
    items = sample.ratings.items
    count = len(items.group.names) if items.group else 0
    if not _can_be_stacked(name, sample, options):
        return [None] * count
    sample = as_profiles(sample) if name in POOLED_MODELS else sample
    if count * len(sample.ratings.rows) > _CELLS_PER_ITEM * len(items.position) + _STACK_CELLS:
        return [None] * count
    with np.errstate(all="ignore"):  # a group may have no items, or one category
        return [each for stack in _stacks(sample) for each in _of_stack(name, stack, options)]


def stacks_of_variables(samples: Sequence[Sample]) -> Iterator[tuple[list[int], Sample]]:
    """The places of variables that are alike in scale and design, and those as groups of one."""
    alike = defaultdict(list)
    for place, sample in enumerate(samples):
        ratings, table = sample.ratings, sample.distances.table
        rows, items = ratings.rows, ratings.items
        if isinstance(rows, Grid) and items.cluster is None and items.weight is None:
            scale = sample.distances.name, len(ratings.scale), ratings.scale.sets
            weights = None if table is None else (table.tobytes(), sample.distances.unit)
            alike[scale, weights, rows.shape[1], rows.complete].append((place, rows.codes))
    for places, codes in (
        zip(*own, strict=True) for own in alike.values() if len(own) >= _FEWEST_STACKED
    ):
        first = samples[places[0]]
        found = distinct_rows(
            np.concatenate(codes, dtype=np.int32) + 1, first.distances.size + 1, always=True
        )
        count = np.concatenate([samples[place].ratings.frequency for place in places])
        variable = np.repeat(np.arange(len(places)), list(map(len, codes)))
        group = Factor(variable, tuple(map(str, places)))
        items = Items(found.key, found.row_of_key, count=count, group=group)
        frequency = tally(items.row, count, len(found.rows)).astype(np.int64)
        joined = replace(first.ratings, rows=Grid(found.rows - 1), frequency=frequency, items=items)
        yield list(places), Sample.of(joined, first.distances)


def _can_be_stacked(name: str, sample: Sample, options: EstimateOptions) -> bool:
    ratings, items = sample.ratings, sample.ratings.items
    is_plain = items.cluster is None and items.weight is None and not options.bootstrap
    if not is_plain or sample.paired is not None or name == "light" or name.startswith("icc"):
        return False
    if name in POOLED_MODELS and name != "scott":
        has_own_metric = name == "krippendorff" and sample.distances.name == "ordinal"
        return not (has_own_metric or (name in ("randolph", "gwet") and ratings.scale.sets))
    is_complete = isinstance(ratings.rows, Grid) and ratings.rows.complete
    return is_complete and (name == "conger" or sample.rater_count == 2)


def _of_stack(name: str, stack: Sample, options: EstimateOptions) -> Iterator[Estimate | None]:
    found = fit(name, stack, options)
    figures = np.broadcast_arrays(found.value, 1 - found.observed, 1 - found.expected)
    known = closed_forms(name, stack, found, options)
    for value, observed, expected, inference in zip(
        *(f.tolist() for f in figures), known, strict=True
    ):
        yield (
            None
            if math.isnan(value)
            else Estimate(
                value,
                name=name,
                observed=observed,
                expected=expected,
                weights=stack.distances.name,
                confidence_level=options.confidence_level,
                inference=inference,
            )
        )
