"""Ratings as numbers, and the sums from which their variances come."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from accord.data import limits
from accord.data.lazy import cached_property
from accord.data.matrices import Array, chunks, compact, dense, matrix, nonzeros, tally
from accord.data.ratings import Ratings
from accord.data.rows import Counts, Entries, Rows
from accord.data.scores import numbers_of

_BLOCK_SCORES = 2**18
NOISE = 1e-13  # a sum of squares below this share of the total is what rounding left of zero
_RESIDUAL_NOISE = 1e3 * NOISE  # solving for the raters' effects loses further digits


class Block(NamedTuple):
    """The scores of some rows. `row` counts from the first of them."""

    rows: slice
    row: Array
    rater: Array
    score: Array

    @property
    def length(self) -> int:
        return int(self.rows.stop - self.rows.start)


class Sums(NamedTuple):
    """Gram matrices of the columns [an indicator for each rater, 1, score].

    Their size does not depend on the number of items.
    """

    sizes: Array  # the distinct numbers of scores that items have
    items: Array  # how many have each
    between: Array  # for each, of the columns' sums over an item
    within: Array  # of the deviations from the item's means

    @property
    def raters(self) -> int:
        return len(self.within) - 2

    @property
    def scores(self) -> float:
        return float(self.sizes @ self.items)


@dataclass(frozen=True)
class ScoreTable:
    """Scores are counted from `centre`, which keeps their squares small."""

    ratings: Ratings

    @cached_property
    def _numbers(self) -> Array:
        return numbers_of(self.ratings.scale)

    @cached_property
    def centre(self) -> float:
        return float(np.median(self._numbers[:: len(self._numbers) // limits.LISTED + 1]))

    @property
    def size(self) -> Array:
        return self.ratings.rows.size

    @property
    def entries(self) -> Entries:
        assert self.ratings.patterns is not None
        return self.ratings.patterns.entries

    @property
    def rater_count(self) -> int:
        """0 where it is not known who gave each score."""
        return 0 if self.ratings.patterns is None else self.ratings.patterns.shape[1]

    def score_of(self, codes: Array) -> Array:
        return np.asarray(self._numbers[codes] - self.centre)

    def blocks(self) -> Iterator[Block]:
        entries = self.entries
        scores_per_row = -(-len(entries.code) // len(entries))  # rounded up
        start = 0
        for rows in chunks(len(entries), scores_per_row, _BLOCK_SCORES):
            row = np.repeat(np.arange(rows.stop - rows.start), entries.size[rows])
            part = slice(start, start + len(row))
            start = part.stop
            rater = entries.rater[part].astype(np.intp)
            yield Block(rows, row, rater, self.score_of(entries.code[part]))

    def cells(self) -> Iterator[tuple[slice, Array, Array, Array | float]]:
        """Some rows; and for their scores, the row, the value and how often it was given."""
        if self.ratings.patterns is not None:
            yield from ((block.rows, block.row, block.score, 1.0) for block in self.blocks())
            return
        row, code, count = nonzeros(self.ratings.rows.counts(len(self._numbers)))
        yield slice(0, len(self.size)), row, self.score_of(code), count

    @cached_property
    def by_row(self) -> tuple[Array, Array]:
        """Each row's mean, and its sum of squares about that."""
        mean, within = np.empty((2, len(self.size)))
        for rows, row, score, count in self.cells():
            length = rows.stop - rows.start
            mean[rows] = tally(row, count * score, length) / self.size[rows]
            within[rows] = tally(row, count * (score - mean[rows][row]) ** 2, length)
        return mean, within

    def _rows_and_codes(self, rows: Rows) -> tuple[Array, Array]:
        """Each score's row, and its code."""
        if isinstance(rows, Counts):
            return nonzeros(rows.table)[:2]
        return rows.entries.row, rows.entries.code

    @property
    def range(self) -> tuple[float, float]:
        rows = self.ratings.rows
        codes = self._rows_and_codes(rows)[1] if isinstance(rows, Counts) else rows.entries.code
        ends = [
            extreme(self._numbers[codes[part]])
            for part in chunks(len(codes))
            for extreme in (np.min, np.max)
        ]
        return float(min(ends)), float(max(ends))

    def ends(self, rows: Array) -> tuple[Array, Array]:
        """The lowest and the highest score of each of these rows."""
        row, code = self._rows_and_codes(self.ratings.rows.take(rows))
        lowest, highest = np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
        np.minimum.at(lowest, row, self._numbers[code])
        np.maximum.at(highest, row, self._numbers[code])
        return lowest, highest

    @cached_property
    def _sizes(self) -> tuple[Array, Array]:
        """The distinct numbers of scores that rows have, and each row's place among them."""
        return compact(self.size.astype(np.intp, copy=False), int(self.size.max()) + 1)

    @property
    def has_room_for_raters(self) -> bool:
        raters = self.rater_count
        kinds = len(self._sizes[0])
        return raters <= limits.RATERS_IN_A_MODEL and kinds * raters**2 <= limits.MODEL_CELLS

    def sums(self, mass: Array, by_rater: bool) -> Sums:
        sizes, kind = self._sizes
        mean, squares = self.by_row
        raters = self.rater_count * by_rater
        kinds = len(sizes)
        between = np.zeros((kinds, raters + 2, raters + 2))
        within = np.zeros((raters + 2, raters + 2))
        items, means, squared_means = (
            tally(kind, mass * mean**power, kinds) for power in (0, 1, 2)
        )
        between[:, -2:, -2:] = (np.array([[items, means], [means, squared_means]]) * sizes**2.0).T
        within[-1, -1] = mass @ squares
        for block in self.blocks() if by_rater else ():
            weight = mass[block.rows][block.row]
            item_mean = mean[block.rows][block.row]
            cell = kind[block.rows][block.row] * raters + block.rater
            weighted = matrix(block.row, cell, weight, (block.length, kinds * raters))
            links = weighted.T @ matrix(block.row, block.rater, None, (block.length, raters))
            between[:, :raters, :raters] += dense(links).reshape(kinds, raters, raters)
            for column, terms in ((-2, weight), (-1, weight * item_mean)):
                totals = tally(cell, terms, kinds * raters).reshape(kinds, raters)
                between[:, :raters, column] += totals * sizes[:, None]
            within[:raters, -1] += tally(block.rater, weight * (block.score - item_mean), raters)
        between[:, -2:, :raters] = between[:, :raters, -2:].swapaxes(1, 2)
        links = np.tensordot(1 / sizes, between[:, :raters, :raters], 1)
        within[:raters, :raters] = np.diag(links.sum(1)) - links
        within[-1, :raters] = within[:raters, -1]
        return Sums(sizes.astype(float), items, between, within)


