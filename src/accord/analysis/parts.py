"""The parts of one variable's study: its groups, its occasions, and the labels of its sets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

import numpy as np

from accord.analysis import notes, pooling, primary, side_by_side
from accord.analysis.figures import Figures
from accord.analysis.label_sets import by_presence
from accord.analysis.one_scale import on_one_scale
from accord.analysis.within import within_raters
from accord.model import limits, progress
from accord.model.estimate import Estimate
from accord.model.items import Factor
from accord.model.lazy import cached_property
from accord.model.options import Options
from accord.model.ratings import Ratings
from accord.model.receipt import Note
from accord.results.analysis import Brief, Check, NoResult, Observed, Size, Within

if TYPE_CHECKING:
    from accord.model.terms import FrozenTerms

_MOST_LABELS = 1000  # of sets, for a table with a line for each
NO_PAIRS_IN_GROUP = NoResult("No item in this group has two ratings.")


def _for_units(options: Options) -> Options:
    return options.updated(by=None, reference=None, fail_under=(), resample="items")


def _clustered_by_item(units: Ratings, item: Factor) -> Ratings:
    """An item's units depend on each other, where several raters have one."""
    are_several = units.items.group is not None and len(units.items.group.names) > 1
    cluster = units.items.cluster or (item if are_several else None)
    return replace(units, items=replace(units.items, cluster=cluster, group=None))


def _units_within(occasions: Mapping[str, Ratings]) -> Ratings | None:
    found = within_raters(occasions)
    return _clustered_by_item(*found) if found else None


