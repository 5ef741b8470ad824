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
from accord.scores.limits_of_agreement import Z_95, Errors, ScorePairs, scores_by_row
from accord.scores.models import ScoreModels
from accord.scores.offsets import Offsets, rater_sizes
from accord.scores.result import PairPoints, ReferenceAccuracy
from accord.scores.score_table import ScoreTable

_MOST_PLOTTED_PAIRS = 3
_MOST_POINTS = 600
_FEW_SHARED = 10  # items, on which limits of agreement say little
_MOST_LINEARISED = 100_000_000  # pairs × scores


def _spans(centre: Array, reach: Array) -> list[tuple[float, float] | None]:
    ends = zip((centre - reach).tolist(), (centre + reach).tolist(), strict=True)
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
        found, (items, mean) = Offsets.of(model, level), rater_sizes(model)
        return {
            "rater": list(self._names),
            "items": items.astype(np.int64),
            "mean": mean,
            "offset": found.offset,
            "offset_ci": _spans(found.offset, found.reach),
            "offset_stands_out": found.stands_out,
        }

    @cached_property
    def pairs(self) -> ScorePairs:
        return ScorePairs.of(self.models.table, self.models.sample.mass)

    def farthest(self, count: int) -> Array:
        """The pairs whose limits reach farthest from zero, of those who share enough items."""
        reach = abs(self.pairs.bias) + Z_95 * self.pairs.sd
        shifted = np.nanmax(reach, initial=0) * 2 * (self.pairs.items < _FEW_SHARED) - reach
        return lowest(shifted, count)

    def pair_columns(self, chosen: Array | None = None) -> Columns:
        from scipy.special import ndtri, stdtrit

        pairs, table = self.pairs if chosen is None else self.pairs.only(chosen), self.models.table
        items, upper = table.ratings.items, (1 + self.models.options.confidence_level) / 2
        slope, slope_p = pairs.trend()
        if items.cluster is None and items.weight is None:
            errors, z = pairs.errors(), ndtri(upper)
        else:
            is_small = len(pairs.items) * len(table.entries.code) <= _MOST_LINEARISED
            errors = pairs.errors_between_units(table) if is_small else Errors(*[np.nan] * 5)
            z, slope_p = stdtrit(errors.df, upper), slope_p * np.nan
        t, reach, value = stdtrit(errors.df, upper), Z_95 * pairs.sd, pairs.concordance
        with np.errstate(all="ignore"):  # Lin's interval is on Fisher's scale
            fisher = _spans(np.arctanh(value), z * errors.concordance / (1 - value**2))
        return {
            "raters": np.array(self._names, dtype=object)[
                np.c_[pairs.first, pairs.second]
            ].tolist(),
            "items": pairs.items.astype(np.int64),
            "bias": pairs.bias,
            "bias_ci": _spans(pairs.bias, t * errors.bias),
            "limits": [
                (bias - own, bias + own) if own >= 0 else None
                for bias, own in zip(pairs.bias.tolist(), reach.tolist(), strict=True)
            ],
            "lower_limit_ci": _spans(pairs.bias - reach, t * errors.lower),
            "upper_limit_ci": _spans(pairs.bias + reach, t * errors.upper),
            "ccc": value,
            "ccc_ci": [ends and tuple(np.tanh(ends).tolist()) for ends in fisher],
            "slope": slope,
            "slope_p": slope_p,
        }

    def points(self) -> list[PairPoints]:
        """Of every pair of a small panel, or else of the one that is farthest apart."""
        table, pairs, found = self.models.table, self.pairs, []
        for pair in self.farthest(
            1 if len(pairs.items) > _MOST_PLOTTED_PAIRS else len(pairs.items)
        ):
            raters = int(pairs.first[pair]), int(pairs.second[pair])
            first, second = scores_by_row(table, *raters)
            rows = np.flatnonzero(np.isfinite(first + second))
            rows = rows[:: (len(rows) - 1) // _MOST_POINTS + 1]
            means, differences = (first[rows] + second[rows]) / 2, first[rows] - second[rows]
            names = [self._names[rater] for rater in raters]
            found.append(PairPoints(names, (means + table.centre).tolist(), differences.tolist()))
        return found


def errors_against_reference(ratings: Ratings) -> dict[str, ReferenceAccuracy]:
    """For each rater, and last for the mean of an item's scores."""
    items, table = ratings.items, ScoreTable(ratings)
    assert items.reference is not None
    values = np.array([*map(number_of, items.reference.names), None], dtype=float)
    truth = values[items.reference.codes[items.position]] - table.centre
    known = np.flatnonzero(np.isfinite(truth))
    rows, copies, weight = items.row[known], items.copies[known], items.unit_weight[known]

    def by_name(
        names: tuple[str, ...], who: Array, item: Array, score: Array
    ) -> dict[str, ReferenceAccuracy]:
        error, mass = score - truth[known][item], (copies * weight)[item]
        count, total, bias, size = (
            tally(who, own, len(names))
            for own in (copies[item], mass, mass * error, mass * abs(error))
        )
        total = np.where(total > 0, total, np.nan)
        return {
            name: ReferenceAccuracy(
                items=int(count[n]),
                accuracy=None,
                bias=figure(bias[n] / total[n]),
                mean_absolute_error=figure(size[n] / total[n]),
            )
            for n, name in enumerate(names)
        }

    found = {}
    if ratings.patterns is not None:
        own = table.entries.take(rows)
        found = by_name(ratings.raters or (), own.rater, own.row, table.score_of(own.code))
    key, every = "mean (of all raters)" if "mean" in found else "mean", np.arange(len(rows))
    return found | by_name((key,), every * 0, every, table.by_row[0][rows])
