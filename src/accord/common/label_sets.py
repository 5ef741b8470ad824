"""Sets of labels, as one yes-or-no variable for each label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from accord.data.ratings import Ratings
from accord.data.scale import Scale

_PRESENCE = Scale(("absent", "present"), declared=True, ordered=True)


def by_presence(ratings: Ratings) -> Iterator[tuple[str, Ratings]]:
    items = replace(
        ratings.items, group=None, reference=None, identity=np.arange(len(ratings.items.key))
    )
    receipt = replace(ratings.receipt, variable=replace(ratings.receipt.variable, weights=None))
    plain = replace(ratings, items=items, receipt=receipt)
    for label in ratings.scale.members:
        is_in = np.array([label in members for members in ratings.scale.sets or ()], dtype=int)
        yield label, plain.recoded(_PRESENCE, is_in)
