"""Sections and phrases that several kinds of report share."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from accord.common.result_parts import Check, Data, HowRead, StudyData
from accord.data.coefficients import title_of
from accord.data.errors import counted, quote
from accord.data.receipt import Note
from accord.data.text import split_list
from accord.documents.blocks import Block, Bullets, Facts, Figure, Section, Table, Text, some
from accord.options.values import Options

_LONGEST_NAME = 24
# Notes on what changed the data or the estimand, which stand at the top of a report.
_DISCLOSURES = (
    "filtered",
    "repeats-combined",
    "merged",
    "rater-dropped",
    "item-weights",
    "pair-weighting",
)


def source_of(receipt: HowRead) -> str:
    return some(receipt.sources, 3) if receipt.sources else "ratings"


def groups_heading(options: Options) -> str:
    return ", ".join(split_list(options.design.by or ""))


def part_of(shown: int, total: int, which: str) -> str:
    """Returns what a caption adds when its table is cut short."""
    return f" (the {shown:,} {which} of {total:,})" if total > shown else ""


def lowest_first(value: float | None) -> tuple[bool, float]:
    """A key to sort by, with the undefined last."""
    if value is None or math.isnan(value):
        return True, 0.0
    return False, value


def ratings_per_item(data: Data) -> str:
    low, high = data.ratings_per_item
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def size_line(data: Data | StudyData) -> str:
    raters = "raters not named" if data.raters is None else counted(data.raters, "rater")
    raters += f" on {data.occasions:,} occasions" if data.occasions else ""
    clusters = f" in {counted(data.clusters, 'cluster')}" if data.clusters else ""
    return f"{counted(data.items, 'item')}{clusters}, {raters}, {data.ratings:,} ratings"


def study_line(data: Data) -> str:
    return f"{size_line(data)} ({ratings_per_item(data)} per item)"


def _not_counted(receipt: HowRead) -> str:
    return ", ".join(f"{kind} ({number:,})" for kind, number in receipt.dropped.items())


def _short_names(names: Iterable[str]) -> dict[str, str]:
    """Long names lose their middle, unless that would make two of them alike."""
    short = {
        name: name if len(name) <= _LONGEST_NAME else f"{name[:8]}…{name[9 - _LONGEST_NAME :]}"
        for name in names
    }
    uses = Counter(short.values())
    return {name: shortened if uses[shortened] == 1 else name for name, shortened in short.items()}


def reading_line(receipt: HowRead, of_variables: bool = False) -> str:
    by_role = defaultdict(list)
    short = _short_names(column.name for column in receipt.columns)
    for column in receipt.columns:
        role = column.role.split(":")[0].split(",")[0]
        is_ratings = role == ("label" if receipt.layout == "long" else "rater")
        by_role["ratings" if is_ratings and of_variables else role].append(short[column.name])
    plural = {"rater": "raters", "category": "categories", "item": "items"}
    parts = [f"{receipt.format}, {receipt.layout} layout"]
    named = {"sheet": receipt.sheet, "question": receipt.question}
    parts += [f"{kind} {quote(name)}" for kind, name in named.items() if name]
    if receipt.question is None:
        parts += [
            f"{plural.get(role, role) if len(names) > 1 else role}: {some(names, 7)}"
            for role, names in by_role.items()
        ]
    if receipt.dropped:
        parts.append(f"not counted: {_not_counted(receipt)}")
    return "; ".join(parts)


def changes_as_facts(notes: Sequence[Note]) -> list[tuple[str, str]]:
    return [("Changed", note.message) for note in notes if note.code in _DISCLOSURES]


def what_was_rated_section(facts: Iterable[tuple[str, str]], notes: Sequence[Note]) -> Section:
    """Returns the `facts`, followed by those of the `notes` that changed the data."""
    return Section("What was rated", [Facts([*facts, *changes_as_facts(notes)], brief=True)])


def assumptions_section(notes: Sequence[Note]) -> Section:
    """The notes that are not among `changes_as_facts`."""
    rest = [note for note in notes if note.code not in _DISCLOSURES]
    return Section("Assumptions", [Bullets.of(rest)] if rest else [])


def receipt_section(receipt: HowRead, brief: bool = False) -> Section:
    return Section("How the data was read", list(_receipt_blocks(receipt, brief)))


def _receipt_blocks(receipt: HowRead, brief: bool) -> Iterator[Block]:
    by_role = defaultdict(list)
    for column in receipt.columns:
        by_role[column.role].append(column.name)
    gaps = [
        f"{quote(text) if text.strip() else 'blank'} ({number:,})"
        for text, number in receipt.gaps.items()
    ]
    spellings = [
        f"{label} from {', '.join(map(quote, texts))}"
        for label, texts in receipt.spellings_joined.items()
    ]
    facts = {
        "Source": some(receipt.sources, 20),
        "Format": f"{receipt.format}, {receipt.layout} layout",
        "Sheet": receipt.sheet,
        "Question": receipt.question,
        "Gaps": some(gaps, 20) or "none",
        "Joined": some(spellings, 30) or "no spellings",
        "Not counted": _not_counted(receipt) or "nothing",
    }
    yield Facts([(name, text) for name, text in facts.items() if text], brief=brief)
    if by_role:
        rows = [[role, some(names, 40)] for role, names in by_role.items()]
        yield Table("The role of each column", ["Role", "Columns"], rows, brief=brief, words=[1])


def threshold_sentences(
    checks: Sequence[Check] | None, titles: Mapping[str, str]
) -> Iterator[Text]:
    """A sentence for each of the user's thresholds, which names whatever falls short of it."""
    by_threshold = defaultdict(list)
    for check in checks or ():
        by_threshold[check.coefficient, check.threshold].append(check)
    for (name, threshold), held in by_threshold.items():
        start = f"Your threshold of {threshold:g} for {titles.get(name) or title_of(name)} is"
        failed = sorted(
            (check for check in held if not check.met), key=lambda check: lowest_first(check.lower)
        )
        if not failed:
            lowest = Figure(min(check.lower or 0 for check in held))
            if any(check.occasion for check in held):
                start = start.replace(" is", ", between raters, is")
            if len(held) > 1:
                sentence = f"{start} met throughout: the lowest interval starts at {lowest}."
            else:
                sentence = f"{start} met: its lower end is {lowest}."
            yield Text(sentence, brief=True)
        elif len(held) > 1:
            listed = some([f"{_subject(check)} ({_lower_end(check)})" for check in failed])
            yield Text(
                f"{start} not met in {len(failed):,} of {len(held):,}: {listed}.", brief=True
            )
        else:
            yield Text(f"{start} not met: {_lower_end(failed[0], 'its lower end is')}.", brief=True)


def _subject(check: Check) -> str:
    occasion = check.occasion and f"occasion {check.occasion}"
    return ", ".join(filter(None, [check.variable, occasion, check.group])) or "overall"


def _lower_end(check: Check, words: str = "lower end") -> str:
    return "there is no interval" if check.lower is None else f"{words} {Figure(check.lower)}"
