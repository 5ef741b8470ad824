"""A table with a line for each group, variable, occasion or label."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from accord.documents.blocks import Block, Cell, Figure, Plot, Table, Text, count, share, some
from accord.documents.charts import Forest, Point
from accord.scores.report import sem_of

_MOST_PLOTTED = 40
_MOST_LISTED = 1000
_MOST_REASONS = 6

WEIGHTS = "Weights"

Line = Summary | Brief
Column = tuple[str, Callable[[Line], Cell]]  # its heading, and its cell in a line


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

    @cached_property
    def has_sem(self) -> bool:
        return any(part.measurement for part in self.analysed.values())

    def leading_columns(self, is_narrow: bool = False) -> list[Column]:
        """Returns the columns of the leading coefficient: two of it, where a scale is in doubt."""
        level = interval_heading(next(iter(self.leads.values())))
        ordered = self.as_ordered()

        def pair(title: str, interval: str, of: Callable[[Line], Estimate | None]) -> list[Column]:
            def cells(part: Line) -> Sequence[Cell]:
                return ("", "") if (estimate := of(part)) is None else value_cells(estimate)

            return [(title, lambda part: cells(part)[0]), (interval, lambda part: cells(part)[1])]

        def lead(part: Line) -> Estimate:
            return part.coefficients[self.primary]

        def as_names(part: Line) -> Estimate | None:
            return lead(part) if lead(part).weights in UNWEIGHTED else None

        def as_grades(part: Line) -> Estimate | None:
            if part.if_ordered:
                return part.if_ordered.lead
            return None if lead(part).weights in UNWEIGHTED else lead(part)

        if not ordered.parts:
            return pair(self.title(self.primary), level, lead)
        names, grades = self._conditions()
        if is_narrow:
            return [*pair("If only names", level, as_names), *pair("If ordered", level, as_grades)]
        return [
            *pair(names, f"{level}, if names", as_names),
            *pair(grades, f"{level}, if ordered", as_grades),
        ]

    def _conditions(self) -> list[str]:
        ordered = self.as_ordered()
        return [
            f"If only names: {title_of(self.primary)}",
            f"If ordered: {ordered.title(ordered.primary)}",
        ]

    def agreement_columns(self) -> list[Column]:
        def adjacent(part: Line) -> Cell:
            within_one = part.agreement.within_one if part.agreement else None
            return "" if within_one is None else share(within_one)

        columns: list[Column] = [("Items", lambda part: count(part.data.items))]
        if self.has_agreement:
            columns.append(("Agreement", lambda part: observed_share(part.agreement)))
        if any(map(adjacent, self.analysed.values())):
            columns.append(("Adjacent", adjacent))
        return columns

    def columns_beside(self, others: Sequence[str]) -> list[Column]:
        def other(name: str) -> Column:
            return self.title(name), lambda part: value_cells(part.coefficients[name])[0]

        def weights(part: Line) -> Cell:
            name = part.coefficients[self.primary].weights
            return "none" if name in UNWEIGHTED else name.split("_")[-1]

        columns: list[Column] = []
        if self.has_sem:
            columns.append(("SEM", lambda p: sem_of(p.measurement) if p.measurement else ""))
        columns += map(other, others)
        if not self.has_sem and len({p.data.category_count for p in self.analysed.values()}) > 1:
            columns.append(("K", lambda part: count(part.data.category_count)))
        if len({lead.weights for lead in self.leads.values()}) > 1:
            columns.append((WEIGHTS, weights))
        return columns

    def table(self, most: int, *, is_narrow: bool = False) -> Table:
        """`is_narrow` suits a terminal, which has no room for more beside two leading figures."""
        is_sorted = self.weakest_first or len(self.parts) > most
        names = list(dict.fromkeys([*self.leads, *self.parts]) if is_sorted else self.parts)
        is_crowded = is_narrow and bool(self.as_ordered().parts)
        columns = [
            *self.agreement_columns(),
            *self.leading_columns(is_narrow),
            *self.columns_beside(() if is_crowded else self.others),
        ]

        def row(name: str) -> list[Cell]:
            if (part := self.analysed.get(name)) is not None:
                return [name, *(cell_of(part) for _, cell_of in columns)]
            blank: list[Cell] = [name, *[""] * len(columns)]
            blank[1 + len(self.agreement_columns())] = "undefined"
            return blank

        captions = self._conditions() if is_crowded else []
        if is_sorted:
            captions.append(f"The weakest first{part_of(most, len(names), 'weakest')}")
        headers = [self.heading, *(heading for heading, _ in columns)]
        words = [len(columns)] if headers[-1] == WEIGHTS else []
        return Table(". ".join(captions), headers, list(map(row, names[:most])), words=words)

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
