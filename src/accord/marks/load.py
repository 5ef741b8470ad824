"""Reads a user's files, folders or frames as `Regions`."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from accord.data.errors import InputError, OptionError
from accord.data.messages import command, option
from accord.data.reading import FILE_NAME, SHEET
from accord.data.receipt import Note, Receipt
from accord.data.regions import Regions
from accord.data.scale import fold
from accord.data.source import Source, sources_of
from accord.marks.assemble import build_regions
from accord.marks.formats import boris, brat, doccano, label_studio, prodigy
from accord.marks.formats.marks import Lists, Marks, View, joined, marks_of_views
from accord.marks.formats.tables import marks_of_table
from accord.options.declarations import ReadOptions
from accord.options.request import Request
from accord.options.values import Options
from accord.reading import steps
from accord.reading.formats import exports, frames
from accord.reading.formats.exports.answers import malformed, records_in
from accord.reading.formats.exports.label_studio import is_flat
from accord.reading.formats.files import json_encoding
from accord.reading.formats.json_records import json_value
from accord.reading.formats.stacked import stacked
from accord.reading.formats.table import Table
from accord.reading.guess.files import sheets_of
from accord.reading.opening import (
    OF_ROWS,
    garbage_collector_paused,
    open_table,
    refuse,
    refuse_options_for_other_sources,
)
from accord.reading.steps.rows import Rows

_FOR_SHEETS = (*OF_ROWS, "sheet", "quotes")
_FOR_TABLES = ("fill_down", "unnest", "stack", "split", "where", "ignore")
_READERS = {
    "Label Studio JSON": label_studio.views_of_tasks,
    "Label Studio JSON-MIN": label_studio.views_of_rows,
    "Prodigy": prodigy.views,
    "doccano": doccano.views,
}

Records = list[Mapping[str, Any]]
Opened = Mapping[str, Table | Records]  # by the names of the files


def folders_of(data: Any) -> list[Path]:
    """Return the folders that `data` names; none unless it names only folders."""
    paths = data if type(data) in (list, tuple) else [data]
    are_folders = all(
        isinstance(path, (str, os.PathLike)) and os.path.isdir(path) for path in paths
    )
    return list(map(Path, paths)) if are_folders else []


@garbage_collector_paused()
def read_regions(
    data: Any, options: Options, are_counted: bool = False, opened: Opened | None = None
) -> Regions:
    """The regions that `data` holds.

    If events `are_counted`, two at the same time are both kept, and not taken for a repeat.
    `opened` is what `open_marks` gave for this data, if the caller has it already.
    """
    if (joined_by := options.reading.duplicates) in ("mean", "sum"):
        raise OptionError(f"{option('duplicates', joined_by)} is for scores, not for regions.")
    marks = _marks(data, options, opened)
    if "subject" in marks.rows:
        marks = boris.with_subjects(marks, options.report.anonymize)
    return build_regions(marks, options, are_counted)


def _marks(data: Any, options: Options, opened: Opened | None) -> Marks:
    if folders := folders_of(data):
        return _of_folders(folders, options.reading)
    sources = sources_of(data) or []
    opened = opened or open_marks(sources or data, options)
    files = tuple(source.name for source in sources)
    if tables := {name: table for name, table in opened.items() if isinstance(table, Table)}:
        return _of_tables(tables, files, options.reading)
    return _of_exports(opened, files, options.reading)


@garbage_collector_paused()
def open_marks(data: Any, options: Options) -> Opened:
    """Return each file's table after the steps, or else each file's records of a tool."""
    request = Request(options.reading)
    files = sources_of(data)
    if not files:
        return {"data": _in_memory(data, request)}
    names = _distinct(
        [PurePath(file.name).stem for file in files], [file.content for file in files]
    )
    name_of = dict(zip(files, names, strict=True))
    sources, notes = sheets_of(files, request)
    opened = [
        (name_of[replace(source, sheet=None)], _opened(source, request.reading))
        for source in sources
    ]
    tables = [(name, table) for name, table in opened if isinstance(table, Table)]
    if not tables:
        return dict(opened)
    if len(tables) < len(opened):
        raise InputError("Some of the files are a tool's exports and some are plain tables.")
    is_filtered = request.reading.where and tables[1:]
    if is_filtered or request.mentions(SHEET) or request.mentions(FILE_NAME, but="rater"):
        return _after_joint_steps(tables, notes, request)
    return {name: steps.applied(table, request.steps) for name, table in tables}


def _after_joint_steps(
    named: Sequence[tuple[str, Table]], notes: Sequence[Note], request: Request
) -> dict[str, Table]:
    """Each file's table, after steps that apply to all files at once, as a filter does.

    The files are parted again, as their headings may differ.
    """
    tables = [table for _, table in named]
    columns = [
        {fold(name): place for place, name in enumerate(table.distinct_names())} for table in tables
    ]
    headings = dict.fromkeys(chain(*columns))
    files = [
        replace(table.file, name=name, columns=tuple(map(place_of.get, headings)))
        for (name, table), place_of in zip(named, columns, strict=True)
    ]
    joint = stacked(tables, files, [FILE_NAME, *[SHEET] * request.mentions(SHEET)])
    rows = Rows.of(steps.applied(joint, request.steps))
    used_up = [] if request.given(where=()).mentions(FILE_NAME, but="rater") else [FILE_NAME]
    receipt = rows.opened.receipt.noting(*notes)
    parted: dict[str, Table] = {}
    for (name, table), place_of in zip(named, columns, strict=True):
        chosen = (rows.origins[0] == name).arg_true()
        if name not in parted and chosen.len():
            part = rows.take(chosen.to_numpy())
            absent = {*headings, *used_up} - place_of.keys()
            part = replace(
                part,
                columns=[column for column in part.columns if fold(column.heading) not in absent],
            )
            receipt = replace(receipt, sources=table.receipt.sources)
            parted[name] = replace(part.as_table(), receipt=receipt)
            receipt = replace(receipt, dropped=())  # the first part counts for all
    return parted


def _distinct(names: list[str], paths: Sequence[Path | bytes]) -> list[str]:
    """A name for each file. Files of one name go by their folders."""
    if len(set(names)) < len(names):
        names = [path.resolve().parent.name if isinstance(path, Path) else "" for path in paths]
    if len(set(names)) < len(names):
        raise InputError(
            "Two of the files have the same name.", "give each once, named after its rater."
        )
    return names


def _tool_of(records: Any) -> str | None:
    if not (
        isinstance(records, list)
        and records
        and all(isinstance(record, Mapping) for record in records)
    ):
        return None
    if tool := exports.json_tool(records[0]):
        return tool.name
    return "doccano" if doccano.is_export(records) else None


def _opened(source: Source, options: ReadOptions) -> Table | Records:
    if source.name.lower().endswith(".zip"):
        raise InputError(f"{source.title} is an archive.", "unzip it, and give the files in it.")
    if source.name.endswith(".ann"):
        raise InputError(f"{source.title} is one of brat's files.", "give the annotators' folders.")
    with suppress(UnicodeError, RecursionError):  # which opening it as a table reports
        encoding = json_encoding(source, options)
        value: Any = json_value(source, encoding) if encoding else None
        records = [value] if isinstance(value, dict) else value
        if _tool_of(records):
            refuse(options, _FOR_SHEETS, "a CSV or a workbook", source.title)
            return list(records)
    table = open_table(source, options, None)
    if not isinstance(table, Table):
        raise _no_regions(table.receipt.format)
    if is_flat(table.headings):
        return list(records_in(table))
    refuse_options_for_other_sources(table, options)
    return table


def _in_memory(data: Any, request: Request) -> Table | Records:
    if _tool_of(data):
        refuse(request.reading, (*_FOR_SHEETS, "encoding"), "a file", "a list of records")
        return list(data)
    is_frame = hasattr(data, "shape") and hasattr(data, "columns")
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        table = frames.table_of_records(data, Receipt(format="records"))
    elif isinstance(data, Mapping) or frames.is_dataset(data) or is_frame:
        table = frames.table_of_frame(data, {}, Receipt(format="frame"))
    else:
        raise InputError(
            f"Cannot read regions from a {type(data).__name__}.",
            "pass a path, a data frame or a list of records.",
        )
    if not isinstance(table, Table):
        raise InputError(
            f"This is an export of {table.receipt.format}.",
            "pass its file, or its list of records.",
        )
    refuse_options_for_other_sources(table, request.reading)
    return steps.applied(table, request.steps)


def _no_regions(tool: str) -> InputError:
    return InputError(
        f"This export of {tool} holds no regions that accord reads.",
        f"for choices and ratings, use {command('analyze')}.",
    )


def _of_folders(given: Sequence[Path], options: ReadOptions) -> Marks:
    refuse(options, (*_FOR_SHEETS, *_FOR_TABLES, "item", "rater", "label"), "a table", "a folder")
    folders = brat.annotators_folders(given)
    paths = [folder.resolve() for folder in folders]
    views: list[View] = []
    dropped = Counter[str]()
    for folder, rater in zip(folders, _distinct([path.name for path in paths], paths), strict=True):
        views += brat.views(folder, rater, options.encoding, dropped)
    receipt = Receipt("long", "brat", tuple(folder.resolve().name for folder in given))
    return marks_of_views(views, dropped, receipt, options.question, "all items")


def _of_tables(tables: Mapping[str, Table], files: tuple[str, ...], options: ReadOptions) -> Marks:
    if options.question:
        raise OptionError(f"{option('question')} is for a tool's export.")
    is_boris = all(boris.is_export(table.headings) for table in tables.values())
    reader = boris.marks_of_export if is_boris else marks_of_table
    parts = {name: reader(tables[name], options, name if files[1:] else None) for name in tables}
    by_file = [part.rows.with_columns(file=pl.lit(name)) for name, part in parts.items()]
    if len({tuple(frame.columns) for frame in by_file}) > 1:
        raise InputError("Some of the files hold boxes, and some hold spans or instants.")
    rows = pl.concat(by_file, how="vertical_relaxed")
    rows = rows.with_columns(position=pl.struct("file", "position"))
    may_be_items = options.item == FILE_NAME and files[1:]
    if may_be_items and any(frame["rater"].n_unique() > 1 for frame in by_file):
        rows = rows.with_columns(item="file")  # files of one rater each are all of one item
    first, *others = parts.values()
    receipt = replace(first.receipt, sources=files)
    for part in others:
        receipt = receipt.noting(*part.receipt.notes)
        for kind, count in part.receipt.dropped:
            receipt = receipt.dropping(kind, count)
    return Marks(rows, lambda at: parts[at["file"]].describe(at["position"]), receipt, first.lists)


def _of_exports(by_file: Mapping[str, Any], files: tuple[str, ...], options: ReadOptions) -> Marks:
    refuse(options, _FOR_TABLES, "a plain table", "a tool's export")
    tool, *others = {_tool_of(records) or "" for records in by_file.values()}
    if others:
        raise InputError("The files are exports of different tools.")
    views_by_file: dict[str, list[View]] = {name: [] for name in by_file}
    dropped = Counter[str]()
    for name, views in views_by_file.items() if tool in _READERS else ():
        try:
            views.extend(_READERS[tool](by_file[name], name, dropped))
        except InputError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            after = f" after item {views[-1].item!r:.40}" if views else ""
            raise malformed(tool, after, error) from None
    if options.item or options.label or options.rater not in (None, FILE_NAME):
        raise OptionError(
            f"An export of {tool} names its own items, raters and labels.",
            f"if each file is one rater, use {option('rater', FILE_NAME)}.",
        )
    views = joined(views_by_file, options.rater is not None)
    if not any(view.marks for view in views):
        raise _no_regions(tool)
    receipt = Receipt("long", tool, files, question=options.question)
    lists: Lists = "all items" if tool == "doccano" else "views"
    return marks_of_views(views, dropped, receipt, options.question, lists)
