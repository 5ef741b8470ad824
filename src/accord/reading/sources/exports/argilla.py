"""Argilla 2: records with nested responses, or flattened to parallel lists."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from accord.model.receipt import Note
from accord.reading.sources.exports.answers import SUGGESTIONS, Answers, Export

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


def _why_void(value: Any, status: Any) -> str:
    if isinstance(value, list) and any(isinstance(part, dict) for part in value):
        return "spans or rankings"
    return f"{status} responses" if status in _NOT_SUBMITTED else ""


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
                void = _why_void(each["value"], each.get("status"))
                yield record["id"], each["user_id"], question, each["value"], void


@lru_cache(maxsize=64)
def _questions_among(keys: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The questions that a flat record has responses to, and the keys of its suggestions."""
    asked = [key.removesuffix(_USERS) for key in keys if key.endswith(_USERS)]
    return asked, [key for key in keys if key.endswith(".suggestion")]


def from_flat(records: Sequence[Any], export: Export) -> Answers:
    for record in records:
        questions, suggestions = _questions_among(tuple(record))
        if suggestions:
            _count_suggestions(sum(record[key] is not None for key in suggestions), export)
        is_rated = False
        for question in questions:
            if not (users := record[question + _USERS]):
                continue
            item, is_rated = record["id"], True
            values = record[question + ".responses"]
            statuses = record.get(question + ".responses.status") or [None] * len(users)
            for user, value, status in zip(users, values, statuses, strict=True):
                is_plain = type(value) is not list and status not in _NOT_SUBMITTED
                yield item, user, question, value, "" if is_plain else _why_void(value, status)
        if not is_rated:
            export.dropped["unrated records"] += 1
