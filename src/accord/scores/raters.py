"""Tables of scores by rater and by pair of raters, and their errors against a reference."""

from dataclasses import dataclass

import numpy as np

from accord.common.columns import Columns, lowest
from accord.data import limits
from accord.data.errors import counted
from accord.data.fields import figure
from accord.data.lazy import cached_property
from accord.data.matrices import Array, tally
from accord.data.ratings import Ratings
from accord.data.scale import number_of
from accord.scores.clustered_differences import ClusteredDifferences
from accord.scores.limits_of_agreement import Z_95, Errors, ScorePairs, scores_by_row
from accord.scores.models import ScoreModels
from accord.scores.offsets import Offsets, items_and_means
from accord.scores.result import PairPoints, ReferenceAccuracy
from accord.scores.score_table import ScoreTable

_MOST_PLOTTED_PAIRS = 3
_MOST_POINTS = 600
_FEW_SHARED = 10  # items, on which limits of agreement say little
_MOST_LINEARISED = 100_000_000  # pairs × scores


def _intervals(
    centre: Array, below: Array, above: Array | None = None
) -> list[tuple[float, float] | None]:
    """They reach as far above the centre as below it, unless `above` is given."""
    highs = centre + (below if above is None else above)
    ends = zip((centre - below).tolist(), highs.tolist(), strict=True)
    return [(low, high) if low < high else None for low, high in ends]


