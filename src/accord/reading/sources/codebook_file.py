"""A codebook from a spreadsheet, a frame or a dict: a row for each variable."""

from collections.abc import Mapping
from typing import Any

from accord.model.codebook import ENTRY_FIELDS, Entry, entry_of
from accord.model.errors import OptionError, listing, quote
from accord.model.scale import fold
from accord.reading.sources.side_table import filled_rows, table_headed
from accord.reading.sources.table import SET_MARK, members_of

_HEADINGS = ("variable", *ENTRY_FIELDS)
_FOR_PEOPLE = ("note", "notes", "description", "definition", "comment", "comments", "question")
_FORM = "head its columns variable, and any of categories, weights, missing and notes."


def read_codebook(given: Any) -> tuple[Entry, ...]:
    if isinstance(given, Mapping) and all(isinstance(own, Mapping) for own in given.values()):
        rows = [{"variable": name, **own} for name, own in given.items()]
    else:
        rows = _rows(given)
    for row in rows:
        # A misspelt heading would otherwise leave every variable without its weights.
        unknown = [name for name in row if name not in (*_HEADINGS, *_FOR_PEOPLE)]
        if unknown and not row.keys() >= set(_HEADINGS):
            raise OptionError(f"A codebook has no column {listing(unknown)}.", _FORM)
    entries = [entry_of(**{name: row[name] for name in _HEADINGS if name in row}) for row in rows]
    names = [fold(entry.variable) for entry in entries]
    if not entries or "" in names:
        raise OptionError("Each row of a codebook must name its variable.", _FORM)
    for place, entry in enumerate(entries):
        if names[place] in names[:place]:
            raise OptionError(f"The codebook lists {quote(entry.variable)} twice.")
    return tuple(entries)


def _rows(given: Any) -> list[dict[str, Any]]:
    if (table := table_headed(given, "variable", "Codebook")) is None:
        raise OptionError("The codebook has no column headed 'variable'.", _FORM)
    return [
        {name: members_of(cell) if cell.endswith(SET_MARK) else cell for name, cell in row.items()}
        for _, row in filled_rows(table)
    ]
