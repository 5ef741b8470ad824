"""CSV and TSV files. Large ones are parsed a block at a time, so they never fill memory."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, TYPE_CHECKING, Any, TypeVar

from accord.model import limits, progress
from accord.model.errors import InputError, LimitError
from accord.model.options import Options
from accord.model.receipt import Receipt
from accord.read.source import Source
from accord.read.table import Batches, Table, long_row, table_of_text

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")

_HEAD_CHARACTERS = 2**16
_HEAD_LINES = 50
_BLOCK_BYTES = 4 * limits.MIB
_BLOCKS_AHEAD = 3
_SEPARATORS = {",": "CSV", ";": "CSV (semicolons)", "\t": "TSV"}


def read_delimited(source: Source, encoding: str, options: Options) -> Table:
    lines, whole = _first_lines(source, encoding)
    sample = "".join(
        line[:2000].rstrip("\n") + "\n" for line in lines[:_HEAD_LINES] if line.strip()
    )
    if "\0" in sample:
        raise source.undecodable()
    separator = _separator(sample)
    numbered = list(_records(source, lines, separator, whole))
    receipt = Receipt(format=_SEPARATORS[separator], sources=(source.name,))

    def rest(start: int, width: int) -> Batches:
        skipped = numbered[start - 1][0] if start else 0
        return lambda wanted: _batches(source, encoding, separator, skipped, start, width, wanted)

    return table_of_text([row for _, row in numbered], receipt, options, None if whole else rest)


def _separator(sample: str) -> str:
    present = [each for each in _SEPARATORS if each in sample] or [","]
    if len(present) == 1:
        return present[0]  # loading the sniffer takes longer than reading a million rows
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(sample, delimiters=present)
    return (dialect and dialect.delimiter) or present[0]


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


def _to_line_end(stream: IO[Any]) -> int:
    """A block's length, measured first so that its last line need not be joined on."""
    start = stream.tell()
    stream.seek(start + _BLOCK_BYTES)
    rest = len(stream.readline(limits.LINE_BYTES))
    stream.seek(start)
    return _BLOCK_BYTES + rest


def _blocks(source: Source, encoding: str, skipped: int) -> Iterator[bytes]:
    """The text after the first lines, as UTF-8, cut between rows."""
    bare_returns = re.search(rb"\r[^\n]", source.head(_HEAD_CHARACTERS))
    plain = encoding == "utf_8_sig" and not bare_returns  # so Polars can take the bytes as they are
    with source.open() if plain else source.text(encoding) as stream:

        def as_bytes(text: bytes | str) -> bytes:
            return text if isinstance(text, bytes) else text.encode()

        def line() -> bytes:
            return as_bytes(stream.readline(limits.LINE_BYTES))

        if plain and stream.read(3) != b"\xef\xbb\xbf":
            stream.seek(0)
        for _ in range(skipped):
            line()
        while block := as_bytes(stream.read(_to_line_end(stream) if plain else _BLOCK_BYTES)):
            parts = [block] if block.endswith(b"\n") else [block, line()]
            quotes, extra = sum(part.count(b'"') for part in parts if b'"' in part), 0
            while quotes % 2 and extra < limits.LINE_BYTES and (more := line()):
                parts.append(more)
                quotes, extra = quotes + more.count(b'"'), extra + len(more)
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

    def parse(block: bytes) -> tuple[bytes, "pl.DataFrame | None"]:
        if b'"' in block and f'{separator} "'.encode() in block:
            return block, None  # after a space, Polars would keep the quotation marks
        try:
            # All columns are parsed: with fewer, Polars would miss a row that is too long.
            return block, pl.read_csv(
                block,
                has_header=False,
                separator=separator,
                schema=schema,
                missing_columns="insert",
                raise_if_empty=False,
            )
        except pl.exceptions.PolarsError:
            return block, None

    done = 0
    try:
        for block, batch in _ahead(map(parse, _blocks(source, encoding, skipped))):
            if batch is None:
                batch = _untidy_block(source, block, separator, rows, width)
            rows, done = rows + batch.height, done + len(block)
            progress.report(f"Reading {source.name}", done, max(done, source.size))
            yield batch[[str(index) for index in wanted]]
    except UnicodeError:
        raise source.undecodable() from None


def _ahead(parts: Iterator[T]) -> Iterator[T]:
    """Has the next few parts made, in order, while the last is being used."""
    pool = ThreadPoolExecutor(1)
    try:
        coming = deque(pool.submit(next, parts, None) for _ in range(_BLOCKS_AHEAD))
        while (part := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, parts, None))
            yield part
    finally:
        pool.shutdown(cancel_futures=True)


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
