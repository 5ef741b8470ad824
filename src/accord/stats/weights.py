"""How far apart two categories are: 1 minus their agreement weight."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from accord.data.errors import OptionError, UnknownOrderError, listing, quote
from accord.data.lazy import cached_property
from accord.data.matrices import (
    LARGEST_EXACT_INTEGER,
    ROUNDING_ERROR,
    Array,
    Matrix,
    chunks,
    dense,
    gathered_dots,
    row_dots,
    row_sums,
    sparse,
)
from accord.data.messages import option
from accord.data.preferences import mirror_images
from accord.data.scale import Scale, find
from accord.data.weights import SET_WEIGHTS, WeightMatrix

_IRRATIONAL = ("radical", "circular")
_CELLS_AT_ONCE = 2**21

_FEW_HALF_MARKS = 0.1  # as a share of the ratings
_STEP_SLACK = 1 + 1e-9  # so that rounding never puts neighbours more than one step apart


class Moments(NamedTuple):
    """The mean, variances and maximum of the cells of the distance matrix."""

    mean: Any
    variance: Any
    row_mean_variance: Any
    largest: float


@dataclass(frozen=True)
class Distances:
    """The matrix `table / unit`. Without a table, any two categories are 1 apart.

    For exact results the table holds integers and the unit is a Fraction.
    """

    name: str
    size: int
    table: Array | None = None
    unit: Any = 1.0
    of_pairs: bool = False  # the first two categories are a choice between two things

    def for_chance(self, totals: Any) -> Any:
        """Returns the totals by category that chance draws from.

        Which of two things is called the former is arbitrary, so each choice counts both ways.
        """
        if not self.of_pairs:
            return totals
        totals = dense(totals)
        return (totals + totals[..., mirror_images(self.size)]) / (
            Fraction(2) if totals.dtype == object else 2
        )

    def between(self, first: Array, second: Array) -> Array:
        """The distances, times `unit`."""
        return np.asarray(first != second) if self.table is None else self.table[first, second]

    def apply(self, shares: Array) -> Array:
        """The mean distance from each category to ratings with these shares."""
        if self.table is None:
            return np.asarray(np.add.reduce(shares, -1, keepdims=True) - shares)
        return np.asarray(shares @ self.table / self.unit)

    def across(self, left: Matrix, right: Matrix) -> Array:
        """Row by row, the total distance between two sets of category counts."""
        if self.table is None:
            if isinstance(right, np.ndarray):
                # Summing only non-negative terms keeps a true zero at zero.
                totals = row_dots(left, row_sums(right)[:, None] - right)
            else:
                totals = row_sums(left) * row_sums(right) - row_dots(left, right)
        else:
            parts = chunks(left.shape[0], self.size, _CELLS_AT_ONCE)
            totals = np.concatenate(
                [row_dots(right[part], left[part] @ self.table) for part in parts]
            )
        return np.asarray(totals / self.unit)

    def to_counts(self, code: Array, counts: Matrix, row: Array) -> Array:
        """The total distance from each code to the ratings in its row of counts."""
        if isinstance(counts, np.ndarray) and counts.size <= np.broadcast(row, code).size:
            return np.asarray(self.apply(counts)[row, code])
        if self.table is None:
            return np.asarray(row_sums(counts)[row] - dense(counts[row, code]))
        return np.asarray(gathered_dots(counts, row, self.table, code) / self.unit)

    def _squared_columns(self) -> Iterator[tuple[slice, Array]]:
        """Yields the squared distances a few columns at a time, since the table may be huge."""
        assert self.table is not None
        for columns in chunks(self.size, self.size, _CELLS_AT_ONCE):
            yield columns, (self.table[:, columns] / self.unit) ** 2

    def squares_within(self, counts: Matrix) -> Array:
        """Row by row, the total squared distance over the ordered pairs of its ratings."""
        totals = np.zeros(counts.shape[0])
        for columns, squares in self._squared_columns():
            for rows in chunks(len(totals), squares.shape[1], _CELLS_AT_ONCE):
                totals[rows] += row_dots(counts[rows, columns], counts[rows] @ squares)
        return totals

    def squares_to_counts(self, code: Array, counts: Matrix, row: Array) -> Array:
        """As `to_counts`, of the squared distances."""
        totals = np.zeros(len(code))
        for columns, squares in self._squared_columns():
            totals += gathered_dots(counts[:, columns], row, squares, code)
        return totals

    @cached_property
    def mean(self) -> Any:
        total = self.size * (self.size - 1) if self.table is None else self.table.sum()
        return total / self.unit / self.size**2

    def moments(self, among: Array | None = None) -> Moments:
        """The moments over all categories, or over those marked in (each row of) `among`."""
        size: Any = np.float64(self.size) if among is None else among.sum(-1, dtype=float)
        if self.table is None:
            unlike = 1 - 1 / size
            return Moments(unlike, unlike * (1 - unlike), 0.0, 1.0)
        share = np.full(self.size, 1 / size) if among is None else among / size[..., None]
        row_means = self.apply(share)
        mean = (row_means * share).sum(-1)
        row_mean_squares = (
            np.einsum("kl,kl,...l->...k", self.table, self.table, share) / self.unit**2
        )
        row_mean_variance = ((row_means - mean[..., None]) ** 2 * share).sum(-1)
        variance = (row_mean_squares * share).sum(-1) - mean**2
        return Moments(mean, variance, row_mean_variance, float(self.table.max() / self.unit))


def _ratio(numerator: Array, denominator: Array) -> Array:
    """The quotient. The only zero divisors stand on the diagonal, where the distance is 0."""
    return np.asarray(numerator / np.where(denominator == 0, 1, denominator))


_FAMILIES: dict[str, Callable[[Array, Array, Any, Any], Any]] = {
    "linear": lambda x, y, low, high: abs(x - y),
    "quadratic": lambda x, y, low, high: (x - y) ** 2,
    "radical": lambda x, y, low, high: np.sqrt(abs(x - y)),
    "ratio": lambda x, y, low, high: _ratio(x - y, x + y) ** 2,
    "ordinal": lambda x, y, low, high: abs(x - y) * (abs(x - y) + 1) / 2,
    "circular": lambda x, y, low, high: np.sin(np.pi * abs(x - y) / (high - low + 1)) ** 2,
    "bipolar": lambda x, y, low, high: _ratio((x - y) ** 2, (x + y - 2 * low) * (2 * high - x - y)),
}


def is_rational(weights: str | WeightMatrix | None) -> bool:
    return weights not in _IRRATIONAL


def distances(weights: str | WeightMatrix | None, scale: Scale, exact: bool = False) -> Distances:
    if weights is None or weights == "nominal":
        return Distances("nominal", len(scale), None, Fraction(1) if exact else 1.0, scale.of_pairs)
    if isinstance(weights, WeightMatrix):
        return _from_table("custom", 1 - _exact_if(_checked_matrix(weights, scale), exact), 1)
    if weights in SET_WEIGHTS:
        return _from_table(weights, _set_distances(weights, scale, exact), 1)
    require_order(scale, f"{weights.capitalize()} weights")
    ranks = np.arange(1.0, len(scale) + 1)
    values = ranks if scale.values is None else np.array(scale.values)
    if weights == "ordinal":
        values = ranks[np.argsort(np.argsort(values, kind="stable"))]
    if weights == "ratio" and values.min() < 0:
        raise OptionError(
            f"Ratio weights need a true zero, but {values.min():g} is negative.",
            f"use {option('weights', 'quadratic')} or linear.",
        )
    return _on_a_line(weights, weights, _exact_if(values, exact))


def krippendorff_ordinal(scale: Scale, totals: Array) -> Distances:
    """Squared distances between the categories' mid-ranks among all pairable ratings."""
    order = np.argsort(scale.values or np.arange(len(scale)), kind="stable")
    midranks = np.empty_like(totals)
    midranks[order] = np.cumsum(totals[order]) - totals[order] / 2
    return _on_a_line("krippendorff_ordinal", "quadratic", midranks)


