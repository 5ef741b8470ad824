"""Asks each generator whose shape of table the user's options still allow."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from accord.data.templates import pattern_of
from accord.reading.guess import counts, grid, long, rows, wide
from accord.reading.guess.candidates import OFFERED, PLAIN, Candidate, Generator
from accord.reading.guess.sample import Sample


def proposed(sample: Sample) -> Iterator[Candidate]:
    return in_turn(_allowed(sample), sample)


def in_turn(generators: Iterable[Generator], sample: Sample) -> Iterator[Candidate]:
    """A shape that the table plainly has lowers the standing of those that come after it."""
    at_most = PLAIN
    for generator in generators:
        candidates = list(generator(sample))
        yield from (replace(c, standing=at_most) if c.standing > at_most else c for c in candidates)
        at_most = min([at_most, *(candidate.others_at_most for candidate in candidates)])
        if at_most == OFFERED and any(candidate.standing == PLAIN for candidate in candidates):
            return


def _allowed(sample: Sample) -> list[Generator]:
    options = sample.options
    if options.headings:
        named = re.compile(pattern_of(options.headings[0], "headings")).groupindex
        return [(rows if "item" in named else wide if "rater" in named else long).proposed]
    if options.transpose:
        return [rows.proposed]
    if options.layout in ("counts", "table"):
        return [counts.as_said]
    if options.raters_per_variable or (sample.table.is_array and sample.table.roles):
        return [wide.proposed]
    if options.layout == "long" or sample.having("ratings"):
        return [long.proposed]
    if sample.having("rater"):
        return [rows.proposed, long.proposed]
    if sample.raters_name_columns:
        return [wide.proposed]
    if options.layout == "wide":
        return [grid.proposed, rows.proposed, wide.proposed]
    if options.raters:
        return [long.proposed, grid.proposed, rows.proposed, wide.proposed]
    return [
        counts.with_frequencies,
        long.proposed,
        counts.as_cross_table,
        grid.proposed,
        rows.proposed,
        counts.proposed,
        wide.proposed,
    ]
