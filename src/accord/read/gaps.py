"""Which spellings mean 'not rated', and which might."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from accord.model import limits
from accord.model.errors import (
    AmbiguityError,
    Question,
    quote,
)
from accord.model.options import Options
from accord.model.scale import fold, number_of, tidy

MISSING = frozenset({"", "na", "nan", "null", "#n/a", ".", "<na>", "#null!"})
_MISSING_AMONG_NUMBERS = frozenset({"n/a", "n.a", "-", "--", "\u2013", "\u2014", "?"})
_FORMULA_ERRORS = frozenset({"#value!", "#ref!", "#div/0!", "#name?", "#num!"})
_MISSING_CODE = re.compile(r"-?(9+|9+[78]|88+|77+)")


class LabelError(AmbiguityError):
    """A fault in one spelling. Whoever knows where that stands adds the place."""

    def __init__(self, spelling: str, fault: str, hint: str, ask: bool = True) -> None:
        label = tidy(spelling)
        prompt = f"Is {quote(label)} an answer, or does it mean 'not rated'?"
        question = Question("missing", prompt, label=label) if ask else None
        super().__init__(f"The label {quote(label)} {fault}", hint, question)
        self.spelling, self.fault = spelling, fault

    def at(self, place: str, if_an_answer: tuple[str, ...] = ()) -> AmbiguityError:
        cause = f"The label {quote(tidy(self.spelling))} ({place}) {self.fault}"
        question = self.question and replace(self.question, choices=if_an_answer)
        return AmbiguityError(cause, self.hint, question)


def categories_with(label: str, seen: Sequence[str], options: Options) -> tuple[str, ...]:
    """The categories to declare, if this doubtful label is an answer."""
    gaps = MISSING | _MISSING_AMONG_NUMBERS | set(map(fold, options.missing))
    names = {fold(text): tidy(text) for text in seen[: limits.CATEGORIES] if fold(text) not in gaps}
    ordered = sorted(names.values(), key=lambda name: (number_of(name) or 0, fold(name)))
    others = [name for name in options.categories or ordered if fold(name) != fold(label)]
    return (*others, tidy(label))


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
    answers = list(offered) or [key for key in groups if key not in doubtful]
    numeric = bool(answers) and all(number_of(key) is not None for key in answers)
    for key in sorted(doubtful.intersection(undeclared, groups)):
        if numeric and key in _MISSING_AMONG_NUMBERS:
            gaps += groups.pop(key)
        elif key != "none" or numeric:
            raise _answer_or_gap(groups[key][0], "could be an answer, or could mean 'not rated'.")
    if not any(offered.values()) and (numeric or codes):
        values = {key: codes.get(key, number_of(key)) for key in groups if key not in offered}
        _refuse_missing_codes(values, groups)
    return gaps


def _answer_or_gap(text: str, fault: str) -> LabelError:
    return LabelError(
        text,
        fault,
        f"if it means 'not rated', add --missing={quote(tidy(text))}; "
        "if it is an answer, list it with the others in --categories.",
    )


def _refuse_missing_codes(
    values: Mapping[str, float | None], groups: Mapping[str, list[str]]
) -> None:
    known = {key: value for key, value in values.items() if value is not None}
    suspects = {
        key: value
        for key, value in known.items()
        if value.is_integer() and _MISSING_CODE.fullmatch(f"{value:.0f}")
    }
    others = [value for key, value in known.items() if key not in suspects]
    if not others:
        return
    low, high = min(others), max(others)
    for key, value in sorted(suspects.items(), key=lambda suspect: abs(suspect[1])):
        if max(value - high, low - value) >= max(high - low, 2):
            raise _answer_or_gap(
                groups[key][0],
                f"lies far from the other numbers ({low:g} to {high:g}), "
                "so it is probably a code for 'not rated'.",
            )
        low, high = min(low, value), max(high, value)
