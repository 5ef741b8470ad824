"""A record's verification, as a report."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from accord.auditing.result import VerificationReport
from accord.data.coefficients import full_title_of
from accord.data.errors import counted
from accord.data.fields import Json
from accord.documents.blocks import (
    Block,
    Bullets,
    Cell,
    Document,
    Facts,
    Figure,
    Section,
    Table,
    Text,
    document,
    interval,
    some,
)

if TYPE_CHECKING:
    from accord.records.record import Record

_KIND_BY_COMMAND = {
    "analyze": "An analysis",
    "worksheet": "A free-marginal worksheet",
    "regions": "An analysis of regions",
}
_MOST_FIGURES_NAMED = 6
_COUNTED = ("variables", "items", "raters", "ratings", "regions")


def describe_verification(result: VerificationReport) -> Document:
    if not result.verified:
        differences = Section("What differs", [Bullets(result.problems, brief=True)])
        return document("The record is NOT verified", [differences])
    which = "other results" if result.not_recomputed else "results"
    lines = [
        "Every seal holds.",
        *(
            "Sealed, but not recomputed, since the definition has changed: "
            f"{kind} ({some(paths, _MOST_FIGURES_NAMED)})."
            for kind, paths in result.not_recomputed.items()
        ),
        f"The {which} were recomputed from the ratings, and agree to {result.tolerance:g}.",
    ]
    if result.sources_checked:
        lines.append(f"Source files given, each with a recorded hash: {result.sources_checked}.")
    lines += [
        f"{name!r} is the file from before correction {number}, so it lacks that correction."
        for name, number in result.sources_before_correction.items()
    ]
    if result.bootstrap_replayed is False:
        lines.append("Bootstrap intervals are sealed, but were not drawn again.")
    lines.append(
        f"It says that accord {result.written_by} wrote it at {result.created}; corrections "
        f"logged: {result.corrections}."
    )
    limit = (
        "A seal shows that nothing was changed by accident or in passing. It does not show who "
        "made the record, or when."
    )
    checks = Section("Checks", [Bullets(lines, brief=True), Text(limit, brief=True, style="aside")])
    return document("The record is verified", [checks])


def describe_record(
    verification: VerificationReport, record: "Record | None" = None, study: str = ""
) -> Document:
    """`record` is given only if it verifies."""
    verdict = describe_verification(verification)
    if record is None:
        return verdict
    content, data = record.content, record.content["results"]["data"]
    sizes = [counted(data[name], name[:-1]) for name in _COUNTED if isinstance(data.get(name), int)]
    facts = {
        "Study": study,
        "Kind": _KIND_BY_COMMAND.get(content["command"], ""),
        "Counts": ", ".join(sizes),
        "Source": some([source["name"] for source in content["sources"]]),
        "Corrections": str(verification.corrections or "none"),
        "Record's seal": record.fingerprint,
    }
    blocks: list[Block] = [
        Facts([(name, text) for name, text in facts.items() if text], brief=True)
    ]
    if why := " ".join(_why_the_report_may_differ(verification, content)):
        blocks.append(_sealed_figures(content["results"]))
        blocks.append(
            Text(f"The report below is computed again from the ratings. {why}", brief=True)
        )
    return replace(verdict, sections=[Section("The record", blocks), *verdict.sections])


def _why_the_report_may_differ(verification: VerificationReport, content: Json) -> Iterator[str]:
    if content["format"] == 1 and content["command"] == "analyze":
        yield (
            "This version of accord may lead with another coefficient, and its ICCs use every "
            "score."
        )
    elif verification.bootstrap_replayed is False:
        yield "Its bootstrap is drawn anew, so its intervals may differ a little."
    if kinds := "; ".join(verification.not_recomputed):
        yield f"These now follow another definition, and differ from those sealed: {kinds}."


def _sealed_figures(results: Json) -> Table:
    figures = results.get("coefficients") or results.get("pooled") or {}
    rows: list[list[Cell]] = [
        [
            full_title_of(name, figure.get("weights") or "nominal"),
            Figure(figure["estimate"]),
            interval(figure.get("ci")),
        ]
        for name, figure in figures.items()
    ]
    return Table("As sealed", ["Coefficient", "Estimate", "Interval"], rows, brief=True)
