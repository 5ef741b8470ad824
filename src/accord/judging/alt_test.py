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
        """Benjamini & Yekutieli's (2001) step-up rule."""
        p = self.p_values(epsilon)
        ranks, ordered = np.arange(1, len(p) + 1), np.sort(p)
        passing = ordered <= ranks / len(p) * _FALSE_DISCOVERY_RATE / (1 / ranks).sum()
        return np.asarray(p <= ordered[passing].max(initial=-1))


def human_lead_in_labels(humans: Entries, stand_in: Array, distances: Distances) -> Array:
    """For each human's label, how much nearer to the other humans' it is than the stand-in's."""
    counts, row = humans.counts(distances.size), humans.row
    other = distances.to_counts(stand_in[row], counts, row)
    other -= distances.between(stand_in[row], humans.code) / distances.unit
    return np.asarray(other - distances.to_counts(humans.code, counts, row))


def human_lead_in_scores(humans: Entries, stand_in: Array, numbers: Array) -> Array:
    """The same by squared distance, which is least for the score nearest to the others' mean."""
    own, row = numbers[humans.code], humans.row
    others = (tally(row, own, len(humans))[row] - own) / (humans.size[row] - 1)
    return np.asarray((abs(stand_in[row] - others) - abs(own - others)) / (abs(own).max() or 1))


def contest(humans: Entries, frequency: Array, human_lead: Array) -> Contest:
    row, raters = humans.row, humans.shape[1]
    lead = np.where(abs(human_lead) < ROUNDING_ERROR, 0, np.sign(human_lead))
    count = frequency[row].astype(float)
    items = tally(humans.rater, count, raters)
    tested = np.flatnonzero(items >= FEWEST_ITEMS)

    def mean(values: Array) -> Array:
        return np.asarray(tally(humans.rater, count * values, raters)[tested] / items[tested])

    deficit = mean(lead)
    se = np.sqrt(np.maximum(mean(lead**2) - deficit**2, 0) / (items[tested] - 1))
    return Contest(tested, items[tested], mean(lead <= 0), deficit, se)
