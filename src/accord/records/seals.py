"""Readable JSON, hashes of content, and writes that never leave half a file."""

import hashlib
import json
from typing import Any

RECORD_KIND = "accord record"
RECORD_MARK = f'"{RECORD_KIND}"'.encode()


def _canonical(value: Any) -> Any:
    """Tools that rewrite JSON turn 1.0 into 1, which changes nothing."""
    if isinstance(value, dict):
        return {key: _canonical(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_canonical(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def content_hash(value: Any) -> str:
    """The same for the same content, whatever the spacing, line ends or order of keys."""
    text = json.dumps(
        _canonical(value), sort_keys=True, separators=(",", ":"), default=lambda d: d.isoformat()
    )
    return hashlib.sha256(text.encode()).hexdigest()
