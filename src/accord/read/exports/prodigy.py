"""Prodigy's JSON Lines, for choice tasks and for accept-or-reject tasks."""

from collections.abc import Mapping, Sequence
from typing import Any

from accord.read.exports.answers import Answer, Answers, Export


def is_task(record: Mapping[str, Any]) -> bool:
    return "answer" in record and "_input_hash" in record and "_task_hash" in record


def answers(tasks: Sequence[Any], export: Export) -> Answers:
    for task in tasks:
        rater = task.get("_annotator_id") or task.get("_session_id")
        answer = task["answer"]
        void = "ignored tasks" if answer == "ignore" else ""
        if "options" in task:
            question, label = str(task.get("label") or "choice"), list(task.get("accept") or ())
            if (task.get("config") or {}).get("choice_style") == "multiple":
                export.multiple.add(question)
            void = void or ("rejected tasks" if answer != "accept" else "")
            yield Answer(task["_input_hash"], rater, question, label, void)
        elif "spans" in task and str(task.get("_view_id")).endswith("manual"):
            export.dropped["span annotations"] += 1
        else:
            # Each span of one text is a task of its own.
            item = task["_task_hash" if task.get("spans") else "_input_hash"]
            yield Answer(item, rater, str(task.get("label") or "answer"), answer, void)
