"""The items' own columns, as evidence of which item a row of decisions was about."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from accord.data.errors import quote
from accord.data.lazy import cached_property
from accord.data.scale import fold, number_of
from accord.documents.spreadsheet import CELL_LETTERS
from accord.reading.assemble.gaps import MISSING
from accord.reading.formats.table import cell_text
from accord.reading.guess.headings import kind_of

_LONG_TEXT = 20  # letters; so long a cell is a text, even if several items share it
_ESCAPED = re.compile(r"_x00[01][0-9A-F]_")  # a control character, as a workbook stores it


def plain(text: str) -> str:
    """What a cell keeps when a spreadsheet saves it. Blank for NA, which R writes for none."""
    text = fold(_ESCAPED.sub(" ", text[:CELL_LETTERS]))
    number = number_of(text)
    return "" if text in MISSING else text if number is None else repr(number)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_garbled(shown: str, text: str) -> bool:
    """Whether a text differs only in its punctuation, or by what a Windows CSV cannot hold."""
    in_windows = text.encode("cp1252", "replace").decode("cp1252")
    return _letters(shown) in (_letters(text), _letters(in_windows))


@dataclass(frozen=True)
class ItemColumn:
    name: str
    values: pl.Series  # for each item

    @cached_property
    def _texts(self) -> pl.Series:
        is_castable = not (self.values.dtype.is_nested() or self.values.dtype == pl.Duration)
        return self.values.drop_nulls().cast(pl.String) if is_castable else pl.Series([""])

    @cached_property
    def letters(self) -> int:
        """How much its distinct cells say in words; 0 for numbers, dates and codes."""
        distinct = self._texts.unique()
        letters, digits = (int(distinct.str.count_matches(c).sum()) for c in (r"\p{L}", r"\d"))
        return letters if letters > digits else 0

    @cached_property
    def is_text(self) -> bool:
        """Whether it holds titles or texts, and not a few words such as the names of sites."""
        distinct = self._texts.n_unique()
        are_telling = 2 * distinct > len(self._texts) or self.letters > _LONG_TEXT * distinct
        return self.letters > 0 and are_telling

    @property
    def describes_items(self) -> bool:
        """Row numbers and a few remarks change while the items stay."""
        kind, is_sparse = kind_of(self.name), 2 * len(self._texts) < len(self.values)
        return not ((kind == "counter" and not self.letters) or (kind == "remark" and is_sparse))

    def text(self, place: int) -> str:
        return cell_text(self.values[place])

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The items that have each plain text."""
        places: dict[str, list[int]] = {}
        for place, value in enumerate(self.values):
            places.setdefault(plain(cell_text(value)), []).append(place)
        return places


class Evidence(NamedTuple):
    is_same: bool | None  # None if the row does not show
    difference: str = ""


@dataclass(frozen=True)
class ItemTexts:
    columns: list[ItemColumn]  # the most telling first

    @staticmethod
    def of(own_columns: Iterable[pl.Series]) -> "ItemTexts":
        columns = (ItemColumn(column.name, column) for column in own_columns)
        telling = [column for column in columns if column.describes_items]
        return ItemTexts(sorted(telling, key=lambda column: (not column.is_text, -column.letters)))

    @property
    def main(self) -> ItemColumn | None:
        """The column that holds the items' text, if any does."""
        return next((column for column in self.columns if column.is_text), None)

    def evidence(self, shown: Mapping[str, str], place: int, is_unchanged: bool) -> Evidence:
        """Return what a row's cells, by column, say on whether it is about this item.

        If the row's key says that the text `is_unchanged`, only another item's text speaks
        against it, since the cell may have been edited.
        """
        for column in self.columns:
            cell, text = plain(shown.get(column.name, "")), plain(column.text(place))
            if not cell or (is_unchanged and not column.is_text):
                continue
            if cell == text:
                if column.is_text and len(column.places[text]) == 1:
                    return Evidence(True)
                continue
            has_changed = column.is_text and not (is_unchanged or _is_garbled(cell, text))
            if has_changed or cell in column.places:
                return Evidence(
                    False,
                    f"its {quote(column.name)} is {quote(shown[column.name])} here, but "
                    f"{quote(column.text(place))} in the ratings",
                )
        return Evidence(is_unchanged or None)
