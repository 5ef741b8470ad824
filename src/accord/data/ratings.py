"""A study's ratings: its distinct rows, and how often each occurs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np

from accord.data.items import Items
from accord.data.lazy import cached_property
from accord.data.matrices import Array, Matrix, code_type, compact, matrix, places, tally
from accord.data.receipt import Receipt
from accord.data.rows import Counts, Patterns, Rows
from accord.data.scale import Scale
from accord.data.scores import Scores
from accord.data.summaries import PanelSummaries

_WORTH_JOINING = 300  # rows; with fewer, finding equal profiles costs more than it saves
_KEY_BITS = 62  # a packed profile must fit in a signed 64-bit integer


@dataclass(frozen=True)
class Profiles:
    """Distinct rows of category counts, and the one that each row of ratings has."""

    counts: Matrix
    size: Array
    of_row: Array | None  # None when rows and profiles are the same

    def gather(self, by_row: Array) -> Array:
        if self.of_row is None:
            return by_row
        if by_row.ndim == 1:
            return tally(self.of_row, by_row, len(self.size))
        every_row = np.arange(len(self.of_row))
        return np.asarray(
            by_row @ matrix(every_row, self.of_row, None, (len(every_row), len(self.size)))
        )

    def spread(self, by_profile: Array) -> Array:
        return by_profile if self.of_row is None else by_profile[..., self.of_row]

    def of(self, rows: Array) -> Array:
        return rows if self.of_row is None else self.of_row[rows]


def count_profiles(rows: Rows, categories: int, *, always: bool = False) -> Profiles:
    """Joins equal profiles if that saves time; `always` is for work that will be repeated."""
    if always or (len(rows) > _WORTH_JOINING and not isinstance(rows, Counts)):
        base = int(rows.size.max()) + 1
        if categories <= _KEY_BITS and base**categories < 2**_KEY_BITS:
            # A profile is a number with a digit for each category, and each rating adds to one.
            digits = base ** np.arange(categories, dtype=np.int64)
            keys, of_row = compact(
                rows.sums(digits.astype(code_type(base**categories))), base**categories
            )
            counts = (keys[:, None] // digits % base).astype(float)
            return Profiles(counts, counts.sum(1), of_row)
    return Profiles(rows.counts(categories), rows.size.astype(float, copy=False), None)


@dataclass(frozen=True)
class Ratings:
    scale: Scale
    raters: tuple[str, ...] | None  # None when nobody knows who gave which rating
    rows: Rows
    frequency: Array
    items: Items
    receipt: Receipt
    summaries: PanelSummaries | None = None  # from an engine that sent only counts

    @property
    def patterns(self) -> Patterns | None:
        return None if isinstance(self.rows, Counts) else self.rows

    @cached_property
    def profiles(self) -> Profiles:
        return count_profiles(self.rows, len(self.scale))

    @property
    def item_count(self) -> int:
        return int(self.frequency.sum())

    @property
    def paired_item_count(self) -> int:
        return int(self.frequency @ (self.rows.size > 1))

    @property
    def rating_count(self) -> int:
        return int(self.frequency @ self.rows.size)

    @cached_property
    def totals(self) -> Array:
        """Ratings in each category."""
        return np.asarray(self.profiles.gather(self.frequency.astype(float)) @ self.profiles.counts)

    def weight_sums(self, power: int = 1) -> Array:
        """For each row, the sum of its items' weights (or of their squares)."""
        items = self.items
        if items.weight is None:
            return self.frequency.astype(float)
        sums = items.copies * items.unit_weight**power
        if power == 2 and items.unevenness is not None:
            sums = sums * items.unevenness[items.position]
        return tally(items.row, sums, len(self.rows))

    def keeping(self, keep: Array) -> "Ratings":
        """Only some rows, and only the raters who have a rating in them."""
        if keep.all():
            return self
        kept = replace(
            self,
            rows=self.rows.take(np.flatnonzero(keep)),
            frequency=self.frequency[keep],
            items=self.items.moved(places(keep)),
        )
        return kept.without_idle_raters()

    def without_idle_raters(self) -> "Ratings":
        return self if self.patterns is None else self.of_raters(self.patterns.active_raters())

    def of_raters(self, keep: Array) -> "Ratings":
        if keep.all() or self.patterns is None or self.raters is None:
            return self
        raters = tuple(compress(self.raters, keep))
        return replace(self, rows=self.patterns.of_raters(keep), raters=raters)

    def recoded(self, scale: Scale, new_code: Array) -> "Ratings":
        return replace(
            self,
            scale=scale,
            rows=self.rows.recoded(new_code, len(scale)),
            summaries=self.summaries and self.summaries.recoded(new_code),
        )

    def as_measured(self) -> "Ratings":
        """The ratings on a scale of measurements, if they are numbers.

        Weights need the distinct values, so under them only the report's wording changes.
        """
        scale, variable = self.scale, self.receipt.variable
        if scale.measured or scale.values is None:
            return self
        is_weighted = variable.numbers == "values"
        return replace(
            self, scale=replace(scale, measured=True) if is_weighted else Scores.of(scale.values)
        )

    def of_items(self, positions: Array) -> "Ratings":
        """Only some of the items in `items.position`."""
        items = self.items.take(positions)
        used, row = compact(items.row, len(self.rows))
        chosen = replace(
            self,
            rows=self.rows.take(used),
            frequency=tally(row, items.count, len(used)).astype(np.int64),
            items=replace(items, key=row, row_of_key=np.arange(len(used))),
            summaries=self.summaries and replace(self.summaries, usable=False),
        )
        return chosen.without_idle_raters()

    def group_members(self) -> Iterator[tuple[int, Array]]:
        """Each group's code, and the positions of its items."""
        if self.items.group is None:
            return
        codes = self.items.group.codes[self.items.position]
        order = np.argsort(codes, kind="stable")
        starts = [0, *(np.flatnonzero(np.diff(codes[order])) + 1).tolist(), len(order)]
        positions = self.items.position[order]
        for code, (start, end) in zip(
            codes[order[starts[:-1]]].tolist(), pairwise(starts), strict=True
        ):
            yield code, positions[start:end]

    def of_group(self, members: Array) -> "Ratings":
        part = self.of_items(members)
        receipt = self.receipt
        if receipt.ids_recur_in_groups:
            receipt = replace(receipt, ids_recur_in_groups=receipt.ids_recur_in_groups - 1)
        inner = part.items.group and part.items.group.inner
        return replace(part, items=replace(part.items, group=inner), receipt=receipt)

    def groups(self) -> Iterator[tuple[str, "Ratings"]]:
        names = self.items.group.names if self.items.group else ()
        return ((names[code], self.of_group(members)) for code, members in self.group_members())
