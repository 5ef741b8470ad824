"""Which rows of a data sheet make one session."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.data.errors import AmbiguityError, Offer, quote
from accord.data.items import Factor
from accord.data.ratings import Ratings
from accord.data.reading import ROW_NUMBER
from accord.data.scale import ABOVE_SESSIONS_HEADING, OCCURRENCE_MARKS, PERIOD_HEADING, fold
from accord.data.study import Study
from accord.data.text import join_list, split_list
from accord.options.values import Options

_WITHIN_A_SESSION = re.compile(
    r"(?i)interval|trial|episode|occurrence|instance|bout|opportunit|time|"
    r"(?<![a-z])(int|bin|min(ute)?s?|sec(ond)?s?)(?![a-z])"
)


def with_sessions(
    study: Study, kinds: Sequence[list[str]], options: Options
) -> tuple[Study, list[str]]:
    """Returns the study with its sessions as the innermost groups, and the groups' headings."""
    plan, by = study.plan, options.design.by
    headings = [column for column, _ in study.receipt().columns]
    groups = [plan.columns[place].heading for place in plan.group_places]
    ids = [plan.columns[place].heading for place in plan.places("item")] or [ROW_NUMBER]
    if by:
        are_rows_sessions = len(groups) < len(_listed(by, headings))
    else:
        are_rows_sessions = bool(PERIOD_HEADING.fullmatch(ids[-1]))
    if are_rows_sessions:
        parts = (part._replace(ratings=_each_row_a_group(part.ratings)) for part in study.parts)
        return replace(study, parts=tuple(parts)), [*groups, ids[-1]]
    has_sessions = groups and not ABOVE_SESSIONS_HEADING.fullmatch(groups[-1])
    is_said = by or options.reading.item or _WITHIN_A_SESSION.search(" ".join(ids))
    is_bare = ids == [ROW_NUMBER] and not study.receipt().sources  # an array has no more to say
    may_be_totals = any(map(_may_be_totals, (part.ratings for part in study.parts), kinds))
    if may_be_totals and not (has_sessions or is_said or is_bare):
        raise _what_is_a_row(groups, ids)
    return study, groups


def _listed(by: str, headings: Sequence[str]) -> Sequence[str]:
    return [by] if fold(by) in map(fold, headings) else split_list(by)


def _may_be_totals(ratings: Ratings, kinds: list[str]) -> bool:
    marks = {"0", "1", *OCCURRENCE_MARKS}
    are_marks = marks.issuperset(map(fold, ratings.scale.categories))
    return "trials" not in kinds and not are_marks and ratings.item_count > 1


def _each_row_a_group(ratings: Ratings) -> Ratings:
    items = ratings.items
    names, codes = np.unique(items.ids(np.arange(len(items.key))), return_inverse=True)
    own = Factor(codes, tuple(names.tolist()))
    levels = [*(items.group.levels if items.group else ()), own]
    return replace(ratings, items=replace(items, group=Factor.nested(levels)))


def _what_is_a_row(groups: list[str], ids: list[str]) -> AmbiguityError:
    named = "" if ids == [ROW_NUMBER] else f", named by {quote(ids[-1])},"
    return AmbiguityError(
        f"Each row{named} could hold a whole session's totals, or one interval of a session.",
        [
            Offer(
                "A session. Agreement is worked out for each row, and then averaged.",
                {"by": join_list([*groups, *ids])},
            ),
            Offer(
                "An interval or an episode. The rows together make one session.",
                {"item": join_list(ids)},
            ),
        ],
        question="What is a row?",
    )
