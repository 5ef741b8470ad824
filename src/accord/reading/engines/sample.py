"""An engine's frame as a table, of which only a sample is ever fetched."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
from narwhals import dependencies as libraries

from accord.data.errors import OptionError
from accord.data.messages import option
from accord.data.reading import ROW_NUMBER, Steps
from accord.data.receipt import Receipt
from accord.options.declarations import ReadOptions
from accord.reading.engines import queries
from accord.reading.formats.exports.answers import Export
from accord.reading.formats.frames import table_of_columns, table_of_frame
from accord.reading.formats.table import Table, sample_rows


def is_engine(data: Any) -> bool:
    is_spark = libraries.is_pyspark_dataframe(data) or libraries.is_pyspark_connect_dataframe(data)
    return is_spark or libraries.is_polars_lazyframe(data) or libraries.is_duckdb_relation(data)


def table_of_engine(native: Any, options: ReadOptions, extra: Mapping[str, Any]) -> Table | Export:
    """Return the frame as a table. One that the sample holds whole is read as in memory."""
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
    return _sampled(frame, headings, Receipt(format="engine"))


def _sampled(frame: queries.Frame, headings: list[str], receipt: Receipt) -> Table | Export:
    head = queries.fetch(frame.head(sample_rows(len(headings)) + 1))
    if head.height <= sample_rows(len(headings)):
        head.columns = headings
        return table_of_frame(head, {}, replace(receipt, format="frame"))
    return replace(table_of_columns(headings, head.get_columns(), receipt), engine=frame)


def filtered(table: Table, steps: Steps, named: Sequence[str]) -> Table:
    """Return the table with the rows that count, and refuse any other of the `named` steps."""
    from accord.reading.steps.rows import FILTERED_OUT, Filter

    others = [option(name) for name in named if name != "where"] + [ROW_NUMBER] * steps.numbers_rows
    if others:
        raise queries.unsupported(others[0])
    frame, receipt = table.engine, table.receipt
    for rule in steps.where:
        where = Filter.of(rule, table)
        text = nw.col(str(where.place)).cast(nw.String).fill_null("")
        counts = queries.summary(frame.select(value=text), ["value"], "values to filter by")
        listed = where.listed_among(counts["value"], {})
        is_dropped = counts["value"].is_in(listed) != where.keeps_them
        receipt = receipt.dropping(FILTERED_OUT, int(counts["count"].filter(is_dropped).sum()))
        if listed:
            frame = frame.filter(text.is_in(listed) if where.keeps_them else ~text.is_in(listed))
    kept = _sampled(frame, table.headings, receipt)
    assert isinstance(kept, Table)
    return kept
