"""What the guesser looks at: some rows of each column, and the roles that the user has said."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from accord.data.lazy import cached_property
from accord.data.reading import FILE_NAME, ROW_NUMBER, SHEET, Role
from accord.data.scale import find
from accord.options.request import Request
from accord.reading import steps
from accord.reading.formats.table import SAMPLE_ROWS, Table
from accord.reading.guess.columns import Column, key_evidence
from accord.reading.guess.footer import without_likely_footer
from accord.reading.guess.headings import named_raters
from accord.reading.guess.ids import item_column
from accord.reading.guess.thresholds import KEY_EVIDENCE, MANY_ROWS, MOST_COMPARED, PASTED_TWICE
from accord.reading.stated import fitting, is_added, named_roles

_ID_COLUMNS = 3
_IDS = 200  # whose every row is fetched
_UNLIKE_ROWS = 200  # for each column that has shown one value only


class Sample:
    def __init__(
        self, opened: Table, table: Table, request: Request, columns: Sequence[Column] = ()
    ) -> None:
        """`table` is what the request's steps make of the table as it was `opened`."""
        self.opened, self.table = opened, table
        self.request, self.options = request, request.reading
        self.columns = columns or _columns_of(table, request)
        self.roles = named_roles(table, request)
        if templates := self.options.headings:
            for place in fitting(table, templates):
                self.roles.setdefault(place, "ratings")
        unsaid = [column for column in self.columns if column.index not in self.roles]
        self.free = [column for column in unsaid if not is_added(column.heading)]
        self.filled = [column for column in self.free if column.filled]
        files = (c for c in unsaid if c.heading in (FILE_NAME, SHEET) and len(c.counts) > 1)
        self.file_column = next(files, None)

    def given(self, **options: Any) -> "Sample":
        """Returns the sample as it is once the user has said these options too."""
        request = self.request.given(**options)
        if request.steps == self.request.steps:
            return Sample(self.opened, self.table, request, self.columns)
        return Sample(self.opened, steps.applied(self.opened, request.steps), request).widened()

    def having(self, *roles: Role) -> list[Column]:
        return [self.columns[n] for n, role in sorted(self.roles.items()) if role in roles]

    @cached_property
    def people(self) -> list[Column]:
        """The columns that are headed as raters are, such as `Rater 1` and `coder_anna`."""
        return [self.free[n] for n in named_raters([column.heading for column in self.free])]

    @cached_property
    def raters_name_columns(self) -> bool:
        """Else --raters names people, whom a column or a part of the headings gives."""
        raters, names = self.options.raters or (), [column.name for column in self.free]
        return any(find(name, names) is not None for name in raters[:MOST_COMPARED])

    @cached_property
    def ids(self) -> Column | None:
        """The column that names the items if each row is one, unless the user has said it."""
        if self.having("item") or self.options.item == ROW_NUMBER or not self.free:
            return None
        if index := [column for column in self.free if column.index == self.table.index]:
            return index[0]
        is_small = self.options.layout == "counts" or len(self.free[0].cells) < MANY_ROWS
        if self.table.is_array and is_small:
            return None
        within = self.having("cluster", "group", "variable", "occasion")
        ids = item_column(self.free, within)
        return ids if ids and find(ids.name, self.options.raters or ()) is None else None

    @cached_property
    def by_item(self) -> tuple[dict[str, str], list[Column]]:
        """If each row is an item: the options that name it and its variable, and what is left."""
        item = self.having("item") or list(filter(None, [self.ids]))
        named = {"item": self.ids, "variable": self.variable_column(item) if item else None}
        options = {name: column.name for name, column in named.items() if column}
        return options, [column for column in self.free if column not in named.values()]

    def variable_column(self, key: Sequence[Column]) -> Column | None:
        """Returns a column such as "criterion", without which the key would repeat."""
        key = [*key, *self.having("group", "occasion")]
        headed = [c for c in self.free if c.kind == "variable" and c not in key]
        if headed and not self.having("variable") and key_evidence(key, headed[0]) >= KEY_EVIDENCE:
            return headed[0]
        return None

    def widened(self, repeated: Sequence[str] = ()) -> "Sample":
        """With the other rows of its first items, and rows where a constant column differs.

        This shows the key of a table that is sorted by rater, and a rater who starts late.
        `repeated` are ids that turned out to stand on several rows.
        """
        if self.table.complete:
            return self
        by_merit = sorted(self.columns, key=lambda c: (not c.is_headed_as_ids, -len(c.counts)))
        ids = self.having("item")[:1] or [c for c in by_merit if len(c.counts) > 1][:_ID_COLUMNS]
        constant = [column for column in self.columns if len(column.spellings) == 1]
        rows = _further_rows(self.table, ids, repeated, constant[:MOST_COMPARED])
        table = replace(self.table, sample=list(zip(*rows, strict=True)))
        return Sample(self.opened, table, self.request)


def _columns_of(table: Table, request: Request) -> list[Column]:
    cells = zip(table.distinct_names(), _without_pasted_rows(table), strict=True)
    return [
        Column(index, name, table.headings[index], of_column, request.variable)
        for index, (name, of_column) in enumerate(cells)
    ]


def _without_pasted_rows(table: Table) -> list[Sequence[str]]:
    """A row or two that were pasted twice must not hide a key. They are asked about later."""
    sample = without_likely_footer(table)
    if not 2 < len(sample) <= MOST_COMPARED or len(sample[0]) < MANY_ROWS:
        return sample
    distinct = dict.fromkeys(zip(*sample, strict=True))
    are_pasted_twice = 0 < len(sample[0]) - len(distinct) <= PASTED_TWICE
    return list(zip(*distinct, strict=True)) if are_pasted_twice else sample


def _further_rows(
    table: Table, ids: Sequence[Column], repeated: Sequence[str], constant: Sequence[Column]
) -> list[tuple[str, ...]]:
    import narwhals as nw

    from accord.reading.engines import queries
    from accord.reading.formats.frames import texts_of

    def holds(column: Column, texts: Iterable[str]) -> nw.Expr:
        spellings = {form for text in texts for form in (text, text.lower(), f"{text}.0")}
        gaps = ["NaN", "nan"] if "" in spellings else []
        return nw.col(str(column.index)).cast(nw.String).fill_null("").is_in([*spellings, *gaps])

    searches = [(holds(c, repeated), SAMPLE_ROWS) for c in ids if repeated]
    searches += [(holds(c, list(filter(None, c.spellings))[:_IDS]), 3 * SAMPLE_ROWS) for c in ids]
    searches += [(~holds(c, c.cells[:1]), _UNLIKE_ROWS) for c in constant]
    fetched: list[list[tuple[str, ...]]] = [[] for _ in searches]
    every = range(len(table.headings))
    for batch in table.batches(every) if table.engine is None else [table.engine]:
        for (condition, most), rows in zip(searches, fetched, strict=True):
            chosen = nw.from_native(batch).lazy().filter(condition).head(most - len(rows))
            rows += zip(*map(texts_of, queries.fetch(chosen)), strict=True)
    sample = list(zip(*table.sample, strict=True))
    for rows in fetched:
        seen = set(sample)
        sample += [row for row in rows if row not in seen]
    return sample
