"""Interobserver agreement from timed events. An item is a period, and a label a behaviour."""

from dataclasses import replace

import numpy as np

from accord.data import limits
from accord.data.errors import InputError, LimitError, quote
from accord.data.matrices import Array, tally
from accord.data.messages import option
from accord.data.receipt import Note
from accord.data.regions import Regions
from accord.interobserver.measures import Shares, Units
from accord.interobserver.periods import Observed, refuse_other_than_two, summarised
from accord.interobserver.result import IoaReport
from accord.marks import matching
from accord.marks.analysis import anonymized_regions
from accord.options.values import Options
from accord.stats.chance import divide

_SLACK = 1e-9  # so that 0.3 falls in the fourth interval of 0.1
_LASTING = Note(
    "lasting-events",
    "An event that lasts is counted where it starts, and scores every interval that it is in.",
)


def ioa_of_events(regions: Regions, options: Options) -> IoaReport:
    if options.report.anonymize:
        regions, options = anonymized_regions(regions, options)
    if regions.are_boxes:
        raise InputError("Boxes are not timed events.")
    if regions.raters_per_item.max() != 2:
        raise refuse_other_than_two(regions.raters)
    is_paired, task = regions.raters_per_item == 2, options.task
    intervals = None if task.bin is None else _intervals(regions, is_paired, task.bin)
    behaviours = {}
    for number, label in enumerate(regions.labels):
        own = regions.only((regions.label == number) & is_paired[regions.item])
        events = Units(own.item, len(own.items), np.ones(len(own)))
        by_side = np.eye(2)[_side(own)]
        shares: Shares = {"total_count": events.of_totals(by_side)}
        if intervals is not None and task.bin is not None:
            shares = _in_intervals(own, intervals, task.bin)
        if not regions.is_instant[regions.label == number].all():
            shares["total_duration"] = events.of_totals(by_side * (own.high - own.low))
        if task.tolerance is not None:
            shares["window"] = _in_window(own, task.tolerance)
        units = events.total() if intervals is None else intervals
        primary = (
            "window"
            if "window" in shares
            else "interval"
            if "total_duration" in shares
            else "exact"
        )
        behaviours[label] = Observed(regions.items, is_paired, units, shares, primary)
    notes = list(regions.receipt.notes)
    if task.bin and not regions.is_instant.all():
        notes.append(_LASTING)
    return summarised(behaviours, regions.raters, regions.receipt, options, notes)


def _side(regions: Regions) -> Array:
    """0 for a period's first observer, and 1 for its second."""
    return np.asarray(regions.view - regions.first_view[regions.item])


def _intervals(regions: Regions, is_paired: Array, width: float) -> Array:
    """How many each period has. The last may be shorter."""
    length = np.where(is_paired, regions.length, 0)
    if np.isnan(length).any():
        raise InputError(
            f"The length of {quote(regions.items[int(np.isnan(length).argmax())])} is not known, "
            "and the empty intervals at its end count too.",
            f"add a column 'length', or give {option('length')}.",
        )
    counts = np.maximum(np.ceil(length / width - _SLACK), is_paired)
    if counts.sum() * len(regions.labels) > limits.INTERVALS:
        raise LimitError(
            f"That makes over {limits.INTERVALS:,} intervals of all behaviours, which is the "
            "limit.",
            f"{option('bin')} must be in the same unit as the times.",
        )
    return np.asarray(counts.astype(np.int64))


def _in_intervals(regions: Regions, intervals: Array, width: float) -> Shares:
    total, last = int(intervals.sum()), intervals[regions.item] - 1
    start = np.minimum(np.floor(regions.low[:, 0] / width + _SLACK), last)
    end = np.clip(np.ceil(regions.high[:, 0] / width - _SLACK), start + 1, last + 1)
    origin, side = (np.cumsum(intervals) - intervals)[regions.item], _side(regions)
    begun, ended = (
        tally(2 * (origin + own.astype(np.int64)) + side, None, 2 * total + 2).reshape(-1, 2)[:-1]
        for own in (start, end)
    )
    units = Units(np.repeat(np.arange(len(intervals)), intervals), len(intervals), np.ones(total))
    return units.counts(begun, np.cumsum(begun - ended, axis=0) > 0)


def _in_window(regions: Regions, window: float) -> Array:
    """Agreements over agreements and disagreements, by when the events start."""
    starts = replace(regions, high=regions.low)
    matched = matching.largest_matching(starts, matching.within_window(starts, window))
    agreed, events = (
        tally(own, None, len(regions.items)) for own in (regions.item[matched.first], regions.item)
    )
    return np.asarray(divide(agreed * 1.0, events - agreed * 1.0))
