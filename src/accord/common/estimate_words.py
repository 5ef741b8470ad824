"""How a coefficient is put into words, in any report."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from accord.common.result_parts import Agreement, Data, Observed
from accord.data.coefficients import ICC_FORMS, UNWEIGHTED
from accord.data.estimate import Estimate
from accord.documents.blocks import Cell, Figure, Headline, Text, interval, joined, level_of, share

CHANCE_MODELS = {
    "percent": "nothing",
    "randolph": "every label, equally often",
    "fleiss": "labels as often as all raters use them",
    "scott": "labels as often as both raters use them",
    "cohen": "labels as often as each rater uses them",
    "conger": "labels as often as each rater uses them",
    "light": "as Cohen's kappa does, for each pair",
    "gwet": "a random label, on unclear items only",
    "krippendorff": "any two ratings from the whole study",
}
ICC_MODELS = {
    "icc1": "one-way random, single rater",
    "icc2": "two-way random, absolute agreement, single rater",
    "icc3": "two-way mixed, consistency, single rater",
    "icc1k": "one-way random, mean of the raters",
    "icc2k": "two-way random, absolute agreement, mean of the raters",
    "icc3k": "two-way mixed, consistency, mean of the raters",
}
SAMPLING = {
    "new items, the same raters": "the sampling of items, with these same raters",
    "new clusters, the same raters": "the sampling of whole clusters, with these same raters",
    "new raters, the same items": "the sampling of raters, on these same items",
    "new items and new raters": "the sampling of both items and raters",
    "new clusters and new raters": "the sampling of both clusters and raters",
}
SAME_TO_TWO_DECIMALS = 0.005


def interval_heading(estimate: Estimate) -> str:
    return f"{level_of(estimate.confidence_level)} interval"


def name_with_synonym(estimate: Estimate, data: Data) -> str:
    """The full title; Randolph's kappa also gets the name that clinical papers know it by."""
    if estimate.name != "randolph" or estimate.weights not in UNWEIGHTED:
        return estimate.full_title
    return f"{estimate.title} ({'PABAK' if data.category_count == 2 else 'Brennan-Prediger'})"


def step_in_words(agreement: Agreement) -> str:
    return "one step" if agreement.step == 1 else f"{agreement.step:g}"


def k_in_words(data: Data) -> str:
    origin = "declared" if data.categories_declared else "seen in the data"
    return f"K = {data.category_count:,}, {origin}"


def headline(estimate: Estimate, data: Data | None) -> Headline:
    """A pooled figure has no `data`, since each variable has its own K."""
    name = name_with_synonym(estimate, data) if data else estimate.title
    if data and estimate.name == "randolph" and not estimate.reason:
        name += f" with K = {data.category_count:,}"
    level = level_of(estimate.confidence_level)
    return Headline(name, Figure(estimate), interval(estimate.ci), level)


def value_cells(estimate: Estimate) -> list[Cell]:
    """The estimate and its interval. One that was not even tried is withheld, not undefined."""
    if not estimate.reason:
        return [Figure(estimate), interval(estimate.ci)]
    was_tried = Figure(estimate.expected).number is not None or estimate.details.pairs_skipped
    return ["undefined" if was_tried or estimate.name in ICC_FORMS else "withheld", ""]


def observed_share(agreement: Agreement | Observed | None) -> Figure:
    return share(agreement.pairs if agreement else None)


def _coincide(one: Estimate, other: Estimate) -> bool:
    if one.reason or other.reason or "percent" in (one.name, other.name):
        return False
    ends = zip(one.ci or (0, 0), other.ci or (0, 0), strict=True)
    is_same_value = str(Figure(one)) == str(Figure(other))
    return is_same_value and all(abs(a - b) < SAME_TO_TWO_DECIMALS for a, b in ends)


def distinct_coefficients(
    rounds: Sequence[Mapping[str, Estimate]], always: Container[str]
) -> dict[str, list[str]]:
    """Each coefficient's name, with the later ones that only repeat its figures in every round.

    Those named in `always` are never taken for a repeat.
    """
    kept: dict[str, list[str]] = {}
    for name in rounds[0]:
        alike = (first for first in kept if all(_coincide(r[first], r[name]) for r in rounds))
        if name not in always and (first := next(alike, None)):
            kept[first].append(name)
        else:
            kept[name] = []
    return kept


def duplicates_line(first: Estimate, duplicates: Iterable[Estimate]) -> str:
    titles = [each.title for each in duplicates]
    verb = "come" if len(titles) > 1 else "comes"
    return f"{joined(titles)} {verb} to the same as {first.title} here, to three decimals."


def what_intervals_allow_for(estimates: Iterable[Estimate]) -> Iterator[str]:
    """What the intervals allow for."""
    kinds, undefined = defaultdict(list), 0
    for each in estimates:
        undefined = max(undefined, each.inference.undefined_resamples or 0)
        if each.ci:
            kinds[each.inference.method, str(each.inference.covers)].append(each.title)
    for (method, covers), titles in kinds.items():
        which = "Intervals" if len(kinds) == 1 else f"The intervals of {joined(titles)}"
        yield f"{which} allow for {SAMPLING.get(covers, covers)}. Method: {method}."
    if undefined:
        yield f"Up to {undefined:,} resamples were undefined, and were left out."


def why_missing(estimates: Iterable[Estimate]) -> Iterator[Text]:
    """Why a coefficient or its interval is missing; once for all that share the reason."""
    titles = defaultdict(list)
    for each in estimates:
        if each.reason:
            titles["value", each.reason, each.advice].append(each.title)
        elif each.inference.reason:
            titles["interval", each.inference.reason, each.inference.advice].append(each.title)
    for (what, reason, advice), named in titles.items():
        yield Text(
            f"No {what} for {joined(named)}. {reason}", brief=True, style="aside", advice=advice
        )
