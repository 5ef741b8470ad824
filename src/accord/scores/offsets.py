"""How much higher or lower each rater scores the same items than the average rater would."""

from typing import NamedTuple

import numpy as np

from accord.data.matrices import ROUNDING_ERROR, Array, compact, dense, matrix, sparse, tally
from accord.scores.variances import LEAST_DF, ScoreModel

_FALSE_ALARMS = 0.04  # over all raters
_TRIVIAL = 0.1  # of the error's standard deviation


class Offsets(NamedTuple):
    offset: Array
    reach: Array  # of its interval on either side; NaN where there is none
    stands_out: Array

    @staticmethod
    def of(model: ScoreModel, level: float) -> "Offsets":
        """All the raters must be linked by shared items."""
        from scipy.special import stdtrit

        effects, items = model.effects, model.table.ratings.items
        offset = effects.effect
        if effects.df < LEAST_DF:
            return Offsets(offset, np.full(len(offset), np.nan), np.zeros(len(offset), dtype=bool))
        error, df = effects.residual / effects.df, np.full(len(offset), effects.df)
        variance = error * effects.covariance.diagonal()
        if items.cluster is not None or items.weight is not None:
            variance, df = _between_units(model, variance)
        se = np.sqrt(variance)
        # One extreme rater shifts all the others' offsets, but hardly their median.
        least = np.maximum(se * stdtrit(df, 1 - _FALSE_ALARMS / 2 / len(se)), _TRIVIAL * error**0.5)
        distance = np.minimum(abs(offset), abs(offset - np.median(offset)))
        return Offsets(offset, se * stdtrit(df, (1 + level) / 2), distance > least + ROUNDING_ERROR)


def _between_units(model: ScoreModel, plain: Array) -> tuple[Array, Array]:
    """The sandwich variance over clusters, or weighted items, and each rater's degrees of freedom.

    On few units it often falls short by chance, so the plain variance is its floor.
    """
    table, items = model.table, model.table.ratings.items
    codes = items.unit
    names, unit = compact(codes, int(codes.max()) + 1)
    mass = items.error_copies * items.unit_weight * model.item_count / (model.mass @ model.is_used)
    by_unit = sparse(unit, items.row, mass, (len(names), len(table.size)))
    entries = table.entries
    residuals = np.concatenate([model.residuals(block) for block in table.blocks()])
    pulls, rated = (
        by_unit @ matrix(entries.row, entries.rater, own, entries.shape)
        for own in (residuals, None)
    )
    units = np.asarray((rated != 0).sum(0), dtype=float)
    covariance = model.effects.covariance
    variance = ((covariance @ dense(pulls.T @ pulls)) * covariance).sum(1)
    df = np.where(units > 1, units - 1, np.nan)
    return np.maximum(variance * units / df, plain), df


def rater_sizes(model: ScoreModel) -> tuple[Array, Array]:
    """Each rater's number of items, and mean score."""
    table, totals = model.table, np.zeros((3, model.table.rater_count))
    for block in table.blocks():
        rows = block.rows.start + block.row
        count, mass = (
            own[rows] * model.is_used[rows] for own in (table.ratings.frequency, model.mass)
        )
        totals += [
            tally(block.rater, own, totals.shape[1]) for own in (count, mass, mass * block.score)
        ]
    with np.errstate(all="ignore"):
        return totals[0], totals[2] / totals[1] + table.centre
