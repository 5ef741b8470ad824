"""Prodigy's JSON Lines, for choice tasks and for accept-or-reject tasks."""

from collections.abc import Mapping, Sequence
from typing import Any

from accord.reading.formats.exports.answers import Answers, Export, fields_of_records, members

# In these views, as in the manual ones, "accept" only submits the work.
_NOT_BINARY = ("blocks", "relations", "text_input", "pages")


def is_task(record: Mapping[str, Any]) -> bool:
    return "answer" in record and "_input_hash" in record and "_task_hash" in record


def _fields(task: Mapping[str, Any]) -> dict[str, Any]:
    plain = {key: value for key, value in task.items() if not isinstance(value, (list, dict))}
    return plain | members(task, "meta")


def answers(tasks: Sequence[Any], export: Export) -> Answers:
    export.fields, export.shown = fields_of_records(tasks, _fields), ["text", "title"]
    raters = list(map(rater_of, tasks))
    divided = _texts_with_several_tasks(tasks, raters)
    for row, task in enumerate(tasks):
        answer, view = task["answer"], str(task.get("_view_id"))
        void = "ignored tasks" if answer == "ignore" else ""
        is_a_part = task["_input_hash"] in divided or (task.get("spans") and "manual" not in view)
        item = task["_task_hash" if is_a_part and view != "blocks" else "_input_hash"]
        if "options" in task:
            question, label = str(task.get("label") or "choice"), list(task.get("accept") or ())
            if (style := (task.get("config") or {}).get("choice_style")) == "multiple":
                export.multiple.add(question)
            void = void or ("rejected tasks" if answer != "accept" else "")
            void = void or ("tasks with no choice" if style == "single" and not label else "")
            yield item, raters[row], question, label, void, row
        elif view.endswith("manual") or view in _NOT_BINARY:
            export.dropped["tasks that are not a choice, nor accept or reject"] += 1
        else:
            yield item, raters[row], str(task.get("label") or "answer"), answer, void, row


def _texts_with_several_tasks(tasks: Sequence[Any], raters: Sequence[Any]) -> set[Any]:
    """Return their input hashes, which tasks share when each asks about another mention."""
    first_task: dict[tuple[Any, ...], Any] = {}
    divided = set()
    for task, rater in zip(tasks, raters, strict=True):
        text, task_hash = task["_input_hash"], task["_task_hash"]
        if first_task.setdefault((text, rater, task.get("label")), task_hash) != task_hash:
            divided.add(text)
    return divided


def rater_of(task: Mapping[str, Any]) -> Any:
    return task.get("_annotator_id") or task.get("_session_id")
