"""Candidates in which each row is a rater, and each column an item."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from accord.data.errors import listing
from accord.data.reading import CONTEXT, EMPTY
from accord.data.templates import one_of
from accord.reading.guess import agreement
from accord.reading.guess.candidates import LIKELY, OFFERED, PLAIN, POSSIBLE, Candidate, Standing
from accord.reading.guess.columns import (
    Column,
    in_order,
    names,
    non_rating_content,
    shares_with_the_rest,
)
from accord.reading.guess.headings import CONTEXT_WORDS, kind_of, series
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import (
    DISTINCT,
    ENOUGH_ROWS,
    MANY_ROWS,
    MOST,
    MOST_ACROSS,
    NEARLY_ALL,
    PROSE_WORDS,
    SHARED,
)

_SHAPE = "By its shape and its headings, this table may have a rater in each row."


def proposed(sample: Sample) -> Iterator[Candidate]:
    options, table = sample.options, sample.table
    is_said = options.transpose or bool(options.headings)
    if not is_said and (len(sample.filled) < 2 or sample.people or sample.having("item")):
        return
    rater = None if sample.having("rater") or table.is_array else _names_of_raters(sample)
    implied = {"rater": rater.name} if rater else {}
    if options.headings:
        yield Candidate(sample, PLAIN, {}, implied)
        return
    columns = [c for c in sample.filled if c is not rater]
    standing = PLAIN if is_said else _standing(sample, rater, columns)
    aside = {c: EMPTY for c in sample.free if not (c.filled or c.heading or table.is_array)}
    if standing == OFFERED or (table.is_array and standing < LIKELY):
        return
    blocks, about_raters = ([], {}) if table.is_array else _items_and_the_rest(columns)
    aside |= about_raters
    others = OFFERED if standing == PLAIN else PLAIN
    if not blocks[1:]:
        yield Candidate(sample, standing, {"transpose": True}, implied, aside, _SHAPE, others)
    if not blocks[1:] or (standing < LIKELY and len(blocks[0]) < MANY_ROWS):
        return
    doubt = (
        f"With a rater in each row, {listing(names(blocks[1]), 3)} would be items too, but they "
        f"lack the labels of {listing(names(blocks[0]), 3)}."
    )
    for block in [*blocks[:3], [c for c in columns if c not in aside]]:
        chosen = _options_for_items(block, sample)
        left_out = {c: CONTEXT for c in columns if c not in block} | aside
        yield Candidate(sample, min(standing, LIKELY), chosen, implied, left_out, doubt, others)


def _names_of_raters(sample: Sample) -> Column | None:
    """Returns a column that is headed as raters', or else the first whose values are its own."""
    if headed := [column for column in sample.free if column.kind == "rater"]:
        return headed[0]
    likely = [column for column in sample.filled if not column.is_dated]
    if not likely:
        return None
    first, is_headed = likely[0], bool(sample.columns[-1].heading)
    shared = shares_with_the_rest([*likely[:MOST_ACROSS], *sample.having("ratings")])[first]
    is_own = first.is_unique and (shared < SHARED or first.is_headed_as_ids)
    is_numbered = first.is_row_number and not first.heading and is_headed
    return first if is_numbered or (is_own and (is_headed or not first.numbers)) else None


def _standing(sample: Sample, rater: Column | None, columns: list[Column]) -> Standing:
    said, rest = sample.having("rater"), columns[:MOST_ACROSS]
    if (rater := rater or next(iter(said), None)) and rater.kind in ("item", "thing"):
        return OFFERED
    rows, titles = len(columns[0].cells), [column.heading for column in rest]
    if rater and len(rest) > 1 and len(rater.counts) > DISTINCT * rater.filled:
        are_named = all(kind_of(cell) == "one rater" for cell in rater.cells) and len(rest) >= rows
        is_apart = rater.is_unique or rater.share_in({x for c in rest for x in c.labels}) < SHARED
        is_labelled = any(column.kind == "label" for column in rest)
        if (said or rater.kind == "rater" or are_named) and is_apart and not is_labelled:
            return PLAIN
    if sample.options.layout or len(rest) < ENOUGH_ROWS:
        return OFFERED
    are_things = sum(c.kind == "one thing" for c in rest) > MOST * len(rest)
    are_questions = sum(len(title.split()) > PROSE_WORDS for title in titles) > MOST * len(rest)
    has_names = rater is not None and not rater.numbers and bool(titles[0])
    are_numbered = len(series(titles, numbered=True)) > NEARLY_ALL * len(rest)
    is_wider = len(sample.filled) > max(rows, MANY_ROWS - 1)
    if not (are_things or are_questions or (are_numbered and has_names) or is_wider):
        return POSSIBLE if len(rest) >= MANY_ROWS else OFFERED
    across = agreement.of_neighbours(zip(*(column.keys for column in rest), strict=True))
    down = agreement.of_neighbours(column.keys for column in rest)
    if has_names and len(rest) >= 2 * rows and down.exceeds(across):
        return PLAIN
    agree_down = down.exceeds(across) or (
        not across.is_clear and down.value > max(across.value, 0) + down.error
    )
    if are_things or are_questions or agree_down:
        return LIKELY
    is_much_wider = are_numbered and len(rest) >= 2 * rows
    is_in_doubt = (is_much_wider and not across.exceeds(down)) or (is_wider and down.is_clear)
    return LIKELY if is_in_doubt else POSSIBLE


def _items_and_the_rest(columns: list[Column]) -> tuple[list[list[Column]], dict[Column, str]]:
    """Blocks of columns that share labels, the largest first; and those that describe raters."""
    shared, aside = shares_with_the_rest(columns), dict[Column, str]()
    numbered = {columns[n] for n in series([c.heading for c in columns], numbered=True)}
    for column in (c for c in columns if c.heading and c not in numbered):
        content = None if shared[column] else non_rating_content(column, 0)
        is_context = column.kind in CONTEXT_WORDS or (
            len(numbered) > MOST * len(columns) and not shared[column]
        )
        if reason := "a total" if column.kind == "total" else content or CONTEXT * is_context:
            aside[column] = reason
    blocks: list[tuple[set[str], list[Column]]] = []  # not `linked`, which compares every pair
    for column in (c for c in columns if c not in aside):
        labels = {"a number"} if column.numbers else set(column.labels)
        joined = [block for block in blocks if block[0] & labels]
        members = [member for block in joined for member in block[1]]
        blocks = [block for block in blocks if not block[0] & labels]
        blocks.append((labels.union(*(block[0] for block in joined)), [*members, column]))
    # An item on which all agree may have a label that no other has.
    apart = [block for _, block in blocks if any(len(column.labels) > 1 for column in block)]
    return sorted(map(in_order, apart), key=len, reverse=True), aside


def _options_for_items(items: Sequence[Column], sample: Sample) -> dict[str, Any]:
    first = re.match(r"[^\W\d]*\W*", items[0].heading)
    start = first[0] if first else ""
    is_shared = [c for c in sample.free if c.heading.startswith(start)] == list(items)
    return {"headings": [start + "{item}" if is_shared else one_of("item", names(items))]}
