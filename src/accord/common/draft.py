"""The sentences of a paper's draft, and the works that they cite."""

from collections.abc import Iterable, Iterator, Sequence

from accord.common.estimate_words import ICC_MODELS, SAMPLING, kendalls_test
from accord.common.references import REFERENCES, sources_of
from accord.common.result_parts import Data
from accord.common.sections import ratings_per_item
from accord.data.coefficients import ICC_FORMS, UNWEIGHTED, known_as, title_of, weights_in_words
from accord.data.errors import counted
from accord.data.estimate import Estimate
from accord.data.version import __version__
from accord.documents.blocks import (
    FOR_YOUR_PAPER,
    Block,
    Bullets,
    Figure,
    Section,
    Table,
    Text,
    interval,
    level_of,
    share,
    some,
)
from accord.options.values import Options

BLANKS = (
    "Items were [population, setting, and how they were sampled]. Raters were [background, and how "
    "they were chosen], trained by [training], and rated [independently or not; blinding to each "
    "other, to other information and to any model's suggestions]."
)
_IN_ADVANCE = "[whether it was chosen in advance]"
_ABOUT = (
    "A draft, laid out after the GRRAS guidelines (Kottner et al., 2011). Fill in the parts in "
    "square brackets, which the data cannot tell."
)
_IN_THE_MARGINS = (
    "counted only towards the labels' frequencies, and not at all in Cohen's kappa, Scott's pi or "
    "Krippendorff's alpha"
)
_MOST_CATEGORIES_NAMED = 12
_MOST_CATEGORIES_WITH_SHARES = 12


