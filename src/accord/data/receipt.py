"""How the input was read."""

from dataclasses import dataclass, field, replace
from typing import Any

from accord.data.fields import Fields
from accord.data.messages import Message
from accord.data.reading import Reading, Role, Variable

UNRATED_ITEMS = "items with no rating"


@dataclass(frozen=True)
class Note(Fields):
    """Something that a reader should know. `advice` is for whoever can run the analysis again."""

    code: str
    message: str
    advice: str | None = None
    method: str = field(default="", compare=False)  # the same, as a paper's methods would say it

    def __post_init__(self) -> None:
        object.__setattr__(self, "advice", self.advice and Message(self.advice))


@dataclass(frozen=True)
class CallersTypes:
    """The types of the values that the caller gave, in which frames give them back."""

    by_role: tuple[tuple[Role, Any], ...] = ()  # NumPy's, Polars' or Python's; none for plain text
    row_labels: Any = None  # the integer index of a pandas frame that has no other ids


@dataclass(frozen=True)
class Receipt:
    """Names of files, columns and raters stand only in fields, so they can be anonymized."""

    layout: str = "wide"
    format: str = "array"
    sources: tuple[str, ...] = ()
    sheet: str | None = None
    question: str | None = None
    columns: tuple[tuple[str, str], ...] = ()  # name, role
    joined: tuple[tuple[str, tuple[str, ...]], ...] = ()  # label, its spellings
    gaps: tuple[tuple[str, int], ...] = ()  # spelling, cells
    dropped: tuple[tuple[str, int], ...] = ()  # kind of record, count
    notes: tuple[Note, ...] = ()
    plan: Reading | None = None  # None for ratings that came from a record
    variable: Variable = field(default=Variable())  # the scale on which it was read
    ids_recur_in_groups: int = 0  # how many levels of groups it takes to tell the items apart
    item_order: str = ""  # a checksum of the ids in their order, once they are anonymized
    types: CallersTypes = field(default=CallersTypes(), compare=False)

    def dropping(self, kind: str, count: int) -> "Receipt":
        if not count:
            return self
        dropped = dict(self.dropped)
        dropped[kind] = dropped.get(kind, 0) + int(count)
        return replace(self, dropped=tuple(dropped.items()))

    def noting(self, *notes: Note) -> "Receipt":
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes)))) if notes else self
