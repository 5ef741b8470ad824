"""Which coefficient leads. The study's design decides, and never the values."""

from collections.abc import Sequence

from accord.common.result_parts import Primary
from accord.data.ratings import Ratings
from accord.scores.models import why_no_rater_term

FROM_PROTOCOL = "The frozen protocol names it as the primary coefficient."
WITHIN_RATERS = "Each rater's occasions take the place of raters."
IF_UNORDERED = (
    "It holds if the labels are only names. They may be ordered, and no scale was declared."
)
_NAMED = "It was named as the primary coefficient."
_ASKED_FOR = "It is the coefficient that was asked for."
_FIRST_ASKED_FOR = "It is the first of the coefficients that were asked for."
IF_ORDERED = "It holds if the labels are ordered. No scale was declared."
_FITS = "It fits because {}."


def for_the_design(studies: Sequence[Ratings], *, is_weighted: bool, are_scores: bool) -> Primary:
    """One coefficient that fits all of these studies."""
    if are_scores and not any(map(why_no_rater_term, studies)):
        because = (
            "named raters gave scores, and a steady difference between them counts as disagreement"
        )
        return Primary("icc2", _FITS.format(because))
    if are_scores:
        because = "the ratings are scores, and the raters' own offsets cannot be fitted"
        return Primary("icc1", _FITS.format(because))
    if all(len(ratings.raters or ()) == 2 for ratings in studies):
        because = "there are two named raters, and it allows for how often each uses each label"
        return Primary("cohen", _FITS.format(because))
    if is_weighted:
        because = "near misses earn part credit, which it allows for with any number of raters"
        return Primary("krippendorff", _FITS.format(because))
    if all(ratings.rows.size.min() == ratings.rows.size.max() for ratings in studies):
        because = "every item has equally many ratings, and only equal labels count as agreement"
        return Primary("fleiss", _FITS.format(because))
    because = "some items have more ratings than others, and it gives each rating the same weight"
    return Primary("krippendorff", _FITS.format(because))


def chosen(fitting: Primary, named: str | None, asked: Sequence[str]) -> Primary:
    """A coefficient that the user names overrides the one that the design suggests."""
    if named not in (None, "icc", fitting.coefficient):
        return Primary(str(named), _NAMED)
    if named or not asked or fitting.coefficient in asked:
        return fitting
    return Primary(asked[0], _FIRST_ASKED_FOR if asked[1:] else _ASKED_FOR)
