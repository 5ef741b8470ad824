"""Methods and results of a comparison, to paste into a paper."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from accord.agreement.report.paragraph import (
    MOST_GROUPS_IN_TURN,
    coefficient_sentences,
    light_conventions,
    reported_beside,
    scale_sentence,
)
from accord.common import draft as words
from accord.common.draft import BLANKS, Draft
from accord.common.estimate_words import (
    observed_share,
)
from accord.common.references import sources_of
from accord.comparison.result import ComparisonReport, Difference
from accord.data.coefficients import ICC_FORMS, title_of, weights_in_words
from accord.data.errors import counted, quote
from accord.data.estimate import Estimate
from accord.documents.blocks import Figure, Section, joined
from accord.scores.paragraph import how_fitted
from accord.scores.report import sem_of

if TYPE_CHECKING:
    from accord.comparison.result import ComparisonReport


def comparison_paragraph(result: "ComparisonReport") -> Section:
    draft, first, options = Draft(), result.rounds[0], result.options
    lead = first.coefficients[result.primary.coefficient]
    asked = first.coefficients if options.estimation.coefficient else None
    others = reported_beside(
        lead, first.coefficients, [] if first.data.measured and asked is None else asked
    )
    others = [
        e for e in others if e.name not in ICC_FORMS or "icc" not in options.estimation.coefficient
    ]
    changes = [each for each in result.differences if each.coefficient == lead.name]
    by = options.design.by
    methods = [
        *_samples(result),
        scale_sentence(first.data, options, lead),
        BLANKS,
        f"The groups are the values of {quote(by)}." if by else "Between rounds, [what changed].",
        *(note.method for note in result.notes if note.method),
        *coefficient_sentences(
            draft, lead, others, first.data, f" {words.IN_ADVANCE}", not first.data.measured
        ),
        *how_fitted(draft, (each.coefficients[lead.name] for each in result.rounds)),
        *light_conventions([lead, *others], options),
        *draft.intervals([lead, *others]),
    ]
    if any(each.ci for each in changes):
        are_correlated = any(each.correlation for each in changes)
        sources = ["Zou & Donner, 2008", "Zou, 2007"] if are_correlated else ["Zou & Donner, 2008"]
        cited = draft.cite(*sources)
        shared = "items" if any(each.paired for each in changes) else "clusters"
        pairing = (
            f"allowing for shared {shared}" if are_correlated else "taking them as independent"
        )
        methods.append(f"A difference's interval joins two of these by MOVER{cited}, {pairing}.")
    return draft.section(methods, _compared(result, lead, others))


def _samples(result: "ComparisonReport") -> list[str]:
    rounds = result.rounds
    if len(rounds) <= MOST_GROUPS_IN_TURN:
        return [
            f"In {r.name!r} we analysed {words.sample(r.data, result.options)}." for r in rounds
        ]
    sizes = [each.data.items for each in rounds]
    return [f"We compared {len(rounds)} sets of {min(sizes):,} to {max(sizes):,} items each."]


def _compared(
    result: "ComparisonReport", lead: Estimate, others: Sequence[Estimate]
) -> Iterator[str]:
    def in_each(values: Iterable[object]) -> str:
        return joined(f"{v} in {quote(r.name)}" for v, r in zip(values, result.rounds, strict=True))

    if len(result.rounds) > MOST_GROUPS_IN_TURN:
        defined = (each for each in result.rounds if not each.coefficients[lead.name].reason)
        ordered = sorted(defined, key=lambda each: each.coefficients[lead.name])
        ends = [f"{words.value_of(r.coefficients[lead.name])} in {r.name!r}" for r in ordered]
        yield f"{lead.title} ran from {ends[0]} to {ends[-1]}." if ends else ""
        yield "[Each one's figures, and their differences, as a table.]"
        return
    leads = (words.value_of(each.coefficients[lead.name]) for each in result.rounds)
    yield f"{lead.title} was {in_each(leads)}."
    changes = [
        e for e in result.differences if e.coefficient == lead.name and e.estimate is not None
    ]
    for each in changes:
        value = words.with_interval(Figure(each.estimate, "+.3f"), each.ci, lead.confidence_level)
        yield f"The difference, {quote(each.later)} minus {quote(each.earlier)}, was {value}."
    if not result.rounds[0].data.measured:
        observed = (observed_share(each.agreement) for each in result.rounds)
        yield f"Exact agreement was {in_each(observed)}."
    if result.rounds[0].measurement:
        errors = (sem_of(each.measurement) for each in result.rounds)
        yield f"The standard error of measurement was {in_each(errors)}."
    for other in others:
        values = (words.value_of(each.coefficients[other.name]) for each in result.rounds)
        yield f"{other.title} was {in_each(values)}."


def variables_paragraph(result: ComparisonReport, compared: dict[str, ComparisonReport]) -> Section:
    draft, name = Draft(), result.primary.coefficient
    leads = [r.coefficients[e.primary.coefficient] for e in compared.values() for r in e.rounds]
    sizes = [r.data.items for each in compared.values() for r in each.rounds]
    cited = draft.cite(
        *{source for lead in leads for source in sources_of(lead.name, lead.weights)}
    )
    has_weights = any(weights_in_words(each.weights) for each in leads)
    weighted = ", with the weights that the table names" if has_weights else ""
    for_scores = next((f", or for measurements {e.title}" for e in leads if e.name != name), "")
    items = f"{min(sizes):,}"
    if max(sizes) > min(sizes):
        items += f" to {max(sizes):,}"
    methods = [
        f"We compared {counted(len(compared), 'variable')}, on {items} items in each round.",
        BLANKS,
        "Between rounds, [what changed].",
        *dict.fromkeys(note.method for note in result.notes if note.method),
        f"The primary coefficient was {title_of(name)}{for_scores}{cited}{weighted} "
        f"{words.IN_ADVANCE}.",
        *how_fitted(draft, leads),
        *draft.intervals(leads),
        f"A difference's interval joins two of these by MOVER{draft.cite('Zou & Donner, 2008')}, "
        "and is not adjusted for the number of variables.",
    ]
    changes = [each.ci for each in primary_changes(compared) if each.ci]
    rose, fell = sum(low > 0 for low, _ in changes), sum(high < 0 for _, high in changes)
    results = [
        f"Of {counted(len(changes), 'difference')}, the interval lay above zero for {rose:,} and "
        f"below zero for {fell:,} [the table]."
    ]
    return draft.section(methods, results)


def primary_changes(compared: dict[str, ComparisonReport]) -> list[Difference]:
    """In each variable's primary coefficient."""
    return [
        replace(each, variable=name)
        for name, own in compared.items()
        for each in own.differences
        if each.coefficient == own.primary.coefficient
    ]
