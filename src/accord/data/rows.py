"""Three ways to hold rows of ratings: a panel's grid, a crowd's entries, and bare counts."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from accord.data.lazy import cached_property
from accord.data.matrices import (
    Array,
    Matrix,
    chunks,
    code_type,
    look_up,
    matrix,
    nonzeros,
    places,
    row_sums,
    spans,
    sparse,
    tally,
)

_DENSE_CATEGORIES = 24
_DENSE_COLUMNS = 4096
_FEW_CELLS = 1000
_FIRST_ROWS = 1000
_DENSE_CATEGORIES_PER_RATER = 4  # with more, a row's counts are mostly zeros


@lru_cache(maxsize=_DENSE_CATEGORIES)
def _one_hot(categories: int) -> Array:
    """A row for each category, and a last one of zeros for a gap."""
    return np.eye(categories + 1, categories)


@dataclass(frozen=True)
class Entries:
    """One entry per rating, row after row. A crowd never becomes a grid."""

    size: Array  # of each row
    rater: Array
    code: Array
    raters: int

    @staticmethod
    def of(row: Array, rater: Array, code: Array, shape: tuple[int, int]) -> "Entries":
        return Entries(tally(row, None, shape[0]), rater, code, shape[1])

    def __len__(self) -> int:
        return len(self.size)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.size), self.raters

    @property
    def entries(self) -> "Entries":
        return self

    @cached_property
    def row(self) -> Array:
        return np.repeat(np.arange(len(self), dtype=code_type(len(self))), self.size)

    def active_raters(self) -> Array:
        return tally(self.rater, None, self.shape[1]) > 0

    def counts(self, categories: int) -> Matrix:
        return matrix(self.row, self.code, None, (len(self), categories))

    def sums(self, by_category: Array) -> Array:
        """For each row, the sum of its ratings' values."""
        values = np.append(look_up(by_category, self.code), by_category[:1] * 0)
        starts = np.cumsum(self.size)
        starts -= self.size
        return np.asarray(np.add.reduceat(values, starts, dtype=values.dtype) * (self.size > 0))

    def take(self, rows: Array) -> "Entries":
        lengths = self.size[rows]
        chosen = spans((np.cumsum(self.size) - self.size)[rows], lengths)
        return Entries(lengths, self.rater[chosen], self.code[chosen], self.raters)

    def of_raters(self, keep: Array) -> "Entries":
        chosen = keep[self.rater]
        rater = places(keep).astype(self.rater.dtype)[self.rater[chosen]]
        return Entries.of(self.row[chosen], rater, self.code[chosen], (len(self), int(keep.sum())))

    def recoded(self, new_code: Array, categories: int) -> "Entries":
        return replace(self, code=look_up(new_code.astype(code_type(categories)), self.code))

    def indicators(self, categories: int) -> Matrix:
        """A sparse matrix with a column for each category of each rater."""
        column = self.rater.astype(np.int64) * categories + self.code
        shape = (len(self), self.shape[1] * categories)
        return sparse(self.row, column.astype(code_type(shape[1])), np.ones(len(column)), shape)


@dataclass(frozen=True)
class Grid:
    """A category code for each row and rater; -1 is a gap."""

    codes: Array
    known_complete: bool = False  # which spares a search for gaps

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.codes.shape[1]

    @cached_property
    def complete(self) -> bool:
        return self.known_complete or bool(self.codes.min(initial=0) >= 0)

    @cached_property
    def entries(self) -> Entries:
        rated = self.codes >= 0
        raters = self.shape[1]
        rater = np.broadcast_to(np.arange(raters, dtype=code_type(raters)), self.shape)
        return Entries(self.size, rater[rated], self.codes[rated], raters)

    @cached_property
    def size(self) -> Array:
        if self.complete:
            return np.full(len(self), self.shape[1])
        return np.asarray(np.einsum("ij->i", self.codes >= 0, dtype=np.int64))

    def active_raters(self) -> Array:
        # The first rows mostly show every rater, which spares a pass over all.
        is_active = self.codes[:_FIRST_ROWS].max(0, initial=-1) >= 0
        return np.asarray(is_active if is_active.all() else self.codes.max(0, initial=-1) >= 0)

    def counts(self, categories: int) -> Matrix:
        if categories > max(_DENSE_CATEGORIES, _DENSE_CATEGORIES_PER_RATER * self.shape[1]):
            return self.entries.counts(categories)
        if self.codes.size <= _FEW_CELLS and categories <= _DENSE_CATEGORIES:  # in fewer steps
            return np.asarray(np.add.reduce(_one_hot(categories).take(self.codes.T, 0)))
        counts = np.empty((len(self), categories))
        width = categories + 1  # the first bin of each row takes its gaps
        for part in chunks(len(self), self.shape[1]):
            codes = self.codes[part]
            cells = codes + np.arange(1, len(codes) * width + 1, width)[:, None]
            bins = np.bincount(cells.ravel("K"), minlength=len(codes) * width)
            counts[part] = bins.reshape(-1, width)[:, 1:]
        return counts

    def sums(self, by_category: Array) -> Array:
        values = look_up(np.append(by_category, 0).astype(by_category.dtype), self.codes)
        return np.asarray(np.einsum("ij->i", values))

    def take(self, rows: Array) -> "Grid":
        taken = Grid(self.codes.take(rows, 0))
        if "size" in vars(self):  # which need not be counted again
            vars(taken)["size"] = self.size[rows]
        return taken

    def of_raters(self, keep: Array) -> "Grid":
        return Grid(self.codes[:, keep])

    def recoded(self, new_code: Array, categories: int) -> "Grid":
        return Grid(look_up(np.append(new_code, -1).astype(code_type(categories)), self.codes))

    def suits_dense_indicators(self, categories: int) -> bool:
        return categories <= _DENSE_CATEGORIES and self.shape[1] * categories <= _DENSE_COLUMNS

    def dense_indicators(self, part: slice, categories: int, dtype: type) -> Array:
        """`Entries.indicators` for some rows, dense and transposed."""
        codes = np.ascontiguousarray(self.codes[part].T)
        hits = codes[:, None, :] == np.arange(categories, dtype=codes.dtype)[:, None]
        return np.asarray(hits.reshape(-1, codes.shape[1]), dtype=dtype)


@dataclass(frozen=True)
class Counts:
    """How many ratings each row has in each category; who gave them is not known."""

    table: Matrix

    def __len__(self) -> int:
        return int(self.table.shape[0])

    @cached_property
    def size(self) -> Array:
        return row_sums(self.table)

    def counts(self, categories: int) -> Matrix:
        return self.table

    def sums(self, by_category: Array) -> Array:
        return np.asarray(self.table.astype(by_category.dtype) @ by_category)

    def take(self, rows: Array) -> "Counts":
        return Counts(self.table[rows])

    def recoded(self, new_code: Array, categories: int) -> "Counts":
        row, code, count = nonzeros(self.table)
        return Counts(matrix(row, new_code[code], count, (len(self), categories)))


Patterns = Grid | Entries
Rows = Grid | Entries | Counts
