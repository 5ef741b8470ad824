"""Whether a table holds counts, and then which of its columns are categories."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from accord.model.matrices import Array
from accord.model.options import Options
from accord.model.scale import fold, number_of
from accord.read import rules
from accord.read.headings import kind_of, without_category_prefix
from accord.read.row_rules import is_summary_row
from accord.read.rules import Column, Company

_MOST_DOUBTFUL = 6


def _numbers(columns: Sequence[Column], item: Column | None = None) -> Array:
    """The sample's filled rows, with NaN for a blank."""
    cells = zip((item or columns[0]).cells, *(column.cells for column in columns), strict=True)
    rows = [row for name, *row in cells if any(row) and not is_summary_row(name, row)]
    value = {cell: number_of(cell.strip()) for row in rows for cell in row}
    table = np.array([[value[cell] for cell in row] for row in rows], dtype=float)
    return table.reshape(-1, len(columns))


def _is_declared(column: Column, options: Options) -> bool:
    declared = {fold(name) for name in options.categories or ()}
    return bool({fold(column.heading), fold(without_category_prefix(column.heading))} & declared)


def holds_counts(columns: list[Column], item: Column | None, options: Options) -> bool:
    """Refuses where it could be either."""
    data = [c for c in columns if c.kind != "total" and (c.kind != "summary" or c.is_whole)]
    numeric = [column for column in data if not column.is_mostly_text]
    # Declared categories settle it first, so that a slip in a table of counts is reported as one.
    named = [c for c in numeric if _is_declared(c, options) and number_of(c.heading) is None]
    if 2 * len(named) > len(data) > 1:
        return True
    headed = 2 * [column.kind for column in numeric].count("category") > len(data) > 1
    if headed and any(not column.is_whole or column.has_zero for column in numeric):
        return True
    whole = [column for column in numeric if column.is_whole]
    texts = [c for c in data if c.is_mostly_text and c.kind not in ("remark", "context")]
    raters = [column for column in whole if column.kind == "one rater"]
    if len(whole) <= max(1, len(texts)) or 2 * len(raters) > len(whole) or options.tallies:
        return False
    table = _numbers(sort_counts(whole, options)[0] or whole, item)
    blanks = np.isnan(table)
    looks_so = rules.looks_like_counts(np.where(blanks, 0, table), blanks)
    has_total = any(kind_of(column.heading) == "total" for column in columns)
    if looks_so and (headed or has_total or all(_is_declared(c, options) for c in whole)):
        return True
    if looks_so or headed:
        raise rules.counts_or_ratings()
    return False


def sort_counts(
    columns: list[Column], options: Options, *, cross_table: bool = False
) -> tuple[list[Column], Column | None, dict[Column, str]]:
    """The categories, the column of totals if there is one, and what the others hold."""
    company, total, others = Company(columns), None, {}
    for column in (column for column in columns if not _is_declared(column, options)):
        margin = cross_table and fold(column.heading) == "all" and column is columns[-1]
        if (column.kind == "total" or margin) and total is None:
            total = column
        elif column.kind == "summary" and not column.is_whole:
            others[column] = "a summary"
        elif column.kind in ("item", "id") or (
            column.kind and column.counts_rows and column.filled > 3
        ):
            others[column] = "ids"
        elif column.is_mostly_text and (what := rules.not_a_rater(column, company)):
            others[column] = what
    kept = [column for column in columns if column is not total and column not in others]
    doubtful = [
        c for c in kept if c.kind not in (None, "category") and not _is_declared(c, options)
    ]
    if len(kept) < 3 or cross_table:
        return kept, total, others
    numbers = dict(zip(kept, np.nan_to_num(_numbers(kept)).T, strict=True))
    for column in _spoiling_the_sums(doubtful[:_MOST_DOUBTFUL], numbers):
        others[column] = "notes or context"
        del numbers[column]
    sums = sum(numbers.values())
    for column, values in list(numbers.items()) if total is None and len(numbers) > 2 else []:
        if (
            len(values) > 4
            and (2 * values == sums).all()
            and values.any()
            and not _is_declared(column, options)
        ):
            del numbers[column]
            return list(numbers), column, others
    return list(numbers), total, others


def _spoiling_the_sums(doubtful: list[Column], numbers: dict[Column, Array]) -> Sequence[Column]:
    """A category may be called "age" or "agreement"; but then the rows add up only with it."""

    def evenness(without: Sequence[Column]) -> float:
        sums = np.sum([values for c, values in numbers.items() if c not in without], axis=0)
        return max(Counter(sums.tolist()).values(), default=0) / max(len(sums), 1)

    sizes = range(min(len(doubtful), len(numbers) - 2) + 1)
    best = max((each for size in sizes for each in combinations(doubtful, size)), key=evenness)
    return best if evenness(best) >= 0.8 else ()
