"""The items on which raters differ, and the keys that tie a decision to one of them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from accord.agreement.items import split_text
from accord.common.scale_kinds import options_on_its_scale
from accord.data.items import Factor
from accord.data.lazy import cached_property
from accord.data.matrices import Array, nonzeros
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.scale import fold
from accord.data.scores import Scores, numbers_of
from accord.final_labels.voting import Voting
from accord.options.values import Options
from accord.scores.score_table import ScoreTable
from accord.stats import weights
from accord.stats.sample import Sample

if TYPE_CHECKING:
    import polars as pl

    from accord.final_labels.item_texts import ItemTexts
    from accord.final_labels.rater_notes import RaterNotes

UNNAMED = "ratings"
OWN_HEADINGS = ("item", "variable", "decision", "key")


class Fault(Exception):
    """What is wrong with one row of decisions."""


class Decisions(NamedTuple):
    by_item: Mapping[str, Mapping[int, str]] = {}  # by variable, and by the item's place
    own_columns: Mapping[str, Mapping[tuple[str, int], str]] = {}  # the user's, by heading
    notes: Sequence[Note] = ()
    known: Mapping[str, Mapping[int, str]] = {}  # those of `by_item` that were given as certain


def _digest(size: int, *texts: str) -> str:
    return blake2b("\0".join(texts).encode(errors="replace"), digest_size=size).hexdigest()


def item_key(variable: str, item: str, *group: str) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "k" + _digest(6, fold(variable), item, *group)


def _ratings_digest(ratings: Mapping[str, str], texts: Sequence[str]) -> str:
    return _digest(3, *(fold(ratings[rater]) for rater in sorted(ratings, key=fold)), *texts)


class Key(NamedTuple):
    """Digests of which item a row is about, of its ratings, and of any text that it has."""

    item: str
    ratings: str = ""
    text: str = ""

    @staticmethod
    def parse(cell: str) -> "Key":
        return Key(*cell.strip().lower().split("-", 2))

    def __str__(self) -> str:
        return "-".join(filter(None, self))

    def has_ratings(self, ratings: Mapping[str, str], texts: Sequence[str]) -> bool:
        return self.ratings == _ratings_digest(ratings, texts)


@dataclass(frozen=True)
class VariableItems:
    """One variable's items, counted by their place in `ratings.items.position`."""

    name: str
    source: Ratings  # as read
    ratings: Ratings  # after any merge
    options: Options
    context: Any = None  # see `reading.assemble.context`
    real: "VariableItems | None" = None  # the same under real names, if these are neutral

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

    @property
    def label_heading(self) -> str:
        """The heading of its one column of ratings, or an export's question; else blank."""
        receipt = self.source.receipt
        columns = receipt.plan.rating_columns if receipt.plan else ()
        return receipt.question or (columns[0].heading if len(columns) == 1 else "")

    @cached_property
    def rater_headings(self) -> set[str]:
        return set(map(fold, self.source.raters or ()))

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
            family = options_on_its_scale(ratings, self.options).scale.weights
            family = family or ("jaccard" if ratings.scale.sets else None)
            sample = Sample.of(ratings, weights.distances(family, ratings.scale))
            by_row = sample.profiles.spread(sample.spread)
        return np.asarray(by_row[ratings.items.row].round(12))

    def conflicts(self) -> Array:
        differs = ~self.voting.is_unanimous
        if self.options.task.every_difference:  # a record that only one typist entered
            differs |= self.ratings.rows.size == 1
        return np.flatnonzero(differs[self.ratings.items.row])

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

    def as_typed(self, chosen: Array, given: list[dict[str, str]]) -> list[dict[str, str]]:
        """The `given` ratings in the raters' own spellings, where those were kept."""
        if (identities := self._identities(chosen)) is None:
            return given
        typed = self.context.typed(self.name, identities)
        return [
            {rater: typed.get((identity, rater), label) for rater, label in ratings.items()}
            for identity, ratings in zip(identities.tolist(), given, strict=True)
        ]

    def _identities(self, chosen: Array | slice) -> Array | None:
        """What the context knows these items by; None if there is no context."""
        items = self.ratings.items
        if self.context is None or items.identity is None:
            return None
        return np.asarray(items.identity[items.position[chosen]])

    @cached_property
    def _notes(self) -> "RaterNotes":
        from accord.final_labels.rater_notes import RaterNotes

        return RaterNotes(self.context, self.name)

    @property
    def headings_of_notes(self) -> list[str]:
        """The columns that hold the raters' own notes, and so are no item's own."""
        return list(self._notes.by_column)

    def own_columns(self, chosen: Array | slice, with_notes: bool = True) -> list["pl.Series"]:
        """These items' own columns, and then each rater's notes on them."""
        import polars as pl

        from accord.reading.assemble.context import KEY

        if (identities := self._identities(chosen)) is None:
            return []
        frame = pl.DataFrame({KEY: identities})
        of_items = self.context.columns.drop(self.headings_of_notes, strict=False)
        for columns in (of_items, *(self._notes.columns if with_notes else ())):
            if columns.width > 1:
                frame = frame.join(columns, KEY, "left", maintain_order="left")
        return frame.get_columns()[1:]

    @property
    def context_headings(self) -> list[str]:
        return [column.name for column in self.own_columns(slice(0))]

    @cached_property
    def texts(self) -> "ItemTexts":
        from accord.final_labels.item_texts import ItemTexts

        return ItemTexts.of(self.own_columns(slice(None), with_notes=False))

    def _item_keys(self, chosen: Array, factors: Sequence[Factor]) -> Iterator[str]:
        positions = self.ratings.items.position[chosen]
        for place, position in zip(chosen.tolist(), positions.tolist(), strict=True):
            parts = (factor.names[factor.codes[position]] for factor in factors)
            yield item_key(self.known_as, self.ids[place], *parts)

    @cached_property
    def _key_factors(self) -> list[Factor]:
        """What tells items apart where their ids recur."""
        items, ids_recur = self.ratings.items, len(set(self.ids)) < len(self.ids)
        factors = (*items.group_columns.values(), items.cluster)
        return [factor for factor in factors if factor and ids_recur]

    def places_by_key(self) -> dict[str, int]:
        """Each item's place, also under the key that it had if ids recurred only in groups."""
        every_item, group = np.arange(len(self.ids)), self.ratings.items.group
        keys = list(self._item_keys(every_item, self._key_factors))
        in_groups = list(self._item_keys(every_item, group.levels)) if group else []
        uses = Counter(in_groups)
        places = {key: place for place, key in enumerate(in_groups) if uses[key] == 1}
        return places | {key: place for place, key in enumerate(keys)}

    def keys(self, chosen: Array, given: list[dict[str, str]]) -> list[str]:
        """A key for each item with its ratings. It leaves out raters' names, which may change."""
        return [
            str(Key(item, _ratings_digest(ratings, texts), self.text_digest(place)))
            for place, item, ratings, texts in zip(
                chosen.tolist(),
                self._item_keys(chosen, self._key_factors),
                given,
                self.id_texts(chosen),
                strict=True,
            )
        ]

    def text_digest(self, place: int) -> str:
        """Blank if the item has no text, or no id, in which case `id_texts` stand for one."""
        if not self.ratings.items.explicit or (column := self.texts.main) is None:
            return ""
        return _digest(3, fold(column.text(place)))

    def id_texts(self, chosen: Array) -> list[tuple[str, ...]]:
        """The texts of items without ids, since row numbers do not show that rows were sorted."""
        identities = None if self.ratings.items.explicit else self._identities(chosen)
        return [()] * len(chosen) if identities is None else list(self.context.texts(identities))
