"""Methods and results to paste into a paper, after GRRAS. Blanks mark what data cannot tell."""

from collections.abc import Iterable

from accord.model.errors import quote
from accord.present.blocks import (
    Bullets,
    Figure,
    Json,
    Section,
    Text,
    interval,
    level_of,
    share,
    some,
)
from accord.present.common import messages, name_of

_REFERENCES = {
    "plus-four": (
        "Agresti & Coull, 1998",
        'Agresti, A., & Coull, B. A. (1998). Approximate is better than "exact" for interval '
        "estimation of binomial proportions. The American Statistician, 52(2), 119-126.",
    ),
    "cohen": (
        "Cohen, 1960",
        "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and "
        "Psychological Measurement, 20(1), 37-46.",
    ),
    "conger": (
        "Conger, 1980",
        "Conger, A. J. (1980). Integration and generalization of kappas for multiple raters. "
        "Psychological Bulletin, 88(2), 322-328.",
    ),
    "fleiss": (
        "Fleiss, 1971",
        "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. "
        "Psychological Bulletin, 76(5), 378-382.",
    ),
    "gwet": (
        "Gwet, 2008",
        "Gwet, K. L. (2008). Computing inter-rater reliability and its variance in the presence of "
        "high agreement. British Journal of Mathematical and Statistical Psychology, 61(1), 29-48.",
    ),
    "grras": (
        "Kottner et al., 2011",
        "Kottner, J., et al. (2011). Guidelines for Reporting Reliability and Agreement Studies "
        "(GRRAS) were proposed. Journal of Clinical Epidemiology, 64(1), 96-106.",
    ),
    "krippendorff": (
        "Krippendorff, 2011",
        "Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability. University of "
        "Pennsylvania.",
    ),
    "light": (
        "Light, 1971",
        "Light, R. J. (1971). Measures of response agreement for qualitative data: Some "
        "generalizations and alternatives. Psychological Bulletin, 76(5), 365-377.",
    ),
    "randolph": (
        "Randolph, 2005",
        "Randolph, J. J. (2005). Free-marginal multirater kappa: An alternative to Fleiss' "
        "fixed-marginal multirater kappa. Joensuu Learning and Instruction Symposium.",
    ),
    "scott": (
        "Scott, 1955",
        "Scott, W. A. (1955). Reliability of content analysis: The case of nominal scale coding. "
        "Public Opinion Quarterly, 19(3), 321-325.",
    ),
    "icc": (
        "Shrout & Fleiss, 1979",
        "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater "
        "reliability. Psychological Bulletin, 86(2), 420-428.",
    ),
    "mover": (
        "Zou & Donner, 2008",
        "Zou, G. Y., & Donner, A. (2008). Construction of confidence limits about effect measures: "
        "A general approach. Statistics in Medicine, 27(10), 1693-1702.",
    ),
}
_BLANKS = (
    "Items were [population, setting, and how they were sampled]. Raters were [background, and how "
    "they were chosen], trained by [training], and rated [independently or not; blinding to each "
    "other, to other information and to any model's suggestions]."
)
_METHOD_NOTES = ("gaps", "single-ratings", "clusters", "order", "icc-complete-items", "suggestions")


class _Draft:
    def __init__(self, version: str) -> None:
        self._cited, self._version = {"grras"}, version

    def cite(self, key: str) -> str:
        key = "icc" if key.startswith("icc") else key
        self._cited.add(key)
        return f"({_REFERENCES[key][0]})"

    def coefficients(self, entries: Json) -> str:
        return _joined(
            f"{name_of(name, entry)} {self.cite(name)}" for name, entry in entries.items()
        )

    def intervals(self, entry: Json) -> str:
        method, covers = entry["interval"]["method"], entry["interval"]["covers"]
        if method == "plus-four":
            method = (
                f"linearised standard errors {self.cite('gwet')} and accord's extension of the "
                f"plus-four method {self.cite(method)}"
            )
        else:
            method = f"the {method} method"
        return (
            f"{level_of(entry['interval']['level'])} confidence intervals use {method}, and allow "
            f"for {covers}."
        )

    def section(self, methods: Iterable[str], results: Iterable[str]) -> Section:
        closing = (
            f"Analyses used accord {self._version}; reporting follows GRRAS {self.cite('grras')}."
        )
        return Section(
            "For your paper",
            [
                Text(
                    "A draft. Fill in the parts in square brackets, which the data cannot tell.",
                    style="aside",
                ),
                Text(" ".join(["Methods.", *methods, closing]), style="draft"),
                Text(" ".join(["Results.", *results]), style="draft"),
                Bullets([full for key, (_, full) in _REFERENCES.items() if key in self._cited]),
            ],
        )


