"""Gives each distinct text, and each measurement, a code that holds across columns and batches."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from accord.data.codebook import entry_for
from accord.data.matrices import Array, chunks
from accord.data.reading import Reading
from accord.data.scale import number_of
from accord.reading.assemble.cells import HEAD_CELLS, Cells, are_mostly_distinct, encode_numbers
from accord.reading.assemble.gaps import MISSING_CODES
from accord.reading.formats.table import Table

_LEARNING_ROWS = 2000
_WORTH_CACHING = 10_000
_FEW_TO_LIST = 100  # spellings, which Python lists faster than Polars does
_FEW_TO_KEEP = 100  # a column's spellings, whose codes are kept for the next column
_LATEST_SPELLINGS = 100  # which show whether the cells are numbers
_LONG_COLUMN = 50_000  # cells; a shorter one does not repay setting up a large cache
_FEW_SLOTS, _MANY_SLOTS = 2**12, 2**18
_EMPTY_SLOT = 2**63
_CELLS_TO_A_LABEL = 10  # in the sample, above which a column plainly holds labels
_PLAIN = r"^-?\d+([.,]\d+)?$"
_MAY_HAVE_THOUSANDS = r"^-?[1-9]\d{0,2}[.,]\d{3}$"


class Vocabulary:
    """Gives each distinct text a code; 0 is a blank."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self._type = pl.Categorical(self._categories)
        self._blank = pl.Series([""], dtype=self._type)  # also keeps the categories alive
        self._highest = 0
        self._cache: Array | None = None  # by slot, a text's hash XOR its code
        self._short_lists: dict[tuple[str, ...], Array] = {}  # which recur in many columns

    def __len__(self) -> int:
        return self._highest + 1

    def spellings(self) -> list[str]:
        if len(self) <= _FEW_TO_LIST:
            return [text or "" for text in self._categories]
        return pl.Series(np.arange(len(self), dtype=np.uint32)).cat.to(self._type).to_list()

    def ends_in_numbers(self) -> bool:
        latest = self._categories.to_series().tail(_LATEST_SPELLINGS).to_list()
        return 2 * sum(number_of(text or "") is not None for text in latest) > len(latest)

    def encode(self, column: pl.Series) -> Array:
        if column.dtype == pl.String and len(column) >= _WORTH_CACHING:
            return self._through_cache(column)
        if column.dtype in (pl.String, pl.Categorical):
            return self._look_up(column)
        if isinstance(column.dtype, pl.Enum):
            names: Sequence[str] = [*column.dtype.categories, ""]
            codes = column.to_physical().cast(pl.UInt32).fill_null(len(names) - 1).to_numpy()
        else:
            codes, names = encode_numbers(column.to_numpy())
        if (recoding := self._short_lists.get(key := tuple(names))) is None:
            recoding = self._look_up(pl.Series(names, dtype=pl.String))
            if len(names) <= _FEW_TO_KEEP:
                self._short_lists[key] = recoding
        return np.asarray(recoding.take(codes))

    def _look_up(self, texts: pl.Series) -> Array:
        codes = texts.cast(self._type).to_physical().to_numpy()
        codes = np.nan_to_num(codes) if codes.dtype.kind == "f" else codes  # a null is a blank
        self._highest = max(self._highest, int(codes.max(initial=0)))
        return codes.astype(np.min_scalar_type(self._highest))

    def _through_cache(self, column: pl.Series) -> Array:
        """Return the codes by hash: labels repeat, and hashes compare several times as fast."""
        if self._cache is None:
            slots = _MANY_SLOTS if len(column) > _LONG_COLUMN else _FEW_SLOTS
            self._cache = np.full(slots, _EMPTY_SLOT, dtype=np.uint64)
        cache, hashes = self._cache, column.hash().to_numpy()
        codes = np.empty(len(column), dtype=np.min_scalar_type(self._highest))
        learning = [] if self._highest else [slice(0, _LEARNING_ROWS)]
        for part in (*learning, *chunks(len(column), 2)):
            slot = (hashes[part] & np.uint64(len(cache) - 1)).view(np.int64)
            cached = cache.take(slot, mode="clip")
            cached ^= hashes[part]  # leaves the code, or high bits if another text has the slot
            if cached.max() >= len(cache):
                rows = np.flatnonzero(cached >= len(cache))
                cached[rows] = self._look_up(column[part].gather(rows))
                cache[slot[rows]] = hashes[part][rows] ^ cached[rows]
                codes = codes.astype(np.min_scalar_type(self._highest), copy=False)
            codes[part] = cached
        return codes


