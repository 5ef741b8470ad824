"""Checks a record's seals, recomputes its results, and names whatever differs."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from accord.agreement.analysis import Analysis
from accord.agreement.breakdown import Breakdown
from accord.agreement.variables import analysis_of, summary_of_study
from accord.auditing.format_1 import results as format_1
from accord.auditing.result import VerificationReport
from accord.auditing.sources import study_of
from accord.data.errors import AccordError, InputError, listing
from accord.data.messages import option
from accord.data.source import Source
from accord.marks.analysis import RegionAnalysis
from accord.records.record import NESTED_RESULTS, TOLERANCE, Record
from accord.records.stored_regions import restore_regions
from accord.worksheets.worksheet import worksheet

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
_MOST_DIFFERENCES_NAMED = 50


def verify(record: Record, sources: Sequence[Source] = ()) -> VerificationReport:
    problems = [
        f"The seal of '{part}' is broken: it was changed." for part in record.broken_seals()
    ]
    content = record.content
    if not any(map(content.get, ("ratings", "parts", "regions"))) and not sources and not problems:
        names = listing(source["name"] for source in content["sources"])
        raise InputError(
            f"This record refers to its ratings by hash ({names}).",
            f"give the file with {option('source')}.",
        )
    resampled = False
    try:
        resampled = record.options.estimation.bootstrap is not None
        problems += _foreign_sources(record, sources)
        protocol = record.protocol
        if protocol is not None and protocol.state != "frozen":
            problems.append("The seal of the protocol inside the record is broken.")
        differences = _differences(content["results"], _recomputed(record, sources), resampled)
        problems += islice(differences, _MOST_DIFFERENCES_NAMED)
    except (AccordError, LookupError, TypeError, ValueError, AttributeError) as error:
        detail = (
            error.cause if isinstance(error, AccordError) else f"{type(error).__name__}: {error}"
        )
        problems.append(
            f"The results cannot be recomputed from this record ({' '.join(detail.split())[:200]})."
        )
    corrections = content.get("corrections")
    return VerificationReport(
        verified=not problems,
        problems=problems,
        written_by=str(content.get("accord")),
        created=str(content.get("created")),
        corrections=len(corrections) if isinstance(corrections, list) else 0,
        sources_checked=len(sources),
        tolerance=TOLERANCE,
        bootstrap_replayed=False if resampled else None,
    )


def _foreign_sources(record: Record, sources: Sequence[Source]) -> list[str]:
    hashes = [source["sha256"] for source in record.content["sources"]]
    return [
        f"{source.title} is not a source of this record: its hash differs."
        for source in sources
        if source.digest() not in hashes
    ]


def _recomputed(record: Record, sources: Sequence[Source]) -> dict[str, Any]:
    options = record.options.updated(anonymize=False, bootstrap=None, resample="items")
    if "regions" in record.content:
        return (
            RegionAnalysis(restore_regions(record.content["regions"]), options).summary().to_dict()
        )
    study = study_of(record, sources)
    if record.content["command"] == "worksheet":
        if record.protocol is None:
            raise InputError("its protocol is missing")
        return worksheet(study.only_ratings(), record.protocol, options).to_dict()
    terms = record.protocol.sealed_terms() if record.protocol else None
    if record.content["format"] == 1:
        variable = Breakdown(Analysis(study.only_ratings(), options, terms))
        return format_1.results_of(variable, record.content["results"])
    return summary_of_study(analysis_of(study, options, terms), whole=True).to_dict()


def _differences(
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
                yield from _differences(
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
        yield from _differences(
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
