"""Items that are comparisons of two things, and the order in which each rater saw them."""

from typing import NamedTuple

from accord.data.matrices import Array
from accord.data.rows import Entries

# An item's two things stand in alphabetical order, and a label says which of them was preferred.
CHOICES = ("former", "latter", "tie")
FORMER, LATTER, TIE = range(len(CHOICES))
NOT_SHOWN = len(CHOICES)
OUTCOMES = len(CHOICES) + 1  # of one order of showing


class Comparisons(NamedTuple):
    """Each item's two things, as codes into `things`.

    `showings` has a row for each item, and the code `OUTCOMES * a + b` for each of its `raters`,
    who chose `a` with the former shown first and `b` with the latter. Rankings have none.
    """

    things: tuple[str, ...]
    former: Array
    latter: Array
    showings: Entries | None = None
    raters: tuple[str, ...] = ()

    def take(self, positions: Array) -> "Comparisons":
        return self._replace(
            former=self.former[positions],
            latter=self.latter[positions],
            showings=None if self.showings is None else self.showings.take(positions),
        )


def mirror_images(categories: int) -> list[int]:
    """Returns each choice's code if its two things changed places."""
    return [LATTER, FORMER, *range(TIE, categories)]
