"""A protocol between the worksheet's form and its file."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import tomlkit

from accord.data.errors import InputError
from accord.data.fields import Json
from accord.data.source import Source
from accord.data.terms import Design, Plan
from accord.documents.blocks import Document, printable
from accord.records.departures import design_stops
from accord.records.protocol import REMEDY, UNUSABLE, Problem, Protocol, ProtocolError, template
from accord.web.downloads import file_stem
from accord.web.submission import Draft, FieldError, Submission
from accord.web.wording import report_html
from accord.worksheets.report import protocol_section

_BLANK = tomllib.loads(template())
_PLAIN_KEYS = [
    key for key, value in _BLANK.items() if isinstance(value, (str, int)) and key != "format"
]
_DATES: Mapping[str, type[date]] = {"source_timestamp": datetime, "approved": date}
_PARTS = ("name", "definition", "rationale")
_ANSWERS = {"yes": True, "no": False}
_FIELD_OF_STOP = {
    "ordered-categories": "ordered_categories",
    "clustered-units": "independent_units",
    "dependent-observers": "independent_observers",
    "adjudicated": "adjudicated",
    "quotas": "quotas",
    "inference-needed": "inference_needed",
    "other-primary": "primary",
}


def protocol_file(submission: Submission) -> Source | None:
    """Return the worksheet's own protocol, or one that was given to an analysis."""
    if submission.entries.protocol:
        return Source("protocol", submission.entries.protocol.encode())
    return submission.file("protocol") if submission.entries.task == "analyze" else None


def protocol_of(submission: Submission) -> Protocol | None:
    file = protocol_file(submission)
    return Protocol.read(file) if file else None


def _typed(key: str, text: str) -> object:
    """Return the text as its key's type, or as it is, for the protocol's own check to report."""
    with suppress(ValueError):
        if key in _DATES and not text.isdecimal():
            return _DATES[key].fromisoformat(text)
        if isinstance(_BLANK[key], int):
            return int(text or 0)
    return text


def _listed(draft: Draft) -> dict[str, list[int]]:
    """The form's rows that hold anything, for each of the protocol's two lists."""
    rows: dict[str, list[int]] = {"categories": [], "extra_categories": []}
    for number, row in enumerate(draft.categories):
        if any(row.get(part, "").strip() for part in _PARTS):
            rows["extra_categories" if row.get("use") == "extra" else "categories"].append(number)
    return rows


def text_of(draft: Draft) -> str:
    """Return the draft as TOML, with the template's comments."""
    document: Any = tomlkit.parse(template())
    fields = {key: text.strip() for key, text in draft.fields.items()}
    for key in _PLAIN_KEYS:
        document[key] = _typed(key, fields.get(key, ""))
    for key in _BLANK["design"]:
        text = fields.get(key, "")
        document["design"][key] = text if key == "quota_justification" else _ANSWERS.get(text, text)
    offered, extra = (
        [{part: draft.categories[n].get(part, "").strip() for part in _PARTS} for n in numbers]
        for numbers in _listed(draft).values()
    )
    blocks, inline = tomlkit.aot(), tomlkit.array()
    blocks.extend(offered or [dict.fromkeys(_PARTS, "")])
    inline.extend(extra)
    document["categories"] = blocks
    document["plan"].update(
        primary=fields.get("primary", ""),
        comparators=draft.comparators,
        extra_categories=inline,
        weights=fields.get("weights", ""),
    )
    return tomlkit.dumps(document)


def _as_text(key: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if key in _DATES:  # a date picker cannot show anything else
        with suppress(ValueError):
            if not str(value).isdecimal():
                return _DATES[key].fromisoformat(str(value)).isoformat()
        return ""
    return "" if value == 0 else str(value)


def _draft_of(content: Mapping[str, Any]) -> Json:
    def part(table: Mapping[str, Any], key: str, kind: type) -> Any:
        value = table.get(key)
        return value if isinstance(value, kind) else kind()

    plan = part(content, "plan", dict)
    values = {**content, **part(content, "design", dict), **plan}
    keys = (*_PLAIN_KEYS, *_BLANK["design"], "primary", "weights")
    rows = {"": part(content, "categories", list), "extra": part(plan, "extra_categories", list)}
    return {
        "fields": {key: _as_text(key, values[key]) for key in keys if key in values},
        "comparators": list(map(str, part(plan, "comparators", list))),
        "categories": [
            {name: str(row.get(name, "")) for name in _PARTS} | {"use": use}
            for use, categories in rows.items()
            for row in categories
            if isinstance(row, dict)
        ],
    }


def _for_the_form(problem: Problem, draft: Draft) -> Json:
    place = problem.place
    key = place[-1]
    field = str(key)
    if len(place) > 2 and isinstance(number := place[-2], int):
        rows = _listed(draft)[str(place[-3])] or [0]
        field = f"category-{rows[number]}-{key}"
    fault = problem.fault.replace("must be true or false", "is not answered")
    return {"field": field, "fault": printable(fault.removeprefix("(K) "))}


def _stops(design: Design, plan: Plan) -> list[Json]:
    return [
        {
            "field": _FIELD_OF_STOP[stop.code],
            "says": stop.message,
            "isHandled": stop.analyze is not None,
        }
        for stop in design_stops(design, plan)
    ]


def review(submission: Submission) -> Json:
    """What the draft still lacks, and which of its answers would stop the worksheet."""
    draft = submission.entries.draft
    problems = []
    try:
        Protocol.parse(text_of(draft)).terms()
    except ProtocolError as error:
        problems = [_for_the_form(problem, draft) for problem in error.problems]
    # A question that is not answered yet stops nothing.
    answers: Json = {
        key: _ANSWERS.get(draft.fields.get(key, ""), key.startswith("independent"))
        for key in _BLANK["design"]
    }
    answers["quota_justification"] = draft.fields.get("quota_justification", "")
    plan = Plan.model_construct(primary=draft.fields.get("primary") or "randolph")
    return {"problems": problems, "stops": _stops(Design(**answers), plan)}


def _frozen(protocol: Protocol) -> Json:
    terms = protocol.sealed_terms()
    return {
        "text": protocol.text,
        "html": report_html(Document("The protocol is frozen", [protocol_section(terms)])),
        "file": f"{file_stem(terms.construct_)} protocol.toml",
        "study": terms.construct_,
        "categories": terms.names,
        "units": terms.units,
        "ratingsPerUnit": terms.ratings_per_unit,
        "stops": _stops(terms.design, terms.plan),
    }


def freeze(submission: Submission) -> Json:
    return _frozen(Protocol.parse(text_of(submission.entries.draft)).frozen())


def save(submission: Submission) -> Json:
    draft = submission.entries.draft
    name = file_stem(draft.fields.get("construct", ""))
    return {"text": text_of(draft), "file": f"{name} protocol, unfinished.toml"}


def load(submission: Submission) -> Json:
    """Return the form that a protocol fills; a frozen one is also taken up as it is."""
    if (file := submission.file("protocol")) is None:
        raise FieldError("protocol", "Choose a protocol file first.")
    protocol = Protocol.read(file)
    if protocol.state == "edited":
        raise InputError(UNUSABLE["edited"], REMEDY["edited"])
    if protocol.content.keys().isdisjoint(_PLAIN_KEYS):
        raise InputError(f"{file.title} is not a protocol: it has none of a protocol's keys.")
    frozen = _frozen(protocol) if protocol.state == "frozen" else None
    return {"draft": _draft_of(protocol.content), "frozen": frozen}
