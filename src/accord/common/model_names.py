"""Raters who are named like models, and so must not be counted as people unasked."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.data.errors import AmbiguityError, Offer, listing
from accord.data.messages import option
from accord.data.receipt import Note
from accord.data.scale import find
from accord.data.study import Part, Study, places_of_raters
from accord.options.values import Options

_NAMED_LIKE_A_MODEL = re.compile(
    r"gpt|llama|gemini|gemma|claude|mi[sx]tral|qwen|deepseek|sonnet|haiku|falcon|vicuna|"
    r"prometheus|nemotron|openai|anthropic|classifier|predict|"
    r"(?<![a-z])(llms?|lm|model|ai|bot|machine|auto|opus|grok|phi|palm|bard|glm|kimi|command)(?![a-z])|"
    r"^o[134](-(mini|pro|preview)|$)|\db$"
)
_MOST_OFFERED = 50


def named_like_models(raters: Sequence[str]) -> list[str]:
    suspects = [name for name in raters if _NAMED_LIKE_A_MODEL.search(name.casefold())]
    if find("o2", raters) is not None:  # O1, O2 and O3 are observers
        suspects = [name for name in suspects if not re.fullmatch(r"[oO]\d", name)]
    return suspects


def who_is_human(
    raters: Sequence[str], why: str, hint: str = "", fewest: int = 2
) -> AmbiguityError:
    """Returns the question. An answer must leave the `fewest` humans that the job needs."""
    suspects = named_like_models(raters)
    people = [name for name in raters if name not in suspects]
    offers = [
        Offer(f"The humans are {listing(names, 6)}.", {"humans": list(names)})
        for names in (people, raters)
        if fewest <= len(names) <= _MOST_OFFERED
    ]
    return AmbiguityError(
        f"{listing(suspects, 6)} may be {why}",
        offers,
        question="Who is human?",
        hint=f"name the people with {option('humans')}.{hint}",
    )


def only_humans(study: Study, options: Options) -> Study:
    """Returns the study with the raters whom `humans` names. Asks if a panel seems to be mixed."""
    if not (humans := options.task.humans):
        is_mixed = 0 < len(named_like_models(study.raters)) < len(study.raters) - 1
        if is_mixed and not (options.reading.raters or options.task.all_raters):
            raise who_is_human(study.raters, "no person, and would change the people's figure.")
        return study
    others = [name for name in study.raters if find(name, humans) is None]
    message = f"Left out, since they were not named as humans: {listing(others)}."
    note = Note("idle-raters", message)

    def of_humans(part: Part) -> Part:
        ratings = part.ratings
        ratings = ratings.of_raters(np.array([name not in others for name in ratings.raters or ()]))
        ratings = ratings.keeping(ratings.rows.size > 0)
        return part._replace(ratings=replace(ratings, receipt=ratings.receipt.noting(note)))

    return replace(study, parts=tuple(map(of_humans, study.parts))) if others else study


def refuse_unknown_humans(studies: Sequence[Study], options: Options) -> None:
    everyone = list(dict.fromkeys(name for study in studies for name in study.raters))
    places_of_raters("humans", options.task.humans or (), everyone)
