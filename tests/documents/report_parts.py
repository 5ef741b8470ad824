"""Finds a section's tables and sentences in `result.document()`, as a reader would see them.

The tests of reports work their figures by hand. An interval that has no short formula is taken
from the result's own field, with `span`: they check where it stands, and other tests its value.
"""

from accord.documents.blocks import Bullets, Facts, Headline, Plot, Table, Text


def titles(result):
    return [section.title for section in result.document().sections]


def blocks(result, title, brief=False):
    """A section's blocks in the full report, or in the terminal's short one."""
    (section,) = (section for section in result.document().sections if section.title == title)
    return section.shown(brief)


def tables(result, title, brief=False):
    """A section's tables, with those that stand under its plots."""
    return [
        block.table if isinstance(block, Plot) else block
        for block in blocks(result, title, brief)
        if isinstance(block, Table | Plot)
    ]


def charts(result, title):
    return {block.name: block.chart for block in blocks(result, title) if isinstance(block, Plot)}


def text(result, title, brief=False):
    """A section's headlines, sentences and bullets, run together."""
    lines = []
    for block in blocks(result, title, brief):
        if isinstance(block, Headline):
            lines.append(str(block))
        elif isinstance(block, Text):
            lines.append(block.text)
        elif isinstance(block, Bullets):
            lines += block.lines
    return " ".join(lines)


def facts(result, title="What was rated", brief=True):
    (listed,) = (block for block in blocks(result, title, brief) if isinstance(block, Facts))
    return dict(listed.pairs)


def paper(result):
    return text(result, "For your paper")


def grid(table):
    """The headings and then each row, as lines with a bar between the cells."""
    return [" | ".join(map(str, row)) for row in (table.headers, *table.rows)]


def column(table, heading):
    """The cells under the first heading of this name."""
    assert all(len(row) == len(table.headers) for row in table.rows)
    place = list(table.headers).index(heading)
    return [str(row[place]) for row in table.rows]


def span(ends, style=".3f"):
    low, high = ends
    return f"{low:{style}} to {high:{style}}"
