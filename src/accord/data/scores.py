"""The scale of measurements. It holds numbers, and spells one only when it is to be shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from accord.data.matrices import Array
from accord.data.scale import Scale
from accord.data.text import text_of

Seen = TypeVar("Seen")


@dataclass(frozen=True, eq=False)
class _View(Sequence[Seen], Generic[Seen]):
    numbers: Array
    seen_as: Callable[[float], Seen]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, place: Any) -> Any:
        chosen = self.numbers[place].tolist()
        return list(map(self.seen_as, chosen)) if isinstance(place, slice) else self.seen_as(chosen)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores(Scale):
    """A rating's code is its place in `numbers`, which are in no order and may repeat."""

    numbers: Array

    @staticmethod
    def of(values: Sequence[float] | Array) -> "Scores":
        numbers = np.asarray(values, dtype=float)
        names, floats = _View(numbers, text_of), _View(numbers, float)
        return Scores(names, ordered=True, values=floats, measured=True, numbers=numbers)


def numbers_of(scale: Scale) -> Array:
    """The number that each code stands for. Ordered words count from 1."""
    if isinstance(scale, Scores):
        return scale.numbers
    return np.array(scale.values or range(1, len(scale) + 1), dtype=float)
