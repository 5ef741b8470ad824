"""Questions that arise from the counted ratings, whatever they were read from.

The doubts about several variables are joined into one question, answered for each variable.
"""

from collections.abc import Mapping
from itertools import islice, product
from typing import Any

import numpy as np

from accord.data.codebook import ENTRY_FIELDS
from accord.data.errors import (
    MOST_READINGS,
    AmbiguityError,
    InputError,
    Offer,
    counted,
    listing,
    quote,
)
from accord.data.matrices import matrix, nonzeros, tally
from accord.data.messages import command, option
from accord.data.ratings import Ratings
from accord.data.reading import Reading
from accord.data.rows import Entries, Grid, Patterns
from accord.data.scale import find, fold
from accord.data.study import Study
from accord.data.text import join_list
from accord.options.request import Request
from accord.reading.assemble.gaps import LabelError
from accord.reading.assemble.variables import are_ticks
from accord.reading.formats.table import SAMPLE_ROWS
from accord.reading.guess.agreement import seldom_outvoted
from accord.reading.guess.grades import ask_about_labels_beside_grades
from accord.reading.guess.measurements import ask_about_measurements
from accord.reading.guess.thresholds import (
    A_FEW,
    ENOUGH_ROWS,
    LARGEST_PANEL,
    MANY_ROWS,
    MOST,
    MOST_COMPARED,
    MOST_LEVELS,
    STRONG_EVIDENCE,
)

_MAY_MEAN_NOT_RATED = frozenset(
    {"blank", "(blank)", "missing", "skipped", "unrated", "uncoded"}
    | {f"not {done}" for done in ("rated", "coded", "scored", "annotated")}
)
_MOST_LISTED = 5  # doubts that the question spells out
_MOST_TICK_SPELLINGS = 5  # a variable with more labels is not a box to tick
_VARIABLES_TRIED = 5  # for a doubt about a rater, which would show in most of them


class VariableDoubts(AmbiguityError):
    """`by_variable` holds each variable's own question."""

    by_variable: Mapping[str, AmbiguityError]


def ask_if_study_is_ambiguous(study: Study, request: Request, is_analysed: bool) -> None:
    """Only an analysis must know whether numbers are labels; reading them needs no answer."""
    if request.variable.numbers == "as typed" or study.plan.preferences:
        return
    if not study.has_several_variables:
        for part in study.parts:
            ask_if_ambiguous(part.ratings, study.plan, request)
            if is_analysed:
                ask_about_the_scale(part.ratings, request)
        return
    _ask_about_ticks(study, request)
    _ask_about_raters_of_variables(study, request)
    doubts = {name: e for name, e in study.refused.items() if isinstance(e, AmbiguityError)}
    for name, _, ratings in study.parts:
        try:
            _ask_about_labels(ratings, study.plan, request)
            if is_analysed:
                ask_about_the_scale(ratings, request)
        except AmbiguityError as error:
            doubts.setdefault(name, error)
    if doubts:
        raise _together(doubts)


def ask_about_the_scale(ratings: Ratings, request: Request) -> None:
    ask_about_measurements(ratings, request)
    ask_about_labels_beside_grades(ratings, request)


def ask_if_ambiguous(ratings: Ratings, reading: Reading, request: Request) -> None:
    """Raises an `AmbiguityError` if the counted ratings suggest another reading."""
    _ask_about_labels(ratings, reading, request)
    _ask_about_raters(ratings, reading, request)


def _few_raters(ratings: Ratings) -> tuple[str, ...]:
    raters = ratings.raters or ()
    return raters if ratings.patterns is not None and 1 < len(raters) <= MOST_COMPARED else ()


def _ask_about_labels(ratings: Ratings, reading: Reading, request: Request) -> None:
    scale, rows = ratings.scale, ratings.patterns
    if scale.declared or scale.measured or scale.sets is not None:
        return
    if scale.values is None and reading.layout == "wide":
        _ask_about_a_heading_among_items(ratings)
    are_values = ratings.receipt.variable.by_value and scale.values is not None
    if are_values or request.merges_labels:
        return
    raters = _few_raters(ratings)
    if rows and raters and not (isinstance(rows, Grid) and _adjacent_raters_ever_agree(rows)):
        _ask_about_own_labels(ratings, rows.entries, raters)
    if scale.values is None and len(scale) <= MOST_COMPARED:
        _ask_about_odd_words(ratings)
    if scale.values is not None and len(scale) <= MOST_LEVELS:
        _ask_about_not_applicable(ratings)


