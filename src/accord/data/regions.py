"""What raters marked within items: spans of text or time, instants, or boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from accord.data.lazy import cached_property
from accord.data.matrices import Array, places, tally
from accord.data.receipt import Receipt


@dataclass(frozen=True)
class Regions:
    """A view is a rater and an item that they saw, whether or not they marked anything in it.

    Views are in order of item and rater. A span is half-open, and an instant has no extent.
    """

    items: Sequence[str]
    raters: tuple[str, ...]
    labels: tuple[str, ...]
    view_item: Array
    view_rater: Array
    view: Array  # of each region
    label: Array
    low: Array  # a column for each axis: one, or for boxes two
    high: Array
    length: Array  # of each item; NaN where it is not known
    texts: Sequence[str | None] | None
    receipt: Receipt

    def __len__(self) -> int:
        return len(self.view)

    @cached_property
    def item(self) -> Array:
        return np.asarray(self.view_item[self.view])

    @cached_property
    def rater(self) -> Array:
        return np.asarray(self.view_rater[self.view])

    @cached_property
    def raters_per_item(self) -> Array:
        return tally(self.view_item, None, len(self.items))

    @cached_property
    def first_view(self) -> Array:
        """Each item's first view."""
        return np.asarray(np.cumsum(self.raters_per_item) - self.raters_per_item)

    @property
    def are_boxes(self) -> bool:
        return bool(self.low.shape[1] > 1)

    @cached_property
    def is_instant(self) -> Array:
        return np.asarray(self.low[:, 0] == self.high[:, 0])

    @cached_property
    def is_whole(self) -> bool:
        """Whether every bound and length is a whole number, as a text's offsets are."""
        return not any((values % 1 > 0).any() for values in (self.low, self.high, self.length))

    def only(self, keep: Array) -> "Regions":
        """These regions, and still every view."""
        kept = {name: getattr(self, name)[keep] for name in ("view", "label", "low", "high")}
        return self if keep.all() else replace(self, **kept)

    def of_items(self, keep: Array) -> "Regions":
        """Only these items, and the raters and labels that occur in them."""
        if keep.all():
            return self
        kept = self.only(keep[self.item])
        is_seen = keep[self.view_item]
        chosen = np.flatnonzero(keep).tolist()
        has_rater = tally(self.view_rater[is_seen], None, len(self.raters)) > 0
        has_label = tally(kept.label, None, len(self.labels)) > 0
        return replace(
            kept,
            items=[self.items[item] for item in chosen],
            raters=tuple(self.raters[rater] for rater in np.flatnonzero(has_rater)),
            labels=tuple(self.labels[label] for label in np.flatnonzero(has_label)),
            view_item=places(keep)[self.view_item[is_seen]],
            view_rater=places(has_rater)[self.view_rater[is_seen]],
            view=places(is_seen)[kept.view],
            label=places(has_label)[kept.label],
            length=self.length[keep],
            texts=self.texts and [self.texts[item] for item in chosen],
        )
