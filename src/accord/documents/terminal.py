"""A document as terminal text. Everything goes in as plain text, never as Rich markup."""

import re
from collections.abc import Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text as Words

from accord.documents.blocks import (
    Block,
    Bullets,
    Document,
    Facts,
    Headline,
    Plot,
    Table,
    Text,
    printable,
)

_WIDTH = 100
_NARROWEST_WORDS, _GAP = 10, 2
_STYLE = re.compile("\x1b[^m]*m")


def render(document: Document, console: Console, full: bool = False, footer: str = "") -> None:
    console.width = width = min(console.width, _WIDTH) if console.is_terminal else _WIDTH
    with console.capture() as captured:
        console.print(_words(document.title, "bold"))
        for section in document.sections:
            if blocks := section.shown(brief=not full):
                if not isinstance(blocks[0], Headline):
                    console.print()
                    console.print(_words(section.title, "bold"))
                for place, block in enumerate(blocks):
                    if full and place and isinstance(block, (Table, Plot)):
                        console.print()
                    for part in _parts(block, width):
                        is_command = isinstance(block, Text) and block.style == "command"
                        _print(console, part, width, is_command)
        if footer:
            console.print(_words(footer, "dim"))
    text = captured.get()
    if console.legacy_windows:
        # An old console shows a style's code, and PowerShell garbles a piped rule.
        text = _STYLE.sub("", text).replace("─", "-")
    console.file.write("".join(line.rstrip() + "\n" for line in text.splitlines()))


def _print(console: Console, part: RenderableType, width: int, is_command: bool) -> None:
    """A table that cannot fit runs past the edge, since Rich would cut its numbers short."""
    if isinstance(part, Grid):
        needed = sum((column.min_width or _NARROWEST_WORDS) + _GAP for column in part.columns)
        console.width = max(width, needed)
    console.print(part, soft_wrap=is_command)
    console.width = width


def _words(text: object, style: str = "") -> Words:
    return Words(printable(text), style=style, overflow="fold")


def _parts(block: Block, width: int) -> Iterator[RenderableType]:
    if isinstance(block, Headline):
        yield _words(block, "bold")
    elif isinstance(block, Text):
        yield _words(block.text)
    elif isinstance(block, (Bullets, Facts)):
        grid = Grid.grid(padding=(0, 2 if isinstance(block, Facts) else 1, 0, 0))
        grid.add_column(max_width=width // 3)
        grid.add_column()
        for lead, text in (
            block.pairs if isinstance(block, Facts) else (("-", line) for line in block.lines)
        ):
            grid.add_row(_words(lead), _words(text))
        yield grid
    else:
        table = block.table if isinstance(block, Plot) else block
        if table.caption:
            yield _words(table.caption, "italic")
        yield _grid(table, width)


def _grid(table: Table, width: int) -> Grid:
    columns = zip(table.headers, *table.rows, strict=True)
    is_crowded = (
        sum(max(len(str(cell)) for cell in column) + _GAP for column in columns) > width + _GAP
    )
    grid = Grid(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), header_style=""
    )
    for place, header in enumerate(table.headers):
        numeric = table.is_numeric(place)
        # A number is never cut or wrapped; headings and words give way instead.
        least = None
        if numeric:
            unbroken = [*(str(row[place]) for row in table.rows), *header.split()]
            least = max(map(len, unbroken), default=0)
        grid.add_column(
            _words(header),
            justify="right" if numeric else "left",
            min_width=least,
            overflow="fold",
            width=least if numeric and is_crowded else None,
        )
    for row in table.rows:
        grid.add_row(*map(_words, row))
    return grid
