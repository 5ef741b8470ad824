"""Dawid and Skene's probabilities, against the EM of docs/methods.md on a dense table."""

import numpy as np
import pytest

import accord
from tests.stats import by_hand


def posterior(grid, categories):
    chosen = by_hand.indicators(grid, categories)
    size = chosen.sum((1, 2))[:, None]
    belief = chosen.sum(1) / size
    for _ in range(500):
        confusions = np.einsum("irg,it->rgt", chosen, belief)  # rater, given and true label
        pooled = confusions.sum(0)
        smoothed = confusions + 0.5 * pooled / pooled.sum(0)
        rates = smoothed / smoothed.sum(1, keepdims=True)
        prior = (belief.sum(0) + 1) / (len(grid) + categories)
        joint = prior * np.prod(rates ** chosen[..., None], axis=(1, 2))
        belief = joint / joint.sum(1, keepdims=True)
    tempered = belief ** (1 / (1 + 0.3 * (size - 1)))
    return tempered / tempered.sum(1, keepdims=True), belief


# Many items have like ratings, which are counted together.
@pytest.mark.parametrize(("items", "raters"), [(40, 5), (1500, 4)])
def test_probabilities_are_the_tempered_posterior(items, raters):
    grid = by_hand.grid_with_gaps(items, raters)
    tempered, belief = posterior(grid, 3)
    result = accord.consensus(grid, method="dawid-skene", layout="wide")
    assert result.labels["label"].to_list() == tempered.argmax(1).tolist()
    assert result.labels["probability"].to_list() == pytest.approx(tempered.max(1), abs=3e-4)
    accuracy = belief[np.arange(items), grid[:, 0].astype(int)].mean()
    assert result.by_rater["r1"].accuracy == pytest.approx(accuracy, abs=3e-4)
    assert "not-settled" not in [note.code for note in result.notes]
