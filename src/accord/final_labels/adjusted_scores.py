"""Each item's mean score, as if the average rater had given all of its scores."""

import numpy as np

from accord.data.matrices import Array, tally
from accord.data.ratings import Ratings
from accord.data.scores import numbers_of
from accord.options.declarations import EstimateOptions
from accord.scores.models import ScoreModels
from accord.scores.raters import ScoreRaters
from accord.stats.sample import Sample
from accord.stats.weights import distances


def adjusted_scores(ratings: Ratings, options: EstimateOptions) -> Array | None:
    """Returns, by row, the mean of each score less its rater's offset.

    None unless named raters took turns and are linked by shared items. It is NaN for the
    items of a rater who shares none.
    """
    is_panel = ratings.rating_count == len(ratings.raters or ()) * ratings.item_count
    if is_panel or ratings.patterns is None or not ratings.paired_item_count:
        return None
    paired = ratings.keeping(ratings.rows.size > 1)
    raters = ScoreRaters(ScoreModels(Sample.of(paired, distances(None, paired.scale)), options))
    if raters.why_no_offsets:
        return None
    offset_of = dict(zip(paired.raters or (), raters.models.two_way.effects.effect, strict=True))
    offsets = np.array([offset_of.get(rater, np.nan) for rater in ratings.raters or ()])
    entries = ratings.patterns.entries
    scores = numbers_of(ratings.scale)[entries.code] - offsets[entries.rater]
    return np.asarray(tally(entries.row, scores, len(entries)) / entries.size)