def step_of(scale: Scale, totals: Array) -> float:
    """The distance between neighbouring marks.

    A few half marks do not halve the step, and marks of 10, 20 and 30 are one step apart.
    """
    values = np.array(scale.values or range(len(scale)), dtype=float)
    is_whole = (values % 1 == 0) & (abs(values) < LARGEST_EXACT_INTEGER)
    is_halved = scale.declared or totals @ ~is_whole > _FEW_HALF_MARKS * totals.sum()
    if is_halved and not is_whole.all():
        return float(np.diff(np.unique(values)).min(initial=np.inf).round(12))
    return float(max(np.gcd.reduce(values[is_whole].astype(np.int64)), 1))


def within_step(scale: Scale, step: float) -> Distances:
    values = np.array(scale.values or range(len(scale)), dtype=float)
    return Distances("within one", len(scale), abs(values[:, None] - values) > step * _STEP_SLACK)


def require_order(scale: Scale, purpose: str) -> None:
    if scale.sets is not None:
        raise OptionError(
            f"{purpose} need ordered categories, and sets of labels have no order.",
            f"use {option('weights', 'masi')} or jaccard.",
        )
    if not scale.ordered and len(scale) > 1:
        raise UnknownOrderError(
            f"{purpose} need the order of the labels {listing(scale.categories)}.",
            f"list them from lowest to highest with {option('categories')}, and name any that mean "
            f"'not rated' with {option('missing')}.",
            tuple(scale.categories),
        )


