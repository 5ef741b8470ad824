"""Turns the few distinct spellings in the cells into categories and gaps."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from accord.model import limits
from accord.model.errors import (
    AmbiguityError,
    InputError,
    LimitError,
    OptionError,
    Question,
    listing,
    quote,
)
from accord.model.matrices import Array, code_type
from accord.model.options import Options
from accord.model.receipt import Note, Receipt
from accord.model.scale import OCCURRENCE_MARKS, Scale, fold, number_of, tidy, values_of

# Ends each member of a set that arrives as a list, so that an empty set is not a blank.
SET_MARK = "\x1f"
EMPTY_SET = "(none)"
NESTED = "(nested data)"  # stands for a cell that holds a structure

_MISSING = frozenset({"", "na", "nan", "null", "#n/a", ".", "<na>", "#null!"})
_MISSING_AMONG_NUMBERS = frozenset({"n/a", "n.a", "-", "--", "\u2013", "\u2014", "?"})
_FORMULA_ERRORS = frozenset({"#value!", "#ref!", "#div/0!", "#name?", "#num!"})
_MISSING_CODE = re.compile(r"-?(9+|9+[78]|88+|77+)")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Levels:
    """An order that the source itself gives its labels."""

    names: tuple[str, ...]
    # An ordered categorical lists what was on offer; value labels may also name unused codes.
    codes: tuple[float, ...] | None = None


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
    gaps = _MISSING | _MISSING_AMONG_NUMBERS | set(map(fold, options.missing))
    names = {fold(text): tidy(text) for text in seen[: limits.CATEGORIES] if fold(text) not in gaps}
    ordered = sorted(names.values(), key=lambda name: (number_of(name) or 0, fold(name)))
    others = [name for name in options.categories or ordered if fold(name) != fold(label)]
    return (*others, tidy(label))


class Labels(NamedTuple):
    scale: Scale
    code: Array  # for each spelling, its category; -1 for a gap or an unused spelling
    joined: tuple[tuple[str, tuple[str, ...]], ...] = ()
    gaps: tuple[tuple[str, int], ...] = ()
    notes: tuple[Note, ...] = ()

    def added_to(self, receipt: Receipt) -> Receipt:
        if not (self.joined or self.gaps or self.notes):
            return receipt
        return replace(receipt, joined=self.joined, gaps=self.gaps).noting(*self.notes)


def means_missing(folded: str) -> bool:
    return folded in _MISSING or folded in _MISSING_AMONG_NUMBERS


def read_labels(
    spellings: Sequence[str], totals: Sequence[int], options: Options, levels: Levels | None = None
) -> Labels:
    used = {text: total for text, total in zip(spellings, totals, strict=True) if total}
    if NESTED in used:
        fault = "is a structure, not a label or a list of labels."
        raise LabelError(NESTED, fault, "flatten it, or leave its column out.", ask=False)
    if options.multi_label is not None or any(SET_MARK in text for text in used):
        scale, category, labels = _read_sets(used, options)
    else:
        category, labels = _read_single(used, options, levels)
        scale = labels.scale
    if not options.icc_only:
        check_category_limit(len(scale))
    code = np.array([category.get(text, -1) for text in spellings], dtype=code_type(len(scale)))
    return labels._replace(scale=scale, code=code)


def check_category_limit(count: int) -> None:
    if count > limits.CATEGORIES:
        raise LimitError(
            f"There are more than {limits.CATEGORIES:,} different labels, which is the limit.",
            "if a column holds ids or free text, name the others with --raters or --label. "
            "Measurements take --coefficient icc, which has no such limit.",
        )


def refuse_measurements(scale: Scale, ratings: int, options: Options) -> None:
    if scale.values is None or scale.declared or len(scale) < 8:
        return
    if options.weights is not None or options.numeric:
        return
    fractional = any(value % 1 for value in scale.values)
    mostly_distinct = 2 * len(scale) > ratings and (fractional or len(scale) > 12)
    if mostly_distinct or (fractional and len(scale) > 200):
        raise AmbiguityError(
            f"The {ratings:,} ratings hold {len(scale):,} different numbers, so they look like "
            "measurements. As labels, a near miss would count as full disagreement.",
            "use --weights quadratic or --coefficient icc; if they are codes, --weights nominal.",
            Question("weights", "Are these measurements or codes?", ("quadratic", "nominal")),
        )


def declared_scale(categories: Sequence[str]) -> Scale:
    names = tuple(map(tidy, categories))
    if not names or "" in names:
        raise OptionError("--categories holds an empty name.", "write them as A,B,C.")
    if len(set(names)) < len(names):
        twice = next(name for place, name in enumerate(names) if name in names[:place])
        raise OptionError(f"--categories names {quote(twice)} twice.")
    check_category_limit(len(names))
    return Scale(names, declared=True, ordered=True, values=values_of(names))


def _key(text: str, by_value: bool) -> str:
    key = fold(text)
    if by_value and (value := number_of(key)) is not None:
        return repr(value + 0.0).removesuffix(".0")
    return key


def _read_single(
    used: Mapping[str, int], options: Options, levels: Levels | None
) -> tuple[dict[str, int], Labels]:
    by_value = options.numeric
    missing = {_key(token, by_value) for token in options.missing}
    declared = options.categories
    if declared is None and levels is not None and levels.codes is None:
        declared = tuple(name for name in levels.names if _key(name, by_value) not in missing)
    groups: dict[str, list[str]] = defaultdict(list)
    for text in used:
        groups[_key(text, by_value)].append(text)
    scale = None if declared is None else declared_scale(declared)
    offered: dict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(scale.categories if scale else ()):
        offered[_key(name, by_value)].append(place)
    if both := missing & offered.keys():
        raise OptionError(f"{listing(both)} is given to both --categories and --missing.")
    if options.tallies and scale is None:
        is_marked = any(OCCURRENCE_MARKS.get(key) for key in groups)
        answers = {"9", *(OCCURRENCE_MARKS if is_marked else ())} - missing
        offered = {key: [] for key in answers}
    gaps = _take_gaps(groups, missing, offered, levels)
    if by_value:
        _refuse_thousands([text for texts in groups.values() for text in texts])
    notes: tuple[Note, ...] = ()
    if scale is None:
        scale, category = _seen_scale(groups, used, levels)
        if scale.values is None or levels is not None:
            notes = _likely_typos(scale, category, used)
    else:
        category = {
            text: _declared_place(text, offered.get(key, []), scale)
            for key, texts in groups.items()
            for text in texts
        }
    joined: dict[str, list[str]] = defaultdict(list)
    for text, place in category.items():
        joined[scale.categories[place]].append(text)
    return category, Labels(
        scale,
        np.zeros(0),
        tuple((name, tuple(sorted(texts))) for name, texts in joined.items() if len(texts) > 1),
        tuple(sorted((text, int(used[text])) for text in gaps)),
        notes,
    )


def _take_gaps(
    groups: dict[str, list[str]],
    missing: set[str],
    offered: Mapping[str, list[int]],
    levels: Levels | None,
) -> list[str]:
    """Remove and give the spellings of 'not rated'; refuse those that may be."""
    undeclared = [key for key in groups if key not in offered]
    gaps = [
        text for key in undeclared if key in missing or key in _MISSING for text in groups.pop(key)
    ]
    doubtful = _MISSING_AMONG_NUMBERS | _FORMULA_ERRORS | {"none"}
    answers = list(offered) or [key for key in groups if key not in doubtful]
    numeric = bool(answers) and all(number_of(key) is not None for key in answers)
    for key in sorted(doubtful.intersection(undeclared, groups)):
        if numeric and key in _MISSING_AMONG_NUMBERS:
            gaps += groups.pop(key)
        elif key != "none" or numeric:
            raise _answer_or_gap(groups[key][0], "could be an answer, or could mean 'not rated'.")
    if not any(offered.values()) and (numeric or levels is not None):
        codes = (
            dict(zip(map(fold, levels.names), levels.codes or (), strict=True)) if levels else {}
        )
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


def _refuse_thousands(texts: list[str]) -> None:
    commas = [text for text in texts if "," in text]
    if commas and all(_THOUSANDS.fullmatch(text.strip()) for text in commas):
        fault = "has a comma that could mark thousands or decimals."
        raise LabelError(commas[0], fault, "save numbers with a decimal point only.", ask=False)


def _seen_scale(
    groups: Mapping[str, list[str]], used: Mapping[str, int], levels: Levels | None
) -> tuple[Scale, dict[str, int]]:
    names = {key: _commonest(key, texts, used) for key, texts in groups.items()}
    codes = dict(zip(map(fold, levels.names), levels.codes or (), strict=True)) if levels else {}
    value = {key: codes[key] if key in codes else number_of(key) for key in groups}
    keys = sorted(groups, key=lambda key: (value[key] is None, value[key] or 0, key))
    values = tuple(number for key in keys if (number := value[key]) is not None)
    ordered = len(values) == len(keys)
    scale = Scale(tuple(names[key] for key in keys), False, ordered, values if ordered else None)
    return scale, {text: place for place, key in enumerate(keys) for text in groups[key]}


def _commonest(key: str, texts: list[str], used: Mapping[str, int]) -> str:
    if "\n" in texts[0].strip() and re.search(r"[,;\t]", texts[0]):
        fault = "runs over several lines, so a quotation mark is probably out of place."
        raise LabelError(texts[0], fault, "remove the stray quotation mark.", ask=False)
    if number_of(key) is not None:
        return key
    return tidy(min(texts, key=lambda text: (-used[text], tidy(text))))


def _declared_place(text: str, places: list[int], scale: Scale) -> int:
    exact = [place for place in places if scale.categories[place] == tidy(text)]
    if len(exact or places) == 1:
        return (exact or places)[0]
    folded = {fold(name): name for name in scale.categories}
    close = get_close_matches(fold(text), folded, 1, 0.7)
    raise LabelError(
        text,
        f"is not one of the declared categories ({listing(scale.categories)})."
        + (f" Did you mean {quote(folded[close[0]])}?" if close else ""),
        "correct the cell, add the label to --categories, "
        "or give it to --missing if it means 'not rated'.",
    )


def _likely_typos(
    scale: Scale, category: Mapping[str, int], used: Mapping[str, int]
) -> tuple[Note, ...]:
    """Rare labels one slip of the hand away from a common one."""
    totals = [0] * len(scale)
    for text, place in category.items():
        totals[place] += used[text]
    # Two words are one edit apart only if dropping at most one letter from each makes them equal.
    commonest: dict[str, int] = {}
    notes = []
    for place in sorted(range(len(scale)), key=lambda each: -totals[each]):
        name = scale.categories[place]
        word = name.casefold()
        if not 2 <= len(word) <= 60:
            continue
        stems = [word, *(word[:n] + word[n + 1 :] for n, c in enumerate(word) if not c.isdigit())]
        near = [commonest.setdefault(stem, place) for stem in stems if len(stem) > 1]
        best = max(near, key=totals.__getitem__)
        if totals[best] >= 5 * totals[place] and len(word + scale.categories[best]) > 4:
            message = (
                f"{quote(name)} ({totals[place]:,}) may be a typo for "
                f"{quote(scale.categories[best])} ({totals[best]:,}). They were kept apart; "
                "correct the cells, or join them with --merge."
            )
            notes.append(Note("possible-typo", message))
    return tuple(notes[:5])


def _read_sets(used: Mapping[str, int], options: Options) -> tuple[Scale, dict[str, int], Labels]:
    """Each distinct set is a category; its members are cleaned as single labels are."""
    parts = {
        text: text.split(SET_MARK)[:-1]
        if SET_MARK in text
        else text.split(options.multi_label or SET_MARK)
        for text in used
    }
    whole_gaps = _MISSING | {fold(token) for token in options.missing}
    declared = {fold(name) for name in options.categories or ()}
    gaps = {text for text in used if SET_MARK not in text and fold(text) in whole_gaps - declared}
    members: dict[str, int] = defaultdict(int)
    for text in used.keys() - gaps:
        for member in parts[text]:
            members[member] += used[text]
    place, labels = _read_single(dict(sorted(members.items())), options, None)
    sets = {
        text: tuple(sorted({place[member] for member in parts[text] if member in place}))
        for text in used.keys() - gaps
    }
    gaps |= {text for text, chosen in sets.items() if not chosen and text != SET_MARK}
    distinct = sorted({chosen for text, chosen in sets.items() if text not in gaps})
    named = [[labels.scale.categories[member] for member in chosen] for chosen in distinct]
    names = tuple((options.multi_label or "|").join(each) or EMPTY_SET for each in named)
    if len(set(names)) < len(names):
        raise InputError("Two different sets of labels are written alike.", "use --multi-label.")
    order = {chosen: number for number, chosen in enumerate(distinct)}
    category = {text: order[chosen] for text, chosen in sets.items() if text not in gaps}
    found = labels._replace(gaps=tuple(sorted((text, int(used[text])) for text in gaps)))
    return Scale(names, sets=tuple(map(frozenset, named))), category, found


def set_text(members: Sequence[str]) -> str:
    return "".join(member + SET_MARK for member in members) or SET_MARK
