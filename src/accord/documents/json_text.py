"""Strict JSON that people can read."""

import json
from typing import Any

_LINE = 100
_MOST_SPREAD_OUT = 100  # entries of an object; of more, each takes one line
_ENCODERS = {only: json.JSONEncoder(allow_nan=False, ensure_ascii=only) for only in (True, False)}


def readable_json(value: Any, indent: str = "", ascii_only: bool = True) -> str:
    """Strict JSON, with each row of a list on one line."""
    inner, flat = indent + "  ", _ENCODERS[ascii_only].encode
    is_long_text = isinstance(value, list) and len(value) > 20 and isinstance(value[0], str)
    if isinstance(value, list) and value and (is_long_text or isinstance(value[0], (dict, list))):
        return "[\n" + ",\n".join(inner + flat(each) for each in value) + f"\n{indent}]"
    if not isinstance(value, dict) or _fits_a_line(value):
        return flat(value)
    is_table = len(value) > _MOST_SPREAD_OUT
    lines = (
        f"{inner}{flat(key)}: {flat(each) if is_table else readable_json(each, inner, ascii_only)}"
        for key, each in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _fits_a_line(value: dict[str, Any]) -> bool:
    nested = any(each and isinstance(each, (dict, list)) for each in value.values())
    return not nested and len(value) < 10 and len(str(value)) < _LINE
