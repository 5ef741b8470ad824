"""A record's verification, as a report."""

from accord.present.blocks import Bullets, Document, Section, Text, document
from accord.results.verification import Verification


def describe_verification(result: Verification) -> Document:
    if not result.verified:
        differences = Section("What differs", [Bullets(result.problems, brief=True)])
        return document("The record is NOT verified", [differences])
    lines = [
        "Every seal holds.",
        f"The results were recomputed from the ratings, and agree to {result.tolerance:g}.",
    ]
    if result.sources_checked:
        lines.append(f"Source files given, each with a recorded hash: {result.sources_checked}.")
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
