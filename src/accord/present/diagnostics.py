"""The sections that say where the disagreement is."""

from collections.abc import Iterator, Sequence

from accord.model.errors import counted, quote, shorten
from accord.present.blocks import (
    Block,
    Cell,
    Figure,
    Json,
    Plot,
    Section,
    Table,
    Text,
    count,
    interval,
    probability,
    share,
)

MOST_ROWS = 30
MOST_IN_A_PLOT = 12
_BRIEF_PAIRS = 6
_BRIEF_RATERS = 10
_WIDEST_TABLE = 10


def sections(result: Json) -> list[Section]:
    return [
        Section("Pairs of raters", list(_pairs(result))),
        Section("Raters", list(_raters(result))),
        Section("Categories", list(_categories(result))),
        Section("Items", list(_items(result))),
        Section("Accuracy against the reference", list(_reference(result))),
    ]


def _of(shown: int, total: int, which: str) -> str:
    return f" (the {shown:,} {which} of {total:,})" if total > shown else ""


def _weakest_first(rows: Sequence[Json]) -> list[Json]:
    return sorted(rows, key=lambda row: (row["kappa"] is None, row["kappa"]))


def _is_marked(rater: Json) -> bool:
    return bool(rater["stands_apart"] or rater["leans_clearly"])


def plotted_raters(result: Json) -> list[tuple[str, Json]]:
    """All raters of a panel; of a crowd, those marked and those whose intervals end lowest."""
    raters = list(result.get("by_rater", {}).items())
    if len(raters) > MOST_ROWS:
        raters.sort(key=lambda each: (not _is_marked(each[1]), (each[1]["ci"] or [0, 2])[1]))
    return raters[:MOST_ROWS]


def has_heat_map(result: Json) -> bool:
    light = result["coefficients"].get("light", {})
    return bool(light.get("range")) and 2 < result["data"]["raters"] <= 45 and "pairs" in result


def _pairs(result: Json) -> Iterator[Block]:
    light, pairs = result["coefficients"].get("light", {}), result.get("pairs", [])
    used = _weakest_first([pair for pair in pairs if pair["in_mean"]])
    if not used or (light and not light.get("range")):
        return
    weighted = next(iter(result["coefficients"].values()))["weights"] != "nominal"
    headers = ["Pair", "Items", "Kappa", "Observed", "Chance", *["Exact"] * weighted]

    def row(pair: Json) -> list[Cell]:
        figures = [
            pair["kappa"],
            pair["observed"],
            pair["expected"],
            *[pair["exact_agreement"]] * weighted,
        ]
        return [
            " & ".join(shorten(name, 24) for name in pair["raters"]),
            count(pair["items"]),
            *map(Figure, figures),
        ]

    if light and result["data"]["raters"] > 2:
        skipped = "; ".join(
            f"{n:,} left out for {why}" for why, n in light["pairs_skipped"].items() if n
        )
        yield Text(
            f"Light's kappa is the mean of {counted(light['pairs_used'], 'pair kappa')}, "
            "which run from "
            f"{interval(light['range'])}{f' ({skipped})' if skipped else ''}.",
            brief=True,
        )
        shown = used if len(used) <= _BRIEF_PAIRS else used[:3]
        caption = "" if shown is used else f"The {len(shown)} weakest pairs"
        yield Table(
            caption, headers, [row(pair) for pair in shown], brief=True, excerpt=len(used) > 1
        )
    yield from _cross_table(
        used[0], result["data"]["categories"], "Weakest pair: " * (len(used) > 1), brief=True
    )
    if len(used) > 1:
        rows = [[*row(pair), probability(pair.get("shift_p"))] for pair in used[:45]]
        table = Table(
            f"Pair kappas{_of(45, light['pairs_used'], 'weakest')}", [*headers, "Shift p"], rows
        )
        yield (
            Plot("pairs", "A heat map of the kappa of each pair of raters", table)
            if has_heat_map(result)
            else table
        )
        yield Text(
            "Shift p is the Stuart-Maxwell test that both raters use the categories equally "
            "often. It needs a disagreement, and independent, unweighted items.",
            style="aside",
        )
        for pair in used[1:_BRIEF_PAIRS] if len(used) <= _BRIEF_PAIRS else []:
            yield from _cross_table(pair, result["data"]["categories"], "", brief=False)


def _cross_table(pair: Json, names: Sequence[str], lead: str, brief: bool) -> Iterator[Table]:
    if "table" not in pair:
        return
    first, second = (shorten(name, 24) for name in pair["raters"])
    table, every = pair["table"], range(len(names))
    kept = [k for k in every if len(names) <= 6 or any(table[k]) or any(row[k] for row in table)]
    if len(kept) <= _WIDEST_TABLE:
        rows: list[list[Cell]] = [[names[k], *(count(table[k][n]) for n in kept)] for k in kept]
        headers = [f"{first} \\ {second}", *(shorten(names[k], 20) for k in kept)]
        yield Table(f"{lead}{first} in rows, {second} in columns", headers, rows, brief)
    else:
        cells = sorted(
            (-table[k][n], k, n) for k in every for n in every if k != n and table[k][n]
        )[:5]
        rows = [[names[k], names[n], count(-items)] for items, k, n in cells]
        yield Table(
            f"{lead}{first} and {second}, commonest disagreements",
            [first, second, "Items"],
            rows,
            brief,
            [1],
        )


