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


def scales_of(study: Study, given: Arguments) -> list[Json]:
    scales = []
    for name, alone in list(variables_of(study, given.options).items())[:MOST_VARIABLES]:
        every = [merged(part.ratings, alone.options.scale.merge) for part in alone.study.parts]
        variable = name if study.has_several_variables else _defined_as(study, given)
        scales.append(
            {"variable": variable, "title": printable(name)} | _scale(every, variable, given)
        )
    return scales


def _defined_as(study: Study, given: Arguments) -> str:
    """A study's only variable goes by its name wherever others could come to stand beside it."""
    plan, reading = study.plan, given.options.reading
    names = [*study.variables, *(n for n in reading.variables or () if not set(n) & set("*?"))]
    if plan.layout == "long" and plan.place("variable") is None:
        names += [plan.columns[place].heading for place in plan.places("ratings")]
    entries = [entry for name in names if (entry := entry_for(name, given.options.scale.entries))]
    has_others = reading.variables or plan.places("left out")
    return entries[0].variable if entries else names[0] if names and has_others else ""


def _scale(occasions: Sequence[Ratings], variable: str, given: Arguments) -> Json:
    scale = occasions[0].scale
    weights = occasions[0].receipt.variable.weights or given.options.scale.weights
    found: Json = {"weights": weights if isinstance(weights, str) else ""}
    if scale.measured:
        numbers = [numbers_of(own.scale) for own in occasions]
        low, high = min(own.min() for own in numbers), max(own.max() for own in numbers)
        return found | {"says": f"Measurements from {low:g} to {high:g}.", "areScores": True}
    totals = Counter[str]()
    for ratings in occasions:
        for place, total in enumerate(ratings.totals.tolist()):
            sets = ratings.scale.sets
            labels = sorted(sets[place]) if sets else [ratings.scale.categories[place]]
            totals.update(dict.fromkeys(labels, int(total)))
    if scale.sets is not None:
        return found | {"says": f"Sets of labels, from {len(totals):,} that were used."}
    found["says"] = f"K = {len(totals):,}, " + (
        "declared." if scale.declared else "seen in the data. Add any that nobody used."
    )
    if len(totals) > _MOST_CATEGORIES:
        return found
    has_order = scale.ordered and not given.labels_in_no_order(variable)
    names, counts = list(totals), list(totals.values())
    typos = [] if scale.values else typos_among(names, counts)
    return found | {
        "categories": [{"name": name, "count": count} for name, count in totals.items()],
        "isOrdered": has_order,
        "areNumbers": scale.values is not None,
        "needsOrder": given.needs_order(variable) and not has_order and len(totals) > 1,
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
