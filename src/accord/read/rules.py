"""The rules that tell columns of ratings from other columns, for files and frames alike.

Each sees a heading and a sample of cells. Where they leave a doubt, the input is refused.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from accord.model.errors import AmbiguityError, Question, listing, quote
from accord.model.lazy import cached_property
from accord.model.matrices import Array
from accord.model.scale import fold, number_of
from accord.read.gaps import means_missing
from accord.read.headings import NAMES_AN_ITEM, kind_of, rater_number
from accord.read.labels import SET_MARK

SAMPLE_ROWS = 1000

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{{4}}|"
    rf"\d\d?[ .-]+{_MONTH}[ ,-]+\d{{2,4}}|(\w+,? )?{_MONTH} \d\d?(\D.*)?\d{{4}})([ t].*)?|"
    r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?"
)
_BY_HEADING = {
    "total": "a total",
    "summary": "a summary",
    "verdict": "a consensus or reference",
    "remark": "notes or context",
    "context": "notes or context",
    "item": "ids",
    "id": "ids",
}


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    heading: str
    cells: Sequence[str]
    derived: str | None = None  # its kind, where its values show it

    @property
    def kind(self) -> str | None:
        return self.derived or kind_of(self.heading)

    @cached_property
    def labels(self) -> Counter[str]:
        """The filled cells, by their folded spelling."""
        labels: Counter[str] = Counter()
        for text, count in Counter(self.cells).items():
            if not means_missing(key := fold(text)):
                labels[key] += count
        return labels

    @cached_property
    def filled(self) -> int:
        return self.labels.total()

    @property
    def distinctness(self) -> float:
        return len(self.labels) / max(self.filled, 1)

    @cached_property
    def numbers(self) -> list[float] | None:
        """The distinct values in order of appearance, if all are numbers."""
        values = [number_of(label) for label in self.labels]
        return None if None in values else [value for value in values if value is not None]

    @property
    def is_whole(self) -> bool:
        return self.numbers is not None and all(n >= 0 and n % 1 == 0 for n in self.numbers)

    @property
    def has_zero(self) -> bool:
        return "0" in self.labels or self.filled < len(self.cells)

    @cached_property
    def is_mostly_text(self) -> bool:
        numbers = sum(n for label, n in self.labels.items() if number_of(label) is not None)
        return 2 * numbers < self.filled or (not self.filled and self.kind == "remark")

    @property
    def counts_rows(self) -> bool:
        """Whether it runs 1, 2, 3, … or the like."""
        numbers = self.numbers or []
        steps = {later - earlier for earlier, later in pairwise(numbers)}
        return steps == {1} and len(numbers) == self.filled


class Company:
    """A table's columns, so that each can be held against the others."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self._holders = Counter(label for column in columns for label in column.labels)

    def shared(self, column: Column) -> float:
        """The share of a column's cells whose label stands in another column too."""
        common = sum(n for label, n in column.labels.items() if self._holders[label] > 1)
        return common / max(column.filled, 1)

    def are_initials(self, column: Column) -> bool:
        """Whether SD or ID heads the labels that the others use, and so is somebody's name."""
        is_short = len(column.heading) == 2 and column.filled > 7
        return is_short and column.distinctness < 0.5 and self.shared(column) > 0.95

    def measures_alike(self, column: Column) -> bool:
        """Whether it and another column hold many different numbers of about one size."""
        if not column.numbers:
            return False
        middle = float(np.median(column.numbers))
        return any(
            other is not column
            and other.numbers
            and len(column.numbers) <= 3 * len(other.numbers)
            and min(other.numbers) <= middle <= max(other.numbers)
            for other in self.columns
        )


def item_column(columns: Sequence[Column], within: Sequence[Column] = ()) -> Column | None:
    """One headed like an id, or else a first column of values that are its own.

    The numbering may start again `within` each group or cluster.
    """
    company = Company(columns)

    def numbers_its_group(column: Column) -> bool:
        groups = list(zip(*(each.cells for each in within), strict=True))
        places = set(zip(groups, column.cells, strict=False))
        repeats = len(groups) - len(set(groups))
        return len(places) == len(column.cells) and repeats >= (1 if column.kind else 8)

    def names_items(column: Column) -> bool:
        if column.kind in ("item", "id"):
            return not company.are_initials(column)
        if column.kind in ("one rater", "category") or not column.filled:
            return False
        is_headed = column.kind in ("thing", "counter") and any(c.heading for c in columns)
        if column.counts_rows and column.filled > (1 if is_headed else 3):
            return True
        if column is columns[0] and column.is_whole:
            rises = column.filled > 7 and column.numbers == sorted(column.numbers or [])
            others_repeat = all(other.distinctness < 0.8 for other in columns[1:])
            if numbers_its_group(column) or (rises and column.distinctness == 1 and others_repeat):
                return True
        own = company.shared(column) < 0.5 and not company.measures_alike(column)
        if is_headed and column.heading:
            return own or (column.distinctness > 0.8 and column.filled > 3)
        return own and column.distinctness > 0.8 and column.filled > 1

    candidates = [
        column
        for column in columns
        if (column.kind in NAMES_AN_ITEM or column is columns[0]) and names_items(column)
    ]

    def merit(column: Column) -> tuple[bool, bool, bool]:
        unique = column.distinctness > 0.9 and column.filled * 2 > len(column.cells)
        return column.kind == "item", unique, column.kind in ("thing", "id")

    best = max(candidates, key=merit, default=None)
    return None if best is None or (best.kind not in NAMES_AN_ITEM and _is_dated(best)) else best


