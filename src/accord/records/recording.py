"""Writes a record where a call's `record` option says."""

from pathlib import Path

from accord.documents.files import refuse_existing, write_atomically
from accord.options.keywords import FilePath
from accord.records.record import Record


def record_path(record: FilePath | bool | None) -> Path | None:
    """Return the path to write to, if any. An existing file is refused before any work is done."""
    if record is None or isinstance(record, bool):
        return None
    refuse_existing(Path(record))
    return Path(record)


def written(record: Record, path: Path | None) -> bytes:
    content = record.to_bytes()
    if path is not None:
        write_atomically(path, content)
    return content
