"""The ways in which a study is not as its protocol, or the worksheet, needs it."""

from collections.abc import Iterator
from typing import NamedTuple

from accord.data.coefficients import title_of
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.terms import Design, Plan, Terms
from accord.options.values import Options

PROTOCOL_TEXT_STAYS = Note(
    "protocol-not-anonymized",
    "The protocol is sealed, so its text was not anonymized. Check it for names before sharing.",
)


class Condition(NamedTuple):
    code: str
    message: str
    analyze: str | None = None  # the options with which `analyze` handles it, if it does


def design_stops(design: Design, plan: Plan) -> Iterator[Condition]:
    if design.ordered_categories:
        weights = "" if plan.weights else "--weights linear"
        yield Condition("ordered-categories", "The categories are ordered.", weights)
    if not design.independent_units:
        yield Condition(
            "clustered-units", "The units are repeated or clustered.", "--cluster COLUMN"
        )
    if not design.independent_observers:
        yield Condition("dependent-observers", "The observers were not independent.")
    if design.adjudicated:
        yield Condition("adjudicated", "The ratings are an adjudicated consensus.")
    if design.quotas and not design.quota_justification.strip():
        yield Condition("quotas", "Quotas were used, with no written justification.")
    if design.inference_needed:
        yield Condition(
            "inference-needed", "The decision needs inference: an interval or a test.", ""
        )
    if plan.primary != "randolph":
        yield Condition(
            "other-primary", f"The primary coefficient is {title_of(plan.primary)}.", ""
        )


def departures(terms: Terms, ratings: Ratings, options: Options) -> list[Note]:
    """Return the notes of an analysis under this protocol, where the worksheet would stop."""
    notes = [PROTOCOL_TEXT_STAYS] if options.report.anonymize else []
    for stop in design_stops(terms.design, terms.plan):
        if stop.analyze is None:
            message = f"The protocol says: {stop.message}"
            notes.append(Note(stop.code, message, method=stop.message))
    off_plan = int(ratings.frequency @ (ratings.rows.size != terms.ratings_per_unit))
    if ratings.item_count != terms.units or off_plan:
        message = (
            f"The protocol plans {terms.units:,} units with {terms.ratings_per_unit} ratings each. "
            f"{ratings.item_count:,} were rated, {off_plan:,} of them another number of times."
        )
        notes.append(Note("units-differ", message, method=f"{message} [Why.]"))
    if not terms.design.independent_units and options.design.cluster is None:
        message = "The protocol says that units are dependent, and the intervals ignore that."
        advice = f"Name the clusters with {option('cluster')}."
        notes.append(Note("clusters-ignored", message, advice, method=message))
    return notes