class WithParts(Figures):
    most_items = limits.LISTED  # in the summary's list of them
    _occasions: Mapping[str, Ratings] = MappingProxyType({})

    @classmethod
    def of_occasions(
        cls,
        occasions: Mapping[str, Ratings],
        options: Options,
        protocol: "FrozenTerms | None" = None,
        departures: Sequence[Note] = (),
    ) -> Self:
        """The first occasion's result leads; or, where raters never meet, that within raters."""
        if len(occasions) == 1:
            return cls(next(iter(occasions.values())), options, protocol, departures)
        every = dict(
            zip(occasions, on_one_scale(list(occasions.values()), options.numeric), strict=True)
        )
        first = next((name for name, each in every.items() if each.paired_item_count), None)
        if first is None and (units := _units_within(every)) is not None:
            found = cls(units, _for_units(options), protocol, [*departures, notes.ONLY_WITHIN])
            found.primary = replace(found.primary, why=primary.WITHIN_RATERS)
            raters = {name for each in every.values() for name in each.raters or ()}
            found.data = replace(found.data, raters=len(raters) or None, occasions=len(every))
        else:
            said = notes.first_occasion(first or next(iter(every)))
            found = cls(every[first or next(iter(every))], options, protocol, [*departures, said])
        found._occasions = every
        return found

    def _like_this(self, source: Ratings, options: Options) -> Self:
        """An analysis of one group or occasion, with the whole study's coefficients."""
        part = type(self)(source, options)
        part.primary, part.asked, part.most_items = self.primary, self.asked, self.most_items
        part.names = list(dict.fromkeys([*part.names, *self.names]))
        return part

    @cached_property
    def checks(self) -> list[Check]:
        """The user's own thresholds, held against each interval's lower end, in every group too."""
        if not self.thresholds:
            return []
        names = [name for name, _ in self.thresholds]
        found = [] if self.is_withheld else self._checked(self.brief_of(names))
        for name, group in self.group_lines(names).items():
            found += [replace(check, group=name) for check in self._checked(group)]
        for name, each in list(self.occasions.items())[1:]:
            if each is not None:
                found += [replace(c, occasion=name) for c in self._checked(each.brief_of(names))]
        return found

    def _checked(self, part: Brief | NoResult) -> list[Check]:
        return [
            Check(
                coefficient=name,
                threshold=bound,
                lower=ci[0] if ci else None,
                met=bool(ci and ci[0] >= bound),
            )
            for name, bound in self.thresholds
            for ci in [part.coefficients[name].ci if isinstance(part, Brief) else None]
        ]

    @cached_property
    def _options_of_a_part(self) -> Options:
        return self.options.updated(by=None, fail_under=())

    @cached_property
    def groups(self) -> dict[str, Self | None]:
        """A result for each group, on the one scale; None where no item has two ratings."""
        found: dict[str, Self | None] = {}
        for name, part in self.source.groups():
            progress.report("Analysing the groups", len(found))
            found[name] = (
                self._like_this(part, self._options_of_a_part) if part.paired_item_count else None
            )
        return found

    @cached_property
    def _estimates_one_by_one(self) -> dict[int, dict[str, Estimate]]:
        """By group. The thresholds and the report both need them, and a bootstrap is slow."""
        return {}

    def group_lines(self, names: Sequence[str]) -> dict[str, Brief | NoResult]:
        """These coefficients for each group, at once where that can be done."""
        if (group := self.ratings.items.group) is None or self.options.design.by is None:
            return {}
        if self.are_scores:
            return {
                name: NO_PAIRS_IN_GROUP if each is None else each.brief_of(names)
                for name, each in progress.each("Analysing the groups", self.groups.items())
            }
        sample, estimation = self.cheapest_sample, self.options.estimation
        stacked = {name: side_by_side.estimates(name, sample, estimation) for name in names}
        sizes = [each.tolist() for each in side_by_side.sizes(sample)]
        lines: dict[str, Brief | NoResult] = {}
        for code, members in self.source.group_members():
            progress.report("Analysing the groups", code, len(group.names))
            items, ratings, observed = (each[code] for each in sizes)
            if math.isnan(observed):
                lines[group.names[code]] = NO_PAIRS_IN_GROUP
                continue
            found = {name: own for name in names if (own := stacked[name][code]) is not None}
            if len(found) < len(names):
                one_by_one = self._estimates_one_by_one.setdefault(code, {})
                if wanted := [n for n in names if n not in found and n not in one_by_one]:
                    alone = self._like_this(self.source.of_group(members), self._options_of_a_part)
                    one_by_one |= {n: alone.estimate(n).changed(solve=None) for n in wanted}
                found = {n: found[n] if n in found else one_by_one[n] for n in names}
            size = Size(
                items=int(items), ratings=int(ratings), category_count=sample.distances.size
            )
            lines[group.names[code]] = Brief(
                data=size, agreement=Observed(observed), coefficients=found
            )
        return lines

    @cached_property
    def occasions(self) -> dict[str, Self | None]:
        """The agreement between raters on each occasion; None where no item has two ratings."""
        options = self.options.updated(fail_under=())
        return {
            name: self._like_this(each, options) if each.paired_item_count else None
            for name, each in self._occasions.items()
        }

    @cached_property
    def within(self) -> Within | None:
        """Each rater against themselves, over the occasions."""
        if not self._occasions or (found := within_raters(self._occasions)) is None:
            return None
        (units, item), options = found, _for_units(self.options)
        if not units.paired_item_count:
            return None
        together = WithParts(_clustered_by_item(units, item), options)
        lines = WithParts(units, options.updated(by="rater")).group_lines(together.names)
        by_rater = {name: line for name, line in lines.items() if isinstance(line, Brief)}
        return Within(
            primary=replace(together.primary, why=primary.WITHIN_RATERS),
            units=together.ratings.paired_item_count,
            items=len(np.unique(item.codes[together.ratings.items.position])),
            agreement=None if together.has_no_labels else together.agreement,
            coefficients=together.coefficients,
            measurement=together._measurement,
            by_rater={name: line.coefficients for name, line in by_rater.items()},
            items_by_rater={name: line.data.items for name, line in by_rater.items()},
        )

    @cached_property
    def _labels(self) -> dict[str, Self]:
        """Where cells hold sets, a yes-or-no variable for each label."""
        if self.is_withheld or not 0 < len(self.ratings.scale.members) <= _MOST_LABELS:
            return {}
        options = self._options_of_a_part.updated(weights=None, positive=None)
        return {label: self._like_this(own, options) for label, own in by_presence(self.ratings)}

    @cached_property
    def pooled(self) -> dict[str, Estimate]:
        """Each coefficient over the study's variables, or over the labels of its sets."""
        found = {
            name: [(each.coefficient(name), each.sample) for each in self._labels.values()]
            for name in self.side_by_side
            if self._labels and pooling.can_be_pooled(name)
        }
        return {name: pooling.pooled(own, self.options.estimation) for name, own in found.items()}
