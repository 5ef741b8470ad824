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
from accord.model.options import Options
from accord.model.ratings import Ratings
from accord.model.receipt import Note, Receipt
from accord.model.summaries import Margins, PairTables, PanelSummaries, Votes
from accord.read import assemble
from accord.read.cells import Cells
from accord.read.engine_queries import Frame, LongQueries, Queries, WideQueries, fetch, too_large
from accord.read.frames import cell_text, table_of_columns
from accord.read.ids import id_text
from accord.read.labels import Labels
from accord.read.layouts import from_scan, rater_names, shared_levels, table_roles
from accord.read.reference import with_reference
from accord.read.roles import Roles
from accord.read.scan import scan
from accord.read.table import Table

SAMPLE_ROWS = 200  # seen by the rules that tell ratings from other columns
_PATTERN_CELLS = 100_000
_MOST_PROFILE_CATEGORIES = 100
_MOST_PIVOTED_RATERS = 12

_EXAMPLES = Note(
    "engine", "The engine counted like items together, so each listed item is one example."
)
_SUMMARISED = Note(
    "engine-summaries",
    "The engine sent count profiles, not each pattern of ratings. So there is no interval for "
    "Light's kappa, no accuracy by rater, and no list of a sparse crowd's pairs.",
)


def read_engine(native: Any, options: Options) -> Ratings:
    frame = nw.from_native(native).lazy()
    headings = frame.collect_schema().names()
    if frame.implementation.is_spark_like():  # Spark reads a dot in a name as a field of a struct
        frame = nw.from_native(native.toDF(*(f"c{n}" for n in range(len(headings))))).lazy()
    head = fetch(frame.head(SAMPLE_ROWS))
    table = table_of_columns(headings, head.get_columns(), Receipt(format="engine"))
    table = replace(table, complete=head.height < SAMPLE_ROWS)
    roles = table_roles(table, options)
    _refuse_unsupported(roles, options)
    keys = {"item": roles.item, "rater": roles.rater, **roles.traits}
    columns = {role: head.columns[index] for role, index in keys.items() if index is not None}
    kind = LongQueries if roles.layout == "long" else WideQueries
    queries = kind(frame, columns, [head.columns[index] for index in roles.values])
    ratings = _Reader(table, roles, options, queries).read()
    return ratings if options.reference is None else with_reference(ratings, None, table, options)


def _refuse_unsupported(roles: Roles, options: Options) -> None:
    unsupported = {
        "A rater per row": roles.transposed,
        "A cross-table": roles.layout == "table",
        "A Total column": roles.total is not None,
        "--duplicates, which needs an order of rows,": options.duplicates,
        "--bootstrap with --item-weight": options.bootstrap and options.item_weight,
    }
    for what, is_asked in unsupported.items():
        if is_asked:
            raise OptionError(
                f"{what} cannot be used on an engine's frame.",
                "prepare the frame in the engine, or collect it yourself and pass that.",
            )


class _Reader:
    def __init__(self, table: Table, roles: Roles, options: Options, queries: Queries) -> None:
        self.table, self.roles, self.options, self.queries = table, roles, options, queries
        self.receipt = roles.receipt(table).noting(_EXAMPLES)
        self.levels = shared_levels([table.levels.get(index) for index in roles.values])

    def read(self) -> Ratings:
        queries, roles = self.queries, self.roles
        if isinstance(queries, LongQueries):
            queries.choose(self.raters, self.rated if self.labels[1].gaps else None)
        queries.check()
        if roles.layout == "counts":
            found = self._counted(queries.by_item(), queries.value_names)
            return self._in_memory(found, [self.table.headings[n] for n in roles.values], "counts")
        if self.raters and (most := self._room_for_patterns()):
            found = queries.count(queries.by_item(), queries.value_names, most)
            if found.height <= most:
                return self._in_memory(found, self.raters, "wide")
        return self._summarised()

    @cached_property
    def raters(self) -> tuple[str, ...]:
        if not isinstance(self.queries, LongQueries):
            return rater_names(self.table, self.roles, self.options)
        names = self.queries.rater_names()
        return tuple(names[n] for n in assemble.chosen_raters(names, self.options, listed=True))

    @cached_property
    def labels(self) -> tuple[list[Any], Labels]:
        """The distinct values of the cells, and their categories."""
        found = self.queries.vocabulary(self.raters)
        values = found["label"].to_list()
        known: dict[str, int] = {}
        code = np.array([known.setdefault(cell_text(value), len(known)) for value in values])
        origin = assemble.Origin(
            self.receipt, lambda *_: "in the engine's frame", levels=self.levels
        )
        totals = np.bincount(code, found["count"].to_numpy())
        labels = assemble.clean(Cells([code], list(known)), totals, origin, self.options)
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
        width, repeats = len(self.raters), self.table.complete
        if self.roles.layout == "long":
            if width > _MOST_PIVOTED_RATERS and not repeats:
                return 0
            labels = len(self.rated) + 1
        else:
            sample = [self.table.sample[index] for index in self.roles.values]
            labels = len({cell for cells in sample for cell in cells})
            repeats = repeats or len(set(zip(*sample, strict=True))) < 0.8 * len(sample[0])
        if width < 20 and labels**width * width <= _PATTERN_CELLS:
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
        traits, width = self.roles.traits, len(headings)
        columns = [*found.get_columns()[:width], *(found[trait] for trait in traits)]
        names = [*headings, *(self.table.headings[index] for index in traits.values())]
        examples = [f"pattern {number + 1}" for number in range(found.height)]
        if "item" in found:
            examples = id_text(found["item"]).to_list()
        table = replace(
            table_of_columns(names, columns, self.receipt),
            place=lambda row: f"item {quote(examples[row])}",
            complete=False,
            levels={0: self.levels} if self.levels else {},
        )
        roles = Roles(
            layout, values=list(range(width)), traits={t: width + n for n, t in enumerate(traits)}
        )
        options = replace(self.options, raters=None, drop_rater=(), **fixed)
        scanned = scan(table, roles, options)
        scanned.ids, scanned.count = listed(examples), found["count"].to_numpy().astype(np.int64)
        scanned.unevenness = found["unevenness"].to_numpy() if "weight" in traits else None
        ratings = from_scan(scanned, table, roles, options)
        if layout == self.roles.layout:
            return ratings
        return replace(ratings, receipt=self.labels[1].added_to(replace(ratings.receipt, gaps=())))

    def _summarised(self) -> Ratings:
        scale, queries = self.labels[1].scale, self.queries
        if not 0 < len(scale) <= _MOST_PROFILE_CATEGORIES:
            raise InputError(
                f"An engine counts profiles over 1 to {_MOST_PROFILE_CATEGORIES} categories, and "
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
        ratings = self._in_memory(
            found, queries.profile_names, "counts", categories=None, missing=()
        )
        ratings = replace(ratings, scale=scale)
        if not self.raters:
            return ratings
        least = 2 if self.options.single_ratings == "drop" else 1
        keys = self.raters if self.roles.layout == "long" else queries.value_names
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

        plain = not self.roles.traits.keys() & {"weight", "cluster"}
        return PanelSummaries(
            margins, votes, tables, cache(lambda: queries.least_overlap(self.rated)), plain
        )
