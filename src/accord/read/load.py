"""The one way in: whatever the user holds, to `Ratings`."""

import glob
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from accord.model.errors import InputError, OptionError
from accord.model.options import ColumnName, Options, flag
from accord.model.ratings import Ratings
from accord.model.receipt import Receipt
from accord.model.rows import Counts
from accord.model.scale import find
from accord.read.arrays import RaterColumns, check_alignment, read_numbers, table_of_array
from accord.read.source import Source

if TYPE_CHECKING:
    from accord.read.table import Table

_FILES = (str, os.PathLike, Source)
_ENGINES = {"LazyFrame", "DuckDBPyRelation"}


def sources_of(data: Any) -> list[Source] | None:
    """The files that `data` names or holds; None if it is ratings in memory."""
    several = data if type(data) in (list, tuple) else [data]
    if not several or not all(
        isinstance(each, _FILES) or hasattr(each, "read") for each in several
    ):
        return None
    return [source for each in several for source in _sources(each)]


def _sources(file: Any) -> list[Source]:
    if isinstance(file, Source):
        return [file]
    if file == "-":
        return [Source("standard input", sys.stdin.buffer.read())]
    if not isinstance(file, _FILES):
        content = file.read()
        name = Path(str(getattr(file, "name", "stream"))).name
        return [Source(name, content.encode() if isinstance(content, str) else content)]
    path = Path(file).expanduser()  # type: ignore[arg-type]
    matches = [] if os.path.exists(path) else sorted(glob.glob(str(path), recursive=True))
    return [Source.at(Path(match)) for match in matches] or [Source.at(path)]


def is_engine(data: Any) -> bool:
    return type(data).__name__ in _ENGINES or type(data).__module__.startswith("pyspark.sql")


def load(data: Any, options: Options, extra: Mapping[str, Any] | None = None) -> Ratings:
    """`extra` holds columns, such as clusters, that were given beside the data."""
    if isinstance(data, RaterColumns):
        check_alignment(data)
    ratings = read_numbers(data, options) if isinstance(data, (np.ndarray, list, tuple)) else None
    if ratings is None and is_engine(data):
        from accord.read.engine import read_engine

        ratings = read_engine(data, options)
    elif ratings is None:
        ratings = _load_table(data, options, extra or {})
    return unnamed(ratings) if options.unnamed_raters else ratings


def unnamed(ratings: Ratings) -> Ratings:
    counts = Counts(ratings.rows.counts(len(ratings.scale)))
    return replace(ratings, raters=None, rows=counts, summaries=None)


def _load_table(data: Any, options: Options, extra: Mapping[str, Any]) -> Ratings:
    from accord.read.layouts import read_table
    from accord.read.reference import with_reference

    reference, ragged = options.reference, False
    may_be_file = (
        reference is not None and reference not in extra and not isinstance(reference, ColumnName)
    )
    apart = may_be_file and os.path.isfile(str(reference))
    if (sources := sources_of(data)) is not None:
        from accord.read.files import read_files

        if extra:
            raise OptionError(f"With a file, {flag(next(iter(extra)))} takes a column's name.")
        table = read_files(sources, replace(options, reference=None) if apart else options)
    elif isinstance(data, (np.ndarray, list, tuple)) and not _is_records(data):
        table, ragged = table_of_array(data, extra)
        if isinstance(data, RaterColumns):
            options = replace(options, layout="wide")
    else:
        table = _table_of_frame(data, options, extra)
    if options.sheet is not None and table.receipt.sheet is None:
        raise OptionError(f"--sheet applies to a workbook, and {table.title} is not one.")
    if table.receipt.question is not None:
        options = replace(options, layout="long", item=None, rater=None, label=None, question=None)
    if reference is not None and may_be_file and find(reference, table.headings) is None:
        ratings = read_table(table, replace(options, reference=None))
        return with_reference(ratings, reference, table, options)
    ratings = read_table(table, options)
    if reference is not None:
        ratings = with_reference(ratings, None, table, options)
    return unnamed(ratings) if ragged else ratings


def _is_records(data: Sequence[Any] | np.ndarray[Any, Any]) -> bool:
    return type(data) is list and bool(data) and all(isinstance(row, Mapping) for row in data)


def _table_of_frame(data: Any, options: Options, extra: Mapping[str, Any]) -> "Table":
    from accord.read import exports
    from accord.read.frames import table_of_frame
    from accord.read.json_records import table_of_records
    from accord.read.table import Table

    is_frame = hasattr(data, "columns") or type(data).__name__ == "RecordBatchReader"
    if isinstance(data, list):
        found = table_of_records(data, Receipt(format="records"))
    elif is_frame or (isinstance(data, Mapping) and all(map(np.iterable, data.values()))):
        found = exports.recognised(table_of_frame(data, extra), options)
    else:
        raise InputError(
            f"Cannot read ratings from a {type(data).__name__}.",
            "pass a path, a data frame, a two-dimensional array or a list of rows.",
        )
    return found if isinstance(found, Table) else exports.as_table([found], options)
