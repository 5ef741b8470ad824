"""Where a record's stored results differ from those recomputed from its ratings."""

from collections.abc import Iterator
from typing import Any

from accord.records.record import NESTED_RESULTS, TOLERANCE

# The figures that a definition fixes. Wording and screening rules may change between versions,
# so the seals alone guard those.
_RECOMPUTED = (
    *("data", "matching", "disagreement", "agreement", "coefficients", "pairs", "by_category"),
    *("by_label", "by_rater", "reference", "groups", "units", "arithmetic", "sensitivity"),
    *("two_categories", "pooled", "across", "within", "variables", "occasions", "labels"),
    "measurement",
)
_NOT_RECOMPUTED = {
    "reason",
    "advice",
    "interval",
    "layout",
    "stands_apart",
    "leans_clearly",
    "leans_to",
    "own_share",
    "others_share",
    "weakest",
    "why",
    "offset_stands_out",
    "widest",
    "growth",
}
_RESAMPLED = {"se", "ci", "p_value"}
_KEYED_BY_NAMES = (
    "by_category",
    "by_label",
    "by_rater",
    "reference",
    "groups",
    "category_totals",
    "sensitivity",
    "precision",
)


def differences(
    stored: dict[str, Any], fresh: dict[str, Any], resampled: bool, path: str = ""
) -> Iterator[str]:
    if "stop" in fresh:
        for condition in fresh["stop"]["conditions"]:
            yield f"The worksheet now stops: {condition['message']}"
        return
    for part in _RECOMPUTED:
        if part not in stored:
            continue
        old, new = stored[part], fresh.get(part)
        if part in NESTED_RESULTS:
            for name in old:
                yield from differences(
                    old[name], (new or {}).get(name, {}), resampled, f"{path}{part}.{name}."
                )
            continue
        if part == "pairs":
            old, new = _by_raters(old), _by_raters(new)
            if stored["pairs_total"] > len(old):  # ties decide which of the weakest are listed
                old = {name: pair for name, pair in old.items() if name in new}
        skipped = _NOT_RECOMPUTED | (_RESAMPLED if resampled else set())
        yield from _compare(old, new, path + part, skipped, part in _KEYED_BY_NAMES)
    if stored.get("positions"):
        yield from differences(
            stored["positions"], fresh.get("positions") or {}, resampled, "positions."
        )


def _by_raters(pairs: list[dict[str, Any]] | None) -> dict[str, Any]:
    return {" & ".join(pair["raters"]): pair for pair in pairs or ()}


def _compare(old: Any, new: Any, path: str, skipped: set[str], by_name: bool) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key in skipped and not by_name:  # a rater or a label may have such a name
                continue
            yield from _compare(
                old[key],
                new.get(key),
                f"{path}.{key}",
                skipped,
                not by_name and key in _KEYED_BY_NAMES,
            )
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from _compare(*pair, f"{path}.{place}", skipped, False)
    elif old != new:
        are_numbers = isinstance(old, (int, float)) and isinstance(new, (int, float))
        if not (are_numbers and abs(old - new) <= TOLERANCE * max(1, abs(new))):
            yield f"{path} is {old!r:.60} in the record, but recomputes to {new!r:.60}."
