"""The sections on scores: the error in the scale's own units, and whose scores differ how."""

from collections.abc import Iterator, Sequence

from accord.common.estimate_words import interval_heading, value_cells
from accord.common.sections import part_of
from accord.data.errors import quote, shorten
from accord.data.estimate import Estimate
from accord.documents.blocks import (
    Block,
    Cell,
    Figure,
    Plot,
    Section,
    Table,
    Text,
    count,
    interval,
    share,
    shortened,
)
from accord.documents.charts import BlandAltman, Forest, Point
from accord.scores.icc import FOR_THE_POOL
from accord.scores.result import Measurement, RaterPair, ScoreFigures, style_for

_MOST_RATERS = 40
_MOST_PAIRS = 45
_ENOUGH_SHARED_ITEMS = 10  # for a pair's limits of agreement to rank with the others
_NAMES_ELSEWHERE = {  # McGraw and Wong's, and SPSS's
    "icc1": ("ICC(1)", "One-Way Random, Single"),
    "icc2": ("ICC(A,1)", "Two-Way Random, Absolute Agreement, Single"),
    "icc3": ("ICC(C,1)", "Two-Way Mixed, Consistency, Single"),
    "icc1k": ("ICC(k)", "One-Way Random, Average"),
    "icc2k": ("ICC(A,k)", "Two-Way Random, Absolute Agreement, Average"),
    "icc3k": ("ICC(C,k)", "Two-Way Mixed, Consistency, Average"),
}
_WHICH_FORM = (
    "ICC(3) forgives a rater who is always higher or lower, so it fits only if one rater scores "
    "all the items that you compare. ICC(1) ignores who scored{}."
)
_WITH_GAPS = (
    " With gaps, ICC(3,k) is ten Hove's ICC(Q,k): it counts the raters' offsets as far as items "
    "had different raters."
)


def known_elsewhere(form: str) -> str:
    return "McGraw and Wong call it {}; in SPSS it is {} Measures.".format(*_NAMES_ELSEWHERE[form])


def _about_its_interval(one_way: Estimate | None) -> str:
    if one_way is not None and FOR_THE_POOL in (one_way.inference.method or ""):
        return f", but its interval is {FOR_THE_POOL}"
    return ", so its interval is too narrow where a few raters score many items"


def icc_forms(shown: Sequence[Estimate], level: str) -> Iterator[Block]:
    if not shown:
        return
    rows: list[list[Cell]] = [
        [form.title, *value_cells(form), *_NAMES_ELSEWHERE[form.name]] for form in shown
    ]
    yield Table(
        "", ["Form", "Estimate", level, "McGraw-Wong", "In SPSS"], rows, brief=True, words=[3, 4]
    )
    one_way = next((form for form in shown if form.name in ("icc1", "icc1k")), None)
    aside = _WHICH_FORM.format(_about_its_interval(one_way))
    if averaged := next((form.details.averaged for form in shown if form.details.averaged), None):
        aside += f" The k forms are for the mean of an item's scores, of which k = {averaged:.3g}."
    if any(form.name == "icc3k" and form.details.method == "REML" for form in shown):
        aside += _WITH_GAPS
    yield Text(aside, brief=True, style="aside")


def error_rows(measurement: Measurement | None, style: str) -> Iterator[list[Cell]]:
    if measurement is not None and measurement.sem is not None:
        yield [
            "SEM",
            Figure(measurement.sem, style),
            "",
            "standard error of measurement, in its units",
        ]
        meaning = "two scores of one item differ less, 95% of the time"
        yield ["Smallest detectable change", Figure(measurement.sdc, style), "", meaning]
    if measurement is not None and measurement.kendall_w is not None:
        yield [
            "Kendall's W",
            Figure(measurement.kendall_w),
            "",
            "how alike the raters rank the items",
        ]


def scores_line(measurement: Measurement, style: str) -> str:
    mean = Figure(measurement.mean, style)
    sd = Figure(measurement.sd, style)
    return f"mean {mean}, standard deviation {sd}, from {interval(measurement.range, 'g')}"


