"""Amazon Mechanical Turk's batch results."""

import json
import re
from collections import defaultdict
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


_PACKED = Note(
    "packed-items",
    "Each HIT's numbered answers were taken as one question about its numbered inputs. If they "
    "are different questions, rename the Input columns so that they end in no number.",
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
    boxes: dict[str, dict[str, bool]] = defaultdict(dict)
    for column, cell in row.items():
        name = column.removeprefix("Answer.")
        if column == "Answer.taskAnswers":
            for form in json.loads(cell or "[]"):
                for field, value in form.items():
                    yield from _flattened(field, value)
        elif name != column and "." in name and cell.lower() in ("true", "false"):
            question, _, option = name.rpartition(".")
            boxes[question][option] = cell.lower() == "true"
        elif name != column:
            yield name, cell.split("|") if "|" in cell else cell
    for question, options in boxes.items():
        if len(options) > 1:
            yield from _flattened(question, options)
        else:
            yield from ((f"{question}.{option}", value) for option, value in options.items())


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
    given: dict[str, set[str]] = defaultdict(set)
    for name, label in (field for _, answered in fields for field in answered):
        if name in numbered:
            given[numbered[name][2]].add(str(label))
    # Two questions about a pair of inputs are numbered alike, but seldom share their answers.
    packed = len(slots) > 1 and given.keys() == slots and bool(set.intersection(*given.values()))
    if packed:
        export.note(_PACKED)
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
