"""The answers of one export or several, as one long table."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import polars as pl

from accord.data.errors import AmbiguityError, Offer, counted
from accord.data.reading import FILE_NAME, Role
from accord.data.receipt import Note
from accord.data.scale import find, fold
from accord.data.text import split_list
from accord.options.declarations import ReadOptions
from accord.reading.formats import format_2
from accord.reading.formats.exports import label_studio, mturk, qualtrics
from accord.reading.formats.exports.answers import (
    AS_LISTED,
    BLANK,
    SPANS_OR_RANKINGS,
    SUGGESTIONS,
    UNTICKED,
    Export,
)
from accord.reading.formats.exports.questions import chosen_variables
from accord.reading.formats.frames import table_of_columns
from accord.reading.formats.table import EMPTY_SET, SET_MARK, Table, cell_text

_SKIPPED_SHARE = 0.1  # more blank answers than this were hardly all skipped by mistake
_PREDICTIONS_COUNTED = Note(
    "suggestions",
    "The model's predictions count as a rater. People who saw them were not independent of it.",
    method=SUGGESTIONS.method,
)


def as_table(
    exports: Sequence[Export],
    options: ReadOptions,
    are_sets: bool,
    keeps_context: bool,
    is_named: Callable[[str], bool],
) -> Table:
    """The columns that have roles by default, then each of the export's fields that `is_named`.

    Each of several questions is a variable; in a survey, each rates one item.
    """
    tool = exports[0].receipt.format
    for export in exports:
        _take_what_is_asked_for(export, options)
    is_survey = bool(exports[0].columns)
    nameable = (*dict.fromkeys(name for export in exports for name in export.fields), FILE_NAME)
    if format_2.in_force():
        options, named = _as_in_format_2(exports, options), []
    else:
        asked = split_list(options.question or options.label or "") + (options.variables or ())
        named = [name for name in filter(is_named, nameable) if fold(name) not in map(fold, asked)]
        if exports[1:] and FILE_NAME not in named:  # it may turn out to be the rater
            named.append(FILE_NAME)
        if len(exports) > 1 and tool.startswith("Label Studio") and options.item is None:
            label_studio.join_projects(exports)
    answers = pl.concat(_with_fields(export, named, options, len(exports)) for export in exports)
    variables = chosen_variables(exports, answers, options, named)
    multiple = {name for export in exports for name in export.multiple}
    dropped = sum((export.dropped for export in exports), Counter[str]())
    parts = []
    for name, chosen in variables.items():
        is_chosen = answers["item"].is_in(chosen) if is_survey else answers["question"] == name
        part = answers if is_chosen.all() else answers.filter(is_chosen)
        parts.append(_valid_answers(part, options, are_sets or name in multiple, dropped, tool))
    sources = tuple(name for export in exports for name in export.receipt.sources)
    receipt = replace(exports[0].receipt, sources=sources, question=", ".join(variables))
    receipt = receipt.noting(*(note for export in exports for note in export.notes))
    for kind, count in dropped.items():
        receipt = receipt.dropping(kind, count)
    headings = ["item", "rater", *(["answer", "question"] if len(variables) > 1 else variables)]
    roles: list[Role] = ["item", "rater", "ratings", "variable"]
    kept = pl.concat(parts)
    columns = kept["item", "rater", "label", "question"].get_columns()[: len(headings)]
    columns += [kept[f"field {name}"] for name in named]
    # A name means the export's own field, where it has one.
    headings = [name if find(name, named) is None else f"{name} (default)" for name in headings]
    return replace(
        table_of_columns([*headings, *named], columns, receipt),
        files=tuple(export.file for export in exports),
        roles=dict(enumerate(roles[: len(headings)])),
        about_items=partial(_about_items, exports) if keeps_context else None,
        place=lambda position: f"answer {position + 1}",
        other_columns=nameable,
        scales={name: kind for export in exports for name, kind in export.scales.items()},
    )


def _take_what_is_asked_for(export: Export, options: ReadOptions) -> None:
    label_studio.add_on_request(export, options)
    if options.predictions:
        export.notes.pop(SUGGESTIONS, None)
        export.note(_PREDICTIONS_COUNTED)
    if options.pair:
        export.notes.pop(label_studio.PAIRWISE, None)
    if options.ranking:  # then an export's other questions are left out
        label, void = pl.col("label"), pl.col("void")
        has_ranks = (void == SPANS_OR_RANKINGS) & label.str.contains('"value"', literal=True)
        is_ranking = has_ranks | (label.str.count_matches(SET_MARK) > 1)
        answers = export.answers.with_columns(
            void=pl.when(has_ranks).then(pl.lit("")).otherwise(void)
        )
        export.minor |= set(answers.filter(~is_ranking.any().over("question"))["question"])
        export.answers = answers


def _as_in_format_2(exports: Sequence[Export], options: ReadOptions) -> ReadOptions:
    """Return the options as format 2 took them: two changed the first columns, some nothing."""
    for export in exports:
        if options.item and export.receipt.format == "Mechanical Turk":
            item = _as_item(export, mturk.as_exported(options.item), [])
            export.answers = export.answers.with_columns(item=item)
        if options.rater == FILE_NAME:
            export.answers = export.answers.with_columns(rater=pl.lit(None, pl.String))
    asked = options.question or options.label
    variables = None if asked or exports[0].columns else options.variables
    return replace(options, question=asked, label=None, variables=variables)


def _with_fields(
    export: Export, named: Sequence[str], options: ReadOptions, file_count: int
) -> pl.DataFrame:
    file, answers = PurePath(next(iter(export.receipt.sources), "rater")).stem, export.answers
    ids = [fold(name) for name in (options.item or "", *split_list(options.item or ""))]
    fields = {}
    for name in named:
        if name not in export.fields:
            cells = pl.lit(file if name == FILE_NAME else "")
        elif fold(name) not in ids:
            cells = pl.lit(export.fields[name](answers))
        else:
            cells = pl.lit(_as_item(export, name, ids))
            cells = cells.str.replace(label_studio.UPLOAD_PREFIX, "") if file_count > 1 else cells
        fields[f"field {name}"] = cells
    rater = pl.col("rater").replace(export.rater_names) if export.rater_names else pl.col("rater")
    return answers.with_columns(rater.fill_null(file), **fields)


def _as_item(export: Export, name: str, ids: Sequence[str]) -> pl.Series:
    """Return a field as item ids. One of a whole HIT needs each packed item's number too."""
    cells = export.fields[name](export.answers)
    if export.packed is None or any(fold(field) in ids for field in export.packed):
        return cells.fill_null(export.answers["item"])
    return cells + mturk.slot_of(export.answers)


