"""A table with a line for each group, variable, occasion or label."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from accord.agreement.fields import Brief, Size, Summary, VariablesSummary
from accord.common.estimate_words import interval_heading, observed_share, value_cells
from accord.common.result_parts import NoResult
from accord.common.sections import lowest_first, part_of
from accord.data.coefficients import (
    COMPARATORS_FOR_LABELS,
    COMPARATORS_FOR_MEASUREMENTS,
    UNWEIGHTED,
    title_of,
)
from accord.data.errors import quote
from accord.data.estimate import Estimate
from accord.data.lazy import cached_property
from accord.documents.blocks import Block, Cell, Figure, Plot, Table, Text, count, some
from accord.documents.charts import Forest, Point
from accord.scores.report import sem_of

_MOST_PLOTTED = 40
_MOST_LISTED = 1000
_MOST_REASONS = 6

Line = Summary | Brief


@dataclass(frozen=True)
class Lines:
    heading: str
    parts: Mapping[str, Line | NoResult]
    primary: str
    others: Sequence[str] = ()  # the coefficients beside it
    weakest_first: bool = True  # or else in the study's own order, if they are few

    @cached_property
    def analysed(self) -> dict[str, Line]:
        return {name: part for name, part in self.parts.items() if not isinstance(part, NoResult)}

    @cached_property
    def leads(self) -> dict[str, Estimate]:
        """Each part's primary coefficient, the weakest first."""
        leads = {name: part.coefficients[self.primary] for name, part in self.analysed.items()}
        weakest_first = sorted(leads, key=lambda name: lowest_first(leads[name]))
        return {name: leads[name] for name in weakest_first}

    @property
    def defined_leads(self) -> dict[str, Estimate]:
        """Those of the `leads` that have a value."""
        return {name: lead for name, lead in self.leads.items() if not lead.reason}

    def as_ordered(self) -> "Lines":
        """Returns the lines whose scale is in doubt, with their figures if it is ordered."""
        parts = {
            name: Brief(
                data=Size(items=part.data.items, ratings=part.data.ratings, category_count=0),
                coefficients=part.if_ordered.coefficients,
            )
            for name, part in self.analysed.items()
            if part.if_ordered
        }
        ordered = next(filter(None, (part.if_ordered for part in self.analysed.values())), None)
        return Lines(self.heading, parts, ordered.primary.coefficient if ordered else self.primary)

    def title(self, name: str) -> str:
        weights = {part.coefficients[name].weights for part in self.analysed.values()}
        return title_of(name, weights.pop()) if len(weights) == 1 else title_of(name)

    @cached_property
    def has_agreement(self) -> bool:
        return any(part.agreement for part in self.analysed.values())

    def table(self, most: int, *, is_narrow: bool = False) -> Table:
        """`is_narrow` suits a terminal, which has no room for more beside two leading figures."""
        is_sorted = self.weakest_first or len(self.parts) > most
        names = list(dict.fromkeys([*self.leads, *self.parts]) if is_sorted else self.parts)
        has_weights = len({lead.weights for lead in self.leads.values()}) > 1
        has_sem = any(part.measurement for part in self.analysed.values())
        category_counts = {part.data.category_count for part in self.analysed.values()}
        has_k = not has_sem and len(category_counts) > 1
        level = interval_heading(next(iter(self.leads.values())))
        headers = [self.heading, "Items"]
        if self.has_agreement:
            headers.append("Agreement")
        estimate_column = len(headers)
        ordered = self.as_ordered()
        titles = [self.title(self.primary)]
        if ordered.parts:
            titles = [
                f"If only names: {titles[0]}",
                f"If ordered: {ordered.title(ordered.primary)}",
            ]
        captions = []
        others = self.others
        if ordered.parts and is_narrow:
            captions, titles, others = titles, ["If only names", "If ordered"], ()
        headers += (heading for title in titles for heading in (title, level))
        if has_sem:
            headers.append("SEM")
        headers += map(self.title, others)
        if has_k:
            headers.append("K")
        if has_weights:
            headers.append("Weights")

        def row(name: str) -> list[Cell]:
            part = self.analysed.get(name)
            if part is None:
                blank: list[Cell] = [""] * len(headers)
                blank[0] = name
                blank[estimate_column] = "undefined"
                return blank
            lead = part.coefficients[self.primary]
            cells: list[Cell] = [name, count(part.data.items)]
            if self.has_agreement:
                cells.append(observed_share(part.agreement))
            cells += value_cells(lead)
            if ordered.parts:
                cells += value_cells(part.if_ordered.lead) if part.if_ordered else ["", ""]
            if has_sem:
                cells.append(sem_of(part.measurement))
            cells += [value_cells(part.coefficients[other])[0] for other in others]
            if has_k:
                cells.append(count(part.data.category_count))
            if has_weights:
                cells.append("none" if lead.weights in UNWEIGHTED else lead.weights.split("_")[-1])
            return cells

        if is_sorted:
            captions.append(f"The weakest first{part_of(most, len(names), 'weakest')}")
        caption = ". ".join(captions)
        words = [len(headers) - 1] if has_weights else []
        return Table(caption, headers, list(map(row, names[:most])), words=words)

    def blocks(self, plot: str, most_brief: int, every_interval: bool = False) -> Iterator[Block]:
        if not self.analysed:
            yield from self.reasons()
            return
        yield self.table(most_brief, is_narrow=True)._replace(brief=True, excerpt=True)
        whole = self.table(_MOST_LISTED if self.weakest_first else most_brief)
        if len(whole.rows) < len(self.parts) and not self.weakest_first:
            whole = replace(self, weakest_first=True).table(_MOST_LISTED)
        listed = (str(row[0]) for row in whole.rows)
        shown = [name for name in listed if name in self.leads]
        points = [
            Point(name, Figure(self.leads[name]).number, self.leads[name].ci)
            for name in shown[:_MOST_PLOTTED]
        ]
        chart = Forest(points, self.title(self.primary))
        condition = ", if the labels are only names" if self.as_ordered().parts else ""
        caption = f"{self.title(self.primary)} of each, with its interval{condition}"
        yield Plot(plot, caption, chart, whole)
        if every_interval and self.others:
            rows: list[list[Cell]] = []
            for other in self.others:
                for name in shown:
                    estimate = self.analysed[name].coefficients[other]
                    rows.append([name, estimate.title, *value_cells(estimate)])
            headers = [
                self.heading,
                "Coefficient",
                "Estimate",
                interval_heading(self.leads[shown[0]]),
            ]
            yield Table("The other coefficients' intervals", headers, rows, words=[1])
        yield from self.reasons()

    def reasons(self) -> Iterator[Text]:
        """Yields why parts have no value or no interval; once for all that share the reason."""
        names_by_reason = defaultdict(list)
        for name, part in self.parts.items():
            if isinstance(part, NoResult):
                names_by_reason["value", part.reason, part.advice].append(quote(name))
            elif (lead := part.coefficients[self.primary]).reason:
                names_by_reason["value", lead.reason, None].append(quote(name))
            elif lead.inference.reason:
                names_by_reason["interval", lead.inference.reason, None].append(quote(name))
        for place, ((what, reason, advice), names) in enumerate(names_by_reason.items()):
            yield Text(
                f"No {what} for {some(names)}. {reason}",
                brief=place < _MOST_REASONS,
                style="aside",
                advice=advice,
            )


def beside_the_primary(
    result: Summary | VariablesSummary, primary: str, held: Iterable[str]
) -> list[str]:
    """Returns all the other coefficients `held` if they were asked for, or else the usual few."""
    names = list(held)
    if not result.options.estimation.coefficient:
        are_measurements = "randolph" not in names
        usual = COMPARATORS_FOR_MEASUREMENTS if are_measurements else COMPARATORS_FOR_LABELS
        planned = result.protocol.plan.comparators if result.protocol else usual
        wanted = [*planned, *(check.coefficient for check in result.checks or ())]
        names = [name for name in wanted if name in names]
    return [name for name in dict.fromkeys(names) if name != primary]
