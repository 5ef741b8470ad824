"""An engine's frame as a table, of which only a sample is ever fetched."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import narwhals as nw

from accord.model.errors import OptionError
from accord.model.messages import option
from accord.model.option_stages import ReadOptions
from accord.model.receipt import Receipt
from accord.reading.engine import queries
from accord.reading.sources.exports.answers import Export
from accord.reading.sources.frames import table_of_columns, table_of_frame
from accord.reading.sources.table import Table, sample_rows


def is_engine(data: Any) -> bool:
    kinds = nw.dependencies
    is_spark = kinds.is_pyspark_dataframe(data) or kinds.is_pyspark_connect_dataframe(data)
    return is_spark or kinds.is_polars_lazyframe(data) or kinds.is_duckdb_relation(data)


def table_of_engine(native: Any, options: ReadOptions, extra: Mapping[str, Any]) -> Table | Export:
    """A frame that the sample holds whole is read as any frame in memory is."""
    if options.duplicates or extra:
        raise OptionError(
            f"An engine's rows have no order for {option('duplicates')}, or for a list of values, "
            "to go by.",
            "prepare the frame in the engine, or collect it yourself and pass that.",
        )
    frame = nw.from_native(native).lazy()
    headings = frame.collect_schema().names()
    numbers = [str(index) for index in range(len(headings))]
    if frame.implementation.is_spark_like():  # Spark reads a dot in a name as a field of a struct
        frame = nw.from_native(native.toDF(*numbers)).lazy()
    else:
        frame = frame.select(nw.nth(int(number)).alias(number) for number in numbers)
    head = queries.fetch(frame.head(sample_rows(len(headings)) + 1))
    if head.height <= sample_rows(len(headings)):
        head.columns = headings
        return table_of_frame(head, {}, Receipt(format="frame"))
    table = table_of_columns(headings, head.get_columns(), Receipt(format="engine"))
    return replace(table, engine=frame)
