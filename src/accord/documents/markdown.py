"""A document as Markdown. Plots are left to their tables."""

import re
from collections.abc import Iterator, Sequence

from accord.documents.blocks import (
    COLOPHON,
    Block,
    Bullets,
    Document,
    Facts,
    Headline,
    Plot,
    Text,
    printable,
)


def _escaped(text: object) -> str:
    plain = re.sub(r"([\\`*_\[\]|~$#!]|(?<=:)/|(?<=www)\.|@)", r"\\\1", printable(text))
    plain = re.sub(r"&(?=[\w#])", "&amp;", plain).replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"^(\s*\d*)([-+=.)])(?=\s|$|[-=])", r"\1\\\2", plain)


def _row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(_escaped, cells)) + " |"


def _paragraphs(block: Block) -> Iterator[str]:
    if isinstance(block, Headline):
        yield f"**{_escaped(block)}**"
    elif isinstance(block, Text):
        yield f"    {printable(block.text)}" if block.style == "command" else _escaped(block.text)
    elif isinstance(block, Bullets):
        yield "\n".join(f"- {_escaped(line)}" for line in block.lines)
    elif isinstance(block, Facts):
        yield "\n".join(f"- **{_escaped(name)}:** {_escaped(text)}" for name, text in block.pairs)
    else:
        table = block.table if isinstance(block, Plot) else block
        if table.caption:
            yield f"*{_escaped(table.caption)}*"
        rule = "".join(
            "|--:" if table.is_numeric(column) else "|:--" for column in range(len(table.headers))
        )
        yield "\n".join([_row(table.headers), rule + "|", *map(_row, table.rows)])


def render(document: Document) -> str:
    parts = [f"# {_escaped(document.title)}"]
    for section in document.sections:
        parts.append(f"## {_escaped(section.title)}")
        parts += (paragraph for block in section.shown() for paragraph in _paragraphs(block))
    parts.append(COLOPHON)
    return "\n\n".join(parts) + "\n"
