"""Templates such as {variable}_{rater}, which say what each part of a heading or a cell names."""

import re
from collections.abc import Sequence

from accord.data.errors import OptionError, listing, quote
from accord.data.messages import option

COORDINATES = ("item", "rater", "variable", "occasion")
SIDES = ("first", "second")  # of a cell that names both things of a pair
_PART = re.compile(r"\{([^{}=]*)(?:=([^{}]*))?\}")
_MOST_OPEN_PARTS = 6  # with more, a text that does not fit could take long to rule out


def pattern_of(template: str, keyword: str) -> str:
    """A regular expression, for Python and Polars alike. `keyword` is the template's option."""
    pieces = _PART.split(template.strip())
    texts, names, choices = pieces[::3], pieces[1::3], pieces[2::3]
    is_open_ended = sum(text.count("*") for text in texts) + len(names) > _MOST_OPEN_PARTS
    allowed = (*COORDINATES, *SIDES) if keyword == "split" else COORDINATES
    if not set(names) <= set(allowed) or len(set(names)) < len(names) or is_open_ended:
        raise OptionError(
            f"{option(keyword)} cannot read the template {quote(template)}.",
            f"use each of {listing(f'{{{name}}}' for name in allowed)} at most once, and * "
            "for any other text.",
        )
    pattern = ""
    for text, name, listed in zip(texts, names, choices, strict=False):
        if listed is None:
            pattern += f"{_literal(text)}(?P<{name}>.+?)"
        else:  # a star must leave it the longest of its names
            longest_first = sorted(listed.split("|"), key=len, reverse=True)
            pattern += (
                f"{_literal(text, '.*?')}(?P<{name}>{'|'.join(map(_literal, longest_first))})"
            )
    return f"(?is)^{pattern}{_literal(texts[-1])}$"


def _literal(text: str, star: str = ".*") -> str:
    return star.join(map(re.escape, text.split("*")))


def fitted(templates: Sequence[str], headings: Sequence[str]) -> list[dict[str, str] | None]:
    """What each heading says by the first template that it fits, or None."""
    patterns = [re.compile(pattern_of(template, "headings")) for template in templates]
    matches = (
        next(filter(None, (pattern.match(heading) for pattern in patterns)), None)
        for heading in headings
    )
    return [match and match.groupdict() for match in matches]


def one_of(coordinate: str, names: Sequence[str]) -> str:
    """The part of a template that fits just these names."""
    return f"{{{coordinate}={'|'.join(re.sub('[{}|]', '*', name) for name in names)}}}"
