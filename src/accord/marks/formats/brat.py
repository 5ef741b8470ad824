"""brat's standoff files: a folder for each annotator, with a .txt and an .ann for each text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from accord.data.errors import InputError
from accord.data.source import Source
from accord.marks.formats.marks import Mark, View

_ANN = "[!.]*.ann"  # macOS leaves a ._NAME.ann beside each on other drives
_SPAN = re.compile(r"T[^\t]*\t(\S+) (\d+) (\d+)((?:;\d+ \d+)*)(\t.*)?")


def annotators_folders(given: Sequence[Path]) -> list[Path]:
    """The folders given, or those within the only one."""
    folders = (
        list(given)
        if len(given) > 1
        else sorted(path for path in given[0].iterdir() if path.is_dir())
    )
    folders = [folder for folder in folders if any(folder.rglob(_ANN))]
    if len(folders) < max(len(given), 2):
        raise InputError(
            "A folder is read as brat's, which takes two or more annotators' folders of .ann "
            "files.",
            "give those folders, or the one that holds them. Give other files by their names.",
        )
    return folders


def _text_of(path: Path, encoding: str | None) -> str:
    source = Source.at(path)
    try:
        with source.text(source.encoding(encoding or "utf-8"), newline="") as stream:
            return stream.read()
    except UnicodeError:
        raise source.undecodable() from None


def _marks(lines: Sequence[str], place: str, dropped: Counter[str]) -> Iterator[Mark]:
    for number, line in enumerate(lines, 1):
        if span := _SPAN.fullmatch(line):
            if span[4]:  # further fragments
                instead = f"a discontinuous span (line {number})"
                yield Mark("discontinuous spans", span[1], instead=instead)
            else:
                yield Mark("spans", span[1], (span[2], span[3]))
        elif line.startswith(("R", "*")):
            yield Mark("relations", "", instead=f"a relation (line {number})")
        elif line.startswith(("E", "A", "M", "N", "#")):
            dropped["events, attributes and notes"] += 1
        elif line.strip():
            raise InputError(f"Line {number} of {place} is not in brat's standoff format.")


def views(folder: Path, rater: str, encoding: str | None, dropped: Counter[str]) -> Iterator[View]:
    for path in sorted(folder.rglob(_ANN)):
        relative = path.relative_to(folder)
        text_file = path.with_suffix(".txt")
        place = repr(f"{rater}/{relative.as_posix()}")
        lines = re.split(r"\r?\n", _text_of(path, encoding))
        text = _text_of(text_file, encoding) if text_file.is_file() else None
        item = relative.with_suffix("").as_posix()
        yield View(item, rater, place, list(_marks(lines, place, dropped)), text)
