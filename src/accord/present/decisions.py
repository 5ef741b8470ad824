"""Comparisons, plans, model tests and interobserver agreement, as reports."""

from accord.model.errors import quote
from accord.present import common
from accord.present.blocks import (
    Block,
    Cell,
    Document,
    Facts,
    Figure,
    Json,
    Plot,
    Section,
    Table,
    Text,
    count,
    document,
    interval,
    level_of,
    probability,
    share,
    some,
)
from accord.present.common import name_of
from accord.present.paragraph import comparison_paragraph

_IOA = {
    "total_count": "Total count",
    "mean_count": "Mean count",
    "exact": "Exact count",
    "interval": "Interval by interval",
    "scored": "Scored interval",
    "unscored": "Unscored interval",
}


def describe_comparison(result: Json) -> Document:
    rounds = {each["name"]: each for each in result["rounds"]}
    first = result["rounds"][0]
    level = level_of(next(iter(first["coefficients"].values()))["interval"]["level"])
    facts = [
        (
            name,
            f"{common.study_line(each['data'])}; {share(each['agreement']['pairs'])} of pairs match"
            + (f"; rubric version {each['rubric_version']}" if each["rubric_version"] else ""),
        )
        for name, each in rounds.items()
    ]
    origin = "declared" if first["data"]["categories_declared"] else "seen in the data"
    facts.append(
        (
            "Categories",
            f"K = {first['data']['category_count']:,} in every round, {origin}: "
            f"{some(first['data']['categories'])}",
        )
    )
    facts += [("Changed", message) for message in common.messages(result["notes"], disclosed=True)]
    tables: list[Block] = []
    steps = list(dict.fromkeys((each["earlier"], each["later"]) for each in result["differences"]))
    for place, (earlier, later) in enumerate(steps):
        changes = [
            each
            for each in result["differences"]
            if (each["earlier"], each["later"]) == (earlier, later)
        ]
        rows: list[list[Cell]] = [
            [
                name_of(each["coefficient"], first["coefficients"][each["coefficient"]]),
                *(
                    Figure(rounds[name]["coefficients"][each["coefficient"]]["estimate"])
                    for name in (earlier, later)
                ),
                Figure(each["estimate"], "+.3f"),
                interval(each["ci"]),
            ]
            for each in changes
        ]
        design = (
            f"paired on {changes[0]['shared_items']:,} items"
            if changes[0]["paired"]
            else "not paired"
        )
        headers = ["Coefficient", "Earlier", "Later", "Difference", f"{level} interval"]
        tables.append(
            Table(
                f"{later} minus {earlier}, {design}", headers, rows, brief=place < len(rounds) - 1
            )
        )
    covers = next(
        (e["interval"]["covers"] for e in first["coefficients"].values() if e["ci"]), None
    )
    tables += [Text(f"Intervals: MOVER, allowing for {covers}.", True, "aside")] if covers else []
    tables += dict.fromkeys(
        text for each in rounds.values() for text in common.reasons(each["coefficients"])
    )
    rows = [
        [name_of(coefficient, entry), name, Figure(entry["estimate"]), interval(entry["ci"])]
        for coefficient in first["coefficients"]
        for name, each in rounds.items()
        for entry in [each["coefficients"][coefficient]]
    ]
    table = Table(
        "Each round", ["Coefficient", "Round", "Estimate", f"{level} interval"], rows, words=[1]
    )
    sections = [
        Section("What was rated", [Facts(facts, brief=True)]),
        Section("Differences", tables),
        Section(
            "Rounds",
            [Plot("rounds", "The coefficients from round to round, with intervals", table)],
        ),
        common.notes_section(common.messages(result["notes"], disclosed=False)),
        Section(
            "How the data was read",
            [
                Facts(
                    [(name, common.reading_line(each["receipt"])) for name, each in rounds.items()]
                )
            ],
        ),
        comparison_paragraph(result),
    ]
    return document(f"Rater agreement compared: {some(list(rounds), 4)}", sections, result)


