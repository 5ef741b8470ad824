"""Choices between two things shown side by side, whatever the order and the label's spelling."""

from collections.abc import Sequence

import numpy as np

from accord.data.errors import InputError, OptionError, listing, quote
from accord.data.matrices import Array
from accord.data.messages import option
from accord.data.preferences import TIE
from accord.data.receipt import Note
from accord.data.scale import Scale, find, fold
from accord.reading.preferences.labels import FIRST, SECOND, side_in_headings, side_of

_HOW_TO_SAY = (
    f"give {option('categories')} the label for the first, the label for the second, and then any "
    f"for a tie. Give a label that is no choice to {option('missing')}."
)


class Sides:
    """Reads labels as the side that was chosen. `said` collects what it took each to mean."""

    def __init__(self, headings: Sequence[str], things: Sequence[str], scale: Scale) -> None:
        self._headings = headings
        self._code_of_thing = {fold(thing): code for code, thing in enumerate(things)}
        self._declared = scale.categories if scale.declared else ()
        self._said: dict[int, list[str]] = {FIRST: [], SECOND: [], TIE: []}
        if len(self._declared) == 1:
            raise OptionError(f"A choice has two sides, but {option('categories')} names one.")

    def chosen(self, labels: Sequence[str], code: Array, first: Array, second: Array) -> Array:
        """Returns each rating's side, from its code and the things that it was shown."""
        thing = np.array([self._code_of_thing.get(fold(label), -1) for label in labels])[code]
        by_thing = np.where(thing == first, FIRST, np.where(thing == second, SECOND, -1))
        counts = np.bincount(3 * code.astype(int) + by_thing + 1, minlength=3 * len(labels))
        side = np.full(len(labels), -1)
        for number, (astray, *on_side) in enumerate(counts.reshape(-1, 3).tolist()):
            if astray or any(on_side):
                side[number] = self._side(labels[number], bool(astray), on_side)
        return np.where(side[code] < 0, by_thing, side[code])

    def _side(self, label: str, is_astray: bool, on_side: Sequence[int]) -> int:
        """Returns -1 for a label that names one of the two things wherever it stands."""
        if (place := find(label, self._declared)) is not None:
            side: int | None = min(place, TIE)
        elif is_astray:
            side = side_of(label, self._headings)
        elif (side := side_in_headings(label, self._headings)) is not None and on_side[1 - side]:
            raise InputError(
                f"The label {quote(label)} may name a side or a thing.",
                f"if it is a side, {_HOW_TO_SAY} If it is a thing, head the two columns left and "
                "right.",
            )
        else:
            return -1
        if side is None:
            raise InputError(
                f"The label {quote(label)} does not plainly name a side "
                f"({listing(self._headings)}), a thing on its row, or a tie.",
                _HOW_TO_SAY,
            )
        self._said[side].append(label)
        return side

    def notes(self) -> list[Note]:
        meanings = {FIRST: "the first shown", SECOND: "the second", TIE: "a tie"}
        said = [
            f"{listing(dict.fromkeys(labels))} as {meanings[side]}"
            for side, labels in self._said.items()
            if labels
        ]
        return [Note("sides", f"Labels were read so: {'; '.join(said)}.")] if said else []
