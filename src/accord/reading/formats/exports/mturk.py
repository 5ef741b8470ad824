"""Amazon Mechanical Turk's batch results."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl

from accord.data.receipt import Note
from accord.data.scale import bare
from accord.reading.formats import format_2
from accord.reading.formats.exports.answers import (
    BLANK,
    COLUMNS,
    Export,
    Field,
    fields_of_columns,
    label_text,
)
from accord.reading.formats.table import NESTED, SET_MARK, Table

_BUILT_IN = {name.lower(): name for name in ("HITId", "WorkerId", "AssignmentStatus")}
_PREFIXED = re.compile(r"(?is)(answer|input)[._ ](.+)")
_ASIDE = re.compile(r"(?i)feedback|comment|(\b|_)(notes?|time|seconds|confidence|reason)$")
_LOG = re.compile(
    r"(?i)(assignment|hit|worker).?id$|user.?agent|elapsed|time.?(spent|taken|stamp)|"
    r"(\b|_|(?-i:(?=[A-Z])))(clicks?(.?count)?|logs?|timer?|timings?|duration|(?-i:[Mm]s))$"
)
# Free text is mostly said once, and is either varied or long.
_SAID_ONCE, _MANY_TEXTS, _LONG_TEXT = 0.8, 10, 40
_ANSWERS_JUDGED = 20_000
# The number of a HIT's item stands after a field's name, or before it.
_NUMBERED = re.compile(r"(.*?)[_-]?(?P<last>\d+)((?:\.\w+)?)|(?P<first>\d+)[_-](.+)")
_REJECTED = Note(
    "rejected-work",
    "Rejected assignments were not counted. If workers were rejected for disagreeing with "
    "others, that inflates agreement.",
    method="Rejected assignments were not counted [why they were rejected].",
)
_PACKED = Note(
    "packed-items",
    "Each HIT's numbered answers were taken as one question about several items. If they are "
    "different questions, rename the Answer columns so that they hold no number.",
)


def as_exported(heading: str) -> str:
    """Mechanical Turk's own spelling of a heading, such as "Answer.tone" for "answer_tone"."""
    if match := _PREFIXED.fullmatch(heading):
        return f"{match[1].title()}.{match[2]}"
    return _BUILT_IN.get(bare(heading), heading)


def is_batch(table: Table) -> bool:
    names = set(map(as_exported, table.headings))
    return any(name.startswith("Answer.") for name in names) and names >= {*_BUILT_IN.values()}


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield name, value
    elif not all(isinstance(part, bool) for part in value.values()):
        for key, part in value.items():
            yield from _flattened(f"{name}.{key}".lstrip("."), part)
    elif len(value) == 1:  # a lone check box
        yield name, next(iter(value.values()))
    else:  # radio buttons or check boxes
        yield name, [option for option, chosen in value.items() if chosen]


def _is_box(cell: str) -> bool:
    return cell.lower() in ("true", "false")


def _is_label_set(question: str) -> bool:
    return question.endswith(".labels") and not format_2.in_force()


