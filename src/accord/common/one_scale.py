"""Rounds or occasions, recoded to one set of categories."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.data.errors import InputError, OptionError, listing
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.scale import Scale, fold, number_of, values_of
from accord.data.scores import Scores, numbers_of


def identities(scale: Scale, by_value: bool) -> list[object]:
    """Returns a key for each category, by which it is recognised on another scale."""
    if scale.sets is not None:
        return [frozenset(map(fold, members)) for members in scale.sets]
    keys: list[object] = [
        value if by_value and (value := number_of(name)) is not None else fold(name)
        for name in scale.categories
    ]
    return keys if len(set(keys)) == len(keys) else list(scale.categories)


def _on_all_numbers(studies: Sequence[Ratings]) -> list[Ratings]:
    if not all(ratings.scale.values for ratings in studies):
        raise InputError("Some rounds or occasions hold measurements, and others hold words.")
    numbers = [numbers_of(ratings.scale) for ratings in studies]
    scale = Scores.of(np.concatenate(numbers))
    ends = np.cumsum(list(map(len, numbers)))
    return [
        ratings.recoded(scale, np.arange(end - len(values), end))
        for ratings, values, end in zip(studies, numbers, ends, strict=True)
    ]


def _declared_alike(studies: Sequence[Ratings]) -> list[Ratings]:
    """A kind of scale, or weights, that one round declares holds for the others too."""
    variables = [ratings.receipt.variable for ratings in studies]
    kinds = {variable.scale for variable in variables if variable.scale}
    weights = {variable.weights for variable in variables if variable.weights}
    if len(kinds) > 1 or len(weights) > 1:
        raise InputError(
            f"The rounds declare different scales: {listing(sorted({*kinds, *weights}))}.",
            f"compare the ratings files, with one {option('scale')} for all.",
        )
    declaring = max(variables, key=lambda variable: (bool(variable.scale), variable.by_value))
    shared = replace(declaring, weights=next(iter(weights), None))
    return [
        replace(ratings, receipt=replace(ratings.receipt, variable=shared))
        if (variable.scale, variable.weights) != (shared.scale, shared.weights)
        else ratings
        for ratings, variable in zip(studies, variables, strict=True)
    ]


def on_one_scale(studies: Sequence[Ratings], by_value: bool) -> list[Ratings]:
    """Gives all rounds the same categories and weights, so that these cause no difference."""
    studies = _declared_alike(studies)
    scales = [ratings.scale for ratings in studies]
    if any(scale.measured for scale in scales) and all(scale.values for scale in scales):
        studies = [ratings.as_measured() for ratings in studies]
        scales = [ratings.scale for ratings in studies]
    if any(isinstance(scale, Scores) for scale in scales):
        return _on_all_numbers(studies)
    if len({scale.sets is None for scale in scales}) > 1:
        raise OptionError(
            "Some rounds hold sets of labels and some do not.", f"use {option('multi_label')}."
        )
    by_value = studies[0].receipt.variable.by_value or by_value
    keys_by_scale = [identities(scale, by_value) for scale in scales]
    scale, order = _joint_scale(scales, keys_by_scale)
    code_of = {key: code for code, key in enumerate(order)}
    return [
        ratings.recoded(scale, np.array([code_of[key] for key in keys]))
        for ratings, keys in zip(studies, keys_by_scale, strict=True)
    ]


def _joint_scale(
    scales: Sequence[Scale], keys_by_scale: Sequence[list[object]]
) -> tuple[Scale, list[object]]:
    """Returns a scale with the categories of all, and their keys in its order.

    It is the fullest of the scales, if that lacks no category and keeps the order of the others.
    """
    keyed = list(zip(scales, keys_by_scale, strict=True))
    fullest, fullest_keys = max(keyed, key=lambda pair: (pair[0].declared, len(pair[0])))
    names: dict[object, str] = {}
    members: dict[object, frozenset[str]] = {}
    for scale, keys in [(fullest, fullest_keys), *keyed]:
        for place, key in enumerate(keys):
            names.setdefault(key, scale.categories[place])
            members.setdefault(key, frozenset(map(fold, scale.sets[place] if scale.sets else ())))
    order = list(names)
    rank = {key: place for place, key in enumerate(order)}
    ranks_of_ordered_words = (
        [rank[key] for key in keys] for scale, keys in keyed if scale.ordered and not scale.values
    )
    if len(order) <= len(fullest) and all(
        ranks == sorted(ranks) for ranks in ranks_of_ordered_words
    ):
        return fullest, order
    order.sort(key=lambda key: (number_of(names[key]) or 0, fold(names[key])))
    categories = tuple(names[key] for key in order)
    values = values_of(categories) if fullest.sets is None else None
    sets = fullest.sets and tuple(members[key] for key in order)
    are_declared = all(scale.declared for scale in scales)
    return Scale(
        categories, are_declared, values is not None, values, sets, fullest.measured
    ), order
