"""Asks about labels such as "Not done" before they are ranked among a scale's grades."""

from accord.data.errors import AmbiguityError, Offer, counted, listing
from accord.data.messages import Message, option
from accord.data.order import labels_beside_grades, may_be_grades, order_of
from accord.data.ratings import Ratings
from accord.data.scale import Scale
from accord.options.request import Request

_FEWEST_TO_SHOW_A_LEAP = 30  # ratings; among fewer, a few grades may go unused by chance
_MOST_NAMED = 12


def ask_about_labels_beside_grades(ratings: Ratings, request: Request) -> None:
    """Raises an `AmbiguityError` if a figure would rank a label that seems to be no grade."""
    scale, variable = ratings.scale, ratings.receipt.variable
    is_said_to_be_ordered = variable.numbers in ("values", "measurements")
    may_be_ranked = request.leaves_scale_open and variable.numbers == "undeclared"
    if scale.measured or variable.categories or not (is_said_to_be_ordered or may_be_ranked):
        return
    is_large = ratings.rating_count >= _FEWEST_TO_SHOW_A_LEAP
    totals = dict(zip(scale.categories, ratings.totals.tolist(), strict=True))
    outside = labels_beside_grades(scale, by_number_alone=is_large)
    if not (cells := int(sum(totals[label] for label in outside))):
        return
    kept = [place for place, label in enumerate(scale.categories) if label not in outside]
    values = scale.values and [scale.values[place] for place in kept]
    rest = Scale([scale.categories[place] for place in kept], values=values)
    if not (may_be_grades(rest) or (is_said_to_be_ordered and scale.ordered and kept)):
        return
    offers = [Offer(f"Not rated, which leaves out {counted(cells, 'cell')}.", {"missing": outside})]
    if may_be_ranked or variable.scale:
        offers.append(Offer("An answer, and the labels have no order.", {"scale": "nominal"}))
    if order_of(scale) and len(scale) <= _MOST_NAMED:
        every_label = _in_order(scale)
        offers.append(Offer(f"A grade: {' < '.join(every_label)}.", {"categories": every_label}))
    raise AmbiguityError(
        f"Beside the grades {listing(_in_order(rest), _MOST_NAMED)} stands {listing(outside)}, "
        "which would be ranked among them.",
        offers,
        question=f"What is meant by {listing(outside)}?",
        hint=Message(
            f"if all are grades, list them from lowest to highest with {option('categories')}."
        ),
    )


def _in_order(scale: Scale) -> list[str]:
    order = order_of(scale)
    return [scale.categories[place] for place in (order.places if order else range(len(scale)))]