def _exact_if(values: Array, exact: bool) -> Array:
    """The values, as Fractions if `exact`."""
    if not exact:
        return values
    return np.asarray(np.frompyfunc(lambda value: Fraction(repr(float(value))), 1, 1)(values))


def _on_a_line(name: str, family: str, values: Array) -> Distances:
    table = np.empty((len(values), len(values)), dtype=values.dtype)
    low, high = values.min(), values.max()
    for part in chunks(len(values), len(values)):
        table[part] = _FAMILIES[family](values[part, None], values[None, :], low, high)
    return _from_table(name, table, table.max() or 1)


def _from_table(name: str, table: Array, unit: Any) -> Distances:
    if table.dtype != object:
        return Distances(name, len(table), table, float(unit))
    # Products of integers are many times faster than products of Fractions.
    common_denominator = math.lcm(*(Fraction(cell).denominator for cell in table.flat))
    whole = np.frompyfunc(int, 1, 1)(table * common_denominator)
    return Distances(name, len(table), whole, Fraction(unit) * common_denominator)


def _set_distances(name: str, scale: Scale, exact: bool) -> Array:
    """Jaccard's overlap, or Passonneau's (2006) MASI."""
    if scale.sets is None:
        raise OptionError(
            f"{name} weights compare sets of labels, and these cells hold one label each.",
            f"say what separates the labels in a cell, such as {option('multi_label')} '|'.",
        )
    members: dict[str, int] = {}
    cells = [
        (row, members.setdefault(member, len(members)))
        for row, labels in enumerate(scale.sets)
        for member in labels
    ]
    row, column = np.array(cells, dtype=int).reshape(-1, 2).T
    holds = sparse(row, column, np.ones(len(row)), (len(scale), len(members)))
    sizes = _exact_if(row_sums(holds), exact)
    table = np.empty((len(scale), len(scale)), dtype=sizes.dtype)
    for part in chunks(len(scale), len(scale)):
        shared = _exact_if(dense(holds[part] @ holds.T), exact)
        overlap = _ratio(shared, sizes[part, None] + sizes - shared)
        if name == "masi":
            nested = shared == np.minimum(sizes[part, None], sizes)
            overlap = overlap * np.where(nested, 2, 1) / 3
        table[part] = 1 - overlap
    np.fill_diagonal(table, 0)
    return table


def _checked_matrix(weights: WeightMatrix, scale: Scale) -> Array:
    """A user's matrix, in the scale's order."""
    size = len(weights.labels or scale.categories)
    if len(weights.rows) != size or any(len(row) != size for row in weights.rows):
        raise OptionError(
            f"The weight matrix must be {size} x {size}: a row and a column for each of "
            f"{listing(weights.labels or scale.categories)}.",
            f"correct {option('weights')}, or declare unused categories with "
            f"{option('categories')}.",
        )
    table = np.array(weights.rows)
    for fault, cells in (
        ("must lie between 0 and 1", ~((table >= 0) & (table <= 1))),
        ("must be 1 on the diagonal, where raters agree", np.diag(np.diag(table) != 1)),
        ("must be symmetric", abs(table - table.T) > ROUNDING_ERROR),
    ):
        if cells.any():
            row, column = np.argwhere(cells)[0]
            raise OptionError(
                f"The weights {fault}, but row {row + 1}, column {column + 1} "
                f"holds {table[row, column]:g}.",
                f"correct the matrix given to {option('weights')}.",
            )
    if size > 1 and (table == 1).all():
        raise OptionError("The weights are all 1, so no two ratings could disagree.")
    if weights.labels is None:
        require_order(scale, "Weights without category names")
        return table
    order = []
    for category in scale.categories:
        if (place := find(category, weights.labels)) is None:
            raise OptionError(
                f"The weight matrix has no row for the category {quote(category)}.",
                f"add it to the matrix given to {option('weights')}.",
            )
        order.append(place)
    return table[np.ix_(order, order)]
