"""The top of an analysis: the one figure to report, and those that stand beside it."""

from collections.abc import Iterator

from accord.agreement.fields import Summary
from accord.agreement.report.if_ordered import SAY_THE_SCALE, conditional_leads
from accord.common.estimate_words import (
    headline,
    interval_heading,
    k_in_words,
    kendalls_test,
    name_with_synonym,
    step_in_words,
    value_cells,
    what_intervals_allow_for,
    why_missing,
)
from accord.common.result_parts import Data
from accord.common.sections import threshold_sentences
from accord.data.coefficients import ICC_FORMS, UNWEIGHTED, weights_in_words
from accord.data.estimate import Estimate
from accord.data.messages import option
from accord.documents.blocks import Block, Cell, Figure, Table, Text, interval, share, shortened
from accord.scores.report import error_rows, known_elsewhere

_MOSTLY_CROSSED = 0.75  # of all items times all raters; two of three markers stay below it


def beside_the_lead(result: Summary) -> list[Estimate]:
    """The coefficients that `answer` shows, so that the other tables need not."""
    percent, randolph = (result.coefficients.get(name) for name in ("percent", "randolph"))
    shown = [rotating_qwk(result)]
    if not result.data.measured:
        shown.append(randolph)
        if percent is not None and percent.weights in UNWEIGHTED:
            shown.append(percent)
    return [estimate for estimate in shown if estimate is not None and estimate is not result.lead]


def raters_rotate(data: Data) -> bool:
    """Whether the raters take turns, so that most of them did not rate most items."""
    return data.raters is None or data.ratings < _MOSTLY_CROSSED * data.raters * data.items


def rotating_qwk(result: Summary) -> Estimate | None:
    """Returns Fleiss' kappa if it is the QWK: it is quadratic, and no two raters scored all."""
    fleiss = result.coefficients.get("fleiss")
    data = result.data
    is_qwk = fleiss is not None and fleiss.weights == "quadratic" and not data.measured
    return fleiss if is_qwk and raters_rotate(data) else None


def _lead(result: Summary) -> Iterator[Block]:
    lead = result.lead
    if result.if_ordered and not result.is_withheld:
        yield from conditional_leads(lead, result.if_ordered, result.data)
        if result.data.occasions:
            yield Text(result.primary.why, brief=True)
        return
    if result.is_withheld:
        yield Text(f"{lead.title}, by group.", brief=True)
    else:
        yield headline(lead, result.data)
    known_as = f" {known_elsewhere(lead.name)}" if lead.name in ICC_FORMS else ""
    advice = SAY_THE_SCALE if result.if_ordered else None
    yield Text(result.primary.why + known_as, brief=True, advice=advice)
    yield from why_missing([lead])


def answer(result: Summary) -> Iterator[Block]:
    lead = result.lead
    yield from _lead(result)
    if (kendall := result.coefficients.get("kendall")) is not None and kendall.details.df:
        yield Text(f"The test of Kendall's W: {kendalls_test(kendall)}.", brief=True)
    rows = [*_rows_beside(result), *error_rows(result.measurement, result.scores.unit_style)]
    if rows and not result.is_withheld:
        headers = ["Beside it", "Estimate", interval_heading(lead), "Meaning"]
        if not any(row[2] for row in rows):
            del headers[2]
            rows = [[*row[:2], row[3]] for row in rows]
        yield Table("", headers, rows, brief=True, words=[len(headers) - 1])
    reported = [lead] if lead.name in ICC_FORMS else [*result.coefficients.values()]
    if result.if_ordered and result.if_ordered.icc is not None:
        reported = [lead, result.if_ordered.icc]
    if allowance := " ".join(what_intervals_allow_for(reported)):
        yield Text(allowance, brief=True, style="aside")
    titles = {name: estimate.title for name, estimate in result.coefficients.items()}
    yield from threshold_sentences(result.checks, titles)


def observed_agreement_ci(result: Summary) -> tuple[float, float] | None:
    """Returns the interval of the exact matches. Under weights, percent agreement is not that."""
    percent = result.coefficients.get("percent")
    return percent.ci if percent is not None and percent.weights in UNWEIGHTED else None


def _rows_beside(result: Summary) -> Iterator[list[Cell]]:
    agreement = result.agreement
    ci = observed_agreement_ci(result)
    if agreement is None or result.data.measured:
        return
    what_matches = (
        "items get the same label" if result.data.is_pair else "pairs of ratings match exactly"
    )
    observed = [share(agreement.pairs), interval(ci, ".1%") if ci else ""]
    yield ["Observed agreement", *observed, f"of {what_matches}"]
    if agreement.within_one is not None:
        step = step_in_words(agreement)
        yield ["Adjacent agreement", share(agreement.within_one), "", f"are at most {step} apart"]
    qwk = rotating_qwk(result)
    if qwk is not None and qwk is not result.lead:
        yield ["QWK", *value_cells(qwk), "Fleiss' kappa with quadratic weights"]
    randolph = result.coefficients.get("randolph")
    if randolph is not None and randolph is not result.lead:
        weights = weights_in_words(randolph.weights)
        name = randolph.title if weights else name_with_synonym(randolph, result.data)
        meaning = ""
        if not randolph.reason:
            meaning = k_in_words(result.data)
            if weights or result.if_ordered:
                meaning += f"; {weights or 'labels as only names'}"
        yield [name, *value_cells(randolph), meaning]


def two_categories(result: Summary) -> Iterator[Block]:
    figures = result.two_categories
    if figures is None:
        return
    rows: list[list[Cell]] = []
    names = result.data.categories
    quoted = {name: repr(short) for name, short in shortened(names, 40).items()}
    yes, no = (quoted[name] for name in sorted(names, key=lambda name: name != figures.positive))
    specific = [
        (f"{kind} agreement", agreement.category, agreement.estimate, agreement.ci)
        for kind, agreement in (
            ("Positive", figures.positive_agreement),
            ("Negative", figures.negative_agreement),
        )
        if agreement is not None
    ] or [
        (f"Agreement on {quoted[name]}", name, row.specific_agreement, row.specific_agreement_ci)
        for name, row in (result.by_category or {}).items()
    ]
    for title, category, value, ci in specific:
        meaning = f"if one rater says {quoted[category]}, another does too"
        rows.append([title, share(value), interval(ci, ".1%"), meaning])
    prevalence = Figure(figures.prevalence_index)
    rows.append(["Prevalence index", prevalence, "", f"the share of {yes} minus that of {no}"])
    if figures.bias_index is not None:
        meaning = f"the first rater's share of {yes} minus the second's"
        rows.append(["Bias index", Figure(figures.bias_index), "", meaning])
    brief = figures.positive is not None or result.data.is_pair
    headers = ["Measure", "Estimate", interval_heading(result.lead), "Meaning"]
    yield Table("", headers, rows, brief=brief, words=[3])
    if figures.positive is None:
        yield Text(
            "If one label is the positive finding, the first two are positive and negative "
            "agreement.",
            brief=brief,
            style="aside",
            advice=f"Name it with {option('positive')}.",
        )