def _joined(parts: Iterable[str]) -> str:
    *first, last = list(parts) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def _design(data: Json) -> str:
    low, high = data["ratings_per_item"]
    raters = "" if data["raters"] is None else f" by {data['raters']:,} raters"
    origin = (
        "declared [before or after rating]" if data["categories_declared"] else "seen in the data"
    )
    return (
        f"{data['items']:,} items were rated{raters}, with "
        f"{low if low == high else f'{low} to {high}'} "
        f"ratings each, in the {data['category_count']:,} categories {origin} "
        f"({some(data['categories'], 12)})."
    )


def _value(name: str, entry: Json) -> str:
    ci = (
        f" ({level_of(entry['interval']['level'])} CI {interval(entry['ci'])})"
        if entry.get("ci")
        else ""
    )
    if entry.get("range") and entry["pairs_used"] > 1:
        ci += f", with pair kappas from {interval(entry['range'])}"
    return f"{name_of(name, entry)} was {Figure(entry['estimate'])}{ci}."


def _defined(coefficients: Json) -> Json:
    return {
        name: e
        for name, e in coefficients.items()
        if e["estimate"] is not None and name != "percent"
    }


def _changes(result: Json) -> list[str]:
    """The first sentence of each disclosure; the rest is advice to the analyst."""
    said = [n["message"] for n in result["notes"] if n["code"] in _METHOD_NOTES]
    return said + [
        f"{m.split('. Doing so')[0].rstrip('.')} [why, and whether planned]."
        for m in messages(result["notes"], disclosed=True)
    ]


def _agreement(result: Json) -> list[str]:
    data, agreement = result["data"], result["agreement"]
    shares = [
        f"{quote(name)} {total / data['ratings']:.1%}"
        for name, total in data["category_totals"].items()
    ]
    return [
        f"Raters agreed in {share(agreement['pairs'])} of pairs of ratings; "
        f"{share(agreement['unanimous'])} "
        f"of items were unanimous and {share(agreement['majority'])} had a strict majority.",
        *(
            [
                f"The categories' shares of the {data['ratings']:,} ratings were: "
                f"{'; '.join(shares)}."
            ]
            if len(shares) <= 12
            else []
        ),
    ]


def analysis_paragraph(result: Json) -> Section:
    draft, entries = _Draft(result["version"]), _defined(result["coefficients"])
    weights = {entry["weights"].replace("_", " ") for entry in entries.values()} - {
        "nominal",
        "none",
    }
    primary = "[which was primary, and whether it was chosen in advance]."
    if protocol := result.get("protocol"):
        primary = (
            "The primary coefficient, fixed in a frozen protocol, was "
            f"{name_of(protocol['plan']['primary'], {})}."
        )
    methods = [
        _design(result["data"]),
        _BLANKS,
        *_changes(result),
        f"We computed {draft.coefficients(entries)}, "
        f"{f'with {_joined(sorted(weights))} weights' if weights else 'unweighted'}. {primary}",
        *dict.fromkeys(draft.intervals(entry) for entry in entries.values() if entry["ci"]),
    ]
    return draft.section(
        methods, [*_agreement(result), *(_value(*each) for each in entries.items())]
    )


def worksheet_paragraph(result: Json) -> Section:
    draft, entries, protocol = (
        _Draft(result["version"]),
        _defined(result["coefficients"]),
        result["protocol"],
    )
    methods = [
        _design(result["data"]).replace("[before or after rating]", "in a frozen protocol"),
        *(
            f"{lead}: {protocol[key].rstrip('.')}."
            for lead, key in (
                ("Setting", "setting"),
                ("Observers", "observers"),
                ("Safeguards", "safeguards"),
            )
        ),
        "Units were [how they were sampled].",
        f"We computed {draft.coefficients(entries)}, as planned, as point estimates.",
    ]
    return draft.section(
        methods, [*_agreement(result), *(_value(*each) for each in entries.items())]
    )


def comparison_paragraph(result: Json) -> Section:
    draft, first = _Draft(result["version"]), result["rounds"][0]
    entries = _defined(first["coefficients"])
    paired = any(each["paired"] for each in result["differences"])
    methods = [
        *(f"{each['name']}: {_design(each['data'])}" for each in result["rounds"]),
        _BLANKS,
        "Between rounds, [what changed].",
        *_changes(result),
        f"We computed {draft.coefficients(entries)}.",
        *dict.fromkeys(draft.intervals(entry) for entry in entries.values() if entry["ci"]),
        f"Intervals of differences combine these by MOVER {draft.cite('mover')}, "
        f"{'paired on shared items' if paired else 'as independent'}.",
    ]
    results = [
        f"From {each['earlier']} to {each['later']}, "
        f"{name_of(each['coefficient'], entries[each['coefficient']])} changed by "
        f"{Figure(each['estimate'], '+.3f')} (CI {interval(each['ci'])})."
        for each in result["differences"][: 3 * len(first["coefficients"])]
        if each["coefficient"] in entries and each["estimate"] is not None
    ]
    return draft.section(methods, results)
