"""SPSS and Stata files, with their value labels."""

from dataclasses import replace
from typing import Any

import polars as pl

from accord.model import limits
from accord.model.errors import InputError
from accord.model.options import Options, text_of
from accord.model.receipt import Receipt
from accord.read.frames import table_of_columns
from accord.read.labels import Levels
from accord.read.source import Source
from accord.read.table import Table


def read_statistical(source: Source, kind: str, options: Options) -> Table:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"{source.title} is a file of {kind}, which needs an extra package.",
            "in accord's folder, run: pip install '.[stats]'",
        ) from None
    if source.size > limits.WORKBOOK_BYTES:
        raise source.too_large(f"a file of {kind}", limits.WORKBOOK_BYTES)
    read: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    try:
        with source.open() as stream:
            frame, about = read(stream, output_format="polars", encoding=options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise source.damaged(f"a file of {kind}", error) from None
    assert isinstance(frame, pl.DataFrame)
    # Labels are often set on one rater's variable only, and must then serve the others too.
    own = {name: about.variable_value_labels.get(name) for name in frame.columns}
    schemes = [labels for labels in own.values() if labels]
    only = schemes[0] if schemes and all(each == schemes[0] for each in schemes) else {}
    columns, levels = [], {}
    for index, column in enumerate(frame):
        fits = column.dtype.is_numeric() and set(column.drop_nulls().drop_nans().unique()) <= set(
            only
        )
        labels = own[column.name] or (only if fits else {})
        codes = sorted(code for code in labels if not isinstance(code, str))
        if codes:
            levels[index] = Levels(tuple(labels[code] for code in codes), tuple(map(float, codes)))
        if labels:
            named = {code: labels.get(code, text_of(code)) for code in column.drop_nulls().unique()}
            column = column.replace_strict(named, default=None, return_dtype=pl.String)
        columns.append(column)
    receipt = Receipt(format=kind, sources=(source.name,))
    return replace(table_of_columns(frame.columns, columns, receipt), levels=levels)
