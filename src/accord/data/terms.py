"""What a protocol says."""

from collections.abc import KeysView
from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StringConstraints,
)

from accord.data.fields import Json
from accord.data.scale import tidy

Written = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _none_if_blank(value: object) -> object:
    return None if value == "" else value


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class ExtraCategory(_Part):
    name: Written
    definition: str = ""
    rationale: Written


class Category(_Part):
    name: Written
    definition: Written
    rationale: Written


class Design(_Part):
    independent_units: StrictBool
    independent_observers: StrictBool
    ordered_categories: StrictBool
    adjudicated: StrictBool
    quotas: StrictBool
    quota_justification: str = ""
    inference_needed: StrictBool


class Plan(_Part):
    primary: Written
    comparators: list[str] = []
    extra_categories: list[ExtraCategory] = []
    weights: str = ""


class Terms(_Part):
    format: Literal[1]
    construct_: Written = Field(alias="construct")  # pydantic has a method of that name
    unit: Written
    units: Annotated[StrictInt, Field(ge=1)]
    ratings_per_unit: Annotated[StrictInt, Field(ge=2)]
    category_count: Annotated[StrictInt, Field(ge=2)]
    rubric_version: Written
    observers: Written
    safeguards: Written
    setting: Written
    exclusions: Written
    source: Written
    source_timestamp: Annotated[datetime | None, BeforeValidator(_none_if_blank)] = None
    decision: Written
    reviewer: Written
    approved: date
    stakeholder_views: str = ""
    design: Design
    plan: Plan
    categories: list[Category]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(tidy(category.name) for category in self.categories)


class FrozenTerms(Terms):
    """A protocol's terms with its seal. Each is also a key, as in the protocol's file."""

    frozen_at: str
    sha256: str

    def to_dict(self) -> Json:
        return self.model_dump(mode="json", by_alias=True)

    def keys(self) -> KeysView[str]:
        return self.to_dict().keys()

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]