def _is_dated(column: Column) -> bool:
    dates = sum(
        n for label, n in column.labels.items() if len(label) < 60 and _DATE.fullmatch(label)
    )
    return dates > 0.8 * column.filled


def not_a_rater(column: Column, company: Company) -> str | None:
    """What the column holds instead of ratings, where that is certain."""
    if column.kind in _BY_HEADING and not company.are_initials(column):
        return _BY_HEADING[column.kind]
    if not column.filled:
        return None
    if column.kind in ("thing", "counter") and column.counts_rows and column.filled > 3:
        return "ids"
    if column.kind != "one rater" and column.counts_rows and column.filled > 12:
        return None if company.measures_alike(column) else "ids"
    if company.shared(column) > 0.1 or any(SET_MARK in label for label in column.cells[:20]):
        return None
    if _is_dated(column):
        return "dates"
    if all(re.fullmatch(r"\S+@\S+\.\w+", label) for label in column.labels):
        return "ids"
    if column.numbers is None and column.distinctness > 0.8:
        words = sum(label.count(" ") + 1 for label in column.labels) / len(column.labels)
        if column.filled > 7 or (words >= 3 and column.kind != "one rater"):
            return "free text" if words >= 2 else "ids"
    return "ids" if column.kind in ("thing", "counter") and column.heading else None


def refuse_strangers(columns: Sequence[Column], *, by_labels: bool) -> None:
    """Columns that may be raters, or may be anything else."""
    company, headings = Company(columns), [column.heading for column in columns]
    named = [column for column in columns if column.kind == "one rater"]
    numbers = Counter(filter(None, map(rater_number, headings)))
    for column in sorted(columns, key=lambda each: -len(each.labels)):
        if not column.filled or len(columns) < 2:
            continue
        doubts = (
            # Under "Patient", small numbers could be the patients' own ratings, or their numbers.
            column.kind in ("thing", "counter") and column.heading and column.is_whole,
            numbers[rater_number(column.heading) or ""] > 1 and len(set(headings)) == len(headings),
            len(named) > 1
            and column not in named
            and column.kind != "model"
            and _is_unrelated(column, named),
            by_labels and _is_apart(column, company),
        )
        if any(doubts):
            raise stranger(column.heading, list(column.labels), headings)


def _is_apart(column: Column, company: Company) -> bool:
    """Whether the other columns hardly use its labels."""
    if column.kind != "one rater" and company.shared(column) < 0.25:
        return not company.measures_alike(column)
    if (
        not 3 <= len(company.columns) <= 30
        or column.filled < 8
        or not 1 < len(column.labels) < column.filled / 2
    ):
        return False
    others = [other for other in company.columns if other is not column and len(other.labels) > 1]
    return 2 * sum(column.labels.keys().isdisjoint(c.labels) for c in others) > len(others)


def _is_unrelated(column: Column, raters: Sequence[Column]) -> bool:
    """Whether its numbers, unlike a rater's, do not rise and fall with the raters'."""
    if not all(each.numbers for each in (column, *raters)):
        return False
    table = np.array(
        [[number_of(cell.strip()) for cell in c.cells] for c in (column, *raters[:5])], float
    )
    own, theirs = table[0], np.nansum(table[1:], 0) / np.maximum(np.isfinite(table[1:]).sum(0), 1)
    own, theirs = (each[np.isfinite(own)] - each[np.isfinite(own)].mean() for each in (own, theirs))
    return bool(own @ theirs <= 0.4 * math.sqrt((own @ own) * (theirs @ theirs)))


def stranger(heading: str, labels: Sequence[str], headings: Sequence[str]) -> AmbiguityError:
    return AmbiguityError(
        f"Going by its heading or its values ({listing(labels, 3)}), column {quote(heading)} "
        "may not be a rater.",
        "name the raters' columns with --raters. If each row is one rating, "
        "use --layout long with --item, --rater and --label.",
        Question("raters", "Which columns are raters?", tuple(headings)),
    )


