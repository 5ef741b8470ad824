"""Counts that say who gave which ratings, without the ratings themselves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from accord.data.errors import AccordError
from accord.data.matrices import Array, Matrix, code_type, compact, matrix, tally


@dataclass(frozen=True)
class Votes:
    """How often a rater chose a category on an item with a given count profile."""

    rater: Array
    code: Array
    profile: Array
    count: Array
    mass: Array  # the sum of the items' weights
    square: Array  # the sum of their squares
    cluster: Array | None = None


@dataclass(frozen=True)
class PairTables:
    """The cross-tables of some pairs of raters, as their filled cells."""

    first: Array  # for each pair, its raters
    second: Array
    pair: Array  # for each cell, its pair, its two categories and its items
    row: Array
    column: Array
    mass: Array

    @staticmethod
    def of_cells(left: Array, right: Array, mass: Array, raters: int, size: int) -> "PairTables":
        """The tables, from cells whose two sides are each numbered rater x size + category."""
        first, row = np.divmod(left, size)
        second, column = np.divmod(right, size)
        keep = np.flatnonzero(first < second)
        lowest = int(first.min(initial=raters))
        key = (first[keep].astype(np.int64) - lowest) * raters + second[keep]
        pairs, pair = compact(key, int(key.max(initial=0)) + 1)
        rater_type, category_type = code_type(raters), code_type(size)
        return PairTables(
            (pairs // raters + lowest).astype(rater_type),
            (pairs % raters).astype(rater_type),
            pair.astype(code_type(len(pairs))),
            row[keep].astype(category_type),
            column[keep].astype(category_type),
            mass[keep],
        )

    def sums(self, by_cell: Array) -> Array:
        """For each pair, the sum over its items of these values."""
        return tally(self.pair, self.mass * by_cell, len(self.first))

    def margins(self, size: int) -> tuple[Matrix, Matrix]:
        """For each pair, its first rater's totals by category, and its second's."""
        shape = (len(self.first), size)
        return (
            matrix(self.pair, self.row, self.mass, shape),
            matrix(self.pair, self.column, self.mass, shape),
        )

    def of_pairs(self, chosen: Array) -> "PairTables":
        place = np.full(len(self.first), -1, dtype=np.int32)
        place[chosen] = np.arange(len(chosen))
        pair = place[self.pair]
        kept = np.flatnonzero(pair >= 0)
        cells = pair[kept], self.row[kept], self.column[kept], self.mass[kept]
        return PairTables(self.first[chosen], self.second[chosen], *cells)


class Margins(NamedTuple):
    """For each rater and category: their ratings, those with a partner, and the sum over the
    latter of the item's mean disagreement."""

    rater: Array
    code: Array
    ratings: Array
    paired: Array
    spread: Array


def _engine_is_gone(*_: object) -> NoReturn:
    raise AccordError(
        "This needs the engine's frame, which a pickled result does not hold.",
        "ask for it before pickling.",
    )


@dataclass(frozen=True)
class PanelSummaries:
    """Asks an engine for the counts, when they are first needed."""

    margins: Callable[[Array], Margins]  # given the agreement weights
    votes: Callable[[], Votes]
    tables: Callable[[], PairTables]
    least_overlap: Callable[[], int]
    usable: bool  # they count plain items of the whole study, so not weights, clusters or groups

    def __reduce__(self) -> tuple[Any, ...]:
        return PanelSummaries, (*[_engine_is_gone] * 4, self.usable)

    def recoded(self, new_code: Array) -> "PanelSummaries":
        def margins(weights: Array) -> Margins:
            old = self.margins(weights[np.ix_(new_code, new_code)])
            return old._replace(code=new_code[old.code])

        def votes() -> Votes:
            old = self.votes()
            return replace(old, code=new_code[old.code])

        def tables() -> PairTables:
            old = self.tables()
            return replace(old, row=new_code[old.row], column=new_code[old.column])

        return replace(self, margins=margins, votes=votes, tables=tables)
