"""The items on which raters differ, and the keys that tie a decision to one of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from accord.agreement.items import split_text
from accord.data.lazy import cached_property
from accord.data.matrices import Array, nonzeros
from accord.data.ratings import Ratings
from accord.data.scale import fold
from accord.data.scores import Scores, numbers_of
from accord.final_labels.voting import Voting
from accord.options.values import Options
from accord.scores.score_table import ScoreTable
from accord.stats import weights
from accord.stats.sample import Sample

UNNAMED = "ratings"


def _digest(size: int, *texts: str) -> str:
    return blake2b("\0".join(texts).encode(errors="replace"), digest_size=size).hexdigest()


def split_key(key: str) -> tuple[str, str]:
    """The part that names the item, and the part that stands for its ratings."""
    item, _, ratings = key.strip().lower().partition("-")
    return item, ratings


@dataclass(frozen=True)
class VariableItems:
    """One variable's items, counted by their place in `ratings.items.position`."""

    name: str
    source: Ratings  # as read
    ratings: Ratings  # after any merge
    options: Options
    context: Any = None  # see `reading.assemble.context`

    @cached_property
    def known_as(self) -> str:
        """Its name, also where it was chosen alone from among several."""
        reading = self.options.reading
        if self.name:
            return self.name
        chosen = reading.variables[0] if reading.variables else reading.label or reading.question
        if not chosen or "*" in chosen or "?" in chosen:  # a pattern is not a name
            return ""
        return chosen

    @cached_property
    def voting(self) -> Voting:
        return Voting(self.ratings, self.options.scale.multi_label or "|")

    @cached_property
    def ids(self) -> list[str]:
        return self.ratings.items.ids(self.ratings.items.position)

    @cached_property
    def ends(self) -> tuple[float, float]:
        numbers = numbers_of(self.ratings.scale)
        return float(numbers.min()), float(numbers.max())

    def contest(self) -> Array:
        """For each item, how far its raters are apart, from 0 to about 1."""
        ratings = self.ratings
        if isinstance(ratings.scale, Scores):
            mean, within = ScoreTable(ratings).by_row
            spread = within / np.maximum(ratings.rows.size - 1, 1)
            by_row = spread / max(mean.var() + spread.mean(), 1e-300)
        else:
            family = ratings.receipt.variable.weights or self.options.scale.weights
            family = family or ("jaccard" if ratings.scale.sets else None)
            sample = Sample.of(ratings, weights.distances(family, ratings.scale))
            by_row = sample.profiles.spread(sample.spread)
        return np.asarray(by_row[ratings.items.row].round(12))

    def conflicts(self) -> Array:
        return np.flatnonzero(~self.voting.is_unanimous[self.ratings.items.row])

    def given(self, chosen: Array) -> list[dict[str, str]]:
        """These items' ratings by rater."""
        source = self.source
        names = source.scale.categories
        rows = source.items.row[chosen]
        if source.patterns is None or source.raters is None:
            splits: list[list[tuple[str, int]]] = [[] for _ in rows]
            cells = nonzeros(source.rows.take(rows).counts(len(names)))
            for row, code, count in zip(*(column.tolist() for column in cells), strict=True):
                splits[row].append((names[code], int(count)))
            return [{UNNAMED: split_text(sorted(split))} for split in splits]
        entries = source.patterns.entries.take(rows)
        by_item: list[dict[str, str]] = [{} for _ in rows]
        for row, rater, code in zip(
            entries.row.tolist(), entries.rater.tolist(), entries.code.tolist(), strict=True
        ):
            by_item[row][source.raters[rater]] = names[code]
        return by_item

    def item_keys(self, chosen: Array) -> Iterator[str]:
        """Each item's key. It starts with a letter, so no spreadsheet takes it for a number."""
        items = self.ratings.items
        factors = [factor for factor in (items.group, items.cluster) if factor and self._ids_recur]
        for place, position in zip(chosen.tolist(), items.position[chosen].tolist(), strict=True):
            parts = (factor.names[factor.codes[position]] for factor in factors)
            yield "k" + _digest(6, fold(self.known_as), self.ids[place], *parts)

    @cached_property
    def _ids_recur(self) -> bool:
        return len(set(self.ids)) < len(self.ids)

    def keys(self, chosen: Array, given: list[dict[str, str]]) -> list[str]:
        """A key for each item with its ratings.

        The keys leave out raters' names, since a rater's file may be renamed.
        """
        labels_by_item = (
            [fold(ratings[rater]) for rater in sorted(ratings, key=fold)] for ratings in given
        )
        return [
            f"{item}-{_digest(3, *labels, *texts)}"
            for item, labels, texts in zip(
                self.item_keys(chosen), labels_by_item, self._texts(chosen), strict=True
            )
        ]

    def _texts(self, chosen: Array) -> list[tuple[str, ...]]:
        """The texts of items without ids, since row numbers do not show that rows were sorted."""
        items = self.ratings.items
        if items.explicit or self.context is None or items.identity is None:
            return [()] * len(chosen)
        return list(self.context.texts(items.identity[items.position[chosen]]))
