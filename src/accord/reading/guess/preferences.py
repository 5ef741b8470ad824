"""Candidates for a table of choices between two things, or of rankings."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from accord.data.errors import listing, quote
from accord.data.reading import ROW_NUMBER
from accord.data.text import join_list
from accord.reading.guess import shapes
from accord.reading.guess.candidates import LIKELY, PLAIN, Candidate, supposing
from accord.reading.guess.columns import Column, in_order, is_constant, key_evidence, names
from accord.reading.guess.headings import NAMES_AN_ITEM, words_of
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import A_FEW, KEY_EVIDENCE, MOST_COMPARED, NEARLY_ALL
from accord.reading.preferences.labels import places_in, side_of

_SIDES = re.compile("a b|1 2|0 1|x y|left right|first second")
_PEOPLE = ("rater", "one rater")
_SUBJECT = re.compile(r"(?i)prompt|question|query|instruction|input|source|segment|sentence")


def offered(sample: Sample) -> Iterator[Candidate]:
    """Where two columns name what was shown, "A" may mean another thing to each rater."""
    if (
        not sample.request.takes_preferences
        or sample.table.roles
        or sample.table.engine is not None
    ):
        return
    both = combinations(sample.filled[:MOST_COMPARED], 2)
    pairs = [
        list(pair) for pair in both if _are_sides(*pair, sample) and _choices(sample, list(pair))
    ]
    if not pairs:
        return
    pair = min(pairs, key=lambda columns: bool(columns[0].numbers))  # names, rather than ids
    doubt = (
        f"{listing(names(pair))} seem to name two things that raters chose between, so that one "
        "label may stand for either."
    )
    if as_pair := list(supposing(sample, {"pair": names(pair)}, proposed, LIKELY, doubt)):
        ignored = [*(sample.options.ignore or ()), *(name for p in pairs for name in names(p))]
        yield from as_pair
        yield from islice(supposing(sample, {"ignore": ignored}, shapes.proposed, LIKELY), 1)


def in_slots(sample: Sample, things: list[Column], ranks: list[Column]) -> Iterator[Candidate]:
    """Headings such as system1Id and system1rank, beside a column that names the rater."""
    from accord.reading.steps.reshape import stacked_heading

    stems = [re.sub(r"\d+", "*", columns[0].heading, count=1) for columns in (things, ranks)]
    stacked = list(map(stacked_heading, stems))
    doubt = f"{listing(names(things), 3)} may name things that each row's rater ranked."
    options = {"stack": stems, "ranked": stacked[0], "label": stacked[1]}
    return supposing(sample, options, proposed, LIKELY, doubt)


def _are_sides(first: Column, second: Column, sample: Sample) -> bool:
    """Two columns, and no third, are headed as sides. Each row has two different things."""
    words = [words_of(column.heading) for column in (first, second)]
    own = [word for n in (0, 1) for word in words[n] if word not in words[1 - n]]
    if not _SIDES.fullmatch(" ".join(own)) or first.kind in _PEOPLE:
        return False
    stem = [word for word in words[0] if word in words[1]]

    def is_a_third(column: Column) -> bool:
        others = [word for word in words_of(column.heading) if word not in ("3", "c", "z")]
        return others == stem != list(words_of(column.heading))

    rows = max(column.filled for column in sample.filled)
    if min(first.filled, second.filled) < NEARLY_ALL * rows or any(map(is_a_third, sample.free)):
        return False
    same = sum(bool(a) and a == b for a, b in zip(first.keys, second.keys, strict=True))
    return same <= A_FEW * first.filled and not first.counts.keys().isdisjoint(second.counts)


def _choices(sample: Sample, pair: list[Column]) -> list[Column]:
    """The columns in which each cell names a side, one of its row's two things, or a tie."""
    headings = [column.heading for column in pair]

    def holds_choices(column: Column) -> bool:
        sides = {key for key in column.counts if side_of(key, headings) is not None}
        cells = zip(column.keys, pair[0].keys, pair[1].keys, strict=True)
        named = sum(bool(key) and (key in sides or key in things) for key, *things in cells)
        is_a_count = column.numbers and column.kind != "label" and not _is_won(column)
        return named > NEARLY_ALL * column.filled and not is_a_count

    columns = sample.having("ratings") or sample.filled[:MOST_COMPARED]
    return [c for c in columns if c not in pair and c.kind != "rater" and holds_choices(c)]


