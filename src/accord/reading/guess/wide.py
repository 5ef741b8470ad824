"""Candidates in which each row is an item, and each rater has a column."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any

from accord.data.errors import listing, quote
from accord.data.reading import CONTEXT, EMPTY, REFERENCE
from accord.data.scale import find
from accord.reading.guess import agreement, headings
from accord.reading.guess.candidates import LIKELY, OFFERED, PLAIN, POSSIBLE, Candidate, Standing
from accord.reading.guess.columns import (
    Column,
    in_order,
    linked,
    names,
    non_rating_content,
    shares_with_the_rest,
)
from accord.reading.guess.derived import derived_as
from accord.reading.guess.outsiders import follows, groups_apart, outsiders
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import (
    MANY_ROWS,
    MOST_COMPARED,
    MOST_LEVELS,
    OUTLIER_RATIO,
    SHARED,
)

_REASON_BY_KIND = {
    **dict.fromkeys((*headings.CONTEXT_WORDS, "variable", "frequency", "label"), CONTEXT),
    "total": "a total",
    "summary": "a summary",
    "reference": REFERENCE,
    "item": "ids",
    "id": "ids",
}
_MOST_LEFT_OUT_IN_TURN = 3


def proposed(sample: Sample) -> Iterator[Candidate]:
    options, (implied, columns) = sample.options, sample.by_item
    is_said = options.headings or options.raters_per_variable or sample.having("ratings")
    if is_said or options.raters:
        blank = [c for c in columns if not (c.filled or c.heading or options.raters)]
        yield Candidate(sample, PLAIN, {}, implied, dict.fromkeys(blank, EMPTY))
        return
    aside = plainly_no_ratings(sample, columns)
    dropped = [c for c in columns if find(c.name, options.drop_rater) is not None]
    columns = [column for column in columns if column not in aside and column not in dropped]
    yield from _Proposer(sample, columns, aside, dropped).candidates()


def plainly_no_ratings(sample: Sample, columns: Sequence[Column]) -> dict[Column, str]:
    """Returns the columns that are empty or hold ids, dates or prose, each with what it holds."""
    shared, table, contents = shares_with_the_rest(columns), sample.table, {}
    for column in columns:
        holds_scores = column.kind == "one rater" and bool(column.numbers)
        may_fill_later = not table.complete and (column.heading or not any(table.headings))
        if not column.filled and (not may_fill_later or column.kind in _REASON_BY_KIND):
            contents[column] = _REASON_BY_KIND.get(column.kind or "", EMPTY)
        elif not holds_scores and (content := non_rating_content(column, shared[column])):
            contents[column] = content
    return contents


class _Proposer:
    def __init__(
        self, sample: Sample, columns: list[Column], aside: dict[Column, str], dropped: list[Column]
    ) -> None:
        self.sample, self.columns, self.aside, self.dropped = sample, columns, aside, dropped
        self.filled = [column for column in columns if column.filled]
        self.unseen = [column for column in columns if not column.filled]  # may be filled far down
        self.known = [c for c in columns if find(c.name, sample.request.known_raters) is not None]

    def as_raters(
        self, raters: Sequence[Column], standing: Standing, doubt: str = "", **more: Any
    ) -> Candidate:
        counted = {*raters, *self.unseen, *self.dropped, *self.known}
        others = {
            c: _REASON_BY_KIND.get(c.kind or "", CONTEXT) for c in self.columns if c not in counted
        }
        aside = {c: why for c, why in (others | self.aside).items() if c not in counted}
        options = {"raters": names(in_order(counted)), **more}
        return Candidate(self.sample, standing, options, self.sample.by_item[0], aside, doubt)

    def in_runs(self, run: int, columns: Sequence[Column], doubt: str) -> Candidate:
        others = [column for column in self.sample.by_item[1] if column not in columns]
        options = {"raters_per_variable": run} | ({"ignore": names(others)} if others else {})
        return Candidate(self.sample, LIKELY, options, self.sample.by_item[0], doubt=doubt)

    def candidates(self) -> Iterator[Candidate]:
        if self.sample.table.is_array:
            yield from self._with_doubts(self.columns, _odd_in_an_array(self.columns))
        elif self.sample.request.are_all_known and len(self.known) == len(
            set(self.sample.request.known_raters)
        ):
            yield self.as_raters(self.known, PLAIN)
        elif repeated := list(self._with_repeated_headings()):
            yield from repeated
        else:
            yield from self._by_blocks()

    def _with_repeated_headings(self) -> Iterator[Candidate]:
        headed = [c for c in self.columns if c.heading and c.kind not in _REASON_BY_KIND]
        again = [column for column in headed if column.name != column.heading]
        spanned = headed if again else self.columns
        spread = accumulate(
            (c.heading for c in spanned), lambda left, heading: str(heading or left)
        )
        lengths = {len(list(run)) for _, run in groupby(spread)}
        are_runs = len(lengths) == 1 and 1 < min(lengths) < len(spanned) and spanned[0].heading
        if self.sample.options.unnamed_raters or not (again or are_runs):
            return
        doubt = f"Several columns are headed {quote((again or spanned)[0].heading)}."
        if are_runs:
            yield self.in_runs(min(lengths), spanned, doubt)
        if again:
            yield self.as_raters(spanned, LIKELY, doubt, unnamed_raters=True)
        yield self.as_raters(spanned, LIKELY, doubt)
        first = [c for c in headed if c not in again and c.heading in (r.heading for r in again)]
        yield from (self.as_raters(raters, LIKELY) for raters in (first, again) if raters[1:])

    def _by_blocks(self) -> Iterator[Candidate]:
        """The raters are the best block of columns that share their labels."""
        plain = [
            c
            for c in self.filled
            if c.kind not in _REASON_BY_KIND or c.heading.upper() == "ID" or c in self.known
        ]
        if len(plain) + len(self.unseen) < 2:
            plain = [column for column in self.filled if column in plain or column.kind == "label"]
        series = {plain[n] for n in headings.rater_series([c.heading for c in plain])}
        blocks = [block for block in _blocks(plain, series) if block[1:]]
        if not blocks and plain and self.unseen:
            blocks = [plain]
        if not blocks:
            if self.filled[1:]:
                yield self.as_raters(plain if plain[1:] else self.filled, OFFERED)
            return
        people = set(self.sample.people)
        blocks.sort(key=lambda alike: (bool(people & set(alike)), len(alike)), reverse=True)
        rated = series if people else series.union(*blocks[1:])  # whatever arithmetic they fit
        raters = self._without_derived(_with_partial_users(blocks, plain), rated)
        rest = [c for c in self.filled if c not in raters and c not in self.aside]
        rivals = [
            block
            for block in ([c for c in alike if c in rest] for alike in blocks[1:])
            if block[1:] and _may_be_ratings(block, raters, are_named=bool(people & set(raters)))
        ]
        groups = [] if people else groups_apart(raters)
        if rivals or groups:
            yield from self._with_groups([*(groups or [raters])[:1], *rivals, *groups[1:]])
        doubts = outsiders(raters, series) | {
            c: "follows their ratings"
            for c in rest
            if c.kind != "reference" and follows(c, raters, c in plain)
        }
        doubts = {column: why for column, why in doubts.items() if column not in self.known}
        if doubts or not (rivals or groups):
            yield from self._with_doubts(raters, doubts)
        if 1 < len(series) < len(raters):
            yield self.as_raters(list(series), POSSIBLE)

    def _without_derived(self, raters: list[Column], rated: set[Column]) -> list[Column]:
        # In a large panel, a total or a mean stands at an end, or does not share the labels.
        inner = rated.union(raters[MOST_COMPARED // 2 : -MOST_COMPARED // 2], self.known)
        for column in self.filled:
            if column not in inner and (reason := derived_as(column, raters)):
                self.aside[column] = reason
                raters = [rater for rater in raters if rater is not column]
        return raters

    def _with_groups(self, groups: list[list[Column]]) -> Iterator[Candidate]:
        doubt = (
            "These groups of columns could each hold the ratings of another question: "
            f"{'; '.join(listing(names(group), 3) for group in groups[:4])}."
        )
        everyone = in_order(c for group in groups for c in group)
        run = math.gcd(*map(len, groups))
        if run > 1 and all(group[-1].index - group[0].index < len(group) for group in groups):
            yield self.in_runs(run, everyone, doubt)
        if all(group[0].is_like(groups[0][0]) for group in groups):
            yield self.as_raters(everyone, LIKELY, doubt)
        yield from (self.as_raters(group, LIKELY, doubt) for group in groups)

    def _with_doubts(self, raters: list[Column], doubts: dict[Column, str]) -> Iterator[Candidate]:
        """Yields first the candidate that keeps every column that may be a rater."""
        if not doubts:
            yield self.as_raters(raters, PLAIN)
            return
        others, (odd, why) = [c for c in raters if c not in doubts], next(iter(doubts.items()))
        doubt = (
            f"Column {quote(odd.name)} ({listing(odd.labels, 3)}) stands beside "
            f"{listing(names(others), 4)}, and {why}."
        )
        everyone = [*others, *doubts]
        yield self.as_raters(everyone, LIKELY, doubt)
        yield self.as_raters(others, LIKELY)
        if len(doubts) > 1:
            yield self.as_raters(list(doubts), OFFERED)
        elif self.sample.request.design.reference is None:
            yield self.as_raters(others, OFFERED, reference=odd.name)
        in_turn = list(doubts) if len(everyone) > _MOST_LEFT_OUT_IN_TURN else everyone
        for column in in_turn[:_MOST_LEFT_OUT_IN_TURN]:
            if not (column in self.sample.people and column in others):
                yield self.as_raters([c for c in everyone if c is not column], OFFERED)


def _odd_in_an_array(columns: Sequence[Column]) -> dict[Column, str]:
    """Every column is a rater, unless it has many values that the others do not use."""
    shared, sizes = shares_with_the_rest(columns), sorted(len(c.labels) for c in columns)
    many = max(MOST_LEVELS, 2 * sizes[(len(sizes) - 1) // 2]) if sizes else 0
    odd = [c for c in columns if shared[c] < SHARED and len(c.labels) > many]
    return dict.fromkeys(odd, "has many values that they lack")


def _blocks(columns: list[Column], series: set[Column]) -> list[list[Column]]:
    """The columns in groups that share their labels, or that are named alike."""
    if len(columns) > MOST_COMPARED:
        shared, usual = shares_with_the_rest(columns), columns[len(columns) // 2]
        return [
            [c for c in columns if c in series or shared[c] >= SHARED or c.measures_like(usual)]
        ]

    def are_linked(first: Column, second: Column) -> bool:
        if first.heading and {first, second} <= series:
            return True
        has_little_evidence = len(columns) == 2 or min(first.filled, second.filled) < MANY_ROWS
        return first.is_like(second) or (has_little_evidence and first.share_in(second.labels) > 0)

    return linked(columns, are_linked)


def _with_partial_users(blocks: list[list[Column]], columns: list[Column]) -> list[Column]:
    """A column that uses only some of the first block's labels may be a rater all the same."""
    pool, alone = {x for c in blocks[0] for x in c.labels}, set(columns).difference(*blocks)
    partial = {column for column in alone if column.share_in(pool) > 1 - OUTLIER_RATIO}
    return in_order({*blocks[0], *partial})


def _may_be_ratings(block: list[Column], raters: list[Column], are_named: bool) -> bool:
    """A second block is context, such as two traits, only beside raters who are plainly so."""
    usual, in_block = agreement.among(raters), agreement.among(block)
    return (
        in_block.is_clear if are_named else not (usual.is_clear and in_block.is_apart_from(usual))
    )
