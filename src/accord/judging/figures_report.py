"""A model's accuracy and its corrected figures, as the blocks of a report."""

import math
from collections.abc import Iterator, Mapping

from accord.agreement.report.preferences import ONLY_IF_RANDOM
from accord.common import draft
from accord.common.estimate_words import interval_heading_under
from accord.data.errors import counted, quote
from accord.documents.blocks import Block, Cell, Figure, Table, Text, count, interval, share
from accord.judging.result import Corrected, ModelFigures
from accord.options.values import Options

_PERCENT = ".1%"
_BRIEF_ROWS = 10
_FIGURES = {"mean": "Mean", "share": "Share of", "wins": "Wins of"}


def _excerpted(table: Table) -> Iterator[Table]:
    if len(table.rows) > 2 * _BRIEF_ROWS:
        caption = f"{table.caption} (the first {_BRIEF_ROWS} of {len(table.rows):,})".strip()
        yield table._replace(
            caption=caption, rows=table.rows[:_BRIEF_ROWS], brief=True, excerpt=True
        )
    yield table._replace(brief=len(table.rows) <= 2 * _BRIEF_ROWS)


def accuracy_blocks(figures: ModelFigures, options: Options) -> Iterator[Block]:
    if (against := figures.against_humans) is None:
        return
    level, heading = options.estimation.confidence_level, interval_heading_under(options)
    value = draft.with_interval(Figure(against.estimate), against.ci, level)
    lead = f"{against.coefficient} is {value}"
    if against.agreement is not None:
        matches = draft.with_interval(share(against.agreement), against.agreement_ci, level)
        lead = f"the model matches {matches} of the humans' labels, and {lead}"
    yield Text(f"On {counted(against.items, 'item')}, {lead}.", brief=True)
    rows: list[list[Cell]] = [
        [
            label,
            count(of_label.ratings),
            share(of_label.sensitivity),
            interval(of_label.sensitivity_ci, _PERCENT),
            share(of_label.specificity),
            interval(of_label.specificity_ci, _PERCENT),
        ]
        for label, of_label in (against.by_label or {}).items()
    ]
    if rows:
        headers = ["Humans' label", "Ratings", "Sensitivity", heading, "Specificity", heading]
        yield from _excerpted(Table("", headers, rows))


def position_blocks(figures: ModelFigures, options: Options) -> Iterator[Block]:
    position, level = figures.position, options.estimation.confidence_level
    if position is None or position.first_share is None:
        return
    first = draft.with_interval(share(position.first_share), position.first_share_ci, level)
    text = f"Where the model named a winner, it was the one shown first in {first} of showings."
    if position.consistency is not None:
        same = draft.with_interval(share(position.consistency), position.consistency_ci, level)
        text += f" Shown a pair in both orders, it chose alike in {same}."
    yield Text(f"{text} {ONLY_IF_RANDOM}", brief=True)


def corrected_blocks(figures: ModelFigures, options: Options) -> Iterator[Block]:
    if not (overall := figures.corrected):
        return
    heading, kind = interval_heading_under(options), figures.corrected_kind
    style = ".3f" if kind == "mean" else _PERCENT

    shown = sorted(overall, key=lambda name: -overall[name].estimate)
    is_either_or = len(shown) == 2 and math.isclose(sum(c.estimate for c in overall.values()), 1)
    in_groups = shown[:1] if is_either_or else shown  # the other's figures would repeat them

    def rows_of(corrected: Mapping[str, Corrected], *group: str) -> Iterator[list[Cell]]:
        for name in filter(corrected.__contains__, in_groups if group else shown):
            one = corrected[name]
            alone = [Figure(one.model_alone, style), Figure(one.humans_alone, style)]
            more = "" if one.more_to_halve is None else count(one.more_to_halve)
            figure = [Figure(one.estimate, style), interval(one.ci, style)]
            yield [*group, name, *figure, *alone, count(one.labelled), more]

    headers = [
        _FIGURES[kind],
        "Corrected",
        heading,
        "Model alone",
        "Humans alone",
        "Checked",
        "More",
    ]
    yield from _excerpted(Table("", headers, list(rows_of(overall))))
    if figures.groups:
        rows = [row for name, g in figures.groups.items() for row in rows_of(g.corrected, name)]
        yield from _excerpted(Table("In each group", ["Group", *headers], rows, words=[1]))
    yield Text(
        "Checked is the number of items that humans rated; each counts once. More is about how "
        "many more would halve the interval; past the unchecked items, that takes new ones too.",
        brief=True,
        style="aside",
    )
    differences: list[list[Cell]] = [
        [
            f"{quote(difference.first)} minus {quote(difference.second)}",
            difference.of,
            Figure(difference.estimate, f"+{style}"),
            interval(difference.ci, style),
        ]
        for difference in figures.differences or ()
        if difference.of in in_groups
    ]
    if differences:
        headers = ["Groups", _FIGURES[kind], "Difference", heading]
        caption = "Differences between the corrected figures, each taken by itself"
        yield from _excerpted(Table(caption, headers, differences, words=[1]))
