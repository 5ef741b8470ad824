"""Rounds that were rated on several occasions: each occasion, and the raters against themselves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.agreement.within import Units, within_raters
from accord.common.one_scale import on_one_scale
from accord.comparison.rounds import Round
from accord.data.items import Factor
from accord.data.ratings import Ratings
from accord.data.study import Study


def by_occasion(rounds: Sequence[Round]) -> dict[str, list[Round]]:
    """Returns the rounds on each occasion on which raters met in all of them.

    Occasions are matched by name, or by their order if the rounds name them otherwise.
    """
    by_round = [{part.occasion: part.ratings for part in one.study.parts} for one in rounds]
    matched = {
        name: [occasions[name] for occasions in by_round]
        for name in by_round[0]
        if all(name in occasions for occasions in by_round)
    }
    if not matched:
        in_order = zip(*(occasions.items() for occasions in by_round), strict=False)
        matched = {
            " / ".join(name for name, _ in alike if name): [ratings for _, ratings in alike]
            for alike in in_order
        }
    return {
        name: [replace(one, study=Study.of(r)) for one, r in zip(rounds, all_ratings, strict=True)]
        for name, all_ratings in matched.items()
        if all(ratings.paired_item_count for ratings in all_ratings)
    }


def within_each_rater(rounds: Sequence[Round], by_value: bool) -> list[Round] | None:
    """Returns the rounds with the occasions in the raters' place, if each has repeated ratings."""
    within = []
    for number, one_round in enumerate(rounds):
        study = one_round.study
        if not study.occasions[1:]:
            return None
        recoded = on_one_scale([part.ratings for part in study.parts], by_value)
        units = within_raters(dict(zip(study.occasions, recoded, strict=True)))
        if units is None or not units.ratings.paired_item_count:
            return None
        ratings = _clustered_by_id(units, recoded[0].items.explicit, number)
        within.append(replace(one_round, study=Study.of(ratings)))
    return within


def _clustered_by_id(units: Units, has_ids: bool, round_number: int) -> Ratings:
    """An item's units are a cluster, which another round shares if it has the same id."""
    items = units.ratings.items
    if items.cluster is not None:
        return units.ratings
    first_units = np.unique(units.item.codes, return_index=True)[1]
    names = tuple(name.casefold() for name in items.ids(first_units))
    if not has_ids or len(set(names)) < len(names):
        names = tuple(f"{round_number}: {number}" for number in range(len(names)))
    return replace(units.ratings, items=replace(items, cluster=Factor(units.item.codes, names)))
