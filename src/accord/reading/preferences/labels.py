"""What a cell says: which side of a pair was chosen, or how some things were ranked."""

import re
from collections.abc import Sequence
from typing import Any

from accord.data.preferences import TIE
from accord.data.scale import bare, fold, number_of, tidy
from accord.data.text import text_of
from accord.reading.formats.table import entries_of

FIRST, SECOND = 0, 1

_USUAL_SIDES = (("a", "b"), ("left", "right"), ("first", "second"), ("1", "2"))
_WORD = re.compile(r"[^\W\d_]+|\d+")
_AROUND_A_SIDE = re.compile(
    "model|system|response|answer|output|option|summary|text|assistant|side|is|the|one|"
    "better|best|wins?|won|prefer|preferred|much|slightly|somewhat|significantly|strongly"
)
_TIE = re.compile(r"\b(tied?|draw|equal|equally|same|both|bothbad|neither|no preference)\b|^a?=b?$")
_WON_AGAINST = re.compile(r"\W*(\w+) ?>+ ?\w+\W*")
_BETWEEN_PLACES = (">", "|", ";", ",")


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def side_in_headings(label: str, headings: Sequence[str]) -> int | None:
    """Returns the side whose heading the label repeats, as `model_a` or `A` does `model_a`."""
    if bare(label) in (names := list(map(bare, headings))):
        return names.index(bare(label))
    first, second = (set(_words(heading)) for heading in headings)
    return _side_among(label, first - second, second - first)


def _side_among(label: str, first: set[str], second: set[str]) -> int | None:
    words = set(_words(_WON_AGAINST.sub(r"\1", label)))
    words = {word for word in words if not _AROUND_A_SIDE.fullmatch(word)}
    return FIRST if words and words <= first else SECOND if words and words <= second else None


def side_of(label: str, headings: Sequence[str]) -> int | None:
    """Returns `FIRST`, `SECOND` or `TIE`; None if the label does not plainly say."""
    if _TIE.search(fold(label).replace("_", " ").strip("[]")):
        return TIE
    if (number_of(label) or 0) < 0:
        return None
    if (side := side_in_headings(label, headings)) is not None:
        return side
    taken = {word for heading in headings for word in _words(heading)}
    usual = [sides for sides in _USUAL_SIDES if taken.isdisjoint(sides)]
    return _side_among(label, {first for first, _ in usual}, {second for _, second in usual})


def places_in(cell: str) -> list[tuple[str, float]] | None:
    """Returns each thing of a ranking with its place; None if the cell holds no ranking.

    Tied things share an inner list, an `=`, or the `rank` that Argilla gives each `value`.
    """
    entries: list[Any] | None = entries_of(cell)
    if entries is None:
        mark = next((mark for mark in _BETWEEN_PLACES if mark in cell), ">")
        entries = [place.split("=") for place in cell.split(mark)]
        if "<" in cell or not (entries[1:] or entries[0][1:]):
            return None
    places: list[tuple[Any, Any]] = []
    for place, entry in enumerate(entries):
        if not isinstance(entry, dict):
            places += [(thing, place) for thing in (entry if isinstance(entry, list) else [entry])]
        elif "value" not in entry:
            return None
        elif (rank := number_of(text_of(entry.get("rank", place)))) is not None:
            places.append((entry["value"], rank))
    named = ((tidy(text_of(thing)), float(place)) for thing, place in places)
    return [(thing, place) for thing, place in named if thing]
