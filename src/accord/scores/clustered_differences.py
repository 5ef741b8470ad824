"""The spread of two raters' differences where items come in clusters (Bland & Altman 2007)."""

from typing import NamedTuple

import numpy as np

from accord.data.matrices import ROUNDING_ERROR, Array, Matrix, chunks, compact, row_sums, sparse
from accord.scores.limits_of_agreement import ScorePairs
from accord.scores.score_table import ScoreTable
from accord.stats.chance import divide

_SHARED_ROWS_AT_ONCE = 2**21  # pairs × the rows of the busiest rater


class ClusteredDifferences(NamedTuple):
    """A one-way analysis of each pair's differences. Their variance is `between + within`."""

    clusters: Array
    between: Array  # the mean square between clusters, over m0
    within: Array  # that within them, times 1 - 1 / m0
    between_df: Array
    within_df: Array

    @staticmethod
    def of(table: ScoreTable, pairs: ScorePairs) -> "ClusteredDifferences":
        items, entries = table.ratings.items, table.entries
        clusters, cluster = compact(items.unit, int(items.unit.max()) + 1)
        mass = items.copies * items.unit_weight
        unevenness = 1 if items.unevenness is None else items.unevenness[items.position]
        by_cluster, squares_by_cluster = (
            sparse(items.row, cluster, values, (len(entries), len(clusters)))
            for values in (mass, mass * items.unit_weight * unevenness)
        )
        rated, scores = (
            sparse(entries.rater, entries.row, values, entries.shape[::-1])
            for values in (np.ones(len(entries.row)), table.score_of(entries.code))
        )
        most_rows = int(np.diff(rated.indptr).max())
        by_chunk = [np.zeros((len(ClusteredDifferences._fields), 0))]
        for chunk in chunks(len(pairs.first), most_rows, _SHARED_ROWS_AT_ONCE):
            first, second = pairs.first[chunk], pairs.second[chunk]
            shared = rated[first] * rated[second]
            deviations = (scores[first] - scores[second]) * shared
            deviations -= shared * pairs.bias[chunk, None]
            totals = shared @ by_cluster, shared @ squares_by_cluster, deviations @ by_cluster
            by_chunk.append(np.array(_one_way(*totals, pairs.difference_variance[chunk])))
        return ClusteredDifferences(*np.concatenate(by_chunk, 1))

    @property
    def sd(self) -> Array:
        return np.asarray(np.sqrt(self.between + self.within))

    def sd_interval(self, level: float) -> tuple[Array, Array]:
        """MOVER on the chi-square intervals of the two mean squares (Zou 2013)."""
        from scipy.special import chdtri

        def margin(upper_tail: float) -> Array:
            between, within = (
                np.where(part > 0, part * (df / chdtri(df, upper_tail) - 1), 0)
                for part, df in ((self.between, self.between_df), (self.within, self.within_df))
            )
            return np.asarray(np.hypot(between, within))

        variance = self.between + self.within
        tail = (1 - level) / 2
        with np.errstate(all="ignore"):  # a part without degrees of freedom is 0
            return np.sqrt(variance - margin(tail)), np.sqrt(variance + margin(1 - tail))


def _one_way(
    mass: Matrix, squared_weights: Matrix, deviations: Matrix, variance: Array
) -> ClusteredDifferences:
    """The matrices hold sums by pair and cluster; `variance` is that of all a pair's differences.

    Squares are means and not sums, so that items may have weights. With equal weights, G clusters
    and N items, `within_share` is (N - G) / N and `between_share` is (G - 1) / N.
    """
    clusters = row_sums(mass.sign())
    total = row_sums(mass)
    per_item = row_sums(squared_weights) / total**2
    per_cluster = row_sums(mass * mass) / total**2
    within_share = 1 - row_sums(squared_weights * mass.power(-1)) / total
    between_share = 1 - within_share - per_item
    has_repeats, has_clusters = within_share > ROUNDING_ERROR, clusters > 1
    between_squares = row_sums(deviations * deviations * mass.power(-1)) / total
    with np.errstate(all="ignore"):
        within_squares = np.maximum(variance - between_squares, 0)
        ms_within = np.where(has_repeats, within_squares / within_share, 0)
        ms_between = np.where(has_clusters, between_squares / between_share, 0)
        ms_between = np.maximum(ms_between, ms_within) * (variance > 0)
        m0 = np.where(has_clusters, (1 - per_cluster) / between_share, np.inf)
    between = np.where(has_clusters | has_repeats, ms_between / m0, np.nan)
    within = np.where(has_repeats, ms_within * (1 - 1 / m0), 0)
    cluster_variance = np.nan_to_num((ms_between - ms_within) / m0)
    share = mass * (1 / total[:, None])
    share_times_variance = share * cluster_variance[:, None]
    share_times_variance += squared_weights * mass.power(-1) * (ms_within / total)[:, None]
    between_df = _satterthwaite(share, share_times_variance)
    return ClusteredDifferences(clusters, between, within, between_df, within_share / per_item)


def _satterthwaite(share: Matrix, share_times_variance: Matrix) -> Array:
    """The degrees of freedom of the squares between clusters: G - 1 if all are of one size."""
    squares = share_times_variance * share_times_variance
    of_the_mean = row_sums(share * share_times_variance)
    expected = row_sums(share_times_variance) - of_the_mean
    half_variance = row_sums(squares) - 2 * row_sums(squares * share) + of_the_mean**2
    return np.asarray(divide(expected**2, half_variance))
