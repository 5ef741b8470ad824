"""The works that a paper's draft can cite, and which of them a coefficient rests on."""

from accord.data.coefficients import ICC_FORMS, UNWEIGHTED

# How the text cites each, and its entry in the list.
REFERENCES = {
    "Bland & Altman, 1999": (
        "Bland, J. M., & Altman, D. G. (1999). Measuring agreement in method comparison studies. "
        "Statistical Methods in Medical Research, 8(2), 135-160."
    ),
    "Bland & Altman, 2007": (
        "Bland, J. M., & Altman, D. G. (2007). Agreement between methods of measurement with "
        "multiple observations per individual. Journal of Biopharmaceutical Statistics, 17(4), "
        "571-582."
    ),
    "de Vet et al., 2006": (
        "de Vet, H. C. W., Terwee, C. B., Knol, D. L., & Bouter, L. M. (2006). When to use "
        "agreement versus reliability measures. Journal of Clinical Epidemiology, 59(10), "
        "1033-1039."
    ),
    "McGraw & Wong, 1996": (
        "McGraw, K. O., & Wong, S. P. (1996). Forming inferences about some intraclass "
        "correlation coefficients. Psychological Methods, 1(1), 30-46."
    ),
    "ten Hove et al., 2025": (
        "ten Hove, D., Jorgensen, T. D., & van der Ark, L. A. (2025). How to estimate intraclass "
        "correlation coefficients for interrater reliability from planned incomplete data. "
        "Multivariate Behavioral Research, 60(5), 1042-1061."
    ),
    "Agresti & Coull, 1998": (
        'Agresti, A., & Coull, B. A. (1998). Approximate is better than "exact" for interval '
        "estimation of binomial proportions. The American Statistician, 52(2), 119-126."
    ),
    "Brennan & Prediger, 1981": (
        "Brennan, R. L., & Prediger, D. J. (1981). Coefficient kappa: Some uses, misuses, and "
        "alternatives. Educational and Psychological Measurement, 41(3), 687-699."
    ),
    "Byrt et al., 1993": (
        "Byrt, T., Bishop, J., & Carlin, J. B. (1993). Bias, prevalence and kappa. Journal of "
        "Clinical Epidemiology, 46(5), 423-429."
    ),
    "Cicchetti & Feinstein, 1990": (
        "Cicchetti, D. V., & Feinstein, A. R. (1990). High agreement but low kappa: II. Resolving "
        "the paradoxes. Journal of Clinical Epidemiology, 43(6), 551-558."
    ),
    "Cohen, 1960": (
        "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and "
        "Psychological Measurement, 20(1), 37-46."
    ),
    "Cohen, 1968": (
        "Cohen, J. (1968). Weighted kappa: Nominal scale agreement with provision for scaled "
        "disagreement or partial credit. Psychological Bulletin, 70(4), 213-220."
    ),
    "Conger, 1980": (
        "Conger, A. J. (1980). Integration and generalization of kappas for multiple raters. "
        "Psychological Bulletin, 88(2), 322-328."
    ),
    "De Vries et al., 2008": (
        "De Vries, H., Elliott, M. N., Kanouse, D. E., & Teleki, S. S. (2008). Using pooled kappa "
        "to summarize interrater agreement across many items. Field Methods, 20(3), 272-282."
    ),
    "Efron & Tibshirani, 1993": (
        "Efron, B., & Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman & Hall."
    ),
    "Fleiss, 1971": (
        "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. "
        "Psychological Bulletin, 76(5), 378-382."
    ),
    "Gwet, 2008": (
        "Gwet, K. L. (2008). Computing inter-rater reliability and its variance in the presence of "
        "high agreement. British Journal of Mathematical and Statistical Psychology, 61(1), 29-48."
    ),
    "Gwet, 2014": (
        "Gwet, K. L. (2014). Handbook of Inter-Rater Reliability (4th ed.). Advanced Analytics."
    ),
    "Kendall & Babington Smith, 1939": (
        "Kendall, M. G., & Babington Smith, B. (1939). The problem of m rankings. The Annals of "
        "Mathematical Statistics, 10(3), 275-287."
    ),
    "Krippendorff, 2011": (
        "Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability. University of "
        "Pennsylvania."
    ),
    "Light, 1971": (
        "Light, R. J. (1971). Measures of response agreement for qualitative data: Some "
        "generalizations and alternatives. Psychological Bulletin, 76(5), 365-377."
    ),
    "Passonneau, 2006": (
        "Passonneau, R. (2006). Measuring agreement on set-valued items (MASI) for semantic and "
        "pragmatic annotation. Proceedings of LREC 2006, 831-836."
    ),
    "Randolph, 2005": (
        "Randolph, J. J. (2005). Free-marginal multirater kappa: An alternative to Fleiss' "
        "fixed-marginal multirater kappa. Joensuu Learning and Instruction Symposium."
    ),
    "Scott, 1955": (
        "Scott, W. A. (1955). Reliability of content analysis: The case of nominal scale coding. "
        "Public Opinion Quarterly, 19(3), 321-325."
    ),
    "Shrout & Fleiss, 1979": (
        "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater "
        "reliability. Psychological Bulletin, 86(2), 420-428."
    ),
    "Zou & Donner, 2008": (
        "Zou, G. Y., & Donner, A. (2008). Construction of confidence limits about effect measures: "
        "A general approach. Statistics in Medicine, 27(10), 1693-1702."
    ),
    "Zou, 2007": (
        "Zou, G. Y. (2007). Toward using confidence intervals to compare correlations. "
        "Psychological Methods, 12(4), 399-413."
    ),
}
_UNWEIGHTED = {
    "percent": [],
    "randolph": ["Brennan & Prediger, 1981", "Randolph, 2005"],
    "fleiss": ["Fleiss, 1971"],
    "light": ["Light, 1971"],
    "conger": ["Conger, 1980"],
    "cohen": ["Cohen, 1960"],
    "scott": ["Scott, 1955"],
    "gwet": ["Gwet, 2008"],
    "krippendorff": ["Krippendorff, 2011"],
    "kendall": ["Kendall & Babington Smith, 1939"],
    **{form: ["McGraw & Wong, 1996", "Shrout & Fleiss, 1979"] for form in ICC_FORMS},
}
# The first papers on the other coefficients have no weights; Gwet's handbook adds them.
_WEIGHTED = {
    "percent": [],
    "cohen": ["Cohen, 1968"],
    "light": ["Cohen, 1968", "Light, 1971"],
    "gwet": ["Gwet, 2014"],
    "krippendorff": ["Krippendorff, 2011"],
}


def sources_of(coefficient: str, weights: str) -> list[str]:
    if weights in UNWEIGHTED:
        return _UNWEIGHTED[coefficient]
    sources = _WEIGHTED.get(coefficient, [*_UNWEIGHTED[coefficient], "Gwet, 2014"])
    return [*sources, "Passonneau, 2006"] if weights == "masi" else sources
