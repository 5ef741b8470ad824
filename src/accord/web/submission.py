"""What the page sends: its files, and one JSON object with everything else."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath

from pydantic import BaseModel, ConfigDict
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from accord.data.errors import InputError
from accord.data.source import Source
from accord.web.guard import MOST_BYTES

Value = bool | str | list[str]


class FieldError(InputError):
    """A fault in one field of the page, which `field` gives by its id."""

    def __init__(self, field: str, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.field = field


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Grid(_Strict):
    columns: list[str]
    rows: list[list[str]]  # each item's name, and then a cell for each column
    total: str = ""  # what the counts of each row must add up to; blank if that may vary


class Draft(_Strict):
    """A protocol as its form holds it."""

    fields: dict[str, str] = {}
    comparators: list[str] = []
    categories: list[dict[str, str]] = []


class Entries(_Strict):
    task: str = "analyze"
    name: str = ""
    options: dict[str, Value] = {}
    unordered: list[str] = []  # variables whose listed categories are in nobody's chosen order
    grids: list[Grid] = []
    decisions: dict[str, str] = {}  # by the conflict's key
    draft: Draft = Draft()
    protocol: str = ""  # the text of a frozen one
    reason: str = ""
    download: str = ""


class _InMemoryParser(MultiPartParser):
    spool_max_size = MOST_BYTES + 1  # a larger upload would be spooled to disk


@dataclass(frozen=True)
class Submission:
    entries: Entries
    files: Mapping[str, list[Source]]

    @staticmethod
    async def read(request: Request) -> "Submission":
        if not request.headers.get("content-type", "").startswith("multipart/form-data"):
            raise InputError("The page needs JavaScript, and sends its form as multipart data.")
        parser = _InMemoryParser(request.headers, request.stream(), max_part_size=MOST_BYTES)
        try:
            parts = await parser.parse()
            entries = Entries.model_validate_json(str(parts.get("entries", "{}")))
        except (MultiPartException, ValueError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"The form could not be read: {reason}") from None
        files = defaultdict(list)
        for name, value in parts.multi_items():
            if isinstance(value, UploadFile):
                content = await value.read()
                title = unicodedata.normalize("NFC", PureWindowsPath(value.filename or "").name)
                files[name].append(Source(title, content))
        await parts.close()
        return Submission(entries, dict(files))

    def file(self, name: str) -> Source | None:
        return next(iter(self.files.get(name, ())), None)
