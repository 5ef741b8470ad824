"""Tables by rater and by pair of raters, and accuracy against a reference."""

import numpy as np

from accord.agreement.rows import Shift
from accord.common.columns import Columns, plain
from accord.data import limits
from accord.data.fields import figure
from accord.data.matrices import ROUNDING_ERROR, Array
from accord.data.preferences import TIE
from accord.data.ratings import Ratings
from accord.options.declarations import EstimateOptions
from accord.scores.result import ReferenceAccuracy
from accord.stats import accuracy
from accord.stats.coefficients import light_weights
from accord.stats.pair_intervals import pair_intervals
from accord.stats.pairs import stuart_maxwell
from accord.stats.raters import Standing
from accord.stats.sample import Sample

_MOST_CELLS_BY_CATEGORY = 100_000


def pair_columns(sample: Sample, options: EstimateOptions, chosen: Array | None = None) -> Columns:
    pairs = sample.pairs if chosen is None else sample.pairs.only(chosen)
    selection = slice(None) if chosen is None else chosen
    names = sample.ratings.raters
    is_defined = np.isfinite(pairs.kappa)
    rater_codes = np.column_stack([pairs.first, pairs.second])
    return {
        "raters": np.array(names, dtype=object)[rater_codes].tolist(),
        "items": sample.unweighted.pairs.mass[selection].astype(np.int64),
        "observed": 1 - pairs.observed,
        "expected": 1 - pairs.expected,
        "kappa": pairs.kappa,
        "ci": list(pair_intervals(sample, pairs, options)),
        "exact_agreement": pairs.matching(),
        "in_mean": (light_weights(sample, options)[selection] > 0) & is_defined,
        "reason": [None if defined else "Chance agreement is 1." for defined in is_defined],
    }


def pair_table_columns(sample: Sample, chosen: Array) -> Columns:
    """Each pair's table of items, and the direction of its disagreements."""
    tables = sample.unweighted.pairs.only(chosen).tables()
    statistic, df, p = stuart_maxwell(tables)
    items = sample.ratings.items
    if items.cluster is not None or items.weight is not None:
        p = np.full(len(p), np.nan)  # the test takes items as independent and equally weighted
    names = sample.ratings.scale.categories
    asymmetry = tables - tables.transpose(0, 2, 1)
    rows, columns = np.divmod(asymmetry.reshape(len(tables), -1).argmax(1), len(names))

    def shift(table: Array, row: int, column: int) -> Shift | None:
        forward, reverse = table[row, column], table[column, row]
        if forward > reverse:
            return Shift(
                first=names[row], second=names[column], items=int(forward), reverse=int(reverse)
            )
        return None

    return {
        "table": tables.astype(np.int64).tolist(),
        "shift": list(map(shift, tables, rows, columns)),
        "shift_statistic": statistic,
        "shift_df": df,
        "shift_p": p,
    }


def kappas_against_the_rest(sample: Sample) -> dict[str, float]:
    with np.errstate(all="ignore"):
        return dict(zip(sample.ratings.raters or (), Standing(sample).kappa.tolist(), strict=True))


def rater_columns(sample: Sample, options: EstimateOptions) -> Columns:
    standing = Standing(sample)
    names = sample.ratings.scale.categories
    with np.errstate(all="ignore"):  # a rater with one item, or one label, gives NaN
        intervals = standing.evidence().intervals(options)
    own_shares, others_shares = standing.shares
    is_screened = sample.rater_count > 2
    leans = standing.leanings & is_screened
    own_shares, others_shares = map(sample.distances.for_chance, (own_shares, others_shares))
    if sample.distances.of_pairs:  # a lean to the former would be one to the alphabet's start
        leans[:, :TIE] = False
    excess = own_shares - others_shares
    favourite = np.where(leans.any(1), (excess * leans).argmax(1), excess.argmax(1))
    raters = np.arange(sample.rater_count)
    columns: Columns = {
        "rater": list(sample.ratings.raters or ()),
        "items": standing.items.astype(np.int64),
        "agreement": standing.agreement,
        "kappa": standing.kappa,
        "ci": intervals,
        "fleiss_without": standing.fleiss_without,
        "leans_to": [
            names[code] if excess[rater, code] > ROUNDING_ERROR else None
            for rater, code in enumerate(favourite)
        ],
        "own_share": own_shares[raters, favourite],
        "others_share": others_shares[raters, favourite],
        "stands_apart": standing.stands_apart & is_screened,
        "leans_clearly": leans.any(1),
        "reason": [
            None if defined else "This rater has no partner, or they all used one category."
            for defined in np.isfinite(standing.kappa)
        ],
    }
    if len(names) <= limits.TABLE_CATEGORIES:
        totals = standing.totals.astype(np.int64).tolist()
        columns["category_totals"] = [dict(zip(names, row, strict=True)) for row in totals]
    return columns


def reference_rows(ratings: Ratings, level: float) -> dict[str, ReferenceAccuracy]:
    """Returns the accuracy of each rater, and last of the majority.

    Items rated once count here: accuracy needs no second rater.
    """
    reference = ratings.items.reference
    assert reference is not None
    code_of = {name: code for code, name in enumerate(ratings.scale.categories)}
    codes = [code_of.setdefault(name, len(code_of)) for name in reference.names]
    truth = np.array([*codes, -1])[reference.codes[ratings.items.position]]
    referenced = accuracy.ReferencedItems.of(ratings.items, truth, len(code_of))

    def by_category(shares: Array, rater: int) -> dict[str, float | None] | None:
        is_small = shares.size <= _MOST_CELLS_BY_CATEGORY
        return dict(zip(code_of, plain(shares[rater]), strict=True)) if is_small else None

    def rows(accuracies: accuracy.Accuracy, ties: int | None = None) -> list[ReferenceAccuracy]:
        return [
            ReferenceAccuracy(
                items=int(accuracies.share.items[rater]),
                accuracy=figure(accuracies.share.value[rater]),
                ci=ci,
                sensitivity=by_category(accuracies.sensitivity, rater),
                precision=by_category(accuracies.precision, rater),
                ties=ties,
            )
            for rater, ci in enumerate(accuracies.share.intervals(level))
        ]

    by_rater = {}
    if ratings.patterns is not None:
        of_raters = accuracy.of_raters(ratings, referenced, len(code_of))
        by_rater = dict(zip(ratings.raters or (), rows(of_raters), strict=False))
    key = "majority (of all raters)" if "majority" in by_rater else "majority"
    of_majority, ties = accuracy.of_majority(ratings, referenced, len(code_of))
    return {**by_rater, key: rows(of_majority, ties)[0]}
