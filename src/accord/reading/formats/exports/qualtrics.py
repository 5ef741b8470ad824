"""Qualtrics: a response per row, and an item per column of a matrix or a loop."""

import json
import re

import numpy as np
import polars as pl

from accord.data.errors import AmbiguityError, InputError, Offer, quote
from accord.data.scale import bare
from accord.reading.formats import format_2
from accord.reading.formats.exports.answers import (
    UNTICKED,
    Export,
    SurveyColumn,
    fields_of_columns,
    frame_of,
)
from accord.reading.formats.table import SET_MARK, Table

_METADATA = {
    *("startdate", "enddate", "status", "ipaddress", "progress", "durationinseconds"),
    *("finished", "recordeddate", "responseid", "responseset", "externalreference"),
    *("name", "emailaddress", "externaldatareference", "distributionchannel", "userlanguage"),
    "responsetype",
}
_NOT_AN_ANSWER = re.compile(
    r"^((?i:recipient|location.?(lat|long|acc))|Q_[A-Z])|_(DO|TEXT)(_|$)|"
    r"(?i:_(first.click|last.click|page.submit|click.count)$)"
)
_BUILT_IN = {"_recordId": "responseid", "status": "status", "finished": "finished"}
# Status is a sum of flags; 4 (imported) and 16 (offline) mark real responses.
_VOID_STATUS = {"preview": 1, "test": 2, "spam": 8}
_FEWEST_SCORES = 3  # fewer columns of typed numbers are more likely an age or a code


def is_survey(table: Table) -> bool:
    headings = set(map(bare, table.headings))
    built_in = headings & {"startdate", "enddate", "finished", "status"}
    return "responseid" in headings and len(built_in) > 1


def _question_of(column: str) -> str:
    """Return Q1 for Q1_3, a row of its matrix, and for 3_Q1, a turn of its loop."""
    return re.sub(r"^\d+_" if re.match(r"\d+_", column) else r"_\d+$", "", column)


def _why_not_counted(status: str, ending: str, export: Export) -> str:
    status, ending = status.strip().lower(), ending.strip().lower()
    if ending not in ("true", "1", "false", "0"):
        raise InputError(
            f"This Qualtrics export says Finished = {quote(ending)}, so accord cannot tell "
            "real responses from previews and unfinished ones.",
            "export it with numeric values, or in English.",
        )
    flags = int(status) if status.isdecimal() else 0
    for kind, bit in _VOID_STATUS.items():
        if kind in status or flags & bit:
            return f"{kind} responses"
    return "" if ending in ("true", "1") or export.keep_unfinished else "unfinished responses"


def _responses(rows: pl.DataFrame, built_in: dict[str, int], export: Export) -> pl.DataFrame:
    """Return the responses that count, with their id as `rater`."""
    rater = rows.to_series(built_in["responseid"]).str.strip_chars()
    is_heading = rater.str.contains("(?i)^(response *id)?$")
    status, ending = (
        pl.nth(built_in[name]) if name in built_in else pl.lit(absent)
        for name, absent in (("status", ""), ("finished", "true"))
    )
    rows = rows.with_columns(rater=rater, status=status, ending=ending)
    rows = rows.filter(~is_heading) if is_heading.any() else rows
    states = rows.group_by("status", "ending", maintain_order=True).len()
    for status_text, ending_text, count in states.iter_rows():
        if reason := _why_not_counted(status_text, ending_text, export):
            export.dropped[reason] += count
            rows = rows.remove(status=status_text, ending=ending_text)
    return rows


def _parts(table: Table, export: Export) -> tuple[list[str], list[dict[str, str]], pl.DataFrame]:
    """Each column's question text and import id, if given, and the responses that count."""
    names, rows = table.headings, table.texts()
    numbers = [str(n) for n, kind in table.types.items() if kind in (pl.Float64, float)]
    if numbers and not format_2.in_force():
        rows = rows.with_columns(pl.col(numbers).str.strip_suffix(".0"))  # as SPSS stores codes
    export.fields = fields_of_columns(table.distinct_names(), rows)
    top = rows.head(2).rows()
    rows = rows.with_columns(row=pl.int_range(pl.len(), dtype=pl.UInt32))
    texts, ids = table.subheadings, list[dict[str, str]]()
    for place, row in enumerate(top):
        if row[0].startswith("{"):  # the question texts above it may be in any language
            ids = [json.loads(cell.replace("'", '"')) if cell[:1] == "{" else {} for cell in row]
            texts, rows = top[0] if place else texts, rows[place + 1 :]
            export.header_rows = place + 1
    # Embedded data may be named like a built-in column, and then has the later place.
    built_in = {bare(name): place for place, name in reversed(list(enumerate(names)))}
    if "responsetype" in built_in:  # the row of question texts calls the status so
        built_in.setdefault("status", built_in["responsetype"])
    imported = [column_id.get("ImportId", "") for column_id in ids]
    built_in |= {name: imported.index(key) for key, name in _BUILT_IN.items() if key in imported}
    if not ids and top and bare(top[0][built_in["responseid"]]) == "responseid":
        texts, export.header_rows = top[0], 1
    texts = [" ".join(text.split()) for text in texts] + [""] * len(names)
    return texts, ids, _responses(rows, built_in, export)


