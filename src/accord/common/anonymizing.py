"""Neutral names, given before anything is computed, so that no result can hold a real one."""

from dataclasses import replace
from functools import partial
from hashlib import blake2b

import numpy as np

from accord.data.errors import InputError
from accord.data.items import Factor, Items
from accord.data.matrices import Array
from accord.data.preferences import Comparisons
from accord.data.ratings import Ratings
from accord.data.reading import ROLE_OF_OPTION
from accord.data.receipt import CallersTypes, Note, Receipt
from accord.data.scale import fold
from accord.data.study import Part, Study
from accord.data.text import join_list
from accord.options.values import Options

WITHHELD = "(withheld)"
LISTS_OF_NAMES = ("fill_down", "unnest", "stack", "split", "where", "headings", "ignore")
_FILTERED = "Only the rows that passed a filter were counted."
_SOME_ROWS = Note("filtered", _FILTERED, method=_FILTERED)
_NOTES_WITH_NAMES = ("never-differs", "reference-unused", "sheets-left-out", "idle-raters", "sides")
# The order of fewer known ids could be found by trial, and a record holds no more.
_CHECKSUMMED_ITEMS = range(12, 250_001)
_LABEL_ROLES = ("ratings", "reference")


def numbered(word: str, count: int) -> tuple[str, ...]:
    return tuple(f"{word} {number + 1}" for number in range(count))


def anonymized_receipt(
    receipt: Receipt, options: Options, raters: tuple[str, ...] | None
) -> tuple[Receipt, Options]:
    """Returns the receipt and the options without real names. `raters` are the neutral ones."""
    names = numbered("column", len(receipt.columns))
    columns = tuple(zip(names, (role for _, role in receipt.columns), strict=True))
    column_of = {role: name for name, role in columns}
    column_of["ratings"] = column_of.get("label", WITHHELD)
    hidden: dict[str, object] = {
        keyword: column_of.get(ROLE_OF_OPTION.get(keyword, ""), WITHHELD)
        for keyword in (*ROLE_OF_OPTION, "sheet", "question", "ranked")
        if options[keyword] is not None
    } | {keyword: (WITHHELD,) for keyword in LISTS_OF_NAMES if options[keyword]}
    if options.reading.pair:
        hidden["pair"] = numbered("side", 2)
    if receipt.plan and receipt.plan.nested_groups:
        hidden["by"] = join_list(numbered("grouping", len(receipt.plan.nested_groups)))
    neutral_receipt = replace(
        receipt,
        sources=numbered("file", len(receipt.sources)),
        sheet=receipt.sheet and "sheet 1",
        question=receipt.question and "question 1",
        columns=columns,
        plan=receipt.plan and receipt.plan.without_names(),
        notes=tuple(
            _SOME_ROWS if note.code == "filtered" else note
            for note in receipt.notes
            if note.code not in _NOTES_WITH_NAMES
        ),
        variable=replace(receipt.variable, name=""),
        types=CallersTypes(
            tuple((role, kind) for role, kind in receipt.types.by_role if role in _LABEL_ROLES)
        ),
    )
    neutral_options = options.updated(
        raters=options.reading.raters
        and (raters or numbered("rater", len(options.reading.raters))),
        drop_rater=numbered("dropped rater", len(options.reading.drop_rater)),
        variables=options.reading.variables and ("variable 1",),
        codebook=None,
        define=(),
        **hidden,
    )
    return neutral_receipt, neutral_options


def _checksum(items: Items) -> str:
    """Returns what shows that a corrected file kept its order. It is too short to yield an id."""
    if not items.explicit or items.examples or len(items.key) not in _CHECKSUMMED_ITEMS:
        return ""
    ids = (fold(name).lstrip("0") for name in items.ids(np.arange(len(items.key))))
    return blake2b("\0".join(ids).encode(errors="replace"), digest_size=2).hexdigest()


def _neutral_comparisons(ratings: Ratings, raters: tuple[str, ...]) -> Comparisons | None:
    """`raters` are the new names of the ratings' raters."""
    if (comparisons := ratings.items.comparisons) is None:
        return None
    renamed = dict(zip(ratings.raters or (), raters, strict=True))
    return comparisons._replace(
        things=numbered("thing", len(comparisons.things)),
        raters=tuple(renamed.get(name, "") for name in comparisons.raters),
    )


def anonymized(ratings: Ratings, options: Options) -> tuple[Ratings, Options]:
    """Returns one variable's ratings and the options, with numbers in the place of names."""

    def neutral(factor: Factor | None, word: str) -> Factor | None:
        if factor is None:
            return None
        inner = neutral(factor.inner, f"sub{word}")
        return Factor(factor.codes, numbered(word, len(factor.names)), inner)

    raters = ratings.raters and numbered("rater", len(ratings.raters))
    receipt, options = anonymized_receipt(ratings.receipt, options, raters)
    receipt = replace(receipt, item_order=_checksum(ratings.items) or receipt.item_order)
    items = replace(
        ratings.items,
        ids=lambda positions: [f"item {position + 1}" for position in positions.tolist()],
        explicit=False,
        cluster=neutral(ratings.items.cluster, "cluster"),
        group=neutral(ratings.items.group, "group"),
        comparisons=_neutral_comparisons(ratings, raters or ()),
    )
    return replace(ratings, raters=raters, items=items, receipt=receipt), options


def anonymized_study(study: Study, options: Options) -> tuple[Study, Options]:
    """Returns the study with neutral names, each the same in all variables and occasions."""
    raters = dict(zip(study.raters, numbered("rater", len(study.raters)), strict=True))
    variables = dict(zip(study.variables, numbered("variable", len(study.variables)), strict=True))
    occasions = dict(zip(study.occasions, numbered("occasion", len(study.occasions)), strict=True))
    parts = []
    for (variable, occasion, real), numbers in zip(study.parts, study.item_numbers(), strict=True):
        ratings, neutral_options = anonymized(real, options)
        items = ratings.items
        if items.identity is not None:
            items = replace(items, identity=numbers, ids=partial(_item_names, numbers))
        names = real.raters and tuple(map(raters.__getitem__, real.raters))
        items = replace(items, comparisons=_neutral_comparisons(real, names or ()))
        ratings = replace(ratings, items=items, raters=names)
        parts.append(Part(variables.get(variable, ""), occasions.get(occasion, ""), ratings))
    refused = {variables[name]: InputError("It cannot be analysed.") for name in study.refused}
    chosen = options.reading.variables and (tuple(variables.values()) or ("variable 1",))
    neutral_study = Study(study.plan.without_names(), tuple(parts), refused)
    return neutral_study, neutral_options.updated(variables=chosen)


def anonymized_if_asked(study: Study, options: Options) -> tuple[Study, Options]:
    return anonymized_study(study, options) if options.report.anonymize else (study, options)


def _item_names(numbers: Array, positions: Array) -> list[str]:
    return [f"item {number}" for number in numbers[positions].tolist()]
