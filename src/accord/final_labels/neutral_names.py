"""Conflicts and final labels under neutral names. Decisions are matched under the real ones."""

from collections.abc import Mapping
from dataclasses import replace

from accord.common.anonymizing import anonymized_study
from accord.data.receipt import Note
from accord.data.study import Study
from accord.final_labels.conflicts import Decisions, VariableItems
from accord.final_labels.whole_study import items_by_variable
from accord.options.values import Options

_ANONYMIZED = Note(
    "anonymized",
    "Names of items, raters and variables were replaced, and the items' own columns left out. "
    "The rated cells stay as they are, with any name that they hold.",
)
_WITHOUT_NAMES = "Some rows of the decisions were not used. The real names would show which."


def anonymized_if_asked(
    study: Study, options: Options, variables: Mapping[str, VariableItems], decisions: Decisions
) -> tuple[Study, Options, Mapping[str, VariableItems], Decisions]:
    if not options.report.anonymize:
        return study, options, variables, decisions
    neutral_study, neutral_options = anonymized_study(study, options)
    neutral = items_by_variable(neutral_study, neutral_options)
    real_names = dict(zip(neutral, variables, strict=True))
    by_item = {name: decisions.by_item.get(real, {}) for name, real in real_names.items()}
    known = {name: decisions.known.get(real, {}) for name, real in real_names.items()}
    notes = [
        note if note.code in ("no-decisions", "known") else Note(note.code, _WITHOUT_NAMES)
        for note in decisions.notes
    ]
    return (
        neutral_study,
        neutral_options,
        {name: replace(neutral[name], real=variables[real]) for name, real in real_names.items()},
        Decisions(by_item, notes=[*notes, _ANONYMIZED], known=known),
    )
