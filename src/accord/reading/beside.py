"""Values given beside the data in place of a column's name, such as clusters or a reference."""

from collections.abc import Mapping, Sized, ValuesView
from dataclasses import replace
from typing import Any, NamedTuple

from accord.data.errors import OptionError
from accord.data.messages import option
from accord.data.reading import Reading
from accord.data.receipt import Receipt
from accord.data.source import sources_of
from accord.reading.formats.arrays import RaterColumns
from accord.reading.formats.table import Table


class Beside(NamedTuple):
    by_row: dict[str, Any]
    reference: Table | None = None  # one that is keyed by item
    may_be_keyed: bool = False  # the reference was matched to rows by numbers that could be ids

    def check_against(self, table: Table, plan: Reading) -> None:
        ids = (table.sample[place] for place in plan.places("item") if place != table.index)
        if self.may_be_keyed and any(text.isdecimal() for column in ids for text in column):
            raise OptionError(
                f"The index of {option('reference')} could hold item ids, or stand for rows.",
                "pass its .to_dict() to match by item id, or its .to_numpy() to go by position.",
            )


def values_beside(data: Any, given: Mapping[str, Any]) -> Beside:
    beside = Beside({})
    for name, values in given.items():
        if (by_row := _by_row(values, data)) is not None:
            beside.by_row[name] = by_row
            if name == "reference" and _has_own_numbering(values, data):
                beside = beside._replace(may_be_keyed=True)
        elif name == "reference":
            beside = beside._replace(reference=_table_of_reference(values))
        else:
            raise OptionError(
                f"{option(name)} takes a column's name, or a value for each row, in the rows' "
                "order.",
                "join it to the ratings and name its column, or pass a series' .to_numpy().",
            )
    return beside


def _is_frame(values: Any) -> bool:
    return hasattr(type(values), "columns")  # a pandas series would answer to an id of that name


def _index_of(data: Any) -> Any:
    """The pandas index of a frame, of a series, or of the first of two raters' series."""
    from narwhals.dependencies import is_pandas_dataframe, is_pandas_series

    data = data[0] if isinstance(data, RaterColumns) else data
    return data.index if is_pandas_dataframe(data) or is_pandas_series(data) else None


def _is_default_index(index: Any) -> bool:
    from narwhals.dependencies import get_pandas

    return bool(index.names == [None] and index.equals(get_pandas().RangeIndex(len(index))))


def _by_row(values: Any, data: Any) -> Any:
    """None for values that are keyed by item."""
    if isinstance(values, Mapping) or _is_frame(values):
        return None
    if (index := _index_of(values)) is None:
        return list(values) if isinstance(values, ValuesView) else values
    rows = _index_of(data)
    if rows is not None and index.equals(rows) and index.names in ([None], rows.names):
        return values
    may_be_rows = rows is not None and index.is_unique and index.names in ([None], rows.names)
    if may_be_rows and (rows.isin(index).all() or index.isin(rows).all()):
        return values.reindex(rows)
    is_left_over = index.names == [None] and index.dtype.kind in "iu"  # from some earlier frame
    return values if is_left_over and len(index) == _row_count(data) else None


def _row_count(data: Any) -> int | None:
    if isinstance(data, RaterColumns):
        data = data[0]
    elif isinstance(data, Mapping):
        data = next(iter(data.values()), None)
    return len(data) if isinstance(data, Sized) and sources_of(data) is None else None


def _has_own_numbering(values: Any, data: Any) -> bool:
    """Whether a series has unnamed numbers for an index, which are not simply the data's rows."""
    index, rows = _index_of(values), _index_of(data)
    if index is None or index.names != [None] or index.dtype.kind not in "iu":
        return False
    if rows is None or not (rows.isin(index).all() or index.isin(rows).all()):
        return not _is_default_index(index)
    return not index.equals(rows)


def _table_of_reference(values: Any) -> Table:
    from accord.reading.formats.frames import table_of_columns, table_of_frame

    if _is_frame(values):
        values = values.collect() if hasattr(type(values), "collect_batches") else values
        table = table_of_frame(values, {}, Receipt(format="frame"))
        if not isinstance(table, Table):
            raise OptionError(f"{option('reference')} takes item ids and labels, not an export.")
        return table
    keys, labels = zip(*values.items(), strict=True) if len(values) else ((), ())
    # An item that several columns name is keyed by a tuple.
    ids = [" / ".join(map(str, key)) if isinstance(key, tuple) else key for key in keys]
    table = table_of_columns(["item", "reference"], [ids, list(labels)], Receipt(format="frame"))
    return replace(table, roles={0: "item", 1: "ratings"})
