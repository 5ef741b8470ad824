"""doccano's spans, which come as a file for each annotator."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from accord.marks.formats.marks import RELATION, Mark, View

_KEYS = ("entities", "label", "labels")


def _spans(record: Mapping[str, Any]) -> list[Any] | None:
    return next((record[key] for key in _KEYS if isinstance(record.get(key), list)), None)


def is_export(records: Sequence[Any]) -> bool:
    """Whether the records hold spans. In an export of classifications, the list holds words."""
    return all(
        isinstance(record.get("text", record.get("data")), str)
        and (spans := _spans(record)) is not None
        and all(isinstance(span, (list, dict)) for span in spans)
        for record in records
    )


def _mark(span: Any) -> Mark:
    if isinstance(span, dict):
        span = span["start_offset"], span["end_offset"], span["label"]
    return Mark("spans", span[2], (span[0], span[1]))


def views(records: Sequence[Any], file: str, dropped: Counter[str]) -> Iterator[View]:
    for line, record in enumerate(records, 1):
        text = record.get("text", record.get("data"))
        place = f"Line {line} of {file!r}"
        relations = [RELATION] * len(record.get("relations") or ())
        marks = [*map(_mark, _spans(record) or ()), *relations]
        yield View(record.get("id"), file, place, marks, text, content=text)
