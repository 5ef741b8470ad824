"""Tables by rater and by pair of raters, and accuracy against a reference."""

import numpy as np

from accord.agreement.rows import Shift
from accord.common.columns import Columns, plain
from accord.data import limits
from accord.data.fields import figure
from accord.data.matrices import ROUNDING_ERROR, Array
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
    which, names = slice(None) if chosen is None else chosen, sample.ratings.raters
    is_defined = np.isfinite(pairs.kappa)
    both = np.column_stack([pairs.first, pairs.second])
    return {
        "raters": np.array(names, dtype=object)[both].tolist(),
        "items": sample.unweighted.pairs.mass[which].astype(np.int64),
        "observed": 1 - pairs.observed,
        "expected": 1 - pairs.expected,
        "kappa": pairs.kappa,
        "ci": list(pair_intervals(sample, pairs, options)),
        "exact_agreement": pairs.matching(),
        "in_mean": (light_weights(sample, options)[which] > 0) & is_defined,
        "reason": [None if defined else "Chance agreement is 1." for defined in is_defined],
    }


def pair_table_columns(sample: Sample, chosen: Array) -> Columns:
    """Each pair's table of items, and the direction of its disagreements."""
    tables = sample.unweighted.pairs.only(chosen).tables()
    statistic, df, p = stuart_maxwell(tables)
    items = sample.ratings.items
    if items.cluster is not None or items.weight is not None:
        p = np.full(len(p), np.nan)  # the test takes items as independent and equally weighted
    names, lean = sample.ratings.scale.categories, tables - tables.transpose(0, 2, 1)
    row, column = np.divmod(lean.reshape(len(tables), -1).argmax(1), len(names))
    shifts = [
        Shift(first=names[a], second=names[b], items=int(t[a, b]), reverse=int(t[b, a]))
        if t[a, b] > t[b, a]
        else None
        for t, a, b in zip(tables, row, column, strict=True)
    ]
    return {
        "table": tables.astype(np.int64).tolist(),
        "shift": shifts,
        "shift_statistic": statistic,
        "shift_df": df,
        "shift_p": p,
    }


def kappas_against_the_rest(sample: Sample) -> dict[str, float]:
    with np.errstate(all="ignore"):
        return dict(zip(sample.ratings.raters or (), Standing(sample).kappa.tolist(), strict=True))


def rater_columns(sample: Sample, options: EstimateOptions) -> Columns:
    standing, names = Standing(sample), sample.ratings.scale.categories
    with np.errstate(all="ignore"):  # a rater with one item, or one label, gives NaN
        intervals = standing.evidence().intervals(options)
    own, rest = standing.shares
    screened = sample.rater_count > 2
    leans = standing.leanings & screened
    gap = own - rest
    most = np.where(leans.any(1), (gap * leans).argmax(1), gap.argmax(1))
    every = np.arange(sample.rater_count)
    columns: Columns = {
        "rater": list(sample.ratings.raters or ()),
        "items": standing.items.astype(np.int64),
        "agreement": standing.agreement,
        "kappa": standing.kappa,
        "ci": intervals,
        "fleiss_without": standing.fleiss_without,
        "leans_to": [
            names[code] if gap[who, code] > ROUNDING_ERROR else None
            for who, code in enumerate(most)
        ],
        "own_share": own[every, most],
        "others_share": rest[every, most],
        "stands_apart": standing.stands_apart & screened,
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
    """Items rated once count here: accuracy needs no second rater."""
    reference = ratings.items.reference
    assert reference is not None
    place = {name: code for code, name in enumerate(ratings.scale.categories)}
    codes = [place.setdefault(name, len(place)) for name in reference.names]
    truth = np.array([*codes, -1])[reference.codes[ratings.items.position]]
    checked = accuracy.ReferencedItems.of(ratings.items, truth, len(place))

    def by_category(shares: Array, who: int) -> dict[str, float | None] | None:
        is_small = shares.size <= _MOST_CELLS_BY_CATEGORY
        return dict(zip(place, plain(shares[who]), strict=True)) if is_small else None

    def rows(found: accuracy.Accuracy, ties: int | None = None) -> list[ReferenceAccuracy]:
        return [
            ReferenceAccuracy(
                items=int(found.share.items[who]),
                accuracy=figure(found.share.value[who]),
                ci=ci,
                sensitivity=by_category(found.sensitivity, who),
                precision=by_category(found.precision, who),
                ties=ties,
            )
            for who, ci in enumerate(found.share.intervals(level))
        ]

    by_rater = {}
    if ratings.patterns is not None:
        by_rater = dict(
            zip(
                ratings.raters or (),
                rows(accuracy.of_raters(ratings, checked, len(place))),
                strict=False,
            )
        )
    key = "majority (of all raters)" if "majority" in by_rater else "majority"
    return {**by_rater, key: rows(*accuracy.of_majority(ratings, checked, len(place)))[0]}