def _about_items(exports: Sequence[Export]) -> dict[str, Mapping[str, Any]]:
    about: dict[str, Mapping[str, Any]] = {}
    for export in exports:
        items = export.answers.unique("item", keep="last")
        shown = {name: export.fields[name](items) for name in export.shown if name in export.fields}
        about |= zip(items["item"], pl.DataFrame(shown).iter_rows(named=True), strict=False)
    return about


def _valid_answers(
    answers: pl.DataFrame, options: ReadOptions, are_sets: bool, dropped: Counter[str], tool: str
) -> pl.DataFrame:
    """Return one variable's answers that count. The others are added to `dropped`."""
    chose_nothing = answers["label"].is_null()
    answers = answers.with_columns(pl.col("label").fill_null(SET_MARK))
    labels = answers["label"].unique()
    if tool == "Qualtrics" and not (are_sets or options.decimal or format_2.in_force()):
        qualtrics.ask_about_commas(labels)
    lists = [label for label in labels if label.endswith(SET_MARK)]
    are_sets = are_sets or any(label.count(SET_MARK) > 1 for label in lists)
    answers = _with_unticked(answers, chose_nothing, options.unticked, are_sets)
    if (is_void := answers["void"] != "").any():
        reasons = answers.filter(is_void).group_by("void", maintain_order=True).len()
        dropped.update(dict(reasons.iter_rows()))
        answers = answers.filter(~is_void)
    if lists and not are_sets:  # each holds one choice
        return answers.with_columns(pl.col("label").str.strip_suffix(SET_MARK))
    may_be_rankings = tool == "Argilla" or options.ranking
    if lists and not may_be_rankings:
        in_order = {label: cell_text(sorted(label.split(SET_MARK)[:-1])) for label in lists}
        return answers.with_columns(pl.col("label").replace(in_order))
    return answers


def _with_unticked(
    answers: pl.DataFrame, chose_nothing: pl.Series, meaning: str | None, are_sets: bool
) -> pl.DataFrame:
    """Settle what ticking nothing means. With one box, or several to tick, it is an answer."""
    void, label = answers["void"], answers["label"]
    is_blank, is_valid = void == BLANK, void == ""
    is_unticked = (void == UNTICKED) | (is_valid & chose_nothing)
    if are_sets or meaning == "answer" or is_blank.sum() > _SKIPPED_SHARE * answers.height:
        is_unticked |= is_blank
    if not (count := int(is_unticked.sum())) or meaning == AS_LISTED:
        return answers
    if meaning is None and not are_sets and label.filter(is_valid & ~is_unticked).n_unique() > 1:
        as_gap = f"It means not rated, which leaves out those {count:,}."
        raise AmbiguityError(
            f"In {counted(count, 'answer')} nothing was chosen, and the export does not say "
            "whether a choice was required.",
            [
                Offer("It means that none of the choices applies.", {"unticked": "answer"}),
                Offer(as_gap, {"unticked": "gap"}),
            ],
            question="What does choosing nothing mean?",
        )
    return answers.with_columns(
        label.set(is_unticked, SET_MARK if are_sets else EMPTY_SET),
        void.set(is_unticked, UNTICKED if meaning == "gap" else ""),
    )
