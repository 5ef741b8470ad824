"""Writes that never leave half a file."""

import os
import secrets
import stat
from pathlib import Path

from accord.data.errors import CLOSE_IT, AccordError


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
