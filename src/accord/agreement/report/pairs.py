"""The pairs of raters: their kappas, the weakest first, and their cross-tables."""

from collections.abc import Iterator, Sequence

from accord.agreement.fields import Summary
from accord.agreement.rows import Pair, PairWithTable
from accord.common.estimate_words import interval_heading
from accord.common.sections import lowest_first, part_of
from accord.data.coefficients import UNWEIGHTED
from accord.data.errors import counted
from accord.documents.blocks import (
    Block,
    Cell,
    Figure,
    Plot,
    Table,
    Text,
    count,
    interval,
    probability,
    shortened,
)
from accord.documents.charts import HeatMap

_MOST_CROSS_TABLES = 6  # past which only the weakest pair has one
_MOST_DISAGREEMENTS = 5  # listed in place of a cross-table that is too wide
_MOST_PAIRS = 45
_MOST_RATERS_IN_A_HEAT_MAP = 45
_WIDEST_TABLE = 10
_WIDEST_WITH_EMPTY_ROWS = 6


def pairs_blocks(result: Summary) -> Iterator[Block]:
    used = [pair for pair in result.pairs_on_labels if pair.in_mean]
    used.sort(key=lambda pair: lowest_first(pair.kappa))
    light = result.coefficients.get("light")
    if not used or (light is not None and light.details.range is None):
        return
    names = result.data.categories
    if light is None or result.data.is_pair:
        yield from _cross_table(used[0], names, "", brief=not (result.groups or result.occasions))
        return
    is_weighted = light.weights not in UNWEIGHTED
    details = light.details
    headers = ["Pair", "Items", "Kappa", interval_heading(light), "Observed", "By chance"]
    if is_weighted:
        headers.append("Exact matches")

    def row(pair: Pair) -> list[Cell]:
        shares = [pair.observed, pair.expected]
        if is_weighted:
            shares.append(pair.exact_agreement)
        pair_name = " & ".join(shortened(pair.raters, 24).values())
        return [
            pair_name,
            count(pair.items),
            Figure(pair.kappa),
            interval(pair.ci),
            *map(Figure, shares),
        ]

    skipped = "; ".join(
        f"{number:,} left out for {why}"
        for why, number in (details.pairs_skipped or {}).items()
        if number
    )
    yield Text(
        f"{light.title} is the mean of {counted(details.pairs_used or 0, 'pair kappa')}, which "
        f"run from {interval(details.range)}{f' ({skipped})' if skipped else ''}."
    )
    yield from _every_pair(result, used, Table("", headers, list(map(row, used[:_MOST_PAIRS]))))
    yield from _cross_table(used[0], names, "Weakest pair: " if len(used) > 1 else "")
    if len(used) <= _MOST_CROSS_TABLES:
        for pair in used[1:]:
            yield from _cross_table(pair, names, "")


def _every_pair(result: Summary, used: Sequence[Pair], table: Table) -> Iterator[Block]:
    total = result.coefficients["light"].details.pairs_used or 0
    caption = f"Each pair's kappa, the weakest first{part_of(_MOST_PAIRS, total, 'weakest')}"
    tests = [pair.shift_p if isinstance(pair, PairWithTable) else None for pair in used]
    table = table._replace(caption=caption)
    is_tested = any(p is not None for p in tests)
    if is_tested:
        rows = [[*row, probability(p)] for row, p in zip(table.rows, tests, strict=False)]
        table = table._replace(headers=[*table.headers, "Test of bias, p"], rows=rows)
    if (result.data.raters or 0) <= _MOST_RATERS_IN_A_HEAT_MAP:
        raters = result.by_rater or dict.fromkeys(
            name for pair in result.pairs or () for name in pair.raters
        )
        chart = HeatMap(list(raters), [(pair.raters, pair.kappa) for pair in used])
        yield Plot("pairs", "A heat map of the kappa of each pair of raters", chart, table)
    else:
        yield table
    if is_tested:
        yield Text(
            "A small p says that one of the two raters uses some labels more often than the other "
            "does (the Stuart-Maxwell test). A pair that never disagrees is not tested.",
            style="aside",
        )


def _cross_table(
    pair: Pair, names: Sequence[str], opening: str, brief: bool = False
) -> Iterator[Table]:
    if not isinstance(pair, PairWithTable):
        return
    first, second = shortened(pair.raters, 24).values()
    table = pair.table
    codes = range(len(names))
    is_small = len(names) <= _WIDEST_WITH_EMPTY_ROWS

    def is_used(code: int) -> bool:
        return any(table[code]) or any(row[code] for row in table)

    kept = [code for code in codes if is_small or is_used(code)]
    if len(kept) <= _WIDEST_TABLE:
        rows: list[list[Cell]] = [
            [names[down], *(count(table[down][across]) for across in kept)] for down in kept
        ]
        headers = [f"{first} \\ {second}", *shortened([names[code] for code in kept], 20).values()]
        yield Table(f"{opening}{first} in rows, {second} in columns", headers, rows, brief=brief)
    else:
        disagreements = [
            (table[down][across], down, across)
            for down in codes
            for across in codes
            if down != across and table[down][across]
        ]
        disagreements.sort(key=lambda cell: -cell[0])
        rows = [
            [names[down], names[across], count(items)]
            for items, down, across in disagreements[:_MOST_DISAGREEMENTS]
        ]
        caption = f"{opening}{first} and {second}, commonest disagreements"
        yield Table(caption, [first, second, "Items"], rows, brief=brief, words=[1])
