"""Rough agreement. It may prompt a question, but never chooses the answer, and is not reported."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from accord.data.matrices import nonzeros, tally
from accord.data.ratings import Ratings
from accord.data.scale import number_of
from accord.data.scores import numbers_of
from accord.reading.formats.table import SAMPLE_ROWS
from accord.reading.guess.columns import Column
from accord.reading.guess.thresholds import (
    A_FEW,
    CLEAR_ERRORS,
    MOST_LEVELS,
    NEAR_RATIO,
    NEARLY_ALL,
    OUTLIER_RATIO,
)


class Agreement(NamedTuple):
    value: float  # 0 by chance, and 1 at best
    pairs: float

    @property
    def error(self) -> float:
        return 1 / math.sqrt(max(self.pairs, 1))

    @property
    def is_clear(self) -> bool:
        return self.value > CLEAR_ERRORS * self.error

    @property
    def is_above_chance(self) -> bool:
        """Among very many pairs, even a misreading's sliver of agreement would be clear."""
        return self.is_clear and self.value > A_FEW

    def exceeds(self, other: "Agreement") -> bool:
        return self.value - other.value > CLEAR_ERRORS * math.hypot(self.error, other.error)

    def is_apart_from(self, usual: "Agreement") -> bool:
        """Whether it is nearer to chance than to what is usual, which must be more than chance."""
        bound = min(OUTLIER_RATIO * usual.value + self.error, NEAR_RATIO * usual.value)
        return self.value < bound and usual.value > usual.error and self.pairs > 0


def agreement(pairs: Iterable[tuple[str, str]], *, by_matches: bool = False) -> Agreement:
    """Cohen's kappa, averaged with Spearman's correlation if both sides hold numbers.

    Numbers with many levels get the correlation alone, since few of them match exactly.
    """
    table = {pair: count for pair, count in Counter(pairs).items() if pair[0] and pair[1]}
    sides: list[Counter[str]] = [Counter(), Counter()]
    for (first, second), count in table.items():
        sides[0][first] += count
        sides[1][second] += count
    if (total := sides[0].total()) < 2:
        return Agreement(0, 0)
    chance = sum(count * sides[1][label] for label, count in sides[0].items()) / total**2
    observed = sum(count for pair, count in table.items() if pair[0] == pair[1]) / total
    kappa = (observed - chance) / (1 - chance) if chance < 1 else 0
    ranks = [] if by_matches else [_centred_ranks(side) for side in sides]
    if by_matches or not all(ranks):
        return Agreement(kappa, total)
    first_rank, second_rank = np.array([[ranks[n].get(p[n], 0) for p in table] for n in (0, 1)])
    weight = np.array(list(table.values()))
    spread = math.sqrt((weight @ first_rank**2) * (weight @ second_rank**2))
    correlation = float(weight @ (first_rank * second_rank) / spread) if spread else 0
    are_levels = max(map(len, sides)) <= min(MOST_LEVELS, total / 2)
    return Agreement((kappa + correlation) / 2 if are_levels else correlation, total)


def _centred_ranks(counts: Counter[str]) -> dict[str, float]:
    numbers = sorted((value, key) for key in counts if (value := number_of(key)) is not None)
    total = sum(counts[key] for _, key in numbers)
    if total <= NEARLY_ALL * counts.total():
        return {}  # too many of the labels are words
    ranks, below = {}, -total / 2
    for _, key in numbers:
        ranks[key] = below + counts[key] / 2
        below += counts[key]
    return ranks


def between(first: Column, second: Column) -> Agreement:
    if second not in first.agreement_with:
        first.agreement_with[second] = agreement(zip(first.keys, second.keys, strict=True))
    return Agreement(*first.agreement_with[second])


def mean_of(figures: Iterable[Agreement]) -> Agreement:
    """Returns the mean, weighted by pairs. All come from the same rows, so its error stays."""
    known = [figure for figure in figures if figure.pairs]
    if not known:
        return Agreement(0, 0)
    values, pairs = zip(*known, strict=True)
    return Agreement(fmean(values, pairs), fmean(pairs))