def _ask_about_raters(ratings: Ratings, reading: Reading, request: Request) -> None:
    rows, raters = ratings.patterns, _few_raters(ratings)
    if rows is None or not 0 < len(raters) <= LARGEST_PANEL or request.reading.raters:
        return
    has_no_gaps = isinstance(rows, Grid) and rows.known_complete
    if not (has_no_gaps or request.keeps_single_ratings or _all_have_partners(rows)):
        _ask_about_lone_raters(ratings, rows.entries, raters)
    are_rows = not reading.headings_name_raters
    if isinstance(rows, Grid) and len(raters) > 2 and are_rows and not ratings.scale.measured:
        _ask_about_a_consensus(ratings, rows, raters, request.known_raters)


def _all_have_partners(rows: Patterns) -> bool:
    """A quick sign from some of the rows, which spares the full check."""
    some = np.arange(0, len(rows), len(rows) // SAMPLE_ROWS + 1)
    return bool(rows.take(some[rows.size[some] > 1]).active_raters().all())


def _adjacent_raters_ever_agree(grid: Grid) -> bool:
    """A quick sign that all raters share their labels, which spares the full check."""
    some = grid.codes[:: len(grid) // SAMPLE_ROWS + 1]
    matches = some[:, 1:] == some[:, :-1]
    if not grid.complete:
        matches &= some[:, 1:] >= 0
    return all(np.logical_or.reduce(matches).tolist())


def _ask_about_own_labels(ratings: Ratings, entries: Entries, raters: tuple[str, ...]) -> None:
    """A rater who uses several labels that nobody else does has probably spelled them otherwise."""
    size, names = len(ratings.scale), tuple(ratings.scale.categories)
    cells = entries.rater.astype(np.int64) * size + entries.code
    uses = tally(cells, ratings.frequency[entries.row], len(raters) * size).reshape(-1, size)
    shares_no_label = ~((uses > 0) & (np.count_nonzero(uses, 0) > 1)).any(1)
    suspects = shares_no_label & (np.count_nonzero(uses, 1) > 1) & (uses.sum(1) >= MANY_ROWS)
    if not suspects.any() or (ratings.scale.values and size > uses.sum() / ENOUGH_ROWS):
        return
    who = int(np.flatnonzero(suspects)[-1])
    name, loss = raters[who], counted(int(uses[who].sum()), "rating")
    match = _likeliest_equivalents(ratings, entries, who)
    readings = []
    if 0 < len(match) <= LARGEST_PANEL:
        pairs = ", ".join(f"{quote(label)} is {quote(other)}" for label, other in match.items())
        merges = [f"{join_list([label, other])}={other}" for label, other in match.items()]
        readings.append(Offer(f"They are the same labels: {pairs}.", {"merge": merges}))
    if len(raters) > 2:
        readings.append(_dropping([name], f"{quote(name)} is no rater", loss, ratings))
    if size <= MOST_COMPARED:
        readings.append(Offer("They are different labels.", {"categories": list(names)}))
    raise AmbiguityError(
        f"{quote(name)} ({listing(names[k] for k in np.flatnonzero(uses[who]))}) shares no label "
        f"with the other raters ({listing(names[k] for k in np.flatnonzero(uses[who] == 0))}).",
        readings,
    )


def _likeliest_equivalents(ratings: Ratings, entries: Entries, who: int) -> dict[str, str]:
    """Each of one rater's labels, with the label that others most often give the same items."""
    label_of_row = np.full(len(entries), -1)
    label_of_row[entries.row[entries.rater == who]] = entries.code[entries.rater == who]
    beside = (label_of_row[entries.row] >= 0) & (entries.rater != who)
    row, names = entries.row[beside], tuple(ratings.scale.categories)
    pairs = matrix(
        label_of_row[row], entries.code[beside], ratings.frequency[row], (len(names), len(names))
    )
    ours, theirs, counts = nonzeros(pairs)
    likeliest = {ours[n]: theirs[n] for n in np.argsort(counts, kind="stable")}
    return {names[k]: names[likeliest[k]] for k in sorted(likeliest)}


def _dropping(names: list[str], reason: str, loss: str, ratings: Ratings) -> Offer:
    """Every command takes --raters, but in a wide table that names columns, not people."""
    says, reading = f"{reason}, which leaves out {loss}.", ratings.receipt.plan
    if reading and not reading.headings_name_raters:
        return Offer(says, {"raters": [name for name in ratings.raters or () if name not in names]})
    return Offer(says, {"drop_rater": names})


def _ask_about_lone_raters(ratings: Ratings, entries: Entries, raters: tuple[str, ...]) -> None:
    if entries.size.min() > 1 or entries.size.max() < 2:
        return
    shared = tally(entries.rater[entries.size[entries.row] > 1], None, len(raters))
    rows = entries.row[shared[entries.rater] == 0]
    if ratings.frequency[rows].sum() < ENOUGH_ROWS:
        return  # too few ratings to ask about; the result still names these raters
    lone = [name for name, count in zip(raters, shared, strict=True) if not count]
    example = ratings.items.ids(ratings.items.position[ratings.items.row == rows[0]][:1])[0]
    loss = counted(int(ratings.frequency[rows].sum()), "rating")
    raise AmbiguityError(
        f"Nobody else rated any item of {listing(lone)}, such as {quote(example)}.",
        [_dropping(lone, "That is so: go on without them", loss, ratings)],
        hint="or, if the items are the same, spell their ids as the other raters do.",
    )


def _ask_about_a_consensus(
    ratings: Ratings, grid: Grid, raters: tuple[str, ...], known: tuple[str, ...]
) -> None:
    repeats = np.minimum(ratings.frequency, LARGEST_PANEL)
    rows = np.repeat(np.arange(len(grid)), repeats)[: 5 * SAMPLE_ROWS]
    labels = np.array([*ratings.scale.categories, ""], dtype=object)
    evidence = seldom_outvoted(labels[grid.codes[rows].T].tolist())
    place = int(np.argmax(evidence))
    if evidence[place] < STRONG_EVIDENCE or find(raters[place], known) is not None:
        return
    name, given = raters[place], int(ratings.frequency @ (grid.codes[:, place] >= 0))
    rated_few_items = given < MOST * ratings.item_count
    raters_take_turns = ratings.rating_count < MOST * ratings.item_count * len(raters)
    if rated_few_items and raters_take_turns:
        return  # they seldom had a majority to differ from
    raise AmbiguityError(
        f"{quote(name)} hardly ever differs from the others' majority, so may be their consensus.",
        [
            Offer(f"{quote(name)} is a rater like the others.", {"raters": list(raters)}),
            _dropping([name], "It is a consensus", counted(given, "label"), ratings),
        ],
    )


def _ask_about_odd_words(ratings: Ratings) -> None:
    """A word such as "blank" among the labels, or a letter that is short for another of them."""
    labels = list(ratings.scale.categories)
    totals = dict(zip(labels, map(int, ratings.totals), strict=True))
    for label in labels:
        if fold(label) in _MAY_MEAN_NOT_RATED:
            raise _answer_or_gap(label, totals, ratings)
    words = [label for label in labels if label.isalpha() and len(label) > 1]
    meant = {
        letter: longer[0]
        for letter in labels
        if len(letter) == 1
        if len(longer := [word for word in words if fold(word[0]) == fold(letter)]) == 1
    }
    if meant and len(meant) == sum(len(label) == 1 for label in labels):
        pairs = ", ".join(f"{quote(letter)} for {quote(word)}" for letter, word in meant.items())
        merges = [f"{letter},{word}={word}" for letter, word in meant.items()]
        raise AmbiguityError(
            f"Some labels may be short for others: {pairs}.",
            [
                Offer("They are the same labels.", {"merge": merges}),
                Offer("They are different labels.", {"categories": labels}),
            ],
            question="Are they the same labels?",
        )


def _ask_about_not_applicable(ratings: Ratings) -> None:
    """Among a few numbered codes, an N/A that was typed so often may be a code of its own."""
    variable, used = ratings.receipt.variable, dict.fromkeys(ratings.scale.categories, 1)
    for text, cells in ratings.receipt.gaps:
        is_common = cells >= max(MANY_ROWS, A_FEW * ratings.rating_count)
        if fold(text) == "n/a" and is_common and find(text, variable.missing) is None:
            raise _answer_or_gap(text, used | {text: cells}, ratings)


def _answer_or_gap(label: str, cells: Mapping[str, int], ratings: Ratings) -> InputError:
    error = LabelError(label, "could be an answer, or could mean 'not rated'.")
    return error.at(counted(cells[label], "cell"), cells, ratings.receipt.variable)


def _ask_about_a_heading_among_items(ratings: Ratings) -> None:
    """Where a few labels are common, a row with none of them is probably a stray heading."""
    scale, count = ratings.scale, ratings.item_count
    if len(scale) < ENOUGH_ROWS or count < MANY_ROWS or (ratings.totals >= ENOUGH_ROWS).all():
        return
    profiles, is_rare = ratings.profiles, ratings.totals < ENOUGH_ROWS
    row, code, _ = nonzeros(profiles.counts)
    frequency = profiles.gather(ratings.frequency.astype(float))
    is_odd = tally(row, 1.0 * ~is_rare[code], len(frequency)) == 0
    # Rare labels that also turn up beside common ones are a long tail, and no fault.
    if (~is_rare).sum() > count / ENOUGH_ROWS or is_rare[code[~is_odd[row]]].any():
        return
    is_odd &= tally(row, None, len(frequency)) > 1
    if not 0 < frequency @ is_odd <= max(ENOUGH_ROWS, A_FEW * count):
        return
    items = ratings.items
    first = int(np.argmax(is_odd[profiles.of(items.row)]))
    labels = [scale.categories[k] for k in code[row == profiles.of(items.row[first : first + 1])]]
    common = [name for name, rare in zip(scale.categories, is_rare, strict=True) if not rare]
    raise AmbiguityError(
        f"Item {quote(items.ids(items.position[first : first + 1])[0])} ({listing(labels, 3)}) has "
        f"none of the labels in common use ({listing(common, 6)}).",
        [
            Offer("It is a heading or a key, which leaves out that row.", {"missing": labels}),
            Offer("It is an item.", {"categories": list(scale.categories)}),
        ],
    )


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


def _ask_about_raters_of_variables(study: Study, request: Request) -> None:
    tried, questions = study.parts[:_VARIABLES_TRIED], []
    for part in tried:
        try:
            _ask_about_raters(part.ratings, study.plan, request)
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


def _together(doubts: Mapping[str, AmbiguityError]) -> VariableDoubts:
    choices = {
        name: offers
        for name, error in doubts.items()
        if (offers := [fit for offer in error.readings if (fit := _for_variable(name, offer))])
    }
    combinations = list(islice(product(*choices.values()), MOST_READINGS + 1))
    if len(combinations) > MOST_READINGS:
        combinations = [tuple(offers[end] for offers in choices.values()) for end in (0, -1)]
    causes = [f"{quote(name)}: {doubts[name].cause}" for name in islice(doubts, _MOST_LISTED)]
    if len(doubts) > _MOST_LISTED:
        causes.append(f"And so for {counted(len(doubts) - _MOST_LISTED, 'more variable')}.")
    error = VariableDoubts(
        "\n".join(causes),
        [_joined(dict(zip(choices, offers, strict=True))) for offers in combinations if offers],
        question=next(iter(doubts.values())).question if len(doubts) == 1 else "Which is right?",
        hint=f"to settle each variable by itself, draft a codebook with {command('codebook')}, "
        f"edit it, and give it to {option('codebook')}.",
    )
    error.by_variable = doubts
    return error


def _joined(readings: Mapping[str, Offer]) -> Offer:
    options: dict[str, list[str]] = {}
    names: dict[str, list[str]] = {}
    for name, reading in readings.items():
        names.setdefault(reading.says, []).append(name)
        for key, values in reading.options.items():
            options[key] = list(dict.fromkeys([*options.get(key, []), *values]))
    said = [f"{listing(variables, 4)}: {says}" for says, variables in names.items()]
    if len(said) > _MOST_LISTED:
        said = [*said[:_MOST_LISTED], "And so on."]
    return Offer(" ".join(said), options)
