"""The free-marginal worksheet, as a report."""

from collections.abc import Iterator, Sequence

from accord.agreement.report.paragraph import correction_sentences, observed_sentence
from accord.common import draft as words
from accord.common.draft import Draft
from accord.common.sections import assumptions_section, receipt_section, source_of
from accord.data.coefficients import title_of
from accord.data.messages import Message
from accord.data.terms import Design, FrozenTerms, Plan
from accord.documents.blocks import (
    Block,
    Bullets,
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
    joined,
)
from accord.records.corrections import corrections_section
from accord.worksheets.result import Control, StoppedWorksheetReport, WorksheetReport

_TEN_DECIMALS = ".10f"
_TITLE = "Randolph's free-marginal kappa"


def _controls(controls: Sequence[Control]) -> Table:
    rows = [
        [f"{control.number}. {control.control}", control.status, control.evidence]
        for control in controls
    ]
    return Table("", ["Control", "Status", "Evidence"], rows, brief=True, words=[1, 2])


def describe_stop(result: StoppedWorksheetReport) -> Document:
    stop = result.stop
    advice = Message(stop.advice)
    blocks: list[Block] = [
        Text("The worksheet gives no coefficient, because:", brief=True),
        Bullets.of(stop.conditions),
    ]
    if advice == advice.template:  # it names no option, so a saved report can show it too
        blocks.append(Text(advice, brief=True))
    else:
        blocks.append(Text("", brief=True, advice=advice))
    if stop.command:
        blocks.append(
            Text("This command handles such a design:", brief=True, style="before-command")
        )
        blocks.append(Text(stop.command, brief=True, style="command"))
    was_run = any(control.status != "not run" for control in result.controls[:-1])
    controls = Section("Controls", [_controls(result.controls)] if was_run else [])
    return document("Free-marginal worksheet", [Section("Stopped", blocks), controls])


def describe_worksheet(result: WorksheetReport) -> Document:
    attested = "Attested: software cannot check it, so it rests on the analyst's word."
    sections = [
        Section("Result", list(_retained(result))),
        corrections_section(result.corrections, "randolph", _TITLE),
        protocol_section(result.protocol),
        Section("Counts", [_counts(result)]),
        Section("The arithmetic", [_steps(result)]),
        Section(
            "Controls", [_controls(result.controls), Text(attested, brief=True, style="aside")]
        ),
        assumptions_section(result.notes),
        receipt_section(result.receipt),
        worksheet_paragraph(result),
    ]
    title = f"Free-marginal worksheet: {source_of(result.receipt)}"
    return document(title, sections, result.notes)


def _retained(result: WorksheetReport) -> Iterator[Block]:
    data = result.data
    randolph = result.coefficients["randolph"]
    yield Headline(_TITLE, Figure(randolph.estimate, _TEN_DECIMALS))
    yield Text(f"{result.primary.why} It is a point estimate, with no interval.", brief=True)
    rows: list[list[Cell]] = [
        ["Units, N", count(data.items)],
        ["Ratings per unit, r", count(data.ratings_per_item[0])],
        ["Categories, K (declared)", count(data.category_count)],
        ["Observed agreement", Figure(randolph.observed, _TEN_DECIMALS)],
        ["Chance agreement, 1/K", Figure(randolph.expected, _TEN_DECIMALS)],
        [_TITLE, Figure(randolph.estimate, _TEN_DECIMALS)],
    ]
    planned = {
        title_of(name): coefficient
        for name, coefficient in result.coefficients.items()
        if name != "randolph"
    }
    for title, coefficient in planned.items():
        rows.append([f"Planned: {title}", Figure(coefficient.estimate, _TEN_DECIMALS)])
        if coefficient.expected is not None:
            rows.append(
                [
                    f"Planned: chance agreement of {title}",
                    Figure(coefficient.expected, _TEN_DECIMALS),
                ]
            )
    for view in result.sensitivity:
        label = f"Planned: Randolph's kappa at K = {view.category_count}, adding {view.added}"
        rows.append([label, Figure(view.coefficients["randolph"].estimate, _TEN_DECIMALS)])
    yield Table("", ["Retained", "Value"], rows, brief=True)
    for title, coefficient in planned.items():
        if coefficient.reason:
            yield Text(f"No value for {title}. {coefficient.reason}", brief=True, style="aside")
    aside = "The coefficient describes these observers' agreement. It is not a clinical decision."
    kappa = randolph.estimate or 0
    if kappa <= 0:
        side = "less often than" if kappa < 0 else "exactly as often as"
        aside = f"The observers agreed {side} chance alone would have them. {aside}"
    yield Text(aside, brief=True, style="aside")


