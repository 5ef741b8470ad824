"""A result in the format that a file's suffix names, written without harm to other files."""

import os
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from accord.model.errors import AccordError, OptionError
from accord.present.blocks import Document

SUFFIXES = (".html", ".md", ".json", ".xlsx", ".csv")
_CSV_HEADINGS = re.compile(
    rb"\xef\xbb\xbf(section,table,row,column,value|item,ratings,agreement,majority,strict_majority,"
    rb"tie,split(,(like_items|cluster|group|reference|weight|disclosures|rater: "
    rb'[^,]*|"rater: .*"))*)\n'
)


def check_target(path: Path, inputs: Sequence[Path]) -> None:
    """A report may replace an earlier report, but never ratings or a record."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise OptionError(
            f"Cannot tell a format from {path.name!r}.", f"end it in {', '.join(SUFFIXES)}."
        )
    if not path.parent.is_dir() or path.is_dir():
        raise AccordError(f"Cannot write {str(path)!r}: it is a folder, or its folder is missing.")
    if not path.is_file() or not path.stat().st_size:
        return
    if any(os.path.exists(each) and path.samefile(each) for each in inputs):
        raise AccordError(
            f"{str(path)!r} is an input, and is never overwritten.", "choose another name."
        )
    if not _is_report(path, suffix):
        raise AccordError(
            f"{str(path)!r} exists and is not a report as accord wrote it, so it was not "
            "overwritten.",
            "choose another name, or delete it first.",
        )


def _is_report(path: Path, suffix: str) -> bool:
    """Whether accord wrote it; a spreadsheet that somebody has added to is theirs."""
    from accord.present.spreadsheet import MAKER

    if suffix == ".xlsx":
        try:
            with zipfile.ZipFile(path) as archive:
                about = archive.read("docProps/core.xml").decode()
        except (zipfile.BadZipFile, KeyError, UnicodeError):
            return False
        return MAKER in about and "<cp:lastModifiedBy></cp:lastModifiedBy>" in about
    with path.open("rb") as stream:
        head = stream.read(2**16)
        stream.seek(max(0, path.stat().st_size - 200))
        last_line = stream.read().rstrip().rpartition(b"\n")[2]
    return {
        ".csv": bool(_CSV_HEADINGS.match(head)),
        ".json": head.replace(b"\r", b"").startswith(b'{\n  "schema"'),
        ".html": b'<meta name="generator" content="accord ' in head,
        ".md": last_line.startswith(b"Computed with accord "),
    }[suffix]


def rendered(suffix: str, document: Document) -> bytes:
    from accord.present import html, markdown, spreadsheet

    if suffix == ".html":
        return html.render(document).encode()
    if suffix == ".md":
        return markdown.render(document).encode()
    if suffix == ".csv":
        return spreadsheet.csv_bytes(spreadsheet.cells_frame(document))
    return spreadsheet.workbook_bytes(document)
