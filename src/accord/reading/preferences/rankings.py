"""A rater's ranking of k things, as its k (k - 1) / 2 pairs."""

from typing import Literal

import numpy as np
import polars as pl

from accord.data import limits
from accord.data.errors import (
    AmbiguityError,
    InputError,
    LimitError,
    Offer,
    counted,
    listing,
    quote,
)
from accord.data.matrices import Array
from accord.data.messages import option
from accord.data.preferences import FORMER, LATTER, TIE
from accord.data.scale import Scale
from accord.reading.formats.table import NESTED, SET_MARK
from accord.reading.preferences.labels import places_in
from accord.reading.preferences.subjects import things_among

RANKING_KEY = ["key", "rater", "ranking"]
_PAIR_KEY = ["key", "rater", "former", "latter"]


def places_in_lists(scale: Scale) -> tuple[tuple[str, ...], pl.DataFrame]:
    """Returns the things, and for the `code` of each ranking every `thing` with its `place`."""
    rankings = []
    for cell in scale.categories:
        if (places := places_in(cell)) is None:
            raise InputError(
                f"{quote(cell.removeprefix(NESTED).replace(SET_MARK, ' '))} is no ranking.",
                "write it from best to worst, as a list or as A > B = C. If each thing has a row "
                f"with its rank, name the column of things with {option('ranked')}.",
            )
        rankings.append(places)
    things, code_of = things_among(thing for places in rankings for thing, _ in places)
    for places in rankings:
        if len({code_of[thing] for thing, _ in places}) < len(places):
            raise InputError(f"The ranking {listing(n for n, _ in places)} has one thing twice.")
    rows = [
        (code, code_of[thing], place)
        for code, places in enumerate(rankings)
        for thing, place in places
    ]
    schema = {"code": pl.Int64, "thing": pl.Int64, "place": pl.Float64}
    return things, pl.DataFrame(rows, schema, orient="row")


def ranks_of(scale: Scale) -> Array:
    if scale.values is None and not scale.declared:
        raise InputError(
            f"{option('ranked')} needs ranks, and the labels are {listing(scale.categories)}.",
            f"if they are words, list them from best to worst with {option('categories')}.",
        )
    return np.arange(len(scale)) if scale.declared else np.asarray(scale.values)


def pairs_of(places: pl.DataFrame) -> pl.DataFrame:
    """Returns a `choice` for every two things that one `rater` gave a `place` in one ranking."""
    if places.n_unique([*RANKING_KEY, "thing"]) < places.height:
        raise InputError(
            "A rater ranked one thing twice for one item.",
            f"if the rankings are separate, add the column that names them to {option('item')}.",
        )
    sizes = places.group_by(RANKING_KEY).len()["len"].cast(pl.Int64)
    if (sizes * (sizes - 1)).sum() // 2 > limits.RANKED_PAIRS:
        raise LimitError(f"The rankings make over {limits.RANKED_PAIRS:,} pairs, the limit.")
    others = places.select(*RANKING_KEY, latter="thing", its_place="place")
    lead = pl.col("its_place") - pl.col("place")
    return (
        places.lazy()
        .rename({"thing": "former"})
        .join(others.lazy(), RANKING_KEY, maintain_order="left_right")
        .filter(pl.col("former") < pl.col("latter"))
        .with_columns(
            choice=pl.when(lead > 0).then(FORMER).when(lead < 0).then(LATTER).otherwise(TIE)
        )
        .collect()
    )


def without_repeats(pairs: pl.DataFrame, duplicates: str | None) -> pl.DataFrame:
    """Returns one choice of a rater for each pair, which their several rankings may share."""
    repeats = pairs.height - pairs.n_unique(_PAIR_KEY)
    if repeats and duplicates is None:
        loss = f"which discards {counted(repeats, 'choice')}"
        raise AmbiguityError(
            "Some raters ranked the same two things for one item more than once.",
            [Offer(f"The {end} counts, {loss}.", {"duplicates": end}) for end in ("first", "last")],
            question="Which ranking counts for such a pair?",
        )
    if not repeats:
        return pairs
    in_file_order = pairs.sort("ranking", maintain_order=True)
    keep: Literal["first", "last"] = "first" if duplicates == "first" else "last"
    return in_file_order.unique(_PAIR_KEY, keep=keep, maintain_order=True)
