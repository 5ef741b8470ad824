"""Amazon Mechanical Turk's batch results."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from accord.model.errors import InputError, listing, quote
from accord.model.receipt import Note
from accord.read.exports.answers import Answer, Answers, Export
from accord.read.headings import kind_of

_REJECTED = Note(
    "rejected-work",
    "Rejected assignments were not counted. If workers were rejected for disagreeing with "
    "others, that inflates agreement.",
)


def is_batch(names: Sequence[str]) -> bool:
    answered = any(name.startswith("Answer.") for name in names)
    return answered and {"HITId", "WorkerId", "AssignmentStatus"}.issubset(names)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield name, value
    elif all(isinstance(each, bool) for each in value.values()):  # radio buttons or check boxes
        yield name, [option for option, chosen in value.items() if chosen]
    else:
        for key, each in value.items():
            yield from _flattened(f"{name}.{key}".lstrip("."), each)


def _fields(row: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    for column, cell in row.items():
        if column == "Answer.taskAnswers":
            for form in json.loads(cell or "[]"):
                for name, value in form.items():
                    yield from _flattened(name, value)
        elif column.startswith("Answer."):
            yield column.removeprefix("Answer."), cell.split("|") if "|" in cell else cell


def answers(rows: Sequence[Any], export: Export) -> Answers:
    item_column = export.item_column or "HITId"
    inputs = [name for name in rows[0] if name.startswith("Input.")]
    if item_column not in rows[0]:
        raise InputError(
            f"--item names {quote(item_column)}, but there is no such column.",
            f"use HITId or one of {listing(inputs)}.",
        )
    slots = {match[1] for name in inputs if (match := re.search(r"(\d+)$", name))}
    fields = [(row, list(_fields(row))) for row in rows if row["HITId"]]
    # Input.x1, Answer.y1, Input.x2, Answer.y2 pack several items into one HIT.
    numbered = {
        name: match
        for name in {name for _, answered in fields for name, _ in answered}
        if (match := re.fullmatch(r"(.*?)[_-]?(\d+)((?:\.\w+)?)", name))
    }
    packed = len(slots) > 1 and {match[2] for match in numbered.values()} == slots
    for row, answered in fields:
        if row["AssignmentStatus"].strip().lower() == "rejected":
            export.dropped["rejected assignments"] += 1
            export.note(_REJECTED)
            continue
        for name, label in answered:
            item, question = row[item_column], name
            if packed and (match := numbered.get(name)):
                item, question = f"{item}#{match[2]}", match[1] + match[3]
            if kind_of(question) == "remark" or "feedback" in question.lower():
                export.minor.add(question)
            void = "blank answers" if label in ("", "{}", None) else ""
            yield Answer(item, row["WorkerId"], question, label, void)
