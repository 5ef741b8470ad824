"""Columns that share the raters' labels, and may still be no raters. They prompt a question."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from accord.reading.guess import agreement, headings
from accord.reading.guess.agreement import Agreement
from accord.reading.guess.columns import Column, linked, shares_with_the_rest
from accord.reading.guess.thresholds import (
    FAIR_EVIDENCE,
    FEWEST_TO_SINGLE_OUT,
    LARGEST_PANEL,
    MANY_ROWS,
    MOST_COMPARED,
    MOST_LEVELS,
    NEAR_RATIO,
    NEARLY_ALL,
    SHARED,
    STRONG_ERRORS,
    STRONG_EVIDENCE,
    WEAK_EVIDENCE,
)

_FEWEST_RUNS = 3  # of adjacent columns, for their pattern to count as evidence
ByPair = dict[frozenset[Column], Agreement]


def outsiders(raters: list[Column], series: set[Column]) -> dict[Column, str]:
    """Those that may be no raters, and why. The `series` is headed as `Rater 1` and `Rater 2` are.

    Names need not look alike, so an unlike name only lowers the evidence that is needed.
    """
    odd = [column for column in raters if column not in series and column.kind != "model"]
    are_named = any(column.heading for column in series)
    if not are_named and (on_another_scale := list(_never_matching(raters))):
        return dict.fromkeys(on_another_scale, "matches them no more than by chance")
    if len(series.intersection(raters)) > 1:
        is_panel = len(raters) <= LARGEST_PANEL or len(odd) < len(series)
        return dict.fromkeys(odd if is_panel else (), "is not named as they are")
    if not 2 < len(raters) <= MOST_COMPARED or raters[0].filled < FEWEST_TO_SINGLE_OUT:
        return {}
    by_pair, shared = _by_pair(raters), shares_with_the_rest(raters)
    unlike = {raters[n] for n in headings.odd_one_out([column.heading for column in raters])}
    with_own_labels = [c for c in raters if shared[c] < NEARLY_ALL and not c.has_varied_numbers]
    doubts = {}
    for column in raters:
        inside, across = _inside_and_across({column}, by_pair)
        is_strong = inside.value - across.value > STRONG_ERRORS * across.error
        if with_own_labels == [column] and across < inside:
            doubts[column] = "often has labels that they lack"
        elif across.is_apart_from(inside) and (is_strong or column in unlike):
            doubts[column] = "hardly agrees with them"
    evidence = agreement.seldom_outvoted([column.keys for column in raters])
    for column, strength in zip(raters, evidence, strict=True):
        is_at_an_end = column in (raters[0], raters[-1])  # where a consensus is written
        needed = WEAK_EVIDENCE if column in unlike else STRONG_EVIDENCE
        needed = min(needed, FAIR_EVIDENCE) if is_at_an_end else needed
        if strength >= needed and (column in unlike or strength == max(evidence)):
            doubts[column] = "hardly ever differs from their majority, as a consensus would"
    return dict(list(doubts.items())[: len(raters) - 2])


def _never_matching(raters: list[Column]) -> Iterator[Column]:
    """Yields any column of numbers that may rise with the grades, but is on another scale."""
    if not 2 < len(raters) <= LARGEST_PANEL or not all(column.numbers for column in raters):
        return
    matches = {
        (a, b): agreement.agreement(zip(a.keys, b.keys, strict=True), by_matches=True)
        for a, b in combinations(raters, 2)
    }
    for column in raters:
        best = max(figure for pair, figure in matches.items() if column in pair)
        usual = agreement.mean_of(f for pair, f in matches.items() if column not in pair)
        if best.value <= 0 and usual.value > STRONG_ERRORS * usual.error:
            yield column


def _by_pair(raters: Sequence[Column]) -> ByPair:
    return {frozenset(pair): agreement.between(*pair) for pair in combinations(raters, 2)}


def _inside_and_across(part: set[Column], by_pair: ByPair) -> tuple[Agreement, Agreement]:
    """The agreement within this part and within the rest, and that between the two."""
    across = {pair for pair in by_pair if len(pair & part) == 1}
    inside = agreement.mean_of(figure for pair, figure in by_pair.items() if pair not in across)
    return inside, agreement.mean_of(figure for pair, figure in by_pair.items() if pair in across)


def groups_apart(raters: list[Column]) -> list[list[Column]]:
    """Groups that agree only among themselves, as different variables would; or none."""
    if not 3 < len(raters) <= MOST_COMPARED:
        return []
    by_pair = _by_pair(raters)
    best = {c: max(figure.value for pair, figure in by_pair.items() if c in pair) for c in raters}

    def are_close(first: Column, second: Column) -> bool:
        return by_pair[frozenset((first, second))].value >= NEAR_RATIO * max(
            best[first], best[second]
        )

    groups = [group for group in linked(raters, are_close) if group[1:]]
    for group in groups if groups[1:] else ():
        inside, across = _inside_and_across(set(group), by_pair)
        if across.is_apart_from(inside) and inside.exceeds(across):
            return groups
    # In a small study chance links such groups, but adjacent runs of columns still show.
    for run in (n for n in range(2, len(raters) // _FEWEST_RUNS + 1) if len(raters) % n == 0):
        runs = [raters[start : start + run] for start in range(0, len(raters), run)]
        within = {frozenset(pair) for adjacent in runs for pair in combinations(adjacent, 2)}
        inside = agreement.mean_of(by_pair[pair] for pair in within)
        across = agreement.mean_of(figure for pair, figure in by_pair.items() if pair not in within)
        if inside.is_clear and across.is_apart_from(inside):
            return runs
    return []


def follows(column: Column, raters: list[Column], is_plain: bool) -> bool:
    """Whether a column outside the raters' block, or named as no rater is, agrees with them."""
    is_alike = column.share_in({label for rater in raters for label in rater.labels}) > SHARED
    if column.filled < MANY_ROWS and not is_alike:
        return False
    if is_alike or (is_plain and len(column.numbers) > MOST_LEVELS):
        figure = agreement.mean_of(agreement.between(column, c) for c in raters[:LARGEST_PANEL])
    elif is_plain and 1 < len(column.labels) <= max(len(rater.labels) for rater in raters) + 1:
        figure = agreement.after_recoding(column, raters)
    else:
        return False
    return figure.value > max(NEAR_RATIO * agreement.among(raters).value, figure.error)
