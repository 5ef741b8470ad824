"""Raters against a reference standard. This is accuracy, which is not agreement."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from accord.data.items import Items
from accord.data.matrices import Array, Matrix, compact, dense, matrix, nonzeros, spans, tally
from accord.data.ratings import Ratings
from accord.stats.categories import most_votes
from accord.stats.chance import divide

_EQUAL = 1 - 1e-9  # probabilities that differ only by rounding are tied
_NO_SPREAD = 1e-20  # a smaller sum of squares is zero but for rounding


class Leaders(NamedTuple):
    """The labels with the most votes, or the highest probability, row after row."""

    top: Array
    size: Array  # for each row; over 1 in a tie
    code: Array

    @staticmethod
    def of(votes: Matrix) -> "Leaders":
        top = most_votes(votes)
        if isinstance(votes, np.ndarray):
            row, code = np.nonzero(votes >= top[:, None] * _EQUAL)
        else:
            row, code, count = nonzeros(votes)
            row, code = row[count == top[row]], code[count == top[row]]
        return Leaders(top, tally(row, None, len(top)), code)

    @property
    def sole(self) -> Array:
        """Each row's leading label, or -1 in a tie."""
        return np.where(self.size > 1, -1, self.code[np.cumsum(self.size) - self.size])

    def of_rows(self, rows: Array) -> tuple[Array, Array]:
        """For each of these rows' leaders, its place in `rows` and its code."""
        count = self.size[rows]
        starts = (np.cumsum(self.size) - self.size)[rows]
        return np.repeat(np.arange(len(rows)), count), self.code[spans(starts, count)]

    def credit(self, rows: Array, truth: Array) -> Array:
        """1 for a right label; a tie that includes it shares the 1 among the tied labels."""
        at, code = self.of_rows(rows)
        return np.asarray(tally(at, 1.0 * (code == truth[at]), len(rows)) / self.size[rows])


class ReferencedItems(NamedTuple):
    """Items that have a reference, with those alike in ratings, reference and cluster joined."""

    row: Array
    truth: Array
    items: Array
    mass: Array
    square: Array  # of the weights
    cluster: Array | None

    @staticmethod
    def of(items: Items, truth: Array, categories: int) -> "ReferencedItems":
        """`truth` holds a code for each item in `items.position`, or -1."""
        known = truth >= 0
        row, code, count, weight = (
            own[known] for own in (items.row, truth, items.copies, items.unit_weight)
        )
        if items.cluster is not None:
            cluster = items.cluster.codes[items.position][known]
            return ReferencedItems(row, code, count, count * weight, count * weight**2, cluster)
        keys, kind = compact(
            row.astype(np.int64) * categories + code, int(row.max(initial=0) + 1) * categories
        )
        count, mass, square = (tally(kind, count * weight**power, len(keys)) for power in (0, 1, 2))
        return ReferencedItems(keys // categories, keys % categories, count, mass, square, None)


def items_by_spread(
    share: Array, mass: Array, units: Array, squares: Array, otherwise: Array | int
) -> Array:
    """How many independent items would vary as much, or `otherwise` if the units do not vary."""
    items = divide(share * (1 - share) * mass**2 * (units - 1), squares * units)
    return np.where(squares > _NO_SPREAD, items, otherwise)


class Share(NamedTuple):
    """The share of right answers, by rater."""

    items: Array
    value: Array
    effective_items: Array  # the number of independent items that would be as precise

    @staticmethod
    def of(checked: ReferencedItems, at: Array, who: Array, credit: Array, raters: int) -> "Share":
        """`at` gives each answer's place in `checked`."""
        count, mass, square = (
            tally(who, own[at], raters) for own in (checked.items, checked.mass, checked.square)
        )
        value = divide(tally(who, checked.mass[at] * credit, raters), mass)
        effective_items = divide(mass**2, square)
        if checked.cluster is not None:
            clusters = int(checked.cluster.max(initial=0)) + 1
            keys, unit = compact(
                who.astype(np.int64) * clusters + checked.cluster[at], raters * clusters
            )
            sums = tally(unit, checked.mass[at] * (credit - value[who]), len(keys))
            units, squares = (tally(keys // clusters, own, raters) for own in (None, sums**2))
            by_spread = items_by_spread(value, mass, units, squares, otherwise=0)
            # With no errors, or too few clusters to show their spread, each counts as one item.
            effective_items = np.minimum(effective_items, np.fmax(by_spread, units))
        return Share(count, value, effective_items)

    def intervals(self, level: float) -> list[tuple[float, float] | None]:
        """Wilson score intervals, on the effective number of items."""
        z2_over_n = NormalDist().inv_cdf((1 + level) / 2) ** 2 / np.where(
            self.effective_items > 0, self.effective_items, np.nan
        )
        centre = (self.value + z2_over_n / 2) / (1 + z2_over_n)
        half_width = np.sqrt(
            z2_over_n * np.abs(self.value * (1 - self.value)) + z2_over_n**2 / 4
        ) / (1 + z2_over_n)
        low, high = (
            np.where(self.value == end, end, centre + side * half_width)
            for end, side in ((0, -1), (1, 1))
        )
        return [(a, b) if a < b else None for a, b in zip(low.tolist(), high.tolist(), strict=True)]


class Accuracy(NamedTuple):
    """Accuracy by rater; sensitivity and precision by rater and category."""

    share: Share
    sensitivity: Array
    precision: Array


def _by_category(
    who: Array, said: Array, truth: Array, mass: Array, shape: tuple[int, int]
) -> list[Array]:
    right = dense(matrix(who, truth, mass * (said == truth), shape))
    return [divide(right, dense(matrix(who, own, mass, shape))) for own in (truth, said)]


def of_raters(ratings: Ratings, checked: ReferencedItems, categories: int) -> Accuracy:
    assert ratings.patterns is not None
    entries = ratings.patterns.entries.take(checked.row)
    at, who, truth = entries.row, entries.rater, checked.truth[entries.row]
    share = Share.of(checked, at, who, 1.0 * (entries.code == truth), entries.raters)
    return Accuracy(
        share,
        *_by_category(who, entries.code, truth, checked.mass[at], (entries.raters, categories)),
    )


def of_majority(
    ratings: Ratings, checked: ReferencedItems, categories: int
) -> tuple[Accuracy, int]:
    """Also gives the number of items on which it was tied."""
    leaders, profile = Leaders.of(ratings.profiles.counts), ratings.profiles.of(checked.row)
    every, (at, said) = np.arange(len(profile)), leaders.of_rows(profile)
    share = Share.of(checked, every, 0 * every, leaders.credit(profile, checked.truth), 1)
    mass = (checked.mass / leaders.size[profile])[at]
    by_category = _by_category(0 * at, said, checked.truth[at], mass, (1, categories))
    return Accuracy(share, *by_category), int(checked.items @ (leaders.size[profile] > 1))