def counting_rows(table: Table, export: Export) -> pl.DataFrame:
    return _parts(table, export)[2]


def _typed_asides(typed: list[int], rows: pl.DataFrame) -> list[int]:
    """Return those of the columns that people typed into which hold no scores."""
    scores = []
    for place in typed:
        cells = rows.to_series(place).str.strip_chars()
        if 2 * cells.str.contains(r"^-?\d+([.,]\d+)?$").sum() > (cells != "").sum():
            scores.append(place)
    return typed if len(scores) < _FEWEST_SCORES else sorted({*typed} - {*scores})


def ask_about_commas(labels: pl.Series) -> None:
    """Ask what a comma means, since Qualtrics joins the choices of an unsplit answer by commas."""
    parts = [re.split(r",(?! )", label) for label in labels.unique().sort()]
    firsts = {choices[0] for choices in parts}
    if joined := [",".join(choices) for choices in parts if firsts.intersection(choices[1:])]:
        raise AmbiguityError(
            f"Answers such as {quote(joined[0])} hold a comma.",
            [
                Offer("It separates the choices that were ticked.", {"multi_label": ","}),
                Offer("It is a decimal mark, or a part of one label.", {"decimal": ","}),
            ],
            question="What does the comma mean?",
        )


def answers(table: Table, export: Export) -> pl.DataFrame:
    """Return an answer for each response and column. Headings may repeat, so places count."""
    texts, ids, rows = _parts(table, export)
    headings, imported = table.headings, [column_id.get("ImportId", "") for column_id in ids]
    names = headings if format_2.in_force() else table.distinct_names()
    typed = [place for place, import_id in enumerate(imported) if import_id.endswith("_TEXT")]
    typed = [] if format_2.in_force() else typed
    for place in typed:
        imported[place] = imported[place].removesuffix("_TEXT")
    places = [
        place
        for place, name in enumerate(headings)
        if name and bare(name) not in _METADATA and not _NOT_AN_ANSWER.search(name)
        if not ids or ("QID" in imported[place] and not _NOT_AN_ANSWER.search(imported[place]))
    ]
    if not places or rows.is_empty():
        return frame_of([])
    questions = {place: _question_of(headings[place]) for place in places}
    is_shared = len({headings[place] for place in places}) < len(places)
    for place, question in questions.items():
        origin = re.findall(r"QID\d*", imported[place])[0] if ids and is_shared else question
        export.columns.append(SurveyColumn(names[place], question, texts[place], origin))
    asides = _typed_asides([place for place in typed if place in questions], rows)
    export.aside = {questions[place] for place in asides}
    export.aside -= {questions[place] for place in questions.keys() - asides}
    # Response after response, each with all its columns.
    response, column = np.divmod(np.arange(rows.height * len(places)), len(places))
    cells = pl.concat(map(rows.to_series, places), rechunk=True)
    label = cells.gather(column * rows.height + response).str.strip_chars()
    is_blank = (label == "") | (label == "-99")
    void = pl.Series(["", "questions left unanswered"]).gather(is_blank.cast(pl.UInt32))
    boxes = pl.Series([bool(ids) and "choiceId" in ids[place] for place in places])
    if boxes.any():  # each box of a multiple choice has a column of its own
        is_box = boxes.gather(column)
        is_unticked = is_box & (is_blank | (label == "0"))
        label = label.set(is_box, "ticked" + SET_MARK).set(is_unticked, SET_MARK)
        void = void.set(is_unticked, UNTICKED)
    return pl.DataFrame(
        {
            "item": pl.Series([names[place] for place in places]).gather(column),
            "rater": rows["rater"].gather(response),
            "question": pl.Series(list(questions.values())).gather(column),
            "label": label,
            "void": void,
            "row": rows["row"].gather(response),
        }
    )
