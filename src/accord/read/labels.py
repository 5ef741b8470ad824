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
from accord.model.options import Options, text_of
from accord.model.receipt import Note, Receipt
from accord.model.scale import OCCURRENCE_MARKS, Scale, fold, number_of, tidy, values_of
from accord.read.gaps import (
    MISSING,
    LabelError,
    take_gaps,
)
from accord.read.typos import likely_typos

# Ends each member of a set that arrives as a list, so that an empty set is not a blank.
SET_MARK = "\x1f"
EMPTY_SET = "(none)"
NESTED = "(nested data)"  # stands for a cell that holds a structure

_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]*[1-9]0*")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Levels:
    """An order that the source itself gives its labels."""

    names: tuple[str, ...]
    # An ordered categorical lists what was on offer; value labels may also name unused codes.
    codes: tuple[float, ...] | None = None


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


def read_labels(
    spellings: Sequence[str], totals: Sequence[int], options: Options, levels: Levels | None = None
) -> Labels:
    used = {text: total for text, total in zip(spellings, totals, strict=True) if total}
    if NESTED in used:
        fault = "is a structure, not a label or a list of labels."
        raise LabelError(NESTED, fault, "flatten it, or leave its column out.", ask=False)
    if options.multi_label is not None or any(SET_MARK in text for text in used):
        scale, category, labels = _read_sets(used, options)
    elif options.icc_only and len(used) > 1000 and not options.categories and levels is None:
        category, labels = _read_measurements(used, options)
        scale = labels.scale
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
    codes = (
        dict(zip(map(fold, levels.names), levels.codes, strict=True))
        if levels and levels.codes
        else {}
    )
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
    gaps = take_gaps(groups, missing, offered, codes)
    if by_value:
        _refuse_thousands([text for texts in groups.values() for text in texts])
    notes: tuple[Note, ...] = ()
    if scale is None:
        scale, category = _seen_scale(groups, used, codes)
        if scale.values is None or levels is not None:
            notes = likely_typos(scale, category, used)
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


def _refuse_thousands(texts: list[str]) -> None:
    commas = [text for text in texts if "," in text]
    if commas and all(_THOUSANDS.fullmatch(text.strip()) for text in commas):
        fault = "has a comma that could mark thousands or decimals."
        raise LabelError(commas[0], fault, "save numbers with a decimal point only.", ask=False)


def _seen_scale(
    groups: Mapping[str, list[str]], used: Mapping[str, int], codes: Mapping[str, float]
) -> tuple[Scale, dict[str, int]]:
    names = {key: _commonest(key, texts, used) for key, texts in groups.items()}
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


def _read_measurements(used: Mapping[str, int], options: Options) -> tuple[dict[str, int], Labels]:
    """Plain decimals need no cleaning, so only the rest and the two ends go through the rules."""
    plain = {text: float(text) for text in used if _DECIMAL.fullmatch(text)}
    missing = {number_of(token) for token in options.missing}
    plain = {text: value for text, value in plain.items() if value not in missing}
    ends = [pick(plain, key=plain.__getitem__) for pick in (min, max)] if plain else []
    rest = {text: used[text] for text in (*used.keys() - plain.keys(), *ends)}
    category, labels = _read_single(rest, options, None)
    if labels.scale.values is None:
        return _read_single(used, options, None)
    plain |= {text: labels.scale.values[place] for text, place in category.items()}
    values, codes = np.unique(list(plain.values()), return_inverse=True)
    scale = Scale(tuple(map(text_of, values.tolist())), False, True, tuple(values.tolist()))
    return dict(zip(plain, codes.tolist(), strict=True)), labels._replace(scale=scale)


def _read_sets(used: Mapping[str, int], options: Options) -> tuple[Scale, dict[str, int], Labels]:
    """Each distinct set is a category; its members are cleaned as single labels are."""
    parts = {
        text: text.split(SET_MARK)[:-1]
        if SET_MARK in text
        else text.split(options.multi_label or SET_MARK)
        for text in used
    }
    whole_gaps = MISSING | {fold(token) for token in options.missing}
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
