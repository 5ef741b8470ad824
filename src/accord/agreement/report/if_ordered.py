"""The words for a result whose labels may be ordered, in which two figures lead."""

from collections.abc import Iterator, Sequence

from accord.agreement.fields import IfOrdered
from accord.common.draft import Draft, value_of
from accord.common.estimate_words import headline, why_missing
from accord.common.result_parts import Data
from accord.data.estimate import Estimate
from accord.data.messages import option
from accord.documents.blocks import Block, Text, shortened

IF_NAMES = "If the labels are only names"
IF_ORDERED = "If they are ordered"
IF_SCORES = "If they are evenly spaced scores"
SAY_THE_SCALE = f"Say which it is with {option('scale')}: nominal, ordinal or interval."
STATE_THE_SCALE = "[State which the scale is, and keep only its figure.]"
_MOST_GRADES_NAMED = 7


def order_in_words(order: Sequence[str]) -> str:
    grades = list(shortened(order, 30).values())
    if len(grades) > _MOST_GRADES_NAMED:
        grades = [*grades[:2], "…", grades[-1]]
    return " < ".join(grades)


def conditional_leads(lead: Estimate, if_ordered: IfOrdered, data: Data) -> Iterator[Block]:
    """Yields each figure as a headline that begins with its condition."""
    leads = {IF_NAMES: lead, IF_ORDERED: if_ordered.lead}
    if if_ordered.icc is not None:
        leads[IF_SCORES] = if_ordered.icc
    for condition, estimate in leads.items():
        line = headline(estimate, data)
        yield line._replace(name=f"{condition}, {line.name}")
    yield what_ordered_means(if_ordered.order)
    yield from why_missing(leads.values())


def what_ordered_means(order: Sequence[str]) -> Text:
    return Text(
        f"No scale was declared, and the ratings cannot tell it. Ordered means "
        f"{order_in_words(order)}, so that a near miss earns part credit.",
        brief=True,
        advice=SAY_THE_SCALE,
    )


def conditional_methods(
    draft: Draft, lead: Estimate, if_ordered: IfOrdered, data: Data
) -> Iterator[str]:
    def named(estimate: Estimate) -> str:
        return draft.coefficient(estimate.name, estimate.weights, data)

    sentence = (
        f"Taking the labels as unordered, we computed {named(lead)}; taking them as ordered "
        f"({order_in_words(if_ordered.order)}), {named(if_ordered.lead)}"
    )
    if if_ordered.icc is not None:
        sentence += f"; and taking them as evenly spaced scores, {named(if_ordered.icc)}"
    yield f"{sentence}. {STATE_THE_SCALE}"


def conditional_results(lead: Estimate, if_ordered: IfOrdered) -> Iterator[str]:
    leads = {
        "unordered labels": lead,
        "ordered grades": if_ordered.lead,
        "evenly spaced scores": if_ordered.icc,
    }
    for kind, estimate in leads.items():
        if estimate is not None and estimate.reason:
            yield f"For {kind}, {estimate.title} could not be computed [why: {estimate.reason}]."
        elif estimate is not None:
            yield f"For {kind}, {estimate.title} was {value_of(estimate)}."
