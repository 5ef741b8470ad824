"""A reference standard, from a column or from a file of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from accord.data import limits
from accord.data.errors import InputError, counted, listing, quote
from accord.data.items import Factor
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.receipt import Note, Receipt
from accord.data.scale import Scale, bare, fold
from accord.reading.assemble.gaps import LabelError
from accord.reading.assemble.ids import IdStore, id_text, in_one_spelling
from accord.reading.assemble.labels import label_key, read_labels
from accord.reading.assemble.ratings import Coded
from accord.reading.assemble.scan import value_labels
from accord.reading.formats.table import Table

_FEW_LEVELS = 7  # on a longer scale of numbers, the reference need match no rating exactly
_NO_FRACTION_OF_A_SECOND = r"( \d\d:\d\d:\d\d)\.0+"  # Polars writes it, and Python does not


def with_reference(ratings: Ratings, coded: Coded, file: Table | None, variable: str) -> Ratings:
    """Return the ratings with their reference, cleaned as they were and spelled as their scale."""
    raw, unmatched = (
        (ratings.items.reference, 0) if file is None else _by_item(ratings, file, variable)
    )
    if raw is None:
        return ratings
    if unmatched:
        message = (
            f"{counted(unmatched, 'label')} given beside the ratings matched no rated item's id."
        )
        ratings = replace(
            ratings, receipt=ratings.receipt.noting(Note("reference-unmatched", message))
        )
    try:
        labels = read_labels(raw.names, [1] * len(raw.names), coded.variable, coded.levels)
    except LabelError as error:
        raise error.at("in the reference") from None

    def identities(scale: Scale) -> list[object]:
        if scale.sets is not None:
            return [frozenset(map(fold, members)) for members in scale.sets]
        return [label_key(name, coded.variable, truth_as_number=True) for name in scale.categories]

    scale = Scale(()) if ratings.scale.measured else ratings.scale
    categories = scale.categories
    are_numbers = ratings.scale.values and labels.scale.values
    category_of = dict(zip(identities(scale), categories, strict=True))
    names = tuple(
        name if name in categories else category_of.get(identity, name)
        for name, identity in zip(labels.scale.categories, identities(labels.scale), strict=True)
    )
    are_measurements = are_numbers and len(ratings.scale) > _FEW_LEVELS
    if not set(names) & set(categories) and not are_measurements:
        raise InputError(
            f"The reference ({listing(names)}) shares no label with the raters "
            f"({listing(ratings.scale.categories[: limits.LISTED])}).",
            f"code it as the ratings are coded, and check what {option('reference')} names.",
        )
    reference = Factor(np.append(labels.code, -1)[raw.codes], names)
    return replace(ratings, items=replace(ratings.items, reference=reference))


def with_unused_columns_named(receipt: Receipt, file: Table, variables: Sequence[str]) -> Receipt:
    """Note the columns that match no variable; refuse them while some variable lacks its column."""
    *ids, label = file.file.columns
    names, headings = set(map(bare, variables)), set(map(bare, file.headings))
    unused = [
        heading
        for place, heading in enumerate(file.headings)
        if place not in (*ids, label) and bare(heading) not in names and any(file.sample[place])
    ]
    if label is None and unused and (lacking := [v for v in variables if bare(v) not in headings]):
        raise InputError(
            f"{reference_title(file)} has the column {listing(unused)}, which is no variable, "
            f"and no column for {listing(lacking)}.",
            "head each of its columns as the variable is named, and remove any other.",
        )
    message = f"These columns of the reference were not used: {listing(unused)}."
    return receipt.noting(Note("reference-unused", message)) if unused else receipt


def reference_title(table: Table) -> str:
    return f"The reference {table.title}" if table.receipt.sources else "The reference"


def _by_item(ratings: Ratings, file: Table, variable: str) -> tuple[Factor | None, int]:
    """Returns the file's label for each item, and how many of its labels are of other items."""
    items, row_labels = ratings.items, ratings.receipt.types.row_labels
    *key_columns, label_column = file.file.columns
    id_columns = [place for place in key_columns if place is not None]
    if label_column is None:  # it has a column for each variable, but perhaps none for this one
        if bare(variable) not in (headings := list(map(bare, file.headings))):
            return None, 0
        label_column = headings.index(bare(variable))
    whole, label_of_code = file.whole(), value_labels(file, label_column)
    ids = id_text(IdStore(file, id_columns).add(whole)).str.strip_chars()
    labels = [label_of_code.get(text, text) for text in id_text(whole[str(label_column)])]
    rated = pl.Series(items.ids(items.position), dtype=pl.String)
    if row_labels is not None:
        rated = id_text(pl.Series(row_labels.to_numpy()).gather(rated.cast(pl.Int64) - 1))
    ids, rated = (side.str.replace(_NO_FRACTION_OF_A_SECOND, "$1") for side in (ids, rated))
    if all(in_one_spelling(side).n_unique() == side.n_unique() for side in (ids, rated)):
        ids, rated = in_one_spelling(ids), in_one_spelling(rated)
    label_of: dict[str, str] = {}
    for name, label in zip(ids, labels, strict=True):
        if label.strip() and fold(label_of.setdefault(name, label)) != fold(label):
            raise InputError(f"{reference_title(file)} gives item {quote(name)} two labels.")
    names: dict[str, int] = {}
    codes = np.full(len(items.key), -1)
    codes[items.position] = [
        names.setdefault(label_of[name], len(names)) if name in label_of else -1 for name in rated
    ]
    if not names or not (items.explicit or row_labels is not None):
        raise InputError(
            f"{reference_title(file)} names none of the rated items.",
            "give the ratings and the reference a column with the same ids.",
        )
    return Factor(codes, tuple(names)), len(label_of.keys() - set(rated))
