"""Qualtrics: a response per row, and an item per column of a matrix or a loop."""

import json
import re
from collections.abc import Sequence
from typing import Any

from accord.model.errors import InputError, quote
from accord.read.exports.answers import Answer, Answers, Export

_METADATA = {
    *("startdate", "enddate", "status", "ipaddress", "progress", "duration (in seconds)"),
    *("finished", "recordeddate", "responseid", "responseset", "externalreference"),
    *("name", "emailaddress", "externaldatareference", "distributionchannel", "userlanguage"),
}
_NOT_AN_ANSWER = re.compile(
    r"^(Recipient|Location(Lat|Long|Acc)|Q_[A-Z])|_(DO|TEXT)(_|$)|"
    r"(?i:_(first.click|last.click|page.submit|click.count)$)"
)
# Status is a sum of flags; 4 (imported) and 16 (offline) mark real responses.
_VOID_STATUS = {"preview": 1, "test": 2, "spam": 8}


def is_survey(names: Sequence[str]) -> bool:
    lower = {name.lower() for name in names}
    return "responseid" in lower and len(lower & {"startdate", "enddate", "finished", "status"}) > 1


def _question_of(column: str) -> str:
    """Q1_3 is a row of the matrix Q1, and 3_Q1 a turn of its loop."""
    return (
        re.sub(r"^\d+_", "", column) if re.match(r"\d+_", column) else re.sub(r"_\d+$", "", column)
    )


def answers(rows: Sequence[Any], export: Export) -> Answers:
    named = {column.lower(): column for column in rows[0]}
    response = named["responseid"]
    columns = [
        c for c in rows[0] if c and c.lower() not in _METADATA and not _NOT_AN_ANSWER.search(c)
    ]
    for place, row in enumerate(rows[:2]):
        if row[response].startswith("{"):
            rows = rows[place + 1 :]  # the question texts before it may be in any language
            # Embedded data has an import id too, but not a question's.
            ids = {c: json.loads(row[c])["ImportId"] if row[c][:1] == "{" else "" for c in columns}
            columns = [c for c in columns if "QID" in ids[c] and not _NOT_AN_ANSWER.search(ids[c])]
    for row in rows:
        if row[response].replace(" ", "").lower() in ("", "responseid"):
            continue
        status = row.get(named.get("status"), "").strip().lower()
        flags = int(status) if status.isdecimal() else 0
        void = next(
            (kind for kind, bit in _VOID_STATUS.items() if kind in status or flags & bit), ""
        )
        ending = row.get(named.get("finished"), "true").strip().lower()
        if ending not in ("true", "1", "false", "0"):
            raise InputError(
                f"This Qualtrics export says Finished = {quote(ending)}, so accord cannot tell "
                "real responses from previews and unfinished ones.",
                "export it with numeric values, or in English.",
            )
        finished = ending in ("true", "1")
        if void or not (finished or export.keep_unfinished):
            export.dropped[f"{void or 'unfinished'} responses"] += 1
            continue
        for column in columns:
            blank = "questions left unanswered" if row[column].strip() in ("", "-99") else ""
            yield Answer(column, row[response], _question_of(column), row[column], blank)