def score_sections(scores: ScoreFigures) -> list[Section]:
    return [
        Section("Where the variance comes from", list(_variances(scores))),
        Section("Who scores high or low", list(_offsets(scores))),
        Section("Limits of agreement", list(_pairs(scores))),
        Section("The items with the widest spread", list(_widest(scores))),
    ]


def _variances(scores: ScoreFigures) -> Iterator[Block]:
    measurement = scores.measurement
    if measurement is None or measurement.variance is None:
        return
    variance = measurement.variance
    parts = {
        "Items": variance.item,
        "Raters' offsets": variance.rater,
        "Error" if variance.rater is not None else "Raters and error": variance.error,
    }
    by_source = {name: value for name, value in parts.items() if value is not None}
    total = sum(by_source.values())
    style = style_for(variance.error or variance.item)
    rows: list[list[Cell]] = [
        [name, Figure(value, style), share(value / total if total else None)]
        for name, value in by_source.items()
    ]
    yield Table("", ["Source", "Variance", "Share"], rows)
    if min(by_source.values()) < 0:
        aside = (
            "A negative estimate says that its source varies less than error alone would make it."
        )
        yield Text(aside, brief=True, style="aside")
    elif 0 in by_source.values():
        sources_at_zero = " and ".join(
            name.lower() for name, value in by_source.items() if not value
        )
        yield Text(
            f"The best estimate of the variance is 0 for: {sources_at_zero}.",
            brief=True,
            style="aside",
        )
    is_two_way = variance.rater is not None
    rows = [
        [
            count(panel.raters),
            Figure(panel.agreement),
            *([Figure(panel.consistency)] if is_two_way else []),
            Figure(panel.sem, scores.unit_style),
        ]
        for panel in measurement.mean_of_raters or ()
    ]
    headers = ["Raters", "Agreement", *(["Consistency"] if is_two_way else []), "SEM"]
    caption = "The reliability of the mean of several raters' scores"
    yield Table(caption, headers, rows)


def _offsets(scores: ScoreFigures) -> Iterator[Block]:
    raters = [(name, row) for name, row in scores.by_rater.items() if row.offset is not None]
    if len(raters) < 2 or (len(raters) == 2 and scores.measurement):  # a pair's bias says it all
        return
    raters.sort(key=lambda named: (not named[1].offset_stands_out, -abs(named[1].offset or 0)))
    style, heading = scores.unit_style, interval_heading(scores.lead)

    shown = sorted(raters[:_MOST_RATERS], key=lambda named: named[1].offset or 0)
    short_names = shortened([name for name, _ in shown], 24)
    rows: list[list[Cell]] = [
        [
            short_names[name] + (" *" if row.offset_stands_out else ""),
            count(row.items),
            Figure(row.mean, style),
            Figure(row.offset, "+" + style),
            interval(row.offset_ci, style),
        ]
        for name, row in shown
    ]
    caption = "Each rater's offset from the average rater, on the same items"
    caption += part_of(_MOST_RATERS, len(raters), "farthest")
    table = Table(caption, ["Rater", "Items", "Mean", "Offset", heading], rows)
    points = [Point(name, row.offset, row.offset_ci) for name, row in shown]
    chart = Forest(points, "Offset from the average rater", is_coefficient=False)
    yield Plot("offsets", "Each rater's offset, with its interval", chart, table)
    aside = "An offset allows for which items a rater had, and a mean does not."
    if any(row.offset_stands_out for _, row in raters):
        mark = (
            "* marks a harsh or a lenient rater: one who is clearly lower or higher than the rest."
        )
        aside = f"{mark} {aside}"
    yield Text(aside, style="aside")


def _widest_limit(pair: RaterPair) -> float:
    return max(map(abs, pair.limits or (0,)))


def farthest_pairs(scores: ScoreFigures) -> list[RaterPair]:
    """The pairs, those whose limits reach farthest from zero first.

    Pairs that share only a few items come last, since their limits say little.
    """
    pairs = [pair for pair in scores.pairs if pair.limits is not None]
    most = max((pair.items for pair in pairs), default=0)
    return sorted(
        pairs,
        key=lambda pair: (pair.items < min(most / 2, _ENOUGH_SHARED_ITEMS), -_widest_limit(pair)),
    )


