"""Builds `Ratings` from coded cells: a grid for a panel, entries for a crowd, or counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from accord.model import limits
from accord.model.errors import (
    AmbiguityError,
    LimitError,
    OptionError,
    Question,
    listing,
    quote,
)
from accord.model.items import Items
from accord.model.matrices import Array, code_type, distinct_rows, look_up, tally
from accord.model.options import Options, flag
from accord.model.ratings import Ratings
from accord.model.receipt import Receipt
from accord.model.rows import Counts, Entries, Grid
from accord.model.scale import Scale, find
from accord.read import rules
from accord.read.cells import Cells
from accord.read.gaps import LabelError, categories_with
from accord.read.headings import kind_of
from accord.read.labels import Labels, Levels, read_labels, refuse_measurements

EMPTY_ROWS = "rows with no rating"
NO_ITEMS = Items(np.zeros(0, dtype=int), np.zeros(0, dtype=int))


@dataclass(frozen=True)
class Origin:
    """Where cells came from."""

    receipt: Receipt
    place: Callable[[int, int], str]  # of a row and a column of the cells
    items: Items = NO_ITEMS  # their ids and traits
    levels: Levels | None = None

    def place_of(self, cells: Cells, spelling: str) -> str:
        codes = [code for code, text in enumerate(cells.spellings) if spelling in text]
        exact = [code for code in codes if cells.spellings[code] == spelling]
        hits = [np.flatnonzero(np.isin(column, exact or codes))[:1] for column in cells.columns]
        return self.place(*min((int(hit[0]), n) for n, hit in enumerate(hits) if len(hit)))


@lru_cache(maxsize=32)
def _plain_labels(spellings: tuple[str, ...], used: bytes, options: Options) -> Labels:
    return read_labels(spellings, list(used), options)


def clean(cells: Cells, totals: Array, origin: Origin, options: Options) -> Labels:
    try:
        few_numbers = cells.plain_numbers and len(totals) < 100
        if few_numbers:
            # Which numbers occur decides everything, so a loop of small calls cleans them once.
            labels = _plain_labels(tuple(cells.spellings), (totals > 0).tobytes(), options)
            if labels.gaps:
                count = dict(zip(cells.spellings, totals.tolist(), strict=True))
                labels = labels._replace(gaps=tuple((t, int(count[t])) for t, _ in labels.gaps))
        else:
            labels = read_labels(
                cells.spellings, totals.astype(int).tolist(), options, origin.levels
            )
    except LabelError as error:
        place = origin.place_of(cells, error.spelling)
        seen = [text for text, total in zip(cells.spellings, totals, strict=True) if total]
        raise error.at(place, categories_with(error.spelling, seen, options)) from None
    if len(labels.scale) >= 8:
        refuse_measurements(labels.scale, int(totals @ (labels.code >= 0)), options)
    return labels


def check_rater_limit(count: int) -> None:
    if count > limits.RATERS:
        raise LimitError(
            f"There are more than {limits.RATERS:,} raters, which is the limit.",
            "check that raters and items are not swapped (--transpose, --rater, --item).",
        )


def chosen_raters(names: Sequence[str], options: Options, *, listed: bool) -> list[int]:
    """The places of the raters who count. `listed` says that --raters is still to be applied."""

    def places(option: str, wanted: Sequence[str]) -> set[int]:
        found = {name: find(name, names) for name in wanted}
        for name, place in found.items():
            if place is None:
                raise OptionError(
                    f"{flag(option)} names {quote(name)}, but there is no such rater.",
                    f"the raters are {listing(names, 12)}.",
                )
        return {place for place in found.values() if place is not None}

    check_rater_limit(len(names))
    kept = places("raters", options.raters) if listed and options.raters else range(len(names))
    return sorted(set(kept) - places("drop_rater", options.drop_rater))


def from_grid(cells: Cells, raters: tuple[str, ...], origin: Origin, options: Options) -> Ratings:
    """Items by raters. Equal rows are counted first, so the labels of a few rows are cleaned."""
    found = distinct_rows(cells.codes, len(cells.spellings))
    counted = len(found.rows) < len(found.key) or origin.items.count is not None
    frequency = found.frequency
    if origin.items.count is not None:
        frequency = tally(found.row_of_key[found.key], origin.items.count, len(frequency))
        frequency = frequency.astype(np.int64)
    weights = np.repeat(frequency, len(raters)) if counted else None
    totals = tally(found.rows.ravel("C" if counted else "K"), weights, len(cells.spellings))
    labels = clean(cells, totals, origin, options)
    grid = Grid(look_up(labels.code, found.rows))
    ratings = Ratings(
        labels.scale,
        raters,
        grid,
        frequency,
        Items(found.key, found.row_of_key)
        if origin.items is NO_ITEMS
        else replace(origin.items, key=found.key, row_of_key=found.row_of_key),
        labels.added_to(origin.receipt),
    )
    if (
        20 < len(labels.scale) <= limits.CATEGORIES
        and options.raters is None
        and not labels.scale.declared
    ):
        _refuse_id_columns(ratings, grid, options)
    return ratings if not labels.gaps else without_empty_rows(ratings).without_idle_raters()


def _refuse_id_columns(ratings: Ratings, grid: Grid, options: Options) -> None:
    """Catches, over all rows, a column of ids or notes that the first rows did not betray."""
    if ratings.raters is None or ratings.scale.sets or grid.shape[1] > 200:
        return
    uses = np.array(
        [
            tally(column + 1, None, len(ratings.scale) + 1)[1:] > 0
            for column in grid.codes.T.astype(np.intp)
        ]
    )
    own = uses & (uses.sum(0) == 1)
    counts = own.sum(1)
    worst = int(counts.argmax())
    if counts[worst] > max(15, 0.7 * uses[worst].sum(), 5 * np.sort(counts)[-2:][0]):
        labels = [ratings.scale.categories[code] for code in np.flatnonzero(own[worst])[:4]]
        raise rules.stranger(ratings.raters[worst], labels, ratings.raters)


def refuse_late_strangers(ratings: Ratings, unseen: Sequence[str]) -> None:
    """Columns that were still blank in the rows that the rules saw."""
    for name in unseen:
        if ratings.patterns is None or name not in (ratings.raters or ()) or kind_of(name):
            continue
        entries, raters = ratings.patterns.entries, ratings.raters or ()
        is_own = entries.rater == raters.index(name)
        codes = entries.code[is_own]
        if np.isin(codes, entries.code[~is_own], kind="table").mean() < 0.25:
            raise rules.stranger(
                name, [ratings.scale.categories[k] for k in np.unique(codes)[:4]], raters
            )


def without_empty_rows(ratings: Ratings) -> Ratings:
    rated = ratings.rows.size > 0
    if rated.all():
        return ratings
    receipt = ratings.receipt.dropping(EMPTY_ROWS, int(ratings.frequency @ ~rated))
    return replace(ratings, receipt=receipt).keeping(rated)


def from_entries(
    entries: Entries, scale: Scale, raters: tuple[str, ...] | None, items: Items, receipt: Receipt
) -> Ratings:
    """One entry per rating. A panel's become a grid, whose equal rows can be counted."""
    every = np.arange(len(entries), dtype=code_type(len(entries)))
    rows: Grid | Entries | Counts = entries
    frequency, key, row_of_key = np.ones(len(entries), dtype=np.int64), every, every
    if raters is None:
        rows = Counts(entries.counts(len(scale)))
    elif entries.shape[0] * entries.shape[1] <= 6 * len(entries.code):
        codes = np.zeros(entries.shape[::-1], dtype=code_type(len(scale) + 1))
        codes[entries.rater, entries.row] = entries.code.astype(codes.dtype) + 1
        distinct, frequency, key, row_of_key = distinct_rows(codes.T, len(scale) + 1)
        rows = Grid(distinct - 1)
    if items.count is not None:
        frequency = tally(row_of_key[key], items.count, len(frequency)).astype(np.int64)
    items = replace(items, key=key, row_of_key=row_of_key)
    return Ratings(scale, raters, rows, frequency, items, receipt)


def rated_twice(rater: str, item: str, first: str, second: str) -> AmbiguityError:
    return AmbiguityError(
        f"{rater} rated item {quote(item)} twice ({first} and {second}).",
        "keep one with --duplicates first or --duplicates last. But if each row is one rating, "
        "name the columns with --item, --rater and --label; if the rows are different questions "
        "or rounds, use --by.",
        Question("duplicates", "Which of two ratings of one item counts?", ("first", "last")),
    )
