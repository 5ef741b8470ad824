"""Methods and results for a study of several variables, to stand beside its table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from accord.agreement.fields import VariablesSummary
from accord.agreement.report.if_ordered import STATE_THE_SCALE
from accord.agreement.report.lines import Lines
from accord.agreement.report.paper_table import rows_of, table_of_parts
from accord.common import draft as words
from accord.common.draft import BLANKS, Draft
from accord.common.references import sources_of
from accord.common.result_parts import NoResult
from accord.common.sections import groups_heading, lowest_first
from accord.data.coefficients import ICC_FORMS, UNWEIGHTED, title_of, weights_in_words
from accord.data.errors import counted, quote
from accord.data.estimate import Estimate
from accord.documents.blocks import Figure, Section, Table, interval, joined, some
from accord.scores.paragraph import how_fitted


def variables_paragraph(
    result: VariablesSummary, tables: Sequence[Lines], groups: Lines
) -> Section:
    """`tables` are the variables of labels, and those of measurements."""
    draft = Draft()
    data = result.data
    sizes = [line.data.items for lines in tables for line in lines.analysed.values()]
    raters = words.by_raters(data.raters)
    clusters = words.in_clusters(data.clusters)
    occasions = f", on {data.occasions} occasions" if data.occasions else ""
    gaps = ""
    if min(sizes) < data.items:
        gaps = (
            f"; each variable had two or more ratings on {min(sizes):,} to {max(sizes):,} of them"
        )
    ordered = tables[0].as_ordered()
    condition = "Taking the labels in doubt as unordered, " if ordered.parts else ""
    chosen = words.how_chosen(result.protocol is not None)
    leads = [lead for lines in (*tables, groups) for lead in lines.leads.values()]
    methods = [
        f"We analysed {counted(len(sizes), 'variable')}, rated{raters} on "
        f"{counted(data.items, 'item')}{clusters}{occasions}{gaps}.",
        *_rated_twice(result),
        BLANKS,
        *dict.fromkeys(note.method for note in result.notes if note.method),
        *(_computed(draft, lines, len(tables) > 1, chosen) for lines in tables),
        *_weights(tables[0]),
        *_if_ordered(draft, ordered),
        *how_fitted(draft, leads),
        *draft.intervals(leads),
    ]
    pooled = result.pooled.get(result.primary.coefficient)
    results = [*_results(tables[0], condition, result)]
    results += _range("Taking as ordered those that may be, ", ordered.leads)
    results += (sentence for lines in tables[1:] for sentence in _results(lines, "", result))
    if result.pooled_leads and pooled is not None and not pooled.reason:
        cited = draft.cite("De Vries et al., 2008")
        methods.append(
            f"The pooled figure averages observed and chance agreement over the variables{cited}."
        )
        over = counted(result.across.variables, "variable")
        if totals := result.across.totals:
            over += f" (without {some(totals)}, which the others add up to)"
        if condition:
            over += ", with those in doubt taken as unordered"
        results.append(f"Pooled over {over}, {title_of(pooled.name)} was {words.value_of(pooled)}.")
    by = quote(groups_heading(result.options))
    as_unordered = "as unordered labels, " if condition else ""
    results += _range(f"Within each variable and value of {by}, {as_unordered}", groups.leads)
    within = {
        name: line.within.lead
        for lines in (
            tables if any(line.within for line in tables[0].analysed.values()) else [groups]
        )
        for name, line in lines.analysed.items()
        if line.within and not result.data.only_within
    }
    results += _range(f"Within raters, {as_unordered}", within)
    defined = {name for lines in tables for name in lines.defined_leads}
    undefined = [repr(name) for name in result.variables if name not in defined]
    if undefined and not groups.leads:
        results.append(f"No coefficient could be computed for {some(undefined)} [why].")
    return draft.section(methods, results, _table(result, leads[0]))


def _rated_twice(result: VariablesSummary) -> Iterator[str]:
    data = result.data
    if data.single_rating_items:
        all_items = data.items + data.single_rating_items
        twice = words.share_rated_twice(data.items, all_items, data.raters or 0)
        yield f"In all, {twice}; the others had one rating, and do not enter these figures."


def _table(result: VariablesSummary, lead: Estimate) -> Table:
    is_only_within = bool(result.data.only_within)
    rows = (
        row
        for name, line in result.variables.items()
        if not isinstance(line, NoResult)
        for row in rows_of([name], line, is_only_within=is_only_within)
    )
    headings = ["Variable", groups_heading(result.options), "Agreement"]
    return table_of_parts("Agreement on each variable", headings, rows, lead)


def _computed(draft: Draft, lines: Lines, is_one_of_two: bool, chosen: str) -> str:
    name = lines.primary
    is_measured = name in ICC_FORMS or not lines.has_agreement
    sources = {source for lead in lines.leads.values() for source in sources_of(name, lead.weights)}
    cited = draft.cite(*sources)
    which = "variable"
    if is_one_of_two:
        which = "variable of measurements" if is_measured else "variable of labels"
    beside = "standard error of measurement" if is_measured else "observed agreement"
    return (
        f"For each {which} we computed the {beside} and {title_of(name)}{cited}, the primary "
        f"coefficient{chosen}."
    )


def _weights(lines: Lines) -> Iterator[str]:
    names_by_weights = defaultdict(list)
    for name, lead in lines.leads.items():
        if lead.weights not in UNWEIGHTED:
            names_by_weights[weights_in_words(lead.weights)].append(name)
    phrases = [
        f"{weights} for {'all of them' if len(names) == len(lines.leads) else some(names)}"
        for weights, names in names_by_weights.items()
    ]
    if phrases:
        yield f"We used {joined(phrases)}."


def _range(opening: str, leads: Mapping[str, Estimate], end: str = "") -> Iterator[str]:
    """Yields a sentence with the lowest and the highest of the `leads`, if any is defined."""
    names = [name for name, lead in leads.items() if not lead.reason]
    names.sort(key=lambda name: lowest_first(leads[name]))
    if names:
        titles = {words.in_a_paper(leads[name]) for name in names}
        title = titles.pop() if len(titles) == 1 else title_of(leads[names[0]].name)
        yield f"{opening}{title} {words.range_of([(name, leads[name]) for name in names])}{end}."


def _if_ordered(draft: Draft, ordered: Lines) -> Iterator[str]:
    for lead in list(ordered.leads.values())[:1]:
        cited = draft.cite(*sources_of(lead.name, lead.weights))
        yield (
            f"The labels of {some(list(ordered.parts))} were taken as unordered. They may be "
            f"ordered, so we also computed {lead.title}{cited} with "
            f"{weights_in_words(lead.weights)}. {STATE_THE_SCALE}"
        )


def _results(lines: Lines, opening: str, result: VariablesSummary) -> Iterator[str]:
    totals = result.across.totals or ()
    values = [float(lead) for name, lead in lines.defined_leads.items() if name not in totals]
    mean = ""
    if result.pooled_leads and len(values) > 1:
        without = f" without {some(totals)}" if set(totals) & set(lines.leads) else ""
        mean = f", with a mean of {Figure(fmean(values))}{without}"
    yield from _range(opening, lines.leads, f"{mean} (Table 1)")
    observed = [line.agreement.pairs for line in lines.analysed.values() if line.agreement]
    if len(observed) > 1 and values:
        yield f"Exact agreement ran from {interval((min(observed), max(observed)), '.1%')}."
