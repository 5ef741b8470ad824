"""CSV and TSV files. Large ones are parsed a block at a time, so they never fill memory."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count, pairwise
from typing import IO, Any, TypeVar

import polars as pl

from accord.data import limits, progress
from accord.data.errors import AmbiguityError, LimitError, Offer
from accord.data.reading import FileReading
from accord.data.receipt import Receipt
from accord.data.source import Source
from accord.reading.formats.sheet import Sheet, fitted
from accord.reading.formats.table import SAMPLE_ROWS, Batches

T = TypeVar("T")

_HEAD_LINES = SAMPLE_ROWS + 100  # with room for titles
_SNIFFED_LINES = 50
_FEWEST_ROWS = 5  # a header of three rows, however long, and some data
_BLOCK_BYTES = 4 * limits.MIB
_BLOCKS_AHEAD = 3
_FORMATS = {",": "CSV", ";": "CSV (semicolons)", "\t": "TSV", "|": "CSV (bars)", " ": "text"}
_NO_QUOTES = Offer("Quotation marks are ordinary text, and each line is a row.", {"quotes": False})
_UTF8_BOM = b"\xef\xbb\xbf"


def read_delimited(
    source: Source, encoding: str, separator: str | None, quotes: bool | None
) -> Sheet:
    lines, is_whole = _first_lines(source, encoding)
    filled = filter(str.strip, lines[:_SNIFFED_LINES])
    sample = "".join(line[:2000].rstrip("\n") + "\n" for line in filled)
    if "\0" in sample:
        raise source.undecodable()
    text = _DelimitedText(source, encoding, separator or _separator(sample), quotes)
    numbered = text.rows(lines, is_whole)

    def rest(start: int, width: int) -> Batches:
        return partial(text.batches, numbered[start - 1][0] if start else 0, start, width)

    return Sheet(
        [row for _, row in numbered],
        Receipt(format=_FORMATS[text.separator], sources=(source.name,)),
        FileReading(encoding, text.separator),
        None if is_whole else rest,
    )


def _separator(sample: str) -> str:
    """Return the likeliest one. Bars and spaces also stand in labels, so must divide every row."""
    unquoted = re.sub(r'"[^"\n]*"', "x", sample)
    present = [mark for mark in ",;\t" if mark in unquoted]
    rows = unquoted.splitlines()
    present = present or [mark for mark in "| " if all(mark in row for row in rows)][:1]
    if len(present) <= 1:  # loading the sniffer takes longer than reading a million rows
        return next(iter(present), ",")
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(sample, delimiters=present)
    return (dialect and dialect.delimiter) or present[0]


def _first_lines(source: Source, encoding: str) -> tuple[list[str], bool]:
    """The start of the file, and whether that is all of it."""
    lines: list[str] = []
    size = rows = quotes = 0
    with source.text(encoding) as stream:
        while rows < _HEAD_LINES:
            most_bytes = limits.LINE_BYTES if rows < _FEWEST_ROWS else limits.MIB
            if size >= most_bytes and len(lines) >= _SNIFFED_LINES:
                break
            if not (line := stream.readline(limits.LINE_BYTES)):
                break
            if len(line) == limits.LINE_BYTES:
                raise LimitError(
                    f"{source.title} has a row of over {limits.LINE_BYTES // limits.MIB} MiB, "
                    "the limit.",
                    "check that it is a table.",
                )
            lines.append(line)
            size, quotes = size + len(line), quotes + line.count('"')
            rows += quotes % 2 == 0  # a line break within quotation marks ends no row
        return lines, not stream.read(1)


@dataclass(frozen=True)
class _DelimitedText:
    source: Source
    encoding: str
    separator: str
    quotes: bool | None

    def rows(
        self, lines: Sequence[str], is_whole: bool, offset: int = 0
    ) -> list[tuple[int, list[str]]]:
        """Return each row, with the number of lines up to its end. `offset` rows came before."""
        csv.field_size_limit(limits.LINE_BYTES)
        reader = csv.reader(
            (line.rstrip() + "\n" for line in lines) if self.separator == " " else lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self.quotes is False else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=True,
        )
        rows: list[tuple[int, list[str]]] = []
        try:
            rows.extend((reader.line_num, row) for row in reader)
        except csv.Error:
            if is_whole or reader.line_num < len(lines) or not rows:
                raise AmbiguityError(
                    f"Row {offset + len(rows) + 1} of {self.source.title} has a quotation mark "
                    "out of place.",
                    [_NO_QUOTES],
                    hint='or close the quoted cell, and write a quotation mark inside it as "".',
                ) from None
        if self.quotes is None and rows and len(rows) < rows[-1][0]:
            self._refuse_swallowed_rows(lines, rows, offset)
        return rows

    def _refuse_swallowed_rows(
        self, lines: Sequence[str], rows: list[tuple[int, list[str]]], offset: int
    ) -> None:
        """Refuse a cell whose lines look like whole rows, as two stray quotation marks make."""
        separators = sorted(len(row) for _, row in rows)[len(rows) // 2] - 1
        spans = pairwise([0, *(end for end, _ in rows)])
        tall = {n: lines[start:end] for n, (start, end) in enumerate(spans) if end > start + 1}
        suspects = [
            number
            for number, spanned in tall.items()
            if sum(line.count(self.separator) == separators for line in spanned) > len(spanned) / 2
        ]
        if separators and 2 * len(suspects) >= len(tall):  # in prose, a few are so by chance
            raise AmbiguityError(
                f"A quotation mark in row {offset + suspects[0] + 1} of {self.source.title} makes "
                f"one cell of {len(tall[suspects[0]]):,} lines, which look like rows of their own.",
                [_NO_QUOTES, Offer("That cell runs over several lines.", {"quotes": True})],
            )

    def _blocks(self, skipped_lines: int) -> Iterator[bytes]:
        """The text after the first lines, as UTF-8, cut between rows."""
        bare_returns = re.search(rb"\r[^\n]", self.source.head(2**16))
        is_raw = self.encoding == "utf_8_sig" and not bare_returns  # Polars takes it as it is
        with self.source.open() if is_raw else self.source.text(self.encoding) as stream:

            def as_bytes(text: bytes | str) -> bytes:
                return text if isinstance(text, bytes) else text.encode()

            def line() -> bytes:
                return as_bytes(stream.readline(limits.LINE_BYTES))

            if is_raw and stream.read(len(_UTF8_BOM)) != _UTF8_BOM:
                stream.seek(0)
            for _ in range(skipped_lines):
                line()
            while block := as_bytes(stream.read(_block_size(stream) if is_raw else _BLOCK_BYTES)):
                parts = [block] if block.endswith(b"\n") else [block, line()]
                quotes, added = sum(part.count(b'"') for part in parts if b'"' in part), 0
                while quotes % 2 and added < limits.LINE_BYTES and (more := line()):
                    parts.append(more)
                    quotes += more.count(b'"')
                    added += len(more)
                yield b"".join(parts)

    def _parsed(self, schema: pl.Schema, block: bytes) -> tuple[bytes, pl.DataFrame | None]:
        """Return the block and its rows; None if Polars might not read it as a small file is."""
        quoted = self.quotes is not False and b'"' in block
        if self.separator == " " or (quoted and f'{self.separator} "'.encode() in block):
            return block, None
        try:
            # All columns are parsed: with fewer, Polars would miss a row that is too long.
            batch = pl.read_csv(
                block,
                has_header=False,
                separator=self.separator,
                quote_char='"' if quoted else None,
                schema=schema,
                missing_columns="insert",
                raise_if_empty=False,
            )
        except pl.exceptions.PolarsError:
            return block, None
        has_tall_cells = quoted and batch.height <= block.count(b"\n", 0, -1)
        return block, None if has_tall_cells else batch

    def batches(
        self, skipped_lines: int, rows: int, width: int, wanted: Sequence[int]
    ) -> Iterator[pl.DataFrame]:
        schema = pl.Schema({str(index): pl.String for index in range(width)})
        task, bytes_read = f"Reading {self.source.name}", 0
        blocks = self._blocks(skipped_lines)
        try:
            for block, batch in _prefetched(map(partial(self._parsed, schema), blocks)):
                batch = self._untidy_block(block, rows, schema) if batch is None else batch
                rows, bytes_read = rows + batch.height, bytes_read + len(block)
                progress.report(task, bytes_read, max(bytes_read, self.source.size))
                yield batch[[str(index) for index in wanted]]
        except UnicodeError:
            raise self.source.undecodable() from None

    def _untidy_block(self, block: bytes, offset: int, schema: pl.Schema) -> pl.DataFrame:
        lines = io.StringIO(block.decode(), newline=None).readlines()
        rows = (row for _, row in self.rows(lines, True, offset))
        cells = fitted(rows, len(schema), count(offset + 1), self.source.title)
        return pl.DataFrame(cells, schema, orient="row")


def _block_size(stream: IO[Any]) -> int:
    """Return the next block's length up to a line's end, so its last line need not be joined on."""
    start = stream.tell()
    stream.seek(start + _BLOCK_BYTES)
    rest = len(stream.readline(limits.LINE_BYTES))
    stream.seek(start)
    return _BLOCK_BYTES + rest


def _prefetched(parts: Iterator[T]) -> Iterator[T]:
    """Prepares the next few parts in the background, in order, while one is being used."""
    pool = ThreadPoolExecutor(1)
    try:
        coming = deque(pool.submit(next, parts, None) for _ in range(_BLOCKS_AHEAD))
        while (part := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, parts, None))
            yield part
    finally:
        pool.shutdown(cancel_futures=True)
