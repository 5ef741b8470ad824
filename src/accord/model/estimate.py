"""One coefficient's value, with what is needed to defend it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from accord.model.lazy import cached_property
from accord.model.options import COEFFICIENTS, ICC_FORMS

_WEIGHTED_TITLES = {"gwet": "Gwet's AC2", "percent": "Weighted agreement"}


class Exact(NamedTuple):
    estimate: Fraction
    observed: Fraction
    expected: Fraction


@dataclass(frozen=True)
class Inference:
    se: float = math.nan
    ci: tuple[float, float] | None = None
    p_value: float = math.nan
    method: str | None = None
    covers: str | None = None  # the variation that the interval allows for
    reason: str | None = None  # why there is no interval
    undefined_resamples: int | None = None
    real_share: float = 1.0  # of the interval's spread, the part that the real items give


@dataclass(repr=False, eq=False)
class Estimate:
    """`se`, `ci`, `p_value` and `exact` are computed on first use. Undefined figures are NaN."""

    name: str
    estimate: float = math.nan
    observed: float = math.nan
    expected: float = math.nan
    weights: str = "nominal"
    reason: str | None = None
    confidence_level: float = 0.95
    infer: Callable[[], Inference] = Inference
    solve: Callable[[], Exact | None] = lambda: None
    details: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def inference(self) -> Inference:
        return self.infer()

    @cached_property
    def fractions(self) -> Exact | None:
        return self.solve()

    @property
    def exact(self) -> Fraction | None:
        return self.fractions and self.fractions.estimate

    @property
    def se(self) -> float:
        return self.inference.se

    @property
    def ci(self) -> tuple[float, float] | None:
        return self.inference.ci

    @property
    def p_value(self) -> float:
        return self.inference.p_value

    @property
    def title(self) -> str:
        return title_of(self.name, self.weights)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the figures, not the ratings that they would be computed from."""
        computed = {"inference": self.inference, "fractions": self.fractions}
        return self.__dict__ | computed | {"infer": None, "solve": None}

    def __float__(self) -> float:
        return self.estimate

    def __repr__(self) -> str:
        if self.reason:
            return f"{self.title}: undefined. {self.reason}"
        if self.ci is None:
            return f"{self.title}: {self.estimate:.3f}, with no interval. {self.inference.reason}"
        low, high = self.ci
        level = f"{self.confidence_level * 100:g}%"
        return f"{self.title}: {self.estimate:.3f} ({level} interval {low:.3f} to {high:.3f})"

    def _repr_html_(self) -> str:
        from html import escape

        title, _, value = repr(self).partition(": ")
        return f"<table><tr><th>{escape(title)}</th><td>{escape(value)}</td></tr></table>"

    def to_dict(self) -> dict[str, Any]:
        inference = self.inference
        return {
            "estimate": figure(self.estimate),
            "exact": None if self.exact is None else str(self.exact),
            "observed": figure(self.observed),
            "expected": figure(self.expected),
            "exact_observed": self.fractions and str(self.fractions.observed),
            "exact_expected": self.fractions and str(self.fractions.expected),
            "se": figure(inference.se),
            "ci": None if inference.ci is None else list(inference.ci),
            "p_value": figure(inference.p_value),
            "weights": self.weights,
            "reason": self.reason,
            "interval": {
                "method": inference.method,
                "level": self.confidence_level,
                "covers": inference.covers,
                "reason": inference.reason,
                "undefined_resamples": inference.undefined_resamples,
            },
            **self.details,
        }


def title_of(name: str, weights: str = "nominal") -> str:
    if weights != "nominal" and name in _WEIGHTED_TITLES:
        return _WEIGHTED_TITLES[name]
    return COEFFICIENTS.get(name) or ICC_FORMS[name]


def figure(value: Any) -> float | None:
    """A number for strict JSON, which has no NaN."""
    return float(value) if math.isfinite(value) else None
