"""The worksheet, a protocol and a record's verification, as reports."""

from accord.present import common
from accord.present.blocks import (
    Block,
    Bullets,
    Cell,
    Document,
    Facts,
    Figure,
    Json,
    Section,
    Table,
    Text,
    count,
    document,
)
from accord.present.common import name_of
from accord.present.paragraph import worksheet_paragraph

PROTOCOL_FIELDS = {
    "construct": "Construct",
    "unit": "Unit",
    "rubric_version": "Rubric version",
    "observers": "Observers",
    "safeguards": "Safeguards",
    "setting": "Setting",
    "exclusions": "Exclusions",
    "source": "Source",
    "source_timestamp": "Extracted",
    "decision": "Decision",
    "reviewer": "Reviewer",
    "approved": "Approved",
    "stakeholder_views": "Clients' views",
}
_TEN = ".10f"


def describe_worksheet(result: Json) -> Document:
    controls = Table(
        "",
        ["Control", "Status", "Evidence"],
        [
            [f"{c['number']}. {c['control']}", c["status"], c["evidence"]]
            for c in result["controls"]
        ],
        brief=True,
        words=[1, 2],
    )
    if stop := result.get("stop"):
        blocks: list[Block] = [
            Text("The worksheet gives no coefficient, because:", brief=True),
            Bullets(common.messages(stop["conditions"]), brief=True),
            Text(
                stop["advice"] + " This command handles such a design:" * bool(stop["command"]),
                brief=True,
            ),
            *([Text(stop["command"], brief=True, style="command")] if stop["command"] else []),
        ]
        was_run = any(control["status"] != "not run" for control in result["controls"][:-1])
        sections = [Section("Stopped", blocks), Section("Controls", [controls] if was_run else [])]
        return document("Free-marginal worksheet", sections, result)
    sections = [
        Section("Result", _retained(result)),
        Section("Protocol", _protocol(result["protocol"])),
        Section("Counts", [_counts(result)]),
        Section("The arithmetic", [_steps(result)]),
        Section(
            "Controls",
            [
                controls,
                Text(
                    "Attested: software cannot check it, so it rests on the analyst's word.",
                    True,
                    "aside",
                ),
            ],
        ),
        common.notes_section(common.messages(result["notes"])),
        common.receipt_section(result["receipt"]),
        worksheet_paragraph(result),
    ]
    return document(f"Free-marginal worksheet: {common.source_of(result)}", sections, result)


def _retained(result: Json) -> list[Block]:
    data, randolph = result["data"], result["coefficients"]["randolph"]
    rows: list[list[Cell]] = [
        ["Units, N", count(data["items"])],
        ["Ratings per unit, r", count(data["ratings_per_item"][0])],
        ["Categories, K (declared)", count(data["category_count"])],
        ["Observed agreement", Figure(randolph["observed"], _TEN)],
        ["Chance agreement, 1/K", Figure(randolph["expected"], _TEN)],
        ["Randolph's free-marginal kappa", Figure(randolph["estimate"], _TEN)],
    ]
    for name, entry in result["coefficients"].items():
        if name != "randolph":
            rows.append([f"Planned: {name_of(name, entry)}", Figure(entry["estimate"], _TEN)])
            rows.append(
                [
                    f"Planned: chance agreement of {name_of(name, entry)}",
                    Figure(entry["expected"], _TEN),
                ]
            )
    for view in result["sensitivity"]:
        label = f"Planned: Randolph's kappa at K = {view['category_count']}, adding {view['added']}"
        rows.append([label, Figure(view["coefficients"]["randolph"]["estimate"], _TEN)])
    return [
        Table("", ["Retained", "Value"], rows, brief=True),
        *common.reasons(result["coefficients"]),
        Text("This is evidence of reproducibility. It is not a clinical decision.", True, "aside"),
    ]


def _protocol(protocol: Json) -> list[Block]:
    facts = [(label, str(protocol[key])) for key, label in PROTOCOL_FIELDS.items() if protocol[key]]
    if protocol["design"]["quota_justification"]:
        facts.append(("Quotas", protocol["design"]["quota_justification"]))
    facts += [("Frozen", protocol["frozen_at"]), ("Seal", protocol["sha256"])]
    rows = [
        [each["name"], each["definition"], each["rationale"]] for each in protocol["categories"]
    ]
    rows += [
        [f"{each['name']} (planned view)", each["definition"], each["rationale"]]
        for each in protocol["plan"]["extra_categories"]
    ]
    return [
        Facts(facts, brief=True),
        Table("", ["Category", "Definition", "Rationale"], rows, True, [1, 2]),
    ]


