"""One pass over a table's rows, which leaves a few small integers for each."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from accord.model import limits
from accord.model.errors import InputError, quote
from accord.model.items import Factor, Ids, row_numbers
from accord.model.matrices import Array
from accord.model.options import Options, text_of
from accord.model.scale import number_of
from accord.read.cells import Cells
from accord.read.factors import tidied
from accord.read.ids import IdStore, hash_ids, id_text
from accord.read.labels import check_category_limit
from accord.read.roles import Roles
from accord.read.row_rules import is_footnote, is_summary_row, sums_up
from accord.read.table import Table
from accord.read.vocabulary import Vocabulary

# Up to this many rows, ids may have been typed, so spaces and letter case are forgiven.
TYPED_ROWS = 100_000
_KEPT_ID_BYTES = 24 * limits.MIB
_FOOTER_ROWS = 30
_EMPTY_ROWS = 3000  # spreadsheets often end in many


class _Growing:
    """An array filled a batch at a time. Room that is never written to costs no memory."""

    def __init__(self) -> None:
        self._room: Array = np.empty(0, dtype=np.uint8)
        self._length = 0

    def add(self, part: Array) -> None:
        end, dtype = self._length + len(part), np.result_type(self._room, part)
        if not self._length:
            self._room, self._length = part, end
            return
        if end > len(self._room) or dtype != self._room.dtype:
            filled, self._room = self.whole, np.empty(max(2 * end, min(64 * end, 2**24)), dtype)
            self._room[: self._length] = filled
        self._room[self._length : end] = part
        self._length = end

    @property
    def whole(self) -> Array:
        return self._room[: self._length]


@dataclass
class Scan:
    cells: Cells
    ids: Ids = row_numbers
    item_hash: Array | None = None  # 0 for a blank id
    typed_ids: pl.Series | None = None
    factors: dict[str, Factor] = field(default_factory=dict)  # the rater, and the traits
    weight: Array | None = None
    count: Array | None = None  # where an engine has already counted equal rows
    unevenness: Array | None = None
    footer: list[tuple[int, str, list[str]]] = field(default_factory=list)  # row, name, cells
    repeated_headers: int = 0


def scan(table: Table, roles: Roles, options: Options) -> Scan:
    checks = [index for index in (roles.total,) if index is not None]
    values = [*roles.values, *checks]
    factors = {role: index for role, index in roles.traits.items() if role != "weight"}
    if roles.rater is not None:
        factors["rater"] = roles.rater
    others = [index for index in (roles.item, roles.traits.get("weight")) if index is not None]
    wanted = list(dict.fromkeys([*values, *factors.values(), *others]))
    labels, vocabularies = Vocabulary(), {role: Vocabulary() for role in factors}
    store = (
        None
        if roles.item is None
        else IdStore(table, roles.item, 0 if options.coefficient else _KEPT_ID_BYTES)
    )
    found = Scan(Cells([], []), store or row_numbers)
    parts = {role: _Growing() for role in (*factors, "hash", "weight")}
    cells = [_Growing() for _ in values]
    rows = 0
    for batch, last in _flagging_the_last(table.batches(wanted)):
        if last and roles.layout != "long" and table.receipt.format not in ("array", "engine"):
            name_column = roles.rater if roles.transposed else roles.item
            batch = _without_footer(batch, name_column, values, rows, found)
        for column, codes in zip(
            cells, labels.encode([batch[str(index)] for index in values]), strict=True
        ):
            column.add(codes)
        if roles.layout in ("wide", "long") and not options.icc_only:
            check_category_limit(len(labels) // 10)  # leaves room for variant spellings
        for role, index in factors.items():
            parts[role].add(*vocabularies[role].encode([batch[str(index)]]))
        if store is not None:
            ids = batch[str(roles.item)]
            store.add(ids)
            if last and not rows and len(ids) <= TYPED_ROWS:
                ids = found.typed_ids = id_text(ids).str.strip_chars()
            parts["hash"].add(hash_ids(ids, several_files=len(table.receipt.sources) > 1))
        if "weight" in roles.traits:
            parts["weight"].add(_numbers(batch[str(roles.traits["weight"])]))
        rows += batch.height
    found.cells = Cells([column.whole for column in cells], labels.spellings())
    found.item_hash = parts["hash"].whole if store else None
    found.weight = parts["weight"].whole if "weight" in roles.traits else None
    raw = {r: Factor(parts[r].whole, tuple(vocabularies[r].spellings())) for r in factors}
    _blank_repeated_headers(found, table, values, raw.get("rater"), roles.rater)
    found.factors = {role: tidied(each, role == "reference") for role, each in raw.items()}
    return found


def _flagging_the_last(batches: Iterator[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Small batches are joined, so that a footer is never cut in two."""
    held = next(batches)
    for batch in batches:
        if batch.height < _FOOTER_ROWS or held.height + batch.height <= TYPED_ROWS:
            if batch.schema != held.schema:
                held, batch = (pl.DataFrame([id_text(c) for c in part]) for part in (held, batch))
            held = pl.concat([held, batch])
        else:
            yield held, False
            held = batch
    yield held, True


def _numbers(column: pl.Series) -> Array:
    if not column.dtype.is_numeric():
        column = column.cast(pl.String).str.strip_chars().str.replace(",", ".", literal=True)
    return column.cast(pl.Float64, strict=False).to_numpy()


def _without_footer(
    batch: pl.DataFrame, name_column: int | None, values: list[int], before: int, found: Scan
) -> pl.DataFrame:
    """The last batch, without the totals, means and footnotes below the table."""
    columns, end = [batch[str(index)] for index in values], batch.height

    def above(rows: int) -> Array:
        return np.array([_numbers(column[:rows]) for column in columns])

    for place in range(batch.height - 1, max(batch.height - _EMPTY_ROWS, 0), -1):
        cells = [text_of(column[place]) for column in columns]
        name = "" if name_column is None else text_of(batch[str(name_column)][place])
        if is_footnote([name, *cells] if name else cells):
            found.footer.append((before + place, "", cells))
        elif not any(cell.strip() for cell in cells):
            continue
        elif is_summary_row(name, cells) or (not before and sums_up(cells, above, place)):
            found.footer.append((before + place, name, cells))
        else:
            break
        end = place
    return batch.head(end)


def _blank_repeated_headers(
    found: Scan, table: Table, values: list[int], rater: Factor | None, rater_column: int | None
) -> None:
    """Files pasted one below the other repeat their header."""
    cells = found.cells
    columns = [
        (c, cells.spellings, table.headings[n]) for c, n in zip(cells.columns, values, strict=True)
    ]
    if rater is not None and rater_column is not None:
        columns.append((rater.codes, rater.names, table.headings[rater_column]))
    if len(columns) < 2 or not all(
        heading and heading in spellings and number_of(heading) is None
        for _, spellings, heading in columns
    ):
        return
    repeats = np.logical_and.reduce([c == known.index(heading) for c, known, heading in columns])
    if len({heading for _, _, heading in columns}) > 1 and repeats.any():
        found.repeated_headers = int(repeats.sum())
        found.cells = Cells([np.where(repeats, 0, c) for c in cells.columns], cells.spellings)


def blank_cell(table: Table, position: int, column: int, what: str) -> InputError:
    return InputError(
        f"There is a rating in {table.place(position)}, but no {what} in column "
        f"{quote(table.name(column))}.",
        "fill the cell. A value that stands only at the top of a block must be repeated below.",
    )
