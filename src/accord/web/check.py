"""How the data would be read for the task, and what is still in doubt."""

from collections.abc import Sized
from contextlib import suppress

from accord.common.inputs import load_study
from accord.comparison.call import is_record
from accord.data.errors import AccordError, counted
from accord.data.fields import Json
from accord.data.messages import Message
from accord.data.receipt import Receipt
from accord.data.source import Source
from accord.data.study import Study
from accord.documents.blocks import printable
from accord.judging.call import with_models
from accord.marks.formats import boris
from accord.marks.load import open_marks, read_regions
from accord.options.request import request_of
from accord.options.values import Options
from accord.reading.formats.table import Table
from accord.reading.guess.decide import plain_guess
from accord.reading.load import sample_of
from accord.reading.steps import applied
from accord.web import preview
from accord.web.arguments import Arguments
from accord.web.problems import problem_of
from accord.web.protocols import protocol_file, protocol_of
from accord.web.scales import MOST_VARIABLES, scales_of
from accord.web.wording import FIELD_NAMES

_MOST_RATERS = 100
_SHOWN_WITH_THE_SCALE = ("possible-typo",)


def check(given: Arguments) -> Json:
    """Whatever could be read stands beside the problem, since it is what the user must change."""
    found: Json = {"notes": []}
    try:
        if given.entries.grids:
            _check_grid(given, found)
        elif given.task.data == "regions":
            _check_regions(given, found)
        else:
            _check_ratings(given, found)
    except AccordError as error:
        found["problem"] = problem_of(error, protocol_file(given.sent) is not None)
    return found


def _has_scales(given: Arguments) -> bool:
    return "weights" in given.task.fields and protocol_file(given.sent) is None


def _check_grid(given: Arguments, found: Json) -> None:
    """Typed counts cannot be misread, and the grid checks its own rows."""
    if _has_scales(given):
        says = "If the categories are ordered, the grid's columns must run from lowest to highest."
        found["scales"] = [{"variable": "", "title": "", "weights": "", "says": says}]


def _notes(receipt: Receipt) -> list[str]:
    dropped = [f"Not counted: {kind} ({count:,})." for kind, count in receipt.dropped]
    return dropped + [
        printable(f"{note.message} {Message(note.advice or '').worded(FIELD_NAMES)}".strip())
        for note in receipt.notes
        if note.code not in _SHOWN_WITH_THE_SCALE
    ]


def _check_regions(given: Arguments, found: Json) -> None:
    options, sources = given.options, given.ratings
    opened = open_marks(sources, options)
    table, *_ = opened.values()
    if isinstance(table, Table) and not boris.is_export(table.headings):
        found["preview"] = preview.preview_of_marks(table, options, len(sources) > 1)
    regions = read_regions(sources, options, given.task.command == "ioa", opened)
    found.setdefault("preview", preview.preview_of_export(regions))
    sizes: dict[str, Sized] = {
        "item": regions.items,
        "rater": regions.raters,
        "label": regions.labels,
        "mark": regions,
    }
    counts = ", ".join(counted(len(own), noun) for noun, own in sizes.items())
    found |= {"summary": f"{regions.receipt.format}: {counts}.", "notes": _notes(regions.receipt)}


def _check_ratings(given: Arguments, found: Json) -> None:
    options, sources, command = given.options, given.ratings, given.task.command
    if command == "compare":
        if not (sources := [source for source in sources if not is_record(source)][:1]):
            found["summary"] = "Each round is a record, which brings its own choices."
            return
        if given.ratings[1:]:
            found["notes"].append(f"This is {sources[0].title}. Your choices apply to every round.")
            options = options.updated(drop_rater=())  # who need not be in this round
    if (protocol := protocol_of(given.sent)) is not None:
        options = protocol.govern(options)
    sample, _ = sample_of(sources, request_of(options, command), {})
    plan = None
    try:
        plan = (study := _read(given, sources, options)).plan
    except AccordError:
        with suppress(AccordError):  # a doubt about a label leaves the columns' roles clear
            plan = plain_guess(sample)[0].reading
        found["raters"] = sample.table.distinct_names()[:_MOST_RATERS]
        raise
    finally:
        has_more_steps = plan is not None and plan.steps != sample.request.steps
        table = applied(sample.opened, plan.steps) if plan and has_more_steps else sample.table
        found["preview"] = preview.preview_of_ratings(table, plan, options, given.task.fields)
    left_out = [column.heading for column in study.plan.columns if column.holds_labels]
    found["raters"] = [*study.raters, *left_out * (study.plan.layout == "wide")][:_MOST_RATERS]
    found["summary"] = _summary(study)
    found["notes"] += _notes(study.receipt())
    found["notes"] += [
        printable(f"{name} cannot be analysed: {error.cause.worded(FIELD_NAMES)}")
        for name, error in study.refused.items()
    ]
    if _has_scales(given):
        found["variables"] = study.variables
        found["scales"] = scales_of(study, given)
        if len(study.variables) > MOST_VARIABLES:
            found["notes"].append(
                f"The first {MOST_VARIABLES} variables are shown. A codebook sets every scale."
            )


def _read(given: Arguments, sources: list[Source], options: Options) -> Study:
    models = given.keywords.get("model", [])
    return load_study(given.task.command, sources, with_models(options, models), None, models)


def _summary(study: Study) -> str:
    every, receipt = [part.ratings for part in study.parts], study.parts[0].ratings.receipt
    sizes = {
        "variable": len(study.variables) if study.has_several_variables else 0,
        "occasion": len(study.occasions),
        "item": max(ratings.item_count for ratings in every),
        "rater": len(study.raters),
        "rating": sum(ratings.rating_count for ratings in every),
    }
    counts = ", ".join(counted(size, noun) for noun, size in sizes.items() if size)
    sheet = f", sheet {receipt.sheet!r}" if receipt.sheet else ""
    return printable(f"{counts}. Read as {receipt.format}{sheet}, {receipt.layout} layout.")