def protocol_section(terms: FrozenTerms) -> Section:
    facts = {
        "Construct": terms.construct_,
        "Unit": terms.unit,
        "Size": f"{terms.units:,} units, {terms.ratings_per_unit} ratings each",
        "Rubric version": terms.rubric_version,
        "Observers": terms.observers,
        "Safeguards": terms.safeguards,
        "Setting": terms.setting,
        "Exclusions": terms.exclusions,
        "Source": terms.source,
        "Extracted": terms.source_timestamp.isoformat()
        if terms.source_timestamp
        else "Not yet, when the protocol was frozen",
        "Decision": terms.decision,
        "Reviewer": terms.reviewer,
        "Approved": terms.approved.isoformat(),
        "Clients' views": terms.stakeholder_views,
        "Design": _design(terms.design),
        "Quotas": terms.design.quota_justification,
        "Plan": _plan(terms.plan),
        "Frozen": terms.frozen_at,
        "Seal": terms.sha256,
    }
    rows = [
        [category.name, category.definition, category.rationale] for category in terms.categories
    ]
    rows += [
        [f"{category.name} (planned view)", category.definition, category.rationale]
        for category in terms.plan.extra_categories
    ]
    blocks: list[Block] = [
        Facts([(name, text) for name, text in facts.items() if text], brief=True),
        Table("", ["Category", "Definition", "Rationale"], rows, brief=True, words=[1, 2]),
    ]
    return Section("Protocol", blocks)


def _design(design: Design) -> str:
    traits = (
        "Independent units" if design.independent_units else "Repeated or clustered units",
        "independent observers" if design.independent_observers else "observers not independent",
        "ordered categories" if design.ordered_categories else "unordered categories",
        "adjudicated" if design.adjudicated else "not adjudicated",
        "quotas" if design.quotas else "no quotas",
        "inference needed" if design.inference_needed else "no inference needed",
    )
    return "; ".join(traits)


def _plan(plan: Plan) -> str:
    weights = f", with {plan.weights} weights" if plan.weights else ""
    beside = f"; beside it {joined(map(title_of, plan.comparators))}" if plan.comparators else ""
    return title_of(plan.primary) + weights + beside


def _counts(result: WorksheetReport) -> Table:
    data, steps = result.data, result.arithmetic
    rows: list[list[Cell]] = [
        [
            unit.unit,
            *map(count, unit.counts),
            count(unit.total),
            f"{unit.agreeing_pairs}/{unit.pairs}",
            Figure(unit.agreement, _TEN_DECIMALS),
        ]
        for unit in result.units
    ]
    rows.append(
        [
            "Totals",
            *map(count, data.category_totals.values()),
            count(data.ratings),
            f"{steps.agreeing_pairs}/{steps.pairs}",
            Figure(result.coefficients["randolph"].observed, _TEN_DECIMALS),
        ]
    )
    return Table(
        "", ["Unit", *data.categories, "Total", "Agreeing pairs", "Agreement"], rows, brief=True
    )


def _steps(result: WorksheetReport) -> Table:
    steps, data = result.arithmetic, result.data
    randolph = result.coefficients["randolph"]
    observed, chance = steps.observed, steps.chance
    sums = [
        (
            "Observed agreement",
            f"{steps.agreeing_pairs}/{steps.pairs} = {observed}",
            randolph.observed,
        ),
        ("Chance agreement", f"1/K = {chance}", randolph.expected),
        (
            "Randolph's kappa",
            f"({observed} − {chance}) / (1 − {chance}) = {steps.kappa}",
            randolph.estimate,
        ),
    ]
    fleiss = result.coefficients.get("fleiss")
    if fleiss and fleiss.exact:
        squares = " + ".join(
            f"({total}/{data.ratings})²" for total in data.category_totals.values()
        )
        pooled = fleiss.exact_expected
        sums += [
            ("Fleiss' chance", f"{squares} = {pooled}", fleiss.expected),
            (
                "Fleiss' kappa",
                f"({observed} − {pooled}) / (1 − {pooled}) = {fleiss.exact}",
                fleiss.estimate,
            ),
        ]
    rows: list[list[Cell]] = [
        [step, text, Figure(value, _TEN_DECIMALS)] for step, text, value in sums
    ]
    return Table("", ["Step", "Calculation", "Value"], rows, brief=True, words=[1])


def worksheet_paragraph(result: WorksheetReport) -> Section:
    draft = Draft()
    terms, data = result.protocol, result.data
    defined = {
        name: coefficient
        for name, coefficient in result.coefficients.items()
        if coefficient.estimate is not None
    }
    named = (
        draft.coefficient(name, coefficient.weights, data) for name, coefficient in defined.items()
    )
    described = {
        "Setting": terms.setting,
        "Observers": terms.observers,
        "Safeguards": terms.safeguards,
    }
    methods = [
        f"We analysed {words.sample(data, result.options)}.",
        words.categories(data, "in a frozen protocol"),
        *(f"{heading}: {text.rstrip('.')}." for heading, text in described.items()),
        "Units were [how they were sampled].",
        f"As planned, we computed {joined(named)}, with no intervals.",
        *correction_sentences(result.corrections),
    ]
    first, *others = (
        f"{title_of(name)} was {Figure(coefficient.estimate)}."
        for name, coefficient in defined.items()
    )
    views = (
        f"With {view.category_count} categories, as planned, Randolph's kappa was "
        f"{Figure(view.coefficients['randolph'].estimate)}."
        for view in result.sensitivity
    )
    observed = observed_sentence(result.agreement, data)
    return draft.section(methods, [first, observed, *others, *views, *words.category_shares(data)])
