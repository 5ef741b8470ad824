"""Prodigy's manual tasks: spans in text and audio, and boxes."""

from collections.abc import Mapping, Sequence
from typing import Any

from accord.reading.regions.marks import NO_LABEL, Exported, Found, View
from accord.reading.sources.exports.prodigy import rater_of

# In these the rater accepts or rejects what a model marked, and marks nothing.
_BINARY = ("ner", "spans", "pos", "image", "audio", "classification", "text", "html")


_CORNERS = 4  # a polygon with so many, on two x and two y values, is a box


def from_tasks(tasks: Sequence[Any], file: str, exported: Exported) -> None:
    for line, task in enumerate(tasks, 1):
        if task.get("_view_id") in _BINARY:
            exported.dropped["accept-or-reject tasks"] += 1
        elif task["answer"] != "accept":
            exported.dropped["ignored or rejected tasks"] += 1
        else:
            found = [
                _found(span) for key in ("spans", "audio_spans") for span in task.get(key) or ()
            ]
            found += [
                Found("relations", "", instead="a relation") for _ in task.get("relations") or ()
            ]
            has_text = task.keys().isdisjoint(("image", "audio", "video"))
            exported.views.append(
                View(
                    task["_input_hash"],
                    rater_of(task) or file,
                    f"Task {line} of {file!r}",
                    found,
                    task.get("text") if has_text else None,
                )
            )


def _found(span: Mapping[str, Any]) -> Found:
    label = span.get("label") or NO_LABEL
    if "start" in span:
        return Found("spans", label, (span["start"], span["end"]))
    if span.get("type", "rect") == "rect" and "width" in span:
        x, y, width, height = (float(span[key]) for key in ("x", "y", "width", "height"))
        return Found("boxes", label, (x, y, x + width, y + height))
    xs, ys = ({float(point[axis]) for point in span["points"]} for axis in (0, 1))
    if len(span["points"]) == _CORNERS and len(xs) == len(ys) == 2:
        return Found("boxes", label, (min(xs), min(ys), max(xs), max(ys)))
    return Found("polygons", label, instead="a polygon")
