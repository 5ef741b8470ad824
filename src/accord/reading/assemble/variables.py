"""Which rows and columns belong to each variable and occasion, and what their cells stand for."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from accord.data import progress
from accord.data.codebook import entry_for
from accord.data.errors import OptionError
from accord.data.items import Factor
from accord.data.matrices import Array
from accord.data.messages import option
from accord.data.reading import BLANK_LABEL, Reading, Role, Variable
from accord.data.receipt import Note
from accord.data.scale import OCCURRENCE_MARKS, find, fold, number_of, values_of
from accord.data.study import matching
from accord.data.weights import ORDERED_KINDS, ORDERED_WEIGHTS
from accord.reading.assemble.cells import Cells
from accord.reading.assemble.gaps import means_missing
from accord.reading.assemble.ratings import Coded
from accord.reading.assemble.scan import Scan, spellings_joined, value_labels
from accord.reading.formats.table import EMPTY_SET, SET_MARK, Levels, Table

_TICKS = frozenset({"x", "1", "y", "yes", "true", "+", "\u2713", "\u2714", "\u221a"})
_BLANK_COUNTS = ("", "-", "\u2013")
_SHARE_OF_TICKS = 0.8


def by_variable_and_occasion(
    coded: Coded, scan: Scan, table: Table, reading: Reading
) -> Iterator[tuple[str, str, Coded]]:
    """Yield each variable and occasion, with its rows and columns."""
    columns_of: dict[str, dict[str, list[int]]] = {}
    for number, column in enumerate(reading.rating_columns):
        columns_of.setdefault(column.variable, {}).setdefault(column.occasion, []).append(number)
    skipped = _skipped_rows(coded, reading) if reading.blank_is_unticked else []
    variables = progress.each("Sorting the ratings by variable", reading.variables)
    turn = {occasion: number for number, occasion in enumerate(reading.occasions)}
    parts = (
        (variable, headed)
        for variable in variables
        for headed in sorted(columns_of[variable.name], key=lambda name: turn.get(name, 0))
    )
    for variable, headed in parts:
        numbers = columns_of[variable.name][headed]
        columns = _with_levels(replace(coded.of_columns(numbers), variable=variable), table)
        if reading.empty_list_is_gap:
            columns = _with_empty_lists_as_gaps(columns)
        for name, rows in _split(columns, scan, "variable", reading):
            name = ": ".join(filter(None, [name, variable.name]))
            if reading.codebook:
                heading = name or table.name(rows.table_columns[0])
                scale = on_its_own_scale(variable, reading, heading)
                rows = replace(rows, variable=scale, receipt=replace(rows.receipt, variable=scale))
            if variable.numbers == "as typed":
                rows = _with_blanks_as_typed(rows)
            elif reading.blank_is_unticked and variable.numbers == "occurrences":
                rows = _with_blanks_as_zeros(rows)
            elif reading.blank_is_unticked:
                gaps = [] if "variable" in scan.names else [skipped[n] for n in numbers]
                rows = _with_blanks_as_answers(rows, gaps)
            for occasion, part in _split(rows, scan, "occasion", reading):
                part = _without_reference_rater(part, reading)
                if len(part.cells.numbers) and (name or occasion or headed):
                    part = replace(part, cells=part.cells.without_unused_numbers())
                yield name, occasion or headed, part


def on_its_own_scale(variable: Variable, reading: Reading, heading: str) -> Variable:
    """Return the variable as the codebook describes it. One with no name goes by its heading."""
    if (entry := entry_for(variable.name or heading, reading.codebook)) is None:
        return variable
    variable = replace(
        variable,
        categories=entry.categories or variable.categories,
        missing=variable.missing + entry.missing,
        weights=entry.weights,
    )
    if entry.scale in ORDERED_KINDS or entry.weights in ORDERED_WEIGHTS:
        variable = replace(variable, multi_label=None)
    are_all_scores = variable.numbers == "measurements" and variable.scale is None
    if entry.scale:
        variable = variable.on_scale(entry.scale)
    if are_all_scores:  # since only the ICC was asked for
        return replace(variable, numbers="measurements")
    if entry.weights is None:
        return variable
    return replace(variable, numbers="values" if entry.weights in ORDERED_WEIGHTS else "codes")


def _without_reference_rater(coded: Coded, reading: Reading) -> Coded:
    """Return the rows with the reference rater's labels as the items' reference."""
    if reading.reference_rater is None:
        return coded
    raters = [reading.columns[place].rater or "" for place in coded.table_columns]
    rater = find(reading.reference_rater, coded.rater.names if coded.rater else raters)
    if rater is None:
        return coded
    if coded.rater is None:
        codes = coded.cells.columns[rater]
        coded = coded.of_columns([n for n in range(len(raters)) if n != rater])
    elif reading.headings_name_items:
        raise OptionError(f"{option('reference')} cannot name a rater who has a row.")
    else:  # the label goes to all the rows of its item
        assert coded.item_hash is not None
        distinct, item = np.unique(coded.item_hash, return_inverse=True)
        by_item, is_given = np.full(len(distinct), -1), coded.rater.codes == rater
        by_item[item[is_given]] = coded.cells.columns[0][is_given]
        codes = by_item[item]
    used, codes = np.unique(codes, return_inverse=True)
    texts = tuple("" if code < 0 else coded.cells.text(code) for code in used.tolist())
    return replace(coded, items=replace(coded.items, reference=Factor(codes, texts)))


def _split(coded: Coded, scan: Scan, role: Role, reading: Reading) -> Iterator[tuple[str, Coded]]:
    if role not in scan.names:
        yield "", coded
        return
    factor = spellings_joined(scan.names[role])
    codes = factor.codes if coded.rows is None else factor.codes[coded.rows]
    coded.refuse_blanks(codes < 0, role)
    order = np.argsort(codes, kind="stable")
    ends = np.searchsorted(codes[order], np.arange(len(factor.names) + 1))
    if role == "variable":
        names: Sequence[str] = matching(factor.names, reading.chosen_variables)
    elif numbers := values_of(factor.names):
        names = [factor.names[code] for code in np.argsort(numbers)]
    else:
        names = reading.occasions or factor.names
    code_of = {name: code for code, name in enumerate(factor.names)}
    for name in names:
        if len(rows := order[ends[code_of[name]] : ends[code_of[name] + 1]]):
            yield name, coded.take(rows)


def _with_levels(coded: Coded, table: Table) -> Coded:
    """Apply the labels that a source declares: an ordered categorical's, or SPSS's and Stata's."""
    cells, by_column = coded.cells, [value_labels(table, place) for place in coded.table_columns]
    if not any(by_column):
        return replace(coded, levels=shared_levels(table, coded.table_columns))
    pairs = {(fold(name), code) for labels in by_column for code, name in labels.items()}
    are_distinct = all(len(set(labels.values())) == len(labels) for labels in by_column)
    if are_distinct and len(dict(pairs)) < len(pairs):
        # One label has two codes, so the columns were coded apart, and only the labels match.
        apart = [[labels.get(text, text) for text in cells.spellings] for labels in by_column]
        return replace(coded, cells=cells.respelled(apart))
    # The code is the value, and a label on one rater's column serves the others too.
    joint = {code: name for labels in reversed(by_column) for code, name in labels.items()}
    codes = sorted(joint, key=float)
    levels = Levels(tuple(joint[code] for code in codes), tuple(map(float, codes)))
    cells = cells.respelled([[joint.get(text, text) for text in cells.spellings]] * len(by_column))
    reference = coded.items.reference
    names = reference and Factor(reference.codes, tuple(joint.get(n, n) for n in reference.names))
    return replace(coded, cells=cells, levels=levels, items=replace(coded.items, reference=names))


