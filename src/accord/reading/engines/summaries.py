"""Polars LazyFrames, DuckDB relations and Spark frames: the engine counts, and sends summaries."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from accord.data import limits
from accord.data.errors import InputError, OptionError, quote
from accord.data.items import listed
from accord.data.lazy import cached_property
from accord.data.matrices import Array
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.reading import ColumnRole, Kind, Reading, Role
from accord.data.receipt import Note
from accord.data.study import Part, Study
from accord.data.summaries import Margins, PairTables, PanelSummaries, Votes
from accord.reading.assemble.cells import Cells
from accord.reading.assemble.ids import id_text
from accord.reading.assemble.labels import Labels
from accord.reading.assemble.ratings import Coded, clean, without_raters
from accord.reading.assemble.scan import scan
from accord.reading.assemble.study import build_study, receipt_of
from accord.reading.assemble.variables import on_its_own_scale, shared_levels
from accord.reading.engines.queries import (
    Frame,
    LongQueries,
    WideQueries,
    unsupported,
    within_limit,
)
from accord.reading.formats.frames import table_of_columns
from accord.reading.formats.table import Levels, Table, cell_text

_TRAITS: tuple[Role, ...] = ("cluster", "group", "weight", "reference")
_MOST_PIVOTED_RATERS = 12
_MOST_PROFILE_CATEGORIES = 100
_BETWEEN_CELLS = "\x1e"
_PATTERN_CELLS = 100_000
_PATTERN_ROWS = 200  # among which patterns must recur
_MOST_DISTINCT = 0.8  # the share of those rows that may differ, if patterns are to recur
_TOO_WIDE = 20  # raters; with two labels they already have over a million patterns

_EXAMPLES = Note(
    "engine", "The engine counted like items together, so each listed item is one example."
)
_SUMMARISED = Note(
    "engine-summaries",
    "The engine sent count profiles, not each pattern of ratings. So there is no interval for "
    "Light's kappa, no accuracy by rater, and no list of a sparse crowd's pairs.",
)


def read_engine(table: Table, reading: Reading, keeps_single_ratings: bool) -> Study:
    _refuse_unsupported(reading)
    weights = (table.engine.collect_schema()[str(n)] for n in reading.places("weight"))
    if reading.design_decimal and nw.String in weights:
        raise OptionError(
            f"On an engine, {option('decimal')} cannot apply to item weights that are text.",
            "make numbers of them in the engine.",
        )
    if reading.places("variable") or reading.variables[1:]:
        return _Reader(table, reading).read_variables()
    heading = table.name(reading.places("ratings")[0])
    variable = on_its_own_scale(reading.variables[0], reading, heading)
    reading = replace(reading, variables=(variable,))
    reader = _Reader(table, reading)
    ratings = reader.read_one_variable(least=1 if keeps_single_ratings else 2)
    has_ids = reading.named_items and reader.queries.has_ids
    if has_ids and "group" in reader.traits and not reading.items_within_groups:
        recur = int(reader.queries.ids_recur_in_groups())
        ratings = replace(ratings, receipt=replace(ratings.receipt, ids_recur_in_groups=recur))
    return Study(reading, (Part("", "", without_raters(ratings, reading)),))


def rater_names(table: Table, place: int) -> list[str]:
    return LongQueries(table.engine, {"rater": str(place)}, [str(place)]).rater_names()


def _refuse_unsupported(reading: Reading) -> None:
    pairs = [(column.rater, column.variable) for column in reading.rating_columns]
    has_repeats = reading.kind == "ratings" and len(set(pairs)) < len(pairs)
    has_both = reading.variables[1:] and reading.places("variable")
    features = {
        "A heading that names an item": reading.headings_name_items,
        "A heading that names an occasion": any(column.occasion for column in reading.columns),
        "A rater with several columns for one variable": has_repeats,
        "A column of variables beside several of ratings": has_both,
        "A cross-table": reading.layout == "table",
        "A column of totals or counts": reading.places("total") + reading.places("count"),
        "A second column of groups": reading.nested_groups,
        "A column of occasions": reading.places("occasion"),
        "Counts for several variables": reading.layout == "counts" and reading.places("variable"),
        "A reference that is not a column": reading.reference_file or reading.reference_rater,
    }
    if asked := [feature for feature, is_asked in features.items() if is_asked]:
        raise unsupported(asked[0])


def _queries_of(frame: Frame, reading: Reading) -> LongQueries | WideQueries:
    """Return its queries. Several variables share one column, so that one count serves all."""
    if len(item := list(map(str, reading.places("item")))) > 1:
        joined = nw.concat_str(nw.col(item).cast(nw.String), separator=" / ")
        frame = frame.with_columns(joined.alias(item[0]))
    roles: tuple[Role, ...] = ("item", "rater", "variable", *_TRAITS)
    columns = {str(role): str(at) for role in roles if (at := reading.place(role)) is not None}
    if "variable" in columns:
        frame = frame.with_columns(cells=_cells_by_variable(reading)[""])
    elif reading.variables[1:]:
        frame = _stacked(frame, list(columns.values()), _cells_by_variable(reading))
        columns["variable"] = "variable"
    values = ["cells"] if "variable" in columns else list(map(str, reading.places("ratings")))
    if reading.layout != "long":
        return WideQueries(frame, columns, values)
    frame = frame.filter(nw.col("cells") != "") if "variable" in columns else frame
    return LongQueries(frame, columns, values)


def _raters_in_headings(reading: Reading) -> list[str]:
    return list(dict.fromkeys(column.rater or "" for column in reading.rating_columns))


def _cells_by_variable(reading: Reading) -> dict[str, nw.Expr]:
    """Return each variable's cells in a row as one text, so that stacking needs no item id."""
    texts = {
        (column.variable, column.rater or ""): nw.col(str(place)).cast(nw.String).fill_null("")
        for place, column in zip(reading.places("ratings"), reading.rating_columns, strict=True)
    }
    raters, cells = _raters_in_headings(reading), {}
    for variable in reading.variables:
        first, *others = (texts.get((variable.name, rater), nw.lit("")) for rater in raters)
        joined = nw.concat_str(first, *others, separator=_BETWEEN_CELLS)
        cells[variable.name] = joined if others else first
    return cells


