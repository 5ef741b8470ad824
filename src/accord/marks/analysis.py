"""The agreement on regions: F1 by each criterion and for each part, and the kappas beside it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from accord.agreement.fields import VariablesSummary
from accord.common.anonymizing import anonymized_receipt, numbered
from accord.common.columns import lowest
from accord.common.notes import disclosures
from accord.common.result_parts import Check, HowRead
from accord.data import limits
from accord.data.errors import AmbiguityError, InputError, Offer, OptionError, counted, listing
from accord.data.fields import figure
from accord.data.lazy import cached_property
from accord.data.matrices import Array, tally
from accord.data.messages import option
from accord.data.receipt import Note
from accord.data.regions import Regions
from accord.marks import f1, matching
from accord.marks import result as results
from accord.marks.contested import contested
from accord.marks.matching import Links
from accord.marks.positions import over_positions
from accord.options.values import Options
from accord.stats.accuracy import Share

_MOST_POSITIONS = 30_000_000  # labels times views
_MOST_LABELS = 300

_Divider = Callable[[Regions], f1.Breakdown]


class _Matched(NamedTuple):
    """The matches by one criterion. `regions` are those that it applies to."""

    regions: Regions
    labelled: Links
    unlabelled: Links

    @staticmethod
    def of(regions: Regions, links: Links) -> "_Matched":
        alike = matching.with_one_label(regions, links)
        return _Matched(
            regions, *(matching.largest_matching(regions, own) for own in (alike, links))
        )


def anonymized_regions(regions: Regions, options: Options) -> tuple[Regions, Options]:
    raters = numbered("rater", len(regions.raters))
    receipt, options = anonymized_receipt(regions.receipt, options, raters)
    items = numbered("item", len(regions.items))
    return replace(regions, items=items, raters=raters, texts=None, receipt=receipt), options


@dataclass(frozen=True)
class RegionAnalysis:
    source: Regions
    options: Options

    @cached_property
    def regions(self) -> Regions:
        """In the items that two raters saw."""
        regions = self.source.of_items(self.source.raters_per_item > 1)
        if not len(regions):
            raise InputError(
                "Nothing is marked in any item that two raters saw, so there is no agreement to "
                "measure.",
                f"raters must give an item the same id; {option('item')} and {option('rater')} "
                "name the columns.",
            )
        return regions

    @cached_property
    def _matched(self) -> dict[str, _Matched]:
        regions, task, found = self.regions, self.options.task, {}
        if regions.are_boxes and task.tolerance is not None:
            raise OptionError(f"{option('tolerance')} is for instants and spans, not for boxes.")
        if regions.is_instant.any() and task.tolerance is None:
            raise AmbiguityError(
                f"Of the regions, {regions.is_instant.sum():,} are instants, which match within a "
                "window of time.",
                [Offer(f"Within {counted(n, 'second')}.", {"tolerance": n}) for n in (1, 2, 5)],
                question="How close must two events be?",
                hint=f"{option('tolerance')} takes any number. Choose it before you look.",
            )
        if len(extended := regions.only(~regions.is_instant)):
            links, iou = matching.overlapping(extended)
            found = {
                "exact": _Matched.of(extended, links.only(matching.are_identical(extended, links))),
                "iou": _Matched.of(extended, links.only(matching.reaches(iou, task.iou))),
                "any": _Matched.of(extended, links),
            }
        if task.tolerance is not None:
            found["tolerance"] = _Matched.of(
                regions, matching.within_window(regions, task.tolerance)
            )
        return found

    @cached_property
    def primary(self) -> str:
        """Offsets in a text can be identical; times and corners set by hand hardly are."""
        if "tolerance" in self._matched:
            return "tolerance"
        is_text = self.regions.is_whole and not self.regions.are_boxes
        return "exact" if is_text and "iou" not in self.options.changed() else "iou"

    def _f1(
        self,
        whole: f1.Breakdown,
        divide: _Divider,
        chosen: Array | slice = slice(None),
        with_unlabelled: bool = True,
    ) -> list[dict[str, results.F1]]:
        """For the chosen groups of `whole`, which is what `divide` makes of all the regions."""
        level, columns = self.options.estimation.confidence_level, {}
        spans = self._matched.get("any")
        of_spans = (
            whole if spans is None or spans.regions is self.regions else divide(spans.regions)
        )
        for name, own in self._matched.items():
            cells = whole if own.regions is self.regions else of_spans
            share = Share(*(each[chosen] for each in cells.f1(own.labelled, level)))
            loose: list[float | None] = [None] * len(share.value)
            if with_unlabelled:
                loose = list(map(figure, cells.f1(own.unlabelled, level).value[chosen]))
            columns[name] = [
                results.F1(f1=figure(value), ci=ci, f1_unlabelled=other, reason=_why_not(items))
                for value, ci, other, items in zip(
                    share.value, share.intervals(level), loose, share.items, strict=True
                )
            ]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _parts(
        self, divide: _Divider, names: tuple[str, ...], of_region: Array, with_unlabelled: bool
    ) -> dict[str, results.MatchingOfPart]:
        cells = divide(self.regions)
        items = tally(cells.group[cells.compared > 0], None, cells.groups).tolist()
        counts = tally(of_region, None, len(names)).tolist()
        found = self._f1(cells, divide, with_unlabelled=with_unlabelled)
        return {
            name: results.MatchingOfPart(items=items[n], regions=counts[n], **own)
            for n, (name, own) in enumerate(zip(names, found, strict=True))
        }

    def _pairs(self) -> tuple[list[results.MatchingOfPair], int]:
        lead, names = self._matched[self.primary], self.regions.raters
        cells, raters = f1.by_pair(self.regions)
        share = cells.f1(lead.labelled, self.options.estimation.confidence_level)
        chosen = np.sort(lowest(np.nan_to_num(share.value, nan=2), limits.LISTED))
        counts = tally(cells.group, cells.regions.astype(float), cells.groups)
        found = self._f1(cells, lambda own: f1.by_pair(own)[0], chosen)
        return [
            results.MatchingOfPair(
                raters=(names[raters[n, 0]], names[raters[n, 1]]),
                items=int(share.items[n]),
                regions=int(counts[n]),
                **own,
            )
            for n, own in zip(chosen, found, strict=True)
        ], cells.groups

    def _disagreement(self, compared: float) -> results.Disagreement:
        """Relaxes the criterion by steps; each step's new matches are one kind of disagreement."""
        by_window = self.primary == "tolerance"
        loosest = self._matched["tolerance" if by_window else "any"]
        strictest = loosest if by_window else self._matched["exact"]
        same, labelled, near = (
            2 * len(own.first) for own in (strictest.labelled, loosest.labelled, loosest.unlabelled)
        )
        return results.Disagreement(
            matched=float(same / compared),
            other_boundaries=None if by_window else float((labelled - same) / compared),
            other_label=float((near - labelled) / compared),
            missed=float((compared - near) / compared),
        )

    @cached_property
    def _with_lengths(self) -> Regions:
        regions = self.regions
        return regions.only(~regions.is_instant).of_items(regions.length > 0)

    @cached_property
    def _why_no_positions(self) -> Note | None:
        regions, own = self.regions, self._with_lengths
        if regions.are_boxes or regions.is_instant.all():
            return Note("no-positions", "Kappas over positions are for spans only.")
        if not len(own):
            advice = f"Add a column 'length', or give {option('length')}."
            return Note("no-positions", "Kappas over positions need each item's length.", advice)
        if len(own.labels) > _MOST_LABELS or len(own.labels) * len(own.view_item) > _MOST_POSITIONS:
            return Note("no-positions", "There are too many labels for kappas over positions.")
        return None

    @cached_property
    def positions(self) -> VariablesSummary | None:
        return None if self._why_no_positions else over_positions(self._with_lengths, self.options)

    def _checks(self, found: dict[str, results.F1]) -> Iterator[Check]:
        for name, threshold in self.options.estimation.thresholds.items():
            name = self.primary if name == "f1" else name
            ends: dict[str | None, Any]
            if name in found:
                ends = {None: found[name].ci}
            elif self.positions is not None and name in self.positions.pooled:
                ends = {
                    label: getattr(getattr(own, "coefficients", {}).get(name), "ci", None)
                    for label, own in self.positions.variables.items()
                }
            else:
                known = ["f1", *found, *(self.positions.pooled if self.positions else ())]
                raise OptionError(
                    f"For these regions, {option('fail_under')} takes {listing(known, 12)}."
                )
            for label, ci in ends.items():
                lower = ci[0] if ci else None
                met = lower is not None and lower >= threshold
                yield Check(
                    coefficient=name, threshold=threshold, lower=lower, met=met, variable=label
                )

    def _notes(self) -> Iterator[Note]:
        source, regions = self.source, self.regions
        yield from disclosures(self.options)
        yield from source.receipt.notes
        if lone := len(source.items) - len(regions.items):
            yield Note("single-ratings", f"Items that only one rater saw ({lone:,}) were left out.")
        if gone := [name for name in source.raters if name not in regions.raters]:
            yield Note("lone-raters", f"Nobody else saw any item of {listing(gone)}.")
        if regions.is_instant.any() and not regions.is_instant.all():
            yield Note("instants", "Instants enter only the matching within the window.")
        if self._why_no_positions:
            yield self._why_no_positions
        elif unknown := len(regions.items) - len(self._with_lengths.items):
            said = f"The kappas leave out {counted(unknown, 'item')} of unknown length."
            yield Note("lengths-unknown", said, f"{option('length')} gives them one.")

    def summary(self) -> results.RegionsReport:
        regions, (pairs, pairs_total) = self.regions, self._pairs()
        whole = f1.overall(regions)
        (found,) = self._f1(whole, f1.overall)
        lead, instants = self._matched[self.primary], regions.is_instant
        shapes = []
        if not instants.all():
            shapes.append("spans")
        if instants.any():
            shapes.append("instants")
        return results.RegionsReport(
            primary=self.primary,
            data=results.RegionData(
                shape="boxes" if regions.are_boxes else " and ".join(shapes),
                items=len(regions.items),
                raters=len(regions.raters),
                regions=len(regions),
                labels=list(regions.labels),
                raters_per_item=(
                    int(regions.raters_per_item.min()),
                    int(regions.raters_per_item.max()),
                ),
                single_rater_items=len(self.source.items) - len(regions.items),
            ),
            matching=results.Matching(**found),
            disagreement=self._disagreement(whole.compared.sum()),
            by_label=self._parts(f1.by_label, regions.labels, regions.label, with_unlabelled=False),
            by_rater=self._parts(f1.by_rater, regions.raters, regions.rater, with_unlabelled=True),
            pairs=pairs,
            pairs_total=pairs_total,
            positions=self.positions,
            contested=contested(lead.regions, lead.labelled),
            checks=list(self._checks(found)) or None,
            receipt=HowRead.of(regions.receipt),
            options=self.options,
            notes=list(self._notes()),
        )


def _why_not(items: float) -> str | None:
    if items > 1:
        return None
    return (
        "An interval needs two or more items with regions." if items else "There is no such region."
    )
