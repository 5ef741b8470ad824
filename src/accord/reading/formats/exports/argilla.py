"""Argilla 2: records with nested responses, or flattened to parallel lists."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from accord.data.receipt import Note
from accord.reading.formats.exports.answers import (
    SPANS_OR_RANKINGS,
    SUGGESTIONS,
    Answers,
    Export,
    fields_of_records,
    members,
)

_NO_STATUS = Note(
    "drafts-unknown",
    "Argilla's nested export does not say which responses are drafts or were discarded, so all "
    "were counted. Export with records.to_list(flatten=True) to leave them out.",
)
_NOT_SUBMITTED = ("draft", "discarded")
_USERS = ".responses.users"
_NOT_A_FIELD = re.compile(r"^_|(^|\.)(responses|suggestions?)\b|^(fields|metadata|vectors)$")


def is_nested(record: Mapping[str, Any]) -> bool:
    return "fields" in record and "responses" in record and "id" in record


def is_flat(record: Mapping[str, Any]) -> bool:
    return "_server_id" in record or any(str(key).endswith(_USERS) for key in record)


def _why_void(value: Any, status: Any) -> str:
    if status in _NOT_SUBMITTED:
        return f"{status} responses"
    are_objects = isinstance(value, list) and any(isinstance(part, dict) for part in value)
    return SPANS_OR_RANKINGS if are_objects else ""


def _note_control(question: str, value: Any, export: Export) -> None:
    if type(value) is int:  # only a rating question gives numbers; a label is a text
        export.scales[question] = "ordinal"


def _count_suggestions(count: int, export: Export) -> None:
    if count:
        export.dropped["model suggestions"] += count
        export.note(SUGGESTIONS)


def _fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a record's fields and metadata, which in a flat one stand beside the responses."""
    flat = {key: record[key] for key in record if not _NOT_A_FIELD.search(key)}
    return {**flat, **(record.get("fields") or {}), **members(record, "metadata")}


def _with_fields(records: Sequence[Any], export: Export) -> Iterator[tuple[int, Any]]:
    export.fields = fields_of_records(records, _fields)
    export.shown = [n for n in export.fields if "." not in n and n not in ("id", "status")]
    return enumerate(records)


def from_nested(records: Sequence[Any], export: Export) -> Answers:
    for row, record in _with_fields(records, export):
        _count_suggestions(len(record.get("suggestions") or ()), export)
        export.dropped["unrated records"] += not record["responses"]
        for question, responses in (record["responses"] or {}).items():
            for answer in responses:
                if "status" not in answer:
                    export.note(_NO_STATUS)
                _note_control(question, answer["value"], export)
                void = _why_void(answer["value"], answer.get("status"))
                yield record["id"], answer["user_id"], question, answer["value"], void, row


@lru_cache(maxsize=64)
def _questions_among(keys: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The questions that a flat record has responses to, and the keys of its suggestions."""
    questions = [key.removesuffix(_USERS) for key in keys if key.endswith(_USERS)]
    return questions, [key for key in keys if key.endswith(".suggestion")]


def from_flat(records: Sequence[Any], export: Export) -> Answers:
    for row, record in _with_fields(records, export):
        questions, suggestions = _questions_among(tuple(record))
        if suggestions:
            _count_suggestions(sum(record[key] is not None for key in suggestions), export)
        is_rated = False
        for question in questions:
            if not (users := record[question + _USERS]):
                continue
            item, is_rated = record["id"], True
            values = record[question + ".responses"]
            _note_control(question, values[0], export)
            statuses = record.get(question + ".responses.status") or [None] * len(users)
            for user, value, status in zip(users, values, statuses, strict=True):
                is_plain = type(value) is not list and status not in _NOT_SUBMITTED
                void = "" if is_plain else _why_void(value, status)
                yield item, user, question, value, void, row
        if not is_rated:
            export.dropped["unrated records"] += 1
