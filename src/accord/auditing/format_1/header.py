"""Where the header and the data stand in a source of a record of format 1."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from accord.auditing.format_1.headings import NAMES_AN_ITEM, kind_of
from accord.data.fields import Json
from accord.data.scale import fold, number_of, tidy
from accord.reading.assemble.gaps import means_missing
from accord.reading.formats.sheet import is_filled

_ROWS_SEARCHED = 300
_COLUMNS_SEARCHED = 200
_MOST_TITLE_ROWS = 40
_ROWS_FOR_MARGIN = 5  # the last of the rows searched show how many columns on the left are empty
_SHARE_OF_NUMBERED_IDS = 0.8
_HEADS_IDS = (*NAMES_AN_ITEM, "rater")

Row = Sequence[str]


class Top(NamedTuple):
    header_row: int | None
    first_row: int


def top_by_receipt(rows: Sequence[Row], receipt: Json) -> Top:
    """For a record of one plain table, whose receipt names its columns and counts its titles."""
    names = {column["name"] for column in receipt["columns"]}
    headings = {name for name in names if not re.fullmatch(r"column \d+", name)}
    filled = [number for number, row in enumerate(rows) if is_filled(row)]
    titles = receipt["dropped"].get("title rows", 0)
    if not headings:
        return Top(None, filled[titles])
    above = filled[: titles + 1]
    header = max(reversed(above), key=lambda number: len(headings & set(map(tidy, rows[number]))))
    return Top(header, above[-1] + 1)


def top_by_rule(rows: Sequence[Row], has_header: bool | None) -> Top:
    """For several files, an export or a reference, of whose titles the receipt is silent."""
    filled = [number for number, row in enumerate(rows[:_ROWS_SEARCHED]) if is_filled(row)]
    if not filled or has_header is False:
        return Top(None, filled[0] if filled else len(rows))
    body = _without_margin([list(map(fold, rows[number][:_COLUMNS_SEARCHED])) for number in filled])
    usual_width = sorted(map(_width, body))[len(body) // 2]
    above = body[: _rows_above_data(body, usual_width)]
    candidates = [place for place, row in enumerate(above) if _width(row) >= usual_width]
    if not candidates and above and _width(above[-1]) and not has_header:
        candidates = [above.index(max(above, key=_width))]
    if not candidates:
        first = filled[len(above)]
        return Top(first, first + 1) if has_header else Top(None, first)

    def merit(place: int) -> tuple[bool, bool, int]:
        """The first row with a known heading; or else the last one of distinct names."""
        kinds = map(kind_of, filter(str.strip, rows[filled[place]][:_COLUMNS_SEARCHED]))
        is_known = any(kind in ("item", "id", "one rater", "rater") for kind in kinds)
        names = list(filter(None, above[place]))
        return is_known, len(set(names)) == len(names), -place if is_known else place

    return Top(filled[max(candidates, key=merit)], filled[len(above) - 1] + 1)


def id_heading_below_header(rows: Sequence[Row], top: Top) -> str | None:
    """Return the first column's heading if it has a row of its own, as in pandas' pivot tables."""
    if top.header_row is None:
        return None
    cells = (tidy(row[0]) for row in reversed(rows[top.header_row + 1 : top.first_row]) if row)
    return next((cell for cell in cells if kind_of(cell) in ("item", "thing", "id")), None)


def _without_margin(rows: Sequence[Row]) -> list[Row]:
    last_rows = rows[-_ROWS_FOR_MARGIN:]
    margin = min(next((place for place, cell in enumerate(row) if cell), 0) for row in last_rows)
    return [row[margin:] for row in rows]


def _width(row: Row) -> int:
    return sum(map(bool, row[1:]))


def _rows_above_data(rows: Sequence[Row], usual_width: int) -> int:
    most = min(len(rows) - 1, _MOST_TITLE_ROWS)
    is_below_header = False
    for place, row in enumerate(rows[:most]):
        below = rows[place + 1 :]
        if _is_data(row, below) or (is_below_header and not _continues_header(row, below)):
            return place
        is_below_header |= _width(row) >= max(usual_width, 1)
    return most


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether most of the row's cells are of the kind that fills the rows below."""
    cells = list(filter(None, row[1:]))
    if not cells:
        return any(row[:1] == lower[:1] for lower in below)
    are_distinct = len(set(cells)) == len(cells)
    if are_distinct:  # files that were pasted together repeat their header
        below = [lower for lower in below if lower != row]
    labels = Counter(cell for lower in below for cell in lower[1:] if cell)
    numbers = sum(count for label, count in labels.items() if number_of(label) is not None)
    are_numbers = 2 * numbers >= labels.total()
    alike = sum(
        cell in labels or means_missing(cell) or (are_numbers and number_of(cell) is not None)
        for cell in cells
    )
    starts_alike = not are_numbers and (row[0] in labels or _has_digit(row[0]))
    is_like_data = 2 * alike + starts_alike > len(cells)
    return is_like_data and not (are_distinct and _is_header_of_labels(row, below))


def _is_header_of_labels(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row such as `Photo,1,2,3` is a header, though it looks like those below."""
    ids = [lower[0] for lower in below if _width(lower)]
    are_ids = 2 * len(set(ids)) > len(ids) and all(ids)
    is_named = row[0] != "" and kind_of(row[0]) in _HEADS_IDS
    is_cross_table = list(filter(None, row[1:])) == ids
    return is_cross_table or ((are_ids or is_named) and _heads_ids(row, below))


def _continues_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row holds units or names under the headings, and is no item with rare labels."""
    if not row or row[0].startswith("{"):  # Qualtrics' import ids, which its reader needs
        return False
    are_ids = len({lower[0] for lower in below if lower}) > 1 and len(below) > 2
    return are_ids and _heads_ids(row, below) and not (row[0] and means_missing(row[0]))


def _heads_ids(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row's first cell is blank or a word, above a column of ids."""
    ids = [lower[0] for lower in below if _width(lower) and kind_of(lower[0]) != "total"]
    if not ids or row[0] in ids or _has_digit(row[0]):
        return False
    are_numbered = sum(map(_has_digit, ids)) > _SHARE_OF_NUMBERED_IDS * len(ids)
    return are_numbered or (all(ids) and kind_of(row[0]) in _HEADS_IDS)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
