"""Tells the last rows of ratings from the totals, means and footnotes below them."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from accord.data.matrices import Array
from accord.data.scale import fold, number_of
from accord.reading.assemble.cells import Cells
from accord.reading.assemble.gaps import means_missing
from accord.reading.assemble.ids import IdStore
from accord.reading.assemble.scan import Scan
from accord.reading.formats.table import SAMPLE_ROWS, Table
from accord.reading.guess.derived import rounding_of
from accord.reading.guess.headings import kind_of
from accord.reading.guess.thresholds import (
    ENOUGH_ROWS,
    MEAN_ROUNDING,
    MOST_COMPARED,
    MOST_MARGIN_ROWS,
    PROSE_WORDS,
)

_SUMMARY_WORDS = ("total", "summary", "frequency")
_ANY_SUMMARY_WORD = (*_SUMMARY_WORDS, "name or summary")
_FEWEST_ADDED = 3  # rows; the sum of fewer may equal a later row by chance
_SHORTEST_RULE = 3  # characters in a ruled line, such as ---
_MOST_TYPED_ROWS = 500_000  # past this, the ids that end each file are no longer at hand


def without_likely_footer(table: Table) -> list[Sequence[str]]:
    """The sample, without empty rows, and without last rows that would make its columns odd."""
    if table.is_array or not table.complete:
        return table.sample
    rows = [row for row in zip(*table.sample, strict=True) if any(map(str.strip, row))]
    end = len(rows)
    for place in range(len(rows) - 1, 1, -1):
        name = next(filter(str.strip, rows[place]))
        is_named = kind_of(name) in _ANY_SUMMARY_WORD or _is_footnote(rows[place])
        occurs_above = is_named and any(name in row for row in (table.headings, *rows[:place]))
        if is_named and (kind_of(name) == "total" or not occurs_above):
            end = place
        elif end - place >= ENOUGH_ROWS:
            break
    return list(zip(*rows[:end], strict=True)) or table.sample


def footers_in_long(scan: Scan, are_files_raters: bool) -> tuple[int, ...]:
    """The rows of totals or means: below each rater's own file, or with no rater below them all."""
    rater, ids = scan.names.get("rater"), scan.ids
    if rater is None or ids is None:
        return ()
    length, footers = len(rater.codes), list[int]()
    if not are_files_raters:
        has_rater = rater.codes[-3 * SAMPLE_ROWS :][::-1] >= 0
        rows = np.arange(length - has_rater.argmax(), length)
        is_summary = [kind_of(name) in _SUMMARY_WORDS for name in ids.texts(rows)]
        return tuple(rows[is_summary.index(True) :].tolist()) if any(is_summary) else ()
    ends = [*(np.flatnonzero(np.diff(rater.codes)) + 1).tolist(), length]
    if length > _MOST_TYPED_ROWS or len(ends) > MOST_COMPARED:
        return ()
    for start, end in pairwise([0, *ends]):
        cells = scan.cells._replace(codes=[column[start:end] for column in scan.cells.columns])
        count = _footer_rows(cells, partial(_id_at, ids, start), ())
        footers += range(end - count, end)
    return tuple(footers)


def _id_at(ids: IdStore | None, start: int, row: int) -> str | None:
    return ids.texts(np.array([start + row]))[0] if ids else None


def footer_rows(scan: Scan, known: Collection[str]) -> int:
    """How many of the last rows are not ratings. `known` are names of raters or categories."""
    if (rater := scan.names.get("rater")) is None:
        return _footer_rows(scan.cells, partial(_id_at, scan.ids, 0), known)
    return _footer_rows(scan.cells, lambda row: (*rater.names, "")[rater.codes[row]], known)


def _footer_rows(table: Cells, name_of: Callable[[int], str | None], known: Collection[str]) -> int:
    unusual = _unusual_last_rows(table, name_of)
    if not (suspects := [row for row in unusual if fold(row[1] or "") not in known]):
        return 0
    columns = table.columns
    values = np.append(_numbers(table.spellings), table.numbers)
    for first, (end, name, texts) in enumerate(suspects):
        above, below = np.array([values[column[:end]] for column in columns]), suspects[first + 1 :]
        # Below a total, any row that is unlike the ratings is another statistic about them.
        if _is_footer(name, texts, above, is_in_a_block=bool(below)) and all(
            _is_footer(word, cells, above, True) or _is_footer("total", cells, above, True)
            for _, word, cells in below
        ):
            return len(columns[0]) - end
    return 0


