"""Frames and columns in memory, and Polars' lazy scans of files, as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from accord.model import progress
from accord.model.errors import InputError
from accord.model.matrices import chunks
from accord.model.options import text_of
from accord.model.receipt import Receipt
from accord.model.scale import tidy
from accord.read.labels import NESTED, Levels, set_text
from accord.read.source import Source
from accord.read.table import BATCH_ROWS, Table, sample_rows

_SLICE_CELLS = 2**21


def cell_text(value: Any) -> str:
    """A list or a set in a cell is a set of labels."""
    if isinstance(value, str):
        return value
    if isinstance(value, (list, tuple, set, frozenset, np.ndarray)):
        nested = any(isinstance(member, (list, dict)) for member in value)
        return NESTED if nested else set_text([text_of(member) for member in value])
    return NESTED if isinstance(value, dict) else text_of(value)


def as_series(values: Any) -> pl.Series:
    """Any column as text, categories or numbers."""
    if hasattr(values, "factorize"):
        return _from_pandas(values)
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if isinstance(values, np.ndarray) and values.dtype.kind in "biufU":
        values = pl.Series(values.astype(np.float32) if values.dtype == np.float16 else values)
    elif hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        values = values if isinstance(values, pl.Series) else pl.Series(values)
    if not isinstance(values, pl.Series):
        cells = values.tolist() if isinstance(values, np.ndarray) else list(values)
        if (texts := _plain_text(cells)) is not None:
            return texts
        return pl.Series([cell_text(cell) for cell in cells], dtype=pl.String)
    kind = values.dtype
    if kind.is_nested() or kind in (pl.Object, pl.Duration) or kind.is_decimal():
        return pl.Series([cell_text(cell) for cell in values.to_list()], dtype=pl.String)
    if kind == pl.Boolean:
        return values.replace_strict({True: "True", False: "False"}, return_dtype=pl.String)
    if kind.is_numeric() or kind in (pl.Categorical, pl.Enum):
        return values
    return values.cast(pl.String)


def _from_pandas(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return as_series(column.to_numpy())
    if (
        hasattr(column.array, "__arrow_array__")
        and getattr(column.dtype, "storage", "") == "pyarrow"
    ):
        return as_series(column.array.__arrow_array__())
    if column.dtype.name == "category":
        codes, distinct = column.array.codes, column.array.categories
    else:
        cells = np.asarray(column.array, dtype=object)
        if (texts := _plain_text(cells)) is not None:
            return texts
        try:
            codes, distinct = column.factorize()
        except TypeError:  # lists and sets
            return as_series(cells)
    return pl.Series(_texts_of_codes(distinct)).gather(codes)


def _texts_of_codes(distinct: Any) -> list[str]:
    """pandas marks a gap -1, which picks the last text."""
    return [*map(cell_text, distinct.tolist()), ""]


def _plain_text(cells: Any) -> pl.Series | None:
    """The cells, if each is a string or None."""
    if not isinstance(next((cell for cell in cells if cell is not None), None), str):
        return None
    try:
        return pl.Series(cells, dtype=pl.String, strict=True)
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        return None


def _levels(column: Any) -> Levels | None:
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, pl.Enum):
        return Levels(tuple(dtype.categories))
    if getattr(dtype, "ordered", False):
        return Levels(tuple(map(text_of, column.cat.categories)))
    if getattr(getattr(column, "type", None), "ordered", False):  # an Arrow dictionary
        return Levels(tuple(map(text_of, column.combine_chunks().dictionary.to_pylist())))
    return None


def _head(column: Any, rows: int) -> list[str]:
    head = (column.array if hasattr(column, "iloc") else column)[:rows]
    if hasattr(head, "to_pylist"):
        cells = head.to_pylist()
    elif hasattr(head, "codes") and len(head.categories) < rows:
        texts = _texts_of_codes(head.categories)
        return [texts[code] for code in head.codes.tolist()]
    elif hasattr(head, "isna"):
        cells = np.asarray(head, dtype=object).tolist()
    else:
        cells = (
            head.to_list() if hasattr(head, "to_list") else getattr(head, "tolist", lambda: head)()
        )
    if set(map(type, cells)) <= {str}:
        return list(cells)
    return [cell if type(cell) is str else cell_text(cell) for cell in cells]


def table_of_columns(headings: Sequence[Any], columns: Sequence[Any], receipt: Receipt) -> Table:
    lengths = {len(column) for column in columns}
    if len(lengths) > 1:
        raise InputError(
            f"The columns differ in length ({min(lengths):,} to {max(lengths):,} cells).",
            "give each a cell for every item, with None for a gap.",
        )
    if not any(lengths):
        raise InputError("There are no ratings: the data is empty.")
    rows = sample_rows(len(columns))

    def batches(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame([as_series(columns[index]).alias(str(index)) for index in wanted])

    return Table(
        [tidy(text_of(heading)) for heading in headings],
        [_head(column, rows) for column in columns],
        batches,
        receipt,
        complete=max(lengths) <= rows,
        levels={n: levels for n, column in enumerate(columns) if (levels := _levels(column))},
    )


def table_of_frame(frame: Any, extra: Mapping[str, Any]) -> Table:
    """`extra` holds further columns, by heading."""
    headings, columns, index = _columns_of(frame)
    table = table_of_columns(
        [*headings, *extra], [*columns, *extra.values()], Receipt(format="frame")
    )
    return replace(table, index=index)


def _columns_of(frame: Any) -> tuple[list[Any], list[Any], int | None]:
    if isinstance(frame, Mapping):
        parts = list(frame.values())
        if parts and all(isinstance(part, Mapping) for part in parts):  # as `to_dict` gives
            keys = list(dict.fromkeys(key for part in parts for key in part))
            return ["", *frame], [keys, *([part.get(key) for key in keys] for part in parts)], None
        return list(frame), parts, None
    if hasattr(frame, "iloc"):
        columns = [column for _, column in frame.items()]
        labels = frame.index
        if labels.names == [None] and labels.dtype.kind in "iu":  # row numbers
            return list(frame.columns), columns, None
        levels = [labels.get_level_values(n).to_series() for n in range(labels.nlevels)]
        return [*labels.names, *frame.columns], levels + columns, labels.nlevels - 1
    if hasattr(frame, "column_names"):
        return list(frame.column_names), list(frame.columns), None
    frame = frame if isinstance(frame, pl.DataFrame) else pl.DataFrame(frame)
    return frame.columns, frame.get_columns(), None


def _slices(scan: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Parquet can be entered anywhere, and Polars' own stream would read far ahead of us."""
    rows, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
    for part in chunks(rows, width, _SLICE_CELLS):
        yield scan.slice(part.start, part.stop - part.start).collect()


def table_of_scan(scan: pl.LazyFrame, source: Source, kind: str) -> Table:
    """A file that Polars can stream."""
    faults = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
    try:
        names = scan.collect_schema().names()
        head = scan.head(sample_rows(len(names)) + 1).collect()
    except faults as error:
        raise source.damaged(kind, error) from None

    def batches(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
        chosen = scan.select(pl.nth(index).alias(str(index)) for index in wanted)
        rows = 0
        try:
            for batch in (
                _slices(chosen)
                if kind == "Parquet"
                else chosen.collect_batches(chunk_size=BATCH_ROWS)
            ):
                rows += batch.height
                progress.report(f"Reading {source.name}", rows)
                yield pl.DataFrame([as_series(column).alias(column.name) for column in batch])
        except faults as error:
            raise source.damaged(kind, error) from None

    if head.is_empty():
        raise InputError(f"{source.title} holds no ratings: it has no rows.")
    receipt = Receipt(format=kind, sources=(source.name,))
    return replace(table_of_columns(names, head.get_columns(), receipt), batches=batches)
