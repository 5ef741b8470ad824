"""The order that labels spell, if they spell one: numbers, letter grades, or a series of words.

It is never proof of an ordered scale, only the order that the labels would then have.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from accord.data.scale import Scale, fold, number_of

FEWEST_GRADES = 3  # of two labels, the order changes no coefficient
MOST_GRADES = 1001  # 0 to 100 in tenths

_NUMBER = r"[-+]?\d{1,4}(?:[.,]\d+)?"
_NUMBERED = (
    re.compile(rf"(?:(?:grade|stage|level|score|band|tier|[a-z]+-?rads) ?)?\(?({_NUMBER})(?!\d).*"),
    re.compile(rf".*\(({_NUMBER})\)"),
)

# Steps from lowest to highest, each with its synonyms.
_SERIES = (
    "none|no|nil|absent|normal < trace|minimal|very mild < slight|minor < mild < moderate "
    "< marked|major|moderately severe < severe < very severe < extreme|profound|critical",
    "none|no < very low|very weak < low|weak < medium|med|mid|middle|moderate|intermediate|average "
    "< high|strong < very high|very strong",
    "very poor|very bad|terrible|unacceptable < poor|bad < below average "
    "< fair|ok|okay|average|acceptable|adequate|satisfactory|moderate|neutral < above average "
    "< good < very good|great < excellent < outstanding|perfect",
    "never < almost never|very rarely < rarely|seldom < occasionally < sometimes "
    "< about half the time < often|frequently < very often < usually|most of the time "
    "< almost always < always",
    "not at all < a little|a little bit|slightly < somewhat < moderately "
    "< quite|quite a bit|fairly < mostly < very|very much|a lot < extremely|completely",
    "none < tiny|very small < small < medium|moderate < large|big < very large|huge",
    "none < few|little < some|partial < many|most|much < all|full|complete",
    "below basic < beginning|beginner|emerging|novice < basic < developing|approaching "
    "< intermediate < competent < proficient < advanced < exemplary|expert",
    "does not meet|below < approaches|partially meets < meets < exceeds",
    "fail < borderline < pass < credit|merit < distinction < high distinction",
    "f < e < d- < d < d+ < c- < c < c+ < b- < b < b+ < a- < a < a+|a*",
    "a1 < a2 < b1 < b2 < c1 < c2",
    "0 < i < ii < iii < iv < v < vi < vii < viii < ix < x",
    "-|0|negative < +/-|trace < + < ++ < +++ < ++++",
)
_OPPOSITES = (
    "disagree agree",
    "dissatisfied|unsatisfied satisfied",
    "unlikely likely",
    "worse better",
    "difficult|hard easy",
    "oppose support|favor|favour",
    "unimportant important",
    "irrelevant relevant",
    "unhelpful helpful",
    "incorrect|inaccurate correct|accurate",
    "unclear clear",
    "negative positive",
    "false true",
    "no|not yes",
    "absent present",
)
_STRONGLY = "strongly|very|completely|totally|extremely|definitely|highly|much"
_WEAKLY = ("mostly|moderately|probably", "somewhat|rather|fairly", "slightly|partly|partially")
_MIDDLE = "neutral|undecided|same|about the same|equivocal|neither"
# These three are coded as mere names at least as often as they are ranked.
_USUALLY_NAMES = frozenset({"negative", "neutral", "positive"})

_NO_GRADE = re.compile(
    r"(?<![a-z])(not? (assess|evaluat?|applic|done|rat|grad|scor|avail|perform|answer|respon|"
    r"known|seen|visuali|observ|record|opinion|data|sure)|un(known|able|grad|assess|evalu|scor|"
    r"rat|read|interpret)|non-?(diagnostic|assess|evalu)|(can ?not|can't|could ?not|do ?n[o']t) |"
    r"(n/a|missing|refused|indeterminate|skipped|other)$|prefer not)"
)
_CODES_FOR_NO_GRADE = frozenset({7, 8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999})
_NEGATIVE_CODES = frozenset({-1, *(-code for code in _CODES_FOR_NO_GRADE)})
_SMALLEST_LEAP = 3  # from a grade to a code, as from 5 to 8


class Order(NamedTuple):
    places: list[int]  # of the labels, from the lowest to the highest
    values: tuple[float, ...] | None = None  # in that order, where each label has its own number


def order_of(scale: Scale) -> Order | None:
    """Returns the order of its categories, if they spell one."""
    if scale.sets is not None or not 0 < len(scale) <= MOST_GRADES:
        return None
    if scale.values is not None:
        return _by_numbers(scale.values, scale.categories)
    return _spelled_order(scale.categories)


def may_be_grades(scale: Scale) -> bool:
    """Whether a reader could take these labels for an ordered scale."""
    if len(scale) < FEWEST_GRADES or order_of(scale) is None:
        return False
    return set(map(fold, scale.categories)) != _USUALLY_NAMES


def _by_numbers(numbers: Sequence[float], labels: Sequence[str]) -> Order:
    places = sorted(range(len(numbers)), key=lambda place: (numbers[place], fold(labels[place])))
    are_distinct = len(set(numbers)) == len(numbers)
    return Order(places, tuple(numbers[place] for place in places) if are_distinct else None)


def _numbers_in(labels: Sequence[str]) -> list[float] | None:
    """Returns the number in each of such labels as "1 = poor", "Grade 2" or "good (3)"."""
    for pattern in _NUMBERED:
        if all(pattern.fullmatch(fold(label)) for label in labels):
            return [number_of(pattern.sub(r"\1", fold(label))) or 0.0 for label in labels]
    return None


def _spelled_order(labels: Sequence[str]) -> Order | None:
    if numbers := _numbers_in(labels):
        return _by_numbers(numbers, labels)
    words = [re.sub(r"(?<=[a-z])[_-](?=[a-z])|^(grade|stage) ", " ", fold(x)) for x in labels]
    words = [re.sub(r"^neither .*", "neither", word.strip()) for word in words]
    if all(len(label) == 1 and label in "abcdef" for label in labels):
        return None  # letter grades are capitals
    for step_of in _steps_of_series():
        steps = [step_of.get(word, -1) for word in words]
        if -1 not in steps and len(set(steps)) == len(steps):
            return Order(sorted(range(len(steps)), key=steps.__getitem__))
    return None


@cache
def _steps_of_series() -> list[dict[str, int]]:
    """Returns each word's step, for each series."""
    all_series = [*(series.split(" < ") for series in _SERIES), *map(_two_poles, _OPPOSITES)]
    return [
        {word: step for step, synonyms in enumerate(series) for word in synonyms.split("|")}
        for series in all_series
    ]