def _is_won(column: Column) -> bool:
    return bool(re.search("(?i)win|prefer|better|chosen", column.heading)) or (
        column.kind == "one rater"
    )


def _labels(sample: Sample, things: list[Column]) -> list[Column]:
    options = sample.options
    if options.pair:
        return _choices(sample, things) or [
            c for c in sample.filled if c.kind == "label" or _is_won(c)
        ]
    if options.ranked:
        numbers = [c for c in sample.filled if c.numbers and c.kind not in NAMES_AN_ITEM]
        headed = [c for c in numbers if "rank" in c.heading.casefold() or c.kind == "label"]
        return headed or [c for c in numbers if c.kind != "rater" and not is_constant(c, things)]
    lists = [c for c in sample.filled if all(map(places_in, filter(None, c.spellings)))]
    return [c for c in lists if not c.is_prose or ">" in "".join(c.spellings)] or lists


def proposed(sample: Sample) -> Iterator[Candidate]:
    """Completes the options of a user who has said that the ratings are preferences."""
    options, said = sample.options, dict[str, object]()
    if sample.table.roles or options.headings:
        yield Candidate(sample, PLAIN, {})
        return
    places = sample.table.places("pair", options.things)
    things = [sample.columns[place] for place in places]
    rater = next(
        iter(sample.having("rater") + [c for c in sample.filled if c.kind == "rater"]), None
    )
    labels = sample.having("ratings") or _labels(sample, things)
    if sample.raters_name_columns:
        places = sample.table.places("raters", options.raters or ())
        rater, labels = None, [sample.columns[place] for place in places]
    elif rater is None and labels[1:] and not options.label:
        said["raters"] = names(labels)
    elif not labels:
        return
    else:
        rater = rater or sample.file_column or _rater_by_structure(sample, things, labels)
        if rater is None:
            return
        said |= {} if options.rater else {"rater": rater.name}
        said |= {} if options.label else {"label": join_list(names(labels))}
    if options.item:
        yield Candidate(sample, PLAIN, said)
        return
    rest = [c for c in sample.filled[:MOST_COMPARED] if c not in labels and c is not rater]
    ids = _ids(rest, things)
    if not ids:
        yield Candidate(sample, PLAIN, said | ({} if rater else {"item": ROW_NUMBER}))
        return
    # MT-Bench, for one, has two turns under each question's id.
    key = [ids[0], *sample.having("item", "group", "variable", "occasion"), *filter(None, [rater])]
    parts = [c for c in rest if c not in key and key_evidence(key, c) >= KEY_EVIDENCE]
    if parts := [column for column in parts if not (column.is_unique or column.is_dated)]:
        doubt = f"A rater has several rows for one {quote(ids[0].name)} with the same things."
        item = join_list(names(in_order([ids[0], min(parts, key=lambda c: len(c.counts))])))
        yield Candidate(sample, LIKELY, {"item": item} | said, doubt=doubt)
    is_sure = ids[0].is_headed_as_ids or _SUBJECT.search(ids[0].heading) or not ids[1:]
    for column in ids[:1] if is_sure else ids:
        standing = PLAIN if is_sure and not parts else LIKELY
        doubt = "No column plainly names what the things were compared on."
        yield Candidate(sample, standing, {"item": column.name} | said, doubt=doubt)


def _ids(columns: list[Column], things: list[Column]) -> list[Column]:
    """The likeliest first. An item's id recurs, with other pairs or with other raters."""

    def merit(column: Column) -> tuple[bool, bool, bool, bool, int]:
        is_subject = bool(_SUBJECT.search(column.heading))
        is_headed = column.is_headed_as_ids
        recurs = len(column.counts) < column.filled
        return recurs, is_subject, is_headed, not column.is_prose, len(column.counts)

    def describes_a_thing(column: Column) -> bool:
        is_headed = column.is_headed_as_ids or _SUBJECT.search(column.heading)
        return not is_headed and any(is_constant(column, [thing]) for thing in things)

    usable = [c for c in columns if c.kind != "remark" and not describes_a_thing(c)]
    return sorted(usable, key=merit, reverse=True)


def _rater_by_structure(
    sample: Sample, things: list[Column], labels: list[Column]
) -> Column | None:
    """With only two columns to spare, the one that is not headed as the items' is the raters'."""
    rest = [column for column in sample.filled if column not in labels]
    others = rest if sample.options.item else _ids(rest, things)[1:]
    return others[0] if len(others) == 1 else None