@dataclass(frozen=True)
class ScoreRaters:
    models: ScoreModels

    @property
    def _names(self) -> tuple[str, ...]:
        return self.models.table.ratings.raters or ()

    @property
    def why_no_pairs(self) -> str | None:
        table = self.models.table
        if table.ratings.patterns is None:
            return self.models.why_one_way
        if not table.has_room_for_raters:
            return f"There are too many raters; the limit is {limits.RATERS_IN_A_MODEL:,} or fewer."
        return None

    @property
    def why_no_offsets(self) -> str | None:
        if reason := self.why_no_pairs:
            return reason
        if (teams := self.models.two_way.effects.teams) > 1:
            return (
                f"The raters fall into {counted(teams, 'team')} that share no item, so a team's "
                "offset cannot be told from that of its items."
            )
        return None

    def rater_columns(self) -> Columns:
        model, level = self.models.two_way, self.models.options.confidence_level
        offsets = Offsets.of(model, level)
        items, mean = items_and_means(model)
        return {
            "rater": list(self._names),
            "items": items.astype(np.int64),
            "mean": mean,
            "offset": offsets.offset,
            "offset_ci": _intervals(offsets.offset, offsets.reach),
            "offset_stands_out": offsets.stands_out,
        }

    @cached_property
    def pairs(self) -> ScorePairs:
        return ScorePairs.of(self.models.table, self.models.sample.mass)

    def farthest(self, count: int) -> Array:
        """The pairs whose limits reach farthest from zero, of those who share enough items."""
        reach = abs(self.pairs.bias) + Z_95 * self.pairs.sd
        penalty = np.nanmax(reach, initial=0) * 2 * (self.pairs.items < _FEW_SHARED)
        return lowest(penalty - reach, count)

    def pair_columns(self, chosen: Array | None = None) -> Columns:
        from scipy.special import ndtri, stdtrit

        pairs = self.pairs if chosen is None else self.pairs.only(chosen)
        table = self.models.table
        items = table.ratings.items
        level = self.models.options.confidence_level
        quantile = (1 + level) / 2
        slope, slope_p = pairs.trend()
        if items.cluster is None and items.weight is None:
            errors = pairs.errors()
            z = ndtri(quantile)
        else:
            is_small = len(pairs.items) * len(table.entries.code) <= _MOST_LINEARISED
            errors = pairs.errors_between_units(table) if is_small else Errors(*[np.nan] * 5)
            z = stdtrit(errors.df, quantile)
            slope_p = slope_p * np.nan
        t = stdtrit(errors.df, quantile)
        clustered = None if items.cluster is None else ClusteredDifferences.of(table, pairs)
        reach = Z_95 * (pairs.sd if clustered is None else clustered.sd)
        if clustered is None:
            lower_ci = _intervals(pairs.bias - reach, t * errors.lower)
            upper_ci = _intervals(pairs.bias + reach, t * errors.upper)
        else:  # MOVER, on the intervals of the bias and of the standard deviation
            inward, outward = (
                np.hypot(t * errors.bias, Z_95 * end - reach)
                for end in clustered.sd_interval(level)
            )
            lower_ci = _intervals(pairs.bias - reach, outward, inward)
            upper_ci = _intervals(pairs.bias + reach, inward, outward)
        ccc = pairs.concordance
        with np.errstate(all="ignore"):  # Lin's interval is on Fisher's scale
            fisher_intervals = _intervals(np.arctanh(ccc), z * errors.concordance / (1 - ccc**2))
        return {
            "raters": np.array(self._names, dtype=object)[
                np.c_[pairs.first, pairs.second]
            ].tolist(),
            "items": pairs.items.astype(np.int64),
            **({} if clustered is None else {"clusters": clustered.clusters.astype(np.int64)}),
            "bias": pairs.bias,
            "bias_ci": _intervals(pairs.bias, t * errors.bias),
            "limits": [
                (bias - half_width, bias + half_width) if half_width >= 0 else None
                for bias, half_width in zip(pairs.bias.tolist(), reach.tolist(), strict=True)
            ],
            "lower_limit_ci": lower_ci,
            "upper_limit_ci": upper_ci,
            "ccc": ccc,
            "ccc_ci": [ends and tuple(np.tanh(ends).tolist()) for ends in fisher_intervals],
            "slope": slope,
            "slope_p": slope_p,
        }

    def points(self) -> list[PairPoints]:
        """The points to plot: for every pair of a small panel, or else for the farthest apart."""
        table, pairs = self.models.table, self.pairs
        plotted = 1 if len(pairs.items) > _MOST_PLOTTED_PAIRS else len(pairs.items)
        plots = []
        for pair in self.farthest(plotted):
            raters = int(pairs.first[pair]), int(pairs.second[pair])
            first, second = scores_by_row(table, *raters)
            rows = np.flatnonzero(np.isfinite(first + second))
            rows = rows[:: (len(rows) - 1) // _MOST_POINTS + 1]
            means = (first[rows] + second[rows]) / 2
            differences = first[rows] - second[rows]
            names = [self._names[rater] for rater in raters]
            plots.append(PairPoints(names, (means + table.centre).tolist(), differences.tolist()))
        return plots


def errors_against_reference(ratings: Ratings) -> dict[str, ReferenceAccuracy]:
    """The bias and mean absolute error of each rater, and last of an item's mean score."""
    items, table = ratings.items, ScoreTable(ratings)
    assert items.reference is not None
    values = np.array([*map(number_of, items.reference.names), None], dtype=float)
    truth = values[items.reference.codes[items.position]] - table.centre
    referenced = np.flatnonzero(np.isfinite(truth))
    truth = truth[referenced]
    rows = items.row[referenced]
    copies = items.copies[referenced]
    weight = items.unit_weight[referenced]

    def accuracies(
        names: tuple[str, ...], rater: Array, item: Array, score: Array
    ) -> dict[str, ReferenceAccuracy]:
        error = score - truth[item]
        mass = (copies * weight)[item]
        count = tally(rater, copies[item], len(names))
        total_mass = tally(rater, mass, len(names))
        total_mass = np.where(total_mass > 0, total_mass, np.nan)
        bias = tally(rater, mass * error, len(names)) / total_mass
        absolute_error = tally(rater, mass * abs(error), len(names)) / total_mass
        return {
            name: ReferenceAccuracy(
                items=int(count[place]),
                accuracy=None,
                bias=figure(bias[place]),
                mean_absolute_error=figure(absolute_error[place]),
            )
            for place, name in enumerate(names)
        }

    by_rater = {}
    if ratings.patterns is not None:
        entries = table.entries.take(rows)
        scores = table.score_of(entries.code)
        by_rater = accuracies(ratings.raters or (), entries.rater, entries.row, scores)
    mean_name = "mean (of all raters)" if "mean" in by_rater else "mean"
    every_item = np.arange(len(rows))
    row_mean, _ = table.by_row
    return by_rater | accuracies(
        (mean_name,), np.zeros_like(every_item), every_item, row_mean[rows]
    )
