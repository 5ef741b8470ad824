"""Recognises a file by its content."""

import re
from pathlib import PurePath

import polars as pl

from accord.data import limits
from accord.data.errors import InputError
from accord.data.reading import FileReading
from accord.data.receipt import Receipt
from accord.data.source import Source
from accord.options.declarations import ReadOptions
from accord.reading.formats.exports import RAYYAN, collect, rayyan
from accord.reading.formats.exports.answers import Export
from accord.reading.formats.sheet import Sheet
from accord.reading.formats.table import Table

_JSON = re.compile(r'\{\s*["}]|\[\s*([\[{\]"]|$)|\[[\d\s,.]+\]\s*$')
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"\x1f\x8b": "compressed with gzip",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
}


def json_encoding(source: Source, options: ReadOptions) -> str | None:
    """Return the file's encoding if it is JSON, or else None."""
    # Without zero bytes and byte order marks, the first character is the same in UTF-8 and UTF-16.
    start = source.head(16).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    if start[:1] not in b"[{":
        return None
    with source.text(encoding := source.encoding(options.encoding)) as stream:
        return encoding if _JSON.match(stream.read(4096).lstrip()) else None


def open_file(source: Source, options: ReadOptions, stated: FileReading) -> Sheet | Table | Export:
    head = source.head(16)
    if head.startswith(b"PAR1"):
        from accord.reading.formats.frames import table_of_scan

        return table_of_scan(pl.scan_parquet(source.content, glob=False), source, "Parquet")
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from accord.reading.formats.workbook import read_workbook

        return read_workbook(source, stated.sheet or source.sheet or options.sheet)
    is_stata = re.match(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", head)
    if is_stata or head.startswith((b"$FL2", b"$FL3")):
        from accord.reading.formats.frames import read_statistical

        return read_statistical(source, "Stata" if is_stata else "SPSS", options.encoding)
    for magic, kind in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise InputError(f"{source.title} is {kind}, not a table.", "save the ratings as CSV.")
    try:
        return _open_text(source, options, stated)
    except UnicodeError:
        raise source.undecodable() from None


def _open_text(source: Source, options: ReadOptions, stated: FileReading) -> Sheet | Table | Export:
    encoding = stated.encoding or source.encoding(options.encoding)
    with source.text(encoding) as stream:
        start = stream.read(4096).lstrip()
    if _JSON.match(start):
        from accord.reading.formats.json_records import read_json

        return read_json(source, encoding)
    is_named_json = PurePath(source.name).suffix.lower().startswith(".json")
    if is_named_json and re.match(r"```|//|/\*|#", start):
        raise InputError(f"{source.title} is not valid JSON: line 1 is a comment or a code fence.")
    if re.match(r"(?i)<(!doctype|html|\?xml|table)", start):
        raise InputError(f"{source.title} is a web page or XML.", "save the ratings as CSV.")
    if re.search(r"(?m)^TY  - ", start[:200]):
        source.check_size("RIS", limits.JSON_BYTES)
        with source.text(encoding) as stream:
            articles = rayyan.articles_in_ris(stream.read())
        return collect(RAYYAN, articles, Export(Receipt(sources=(source.name,))))
    from accord.reading.formats.delimited import read_delimited

    return read_delimited(source, encoding, stated.separator, options.quotes)
