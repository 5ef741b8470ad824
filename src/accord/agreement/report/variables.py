"""A study of several variables as a report: one table, and what stands across it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal

from accord.agreement.breakdown import lines_at_all_levels
from accord.agreement.fields import VariablesSummary
from accord.agreement.report.if_ordered import order_in_words
from accord.agreement.report.lines import Line, Lines, beside_the_primary
from accord.agreement.report.outline import analysis_document
from accord.agreement.report.parts import within_table
from accord.agreement.report.variables_paragraph import variables_paragraph
from accord.common.estimate_words import (
    headline,
    what_intervals_allow_for,
    why_missing,
)
from accord.common.result_parts import NoResult
from accord.common.sections import (
    groups_heading,
    lowest_first,
    part_of,
    reading_line,
    size_line,
    threshold_sentences,
    what_was_rated_section,
)
from accord.data.coefficients import title_of, weights_in_words
from accord.data.errors import counted, quote
from accord.data.messages import option
from accord.documents.blocks import (
    Block,
    Cell,
    Document,
    Figure,
    Section,
    Table,
    Text,
    interval,
    shortened,
    some,
)
from accord.records.corrections import corrections_section

_BRIEF_VARIABLES = 30
_MOST_VARIABLES = 500
_MOST_RATERS = 12
_MOST_ORDERS_NAMED = 3
_BRIEF_PARTS = 10  # lines for a variable's groups or occasions


def variable_lines(result: VariablesSummary) -> list[Lines]:
    """The study's table; and if it has both labels and measurements, a second for the latter."""
    study_primary = result.primary.coefficient
    by_primary: dict[str, dict[str, Line | NoResult]] = {study_primary: {}}
    for name, part in result.variables.items():
        its_primary = None if isinstance(part, NoResult) else part.primary
        by_primary.setdefault(its_primary.coefficient if its_primary else study_primary, {})[
            name
        ] = part
    tables = []
    for primary, parts in by_primary.items():
        first = next(part for part in parts.values() if not isinstance(part, NoResult))
        others = beside_the_primary(result, primary, first.coefficients)
        tables.append(Lines("Variable", parts, primary, others, weakest_first=False))
    return tables


def describe_variables(result: VariablesSummary) -> Document:
    tables = variable_lines(result)
    primary = result.primary.coefficient
    groups = [
        _by_part(f"Variable, {groups_heading(result.options)}", lines, "groups") for lines in tables
    ]
    occasions = [_by_part("Variable, occasion", lines, "occasions") for lines in tables]
    return analysis_document(
        result,
        answer=_answer(result, tables),
        corrections=corrections_section(result.corrections, primary, f"Pooled {title_of(primary)}"),
        what_was_rated=_what_was_rated(result),
        groups=_blocks_of(groups, "groups"),
        occasions=[] if result.data.only_within else _blocks_of(occasions, "occasions"),
        within=[b for both in zip(tables, groups, strict=True) for b in _within(result, *both)],
        support=[
            Section("Raters by variables", [*_raters(result, tables[0]), *_offsets(tables)]),
            Section("Accuracy against the reference", list(_accuracy(tables))),
        ],
        closing=[variables_paragraph(result, tables, groups[0])],
    )


def _table(result: VariablesSummary, lines: Lines, plot: str) -> Iterator[Block]:
    weights = {lead.weights for lead in lines.leads.values()}
    words = weights_in_words(weights.pop()) if len(weights) == 1 else ""
    why = (next(iter(lines.analysed.values())).primary or result.primary).why
    which = "for each variable of measurements" if plot != "variables" else "by variable"
    in_doubt = {name: part.if_ordered for name, part in lines.analysed.items() if part.if_ordered}
    title = lines.title(lines.primary)
    if words:
        title += f" ({words})"
    if in_doubt:
        opening = f"By variable. {why}" if result.data.only_within else "By variable."
        example = option("define", f"{next(iter(in_doubt))}.scale=ordinal")
        orders = (
            f"{quote(name)} ({order_in_words(part.order)})" for name, part in in_doubt.items()
        )
        yield Text(
            f"{opening} Two figures lead where the labels may be ordered and no scale was "
            f"declared: {some(list(orders), _MOST_ORDERS_NAMED)}.",
            brief=True,
            advice=f"Say what each is with {example} or a codebook, or all with {option('scale')}.",
        )
    else:
        yield Text(f"{title}, {which}. {why}", brief=True)
    yield from lines.blocks(plot, _BRIEF_VARIABLES, bool(result.options.estimation.coefficient))


