"""An analysis as a report: the answer first, then what supports it."""

from collections import defaultdict
from collections.abc import Iterator

from accord.model.errors import shorten
from accord.model.options import ICC_FORMS
from accord.present import common, diagnostics
from accord.present.blocks import (
    Block,
    Bullets,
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
from accord.present.paragraph import analysis_paragraph

_CHANCE_MODELS = {
    "percent": "none",
    "randolph": "all K equally likely",
    "fleiss": "pooled shares",
    "light": "each pair's shares",
    "conger": "each rater's shares",
    "cohen": "each rater's shares",
    "scott": "pooled shares",
    "gwet": "guesses on hard items",
    "krippendorff": "pooled ratings",
}
_ICC_MODELS = {"1": "different raters per item", "2": "absolute agreement", "3": "consistency"}
_MOST_GROUPS = 12
_MOST_WORKED_ITEMS = 40


def describe_analysis(result: Json) -> Document:
    findings = common.messages(result["findings"])
    sections = [
        _summary(result),
        Section("Coefficients", list(_coefficients(result))),
        Section("Findings", [Bullets(findings, brief=True)] if findings else []),
        Section("Groups", list(_groups(result))),
        Section("Intervals and chance models", list(_details(result))),
        *diagnostics.sections(result),
        common.notes_section(common.messages(result["notes"], disclosed=False)),
        common.receipt_section(result["receipt"]),
        Section("The arithmetic", list(_arithmetic(result))),
        analysis_paragraph(result),
    ]
    more = (
        "More: --full for every table, --output report.html for plots, --output items.csv, --json."
    )
    return document(f"Rater agreement: {common.source_of(result)}", sections, result, more)


def _summary(result: Json) -> Section:
    data, agreement = result["data"], result["agreement"]
    totals = list(data["category_totals"].items())
    if len(totals) > 10:
        totals.sort(key=lambda total: -total[1])
    shown = [f"{shorten(name, 30)}: {n:,} ({n / data['ratings']:.0%})" for name, n in totals]
    origin = "declared" if data["categories_declared"] else "seen in the data, not declared"
    within = (
        f"; {share(agreement['within_one'])} within one step" if "within_one" in agreement else ""
    )
    facts = [
        ("Study", common.study_line(data)),
        ("Read as", common.reading_line(result["receipt"])),
        (
            "Categories",
            f"K = {data['category_count']:,}, {origin}. "
            f"{some(shown, 10 if len(shown) <= 10 else 5)}",
        ),
        (
            "Agreement",
            f"{share(agreement['pairs'])} of pairs of ratings match{within}; "
            f"{share(agreement['unanimous'])} "
            f"of items are unanimous; {share(agreement['majority'])} have a strict majority",
        ),
    ]
    if protocol := result.get("protocol"):
        primary = name_of(
            protocol["plan"]["primary"], result["coefficients"][protocol["plan"]["primary"]]
        )
        facts.append(
            ("Protocol", f"frozen {protocol['frozen_at']}; the primary coefficient is {primary}")
        )
    facts += [("Changed", message) for message in common.messages(result["notes"], disclosed=True)]
    return Section("What was rated", [Facts(facts, brief=True)])


def _level(coefficients: Json) -> str:
    return level_of(next(iter(coefficients.values()))["interval"]["level"])


def _coefficients(result: Json) -> Iterator[Block]:
    coefficients = result["coefficients"]
    kappas = {name: entry for name, entry in coefficients.items() if name not in ICC_FORMS}
    iccs = {name: entry for name, entry in coefficients.items() if name in ICC_FORMS}
    lead = ["Coefficient", "Estimate", f"{_level(coefficients)} interval"]

    def start(name: str, entry: Json) -> list[Cell]:
        if entry["reason"]:
            attempted = entry["expected"] is not None or "pairs_used" in entry or name in ICC_FORMS
            return [name_of(name, entry), "undefined" if attempted else "withheld", ""]
        return [name_of(name, entry), Figure(entry["estimate"]), interval(entry["ci"])]

    if kappas:
        rows = [
            [
                *start(name, entry),
                "" if entry["expected"] is None else Figure(entry["expected"]),
                _CHANCE_MODELS[name],
            ]
            for name, entry in kappas.items()
        ]
        yield Table("", [*lead, "Chance", "Chance model"], rows, brief=True, words=[4])
    if iccs:
        rows = [
            [
                *start(name, entry),
                _ICC_MODELS[name[3]] + (", mean score" if name.endswith("k") else ""),
            ]
            for name, entry in iccs.items()
        ]
        yield Table("", [*lead, "Model"], rows, brief=True, words=[3])
    if text := " ".join([*_weights(kappas, result), *_coverage(coefficients)]):
        yield Text(text, brief=True, style="aside")
    yield from common.reasons(coefficients)
    for check in result.get("checks", []):
        lower = (
            "there is no interval"
            if check["lower"] is None
            else f"its lower end is {Figure(check['lower'])}"
        )
        name = name_of(check["coefficient"], coefficients[check["coefficient"]])
        yield Text(
            f"Your threshold of {check['threshold']:g} for {name} is "
            f"{'' if check['met'] else 'not '}met: {lower}.",
            brief=True,
        )


def _weights(kappas: Json, result: Json) -> Iterator[str]:
    used = dict.fromkeys(entry["weights"] for entry in kappas.values())
    if used and "nominal" not in used:
        names = " and ".join(used).replace(
            "krippendorff_ordinal", "(for alpha) Krippendorff's ordinal"
        )
        yield f"With {names} weights; exact agreement is {share(result['agreement']['pairs'])}."


def _coverage(coefficients: Json) -> Iterator[str]:
    kinds = defaultdict(list)
    for name, entry in coefficients.items():
        if entry["ci"]:
            kinds[entry["interval"]["method"], entry["interval"]["covers"]].append(
                name_of(name, entry)
            )
    for (method, covers), names in kinds.items():
        which = "Intervals" if len(kinds) == 1 else ", ".join(names)
        yield f"{which}: {method}, allowing for {covers}."
    if undefined := max(
        entry["interval"]["undefined_resamples"] or 0 for entry in coefficients.values()
    ):
        yield f"Up to {undefined:,} resamples were undefined, and were left out."


def _details(result: Json) -> Iterator[Block]:
    defined = {
        name: entry
        for name, entry in result["coefficients"].items()
        if entry["estimate"] is not None
    }
    if not defined:
        return
    rows: list[list[Cell]] = [
        [
            name_of(name, e),
            Figure(e["estimate"]),
            interval(e["ci"]),
            "" if e["se"] is None else Figure(e["se"]),
            probability(e["p_value"]),
        ]
        for name, e in defined.items()
    ]
    headers = ["Coefficient", "Estimate", f"{_level(defined)} interval", "SE", "p (zero)"]
    yield Plot(
        "coefficients",
        "Each coefficient with its interval",
        Table("Coefficients with their intervals", headers, rows),
    )
    rows = [
        [name_of(name, e), Figure(e["observed"]), Figure(e["expected"])]
        for name, e in defined.items()
        if name not in ICC_FORMS and name != "percent"
    ]
    if rows:
        table = Table("Observed and chance agreement", ["Coefficient", "Observed", "Chance"], rows)
        yield Plot("chance", "Observed against chance agreement, for each chance model", table)


def _groups(result: Json) -> Iterator[Block]:
    if not (groups := result.get("groups")):
        return
    known = [
        name for name, entry in result["coefficients"].items() if entry["estimate"] is not None
    ]
    names = (
        known
        if result["options"].get("coefficient")
        else [n for n in known if n in ("randolph", "fleiss")]
    )
    names = names[:2] or known[:2]

    def row(group: str, part: Json) -> list[Cell]:
        if "data" not in part:
            return [group, count(0), *["undefined"] * (1 + len(names))]
        entries = [part["coefficients"].get(name, {"estimate": None, "ci": None}) for name in names]
        figures = [f"{Figure(entry['estimate'])} ({interval(entry['ci'])})" for entry in entries]
        return [group, count(part["data"]["items"]), share(part["agreement"]["pairs"]), *figures]

    headers = [
        result["options"]["by"],
        "Items",
        "Match",
        *(name_of(n, result["coefficients"][n]) for n in names),
    ]
    rows = [row(group, part) for group, part in groups.items()]
    yield Table("", headers, rows[:_MOST_GROUPS], brief=True)
    if len(rows) > _MOST_GROUPS:
        yield Text(f"The first {_MOST_GROUPS} of {len(rows):,} groups.", brief=True, style="aside")
        yield Table("The other groups", headers, rows[_MOST_GROUPS:1000])


def _arithmetic(result: Json) -> Iterator[Block]:
    exact = {name: entry for name, entry in result["coefficients"].items() if entry["exact"]}
    if not exact:
        return
    items = result.get("items", [])
    if 0 < len(items) <= _MOST_WORKED_ITEMS:
        yield Text(
            "Step 1. An item's agreement is the share of its pairs of ratings that match. The mean "
            "over items is the observed agreement; under weights, near misses earn part credit."
        )
        rows: list[list[Cell]] = [
            [each["item"], each["split"], Figure(each["agreement"], ".4f")] for each in items
        ]
        yield Table("Each item's agreement", ["Item", "Ratings", "Agreement"], rows, words=[1])
    yield Text(
        ("Step 2. " if 0 < len(items) <= _MOST_WORKED_ITEMS else "")
        + "Each coefficient is (observed − chance) / (1 − chance), but Light's, which is the "
        "mean of the pairs' kappas. Alpha's observed agreement includes its small-sample term."
    )

    def fraction(entry: Json, field: str, decimal: str) -> str:
        return str(entry[field]) if len(entry[field]) <= 17 else f"{entry[decimal]:.10f}"

    def sum_of(name: str, entry: Json) -> str:
        observed, chance = (
            fraction(entry, "exact_observed", "observed"),
            fraction(entry, "exact_expected", "expected"),
        )
        steps = (
            f"mean of {entry['pairs_used']:,} pair kappas"
            if name == "light"
            else f"({observed} − {chance}) / (1 − {chance})"
        )
        return f"{steps} = {fraction(entry, 'exact', 'estimate')}"

    rows = [
        [name_of(name, entry), sum_of(name, entry)]
        for name, entry in exact.items()
        if name != "percent"
    ]
    if rows:
        yield Table(
            "In exact fractions, where they are short",
            ["Coefficient", "Calculation"],
            rows,
            words=[1],
        )
