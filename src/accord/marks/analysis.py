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
        labelled = matching.largest_matching(regions, matching.with_one_label(regions, links))
        unlabelled = matching.largest_matching(regions, links)
        return _Matched(regions, labelled, unlabelled)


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
        """The regions of the items that two or more raters saw."""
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
        regions, task = self.regions, self.options.task
        if regions.are_boxes and task.tolerance is not None:
            raise OptionError(f"{option('tolerance')} is for instants and spans, not for boxes.")
        if regions.is_instant.any() and task.tolerance is None:
            raise AmbiguityError(
                f"Of the regions, {regions.is_instant.sum():,} are instants, which match within a "
                "window of time.",
                [
                    Offer(f"Within {counted(seconds, 'second')}.", {"tolerance": seconds})
                    for seconds in (1, 2, 5)
                ],
                question="How close must two events be?",
                hint=f"{option('tolerance')} takes any number. Choose it before you look.",
            )
        by_criterion = {}
        extended = regions.only(~regions.is_instant)
        if len(extended):
            links, iou = matching.overlapping(extended)
            by_criterion = {
                "exact": _Matched.of(extended, links.only(matching.are_identical(extended, links))),
                "iou": _Matched.of(extended, links.only(matching.reaches(iou, task.iou))),
                "any": _Matched.of(extended, links),
            }
        if task.tolerance is not None:
            by_criterion["tolerance"] = _Matched.of(
                regions, matching.within_window(regions, task.tolerance)
            )
        return by_criterion

    @cached_property
    def primary(self) -> str:
        """The criterion that leads.

        Offsets in a text can be identical; times and corners set by hand hardly are.
        """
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
        """F1 by criterion, for each chosen group of `whole`: what `divide` makes of all regions."""
        level = self.options.estimation.confidence_level
        columns = {}
        spans = self._matched.get("any")
        of_spans = (
            whole if spans is None or spans.regions is self.regions else divide(spans.regions)
        )
        for name, matched in self._matched.items():
            cells = whole if matched.regions is self.regions else of_spans
            share = Share(*(by_group[chosen] for by_group in cells.f1(matched.labelled, level)))
            unlabelled: list[float | None] = [None] * len(share.value)
            if with_unlabelled:
                unlabelled = list(map(figure, cells.f1(matched.unlabelled, level).value[chosen]))
            columns[name] = [
                results.F1(
                    f1=figure(value),
                    ci=ci,
                    f1_unlabelled=of_any_label,
                    reason=_why_no_interval(items),
                )
                for value, ci, of_any_label, items in zip(
                    share.value, share.intervals(level), unlabelled, share.items, strict=True
                )
            ]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _parts(
        self, divide: _Divider, names: tuple[str, ...], of_region: Array, with_unlabelled: bool
    ) -> dict[str, results.MatchingOfPart]:
        cells = divide(self.regions)
        items = tally(cells.group[cells.compared > 0], None, cells.groups).tolist()
        counts = tally(of_region, None, len(names)).tolist()
        f1_by_part = self._f1(cells, divide, with_unlabelled=with_unlabelled)
        return {
            name: results.MatchingOfPart(items=items[place], regions=counts[place], **by_criterion)
            for place, (name, by_criterion) in enumerate(zip(names, f1_by_part, strict=True))
        }

    def _pairs(self) -> tuple[list[results.MatchingOfPair], int]:
        """The weakest pairs, as many as are listed, and the number of all pairs."""
        lead = self._matched[self.primary]
        names = self.regions.raters
        cells, raters = f1.by_pair(self.regions)
        share = cells.f1(lead.labelled, self.options.estimation.confidence_level)
        chosen = np.sort(lowest(np.nan_to_num(share.value, nan=2), limits.LISTED))
        counts = tally(cells.group, cells.regions.astype(float), cells.groups)
        f1_by_pair = self._f1(cells, lambda regions: f1.by_pair(regions)[0], chosen)
        pairs = [
            results.MatchingOfPair(
                raters=(names[raters[pair, 0]], names[raters[pair, 1]]),
                items=int(share.items[pair]),
                regions=int(counts[pair]),
                **by_criterion,
            )
            for pair, by_criterion in zip(chosen, f1_by_pair, strict=True)
        ]
        return pairs, cells.groups

    def _disagreement(self, compared: float) -> results.Disagreement:
        """Relaxes the criterion by steps; each step's new matches are one kind of disagreement."""
        by_window = self.primary == "tolerance"
        loosest = self._matched["tolerance" if by_window else "any"]
        strictest = loosest if by_window else self._matched["exact"]
        same = 2 * len(strictest.labelled.first)
        labelled = 2 * len(loosest.labelled.first)
        near = 2 * len(loosest.unlabelled.first)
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
        regions, spans = self.regions, self._with_lengths
        if regions.are_boxes or regions.is_instant.all():
            return Note("no-positions", "Kappas over positions are for spans only.")
        if not len(spans):
            advice = f"Add a column 'length', or give {option('length')}."
            return Note("no-positions", "Kappas over positions need each item's length.", advice)
        if (
            len(spans.labels) > _MOST_LABELS
            or len(spans.labels) * len(spans.view_item) > _MOST_POSITIONS
        ):
            return Note("no-positions", "There are too many labels for kappas over positions.")
        return None

    @cached_property
    def positions(self) -> VariablesSummary | None:
        return None if self._why_no_positions else over_positions(self._with_lengths, self.options)

    def _checks(self, by_criterion: dict[str, results.F1]) -> Iterator[Check]:
        for name, threshold in self.options.estimation.thresholds.items():
            name = self.primary if name == "f1" else name
            intervals: dict[str | None, Any]
            if name in by_criterion:
                intervals = {None: by_criterion[name].ci}
            elif self.positions is not None and name in self.positions.pooled:
                intervals = {
                    label: getattr(getattr(figures, "coefficients", {}).get(name), "ci", None)
                    for label, figures in self.positions.variables.items()
                }
            else:
                names = ["f1", *by_criterion, *(self.positions.pooled if self.positions else ())]
                raise OptionError(
                    f"For these regions, {option('fail_under')} takes {listing(names, 12)}."
                )
            for label, ci in intervals.items():
                lower = ci[0] if ci else None
                met = lower is not None and lower >= threshold
                yield Check(
                    coefficient=name, threshold=threshold, lower=lower, met=met, variable=label
                )

    def _notes(self) -> Iterator[Note]:
        source, regions = self.source, self.regions
        # The receipt has the notes on merges, unless the regions come from a record.
        are_noted = any(note.code == "merged" for note in source.receipt.notes)
        yield from disclosures(self.options.updated(merge=()) if are_noted else self.options)
        yield from source.receipt.notes
        if lone_items := len(source.items) - len(regions.items):
            yield Note(
                "single-ratings", f"Items that only one rater saw ({lone_items:,}) were left out."
            )
        if lone_raters := [name for name in source.raters if name not in regions.raters]:
            yield Note("lone-raters", f"Nobody else saw any item of {listing(lone_raters)}.")
        if regions.is_instant.any() and not regions.is_instant.all():
            yield Note("instants", "Instants enter only the matching within the window.")
        if self._why_no_positions:
            yield self._why_no_positions
        elif without_length := len(regions.items) - len(self._with_lengths.items):
            message = f"The kappas leave out {counted(without_length, 'item')} of unknown length."
            yield Note("lengths-unknown", message, f"{option('length')} gives them one.")

    def summary(self) -> results.RegionsReport:
        regions = self.regions
        pairs, pairs_total = self._pairs()
        whole = f1.overall(regions)
        (by_criterion,) = self._f1(whole, f1.overall)
        lead = self._matched[self.primary]
        instants = regions.is_instant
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
            matching=results.Matching(**by_criterion),
            disagreement=self._disagreement(whole.compared.sum()),
            by_label=self._parts(f1.by_label, regions.labels, regions.label, with_unlabelled=False),
            by_rater=self._parts(f1.by_rater, regions.raters, regions.rater, with_unlabelled=True),
            pairs=pairs,
            pairs_total=pairs_total,
            positions=self.positions,
            contested=contested(lead.regions, lead.labelled),
            checks=list(self._checks(by_criterion)) or None,
            receipt=HowRead.of(regions.receipt),
            options=self.options,
            notes=list(self._notes()),
        )


def _why_no_interval(items: float) -> str | None:
    if items > 1:
        return None
    if not items:
        return "There is no such region."
    return "An interval needs two or more items with regions."