def _raters(result: Json) -> Iterator[Block]:
    raters, total = plotted_raters(result), len(result.get("by_rater", {}))
    if total > 2:

        def row(name: str, entry: Json) -> list[Cell]:
            figures = count(entry["items"]), share(entry["agreement"]), Figure(entry["kappa"])
            marked = shorten(name, 24) + " *" * entry["stands_apart"]
            leaning = shorten(entry["leans_to"], 24) if entry["leans_clearly"] else ""
            return [
                marked,
                *figures,
                interval(entry["ci"]),
                Figure(entry["fleiss_without"]),
                leaning,
            ]

        headers = ["Rater", "Items", "Match", "Kappa", "Interval", "Fleiss without", "Leans to"]
        caption = f"Each rater against the rest{_of(MOST_ROWS, total, 'marked or lowest')}"
        table = Table(caption, headers, [row(*each) for each in raters], words=[6])
        yield Plot("raters", "Each rater's kappa against the rest, with its interval", table)
        yield Text(
            "* marks a rater who agrees clearly less than others on the same items. Figures from "
            "different samples of items do not rank the raters, and dropping one after seeing this "
            "table flatters the result.",
            style="aside",
        )
    names = result["data"]["categories"]
    if raters and "category_totals" in raters[0][1] and len(names) <= MOST_IN_A_PLOT:
        rows: list[list[Cell]] = [
            [shorten(n, 24), *map(count, entry["category_totals"].values())] for n, entry in raters
        ]
        headers = ["Rater", *(shorten(name, 20) for name in names)]
        table = Table(f"Category totals by rater{_of(MOST_ROWS, total, 'above')}", headers, rows)
        yield Plot("totals", "The share of each rater's ratings in each category", table)


def _categories(result: Json) -> Iterator[Block]:
    categories = list(result.get("by_category", {}).items())
    if len(categories) > MOST_ROWS:
        categories.sort(key=lambda each: -each[1]["ratings"])
    if categories:
        rows: list[list[Cell]] = [
            [
                name,
                count(entry["ratings"]),
                Figure(entry["kappa"]),
                share(entry["specific_agreement"]),
            ]
            for name, entry in categories[:MOST_ROWS]
        ]
        caption = f"Each category against the rest{_of(MOST_ROWS, len(categories), 'commonest')}"
        yield Table(caption, ["Category", "Ratings", "Kappa", "Specific agreement"], rows)
        yield Text(
            "Specific agreement is the chance that a second rater chooses the category, given "
            "that one did.",
            style="aside",
        )
    if len(categories) > 2 and (confusions := result.get("confusions", [])[:10]):
        rows = [
            [
                " & ".join(each["categories"]),
                share(each["share"]),
                share(each["share_by_chance"]),
                ", ".join(shorten(e, 24) for e in each["examples"]),
            ]
            for each in confusions
        ]
        table = Table(
            "The most confused labels, as shares of all disagreements",
            ["Labels", "Share", "By totals alone", "Examples"],
            rows,
            words=[3],
        )
        yield (
            Plot("confusions", "The pairs of labels that are confused most", table)
            if len(rows) > 1
            else table
        )


def level_name(level: Json) -> str:
    return (
        f"{level['from']:.0%}"
        if level["from"] == level["to"]
        else f"{level['from']:.0%} to {level['to']:.0%}"
    )


def _items(result: Json) -> Iterator[Block]:
    if levels := result.get("item_agreement"):
        rows: list[list[Cell]] = [[level_name(level), count(level["items"])] for level in levels]
        yield Plot(
            "items",
            "How many items reach each level of agreement",
            Table("Items by agreement", ["Pairs that match", "Items"], rows),
        )
    if contested := [item for item in result.get("contested", []) if item["agreement"] < 1]:
        rows = [
            [
                shorten(item["item"], 60),
                share(item["agreement"]),
                item["majority"] or f"tie: {item['tie']}",
                shorten(item["split"], 120),
            ]
            for item in contested
        ]
        yield Table(
            "The most contested items",
            ["Item", "Match", "Commonest label", "Split"],
            rows,
            words=[2, 3],
        )
    if patterns := result.get("patterns"):
        rows = [
            [shorten(each["pattern"], 200), count(each["items"]), share(each["share"])]
            for each in patterns
        ]
        yield Table("Disagreements that recur", ["Pattern", "Items", "Share"], rows)


def _reference(result: Json) -> Iterator[Block]:
    if not (reference := result.get("reference")):
        return
    *raters, majority = reference.items()
    if len(raters) > _BRIEF_RATERS:
        raters.sort(key=lambda each: (each[1]["accuracy"] is None, each[1]["accuracy"]))

    def table(most: int, brief: bool) -> Table:
        rows: list[list[Cell]] = [
            [name, count(e["items"]), share(e["accuracy"])]
            for name, e in (*raters[:most], majority)
        ]
        caption = f"Accuracy{_of(most, len(raters), 'lowest')}" * (len(raters) > most)
        return Table(caption, ["Rater", "Items", "Accuracy"], rows, brief, excerpt=brief)

    yield table(_BRIEF_RATERS, brief=True)
    yield table(200, brief=False)
    yield Text(
        f"Accuracy is not agreement, and {quote(result['options']['reference'])} was not counted "
        "as a rater. "
        f"The majority is the commonest label; {counted(majority[1]['ties_left_out'], 'item')} "
        "with a tie "
        "were left out.",
        brief=True,
        style="aside",
    )
    if 0 < len(names := list(majority[1].get("sensitivity", ()))) <= _WIDEST_TABLE:
        for measure in ("sensitivity", "precision"):
            rows: list[list[Cell]] = [
                [name, *map(share, entry[measure].values())]
                for name, entry in (*raters[:MOST_ROWS], majority)
                if measure in entry
            ]
            yield Table(f"{measure.capitalize()} by category", ["Rater", *names], rows)
