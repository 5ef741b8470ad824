"""Raters against a reference standard. This is accuracy, which is not agreement."""

from typing import NamedTuple

import numpy as np

from accord.model.matrices import Array, compact, dense, matrix, tally
from accord.model.ratings import Ratings
from accord.stats.categories import consensus
from accord.stats.chance import divide


class Accuracy(NamedTuple):
    """By rater, and the last two by category too."""

    items: Array
    accuracy: Array
    sensitivity: Array
    precision: Array


def _score(
    who: Array, said: Array, truth: Array, count: Array, mass: Array, shape: tuple[int, int]
) -> Accuracy:
    right = dense(matrix(who, truth, mass * (said == truth), shape))
    present, named = dense(matrix(who, truth, mass, shape)), dense(matrix(who, said, mass, shape))
    accuracy = divide(right.sum(1), present.sum(1))
    return Accuracy(
        tally(who, count, shape[0]), accuracy, divide(right, present), divide(right, named)
    )


def against_reference(
    ratings: Ratings, truth: Array, categories: int
) -> tuple[Accuracy | None, Accuracy, int]:
    """The raters' accuracy, the majority's, and the number of items on which it was tied.

    `truth` holds a code for each item in `items.position`, or -1.
    """
    items, known = ratings.items, truth >= 0
    keys, kind = compact(
        items.row[known].astype(np.int64) * categories + truth[known],
        len(ratings.rows) * categories,
    )
    row, code = np.divmod(keys, categories)
    count = tally(kind, items.copies[known], len(keys))
    mass = tally(kind, (items.copies * items.unit_weight)[known], len(keys))
    leader = consensus(ratings.profiles.counts).leader[ratings.profiles.of(row)]
    led = leader >= 0
    one = np.zeros(int(led.sum()), dtype=int)
    majority = _score(one, leader[led], code[led], count[led], mass[led], (1, categories))
    raters = None
    if ratings.patterns is not None:
        entries = ratings.patterns.entries.take(row)
        at, shape = entries.row, (entries.shape[1], categories)
        raters = _score(entries.rater, entries.code, code[at], count[at], mass[at], shape)
    return raters, majority, int(count[~led].sum())
