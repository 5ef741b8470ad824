"""A model against however many humans there are: how often it is right, and its corrected mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from accord.agreement.analysis import Analysis
from accord.agreement.preferences import CREDIT_OF_THE_FORMER, position_columns
from accord.common.columns import plain
from accord.common.scale_kinds import options_on_its_scale
from accord.data import limits
from accord.data.fields import figure
from accord.data.items import Factor, Items
from accord.data.lazy import cached_property
from accord.data.matrices import Array, tally
from accord.data.ratings import Ratings
from accord.data.rows import Entries, Grid
from accord.data.scores import Scores, numbers_of
from accord.data.weights import ORDERED_WEIGHTS
from accord.judging.correction import Correction, corrected, interval_of_difference
from accord.judging.result import (
    AgainstHumans,
    Corrected,
    Difference,
    GroupFigures,
    ModelFigures,
    OfLabel,
    Position,
)
from accord.options.values import Options
from accord.stats.shares import share_by

MEAN = "mean"
_MOST_COMPARED_GROUPS = 30

Places = Array | slice


def model_codes(ratings: Ratings, model: str) -> Array:
    """Returns the model's code in each row, or -1."""
    assert ratings.patterns is not None
    entries, codes = ratings.patterns.entries, np.full(len(ratings.rows), -1)
    is_model = entries.rater == (ratings.raters or ()).index(model)
    codes[entries.row[is_model]] = entries.code[is_model]
    return codes


