"""A result in the format that a file's suffix names, written without harm to other files."""

import io
import os
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from accord.model.errors import AccordError, OptionError
from accord.present.blocks import Json
from accord.study.storage import readable_json

if TYPE_CHECKING:
    import polars as pl

SUFFIXES = (".html", ".md", ".json", ".xlsx", ".csv")
# How the files that accord writes begin.
_OWN_STARTS = {
    ".json": (b'{\n  "schema"',),
    ".csv": tuple(
        b"\xef\xbb\xbf" + head for head in (b"item,ratings,agreement,", b"section,table,")
    ),
}


def check_target(path: Path, inputs: Sequence[Path]) -> None:
    """A report may replace an earlier report, but never ratings or a record."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise OptionError(
            f"Cannot tell a format from {path.name!r}.", f"end it in {', '.join(SUFFIXES)}."
        )
    if not path.is_file() or not path.stat().st_size:
        return
    if any(os.path.exists(each) and path.samefile(each) for each in inputs):
        raise AccordError(
            f"{str(path)!r} is an input, and is never overwritten.", "choose another name."
        )
    if not _is_report(path, suffix):
        raise AccordError(
            f"{str(path)!r} exists and is not one of accord's reports, so it was not overwritten.",
            "choose another name, or delete it first.",
        )


def _is_report(path: Path, suffix: str) -> bool:
    from accord.present.spreadsheet import MAKER

    with path.open("rb") as stream:
        head = stream.read(4096)
        if suffix != ".xlsx":
            is_stored = b'"accord record"' in head or b"ratings_per_unit =" in head
            return head.startswith(_OWN_STARTS.get(suffix, b"")) and not is_stored
        try:
            return MAKER.encode() in zipfile.ZipFile(io.BytesIO(head + stream.read())).read(
                "docProps/core.xml"
            )
        except (zipfile.BadZipFile, KeyError):
            return False


def rendered(
    suffix: str,
    summary: Callable[[], Json],
    whole: Callable[[], Json],
    items: Callable[[], "pl.DataFrame"] | None,
    reword: Callable[[str], str] = str,
) -> bytes:
    from accord.present import markdown, spreadsheet
    from accord.present.describe import describe

    if suffix == ".json":
        return (readable_json(whole()) + "\n").encode()
    if suffix == ".csv" and items is not None:
        return spreadsheet.csv_bytes(items())
    document = describe(summary())
    if suffix == ".html":
        from accord.present import html

        return html.render(document, reword).encode()
    if suffix == ".md":
        return markdown.render(document).encode()
    if suffix == ".csv":
        return spreadsheet.csv_bytes(spreadsheet.cells_frame(document))
    return spreadsheet.workbook_bytes(document)
