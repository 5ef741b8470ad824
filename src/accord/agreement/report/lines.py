"""A table with a line for each group, variable, occasion or label."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from accord.agreement.fields import Brief, Summary, VariablesSummary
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
        """Each one's primary coefficient, the weakest first."""
        found = ((name, part.coefficients[self.primary]) for name, part in self.analysed.items())
        return dict(sorted(found, key=lambda each: lowest_first(each[1])))

    def title(self, name: str) -> str:
        weights = {part.coefficients[name].weights for part in self.analysed.values()}
        return title_of(name, weights.pop()) if len(weights) == 1 else title_of(name)

    @cached_property
    def has_agreement(self) -> bool:
        return any(part.agreement for part in self.analysed.values())

    def table(self, most: int) -> Table:
        is_sorted = self.weakest_first or len(self.parts) > most
        names = list(dict.fromkeys([*self.leads, *self.parts]) if is_sorted else self.parts)
        has_weights = len({each.weights for each in self.leads.values()}) > 1
        has_sem = any(part.measurement for part in self.analysed.values())
        has_k = not has_sem and len({p.data.category_count for p in self.analysed.values()}) > 1
        level = interval_heading(next(iter(self.leads.values())))
        headers = [self.heading, "Items"]
        if self.has_agreement:
            headers.append("Agreement")
        estimate_column = len(headers)
        headers += [self.title(self.primary), level]
        if has_sem:
            headers.append("SEM")
        headers += map(self.title, self.others)
        if has_k:
            headers.append("K")
        if has_weights:
            headers.append("Weights")

        def row(name: str) -> list[Cell]:
            if (part := self.analysed.get(name)) is None:
                blank: list[Cell] = [""] * len(headers)
                blank[0], blank[estimate_column] = name, "undefined"
                return blank
            lead = part.coefficients[self.primary]
            cells: list[Cell] = [name, count(part.data.items)]
            if self.has_agreement:
                cells.append(observed_share(part.agreement))
            cells += value_cells(lead)
            if has_sem:
                cells.append(sem_of(part.measurement))
            cells += [value_cells(part.coefficients[other])[0] for other in self.others]
            if has_k:
                cells.append(count(part.data.category_count))
            if has_weights:
                cells.append("none" if lead.weights in UNWEIGHTED else lead.weights.split("_")[-1])
            return cells

        caption = ""
        if is_sorted:
            caption = f"The weakest first{part_of(most, len(names), 'weakest')}"
        words = [len(headers) - 1] if has_weights else []
        return Table(caption, headers, list(map(row, names[:most])), words=words)

    def blocks(self, plot: str, most_brief: int, every_interval: bool = False) -> Iterator[Block]:
        if not self.analysed:
            yield from self.reasons()
            return
        yield self.table(most_brief)._replace(brief=True, excerpt=True)
        whole = self.table(_MOST_LISTED if self.weakest_first else most_brief)
        if len(whole.rows) < len(self.parts) and not self.weakest_first:
            whole = replace(self, weakest_first=True).table(_MOST_LISTED)
        shown = [name for row in whole.rows if (name := str(row[0])) in self.leads]
        points = [
            Point(n, Figure(self.leads[n]).number, self.leads[n].ci) for n in shown[:_MOST_PLOTTED]
        ]
        chart = Forest(points, self.title(self.primary))
        yield Plot(plot, f"{self.title(self.primary)} of each, with its interval", chart, whole)
        if every_interval and self.others:
            rows: list[list[Cell]] = [
                [name, own.title, *value_cells(own)]
                for other in self.others
                for name in shown
                for own in [self.analysed[name].coefficients[other]]
            ]
            headers = [
                self.heading,
                "Coefficient",
                "Estimate",
                interval_heading(self.leads[shown[0]]),
            ]
            yield Table("The other coefficients' intervals", headers, rows, words=[1])
        yield from self.reasons()

    def reasons(self) -> Iterator[Text]:
        names = defaultdict(list)
        for name, part in self.parts.items():
            if isinstance(part, NoResult):
                names["value", part.reason, part.advice].append(quote(name))
            elif (lead := part.coefficients[self.primary]).reason:
                names["value", lead.reason, None].append(quote(name))
            elif lead.inference.reason:
                names["interval", lead.inference.reason, None].append(quote(name))
        for place, ((what, reason, advice), own) in enumerate(names.items()):
            yield Text(
                f"No {what} for {some(own)}. {reason}",
                brief=place < _MOST_REASONS,
                style="aside",
                advice=advice,
            )


def beside_the_primary(
    result: Summary | VariablesSummary, primary: str, held: Iterable[str]
) -> list[str]:
    """Of the coefficients `held`, all if they were asked for; or else the usual few."""
    names = list(held)
    if not result.options.estimation.coefficient:
        are_measurements = "randolph" not in names
        usual = COMPARATORS_FOR_MEASUREMENTS if are_measurements else COMPARATORS_FOR_LABELS
        planned = result.protocol.plan.comparators if result.protocol else usual
        wanted = [*planned, *(check.coefficient for check in result.checks or ())]
        names = [name for name in wanted if name in names]
    return [name for name in dict.fromkeys(names) if name != primary]