class Draft:
    """Collects the works that its sentences cite, for the list at the end."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def cite(self, *sources: str, before: str = "") -> str:
        """Returns the citation in brackets, after a space, and remembers it for the list."""
        self._cited.update(sources)
        inside = "; ".join(filter(None, [before, *sorted(sources)]))
        return f" ({inside})" if inside else ""

    def coefficient(self, name: str, weights: str, data: Data) -> str:
        """Returns its name as the methods give it, with its weights and its sources."""
        sources = sources_of(name, weights)
        title = title_of(name, weights)
        if name in ICC_FORMS:
            return title + self.cite(*sources, before=ICC_MODELS[name])
        if name == "randolph":
            if data.category_count == 2 and weights in UNWEIGHTED:
                cited = self.cite(*sources, "Byrt et al., 1993", before="PABAK")
            else:
                cited = self.cite(*sources)
            categories_in_words = f"K = {data.category_count:,} categories"
            words = " and ".join(filter(None, [weights_in_words(weights), categories_in_words]))
            return f"{title.replace('kappa', 'free-marginal kappa')}{cited} with {words}"
        if known_as(name, weights) == "QWK":
            return f"the quadratic weighted kappa{self.cite(*sources, before='QWK')}" + (
                ", in Fleiss' form for any number of raters" if name == "fleiss" else ""
            )
        words = weights_in_words(weights)
        named = title + self.cite(*sources, before=known_as(name, weights))
        return f"{named} with {words}" if words else named

    def intervals(self, estimates: Iterable[Estimate]) -> Iterator[str]:
        kinds = {
            (estimate.inference.method, estimate.inference.covers): estimate
            for estimate in estimates
            if estimate.ci
        }
        for (method, covers), example in kinds.items():
            which = "confidence intervals"
            if len(kinds) > 1:
                which += f" for {example.title}"
            level = level_of(example.confidence_level)
            yield (
                f"The {level} {which} use {self._method(str(method))}, "
                f"and allow for {SAMPLING.get(str(covers), covers)}."
            )

    def _method(self, method: str) -> str:
        if method == "plus-four":
            return (
                f"linearised standard errors{self.cite('Gwet, 2014')} with accord's own extension "
                f"of the plus-four method{self.cite('Agresti & Coull, 1998')}"
            )
        if method == "wald":
            return f"linearised standard errors{self.cite('Gwet, 2014')} and the t distribution"
        if method.partition(",")[0] == "F":  # what follows says how it was widened
            return f"the F distribution{self.cite('Shrout & Fleiss, 1979')}{method[1:]}"
        if "bootstrap" in method:
            self.cite("Efron & Tibshirani, 1993")
            return f"Efron and Tibshirani's (1993) {method}"
        return f"the {method}"

    def section(self, methods: Iterable[str], results: Iterable[str], *tables: Table) -> Section:
        blocks: list[Block] = [
            Text(_ABOUT, style="aside"),
            Text(
                " ".join(["Methods.", *methods, f"Analyses used accord {__version__}."]),
                style="draft",
            ),
            Text(" ".join(["Results.", *results]), style="draft"),
            *(table._replace(is_for_paper=True) for table in tables if table.rows),
        ]
        # Only now are all citations known, since the sentences may come from generators.
        if cited := sorted((REFERENCES[key] for key in self._cited), key=str.casefold):
            blocks.append(Bullets(cited))
        return Section(FOR_YOUR_PAPER, blocks)


def how_chosen(is_under_protocol: bool = False) -> str:
    """Returns the end of a sentence that names the primary coefficient."""
    return ", as fixed in a frozen protocol" if is_under_protocol else f" {_IN_ADVANCE}"


def in_clusters(clusters: int | None) -> str:
    return f" in {counted(clusters, 'cluster')} [what a cluster is]" if clusters else ""


def by_raters(raters: int | None) -> str:
    return f" by {counted(raters, 'rater')}" if raters else ""


def share_rated_twice(twice: int, all_items: int, most_ratings: int) -> str:
    how_often = "twice" if most_ratings == 2 else "twice or more"
    return f"{twice:,} of {all_items:,} items ({share(twice / all_items)}) were rated {how_often}"


def sample(data: Data, options: Options) -> str:
    """Returns the sample in words. Its items are those with two ratings or more."""
    singles = data.single_rating_items
    are_kept = options.estimation.single_ratings == "margins"
    items = counted(data.items - singles if are_kept else data.items, "item")
    items += in_clusters(data.clusters)
    low, high = data.ratings_per_item
    if data.occasions:
        whom = by_raters(data.raters)
        phrase = f"{items}, each rated again{whom}, on up to {data.occasions:,} occasions"
    elif data.raters == high and (low == high or high == 2):
        phrase = f"{items}, each rated by the same {data.raters:,} raters"
    else:
        per_item = f"up to {high:,}" if are_kept and singles else ratings_per_item(data)
        raters = f", from {data.raters:,} raters in all" if data.raters else ""
        phrase = f"{items}, with {per_item} ratings each{raters}"
    if singles and not options.estimation.complete_items:
        fate = _IN_THE_MARGINS if are_kept else "left out"
        others, verb = ("other", "was") if singles == 1 else (f"other {singles:,}", "were")
        twice = data.items - singles * are_kept
        phrase += (
            f"; {share_rated_twice(twice, twice + singles, high)}, and the {others} had "
            f"only one rating and {verb} {fate}"
        )
    return phrase


def categories(data: Data, declared_when: str = "[before or after rating]") -> str:
    listed = f"{counted(data.category_count, 'category', 'categories')}"
    listed += f" ({some(data.categories, _MOST_CATEGORIES_NAMED)})"
    if data.categories_declared:
        return f"The scale had {listed}, declared {declared_when}."
    return f"The ratings fell into {listed} [whether others were on offer]."


def category_shares(data: Data) -> Iterator[str]:
    if data.category_count <= _MOST_CATEGORIES_WITH_SHARES and not data.measured:
        shares = (
            f"{name!r} {share(total / data.ratings)}"
            for name, total in data.category_totals.items()
        )
        yield f"The {data.ratings:,} ratings were: {'; '.join(shares)}."


def with_interval(value: Figure, ci: Sequence[float] | None, level: float) -> str:
    style = value.style.lstrip("+")
    return f"{value} ({level_of(level)} CI {interval(ci, style)})" if ci else str(value)


def in_a_paper(estimate: Estimate) -> str:
    """Returns its title, or the name that papers know it by."""
    return "QWK" if known_as(estimate.name, estimate.weights) == "QWK" else estimate.title


def value_of(estimate: Estimate) -> str:
    return with_interval(Figure(estimate), estimate.ci, estimate.confidence_level)


def range_of(estimates: Sequence[tuple[str, Estimate]]) -> str:
    """Returns "ran from … to …", or of one "was …". They are named, and come lowest first."""
    lowest, highest = (
        f"{value_of(estimate)} for {name!r}" for name, estimate in (estimates[0], estimates[-1])
    )
    return f"ran from {lowest} to {highest}" if len(estimates) > 1 else f"was {lowest}"


def result_sentence(estimate: Estimate) -> str:
    if estimate.reason:
        return f"{in_a_paper(estimate)} could not be computed [why: {estimate.reason}]."
    details = estimate.details
    also = ""
    if details.range and (details.pairs_used or 0) > 1:
        also = f", the mean of {details.pairs_used:,} pair kappas from {interval(details.range)}"
    if details.averaged:
        also = f", for the mean of {details.averaged:.3g} scores"
    if details.df:
        also = f", corrected for ties, with {kendalls_test(estimate)}"
    return f"{in_a_paper(estimate)} was {value_of(estimate)}{also}."
