"""Each variable's scale as it was read, for the page to show and change."""

from collections import Counter
from collections.abc import Sequence

from accord.common.preparing import merged
from accord.common.splitting import variables_of
from accord.data.codebook import entry_for
from accord.data.fields import Json
from accord.data.ratings import Ratings
from accord.data.scores import numbers_of
from accord.data.study import Study
from accord.documents.blocks import printable
from accord.reading.assemble.gaps import respelling
from accord.reading.assemble.labels import typos_among
from accord.web.arguments import Arguments
from accord.web.problems import answer_of, cell_of

MOST_VARIABLES = 60
_MOST_CATEGORIES = 100


def scales_of(study: Study, arguments: Arguments) -> list[Json]:
    scales = []
    for name, alone in list(variables_of(study, arguments.options).items())[:MOST_VARIABLES]:
        occasions = [merged(part.ratings, alone.options.scale.merge) for part in alone.study.parts]
        variable = name if study.has_several_variables else _defined_as(study, arguments)
        scales.append(
            {"variable": variable, "title": printable(name)}
            | _scale(occasions, variable, arguments)
        )
    return scales


def _defined_as(study: Study, arguments: Arguments) -> str:
    """Return the name of a study's only variable, if others could come to stand beside it."""
    reading = study.plan
    asked = arguments.options.reading.variables or ()
    names = [*study.variables, *(name for name in asked if not set(name) & set("*?"))]
    if reading.layout == "long" and reading.place("variable") is None:
        names += [reading.columns[place].heading for place in reading.places("ratings")]
    for name in names:
        if entry := entry_for(name, arguments.options.scale.entries):
            return entry.variable
    has_others = asked or reading.places("left out")
    return names[0] if names and has_others else ""


def _scale(occasions: Sequence[Ratings], variable: str, arguments: Arguments) -> Json:
    scale = occasions[0].scale
    as_read, general = occasions[0].receipt.variable, arguments.options.scale
    has_own_kind = as_read.scale not in (None, general.scale)
    weights = as_read.weights or (None if has_own_kind else general.weights)
    shown: Json = {
        "kind": as_read.scale or "",
        "weights": weights if isinstance(weights, str) else "",
    }
    if scale.measured:
        scores = [numbers_of(ratings.scale) for ratings in occasions]
        low = min(numbers.min() for numbers in scores)
        high = max(numbers.max() for numbers in scores)
        return shown | {"says": f"Measurements from {low:g} to {high:g}.", "areScores": True}
    totals = Counter[str]()
    for ratings in occasions:
        for place, total in enumerate(ratings.totals.tolist()):
            sets = ratings.scale.sets
            labels = sorted(sets[place]) if sets else [ratings.scale.categories[place]]
            totals.update(dict.fromkeys(labels, int(total)))
    if scale.sets is not None:
        return shown | {"says": f"Sets of labels, from {len(totals):,} that were used."}
    shown["says"] = f"K = {len(totals):,}, " + (
        "declared." if scale.declared else "seen in the data. Add any that nobody used."
    )
    if len(totals) > _MOST_CATEGORIES:
        return shown
    has_order = scale.ordered and not arguments.labels_in_no_order(variable)
    names = list(totals)
    counts = list(totals.values())
    typos = [] if scale.values else typos_among(names, counts)
    return shown | {
        "categories": [{"name": name, "count": count} for name, count in totals.items()],
        "isOrdered": has_order,
        "areNumbers": scale.values is not None,
        "needsOrder": arguments.needs_order(variable) and not has_order and len(totals) > 1,
        "typos": [
            {
                "typo": names[typo],
                "answer": answer_of(respelling(names[typo], names[meant], counts[typo])),
                "cell": cell_of(names[typo]),
            }
            for typo, meant in typos
            if counts[typo]
        ],
    }
