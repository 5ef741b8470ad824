"""The coefficients' names: accord's own, those of each field, and their titles in a report."""

from accord.data.errors import OptionError, listing, quote
from accord.data.messages import option

COEFFICIENTS = {
    "percent": "Percent agreement",
    "randolph": "Randolph's kappa",
    "fleiss": "Fleiss' kappa",
    "light": "Light's kappa",
    "conger": "Conger's kappa",
    "cohen": "Cohen's kappa",
    "scott": "Scott's pi",
    "gwet": "Gwet's AC1",
    "krippendorff": "Krippendorff's alpha",
}
ICC_FORMS = {
    "icc1": "ICC(1,1)",
    "icc2": "ICC(2,1)",
    "icc3": "ICC(3,1)",
    "icc1k": "ICC(1,k)",
    "icc2k": "ICC(2,k)",
    "icc3k": "ICC(3,k)",
}
# These take each rating as a number, so they have no categories and no weights.
OF_SCORES = {**ICC_FORMS, "kendall": "Kendall's W"}
OTHER_NAMES = {
    "pabak": "randolph",
    "brennan-prediger": "randolph",
    "free-marginal": "randolph",
    "ac1": "gwet",
    "ac2": "gwet",
    "alpha": "krippendorff",
    "qwk": "cohen",
}
# Shown beside the primary coefficient, unless the user or a protocol names others.
COMPARATORS_FOR_LABELS = ("randolph", "fleiss")
COMPARATORS_FOR_MEASUREMENTS = ("icc3",)
NAMES = (*COEFFICIENTS, *OF_SCORES, *OTHER_NAMES)

UNWEIGHTED = ("nominal", "none")  # the latter is an ICC's, which takes the scores as they are
_WEIGHTED_TITLES = {
    "percent": "Weighted agreement",
    "gwet": "Gwet's AC2",
    "krippendorff": "Krippendorff's alpha",
}
_WEIGHT_WORDS = {
    "masi": "MASI weights",
    "jaccard": "Jaccard weights",
    "krippendorff_ordinal": "Krippendorff's ordinal metric",
}
_KNOWN_AS = {
    ("cohen", "quadratic"): "QWK",
    ("fleiss", "quadratic"): "QWK",
    ("krippendorff", "quadratic"): "interval alpha",
}


def own_name(name: str, weights: object, *, has_two_raters: bool) -> str:
    """accord's name for a coefficient. A name that implies weights must agree with `weights`."""
    if name in COEFFICIENTS or name in OF_SCORES:
        return name
    if name not in OTHER_NAMES:
        raise OptionError(f"There is no coefficient {quote(name)}.", f"use {listing(NAMES, 30)}.")
    is_weighted = weights not in (None, "nominal")
    if name == "ac1" and is_weighted:
        raise OptionError("AC1 is unweighted, but weights are set.", "with weights it is 'ac2'.")
    if name == "ac2" and not is_weighted:
        raise OptionError(
            "AC2 is Gwet's coefficient with weights, and none are set.",
            f"add {option('weights', 'quadratic')} or another family, or ask for 'ac1'.",
        )
    if name == "qwk" and weights != "quadratic":
        raise OptionError(
            "QWK is the kappa with quadratic weights, and other weights are in use.",
            f"use {option('weights', 'quadratic')}, or ask for 'cohen' or 'fleiss'.",
        )
    return "fleiss" if name == "qwk" and not has_two_raters else OTHER_NAMES[name]


def title_of(name: str, weights: str = "nominal") -> str:
    title = COEFFICIENTS.get(name) or OF_SCORES[name]
    if weights in UNWEIGHTED:
        return title
    return _WEIGHTED_TITLES.get(name) or title.replace(" ", " weighted ")


def weights_in_words(weights: str) -> str:
    """Empty for an unweighted coefficient."""
    return "" if weights in UNWEIGHTED else _WEIGHT_WORDS.get(weights, f"{weights} weights")


def known_as(name: str, weights: str) -> str:
    """The name that a weighted coefficient goes by in its field, if it has one."""
    return _KNOWN_AS.get((name, weights), "")


def full_title_of(name: str, weights: str) -> str:
    """The title with its weights, for a coefficient that stands alone."""
    words = "; ".join(filter(None, [weights_in_words(weights), known_as(name, weights)]))
    words = words.replace("Krippendorff's ", "")  # which its title says
    title = title_of(name, weights)
    return f"{title} ({words})" if words else title


IOA_MEASURES = {
    "total_count": "Total count",
    "mean_count": "Mean count",
    "exact": "Exact count",
    "interval": "Interval by interval",
    "scored": "Scored interval",
    "unscored": "Unscored interval",
    "total_duration": "Total duration",
    "mean_duration": "Mean duration",
    "trial": "Trial by trial",
    "window": "Within the window",
}
