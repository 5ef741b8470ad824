"""Whatever the user holds, to `Regions`."""

import os
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from accord.model.errors import InputError, OptionError, listing
from accord.model.messages import command, option
from accord.model.option_stages import ReadOptions
from accord.model.options import Options
from accord.model.reading import FILE_NAME, SHEET
from accord.model.receipt import Note, Receipt
from accord.model.regions import Regions
from accord.model.scale import fold
from accord.reading import steps
from accord.reading.opening import (
    OF_ROWS,
    garbage_collector_paused,
    open_table,
    refuse,
    refuse_options_for_other_sources,
)
from accord.reading.regions import boris, brat, doccano, label_studio, prodigy
from accord.reading.regions.across_files import joined
from accord.reading.regions.build import build_regions
from accord.reading.regions.marks import Exported, Marks, View
from accord.reading.regions.tables import marks_of_table
from accord.reading.request import Request
from accord.reading.sources import exports, frames
from accord.reading.sources.exports.answers import malformed, records_in
from accord.reading.sources.exports.label_studio import is_flat
from accord.reading.sources.files import json_encoding
from accord.reading.sources.json_records import json_value
from accord.reading.sources.source import Source, sources_of
from accord.reading.sources.stacked import stacked
from accord.reading.sources.table import Table
from accord.reading.steps.rows import Rows

_FOR_SHEETS = (*OF_ROWS, "sheet", "quotes")
_FOR_TABLES = ("fill_down", "unnest", "stack", "split", "where", "ignore")

Records = list[Mapping[str, Any]]


def folders_of(data: Any) -> list[Path]:
    several = data if type(data) in (list, tuple) else [data]
    are_folders = several and all(
        isinstance(own, (str, os.PathLike)) and os.path.isdir(own) for own in several
    )
    return [Path(own) for own in several] if are_folders else []


@garbage_collector_paused()
def read_regions(data: Any, options: Options, are_counted: bool = False) -> Regions:
    """If events `are_counted`, two at the same time are both kept, and not taken for a repeat."""
    if (joined_by := options.reading.duplicates) in ("mean", "sum"):
        raise OptionError(f"{option('duplicates', joined_by)} is for scores, not for regions.")
    marks = _marks(data, Request(options.reading))
    if "subject" in marks.rows:
        marks = boris.with_subjects(marks, options.report.anonymize)
    return build_regions(marks, options, are_counted)


def _marks(data: Any, request: Request) -> Marks:
    options = request.reading
    if given := folders_of(data):
        unusable = (*_FOR_SHEETS, *_FOR_TABLES, "item", "rater", "label")
        refuse(options, unusable, "a table", "a folder")
        folders, exported = brat.annotators_folders(given), Exported()
        names = _distinct(
            [own.resolve().name for own in folders], [own.resolve() for own in folders]
        )
        brat.from_folders(folders, names, options.encoding, exported)
        receipt = Receipt("long", "brat", tuple(own.resolve().name for own in given))
        return exported.as_marks(receipt, options.question, "all items")
    sources = sources_of(data) or []
    opened = _by_file(sources, request) if sources else {"data": _in_memory(data, request)}
    files = tuple(source.name for source in sources)
    if tables := {name: own for name, own in opened.items() if isinstance(own, Table)}:
        return _of_tables(tables, files, options)
    refuse(options, _FOR_TABLES, "a plain table", "a tool's export")
    return _of_exports(
        {n: own for n, own in opened.items() if isinstance(own, list)}, files, options
    )


def open_marks(source: Source, request: Request) -> Table | Records:
    """One of the files, to which a filter on their names cannot apply."""
    where = tuple(rule for rule in request.reading.where if not rule.startswith(FILE_NAME))
    (opened,) = _by_file([source], request.given(where=where)).values()
    return opened


def _by_file(sources: Sequence[Source], request: Request) -> Mapping[str, Table | Records]:
    names = _distinct([PurePath(s.name).stem for s in sources], [s.content for s in sources])
    named, notes = list(zip(names, sources, strict=True)), []
    if request.mentions(SHEET):
        from accord.reading.sources.workbook import sheets_as_files

        if request.reading.sheet is not None:
            raise OptionError("Name one sheet, or say what each sheet is, but not both.")
        books = [(name, *sheets_as_files(source)) for name, source in named]
        named = [(name, sheet) for name, sheets, _ in books for sheet in sheets]
        if others := [other for *_, own in books for other in own]:
            message = f"Sheets with other headings were left out: {listing(others)}."
            notes.append(Note("sheets-left-out", message))
    opened = [(name, _opened(source, request)) for name, source in named]
    if not (tables := [(name, own) for name, own in opened if isinstance(own, Table)]):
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
    """A filter is for all files at once. They are parted again, as their headings may differ."""
    tables = [table for _, table in named]
    places = [{fold(name): n for n, name in enumerate(own.distinct_names())} for own in tables]
    keys = dict.fromkeys(chain(*places))
    files = [
        replace(table.file, name=name, columns=tuple(map(own.get, keys)))
        for (name, table), own in zip(named, places, strict=True)
    ]
    joint = stacked(tables, files, [FILE_NAME, *[SHEET] * request.mentions(SHEET)])
    rows = Rows.of(steps.applied(joint, request.steps))
    used_up = [] if request.given(where=()).mentions(FILE_NAME, but="rater") else [FILE_NAME]
    receipt, parted = rows.opened.receipt.noting(*notes), dict[str, Table]()
    for (name, table), own in zip(named, places, strict=True):
        if name not in parted and (chosen := (rows.origins[0] == name).arg_true()).len():
            part, absent = rows.take(chosen.to_numpy()), {*keys, *used_up} - own.keys()
            part = replace(part, columns=[c for c in part.columns if fold(c.heading) not in absent])
            parted[name] = replace(
                part.as_table(), receipt=replace(receipt, sources=table.receipt.sources)
            )
            receipt = replace(receipt, dropped=())  # the first part counts for all
    return parted


