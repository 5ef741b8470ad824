"""The calls that return a single coefficient, such as `fleiss_kappa`."""

import warnings
from collections.abc import Mapping
from typing import Any, Unpack, get_args

from accord.agreement.analysis import Analysis
from accord.common.anonymizing import anonymized
from accord.common.documented import documented
from accord.common.inputs import load, parse, parse_for
from accord.common.notes import lone_raters
from accord.data.errors import ColumnLeftOutWarning, OptionError, listing
from accord.data.estimate import Estimate
from accord.data.messages import command as mention
from accord.data.reading import DROPPED, NOT_ASKED_FOR
from accord.options.keywords import CoefficientKeywords, IccForm, IccKeywords
from accord.reading.formats.arrays import RaterColumns

_SINGLE_CALL = "a call for one coefficient"  # its name in `TAKES`, and in messages


def _analysis(command: str, data: object, keywords: Mapping[str, Any]) -> Analysis:
    if keywords:
        parse_for(command, keywords)
    options, extra = parse(
        {**keywords, "coefficient": "icc"} if command == "icc" else keywords, data
    )
    if options.design.by or options.design.reference:  # which a study can bring
        raise OptionError(
            "One coefficient has no groups or reference.", f"use {mention('analyze')}."
        )
    ratings = load(command, data, options, extra)
    analysis = Analysis(
        *anonymized(ratings, options) if options.report.anonymize else (ratings, options)
    )
    # The caller gets only a number, so a column that was left out needs a warning.
    plan = ratings.receipt.plan
    if plan and (analysis.source is not analysis.ratings or ratings.receipt.columns):
        uncounted = [
            column.heading
            for column in plan.columns
            if column.holds_labels and column.reason not in (DROPPED, NOT_ASKED_FOR)
        ]
        lone = lone_raters(analysis.source, analysis.ratings)
        if left_out := [*uncounted, *plan.reference_raters, *lone]:
            message = (
                f"These hold labels, but were not counted: {listing(left_out)}. Name the "
                "ratings with raters= or label=, or see how they are read with accord.read()."
            )
            warnings.warn(message, ColumnLeftOutWarning, stacklevel=3)
    return analysis


def _table_or_pair(first: object, second: object) -> object:
    return first if second is None else RaterColumns((first, second))


@documented(_SINGLE_CALL)
def percent_agreement(ratings: object, **options: Unpack[CoefficientKeywords]) -> Estimate:
    """The share of pairs of ratings that agree, with no allowance for chance.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.percent_agreement(accord.example("panel.csv")).exact
    Fraction(7, 9)

    References
    ----------
    Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological
    Bulletin, 76(5), 378-382, where it is the observed agreement.
    """
    return _analysis(_SINGLE_CALL, ratings, options).estimate("percent")


@documented(_SINGLE_CALL)
def randolph_kappa(ratings: object, **options: Unpack[CoefficientKeywords]) -> Estimate:
    """Randolph's free-marginal kappa: agreement beyond 1/K, for K categories.

    It is also the Brennan-Prediger coefficient, and for two categories PABAK. Declare
    `categories`, since one that nobody used still counts in K.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.randolph_kappa(accord.example("panel.csv"), categories=["A", "B", "C"]).exact
    Fraction(2, 3)

    References
    ----------
    Randolph, J. J. (2005). Free-marginal multirater kappa. Joensuu Learning and Instruction
    Symposium. Brennan, R. L., & Prediger, D. J. (1981). Coefficient kappa: Some uses, misuses,
    and alternatives. Educational and Psychological Measurement, 41(3), 687-699.
    """
    return _analysis(_SINGLE_CALL, ratings, options).estimate("randolph")


@documented(_SINGLE_CALL)
def fleiss_kappa(ratings: object, **options: Unpack[CoefficientKeywords]) -> Estimate:
    """Fleiss' kappa: agreement beyond chance, given how often all raters use each label.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.fleiss_kappa(accord.example("panel.csv"))
    Fleiss' kappa: 0.550 (95% interval 0.180 to 0.894)

    References
    ----------
    Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological
    Bulletin, 76(5), 378-382. With weights or gaps: Gwet, K. L. (2014). Handbook of
    Inter-Rater Reliability (4th ed.).
    """
    return _analysis(_SINGLE_CALL, ratings, options).estimate("fleiss")


@documented(_SINGLE_CALL)
def light_kappa(ratings: object, **options: Unpack[CoefficientKeywords]) -> Estimate:
    """Light's kappa: the mean of every pair's Cohen kappa. `details` has their range.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> light = accord.light_kappa(accord.example("panel.csv"))
    >>> light.exact, light.details.weakest
    (Fraction(5, 9), ('r2', 'r3'))

    References
    ----------
    Light, R. J. (1971). Measures of response agreement for qualitative data: Some
    generalizations and alternatives. Psychological Bulletin, 76(5), 365-377.
    """
    return _analysis(_SINGLE_CALL, ratings, options).estimate("light")


