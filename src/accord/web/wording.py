"""The page has fields where the command line has flags, so messages must name the fields."""

from dataclasses import replace

from accord.data.messages import Voice
from accord.documents import html
from accord.documents.blocks import Block, Document, Section, Text
from accord.web.fields import FIELDS
from accord.web.help import HOW_TO_READ, HOW_TO_READ_THE_RESULT
from accord.web.tasks import TASKS

_FEWEST_IN_CONTENTS = 4  # sections
_PLACES = {name: f"“{task.title}”" for name, task in TASKS.items()} | {
    "ioa": f"“{TASKS['ioa_events'].title}”",
    "codebook": "“Draft a codebook”",
    "verify": "the page “Records”",
    "protocol freeze": "“Freeze the protocol”",
}
_OTHER_LABELS = {"source": "Source files", "record": "Record", "pilot": "a pilot's ratings"}


def _as_field(name: str, value: str | float | None) -> str:
    field = FIELDS.get(name)
    label = f"“{field.label if field else _OTHER_LABELS.get(name, name.replace('_', ' '))}”"
    if value is None or isinstance(value, bool):
        return label
    return f"{label} set to “{field.choices.get(str(value), value) if field else value}”"


FIELD_NAMES = Voice(option=_as_field, command=_PLACES.__getitem__)


def report_html(document: Document, command: str = "") -> str:
    """With help, with advice that names the page's fields, and with no command line."""

    def is_shown(block: Block) -> bool:
        return not (isinstance(block, Text) and block.style in ("command", "before-command"))

    helps = HOW_TO_READ | {"Result": HOW_TO_READ_THE_RESULT.get(command, "")}
    sections = []
    for section in document.with_advice(FIELD_NAMES).sections:
        blocks = list(filter(is_shown, section.blocks))
        if command and (help_text := helps.get(section.title)):
            blocks.append(Text(help_text, style="help"))
        sections.append(Section(section.title, blocks))
    shown = replace(document, sections=sections)
    return str(html.fragment(shown, level=2, fewest_in_contents=_FEWEST_IN_CONTENTS))
