"""Joins the doubts about a study's variables into one question, answered for each variable."""

from collections.abc import Mapping, Sequence
from itertools import islice, product
from typing import Any

from accord.model.codebook import ENTRY_FIELDS
from accord.model.errors import MOST_READINGS, AmbiguityError, Offer, counted, listing, quote
from accord.model.messages import command, option
from accord.model.ratings import Ratings
from accord.model.reading import Reading
from accord.model.scale import fold
from accord.model.study import Study
from accord.model.text import join_list
from accord.reading.build.variables import are_ticks
from accord.reading.guess import doubts
from accord.reading.guess.measurements import ask_about_measurements
from accord.reading.guess.thresholds import MOST
from accord.reading.request import Request

_MOST_LISTED = 5  # doubts that the question spells out
_MOST_TICK_SPELLINGS = 5  # a variable with more labels is not a box to tick
_VARIABLES_TRIED = 5  # for a doubt about a rater, which would show in most of them


class VariableDoubts(AmbiguityError):
    """`by_variable` holds each variable's own question."""

    by_variable: Mapping[str, AmbiguityError]


def ask_if_study_is_ambiguous(study: Study, request: Request, is_analysed: bool) -> None:
    """Only an analysis must know whether numbers are labels; reading them needs no answer."""
    if not study.has_several_variables:
        for part in study.parts:
            doubts.ask_if_ambiguous(part.ratings, study.plan, request)
            if is_analysed:
                ask_about_measurements(part.ratings, request)
        return
    _ask_about_ticks(study, request)
    _ask_about_raters(
        [part.ratings for part in study.parts[:_VARIABLES_TRIED]], study.plan, request
    )
    found = {name: e for name, e in study.refused.items() if isinstance(e, AmbiguityError)}
    for name, _, ratings in study.parts:
        try:
            doubts.ask_about_labels(ratings, study.plan, request)
            if is_analysed:
                ask_about_measurements(ratings, request)
        except AmbiguityError as error:
            found.setdefault(name, error)
    if found:
        raise _together(found)


def _is_ticked(ratings: Ratings) -> bool:
    blanks, names = dict(ratings.receipt.gaps).get("", 0), ratings.scale.categories
    if not blanks or not 0 < len(names) <= _MOST_TICK_SPELLINGS:
        return False
    return are_ticks(dict(zip(map(fold, names), ratings.totals.tolist(), strict=True)))


def _ask_about_ticks(study: Study, request: Request) -> None:
    """Where a code is only ever ticked, taking the blanks for gaps would hide every conflict."""
    ticked = [name for name, _, ratings in study.parts if _is_ticked(ratings)]
    if len(ticked) > MOST * len(study.parts) and request.reading.unticked is None:
        raise AmbiguityError(
            f"The variables {listing(ticked)} hold only one mark, and blanks.",
            [
                Offer("A blank there means that the code does not apply.", {"unticked": "answer"}),
                Offer("A blank means not rated.", {"unticked": "gap"}),
            ],
            question="What does a blank mean?",
        )


def _ask_about_raters(tried: Sequence[Ratings], reading: Reading, request: Request) -> None:
    questions = []
    for ratings in tried:
        try:
            doubts.ask_about_raters(ratings, reading, request)
        except AmbiguityError as error:
            questions.append(error)
    if len(questions) > MOST * len(tried):
        raise questions[0]


def _for_variable(name: str, reading: Offer) -> Offer | None:
    """The reading as it applies to this variable alone; None if it cannot."""
    options: dict[str, Any] = {}
    for key, value in reading.options.items():
        if key in ENTRY_FIELDS:
            text = value if isinstance(value, str) else join_list(value)
            options.setdefault("define", []).append(f"{name}.{key}={text}")
        elif key == "merge":
            options[key] = value
        else:
            return None
    return Offer(reading.says, options)


def _together(found: Mapping[str, AmbiguityError]) -> VariableDoubts:
    choices = {
        name: own
        for name, error in found.items()
        if (own := [r for each in error.readings if (r := _for_variable(name, each))])
    }
    combinations = list(islice(product(*choices.values()), MOST_READINGS + 1))
    if len(combinations) > MOST_READINGS:
        combinations = [tuple(own[end] for own in choices.values()) for end in (0, -1)]
    causes = [f"{quote(name)}: {error.cause}" for name, error in list(found.items())[:_MOST_LISTED]]
    if len(found) > _MOST_LISTED:
        causes.append(f"And so for {counted(len(found) - _MOST_LISTED, 'more variable')}.")
    error = VariableDoubts(
        "\n".join(causes),
        [_joined(dict(zip(choices, each, strict=True))) for each in combinations if each],
        question=next(iter(found.values())).question if len(found) == 1 else "Which is right?",
        hint=f"to settle each variable by itself, draft a codebook with {command('codebook')}, "
        f"edit it, and give it to {option('codebook')}.",
    )
    error.by_variable = found
    return error


def _joined(readings: Mapping[str, Offer]) -> Offer:
    options: dict[str, list[str]] = {}
    names: dict[str, list[str]] = {}
    for name, reading in readings.items():
        names.setdefault(reading.says, []).append(name)
        for key, values in reading.options.items():
            options[key] = list(dict.fromkeys([*options.get(key, []), *values]))
    said = [f"{listing(own, 4)}: {says}" for says, own in names.items()]
    if len(said) > _MOST_LISTED:
        said = [*said[:_MOST_LISTED], "And so on."]
    return Offer(" ".join(said), options)
