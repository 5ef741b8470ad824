"""The names of the agreement weights, and a user's own matrix of them."""

from dataclasses import dataclass

ORDERED_WEIGHTS = ("linear", "quadratic", "ordinal", "ratio", "radical", "circular", "bipolar")
SET_WEIGHTS = ("masi", "jaccard")
WEIGHTS = ("nominal", *ORDERED_WEIGHTS, *SET_WEIGHTS)
WEIGHT_SYNONYMS = {"identity": "nominal", "interval": "quadratic"}


@dataclass(frozen=True)
class WeightMatrix:
    """A user's agreement weights, with the categories of its rows if it names them."""

    rows: tuple[tuple[float, ...], ...]
    labels: tuple[str, ...] | None = None
