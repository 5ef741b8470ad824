"""What a report is made of. Every format renders these, and nothing else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """Control characters in a label could drive a terminal, or break a page's XML."""
    return _CONTROLS.sub(lambda found: " " if found[0] in "\t\n\r" else "\ufffd", str(text))


@dataclass(frozen=True)
class Figure:
    """A number that keeps its full value, for formats that can hold it. Only the display rounds."""

    value: float | None
    style: str = ".3f"

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        # A nudge, so that 0.5625 shows as 0.563, as by hand; Python would round it to even.
        text = format(self.value * (1 + 1e-13) if self.value % 1 else self.value, self.style)
        if self.style == ".3f" and text == "1.000" and self.value < 1 - 1e-12:
            return ">0.999"
        return format(0, self.style) if abs(self.value) < 1e-12 and self.style[-1] in "f%" else text


def count(value: float) -> Figure:
    return Figure(value, ",.0f")


def share(value: float | None) -> Figure:
    return Figure(value, ".1%")


def interval(ci: Sequence[float] | None) -> str:
    return "none" if ci is None else f"{Figure(ci[0])} to {Figure(ci[1])}"


def probability(p: float | None) -> str:
    return "none" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def level_of(level: float) -> str:
    return f"{level * 100:g}%"


Cell = str | Figure


@dataclass(frozen=True)
class Text:
    text: str
    brief: bool = False  # also in the terminal's short report
    style: str = ""  # "aside", "command" or "draft"


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]
    brief: bool = False


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]
    brief: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    brief: bool = False
    words: Sequence[int] = ()  # the columns, beside the first, that hold words and not numbers
    excerpt: bool = False  # the short report's stand-in for a fuller table

    def is_numeric(self, column: int) -> bool:
        return column > 0 and column not in self.words


@dataclass(frozen=True)
class Plot:
    """`plots` draws it from the result; the table holds its numbers."""

    name: str
    description: str
    table: Table
    brief: bool = False


Block = Text | Bullets | Facts | Table | Plot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    def shown(self, brief: bool = False) -> list[Block]:
        if brief:
            return [block for block in self.blocks if block.brief]
        return [block for block in self.blocks if not (isinstance(block, Table) and block.excerpt)]


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    result: Json = field(default_factory=dict)
    more: str = ""  # how to get what the short report leaves out


def document(
    title: str, sections: Sequence[Section | None], result: Json, more: str = ""
) -> Document:
    return Document(title, [each for each in sections if each and each.blocks], result, more)


def some(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
