"""Label Studio's regions in text, audio and images: whole tasks, and the flat CSV and JSON-MIN."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from accord.data.errors import InputError
from accord.marks.formats.marks import NO_LABEL, RELATION, Mark, View
from accord.reading.formats.exports.label_studio import annotations_of, finished, is_regions, parsed

_OTHER_SHAPES = {
    "points": "a polygon",
    "vertices": "a polygon",
    "rle": "a mask",
    "imageDataURL": "a mask",
    "radiusX": "an ellipse",
    "sequence": "a box that moves in a video",
    "ranges": "ranges of a video's frames",
}
_BARE_SHAPES = ("rectangle", "polygon", "brush", "ellipse", "keypoint", "videorectangle")
_OVERHANG = 1  # percent; a box that was dragged to the edge may end a little past it


def views_of_tasks(tasks: Sequence[Any], file: str, dropped: Counter[str]) -> Iterator[View]:
    field = _field_of_text(
        (task["data"], annotation.get("result") or ())
        for task in tasks
        for annotation in annotations_of(task)
    )
    for task in tasks:
        dropped["drafts"] += len(task.get("drafts") or ())
        dropped["model predictions"] += len(task.get("predictions") or ())
        for rater, annotation in finished(annotations_of(task), dropped):
            view = _view(task["id"], rater, annotation.get("result") or (), task["data"].get(field))
            yield view._replace(content=view.text or str(task["data"]))


def views_of_rows(rows: Sequence[Any], file: str, dropped: Counter[str]) -> Iterator[View]:
    def results_of(row: Mapping[str, Any]) -> list[dict[str, Any]]:
        cells = ((name, parsed(cell)) for name, cell in row.items())
        return [
            {"from_name": name, "value": value, "original_length": value.get("original_length")}
            for name, cell in cells
            if is_regions(cell)
            for value in (cell if isinstance(cell, list) else [cell])
        ]

    annotated = [(row, results_of(row)) for row in rows if row.get("annotation_id")]
    field = _field_of_text(annotated)
    for row, results in annotated:
        if row["annotator"] in (None, ""):
            raise InputError(
                f"Annotation {row['annotation_id']} names no annotator.",
                "export the project as JSON.",
            )
        yield _view(row["id"], row["annotator"], results, row.get(field))


def _field_of_text(annotations: Iterable[tuple[Mapping[str, Any], Sequence[Any]]]) -> str | None:
    """The field that holds a span's text at its offsets, since the export does not name it."""
    for data, results in annotations:
        for value in (result.get("value") or {} for result in results):
            if isinstance(value.get("start"), int) and isinstance(value.get("text"), str):
                part = slice(value["start"], value["end"])
                for name, text in data.items():
                    if isinstance(text, str) and text[part] == value["text"]:
                        return name
    return None


def _view(item: Any, rater: Any, results: Sequence[Any], text: Any) -> View:
    place = f"Task {item}, by annotator {rater},"
    marks: list[Mark] = []
    # A shape and its labels may be two results, with one id.
    labelled = {result.get("id") for result in results if _labels(result) is not None}
    length = None
    for result in results:
        if result.get("type") == "relation":
            marks.append(RELATION)
            continue
        labels = _labels(result)
        is_bare = result.get("type") in _BARE_SHAPES and result.get("id") not in labelled
        if labels is not None or is_bare:
            bounds, instead = _bounds(result, place)
            length = result.get("original_length") or length
            question, on = result["from_name"], result.get("to_name", "")
            marks += (Mark(question, label, bounds, instead, on) for label in labels or [NO_LABEL])
    shown = text if isinstance(text, str) else None
    return View(item, rater, place, marks, shown, length, content=text or None)


def _labels(result: Mapping[str, Any]) -> list[Any] | None:
    value = result.get("value") or {}
    return next((value[key] for key in value if key.endswith("labels")), None)


def _bounds(result: Mapping[str, Any], place: str) -> tuple[tuple[Any, ...], str]:
    """The region's bounds; or none, and what the region is instead.

    A box is in percent of the image's sides, which leaves every ratio of areas as it is.
    """
    value = result["value"]
    if shape := next((_OTHER_SHAPES[key] for key in value if key in _OTHER_SHAPES), None):
        return (), shape
    if result.get("item_index"):
        return (), "regions in several images"
    if "startOffset" in value:
        whole = value.get("globalOffsets")
        return ((whole["start"], whole["end"]), "") if whole else ((), "a span of paragraphs")
    if "start" in value:
        return (value["start"], value["end"]), ""
    if "height" not in value:
        return (), "a key point"
    if float(value.get("rotation") or 0) % 360:
        return (), "a rotated box"
    x, y, width, height = (float(value[key]) for key in ("x", "y", "width", "height"))
    if min(x, y) < -_OVERHANG or max(x + width, y + height) > 100 + _OVERHANG:
        raise InputError(
            f"{place} has a box outside its image: the bounds are percentages, 0 to 100."
        )
    return (x, y, x + width, y + height), ""
