"""Strict JSON that people can read."""

import json
from typing import Any

_LINE = 100
_MOST_KEYS_ON_A_LINE = 9
_MOST_TEXTS_ON_A_LINE = 20
_MOST_SPREAD_OUT = 100  # entries of an object; of more, each takes one line
_ENCODERS = {only: json.JSONEncoder(allow_nan=False, ensure_ascii=only) for only in (True, False)}


def readable_json(value: Any, indent: str = "", ascii_only: bool = True) -> str:
    """Strict JSON, with each row of a list on one line."""
    inner = indent + "  "
    flat = _ENCODERS[ascii_only].encode
    is_long_text = (
        isinstance(value, list) and len(value) > _MOST_TEXTS_ON_A_LINE and isinstance(value[0], str)
    )
    if isinstance(value, list) and value and (is_long_text or isinstance(value[0], (dict, list))):
        return "[\n" + ",\n".join(inner + flat(row) for row in value) + f"\n{indent}]"
    if not isinstance(value, dict) or _fits_a_line(value):
        return flat(value)
    is_table = len(value) > _MOST_SPREAD_OUT
    lines = []
    for key, entry in value.items():
        text = flat(entry) if is_table else readable_json(entry, inner, ascii_only)
        lines.append(f"{inner}{flat(key)}: {text}")
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _fits_a_line(value: dict[str, Any]) -> bool:
    nested = any(entry and isinstance(entry, (dict, list)) for entry in value.values())
    return not nested and len(value) <= _MOST_KEYS_ON_A_LINE and len(str(value)) < _LINE