class RaterEffects(NamedTuple):
    """The least-squares fit of score = item + rater. Each team's effects are centred on 0."""

    team: Array  # each rater's group of raters who are linked by shared items
    effect: Array
    covariance: Array  # of the effects, over the error's variance
    residual: float  # the sum of squares
    df: float

    @property
    def teams(self) -> int:
        return int(self.team.max()) + 1

    @staticmethod
    def of(sums: Sums) -> "RaterEffects":
        links = sums.within[:-2, :-2]
        totals = sums.within[:-2, -1]
        team = _teams(links != 0)
        same_team = (team[:, None] == team) / tally(team, None, len(team))[team]
        scale = max(float(links.trace()) / len(team), 1e-300)
        covariance = np.linalg.inv(links + scale * same_team) - same_team / scale
        effect = covariance @ totals
        squares = sums.within[-1, -1]
        residual = float(squares - effect @ totals)
        df = sums.scores - sums.items.sum() - len(team) + team.max() + 1
        return RaterEffects(
            team, effect, covariance, residual * (residual > _RESIDUAL_NOISE * squares), df
        )


def _teams(are_linked: Array) -> Array:
    if are_linked.all(1).any():  # a panel is one team, and need not import SciPy
        return np.zeros(len(are_linked), dtype=int)
    from scipy.sparse.csgraph import connected_components

    return np.asarray(connected_components(are_linked, directed=False)[1])


def centred_ranks(values: Array, weight: Array) -> Array:
    """Each value's rank less the mean rank. Ties share their mean rank."""
    distinct, place = np.unique(values, return_inverse=True)
    tied = tally(place, weight, len(distinct))
    return np.asarray((np.cumsum(tied) - (tied + tied.sum()) / 2)[place])


def kendalls_w(table: ScoreTable, mass: Array) -> float:
    """The variance of the items' mean ranks over that of one rater's, in a complete panel."""
    raters = table.rater_count
    mean_rank = np.zeros(len(mass))
    rank_squares = 0.0
    for codes in table.entries.code.reshape(-1, raters).T:
        rank = centred_ranks(table.score_of(codes), mass)
        mean_rank += rank / raters
        rank_squares += mass @ rank**2 / raters
    return (
        float(mass @ mean_rank**2 / rank_squares)
        if rank_squares > NOISE * mass.sum() ** 3
        else np.nan
    )