@dataclass(frozen=True)
class ModelCheck:
    """`ratings` are those of one model and of the humans, on the items that the model answered."""

    ratings: Ratings
    model: str
    options: Options

    @property
    def _level(self) -> float:
        return self.options.estimation.confidence_level

    @cached_property
    def _of_model(self) -> Array:
        """The model's code for each item."""
        return np.asarray(model_codes(self.ratings, self.model)[self.ratings.items.row])

    @cached_property
    def _of_humans(self) -> Entries:
        """The humans' ratings, with a row for each item."""
        assert self.ratings.patterns is not None
        is_human = np.array([name != self.model for name in self.ratings.raters or ()])
        return self.ratings.patterns.entries.of_raters(is_human).take(self.ratings.items.row)

    def paired_with_each_human(self) -> Analysis:
        """Returns the analysis of a unit for each human's rating and the model's."""
        ratings, humans = self.ratings, self._of_humans
        positions = np.arange(len(humans.code))
        count = ratings.items.copies[humans.row].astype(np.int64)
        unit = ratings.items.unit[humans.row]
        are_dependent = ratings.items.cluster is not None or humans.size.max() > 1
        cluster = Factor(unit, ("",) * (int(unit.max()) + 1)) if are_dependent else None
        paired = replace(
            ratings,
            raters=("model", "human"),
            rows=Grid(np.c_[self._of_model[humans.row], humans.code]),
            frequency=count,
            items=Items(positions, positions, count=count, cluster=cluster),
        )
        return Analysis(paired, self.options.updated(by=None))

    def against_humans(self) -> AgainstHumans:
        items, humans, scale = self.ratings.items, self._of_humans, self.ratings.scale
        lead = self.paired_with_each_human().lead
        known = AgainstHumans(
            items=int(items.copies @ (humans.size > 0)),
            coefficient=lead.title,
            estimate=figure(lead),
            ci=lead.ci,
        )
        if isinstance(scale, Scores):
            return known
        given, item = self._of_model[humans.row], humans.row
        matches = share_by(items, item, np.zeros_like(item), 1.0 * (given == humans.code), 1)
        known = replace(
            known,
            agreement=float(matches.value[0]),
            agreement_ci=matches.intervals(self._level)[0],
        )
        if scale.of_pairs or len(scale) > limits.TABLE_CATEGORIES:
            return known
        by_label = {}
        for code, label in enumerate(scale.categories):
            is_so = humans.code == code
            right = share_by(items, item, 1 * is_so, 1.0 * ((given == code) == is_so), 2)
            (specificity, sensitivity), intervals = plain(right.value), right.intervals(self._level)
            by_label[label] = OfLabel(
                ratings=int(right.items[1]),
                sensitivity=sensitivity,
                sensitivity_ci=intervals[1],
                specificity=specificity,
                specificity_ci=intervals[0],
            )
        return replace(known, by_label=by_label)

    def position(self) -> Position | None:
        columns = position_columns(self.ratings, [self.model], self._level)
        values: dict[str, Any] = {name: plain(column)[0] for name, column in columns.items()}
        return Position(**values) if values else None

    @cached_property
    def _has_a_mean(self) -> bool:
        options = options_on_its_scale(self.ratings, self.options)
        is_ordered = options.scale.weights in ORDERED_WEIGHTS and self.ratings.scale.values
        return isinstance(self.ratings.scale, Scores) or bool(is_ordered)

    def _quantities(self) -> Iterator[tuple[str, Places, Array, Array]]:
        """Yields each figure's name, its items, and the model's and the humans' value for those."""
        scale, humans, items = self.ratings.scale, self._of_humans, self.ratings.items

        def values(by_code: Array) -> tuple[Array, Array]:
            sums = tally(humans.row, by_code[humans.code], len(humans))
            return by_code[self._of_model], sums / np.where(humans.size > 0, humans.size, np.nan)

        if (comparisons := items.comparisons) is not None:
            of_former = values(CREDIT_OF_THE_FORMER)
            former, latter = comparisons.former[items.position], comparisons.latter[items.position]
            for code, thing in enumerate(comparisons.things[: limits.LISTED]):
                places = np.flatnonzero((former == code) | (latter == code))
                model, human = (np.abs((latter[places] == code) - v[places]) for v in of_former)
                yield thing, places, model, human
        elif self._has_a_mean:
            yield MEAN, slice(None), *values(numbers_of(scale).astype(float))
        elif len(labels := scale.members or scale.categories) <= limits.TABLE_CATEGORIES:
            members = scale.sets or [{label} for label in labels]
            for label in labels:
                yield label, slice(None), *values(np.array([label in m for m in members], float))

    @cached_property
    def _unit(self) -> Array:
        """What was sampled. Systems that answered the same prompt share it."""
        items = self.ratings.items
        if items.group is not None and items.explicit and items.cluster is None:
            return np.unique(items.ids(items.position), return_inverse=True)[1]
        return items.unit

    def _corrections(self, group: Array, groups: int) -> list[dict[str, Correction]]:
        """Returns the figures of each group, from each item's code for its group."""
        by_group: list[dict[str, Correction]] = [{} for _ in range(groups)]
        for name, places, model, humans in self._quantities():
            columns = model, humans, self.ratings.items.copies[places], self._unit[places]
            codes = group[places]
            for code, corrections in enumerate(by_group):
                kept: Places = codes == code if groups > 1 else slice(None)
                if not np.isnan(humans[kept]).all():
                    of_model, of_humans, copies, unit = (column[kept] for column in columns)
                    corrections[name] = corrected(
                        of_model,
                        of_humans,
                        copies,
                        unit,
                        self._level,
                        is_share=not self._has_a_mean,
                    )
        return by_group

    def figures(self) -> ModelFigures:
        """Returns the corrected figures, if there are unchecked items or groups to compare."""
        items = self.ratings.items
        unchecked = int(items.copies @ (self._of_humans.size == 0))
        overall = (
            self._corrections(np.zeros_like(items.row), 1)[0] if unchecked or items.group else {}
        )
        by_group = {}
        if items.group is not None:
            codes, names = items.group.take(items.position).combinations()
            by_group = dict(
                zip(map(", ".join, names), self._corrections(codes, len(names)), strict=True)
            )
        compared = by_group if len(by_group) <= _MOST_COMPARED_GROUPS else {}
        differences = [
            Difference(
                of=name,
                first=first,
                second=second,
                estimate=one.estimate - by_group[second][name].estimate,
                ci=interval_of_difference(one, by_group[second][name]),
            )
            for first, second in combinations(compared, 2)
            for name, one in by_group[first].items()
            if name in by_group[second]
        ]
        return ModelFigures(
            against_humans=self.against_humans(),
            position=self.position(),
            unchecked=unchecked,
            corrected=_as_fields(overall) or None,
            groups={name: GroupFigures(corrected=_as_fields(c)) for name, c in by_group.items()}
            or None,
            differences=differences or None,
            corrected_kind="wins" if items.comparisons else "mean" if self._has_a_mean else "share",
        )


def _as_fields(corrections: dict[str, Correction]) -> dict[str, Corrected]:
    return {
        name: Corrected(**{k: v for k, v in correction._asdict().items() if k != "errors"})
        for name, correction in corrections.items()
    }
