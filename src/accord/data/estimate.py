"""One coefficient's value, with what is needed to defend it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, NoReturn, cast

from accord.data.coefficients import full_title_of, title_of
from accord.data.fields import Fields, Json, figure
from accord.data.lazy import cached_property
from accord.data.messages import Message


class Exact(NamedTuple):
    estimate: Fraction
    observed: Fraction
    expected: Fraction


@dataclass(frozen=True)
class Inference:
    """An estimate's uncertainty. Where `ci` is None, `reason` says why."""

    se: float = math.nan
    ci: tuple[float, float] | None = None
    p_value: float = math.nan
    method: str | None = None
    covers: str | None = None  # the variation that the interval allows for
    reason: str | None = None
    advice: Message | None = None  # how to get an interval
    undefined_resamples: int | None = None
    real_share: float = 1.0  # of the interval's spread, the part that the real items give


@dataclass(frozen=True, kw_only=True)
class Details(Fields):
    """What only some coefficients have. The rest is None."""

    # Light's kappa
    pair_weighting: str | None = None
    pairs_used: int | None = None
    pairs_skipped: dict[str, int] | None = None
    range: tuple[float, float] | None = None
    weakest: tuple[str, str] | None = None
    # An ICC
    method: str | None = None  # "ANOVA", or with gaps "REML"
    items: int | None = None
    raters: int | None = None  # for each item, if all have equally many
    averaged: float | None = None  # the scores in a k form's mean
    # Kendall's W, which also has `items` and `raters`
    chi_square: float | None = None
    df: int | None = None

    def fields_by_key(self) -> dict[str, Any]:
        no_pair = {"range": None, "weakest": None} if self.pairs_used == 0 else {}
        return super().fields_by_key() | no_pair


NO_DETAILS = Details()


class Estimate(float):
    """A coefficient. It is a float, so it formats, rounds and compares as one.

    An undefined coefficient is NaN, and `reason` says why. `se`, `ci`, `p_value` and `exact` are
    computed on first use. `observed` and `expected` are the agreement seen and that by chance.
    """

    # It is no dataclass, since pandas and Polars would take that for a row and not a number.
    estimate: float
    name: str
    observed: float = math.nan
    expected: float = math.nan
    weights: str = "nominal"
    reason: str | None = None
    advice: Message | None = None  # how to get a value
    confidence_level: float = 0.95
    details: Details = NO_DETAILS
    infer: Callable[[], Inference] | None = None
    solve: Callable[[], Exact | None] | None = None

    def __new__(cls, estimate: float, **attributes: object) -> "Estimate":
        if not attributes:  # `statistics.mean` gives its result the type of its inputs
            return cast("Estimate", float(estimate))
        instance = super().__new__(cls, estimate)
        vars(instance).update(attributes, estimate=float(estimate))
        return instance

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("An estimate cannot be changed.")

    def changed(self, **attributes: Any) -> "Estimate":
        return Estimate(**vars(self) | attributes)

    @cached_property
    def inference(self) -> Inference:
        return self.infer() if self.infer else Inference()

    @cached_property
    def fractions(self) -> Exact | None:
        return self.solve() if self.solve else None

    @property
    def exact(self) -> Fraction | None:
        """The estimate as a fraction, for a small study."""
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

    @property
    def full_title(self) -> str:
        """The title with the weights."""
        return full_title_of(self.name, self.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the figures, not the ratings that they would be computed from."""
        given: Json = vars(self) | {"inference": self.inference, "fractions": self.fractions}
        given.update(infer=None, solve=None)
        return partial(Estimate, **given), ()

    def __repr__(self) -> str:
        if self.reason:
            return f"{self.full_title}: undefined. {self.reason} {self.advice or ''}".rstrip()
        if self.ci is None:
            why = f"{self.inference.reason} {self.inference.advice or ''}".rstrip()
            return f"{self.full_title}: {self:.3f}, with no interval. {why}"
        low, high = self.ci
        level = f"{self.confidence_level * 100:g}%"
        return f"{self.full_title}: {self:.3f} ({level} interval {low:.3f} to {high:.3f})"

    def _repr_html_(self) -> str:
        from html import escape

        title, _, value = repr(self).partition(": ")
        return f"<table><tr><th>{escape(title)}</th><td>{escape(value)}</td></tr></table>"

    def to_dict(self) -> Json:
        inference = self.inference
        advice = self.advice or inference.advice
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
            **({"advice": str(advice)} if advice else {}),
            "interval": {
                "method": inference.method,
                "level": self.confidence_level,
                "covers": inference.covers,
                "reason": inference.reason,
                "undefined_resamples": inference.undefined_resamples,
            },
            **self.details.to_dict(),
        }
