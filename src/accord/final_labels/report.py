"""Final labels, and the conflicts that precede them, as reports."""

from collections.abc import Iterator, Mapping

from accord.common.result_parts import NoResult
from accord.common.sections import (
    assumptions_section,
    changes_as_facts,
    part_of,
    reading_line,
    receipt_section,
    source_of,
)
from accord.data import limits
from accord.data.errors import counted, quote, shorten
from accord.data.messages import command, option
from accord.documents.blocks import (
    Block,
    Cell,
    Document,
    Facts,
    Figure,
    Headline,
    Section,
    Table,
    Text,
    count,
    document,
    interval,
    joined,
    level_of,
    share,
    some,
)
from accord.final_labels.result import (
    Conflicts,
    Consensus,
    ConsensusOfVariables,
    HowDecided,
    OfVariable,
)
from accord.scores.result import style_for

_METHODS = {
    "majority": "a plain vote",
    "dawid-skene": "Dawid and Skene's method",
    "mean": "the mean",
    "median": "the median",
}
_BRIEF_ROWS = 10
_BRIEF_ITEMS = 5
_MOST_ROWS = 200


def describe_consensus(result: Consensus | ConsensusOfVariables) -> Document:
    level = level_of(result.options.estimation.confidence_level)
    parts: Mapping[str, OfVariable | NoResult] = (
        {"": result} if isinstance(result, Consensus) else result.variables
    )
    labelled = {name: part for name, part in parts.items() if isinstance(part, OfVariable)}
    answer = [
        *_headline(result.counts, len(parts) > 1),
        *(_one_variable(result) if isinstance(result, Consensus) else _several_variables(parts)),
    ]
    if result.counts.open:
        advice = (
            f"{command('reconcile')} lists the conflicts, and {option('decisions')} takes your "
            "answers."
        )
        answer.append(
            Text(
                "An open item has no label, since its votes are level.",
                brief=True,
                style="aside",
                advice=advice,
            )
        )
    facts = [
        ("Read as", reading_line(result.receipt, len(parts) > 1)),
        *changes_as_facts(result.notes),
    ]
    sections = [
        Section("Result", answer),
        Section("What was rated", [Facts(facts, brief=True)]),
        Section(
            "Against the reference",
            [block for name, part in labelled.items() for block in _reference(name, part, level)],
        ),
        Section(
            "Raters",
            [block for name, part in labelled.items() for block in _raters(name, part, level)],
        ),
        Section(
            "Where one more rating would help most",
            [block for name, part in labelled.items() for block in _to_rate_next(name, part)],
        ),
        assumptions_section(result.notes),
        receipt_section(result.receipt),
    ]
    return document(f"Final labels: {source_of(result.receipt)}", sections, result.notes)


def _to_rate_next(name: str, variable: OfVariable) -> Iterator[Block]:
    if not variable.rate_next:
        return
    if variable.method == "dawid-skene" and not name:
        first = [shorten(item.item, 30) for item in variable.rate_next[:_BRIEF_ITEMS]]
        yield Text(f"{', '.join(first)}.", brief=True)
    rows: list[list[Cell]] = [
        [item.item, count(item.ratings), share(item.probability), Figure(item.gain, "+.1%")]
        for item in variable.rate_next[: 2 * _BRIEF_ROWS]
    ]
    caption = f"{name}{': ' * bool(name)}By Dawid and Skene's model, with an average rater"
    yield Table(caption, ["Item", "Ratings", "Chance of a right label", "Expected gain"], rows)


def _headline(counts: HowDecided, are_several: bool) -> Iterator[Block]:
    total = sum(vars(counts).values())
    yield Headline(
        "Labels in all variables" if are_several else "Items with a label",
        f"{total - counts.open:,} of {total:,}",
    )


def _by_the_method(variable: OfVariable) -> dict[str, int]:
    voted, pluralities = variable.counts.voted, variable.pluralities
    if pluralities is None:
        return {f"By {_METHODS[variable.method]}": voted}
    ways = {"By the majority": voted - pluralities, "By a plurality": pluralities}
    return {way: items for way, items in ways.items() if items} or {"By the most votes": 0}


def _one_variable(variable: Consensus) -> Iterator[Block]:
    counts = variable.counts
    is_any_known = any(note.code == "known" for note in variable.notes)
    ways = {
        "The raters were unanimous": counts.unanimous,
        "One rater rated it": counts.rated_once,
        **_by_the_method(variable),
        "By a decision or a known label"
        if is_any_known
        else "By a person's decision": counts.decided,
        "Still open": counts.open,
    }
    rows: list[list[Cell]] = [
        [way, count(items), share(items / variable.items)] for way, items in ways.items()
    ]
    yield Table("", ["How it was decided", "Items", "Share"], rows, brief=True)
    if variable.label_totals:
        totals = sorted(
            variable.label_totals.items(), key=lambda label_and_total: -label_and_total[1]
        )
        yield Text(
            f"Labels: {some([f'{shorten(name, 30)}: {items:,}' for name, items in totals], 12)}.",
            brief=True,
        )
    if other_method := variable.other_method:
        effects = [f"change {counted(other_method.changed, 'label')}"]
        if other_method.settled:
            effects.append(f"settle {counted(other_method.settled, 'open item')}")
        if other_method.opened:
            effects.append(f"leave {other_method.opened:,} more open")
        title = _METHODS[other_method.method]
        yield Text(f"{title[0].upper()}{title[1:]} would {joined(effects)}.", brief=True)


