"""Turns the few distinct spellings in the cells into categories and gaps."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from accord.data import limits
from accord.data.errors import InputError, LimitError, OptionError, listing, quote
from accord.data.matrices import Array, code_type
from accord.data.messages import command, option
from accord.data.reading import Variable
from accord.data.receipt import Note, Receipt
from accord.data.scale import (
    OCCURRENCE_MARKS,
    Scale,
    fold,
    number_of,
    seconds_of,
    tidy,
    values_of,
    without_thousands,
)
from accord.data.scores import Scores
from accord.data.text import text_of
from accord.reading.assemble.cells import Cells
from accord.reading.assemble.gaps import MISSING, LabelError, take_gaps
from accord.reading.formats.table import EMPTY_SET, NESTED, SET_MARK, Levels

TRUTH_VALUES = {"false": "0", "true": "1"}
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]*[1-9]0*")
_MANY_MEASUREMENTS = 1000  # from here on, plain decimals skip the cleaning
# One letter counts only after a space, since 2a and 3m may be codes.
_QUANTITY = re.compile(
    r"\s*(?P<number>[-+\u2212]?\d[\d.,]*)\s*(?P<unit>[%°]|°[cf]|(?<=\s)[mgsl]|[mckµ]m[²³23]?|"
    r"[kmµ]g|m[ls]|deg|sec|min|mmhg|bpm|hz|db|lbs?|pts|points)\s*",
    re.IGNORECASE,
)
_FEWEST_QUANTITIES = 8  # fewer may be the labels of a scale, such as 25%, 50% and 75%
_TOO_LONG = 40  # characters; such a text is no number with a unit
_MOST_TYPOS = 5
_TIMES_AS_COMMON = 5
_LONGEST_LABEL = 60  # characters; the work for a label grows with the square of its length
_SHORT_PAIR = 4  # characters in two labels together; codes so short are often one edit apart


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
    spellings: Sequence[str],
    totals: Sequence[int],
    variable: Variable,
    levels: Levels | None = None,
) -> Labels:
    used = {text: total for text, total in zip(spellings, totals, strict=True) if total}
    if variable.numbers == "rankings":
        return _read_rankings(spellings, used, variable)
    if nested := next((text for text in used if text.startswith(NESTED)), None):
        fault = "is a structure, not a label or a list of labels."
        hint = f"open it with {option('unnest')}. For spans or boxes, use {command('regions')}."
        raise LabelError(nested, fault, hint, may_be_gap=False)
    may_be_measured = variable.numbers in ("undeclared", "measurements")
    are_plain = not (variable.categories or levels) and variable.decimal != ","
    if variable.numbers == "as typed":
        category, labels = _read_as_typed(used)
    elif variable.multi_label is not None or any(SET_MARK in text for text in used):
        category, labels = _read_sets(used, variable)
    elif may_be_measured and are_plain and len(used) > _MANY_MEASUREMENTS:
        category, labels = _read_measurements(used, variable)
    else:
        category, labels = _read_single(used, variable, levels)
    if not may_be_measured or labels.scale.values is None:
        check_category_limit(len(labels.scale))
    codes = [category.get(text, -1) for text in spellings]
    return labels._replace(code=np.array(codes, dtype=code_type(len(labels.scale))))


def _read_rankings(spellings: Sequence[str], used: Mapping[str, int], variable: Variable) -> Labels:
    """Each ranking is a category, until it is taken apart into its pairs."""
    missing = {*MISSING, *map(fold, variable.missing)}
    names = tuple(text for text in used if fold(text) not in missing)
    place = {name: number for number, name in enumerate(names)}
    codes = np.array([place.get(text, -1) for text in spellings], dtype=code_type(len(names)))
    gaps = tuple((text.strip(), int(used[text])) for text in used if text not in place)
    return Labels(Scale(names), codes, gaps=gaps)


def _read_as_typed(used: Mapping[str, int]) -> tuple[dict[str, int], Labels]:
    names = sorted({text.strip() for text in used} - {""})
    place = {name: number for number, name in enumerate(names)}
    category = {text: place[text.strip()] for text in used if text.strip()}
    gaps = tuple((text, int(used[text])) for text in used.keys() - category.keys())
    return category, Labels(Scale(tuple(names)), np.zeros(0), gaps=gaps)


def with_numbers(cells: Cells, totals: list[int], variable: Variable) -> Labels:
    """Return the labels of cells with numbers kept apart, checking the lowest and highest."""
    ends = [text_of(end) for end in (cells.numbers.min(), cells.numbers.max())]
    as_values = replace(variable, numbers="measurements")
    used = dict(zip(cells.spellings, totals, strict=True))
    extra = [end for end in ends if not used.get(end)]
    labels = read_labels([*cells.spellings, *extra], [*totals, *[1] * len(extra)], as_values)
    if labels.scale.values is None:
        word = next(text for text in labels.scale.categories if number_of(text) is None)
        raise LabelError(word, "stands among numbers.", "or correct the cell.")
    scale = Scores.of(np.append(labels.scale.values, cells.numbers))
    kept_apart = np.arange(len(labels.scale), len(scale), dtype=code_type(len(scale)))
    return labels._replace(scale=scale, code=np.append(labels.code[: len(totals)], kept_apart))


def check_category_limit(count: int) -> None:
    if count > limits.CATEGORIES:
        raise LimitError(
            f"There are more than {limits.CATEGORIES:,} different labels, which is the limit.",
            f"if a column holds ids or free text, name the others with {option('raters')} or "
            f"{option('label')}. Measurements have no such limit, unless weights are set.",
        )


def declared_scale(categories: Sequence[str]) -> Scale:
    names = tuple(map(tidy, categories))
    if not names or "" in names:
        raise OptionError(f"{option('categories')} holds an empty name.", "write them as A,B,C.")
    if len(set(names)) < len(names):
        twice = next(name for place, name in enumerate(names) if name in names[:place])
        raise OptionError(f"{option('categories')} names {quote(twice)} twice.")
    check_category_limit(len(names))
    return Scale(names, declared=True, ordered=True, values=values_of(names))


def in_seconds(text: str) -> str:
    """A duration such as 1:05 as a number, and any other text as it is."""
    seconds = seconds_of(text.upper()) if ":" in text else None
    return text if seconds is None else text_of(seconds)


def label_key(text: str, variable: Variable, truth_as_number: bool) -> str:
    """What all spellings of one label share."""
    key = fold(without_thousands(text, variable.decimal))
    key = in_seconds(key) if variable.numbers == "occurrences" else key
    if variable.by_value and (value := number_of(key)) is not None:
        return repr(value + 0.0).removesuffix(".0")
    return TRUTH_VALUES.get(key, key) if truth_as_number else key


def _read_single(
    used: Mapping[str, int], variable: Variable, levels: Levels | None
) -> tuple[dict[str, int], Labels]:
    declared = variable.categories
    # True is 1 beside 0 or 1, and a word among words.
    truth_as_number = any(fold(text) in ("0", "1") for text in declared or used)
    if declared and set(map(fold, declared)) <= TRUTH_VALUES.keys():
        truth_as_number = True
    unit = None if declared or levels or variable.numbers == "codes" else _common_unit(used)

    def key_of(text: str) -> str:
        return label_key(without_unit(text) if unit else text, variable, truth_as_number)

    missing = set(map(key_of, variable.missing))
    if declared is None and levels is not None and levels.codes is None:
        declared = tuple(name for name in levels.names if key_of(name) not in missing)
    codes: dict[str, float] = {}
    if levels and levels.codes:
        codes = dict(zip(map(fold, levels.names), levels.codes, strict=True))
    missing |= {name for name, code in codes.items() if text_of(code) in missing}
    groups: dict[str, list[str]] = defaultdict(list)
    for text in used:
        groups[key_of(text)].append(text)
    scale = None if declared is None else declared_scale(declared)
    offered: dict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(scale.categories if scale else ()):
        offered[key_of(name)].append(place)
    if both := missing & offered.keys():
        raise OptionError(
            f"{listing(both)} is given to both {option('categories')} and {option('missing')}."
        )
    if variable.numbers == "occurrences" and scale is None:
        is_marked = any(OCCURRENCE_MARKS.get(key) for key in groups)
        answers = {"9", *(OCCURRENCE_MARKS if is_marked else ())} - missing
        offered = {key: [] for key in answers}
    if variable.numbers == "sides" and scale is None:  # where "tie" may stand beside 1 and 2
        offered = {key: [] for key in groups.keys() - missing - MISSING}
    gaps = take_gaps(groups, missing, offered, codes)
    notes: tuple[Note, ...] = ()
    if unit:
        notes = (Note("unit", f"The ratings were read as numbers, in {quote(unit)}."),)
    if variable.numbers == "occurrences" and any(in_seconds(text) != text for text in used):
        notes = (Note("times", "Cells such as 1:05 were read as durations."),)
    if scale is None:
        scale, category = _seen_scale(groups, used, codes)
        if scale.values is None or levels is not None:
            notes += _typo_notes(scale, category, used)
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
    if number_of(key) is not None:
        return key
    return tidy(min(texts, key=lambda text: (-used[text], tidy(text))))


def _declared_place(text: str, places: list[int], scale: Scale) -> int:
    for spelling in (tidy, fold):
        alike = [place for place in places if spelling(scale.categories[place]) == spelling(text)]
        if len(alike or places) == 1:
            return (alike or places)[0]
    folded = {fold(name): name for name in scale.categories}
    close = get_close_matches(fold(text), folded, 1, 0.7)
    raise LabelError(
        text,
        f"is not one of the declared categories ({listing(scale.categories)})."
        + (f" Did you mean {quote(folded[close[0]])}?" if close else ""),
        "or correct the cell.",
        meant=folded[close[0]] if close and number_of(close[0]) is None else "",
    )


def _read_measurements(
    used: Mapping[str, int], variable: Variable
) -> tuple[dict[str, int], Labels]:
    """As `_read_single`, but of the plain decimals, which need no cleaning, it checks the ends."""
    plain = {text: float(text) for text in used if _DECIMAL.fullmatch(text)}
    missing = {number_of(token) for token in variable.missing}
    plain = {text: value for text, value in plain.items() if value not in missing}
    ends = [pick(plain, key=plain.__getitem__) for pick in (min, max)] if plain else []
    rest = {text: total for text, total in used.items() if text not in plain or text in ends}
    category, labels = _read_single(rest, variable, None)
    if not plain or labels.scale.values is None:
        return _read_single(used, variable, None) if plain else (category, labels)
    plain |= {text: labels.scale.values[place] for text, place in category.items()}
    values, codes = np.unique(list(plain.values()), return_inverse=True)
    scale = Scale(tuple(map(text_of, values.tolist())), False, True, tuple(values.tolist()))
    return dict(zip(plain, codes.tolist(), strict=True)), labels._replace(scale=scale)


def _read_sets(used: Mapping[str, int], variable: Variable) -> tuple[dict[str, int], Labels]:
    """Return a category for each distinct set, whose members are cleaned as single labels are."""
    parts = {
        text: text.split(SET_MARK)[:-1]
        if SET_MARK in text
        else text.split(variable.multi_label or SET_MARK)
        for text in used
    }
    whole_gaps = MISSING | {fold(token) for token in variable.missing}
    declared = {fold(name) for name in variable.categories or ()}
    gaps = {text for text in used if SET_MARK not in text and fold(text) in whole_gaps - declared}
    members: dict[str, int] = defaultdict(int)
    for text in used.keys() - gaps:
        for member in parts[text]:
            members[member] += used[text]
    place, labels = _read_single(dict(sorted(members.items())), variable, None)
    sets = {
        text: tuple(sorted({place[member] for member in parts[text] if member in place}))
        for text in used.keys() - gaps
    }
    spelled = {text: EMPTY_SET if text == SET_MARK else text for text in used}
    empty_answer = None if fold(EMPTY_SET) in whole_gaps else SET_MARK
    gaps |= {text for text, chosen in sets.items() if not chosen and text != empty_answer}
    distinct = sorted({chosen for text, chosen in sets.items() if text not in gaps})
    named = [[labels.scale.categories[member] for member in chosen] for chosen in distinct]
    names = tuple((variable.multi_label or "|").join(chosen) or EMPTY_SET for chosen in named)
    if len(set(names)) < len(names):
        raise InputError(
            "Two different sets of labels are written alike.", f"use {option('multi_label')}."
        )
    order = {chosen: number for number, chosen in enumerate(distinct)}
    category = {text: order[chosen] for text, chosen in sets.items() if text not in gaps}
    gap_counts = tuple(sorted((spelled[text], int(used[text])) for text in gaps))
    scale = Scale(names, sets=tuple(map(frozenset, named)))
    return category, labels._replace(scale=scale, gaps=gap_counts)


def without_unit(text: str) -> str:
    """Return the number of a measurement such as 54° or 53.5 mm, and any other text as it is."""
    match = _QUANTITY.fullmatch(text) if len(text) < _TOO_LONG else None
    return match["number"] if match else text


def _common_unit(spellings: Iterable[str]) -> str | None:
    matches = filter(None, map(_QUANTITY.fullmatch, spellings))
    units = Counter(match["unit"].lower() for match in matches)
    if units.total() < _FEWEST_QUANTITIES:
        return None
    if len(units) > 1:
        raise InputError(
            f"The ratings are in different units ({listing(units)}).",
            "convert them to one unit.",
        )
    return str(next(iter(units)))


def typos_among(labels: Sequence[str], totals: Sequence[int]) -> list[tuple[int, int]]:
    """The places of a few likely typos, each with the place of the label that was meant."""
    # Two words are one edit apart only if dropping at most one letter from each makes them equal.
    commonest: dict[str, int] = {}
    typos = []
    for place in sorted(range(len(labels)), key=lambda place: -totals[place]):
        word = labels[place].casefold()
        if not 2 <= len(word) <= _LONGEST_LABEL:
            continue
        stems = [word, *(word[:n] + word[n + 1 :] for n, c in enumerate(word) if not c.isdigit())]
        near = [commonest.setdefault(stem, place) for stem in stems if len(stem) > 1]
        best = max(near, key=totals.__getitem__)
        is_rare = totals[best] >= _TIMES_AS_COMMON * totals[place]
        if is_rare and len(word + labels[best]) > _SHORT_PAIR:
            typos.append((place, best))
        if len(typos) == _MOST_TYPOS:
            break
    return typos


def _typo_notes(
    scale: Scale, category: Mapping[str, int], used: Mapping[str, int]
) -> tuple[Note, ...]:
    names, totals = scale.categories, [0] * len(scale)
    for text, place in category.items():
        totals[place] += used[text]
    return tuple(
        Note(
            "possible-typo",
            f"{quote(names[typo])} ({totals[typo]:,}) may be a typo for "
            f"{quote(names[meant])} ({totals[meant]:,}). They were kept apart.",
            f"Correct the cells, or join them with {option('merge')}.",
        )
        for typo, meant in typos_among(names, totals)
    )
