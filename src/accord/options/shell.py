"""Options as flags, and words quoted for the user to copy into a shell."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from accord.data.text import join_list
from accord.options.declarations import SPECS


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def arguments_for(values: Mapping[str, Any]) -> list[str]:
    """Options as the words of a command line."""
    words = []
    for name, value in values.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif SPECS[name].kind == "repeated":
            words += [word for entry in value for word in (flag(name), entry)]
        else:
            words += [flag(name), join_list(value) if SPECS[name].kind == "list" else str(value)]
    return words


def join(words: Iterable[str]) -> str:
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Double quotes serve both PowerShell and cmd.exe, which knows no single ones."""
    from subprocess import list2cmdline

    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    return '"' + list2cmdline([f" {word}"])[2:]  # it quotes for a space, but not for | or &
