"""The Narwhals expressions that count ratings, the same on every engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import polars as pl

from accord.data import limits
from accord.data.errors import InputError, LimitError, OptionError, RepeatedRatingError, quote
from accord.data.matrices import Array
from accord.data.reading import Reading
from accord.reading.assemble.ids import in_one_spelling
from accord.reading.assemble.ratings import chosen_raters

Frame: TypeAlias = nw.LazyFrame[Any]

_GROUPING_TRAITS = ("variable", "cluster", "group", "reference")


def fetch(frame: Frame) -> pl.DataFrame:
    """Collect the frame. This is the only way by which anything leaves the engine."""
    settings = {"engine": "streaming"} if frame.implementation.is_polars() else {}
    rows = frame.collect(backend="polars", **settings).to_native()
    assert isinstance(rows, pl.DataFrame)
    return rows


def within_limit(rows: pl.DataFrame, what: str) -> pl.DataFrame:
    if rows.height > limits.ENGINE_ROWS:
        raise LimitError(
            f"The engine would have to send over {limits.ENGINE_ROWS:,} {what}, "
            "which is the limit.",
            "write the frame to Parquet files, which accord reads as a stream.",
        )
    return rows


def unsupported(what: str) -> OptionError:
    return OptionError(
        f"{what} cannot be used on a large frame in an engine.",
        "prepare the frame in the engine, or collect it yourself and pass that.",
    )


def _first(frame: Frame) -> dict[str, Any] | None:
    return next(iter(fetch(frame.head(1)).to_dicts()), None)


def _counted(frame: Frame, keys: Sequence[str], *figures: nw.Expr) -> Frame:
    return frame.group_by(*keys).agg(nw.len().alias("count"), *figures)


def summary(frame: Frame, keys: Sequence[str], what: str) -> pl.DataFrame:
    return within_limit(fetch(_counted(frame, keys).head(limits.ENGINE_ROWS + 1)), what).sort(keys)


def _sum(terms: Iterable[nw.Expr]) -> nw.Expr:
    """Return their sum, added in halves, since engines limit the depth of an expression."""
    parts = list(terms)
    half = len(parts) // 2
    return _sum(parts[:half]) + _sum(parts[half:]) if half else parts[0]


def _is_among(column: str, values: Sequence[Any]) -> nw.Expr:
    cell = nw.col(column)
    return ~cell.is_null() & cell.is_in(list(values)) if values else nw.lit(False)


class Queries(ABC):
    """Columns go by their role: item, rater, the traits, and v0, v1, … for the cells."""

    def __init__(self, frame: Frame, roles: Mapping[str, str], values: Sequence[str]) -> None:
        schema = frame.collect_schema()
        kinds = {schema[name] for name in values}
        # Cells of unlike types cannot share a column, and NaN equals nothing; text does both.
        as_text = len(kinds) > 1 or not kinds.pop().is_integer()
        self.value_names = [f"v{number}" for number in range(len(values))]
        self.profile_names: list[str] = []
        self.traits = [trait for trait in (*_GROUPING_TRAITS, "weight") if trait in roles]
        self.has_ids = "item" in roles
        self._text_ids = self.has_ids and schema[roles["item"]] == nw.String
        cells = (nw.col(name).cast(nw.String) if as_text else nw.col(name) for name in values)
        kept = {role: nw.col(name) for role, name in roles.items()}
        if self._text_ids:
            kept["item"] = kept["item"].str.strip_chars()
        if "rater" in kept:
            kept["rater"] = kept["rater"].cast(nw.String).str.strip_chars()
        if "weight" in kept:
            kept["weight"] = kept["weight"].cast(nw.Float64)
        self.frame = frame.select(**kept, **dict(zip(self.value_names, cells, strict=True)))

    @abstractmethod
    def by_item(self) -> Frame:
        """A row for each item, and a column for each rater."""

    @abstractmethod
    def with_profiles(self, spellings: Sequence[Sequence[Any]]) -> Frame:
        """A row for each item, with its count in each category."""

    @abstractmethod
    def _ratings(self, profiles: Frame | None = None) -> Frame:
        """A row for each rating, with its item's profile if asked for."""

    @abstractmethod
    def _pairings(self, rated: Sequence[Any]) -> Frame:
        """A row for each pair of ratings of one item."""

    def check(self) -> None:
        """Refuses, with an example, what the in-memory reader would refuse."""
        if "weight" in self.traits:
            weight = nw.col("weight")
            if _first(self.frame.filter(weight.is_null() | ~weight.is_finite() | (weight <= 0))):
                raise InputError("On an engine every item weight must be a number above 0.")

    def count(self, items: Frame, keys: Sequence[str], most: int) -> pl.DataFrame:
        """Up to `most` + 1 distinct rows, each with its count and its least id as an example."""
        keys = [*keys, *(trait for trait in self.traits if trait in _GROUPING_TRAITS)]
        figures = [nw.col("item").min()] if self.has_ids else []
        if "weight" in self.traits:
            items = items.with_columns(square=nw.col("weight") * nw.col("weight"))
            figures += [nw.col("weight").mean(), nw.col("square").mean()]
        rows = fetch(_counted(items, keys, *figures).head(most + 1)).sort(keys)
        if self._text_ids and rows["item"].str.contains(r"(?i)^(grand |sub ?)?totals?$").any():
            raise InputError("The engine's frame has a row of totals.", "filter it out.")
        if "weight" in self.traits:
            return rows.with_columns(unevenness=pl.col("square") / pl.col("weight") ** 2)
        return rows

    def ids_recur_in_groups(self) -> bool:
        keys = ["item", *(["cluster"] if "cluster" in self.traits else [])]
        return self._first_varying("group", keys) is not None

    def _first_varying(self, trait: str, keys: Sequence[str]) -> dict[str, Any] | None:
        """Return the keys of some rows that share those, but differ in this trait."""
        ends = self.frame.group_by(*keys).agg(low=nw.col(trait).min(), high=nw.col(trait).max())
        return _first(ends.filter(nw.col("low") != nw.col("high")))

    def vocabulary(self) -> pl.DataFrame:
        return summary(self._ratings(), ["label"], "different labels")

    def _ratings_among(self, profiles: Frame, rated: Sequence[Any], least: int) -> Frame:
        enough = profiles.filter(nw.sum_horizontal(*self.profile_names) >= least)
        return self._ratings(enough).filter(_is_among("label", rated))

    def active_raters(self, profiles: Frame, rated: Sequence[Any], least: int) -> set[str]:
        ratings = self._ratings_among(profiles, rated, least)
        return set(summary(ratings, ["rater"], "raters")["rater"])

    def votes(self, profiles: Frame, rated: Sequence[Any], least: int) -> pl.DataFrame:
        ratings = self._ratings_among(profiles, rated, least)
        return summary(ratings, ["rater", "label", *self.profile_names], "counts by rater")

    def margins(
        self, profiles: Frame, rated: Sequence[Any], least: int, weights: Array
    ) -> pl.DataFrame:
        counts = [nw.col(name).cast(nw.Float64) for name in self.profile_names]
        size = _sum(counts)
        agreeing = _sum(
            counts[k] * counts[n] * float(weights[k, n] * (1 + (k != n)))
            for k, n in np.argwhere(np.triu(weights)).tolist()
        )
        ratings = self._ratings_among(profiles, rated, least).with_columns(
            paired=(size > 1).cast(nw.Int32),
            spread=(size * size - agreeing) / (size * (size - 1)).clip(1),
        )
        return fetch(_counted(ratings, ["rater", "label"], nw.col("paired", "spread").sum()))

    def pair_cells(self, rated: Sequence[Any]) -> pl.DataFrame:
        keys = ["rater", "label", "rater_right", "label_right"]
        return summary(self._pairings(rated), keys, "cells of pair tables")

    def least_overlap(self, rated: Sequence[Any]) -> int:
        shared = _counted(self._pairings(rated), ["rater", "rater_right"])
        return int(fetch(shared.select(nw.col("count").min())).item())

    def _refuse_repeats(self, keys: Sequence[str]) -> None:
        counts = _counted(self.frame.filter(~nw.col("item").is_null()), keys)
        if twice := _first(counts.filter(nw.col("count") > 1)):
            who = f"Rater {quote(twice['rater'])}" if "rater" in twice else "The raters"
            item = str(twice["item"])
            raise RepeatedRatingError(f"{who} rated item {quote(item)} more than once.", (), item)


