"""JSON and JSON Lines: a tool's export, or a plain table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from accord.model import limits
from accord.model.errors import InputError
from accord.model.options import Options
from accord.model.receipt import Receipt
from accord.read import exports
from accord.read.exports.answers import Export
from accord.read.frames import cell_text, table_of_columns, table_of_frame, table_of_scan
from accord.read.headings import kind_of
from accord.read.source import Source
from accord.read.table import Table, table_of_text


def read_json(source: Source, encoding: str, options: Options) -> Table | Export:
    try:
        with source.text(encoding) as stream:
            first = stream.readline(limits.LINE_BYTES)
            lines = bool(stream.read(4096).strip()) and _is_whole_object(first)
        streams = lines and encoding == "utf_8_sig" and source.size > limits.MIB
        if streams and not exports.json_tool(json.loads(first)):
            scan = pl.scan_ndjson(source.content, infer_schema_length=None)
            return table_of_scan(scan, source, "JSON Lines")
        if source.size > limits.JSON_BYTES:
            raise source.too_large("JSON", limits.JSON_BYTES)
        with source.text(encoding) as stream:
            if lines:
                data = [_parse(line, source, n) for n, line in enumerate(stream) if line.strip()]
            else:
                data = _parse(stream.read(), source, 0)
    except RecursionError:
        raise InputError(f"{source.title} is nested too deeply to be a table of ratings.") from None
    receipt = Receipt(format="JSON Lines" if lines else "JSON", sources=(source.name,))
    return _table_of_data(data, source, receipt, options)


def _is_whole_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), (dict, list))
    except ValueError:
        return False


def _parse(text: str, source: Source, lines_before: int) -> Any:
    try:
        return json.loads(text, parse_float=str)  # so that the code 1.10 keeps its spelling
    except ValueError as error:
        line = lines_before + (1 if lines_before else getattr(error, "lineno", 1))
        raise InputError(
            f"{source.title} is not valid JSON: line {line}: "
            f"{getattr(error, 'msg', 'bad number')}.",
            "export it again; it may have been cut short.",
        ) from None


def _table_of_data(data: Any, source: Source, receipt: Receipt, options: Options) -> Table | Export:
    if isinstance(data, dict):
        parts = list(data.values())
        tables = [part for part in parts if part and _all(part, dict)]
        if data.get("kind") == "accord record":
            raise InputError(
                f"{source.title} is a record, not ratings.", "use `accord verify` on it."
            )
        if exports.json_tool(data):
            data = [data]
        elif _all(data.get("data"), list) and isinstance(data.get("columns"), list):
            data = [data["columns"], *data["data"]]
        elif len(tables) == 1:
            data = tables[0]
        elif _all(parts, list):
            return table_of_columns(list(data), parts, receipt)
        elif _all(parts, dict) and (
            any(kind_of(key) in ("item", "one rater") for key in data)
            or (len(parts[0]) > len(parts) and all(map(str.isdecimal, parts[0])))
        ):
            return replace(table_of_frame(data, {}), receipt=receipt)
        elif _all(parts, dict) and all(kind_of(key) == "one rater" for key in parts[0]):
            data = [{"item": key, **part} for key, part in data.items()]
    if _all(data, dict):
        return table_of_records(data, receipt)
    if _all(data, list):
        return table_of_text([[cell_text(cell) for cell in row] for row in data], receipt, options)
    raise InputError(
        f"{source.title} is JSON, but neither a table of ratings nor a known tool's export.",
        'write a list of objects, such as [{"item": 1, "rater": "a", "label": "x"}].',
    )


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def table_of_records(records: Sequence[Mapping[str, Any]], receipt: Receipt) -> Table | Export:
    if tool := exports.json_tool(records[0]):
        return exports.collect(tool, records, receipt)
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) * len(records) > limits.WORKBOOK_CELLS:
        raise InputError("The records share too few keys to be the rows of one table.")
    return table_of_columns(keys, [[each.get(key) for each in records] for key in keys], receipt)
