"""Marks the Hebrew, Arabic and other right-to-left text in a Word file.

Word takes a run's direction from its mark alone, and shows unmarked words in reverse order.
"""

import re
from copy import deepcopy

from docx.document import Document as WordFile
from docx.oxml.ns import qn
from docx.oxml.text.run import CT_R
from docx.text.run import Run

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_HAS_LETTER = re.compile(_LETTER)
# A phrase goes on over spaces, hyphens and digits, but ends at the comma or quote of a list.
_PHRASE = re.compile(rf"({_LETTER}(?:[\d \-\u200c\u200d]*{_LETTER})*)")
_LEFT_TO_RIGHT_MARK = "\u200e"  # keeps the figure after a phrase from joining it


def mark_right_to_left(word: WordFile) -> None:
    texts = word.element.body.iter(qn("w:t"))
    runs = dict.fromkeys(text.getparent() for text in texts if _HAS_LETTER.search(text.text or ""))
    for run in runs:
        _split_by_direction(run, word)


def _split_by_direction(run: CT_R, word: WordFile) -> None:
    for place, text in enumerate(_PHRASE.split(run.text)):
        if not text:
            continue
        part = Run(deepcopy(run), word)
        is_phrase = place % 2 == 1
        part.text = text if is_phrase or not place else _LEFT_TO_RIGHT_MARK + text
        if is_phrase:
            part.font.rtl, part.font.cs_bold = True, part.font.bold
        run.addprevious(part.element)
    run.getparent().remove(run)
