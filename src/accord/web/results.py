"""Runs a task, and gives its result for the page or as a download."""

from collections.abc import Mapping
from dataclasses import replace

import accord
from accord.agreement.result import Result
from accord.common.report import Shown
from accord.data.errors import InputError
from accord.data.fields import Json
from accord.documents.saving import SUFFIXES
from accord.final_labels.reconcile_call import ReconcileResult
from accord.final_labels.report import describe_conflicts
from accord.options.keywords import TAKES
from accord.web import downloads
from accord.web.arguments import Arguments
from accord.web.conflicts import conflicts_for_the_page, with_decisions
from accord.web.protocols import protocol_file
from accord.web.wording import report_html
from accord.worksheets.result import StoppedWorksheetReport

_FULL_REPORTS = downloads.REPORTS | downloads.WORKBOOK | downloads.FIGURES
_DOWNLOADS = {
    "analyze": _FULL_REPORTS | downloads.ITEMS | downloads.RECORD,
    "regions": _FULL_REPORTS | downloads.RECORD,
    "worksheet": downloads.RECORD | _FULL_REPORTS,
    "reconcile": downloads.CONFLICTS,
    "consensus": downloads.LABELS | downloads.REPORTS | downloads.FIGURES,
}


def _computed(arguments: Arguments) -> tuple[Shown, list[str]]:
    """The result, and any notices that belong to the page alone."""
    arguments.require_fields()
    arguments.require_orders()
    command = arguments.task.command
    keywords = dict(arguments.keywords)
    if command == "plan":
        if "ratings_per_item" in keywords:
            keywords["raters"] = keywords.pop("ratings_per_item")
        return accord.plan(pilot=arguments.ratings if arguments.task.data else None, **keywords), []
    if command == "compare":
        return accord.compare(*arguments.ratings, **keywords), []
    if command == "amend":
        raise InputError("A correction starts from its record.")
    notices: list[str] = []
    if "decisions" in arguments.task.fields:
        keywords, notices = with_decisions(arguments)
    if command == "worksheet":
        if (protocol := protocol_file(arguments.submission)) is None:
            raise InputError("Freeze a protocol, or load a frozen one, before entering counts.")
        keywords["protocol"] = protocol
    if arguments.entries.download == "record" and "record" in _DOWNLOADS.get(command, ()):
        keywords["record"] = True
    return getattr(accord, command)(arguments.ratings, **keywords), notices


def _downloads_of(result: Shown, arguments: Arguments) -> Mapping[str, downloads.Download]:
    if isinstance(result, StoppedWorksheetReport):
        return {}
    offered = _DOWNLOADS.get(arguments.task.command, _FULL_REPORTS)
    if not (isinstance(result, Result) and result.variables):
        return offered
    if arguments.options.report.anonymize:  # a codebook must have the variables' real names
        return offered | downloads.VARIABLES
    return offered | downloads.VARIABLES | downloads.CODEBOOK


def _study_name(arguments: Arguments) -> str:
    """Return the name for downloads. Only a typed one is always used: others may be a person's."""
    name = arguments.entries.name.strip()
    files = arguments.submission.files.get("ratings", [])
    if arguments.options.report.anonymize:
        return "" if arguments.task.command == "worksheet" else name
    return name or (files[0].name if files else "")


def calculate(arguments: Arguments) -> Json:
    result, notices = _computed(arguments)
    answer: Json = {
        "notices": notices,
        "downloads": downloads.listed(
            _downloads_of(result, arguments), _study_name(arguments), arguments.task.subject
        ),
    }
    if isinstance(result, ReconcileResult):
        overview = describe_conflicts(replace(result.summary, conflicts=[]))
        return answer | {"html": report_html(overview), "conflicts": conflicts_for_the_page(result)}
    return answer | {"html": report_html(result.document(), arguments.task.command)}


def download(arguments: Arguments) -> bytes:
    kind = arguments.entries.download
    if kind == "codebook":
        keywords = {
            name: value for name, value in arguments.keywords.items() if name in TAKES["codebook"]
        }
        # Left undeclared, the draft says that their order is the alphabet's.
        unordered = tuple(f"{name}.categories=" for name in arguments.entries.unordered)
        keywords["define"] = [
            rule for rule in arguments.options.scale.define if not rule.startswith(unordered)
        ]
        return accord.codebook(arguments.ratings, **keywords).render(".xlsx")
    result, _ = _computed(arguments)
    if kind in SUFFIXES:
        return result.render(kind)
    if kind != "record" or result.record is None:
        raise InputError("This result has no such download.")
    return result.record
