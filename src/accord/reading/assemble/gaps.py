"""Which spellings mean 'not rated', and which might."""

import re
from collections.abc import Collection, Mapping

from accord.data.errors import DoubtfulLabelError, InputError, Offer, counted, quote
from accord.data.reading import Variable
from accord.data.scale import fold, number_of, tidy, values_of
from accord.data.text import join_list

MISSING = frozenset({"", "na", "nan", "null", "#n/a", ".", "<na>", "#null!"})
_MISSING_AMONG_NUMBERS = frozenset({"n/a", "n.a", "-", "--", "\u2013", "\u2014", "?"})
_FORMULA_ERRORS = frozenset({"#value!", "#ref!", "#div/0!", "#name?", "#num!", "#spill!"})
# The usual numbers for a missing answer: 9, 99, 97, 98, 77, 88, longer ones, and their negatives.
MISSING_CODES = frozenset(
    sign * float(code)
    for length in range(1, 10)
    for code in (
        "9" * length,
        *("9" * length + end for end in "78"),
        *(d + d * length for d in "78"),
    )
    for sign in (1, -1)
)
_GRADE = re.compile(r"[<>≤≥]=? ?\d+|\d+[a-e+]|\d+ ?- ?\d+")  # 2a, 4+, >5 and 1-2 are no slips
_MOST_STRAY_MARKS = 3
_LONG_SCALE = 20  # so many different numbers are measurements rather than grades
_MOST_LISTED_CATEGORIES = 60
_NUMBERS_PER_STRAY_MARK = 4  # a longer scale may have more stray marks


class LabelError(InputError):
    """A fault in one spelling. Whoever knows where that stands adds the place."""

    def __init__(
        self, spelling: str, fault: str, hint: str = "", *, may_be_gap: bool = True, meant: str = ""
    ):
        super().__init__(f"The label {quote(tidy(spelling))} {fault}", hint)
        self.spelling, self.fault, self.may_be_gap = spelling, fault, may_be_gap
        self.meant = meant  # the declared category for which it may be a typo

    def at(
        self, place: str, used: Mapping[str, int] | None = None, variable: Variable | None = None
    ) -> InputError:
        label = tidy(self.spelling)
        cause = f"The label {quote(label)} ({place}) {self.fault}"
        if not self.may_be_gap:
            return InputError(cause, self.hint)
        used, variable = used or {}, variable or Variable()
        cells = sum(count for text, count in used.items() if fold(text) == fold(label))
        gap = "It means not rated"
        if cells:
            gap += f", which leaves out {counted(cells, 'cell')}"
        offers = [Offer(f"{gap}.", {"missing": [label]})]
        gaps = MISSING | _MISSING_AMONG_NUMBERS | set(map(fold, (*variable.missing, label)))
        seen = {fold(text): tidy(text) for text in used if fold(text) not in gaps}.values()
        others = variable.categories or sorted(seen, key=lambda x: (number_of(x) or 0, fold(x)))
        if 0 < len(others) <= _MOST_LISTED_CATEGORIES and variable.multi_label is None:
            options: dict[str, object] = {"categories": [*others, label]}
            if len(others) >= _LONG_SCALE and values_of([*others, label]):
                options["weights"] = "quadratic"
            offers.append(Offer("It is an answer.", options))
        question = f"Is {quote(label)} an answer, or does it mean 'not rated'?"
        if self.meant and cells and variable.multi_label is None:
            offers.insert(0, respelling(label, self.meant, cells))
            question = f"Is {quote(label)} a typo?"
        error = DoubtfulLabelError(cause, offers, question=question, hint=self.hint)
        error.label, error.place = label, place
        return error


def respelling(typo: str, meant: str, cells: int) -> Offer:
    says = f"Use {quote(meant)} for it, in {counted(cells, 'cell')}."
    return Offer(says, {"merge": [f"{join_list([typo])}={meant}"]})


def means_missing(folded: str) -> bool:
    return folded in MISSING or folded in _MISSING_AMONG_NUMBERS


def take_gaps(
    groups: dict[str, list[str]],
    missing: set[str],
    offered: Mapping[str, list[int]],
    codes: Mapping[str, float],
) -> list[str]:
    """Remove and give the spellings of 'not rated'; refuse those that may be.

    `codes` gives the number behind each value label, where the source has them.
    """
    undeclared = [key for key in groups if key not in offered]
    gaps = [
        text for key in undeclared if key in missing or key in MISSING for text in groups.pop(key)
    ]
    doubtful = _MISSING_AMONG_NUMBERS | _FORMULA_ERRORS | {"none"}
    doubtful -= {"-"} if "+" in groups else set()
    answers = list(offered) or [key for key in groups if key not in doubtful]
    words = [key for key in answers if number_of(key) is None]
    if not offered and not codes and _are_stray_marks(words, len(answers) - len(words)):
        raise LabelError(groups[words[0]][0], "stands among numbers.", "or correct the cell.")
    numeric = bool(answers) and not words
    for key in sorted(doubtful.intersection(undeclared, groups)):
        if numeric and key in _MISSING_AMONG_NUMBERS:
            gaps += groups.pop(key)
        elif key != "none" or numeric:
            raise LabelError(groups[key][0], "could be an answer, or could mean 'not rated'.")
    if not any(offered.values()) and (numeric or codes):
        values = {key: codes.get(key, number_of(key)) for key in groups if key not in offered}
        _refuse_missing_codes(values, groups)
    return gaps


def _are_stray_marks(words: Collection[str], numbers: int) -> bool:
    most_words = min(numbers, max(_MOST_STRAY_MARKS, numbers // _NUMBERS_PER_STRAY_MARK))
    are_few = numbers > 1 and 0 < len(words) <= most_words
    are_answers = set(words) in ({"yes", "no"}, {"y", "n"})  # which one rater wrote as 1 and 0
    are_grades = numbers < _LONG_SCALE and all(map(_GRADE.fullmatch, words))
    return are_few and not are_answers and not are_grades


def _refuse_missing_codes(
    values: Mapping[str, float | None], groups: Mapping[str, list[str]]
) -> None:
    numbers = {key: value for key, value in values.items() if value is not None}
    codes = MISSING_CODES | ({-1} if len(numbers) > _LONG_SCALE else set())
    suspects = {key: value for key, value in numbers.items() if value in codes}
    others = [value for key, value in numbers.items() if key not in suspects]
    if not others:
        return
    low, high = min(others), max(others)
    for key, value in sorted(suspects.items(), key=lambda suspect: abs(suspect[1])):
        if max(value - high, low - value) >= max(high - low, 2):
            raise LabelError(
                groups[key][0],
                f"lies far from the other numbers ({low:g} to {high:g}), "
                "so it is probably a code for 'not rated'.",
            )
        low, high = min(low, value), max(high, value)
