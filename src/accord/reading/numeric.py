"""The fast way in for arrays of numbers, which never pass through a frame."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from accord.data.matrices import Array
from accord.data.reading import ColumnRole, Kind, Reading
from accord.data.receipt import CallersTypes, Receipt
from accord.data.study import Part, Study
from accord.options.declarations import ReadOptions
from accord.options.request import Request
from accord.options.values import DEFAULTS
from accord.reading.assemble import counts
from accord.reading.assemble.cells import (
    HEAD_CELLS,
    Cells,
    are_mostly_distinct,
    encode_numbers,
    joint_codes,
)
from accord.reading.assemble.ratings import (
    Coded,
    check_rater_limit,
    default_names,
    from_grid,
    without_raters,
)
from accord.reading.formats.arrays import RaterColumns, as_numbers, table_of_array
from accord.reading.formats.table import sample_rows
from accord.reading.guess.counts import looks_like_counts
from accord.reading.guess.decide import plain_guess
from accord.reading.guess.doubts import ask_if_ambiguous
from accord.reading.guess.measurements import with_measurements
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import (
    MANY_FRACTIONS,
    MANY_ROWS,
    MOST_ACROSS,
    MOST_LEVELS,
    NEARLY_ALL,
    OUTLIER_RATIO,
)

_LONG_TABLE_COLUMNS = 3  # item, rater and label


@lru_cache(maxsize=32)
def _plain_receipt(
    width: int, request: Request, dtypes: tuple[np.dtype[Any], ...]
) -> Receipt | None:
    """Every column is a rater, or a category. None if the options ask for more than that."""
    options = request.reading
    plain = ReadOptions(layout=options.layout, unnamed_raters=options.unnamed_raters)
    asks_more = request.codebook or options != plain or request.design != DEFAULTS.design
    if asks_more or options.layout in ("long", "table"):
        return None
    check_rater_limit(width)
    raters = [None] * width if options.layout == "counts" else default_names(width)
    columns = tuple(ColumnRole("", "ratings", name) for name in raters)
    variables = (request.variable,)
    layout = options.layout or "wide"
    kind: Kind = "counts" if layout == "counts" else "ratings"
    return Receipt(
        layout,
        plan=Reading(kind, columns, variables, unnamed_raters=options.unnamed_raters),
        variable=request.variable,
        types=CallersTypes(tuple(("ratings", dtype) for dtype in dtypes if layout == "wide")),
    )


def study_of_numbers(data: Any, request: Request) -> Study | None:
    """None for data or options that need a table."""
    encode = _of_columns if isinstance(data, RaterColumns) else _of_rows
    if (encoded := encode(data, request)) is None:
        return None
    cells, receipt = encoded
    plan = receipt.plan
    assert plan is not None
    names = default_names(len(plan.columns))
    coded = Coded(cells, receipt, request.variable, headings=names)
    if plan.layout == "counts":
        categories = counts.category_names([""] * len(names), request.variable)
        ratings = counts.from_counts(coded, categories)
    else:
        ratings = from_grid(coded, names)
        if len(ratings.scale) >= MANY_FRACTIONS:
            measured = with_measurements(Study.of(ratings), request)
            plan, ratings = measured.plan, measured.parts[0].ratings
        ask_if_ambiguous(ratings, plan, request)
    return Study(plan, (Part("", "", without_raters(ratings, plan)),))


def _are_many_measurements(numbers: Array) -> bool:
    """Those go through a table, whose scan spells none of them."""
    is_long = numbers.dtype.kind == "f" and len(numbers) >= HEAD_CELLS
    return is_long and are_mostly_distinct(numbers[:HEAD_CELLS].ravel())


def _of_columns(data: RaterColumns, request: Request) -> tuple[Cells, Receipt] | None:
    columns = [column for values in data if (column := as_numbers(values)) is not None]
    receipt = _plain_receipt(len(data), request, tuple(column.dtype for column in columns))
    if len(columns) < len(data) or len({c.shape for c in columns}) > 1 or receipt is None:
        return None
    if _are_many_measurements(columns[0]):
        return None
    return joint_codes([encode_numbers(column) for column in columns]), receipt


def _of_rows(data: Any, request: Request) -> tuple[Cells, Receipt] | None:
    numbers = as_numbers(data) if isinstance(data, (np.ndarray, list, tuple)) else None
    if numbers is None or numbers.ndim != 2:
        return None
    if request.reading.transpose:
        numbers = numbers.T
        request = request._replace(reading=replace(request.reading, transpose=False, layout="wide"))
    receipt = _plain_receipt(numbers.shape[1], request, (numbers.dtype,))
    if receipt is None or receipt.plan is None or _are_many_measurements(numbers):
        return None
    cells = Cells(*encode_numbers(numbers), plain_numbers=True)
    head = numbers[: sample_rows(numbers.shape[1])]
    if request.reading.layout is None and cells.spellings[0][:1] != "-" and looks_like_counts(head):
        return None
    if receipt.layout == "wide" and _needs_inference(head, cells, request):
        table = replace(table_of_array(head[:, :MOST_ACROSS], {})[0], complete=True)
        guess, _ = plain_guess(Sample(table, table, request))
        if guess.reading.columns != receipt.plan.columns[:MOST_ACROSS]:
            return None
    return cells, receipt


def _needs_inference(head: Array, cells: Cells, request: Request) -> bool:
    """Whether the rules could find ids, a key, or raters in rows. Mostly they cannot."""
    (rows, width), labels = head.shape, len(cells.spellings)
    has_many_labels = rows >= MANY_ROWS and labels > min(MOST_LEVELS + 1, NEARLY_ALL * rows)
    if has_many_labels:  # a column that seldom equals its neighbour may hold ids
        least_agreement = (head[:, 1:] == head[:, :-1]).mean(0).min(initial=1)
        if least_agreement < OUTLIER_RATIO:
            return True
    if request.reading.layout is not None:
        return False
    may_have_key = (
        width == _LONG_TABLE_COLUMNS and labels**2 >= rows >= MANY_ROWS and not has_many_labels
    )
    return may_have_key or width > max(rows, MANY_ROWS - 1)
