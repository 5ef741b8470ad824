"""Label Studio: JSON with whole tasks, and the flat CSV, TSV and JSON-MIN."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from accord.model.errors import InputError
from accord.model.messages import option
from accord.model.receipt import Note
from accord.model.scale import fold
from accord.reading.sources.exports.answers import SUGGESTIONS, UNTICKED, Answers, Export

_BOOKKEEPING = {"annotation_id", "annotator", "id", "lead_time", "created_at", "updated_at"}
# A choice that has one of these was made for a region, or for one entry of a list.
_OF_A_PART = {"start", "x", "points", "ranges", "rle", "sequence", "item_index"}
_GROUND_TRUTH = Note(
    "ground-truth",
    "Some annotations are marked as ground truth and were counted as ratings.",
    "If they are a reference, not an independent rater's work, leave their author out with "
    f"{option('drop_rater')}.",
)
_USUALLY_FILLED = 0.8  # the share of rows above which a column is a question, not a comment


def is_task(record: Mapping[str, Any]) -> bool:
    return (
        "data" in record and "id" in record and ("annotations" in record or "completions" in record)
    )


def is_flat(names: Container[str]) -> bool:
    return all(name in names for name in ("annotation_id", "annotator", "id", "lead_time"))


def _label(value: Mapping[str, Any]) -> Any:
    if "taxonomy" in value:
        return [" > ".join(path) for path in value["taxonomy"]]
    for key in ("choices", "rating", "number", "selected"):
        if key in value:
            return value[key]
    return None


def annotations_of(task: Mapping[str, Any]) -> Sequence[Any]:
    return task.get("annotations") or task.get("completions") or ()


def finished(annotations: Iterable[Any], dropped: Counter[str]) -> Iterator[tuple[Any, Any]]:
    """Each annotation that was not cancelled, after its author."""
    for annotation in annotations:
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            dropped["cancelled annotations"] += 1
        else:
            author = annotation.get("completed_by")
            yield author["id"] if isinstance(author, dict) else author, annotation


def from_tasks(tasks: Sequence[Any], export: Export) -> Answers:
    # With no box ticked, Label Studio deletes the result, so who answered what is noted.
    answered: list[tuple[Any, Any, list[str]]] = []
    choices: dict[str, None] = {}
    dropped = export.dropped
    for task in tasks:
        if drafts := task.get("drafts"):
            dropped["drafts"] += len(drafts)
        if task.get("predictions"):
            dropped["model predictions"] += len(task["predictions"])
            export.note(SUGGESTIONS)
        if not (annotations := annotations_of(task)):
            dropped["unrated tasks"] += 1
        for rater, annotation in finished(annotations, dropped):
            if annotation.get("ground_truth"):
                export.note(_GROUND_TRUTH)
            questions: list[str] = []
            answered.append((task["id"], rater, questions))
            for result in annotation.get("result") or ():
                label = _label(value := result.get("value") or {})
                if label is None or not (
                    _OF_A_PART.isdisjoint(value) and _OF_A_PART.isdisjoint(result)
                ):
                    dropped["results that are not a choice or rating"] += 1
                    continue
                questions.append(question := result["from_name"])
                if isinstance(label, list):
                    choices[question] = None
                yield task["id"], rater, question, label, ""
    for item, rater, questions in answered:
        for question in choices:
            if question not in questions:
                yield item, rater, question, [], UNTICKED


def parsed(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(('{"', '[{"', '["')):
        with suppress(ValueError):  # a task's own text may start like that
            return json.loads(cell)
    return cell


def is_regions(cell: Any) -> bool:
    parts = cell if isinstance(cell, list) else [cell]
    return any(isinstance(part, dict) and not _OF_A_PART.isdisjoint(part) for part in parts)


def _cell_label(cell: Any) -> Any:
    if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], dict):
        cell = cell[0]
    return _label(cell) if isinstance(cell, dict) else cell


def from_rows(rows: Sequence[Any], export: Export) -> Answers:
    seen: dict[tuple[str, Any], set[str]] = defaultdict(set)
    rated = [row for row in rows if row.get("annotation_id")]
    unrated = [row for row in rows if row.get("id") and not row.get("annotation_id")]
    export.dropped["unrated tasks"] += len(unrated)
    names = [name for name in dict.fromkeys(key for row in rated for key in row) if name]
    names = [
        n for n in names if n not in _BOOKKEEPING | {"agreement"} and not n.startswith("_data_")
    ]
    # The flat formats drop a choice's coordinates, so beside regions it may belong to any of them.
    export.regions = [n for n in names if any(is_regions(parsed(row.get(n))) for row in rated)]
    names = [name for name in names if name not in export.regions]
    for row in rated:
        if row.get("annotator") in (None, ""):
            raise InputError(
                f"Annotation {row['annotation_id']} of this Label Studio export names "
                "no annotator.",
                "export the project as JSON, which keeps each annotator's id.",
            )
        for name in names:
            seen[name, row["id"]].add(fold(str(row.get(name))))
            label = _cell_label(parsed(row.get(name)))
            label, void = ([], UNTICKED) if label in (None, "") else (label, "")
            yield row["id"], row["annotator"], name, label, void
    # Only a task's own data is certain to be the same in all its annotations.
    varying = {name for (name, _), values in seen.items() if len(values) > 1}
    # A column that is often blank may be a comment, beside a question on which all agree.
    answered = any(
        sum(bool(row.get(name)) for row in rated) > _USUALLY_FILLED * len(rated) for name in varying
    )
    for name in set(names) - varying:
        values = {str(row.get(name)) for row in rated}
        is_data = any(row.get(name) for row in unrated) or 2 * len(values) > len(seen) / len(names)
        if answered or is_data:
            export.minor.add(name)
