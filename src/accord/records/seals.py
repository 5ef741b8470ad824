"""The hashes that seal a record or a protocol, and the mark by which a record is recognised."""

import hashlib
import json
from typing import Any

RECORD_KIND = "accord record"
RECORD_MARK = f'"{RECORD_KIND}"'.encode()


def _canonical(value: Any) -> Any:
    """Tools that rewrite JSON turn 1.0 into 1, which changes nothing."""
    if isinstance(value, dict):
        return {key: _canonical(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_canonical(member) for member in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def content_hash(value: Any) -> str:
    """Return a hash of the content alone, whatever the spacing, line ends or order of keys."""
    text = json.dumps(
        _canonical(value),
        sort_keys=True,
        separators=(",", ":"),
        default=lambda date: date.isoformat(),
    )
    return hashlib.sha256(text.encode()).hexdigest()
