"""What only all the rows can show. It completes a reading after the scan, and checks the result."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import polars as pl

from accord.data.errors import AmbiguityError, InputError, Offer, OptionError, listing, quote
from accord.data.matrices import Array
from accord.data.messages import command, option
from accord.data.reading import FILE_NAME, SHEET, Reading
from accord.data.scale import GROUPED_NUMBER, find, fold
from accord.options.request import Request
from accord.reading.assemble.ids import within
from accord.reading.assemble.labels import without_unit
from accord.reading.assemble.scan import Scan, spellings_joined
from accord.reading.formats.table import SAMPLE_ROWS, SET_MARK, Table, members_of
from accord.reading.guess.footer import footer_rows, footers_in_long
from accord.reading.guess.headings import named_as_references
from accord.reading.guess.thresholds import A_FEW, LARGEST_PANEL

_LAST_MARK = re.compile(r"-?[\d.,' ]*?([.,])\d+")
_DATE_FORMS = (
    None,  # ISO 8601
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y"),
)
_GROUP_DIGITS = 3  # between two marks for thousands
_OTHER_MARK = {".": ",", ",": "."}


def confirmed_by_scan(reading: Reading, scan: Scan, table: Table, request: Request) -> Reading:
    """The reading with what only all the rows show: footers, reference raters, ids and decimals."""
    rater, given = scan.names.get("rater"), request.reading.decimal
    if reading.layout != "long" and not table.is_array:
        across = reading.places("ratings") if reading.layout == "table" else ()
        names = (*(table.headings[place] for place in across), *(reading.raters or ()))
        reading = replace(reading, footer_rows=footer_rows(scan, set(map(fold, names)) - {""}))
    _ask_about_lists(reading, scan, table, request)
    if occasions := scan.names.get("occasion"):
        reading = replace(reading, occasions=_in_date_order(spellings_joined(occasions).names))
    elif headed := dict.fromkeys(filter(None, (c.occasion for c in reading.rating_columns))):
        reading = replace(reading, occasions=_in_date_order(list(headed)))
    reading = with_reference_raters(reading, rater.names if rater else (), request.known_raters)
    raters = rater.names if rater else [column.rater or "" for column in reading.columns]
    if (name := reading.reference_rater) and find(name, raters) is None:
        raise OptionError(
            f"{option('reference')} names {quote(name)}, but there is no such column, rater or "
            "file.",
            f"the columns are {listing(table.headings, 12)}.",
        )
    if reading.layout == "long":
        by_file = any(table.headings[n] in (FILE_NAME, SHEET) for n in reading.places("rater"))
        reading = replace(with_id_rules(reading, scan), footers=footers_in_long(scan, by_file))
    if given or not scan.cells.plain_numbers:
        reading = with_decimal_mark(reading, scan.cells.spellings, given)
    for role, column in scan.numbers.items():
        if not column.dtype.is_numeric():
            texts = (
                column.cast(pl.String).drop_nulls().str.strip_chars().unique(maintain_order=True)
            )
            grouped = texts.filter(texts.str.contains(r"^[1-9]\d{0,2}\D\d{3}(\D|$)"))
            some = [*grouped.head(SAMPLE_ROWS), *texts.head(10 * SAMPLE_ROWS)]
            mark = reading.design_decimal or given or decimal_mark(some, role == "count")
            reading = replace(reading, design_decimal=mark)
    return reading


def with_decimal_mark(reading: Reading, spellings: Iterable[str], given: str | None) -> Reading:
    are_values = reading.variables[0].by_value or bool(reading.measured)
    mark = given or decimal_mark(
        map(without_unit, spellings), reading.kind != "ratings", are_values
    )
    return replace(reading, variables=tuple(replace(v, decimal=mark) for v in reading.variables))


def _in_date_order(names: Sequence[str]) -> tuple[str, ...]:
    """Returns the names in order if all are dates. Refuses if day and month cannot be told."""
    orders = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            orders.add(tuple(sorted(names, key=lambda name: _moment(name, form))))
    if len(orders) > 1:
        raise InputError(
            f"The order of the occasions {listing(names, 4)} turns on whether the day or the month "
            "comes first.",
            "write the dates as 2026-03-09, or number the occasions.",
        )
    return orders.pop() if orders else ()


def _moment(text: str, form: str | None) -> datetime:
    if form is None:
        return datetime.fromisoformat(text).replace(tzinfo=None)
    return datetime.strptime(" ".join(re.findall(r"\w+", text)), form)


def _ask_about_lists(reading: Reading, scan: Scan, table: Table, request: Request) -> None:
    """A list is a set of labels only if neither its order nor its repeats mean anything."""
    lists = [members_of(text) or [] for text in scan.cells.spellings if text.endswith(SET_MARK)]
    if not lists or reading.variables[0].multi_label or reading.preferences:
        return
    filled = list(filter(None, lists))
    has_repeats = any(len(set(entries)) < len(entries) for entries in filled)
    are_reordered = len(set(map(frozenset, filled))) < len(filled)
    if has_repeats or (are_reordered and min(map(len, filled)) > 1):
        example = next(
            entries for entries in filled if len(set(entries)) < len(entries) or not has_repeats
        )
        as_ranking = Offer("Each list is a ranking, from best to worst.", {"ranking": True})
        as_set = Offer(
            "Each list is a set, in which the order means nothing.", {"multi_label": "|"}
        )
        raise AmbiguityError(
            f"A list such as {listing(example, 5)} may be "
            + ("a tag for each token" if has_repeats else "a ranking")
            + ". As a set of labels it would lose its order.",
            [as_set] if has_repeats else [as_ranking, as_set],
            question="Is the list a set of labels?",
            hint=f"to compare the lists entry by entry, give their column to {option('unnest')}, "
            f"and add its positions (COLUMN.#) to {option('item')}. For spans of tokens, use "
            f"{command('regions')}.",
        )
    if len(filled) < len(lists) and request.reading.unticked is None and not table.roles:
        raise AmbiguityError(
            "Some lists are empty, as that of an item that was never reached would be.",
            [
                Offer("It means that none of the labels applies.", {"unticked": "answer"}),
                Offer("It means not rated.", {"unticked": "gap"}),
            ],
            question="What does an empty list mean?",
        )


def with_reference_raters(
    reading: Reading, raters: Sequence[str], known: Sequence[str] = ()
) -> Reading:
    """A rater named as a consensus or a reference is left out, unless the user lists the raters."""
    chosen = set(map(fold, (reading.reference_rater or "", *known)))
    references = tuple(name for name in named_as_references(raters) if fold(name) not in chosen)
    is_left_out = references and reading.raters is None and len(raters) - len(references) > 1
    return replace(reading, reference_raters=references) if is_left_out else reading


def with_id_rules(reading: Reading, scan: Scan) -> Reading:
    """Decides when two ids name one item. They never do if one rater rated both."""
    assert scan.item_hash is not None
    rater, hashes = scan.names.get("rater"), scan.item_hash
    factors = (scan.names[r] for r in ("group", "variable", "occasion") if r in scan.names)
    parts = [level.codes for factor in factors for level in factor.levels]

    def distinct(ids: Array, *codes: Array | None) -> int:
        return pl.Series(within(ids, *parts, *codes)).n_unique()

    who = rater.codes if rater else None
    cluster = scan.names.get("cluster")
    if rater and cluster and distinct(hashes, who, cluster.codes) > distinct(hashes, who):
        reading = replace(reading, ids_within_clusters=True)
        parts.append(cluster.codes)
    joined = spellings_joined(rater) if rater else None
    respelled = hashes if scan.any_spelling_hash is None else scan.any_spelling_hash
    spellings = 0 if respelled is hashes else distinct(hashes) - distinct(respelled)
    if rater and joined:
        spellings += len(rater.names) - len(joined.names)
    if not spellings:
        return reading
    clashes = distinct(hashes, who) - distinct(respelled, joined.codes) if joined else 0
    # In a panel, a clash among many clean matches is a repeated rating, and is reported as one.
    allowed = A_FEW * spellings if rater and len(rater.names) <= LARGEST_PANEL else 0
    return replace(reading, ids="any spelling") if clashes <= allowed else reading


def decimal_mark(texts: Iterable[str], are_whole: bool, are_values: bool = True) -> str | None:
    """Returns the mark before decimals, or None if no number could have one for thousands."""
    texts = [text.strip() for text in texts]
    grouped = {text: match for text in texts if (match := GROUPED_NUMBER.fullmatch(text))}
    if not grouped:
        return None
    shown, doubtful, spellings = set(), [], set(texts)
    for text in texts:
        if not (last := _LAST_MARK.fullmatch(text)):
            continue
        if text not in grouped or grouped[text]["mark"] != last[1]:
            shown.add(last[1])
        elif _has_thousands(text, last[1], spellings, are_whole):
            shown.add(_OTHER_MARK[last[1]])
        else:
            doubtful.append(text)
    has_hundreds = any(text.isdecimal() and len(text) >= _GROUP_DIGITS for text in texts)
    are_points = not any("," in text for text in doubtful)
    if len(shown) == 1:
        return shown.pop()
    if not doubtful or (are_points and not (are_whole or has_hundreds)):
        return "."
    if not (are_whole or are_values):
        return None  # as mere labels, they are the same either way
    text = doubtful[0]
    mark = grouped[text]["mark"]
    raise AmbiguityError(
        f"The mark in {quote(text)} could stand for thousands, or before decimals.",
        [
            Offer(f"It is {text.replace(mark, '')}.", {"decimal": _OTHER_MARK[mark]}),
            Offer(f"It is {float(text.replace(mark, '.')):g}.", {"decimal": mark}),
        ],
        question=f"Which number is {quote(text)}?",
    )


def _has_thousands(text: str, mark: str, spellings: set[str], is_whole: bool) -> bool:
    """True for 1,200,000, and for 1,200 beside 1200 or where only whole numbers can stand."""
    is_fraction_otherwise = is_whole and not text.endswith("000")
    return text.count(mark) > 1 or text.replace(mark, "") in spellings or is_fraction_otherwise