def _several_variables(parts: Mapping[str, OfVariable | NoResult]) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [
            name,
            "most votes" if variable.pluralities else variable.method,
            *map(count, vars(variable.counts).values()),
            count(variable.other_method.changed) if variable.other_method else "",
        ]
        for name, variable in parts.items()
        if isinstance(variable, OfVariable)
    ]
    headers = ["Variable", "Method", "Unanimous", "Rated once", "Voted", "Decided", "Open"]
    yield Table("", [*headers, "The other method would change"], rows, brief=True, words=[1])
    for name, variable in parts.items():
        if isinstance(variable, NoResult):
            yield Text(f"No labels for {quote(name)}. {variable.reason}", brief=True, style="aside")


def _with_variable(name: str, text: str) -> str:
    return f"{name}: {text}" if name else text


def _reference(name: str, variable: OfVariable, level: str) -> Iterator[Block]:
    if (reference := variable.reference) is None:
        return
    start = _with_variable(name, f"On {counted(reference.items, 'item')}, ")
    if reference.mean_absolute_error is not None:
        style = style_for(reference.mean_absolute_error)
        bias = Figure(reference.bias, style)
        error = Figure(reference.mean_absolute_error, style)
        yield Text(
            f"{start}the final score minus the reference is {bias} on average, and {error} in "
            "absolute size.",
            brief=True,
        )
        return
    brier = f" The Brier score is {Figure(reference.brier)}." if reference.brier is not None else ""
    yield Text(
        f"{start}the accuracy is {share(reference.accuracy)} ({level} interval "
        f"{interval(reference.ci, '.1%')}). "
        f"A tie counts as a draw among the tied labels.{brier}",
        brief=True,
    )
    rows: list[list[Cell]] = [
        [
            f"{band.from_:.0%} to {band.to:.0%}",
            count(band.items),
            share(band.probability),
            share(band.accuracy),
        ]
        for band in reference.calibration or ()
    ]
    if rows:
        headers = ["Probability", "Items", "Its mean", "Right"]
        yield Table(
            "Calibration: how often a label of each probability is right",
            headers,
            rows,
            brief=not name,
        )


def _raters(name: str, variable: OfVariable, level: str) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [
            rater,
            count(estimated.items),
            share(estimated.accuracy),
            interval(estimated.ci, ".1%"),
            "; ".join(
                f"{quote(mistake.given)} for {quote(mistake.truth)} ({mistake.share:.0%})"
                for mistake in estimated.confusions
            ),
        ]
        for rater, estimated in (variable.by_rater or {}).items()
    ]
    if not rows:
        return
    headers = ["Rater", "Items", "Accuracy", f"{level} interval", "Commonest mistakes"]
    caption = _with_variable(
        name, "Accuracy as Dawid and Skene's model estimates it, the surely weakest first"
    )
    if not name:
        yield Table(caption, headers, rows[:_BRIEF_ROWS], brief=True, words=[4], excerpt=True)
    yield Table(caption, headers, rows[:_MOST_ROWS], words=[4])
    yield Text(
        "The intervals take the model's labels as true, so they are too narrow.",
        brief=not name,
        style="aside",
    )


def describe_conflicts(result: Conflicts) -> Document:
    paired = sum(counts.items for counts in result.by_variable.values())
    are_several = len(result.by_variable) > 1
    which = "cells" if result.options.task.every_difference else "that were rated twice or more"
    answer: list[Block] = [
        Headline("Conflicts", f"{result.conflicts_total:,} among {paired:,} {which}")
    ]
    if are_several:
        rows: list[list[Cell]] = [
            [name, count(counts.items), count(counts.conflicts)]
            for name, counts in result.by_variable.items()
        ]
        answer.append(Table("", ["Variable", "Items", "Conflicts"], rows, brief=True))
    if result.decided:
        answer.append(Text(f"Kept from before: {counted(result.decided, 'decision')}.", brief=True))
    rows = [
        [
            shorten(conflict.item, 40),
            *([conflict.variable or ""] if are_several else []),
            shorten(
                "; ".join(f"{rater}: {label}" for rater, label in conflict.ratings.items()), 160
            ),
        ]
        for conflict in result.conflicts
    ]
    headers = ["Item", *(["Variable"] if are_several else []), "Ratings"]
    if rows:
        caption = "The most contested first"
        answer.append(
            Table(caption, headers, rows[:_BRIEF_ROWS], brief=True, words=[1, 2], excerpt=True)
        )
        answer.append(
            Table(
                caption + part_of(limits.LISTED, result.conflicts_total, "first"),
                headers,
                rows,
                words=[1, 2],
            )
        )
    facts = [
        ("Read as", reading_line(result.receipt, are_several)),
        *changes_as_facts(result.notes),
    ]
    sections = [
        Section("Result", answer),
        Section("What was rated", [Facts(facts, brief=True)]),
        assumptions_section(result.notes),
    ]
    return document(f"Conflicts: {source_of(result.receipt)}", sections, result.notes)
