"""What each rater wrote beside a rating, in a table with a row for each rater."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from accord.data.lazy import cached_property
from accord.reading.assemble.context import KEY
from accord.reading.guess.headings import kind_of

MOST_RATER_COLUMNS = 20  # a crowd shares one cell
_RATER, _NOTE = "rater", "note"
_IN_WORDS = r"\p{L}{2}\W+\p{L}{2}"


@dataclass(frozen=True)
class RaterNotes:
    context: Any  # see `reading.assemble.context`
    variable: str

    @cached_property
    def by_column(self) -> dict[str, pl.DataFrame]:
        """For each column of notes, its filled cells with their item and rater."""
        context = self.context
        if context is None or context.table.about_items or context.reading.layout != "long":
            return {}
        coded = context.parts[self.variable]
        if coded.rater is None or not (places := context.places()):
            return {}
        whole = pl.concat(context.table.batches(places), how="vertical_relaxed")
        whole = whole if coded.rows is None else whole[coded.rows]
        raters = pl.Series([*coded.rater.names, None], dtype=pl.String).gather(coded.rater.codes)
        by_column = {}
        for place, column in zip(places, whole, strict=True):
            if column.dtype not in (pl.String, pl.Categorical):
                continue
            texts = column.cast(pl.String).str.strip_chars()
            cells = pl.DataFrame({KEY: coded.items.identity, _RATER: raters, _NOTE: texts})
            cells = cells.drop_nulls().filter(pl.col(_NOTE) != "").unique(maintain_order=True)
            if self._are_notes(name := context.table.name(place), cells):
                by_column[name] = cells
        return by_column

    def _are_notes(self, heading: str, cells: pl.DataFrame) -> bool:
        """An item's own text is the same for all its raters, or stands once for every item."""
        texts, is_remark = cells[_NOTE], kind_of(heading) == "remark"
        letters, digits = (int(texts.str.count_matches(c).sum()) for c in (r"\p{L}", r"\d"))
        if letters <= digits or not (is_remark or texts.str.contains(_IN_WORDS).any()):
            return False
        if heading not in self.context.columns.columns:  # since raters' cells differ
            return True
        is_repeated = 2 * int(cells[KEY].is_duplicated().sum()) > cells.height
        is_sparse = 2 * cells[KEY].n_unique() < self.context.columns.height
        return not is_repeated and (is_remark or is_sparse)

    @cached_property
    def columns(self) -> list[pl.DataFrame]:
        """A frame of items and notes for each column and rater; a crowd's share one."""
        return list(self._columns())

    def _columns(self) -> Iterator[pl.DataFrame]:
        for heading, cells in self.by_column.items():
            raters = cells[_RATER].unique(maintain_order=True)
            if len(raters) > MOST_RATER_COLUMNS:
                signed = (pl.col(_RATER) + ": " + pl.col(_NOTE)).str.join("; ")
                yield cells.group_by(KEY).agg(signed.alias(f"{heading} (raters)"))
                continue
            for rater in raters:
                note = pl.col(_NOTE).str.join("; ").alias(f"{heading} ({rater})")
                yield cells.filter(pl.col(_RATER) == rater).group_by(KEY).agg(note)