def shared_levels(table: Table, places: Sequence[int]) -> Levels | None:
    """The order that the columns give, if one of them holds all the others' in it."""
    orders = [table.levels[place] for place in places if place in table.levels]
    fullest = max(orders, key=lambda order: len(order.names), default=None)
    for order in orders:
        if fullest and order.names != tuple(name for name in fullest.names if name in order.names):
            return None
    return fullest


def are_ticks(counts: Mapping[str, int]) -> bool:
    """Whether these labels are one mark, or the usual ticks and a few slips."""
    ticks = sum(count for label, count in counts.items() if label in _TICKS)
    is_answered = any(
        OCCURRENCE_MARKS.get(label) == 0 or number_of(label) not in (None, 1) for label in counts
    )
    return len(counts) == 1 or (ticks > _SHARE_OF_TICKS * sum(counts.values()) and not is_answered)


def _labels_in(cells: Cells, columns: Sequence[Array]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text, total in zip(cells.spellings, cells.totals(np.concatenate(columns)), strict=True):
        if total and not means_missing(label := fold(text)):
            counts[label] += int(total)
    return counts


def _skipped_rows(coded: Coded, reading: Reading) -> list[Array]:
    """For each column, the rows in which its rater also left blank all that needs an answer."""
    cells, raters = coded.cells, [column.rater for column in reading.rating_columns]
    answered: dict[str | None, Array] = {}
    for rater, column in zip(raters, cells.columns, strict=True):
        if (labels := _labels_in(cells, [column])) and not are_ticks(labels):
            answered[rater] = answered.get(rater, False) | (column != 0)
    nowhere = np.zeros(len(coded), dtype=bool)
    return [~answered[rater] if rater in answered else nowhere for rater in raters]


def _with_blanks_as_answers(coded: Coded, skipped: Sequence[Array]) -> Coded:
    """Make a blank among ticks an answer. `skipped` has any rows, by column, that stay gaps."""
    cells = coded.cells
    labels = _labels_in(cells, cells.columns)
    if len(cells.numbers) or (labels and not are_ticks(labels)):
        return coded
    tick = max(labels, key=labels.__getitem__, default="")
    ticks = {text for text in cells.spellings if fold(text) in _TICKS}
    texts = [tick if text in ticks else text.strip() or EMPTY_SET for text in cells.spellings]
    cells = cells.respelled([texts] * len(cells.columns))
    for codes, is_gap in zip(cells.columns, skipped, strict=False):
        codes[is_gap] = 0
    return replace(coded, cells=cells)


def _with_empty_lists_as_gaps(coded: Coded) -> Coded:
    cells = coded.cells
    if SET_MARK not in cells.spellings:
        return coded
    empty = cells.spellings.index(SET_MARK)
    columns = [np.where(column == empty, 0, column) for column in cells.columns]
    return replace(coded, cells=cells._replace(codes=columns))


def _with_blanks_as_zeros(coded: Coded) -> Coded:
    """Make a blank count 0, unless a second observer's column is empty for the whole session.

    A session with no entry at all had a second observer if every other session had one.
    """
    cells, group, receipt = coded.cells, coded.items.group, coded.receipt
    session = np.zeros(len(coded), dtype=int) if group is None else group.combinations()[0]
    spellings = list(cells.spellings)
    if "0" not in spellings:
        spellings.append("0")
    is_blank = np.array([fold(text) in _BLANK_COUNTS for text in cells.spellings])
    has_entry = [np.isin(session, session[column != 0]) for column in cells.columns]
    is_empty = ~np.any(has_entry, 0)
    columns = []
    for number, column in enumerate(cells.columns):
        is_zero = is_blank[column]
        if number and group is not None and not (has_entry[number] | is_empty).all():
            is_zero = is_zero & has_entry[number]
            if is_empty.any():
                message = (
                    f"Sessions with no entry at all ({len(np.unique(session[is_empty])):,}) were "
                    "taken to have had no second observer."
                )
                advice = "If one did, type a 0 in that observer's column."
                receipt = receipt.noting(Note("empty-sessions", message, advice, method=message))
        columns.append(np.where(is_zero, spellings.index("0"), column.astype(int)))
    return replace(coded, cells=Cells(columns, spellings), receipt=receipt)


def _with_blanks_as_typed(coded: Coded) -> Coded:
    """Make a blank a label, except in a row with no id, which is an empty one."""
    cells = coded.cells
    texts = [text if text.strip() else BLANK_LABEL for text in cells.spellings]
    typed = cells.respelled([texts] * len(cells.columns))
    if coded.item_hash is not None:
        for codes, as_read in zip(typed.columns, cells.columns, strict=True):
            codes[(coded.item_hash == 0) & (as_read == 0)] = 0
    return replace(coded, cells=typed)
