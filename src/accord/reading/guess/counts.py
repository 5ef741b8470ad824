"""Candidates in which cells are counts: of raters, of items in a cross-table, or of like rows."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from accord.data.errors import quote
from accord.data.matrices import Array, ones, row_sums
from accord.data.reading import CONTEXT, EMPTY
from accord.data.scale import GROUPED_NUMBER, find, fold, number_of
from accord.reading.assemble.counts import category_names
from accord.reading.guess import agreement, long, wide
from accord.reading.guess.candidates import (
    CHECKED_TOTAL,
    LIKELY,
    OFFERED,
    PLAIN,
    Candidate,
    Standing,
    supposing,
)
from accord.reading.guess.columns import Column, linked, names, non_rating_content, repeats
from accord.reading.guess.headings import words_of
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import (
    A_FEW,
    CLEAR_ERRORS,
    COUNTS_VARIANCE,
    ENOUGH_ROWS,
    LARGEST_PANEL,
    MANY_ROWS,
    MOST,
    MOST_COMPARED,
    MOST_LEVELS,
    NEARLY_ALL,
    OUTLIER_RATIO,
)

_HEAVY_DIAGONAL = 1.5  # times a cross-table's mean cell
_RISING_TOGETHER = 1.5  # times the variance of unrelated columns' sums
_MOST_LEFT_OUT = 2  # columns that are tried together, to make the rows add up
_FEWEST_RATINGS = 2  # in a row of counts; with fewer there is no agreement to measure


def _numbers(columns: Sequence[Column]) -> Array:
    """The sample's filled rows, with NaN for a blank."""
    value = {key: number_of(key) for column in columns for key in (*column.counts, "")}
    rows = [row for row in zip(*(column.keys for column in columns), strict=True) if any(row)]
    return np.array([[value[key] for key in row] for row in rows], float).reshape(-1, len(columns))


def _is_declared(column: Column) -> bool:
    name = category_names([column.name], column.variable)[0]
    return find(name, column.variable.categories or ()) is not None