def _fields(row: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    boxes: dict[str, dict[str, bool]] = defaultdict(dict)
    for column, cell in row.items():
        name = column.removeprefix("Answer.")
        if bare(column) == "answertaskanswers":
            for form in json.loads(cell or "[]"):
                for field, value in form.items():
                    yield from _flattened(field, value)
        elif "." in name and _is_box(cell):
            question, _, option = name.rpartition(".")
            boxes[question][option] = cell.lower() == "true"
        elif _is_label_set(name) and cell.startswith("[") and cell.endswith("]"):
            yield name, json.loads(cell)
        else:
            yield name, cell.split("|") if "|" in cell else cell
    for question, options in boxes.items():
        if len(options) > 1:
            yield from _flattened(question, options)
        else:
            yield from ((f"{question}.{option}", value) for option, value in options.items())


def numbered_field(name: str) -> tuple[str, str] | None:
    """A field's name without its number, and that number."""
    if not (match := _NUMBERED.fullmatch(name)):
        return None
    return (match[1] + match[3], match["last"]) if match["last"] else (match[5], match["first"])


def _asked_together(rows: pl.DataFrame) -> list[list[str]]:
    """The columns of answers, with a question's check boxes side by side and last."""
    plain, boxes = [], defaultdict(list)
    for heading in (column for column in rows.columns if column.startswith("Answer.")):
        name = heading.removeprefix("Answer.")
        if "." in name and any(map(_is_box, rows[heading].unique())):
            boxes[name.rpartition(".")[0]].append(heading)
        else:
            plain.append([heading])
    return [*plain, *boxes.values()]


def _with_fields(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each field of each assignment. Each distinct answer is taken apart only once."""
    parts = []
    for columns in _asked_together(rows):
        distinct = rows[columns].unique(maintain_order=True).iter_rows(named=True)
        fields = [
            (*cells.values(), name, label_text(label), BLANK if label in ("", "{}", None) else "")
            for cells in distinct
            for name, label in _fields(cells)
        ]
        schema = dict.fromkeys((*columns, "question", "label", "void"), pl.String)
        parsed = pl.DataFrame(fields, schema, orient="row")
        assignments = rows["row", "item", "rater", "is_rejected", *columns]
        parts.append(assignments.join(parsed, columns, maintain_order="left_right").drop(columns))
    return parts[0] if len(parts) == 1 else pl.concat(parts).sort("row", maintain_order=True)


def _packed_fields(fields: pl.DataFrame, inputs: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return each packed field's stem and slot, as Answer.y2 is about the item Input.x2."""
    questions = fields["question"].unique()
    numbered = {name: parts for name in questions if (parts := numbered_field(name))}
    if not numbered:
        return {}
    numbered_inputs = (numbered_field(name.removeprefix("Input.")) for name in inputs)
    slots = {slot for _, slot in filter(None, numbered_inputs)}
    by_slot: dict[str, set[str]] = defaultdict(set)
    for name, label in fields["question", "label"].unique().iter_rows():
        if name in numbered:
            by_slot[numbered[name][1]].add(label)
    # Q1 and Q2 may be two questions, unless the inputs are numbered alike. 0_x and 1_x are not.
    are_items = by_slot.keys() == slots or all(name[0].isdecimal() for name in numbered)
    # Two questions about a pair of inputs are numbered alike, but seldom share their answers.
    share_answers = sum(map(len, by_slot.values())) > len(set.union(*by_slot.values()))
    return numbered if are_items and share_answers else {}


def _logs_and_texts(fields: pl.DataFrame) -> Iterator[str]:
    """The questions that hold logs or free text."""
    uses = fields.head(_ANSWERS_JUDGED).group_by("question", "label", "void").len().filter(void="")
    for (name,), labels in uses.group_by("question"):
        texts = labels.filter(pl.col("label").cast(pl.Float64, strict=False).is_null())
        is_log = texts["label"].str.contains(rf'^\[?\{{"|^\[\[|^{re.escape(NESTED)}').any()
        texts = texts.filter(~pl.col("label").str.ends_with(SET_MARK))
        is_long = (texts["label"].str.len_chars() > _LONG_TEXT).any()
        are_unique = (texts["len"] == 1).sum() > _SAID_ONCE * labels.height
        is_free_text = are_unique and (is_long or texts.height >= _MANY_TEXTS)
        if is_log or is_free_text:
            yield name


def slot_of(answers: pl.DataFrame) -> pl.Series:
    """Which of a packed HIT's items each answer is about, such as "#2"; else blank."""
    return answers["item"].str.extract(r"(#\d+)$").fill_null("")


def _input_of_slot(by_slot: Mapping[str, Field], answers: pl.DataFrame) -> pl.Series:
    slots = slot_of(answers)
    inputs = (pl.when(slots == n).then(field(answers)) for n, field in by_slot.items())
    return pl.select(pl.coalesce(inputs)).to_series()


def _unpack_inputs(export: Export) -> None:
    """Add the field Input.x: Input.x1 for a HIT's first item, and Input.x2 for its second."""
    by_name: dict[str, dict[str, Field]] = defaultdict(dict)
    for heading in export.shown:
        if parts := numbered_field(heading.removeprefix("Input.")):
            by_name[f"Input.{parts[0]}"][f"#{parts[1]}"] = export.fields[heading]
    export.packed = [name for name in by_name if name not in export.fields]
    export.fields |= {name: partial(_input_of_slot, by_name[name]) for name in export.packed}
    export.shown = export.packed or export.shown


def counting_rows(table: Table, export: Export) -> pl.DataFrame:
    return _assignments(table, export).filter(~pl.col("is_rejected"))


def _assignments(table: Table, export: Export) -> pl.DataFrame:
    headings = list(map(as_exported, table.headings))
    cells = table.texts()
    export.fields = fields_of_columns(headings, cells) | fields_of_columns(table.headings, cells)
    rows = pl.DataFrame(dict(zip(headings, cells, strict=True)))
    statuses = rows["AssignmentStatus"]
    rejected = [status for status in statuses.unique() if status.strip().lower() == "rejected"]
    rows = rows.with_columns(
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        item=rows["HITId"],
        rater=rows["WorkerId"],
        is_rejected=statuses.is_in(rejected),
    )
    if count := int((rows["is_rejected"] & (rows["HITId"] != "")).sum()):
        export.dropped["rejected assignments"] += count
        export.note(_REJECTED)
    return rows.filter(rows["HITId"] != "")


def answers(table: Table, export: Export) -> pl.DataFrame:
    rows = _assignments(table, export)
    export.shown = [name for name in rows.columns if name.startswith("Input.")]
    fields = _with_fields(rows)
    if packed := _packed_fields(fields, export.shown):
        export.notes = {_PACKED: None, **export.notes}
        _unpack_inputs(export)
        stems = {name: stem for name, (stem, _) in packed.items()}
        slots = {name: f"#{slot}" for name, (_, slot) in packed.items()}
        item = pl.col("item") + pl.col("question").replace_strict(slots, default="")
        fields = fields.with_columns(item=item, question=pl.col("question").replace(stems))
    if export.dropped["rejected assignments"]:
        fields = fields.filter(~pl.col("is_rejected"))
    questions = fields["question"].unique()
    export.multiple.update(filter(_is_label_set, questions))
    if format_2.in_force():
        export.minor.update(filter(_ASIDE.search, questions))
    else:
        named_so = (name for name in questions if _ASIDE.search(name) or _LOG.search(name))
        export.aside.update(named_so, _logs_and_texts(fields))
    return fields[COLUMNS]