class WideQueries(Queries):
    def check(self) -> None:
        super().check()
        if self.has_ids:
            parts = (trait for trait in self.traits if trait in ("variable", "cluster", "group"))
            self._refuse_repeats(["item", *parts])

    def by_item(self) -> Frame:
        return self.frame

    def with_profiles(self, spellings: Sequence[Sequence[Any]]) -> Frame:
        self.profile_names = [f"k{code}" for code in range(len(spellings))]
        hits = ([_is_among(name, values) for name in self.value_names] for values in spellings)
        counts = (_sum(hit.cast(nw.Int32) for hit in by_rater) for by_rater in hits)
        return self.frame.with_columns(**dict(zip(self.profile_names, counts, strict=True)))

    def _ratings(self, profiles: Frame | None = None) -> Frame:
        frame, index = (self.frame, []) if profiles is None else (profiles, self.profile_names)
        return frame.unpivot(
            self.value_names, index=index, variable_name="rater", value_name="label"
        )

    def _pairings(self, rated: Sequence[Any]) -> Frame:
        # Unpivoting twice puts each rating beside the others with no join, and so with no item id.
        names = self.value_names
        copies = {f"w{name[1:]}": nw.col(name) for name in names}
        return (
            self.frame.select(*names, **copies)
            .unpivot(list(copies), index=names, variable_name="rater", value_name="label")
            .filter(_is_among("label", rated))
            .with_columns(nw.col("rater").str.replace_all("w", "v", literal=True))
            .unpivot(
                names,
                index=["rater", "label"],
                variable_name="rater_right",
                value_name="label_right",
            )
            .filter(nw.col("rater") < nw.col("rater_right"), _is_among("label_right", rated))
        )


