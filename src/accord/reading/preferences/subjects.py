"""What each row of a table of preferences is about: the user's item, and the things on it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from accord.data.items import Factor
from accord.data.matrices import Array
from accord.data.reading import RANKING, Reading
from accord.data.scale import fold, tidy
from accord.reading.assemble.ids import hash_ids, id_text, in_one_spelling, within
from accord.reading.assemble.ratings import Coded
from accord.reading.formats.table import Table


def things_among(spellings: Iterable[str]) -> tuple[tuple[str, ...], dict[str, int]]:
    """Returns the things' names in alphabetical order, and the code of each spelling."""
    key_of = {spelling: fold(spelling) for spelling in spellings}
    names = {key: tidy(spelling) for spelling, key in sorted(key_of.items(), reverse=True)}
    code_of = {key: code for code, key in enumerate(sorted(names))}
    return tuple(map(names.__getitem__, code_of)), {s: code_of[k] for s, k in key_of.items()}


@dataclass(frozen=True)
class Subjects:
    """Its arrays have an entry for each row of the table."""

    names: pl.Series  # the user's item, which is blank where only the things name it
    key: Array  # that item within its groups
    things: tuple[str, ...]
    shown: list[Array]  # for each column of things, their codes
    ranking: Array  # tells a rater's several rankings of one item apart; else 0

    @staticmethod
    def of(table: Table, reading: Reading, rows: Coded) -> "Subjects":
        ids = [place for place in reading.places("item") if place not in reading.things]
        places = [*ids, *reading.things]
        numbering = [place for place in ids if reading.columns[place].heading == RANKING]
        ids = [place for place in ids if place not in numbering]
        cells = pl.concat(table.batches(places), how="vertical_relaxed") if places else None
        texts = {n: id_text(cells[str(n)]).str.strip_chars() for n in places if cells is not None}
        if ids:
            names = pl.select(pl.concat_str([texts[n] for n in ids], separator=" / ")).to_series()
        elif reading.things:
            names = pl.repeat("", len(texts[reading.things[0]]), eager=True)
        else:
            names = pl.int_range(1, len(rows) + 1, eager=True).cast(pl.String)
        joins_spellings = reading.ids == "any spelling"
        key = hash_ids("#" + (in_one_spelling(names) if joins_spellings else names))
        parts = list(rows.items.group_columns.values())
        if rows.items.cluster and (reading.ids_within_clusters or reading.layout != "long"):
            parts.append(rows.items.cluster)
        key = within(key, *(part.codes for part in parts))
        things, code_of = things_among(s for n in reading.things for s in texts[n].unique())
        shown = [
            texts[n].replace_strict(code_of, return_dtype=pl.Int64).to_numpy()
            for n in reading.things
        ]
        ranking = np.zeros(len(key), dtype=np.int64)
        if numbering:
            rows_before = texts[numbering[0]].cast(pl.Int64).to_numpy()
            # If each of the file's rows held only one thing, a ranking spans several.
            if ((np.diff(rows_before) == 0) & (np.diff(shown[0]) != 0)).any():
                ranking = rows_before
        return Subjects(names, key, things, shown, ranking)

    def factor(self, rows: Array) -> Factor:
        """The user's item of each of these rows."""
        _, first, codes = np.unique(self.key[rows], return_index=True, return_inverse=True)
        order = np.argsort(first)
        names = self.names.gather(rows[first[order]])
        # An id may recur in another group, and a record tells clusters apart by name.
        turn = names.to_frame("id").select(pl.col("id").cum_count().over("id")).to_series()
        names = names.zip_with(turn == 1, names + " (" + turn.cast(pl.String) + ")")
        return Factor(np.argsort(order)[codes], tuple(names))


def identity_of(key: Array, first: Array, second: Array) -> Array:
    """Returns a number for a user's item with two things, whichever of them comes first."""
    return within(key, np.minimum(first, second), np.maximum(first, second))