def _pairs(scores: ScoreFigures) -> Iterator[Block]:
    if scores.measurement is None or not (pairs := farthest_pairs(scores)):
        return
    style, level = scores.unit_style, interval_heading(scores.lead)

    def table(*, with_intervals: bool) -> Table:
        rows: list[list[Cell]] = [
            [
                " − ".join(shortened(pair.raters, 20).values()),
                count(pair.items),
                Figure(pair.bias, style),
                interval(pair.bias_ci, style),
                interval(pair.limits, style),
                Figure(pair.ccc),
                *([interval(pair.ccc_ci)] if with_intervals else []),
            ]
            for pair in pairs[:_MOST_PAIRS]
        ]
        headers = ["Difference", "Items", "Bias", level, "Limits of agreement", "Lin's concordance"]
        if with_intervals:
            headers.append(level)
        caption = f"The farthest apart first{part_of(_MOST_PAIRS, len(pairs), 'farthest')}"
        return Table(caption if len(pairs) > 1 else "", headers, rows)

    is_brief = scores.are_measured and len(pairs) == 1
    yield table(with_intervals=False)._replace(brief=is_brief, excerpt=True)
    yield table(with_intervals=True)
    aside = "The bias is the mean difference. About 95% of differences lie within the limits."
    if pairs[0].clusters:
        aside += " The limits and the intervals allow for the clusters."
    yield Text(aside, brief=is_brief, style="aside")
    by_raters = {tuple(pair.raters): pair for pair in pairs}
    for number, points in enumerate(scores.measurement.points):
        if (pair := by_raters.get(tuple(points.raters))) and pair.limits and pair.bias is not None:
            ends = [pair.lower_limit_ci, pair.bias_ci, pair.upper_limit_ci]
            lines = zip(
                ("Lower limit", "Bias", "Upper limit"),
                (pair.limits[0], pair.bias, pair.limits[1]),
                ends,
                strict=True,
            )
            chart = BlandAltman(
                points.raters, points.means, points.differences, [Point(*line) for line in lines]
            )
            rows: list[list[Cell]] = [
                [line.label, Figure(line.value, style), interval(line.ci, style)]
                for line in chart.lines
            ]
            title = " minus ".join(map(quote, pair.raters))
            yield Plot(
                f"bland-altman-{number + 1}" if number else "bland-altman",
                f"A Bland-Altman plot of {title}",
                chart,
                Table(title, ["Line", "Estimate", level], rows),
            )


def _widest(scores: ScoreFigures) -> Iterator[Block]:
    if scores.are_measured and scores.measurement and (widest := scores.measurement.widest):
        style = scores.unit_style
        rows: list[list[Cell]] = [
            [
                shorten(item.item, 60),
                count(item.ratings),
                Figure(item.mean, style),
                Figure(item.sd, style),
                interval((item.lowest, item.highest), "g"),
            ]
            for item in widest
        ]
        yield Table("", ["Item", "Scores", "Mean", "Standard deviation", "Range"], rows)


def errors_against_reference(scores: ScoreFigures) -> Iterator[Block]:
    *raters, mean = scores.reference.items()
    raters.sort(key=lambda named: -(named[1].mean_absolute_error or 0))
    style = scores.unit_style
    rows: list[list[Cell]] = [
        [
            name,
            count(errors.items),
            Figure(errors.bias, style),
            Figure(errors.mean_absolute_error, style),
        ]
        for name, errors in (*raters[:_MOST_RATERS], mean)
    ]
    caption = "Score minus reference" + part_of(_MOST_RATERS, len(raters), "farthest")
    yield Table(caption, ["Rater", "Items", "Bias", "Mean absolute error"], rows, brief=True)


def sem_of(measurement: Measurement | None) -> Figure:
    sem = measurement.sem if measurement else None
    return Figure(sem, style_for(sem))
