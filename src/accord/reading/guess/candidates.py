"""One way to read a table: the options that say it, and how well the table bears it out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from accord.data.errors import AccordError
from accord.data.lazy import cached_property
from accord.data.reading import ColumnRole, Reading, Role
from accord.data.scale import values_of
from accord.options.request import Request
from accord.reading.guess.columns import Column, shares_with_the_rest
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import DISTINCT
from accord.reading.stated import reading_of

_CHECKED: tuple[Role, ...] = ("ratings", "item")
CHECKED_TOTAL = "a total that is checked"


class Standing(IntEnum):
    OFFERED = 0  # listed if there is a question anyway
    POSSIBLE = 1  # a rival, if the guess gives agreement at chance
    LIKELY = 2  # near enough for the user to be asked
    PLAIN = 3  # accounts for every column


OFFERED, POSSIBLE, LIKELY, PLAIN = Standing


@dataclass(frozen=True, eq=False)
class Candidate:
    sample: Sample
    standing: Standing
    options: Mapping[str, Any]  # which choose it, when they are added to the user's
    implied: Mapping[str, Any] = field(default_factory=dict)  # guessed alike once those are given
    aside: Mapping[Column, str] = field(default_factory=dict)  # what each holds instead of ratings
    doubt: str = ""  # why it is not plain, or why it is a rival, in the file's own words
    others_at_most: Standing = PLAIN  # lower where this rules out tables of another shape

    @cached_property
    def request(self) -> Request:
        return self.sample.request.given(**{**self.implied, **self.options})

    @cached_property
    def reading(self) -> Reading:
        aside = {column.index: _left_out(column, why) for column, why in self.aside.items()}
        reading = reading_of(self.sample.table, self.request, aside)
        ids = [self.sample.columns[place] for place in reading.places("item")]
        is_counter = len(ids) == 1 and (ids[0].kind == "counter" or not ids[0].heading)
        # A running number is no id by which to match another file.
        return (
            replace(reading, named_items=False) if is_counter and ids[0].is_row_number else reading
        )

    @property
    def fits_cells(self) -> bool:
        """Counts are numbers, a variable's raters share labels, and a long row needs its item."""
        ratings, ids = ([self.sample.columns[n] for n in self.reading.places(r)] for r in _CHECKED)
        if self.reading.kind != "ratings":
            return values_of([key for column in ratings for key in column.counts]) is not None
        if self.reading.headings_name_raters and (name := self.reading.variables[0].name):
            raters = [
                c for c in ratings if self.reading.columns[c.index].variable == name and c.filled
            ]
            return all(share or c.numbers for c, share in shares_with_the_rest(raters).items())
        most = max(column.filled for column in ratings)
        return self.reading.layout != "long" or all(column.filled >= most for column in ids)


def _left_out(column: Column, reason: str) -> ColumnRole:
    if reason == CHECKED_TOTAL:
        return ColumnRole(column.heading, "total")
    has_labels = 1 < len(column.labels) <= DISTINCT * column.filled and not column.is_prose
    return ColumnRole(column.heading, "left out", reason=reason, holds_labels=has_labels)


Generator = Callable[[Sample], Iterable[Candidate]]


def supposing(
    sample: Sample,
    options: Mapping[str, Any],
    propose: Generator,
    at_most: Standing,
    doubt: str = "",
) -> Iterator[Candidate]:
    """What would be proposed if the user had given these options too."""
    try:
        proposed = list(propose(sample.given(**options)))
    except AccordError:
        if at_most == PLAIN:  # such as a step that an engine refuses
            raise
        return
    near = [candidate for candidate in proposed if candidate.standing >= LIKELY]
    for candidate in near:
        standing = min(candidate.standing, at_most)
        if len(near) == 1 and candidate.standing == PLAIN:
            said, implied = options, {**candidate.implied, **candidate.options}
        else:
            said, implied = {**options, **candidate.options}, dict(candidate.implied)
        yield replace(
            candidate,
            standing=standing,
            options=said,
            implied=implied,
            doubt=doubt or candidate.doubt,
            others_at_most=OFFERED if at_most == PLAIN else PLAIN,
        )
