"""The order of sections that the reports of one variable and of several share."""

from collections.abc import Iterable, Iterator

from accord.agreement.fields import Summary, VariablesSummary
from accord.common.sections import assumptions_section, receipt_section, source_of
from accord.documents.blocks import Block, Bullets, Document, Section, document

_BRIEF_FINDINGS = 3


def _findings(result: Summary | VariablesSummary) -> Iterator[Block]:
    ranked = sorted(result.findings, key=lambda note: note.code == "chance-models-differ")
    first, rest = ranked[:_BRIEF_FINDINGS], ranked[_BRIEF_FINDINGS:]
    if first:
        yield Bullets.of(first)
    if rest:
        yield Bullets.of(rest)._replace(brief=False)


def analysis_document(
    result: Summary | VariablesSummary,
    *,
    answer: Iterable[Block],
    corrections: Section,
    what_was_rated: Section,
    preferences: Iterable[Block] = (),
    groups: Iterable[Block],
    occasions: Iterable[Block],
    within: Iterable[Block],
    support: Iterable[Section],
    closing: Iterable[Section],
) -> Document:
    """Returns the report. `support` stands before the assumptions, and `closing` after them."""
    sections = [
        Section("Result", list(answer)),
        corrections,
        what_was_rated,
        Section("Preferences", list(preferences)),
        Section("Findings", list(_findings(result))),
        Section("Groups", list(groups)),
        Section("Between raters, on each occasion", list(occasions)),
        Section("Within raters", list(within)),
        *support,
        assumptions_section(result.notes),
        receipt_section(result.receipt),
        *closing,
    ]
    return document(f"Rater agreement: {source_of(result.receipt)}", sections, result.notes)
