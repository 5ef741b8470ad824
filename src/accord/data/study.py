"""A whole study: the ratings of each variable, on each occasion."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from glob import escape
from typing import Any, NamedTuple

import numpy as np

from accord.data.errors import AccordError, AmbiguityError, Offer, OptionError, listing, quote
from accord.data.matrices import Array
from accord.data.messages import command, option
from accord.data.ratings import Ratings
from accord.data.reading import Reading
from accord.data.receipt import Receipt
from accord.data.scale import find, fold


class Part(NamedTuple):
    """A variable or an occasion is blank where the study names none."""

    variable: str
    occasion: str
    ratings: Ratings


def on_occasion(variable: str, occasion: str) -> str:
    """Returns the name of a variable's ratings on one occasion, taken as a variable of its own."""
    return ", ".join(filter(None, [variable, occasion and f"occasion {occasion}"]))


@dataclass(frozen=True, repr=False)
class Study:
    plan: Reading
    parts: tuple[Part, ...]
    refused: Mapping[str, AccordError] = field(default_factory=dict)  # variables with no ratings
    # Only where the items are to be listed; see `reading.assemble.context`.
    context: Any = field(default=None, kw_only=True)
    # The options that say what was guessed.
    guessed: Mapping[str, Any] = field(default_factory=dict, kw_only=True)

    @staticmethod
    def of(ratings: Ratings) -> "Study":
        return Study(ratings.receipt.plan or Reading(), (Part("", "", ratings),))

    @property
    def variables(self) -> tuple[str, ...]:
        named = (part.variable for part in self.parts if part.variable)
        return tuple(dict.fromkeys([*named, *self.refused]))

    @property
    def occasions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.occasion for part in self.parts if part.occasion))

    @property
    def raters(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(name for part in self.parts for name in part.ratings.raters or ())
        )

    @property
    def has_several_variables(self) -> bool:
        return bool(self.refused) or self.parts[0].variable != self.parts[-1].variable

    def measured_as_planned(self) -> "Study":
        def planned(part: Part) -> Part:
            ratings = (
                part.ratings.as_measured() if part.variable in self.plan.measured else part.ratings
            )
            return part._replace(
                ratings=replace(ratings, receipt=replace(ratings.receipt, plan=self.plan))
            )

        return replace(self, parts=tuple(map(planned, self.parts))) if self.plan.measured else self

    def receipt(self) -> Receipt:
        """The first part's receipt, with the gaps and the joined spellings of all the parts."""
        receipts = [part.ratings.receipt for part in self.parts]
        gaps = Counter[str]()
        joined = defaultdict[str, set[str]](set)
        for receipt in receipts:
            gaps.update(dict(receipt.gaps))
            for label, spellings in receipt.joined:
                joined[label].update(spellings)
        spelled = tuple((label, tuple(sorted(texts))) for label, texts in joined.items())
        return replace(receipts[0], gaps=tuple(sorted(gaps.items())), joined=spelled)

    def item_numbers(self) -> list[Array]:
        """For each part's items, a number from 1 that an item keeps in every part."""
        items_by_part = [part.ratings.items for part in self.parts]
        identities = [
            np.arange(len(items.key)) if items.identity is None else items.identity
            for items in items_by_part
        ]
        distinct, first = np.unique(np.concatenate(identities), return_index=True)
        number = np.argsort(np.argsort(first)) + 1
        return [number[np.searchsorted(distinct, of_part)] for of_part in identities]

    def only_ratings(self) -> Ratings:
        """The ratings of its one variable and occasion, for a call that takes no more."""
        if len(self.parts) == 1 and not self.refused:
            return self.parts[0].ratings
        refuse_several_variables(self.variables, self.plan)
        raise AmbiguityError(
            f"The study has several occasions, and this takes one: {listing(self.occasions)}.",
            hint=f"{command('analyze')} gives the agreement on each, and within each rater.",
        )


def refuse_several_variables(names: Sequence[str], plan: Reading) -> None:
    if len(names) < 2:
        return
    are_columns = plan.layout == "long" and plan.place("variable") is None
    readings = [
        Offer(
            f"Analyse {quote(name)} alone.",
            {"label": name} if are_columns else {"variables": [escape(name)]},
        )
        for name in names
    ]
    if plan.headings_name_raters and plan.place("variable") is None:
        headings = [plan.columns[place].heading for place in plan.places("ratings")]
        everyone = f"There is one variable, and each of the {len(headings)} columns is a rater."
        readings.append(Offer(everyone, {"raters": headings}))
    raise AmbiguityError(
        f"The study holds {len(names):,} variables, and this takes one: {listing(names, 25)}.",
        readings,
        question="Which variable do you want to analyse?",
        hint=f"{command('analyze')} gives them all in one table.",
    )


def matching(names: Sequence[str], patterns: Sequence[str] | None) -> list[str]:
    """The variables that --variables, or a codebook, names."""
    if not patterns:
        return list(names)
    folded = {fold(name): name for name in names}
    chosen = set()
    for pattern in patterns:
        key = fold(pattern)
        if key in folded:
            matches = [folded[key]]
        else:
            matches = [name for spelling, name in folded.items() if fnmatchcase(spelling, key)]
        if not matches:
            refuse_unknown_variable(pattern, names)
        chosen.update(matches)
    return [name for name in names if name in chosen]


def refuse_unknown_variable(name: str, names: Sequence[str]) -> None:
    raise OptionError(
        f"{option('variables')} or the codebook names {quote(name)}, which is no variable.",
        f"the variables are {listing(names, 25)}." if any(names) else "the study has only one.",
    )


def places_of_raters(keyword: str, wanted: Sequence[str], raters: Sequence[str]) -> list[int]:
    """The places of the raters whom an option names, each once and in the option's order."""
    place_of = {name: find(name, raters) for name in wanted}
    if unknown := [name for name, place in place_of.items() if place is None]:
        raise OptionError(
            f"{option(keyword)} names {quote(unknown[0])}, but there is no such rater.",
            f"the raters are {listing(raters, 12)}.",
        )
    return list(dict.fromkeys(place for place in place_of.values() if place is not None))