def _answer(result: VariablesSummary, tables: Sequence[Lines]) -> Iterator[Block]:
    across = result.across
    yield from _table(result, tables[0], "variables")
    pooled = result.pooled.get(result.primary.coefficient)
    condition = ", if the labels in doubt are only names" if tables[0].as_ordered().parts else ""
    if result.pooled_leads and pooled is not None and across.variables > 1:
        name = f"Pooled over {counted(across.variables, 'variable')}{condition}"
        yield headline(pooled, None)._replace(name=name)
        yield from why_missing([pooled])
    if across.range and across.variables > 1 and not condition:
        start = f"Their mean is {Figure(across.mean)}, and they" if result.pooled_leads else "They"
        yield Text(
            f"{start} run from {interval(across.range)}. The weakest: {some(across.weakest)}.",
            brief=True,
        )
    for lines in tables[1:]:
        yield from _table(result, lines, "measurements")
    firsts = (lead for lines in tables for lead in list(lines.leads.values())[:1])
    if allowance := " ".join(what_intervals_allow_for(firsts)):
        yield Text(allowance, style="aside")
    yield from threshold_sentences(result.checks, {})


def _what_was_rated(result: VariablesSummary) -> Section:
    data = result.data
    facts = [
        ("Study", f"{counted(data.variables, 'variable')}, {size_line(data)}"),
        ("Read as", reading_line(result.receipt, of_variables=True)),
    ]
    return what_was_rated_section(facts, result.notes)


def _by_part(heading: str, lines: Lines, kind: Literal["groups", "occasions"]) -> Lines:
    """Returns a table with a line for each group, or each occasion, of each variable."""
    cells = {
        f"{variable}, {name}": part
        for variable, line in lines.analysed.items()
        for name, part in (
            lines_at_all_levels(line.groups) if kind == "groups" else (line.occasions or {}).items()
        )
    }
    return Lines(heading, cells, lines.primary)


def _blocks_of(tables: Sequence[Lines], plot: str) -> list[Block]:
    names = (plot, f"{plot}-measurements")
    return [
        block
        for lines, name in zip(tables, names, strict=False)
        for block in lines.blocks(name, _BRIEF_PARTS)
    ]


def _within(result: VariablesSummary, lines: Lines, groups: Lines) -> Iterator[Block]:
    parts = lines.analysed | groups.analysed
    heading = groups.heading if result.options.design.by else lines.heading
    return within_table(heading, {name: line.within for name, line in parts.items() if line.within})


def _by_raters(
    caption: str,
    figures: Mapping[str, Mapping[str, float | None]],
    variables: list[str],
    style: str,
) -> Table:
    """Returns a table with a column for each rater; of a crowd, for those with the lowest mean."""

    def mean(rater: str) -> float | None:
        defined = [value for value in figures[rater].values() if value is not None]
        return fmean(defined) if defined else None

    def cell(rater: str, variable: str) -> Cell:
        return Figure(figures[rater][variable], style) if variable in figures[rater] else ""

    raters = sorted(figures, key=lambda rater: lowest_first(mean(rater)))[:_MOST_RATERS]
    rows: list[list[Cell]] = [
        [variable, *(cell(rater, variable) for rater in raters)]
        for variable in variables[:_MOST_VARIABLES]
    ]
    rows.append(["Mean", *(Figure(mean(rater), style) for rater in raters)])
    caption += part_of(_MOST_RATERS, len(figures), "lowest raters")
    return Table(caption, ["Variable", *shortened(raters, 16).values()], rows)


def _raters(result: VariablesSummary, lines: Lines) -> Iterator[Block]:
    if result.by_rater:
        yield _by_raters(
            "Each rater's kappa against the rest", result.by_rater, list(lines.leads), ".3f"
        )
        yield Text("Figures from different samples of items do not rank the raters.", style="aside")


def _offsets(tables: Sequence[Lines]) -> Iterator[Block]:
    offsets: dict[str, dict[str, float | None]] = {}
    for lines in tables:
        for variable, line in lines.analysed.items():
            for rater, row in (line.by_rater or {}).items():
                if row.offset is not None:
                    offsets.setdefault(rater, {})[variable] = row.offset
    if names := list(
        dict.fromkeys(name for by_variable in offsets.values() for name in by_variable)
    ):
        caption = "Each rater's offset from the average rater, in the variable's units"
        table = _by_raters(caption, offsets, names, "+.2f")
        yield table._replace(rows=table.rows[:-1])  # units differ, so they have no mean


def _accuracy(tables: Sequence[Lines]) -> Iterator[Block]:
    for lines in tables:
        figures: dict[str, dict[str, float | None]] = {}
        for variable, line in lines.analysed.items():
            for rater, row in (line.reference or {}).items():
                value = row.accuracy if lines.has_agreement else row.mean_absolute_error
                figures.setdefault(rater, {})[variable] = value
        if names := [name for name, line in lines.analysed.items() if line.reference]:
            if lines.has_agreement:
                table = _by_raters("Accuracy, which is not agreement", figures, names, ".1%")
            else:
                table = _by_raters("Mean absolute error", figures, names, ".3g")
            yield table._replace(brief=len(names) <= _BRIEF_VARIABLES)
