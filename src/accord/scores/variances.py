"""How much of the scores' variance is due to items, to raters, and to error."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from accord.data.lazy import cached_property
from accord.data.matrices import ROUNDING_ERROR, Array, Matrix, dense, matrix, tally
from accord.scores.reml import reml
from accord.scores.score_table import NOISE, Block, RaterEffects, ScoreTable, Sums
from accord.stats.chance import divide

_JACKKNIFE_FITS = 40
LEAST_DF = 0.5  # degrees of freedom are summed as floats, so less than this means none


class Design(NamedTuple):
    """With gaps, these stand in for a complete table's degrees of freedom and sides."""

    item_df: Any
    rater_df: Any
    error_df: Any
    per_item: Any  # scores
    per_rater: Any
    averaged: float  # the scores in an item's mean: their harmonic mean
    # Of the raters' variance, the share that blurs items' means because their raters differ.
    unshared: float = 0.0  # ten Hove's q, times `averaged`

    @staticmethod
    def complete(items: Any, raters: int, by_rater: bool) -> "Design":
        error_df = (items - by_rater) * (raters - 1)
        return Design(items - 1, raters - 1, error_df, raters, items, raters)


class Variances(NamedTuple):
    """In a model without raters, theirs is 0. The fields may be arrays, for many at once."""

    item: Any
    rater: Any
    error: Any
    design: Design

    def reliability(self, scores: Any = 1, *, offsets: float) -> Any:
        """The reliability of the mean of so many scores.

        `offsets` is the share of the raters' variance that counts as noise: 1 for absolute
        agreement, and 0 for consistency.
        """
        noise = self.error + self.rater * offsets
        total = self.item + noise / scores
        return divide(self.item, total * (total > ROUNDING_ERROR * (abs(self.item) + noise)))

    @property
    def sem(self) -> float:
        return math.sqrt(self.rater + self.error)


@dataclass(frozen=True)
class ScoreModel:
    """Score = item + error, with a term for the rater if `by_rater`.

    A complete table takes the analysis of variance, whose estimates may be negative. One with gaps
    takes REML. An item with one score never enters.
    """

    table: ScoreTable
    by_rater: bool
    mass: Array

    @cached_property
    def is_used(self) -> Array:
        return np.asarray(self.table.size > 1)

    @cached_property
    def item_count(self) -> int:
        return int(self.table.ratings.frequency @ self.is_used)

    @cached_property
    def width(self) -> int:
        return self.table.rater_count if self.by_rater else int(self.table.size.max())

    @cached_property
    def is_complete(self) -> bool:
        return bool(((self.table.size == self.width) == self.is_used).all())

    def _scaled(self, mass: Array) -> Array:
        """Weights say which items count for more, and never how many there are."""
        mass = mass * self.is_used
        return np.asarray(mass * (self.item_count / mass.sum()))

    @cached_property
    def sums(self) -> Sums:
        return self.table.sums(self._scaled(self.mass), self.by_rater)

    @cached_property
    def effects(self) -> RaterEffects:
        return RaterEffects.of(self.sums)

    @cached_property
    def variances(self) -> Variances | None:
        """The fitted variances; None if the fit fails."""
        if self.is_complete:
            return self._anova(self._totals(self.mass), self.item_count)
        return _with_gaps(self.sums, self.effects if self.by_rater else None)

    @cached_property
    def _resampled(self) -> dict[int, Variances | None]:
        return {}

    def under(self, mass: Array) -> Variances | None:
        """The variances in a resample. They are kept, since every form of the ICC asks again."""
        key = hash(mass.tobytes())
        if key not in self._resampled:
            self._resampled[key] = ScoreModel(self.table, self.by_rater, mass).variances
        return self._resampled[key]

    def leaving_out(self, unit: Array, row: Array, mass: Array, copies: Array) -> Variances | None:
        """The variances without each unit in turn. The arrays have an entry for each item used."""
        if not self.is_complete:  # every fit is costly, so units are left out in sets
            unit = unit % _JACKKNIFE_FITS
        units = int(unit.max()) + 1
        if self.is_complete:
            totals = self._totals(matrix(unit, row, mass, (units, len(self.mass))))
            return self._anova(totals.sum(0) - totals, self.item_count - tally(unit, copies, units))
        fits = [
            self.under(tally(row, mass * (unit != left_out), len(self.mass)))
            for left_out in range(units)
        ]
        converged = [fit for fit in fits if fit]
        if len(converged) < units:
            return None
        item, rater, error = np.array([(fit.item, fit.rater, fit.error) for fit in converged]).T
        return Variances(item, rater, error, converged[0].design)

    def _totals(self, mass: Matrix) -> Array:
        """The sums over items of 1, the mean, its square, the squares within, and each score."""
        mean, within = self.table.by_row
        used = self.is_used
        totals = [mass @ (by_row * used) for by_row in (1.0, mean, mean**2, within)]
        by_rater: Any = np.zeros((*mass.shape[:-1], self.width * self.by_rater))
        for block in self.table.blocks() if self.by_rater else ():
            scores = block.score * used[block.rows][block.row]
            table = matrix(block.row, block.rater, scores, (block.length, self.width))
            by_rater += dense((mass[block.rows] if mass.ndim == 1 else mass[:, block.rows]) @ table)
        return np.concatenate([np.stack(totals, -1), by_rater], -1)

    def _anova(self, totals: Array, items: Any) -> Variances:
        raters = self.width
        design = Design.complete(items, raters, self.by_rater)
        means = divide(totals, totals[..., :1])
        grand_mean = means[..., 1]
        squared_item_mean = means[..., 2]
        within = means[..., 3]
        leniency = ((means[..., 4:] - grand_mean[..., None]) ** 2).sum(-1)

        def mean_square(squares: Any, df: Any) -> Any:
            return divide(items * squares * (squares > NOISE * (squared_item_mean + within)), df)

        ms_items = raters * mean_square(squared_item_mean - grand_mean**2, design.item_df)
        ms_raters = mean_square(leniency, design.rater_df)
        ms_error = mean_square(within - leniency, design.error_df)
        item = (ms_items - ms_error) / raters
        rater = (ms_raters - ms_error) / items * self.by_rater + 0.0  # so that -0.0 is 0.0
        return Variances(item, rater, ms_error, design)

    def influence(self, *, is_absolute: bool) -> Array:
        """Roughly how each row moves a single score's ICC, which is enough to correlate two."""
        mean, _ = self.table.by_row
        within = self.squares_within(net_of_offsets=not is_absolute)
        size = np.maximum(self.table.size, 2)
        mass = self._scaled(self.mass) / self.item_count
        noise = within / (size - 1)
        total = (mean - mass @ mean) ** 2 + within / size
        pull = (mass @ noise) / (mass @ total) * total - noise
        return np.asarray(pull / (mass @ total) * self.is_used)

    def squares_within(self, *, net_of_offsets: bool) -> Array:
        """Each row's squares about its mean. Offsets stay in where they cannot be had."""
        if not (net_of_offsets and self.by_rater and self.table.has_room_for_raters):
            return self.table.by_row[1]
        blocks = self.table.blocks()
        return np.concatenate(
            [tally(block.row, self.residuals(block) ** 2, block.length) for block in blocks]
        )

    def residuals(self, block: Block) -> Array:
        net_of_rater = block.score - self.effects.effect[block.rater]
        item_effect = tally(block.row, net_of_rater, block.length) / self.table.size[block.rows]
        return np.asarray(net_of_rater - item_effect[block.row])


