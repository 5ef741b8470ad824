"""Candidates that keep every rating, where the guess has a rater rate one item twice."""

from collections.abc import Iterator
from itertools import combinations, islice

from accord.data.reading import FILE_NAME, ROW_NUMBER
from accord.data.text import join_list
from accord.reading.guess import shapes
from accord.reading.guess.candidates import LIKELY, Candidate, supposing
from accord.reading.guess.columns import Column, in_order, key_evidence, names
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import LARGEST_PANEL, MOST_COMPARED

_UNNAMED_ROWS = {"layout": "long", "unnamed_raters": True}


def proposed(guess: Candidate, sample: Sample) -> Iterator[Candidate]:
    """`sample` is the guess's own, with the rows of the repeated item."""
    for options in _further_options(guess, sample):
        yield from islice(supposing(sample, options, shapes.proposed, LIKELY), 1)


def _further_options(guess: Candidate, sample: Sample) -> Iterator[dict[str, object]]:
    reading = guess.reading
    roles = dict(zip(sample.columns, reading.columns, strict=True))
    item = [column for column, as_read in roles.items() if as_read.role == "item"]
    key = item + [c for c in roles if roles[c].role in ("rater", "group", "variable", "occasion")]
    # An answer must repeat the guessed key, unless the headings show it.
    is_headed = all(column.kind for column in key)
    guessed = {} if is_headed or reading.layout != "long" else {**guess.options, **guess.implied}
    said = {name: guessed[name] for name in ("item", "rater") if name in guessed}
    others = [c for c in sample.filled if c not in key and c.kind != "one rater" and not c.is_dated]
    others += filter(None, [sample.file_column if sample.file_column not in key else None])
    if item and (columns := _completing(key, others[:MOST_COMPARED])):
        column, both = columns[0], in_order([*item, *columns])
        but_one = join_list(names(c for c in both if c is not column))
        as_item = {} if is_headed and not columns[1:] else {"item": but_one}
        by_role: dict[str, dict[str, object]] = {
            "item": said | {"item": join_list(names(both))},
            "variable": said | as_item | {"variable": column.name},
            "occasion": said | as_item | {"occasion": column.name},
        }
        may_be_rater = reading.layout != "long" or column.heading == FILE_NAME
        if may_be_rater and not sample.raters_name_columns:
            by_role["rater"] = as_item | {"rater": column.name}
        likeliest = "rater" if column.heading == FILE_NAME else column.kind
        yield from (by_role[role] for role in sorted(by_role, key=lambda role: role != likeliest))
    if reading.layout == "long" and (sample.request.origins or sample.table.files[1:]):
        yield {"rater": FILE_NAME} if sample.table.roles else {"match_rows": True}
    if reading.layout != "long" and item and item[0].kind != "item":
        yield {"item": ROW_NUMBER}
    if reading.layout == "wide" and item:
        yield {"item": join_list(names(item)), **_UNNAMED_ROWS}


def _completing(key: list[Column], others: list[Column]) -> list[Column]:
    """The column, or else the two, that tell the key's repeated rows apart."""
    evidence = {column: key_evidence(key, column) for column in others}
    if any(evidence.values()):
        return [max(evidence, key=evidence.__getitem__)]
    few = sorted(others, key=lambda column: len(column.counts))[:LARGEST_PANEL]
    by_pair = {(a, b): key_evidence([*key, b], a) for a, b in combinations(few, 2)}
    return list(max(by_pair, key=by_pair.__getitem__)) if any(by_pair.values()) else []