def _two_poles(opposites: str) -> list[str]:
    """Returns such a series as from "strongly disagree" to "strongly agree"."""
    low, high = opposites.split()
    return [*_towards_the_middle(low), _MIDDLE, *reversed(list(_towards_the_middle(high)))]


def _towards_the_middle(pole: str) -> Iterator[str]:
    for adverbs in (_STRONGLY, "", *_WEAKLY):
        pairs = [(adverb, word) for adverb in adverbs.split("|") for word in pole.split("|")]
        yield "|".join(f"{a} {b}".strip() for pair in pairs for a, b in (pair, pair[::-1]))


def labels_beside_grades(scale: Scale, *, by_number_alone: bool) -> list[str]:
    """Returns the labels, such as "Not done" or a lone 9, that seem to be no step of the scale.

    `by_number_alone` also takes codes that only a leap from the other numbers gives away.
    """
    if scale.sets is not None or not FEWEST_GRADES <= len(scale) <= MOST_GRADES:
        return []
    labels = list(scale.categories)
    outside = {label for label in labels if _NO_GRADE.search(fold(label))}
    numbers = scale.values or _numbers_in(labels)
    if numbers and by_number_alone:
        codes = _codes_past_a_leap(sorted(set(numbers)))
        outside |= {label for label, number in zip(labels, numbers, strict=True) if number in codes}
    return [label for label in labels if label in outside]


def _codes_past_a_leap(numbers: Sequence[float]) -> set[float]:
    """Returns the usual codes that stand apart from a run of whole numbers from 0 or 1."""
    start = 0 if 0 in numbers else 1
    end = start
    while end + 1 in numbers:
        end += 1
    below = {number for number in numbers if number < start}
    above = {number for number in numbers if number > end}
    if start not in numbers or end - start + 1 < FEWEST_GRADES:
        return set()
    are_above_codes = above <= _CODES_FOR_NO_GRADE and min(above, default=0) - end >= _SMALLEST_LEAP
    are_below_codes = below <= _NEGATIVE_CODES and max(below, default=0) + 1 < start
    return (above if are_above_codes else set()) | (below if are_below_codes else set())
