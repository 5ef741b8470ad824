"""What a codebook says of each variable's scale."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from accord.data.errors import OptionError, listing, quote
from accord.data.fields import Fields
from accord.data.messages import option
from accord.data.order import labels_beside_grades
from accord.data.scale import Scale, find, fold
from accord.data.text import as_texts, split_list, text_of
from accord.data.weights import (
    ORDERED_KINDS,
    ORDERED_WEIGHTS,
    SCALE_KINDS,
    WEIGHT_SYNONYMS,
    WEIGHTS,
    ScaleKind,
    contradict,
)

ENTRY_FIELDS = ("categories", "scale", "weights", "missing")
DEFINITION = re.compile(rf"(?s)(.+?)\.({'|'.join(ENTRY_FIELDS)})=(.*)")
_RANGE = re.compile(r"(-?\d{1,3}) ?(?:-|\u2013|to|\.\.) ?(-?\d{1,3})")
_CODE_AND_MEANING = re.compile(r"(-?\d+) ?= ?\D")


@dataclass(frozen=True)
class Entry(Fields):
    """What it leaves blank comes from the options for all variables, or from the values."""

    variable: str
    categories: tuple[str, ...] | None = None
    weights: str | None = None
    missing: tuple[str, ...] = ()
    scale: ScaleKind | None = None


def entry_for(variable: str, entries: Sequence[Entry]) -> Entry | None:
    place = find(variable, [entry.variable for entry in entries]) if entries else None
    return None if place is None else entries[place]


def combined(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """One entry for each variable, in which later ones fill or replace the earlier's fields."""
    kept: dict[str, Entry] = {}
    for entry in entries:
        earlier = entry_for(entry.variable, list(kept.values())) or entry
        kept[earlier.variable] = replace(
            earlier,
            categories=entry.categories or earlier.categories,
            scale=entry.scale or earlier.scale,
            weights=entry.weights or earlier.weights,
            missing=tuple(dict.fromkeys(earlier.missing + entry.missing)),
        )
    for entry in kept.values():
        if contradict(entry.scale, entry.weights):
            raise OptionError(
                f"{quote(entry.variable)} has the scale {quote(str(entry.scale))}, which does not "
                f"go with the weights {quote(str(entry.weights))}.",
                "change one of them, or leave the weights blank.",
            )
    return tuple(kept.values())


def entry_of(
    variable: Any,
    categories: Any = None,
    weights: Any = None,
    missing: Any = None,
    scale: Any = None,
) -> Entry:
    """A codebook's row. A list of labels may be a text with commas, or else with semicolons."""

    def labels(given: Any) -> tuple[str, ...]:
        if isinstance(given, str):
            return split_list(given if "," in given else given.replace(";", ","))
        return () if given is None else as_texts(given)

    name = text_of(variable).strip()
    family = fold(text_of(weights))
    family = WEIGHT_SYNONYMS.get(family, family)
    if family and family not in WEIGHTS:
        raise OptionError(
            f"There are no weights {quote(family)}, which are given for {quote(name)}.",
            f"use one of {listing(WEIGHTS, 12)}.",
        )
    kind = next((kind for kind in SCALE_KINDS if kind == fold(text_of(scale))), None)
    if kind is None and text_of(scale).strip():
        raise OptionError(
            f"There is no scale {quote(text_of(scale))}, which is given for {quote(name)}.",
            f"use one of {listing(SCALE_KINDS)}.",
        )
    if kind in ORDERED_KINDS or family in ORDERED_WEIGHTS:
        _refuse_codes_that_are_no_grades(name, labels(categories))
    return Entry(
        name,
        _spelled_out(labels(categories)) or None,
        family or None,
        _spelled_out(labels(missing)),
        kind,
    )


def _refuse_codes_that_are_no_grades(variable: str, categories: tuple[str, ...]) -> None:
    """A list copied from a study's documentation also holds such codes as 9=Not done."""
    if all(map(_CODE_AND_MEANING.match, categories)) and (
        outside := labels_beside_grades(Scale(categories), by_number_alone=False)
    ):
        raise OptionError(
            f"The codebook would rank {listing(outside)} among the grades of {quote(variable)}.",
            "move them to its column 'missing'; or, if they are grades, list the bare codes.",
        )


def _spelled_out(labels: tuple[str, ...]) -> tuple[str, ...]:
    """The codes, where a codebook gives a range (1-5) or each code's meaning (1=never)."""
    if len(labels) == 1 and (ends := _RANGE.fullmatch(labels[0])) and int(ends[1]) < int(ends[2]):
        return tuple(map(str, range(int(ends[1]), int(ends[2]) + 1)))
    codes = [match[1] for label in labels if (match := _CODE_AND_MEANING.match(label))]
    return tuple(codes) if len(codes) == len(labels) else labels


def parse_definition(rule: str) -> Entry:
    if (match := DEFINITION.fullmatch(rule)) is None:
        raise OptionError(
            f"{option('define')} cannot read {quote(rule)}.",
            "write it as tone.categories=1,2,3 or tone.scale=ordinal or tone.missing=99.",
        )
    return entry_of(match[1], **{match[2]: match[3]})
