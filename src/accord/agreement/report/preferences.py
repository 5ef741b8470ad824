"""Comparisons in a report: who won, and how far the order of showing swayed the raters."""

from collections.abc import Iterator

from accord.agreement.fields import Summary
from accord.common import draft
from accord.common.estimate_words import interval_heading_under
from accord.data.errors import counted, quote
from accord.documents.blocks import Block, Cell, Table, Text, count, interval, share

ONLY_IF_RANDOM = "The share shown first is a lean only if the order was random."
_BRIEF_ROWS = 6
_MOST_SHOWN_WHOLE = 8
_MOST_IN_A_SENTENCE = 6
_PERCENT = ".1%"


def position_sentences(result: Summary) -> Iterator[str]:
    preferences, level = result.preferences, result.options.estimation.confidence_level
    if preferences and preferences.first_share is not None:
        first = draft.with_interval(
            share(preferences.first_share), preferences.first_share_ci, level
        )
        yield f"Where there was a winner, it was the one shown first in {first} of showings."
    if preferences and preferences.seen_in_both_orders:
        same = draft.with_interval(
            share(preferences.consistency), preferences.consistency_ci, level
        )
        cases = counted(preferences.seen_in_both_orders, "case")
        yield f"A rater who saw a pair in both orders chose alike in {same} of {cases}."


def preference_sentences(result: Summary) -> Iterator[str]:
    """Yields the results for a paper."""
    preferences, level = result.preferences, result.options.estimation.confidence_level
    if preferences and preferences.things <= _MOST_IN_A_SENTENCE:
        wins = (
            f"{quote(name)} {draft.with_interval(share(value), preferences.wins_ci[name], level)}"
            for name, value in preferences.wins.items()
        )
        yield f"Over all ratings, the shares of wins, with a tie as half, were: {'; '.join(wins)}."
    yield from position_sentences(result)


def preference_blocks(result: Summary) -> Iterator[Block]:
    if (preferences := result.preferences) is None:
        return
    heading = interval_heading_under(result.options)
    rows: list[list[Cell]] = [
        [
            name,
            count(preferences.comparisons[name]),
            share(value),
            interval(preferences.wins_ci[name], _PERCENT),
        ]
        for name, value in preferences.wins.items()
    ]
    headers = ["Thing", "Comparisons", "Wins", heading]
    caption = "Share of wins in all ratings, against the things that each met; a tie is half"
    if len(rows) > _MOST_SHOWN_WHOLE:
        best = f"{caption} (the first {_BRIEF_ROWS} of {preferences.things:,})"
        yield Table(best, headers, rows[:_BRIEF_ROWS], brief=True, excerpt=True)
    yield Table(caption, headers, rows, brief=len(rows) <= _MOST_SHOWN_WHOLE)
    if sentences := list(position_sentences(result)):
        yield Text(" ".join([*sentences, ONLY_IF_RANDOM]), brief=True)
        yield from _by_rater(result, heading)


def _by_rater(result: Summary, heading: str) -> Iterator[Table]:
    raters = {name: row for name, row in result.standings.items() if row.first_share is not None}
    has_both_orders = any(row.consistency is not None for row in raters.values())
    rows: list[list[Cell]] = []
    for name, row in raters.items():
        rows.append([name, share(row.first_share), interval(row.first_share_ci, _PERCENT)])
        if row.consistency is not None:
            rows[-1] += [share(row.consistency), interval(row.consistency_ci, _PERCENT)]
        elif has_both_orders:
            rows[-1] += ["", ""]
    headers = ["Rater", "Chose the first", heading]
    headers += ["Alike in both orders", heading] if has_both_orders else []
    if rows:
        yield Table("Each rater and the order of showing", headers, rows)