def describe_plan(result: Json) -> Document:
    clusters = f" in about {result['clusters']:,} clusters" if result["clusters"] else ""
    answer = (
        f"Rate {result['items']:,} items{clusters} for a {level_of(result['confidence_level'])} "
        "interval of "
        f"full width {result['width']:g}. At {name_of(result['coefficient'], {})} of "
        f"{Figure(result['estimate'])}, "
        f"it would run from about {interval(result['ci'])}."
    )
    sections = [
        Section("Items needed", [Text(answer, brief=True)]),
        common.notes_section(common.messages(result["notes"])),
    ]
    return document("Study plan", sections, result)


def describe_judgement(result: Json) -> Document:
    model, baseline, agreement = quote(result["model"]), result["baseline"], result["agreement"]
    if result["passes"]:
        verdict = (
            f"{model} meets the authors' mark (a winning rate of 0.5), and does better than a "
            "constant label."
        )
    elif result["winning_rate"] < 0.5:
        verdict = f"{model} does not meet the authors' mark (a winning rate of 0.5)."
    else:
        verdict = (
            f"{model} wins no more often than a constant label does, so the test says nothing in "
            "its favour."
        )
    constant = f"Always {quote(baseline['label'])}"
    rows: list[list[Cell]] = [
        [name, Figure(each["winning_rate"]), Figure(each["advantage_probability"])]
        for name, each in ((result["model"], result), (constant, baseline))
    ]
    sweep: list[list[Cell]] = [
        [f"{e['epsilon']:g}", Figure(e["winning_rate"]), Figure(e["baseline"])]
        for e in result["by_epsilon"]
    ]
    beside: list[list[Cell]] = [
        [
            name,
            share(agreement[key]["agreement"]),
            Figure(agreement[key]["kappa"]),
            interval(agreement[key]["ci"]),
        ]
        for name, key in (
            ("Model with the humans", "model_with_humans"),
            ("Humans with each other", "humans_with_each_other"),
        )
    ]
    humans: list[list[Cell]] = [
        [
            h["rater"],
            count(h["items"]),
            Figure(h["advantage_probability"]),
            probability(h["p_value"]),
            "yes" if h["model_wins"] else "no",
        ]
        for h in result["humans"]
    ]
    sections = [
        Section(
            "What was rated",
            [
                Facts(
                    [
                        ("Study", common.study_line(result["data"])),
                        ("Read as", common.reading_line(result["receipt"])),
                    ],
                    True,
                )
            ],
        ),
        Section(
            f"At epsilon {result['epsilon']:g}",
            [
                Table("", ["Stand-in", "Winning rate", "Advantage probability"], rows, True),
                Text(verdict, True),
            ],
        ),
        Section(
            "Winning rate by epsilon, the allowance for a model's lower cost",
            [Table("", ["Epsilon", result["model"], constant], sweep, True)],
        ),
        Section("Agreement", [Table("", ["Who", "Match", "Kappa", "Interval"], beside, True)]),
        Section(
            "Against each human",
            [
                Table(
                    "",
                    ["Human", "Items", "Advantage", "p", "Model wins"],
                    humans,
                    len(humans) <= 10,
                )
            ],
        ),
        common.notes_section(common.messages(result["notes"])),
    ]
    return document(f"Alternative annotator test: {common.source_of(result)}", sections, result)


def describe_ioa(result: Json) -> Document:
    parts = {**result.get("groups", {})}
    rows: list[list[Cell]] = [
        [name, count(each["intervals"]), *(share(each[measure]) for measure in _IOA)]
        for name, each in (*parts.items(), ("All", result))
    ]
    reasons = {
        why: _IOA[measure]
        for each in (result, *parts.values())
        for measure, why in each["reasons"].items()
    }
    blocks: list[Block] = [
        Table("", ["Period", "n", *_IOA.values()], rows, brief=True),
        *(
            Text(f"{measure} is undefined where this holds: {why}", True, "aside")
            for why, measure in reasons.items()
        ),
        Text(
            "None of these allows for chance. For a rare behaviour read the scored interval "
            "figure; for a frequent one, the unscored.",
            True,
            "aside",
        ),
    ]
    sections = [
        Section(
            "What was rated",
            [
                Facts(
                    [
                        ("Observers", " and ".join(result["observers"])),
                        ("Read as", common.reading_line(result["receipt"])),
                    ],
                    True,
                )
            ],
        ),
        Section("Agreement", blocks),
        common.notes_section(common.messages(result["notes"])),
    ]
    return document(f"Interobserver agreement: {common.source_of(result)}", sections, result)
