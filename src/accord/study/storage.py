"""Readable JSON, hashes of content, and writes that never leave half a file."""

import hashlib
import json
import os
import secrets
import stat
from pathlib import Path
from typing import Any

from accord.model.errors import AccordError
from accord.reading.sources.source import CLOSE_IT

RECORD_KIND = "accord record"
RECORD_MARK = f'"{RECORD_KIND}"'.encode()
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


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise AccordError(
            f"{path.as_posix()!r} exists, and is never overwritten.", "choose another name."
        )


def refuse_read_only(path: Path) -> None:
    """Replacing a file needs no right to write to it, so nothing else would stop that."""
    if os.path.exists(path) and not (
        path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)
    ):
        raise AccordError(
            f"{path.as_posix()!r} is read-only, so it was not overwritten.", "choose another name."
        )


def unwritten(path: Path, error: OSError) -> AccordError:
    """Windows denies access to a file while another program has it open."""
    may_be_open = isinstance(error, PermissionError) and os.path.exists(path)
    return AccordError(
        f"Cannot write {path.as_posix()!r}: {error.strerror}.", CLOSE_IT * may_be_open
    )


def write_atomically(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    if overwrite:
        refuse_read_only(path)
        path = path.resolve()  # a link keeps pointing at the file
    draft = path.with_name(f".{path.name[:80]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if not overwrite:
            try:
                os.link(draft, path)  # unlike a rename, fails if the name has been taken
                return
            except OSError:  # or if the drive has no hard links
                refuse_existing(path)
        elif path.exists():
            draft.chmod(path.stat().st_mode)
        os.replace(draft, path)
    except OSError as error:
        raise unwritten(path, error) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
