"""Argilla 2: records with nested responses, or flattened to parallel lists."""

from collections.abc import Mapping, Sequence
from typing import Any

from accord.model.receipt import Note
from accord.reading.sources.exports.answers import SUGGESTIONS, Answer, Answers, Export

_NO_STATUS = Note(
    "drafts-unknown",
    "Argilla's nested export does not say which responses are drafts or were discarded, so all "
    "were counted. Export with records.to_list(flatten=True) to leave them out.",
)
_NOT_SUBMITTED = ("draft", "discarded")
_USERS = ".responses.users"


def is_nested(record: Mapping[str, Any]) -> bool:
    return "fields" in record and "responses" in record and "id" in record


def is_flat(record: Mapping[str, Any]) -> bool:
    return "_server_id" in record or any(str(key).endswith(_USERS) for key in record)


def _answer(item: Any, question: str, user: Any, value: Any, status: Any) -> Answer:
    if type(value) is list and any(isinstance(part, dict) for part in value):
        return item, user, question, value, "spans or rankings"
    return item, user, question, value, f"{status} responses" if status in _NOT_SUBMITTED else ""


def _count_suggestions(count: int, export: Export) -> None:
    if count:
        export.dropped["model suggestions"] += count
        export.note(SUGGESTIONS)


def from_nested(records: Sequence[Any], export: Export) -> Answers:
    for record in records:
        _count_suggestions(len(record.get("suggestions") or ()), export)
        export.dropped["unrated records"] += not record["responses"]
        for question, responses in (record["responses"] or {}).items():
            for each in responses:
                if "status" not in each:
                    export.note(_NO_STATUS)
                yield _answer(
                    record["id"], question, each["user_id"], each["value"], each.get("status")
                )


def from_flat(records: Sequence[Any], export: Export) -> Answers:
    for record in records:
        suggested = [
            key for key in record if key.endswith(".suggestion") and record[key] is not None
        ]
        _count_suggestions(len(suggested), export)
        asked = [key.removesuffix(_USERS) for key in record if key.endswith(_USERS) and record[key]]
        export.dropped["unrated records"] += not asked
        for question in asked:
            users, values = record[question + _USERS], record[f"{question}.responses"]
            statuses = record.get(f"{question}.responses.status") or [None] * len(users)
            for user, value, status in zip(users, values, statuses, strict=True):
                yield _answer(record["id"], question, user, value, status)
