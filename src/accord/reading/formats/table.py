"""A table from any source: its headings, its first rows as text, and all its rows in batches."""

import ast
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from accord.data.errors import OptionError, listing, quote
from accord.data.messages import option
from accord.data.reading import FileReading, Role
from accord.data.receipt import Receipt
from accord.data.scale import find
from accord.data.text import split_list, text_of
from accord.data.weights import ScaleKind

if TYPE_CHECKING:
    import polars as pl

# Gives the columns asked for, each named by its index.
Batches = Callable[[Sequence[int]], Iterator["pl.DataFrame"]]

SAMPLE_ROWS = 1000
_FEWEST_SAMPLE_ROWS = 30
_SAMPLE_CELLS = 100_000

# Ends each member of a list in a cell, so that an empty list is not a blank.
SET_MARK = "\x1f"
EMPTY_SET = "(none)"
NESTED = "(nested data)"  # begins a cell that holds a structure, which follows as JSON
JSON_DECODER = json.JSONDecoder(parse_float=str)  # so that the code 1.10 keeps its spelling


def sample_rows(width: int) -> int:
    return max(_FEWEST_SAMPLE_ROWS, min(SAMPLE_ROWS, _SAMPLE_CELLS // max(width, 1)))


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (list, tuple, set, frozenset, np.ndarray)):
        if any(isinstance(member, (list, dict)) for member in value):
            return _nested(list(value))
        return "".join(text_of(member) + SET_MARK for member in value) or SET_MARK
    return _nested(value) if isinstance(value, dict) else text_of(value)


def _nested(value: Any) -> str:
    def plain(entry: Any) -> Any:
        return entry.tolist() if isinstance(entry, (np.ndarray, np.generic)) else text_of(entry)

    return NESTED + json.dumps(value, default=plain, skipkeys=True)


def entries_of(text: str) -> list[Any] | None:
    """A list's entries, if the cell holds one: as such, as JSON, or as pandas writes it to CSV."""
    if text.endswith(SET_MARK):
        return [] if text == SET_MARK else text.split(SET_MARK)[:-1]
    if (text := text.removeprefix(NESTED)).startswith("[") and text.endswith("]"):
        for parse in (JSON_DECODER.decode, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return list(parse(text))
    return None


def members_of(text: str) -> list[str] | None:
    entries = entries_of(text)
    return None if entries is None else list(map(cell_text, entries))


def with_repeats_numbered(names: Iterable[str]) -> list[str]:
    distinct, uses = [], Counter[str]()
    for name in names:
        uses[name] += 1
        distinct.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return distinct


def row_place(position: int) -> str:
    return f"row {position + 1}"


class Levels(NamedTuple):
    """The labels that a source declares for a column, in order."""

    names: tuple[str, ...]
    # An ordered categorical lists what was on offer; value labels name codes, used or not.
    codes: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Table:
    headings: list[str]  # blank where there is none
    sample: list[Sequence[str]]  # by column
    batches: Batches
    receipt: Receipt
    complete: bool  # the sample holds every row
    file: FileReading = field(default_factory=FileReading)
    is_array: bool = False
    index: int | None = None  # the column that a frame's index became
    roles: Mapping[int, Role] = field(default_factory=dict)  # where the format itself says
    place: Callable[[int], str] = row_place
    levels: Mapping[int, Levels] = field(default_factory=dict)
    # The kinds of scale that the source declares, by heading or by an export's question.
    scales: Mapping[str, ScaleKind] = field(default_factory=dict)
    types: Mapping[int, Any] = field(default_factory=dict)  # of the caller's own columns
    row_labels: Any = None  # a pandas index of integers, which is no column
    files: tuple[FileReading, ...] = ()  # in place of `file`, for a table made of exports
    about_items: Callable[[], dict[str, Mapping[str, Any]]] | None = None  # an export's, by id
    flattened: frozenset[str] = frozenset()  # lists of objects, now a list for each field
    other_columns: tuple[str, ...] = ()  # an export's fields, which options may name
    subheadings: Sequence[str] = ()  # the row between the headings and the data, if any
    engine: Any = None  # a Narwhals frame with numbered columns, to be used in place of `batches`

    @property
    def title(self) -> str:
        return quote(self.receipt.sources[0]) if self.receipt.sources else "the data"

    def name(self, index: int) -> str:
        return self.headings[index] or f"{'r' if self.is_array else 'column '}{index + 1}"

    def distinct_names(self) -> list[str]:
        """Return each column's name, with a number if it recurs, so that an option can name it."""
        return with_repeats_numbered(map(self.name, range(len(self.headings))))

    def listed(self, text: str) -> Sequence[str]:
        """The names in an option that takes several; a heading may itself hold a comma."""
        return [text] if find(text, self.headings) is not None else split_list(text)

    def places(self, keyword: str, names: Sequence[str]) -> list[int]:
        """Return the places of the columns that an option names."""
        columns = self.distinct_names() if names else []
        exact = {name: place for place, name in enumerate(columns)}
        places = {name: exact[name] if name in exact else find(name, columns) for name in names}
        if unknown := [name for name, place in places.items() if place is None]:
            raise OptionError(
                f"{option(keyword)} names {quote(unknown[0])}, but there is no such column.",
                f"the columns are {listing(dict.fromkeys([*columns, *self.other_columns]), 25)}.",
            )
        return [place for place in places.values() if place is not None]

    def whole(self) -> "pl.DataFrame":
        import polars as pl

        return pl.concat(self.batches(range(len(self.headings))), how="vertical_relaxed")

    def texts(self) -> "pl.DataFrame":
        """Every cell as text, with a blank for none."""
        import polars as pl

        return self.whole().select(pl.all().cast(pl.String).fill_null(""))

    def rows(self) -> Iterator[list[str]]:
        for row in self.whole().iter_rows():
            yield ["" if cell is None else str(cell) for cell in row]


def frame_batches(frame: "pl.DataFrame") -> Batches:
    return lambda wanted: iter([frame.select([str(index) for index in wanted])])
