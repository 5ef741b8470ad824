"""The files behind a record of format 1, as one table of ratings and one of a reference."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from accord.auditing.format_1.header import id_heading_below_header, top_by_receipt, top_by_rule
from accord.auditing.format_1.headings import HOLDS_NO_RATINGS, NAMES_AN_ITEM, kind_of
from accord.data.fields import Json
from accord.data.reading import FILE_NAME, ROLE_OF_OPTION, FileReading
from accord.data.scale import Scale, fold, number_of
from accord.data.source import Source
from accord.options.declarations import ReadOptions
from accord.options.request import Request
from accord.reading.assemble.gaps import means_missing
from accord.reading.following import open_as_stored
from accord.reading.formats.files import open_file
from accord.reading.formats.sheet import Sheet
from accord.reading.formats.stacked import stacked
from accord.reading.formats.table import Table

_TRAITS = ("cluster", "by", "item_weight", "reference")
_SHARE_OF_DISTINCT_IDS = 0.9

Roles = list[tuple[str, str]]  # the name and the role of each column, in a receipt's words


def table_and_roles(
    sources: Sequence[Source], receipt: Json, request: Request, scale: Scale
) -> tuple[Table, Roles]:
    is_one_table = len(sources) == 1 and not receipt["question"]
    tables = _tables(sources, request, receipt if is_one_table else None)
    roles = [(column["name"], column["role"]) for column in receipt["columns"]]
    if len(tables) == 1:
        return tables[0], roles
    if (FILE_NAME, "rater") in roles:
        return _of_raters_files(tables, sources, roles, request, scale)
    columns = [_columns_as_in(tables[0], table) for table in tables]
    return _stacked(tables, sources, columns), roles


def reference_table(name: str, encoding: str | None, scale: Scale) -> Table:
    """Return the reference's own file, whose `columns` are those of its ids and its labels."""
    (table,) = _tables([Source.at(Path(name))], Request(ReadOptions(encoding=encoding)), None)
    filled = _filled_columns(table)
    kinds = {place: kind_of(table.headings[place]) for place in filled}
    labels = [place for place in filled if kinds[place] == "consensus"]
    labels = labels or [place for place in filled if kinds[place] == "label"]
    item = _item_column(table, [place for place in filled if place not in labels])
    label = _label_column(table, labels or [place for place in filled if place != item], scale)
    return replace(table, file=replace(table.file, columns=(item, label)))


def _tables(sources: Sequence[Source], request: Request, receipt: Json | None) -> list[Table]:
    """The `receipt` is given only if it says where the table stands."""
    options = request.reading
    files, id_headings = list[FileReading](), list[str | None]()
    for source in sources:
        sheet = open_file(source, options, FileReading())
        if not isinstance(sheet, Sheet):
            files.append(FileReading())
            id_headings.append(None)
            continue
        rows = sheet.rows
        top = top_by_receipt(rows, receipt) if receipt else top_by_rule(rows, options.header)
        files.append(replace(sheet.file, header_row=top.header_row, first_row=top.first_row))
        id_headings.append(id_heading_below_header(rows, top))
    tables = open_as_stored(sources, files, request)
    if tables[0].roles:  # an export's reader names the columns
        return tables
    return [
        replace(table, headings=[heading, *table.headings[1:]]) if heading else table
        for table, heading in zip(tables, id_headings, strict=True)
    ]


def _columns_as_in(first: Table, table: Table) -> list[int]:
    if list(map(fold, table.headings)) == list(map(fold, first.headings)):
        return list(range(len(first.headings)))
    return [table.places("source", [heading])[0] for heading in first.headings]


def _of_raters_files(
    tables: Sequence[Table], sources: Sequence[Source], roles: Roles, request: Request, scale: Scale
) -> tuple[Table, Roles]:
    """The receipt names the first file's ids and labels, and only the options name the traits."""
    first, options = tables[0], request.reading
    (item_name, _), (label_name, _), _ = roles
    traits = {keyword: name for keyword in _TRAITS if (name := request.option(keyword))}
    columns = []
    for table in tables:
        is_as_first = table is first or (any(first.headings) and table.headings == first.headings)
        of_traits = [table.places(keyword, [name])[0] for keyword, name in traits.items()]
        free = [place for place in _filled_columns(table) if place not in of_traits]
        if is_as_first or options.item:
            (item,) = table.places("item", [item_name])
        else:
            item = _item_column(table, free)
        if is_as_first or options.label:
            (label,) = table.places("label", [label_name])
        else:
            label = _label_column(table, [place for place in free if place != item], scale)
        columns.append([item, label, *of_traits])
    joint = _stacked(tables, sources, columns)
    words = ["item", "label", *(ROLE_OF_OPTION[keyword] for keyword in traits), "rater"]
    return joint, [(joint.name(place), word) for place, word in enumerate(words)]


def _stacked(
    tables: Sequence[Table], sources: Sequence[Source], columns: Sequence[list[int]]
) -> Table:
    files = tuple(
        replace(table.file, columns=tuple(places), name=name)
        for table, places, name in zip(tables, columns, _names_of(sources), strict=True)
    )
    return replace(stacked(tables, files, [FILE_NAME]), files=files)


def _names_of(sources: Sequence[Source]) -> list[str]:
    """Return the names by which the files go as raters; with their folders if two are alike."""
    names = [PurePath(source.name).stem for source in sources]
    paths = [source.content for source in sources if isinstance(source.content, PurePath)]
    if len(set(map(fold, names))) == len(names) or len(paths) < len(sources):
        return names
    return [f"{path.absolute().parent.name}/{path.name}" for path in paths]


def _filled_cells(table: Table, place: int) -> list[str]:
    return [cell for cell in map(fold, table.sample[place]) if not means_missing(cell)]


def _filled_columns(table: Table) -> list[int]:
    return [place for place in range(len(table.headings)) if _filled_cells(table, place)]


def _item_column(table: Table, places: Sequence[int]) -> int:
    """Return the column that is most clearly headed as ids, or else the first."""

    def merit(place: int) -> tuple[bool, bool, bool]:
        kind, cells = kind_of(table.headings[place]), _filled_cells(table, place)
        are_distinct = len(set(cells)) > _SHARE_OF_DISTINCT_IDS * len(cells)
        is_mostly_filled = 2 * len(cells) > len(table.sample[place])
        return kind == "item", are_distinct and is_mostly_filled, kind in ("thing", "id")

    headed = [place for place in places if kind_of(table.headings[place]) in NAMES_AN_ITEM]
    return max([places[0], *headed], key=merit)


def _label_column(table: Table, places: Sequence[int], scale: Scale) -> int:
    """Return the column with the most labels of the recorded scale, unless its heading forbids."""
    members = (member for label_set in scale.sets or () for member in label_set)
    labels = {_label_key(fold(label)) for label in (*scale.categories, *members)}

    def merit(place: int) -> tuple[bool, int]:
        may_hold_ratings = kind_of(table.headings[place]) not in HOLDS_NO_RATINGS
        cells = _filled_cells(table, place)
        return may_hold_ratings, sum(_label_key(cell) in labels for cell in cells)

    return max(places, key=merit)


def _label_key(text: str) -> str | float:
    number = number_of(text)
    return text if number is None else number
