"""The kinds of scale, the names of the agreement weights, and a user's own matrix of them."""

from dataclasses import dataclass
from typing import Literal, get_args

ScaleKind = Literal["nominal", "ordinal", "interval"]
SCALE_KINDS: tuple[ScaleKind, ...] = get_args(ScaleKind)
ORDERED_KINDS = ("ordinal", "interval")

ORDERED_WEIGHTS = ("linear", "quadratic", "ordinal", "ratio", "radical", "circular", "bipolar")
SET_WEIGHTS = ("masi", "jaccard")
WEIGHTS = ("nominal", *ORDERED_WEIGHTS, *SET_WEIGHTS)
WEIGHT_SYNONYMS = {"identity": "nominal", "interval": "quadratic"}
WEIGHTS_OF_SCALE = {"nominal": "nominal", "ordinal": "ordinal", "interval": "quadratic"}


@dataclass(frozen=True)
class WeightMatrix:
    """A user's agreement weights, with the categories of its rows if it names them."""

    rows: tuple[tuple[float, ...], ...]
    labels: tuple[str, ...] | None = None


def contradict(scale: str | None, weights: str | WeightMatrix | None) -> bool:
    """Whether one of the two needs an order that the other denies. A matrix suits any scale."""
    if scale is None or weights not in WEIGHTS:
        return False
    return (scale in ORDERED_KINDS) != (weights in ORDERED_WEIGHTS)
