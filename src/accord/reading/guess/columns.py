"""What the sampled cells of a column show: its labels, and whether they are ids, dates or prose."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from statistics import median

from accord.data.lazy import cached_property
from accord.data.reading import Variable
from accord.data.scale import GROUPED_NUMBER, fold, number_of
from accord.reading.assemble.gaps import means_missing
from accord.reading.assemble.labels import TRUTH_VALUES, in_seconds, without_unit
from accord.reading.formats.table import NESTED, SET_MARK
from accord.reading.guess.headings import NAMES_AN_ITEM, kind_of
from accord.reading.guess.thresholds import (
    A_FEW,
    DISTINCT,
    MANY_ROWS,
    MOST,
    MOST_LEVELS,
    NEARLY_ALL,
    PROSE_WORDS,
    SHARED,
)

_LONGEST_DATE = 60  # characters; bounds the time that the pattern below takes
_MOST_VARIETY_RATIO = 3  # one rater of measurements uses at most this many times another's values
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{{4}}|"
    rf"\d\d?[ .-]+{_MONTH}[ ,-]+\d{{2,4}}|(\w+,? )?{_MONTH} \d\d?(\D.*)?\d{{4}})([ t].*)?|"
    r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?"
)


@lru_cache(maxsize=1024)
def _key(text: str) -> str:
    """One text for all spellings of a label or an id; blank for a gap."""
    key = text if text.isdecimal() and text.isascii() else fold(without_unit(text))
    if key.isdecimal():
        return key.lstrip("0") or "0"
    if number_of(key) is None and (grouped := GROUPED_NUMBER.fullmatch(key)):
        return fold(key.replace(grouped["mark"], ""))
    return "" if means_missing(key) else TRUTH_VALUES.get(key, key)


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    name: str
    heading: str
    cells: Sequence[str]
    variable: Variable

    @cached_property
    def kind(self) -> str | None:
        """What its heading suggests that it holds, such as "rater" or "total"."""
        if self.heading and kind_of(self.heading.rpartition(".")[2]) == "rater":  # or votes.worker
            return None if self.is_prose else "rater"  # a chat's "user" holds what was said
        return kind_of(self.heading) if self.heading else None

    @property
    def is_headed_as_ids(self) -> bool:
        return self.kind in NAMES_AN_ITEM

    @cached_property
    def spellings(self) -> Counter[str]:
        return Counter(self.cells)

    @cached_property
    def _key_of(self) -> dict[str, str]:
        gaps = set(map(_key, self.variable.missing))
        keys = {text: "" if (key := _key(text)) in gaps else key for text in self.spellings}
        if self.variable.numbers == "occurrences":
            return {text: in_seconds(key) for text, key in keys.items()}
        return keys

    @cached_property
    def keys(self) -> list[str]:
        return list(map(self._key_of.__getitem__, self.cells))

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each key occurs, in order of appearance."""
        counts: dict[str, int] = {}
        for key, count in zip(self._key_of.values(), self.spellings.values(), strict=True):
            counts[key] = counts.get(key, 0) + count
        counts.pop("", None)
        return Counter(counts)

    @cached_property
    def repeats_with(self) -> dict[tuple["Column", ...], int]:
        """The cache of `repeats`."""
        return {}

    @cached_property
    def agreement_with(self) -> dict["Column", tuple[float, float]]:
        """The cache of `agreement.between`."""
        return {}

    @cached_property
    def has_lists(self) -> bool:
        return any(text.endswith(SET_MARK) for text in self.spellings)

    @cached_property
    def labels(self) -> Counter[str]:
        """`counts`, but with the members of a set counted one by one."""
        separator = SET_MARK if self.has_lists else self.variable.multi_label
        if separator is None:
            return self.counts
        return Counter(
            filter(None, (_key(x) for text in self.cells for x in text.split(separator)))
        )

    @cached_property
    def filled(self) -> int:
        return self.counts.total()

    @property
    def is_unique(self) -> bool:
        return len(self.labels) > NEARLY_ALL * self.labels.total()

    @cached_property
    def numbers(self) -> list[float]:
        """Its distinct numbers in order of appearance; none unless nearly all cells are numbers."""
        values, others = [], 0
        for key, count in self.counts.items():
            if (value := number_of(key)) is not None:
                values.append(value)
            elif (others := others + count) > (1 - NEARLY_ALL) * self.filled:
                return []
        return values

    @property
    def is_whole(self) -> bool:
        return bool(self.numbers) and all(value >= 0 and value % 1 == 0 for value in self.numbers)

    @property
    def has_varied_numbers(self) -> bool:
        """Whether they are too many to be the levels of a scale."""
        return len(self.numbers) > max(MANY_ROWS, min(MOST_LEVELS, DISTINCT * self.filled))

    @property
    def is_row_number(self) -> bool:
        """Whether it holds 1, 2, 3, … or the like, once each, in any order."""
        steps = {later - earlier for earlier, later in pairwise(sorted(self.numbers))}
        return steps == {1} and len(self.numbers) == self.filled

    @cached_property
    def is_dated(self) -> bool:
        some = list(self.counts)[: 2 * MOST_LEVELS]
        return sum(bool(_DATE.fullmatch(key[:_LONGEST_DATE])) for key in some) > NEARLY_ALL * len(
            some
        )

    @cached_property
    def words(self) -> float:
        """In a label, on average."""
        return sum(label.count(" ") + 1 for label in self.labels) / max(len(self.labels), 1)

    @property
    def is_prose(self) -> bool:
        return self.words >= PROSE_WORDS

    def share_in(self, labels: Iterable[str]) -> float:
        """The share of its cells that hold one of these labels."""
        return sum(self.labels[label] for label in self.labels.keys() & labels) / (
            self.labels.total() or 1
        )

    def measures_like(self, other: "Column") -> bool:
        """Whether both hold mostly different numbers, of about one size."""
        if not self.numbers or not other.numbers:
            return False
        few, many = sorted((self.numbers, other.numbers), key=len)
        are_varied = len(few) > min(MOST_LEVELS, DISTINCT * min(self.filled, other.filled))
        lows, highs = (min(few), min(many)), (max(few), max(many))
        overlap = max(lows) <= max(median(few), median(many)) and min(highs) >= max(lows)
        return are_varied and len(many) <= _MOST_VARIETY_RATIO * len(few) and overlap

    def is_like(self, other: "Column") -> bool:
        """Whether the two could be raters who use one scale."""
        declared = set(map(_key, self.variable.categories or ()))
        return (
            min(self.share_in(other.labels), other.share_in(self.labels)) >= SHARED
            or min(self.share_in(declared), other.share_in(declared)) >= SHARED
            or self.measures_like(other)
        )


