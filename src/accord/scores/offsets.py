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
        """Each rater's offset. All the raters must be linked by shared items."""
        from scipy.special import stdtrit

        effects, items = model.effects, model.table.ratings.items
        offset = effects.effect
        if effects.df < LEAST_DF:
            return Offsets(offset, np.full(len(offset), np.nan), np.zeros(len(offset), dtype=bool))
        ms_error = effects.residual / effects.df
        df = np.full(len(offset), effects.df)
        variance = ms_error * effects.covariance.diagonal()
        if items.cluster is not None or items.weight is not None:
            variance, df = _between_units(model, variance)
        se = np.sqrt(variance)
        reach = se * stdtrit(df, (1 + level) / 2)
        least_significant = se * stdtrit(df, 1 - _FALSE_ALARMS / 2 / len(se))
        threshold = np.maximum(least_significant, _TRIVIAL * ms_error**0.5)
        # One extreme rater shifts all the others' offsets, but hardly their median.
        distance = np.minimum(abs(offset), abs(offset - np.median(offset)))
        return Offsets(offset, reach, distance > threshold + ROUNDING_ERROR)


def _between_units(model: ScoreModel, plain_variance: Array) -> tuple[Array, Array]:
    """The sandwich variance over clusters, or weighted items, and each rater's degrees of freedom.

    On few units it often falls short by chance, so the plain variance is its floor.
    """
    table, items = model.table, model.table.ratings.items
    codes = items.unit
    unit_codes, unit = compact(codes, int(codes.max()) + 1)
    mass = items.error_copies * items.unit_weight * model.item_count / (model.mass @ model.is_used)
    by_unit = sparse(unit, items.row, mass, (len(unit_codes), len(table.size)))
    entries = table.entries
    residuals = np.concatenate([model.residuals(block) for block in table.blocks()])
    pulls = by_unit @ matrix(entries.row, entries.rater, residuals, entries.shape)
    rated = by_unit @ matrix(entries.row, entries.rater, None, entries.shape)
    units = np.asarray((rated != 0).sum(0), dtype=float)
    covariance = model.effects.covariance
    variance = ((covariance @ dense(pulls.T @ pulls)) * covariance).sum(1)
    df = np.where(units > 1, units - 1, np.nan)
    return np.maximum(variance * units / df, plain_variance), df


def items_and_means(model: ScoreModel) -> tuple[Array, Array]:
    """Each rater's number of items, and mean score."""
    table = model.table
    raters = table.rater_count
    item_counts, total_mass, score_sums = np.zeros((3, raters))
    for block in table.blocks():
        rows = block.rows.start + block.row
        count = table.ratings.frequency[rows] * model.is_used[rows]
        mass = model.mass[rows] * model.is_used[rows]
        item_counts += tally(block.rater, count, raters)
        total_mass += tally(block.rater, mass, raters)
        score_sums += tally(block.rater, mass * block.score, raters)
    with np.errstate(all="ignore"):
        return item_counts, score_sums / total_mass + table.centre
