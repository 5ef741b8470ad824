"""Cells as small integer codes into a list of their distinct spellings."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from accord.data.errors import InputError
from accord.data.matrices import LARGEST_EXACT_INTEGER, Array, chunks, tally
from accord.data.text import text_of

_SMALL_RANGE = 2**15
HEAD_CELLS = 2000
_BYTE_VALUES = 256


class Cells(NamedTuple):
    codes: Array | Sequence[Array]  # a matrix, or a list of its columns
    spellings: Sequence[str]
    plain_numbers: bool = False  # so each value has one spelling
    numbers: Array = np.zeros(0)  # measurements with no spelling; their codes follow the others

    @property
    def code_count(self) -> int:
        return len(self.spellings) + len(self.numbers)

    def totals(self, codes: Array, weights: Array | None = None) -> Array:
        """How often each spelling is among these codes."""
        spelled = len(self.spellings)
        if not len(self.numbers):
            return tally(codes, weights, spelled)
        return tally(np.minimum(codes, spelled), weights, spelled + 1)[:spelled]

    def text(self, code: int) -> str:
        spelled = len(self.spellings)
        return self.spellings[code] if code < spelled else text_of(self.numbers[code - spelled])

    def without_unused_numbers(self) -> "Cells":
        """Return the cells of one variable or occasion without the numbers of the others."""
        codes, spelled = np.array(self.columns), len(self.spellings)
        is_number = codes >= spelled
        numbers = self.numbers[codes[is_number] - spelled]
        codes[is_number] = spelled + np.arange(len(numbers))
        return self._replace(codes=list(codes), numbers=numbers)

    def respelled(self, by_column: Sequence[Sequence[str]]) -> "Cells":
        """Return the cells with new spellings for each column. Equal ones share a code."""
        code_of = {"": 0}
        maps = [[code_of.setdefault(text, len(code_of)) for text in texts] for texts in by_column]
        return Cells(list(map(np.take, maps, self.columns)), list(code_of))

    @property
    def columns(self) -> Sequence[Array]:
        return list(self.codes.T) if isinstance(self.codes, np.ndarray) else self.codes


def are_mostly_distinct(values: Array) -> bool:
    """Whether most of a long array's first cells differ."""
    return 2 * int(np.isfinite(np.unique(values[:HEAD_CELLS])).sum()) > HEAD_CELLS


@lru_cache(maxsize=64)
def _numerals(low: int, high: int) -> tuple[str, ...]:
    return tuple(map(str, range(low, high + 1)))


def encode_numbers(values: Array) -> tuple[Array, Sequence[str]]:
    """Return codes and spellings. Whole numbers in a small range need no sorting or hashing."""
    kind = values.dtype.kind
    if kind == "b":
        return values.view(np.uint8), ("False", "True")
    if kind in "iu" and values.size:
        # A negative number sets the sign bit, so this one pass bounds both ends.
        bits = int(np.bitwise_or.reduce(values, None))
        if 0 <= bits < _BYTE_VALUES:
            codes = values.astype(np.uint8)
            return codes, _numerals(0, int(np.maximum.reduce(codes, None)))
    if values.size:
        low, high = np.fmin.reduce(values, None).item(), np.fmax.reduce(values, None).item()
        if np.inf in (-low, high):
            raise InputError("The ratings hold an infinite number.", "use NaN for a gap.")
        if high - low < _SMALL_RANGE and low % 1 == 0 and abs(low) < LARGEST_EXACT_INTEGER:
            span = int(high - low)
            if high % 1 == 0 and (offsets := _offsets(values, low, span)) is not None:
                return offsets, (*_numerals(int(low), int(low) + span), "")
    distinct = np.unique(values)
    codes = np.searchsorted(distinct, values).astype(np.min_scalar_type(len(distinct)))
    return codes, list(map(str, distinct.tolist()) if kind in "iu" else map(text_of, distinct))


def _offsets(values: Array, low: float, span: int) -> Array | None:
    """Return each value's offset from the lowest, with NaN last; or None unless all are whole."""
    codes = np.empty_like(values, dtype=np.min_scalar_type(span + 1))
    for part in chunks(len(values), 4 * values.size // len(values)):  # so as to stay in the cache
        shifted = np.subtract(values[part], low, dtype=float)
        codes[part] = np.fmin(shifted, span + 1, out=shifted)
        if (codes[part] != shifted).any():
            return None
    return codes


def joint_codes(parts: Sequence[tuple[Array, Sequence[str]]]) -> Cells:
    """Return columns that were encoded apart as cells with one list of spellings."""
    longest = max((spellings for _, spellings in parts), key=len)
    code_of = {text: code for code, text in enumerate(longest)}
    columns = []
    for codes, spellings in parts:
        if spellings != longest[: len(spellings)]:
            recoding = np.array([code_of.setdefault(text, len(code_of)) for text in spellings])
            codes = recoding.astype(np.min_scalar_type(len(code_of)))[codes]
        columns.append(codes)
    dtype = np.min_scalar_type(len(code_of))
    return Cells([column.astype(dtype, copy=False) for column in columns], list(code_of), True)
