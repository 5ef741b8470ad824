"""The alternative annotator test, as a report."""

from collections.abc import Callable, Iterator

from accord.common.estimate_words import interval_heading_under
from accord.common.sections import (
    assumptions_section,
    reading_line,
    source_of,
    study_line,
    what_was_rated_section,
)
from accord.data.coefficients import weights_in_words
from accord.data.errors import counted, quote
from accord.documents.blocks import (
    Block,
    Cell,
    Document,
    Figure,
    Headline,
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
from accord.judging.figures_report import accuracy_blocks, corrected_blocks, position_blocks
from accord.judging.result import (
    AUTHORS_MARK,
    JudgeReport,
    NoVerdict,
    ScorecardReport,
    UntestedReport,
    Verdict,
)
from accord.scores.result import style_for

_BRIEF_HUMANS = 10


def _verdict(result: JudgeReport) -> str:
    model = quote(result.model)
    mark = f"the authors' mark (a winning rate of {AUTHORS_MARK})"
    if result.passes:
        return f"{model} meets {mark}, and does better than a constant label."
    if result.winning_rate < AUTHORS_MARK:
        return f"{model} does not meet {mark}."
    return (
        f"{model} wins no more often than a constant label does, so the test says nothing in "
        "its favour."
    )


def describe_judgement(result: JudgeReport) -> Document:
    constant = f"Always {quote(result.baseline.label)}"
    rates: list[list[Cell]] = [
        [name, Figure(stand_in.winning_rate), Figure(stand_in.advantage_probability)]
        for name, stand_in in ((result.model, result), (constant, result.baseline))
    ]
    sweep: list[list[Cell]] = [
        [Figure(rates_at.epsilon, "g"), Figure(rates_at.winning_rate), Figure(rates_at.baseline)]
        for rates_at in result.by_epsilon
    ]
    facts = [
        ("Tested on" if result.unchecked else "Study", study_line(result.data)),
        ("Read as", reading_line(result.receipt)),
    ]
    headers = ["Stand-in", "Winning rate", "Advantage probability"]
    answer = (
        Text(_verdict(result), brief=True),
        Table(f"At epsilon {result.epsilon:g}", headers, rates, brief=True),
    )
    sections = [
        Section("Result", answer),
        Section("Corrected by the humans' sample", list(corrected_blocks(result, result.options))),
        what_was_rated_section(facts, result.notes),
        Section(
            "Winning rate by epsilon, the allowance for a model's lower cost",
            [Table("", ["Epsilon", result.model, constant], sweep, brief=True)],
        ),
        Section(
            "Agreement",
            [_agreement(result), *_bias(result), *position_blocks(result, result.options)],
        ),
        Section(
            "With the humans taken as right", list(accuracy_blocks(result, result.options))
        ).in_full_only(),
        Section("Against each human", [_humans(result)]),
        assumptions_section(result.notes),
    ]
    title = f"Alternative annotator test: {source_of(result.receipt)}"
    return document(title, sections, result.notes)


def describe_untested(result: UntestedReport) -> Document:
    options = result.options
    answer = [
        *accuracy_blocks(result, options),
        *position_blocks(result, options),
        Text(f"There is no verdict. {result.reason}", brief=True),
    ]
    facts = [("Read as", reading_line(result.receipt))]
    if result.unchecked:
        facts.append(
            ("Unchecked", f"{counted(result.unchecked, 'item')} that only the model rated")
        )
    sections = [
        Section("Result", answer),
        Section("Corrected by the humans' sample", list(corrected_blocks(result, options))),
        what_was_rated_section(facts, result.notes),
        assumptions_section(result.notes),
    ]
    title = f"{quote(result.model)} against the humans: {source_of(result.receipt)}"
    return document(title, sections, result.notes)


def _figures_of_each(result: ScorecardReport) -> Iterator[Section]:
    for row in result.scorecard:
        subject = quote(row.model) + (f" on {quote(row.variable)}" if row.variable else "")
        accuracy = Section(
            f"{subject}, with the humans taken as right",
            [*accuracy_blocks(row, result.options), *position_blocks(row, result.options)],
        )
        yield accuracy.in_full_only() if isinstance(row, Verdict) else accuracy
        corrected = list(corrected_blocks(row, result.options))
        yield Section(f"{subject}, corrected by the humans' sample", corrected)


def _agreement(result: JudgeReport) -> Table:
    has_labels = result.agreement.humans_with_each_other.agreement is not None
    rows: list[list[Cell]] = [
        [
            name,
            *([share(side.agreement)] if has_labels else []),
            Figure(side.kappa),
            interval(side.ci),
        ]
        for name, side in (
            ("Model with the humans", result.agreement.model_with_humans),
            ("Humans with each other", result.agreement.humans_with_each_other),
        )
    ]
    weights = weights_in_words(result.weights)
    kappa = f"Kappa, {weights}" if weights else "Kappa"
    measures = ["Exact agreement", kappa] if has_labels else ["ICC"]
    return Table("", ["Who", *measures, interval_heading_under(result.options)], rows, brief=True)


def _bias(result: JudgeReport) -> Iterator[Text]:
    if result.bias is not None:
        style = style_for(abs(result.bias))
        level = level_of(result.options.estimation.confidence_level)
        yield Text(
            f"The model's score minus the humans' mean is {Figure(result.bias, '+' + style)} on "
            f"average ({level} interval {interval(result.bias_ci, style)}).",
            brief=True,
        )


def describe_scorecard(result: ScorecardReport) -> Document:
    verdicts = [verdict for verdict in result.scorecard if isinstance(verdict, Verdict)]
    has_variables = any(verdict.variable for verdict in result.scorecard)
    has_bias = any(verdict.bias is not None for verdict in verdicts)
    variables = list(dict.fromkeys(verdict.variable for verdict in verdicts))
    verdicts.sort(
        key=lambda verdict: (variables.index(verdict.variable), -verdict.advantage_probability)
    )
    interval_header = interval_heading_under(result.options)
    name_headers = ["Variable", "Model"] if has_variables else ["Model"]

    def table(caption: str, headers: list[str], cells: Callable[[Verdict], list[Cell]]) -> Table:
        rows = [
            [*([verdict.variable or ""] if has_variables else []), verdict.model, *cells(verdict)]
            for verdict in verdicts
        ]
        return Table(
            caption, [*name_headers, *headers], rows, brief=True, words=range(len(name_headers))
        )

    def test(verdict: Verdict) -> list[Cell]:
        figures = (
            verdict.winning_rate,
            verdict.baseline.winning_rate,
            verdict.advantage_probability,
            verdict.baseline.advantage_probability,
        )
        return ["yes" if verdict.passes else "no", *map(Figure, figures)]

    def agreement(verdict: Verdict) -> list[Cell]:
        model = verdict.agreement.model_with_humans
        humans = verdict.agreement.humans_with_each_other
        cells = [
            count(verdict.data.items),
            Figure(model.kappa),
            interval(model.ci),
            Figure(humans.kappa),
        ]
        if verdict.bias is not None:
            return [*cells, Figure(verdict.bias, "+.2f"), interval(verdict.bias_ci, ".2f")]
        return [*cells, "", ""] if has_bias else cells

    passed = sum(verdict.passes for verdict in result.scorecard)
    answer: list[Block] = [
        Headline(f"Passed, of {len(result.scorecard):,}", count(passed)),
        Text(
            f"To pass, a model needs a winning rate of {AUTHORS_MARK}, the authors' mark, and must "
            "do better than the baseline, which always gives the same answer.",
            brief=True,
        ),
    ]
    if verdicts:
        headers = [
            "Passes",
            "Winning rate",
            "Baseline's rate",
            "Advantage probability",
            "Baseline's advantage",
        ]
        answer.append(table(f"At epsilon {verdicts[0].epsilon:g}", headers, test))
        headers = ["Items", "With the humans", interval_header, "Humans with each other"]
        if has_bias:
            headers += ["Bias", interval_header]
        answer.append(table("Agreement: a kappa, or for measurements an ICC", headers, agreement))
    for verdict in result.scorecard:
        if not isinstance(verdict, NoVerdict):
            continue
        subject = quote(verdict.model)
        if verdict.variable:
            subject += f" on {quote(verdict.variable)}"
        answer.append(
            Text(f"No verdict for {subject}. {verdict.reason}", brief=True, style="aside")
        )
    humans = dict.fromkeys(human.rater for verdict in verdicts for human in verdict.humans)
    facts = [
        ("Humans tested", some(list(humans))),
        ("Read as", reading_line(result.receipt, has_variables)),
    ]
    sections = [
        Section("Result", answer),
        *_figures_of_each(result),
        what_was_rated_section(facts, result.notes),
        assumptions_section(result.notes),
    ]
    return document(f"Model judges: {source_of(result.receipt)}", sections, result.notes)


def _humans(result: JudgeReport) -> Table:
    rows: list[list[Cell]] = [
        [
            human.rater,
            count(human.items),
            Figure(human.advantage_probability),
            probability(human.p_value),
            "yes" if human.model_wins else "no",
        ]
        for human in sorted(result.humans, key=lambda human: human.advantage_probability)
    ]
    headers = ["Human", "Items", "Advantage", "p", "Model wins"]
    return Table("", headers, rows, brief=len(rows) <= _BRIEF_HUMANS)
