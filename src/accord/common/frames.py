"""Tables as Polars frames, with ids and labels in the types that the caller gave them in."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np
import polars as pl

from accord.common.columns import Columns
from accord.data import limits
from accord.data.estimate import Estimate
from accord.data.ratings import Ratings
from accord.data.reading import Role
from accord.data.text import text_of

_PYTHON_TYPES = {
    bool: pl.Boolean,
    int: pl.Int64,
    float: pl.Float64,
    date: pl.Date,
    datetime: pl.Datetime,
}
_LISTS = {
    **dict.fromkeys(
        ("ci", "specific_agreement_ci", "offset_ci", "bias_ci", "ccc_ci"), pl.List(pl.Float64)
    ),
    **dict.fromkeys(("limits", "lower_limit_ci", "upper_limit_ci"), pl.List(pl.Float64)),
    **dict.fromkeys(("raters", "categories", "examples"), pl.List(pl.String)),
}
_FIGURES = ("estimate", "ci_low", "ci_high", "se", "p_value", "observed", "expected")
_COEFFICIENT_COLUMNS = {
    "coefficient": pl.String,
    "title": pl.String,
    "primary": pl.Boolean,
    **dict.fromkeys(_FIGURES, pl.Float64),
    "weights": pl.String,
    "reason": pl.String,
}
_TRUTH = {"true": "1", "false": "0"}
_IDS_SAMPLED = 1000


def frame_of(columns: Columns) -> pl.DataFrame:
    """Returns the columns as a frame: the undefined is null, and an interval a list of its ends."""
    frame = pl.DataFrame(
        pl.Series(name, values, _LISTS.get(name)) for name, values in columns.items()
    )
    return frame.with_columns(pl.col(pl.Float64).fill_nan(None))


def coefficient_frame(estimates: Iterable[Estimate], primary: str) -> pl.DataFrame:
    rows = [_coefficient_row(estimate, primary) for estimate in estimates]
    return pl.DataFrame(rows, _COEFFICIENT_COLUMNS, orient="row").fill_nan(None)


def _coefficient_row(estimate: Estimate, primary: str) -> tuple[object, ...]:
    """Returns its cells, in the order of `_COEFFICIENT_COLUMNS`."""
    low, high = estimate.ci or (None, None)
    return (
        estimate.name,
        estimate.full_title,
        estimate.name == primary,
        estimate.estimate,
        low,
        high,
        estimate.se,
        estimate.p_value,
        estimate.observed,
        estimate.expected,
        estimate.weights,
        estimate.reason or estimate.inference.reason,
    )


def in_callers_types(
    frame: pl.DataFrame, ratings: Ratings, roles: Mapping[str, Role]
) -> pl.DataFrame:
    """Returns the frame with ids and labels in the types that the caller gave them in.

    `roles` says what each column holds. It stays text unless all its values fit.
    """
    present = (name for name in roles if name in frame.columns)
    return frame.with_columns(_restored(frame[name], ratings, roles[name]) for name in present)


def _restored(column: pl.Series, ratings: Ratings, role: Role) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        lengths = column.list.len().to_numpy()
        members = column.cast(pl.List(pl.String)).explode(empty_as_null=False)
        restored = _restored(members, ratings, role)
        owner = pl.Series("owner", np.repeat(np.arange(len(column)), lengths))
        grouped = restored.to_frame("member").group_by(owner, maintain_order=True).agg("member")
        lists = pl.concat([pl.Series([[]], dtype=grouped["member"].dtype), grouped["member"]])
        return lists.gather(np.cumsum(lengths > 0) * (lengths > 0)).alias(column.name)
    column = column.cast(pl.String)
    types = ratings.receipt.types
    if role == "item" and types.row_labels is not None:
        return pl.Series(column.name, types.row_labels.to_numpy()).gather(column.cast(pl.Int64) - 1)
    # The whole vocabulary decides, so that every column of labels gets one type.
    with_vocabulary = pl.concat([column, pl.Series(_vocabulary(ratings, role), dtype=pl.String)])
    given = [kind for its_role, kind in types.by_role if its_role == role]
    with suppress(pl.exceptions.PolarsError):
        kind = (
            _common_type(given) if given else _as_a_reader_would(with_vocabulary.drop_nulls(), role)
        )
        return _cast(with_vocabulary, kind).head(len(column))
    return column


def as_given(column: pl.Series, kind: Any) -> pl.Series:
    """A column that accord did not analyse, in the caller's type where it had one."""
    if kind is not None and column.dtype == pl.String:
        with suppress(pl.exceptions.PolarsError):
            return _cast(column, _common_type([kind]))
    return column


def _vocabulary(ratings: Ratings, role: Role) -> Sequence[str]:
    if role == "item":
        return ratings.items.ids(ratings.items.position[:_IDS_SAMPLED])
    return {
        "ratings": ratings.scale.categories[: limits.CATEGORIES],
        "rater": ratings.raters or (),
    }.get(role, ())


def _polars_type(kind: Any) -> Any:
    if isinstance(kind, pl.DataType):
        return kind if not (kind.is_nested() or kind == pl.Object) else pl.String
    if isinstance(kind, np.dtype) or issubclass(kind, np.generic):
        return pl.Series(np.empty(0, kind)).dtype if np.dtype(kind).kind in "biuf" else pl.String
    return _PYTHON_TYPES.get(kind, pl.String)


def _common_type(given: Sequence[Any]) -> pl.DataType:
    kinds = dict.fromkeys(map(_polars_type, given))
    empty = (pl.DataFrame(schema={"": kind}) for kind in kinds)
    return pl.concat(empty, how="vertical_relaxed").dtypes[0]


def _as_a_reader_would(texts: pl.Series, role: Role) -> pl.DataType:
    """Returns a type for a text file's column; a number's only if it would be written the same."""
    if texts.str.contains(r"^(0|-?[1-9][0-9]*)$").all():
        return pl.Int64()
    if role not in ("ratings", "reference"):
        return pl.String()
    distinct = texts.unique()
    if distinct.str.to_lowercase().is_in(list(_TRUTH)).all():
        return pl.Boolean()
    numbers = zip(distinct, distinct.cast(pl.Float64, strict=False), strict=True)
    are_written_alike = all(text.removesuffix(".0") == text_of(number) for text, number in numbers)
    return pl.Float64() if are_written_alike else pl.String()


def _cast(texts: pl.Series, kind: pl.DataType) -> pl.Series:
    if isinstance(kind, pl.Datetime):
        return texts.str.to_datetime(time_unit=kind.time_unit, time_zone=kind.time_zone)
    if kind == pl.Date:
        return texts.str.to_date()
    if kind == pl.Boolean:
        marks = texts.str.to_lowercase().replace(_TRUTH)
        return marks.replace_strict({"1": True, "0": False}, return_dtype=kind)
    return (texts.str.to_lowercase().replace(_TRUTH) if kind.is_numeric() else texts).cast(kind)
