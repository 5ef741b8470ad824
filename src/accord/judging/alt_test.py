"""The alternative annotator test of Calderon, Reichart & Dror (2025), arXiv:2501.10970."""

from dataclasses import dataclass

import numpy as np

from accord.data.matrices import ROUNDING_ERROR, Array, tally
from accord.data.rows import Entries
from accord.stats.weights import Distances

FEWEST_ITEMS = 30
_FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class Contest:
    """For each human with enough items: how a stand-in fares against them."""

    human: Array
    items: Array
    advantage: Array  # the share of items on which the stand-in does at least as well
    deficit: Array  # the mean of (human does at least as well) - (stand-in does)
    se: Array

    def p_values(self, epsilon: float) -> Array:
        """One-sided t tests that the deficit is below epsilon."""
        from scipy.special import stdtr

        t = (self.deficit - epsilon) / np.where(self.se > 0, self.se, 1)
        return np.where(self.se > 0, stdtr(self.items - 1, t), 1.0 * (self.deficit >= epsilon))

    def wins(self, epsilon: float) -> Array:
        """Whether the stand-in wins against each human, by Benjamini & Yekutieli's (2001) rule."""
        p_values = self.p_values(epsilon)
        ranks = np.arange(1, len(p_values) + 1)
        harmonic_sum = (1 / ranks).sum()
        thresholds = ranks / len(p_values) * _FALSE_DISCOVERY_RATE / harmonic_sum
        ordered = np.sort(p_values)
        largest_passing = ordered[ordered <= thresholds].max(initial=-1)
        return np.asarray(p_values <= largest_passing)


def human_lead_in_labels(humans: Entries, stand_in: Array, distances: Distances) -> Array:
    """For each human's label, how much nearer to the other humans' it is than the stand-in's."""
    counts = humans.counts(distances.size)
    row = humans.row
    stand_in_to_others = distances.to_counts(stand_in[row], counts, row)
    stand_in_to_others -= distances.between(stand_in[row], humans.code) / distances.unit
    human_to_others = distances.to_counts(humans.code, counts, row)
    return np.asarray(stand_in_to_others - human_to_others)


def human_lead_in_scores(humans: Entries, stand_in: Array, numbers: Array) -> Array:
    """For each human's score, how much nearer to the other humans' mean it is than the stand-in's.

    The score nearest to that mean has the least squared distance to theirs.
    """
    scores = numbers[humans.code]
    row = humans.row
    others_mean = (tally(row, scores, len(humans))[row] - scores) / (humans.size[row] - 1)
    stand_in_gap = abs(stand_in[row] - others_mean)
    human_gap = abs(scores - others_mean)
    return np.asarray((stand_in_gap - human_gap) / (abs(scores).max() or 1))


def contest(humans: Entries, frequency: Array, human_lead: Array) -> Contest:
    raters = humans.shape[1]
    lead = np.where(abs(human_lead) < ROUNDING_ERROR, 0, np.sign(human_lead))
    count = frequency[humans.row].astype(float)
    items = tally(humans.rater, count, raters)
    tested = np.flatnonzero(items >= FEWEST_ITEMS)

    def mean(values: Array) -> Array:
        return np.asarray(tally(humans.rater, count * values, raters)[tested] / items[tested])

    deficit = mean(lead)
    variance = np.maximum(mean(lead**2) - deficit**2, 0)
    se = np.sqrt(variance / (items[tested] - 1))
    return Contest(tested, items[tested], mean(lead <= 0), deficit, se)
