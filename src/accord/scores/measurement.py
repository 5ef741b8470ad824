"""What the agreement of scores means in the scale's own units, and which items it fails on."""

import math
from dataclasses import replace

import numpy as np

from accord.common.columns import Columns, first_items, rows_of
from accord.data.fields import figure
from accord.data.matrices import Array
from accord.scores.limits_of_agreement import Z_95
from accord.scores.models import ScoreModels
from accord.scores.result import Growth, ItemScores, MeanOfRaters, Measurement, Variance
from accord.scores.score_table import ScoreTable, centred_ranks, kendalls_w
from accord.scores.variances import ScoreModel, Variances

_PANEL_SIZES = (1, 2, 3, 4, 5, 6, 8, 10)
_WIDEST_ITEMS = 10
_MOST_RANKED = 100_000  # items, which settle a correlation to two decimals
_FEWEST_RANKED = 3  # items; two always correlate perfectly


def best_model(models: ScoreModels) -> ScoreModel:
    """The two-way model, if the design allows it."""
    return models.one_way if models.why_one_way else models.two_way


def measurement(models: ScoreModels) -> Measurement:
    model, table = best_model(models), models.table
    reason = models.why_no_variances(model)
    variances = None if reason else model.variances
    row_mean, within = table.by_row
    mass = model.mass * model.is_used
    score_mass = mass * table.size
    grand_mean = score_mass @ row_mean / score_mass.sum()
    variance = (score_mass @ (row_mean - grand_mean) ** 2 + mass @ within) / score_mass.sum()
    score_count = table.ratings.frequency @ (table.size * model.is_used)
    components = sem = sdc = None
    if variances:
        components = Variance(
            item=float(variances.item),
            rater=float(variances.rater) if model.by_rater else None,
            error=float(variances.error),
        )
        sem = variances.sem
        sdc = Z_95 * math.sqrt(2) * sem
    return Measurement(
        mean=float(grand_mean + table.centre),
        sd=math.sqrt(variance * score_count / (score_count - 1)),
        range=table.range,
        variance=components,
        sem=sem,
        sdc=sdc,
        reason=reason,
    )


def in_full(models: ScoreModels, brief: Measurement) -> Measurement:
    """`brief` with the figures that only a full report shows."""
    model, table = best_model(models), models.table
    variances = None if brief.reason else model.variances
    is_panel = model.by_rater and model.is_complete and bool(model.is_used.all())
    row_variance = table.by_row[1] / np.maximum(table.size - 1, 1)
    widest = first_items(
        models.sample, np.where(row_variance > 0, -row_variance, np.inf), _WIDEST_ITEMS
    )
    return replace(
        brief,
        mean_of_raters=[mean_of(variances, raters, model.by_rater) for raters in _PANEL_SIZES]
        if variances
        else None,
        kendall_w=figure(kendalls_w(table, model.mass)) if is_panel else None,
        growth=_growth(model),
        widest=rows_of(ItemScores, item_score_columns(table, widest)),
    )


def mean_of(variances: Variances, raters: int, by_rater: bool) -> MeanOfRaters:
    return MeanOfRaters(
        raters=raters,
        agreement=figure(variances.reliability(raters, offsets=1)),
        consistency=figure(variances.reliability(raters, offsets=0)) if by_rater else None,
        sem=variances.sem / math.sqrt(raters),
    )


def item_score_columns(table: ScoreTable, positions: Array) -> Columns:
    items = table.ratings.items
    rows = items.row_of_key[items.key[positions]]
    mean, within = table.by_row
    size = table.size[rows]
    lowest, highest = table.ends(rows)
    return {
        "item": items.ids(positions),
        "ratings": size.astype(np.int64),
        "mean": mean[rows] + table.centre,
        "sd": np.sqrt(within[rows] / np.where(size > 1, size - 1, np.nan)),
        "lowest": lowest,
        "highest": highest,
    }


def _growth(model: ScoreModel) -> Growth | None:
    """The rank correlation of the items' means with their spread; None if it is undefined.

    The spread is what remains after the raters' offsets, where those are known.
    """
    from scipy.special import stdtr

    table, items = model.table, model.table.ratings.items
    mean, _ = table.by_row
    squares = model.squares_within(net_of_offsets=True)
    rows = np.flatnonzero(model.is_used)
    rows = rows[:: len(rows) // _MOST_RANKED + 1]
    weight = table.ratings.frequency[rows].astype(float)
    variance = squares[rows] / (table.size[rows] - 1)
    mean_rank = centred_ranks(mean[rows].astype(np.float32), weight)
    spread_rank = centred_ranks(variance.astype(np.float32), weight)
    norm = math.sqrt((weight @ mean_rank**2) * (weight @ spread_rank**2))
    if not norm or weight.sum() < _FEWEST_RANKED:
        return None
    if not (model.variances and model.variances.error):
        return None
    correlation = float(np.clip(weight @ (mean_rank * spread_rank) / norm, -1, 1))
    # With clusters, each is cautiously taken to hold no more than one item does.
    units = (
        weight.sum()
        if items.cluster is None
        else len(np.unique(items.cluster.codes[items.position]))
    )
    t = abs(correlation) * math.sqrt(max(units - 2, 0) / max(1 - correlation**2, 1e-300))
    return Growth(correlation=correlation, p_value=figure(2 * stdtr(units - 2, -t)))
