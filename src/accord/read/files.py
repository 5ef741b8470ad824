"""Recognises a file by its content, and joins several files into one table."""

import gc
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

import polars as pl

from accord.model.errors import AmbiguityError, InputError, listing
from accord.model.options import Options
from accord.model.scale import find, fold
from accord.read import exports, rules
from accord.read.exports.answers import Export
from accord.read.long_roles import choose
from accord.read.roles import TRAITS, named_column
from accord.read.source import Source
from accord.read.table import Table

_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"\x1f\x8b": "compressed with gzip",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
}


def read_file(source: Source, options: Options) -> Table | Export:
    head = source.head(16)
    if head.startswith(b"PAR1"):
        from accord.read.frames import table_of_scan

        scan = pl.scan_parquet(source.content, glob=False)
        table = table_of_scan(scan, source, "Parquet")
        if tool := exports.json_tool(dict.fromkeys(table.headings)):
            return exports.collect(tool, scan.collect().to_dicts(), table.receipt)
        return table
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from accord.read.workbook import read_workbook

        return exports.recognised(read_workbook(source, options), options)
    is_stata = re.match(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", head)
    if is_stata or head.startswith((b"$FL2", b"$FL3")):
        from accord.read.statistical import read_statistical

        return read_statistical(source, "Stata" if is_stata else "SPSS", options)
    for magic, what in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise InputError(f"{source.title} is {what}, not a table.", "save the ratings as CSV.")
    try:
        return _read_text(source, options)
    except UnicodeError:
        raise source.undecodable() from None


def _read_text(source: Source, options: Options) -> Table | Export:
    encoding = source.encoding(options.encoding)
    with source.text(encoding) as stream:
        start = stream.read(4096).lstrip()
    if re.match(r'\{\s*["}]|\[\s*([\[{\]"]|$)|\[[\d\s,.]+\]\s*$', start):
        from accord.read.json_records import read_json

        return read_json(source, encoding, options)
    if PurePath(source.name).suffix.lower().startswith(".json") and re.match(
        r"```|//|/\*|#", start
    ):
        raise InputError(f"{source.title} is not valid JSON: line 1 is a comment or a code fence.")
    if re.match(r"(?i)<(!doctype|html|\?xml|table)", start):
        raise InputError(f"{source.title} is a web page or XML.", "save the ratings as CSV.")
    from accord.read.delimited import read_delimited

    return exports.recognised(read_delimited(source, encoding, options), options)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """An export becomes millions of objects and no cycles; looking for some triples the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def read_files(sources: Sequence[Source], options: Options) -> Table:
    parts = [read_file(source, options) for source in sources]
    tables = [part for part in parts if isinstance(part, Table)]
    if not tables:
        return exports.as_table([part for part in parts if isinstance(part, Export)], options)
    if len(parts) == 1:
        return tables[0]
    if len(tables) < len(parts):
        raise InputError("Some of the files are a tool's exports and some are plain tables.")
    own = [_one_raters_columns(table, options) for table in tables]
    if all(columns is not None for columns in own):
        return _as_raters(tables, [columns for columns in own if columns], sources, options)
    return _stacked(
        tables, [_same_columns(table, tables[0]) for table in tables], tables[0].headings
    )


def _one_raters_columns(table: Table, options: Options) -> list[int] | None:
    """The columns of item ids and labels, if the table holds nothing else that counts."""
    traits = [named_column(table, o, name) for o in TRAITS if (name := getattr(options, o))]
    free = [column for column in table.columns if column.filled and column not in traits]
    if len(free) < 2 or options.rater or any(c.kind == "rater" and c is not free[-1] for c in free):
        return None
    item = named_column(table, "item", options.item) if options.item else rules.item_column(free)
    rest = [column for column in free if column is not item]
    company = rules.Company(rest)
    labels = [c for c in rest if len(rest) == 1 or not rules.not_a_rater(c, company)]
    has_rater = any(column.kind in ("rater", "one rater") for column in labels)
    headed = any(column.kind == "label" for column in labels)
    if (
        item
        and headed
        and len(labels) > 1
        and not has_rater
        and not options.label
        and not options.layout
    ):
        raise choose("label", "labels", labels)
    if options.label:
        labels = [named_column(table, "label", options.label)]
    if item is None or len(labels) != 1 or any(c.kind == "rater" for c in rest if c not in labels):
        return None
    return [column.index for column in (item, labels[0], *traits)]


def _same_columns(table: Table, first: Table) -> list[int]:
    if list(map(fold, table.headings)) == list(map(fold, first.headings)):
        return list(range(len(first.headings)))
    places = [find(heading, table.headings) for heading in first.headings]
    if None in places or len(table.headings) != len(places):
        raise AmbiguityError(
            f"{table.title} has the columns {listing(table.headings)}, "
            f"but {first.title} has {listing(first.headings)}.",
            "several files must share their columns, or each hold one rater's items and labels.",
        )
    return [place for place in places if place is not None]


def _stacked(tables: Sequence[Table], columns: Sequence[list[int]], headings: list[str]) -> Table:
    """One table below the other; `columns` says which of each table's go under the headings."""
    starts: list[int] = []

    def batches(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
        rows = 0
        for number, (table, own) in enumerate(zip(tables, columns, strict=True)):
            starts[number : number + 1] = [rows]
            for batch in table.batches([own[index] for index in wanted]):
                rows += batch.height
                yield batch.rename({str(own[index]): str(index) for index in wanted})

    def place(position: int) -> str:
        number = bisect_right(starts, position) - 1
        return f"{tables[number].place(position - starts[number])} of {tables[number].title}"

    first = tables[0]
    receipt = replace(first.receipt, sources=tuple(t.receipt.sources[0] for t in tables))
    for table in tables[1:]:
        for kind, count in table.receipt.dropped:
            receipt = receipt.dropping(kind, count)
    sampled = list(zip(tables, columns, strict=True))[:20]
    return Table(
        headings,
        [[cell for t, own in sampled for cell in t.sample[own[n]]] for n in range(len(headings))],
        batches,
        receipt,
        complete=len(sampled) == len(tables) and all(table.complete for table in tables),
        headed=any(headings),
        place=place,
        levels={n: first.levels[own] for n, own in enumerate(columns[0]) if own in first.levels},
    )


def _as_raters(
    tables: Sequence[Table], columns: list[list[int]], sources: Sequence[Source], options: Options
) -> Table:
    names = [PurePath(source.name).stem for source in sources]
    if len(set(map(fold, names))) < len(names):
        paths = [s.content for s in sources if isinstance(s.content, PurePath)]
        names = [f"{path.absolute().parent.name}/{path.name}" for path in paths]
    if len(set(names)) < len(sources):
        raise InputError("Two of the raters' files have one name.", "name each after its rater.")
    named = [_with_rater(table, name) for table, name in zip(tables, names, strict=True)]
    traits = [tables[0].headings[index] for index in columns[0][2:]]
    headings = [options.item or "item", options.label or "label", *traits, "rater"]
    with_rater = [[*own, len(table.headings)] for own, table in zip(columns, tables, strict=True)]
    table = _stacked(named, with_rater, headings)
    roles = zip((tables[0].name(index) for index in columns[0]), ("item", "label"), strict=False)
    receipt = replace(table.receipt, layout="long", columns=(*roles, ("(file name)", "rater")))
    return replace(table, receipt=receipt)


def _with_rater(table: Table, name: str) -> Table:
    added = len(table.headings)

    def batches(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
        for batch in table.batches([index for index in wanted if index != added]):
            yield batch.with_columns(pl.lit(name).alias(str(added))) if added in wanted else batch

    sample = [*table.sample, [name] * len(table.sample[0])]
    return replace(table, headings=[*table.headings, "rater"], sample=sample, batches=batches)