def _unusual_last_rows(
    table: Cells, name_of: Callable[[int], str | None]
) -> list[tuple[int, str | None, list[str]]]:
    """The place, name and cells of those that are named as a summary, or hold a new value."""
    columns = table.columns
    start = max(0, len(columns[0]) - 3 * SAMPLE_ROWS)  # spreadsheets often end in many empty rows
    filled = start + np.flatnonzero(np.any([column[start:] for column in columns], axis=0))
    unusual: list[tuple[int, str | None, list[str]]] = []
    for row in reversed(filled[1:][-MOST_MARGIN_ROWS:].tolist()):
        name = name_of(row)
        head = np.array([column[: min(row, SAMPLE_ROWS)] for column in columns[:MOST_COMPARED]])
        is_usual = all((head == column[row]).any() for column in columns[:MOST_COMPARED])
        if kind_of(name or "") not in _ANY_SUMMARY_WORD and (
            is_usual or len(unusual) > ENOUGH_ROWS
        ):
            break
        unusual.insert(0, (row, name, [table.text(column[row]) for column in columns]))
    return unusual


def _numbers(texts: Sequence[str]) -> Array:
    return np.array([number_of(text.strip(" %")) for text in texts], float)


def _is_footnote(cells: Sequence[str]) -> bool:
    """A remark or a ruled line below the table. Its commas may have split it over cells."""
    first, *others = (cell.strip() for cell in cells)
    if re.match(r"(?i)(notes?|source)\b.*:|[*#]+ [^\W\d]", first):
        return bool(others) and not others[-1]
    is_line = len(first) >= _SHORTEST_RULE and not any(map(str.isalnum, first))
    return bool(others) and not any(others) and (is_line or first.count(" ") >= PROSE_WORDS)


def _is_footer(name: str | None, texts: list[str], above: Array, is_in_a_block: bool) -> bool:
    """`above` holds the numbers in the rows above, by column. With no ids, `name` is None."""
    if _is_footnote([name, *texts] if name else texts):
        return True
    stated, word = _numbers(texts), kind_of(name or "")
    given = np.isfinite(stated)
    if not given.any() or not all(given | [means_missing(fold(text)) for text in texts]):
        return False
    if not (given := given & np.isfinite(above).any(1)).any():  # numbers below words
        return word in _ANY_SUMMARY_WORD
    stated, above = stated[given], above[given]
    is_finer = rounding_of(stated) < rounding_of(above) / 2
    is_outside = stated.max() > np.nanmax(above) or stated.min() < np.nanmin(above)
    are_all_outside = ((stated > np.nanmax(above)) | (stated < np.nanmin(above))).all()
    if word in _SUMMARY_WORDS and (is_finer or are_all_outside or (is_outside and word == "total")):
        return True
    if _adds_up(stated, above, may_be_mean=is_finer or name == ""):
        return True
    statistics = (np.nanmin, np.nanmax, np.nanmedian, np.nanmean, np.nansum, np.nanstd)
    figures = [*(statistic(above, 1) for statistic in statistics), np.isfinite(above).sum(1)]
    is_a_statistic = any((abs(figure - stated) < rounding_of(stated)).all() for figure in figures)
    # An item may be called N or Max, so one such row alone must also look unlike ratings.
    stands_out = is_in_a_block or is_finer or is_outside
    is_plain_word = word in _SUMMARY_WORDS and (name or "").isalpha()
    return is_a_statistic and (is_plain_word or (word in _ANY_SUMMARY_WORD and stands_out))


def _adds_up(stated: Array, above: Array, may_be_mean: bool) -> bool:
    """Whether a row holds the totals or means of those above it, whatever it is called."""
    if above.shape[1] < _FEWEST_ADDED or len(stated) < 2:
        return False
    if np.allclose(np.nansum(above, 1), stated, 1e-12, 0):
        return bool(stated.sum() >= _FEWEST_ADDED * np.nansum(above, 0).max() > 0)
    is_mean = (abs(np.nanmean(above, 1) - stated) < min(rounding_of(stated), MEAN_ROUNDING)).all()
    return bool(may_be_mean and is_mean and (stated % 1).any())
