"""Three ways to hold rows of ratings: a panel's grid, a crowd's entries, and bare counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accord.model.matrices import (
    Array,
    Matrix,
    chunks,
    code_type,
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


@dataclass(frozen=True)
class Entries:
    """One entry per rating, sorted by row. A crowd never becomes a grid."""

    row: Array
    rater: Array
    code: Array
    shape: tuple[int, int]  # rows, raters

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def entries(self) -> "Entries":
        return self

    @cached_property
    def size(self) -> Array:
        return tally(self.row, None, len(self))

    def active_raters(self) -> Array:
        return tally(self.rater, None, self.shape[1]) > 0

    def counts(self, categories: int) -> Matrix:
        return matrix(self.row, self.code, None, (len(self), categories))

    def take(self, rows: Array) -> "Entries":
        lengths = self.size[rows]
        chosen = spans((np.cumsum(self.size) - self.size)[rows], lengths)
        row = np.repeat(np.arange(len(rows), dtype=code_type(len(rows))), lengths)
        return Entries(row, self.rater[chosen], self.code[chosen], (len(rows), self.shape[1]))

    def of_raters(self, keep: Array) -> "Entries":
        chosen = keep[self.rater]
        rater = places(keep).astype(self.rater.dtype)[self.rater[chosen]]
        return Entries(self.row[chosen], rater, self.code[chosen], (len(self), int(keep.sum())))

    def recoded(self, new_code: Array, categories: int) -> "Entries":
        code = new_code.astype(code_type(categories))[self.code]
        return Entries(self.row, self.rater, code, self.shape)

    def indicators(self, categories: int) -> Matrix:
        """A sparse matrix with a column for each category of each rater."""
        column = self.rater.astype(np.int64) * categories + self.code
        shape = (len(self), self.shape[1] * categories)
        return sparse(self.row, column.astype(code_type(shape[1])), np.ones(len(column)), shape)


@dataclass(frozen=True)
class Grid:
    """A category code for each row and rater; -1 is a gap."""

    codes: Array

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.codes.shape[1]

    @cached_property
    def complete(self) -> bool:
        return bool(self.codes.min(initial=0) >= 0)

    @cached_property
    def entries(self) -> Entries:
        row, rater = np.nonzero(self.codes >= 0)
        return Entries(row, rater, self.codes[row, rater], self.shape)

    @cached_property
    def size(self) -> Array:
        if self.complete:
            return np.full(len(self), self.shape[1])
        return np.asarray(np.count_nonzero(self.codes >= 0, axis=1))

    def active_raters(self) -> Array:
        return np.asarray(self.codes.max(0, initial=-1) >= 0)

    def counts(self, categories: int) -> Matrix:
        if categories > max(_DENSE_CATEGORIES, 4 * self.shape[1]):
            return self.entries.counts(categories)
        counts = np.empty((len(self), categories))
        width = categories + 1  # the first bin of each row takes its gaps
        for part in chunks(len(self), self.shape[1]):
            codes = self.codes[part]
            cells = codes + np.arange(1, len(codes) * width + 1, width)[:, None]
            bins = np.bincount(cells.ravel("K"), minlength=len(codes) * width)
            counts[part] = bins.reshape(-1, width)[:, 1:]
        return counts

    def take(self, rows: Array) -> "Grid":
        return Grid(self.codes[rows])

    def of_raters(self, keep: Array) -> "Grid":
        return Grid(self.codes[:, keep])

    def recoded(self, new_code: Array, categories: int) -> "Grid":
        return Grid(np.append(new_code, -1).astype(code_type(categories))[self.codes])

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

    def take(self, rows: Array) -> "Counts":
        return Counts(self.table[rows])

    def recoded(self, new_code: Array, categories: int) -> "Counts":
        row, code, count = nonzeros(self.table)
        return Counts(matrix(row, new_code[code], count, (len(self), categories)))


Patterns = Grid | Entries
Rows = Grid | Entries | Counts
