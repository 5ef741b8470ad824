"""Labels that are certain. They are read as a reference is, and then stand as decisions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from accord.common.inputs import load_study, parse_for
from accord.data.errors import InputError, OptionError, counted, listing, quote
from accord.data.messages import option
from accord.data.receipt import Note
from accord.data.study import Part, Study
from accord.final_labels.conflicts import Decisions, VariableItems
from accord.final_labels.whole_study import items_by_variable, with_occasions_as_variables

Known = dict[str, dict[int, str]]  # by variable, and by the item's place


def study_with_known(
    data: object, known: object, keywords: Mapping[str, Any]
) -> tuple[Study, Known]:
    """Returns the study, with only the user's own reference, and the known labels."""

    def read(reference: object) -> tuple[Study, dict[str, VariableItems]]:
        options, extra = parse_for("consensus", {**keywords, "reference": reference}, data)
        study = with_occasions_as_variables(load_study("consensus", data, options, extra))
        return study, items_by_variable(study, options)

    study, variables = read(known)
    labels = {name: _labels_of(variable) for name, variable in variables.items()}
    if keywords.get("reference") is None:
        return replace(study, parts=tuple(map(_without_reference, study.parts))), labels
    scored, others = read(keywords["reference"])
    if scored.raters != study.raters or any(others[n].ids != v.ids for n, v in variables.items()):
        raise OptionError(
            f"{option('known')} and {option('reference')} cannot both be taken from the ratings' "
            "own table.",
            "give one of them as a file.",
        )
    return scored, labels


def _without_reference(part: Part) -> Part:
    items = replace(part.ratings.items, reference=None)
    return part._replace(ratings=replace(part.ratings, items=items))


def _labels_of(variable: VariableItems) -> dict[int, str]:
    items, scale = variable.ratings.items, variable.ratings.scale
    if items.reference is None:
        return {}
    codes = items.reference.codes[items.position]
    labels = {int(n): items.reference.names[codes[n]] for n in np.flatnonzero(codes >= 0)}
    are_open = scale.sets is not None or scale.values is not None or scale.of_pairs
    if unknown := set() if are_open else set(labels.values()).difference(scale.categories):
        raise InputError(
            f"No rater gave the known label {quote(min(unknown))}.",
            f"spell it as one of {listing(scale.categories)}, or declare it with "
            f"{option('categories')}.",
        )
    return labels


def with_known(
    decisions: Decisions, known: Known, variables: Mapping[str, VariableItems]
) -> Decisions:
    by_item = {
        name: {**known.get(name, {}), **decisions.by_item.get(name, {})} for name in variables
    }
    for name, labels in known.items():
        for place, label in labels.items():
            if (decision := by_item[name][place]) != label:
                raise InputError(
                    f"Item {quote(variables[name].ids[place])} is known to be {quote(label)}, but "
                    f"was decided as {quote(decision)}."
                )
    message = f"{counted(sum(map(len, known.values())), 'rated item')} took a known label."
    notes = [*decisions.notes, Note("known", message)]
    return decisions._replace(by_item=by_item, notes=notes, known=known)