class LongQueries(Queries):
    def __init__(self, frame: Frame, roles: Mapping[str, str], values: Sequence[str]) -> None:
        super().__init__(frame, roles, values)
        self.frame = self.frame.rename({"v0": "label"})
        self._has_raters = "rater" in roles
        self._item = ["item", *(role for role in ("variable", "group") if role in roles)]
        self._item_traits = [trait for trait in self.traits if trait not in self._item]
        self._raters: Sequence[str] = ()

    def rater_names(self) -> list[str]:
        if not self._has_raters:
            return []
        names = [name for name in summary(self.frame, ["rater"], "raters")["rater"] if name]
        if in_one_spelling(pl.Series(names, dtype=pl.String)).n_unique() < len(names):
            raise InputError(
                "Some raters' names differ only in spelling.", "make them alike, or distinct."
            )
        return names

    def keep_raters(self, reading: Reading) -> list[str]:
        """Return the raters who count, and from here on see only their rows."""
        names = self.rater_names()
        raters = [names[n] for n in chosen_raters(names, reading.raters, reading.raters_left_out)]
        if len(raters) < len(names):
            self.frame = self.frame.filter(_is_among("rater", raters))
        self._raters, self.value_names = raters, [f"v{number}" for number in range(len(raters))]
        return raters

    def keep_labels(self, rated: Sequence[Any]) -> None:
        if not rated:
            raise InputError("The engine's frame holds no ratings.")
        self.frame = self.frame.filter(_is_among("label", rated))

    def check(self) -> None:
        super().check()
        blank = nw.col("item").is_null()
        if self._text_ids:
            blank = blank | (nw.col("item") == "")
        if self._has_raters:
            blank = blank | nw.col("rater").is_null() | (nw.col("rater") == "")
        if _first(self.frame.filter(blank)):
            raise InputError("A rating in the engine's frame has no item id or no rater.")
        if self._has_raters:
            self._refuse_repeats([*self._item, "rater"])
        if self._has_raters and self._text_ids:
            self._join_spellings()
        for trait in self._item_traits:
            if varying := self._first_varying(trait, self._item):
                item = quote(str(varying["item"]))
                raise InputError(f"The rows of item {item} give it more than one {trait}.")

    def _join_spellings(self) -> None:
        """As in memory: 001 and 1 are one item, unless one rater has rated both."""
        key = nw.col("item").str.to_lowercase()
        is_padded = key.str.contains(r"^[0-9]+(\.0*)?$")
        bare = key.str.replace_all(r"\.0*$", "").str.replace_all("^0+", "")
        joined = self.frame.with_columns(key=nw.when(is_padded).then(bare).otherwise(key))
        id_count, key_count = fetch(joined.select(nw.col("item", "key").n_unique())).row(0)
        twice = _counted(joined, ["key", *self._item[1:], "rater"]).filter(nw.col("count") > 1)
        if key_count < id_count and not _first(twice):
            self.frame = joined.with_columns(item=nw.col("item").min().over("key")).drop("key")

    def _per_item(self, columns: Mapping[str, nw.Expr], figure: nw.Expr) -> Frame:
        traits = (nw.col(trait).max() for trait in self._item_traits)
        return self.frame.with_columns(**columns).group_by(*self._item).agg(figure, *traits)

    def by_item(self) -> Frame:
        labels = (nw.when(nw.col("rater") == name).then(nw.col("label")) for name in self._raters)
        by_rater = dict(zip(self.value_names, labels, strict=True))
        return self._per_item(by_rater, nw.col(*self.value_names).max())

    def with_profiles(self, spellings: Sequence[Sequence[Any]]) -> Frame:
        names = self.profile_names = [f"k{code}" for code in range(len(spellings))]
        hits = (_is_among("label", values).cast(nw.Int32) for values in spellings)
        counts = self._per_item(dict(zip(names, hits, strict=True)), nw.col(*names).sum())
        return counts.with_columns(nw.col(*names).cast(nw.Int32))

    def _ratings(self, profiles: Frame | None = None) -> Frame:
        if profiles is None:
            return self.frame
        return self.frame.join(profiles.select(*self._item, *self.profile_names), on=self._item)

    def _pairings(self, rated: Sequence[Any]) -> Frame:
        ratings = self.frame.select(*self._item, "rater", "label")
        right = ratings.rename({"rater": "rater_right", "label": "label_right"})
        return ratings.join(right, on=self._item).filter(nw.col("rater") < nw.col("rater_right"))
