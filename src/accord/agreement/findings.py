"""The few things in a result that a reader should not miss, in plain sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence

from accord.agreement.fields import Summary
from accord.agreement.rows import Confusion, Pair, PairWithTable, RaterStanding
from accord.data.errors import counted, quote
from accord.data.estimate import Estimate
from accord.data.receipt import Note
from accord.scores.findings import score_findings

_NOTABLE_GAP = 0.1  # between the free-marginal and the fixed-marginal kappa
_MOST_RATERS_NAMED = 3
_ONLY_PAIR = 1 - 1e-9  # where just two labels are used, no others can be confused
_SIGNIFICANCE = 0.05  # the usual level
_NOTABLE_EXCESS = 0.05  # of all disagreements, beyond the share that chance gives two labels


def findings(result: Summary) -> Iterator[Note]:
    data = result.data
    yield from score_findings(result.scores)
    if data.measured:
        return
    yield from _chance_models(result)
    yield from _raters(result.standings, result.coefficients.get("fleiss"))
    if data.is_pair:
        yield from _shift(result.pairs_on_labels)
    if data.category_count > 2 and data.ratings > data.category_count * 2:
        yield from _confusions(result.confusions or [])


def _chance_models(result: Summary) -> Iterator[Note]:
    randolph = result.coefficients.get("randolph")
    fleiss = result.coefficients.get("fleiss")
    if randolph is None or fleiss is None or not abs(randolph - fleiss) >= _NOTABLE_GAP:
        return
    totals = result.data.category_totals
    commonest = max(totals, key=totals.__getitem__)
    yield Note(
        "chance-models-differ",
        f"Randolph's kappa ({randolph:.2f}) and Fleiss' ({fleiss:.2f}) part ways because "
        f"the categories are used unevenly: {quote(commonest)} takes "
        f"{totals[commonest] / result.data.ratings:.0%} of the ratings. Randolph's chance "
        f"agreement ({randolph.expected:.2f}) treats all categories as equally likely; Fleiss' "
        f"({fleiss.expected:.2f}) follows their totals. Neither model is the true one.",
    )


def _raters(raters: Mapping[str, RaterStanding], fleiss: Estimate | None) -> Iterator[Note]:
    """One sentence for each of the few raters who stand out most surely."""

    def leaning_strength(name: str) -> float:
        row = raters[name]
        return (row.others_share - row.own_share) * math.sqrt(row.items)

    apart = [name for name, row in raters.items() if row.stands_apart]
    apart.sort(key=lambda name: (raters[name].ci or (0, 1))[1])
    leaning = sorted(
        (name for name, row in raters.items() if row.leans_clearly), key=leaning_strength
    )
    named = dict.fromkeys(
        [*apart[:_MOST_RATERS_NAMED], *leaning[: _MOST_RATERS_NAMED - bool(apart)]]
    )
    for name in named:
        row = raters[name]
        clauses = []
        if row.stands_apart:
            without = ""
            if fleiss is not None and not fleiss.reason and row.fleiss_without is not None:
                without = f"; without them {fleiss.title} is {row.fleiss_without:z.3f}"
            clauses.append(
                f"agrees less than others on the same {row.items:,} items "
                f"(kappa {row.kappa:z.3f} against the rest{without})"
            )
        if row.leans_clearly:
            clauses.append(
                f"leans to {quote(str(row.leans_to))} ({row.own_share:.0%} of their ratings, "
                f"{row.others_share:.0%} of the others' on the same items)"
            )
        code = "rater-apart" if row.stands_apart else "rater-leans"
        yield Note(code, f"{quote(name)} {', and '.join(clauses)}.")
    if unnamed := len({*apart, *leaning}) - len(named):
        yield Note(
            "more-raters",
            f"The table by rater marks {counted(unnamed, 'more rater')} for a leaning or for "
            "lower agreement.",
        )


def _shift(pairs: Sequence[Pair]) -> Iterator[Note]:
    for pair in pairs:
        if not isinstance(pair, PairWithTable):
            continue
        shift = pair.shift
        if shift and pair.shift_p is not None and pair.shift_p < _SIGNIFICANCE:
            first, second = map(quote, pair.raters)
            yield Note(
                "pair-shift",
                f"The disagreements have a direction (Stuart-Maxwell p = {pair.shift_p:.2g}): "
                f"{first} says {quote(shift.first)} where {second} says {quote(shift.second)} "
                f"on {shift.items:,} items, and the reverse on {shift.reverse:,}.",
            )


def _confusions(confusions: Sequence[Confusion]) -> Iterator[Note]:
    if not confusions or confusions[0].share_by_chance > _ONLY_PAIR:
        return
    # Common labels meet most often anyway, so the pair most in excess of that is named too.
    excess = max(confusions, key=lambda row: row.share - row.share_by_chance)
    named = [("Most confused", confusions[0])]
    if excess is not confusions[0] and excess.share - excess.share_by_chance > _NOTABLE_EXCESS:
        named.append(("Also confused", excess))
    for opening, row in named:
        first, second = map(quote, row.categories)
        examples = f"; see {', '.join(map(quote, row.examples))}" if row.examples else ""
        yield Note(
            "confusion",
            f"{opening}: {first} and {second}, in {row.share:.0%} of the disagreements "
            f"(their totals alone would give {row.share_by_chance:.0%}){examples}.",
        )
