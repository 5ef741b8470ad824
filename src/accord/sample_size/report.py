"""A study's planned size, as a report."""

from collections.abc import Iterator

from accord.agreement.report.if_ordered import IF_NAMES, IF_ORDERED, what_ordered_means
from accord.common.sections import assumptions_section, changes_as_facts
from accord.data.coefficients import full_title_of
from accord.data.errors import counted
from accord.documents.blocks import (
    Block,
    Document,
    Facts,
    Figure,
    Headline,
    Section,
    Text,
    count,
    document,
    interval,
    level_of,
)
from accord.sample_size.result import PlanReport


def describe_plan(result: PlanReport) -> Document:
    blocks = [*_raters(result), *_items(result, "Items needed")]
    if (ordered := result.if_ordered) and ordered.pilot:
        blocks = [
            *_items(result, f"{IF_NAMES}, items needed"),
            *_items(ordered, f"{IF_ORDERED}, items needed"),
            what_ordered_means(ordered.pilot.categories),
        ]
    if changes := changes_as_facts(result.notes):
        blocks.append(Facts(changes, brief=True))
    sections = [Section("Result", blocks), assumptions_section(result.notes)]
    return document("Study plan", sections, result.notes)


def _value(result: PlanReport) -> str:
    return f"{Figure(result.estimate)} for {full_title_of(result.coefficient, result.weights)}"


def _raters(result: PlanReport) -> Iterator[Block]:
    if result.raters is None:
        return
    text = (
        f"At a value of {_value(result)}, the mean of {counted(result.raters, 'score')} for each "
        f"item has a reliability of at least {result.target:g}."
    )
    if result.pilot:
        cautious = result.raters_at_lower_end
        text += " At the lower end of the pilot's interval, "
        text += f"it takes {cautious:,}." if cautious else "no number would be enough."
    yield Headline("Raters needed for each item", count(result.raters))
    yield Text(text, brief=True)


def _items(result: PlanReport, title: str) -> Iterator[Block]:
    if result.items is None:
        return
    clusters = f" in about {result.clusters:,} clusters" if result.clusters else ""
    as_assumed = ", each by as many raters as were assumed," if result.raters is not None else ""
    yield Headline(title, count(result.items))
    yield Text(
        f"Rate {result.items:,} items{clusters}{as_assumed} for a "
        f"{level_of(result.confidence_level)} "
        f"interval of full width {result.width:g}. At a value of {_value(result)}, it would run "
        f"from about {interval(result.ci)}.",
        brief=True,
    )
