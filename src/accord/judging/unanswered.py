"""Items that humans rated and a model left blank. Skipping the hard ones would flatter it."""

from dataclasses import replace

import numpy as np

from accord.data.errors import AmbiguityError, InputError, Offer, counted, quote
from accord.data.matrices import Array, tally
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.rows import Entries
from accord.data.scores import numbers_of
from accord.judging.model_check import model_codes

_MOST_UNASKED = 0.05  # of the items that humans rated
_NO_ANSWER = "(no answer)"


def answered(ratings: Ratings, model: str, meaning: str | None) -> tuple[Ratings, list[Note]]:
    """Returns the items that the model answered. Asks if it left many blank."""
    if model not in (ratings.raters or ()):
        raise InputError(f"{quote(model)} answered no item.")
    is_answered = model_codes(ratings, model) >= 0
    has_human = ratings.rows.size > is_answered
    if not (is_answered & has_human).any():
        raise InputError(f"No item has both a human's label and that of {quote(model)}.")
    blank, rated = (int(ratings.frequency @ rows) for rows in (has_human & ~is_answered, has_human))
    said = f"The model left {blank:,} of the humans' {counted(rated, 'item')} blank."
    if meaning is None and blank > _MOST_UNASKED * rated:
        raise AmbiguityError(
            f"{said} Judged on the rest alone, {quote(model)} may look better than it is.",
            [
                Offer("It failed on them: each is a wrong answer.", {"unanswered": "wrong"}),
                Offer("It was not asked: leave them out.", {"unanswered": "skip"}),
            ],
            question="What does a blank from the model mean?",
        )
    if meaning == "wrong":
        said += " They count as wrong answers, except in a corrected figure, which leaves them out."
    else:
        said += " They were left out."
    return ratings.keeping(is_answered), [Note("unanswered", said)] if blank else []


def with_blanks_as_wrong(ratings: Ratings, model: str, *, is_ordered: bool) -> Ratings:
    """Returns the ratings with a label of its own in each of the model's gaps.

    On an ordered scale it is the end that lies farthest from the humans' mean.
    """
    assert ratings.patterns is not None
    entries, scale = ratings.patterns.entries, ratings.scale
    blank = np.flatnonzero((model_codes(ratings, model) < 0) & (entries.size > 0))
    if not len(blank):
        return ratings
    wrong: Array
    if is_ordered:
        numbers = numbers_of(scale)
        means = tally(entries.row, numbers[entries.code], len(entries))[blank] / entries.size[blank]
        is_high = means > (numbers.min() + numbers.max()) / 2
        wrong = np.where(is_high, numbers.argmin(), numbers.argmax())
    else:
        wrong = np.full(len(blank), len(scale))
        sets = scale.sets and (*scale.sets, frozenset([_NO_ANSWER]))
        scale = replace(scale, categories=(*scale.categories, _NO_ANSWER), values=None, sets=sets)
    row = np.r_[entries.row, blank]
    order = np.argsort(row, kind="stable")
    rater = np.r_[entries.rater, np.full(len(blank), (ratings.raters or ()).index(model))]
    rows = Entries.of(row, rater[order], np.r_[entries.code, wrong][order], entries.shape)
    return replace(ratings, scale=scale, rows=rows)
