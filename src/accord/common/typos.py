"""Whether a merge only mends a spelling, or joins categories that raters chose between."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence

from accord.data.matrices import tally
from accord.data.ratings import Ratings
from accord.data.scale import find, fold
from accord.data.scores import Scores
from accord.reading.assemble.labels import typos_among

UsesOf = Callable[[str], Counter[str]]  # a label's uses before any merge, by rater

_SHORTEST_WORD = 3  # letters; shorter ones are codes, as in "type a" and "type b"
_NUMERAL = re.compile(r"[ivx]+")
_SIGNS = re.compile(r"[\d+<>≤≥±]|-$")  # which tell grades apart, as in "B+" and "stage 2"


def typos_mended(members: Sequence[str], name: str, uses_of: UsesOf) -> list[str]:
    """Return the labels that are merged into `name`, if all are misspellings of it; else none."""
    typos = [member for member in members if fold(member) != fold(name)]
    are_typos = all(_is_misspelt(typo, name) and _is_a_slip(typo, name, uses_of) for typo in typos)
    return typos if are_typos else []


def _is_misspelt(typo: str, meant: str) -> bool:
    """Whether they are one edit apart, and that edit does not usually make another category."""
    typo, meant = fold(typo), fold(meant)
    are_close = typos_among([typo, meant], [1, sys.maxsize])  # however often each was used
    if not are_close or _SIGNS.findall(typo) != _SIGNS.findall(meant):
        return False
    typed, right = set(re.findall(r"\w+", typo)), set(re.findall(r"\w+", meant))
    is_code = any(len(word) < _SHORTEST_WORD or _NUMERAL.fullmatch(word) for word in right - typed)
    is_negated = any(f"a{word}" in typed ^ right for word in typed ^ right)  # as "atypical" is
    return not (is_code or is_negated)


def _is_a_slip(typo: str, meant: str, uses_of: UsesOf) -> bool:
    """Whether it is rare beside the label that was meant, or one rater's way to spell that."""
    of_typo, of_meant = uses_of(typo), uses_of(meant)
    typed, right = of_typo.total(), of_meant.total()
    is_rare = typed == 1 < right or (0, 1) in typos_among([typo, meant], [typed, right])
    is_a_habit = len(of_typo) == 1 and of_typo.keys().isdisjoint(of_meant)
    return bool(typed and right) and (is_rare or is_a_habit)


def uses_in(as_read: Sequence[Ratings], label: str) -> Counter[str]:
    """Return how often each rater gave the label. Unnamed raters are all the one blank name."""
    uses = Counter[str]()
    for ratings in as_read:
        scale = ratings.scale
        if isinstance(scale, Scores) or (code := find(label, scale.categories)) is None:
            continue
        if ratings.patterns is None or ratings.raters is None:
            uses[""] += int(ratings.totals[code])
            continue
        entries = ratings.patterns.entries
        weights = ratings.frequency[entries.row] * (entries.code == code)
        by_rater = tally(entries.rater, weights, len(ratings.raters))
        uses.update(dict(zip(ratings.raters, map(int, by_rater), strict=True)))
    return +uses
