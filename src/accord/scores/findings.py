"""What a reader of scores should not miss, in the scale's own units."""

from collections.abc import Iterator, Mapping

from accord.data.errors import counted, quote
from accord.data.estimate import Estimate
from accord.data.messages import option
from accord.data.receipt import Note
from accord.scores.result import ScoreFigures

_MOST_NAMED_RATERS = 3
_FEWEST_TO_COMPARE = 10
_USUAL_ITEM = 4  # among the widest, the place of the first that is taken to hold no slip
_FAR_WIDER = 6  # times that item's standard deviation
_GROWTH_LEVEL = 0.01  # of the test that the differences grow with size
_SLOPE_LEVEL = 0.01  # of the tests that a pair's bias does, over all pairs
_LEAST_GROWTH = 0.2  # a correlation


def score_findings(scores: ScoreFigures) -> Iterator[Note]:
    slips = list(_slips(scores)) if scores.are_measured else []
    yield from slips
    yield from _offsets(scores)
    if scores.are_measured and not slips:
        # The test of a slope holds only if the differences do not grow.
        yield from list(_growth(scores))[:1]


def _slips(scores: ScoreFigures) -> Iterator[Note]:
    widest = (scores.measurement and scores.measurement.widest) or []
    usual_sd = widest[_USUAL_ITEM].sd if len(widest) >= _FEWEST_TO_COMPARE else None
    outliers = [item for item in widest if usual_sd and (item.sd or 0) > _FAR_WIDER * usual_sd]
    if outliers:
        named = ", ".join(
            f"{quote(item.item)} ({item.lowest:g} to {item.highest:g})" for item in outliers
        )
        yield Note(
            "far-apart",
            f"The scores of {named} lie far wider apart than any other item's, and weigh heavily "
            "on every figure.",
            "Check them for a slip in typing. Name a code for 'not rated' with "
            f"{option('missing')}.",
        )


def _offsets(scores: ScoreFigures) -> Iterator[Note]:
    raters = scores.by_rater
    marked = [(row.offset or 0, name) for name, row in raters.items() if row.offset_stands_out]
    marked.sort(key=lambda offset_and_name: -abs(offset_and_name[0]))
    is_pair = len(raters) == 2
    level = f"{scores.lead.confidence_level * 100:g}%"
    for offset, name in sorted(marked)[-1:] if is_pair else marked[:_MOST_NAMED_RATERS]:
        if is_pair:
            baseline = quote(next(partner for partner in raters if partner != name))
        else:
            baseline = "the average rater"
        # Two raters lie twice as far from each other as from their average.
        stretch = 2 if is_pair else 1
        ends = sorted(raters[name].offset_ci or (offset, offset), key=abs)
        size, low, high = (
            f"{abs(value) * stretch:{scores.unit_style}}" for value in (offset, *ends)
        )
        manner = "lenient" if offset > 0 else "harsh"
        meaning = (
            "" if scores.are_measured else f", which is {manner} where a high score is the better"
        )
        yield Note(
            "rater-offset",
            f"{quote(name)} scores the same items {size} {'higher' if offset > 0 else 'lower'} "
            f"than {baseline} does ({level} interval {low} to {high}){meaning}.",
        )
    unnamed = len(marked) - _MOST_NAMED_RATERS
    if not is_pair and unnamed > 0:
        message = f"The table of offsets marks {counted(unnamed, 'more rater')} as high or low."
        yield Note("more-offsets", message)


def _growth(scores: ScoreFigures) -> Iterator[Note]:
    growth = scores.measurement and scores.measurement.growth
    is_sure = growth and growth.p_value is not None and growth.p_value < _GROWTH_LEVEL
    if growth and is_sure and growth.correlation > _LEAST_GROWTH:
        yield Note(
            "differences-grow",
            "The differences grow with the size of what is measured (rank correlation "
            f"{growth.correlation:.2f}). One SEM and one pair of limits are then too wide for "
            "small items and too narrow for large ones.",
            "If no score is 0 or less, analyse their logarithms.",
        )
    tested = [
        (pair.slope_p, place) for place, pair in enumerate(scores.pairs) if pair.slope_p is not None
    ]
    if not tested:
        return
    least_p, place = min(tested)
    if least_p * len(tested) < _SLOPE_LEVEL:
        pair = scores.pairs[place]
        first, second = map(quote, pair.raters)
        slope = pair.slope or 0
        yield Note(
            "bias-grows",
            f"The difference of {first} minus {second} {'rises' if slope > 0 else 'falls'} by "
            f"{abs(slope):.2g} for each unit of size. One of them stretches the scale, or is less "
            "precise than the other.",
        )


def icc_notes(coefficients: Mapping[str, Estimate]) -> Iterator[Note]:
    if any(estimate.details.method == "REML" for estimate in coefficients.values()):
        yield Note(
            "icc-reml",
            "Not every rater scored every item, so the ICC's variances were fitted by restricted "
            "maximum likelihood (REML). That assumes that no score is missing because of its "
            "value.",
            f"SPSS and irr leave out items with a gap; {option('complete_items', True)} keeps "
            "only those with the most scores.",
        )


def fixed_raters(coefficients: Mapping[str, Estimate]) -> Iterator[Note]:
    forms = (coefficients[name] for name in ("icc2", "icc2k") if name in coefficients)
    if any(form.ci and form.inference.method not in ("F", "jackknife") for form in forms):
        yield Note(
            "raters-fixed",
            "A bootstrap of ICC(2) takes these raters as fixed. For other raters, its interval "
            "is too narrow.",
        )