@documented(_SINGLE_CALL)
def conger_kappa(ratings: object, **options: Unpack[CoefficientKeywords]) -> Estimate:
    """Conger's kappa: agreement beyond chance, given how often each rater uses each label.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.conger_kappa(accord.example("panel.csv")).exact
    Fraction(5, 9)

    References
    ----------
    Conger, A. J. (1980). Integration and generalization of kappas for multiple raters.
    Psychological Bulletin, 88(2), 322-328.
    """
    return _analysis(_SINGLE_CALL, ratings, options).estimate("conger")


@documented(_SINGLE_CALL)
def cohen_kappa(
    first: object, second: object = None, **options: Unpack[CoefficientKeywords]
) -> Estimate:
    """Cohen's kappa: two raters' agreement beyond chance, given how often each uses each label.

    With `weights="quadratic"` it is the quadratic weighted kappa, QWK.

    Parameters
    ----------
    first, second
        Each rater's labels, for the same items in the same order. Or give `first` alone, as a
        table of both in any form that `analyze` takes.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.cohen_kappa([1, 2, 3, 3], [1, 2, 2, 3], weights="linear").exact
    Fraction(5, 7)

    References
    ----------
    Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and
    Psychological Measurement, 20(1), 37-46. With weights: Cohen, J. (1968). Weighted kappa.
    Psychological Bulletin, 70(4), 213-220.
    """
    return _analysis(_SINGLE_CALL, _table_or_pair(first, second), options).estimate("cohen")


@documented(_SINGLE_CALL)
def scott_pi(
    first: object, second: object = None, **options: Unpack[CoefficientKeywords]
) -> Estimate:
    """Scott's pi: Fleiss' kappa, for two raters.

    Parameters
    ----------
    first, second
        Each rater's labels, for the same items in the same order. Or give `first` alone, as a
        table of both in any form that `analyze` takes.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.scott_pi(["a", "a", "b", "b"], ["a", "b", "b", "b"]).exact
    Fraction(7, 15)

    References
    ----------
    Scott, W. A. (1955). Reliability of content analysis: The case of nominal scale coding.
    Public Opinion Quarterly, 19(3), 321-325.
    """
    return _analysis(_SINGLE_CALL, _table_or_pair(first, second), options).estimate("scott")


@documented(_SINGLE_CALL)
def gwet_ac(ratings: object, **options: Unpack[CoefficientKeywords]) -> Estimate:
    """Gwet's AC1, or AC2 with `weights`. It takes only guesses on unclear items as chance.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.gwet_ac(accord.example("panel.csv")).exact
    Fraction(23, 41)

    References
    ----------
    Gwet, K. L. (2008). Computing inter-rater reliability and its variance in the presence of
    high agreement. British Journal of Mathematical and Statistical Psychology, 61(1), 29-48.
    For AC2: Gwet, K. L. (2014). Handbook of Inter-Rater Reliability (4th ed.).
    """
    return _analysis(_SINGLE_CALL, ratings, options).estimate("gwet")


@documented(_SINGLE_CALL)
def krippendorff_alpha(ratings: object, **options: Unpack[CoefficientKeywords]) -> Estimate:
    """Krippendorff's alpha: nominal unless `weights` says otherwise. Rows are items.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> accord.krippendorff_alpha(accord.example("panel.csv")).exact
    Fraction(9, 16)

    References
    ----------
    Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability. University of
    Pennsylvania.
    """
    return _analysis(_SINGLE_CALL, ratings, options).estimate("krippendorff")


@documented("icc")
def icc(ratings: object, **options: Unpack[IccKeywords]) -> dict[IccForm, Estimate]:
    """The six intraclass correlations, as a dict: icc1, icc2, icc3, icc1k, icc2k and icc3k.

    Parameters
    ----------
    ratings
        A path, an array or list of rows (items by raters), a data frame, or a `Study`.
    {options}

    Examples
    --------
    >>> import accord
    >>> scores = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9],
    ...           [6, 2, 4, 7]]
    >>> round(accord.icc(scores, layout="wide")["icc2"], 2)
    0.29

    References
    ----------
    Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater
    reliability. Psychological Bulletin, 86(2), 420-428. The example is their Table 2.
    """
    analysis = _analysis("icc", ratings, options)
    return {form: analysis.estimate(form) for form in get_args(IccForm)}
