"""The agreement on regions, as a report."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from accord.common.result_parts import NoResult
from accord.common.sections import (
    assumptions_section,
    changes_as_facts,
    lowest_first,
    part_of,
    reading_line,
    receipt_section,
    source_of,
    threshold_sentences,
)
from accord.data.coefficients import title_of
from accord.data.errors import counted, quote, shorten
from accord.documents import charts
from accord.documents.blocks import (
    FOR_YOUR_PAPER,
    Block,
    Cell,
    Document,
    Facts,
    Figure,
    Headline,
    Marked,
    Plot,
    Section,
    Table,
    Text,
    count,
    document,
    interval,
    level_of,
    share,
    some,
)
from accord.marks.result import ContestedItem, MatchingOfPart, Region, RegionsReport

_BRIEF_ROWS = 10
_MOST_ROWS = 200
_MOST_PLOTTED = 5
_MOST_RANKED_BY_F1 = 10  # parts; more are ranked by their intervals' upper ends
_FEWEST_TO_RANK = 10  # items; a part with fewer comes last
_COLUMNS = {"exact": "Exact", "iou": "Overlap", "any": "Any overlap", "tolerance": "In the window"}


def _criteria(result: RegionsReport) -> dict[str, str]:
    task = result.options.task
    return {
        "exact": "identical bounds",
        "iou": f"an overlap (IoU) of {task.iou:g} or more",
        "any": "any overlap",
        "tolerance": f"a window of {task.tolerance or 0:g}",
    }


def describe_regions(result: RegionsReport) -> Document:
    data = result.data
    low, high = data.raters_per_item
    study = (
        f"{counted(data.items, 'item')}, {counted(data.raters, 'rater')} "
        f"({low if low == high else f'{low} to {high}'} per item), {data.regions:,} {data.shape}"
    )
    facts = [
        ("Study", study),
        ("Read as", reading_line(result.receipt)),
        *changes_as_facts(result.notes),
    ]
    pairs = {" & ".join(pair.raters): pair for pair in result.pairs}
    by_raters = [
        *_parts(result, "Rater", "Each rater against the rest", result.by_rater, True),
        *_parts(result, "Pair", "Each pair", pairs, False),
    ]
    by_label = list(_parts(result, "Label", "F1 for each label", result.by_label, True))
    sections = [
        Section("Result", list(_answer(result))),
        Section("What was rated", [Facts(facts, brief=True)]),
        Section("Kinds of disagreement", [_kinds(result)]),
        Section("Labels", by_label if len(data.labels) > 1 else []),
        Section("Raters", by_raters if data.raters > 2 else []),
        Section("Kappas over positions", list(_positions(result))),
        Section(
            "The most contested items",
            [_item(item, rank) for rank, item in enumerate(result.contested)],
        ),
        assumptions_section(result.notes),
        receipt_section(result.receipt),
        Section(FOR_YOUR_PAPER, [Text(_sentence(result), style="draft")]),
    ]
    return document(f"Agreement on regions: {source_of(result.receipt)}", sections, result.notes)


def _answer(result: RegionsReport) -> Iterator[Block]:
    level = level_of(result.options.estimation.confidence_level)
    criteria = _criteria(result)
    by_criterion = result.matching.by_criterion()
    lead = by_criterion[result.primary]
    yield Headline(f"F1 for {criteria[result.primary]}", Figure(lead.f1), interval(lead.ci), level)
    yield Text(
        "F1 is the share of the regions that another rater's region matches, one to one and with "
        "the same label. It does not allow for chance.",
        brief=True,
    )
    rows: list[list[Cell]] = [
        [
            criteria[name].capitalize().replace("iou", "IoU"),
            Figure(score.f1),
            interval(score.ci),
            Figure(score.f1_unlabelled),
        ]
        for name, score in by_criterion.items()
    ]
    headers = ["A match needs", "F1", f"{level} interval", "Labels ignored"]
    yield Table("Agreement by each criterion", headers, rows, brief=True, is_for_paper=True)
    yield Text(
        lead.reason or "Intervals allow for the sampling of items, with these same raters.",
        brief=True,
        style="aside",
    )
    titles = {name: f"F1 for {words}" for name, words in criteria.items()}
    kappas = {
        check.coefficient: title_of(check.coefficient)
        for check in result.checks or ()
        if check.variable
    }
    yield from threshold_sentences(result.checks, titles | kappas)


def _kinds(result: RegionsReport) -> Table:
    kinds = result.disagreement
    by_window = kinds.other_boundaries is None
    shares = {
        "The same label, within the window" if by_window else "The same region": kinds.matched,
        "The same label, with other boundaries": kinds.other_boundaries,
        "Another label": kinds.other_label,
        "Nothing to match it: they missed it": kinds.missed,
    }
    rows: list[list[Cell]] = [
        [kind, share(value)] for kind, value in shares.items() if value is not None
    ]
    return Table("", ["Where one rater has a region, the other has", "Share"], rows, brief=True)


def _parts(
    result: RegionsReport,
    kind: str,
    caption: str,
    parts: Mapping[str, MatchingOfPart],
    is_brief: bool,
) -> Iterator[Block]:
    criteria = [
        result.primary,
        *(criterion for criterion in result.matching.by_criterion() if criterion != result.primary),
    ]

    def concern(name: str) -> tuple[bool, tuple[bool, float]]:
        lead = parts[name].by_criterion()[result.primary]
        if len(parts) <= _MOST_RANKED_BY_F1:
            return False, lowest_first(lead.f1)
        return parts[name].items < _FEWEST_TO_RANK, lowest_first(lead.ci and lead.ci[1])

    rows: list[list[Cell]] = []
    for name in sorted(parts, key=concern)[:_MOST_ROWS]:
        lead, *others = (parts[name].by_criterion()[criterion] for criterion in criteria)
        rows.append(
            [
                name,
                count(parts[name].regions),
                Figure(lead.f1),
                interval(lead.ci),
                *(Figure(score.f1) for score in others),
            ]
        )
    level = level_of(result.options.estimation.confidence_level)
    first, *rest = (_COLUMNS[name] for name in criteria)
    headers = [kind, "Regions", first, f"{level} interval", *rest]
    for is_excerpt in (True, False) if is_brief else (False,):
        most = _BRIEF_ROWS if is_excerpt else _MOST_ROWS
        full_caption = f"{caption}, the weakest first{part_of(most, len(parts), 'first')}"
        yield Table(full_caption, headers, rows[:most], brief=is_excerpt, excerpt=is_excerpt)


def _positions(result: RegionsReport) -> Iterator[Block]:
    if (positions := result.positions) is None:
        return
    lead = positions.primary.coefficient
    names = list(dict.fromkeys([lead, "fleiss", "krippendorff", "percent"]))
    lines = {
        label: figures.coefficients
        for label, figures in positions.variables.items()
        if not isinstance(figures, NoResult)
    }
    if len(lines) > 1:
        lines["All, pooled"] = positions.pooled
    rows: list[list[Cell]] = [
        [
            label,
            Figure(coefficients[lead].estimate),
            interval(coefficients[lead].ci),
            *(Figure(coefficients[name].estimate) for name in names[1:-1]),
            share(coefficients["percent"].estimate),
        ]
        for label, coefficients in lines.items()
    ]
    level = level_of(result.options.estimation.confidence_level)
    headers = [
        "Label",
        title_of(lead),
        f"{level} interval",
        *map(title_of, names[1:-1]),
        "Observed",
    ]
    yield Table("", headers, rows[-_BRIEF_ROWS - 1 :], brief=True, excerpt=True)
    yield Table("", headers, rows)
    yield Text(
        "These ask whether each character or moment has the label. What nobody marked flatters "
        "them, so report them beside F1.",
        brief=True,
        style="aside",
    )


def _marked(item: ContestedItem, regions: list[Region]) -> Marked:
    text = item.text or ""
    origin = int((item.shown or (0, 0))[0])
    spans = [
        (int(region.bounds[0]) - origin, int(region.bounds[1]) - origin, region.label)
        for region in regions
    ]
    cuts = sorted(
        {0, len(text), *(min(max(end, 0), len(text)) for span in spans for end in span[:2])}
    )
    return Marked(
        (text[start:end], ", ".join(label for low, high, label in spans if low <= start < high))
        for start, end in pairwise(cuts)
    )


def _listed(regions: list[Region]) -> str:
    def bounds(region: Region) -> str:
        numbers = [f"{round(bound, 3):.10g}" for bound in region.bounds]
        return (
            f"({', '.join(numbers)})" if len(numbers) > 2 else " to ".join(dict.fromkeys(numbers))
        )

    return some([f"{region.label} {bounds(region)}" for region in regions], 12) or "nothing"


def _item(item: ContestedItem, rank: int) -> Table | Plot:
    caption = f"Item {quote(shorten(item.item, 60))}, F1 {Figure(item.f1)}"
    caption += f", from {item.shown[0]:.10g} to {item.shown[1]:.10g}" if item.shown else ""
    rows: list[list[Cell]] = [
        [rater, _marked(item, regions) if item.text else _listed(regions)]
        for rater, regions in item.regions.items()
    ]
    table = Table(caption, ["Rater", "Marked"], rows, brief=rank == 0, words=[1])
    if item.text or rank >= _MOST_PLOTTED:
        return table
    marks = {
        rater: [(region.label, region.bounds) for region in regions]
        for rater, regions in item.regions.items()
    }
    chart = charts.Timeline(marks, item.shown) if item.shown else charts.Boxes(marks)
    return Plot(
        f"contested_{rank + 1}", f"Each rater's regions. {caption}", chart, table, rank == 0
    )


def _sentence(result: RegionsReport) -> str:
    data, criteria = result.data, _criteria(result)
    level = level_of(result.options.estimation.confidence_level)
    figures = []
    for name, score in result.matching.by_criterion().items():
        ci = f" ({level} CI {interval(score.ci)})" if score.ci else ""
        figures.append(f"{Figure(score.f1)}{ci} for {criteria[name]}")
    changes = "".join(f" {note.method}" for note in result.notes if note.method)
    return (
        f"{counted(data.raters, 'rater')} marked {data.regions:,} {data.shape} in "
        f"{counted(data.items, 'item')} [independently of each other].{changes} Regions with the "
        "same label were matched one to one for each pair of raters, and agreement was the F1 over "
        f"all pairs and items (Hripcsak & Rothschild, 2005). It was {'; '.join(figures)}."
    )