class NumberStore:
    """Millions of different numbers would swamp a vocabulary, so plain ones are kept apart.

    Any cell that could need cleaning, or a question, still goes through the vocabulary.
    """

    def __init__(self, table: Table, reading: Reading, labels: Vocabulary) -> None:
        self._labels, self._parts, self._count = labels, list[Array](), 0
        self._table, self._reading = table, reading
        self._undecided, self._measured = set(reading.places("ratings")), set[int]()
        in_codebook = (token for entry in reading.codebook for token in entry.missing)
        numbers = map(number_of, [*reading.variables[0].missing, *in_codebook])
        self._gaps = [*MISSING_CODES, *(number for number in numbers if number is not None)]

    def encode(self, column: pl.Series) -> Array:
        """A number that is kept here has a negative code, until `cells` puts that right."""
        place = int(column.name)
        if place in self._undecided and len(column) >= HEAD_CELLS:
            self._undecided.remove(place)
            if self._holds_measurements(place, column):
                self._measured.add(place)
        if place not in self._measured:
            return self._labels.encode(column)
        values = self._values(column)
        is_kept = np.isfinite(values) & ~np.isin(values, self._gaps)
        is_kept[is_kept.argmax()] = False  # one spelling shows the decimal mark
        codes = np.empty(len(column), dtype=np.int32)
        codes[~is_kept] = self._labels.encode(column.filter(~is_kept))
        self._parts.append(values[is_kept])
        start, self._count = self._count, self._count + len(self._parts[-1])
        codes[is_kept] = np.arange(-1 - start, -1 - self._count, -1, dtype=np.int32)
        return codes

    def _holds_measurements(self, place: int, column: pl.Series) -> bool:
        sample = self._table.sample[place]
        are_few = _CELLS_TO_A_LABEL * len(set(sample)) < len(sample) - sample.count("")
        if are_few or not _may_be_measured(self._table, self._reading, place):
            return False
        head = column.head(HEAD_CELLS * 50).drop_nulls() if column.has_nulls() else column
        return are_mostly_distinct(self._values(head[:HEAD_CELLS]))

    @staticmethod
    def _values(column: pl.Series) -> Array:
        if not column.dtype.is_numeric() or column.dtype == pl.Float32:  # as it would be written
            text = pl.first().cast(pl.String)
            is_plain = text.str.contains(_PLAIN)
            if not column.dtype.is_numeric():
                is_plain &= ~text.str.contains(_MAY_HAVE_THOUSANDS)
            plain = pl.when(is_plain).then(text.str.replace(",", ".", literal=True))
            column = column.to_frame().select(plain).to_series()
        return column.cast(pl.Float64, strict=False).to_numpy()

    def cells(self, columns: list[Array], are_numbers: bool) -> Cells:
        spellings = self._labels.spellings()
        kind = np.dtype(np.int32) if self._count else np.min_scalar_type(len(spellings) - 1)
        columns = [column.astype(kind, copy=False) for column in columns]
        if not self._count:
            return Cells(columns, spellings, are_numbers)
        for codes in columns:
            np.subtract(len(spellings) - 1, codes, out=codes, where=codes < 0)
        return Cells(columns, spellings, are_numbers, np.concatenate(self._parts))


def _may_be_measured(table: Table, reading: Reading, place: int) -> bool:
    variable, column = reading.variables[0], reading.columns[place]
    name = column.variable or table.name(place)
    is_named_in_rows = reading.places("variable")
    entries = reading.codebook if is_named_in_rows else [entry_for(name, reading.codebook)]
    has_own_scale = any(entry and (entry.weights or entry.categories) for entry in entries)
    return (
        reading.layout in ("wide", "long")
        and variable.numbers in ("undeclared", "measurements")
        and not (variable.categories or variable.multi_label or has_own_scale)
        and not (table.levels or column.reason)
    )
