"""Gives each distinct text a code that holds across columns and batches."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from accord.model.matrices import Array, chunks
from accord.model.scale import number_of
from accord.reading.build.cells import encode_numbers

_LEARNING_ROWS = 2000
_WORTH_CACHING = 10_000
_SHORT_LIST = 100
_LONG_COLUMN = 50_000  # cells; a shorter one does not repay setting up a large cache
_FEW_SLOTS, _MANY_SLOTS = 2**12, 2**18
_EMPTY_SLOT = 2**63


class Vocabulary:
    """Code 0 is a blank."""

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
        if len(self) <= _SHORT_LIST:
            return [text or "" for text in self._categories]
        return pl.Series(np.arange(len(self), dtype=np.uint32)).cat.to(self._type).to_list()

    def ends_in_numbers(self) -> bool:
        latest = self._categories.to_series().tail(_SHORT_LIST).to_list()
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
        if (known := self._short_lists.get(key := tuple(names))) is None:
            known = self._look_up(pl.Series(names, dtype=pl.String))
            if len(names) <= _SHORT_LIST:
                self._short_lists[key] = known
        return np.asarray(known.take(codes))

    def _look_up(self, texts: pl.Series) -> Array:
        codes = texts.cast(self._type).to_physical().to_numpy()
        codes = np.nan_to_num(codes) if codes.dtype.kind == "f" else codes  # a null is a blank
        self._highest = max(self._highest, int(codes.max(initial=0)))
        return codes.astype(np.min_scalar_type(self._highest))

    def _through_cache(self, column: pl.Series) -> Array:
        """Labels repeat, and comparing 64-bit hashes is several times faster than text."""
        if self._cache is None:
            slots = _MANY_SLOTS if len(column) > _LONG_COLUMN else _FEW_SLOTS
            self._cache = np.full(slots, _EMPTY_SLOT, dtype=np.uint64)
        cache, hashes = self._cache, column.hash().to_numpy()
        codes = np.empty(len(column), dtype=np.min_scalar_type(self._highest))
        learning = [] if self._highest else [slice(0, _LEARNING_ROWS)]
        for part in (*learning, *chunks(len(column), 2)):
            slot = (hashes[part] & np.uint64(len(cache) - 1)).view(np.int64)
            found = cache.take(slot, mode="clip")
            found ^= hashes[part]  # leaves the code, or high bits if another text has the slot
            if found.max() >= len(cache):
                rows = np.flatnonzero(found >= len(cache))
                found[rows] = self._look_up(column[part].gather(rows))
                cache[slot[rows]] = hashes[part][rows] ^ found[rows]
                codes = codes.astype(np.min_scalar_type(self._highest), copy=False)
            codes[part] = found
        return codes