def _stacked(frame: Frame, kept: list[str], cells: dict[str, nw.Expr]) -> Frame:
    """Return a row for each row and variable, with the columns `kept`, "variable" and "cells"."""
    numbered = {f"of {number}": column for number, column in enumerate(cells.values())}
    stacked = frame.select(*kept, **numbered).unpivot(
        list(numbered), index=kept, variable_name="variable", value_name="cells"
    )
    names = nw.col("variable").replace_strict(
        list(numbered), list(cells), default="", return_dtype=nw.String
    )
    return stacked.with_columns(names)


def _with_examples(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the counted rows with an id for each: one of its items', or else its number."""
    if rows.is_empty():
        raise InputError("The engine's frame holds no ratings.")
    numbered = pl.format("pattern {}", pl.int_range(1, pl.len() + 1))
    return rows.with_columns(item=id_text(rows["item"]) if "item" in rows else numbered)


class _Reader:
    """Has the engine count like items, and reads the counted rows as a table in memory."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self.table, self.reading = table, reading
        self.queries = _queries_of(table.engine, reading)
        self.receipt = receipt_of(table, reading).noting(_EXAMPLES)
        self.traits = {role: at for role in _TRAITS if (at := reading.place(role)) is not None}
        self.levels = shared_levels(table, reading.places("ratings"))
        if isinstance(self.queries, LongQueries):
            self.raters = self.queries.keep_raters(reading)
        else:
            self.raters = _raters_in_headings(reading)

    def read_variables(self) -> Study:
        """Return the study of several variables, each counted pattern an item of a long table."""
        self.queries.check()
        patterns, raters = self._patterns_of_variables()
        order = {variable.name: place for place, variable in enumerate(self.reading.variables)}
        rows = (
            _with_examples(patterns)
            .sort(pl.col("variable").replace_strict(order, default=0), maintain_order=True)
            .with_row_index("pattern", 1)
            .with_columns(rater=pl.lit(raters))
            .explode(["ratings", "rater"] if raters else "ratings", empty_as_null=False)
        )
        roles: dict[str, Role] = {"pattern": "item", "ratings": "ratings", "variable": "variable"}
        if raters:
            roles["rater"] = "rater"
        long = Reading(
            "ratings",
            tuple(ColumnRole(name, role) for name, role in roles.items()),
            (replace(self.reading.variables[0], name=""),),
            ids="exact",
            chosen_variables=self.reading.chosen_variables,
            codebook=self.reading.codebook,
            unnamed_raters=self.reading.unnamed_raters,
            items_within_groups=True,
        )
        return self._study_of(rows.select(*roles, pl.exclude(roles)), long, levels=None)

    def _patterns_of_variables(self) -> tuple[pl.DataFrame, list[str]]:
        """Return the counted rows, each with a list of "ratings"; and whose those are, if known."""
        queries, is_wide = self.queries, self.reading.layout != "long"
        if is_wide or 0 < len(self.raters) <= _MOST_PIVOTED_RATERS:
            keys = queries.value_names
            lists = pl.col(keys).str.split(_BETWEEN_CELLS) if is_wide else pl.concat_list(keys)
            return self._counted(queries.by_item(), keys).with_columns(ratings=lists), self.raters
        labels = queries.vocabulary()["label"].to_list()
        if len(labels) > _MOST_PROFILE_CATEGORIES:
            raise InputError(
                f"For a crowd, an engine counts up to {_MOST_PROFILE_CATEGORIES} different labels "
                f"over all variables, and there are {len(labels):,}.",
                "take fewer variables at a time, or write the frame to Parquet files.",
            )
        profiles, keys = queries.with_profiles([[x] for x in labels]), queries.profile_names
        repeated = (pl.lit(label).repeat_by(key) for label, key in zip(labels, keys, strict=True))
        return self._counted(profiles, keys).with_columns(ratings=pl.concat_list(repeated)), []

    def read_one_variable(self, least: int) -> Ratings:
        """Return the ratings of a single variable. An item counts if it has `least` ratings."""
        queries = self.queries
        if isinstance(queries, LongQueries) and self.labels.gaps:
            queries.keep_labels(self.rated)
        queries.check()
        if self.reading.layout == "counts":
            headings = [self.table.headings[place] for place in self.reading.places("ratings")]
            counts = self._counted(queries.by_item(), queries.value_names)
            return self._ratings_of(counts, headings, "counts")
        if self.raters and (most := self._room_for_patterns()):
            patterns = queries.count(queries.by_item(), queries.value_names, most)
            if patterns.height <= most:
                return self._ratings_of(patterns, self.raters, "ratings")
        return self._summarised(least)

    @cached_property
    def vocabulary(self) -> pl.DataFrame:
        return self.queries.vocabulary()

    @cached_property
    def labels(self) -> Labels:
        """The categories, with a code for each value in the `vocabulary`."""
        code_of: dict[str, int] = {}
        texts = map(cell_text, self.vocabulary["label"].to_list())
        codes = np.array([code_of.setdefault(text, len(code_of)) for text in texts])
        cells, variable = Cells([codes], list(code_of)), self.reading.variables[0]
        coded = Coded(
            cells, self.receipt, variable, lambda _: "in the engine's frame", levels=self.levels
        )
        labels = clean(coded, np.bincount(codes, self.vocabulary["count"].to_numpy()))
        return labels._replace(code=labels.code[codes])

    @cached_property
    def category(self) -> dict[Any, int]:
        """The category of each value that is a rating."""
        codes = zip(self.vocabulary["label"].to_list(), self.labels.code.tolist(), strict=True)
        return {value: code for value, code in codes if code >= 0}

    @property
    def rated(self) -> list[Any]:
        return list(self.category)

    def _room_for_patterns(self) -> int:
        """Return how many patterns may be fetched: none, unless so few that they are a summary."""
        width, repeats = len(self.raters), False
        if self.reading.layout == "long":
            if width > _MOST_PIVOTED_RATERS:
                return 0
            labels = len(self.rated) + 1
        else:
            sample = [self.table.sample[n][:_PATTERN_ROWS] for n in self.reading.places("ratings")]
            labels = len({cell for cells in sample for cell in cells})
            repeats = len(set(zip(*sample, strict=True))) < _MOST_DISTINCT * _PATTERN_ROWS
        if width < _TOO_WIDE and labels**width * width <= _PATTERN_CELLS:
            return limits.ENGINE_ROWS
        return _PATTERN_CELLS // width if repeats else 0

    def _counted(self, items: Frame, keys: Sequence[str]) -> pl.DataFrame:
        rows = self.queries.count(items, keys, limits.ENGINE_ROWS)
        return within_limit(rows, "distinct rows of ratings or counts (within clusters, if given)")

    def _study_of(self, rows: pl.DataFrame, reading: Reading, levels: Levels | None) -> Study:
        """Return the study of counted rows, after the same cleaning and checks as any table's.

        `reading` describes their first columns. The traits and the count are added to it.
        """
        traits = [ColumnRole(self.table.name(at), role) for role, at in self.traits.items()]
        columns = [*rows.get_columns()[: len(reading.columns)], *rows.select(*self.traits, "count")]
        roles = (*reading.columns, *traits, ColumnRole("count", "count"))
        reading, examples = replace(reading, columns=roles), rows["item"].to_list()
        table = replace(
            table_of_columns([role.heading for role in roles], columns, self.receipt),
            place=lambda row: f"item {quote(examples[row])}",
            complete=False,
            levels={0: levels} if levels else {},
        )
        unevenness = rows["unevenness"].to_numpy() if "weight" in self.traits else None
        scanned = replace(scan(table, reading), examples=listed(examples), unevenness=unevenness)
        study = build_study(scanned, table, reading)
        # The receipt describes the user's frame, not the counted rows.
        of_frame = {name: getattr(self.receipt, name) for name in ("layout", "columns", "types")}
        parts = []
        for part in study.parts:
            receipt = replace(part.ratings.receipt, plan=self.reading, **of_frame)
            # An example's number says nothing of which item it is in another variable.
            items = replace(part.ratings.items, examples=True, identity=None)
            parts.append(part._replace(ratings=replace(part.ratings, receipt=receipt, items=items)))
        return Study(self.reading, tuple(parts), study.refused)

    def _ratings_of(
        self, rows: pl.DataFrame, headings: Sequence[str], kind: Kind, **scale: Any
    ) -> Ratings:
        """Return one variable's ratings, from rows whose first columns are raters or categories."""
        columns = tuple(ColumnRole(name, "ratings", name) for name in headings)
        reading = Reading(kind, columns, (replace(self.reading.variables[0], **scale),))
        ratings = self._study_of(_with_examples(rows), reading, self.levels).only_ratings()
        if reading.layout == self.reading.layout:
            return ratings
        # In another layout, the counted rows no longer have the frame's own gaps and spellings.
        receipt = replace(self.receipt, dropped=ratings.receipt.dropped)
        return replace(ratings, receipt=self.labels.added_to(receipt))

    def _summarised(self, least: int) -> Ratings:
        scale, queries = self.labels.scale, self.queries
        if not 0 < len(scale) <= _MOST_PROFILE_CATEGORIES:
            raise InputError(
                f"An engine counts profiles over 1 to {_MOST_PROFILE_CATEGORIES} categories, and "
                f"these ratings have {len(scale):,} and too many patterns to fetch.",
                "write the frame to Parquet files, which accord reads as a stream.",
            )
        spellings: list[list[Any]] = [[] for _ in scale.categories]
        for value, code in self.category.items():
            spellings[code].append(value)
        profiles = queries.with_profiles(spellings)
        # Rows that may be dropped come last, so that the others keep their numbers.
        size = pl.sum_horizontal(queries.profile_names).clip(0, 2)
        counts = self._counted(profiles, queries.profile_names)
        counts = counts.sort(size, descending=True, maintain_order=True)
        declared = self.reading.variables[0].categories if scale.sets is None else None
        ratings = self._ratings_of(counts, scale.categories, "counts", categories=declared)
        ratings = replace(ratings, scale=scale)
        if not self.raters:
            return ratings
        keys = self.raters if self.reading.layout == "long" else queries.value_names
        named = dict(zip(keys, self.raters, strict=True))
        sizes = ratings.rows.size
        if sizes.min() < least or (self.labels.gaps and sizes.max() < len(named)):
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

        def numbered(rows: pl.DataFrame, side: str = "") -> tuple[Array, Array]:
            raters = rows[f"rater{side}"].replace_strict(rater, return_dtype=pl.Int64)
            labels = rows[f"label{side}"].replace_strict(self.category, return_dtype=pl.Int64)
            return raters.to_numpy(), labels.to_numpy()

        def margins(weights: Array) -> Margins:
            rows = queries.margins(profiles, self.rated, least, weights)
            sums = rows.select(pl.col("count", "paired", "spread").cast(pl.Float64)).to_numpy().T
            return Margins(*numbered(rows), *sums)

        @cache
        def votes() -> Votes:
            rows = queries.votes(profiles, self.rated, least)
            counts = ratings.rows.counts(size).astype(int).tolist()
            row_of = {tuple(row): number for number, row in enumerate(counts)}
            profile = np.array([row_of[row] for row in rows[queries.profile_names].iter_rows()])
            count = rows["count"].to_numpy().astype(float)
            return Votes(*numbered(rows), profile, count, count, count)

        @cache
        def tables() -> PairTables:
            rows = queries.pair_cells(self.rated)
            sides = numbered(rows), numbered(rows, "_right")
            left, right = (raters * size + labels for raters, labels in sides)
            low, high = np.minimum(left, right), np.maximum(left, right)
            mass = rows["count"].to_numpy().astype(float)
            return PairTables.of_cells(low, high, mass, len(keys), size)

        least_overlap = cache(lambda: queries.least_overlap(self.rated))
        is_plain = not self.traits.keys() & {"weight", "cluster"}
        return PanelSummaries(margins, votes, tables, least_overlap, is_plain)
