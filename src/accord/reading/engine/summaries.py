"""Polars LazyFrames, DuckDB relations and Spark frames: the engine counts, and sends summaries."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from accord.model import limits
from accord.model.errors import InputError, OptionError, quote
from accord.model.items import listed
from accord.model.lazy import cached_property
from accord.model.matrices import Array
from accord.model.messages import option
from accord.model.ratings import Ratings
from accord.model.reading import ColumnRole, Reading, Role
from accord.model.receipt import Note
from accord.model.study import Part, Study
from accord.model.summaries import Margins, PairTables, PanelSummaries, Votes
from accord.reading.build import assemble
from accord.reading.build.cells import Cells
from accord.reading.build.ids import id_text
from accord.reading.build.labels import Labels
from accord.reading.build.scan import scan
from accord.reading.build.study import build_study, receipt_of
from accord.reading.build.variables import on_its_own_scale, shared_levels
from accord.reading.engine.queries import Frame, LongQueries, Queries, WideQueries, too_large
from accord.reading.engine.variables import (
    MOST_PIVOTED_RATERS,
    MOST_PROFILE_CATEGORIES,
    read_variables,
)
from accord.reading.sources.frames import table_of_columns
from accord.reading.sources.table import Table, cell_text

_TRAITS: tuple[Role, ...] = ("cluster", "group", "weight", "reference")
_PATTERN_CELLS = 100_000
_PATTERN_ROWS = 200  # among which patterns must recur

_EXAMPLES = Note(
    "engine", "The engine counted like items together, so each listed item is one example."
)
_SUMMARISED = Note(
    "engine-summaries",
    "The engine sent count profiles, not each pattern of ratings. So there is no interval for "
    "Light's kappa, no accuracy by rater, and no list of a sparse crowd's pairs.",
)
_MOST_DISTINCT = 0.8  # the share of those rows that may differ, if patterns are to recur
_TOO_WIDE = 20  # raters; with two labels they already have over a million patterns


def read_engine(table: Table, reading: Reading, keeps_single_ratings: bool) -> Study:
    _refuse_unsupported(reading)
    weights = (table.engine.collect_schema()[str(n)] for n in reading.places("weight"))
    if reading.design_decimal and nw.String in weights:
        raise OptionError(
            f"On an engine, {option('decimal')} cannot apply to item weights that are text.",
            "make numbers of them in the engine.",
        )
    frame, item = table.engine, list(map(str, reading.places("item")))
    if len(item) > 1:
        joined = nw.concat_str(nw.col(item).cast(nw.String), separator=" / ")
        frame = frame.with_columns(joined.alias(item[0]))
    roles: tuple[Role, ...] = ("item", "rater", *_TRAITS)
    columns = {str(role): str(at) for role in roles if (at := reading.place(role)) is not None}
    if (at := reading.place("variable")) is not None or reading.variables[1:]:
        study = read_variables(
            table, reading, frame, columns | ({} if at is None else {"variable": str(at)})
        )
        noted = (
            replace(p.ratings, receipt=p.ratings.receipt.noting(_EXAMPLES)) for p in study.parts
        )
        parts = (part._replace(ratings=own) for part, own in zip(study.parts, noted, strict=True))
        return replace(study, parts=tuple(parts))
    reading = replace(
        reading,
        variables=(
            on_its_own_scale(
                reading.variables[0], reading, table.name(reading.places("ratings")[0])
            ),
        ),
    )
    kind = LongQueries if reading.layout == "long" else WideQueries
    queries = kind(frame, columns, list(map(str, reading.places("ratings"))))
    ratings = _Reader(table, reading, queries, 1 if keeps_single_ratings else 2).read()
    ratings = replace(ratings, items=replace(ratings.items, examples=True))
    if (
        "group" in columns
        and "item" in columns
        and reading.named_items
        and not reading.items_within_groups
    ):
        recur = queries.ids_recur_in_groups()
        ratings = replace(ratings, receipt=replace(ratings.receipt, ids_recur_in_groups=recur))
    return Study(reading, (Part("", "", assemble.without_raters(ratings, reading)),))


def rater_names(table: Table, place: int) -> list[str]:
    return LongQueries(table.engine, {"rater": str(place)}, [str(place)]).rater_names()


def _refuse_unsupported(reading: Reading) -> None:
    unsupported = {
        "A heading that names an item": reading.headings_name_items,
        "A heading that names an occasion": any(c.occasion for c in reading.columns),
        "A rater with several columns for one variable": reading.kind == "ratings"
        and len({(c.rater, c.variable) for c in reading.rating_columns})
        < len(reading.rating_columns),
        "A column of variables beside several of ratings": reading.variables[1:]
        and reading.places("variable"),
        "A cross-table": reading.layout == "table",
        "A column of totals or counts": reading.places("total") + reading.places("count"),
        "A column of occasions": reading.places("occasion"),
        "Counts for several variables": reading.layout == "counts" and reading.places("variable"),
        "A reference that is not a column": reading.reference_file or reading.reference_rater,
    }
    if asked := [what for what, is_asked in unsupported.items() if is_asked]:
        raise OptionError(
            f"{asked[0]} cannot be used on a large frame in an engine.",
            "prepare the frame in the engine, or collect it yourself and pass that.",
        )


class _Reader:
    def __init__(self, table: Table, reading: Reading, queries: Queries, least: int) -> None:
        """An item counts if it has `least` ratings."""
        self.table, self.reading, self.queries, self.least = table, reading, queries, least
        self.values = reading.places("ratings")
        self.traits = {role: at for role in _TRAITS if (at := reading.place(role)) is not None}
        self.levels = shared_levels(table, self.values)

    def read(self) -> Ratings:
        queries = self.queries
        if isinstance(queries, LongQueries):
            queries.choose(self.raters, self.rated if self.labels[1].gaps else None)
        queries.check()
        if self.reading.layout == "counts":
            found = self._counted(queries.by_item(), queries.value_names)
            return self._in_memory(found, [self.table.headings[n] for n in self.values], "counts")
        if self.raters and (most := self._room_for_patterns()):
            found = queries.count(queries.by_item(), queries.value_names, most)
            if found.height <= most:
                return self._in_memory(found, self.raters, "wide")
        return self._summarised()

    @cached_property
    def raters(self) -> tuple[str, ...]:
        reading = self.reading
        if not isinstance(self.queries, LongQueries):
            return tuple(reading.columns[place].rater or "" for place in self.values)
        names, dropped = self.queries.rater_names(), reading.raters_left_out
        return tuple(names[n] for n in assemble.chosen_raters(names, reading.raters, dropped))

    @cached_property
    def labels(self) -> tuple[list[Any], Labels]:
        """The distinct values of the cells, and their categories."""
        found = self.queries.vocabulary(self.raters)
        values = found["label"].to_list()
        known: dict[str, int] = {}
        code = np.array([known.setdefault(cell_text(value), len(known)) for value in values])
        cells, variable = Cells([code], list(known)), self.reading.variables[0]
        coded = assemble.Coded(
            cells,
            self.table.receipt,
            variable,
            lambda _: "in the engine's frame",
            levels=self.levels,
        )
        labels = assemble.clean(coded, np.bincount(code, found["count"].to_numpy()))
        return values, labels._replace(code=labels.code[code])

    @cached_property
    def category(self) -> dict[Any, int]:
        """The category of each value that is a rating."""
        values, labels = self.labels
        return {
            value: code
            for value, code in zip(values, labels.code.tolist(), strict=True)
            if code >= 0
        }

    @property
    def rated(self) -> list[Any]:
        return list(self.category)

    def _room_for_patterns(self) -> int:
        """Patterns are fetched only where they are few, so that they are a summary."""
        width, repeats = len(self.raters), False
        if self.reading.layout == "long":
            if width > MOST_PIVOTED_RATERS:
                return 0
            labels = len(self.rated) + 1
        else:
            sample = [self.table.sample[index][:_PATTERN_ROWS] for index in self.values]
            labels = len({cell for cells in sample for cell in cells})
            repeats = len(set(zip(*sample, strict=True))) < _MOST_DISTINCT * _PATTERN_ROWS
        if width < _TOO_WIDE and labels**width * width <= _PATTERN_CELLS:
            return limits.ENGINE_ROWS
        return _PATTERN_CELLS // width if repeats else 0

    def _counted(self, items: Frame, keys: Sequence[str]) -> pl.DataFrame:
        found = self.queries.count(items, keys, limits.ENGINE_ROWS)
        if found.height > limits.ENGINE_ROWS:
            raise too_large("distinct rows of counts (within clusters, if given)")
        return found

    def _in_memory(
        self, found: pl.DataFrame, headings: Sequence[str], layout: str, **fixed: Any
    ) -> Ratings:
        """The counted rows go through the same cleaning and checks as any table."""
        if found.is_empty():
            raise InputError("The engine's frame holds no ratings.")
        examples = [f"pattern {number + 1}" for number in range(found.height)]
        if "item" in found:
            examples = id_text(found["item"]).to_list()
        roles = [ColumnRole(name, "ratings", name) for name in headings]
        roles += [ColumnRole(self.table.headings[n], role) for role, n in self.traits.items()]
        roles.append(ColumnRole("count", "count"))
        columns = [*found.get_columns()[: len(headings)], *found.select(*self.traits, "count")]
        table = replace(
            table_of_columns([role.heading for role in roles], columns, self.table.receipt),
            place=lambda row: f"item {quote(examples[row])}",
            complete=False,
            levels={0: self.levels} if self.levels else {},
        )
        variables = (replace(self.reading.variables[0], **fixed),)
        reading = Reading("counts" if layout == "counts" else "ratings", tuple(roles), variables)
        unevenness = found["unevenness"].to_numpy() if "weight" in self.traits else None
        scanned = replace(scan(table, reading), examples=listed(examples), unevenness=unevenness)
        ratings = build_study(scanned, table, reading).parts[0].ratings
        own = ratings.receipt
        receipt = replace(receipt_of(self.table, self.reading), dropped=own.dropped).noting(
            _EXAMPLES
        )
        if layout != self.reading.layout:
            return replace(ratings, receipt=self.labels[1].added_to(receipt))
        receipt = replace(receipt, joined=own.joined, gaps=own.gaps).noting(*own.notes)
        return replace(ratings, receipt=receipt)

    def _summarised(self) -> Ratings:
        scale, queries = self.labels[1].scale, self.queries
        if not 0 < len(scale) <= MOST_PROFILE_CATEGORIES:
            raise InputError(
                f"An engine counts profiles over 1 to {MOST_PROFILE_CATEGORIES} categories, and "
                f"these ratings have {len(scale):,} and too many patterns to fetch.",
                "write the frame to Parquet files, which accord reads as a stream.",
            )
        spellings = [
            [v for v, code in self.category.items() if code == k] for k in range(len(scale))
        ]
        profiles = queries.with_profiles(spellings)
        found = self._counted(profiles, queries.profile_names)
        # Rows that may be dropped come last, so that the others keep their numbers.
        found = found.sort(
            pl.sum_horizontal(queries.profile_names).clip(0, 2),
            descending=True,
            maintain_order=True,
        )
        declared = self.reading.variables[0].categories if scale.sets is None else None
        ratings = self._in_memory(found, scale.categories, "counts", categories=declared)
        ratings = replace(ratings, scale=scale)
        if not self.raters:
            return ratings
        least = self.least
        keys = self.raters if self.reading.layout == "long" else queries.value_names
        named = dict(zip(keys, self.raters, strict=True))
        if ratings.rows.size.min() < least or (
            self.labels[1].gaps and ratings.rows.size.max() < len(named)
        ):
            active = queries.active_raters(profiles, self.rated, least)
            named = {key: name for key, name in named.items() if key in active}
        return replace(
            ratings,
            raters=tuple(named.values()),
            receipt=ratings.receipt.noting(_SUMMARISED),
            summaries=self._summaries(profiles, ratings, list(named), least),
        )

    def _summaries(
        self, profiles: Frame, ratings: Ratings, keys: list[str], least: int
    ) -> PanelSummaries:
        queries, size = self.queries, len(ratings.scale)
        rater = {key: number for number, key in enumerate(keys)}

        def numbered(found: pl.DataFrame, side: str = "") -> tuple[Array, Array]:
            who = found[f"rater{side}"].replace_strict(rater, return_dtype=pl.Int64)
            what = found[f"label{side}"].replace_strict(self.category, return_dtype=pl.Int64)
            return who.to_numpy(), what.to_numpy()

        def margins(weights: Array) -> Margins:
            found = queries.margins(profiles, self.rated, least, weights)
            sums = found.select(pl.col("count", "paired", "spread").cast(pl.Float64)).to_numpy().T
            return Margins(*numbered(found), *sums)

        @cache
        def votes() -> Votes:
            found = queries.votes(profiles, self.rated, least)
            counts = ratings.rows.counts(size).astype(int).tolist()
            row_of = {tuple(row): number for number, row in enumerate(counts)}
            profile = np.array(
                [row_of[row] for row in found.select(queries.profile_names).iter_rows()]
            )
            count = found["count"].to_numpy().astype(float)
            return Votes(*numbered(found), profile, count, count, count)

        @cache
        def tables() -> PairTables:
            found = queries.pair_cells(self.rated)
            one, other = (
                who * size + what for who, what in (numbered(found), numbered(found, "_right"))
            )
            mass = found["count"].to_numpy().astype(float)
            return PairTables.of_cells(
                np.minimum(one, other), np.maximum(one, other), mass, len(keys), size
            )

        plain = not self.traits.keys() & {"weight", "cluster"}
        return PanelSummaries(
            margins, votes, tables, cache(lambda: queries.least_overlap(self.rated)), plain
        )