def _counts(result: Json) -> Table:
    data, steps = result["data"], result["arithmetic"]
    rows: list[list[Cell]] = [
        [
            unit["unit"],
            *map(count, unit["counts"]),
            count(unit["total"]),
            f"{unit['agreeing_pairs']}/{unit['pairs']}",
            Figure(unit["agreement"], _TEN),
        ]
        for unit in result["units"]
    ]
    totals = data["category_totals"].values()
    observed = Figure(result["coefficients"]["randolph"]["observed"], _TEN)
    rows.append(
        [
            "Totals",
            *map(count, totals),
            count(data["ratings"]),
            f"{steps['agreeing_pairs']}/{steps['pairs']}",
            observed,
        ]
    )
    return Table(
        "", ["Unit", *data["categories"], "Total", "Agreeing pairs", "Agreement"], rows, brief=True
    )


def _steps(result: Json) -> Table:
    steps, data, entries = result["arithmetic"], result["data"], result["coefficients"]
    observed, chance, randolph = steps["observed"], steps["chance"], entries["randolph"]
    rows: list[list[Cell]] = [
        [
            "Observed agreement",
            f"{steps['agreeing_pairs']}/{steps['pairs']} = {observed}",
            Figure(randolph["observed"], _TEN),
        ],
        ["Chance agreement", f"1/K = {chance}", Figure(randolph["expected"], _TEN)],
        [
            "Randolph's kappa",
            f"({observed} − {chance}) / (1 − {chance}) = {steps['kappa']}",
            Figure(randolph["estimate"], _TEN),
        ],
    ]
    if (fleiss := entries.get("fleiss")) and fleiss["exact"]:
        squares = " + ".join(
            f"({total}/{data['ratings']})²" for total in data["category_totals"].values()
        )
        pooled = fleiss["exact_expected"]
        rows += [
            ["Fleiss' chance", f"{squares} = {pooled}", Figure(fleiss["expected"], _TEN)],
            [
                "Fleiss' kappa",
                f"({observed} − {pooled}) / (1 − {pooled}) = {fleiss['exact']}",
                Figure(fleiss["estimate"], _TEN),
            ],
        ]
    return Table("", ["Step", "Calculation", "Value"], rows, brief=True, words=[1])


def correction(entry: Json) -> list[Block]:
    def shown(value: object) -> str:
        return "(none)" if value is None else str(value)

    cells = entry["changed_cells"]
    rows = [
        [
            c["item"],
            c.get("rater") or c.get("category") or c["field"],
            shown(c["before"]),
            shown(c["after"]),
        ]
        for c in cells[:100]
    ]
    earlier = ", ".join(
        f"{name_of(name, each)} {Figure(each['estimate'], _TEN)}"
        for name, each in entry["earlier_results"]["coefficients"].items()
        if name in ("randolph", "fleiss") or len(entry["earlier_results"]["coefficients"]) < 3
    )
    caption = f"Changed cells ({len(cells):,}), matched by {entry['matched_by']}"
    return [
        Facts(
            [("Corrected", entry["at"]), ("Reason", entry["reason"]), ("Before", earlier)],
            brief=True,
        ),
        Table(caption, ["Item", "Column", "Before", "After"], rows, brief=True, words=[1]),
    ]


def describe_verification(result: Json) -> Document:
    if not result["verified"]:
        return document(
            "The record is NOT verified",
            [Section("What differs", [Bullets(result["problems"], True)])],
            result,
        )
    lines = [
        "Every seal holds.",
        f"The results were recomputed from the ratings, and agree to {result['tolerance']:g}.",
        *[f"Source files given, each with a recorded hash: {result['sources_checked']}."]
        * bool(result["sources_checked"]),
        *["Bootstrap intervals are sealed, but were not drawn again."]
        * (result["bootstrap_replayed"] is False),
        f"It says that accord {result['written_by']} wrote it at {result['created']}; corrections "
        f"logged: {result['corrections']}.",
    ]
    limit = (
        "A seal shows that nothing was changed by accident or in passing. It does not show who "
        "made the record, or when."
    )
    return document(
        "The record is verified",
        [Section("Checks", [Bullets(lines, True), Text(limit, True, "aside")])],
        result,
    )
