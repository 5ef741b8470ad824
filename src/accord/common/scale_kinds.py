"""What follows from a variable's kind of scale: its weights, and the order of its labels."""

from dataclasses import replace

import numpy as np

from accord.data.order import may_be_grades, order_of
from accord.data.ratings import Ratings
from accord.data.scores import Scores
from accord.data.weights import WEIGHTS_OF_SCALE, contradict
from accord.options.values import Options


def options_on_its_scale(ratings: Ratings, options: Options) -> Options:
    """Returns the options with this variable's kind of scale, and the weights that go with it.

    What a codebook says of one variable goes before what the options say of all.
    """
    variable, general = ratings.receipt.variable, options.scale
    kind = variable.scale or general.scale
    if kind is None and variable.weights is None:
        return options
    weights = variable.weights or general.weights
    if contradict(kind, variable.weights):
        kind = None
    elif kind and (weights is None or contradict(kind, weights)):
        weights = None if isinstance(ratings.scale, Scores) else WEIGHTS_OF_SCALE[kind]
    return options.updated(scale=kind, weights=weights)


def in_spelled_order(ratings: Ratings) -> Ratings:
    """Returns the ratings with their labels in the order that these spell, if they spell one."""
    scale = ratings.scale
    if scale.values is not None or (order := order_of(scale)) is None:
        return ratings
    names = tuple(scale.categories[place] for place in order.places)
    ordered = replace(scale, categories=names, ordered=True, values=order.values)
    return ratings.recoded(ordered, np.argsort(order.places))


def is_scale_in_doubt(ratings: Ratings, options: Options) -> bool:
    """Whether the labels may be ordered, and neither the user nor the file says if they are."""
    if ratings.scale.measured or not options_on_its_scale(ratings, options).leaves_scale_open:
        return False
    return may_be_grades(ratings.scale)
