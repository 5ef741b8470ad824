"""Conflicts to decide on the page, and those decisions as the library takes them."""

from typing import Any

import polars as pl

import accord
from accord.data.errors import counted, shorten
from accord.data.fields import Json
from accord.documents.blocks import printable
from accord.final_labels.reconcile_call import ReconcileResult
from accord.options.keywords import TAKES
from accord.web.arguments import Arguments

_MOST_ON_THE_PAGE = 5_000
_LONGEST_CELL = 2_000


def conflicts_for_the_page(result: ReconcileResult) -> Json:
    sheet = result.conflicts.head(_MOST_ON_THE_PAGE)
    shown = sheet.drop("decision", "key")
    first_variable = next(iter(result.choices))
    variables = sheet["variable"] if len(result.choices) > 1 else [first_variable] * sheet.height
    return {
        "total": result.conflicts.height,
        "headings": list(map(printable, shown.columns)),
        "choices": result.choices,
        "rows": [
            {
                "key": key,
                "decision": decision or "",
                "variable": variable,
                "cells": [
                    "" if cell is None else printable(shorten(str(cell), _LONGEST_CELL))
                    for cell in cells
                ],
            }
            for key, decision, variable, cells in zip(
                sheet["key"], sheet["decision"], variables, shown.iter_rows(), strict=True
            )
        ],
    }


def with_decisions(arguments: Arguments) -> tuple[dict[str, Any], list[str]]:
    """The keywords, with the page's decisions over those of any sheet; and any notices."""
    keywords = arguments.keywords
    typed = arguments.entries.decisions
    if not typed:
        return keywords, []
    takes = (*TAKES["reconcile"], "decisions")
    taken = {name: value for name, value in keywords.items() if name in takes}
    result = accord.reconcile(arguments.ratings, **taken)
    sheet = result.conflicts.with_columns(
        decision=pl.col("key").replace_strict(typed, default=pl.col("decision"))
    )
    notices = [note.message for note in result.on_decisions if note.code != "no-decisions"]
    if stale := {key for key, label in typed.items() if label}.difference(sheet["key"]):
        notices.append(
            f"Not used: {counted(len(stale), 'decision')} that you made on this page for other "
            "ratings than there are now."
        )
    return keywords | {"decisions": sheet}, notices
