"""Candidates for headings that join two things, as tone_anna, tone_ben and topic_anna do."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from accord.data.errors import listing
from accord.data.reading import CONTEXT, REFERENCE
from accord.data.scale import find, fold
from accord.data.templates import fitted, one_of
from accord.reading.guess import agreement, headings
from accord.reading.guess.candidates import LIKELY, OFFERED, PLAIN, POSSIBLE, Candidate, Standing
from accord.reading.guess.columns import Column, names
from accord.reading.guess.derived import derived_as
from accord.reading.guess.sample import Sample
from accord.reading.guess.thresholds import (
    ENOUGH_ROWS,
    LARGEST_PANEL,
    MOST,
    MOST_COMPARED,
    NEARLY_ALL,
)
from accord.reading.guess.wide import plainly_no_ratings

_CORNER = 4  # the names on each side whose columns are compared

Parts = dict[Column, tuple[str, str]]  # the start and the end of each heading


def parts_of(columns: list[Column]) -> Parts:
    """Returns each heading's start and end, if most starts occur with most ends."""
    first: dict[str, str] = {}
    parts = {
        columns[place]: (first.setdefault(fold(start), start), first.setdefault(fold(end), end))
        for place, (start, end) in headings.grid(tuple(c.heading for c in columns)).items()
    }
    return parts if len(parts) > MOST * len(_side(parts, 0)) * len(_side(parts, 1)) else {}


def names_raters(parts: Parts) -> bool:
    """Whether one side is plainly of raters, as in coder1_tone."""
    return any(headings.named_raters(_side(parts, side)) for side in (0, 1))


def _side(parts: Parts, side: int) -> list[str]:
    return list(dict.fromkeys(halves[side] for halves in parts.values()))


def proposed(sample: Sample) -> Iterator[Candidate]:
    every = parts_of(sample.by_item[1])  # a rater who left a variable empty still belongs to it
    no_ratings = plainly_no_ratings(sample, sample.by_item[1]) if every else {}
    parts = {column: halves for column, halves in every.items() if column not in no_ratings}
    kinds = [{headings.kind_of(name) for name in _side(parts, n) if name} for n in (0, 1)]
    if not parts or (kinds[0] | kinds[1]) & {"answer", "category"}:
        return
    grid = _Grid(sample, parts, no_ratings)
    side, standing = _side_of_variables(parts, sample)
    yield from (
        grid.meaning(n, "occasion", "rater", LIKELY) for n in (0, 1) if kinds[n] == {"one occasion"}
    )
    is_headed = any(c.kind == "rater" and c.is_unique for c in sample.filled)
    for items in (1 - side, side):  # with a rater in each row
        named, are_things = _side(parts, items), kinds[items] == {"one thing"}
        are_many = len(named) > ENOUGH_ROWS and len(headings.series(named, numbered=True)) > 1
        is_likely = are_things or (are_many and len(named) > len(sample.columns[0].cells))
        if items != side:
            is_likely |= is_headed or (are_many and len(named) > LARGEST_PANEL)
        elif not names_raters(parts):  # a codebook seldom names its variables by bare numbers
            is_likely |= sum(name.strip().isdecimal() for name in named) > LARGEST_PANEL
        may_be_items = is_headed or kinds[items] != {"one rater"}
        if may_be_items and (is_likely or (are_many and items != side)):
            by_row = PLAIN if is_headed and are_things else LIKELY if is_likely else POSSIBLE
            yield grid.meaning(1 - items, "variable", "item", min(by_row, max(standing, LIKELY)))
            standing = OFFERED if is_headed and are_things else standing
    chosen = grid.meaning(side, "variable", "rater", standing)
    variables = _side({c: parts[c] for c in parts if c not in chosen.aside}, side)
    if variables[1:]:
        yield _doubted(chosen, parts, side, variables)
        yield grid.meaning(1 - side, "variable", "rater", LIKELY if standing == LIKELY else OFFERED)


def _side_of_variables(parts: Parts, sample: Sample) -> tuple[int, Standing]:
    """Returns the half of the headings that names the variables. Agreement only casts doubt."""
    options, sides = sample.options, [_side(parts, 0), _side(parts, 1)]
    raters = options.raters or sample.request.known_raters
    for side in (0, 1):
        for named, answer in ((options.variables, side), (raters, 1 - side)):
            if named and all(find(name, sides[side]) is not None for name in named):
                return answer, PLAIN
    corner = [
        c for c, (a, b) in parts.items() if a in sides[0][:_CORNER] and b in sides[1][:_CORNER]
    ]
    words, alike, agreed = [], [], []
    for side in (0, 1):
        kinds = {headings.kind_of(name) for name in sides[side] if name}
        pairs = [(a, b) for a, b in combinations(corner, 2) if parts[a][side] == parts[b][side]]
        words.append((kinds != {"one rater"}, bool(kinds & {"label", "remark"})))
        alike.append(sum(first.is_like(second) for first, second in pairs) / max(len(pairs), 1))
        agreed.append(agreement.mean_of(agreement.between(*pair) for pair in pairs))
    if words[0] != words[1]:
        return int(words[1] > words[0]), PLAIN
    if min(alike) < NEARLY_ALL * max(alike):
        return int(alike[1] > alike[0]), PLAIN
    are_counters = [all(len(name) < 2 or name.isdecimal() for name in of_side) for of_side in sides]
    # Raters are more often numbered than variables are, fewer than them, and last in a heading.
    side = int((are_counters[0], -len(sides[0])) > (are_counters[1], -len(sides[1])))
    # One rater's marks on several criteria may agree as well as several raters' do on one.
    other = agreed[1 - side]
    return side, PLAIN if agreed[side] > other and other.value < other.error else LIKELY


