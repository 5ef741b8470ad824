"""Words quoted for the user to copy into a shell."""

import re
import shlex
import sys
from collections.abc import Iterable


def join(words: Iterable[str]) -> str:
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Double quotes serve both PowerShell and cmd.exe, which knows no single ones."""
    from subprocess import list2cmdline

    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    return '"' + list2cmdline([f" {word}"])[2:]  # it quotes for a space, but not for | or &
