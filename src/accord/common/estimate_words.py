"""How a coefficient is put into words, in any report."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from accord.common.result_parts import Agreement, Data, Observed
from accord.data.coefficients import OF_SCORES, UNWEIGHTED
from accord.data.estimate import Estimate
from accord.documents.blocks import (
    Cell,
    Figure,
    Headline,
    Text,
    interval,
    joined,
    level_of,
    probability,
    share,
)
from accord.options.values import Options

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
    "kendall": "each rater's ranks in a random order",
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
    return _heading_at(estimate.confidence_level)


def interval_heading_under(options: Options) -> str:
    """The same heading, for a table of figures that are not `Estimate`s."""
    return _heading_at(options.estimation.confidence_level)


def _heading_at(confidence_level: float) -> str:
    return f"{level_of(confidence_level)} interval"


def name_with_synonym(estimate: Estimate, data: Data) -> str:
    """The full title; Randolph's kappa also gets the name that clinical papers know it by."""
    if estimate.name != "randolph" or estimate.weights not in UNWEIGHTED:
        return estimate.full_title
    return f"{estimate.title} ({'PABAK' if data.category_count == 2 else 'Brennan-Prediger'})"


def kendalls_test(w: Estimate) -> str:
    p_value = str(probability(w.p_value))
    relation = "" if p_value.startswith("<") else "= "
    return f"χ²({w.details.df:,}) = {w.details.chi_square:,.2f}, p {relation}{p_value}"


def step_in_words(agreement: Agreement) -> str:
    return "one step" if agreement.step == 1 else f"{agreement.step:g}"


def k_in_words(data: Data) -> str:
    origin = "declared" if data.categories_declared else "seen in the data"
    return f"K = {data.category_count:,}, {origin}"


def headline(estimate: Estimate, data: Data | None) -> Headline:
    """Returns the estimate as a headline. A pooled one has no `data`: each variable has its K."""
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
    return ["undefined" if was_tried or estimate.name in OF_SCORES else "withheld", ""]


def observed_share(agreement: Agreement | Observed | None) -> Figure:
    return share(agreement.pairs if agreement else None)


def _coincide(first: Estimate, second: Estimate) -> bool:
    if first.reason or second.reason or "percent" in (first.name, second.name):
        return False
    ends = zip(first.ci or (0, 0), second.ci or (0, 0), strict=True)
    is_same_value = str(Figure(first)) == str(Figure(second))
    return is_same_value and all(
        abs(end - other_end) < SAME_TO_TWO_DECIMALS for end, other_end in ends
    )


def distinct_coefficients(
    rounds: Sequence[Mapping[str, Estimate]], always: Container[str]
) -> dict[str, list[str]]:
    """Each coefficient's name, with the later ones that only repeat its figures in every round.

    Those named in `always` are never taken for a repeat.
    """
    kept: dict[str, list[str]] = {}
    for name in rounds[0]:
        alike = (
            first
            for first in kept
            if all(_coincide(estimates[first], estimates[name]) for estimates in rounds)
        )
        if name not in always and (first := next(alike, None)):
            kept[first].append(name)
        else:
            kept[name] = []
    return kept


def duplicates_line(first: Estimate, duplicates: Iterable[Estimate]) -> str:
    titles = [duplicate.title for duplicate in duplicates]
    verb = "come" if len(titles) > 1 else "comes"
    return f"{joined(titles)} {verb} to the same as {first.title} here, to three decimals."


def what_intervals_allow_for(estimates: Iterable[Estimate]) -> Iterator[str]:
    """Yields a sentence for each kind of interval, with its method and the sampling it covers."""
    titles_by_kind = defaultdict(list)
    undefined = 0
    for estimate in estimates:
        undefined = max(undefined, estimate.inference.undefined_resamples or 0)
        if estimate.ci:
            titles_by_kind[estimate.inference.method, str(estimate.inference.covers)].append(
                estimate.title
            )
    for (method, covers), titles in titles_by_kind.items():
        which = "Intervals" if len(titles_by_kind) == 1 else f"The intervals of {joined(titles)}"
        yield f"{which} allow for {SAMPLING.get(covers, covers)}. Method: {method}."
    if undefined:
        yield f"Up to {undefined:,} resamples were undefined, and were left out."


def why_missing(estimates: Iterable[Estimate]) -> Iterator[Text]:
    """Why a coefficient or its interval is missing; once for all that share the reason."""
    titles = defaultdict(list)
    for estimate in estimates:
        if estimate.reason:
            titles["value", estimate.reason, estimate.advice].append(estimate.title)
        elif estimate.inference.reason:
            titles["interval", estimate.inference.reason, estimate.inference.advice].append(
                estimate.title
            )
    for (what, reason, advice), named in titles.items():
        yield Text(
            f"No {what} for {joined(named)}. {reason}", brief=True, style="aside", advice=advice
        )