def _unshared(sums: Sums, averaged: float) -> float:
    """Returns q k of ten Hove et al. (2025): 0 if all items have the same raters, 1 if none do."""
    items = sums.items.sum()
    by_rater = sums.sizes**-2 @ sums.between[:, :-2, -2]  # the sum of 1 / k over their items
    # Over pairs of items, the mean of their shared raters over the product of their sizes.
    overlap = (by_rater @ by_rater - items / averaged) / (items * (items - 1))
    unshared = float(1 - averaged * overlap)
    return unshared if unshared > ROUNDING_ERROR else 0.0


def _with_gaps(sums: Sums, effects: RaterEffects | None) -> Variances | None:
    items = sums.items.sum()
    scores = sums.scores
    averaged = float(items / (sums.items @ (1 / sums.sizes)))
    if effects is None:
        per_item = (scores - sums.items @ sums.sizes**2 / scores) / (items - 1)
        design = Design(items - 1, 0, scores - items, per_item, 1, averaged)
        residual = sums.within[-1, -1]
        effect = np.zeros(0)
    else:
        item_df = items - effects.teams
        rater_df = sums.raters - effects.teams
        per_item = divide(scores - sums.raters, item_df)
        per_rater = divide(scores - items, rater_df)
        unshared = _unshared(sums, averaged)
        design = Design(item_df, rater_df, effects.df, per_item, per_rater, averaged, unshared)
        residual = effects.residual
        effect = effects.effect
    # The least-squares effects' own variances are the answer if there is no error, or else a start.
    to_item = np.append(-effect, [0, 1])
    moments = np.tensordot(sums.sizes**-2, sums.between, 1)
    squares = to_item @ moments @ to_item
    item = (squares - (moments[-2] @ to_item) ** 2 / items) / (items - 1)
    item *= item > NOISE * squares
    rater = effect @ effect / max(design.rater_df, 1)
    if not residual > NOISE * squares or design.error_df < LEAST_DF:
        return Variances(item, rater, 0.0, design) if design.error_df >= LEAST_DF else None
    error = residual / design.error_df
    fitted = reml(sums, [item / error, rater / error])
    return fitted and Variances(*fitted, design)
