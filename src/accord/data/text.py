"""Values as text, and lists of names as one text."""

from collections.abc import Iterable
from typing import Any


def text_of(value: Any) -> str:
    """A cell or a label as text; empty when it is missing."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    text = str(value)
    if text in ("nan", "<NA>", "NaT"):
        return ""
    return "0" if text == "-0.0" else text.removesuffix(".0")


def as_texts(value: Any) -> tuple[str, ...]:
    """One value, or several, each as text."""
    are_several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(text_of(entry) for entry in (value if are_several else [value]))


def split_list(text: str) -> tuple[str, ...]:
    """Names between commas; one that holds a comma goes in double quotes, as in CSV."""
    import csv

    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row)


def join_list(names: Iterable[str]) -> str:
    """What `split_list` takes apart."""
    return ",".join(map(_quoted_if_needed, names))


def _quoted_if_needed(name: str) -> str:
    if "," in name or '"' in name:
        return '"' + name.replace('"', '""') + '"'
    return name
