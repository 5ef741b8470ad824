"""Item ids: hashed to find repeats, and fetched again by row to be shown."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import polars as pl

from accord.model.matrices import Array
from accord.read.table import Table


class IdStore:
    """Item ids by row. Only the first are kept; later ones are read again when asked for."""

    def __init__(self, table: Table, column: int, room: int) -> None:
        self._table, self._column, self._room = table, column, room
        self._kept: list[pl.Series] = []

    def add(self, ids: pl.Series) -> None:
        if self._room >= 0:
            self._kept.append(ids)
            self._room -= int(ids.estimated_size()) + 16 * len(ids)

    def __call__(self, positions: Array) -> list[str]:
        parts: Iterable[pl.Series] = self._kept
        if positions.max(initial=0) >= sum(map(len, self._kept)):
            parts = (batch.to_series() for batch in self._table.batches([self._column]))
        order = np.argsort(positions, kind="stable")
        ordered = positions[order]
        names = np.empty(len(positions), dtype=object)
        start = 0
        for part in parts:
            low, high = np.searchsorted(ordered, [start, start + len(part)])
            if low < high:
                chosen = id_text(part.gather(ordered[low:high] - start))
                names[order[low:high]] = chosen.str.strip_chars().to_list()
            start += len(part)
            if high == len(ordered):
                break
        return [name or f"({self._table.place(int(positions[n]))})" for n, name in enumerate(names)]


def id_text(ids: pl.Series) -> pl.Series:
    if ids.dtype.is_float():
        return ids.fill_nan(None).cast(pl.String).str.strip_suffix(".0").fill_null("")
    return ids.cast(pl.String).fill_null("")


@cache
def _blank_hash() -> int:
    return int(pl.Series([""]).hash().item())


def hash_ids(ids: pl.Series, several_files: bool = False) -> Array:
    # Files may store one id as a number and as text.
    if several_files or not (ids.dtype.is_integer() or ids.dtype == pl.String):
        ids = id_text(ids)
    hashes = ids.hash().to_numpy(writable=True)
    if ids.has_nulls():
        hashes[ids.is_null().to_numpy()] = 0
    if ids.dtype == pl.String:
        hashes[hashes == _blank_hash()] = 0
    else:
        hashes[(hashes == 0) & ids.is_not_null().to_numpy()] = 1
    return hashes
