"""One variable's analysis as typed fields: whole, or as its line in a table of several."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from accord.agreement import items, rows
from accord.agreement.breakdown import NO_PAIRS_IN_GROUP, Breakdown
from accord.agreement.details import Details
from accord.agreement.fields import Brief, Summary
from accord.agreement.findings import findings
from accord.common.columns import rows_of
from accord.common.result_parts import HowRead, NoResult
from accord.data import limits, progress

_MOST_CONTESTED = 10
_NO_PAIRS_ON_OCCASION = NoResult("No item has two raters on this occasion.")

_Parts = dict[str, Summary | Brief | NoResult]


def line_of(variable: Breakdown) -> Brief:
    """Returns what a variable's line in a table of several needs."""
    analysis, details = variable.analysis, variable.details
    return replace(
        analysis.line(analysis.names_in_a_line),
        primary=analysis.primary,
        by_rater=details.by_rater(offsets_only=True),
        occasions=_occasions(variable, whole=False) or None,
        groups={**variable.group_lines([analysis.primary.coefficient])} or None,
        within=variable.within,
        reference=details.against_reference(),
    )


def summary_of(
    variable: Breakdown, *, whole: bool, most_whole_groups: float = limits.LISTED
) -> Summary:
    """Returns the variable's summary: `whole` for the JSON, or else what a report needs.

    A report needs only a line for each group, and no pairs of a sparse crowd. Past
    `most_whole_groups`, the JSON also has only their lines.
    """
    analysis, details = variable.analysis, variable.details
    options, group = analysis.options, analysis.source.items.group
    groups: _Parts
    if whole and group and len(group.names) <= most_whole_groups:
        groups = _parts(variable.groups, _whole, NO_PAIRS_IN_GROUP)
    else:
        groups = {**variable.group_lines(analysis.names if whole else analysis.names_in_a_line)}
    labels = variable.labels if details.are_of_labels else {}
    pairs, pairs_total = details.listed_pairs(every_pair=whole and not analysis.ratings.summaries)
    has_two_categories = details.are_of_labels or options.estimation.positive
    summary = Summary(
        primary=analysis.primary,
        data=analysis.data,
        receipt=HowRead.of(analysis.ratings.receipt),
        options=options,
        agreement=None if analysis.has_no_labels else analysis.agreement,
        coefficients=analysis.coefficients,
        if_ordered=analysis.if_ordered(),
        measurement=details.measurement,
        two_categories=details.two_categories if has_two_categories else None,
        preferences=details.preferences,
        pairs=pairs,
        pairs_total=pairs_total,
        by_rater=details.by_rater(),
        reference=details.against_reference(),
        groups=groups or None,
        occasions=_occasions(variable, whole=whole) or None,
        within=variable.within,
        labels={name: label.line(analysis.names_in_a_line) for name, label in labels.items()}
        or None,
        pooled=variable.pooled if labels else None,
        checks=variable.checks or None,
        findings=[],
        notes=details.notes,
        protocol=analysis.protocol,
        is_withheld=analysis.is_withheld,
    )
    if details.are_of_labels:
        summary = _with_labels_and_items(summary, details, variable.most_items)
    return replace(summary, findings=list(findings(summary)))


def _whole(part: Breakdown) -> Summary:
    return summary_of(part, whole=True)


def _occasions(variable: Breakdown, *, whole: bool) -> _Parts:
    def line(occasion: Breakdown) -> Brief:
        return occasion.analysis.line(variable.analysis.names_in_a_line)

    return _parts(variable.occasions, _whole if whole else line, _NO_PAIRS_ON_OCCASION)


def _parts(
    parts: Mapping[str, Breakdown | None],
    summarize: Callable[[Breakdown], Summary | Brief],
    unpaired: NoResult,
) -> _Parts:
    return {
        name: unpaired if part is None else summarize(part)
        for name, part in progress.each("Analysing the groups", parts.items())
    }


def _with_labels_and_items(summary: Summary, details: Details, most_items: int) -> Summary:
    sample, ratings = details.analysis.sample, details.analysis.ratings
    are_few = ratings.item_count <= most_items
    listed = ratings.items.position if are_few else items.contested(sample, most_items)
    contested = items.contested(sample, _MOST_CONTESTED) if are_few else listed[:_MOST_CONTESTED]
    if not ratings.scale.of_pairs:  # of which "former" and "latter" are no kinds of answer
        summary = replace(
            summary,
            by_category=details.by_category,
            confusions=rows_of(rows.Confusion, items.confusion_columns(sample, limits.LISTED)),
            patterns=rows_of(rows.Pattern, items.recurring_patterns(sample)),
        )
    return replace(
        summary,
        contested=rows_of(rows.ItemAgreement, items.item_columns(sample, contested)),
        items=rows_of(rows.ItemAgreement, items.item_columns(sample, listed)),
        items_total=ratings.item_count,
        item_agreement=items.agreement_levels(sample),
    )
