"""Methods and results for a study of several variables, to stand beside its table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from accord.agreement.fields import VariablesSummary
from accord.agreement.report.lines import Lines
from accord.common import draft as words
from accord.common.draft import BLANKS, Draft
from accord.common.references import sources_of
from accord.common.sections import lowest_first
from accord.data.coefficients import UNWEIGHTED, title_of, weights_in_words
from accord.data.errors import counted, quote
from accord.data.estimate import Estimate
from accord.documents.blocks import Figure, Section, interval, joined, some
from accord.scores.paragraph import how_fitted


def variables_paragraph(
    result: VariablesSummary, tables: Sequence[Lines], groups: Lines
) -> Section:
    """`tables` are the variables of labels, and those of measurements."""
    draft, data = Draft(), result.data
    sizes = [line.data.items for lines in tables for line in lines.analysed.values()]
    raters = f" by {counted(data.raters, 'rater')}" if data.raters else ""
    clusters = (
        f" in {counted(data.clusters, 'cluster')} [what a cluster is]" if data.clusters else ""
    )
    occasions = f", on {data.occasions} occasions" if data.occasions else ""
    gaps = ""
    if min(sizes) < data.items:
        gaps = (
            f"; each variable had two or more ratings on {min(sizes):,} to {max(sizes):,} of them"
        )
    chosen = ", as fixed in a frozen protocol" if result.protocol else f" {words.IN_ADVANCE}"
    leads = [lead for lines in (*tables, groups) for lead in lines.leads.values()]
    methods = [
        f"We analysed {counted(len(sizes), 'variable')}, rated{raters} on "
        f"{counted(data.items, 'item')}{clusters}{occasions}{gaps}.",
        BLANKS,
        *dict.fromkeys(note.method for note in result.notes if note.method),
        *(_computed(draft, lines, len(tables) > 1, chosen) for lines in tables),
        *_weights(tables[0]),
        *how_fitted(draft, leads),
        *draft.intervals(leads),
    ]
    pooled = result.pooled.get(result.primary.coefficient)
    results = [sentence for lines in tables for sentence in _results(lines)]
    if pooled is not None and not pooled.reason:
        cited = draft.cite("De Vries et al., 2008")
        methods.append(
            f"The pooled figure averages observed and chance agreement over the variables{cited}."
        )
        over = counted(result.across.variables, "variable")
        results.append(f"Pooled over {over}, {title_of(pooled.name)} was {words.value_of(pooled)}.")
    by = quote(str(result.options.design.by))
    results += _range(f"Within each variable and value of {by}, {{}}", groups.leads)
    within = {
        name: line.within.coefficients[line.within.primary.coefficient]
        for lines in tables
        for name, line in lines.analysed.items()
        if line.within and not result.data.only_within
    }
    results += _range("Within raters, {}", within)
    known = {name for lines in tables for name, lead in lines.leads.items() if not lead.reason}
    others = [repr(name) for name in result.variables if name not in known]
    if others and not groups.leads:
        results.append(f"No coefficient could be computed for {some(others)} [why].")
    return draft.section(methods, results)


def _computed(draft: Draft, lines: Lines, is_one_of_two: bool, chosen: str) -> str:
    name, is_measured = lines.primary, not lines.has_agreement
    cited = draft.cite(
        *{s for lead in lines.leads.values() for s in sources_of(name, lead.weights)}
    )
    which = "variable"
    if is_one_of_two:
        which = "variable of measurements" if is_measured else "variable of labels"
    beside = "standard error of measurement" if is_measured else "observed agreement"
    return (
        f"For each {which} we computed the {beside} and {title_of(name)}{cited}, the primary "
        f"coefficient{chosen}."
    )


def _weights(lines: Lines) -> Iterator[str]:
    names = defaultdict(list)
    for name, lead in lines.leads.items():
        if lead.weights not in UNWEIGHTED:
            names[weights_in_words(lead.weights)].append(name)
    said = [
        f"{weights} for {'all of them' if len(own) == len(lines.leads) else some(own)}"
        for weights, own in names.items()
    ]
    if said:
        yield f"We used {joined(said)}."


def _range(start: str, leads: Mapping[str, Estimate], end: str = "") -> Iterator[str]:
    """`start` has a place for the coefficient's title."""
    defined = [each for each in leads.items() if not each[1].reason]
    defined.sort(key=lambda each: lowest_first(each[1]))
    ends = [defined[0], defined[-1]] if len(defined) > 1 else defined
    said = [f"{words.value_of(lead)} for {name!r}" for name, lead in ends]
    if said:
        subject = title_of(defined[0][1].name).join(start.rsplit("{}", 1))
        yield f"{subject} {'ran from ' if len(said) > 1 else 'was '}{' to '.join(said)}{end}."


def _results(lines: Lines) -> Iterator[str]:
    values = [float(lead) for lead in lines.leads.values() if not lead.reason]
    mean = f", with a mean of {Figure(sum(values) / len(values))}" if len(values) > 1 else ""
    yield from _range("{}", lines.leads, f"{mean} [the table]")
    observed = [line.agreement.pairs for line in lines.analysed.values() if line.agreement]
    if len(observed) > 1 and values:
        yield f"Exact agreement ran from {interval((min(observed), max(observed)), '.1%')}."
