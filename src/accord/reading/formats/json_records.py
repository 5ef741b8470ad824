"""JSON and JSON Lines: a tool's export, or a plain table."""

import glob
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import Any

import polars as pl

from accord.data import limits
from accord.data.errors import InputError
from accord.data.messages import command
from accord.data.reading import FileReading
from accord.data.receipt import Receipt
from accord.data.source import Source
from accord.reading.formats import exports, format_2, frames
from accord.reading.formats.exports.answers import Export
from accord.reading.formats.sheet import Sheet
from accord.reading.formats.table import JSON_DECODER, Table, cell_text

_BLOCK_LETTERS = 2**16  # so that what is parsed is still in the processor's cache when it is used


def read_json(source: Source, encoding: str) -> Sheet | Table | Export:
    try:
        first = _first_of_several_lines(source, encoding)
        kind = "JSON" if first is None else "JSON Lines"
        receipt = Receipt(format=kind, sources=(source.name,))
        if isinstance(first, dict) and not exports.json_tool(first):
            if not _suits_polars(source, encoding, first):
                return frames.table_of_plain_records(_records(source, encoding), receipt)
            content = source.content  # Polars takes any path here for a pattern
            escaped = content if isinstance(content, bytes) else glob.escape(str(content))
            scan = pl.scan_ndjson(escaped, infer_schema_length=None)
            return frames.table_of_scan(scan, source, "JSON Lines")
        return _table_of_data(json_value(source, encoding), source, receipt)
    except RecursionError:
        raise InputError(f"{source.title} is nested too deeply to be a table of ratings.") from None


def _suits_polars(source: Source, encoding: str, first: dict[str, Any]) -> bool:
    """Whether the lines are many, in UTF-8, and without lists of objects or codes such as 1.10."""
    has_objects = any(_is_list_of(value, dict) for value in first.values())
    if has_objects or encoding != "utf_8_sig" or source.size <= limits.MIB:
        return False
    if source.size > limits.JSON_BYTES or format_2.in_force():  # though 1.10 then becomes 1.1
        return True
    return not re.search(rb"[:\[,] ?\d+\.[1-9]0 ?[,}\]]", source.head(limits.MIB))


def json_value(source: Source, encoding: str) -> Any:
    """The whole file, or a list of its lines. A number with a fraction stays text."""
    values = list(_values(source, encoding))
    return values[0] if _first_of_several_lines(source, encoding) is None else values


def _values(source: Source, encoding: str) -> Iterator[Any]:
    source.check_size("JSON", limits.JSON_BYTES)
    with source.text(encoding) as stream:
        if _first_of_several_lines(source, encoding) is None:
            yield _parse(stream.read(), source, 0)
        before = 0
        while lines := stream.readlines(_BLOCK_LETTERS):
            yield from _parse_lines(lines, source, before)
            before += len(lines)


def _records(source: Source, encoding: str) -> Iterator[dict[str, Any]]:
    for value in _values(source, encoding):
        if not isinstance(value, dict):
            raise _no_table(source)
        yield value


def _parse_lines(lines: list[str], source: Source, before: int) -> Any:
    # As one list they are parsed twice as fast; one at a time, a fault is found in its line.
    filled = list(filterfalse(str.isspace, lines))
    with suppress(ValueError):
        if len(records := JSON_DECODER.decode(f"[{','.join(filled)}]")) == len(filled):
            return records
    return [_parse(line, source, n) for n, line in enumerate(lines, before) if line.strip()]


def _first_of_several_lines(source: Source, encoding: str) -> Any:
    """Return the first line's value if the file is JSON Lines, or else None."""
    with source.text(encoding) as stream:
        line = stream.readline(limits.LINE_BYTES)
        if line.endswith("\n") and stream.read(4096).strip():
            with suppress(ValueError):
                return json.loads(line)
    return None


def _parse(text: str, source: Source, lines_before: int) -> Any:
    try:
        return JSON_DECODER.decode(text)
    except ValueError as error:
        line = lines_before + (1 if lines_before else getattr(error, "lineno", 1))
        raise InputError(
            f"{source.title} is not valid JSON: line {line}: "
            f"{getattr(error, 'msg', 'bad number')}.",
            "export it again; it may have been cut short.",
        ) from None


def _table_of_data(data: Any, source: Source, receipt: Receipt) -> Sheet | Table | Export:
    if isinstance(data, dict):
        parts = list(data.values())
        tables = {key: part for key, part in data.items() if _is_list_of(part, dict)}
        if data.get("kind") == "accord record":
            raise InputError(
                f"{source.title} is a record, not ratings.", f"use {command('verify')} on it."
            )
        are_lists = _is_list_of(parts, list)
        if are_lists and len(tables) == len(parts) > 1:  # a list of records for each key
            data = [{"key": key, **record} for key, part in tables.items() for record in part]
        elif (are_lists and len(parts) > len(tables)) or _is_list_of(parts, dict):
            if not (_is_list_of(data.get("data"), list) and "columns" in data):
                return frames.table_of_frame(data, {}, receipt)
            data = [data["columns"], *data["data"]]  # pandas' "split"
        elif exports.json_tool(data):
            data = [data]
        elif len(tables) == 1:
            data = tables.popitem()[1]
    if _is_list_of(data, dict):
        return frames.table_of_records(data, receipt)
    if _is_list_of(data, list):
        return Sheet([list(map(cell_text, row)) for row in data], receipt, FileReading())
    raise _no_table(source)


def _no_table(source: Source) -> InputError:
    return InputError(
        f"{source.title} is JSON, but neither a table of ratings nor a known tool's export.",
        'write a list of objects, such as [{"item": 1, "rater": "a", "label": "x"}].',
    )


def _is_list_of(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)