def names(columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns]


def in_order(columns: Iterable[Column]) -> list[Column]:
    return sorted(columns, key=lambda column: column.index)


def shares_with_the_rest(columns: Sequence[Column]) -> dict[Column, float]:
    """For each column, the share of its cells whose label stands in another column too."""
    holders = Counter(label for column in columns for label in column.labels)
    common = {label for label, count in holders.items() if count > 1}
    return {column: column.share_in(common) for column in columns}


def non_rating_content(column: Column, shared: float) -> str | None:
    """What a column holds instead of ratings, where its cells leave no doubt."""
    if next(iter(column.counts), "").startswith(NESTED):
        return "nested data"
    if column.is_row_number and column.filled > MOST_LEVELS and shared < SHARED:
        return "ids"
    if shared > A_FEW or column.numbers or column.has_lists or not column.filled:
        return None
    if column.is_dated:
        return "dates"
    is_prose = column.is_prose and column.kind != "one rater"
    if column.is_unique and (is_prose or column.filled >= MANY_ROWS):
        return "free text" if column.words >= 2 else "ids"
    return "free text" if is_prose and column.filled < MOST * len(column.cells) else None


def counts_rows(column: Column, rater: Column) -> bool:
    """Whether it is each rater's running number, which is the same item only by chance."""
    first = rater.keys[0]
    numbers = [
        key for key, who in zip(column.keys, rater.keys, strict=True) if who == first and key
    ]
    of_first_rater = replace(column, cells=numbers)
    return of_first_rater.is_row_number and of_first_rater.numbers == sorted(of_first_rater.numbers)


def linked(
    columns: Sequence[Column], are_linked: Callable[[Column, Column], bool]
) -> list[list[Column]]:
    """The connected components of the columns, where `are_linked` gives the edges."""
    groups: list[set[Column]] = []
    for column in columns:
        joined = [group for group in groups if any(are_linked(column, other) for other in group)]
        groups = [*(group for group in groups if group not in joined), {column}.union(*joined)]
    return [[column for column in columns if column in group] for group in groups]


def repeats(*columns: Column) -> int:
    """The pairs of rows that are equal in all of these columns, and filled in the first."""
    first, *others = columns
    if not others:
        return _pairs_among(first.counts.values())
    if (key := tuple(others)) not in first.repeats_with:
        rows = Counter(zip(*(column.keys for column in columns), strict=True))
        first.repeats_with[key] = _pairs_among(count for row, count in rows.items() if row[0])
    return first.repeats_with[key]


def _pairs_among(counts: Iterable[int]) -> int:
    return sum(count * (count - 1) // 2 for count in counts)


def is_constant(column: Column, groups: Sequence[Column]) -> bool:
    """Whether rows of one group never differ in it, blanks apart."""
    known: dict[tuple[str, ...], str] = {}
    for key, group in zip(
        column.keys, zip(*(part.keys for part in groups), strict=True), strict=False
    ):
        if key and known.setdefault(group, key) != key:
            return False
    return 0 < len(known) < column.filled


def key_evidence(key: Sequence[Column], added: Column) -> float:
    """The evidence that `added` completes a key: how many repeats chance would have left.

    It is 0 unless nearly all of the key's repeated rows differ in `added`.
    """
    before = repeats(*key)
    if not before or added.filled < max(2, NEARLY_ALL * key[0].filled):
        return 0
    expected = before * repeats(added) / _pairs_among([added.filled])
    # With too few combinations of values, many rows must repeat, so there is no need to count.
    combinations = math.prod(len(column.counts) + 1 for column in (*key, added))
    rows = key[0].filled
    if rows * (rows / combinations - 1) / 2 > A_FEW * expected:
        return 0
    return expected if repeats(*key, added) <= A_FEW * expected else 0