def _distinct(names: list[str], places: Sequence[Path | bytes]) -> list[str]:
    """Files of one name go by their folders."""
    if len(set(names)) < len(names):
        names = [own.resolve().parent.name if isinstance(own, Path) else "" for own in places]
    if len(set(names)) < len(names):
        raise InputError(
            "Two of the files have the same name.", "give each once, named after its rater."
        )
    return names


def _tool_of(records: Any) -> str | None:
    if not (isinstance(records, list) and records and all(isinstance(r, Mapping) for r in records)):
        return None
    tool = exports.json_tool(records[0])
    if tool:
        return tool.name
    return "doccano" if doccano.is_export(records) else None


def _opened(source: Source, request: Request) -> Table | Records:
    if source.name.lower().endswith(".zip"):
        raise InputError(f"{source.title} is an archive.", "unzip it, and give the files in it.")
    if source.name.endswith(".ann"):
        raise InputError(f"{source.title} is one of brat's files.", "give the annotators' folders.")
    with suppress(UnicodeError, RecursionError):  # which opening it as a table reports
        encoding = json_encoding(source, request.reading)
        value: Any = json_value(source, encoding) if encoding else None
        if _tool_of(records := [value] if isinstance(value, dict) else value):
            refuse(request.reading, _FOR_SHEETS, "a CSV or a workbook", source.title)
            return list(records)
    found = open_table(source, request.reading, None)
    if not isinstance(found, Table):
        raise _no_regions(found.receipt.format)
    if is_flat(found.headings):
        return list(records_in(found))
    refuse_options_for_other_sources(found, request.reading)
    return found


def _in_memory(data: Any, request: Request) -> Table | Records:
    if _tool_of(data):
        refuse(request.reading, (*_FOR_SHEETS, "encoding"), "a file", "a list of records")
        return list(data)
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        found = frames.table_of_records(data, Receipt(format="records"))
    elif (
        isinstance(data, Mapping)
        or frames.is_dataset(data)
        or (hasattr(data, "shape") and hasattr(data, "columns"))
    ):
        found = frames.table_of_frame(data, {}, Receipt(format="frame"))
    else:
        raise InputError(
            f"Cannot read regions from a {type(data).__name__}.",
            "pass a path, a data frame or a list of records.",
        )
    if not isinstance(found, Table):
        raise InputError(
            f"This is an export of {found.receipt.format}.",
            "pass its file, or its list of records.",
        )
    refuse_options_for_other_sources(found, request.reading)
    return steps.applied(found, request.steps)


def _no_regions(tool: str) -> InputError:
    return InputError(
        f"This export of {tool} holds no regions that accord reads.",
        f"for choices and ratings, use {command('analyze')}.",
    )


def _of_tables(tables: Mapping[str, Table], files: tuple[str, ...], options: ReadOptions) -> Marks:
    if options.question:
        raise OptionError(f"{option('question')} is for a tool's export.")
    is_boris = all(boris.is_export(table.headings) for table in tables.values())
    reader = boris.marks_of_export if is_boris else marks_of_table
    parts = [reader(own, options, name if files[1:] else None) for name, own in tables.items()]
    if len({tuple(own.rows.columns) for own in parts}) > 1:
        raise InputError("Some of the files hold boxes, and some hold spans or instants.")
    starts = [0, *accumulate(own.rows.height for own in parts)]

    def place(row: int) -> str:
        number = bisect_right(starts, row) - 1
        return parts[number].place(row - starts[number])

    receipt = replace(parts[0].receipt, sources=files).noting(
        *(n for own in parts for n in own.receipt.notes)
    )
    for kind, count in chain(*(own.receipt.dropped for own in parts[1:])):
        receipt = receipt.dropping(kind, count)
    return Marks(
        pl.concat((own.rows for own in parts), how="vertical_relaxed"),
        place,
        receipt,
        parts[0].lists,
    )


def _of_exports(
    by_file: Mapping[str, Records], files: tuple[str, ...], options: ReadOptions
) -> Marks:
    tool, *others = {_tool_of(records) or "" for records in by_file.values()}
    if others:
        raise InputError("The files are exports of different tools.")
    exported, views = Exported(), dict[str, list[View]]()
    try:
        for name, records in by_file.items():
            exported.views = views[name] = []
            _READERS.get(tool, lambda *_: None)(records, name, exported)
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        after = f" after item {exported.views[-1].item!r:.40}" if exported.views else ""
        raise malformed(tool, after, error) from None
    if options.item or options.label or options.rater not in (None, FILE_NAME):
        raise OptionError(
            f"An export of {tool} names its own items, raters and labels.",
            f"if each file is one rater, use {option('rater', FILE_NAME)}.",
        )
    exported.views = joined(views, options.rater is not None)
    if not any(view.found for view in exported.views):
        raise _no_regions(tool)
    receipt = Receipt("long", tool, files, question=options.question)
    return exported.as_marks(
        receipt, options.question, "all items" if tool == "doccano" else "views"
    )


_READERS: dict[str, Callable[[Records, str, Exported], None]] = {
    "Label Studio JSON": lambda records, _, into: label_studio.from_tasks(records, into),
    "Label Studio JSON-MIN": lambda records, _, into: label_studio.from_rows(records, into),
    "Prodigy": prodigy.from_tasks,
    "doccano": doccano.from_records,
}
