"""Regions as a record holds them. Texts stay out of it."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from accord.data.fields import figure
from accord.data.receipt import Receipt
from accord.data.regions import Regions


class _Item(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    length: float | None
    marks: dict[str, list[tuple[str, list[float]]]]  # by rater: each region's label and bounds


class _Stored(BaseModel):
    raters: tuple[str, ...]
    labels: tuple[str, ...]
    items: list[_Item]


def store_regions(regions: Regions) -> dict[str, Any]:
    by_view: list[list[Any]] = [[] for _ in regions.view_item]
    bounds = np.hstack([regions.low, regions.high]).tolist()
    for view, label, own in zip(regions.view.tolist(), regions.label.tolist(), bounds, strict=True):
        by_view[view].append([regions.labels[label], own])
    items: list[dict[str, Any]] = [
        {"id": name, "length": figure(length), "marks": {}}
        for name, length in zip(regions.items, regions.length, strict=True)
    ]
    for item, rater, own in zip(regions.view_item, regions.view_rater, by_view, strict=True):
        items[item]["marks"][regions.raters[rater]] = own
    return {"raters": list(regions.raters), "labels": list(regions.labels), "items": items}


def restore_regions(content: Any) -> Regions:
    stored = _Stored.model_validate(content)
    rater_of, label_of = (
        {name: n for n, name in enumerate(own)} for own in (stored.raters, stored.labels)
    )
    views = sorted(
        (number, rater_of[rater], own)
        for number, item in enumerate(stored.items)
        for rater, own in item.marks.items()
    )
    rows = [
        (view, label_of[label], *bounds)
        for view, (*_, own) in enumerate(views)
        for label, bounds in own
    ]
    table = np.array(rows)
    (view, label), (low, high) = table[:, :2].T.astype(int), np.hsplit(table[:, 2:], 2)
    view_item, view_rater = np.array([own[:2] for own in views]).T
    length = np.array([item.length for item in stored.items], dtype=float)
    ids = [item.id for item in stored.items]
    return Regions(
        ids,
        stored.raters,
        stored.labels,
        view_item,
        view_rater,
        view,
        label,
        low,
        high,
        length,
        None,
        Receipt(),
    )
