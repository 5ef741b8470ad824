"""The one table for a paper: a row for each variable, group and occasion, and within raters."""

from collections.abc import Iterable, Iterator, Sequence

from accord.agreement.breakdown import lines_at_all_levels
from accord.agreement.fields import Summary, Within
from accord.agreement.report.answer import observed_agreement_ci
from accord.agreement.report.lines import Line
from accord.common.draft import in_a_paper
from accord.common.estimate_words import step_in_words, value_cells
from accord.common.result_parts import NoResult
from accord.data.coefficients import weights_in_words
from accord.data.errors import counted
from accord.data.estimate import Estimate
from accord.documents.blocks import Cell, Table, count, interval, level_of, share
from accord.scores.report import error_rows, sem_of

_MOST_GROUPS = 24  # past which the paragraph's range stands for them
_MOST_ROWS = 500

Row = tuple[list[str], Line | Within]  # what it is of, and its figures


def _title(estimate: Estimate) -> str:
    title, weights = in_a_paper(estimate), weights_in_words(estimate.weights)
    if weights and title != "QWK":
        return f"{title} ({estimate.weights.split('_')[-1]})"
    return title


def _leads(part: Line | Within, primary: str) -> dict[str, Estimate]:
    """Returns its leading figures by their titles: two, where its scale is in doubt."""
    own = part.primary.coefficient if part.primary else primary
    lead = part.coefficients[own]
    if not part.if_ordered:
        return {_title(lead): lead}
    ordered = part.if_ordered.lead
    return {f"If only names: {_title(lead)}": lead, f"If ordered: {_title(ordered)}": ordered}


def table_of_measures(result: Summary, others: Sequence[Estimate]) -> Table:
    """Returns the table of a study with no parts: a row for each figure."""
    estimates = _leads(result, result.primary.coefficient)
    if result.if_ordered and (icc := result.if_ordered.icc) is not None:
        estimates[f"If evenly spaced: {icc.title}"] = icc
    condition = "If only names: " if result.if_ordered else ""
    estimates |= {condition + _title(other): other for other in others}
    rows: list[list[Cell]] = [[title, *value_cells(one)] for title, one in estimates.items()]
    if (agreement := result.agreement) and not result.data.measured:
        ci = observed_agreement_ci(result)
        rows.append(["Exact agreement", share(agreement.pairs), interval(ci, ".1%") if ci else ""])
        if agreement.within_one is not None:
            title = f"Adjacent agreement (within {step_in_words(agreement)})"
            rows.append([title, share(agreement.within_one), ""])
    if two := result.two_categories:
        specific = {"Positive": two.positive_agreement, "Negative": two.negative_agreement}
        rows += [
            [f"{kind} agreement", share(figure.estimate), interval(figure.ci, ".1%")]
            for kind, figure in specific.items()
            if figure
        ]
    rows += (row[:3] for row in error_rows(result.measurement, result.scores.unit_style))
    level = f"{level_of(result.lead.confidence_level)} CI"
    caption = f"Agreement on {counted(result.data.items, 'item')}"
    return Table(caption, ["Measure", "Estimate", level], rows)


def rows_of(names: list[str], line: Line, *, is_only_within: bool) -> Iterator[Row]:
    """Yields a variable's rows: for all its items and each group, by occasion and within raters."""
    groups = [
        pair for pair in lines_at_all_levels(line.groups) if not isinstance(pair[1], NoResult)
    ]
    parts = [] if line.is_withheld else [("All" if groups else "", line)]
    for group, part in (*parts, *(groups if len(groups) <= _MOST_GROUPS or not parts else ())):
        assert not isinstance(part, NoResult)
        if is_only_within or not part.occasions:
            yield [*names, group, "Within raters" if is_only_within else ""], part
            continue
        for occasion, on_occasion in part.occasions.items():
            if not isinstance(on_occasion, NoResult):
                yield [*names, group, f"Between raters, occasion {occasion}"], on_occasion
        if part.within:
            yield [*names, group, "Within raters"], part.within


def table_of_parts(
    caption: str, headings: Sequence[str], rows: Iterable[Row], lead: Estimate
) -> Table:
    """`headings` are those of the rows' names, and `lead` is any of their leading figures."""
    cells: list[list[Cell]] = []
    for names, part in rows:
        items = part.items if isinstance(part, Within) else part.data.items
        agreement = part.agreement
        adjacent = agreement.within_one if agreement else None
        for title, estimate in _leads(part, lead.name).items():
            cells.append(
                [
                    *names,
                    count(items),
                    share(agreement.pairs) if agreement else "",
                    "" if adjacent is None else share(adjacent),
                    title,
                    *value_cells(estimate),
                    sem_of(part.measurement) if part.measurement else "",
                ]
            )
    level = f"{level_of(lead.confidence_level)} CI"
    headers = [*headings, "Items", "Exact", "Adjacent", "Coefficient", "Estimate", level, "SEM"]
    of_title = headers.index("Coefficient", len(headings))
    kept = [n for n in range(len(headers)) if n >= len(headings) or any(row[n] for row in cells)]
    if len(titles := {str(row[of_title]) for row in cells}) == 1:
        headers[of_title + 1] = titles.pop()
        kept.remove(of_title)
    words = [*range(len(headings)), of_title]
    return Table(caption, headers, cells[:_MOST_ROWS], words=words).of_columns(kept)
