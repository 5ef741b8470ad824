"""Finds the row that names the columns, below any title."""

from collections import Counter
from collections.abc import Sequence

from accord.model.errors import AmbiguityError, Question, listing
from accord.model.scale import fold, number_of
from accord.read.gaps import means_missing
from accord.read.headings import kind_of

_LOOK_AHEAD = 300
_MOST_TITLE_ROWS = 40
_LOOK_ACROSS = 200

Row = Sequence[str]


def find_header(rows: Sequence[Row], declared: bool | None) -> tuple[int | None, int]:
    """The header's index, if there is one, and that of the first row of data."""
    filled = [
        (index, [fold(cell) for cell in row[:_LOOK_ACROSS]])
        for index, row in enumerate(rows[:_LOOK_AHEAD])
        if any(cell.strip() for cell in row)
    ]
    if not filled:
        return None, len(rows)
    if declared is False:
        return None, filled[0][0]
    left = min(next((n for n, cell in enumerate(row) if cell), 0) for _, row in filled[-5:])
    body = [row[left:] for _, row in filled]
    above: list[int] = []
    for place, (index, _) in enumerate(filled[:_MOST_TITLE_ROWS]):
        settled = declared or any(_width(body[each]) >= _width(body[place]) for each in above)
        if not _has_headings(rows[index]) and _is_data(body[place], body[place + 1 :], settled):
            break
        above.append(place)
    # The header is the fullest row above the data; its corner may be blank.
    best = max(
        above,
        key=lambda each: (_width(body[each]), _has_headings(rows[filled[each][0]]), -each),
        default=None,
    )
    first = min(len(above), len(body) - 1)
    if best is not None and (_width(body[best]) or not _width(body[first])):
        return filled[best][0], filled[best][0] + 1
    start = filled[first][0]
    return (start, start + 1) if declared else (None, start)


def _width(row: Row) -> int:
    return sum(map(bool, row[1:]))


def _has_headings(row: Row) -> bool:
    kinds = [kind_of(cell) for cell in row[:_LOOK_ACROSS] if cell.strip()]
    return len(kinds) > 1 and any(kind in ("item", "one rater", "rater") for kind in kinds)


def _is_data(row: Row, below: Sequence[Row], settled: bool) -> bool:
    """Whether the row's cells are of the kind that fills the rows below."""
    cells = [cell for cell in row[1:] if cell]
    if not below:
        return False
    if not cells:
        return any(row[:1] == other[:1] for other in below)
    distinct = len(set(cells)) == len(cells)
    others = [other for other in below if not (distinct and other == row)]
    labels = Counter(cell for other in others for cell in other[1:] if cell)
    numbers = sum(count for label, count in labels.items() if number_of(label) is not None)
    numeric = 2 * numbers >= labels.total()
    alike = [
        cell in labels or means_missing(cell) or (numeric and number_of(cell) is not None)
        for cell in cells
    ]
    if 2 * sum(alike) <= len(alike) - (not numeric and row[0] != "" and _recurs(row, below)):
        return False
    return not distinct or not _heads_numbers(row, others, settled)


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether the first cell is a label too, or an id like those below it."""
    return any(row[0] in other[1:] for other in below) or any(map(str.isdigit, row[0]))


def _heads_numbers(row: Row, below: Sequence[Row], settled: bool) -> bool:
    """Whether a row such as `Photo,1,2,3` is a header, though it looks like those below."""
    firsts = [other[0] for other in below if _width(other) and kind_of(other[0]) != "total"]
    has_ids = 2 * len(set(firsts)) > len(firsts) and all(firsts)
    if has_ids and row[0] not in firsts and not any(map(str.isdigit, row[0])):
        numbered = sum(any(map(str.isdigit, first)) for first in firsts) > 0.8 * len(firsts)
        if numbered or kind_of(row[0]) in ("thing", "id", "counter"):
            return True
    if [cell for cell in row[1:] if cell] == firsts:
        return True  # a cross-table
    counting = any(
        len(cells) > 2 and cells == [str(n) for n in range(start, start + len(cells))]
        for cells in ([cell for cell in part if cell] for part in (row, row[1:]))
        for start in (0, 1)
    )
    starts_the_ids = has_ids and row[0][-1:].isdigit() and len(set(firsts)) == len(firsts) > 9
    if counting and not settled and not (starts_the_ids and row[0] not in firsts):
        raise AmbiguityError(
            f"The first row ({listing(row)}) could be column names or ratings.",
            "say which with --header or --no-header.",
            Question("header", "Does the first row name the columns?"),
        )
    return False
