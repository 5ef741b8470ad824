"""A user's matrix of agreement weights, with or without category names."""

import os
from dataclasses import replace
from pathlib import Path

from accord.model.errors import OptionError, listing, quote
from accord.model.options import WEIGHTS, Options, WeightMatrix
from accord.model.scale import find, number_of, tidy
from accord.read.source import Source


def with_weight_matrix(options: Options) -> Options:
    """The options, with a file of weights replaced by what it holds."""
    path = options.weights
    if not isinstance(path, str) or path in WEIGHTS:
        return options
    if not os.path.isfile(path):
        raise OptionError(
            f"--weights names {quote(path)}, which is neither a family nor a file.",
            f"use one of {listing(WEIGHTS, 12)}.",
        )
    from accord.read.files import read_files

    table = read_files([Source.at(Path(path))], Options(header=False))
    rows = [
        [tidy("" if cell is None else str(cell)) for cell in row]
        for batch in table.batches(range(len(table.headings)))
        for row in batch.iter_rows()
    ]
    rows = [row for row in rows if any(row)]
    labels = None
    has_row_names = number_of(rows[0][0]) is None and len(rows) == len(rows[0])
    if has_row_names or len(rows) == len(rows[0]) + 1:
        labels, rows = tuple(rows[0][has_row_names:]), rows[1:]
    if labels is not None and has_row_names:
        order = [find(label, [row[0] for row in rows]) for label in labels]
        if None in order:
            raise OptionError(f"The rows of the weights in {table.title} must name its columns.")
        rows = [rows[place][1:] for place in order if place is not None]
    return replace(options, weights=WeightMatrix(tuple(_numbers(rows, table.title)), labels))


def _numbers(rows: list[list[str]], title: str) -> list[tuple[float, ...]]:
    numbers = [[number_of(cell) for cell in row] for row in rows]
    for place, row in enumerate(numbers):
        if None in row:
            column = row.index(None)
            raise OptionError(
                f"Row {place + 1}, column {column + 1} of the weights in {title} holds "
                f"{quote(rows[place][column])}, not a number.",
                "give --weights a full square matrix.",
            )
    return [tuple(number or 0.0 for number in row) for row in numbers]
