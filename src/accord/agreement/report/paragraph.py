"""Methods and results to paste into a paper. Blanks mark what the data cannot tell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from accord.agreement.fields import Brief, Summary
from accord.agreement.report.answer import observed_shareterval
from accord.agreement.report.parts import group_lines, label_lines
from accord.common import draft as words
from accord.common.draft import BLANKS, Draft
from accord.common.estimate_words import SAME_TO_TWO_DECIMALS, step_in_words
from accord.common.result_parts import Agreement, Data
from accord.data.coefficients import ICC_FORMS
from accord.data.errors import counted, quote
from accord.data.estimate import Estimate
from accord.data.weights import SET_WEIGHTS
from accord.documents.blocks import Figure, Section, interval, joined, share
from accord.options.values import Options
from accord.scores.paragraph import how_fitted, score_methods, score_results

if TYPE_CHECKING:
    from accord.records.corrections import Correction


MOST_GROUPS_IN_TURN = 4
_WEIGHTED_BY_ITEM = "All figures but the counts of items and ratings use the item weights."


def reported_beside(
    lead: Estimate, coefficients: Mapping[str, Estimate], asked: Iterable[str] | None
) -> list[Estimate]:
    """Those asked for; or Randolph's kappa, with Fleiss' unless that would repeat the lead."""
    names = list(asked or ())
    if asked is None and "randolph" in coefficients and not coefficients["randolph"].reason:
        is_repeat = abs(coefficients["fleiss"] - lead) < SAME_TO_TWO_DECIMALS
        names = ["randolph"] if is_repeat else ["randolph", "fleiss"]
    chosen = (coefficients[name] for name in names if name != lead.name)
    return [each for each in chosen if not each.reason and each.title != "Percent agreement"]


def scale_sentence(data: Data, options: Options, lead: Estimate) -> str:
    if data.measured or (lead.name in ICC_FORMS and not data.categories_declared):
        return "The ratings were scores on [the scale and its unit]."
    if options.scale.multi_label or lead.weights in SET_WEIGHTS:
        return f"Each rating was a set of labels; {data.category_count:,} different sets occurred."
    return words.categories(data)


def coefficient_sentences(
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


def light_conventions(reported: Iterable[Estimate], options: Options) -> Iterator[str]:
    if any(each.name == "light" for each in reported):
        if overlap := options.estimation.min_overlap:
            yield f"Light's mean took the pairs who shared {counted(overlap, 'item')} or more."
        if options.estimation.pair_weighting == "items":
            yield "Each pair was weighted by the number of items that it shared."


def observed_sentence(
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
    others = reported_beside(
        lead, result.coefficients, [] if data.measured and asked is None else asked
    )
    if lead.name in ICC_FORMS and "icc" in options.estimation.coefficient:
        others = [each for each in others if each.name not in ICC_FORMS]
    has_categories = not data.measured
    chosen = ", as fixed in a frozen protocol" if result.protocol else f" {words.IN_ADVANCE}"
    methods = [
        f"We analysed {words.sample(data, options)}.",
        scale_sentence(data, options, lead),
        BLANKS,
        *(note.method for note in result.notes if note.method),
        *coefficient_sentences(draft, lead, others, data, chosen, has_categories),
        *light_conventions([lead, *others], options),
        *how_fitted(draft, [lead, *others]),
        *score_methods(draft, result.scores),
        *draft.intervals([lead, *others]),
        *_closed_form_for_two(result),
        *correction_sentences(result.corrections),
    ]
    agreement, level = result.agreement if has_categories else None, lead.confidence_level
    results = [
        *([_WEIGHTED_BY_ITEM] if options.design.item_weight else []),
        words.result_sentence(lead),
        *(
            [observed_sentence(agreement, data, observed_shareterval(result), level)]
            if agreement
            else []
        ),
        *score_results(draft, result.scores),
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


def correction_sentences(log: "Sequence[Correction] | None") -> Iterator[str]:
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
    if len(names) <= MOST_GROUPS_IN_TURN:
        yield f"{start} was {joined(map(said, names))}."
    else:
        yield f"{start} ran from {said(names[0])} to {said(names[-1])}, over {len(names):,} groups."
    if undefined := len(result.groups or ()) - len(names):
        yield f"It could not be computed in {counted(undefined, 'other group')}."
