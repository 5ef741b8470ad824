"""The report's sections on one variable's groups, its occasions, and the labels of its sets."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from accord.agreement.breakdown import lines_at_all_levels
from accord.agreement.fields import Summary, Within
from accord.agreement.report.lines import Line, Lines, beside_the_primary
from accord.common.estimate_words import headline, interval_heading, value_cells, why_missing
from accord.common.result_parts import NoResult
from accord.common.sections import groups_heading, lowest_first, part_of
from accord.data.errors import counted
from accord.documents.blocks import Block, Cell, Figure, Table, Text, count, share
from accord.scores.report import sem_of
from accord.scores.result import style_for

_BRIEF_GROUPS = 12
_BRIEF_LABELS = 25
_MOST_RATERS = 200
_MOST_WITHIN = 500


def _lines(
    result: Summary, heading: str, parts: Mapping[str, Line | NoResult], weakest_first: bool = True
) -> Lines:
    primary = result.primary.coefficient
    held = next(
        (part.coefficients for part in parts.values() if not isinstance(part, NoResult)), ()
    )
    return Lines(heading, parts, primary, beside_the_primary(result, primary, held), weakest_first)


def group_lines(result: Summary) -> Lines:
    return _lines(result, groups_heading(result.options), dict(lines_at_all_levels(result.groups)))


def label_lines(result: Summary) -> Lines:
    return _lines(result, "Label", result.labels or {})


def groups_blocks(result: Summary) -> Iterator[Block]:
    were_asked_for = bool(result.options.estimation.coefficient or result.checks)
    yield from group_lines(result).blocks("groups", _BRIEF_GROUPS, were_asked_for)


def labels_blocks(result: Summary) -> Iterator[Block]:
    if result.labels:
        yield Text(
            "Each label is taken as present or absent in a rating.", brief=True, style="aside"
        )
        yield from label_lines(result).blocks("labels", _BRIEF_LABELS)
        pooled = (result.pooled or {}).get(result.primary.coefficient)
        if pooled is not None:
            name = f"{pooled.title}, pooled over the labels"
            yield Text(str(headline(pooled, None)._replace(name=name)), brief=True)


def _in_each_group(result: Summary) -> Lines:
    """Returns a line for each occasion of each group."""
    parts = {
        f"{group}, {name}": occasion
        for group, line in group_lines(result).analysed.items()
        for name, occasion in (line.occasions or {}).items()
    }
    heading = f"{groups_heading(result.options)}, occasion"
    return replace(_lines(result, heading, parts, weakest_first=False), others=())


def within_by_group(result: Summary) -> dict[str, Within]:
    lines = group_lines(result).analysed
    return {name: line.within for name, line in lines.items() if line.within}


def within_table(heading: str, by_name: Mapping[str, Within]) -> Iterator[Block]:
    """Yields a line for each variable or group, over all its raters."""
    rows: list[list[Cell]] = []
    for name in sorted(by_name, key=lambda name: lowest_first(by_name[name].lead)):
        within = by_name[name]
        matches = share(within.agreement.pairs) if within.agreement else ""
        sem = sem_of(within.measurement) if within.measurement else ""
        leads = {"": within.lead}
        if within.if_ordered:
            leads = {"If only names: ": within.lead, "If ordered: ": within.if_ordered.lead}
        rows += [
            [name, count(within.items), matches, condition + lead.title, *value_cells(lead), sem]
            for condition, lead in leads.items()
        ]
    if rows:
        level = interval_heading(next(iter(by_name.values())).lead)
        headers = [heading, "Items", "Agreement", "Coefficient", "Estimate", level, "SEM"]
        caption = "Each rater against themselves, pooled; the weakest first"
        yield Table(caption, headers, rows[:_BRIEF_LABELS], brief=True, words=[3], excerpt=True)
        yield Table(caption, headers, rows[:_MOST_WITHIN], words=[3])


def occasions_blocks(result: Summary) -> Iterator[Block]:
    lines = _lines(result, "Occasion", result.occasions or {}, weakest_first=False)
    if result.is_withheld:
        lines = _in_each_group(result)
    if lines.analysed:
        yield lines.table(len(lines.parts), is_narrow=True)._replace(brief=True)
        yield from lines.reasons()


def within_blocks(result: Summary) -> Iterator[Block]:
    within, by_group = result.within, within_by_group(result)
    yield from within_table(groups_heading(result.options), by_group)
    for name, of_group in list(by_group.items())[:_BRIEF_GROUPS]:
        table = _within_table(of_group)
        yield table._replace(caption=f"{name}. {table.caption}".strip(". "))
    if within is None:
        if result.occasions and not by_group:
            yield Text("No named rater rated an item on two occasions.", brief=True, style="aside")
        return
    sentences = (
        f"Each rater against themselves, on {counted(within.items, 'item')} "
        f"({within.units:,} that a rater rated again)."
    )
    if within.agreement:
        sentences += f" {share(within.agreement.pairs)} of those ratings match exactly."
    measurement = within.measurement
    if measurement and measurement.sem is not None:
        style = style_for(measurement.sem)
        sem = Figure(measurement.sem, style)
        sdc = Figure(measurement.sdc, style)
        sentences += f" The SEM within a rater is {sem}, and the smallest detectable change {sdc}."
    yield Text(sentences, brief=True)
    yield Text(f"Over all raters, {headline(within.lead, None)}.", brief=True)
    yield _within_table(within)
    if within.if_ordered:
        line = headline(within.if_ordered.lead, None)
        condition = "That takes the labels as only names. If they are ordered"
        yield Text(f"{condition}, {line} over all raters.", brief=True)
    yield from why_missing([within.lead])


def _within_table(within: Within) -> Table:
    primary = within.primary.coefficient
    leads = {rater: coefficients[primary] for rater, coefficients in within.by_rater.items()}
    raters = sorted(leads, key=lambda rater: lowest_first(leads[rater]))
    rows: list[list[Cell]] = [
        [rater, count(within.items_by_rater[rater]), *value_cells(leads[rater])]
        for rater in raters[:_MOST_RATERS]
    ]
    lead = within.lead
    caption = ""
    if len(raters) > 1:
        rows.append(["All, pooled", count(within.units), *value_cells(lead)])
        caption = f"The least consistent first{part_of(_MOST_RATERS, len(raters), 'lowest')}"
    headers = ["Rater", "Items", lead.title, interval_heading(lead)]
    return Table(caption, headers, rows)
