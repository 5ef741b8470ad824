"""The figures whose definition changed with format 4. Only seals guard them in older records."""

from collections.abc import Iterator
from typing import Any

from accord.data.coefficients import UNWEIGHTED
from accord.data.fields import Json
from accord.records.record import NESTED_RESULTS
from accord.scores.icc import FOR_THE_POOL

LAST_FORMAT_AFFECTED = 3

Place = tuple[Any, ...]  # the keys that lead to a figure
_Figures = Iterator[tuple[Place, str]]

_WEIGHTED = "intervals and p-values with weights"
_ICC_3K = "ICC(3,k) with gaps"
_ICC_1 = "ICC(1)'s interval and p-value with gaps"
_LIMITS = "limits of agreement with clusters"
_POOLED_WITHIN = "agreement within raters, pooled over groups that share items"
_TOTALS = "figures over variables that include a total"


def pair_name(pair: Json) -> str:
    return " & ".join(pair["raters"])


def redefined_figures(results: Json) -> dict[Place, str]:
    """Returns the place of each such figure, and its kind in words.

    `results` are the recomputed ones, so that a record cannot claim an exemption for itself.
    """
    is_plus_four = results.get("options", {}).get("interval") != "wald"
    return {place: kind for place, kind in _of_result(results) if is_plus_four or kind != _WEIGHTED}


def _of_result(result: Json) -> _Figures:
    coefficients = result.get("coefficients") or {}
    for key in ("coefficients", "pooled"):
        yield from _of_estimates((key,), result.get(key) or {})
    if (result.get("across") or {}).get("totals"):
        yield from (((key,), _TOTALS) for key in ("pooled", "across"))
    if any("within" in group for group in (result.get("groups") or {}).values()):
        yield from [] if result.get("within") else [(("within",), _POOLED_WITHIN)]
    if within := result.get("within"):
        yield from _of_estimates(("within", "coefficients"), within["coefficients"])
        for rater, estimates in within["by_rater"].items():
            yield from _of_estimates(("within", "by_rater", rater), estimates)
    is_weighted = any(map(_is_weighted, coefficients.values()))
    if is_weighted:
        for rater in result.get("by_rater") or ():
            yield ("by_rater", rater, "ci"), _WEIGHTED
    for pair in result.get("pairs") or ():
        if is_weighted:
            yield ("pairs", pair_name(pair), "ci"), _WEIGHTED
        for key in ("limits", "lower_limit_ci", "upper_limit_ci") if pair.get("clusters") else ():
            yield ("pairs", pair_name(pair), key), _LIMITS
    for key in result.keys() & NESTED_RESULTS:
        for name, part in (result[key] or {}).items():
            for place, kind in _of_result(part):
                yield (key, name, *place), kind
                if key == "variables" and place == ("coefficients", "icc3k", "estimate"):
                    yield from _across(result)


def _across(result: Json) -> _Figures:
    if result["primary"]["coefficient"] == "icc3k":
        for key in ("mean", "range"):
            yield ("across", key), _ICC_3K


def _is_weighted(estimate: Json) -> bool:
    return estimate.get("weights", "nominal") not in UNWEIGHTED


def _of_estimates(place: Place, estimates: Json) -> _Figures:
    for name, estimate in estimates.items():
        if "interval" not in estimate:  # a worksheet's has none
            continue
        method = estimate["interval"]["method"]
        if _is_weighted(estimate):
            keys, kind = ["ci", "p_value"], _WEIGHTED
        elif name == "icc3k" and estimate.get("method") == "REML":
            keys, kind = ["estimate", "se", "ci", "p_value"], _ICC_3K
        elif name in ("icc1", "icc1k") and (method is None or FOR_THE_POOL in method):
            keys, kind = ["ci", "p_value"], _ICC_1
        else:
            continue
        yield from (((*place, name, key), kind) for key in keys)
