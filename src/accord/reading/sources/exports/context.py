"""What an export says of each item itself, such as its text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from accord.reading.sources.exports.answers import Export
from accord.reading.sources.exports.mturk import as_exported, numbered_field
from accord.reading.sources.table import Table

About = Iterator[tuple[Any, Mapping[str, Any]]]


def records_in(table: Table) -> list[dict[str, str]]:
    return [dict(zip(table.headings, row, strict=True)) for row in table.rows()]


def label_studio_tasks(tasks: Sequence[Any], export: Export) -> About:
    return ((task["id"], task["data"] or {}) for task in tasks)


def label_studio_rows(rows: Sequence[Any], export: Export) -> About:
    return (
        (row.get("id"), {name: row[name] for name in row if name in export.minor}) for row in rows
    )


def prodigy(tasks: Sequence[Any], export: Export) -> About:
    for task in tasks:
        shown = {key: task[key] for key in ("text", "title") if key in task}
        yield from ((task[key], shown) for key in ("_input_hash", "_task_hash"))


def argilla(records: Sequence[Any], export: Export) -> About:
    for record in records:
        plain = (n for n in record if "." not in n and n[:1] != "_" and n not in ("id", "status"))
        yield record["id"], record.get("fields") or {name: record[name] for name in plain}


def mturk(table: Table, export: Export) -> About:
    for row in records_in(replace(table, headings=list(map(as_exported, table.headings)))):
        item = row[as_exported(export.item_column or "HITId")]
        inputs = [n for n in row if n.startswith("Input.")]
        yield item, {name: row[name] for name in inputs}
        packed: dict[str, dict[str, Any]] = defaultdict(dict)
        for name in inputs:
            if found := numbered_field(name.removeprefix("Input.")):
                packed[f"{item}#{found[1]}"][f"Input.{found[0]}"] = row[name]
        yield from packed.items()


def nothing(data: Any, export: Export) -> About:
    return iter(())