def looks_like_counts(numbers: Array) -> bool:
    """Whole numbers whose rows mostly share one sum, or whose columns run against each other."""
    rows, width = numbers.shape
    if min(rows, width) < 2:
        return False
    numbers = numbers.astype(float)
    sums = row_sums(numbers)
    if math.isnan(squares := sums @ sums):
        return _blanks_may_be_zeros(numbers) and looks_like_counts(np.nan_to_num(numbers))
    # Near 1 for unrelated columns, more for raters who agree, and less for counts.
    totals, flat = ones(rows, numbers.dtype) @ numbers, numbers.ravel("K")
    variation_of_columns = flat @ flat - totals @ totals / rows
    variation_of_sums = squares - sum(totals.tolist()) ** 2 / rows
    ratio = variation_of_sums / variation_of_columns if variation_of_columns > 0 else 1
    if ratio > _RISING_TOGETHER:
        return False
    ordered, odd = np.sort(sums), int(rows * (1 - NEARLY_ALL) + 1e-9)
    if (usual := ordered[rows // 2]) < _FEWEST_RATINGS:
        return False
    if ordered[odd] == usual == ordered[-1 - odd]:
        sharing = numbers[sums == usual]
        differing = np.count_nonzero(sharing.max(1) > sharing.min(1))
        if len(sharing) >= NEARLY_ALL * rows and differing > MOST * len(sharing):
            return True
    if rows <= ENOUGH_ROWS or ratio >= COUNTS_VARIANCE:
        return False
    is_sparse = np.count_nonzero(numbers) < COUNTS_VARIANCE * numbers.size and numbers.max() > 2
    # A variance's logarithm has this standard error.
    is_clear = ratio < math.exp(-2 * CLEAR_ERRORS * math.sqrt(2 / (rows - 1)))
    return is_clear or bool(is_sparse and ratio < 1 - COUNTS_VARIANCE)


def _blanks_may_be_zeros(numbers: Array) -> bool:
    """In a crowd's grid each row has several cells filled; in counts, agreement fills just one."""
    filled = np.isfinite(numbers).sum(1)
    if filled.mean() > (1 - A_FEW / 2) * numbers.shape[1]:
        return True
    return bool(not (numbers == 0).any() and (filled.min() <= 1 or filled.max() > filled.min()))


def proposed(sample: Sample) -> Iterator[Candidate]:
    """Each column is a category, and each cell counts the raters who chose it."""
    free = sample.by_item[1]
    columns = [c for c in free if c.kind != "total" and (c.kind != "summary" or c.is_whole)]
    columns = [column for column in columns if column.filled or column.heading]
    numeric = [column for column in columns if column.numbers or not column.filled]
    # Declared categories settle it first, so that a slip in a table of counts is reported as one.
    declared = [c for c in numeric if _is_declared(c) and number_of(c.name) is None]
    headed = columns[1:] and [c.kind for c in numeric].count("category") > MOST * len(columns)
    has_zeros = any(not c.is_whole or "0" in c.counts or "" in c.keys for c in numeric)
    if (columns[1:] and len(declared) > MOST * len(columns)) or (headed and has_zeros):
        yield _as_counts(sample, "counts", PLAIN)
        return
    whole = [column for column in numeric if column.is_whole]
    texts = [c for c in columns if c.filled and not c.numbers and not c.kind and not c.is_unique]
    are_occurrences = sample.request.variable.numbers == "occurrences"
    if len(whole) <= max(1, len(texts)) or sample.people or are_occurrences:
        return
    categories = _categories(whole)[0] or whole
    # A column of many numbers and no zero, such as an age, would drown out the others.
    apart = [c for c in categories if c.has_varied_numbers and "0" not in c.counts and c.heading]
    apart = apart if len(categories) - len(apart) > 1 else []
    categories = [column for column in categories if column not in apart]
    sums_fit = looks_like_counts(table := _numbers(categories))
    are_answers = all(column.kind == "answer" for column in categories)
    has_total = any(column.kind == "total" for column in free)
    is_confirmed = sums_fit and (headed or has_total or all(map(_is_declared, whole)))
    is_confirmed |= categories == columns and bool(sample.ids) and _share_out_one_total(table)
    if not apart and (is_confirmed or are_answers):
        yield _as_counts(sample, "counts", PLAIN)
    elif sums_fit or headed or are_answers or _could_be_categories(categories, table):
        if apart:
            yield _as_counts(
                sample.given(ignore=names(apart)), "counts", LIKELY, ignore=names(apart)
            )
        yield _as_counts(sample, "counts", LIKELY)
    else:
        yield _as_counts(sample, "counts", OFFERED)


def _share_out_one_total(table: Array) -> bool:
    """Ranks also have one sum, and so do raters' own totals, but there the rows are few."""
    sums, are_ranks = table.sum(1), len(np.unique(np.sort(table), axis=0)) == 1
    return bool(np.ptp(sums) == 0 and len(sums) > MANY_ROWS * sums[0] and not are_ranks)


def _could_be_categories(columns: list[Column], table: Array) -> bool:
    """Under headings that may be categories, it is enough that the columns do not rise together."""
    filled = np.nan_to_num(table)
    if not all(column.heading for column in columns) or not _blanks_may_be_zeros(table):
        return False
    pairs = [agreement.between(*pair) for pair in combinations(columns[:MOST_LEVELS], 2)]
    mean = agreement.mean_of(pairs)
    if filled.all() or filled.max() < 2:
        return mean.value < -CLEAR_ERRORS * mean.error
    # Uneven totals make counts rise together too, but raters would sometimes all say 0.
    is_sparse = np.count_nonzero(filled) < (1 - OUTLIER_RATIO) * filled.size and filled.any(1).all()
    are_raters = mean.value > 0 and any(
        pair.is_clear or pair.value > OUTLIER_RATIO for pair in pairs
    )
    return not are_raters or bool(is_sparse and mean.value < OUTLIER_RATIO)


def as_said(sample: Sample) -> Iterator[Candidate]:
    yield replace(_as_counts(sample, str(sample.options.layout), PLAIN), options={})


def _as_counts(sample: Sample, layout: str, standing: Standing, **more: object) -> Candidate:
    implied, columns = sample.by_item
    if layout == "table":
        first = (
            sample.free[0] if not sample.having("item") and _names_the_rows(sample.free) else None
        )
        implied, columns = {"item": first.name} if first else {}, sample.free[bool(first) :]
    has_headings = any(sample.table.headings)
    is_blank = sample.table.complete or has_headings
    blank = [
        c for c in columns if not (c.filled or c.heading or sample.table.is_array) and is_blank
    ]
    columns = [column for column in columns if column not in blank]
    _, total, others = _categories(columns, cross_table=layout == "table")
    aside = dict.fromkeys(blank, EMPTY) | others | ({total: CHECKED_TOTAL} if total else {})
    doubt = (
        "These whole numbers could be ratings, or counts of raters in each category: their sums "
        "and their headings do not settle it."
        if layout == "counts"
        else "The rows are named much as the columns are, so this could be two raters' cross-table."
    )
    at_most = OFFERED if standing == PLAIN else PLAIN
    return Candidate(sample, standing, {"layout": layout, **more}, implied, aside, doubt, at_most)


def _categories(
    columns: list[Column], *, cross_table: bool = False
) -> tuple[list[Column], Column | None, dict[Column, str]]:
    """The categories, the column of totals if there is one, and what the others hold."""
    undeclared = [column for column in columns if not _is_declared(column)]
    is_margin = cross_table and fold(columns[-1].heading) == "all"  # as pandas heads it
    totals = [c for c in undeclared if c.kind == "total" or (is_margin and c is columns[-1])]
    total = next(iter(totals), None)
    others = {
        c: why
        for c in undeclared
        if c is not total and (why := _content_other_than_counts(c, columns))
    }
    kept = [column for column in columns if column is not total and column not in others]
    if len(kept) <= 2 or cross_table:  # two categories must remain
        return kept, total, others
    numbers = dict(zip(kept, np.nan_to_num(_numbers(kept)).T, strict=True))
    sums = np.asarray(sum(numbers.values()))
    if total is None and len(sums) > ENOUGH_ROWS:
        for column, values in numbers.items():
            is_sum_of_the_rest = (2 * values == sums).all()
            if is_sum_of_the_rest and not _is_declared(column):
                return [other for other in kept if other is not column], column, others
    others |= dict.fromkeys(_non_categories(numbers), CONTEXT)
    return [column for column in kept if column not in others], total, others


def _content_other_than_counts(column: Column, columns: list[Column]) -> str | None:
    """Returns None for counts, even with a few typos, which are reported later."""
    is_index = columns[-1].heading and not column.heading and column.is_unique  # as pandas writes
    is_numbering = is_index or (column.kind not in (None, "answer") and column.is_row_number)
    is_numbering = is_numbering and column.filled >= ENOUGH_ROWS
    if column.kind in ("item", "id") or is_numbering:
        return "ids"
    if column.kind in ("summary", "name or summary") and not column.is_whole:
        return "a summary" if column.filled else None
    if column.numbers:
        return None
    has_no_number = column.filled and all(number_of(key) is None for key in column.counts)
    if column.kind == "remark" or (has_no_number and sum(bool(c.numbers) for c in columns) > 1):
        return non_rating_content(column, 0) or CONTEXT
    return non_rating_content(column, 0)


def _non_categories(numbers: dict[Column, Array]) -> Sequence[Column]:
    """Columns that keep the rows from adding up, or else those headed as context or reference."""
    total = sum(numbers.values())

    def share_with_usual_sum(without: Sequence[Column]) -> float:
        sums = np.asarray(total - sum(numbers[column] for column in without))
        return max(Counter(sums[sums > 1].tolist()).values(), default=0) / max(len(sums), 1)

    doubtful = [column for column in numbers if column.heading and not _is_declared(column)]
    sizes = range(1, min(_MOST_LEFT_OUT, len(numbers) - 2) + 1)
    choices = [choice for size in sizes for choice in combinations(doubtful[:MOST_COMPARED], size)]
    if share_with_usual_sum(()) >= NEARLY_ALL or not choices:
        return ()
    best = max(choices, key=share_with_usual_sum)
    are_headed_as_others = all(column.kind not in (None, "category", "answer") for column in best)
    is_plain = share_with_usual_sum(()) < MOST and len(numbers[best[0]]) >= MANY_ROWS
    if share_with_usual_sum(best) >= NEARLY_ALL and (are_headed_as_others or is_plain):
        return best
    return [
        c
        for c in doubtful
        if c.kind == "reference" or (c.kind == "context" and "0" not in c.counts)
    ]


def as_cross_table(sample: Sample) -> Iterator[Candidate]:
    """Row names equal to the column names, above counts that are largest on the diagonal."""
    columns = [column for column in sample.free if column.filled or column.heading]
    if len(columns) <= 2 or not columns[1].heading:
        return
    first, rest = columns[0], [c for c in columns[1:] if c.numbers and c.kind != "total"]
    if first.kind in ("item", "id", "rater") or first.filled > MOST_COMPARED + len(rest):
        return
    down = {fold(cell): row for row, cell in enumerate(first.cells) if fold(cell) != "all"}
    across = {fold(c.heading): c for c in rest if fold(c.heading) != "all"}  # pandas' margins
    # A label that one rater never used is missing from a pivot table's rows or columns.
    shared = down.keys() & across.keys()
    if len(shared) < max(2, MOST * len(across)):
        starts = {words_of(c.heading)[:length] for c in rest for length in (1, 2, 3)}
        if not first.numbers and len(down) > 1 and starts >= set(map(words_of, down)):
            yield _as_counts(sample, "table", LIKELY)  # such as several, side by side
        return
    cells = {
        (a, b): number_of(c.keys[row]) or 0 for a, row in down.items() for b, c in across.items()
    }
    if not (diagonal := np.mean([cells[name, name] for name in shared])) and len(shared) > 2:
        return  # people who rate each other, but not themselves
    usual = np.mean(list(cells.values()))
    has_heavy_diagonal = len(shared) < ENOUGH_ROWS or diagonal > _HEAVY_DIAGONAL * usual
    is_whole = len(first.counts) == first.filled and len(shared) >= MOST * len(down | across)
    if is_whole or not first.numbers:
        is_plain = is_whole and has_heavy_diagonal
        is_plain &= not (first.numbers and down.keys() != across.keys())
        yield _as_counts(sample, "table", PLAIN if is_plain else LIKELY)


def _names_the_rows(columns: list[Column]) -> bool:
    """Whether a cross-table's first column holds its labels."""
    first = columns[0]
    if not any(column.heading for column in columns):
        return False
    is_square = len(first.cells) == len(columns)
    repeats_headings = first.counts.keys() & {fold(column.heading) for column in columns[1:]}
    return (
        not (first.is_whole and is_square)
        or not first.heading
        or first.is_headed_as_ids
        or bool(repeats_headings)
    )


def with_frequencies(sample: Sample) -> Iterator[Candidate]:
    """Rows that list combinations of labels, beside a column that counts their items."""
    free = sample.filled
    if sample.options.count or sample.table.is_array or len(free) <= 2:
        return
    has_ids = any(column.is_unique and not column.numbers for column in free)
    for number in sorted(filter(_may_count, free), key=lambda column: column.kind != "frequency"):
        is_headed = number.kind == "frequency" or number.heading.lower() == "n"
        if (is_headed and not has_ids) or _lists_patterns(sample, number):
            doubt = f"Column {quote(number.name)} may count the items that have each row's ratings."
            for propose in (wide.proposed, long.proposed):
                candidates = supposing(sample, {"count": number.name}, propose, LIKELY, doubt)
                yield from islice(candidates, 1)
            return


def _may_count(column: Column) -> bool:
    whole = (key.isdecimal() or GROUPED_NUMBER.fullmatch(key) for key in column.counts)
    return len(column.counts) > 1 and all(whole) and not column.is_row_number


def _lists_patterns(sample: Sample, number: Column) -> bool:
    """Whether the other columns hold most combinations of a few shared labels, each once."""
    if not sample.table.complete or len(sample.filled) > LARGEST_PANEL:
        return False
    others = [column for column in sample.filled if column is not number]
    few = [column for column in others if len(column.counts) < min(MOST_LEVELS, column.filled)]
    if len(few) < 2 or any(column.filled < NEARLY_ALL * number.filled for column in few):
        return False
    if number.filled < MOST * math.prod(len(column.counts) for column in few) or repeats(*few):
        return False
    raters = max(linked(few, Column.is_like), key=len)
    are_named = any(column.kind == "rater" or column.is_headed_as_ids for column in raters)
    is_unlike = len(number.counts) > len(raters[0].counts) and not number.is_like(raters[0])
    return len(raters) > 1 and is_unlike and not are_named
