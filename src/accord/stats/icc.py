"""The six intraclass correlations of Shrout & Fleiss (1979)."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from accord.model.estimate import Inference
from accord.model.matrices import Array, compact, dense, matrix, nonzeros, tally
from accord.model.ratings import Ratings
from accord.stats.chance import divide


class MeanSquares(NamedTuple):
    n: Any
    r: int
    items: Any
    within: Any
    raters: Any
    residual: Any

    def single(self, model: str) -> Any:
        """The reliability of one rating, under model 1, 2 or 3."""
        error = self.within if model == "1" else self.residual
        leniency = self.r * (self.raters - error) / self.n if model == "2" else 0
        return divide(self.items - error, self.items + (self.r - 1) * error + leniency)

    def on_form(self, form: str, single: Any) -> Any:
        """The k forms step one rating's reliability up to that of the mean (Spearman-Brown)."""
        if not form.endswith("k"):
            return single
        spread = 1 + (self.r - 1) * single
        return divide(self.r * single, spread * (spread > 1e-12))


@dataclass(frozen=True)
class Scores:
    """For each row that has all r scores, the terms whose means give every mean square."""

    ratings: Ratings
    r: int
    complete: Array
    terms: Array  # 1, mean, mean squared, sum of squares within, then each rater's score

    @staticmethod
    def of(ratings: Ratings, by_rater: bool) -> "Scores":
        rows = ratings.rows
        values = np.array(ratings.scale.values or range(len(ratings.scale)), dtype=float)
        values -= np.median(values)  # keeps the squares small
        r = int(rows.size.max())
        complete = rows.size == r
        if ratings.patterns is None:
            row, code, count = nonzeros(rows.counts(len(values)))
        else:
            entries = ratings.patterns.entries
            row, code, count = entries.row, entries.code, np.ones(len(entries.row))
        mean = tally(row, count * values[code], len(rows)) / r
        within = tally(row, count * (values[code] - mean[row]) ** 2, len(rows))
        terms = [np.ones(len(rows)), mean, mean**2, within]
        if by_rater:
            terms.append(dense(matrix(row, entries.rater, values[code], entries.shape)))
        return Scores(ratings, r, complete, np.column_stack(terms) * complete[:, None])

    @property
    def item_count(self) -> int:
        return int(self.ratings.frequency @ self.complete)

    def mean_squares(self, sums: Array, n: Any) -> MeanSquares:
        r = self.r
        means = divide(sums, sums[..., :1])
        mean, square, within = means[..., 1], means[..., 2], means[..., 3]
        leniency = ((means[..., 4:] - mean[..., None]) ** 2).sum(-1)

        def above_noise(value: Any) -> Any:
            """A difference of two equal sums is zero, whatever rounding leaves of it."""
            return value * (value > 1e-13 * (square + within))

        return MeanSquares(
            n,
            r,
            r * above_noise(square - mean**2) * n / (n - 1),
            above_noise(within) / (r - 1),
            n * above_noise(leniency) / (r - 1),
            n * above_noise(within - leniency) / ((n - 1) * (r - 1)),
        )

    def value(self, form: str, mass: Array) -> float:
        squares = self.mean_squares(mass @ self.terms, self.item_count)
        return float(squares.on_form(form, squares.single(form[3])))


def f_interval(form: str, squares: MeanSquares, level: float) -> Inference:
    from scipy.special import fdtrc, fdtri

    n, r, items, _, raters, _ = squares
    model, upper = form[3], (1 + level) / 2
    error = squares.within if model == "1" else squares.residual
    if error == 0:
        return Inference(reason="The scores have no residual variance, so F is undefined.")
    df = n * (r - 1) if model == "1" else (n - 1) * (r - 1)
    if model == "2":
        icc = squares.single(model)
        a, c = r * icc * raters / error, n * (1 + (r - 1) * icc) - r * icc
        v = divide((n - 1) * (r - 1) * (a + c) ** 2, (n - 1) * a**2 + c**2)
        rest = r * raters + (r * n - r - n) * error
        factors = 1 / fdtri(n - 1, v, upper), fdtri(v, n - 1, upper)
        ends = [divide(n * (h * items - error), rest + n * h * items) for h in factors]
    else:
        f = items / error
        ratios = f / fdtri(n - 1, df, upper), f * fdtri(df, n - 1, upper)
        ends = [(g - 1) / (g + r - 1) for g in ratios]
    covers = "new items, the same raters" if model == "3" else "new items and new raters"
    p_value = float(fdtrc(n - 1, df, items / error))
    return _inference(form, squares, ends, Inference(p_value=p_value, method="F", covers=covers))


def _inference(form: str, squares: MeanSquares, ends: Any, known: Inference) -> Inference:
    low, high = (float(squares.on_form(form, end)) for end in ends)
    if not low < high:
        return Inference(p_value=known.p_value, reason="These scores leave the interval undefined.")
    return Inference(known.se, (low, high), known.p_value, known.method, known.covers)


def jackknife_interval(form: str, scores: Scores, level: float) -> Inference:
    """For clusters or item weights, which F cannot allow for; on the scale of log F."""
    from scipy.special import stdtr, stdtrit

    items, r = scores.ratings.items, scores.r
    used = scores.complete[items.row]
    codes = np.arange(len(used)) if items.cluster is None else items.cluster.codes[items.position]
    names, unit = compact(codes[used], int(codes.max()) + 1)
    units, mass = len(names), (items.copies * items.unit_weight)[used]
    left = scores.item_count - tally(unit, items.copies[used], units)
    if units < 3 or left.min() < 2 or (items.cluster is None and items.count is not None):
        return Inference(reason="This interval leaves out each cluster in turn, and needs three.")
    sums = matrix(unit, items.row[used], mass, (units, len(scores.terms))) @ scores.terms
    whole = scores.mean_squares(sums.sum(0), scores.item_count)
    parts = scores.mean_squares(sums.sum(0) - sums, left)
    with np.errstate(all="ignore"):
        z, each = (
            np.log((1 + (r - 1) * v) / (1 - v))
            for v in (whole.single(form[3]), parts.single(form[3]))
        )
        spread = math.sqrt((units - 1) * each.var())
        ratios = np.exp(z + np.array([-1, 1]) * stdtrit(units - 1, (1 + level) / 2) * spread)
        se = math.sqrt((units - 1) * parts.on_form(form, parts.single(form[3])).var())
        p_value = float(2 * stdtr(units - 1, -abs(z) / spread))
    covers = f"new {'items' if items.cluster is None else 'clusters'}, the same raters"
    known = Inference(se, None, p_value, "jackknife", covers)
    return _inference(form, whole, (ratios - 1) / (ratios + r - 1), known)
