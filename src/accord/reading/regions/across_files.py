"""Matches items and raters across exports, since each rater may have had a separate project."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from accord.reading.regions.marks import View

# Prodigy names a session by its time, unless the annotator gave a name.
_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")


def _recur(sets: Sequence[set[Any]]) -> bool:
    return max(Counter(each for own in sets for each in own - {None}).values(), default=0) > 1


def joined(by_file: Mapping[str, Sequence[View]], are_raters: bool) -> list[View]:
    """`are_raters` says that each file is one rater, whatever it names."""
    files = list(by_file.values())
    ids = [{view.item for view in own} for own in files]
    contents = [{view.content for view in own} for own in files]
    raters = [
        {None if _UNNAMED_SESSION.search(str(v.rater)) else v.rater for v in own} for own in files
    ]
    by_content = any(None in own for own in ids) or (_recur(contents) and not _recur(ids))
    # Everybody is user 1 of their own installation.
    if (by_content or _recur(ids)) and all(len(own) == 1 for own in raters):
        distinct_raters = len(set().union(*raters) - {None})
        if len(files) > 1 and distinct_raters < len(files):
            are_raters = True
    named: dict[Any, Any] = {}
    views = []
    for file, own in by_file.items():
        for view in own:
            if by_content:
                name = f"{len(named) + 1} of {file}" if view.item is None else view.item
                view = view._replace(item=named.setdefault(view.content, name))
            views.append(view._replace(rater=file) if are_raters else view)
    return views