class _Grid:
    def __init__(self, sample: Sample, parts: Parts, no_ratings: dict[Column, str]) -> None:
        self.sample, self.parts, self.no_ratings = sample, parts, no_ratings

    def meaning(self, side: int, coordinate: str, other: str, standing: Standing) -> Candidate:
        """Returns the candidate in which this half names the `coordinate`, and the rest `other`."""
        sample, coordinates = self.sample, (other, coordinate) if side else (coordinate, other)
        implied, columns = sample.by_item
        if other == "item":
            rater = next((c for c in sample.free if c.kind == "rater"), sample.ids)
            implied, columns = {"rater": rater.name} if rater else {}, sample.free
        reasons = {c: why for c in self.parts if (why := self._reason_to_leave_out(c, side))}
        kept = {column: halves for column, halves in self.parts.items() if column not in reasons}
        aside = {c: CONTEXT for c in columns if c not in kept and c.name not in implied.values()}
        aside = {c: reasons.get(c) or self.no_ratings.get(c, why) for c, why in aside.items()}
        options: dict[str, object] = {"headings": [_template(kept, coordinates, columns)]}
        options |= implied if other == "item" else {}
        doubt = (
            f"The headings join {listing(_side(kept, 0), 4)} with {listing(_side(kept, 1), 4)}, "
            "and the file does not show what each part names."
        )
        others = OFFERED if standing == PLAIN else PLAIN
        return Candidate(sample, standing, options, implied, aside, doubt, others)

    def _reason_to_leave_out(self, column: Column, side: int) -> str | None:
        """A name such as "notes" or "total" drops a variable only if its values confirm that."""
        name, person = self.parts[column][side], self.parts[column][1 - side]
        whose, what = headings.kind_of(person or "rater"), headings.kind_of(name)
        if whose == "reference" and fold(person) != fold(self.sample.request.reference_rater or ""):
            return REFERENCE
        if whose in ("summary", "total"):
            return "a summary"
        is_asked_for = find(name, self.sample.options.variables or ()) is not None
        if what not in ("remark", "total", "summary") or is_asked_for:
            return None
        of_variable = [c for c, parts in self.parts.items() if parts[side] == name]
        if what == "remark":
            return None if agreement.among(of_variable).is_clear else CONTEXT
        first = self.parts[of_variable[0]][1 - side]
        return derived_as(
            of_variable[0], [c for c, parts in self.parts.items() if parts[1 - side] == first]
        )


def _template(parts: Parts, coordinates: tuple[str, str], columns: list[Column]) -> str:
    """Returns the simplest template that fits these headings, in these parts, and no others."""
    between = {c.heading[len(a) : len(c.heading) - len(b)] for c, (a, b) in parts.items() if b}
    is_even = len(between) == 1 and (between == {""} or all(_side(parts, 1)))
    separator = between.pop() if is_even else "*"
    starts, ends = ([f"{{{c}}}", one_of(c, _side(parts, n))] for n, c in enumerate(coordinates))
    wanted = [tuple(map(fold, parts.get(column, ()))) for column in columns]
    for template in sorted(map(separator.join, product(starts, ends)), key=len):
        fits = fitted([template], [column.heading for column in columns])
        if [tuple(map(fold, (fit or {}).values())) for fit in fits] == wanted:
            return template
    return f"{starts[1]}*{ends[1]}{'*' * any(c.heading[-1] in ')]' for c in parts)}"


def _doubted(chosen: Candidate, parts: Parts, side: int, variables: list[str]) -> Candidate:
    """Unless the user has named the variables, the grid must account for all that looks rated."""
    if chosen.sample.options.variables:
        return chosen
    outside = [c for c, why in chosen.aside.items() if c not in parts and why == CONTEXT]
    for first, second in combinations(outside[:MOST_COMPARED], 2):
        is_rated = first.is_like(second) and not (first.is_unique and not first.numbers)
        if is_rated and agreement.between(first, second).is_clear:
            doubt = (
                f"{listing(names([first, second]))} agree as two raters would, but their headings "
                "do not fit the pattern of the others."
            )
            return replace(chosen, standing=LIKELY, doubt=doubt, others_at_most=PLAIN)
    # Resident 1, Resident 2, Attending 1 and Attending 2 form a grid too, but all agree alike.
    columns = [column for column in parts if column not in chosen.aside]
    is_small = len(columns) <= LARGEST_PANEL and not chosen.sample.options.raters
    if is_small and all(columns[0].is_like(column) for column in columns):
        groups = ([c for c in columns if parts[c][side] == name] for name in variables)
        inside = agreement.mean_of(map(agreement.among, groups))
        if agreement.among(columns).value > NEARLY_ALL * inside.value > 0:
            return replace(chosen, standing=min(chosen.standing, LIKELY), others_at_most=PLAIN)
    return replace(chosen, others_at_most=OFFERED) if chosen.standing >= LIKELY else chosen
