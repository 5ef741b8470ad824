"""A reference standard, from a column or from a file of its own."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from accord.model.errors import InputError, OptionError, listing, quote
from accord.model.items import Factor
from accord.model.options import Options
from accord.model.ratings import Ratings
from accord.model.scale import Scale, fold, number_of
from accord.read import rules
from accord.read.gaps import LabelError
from accord.read.ids import id_text
from accord.read.labels import read_labels
from accord.read.source import Source
from accord.read.table import Table


def with_reference(ratings: Ratings, path: str | None, table: Table, options: Options) -> Ratings:
    """The reference's labels, cleaned as the raters' were and spelled as the scale's are."""
    raw = ratings.items.reference if path is None else _from_file(ratings, path, table, options)
    assert raw is not None
    try:
        lenient = replace(options, coefficient=(), weights=options.weights or "nominal")
        levels = next(iter(table.levels.values()), None)
        labels = read_labels(raw.names, [1] * len(raw.names), lenient, levels)
    except LabelError as error:
        raise error.at("in the reference") from None
    known = {
        _identity(ratings.scale, n, options): name
        for n, name in enumerate(ratings.scale.categories)
    }
    names = tuple(
        name
        if name in ratings.scale.categories
        else known.get(_identity(labels.scale, n, options), name)
        for n, name in enumerate(labels.scale.categories)
    )
    if not set(names) & set(ratings.scale.categories):
        raise InputError(
            f"The reference ({listing(names)}) shares no label with the raters "
            f"({listing(ratings.scale.categories)}).",
            "code it as the ratings are coded, and check what --reference names.",
        )
    reference = Factor(np.append(labels.code, -1)[raw.codes], names)
    return replace(ratings, items=replace(ratings.items, reference=reference))


def _identity(scale: Scale, place: int, options: Options) -> object:
    if scale.sets is not None:
        return frozenset(map(fold, scale.sets[place]))
    key = fold(scale.categories[place])
    return number_of(key) if options.numeric and number_of(key) is not None else key


def _from_file(ratings: Ratings, path: str, table: Table, options: Options) -> Factor:
    from accord.read.files import read_files

    if not os.path.isfile(path):
        raise OptionError(
            f"--reference names {quote(path)}, which is neither a column nor a file.",
            f"the columns are {listing(table.headings, 12)}.",
        )
    gold = read_files([Source.at(Path(path))], Options(encoding=options.encoding))
    filled = [column for column in gold.columns if column.filled]
    labels = [c for c in filled if c.kind == "verdict"] or [c for c in filled if c.kind == "label"]
    item = rules.item_column([c for c in filled if c not in labels] or filled)
    item = filled[0] if item is None and len(filled) == 2 and not labels else item
    company = rules.Company(filled)
    rest = [column for column in filled if column is not item]
    labels = labels or [c for c in rest if len(rest) == 1 or not rules.not_a_rater(c, company)]
    if item is None or len(labels) != 1 or not ratings.items.explicit:
        raise InputError(
            f"The reference {gold.title} is matched to the ratings by item id.",
            "give both an item column, and the reference one column of labels, headed 'gold'.",
        )
    columns = [item.index, labels[0].index]
    label_of: dict[str, str] = {}
    for batch in gold.batches(columns):
        for name, label in zip(*(id_text(batch[str(n)]).to_list() for n in columns), strict=True):
            if label.strip() and fold(label_of.setdefault(name.strip(), label)) != fold(label):
                raise InputError(f"The reference {gold.title} gives item {quote(name)} two labels.")
    by_spelling = {fold(item): label for item, label in label_of.items()}
    if len(by_spelling) < len(label_of):
        by_spelling = {}
    names: dict[str, int] = {}
    items = ratings.items
    codes = np.full(len(items.key), -1)
    for position, name in zip(items.position.tolist(), items.ids(items.position), strict=True):
        if found := label_of.get(name) or by_spelling.get(fold(name)):
            codes[position] = names.setdefault(found, len(names))
    if not names:
        raise InputError(f"No item id of the reference {gold.title} is among the rated items.")
    return Factor(codes, tuple(names))
