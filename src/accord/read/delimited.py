"""CSV and TSV files. Large ones are parsed a block at a time, so they never fill memory."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from accord.model import limits, progress
from accord.model.errors import InputError, LimitError
from accord.model.options import Options
from accord.model.receipt import Receipt
from accord.read.source import Source
from accord.read.table import Batches, Table, long_row, table_of_text

if TYPE_CHECKING:
    import polars as pl

_HEAD_CHARACTERS = 2**18
_HEAD_LINES = 50
_BLOCK_BYTES = 16 * limits.MIB
_SEPARATORS = {",": "CSV", ";": "CSV (semicolons)", "\t": "TSV"}


def read_delimited(source: Source, encoding: str, options: Options) -> Table:
    from clevercsv import Sniffer

    lines, whole = _first_lines(source, encoding)
    sample = "".join(
        line[:2000].rstrip("\n") + "\n" for line in lines[:_HEAD_LINES] if line.strip()
    )
    if "\0" in sample:
        raise source.undecodable()
    dialect = Sniffer().sniff(sample, delimiters=list(_SEPARATORS)) if sample else None
    separator = (dialect and dialect.delimiter) or ","
    numbered = list(_records(source, lines, separator, whole))
    receipt = Receipt(format=_SEPARATORS[separator], sources=(source.name,))

    def rest(start: int, width: int) -> Batches:
        skipped = numbered[start - 1][0] if start else 0
        return lambda wanted: _batches(source, encoding, separator, skipped, start, width, wanted)

    return table_of_text([row for _, row in numbered], receipt, options, None if whole else rest)


def _first_lines(source: Source, encoding: str) -> tuple[list[str], bool]:
    """The start of the file, and whether that is all of it."""
    with source.text(encoding) as stream:
        text = stream.read(_HEAD_CHARACTERS)
        for _ in range(max(1, _HEAD_LINES - text.count("\n"))):
            line = stream.readline(limits.LINE_BYTES)
            if len(line) == limits.LINE_BYTES:
                raise _endless_row(source)
            text += line
            if len(text) > limits.LINE_BYTES:
                break
        return io.StringIO(text).readlines(), not stream.read(1)


def _endless_row(source: Source) -> LimitError:
    return LimitError(
        f"{source.title} has a row of over {limits.LINE_BYTES // limits.MIB} MiB, the limit.",
        "check that it is a table, and that no quotation mark is left open.",
    )


def _records(
    source: Source, lines: Sequence[str], separator: str, whole: bool, before: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of lines up to its end."""
    csv.field_size_limit(limits.LINE_BYTES)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows = 0
    try:
        for row in reader:
            rows += 1
            yield reader.line_num, row
    except csv.Error:
        if whole or reader.line_num < len(lines) or not rows:
            raise InputError(
                f"Row {before + rows + 1} of {source.title} has a quotation mark out of place.",
                'close the quoted cell, and write a quotation mark inside it as "".',
            ) from None


def _blocks(source: Source, encoding: str, skipped: int) -> Iterator[bytes]:
    """The text after the first lines, as UTF-8, cut between rows."""
    bare_returns = re.search(rb"\r[^\n]", source.head(_HEAD_CHARACTERS))
    plain = encoding == "utf_8_sig" and not bare_returns  # so Polars can take the bytes as they are
    with source.open() if plain else source.text(encoding) as stream:

        def line() -> bytes:
            text = stream.readline(limits.LINE_BYTES)
            return text if isinstance(text, bytes) else text.encode()

        if plain and stream.read(3) != b"\xef\xbb\xbf":
            stream.seek(0)
        for _ in range(skipped):
            line()
        done = 0
        while text := stream.read(_BLOCK_BYTES):
            parts = [text if isinstance(text, bytes) else text.encode(), line()]
            quotes = sum(part.count(b'"') for part in parts if b'"' in part)
            extra = 0
            while quotes % 2 and extra < limits.LINE_BYTES and (more := line()):
                parts.append(more)
                quotes, extra = quotes + more.count(b'"'), extra + len(more)
            done += len(text)
            progress.report(f"Reading {source.name}", done, source.size if plain else None)
            yield b"".join(parts)


def _batches(
    source: Source,
    encoding: str,
    separator: str,
    skipped: int,
    rows: int,
    width: int,
    wanted: Sequence[int],
) -> Iterator["pl.DataFrame"]:
    import polars as pl

    schema = {str(index): pl.String for index in range(width)}
    try:
        for block in _blocks(source, encoding, skipped):
            try:
                # All columns are parsed: with fewer, Polars would miss a row that is too long.
                batch = pl.read_csv(
                    block,
                    has_header=False,
                    separator=separator,
                    schema=schema,
                    missing_columns="insert",
                    raise_if_empty=False,
                )
            except pl.exceptions.PolarsError:
                batch = _untidy_block(source, block, separator, rows, width)
            rows += batch.height
            yield batch.select([str(index) for index in wanted])
    except UnicodeError:
        raise source.undecodable() from None


def _untidy_block(
    source: Source, block: bytes, separator: str, before: int, width: int
) -> "pl.DataFrame":
    """Reads what Polars rejects as a small file would be read, or finds the faulty row."""
    import polars as pl

    lines = io.StringIO(block.decode(), newline=None).readlines()
    rows = [row for _, row in _records(source, lines, separator, True, before)]
    for number, row in enumerate(rows, before + 1):
        if any(cell.strip() for cell in row[width:]):
            raise long_row(source.title, number, len(row), width)
    schema = {str(index): pl.String for index in range(width)}
    return pl.DataFrame([(row + [""] * width)[:width] for row in rows], schema, orient="row")
