"""The figures that clinicians report for a yes-or-no rating."""

from collections.abc import Mapping

from accord.agreement.estimates import rater_obstacle
from accord.agreement.rows import CategoryAgreement, SpecificAgreement, TwoCategories
from accord.data.errors import OptionError, listing, quote
from accord.data.messages import option
from accord.data.scale import OCCURRENCE_MARKS, Scale, find, fold
from accord.stats.categories import paired_mass
from accord.stats.chance import category_shares
from accord.stats.sample import Sample

_YES_OR_NO = {
    **OCCURRENCE_MARKS,
    **dict.fromkeys(("1", "positive", "pos", "include"), 1.0),
    **dict.fromkeys(("0", "negative", "neg", "exclude"), 0.0),
}


def positive_place(scale: Scale, named: str | None) -> int | None:
    """Returns the positive label's place. Unless it is named, both must plainly say yes and no."""
    if named is None:
        meanings = [_YES_OR_NO.get(fold(name)) for name in scale.categories[:3]]
        return meanings.index(1) if meanings in ([0, 1], [1, 0]) else None
    if len(scale) != 2 or (place := find(named, scale.categories)) is None:
        raise OptionError(
            f"{option('positive')} names one of two categories, but it is {quote(named)}, and "
            f"the categories are {listing(scale.categories)}.",
            f"{option('merge')} can join categories into two." if len(scale) > 2 else "",
        )
    return place


def two_categories(
    sample: Sample, positive: int | None, by_category: Mapping[str, CategoryAgreement]
) -> TwoCategories:
    """Returns specific agreement, and the indices of Byrt, Bishop & Carlin (1993)."""
    names = sample.ratings.scale.categories
    yes = positive or 0
    no = 1 - yes
    shares = category_shares(sample.profiles.counts, sample.profiles.size, paired_mass(sample))
    bias = None
    if sample.rater_count == 2 and rater_obstacle(sample, by_pair=True) is None:
        table = sample.pairs.tables()[0]
        bias = float((table[yes, no] - table[no, yes]) / table.sum())

    def agreement_on(place: int) -> SpecificAgreement | None:
        if positive is None:
            return None
        row = by_category[names[place]]
        return SpecificAgreement(
            category=names[place], estimate=row.specific_agreement, ci=row.specific_agreement_ci
        )

    return TwoCategories(
        positive=None if positive is None else names[positive],
        positive_agreement=agreement_on(yes),
        negative_agreement=agreement_on(no),
        prevalence_index=float(shares[yes] - shares[no]),
        bias_index=bias,
    )
