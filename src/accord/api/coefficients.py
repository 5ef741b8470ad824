"""One coefficient at a time. Each takes the data and the keywords that `analyze` takes."""

from typing import Any

from accord.analysis.analysis import Analysis
from accord.api.inputs import parse
from accord.model.errors import OptionError
from accord.model.estimate import Estimate
from accord.model.options import ICC_FORMS
from accord.read.arrays import RaterColumns
from accord.read.load import load


def _analysis(data: Any, keywords: dict[str, Any]) -> Analysis:
    options, extra = parse(keywords)
    if options.by or options.reference or options.fail_under:
        raise OptionError(
            "One coefficient has no groups, reference or threshold.", "use analyze()."
        )
    return Analysis(load(data, options, extra), options)


def _one(name: str, data: Any, keywords: dict[str, Any]) -> Estimate:
    return _analysis(data, keywords).estimate(name)


def _both(first: Any, second: Any) -> Any:
    return first if second is None else RaterColumns((first, second))


def percent_agreement(ratings: Any, **options: Any) -> Estimate:
    """The share of pairs of ratings that agree, with no allowance for chance."""
    return _one("percent", ratings, options)


def randolph_kappa(ratings: Any, **options: Any) -> Estimate:
    """Agreement beyond 1/K. Declare `categories`, since an unused one still counts in K."""
    return _one("randolph", ratings, options)


def fleiss_kappa(ratings: Any, **options: Any) -> Estimate:
    """Agreement beyond what the pooled category shares would give."""
    return _one("fleiss", ratings, options)


def light_kappa(ratings: Any, **options: Any) -> Estimate:
    """The mean of every pair's Cohen kappa; `details` has their range and the weakest pair."""
    return _one("light", ratings, options)


def conger_kappa(ratings: Any, **options: Any) -> Estimate:
    """Agreement beyond what each rater's own category shares would give."""
    return _one("conger", ratings, options)


def cohen_kappa(first: Any, second: Any = None, **options: Any) -> Estimate:
    """Conger's kappa for two raters: give each one's labels, or one table of both."""
    return _one("cohen", _both(first, second), options)


def scott_pi(first: Any, second: Any = None, **options: Any) -> Estimate:
    """Fleiss' kappa for two raters: give each one's labels, or one table of both."""
    return _one("scott", _both(first, second), options)


def gwet_ac(ratings: Any, **options: Any) -> Estimate:
    """Gwet's AC1, or AC2 with `weights`."""
    return _one("gwet", ratings, options)


def krippendorff_alpha(ratings: Any, **options: Any) -> Estimate:
    """Krippendorff's alpha: nominal unless `weights` says otherwise. Rows are items."""
    return _one("krippendorff", ratings, options)


def icc(ratings: Any, **options: Any) -> dict[str, Estimate]:
    """The six intraclass correlations, as `icc1`, `icc2`, `icc3`, `icc1k`, `icc2k`, `icc3k`."""
    analysis = _analysis(ratings, options | {"coefficient": "icc"})
    return {form: analysis.estimate(form) for form in ICC_FORMS}
