"""Prodigy's manual tasks: spans in text and audio, and boxes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from accord.marks.formats.marks import NO_LABEL, RELATION, Mark, View
from accord.reading.formats.exports.prodigy import rater_of

# In these the rater accepts or rejects what a model marked, and marks nothing.
_BINARY = ("ner", "spans", "pos", "image", "audio", "classification", "text", "html")
_CORNERS = 4  # a polygon with so many, on two x and two y values, is a box


def views(tasks: Sequence[Any], file: str, dropped: Counter[str]) -> Iterator[View]:
    for line, task in enumerate(tasks, 1):
        if task.get("_view_id") in _BINARY:
            dropped["accept-or-reject tasks"] += 1
        elif task["answer"] != "accept":
            dropped["ignored or rejected tasks"] += 1
        else:
            spans = [*(task.get("spans") or ()), *(task.get("audio_spans") or ())]
            marks = [*map(_mark, spans), *(RELATION for _ in task.get("relations") or ())]
            text = task.get("text") if task.keys().isdisjoint(("image", "audio", "video")) else None
            place = f"Task {line} of {file!r}"
            yield View(task["_input_hash"], rater_of(task) or file, place, marks, text)


def _mark(span: Mapping[str, Any]) -> Mark:
    label = span.get("label") or NO_LABEL
    if "start" in span:
        return Mark("spans", label, (span["start"], span["end"]))
    if span.get("type", "rect") == "rect" and "width" in span:
        x, y, width, height = (float(span[key]) for key in ("x", "y", "width", "height"))
        return Mark("boxes", label, (x, y, x + width, y + height))
    xs, ys = ({float(point[axis]) for point in span["points"]} for axis in (0, 1))
    if len(span["points"]) == _CORNERS and len(xs) == len(ys) == 2:
        return Mark("boxes", label, (min(xs), min(ys), max(xs), max(ys)))
    return Mark("polygons", label, instead="a polygon")
