"""Rounds or occasions, recoded to one set of categories."""

from collections.abc import Sequence

import numpy as np

from accord.data.errors import InputError, OptionError
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.scale import Scale, fold, number_of, values_of
from accord.data.scores import Scores, numbers_of


def identities(scale: Scale, by_value: bool) -> list[object]:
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
    scale, ends = Scores.of(np.concatenate(numbers)), np.cumsum(list(map(len, numbers)))
    return [
        ratings.recoded(scale, np.arange(end - len(own), end))
        for ratings, own, end in zip(studies, numbers, ends, strict=True)
    ]


def on_one_scale(studies: Sequence[Ratings], by_value: bool) -> list[Ratings]:
    """Gives all rounds the same categories and weights, so that these cause no difference."""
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
    keys = [identities(scale, studies[0].receipt.variable.by_value or by_value) for scale in scales]
    names: dict[object, str] = {}
    members: dict[object, frozenset[str]] = {}
    fullest = max(range(len(scales)), key=lambda n: (scales[n].declared, len(scales[n])))
    for n in (fullest, *range(len(scales))):
        for place, key in enumerate(keys[n]):
            names.setdefault(key, scales[n].categories[place])
            own_sets = scales[n].sets
            members.setdefault(key, frozenset(map(fold, own_sets[place] if own_sets else ())))
    scale, order = scales[fullest], list(names)
    rank = {key: place for place, key in enumerate(order)}
    ranks = (
        [rank[key] for key in own]
        for own, s in zip(keys, scales, strict=True)
        if s.ordered and not s.values
    )
    if len(order) > len(scale) or any(each != sorted(each) for each in ranks):
        order.sort(key=lambda key: (number_of(names[key]) or 0, fold(names[key])))
        categories = tuple(names[key] for key in order)
        values = values_of(categories) if scale.sets is None else None
        sets = scale.sets and tuple(members[key] for key in order)
        scale = Scale(
            categories,
            all(s.declared for s in scales),
            values is not None,
            values,
            sets,
            scale.measured,
        )
    code = {key: place for place, key in enumerate(order)}
    return [
        ratings.recoded(scale, np.array([code[key] for key in own]))
        for ratings, own in zip(studies, keys, strict=True)
    ]