def looks_like_counts(numbers: Array, blanks: Array | None = None) -> bool:
    """Whole numbers whose rows mostly share one sum, or whose columns run against each other."""
    rows, width = numbers.shape
    if rows < 2 or width < 2:
        return False
    numbers = numbers.astype(float)
    sums = numbers @ np.ones(width)
    # A sum that four rows in five share is the median.
    ordered = np.sort(sums)
    usual = ordered[rows // 2]
    if usual < 2:
        return False
    if ordered[rows // 5] == usual == ordered[-1 - rows // 5]:
        sharing = numbers[sums == usual]
        differing = np.count_nonzero(sharing.max(1) > sharing.min(1))
        if 5 * len(sharing) >= 4 * rows and 2 * differing > len(sharing):
            return blanks is None or _blanks_are_zeros(numbers, blanks)
    if rows < 5 or (blanks is not None and not _blanks_are_zeros(numbers, blanks)):
        return False
    totals, flat = np.ones(rows) @ numbers, numbers.ravel("K")
    apart = flat @ flat - totals @ totals / rows
    together = sums @ sums - ordered.sum() ** 2 / rows
    if not together < 0.6 * apart:
        return False
    # Unrelated columns give a ratio near 1; raters who agree give more.
    clearly = math.exp(-3.5 * math.sqrt(2 / (rows - 1)))
    sparse = np.count_nonzero(numbers) < 0.65 * numbers.size and numbers.max() > 2
    return bool(together < max(clearly, 0.4 * sparse) * apart)


def _blanks_are_zeros(numbers: Array, blanks: Array) -> bool:
    """In a crowd's grid each row has several cells filled; in counts, agreement fills just one."""
    if not blanks.any() or (numbers[~blanks] == 0).any():
        return bool(blanks.mean() < 0.05)
    filled = (~blanks).sum(1)
    return bool(blanks.mean() < 0.05 or filled.min() <= 1 or len(np.unique(filled)) > 1)


def counts_or_ratings() -> AmbiguityError:
    return AmbiguityError(
        "These whole numbers could be ratings, or counts of raters in each category: "
        "their sums and their headings do not settle it.",
        "use --layout counts if each column is a category, or --layout wide if each is a rater.",
        Question("layout", "Are these counts or ratings?", ("counts", "wide")),
    )


def is_cross_table(columns: Sequence[Column]) -> bool:
    """Row names equal to the column names, above numbers. Refuses where they nearly are."""
    first = columns[0]
    names = {label for label in first.labels if kind_of(label) != "total"} - {"all"}
    counts = [c for c in columns[1:] if c.kind != "total" and c.filled and not c.is_mostly_text]
    headings = {fold(column.heading) for column in counts} - {"all"}  # pandas' margins
    if first.kind in ("item", "id", "rater") or first.distinctness < 1 or len(names) < 2:
        return False
    # A label that one rater never used is missing from a pivot table's rows or columns.
    overlap = len(names & headings) / len(names | headings)
    if 0.5 <= overlap < 1 and first.numbers is not None:
        raise AmbiguityError(
            "The rows are numbered much as the columns are, so this could be two raters' "
            "cross-table, or items by raters.",
            "use --layout table or --layout wide.",
            Question("layout", "Is this a cross-table, or ratings?", ("table", "wide")),
        )
    return overlap >= 0.5


def derived_kind(columns: Sequence[Column]) -> str | None:
    """Whether the last column is worked out from those before it, whatever it is called."""
    *others, last = columns
    if len(others) < 2 or last.kind is not None or last.filled < 5:
        return None
    rows = [row for row in zip(last.cells, *(c.cells for c in others), strict=True) if row[0]]
    return "summary" if len(last.labels) == 2 and _marks_unanimity(rows) else _sum_or_mean(rows)


def _marks_unanimity(rows: Sequence[Sequence[str]]) -> bool:
    meaning: dict[bool, str] = {}
    unanimous = set()
    for mark, *cells in rows:
        labels = {fold(cell) for cell in cells} - {""}
        if meaning.setdefault(len(labels) == 1, fold(mark)) != fold(mark):
            return False
        unanimous |= labels if len(labels) == 1 else set()
    return len(unanimous) > 1  # a rater would not give one label to both


def _sum_or_mean(rows: Sequence[Sequence[str]]) -> str | None:
    sums = means = True
    combines = uneven = False
    for stated, *cells in ([number_of(cell.strip()) for cell in row] for row in rows):
        values = [value for value in cells if value is not None]
        if stated is None or not values:
            return None
        sums &= stated == sum(values)
        means &= abs(stated - sum(values) / len(values)) < 0.051
        if not (sums or means):
            return None
        combines |= stated > max(values)
        uneven |= stated % 1 > 0 and all(value % 1 == 0 for value in values)
    return "total" if sums and combines else "summary" if means and uneven else None
