"""What a codebook says of each variable's scale."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from accord.data.errors import OptionError, listing, quote
from accord.data.fields import Fields
from accord.data.messages import option
from accord.data.scale import find, fold
from accord.data.text import as_texts, split_list, text_of
from accord.data.weights import WEIGHT_SYNONYMS, WEIGHTS

ENTRY_FIELDS = ("categories", "weights", "missing")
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
            weights=entry.weights or earlier.weights,
            missing=tuple(dict.fromkeys(earlier.missing + entry.missing)),
        )
    return tuple(kept.values())


def entry_of(
    variable: Any, categories: Any = None, weights: Any = None, missing: Any = None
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
    return Entry(
        name,
        _spelled_out(labels(categories)) or None,
        family or None,
        _spelled_out(labels(missing)),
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
            "write it as tone.categories=1,2,3 or tone.weights=ordinal or tone.missing=99.",
        )
    return entry_of(match[1], **{match[2]: match[3]})
