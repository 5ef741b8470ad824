"""Methods and results to paste into a paper. Blanks mark what the data cannot tell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from accord.model.coefficients import ICC_FORMS, title_of
from accord.model.errors import counted, quote
from accord.model.estimate import Estimate
from accord.model.options import Options
from accord.model.weights import SET_WEIGHTS
from accord.present import draft as words
from accord.present import scores_paragraph
from accord.present.answer import observed_interval
from accord.present.blocks import Figure, Section, interval, joined, share
from accord.present.draft import BLANKS, Draft
from accord.present.estimates import SAME_TO_TWO_DECIMALS, observed_in, sem_of, step_in_words
from accord.present.parts import group_lines, label_lines
from accord.results.analysis import Brief, Summary
from accord.results.common import Agreement, Data

if TYPE_CHECKING:
    from accord.results.comparison import Comparison
    from accord.results.corrections import Correction
    from accord.results.worksheet import Worksheet

_MOST_GROUPS_IN_TURN = 4
_WEIGHTED_BY_ITEM = "All figures but the counts of items and ratings use the item weights."


def _beside(
    lead: Estimate, coefficients: Mapping[str, Estimate], asked: Iterable[str] | None
) -> list[Estimate]:
    """Those asked for; or Randolph's kappa, with Fleiss' unless that would repeat the lead."""
    names = list(asked or ())
    if asked is None and "randolph" in coefficients and not coefficients["randolph"].reason:
        is_repeat = abs(coefficients["fleiss"] - lead) < SAME_TO_TWO_DECIMALS
        names = ["randolph"] if is_repeat else ["randolph", "fleiss"]
    chosen = (coefficients[name] for name in names if name != lead.name)
    return [each for each in chosen if not each.reason and each.title != "Percent agreement"]


def _scale(data: Data, options: Options, lead: Estimate) -> str:
    if data.measured or (lead.name in ICC_FORMS and not data.categories_declared):
        return "The ratings were scores on [the scale and its unit]."
    if options.scale.multi_label or lead.weights in SET_WEIGHTS:
        return f"Each rating was a set of labels; {data.category_count:,} different sets occurred."
    return words.categories(data)


def _computed(
    draft: Draft,
    lead: Estimate,
    others: Sequence[Estimate],
    data: Data,
    chosen: str,
    with_observed: bool = True,
) -> Iterator[str]:
    yield f"The primary coefficient was {draft.coefficient(lead.name, lead.weights, data)}{chosen}."
    if not (with_observed or others):
        return
    reported = ["the observed agreement"] if with_observed else []
    reported += [draft.coefficient(each.name, each.weights, data) for each in others]
    *first, last = reported
    listed = f"{'; '.join(first)}; and {last}" if len(first) > 1 else joined([*first, last])
    yield f"We also report {listed}."


def _light_conventions(reported: Iterable[Estimate], options: Options) -> Iterator[str]:
    if any(each.name == "light" for each in reported):
        if overlap := options.estimation.min_overlap:
            yield f"Light's mean took the pairs who shared {counted(overlap, 'item')} or more."
        if options.estimation.pair_weighting == "items":
            yield "Each pair was weighted by the number of items that it shared."


def _observed(
    agreement: Agreement, data: Data, ci: Sequence[float] | None = None, level: float = 0.0
) -> str:
    is_pair = data.ratings_per_item[1] == 2
    value = words.with_interval(share(agreement.pairs), ci, level)
    said = f"Exact agreement was observed {'on' if is_pair else 'in'} {value} of "
    said += "items" if is_pair else "pairs of ratings"
    if agreement.within_one is not None:
        step = step_in_words(agreement)
        said += f", and adjacent agreement (within {step}) was {share(agreement.within_one)}"
    return (
        f"{said}." if is_pair else f"{said}; {share(agreement.unanimous)} of items were unanimous."
    )


def analysis_paragraph(result: Summary) -> Section:
    draft, lead, data, options = Draft(), result.lead, result.data, result.options
    asked = list(result.coefficients) if options.estimation.coefficient else None
    if result.protocol and asked is None:
        asked = result.protocol.plan.comparators
    others = _beside(lead, result.coefficients, [] if data.measured and asked is None else asked)
    if lead.name in ICC_FORMS and "icc" in options.estimation.coefficient:
        others = [each for each in others if each.name not in ICC_FORMS]
    has_categories = not data.measured
    chosen = ", as fixed in a frozen protocol" if result.protocol else f" {words.IN_ADVANCE}"
    methods = [
        f"We analysed {words.sample(data, options)}.",
        _scale(data, options, lead),
        BLANKS,
        *(note.method for note in result.notes if note.method),
        *_computed(draft, lead, others, data, chosen, has_categories),
        *_light_conventions([lead, *others], options),
        *scores_paragraph.how_fitted(draft, [lead, *others]),
        *scores_paragraph.methods(draft, result),
        *draft.intervals([lead, *others]),
        *_closed_form_for_two(result),
        *_corrected(result.corrections),
    ]
    agreement, level = result.agreement if has_categories else None, lead.confidence_level
    results = [
        *([_WEIGHTED_BY_ITEM] if options.design.item_weight else []),
        words.result_sentence(lead),
        *([_observed(agreement, data, observed_interval(result), level)] if agreement else []),
        *scores_paragraph.results(draft, result),
        *_two_categories(draft, result),
        *map(words.result_sentence, others),
        *(() if lead.name in ICC_FORMS else words.category_shares(data)),
        *_within(result),
        *_labels(result),
    ]
    if result.is_withheld:
        methods[0] = (
            f"We analysed the same items under each value of {quote(str(options.design.by))}."
        )
        methods += draft.intervals(list(group_lines(result).leads.values())[:1])
        results = []
    results += _groups(result)
    return draft.section(methods, results)


def _closed_form_for_two(result: Summary) -> Iterator[str]:
    estimation = result.options.estimation
    if estimation.bootstrap and result.two_categories and result.two_categories.positive:
        yield f"Positive and negative agreement have {estimation.interval} intervals instead."


def _corrected(log: "Sequence[Correction] | None") -> Iterator[str]:
    if cells := sum(len(entry.changed_cells) for entry in log or ()):
        yield f"After a first analysis, we corrected {counted(cells, 'entry', 'entries')} [why]."


def _two_categories(draft: Draft, result: Summary) -> Iterator[str]:
    figures, level = result.two_categories, result.lead.confidence_level
    if figures is None or figures.positive_agreement is None or figures.negative_agreement is None:
        return
    yes, no = (
        f"{words.with_interval(share(each.estimate), each.ci, level)} on {each.category!r}"
        for each in (figures.positive_agreement, figures.negative_agreement)
    )
    cited = draft.cite("Cicchetti & Feinstein, 1990")
    yield f"Positive and negative agreement{cited} were {yes} and {no}."
    bias = (
        "" if figures.bias_index is None else f", and the bias index {Figure(figures.bias_index)}"
    )
    cited = draft.cite("Byrt et al., 1993")
    yield f"The prevalence index{cited} was {Figure(figures.prevalence_index)}{bias}."


def _within(result: Summary) -> Iterator[str]:
    occasions = (result.occasions or {}).values()
    has_occasions = any(isinstance(each, Brief | Summary) for each in occasions)
    if (within := result.within) is None or not has_occasions:
        return
    name = within.primary.coefficient
    lead = within.coefficients[name]
    own = sorted(each[name] for each in within.by_rater.values() if not each[name].reason)
    spread = f", and from {interval((own[0], own[-1]))} for single raters" if len(own) > 1 else ""
    yield (
        f"Within raters, on the {counted(within.items, 'item')} that were rated again, "
        f"{lead.title} was {words.value_of(lead)} over all raters{spread}."
    )


def _labels(result: Summary) -> Iterator[str]:
    leads = [(name, lead) for name, lead in label_lines(result).leads.items() if not lead.reason]
    if len(leads) > 1:
        low, high = (f"{words.value_of(lead)} for {name!r}" for name, lead in (leads[0], leads[-1]))
        yield f"For the presence of each label, {leads[0][1].title} ran from {low} to {high}."


def _groups(result: Summary) -> Iterator[str]:
    lines = group_lines(result)
    names = [name for name, lead in lines.leads.items() if not lead.reason]
    if not names:
        return

    def said(name: str) -> str:
        items = counted(lines.analysed[name].data.items, "item")
        return f"{words.value_of(lines.leads[name])} for {quote(name)} ({items})"

    start = f"Within each value of {quote(str(result.options.design.by))}, {result.lead.title}"
    if len(names) <= _MOST_GROUPS_IN_TURN:
        yield f"{start} was {joined(map(said, names))}."
    else:
        yield f"{start} ran from {said(names[0])} to {said(names[-1])}, over {len(names):,} groups."
    if undefined := len(result.groups or ()) - len(names):
        yield f"It could not be computed in {counted(undefined, 'other group')}."


def worksheet_paragraph(result: "Worksheet") -> Section:
    draft, terms, data = Draft(), result.protocol, result.data
    defined = {name: e for name, e in result.coefficients.items() if e.estimate is not None}
    named = (draft.coefficient(name, each.weights, data) for name, each in defined.items())
    described = {
        "Setting": terms.setting,
        "Observers": terms.observers,
        "Safeguards": terms.safeguards,
    }
    methods = [
        f"We analysed {words.sample(data, result.options)}.",
        words.categories(data, "in a frozen protocol"),
        *(f"{lead}: {text.rstrip('.')}." for lead, text in described.items()),
        "Units were [how they were sampled].",
        f"As planned, we computed {joined(named)}, with no intervals.",
        *_corrected(result.corrections),
    ]
    first, *others = (f"{title_of(n)} was {Figure(each.estimate)}." for n, each in defined.items())
    views = (
        f"With {view.category_count} categories, as planned, Randolph's kappa was "
        f"{Figure(view.coefficients['randolph'].estimate)}."
        for view in result.sensitivity
    )
    observed = _observed(result.agreement, data)
    return draft.section(methods, [first, observed, *others, *views, *words.category_shares(data)])


def comparison_paragraph(result: "Comparison") -> Section:
    draft, first, options = Draft(), result.rounds[0], result.options
    lead = first.coefficients[result.primary.coefficient]
    asked = first.coefficients if options.estimation.coefficient else None
    others = _beside(
        lead, first.coefficients, [] if first.data.measured and asked is None else asked
    )
    others = [
        e for e in others if e.name not in ICC_FORMS or "icc" not in options.estimation.coefficient
    ]
    changes = [each for each in result.differences if each.coefficient == lead.name]
    by = options.design.by
    methods = [
        *_samples(result),
        _scale(first.data, options, lead),
        BLANKS,
        f"The groups are the values of {quote(by)}." if by else "Between rounds, [what changed].",
        *(note.method for note in result.notes if note.method),
        *_computed(
            draft, lead, others, first.data, f" {words.IN_ADVANCE}", not first.data.measured
        ),
        *scores_paragraph.how_fitted(
            draft, (each.coefficients[lead.name] for each in result.rounds)
        ),
        *_light_conventions([lead, *others], options),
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


def _samples(result: "Comparison") -> list[str]:
    rounds = result.rounds
    if len(rounds) <= _MOST_GROUPS_IN_TURN:
        return [
            f"In {r.name!r} we analysed {words.sample(r.data, result.options)}." for r in rounds
        ]
    sizes = [each.data.items for each in rounds]
    return [f"We compared {len(rounds)} sets of {min(sizes):,} to {max(sizes):,} items each."]


def _compared(result: "Comparison", lead: Estimate, others: Sequence[Estimate]) -> Iterator[str]:
    def in_each(values: Iterable[object]) -> str:
        return joined(f"{v} in {quote(r.name)}" for v, r in zip(values, result.rounds, strict=True))

    if len(result.rounds) > _MOST_GROUPS_IN_TURN:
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
        observed = map(observed_in, result.rounds)
        yield f"Exact agreement was {in_each(observed)}."
    if result.rounds[0].measurement:
        yield f"The standard error of measurement was {in_each(map(sem_of, result.rounds))}."
    for other in others:
        values = (words.value_of(each.coefficients[other.name]) for each in result.rounds)
        yield f"{other.title} was {in_each(values)}."
