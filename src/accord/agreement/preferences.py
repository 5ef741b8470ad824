"""Who wins the comparisons, and how far the order of showing sways the raters."""

from dataclasses import dataclass

import numpy as np

from accord.common.columns import Columns
from accord.common.result_parts import Interval
from accord.data import limits
from accord.data.fields import Fields, figure
from accord.data.matrices import Array, dense
from accord.data.preferences import FORMER, LATTER, NOT_SHOWN, OUTCOMES, TIE
from accord.data.ratings import Ratings
from accord.stats.accuracy import Share
from accord.stats.shares import share_by

CREDIT_OF_THE_FORMER = np.array([1, 0, 1 / 2])  # by choice


@dataclass(frozen=True, kw_only=True)
class Preferences(Fields):
    """Over all ratings, also of pairs that only one rater saw. Rankings have no first position."""

    tie_share: float
    first_share: float | None = None  # of the showings that had a winner
    first_share_ci: Interval | None = None
    seen_in_both_orders: int | None = None
    consistency: float | None = None  # the share of those with the same choice in both
    consistency_ci: Interval | None = None
    things: int
    wins: dict[str, float]  # from the most to the fewest; a tie is half a win
    wins_ci: dict[str, Interval | None]
    comparisons: dict[str, int]


def _position_shares(ratings: Ratings, *, by_rater: bool) -> dict[str, Share]:
    """Returns `first_share` and `consistency`, where the order of showing is known."""
    items, comparisons = ratings.items, ratings.items.comparisons
    if comparisons is None or comparisons.showings is None:
        return {}
    showings = comparisons.showings.take(items.position)
    place_of = {name: place for place, name in enumerate(ratings.raters or comparisons.raters)}
    rater = np.array([place_of.get(name, -1) for name in comparisons.raters])[showings.rater]
    in_order, swapped = np.divmod(showings.code, OUTCOMES)
    first_won = 1 * (in_order == FORMER) + (swapped == LATTER)
    with_winner = 1 * (in_order < TIE) + (swapped < TIE)

    def share(rating: Array, credit: Array) -> Share:
        owner = rater[rating] if by_rater else np.zeros_like(rating)
        return share_by(
            items, showings.row[rating], owner, credit, len(place_of) if by_rater else 1
        )

    decided = np.repeat(np.arange(len(rater)), with_winner * (rater >= 0))
    twice = np.flatnonzero((np.maximum(in_order, swapped) < NOT_SHOWN) & (rater >= 0))
    shares = {"first_share": share(decided, first_won[decided] / with_winner[decided])}
    if len(twice):
        shares["consistency"] = share(twice, 1.0 * (in_order == swapped)[twice])
    return shares


def position_columns(ratings: Ratings, raters: list[str], level: float) -> Columns:
    """Returns these raters' lean to the first position, and their consistency."""
    place_of = {name: place for place, name in enumerate(ratings.raters or ())}
    places = [place_of[name] for name in raters]
    columns: Columns = {}
    for name, share in _position_shares(ratings, by_rater=True).items():
        intervals = share.intervals(level)
        columns[name] = share.value[places]
        columns[f"{name}_ci"] = [intervals[place] for place in places]
    return columns


def shares_of_wins(ratings: Ratings) -> Share:
    """Returns each thing's share of wins over the ratings of its pairs."""
    items, comparisons = ratings.items, ratings.items.comparisons
    assert comparisons is not None
    counts = dense(ratings.rows.counts(len(ratings.scale))).astype(np.int64)[items.row]
    item, choice = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
    credit = CREDIT_OF_THE_FORMER[choice]
    things = [side[items.position][item] for side in (comparisons.former, comparisons.latter)]
    return share_by(
        items, np.tile(item, 2), np.r_[*things], np.r_[credit, 1 - credit], len(comparisons.things)
    )


def preferences_of(ratings: Ratings, level: float) -> Preferences | None:
    if (comparisons := ratings.items.comparisons) is None:
        return None
    wins = shares_of_wins(ratings)
    intervals = wins.intervals(level)
    ranked = [n for n in np.argsort(-wins.value, kind="stable").tolist() if wins.items[n]]
    listed = {comparisons.things[number]: number for number in ranked[: limits.LISTED]}
    by_position = _position_shares(ratings, by_rater=False)
    first, same = by_position.get("first_share"), by_position.get("consistency")
    totals = ratings.weight_sums() @ dense(ratings.rows.counts(len(ratings.scale)))
    return Preferences(
        tie_share=float(totals[TIE:].sum() / totals.sum()),
        first_share=first and figure(first.value[0]),
        first_share_ci=first and first.intervals(level)[0],
        seen_in_both_orders=same and int(same.items[0]),
        consistency=same and figure(same.value[0]),
        consistency_ci=same and same.intervals(level)[0],
        things=len(ranked),
        wins={name: float(wins.value[number]) for name, number in listed.items()},
        wins_ci={name: intervals[number] for name, number in listed.items()},
        comparisons={name: int(wins.items[number]) for name, number in listed.items()},
    )
