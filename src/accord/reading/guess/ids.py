"""Which column names the items, where each row is one."""

from collections.abc import Sequence
from itertools import groupby

from accord.reading.guess import agreement
from accord.reading.guess.columns import Column, repeats, shares_with_the_rest
from accord.reading.guess.headings import CONTEXT_WORDS, named_raters
from accord.reading.guess.thresholds import (
    A_FEW,
    DISTINCT,
    ENOUGH_ROWS,
    MANY_ROWS,
    MOST,
    MOST_COMPARED,
    NEARLY_ALL,
    SHARED,
)

_AGREES_AS_A_RATER = 0.5  # with a column of like numbers


def item_column(columns: Sequence[Column], within: Sequence[Column] = ()) -> Column | None:
    """Returns a column headed like an id, or else a first column whose values are its own.

    The numbering may start again `within` each group or cluster.
    """
    columns = [column for column in columns if column.filled]
    shared = shares_with_the_rest(columns)
    raters = {columns[place] for place in named_raters([c.heading for c in columns])}

    def names_items(column: Column) -> bool:
        others = [other for other in columns[:MOST_COMPARED] if other is not column]
        if column.kind in ("item", "id"):  # but ID may be somebody's initials
            is_rating = (
                shared[column] > 1 - A_FEW and len(column.counts) <= DISTINCT * column.filled
            )
            return len(column.heading) > len("ID") or not is_rating
        if column in raters or (not column.is_headed_as_ids and _cannot_be_ids(column, others)):
            return False
        counts_the_rows = column.is_row_number and column.filled >= ENOUGH_ROWS
        if counts_the_rows and column.kind != "one rater" and raters and raters.issuperset(others):
            return True  # even beside ranks, which run over the same numbers
        if within and not repeats(column, *within):
            fewest_repeats = 1 if column.is_headed_as_ids else MANY_ROWS
            if repeats(*within) >= fewest_repeats:
                return True
        return _holds_ids(column, others, shared[column])

    def merit(column: Column) -> tuple[bool, bool, bool]:
        is_unique = column.is_unique and column.filled > MOST * len(column.cells)
        return column.kind == "item", is_unique, column.kind in ("thing", "id")

    likely = [c for c in columns if c is columns[0] or c.is_headed_as_ids]
    return max(filter(names_items, likely), key=merit, default=None)


def _cannot_be_ids(column: Column, others: Sequence[Column]) -> bool:
    has_no_header = not any(other.heading for other in others)
    return (
        column.kind in (*CONTEXT_WORDS, "category", "answer")
        or column.is_dated
        or column.filled < NEARLY_ALL * len(column.cells)
        or any(value % 1 for value in column.numbers)
        or (has_no_header and bool(column.numbers) and column.filled < MANY_ROWS)
        or (has_no_header and column.share_in(column.variable.categories or ()) == 1)
    )


def _holds_ids(column: Column, others: Sequence[Column], shared: float) -> bool:
    """`shared` is the share of its cells whose value also stands in another column."""
    is_headed, has_many_rows = column.is_headed_as_ids, column.filled >= MANY_ROWS
    alike = [other for other in others if column.measures_like(other)]
    if any(agreement.between(column, other).value > _AGREES_AS_A_RATER for other in alike):
        return is_headed and column.is_row_number
    if column.is_row_number and (is_headed or not column.heading or column.filled >= ENOUGH_ROWS):
        return True
    if alike:
        is_sorted = has_many_rows and column.numbers == sorted(column.numbers)
        return column.is_whole and column.is_unique and (is_headed or is_sorted)
    is_varied = len(column.counts) > 2 * max((len(other.counts) for other in others), default=0)
    if shared >= SHARED and not (is_varied and has_many_rows):
        return False
    if is_headed or (
        column.filled > 1 and column.is_unique and not (column.numbers and repeats(column))
    ):
        return True
    # Ids that recur are still ids, and are asked about: many names, or numbers that come in runs.
    is_many = len(column.counts) > max(ENOUGH_ROWS, (1 - NEARLY_ALL) * column.filled)
    return (
        is_varied
        and is_many
        and (not column.numbers or len(list(groupby(column.keys))) == len(column.counts))
    )