def among(columns: Sequence[Column]) -> Agreement:
    return mean_of(between(*pair) for pair in combinations(columns[:MOST_LEVELS], 2))


def of_neighbours(lines: Iterable[Sequence[str]]) -> Agreement:
    """The agreement of each filled cell with the next one in its row or column."""
    return agreement(pair for line in lines for pair in pairwise(filter(None, line)))


def within(groups: Column, labels: Column) -> Agreement:
    """The agreement of labels in one group. Rows are shuffled, since sorted rows would agree."""
    rows = list(zip(groups.keys, labels.keys, strict=True))
    random.Random(0).shuffle(rows)
    members = defaultdict(list)
    for group, label in rows:
        members[group].append(label)
    return of_neighbours(members.values())


def after_recoding(column: Column, raters: Sequence[Column]) -> Agreement:
    """Returns their agreement once each label is renamed to the one it most often stands beside."""
    pairs = [
        pair
        for rater in raters[:MOST_LEVELS]
        for pair in zip(column.keys, rater.keys, strict=True)
        if all(pair)
    ]
    name = dict(pair for pair, _ in reversed(Counter(pairs).most_common()))
    return agreement((name[label], theirs) for label, theirs in pairs)


def seldom_outvoted(columns: Sequence[Sequence[str]]) -> list[float]:
    """For each column, the evidence that it differs from the others' majority too seldom.

    It is minus the logarithm of a bound on the chance of that, or 0 unless the others differ
    several times as often.
    """
    dissents, votes = np.zeros(len(columns)), np.zeros(len(columns))
    for row, count in Counter(zip(*columns, strict=True)).items():
        filled = list(filter(None, row))
        # Only a label that half of a row's raters gave can be the majority of all but one.
        for top in {label for label in filled if 2 * filled.count(label) >= len(filled)}:
            for place, label in enumerate(row):
                if label and filled.count(top) - (label == top) > max(1, (len(filled) - 1) / 2):
                    votes[place] += count
                    dissents[place] += count * (label != top)
    evidence = []
    for dissented, asked in zip(dissents, votes, strict=True):
        seen, expected = dissented / max(dissents.sum(), 1), asked / max(votes.sum(), 1)
        is_seldom = seen * (1 - expected) <= (1 - NEARLY_ALL) * (1 - seen) * expected
        shares = ((seen, expected), (1 - seen, 1 - expected)) if is_seldom else ()
        evidence.append(dissents.sum() * sum(p * math.log(p / q) for p, q in shares if p and q))
    return evidence


def of_ratings(ratings: Ratings) -> Agreement:
    """Returns a counted study's agreement by matches, or by nearness of numbers if that is more."""
    chosen = np.arange(0, len(ratings.rows), len(ratings.rows) // (5 * SAMPLE_ROWS) + 1)
    row, code, count = nonzeros(ratings.rows.take(chosen).counts(len(ratings.scale)))
    frequency, size = ratings.frequency[chosen], tally(row, count, len(chosen))
    if not (pairs := float(frequency @ (size * (size - 1)))):
        return Agreement(0, 0)
    mass = frequency[row] * count * (size[row] - 1) / pairs
    chance = float((tally(code, mass, len(ratings.scale)) ** 2).sum())
    if chance > 1 - 1e-12:
        return Agreement(1, 0)
    value = float(frequency[row] @ (count * (count - 1)) / pairs - chance) / (1 - chance)
    if ratings.scale.values is not None:
        numbers = numbers_of(ratings.scale)[code]
        numbers = numbers - mass @ numbers
        sums, squares = (tally(row, count * numbers**power, len(chosen)) for power in (1, 2))
        if variance := mass @ numbers**2:
            value = max(value, float(frequency @ (sums**2 - squares) / pairs / variance))
    else:
        pairs *= max(1, 1 / chance - 1)  # with more labels, chance varies less
    return Agreement(round(value, 9), pairs / 2)
