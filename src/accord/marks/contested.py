"""The items whose regions disagree most, with what each rater marked in them."""

import numpy as np

from accord.common.columns import lowest
from accord.common.result_parts import Interval
from accord.data.matrices import Array, tally
from accord.data.regions import Regions
from accord.marks.matching import Links
from accord.marks.result import ContestedItem, Region

_MOST_ITEMS = 10
_MOST_RATERS = 12
_MOST_REGIONS = 8  # for each rater, on average
_TEXT_BEFORE, _TEXT_SHOWN = 60, 240  # characters


def contested(regions: Regions, matching: Links) -> list[ContestedItem]:
    others = regions.raters_per_item[regions.item] - 1.0
    unmatched = others - tally(np.concatenate(matching), None, len(regions))
    compared, missing = (
        tally(regions.item, own, len(regions.items)) for own in (others, unmatched)
    )
    # Ranked by unmatched regions per rater, so that items with more raters do not come first.
    per_pair = missing / (regions.raters_per_item * (regions.raters_per_item - 1))
    found = []
    for item in lowest(-per_pair, _MOST_ITEMS).tolist():
        if missing[item]:
            own = np.flatnonzero(regions.item == item)
            own = own[np.argsort(regions.low[own, 0], kind="stable")]
            text = regions.texts[item] if regions.texts else None
            own, shown = _stretch(regions, item, own, int(np.argmax(unmatched[own] > 0)), text)
            found.append(
                ContestedItem(
                    item=regions.items[item],
                    f1=float(1 - missing[item] / compared[item]),
                    unmatched=int(missing[item]),
                    shown=shown,
                    text=text[int(shown[0]) : int(shown[1])] if text and shown else None,
                    regions=_by_rater(regions, item, own),
                )
            )
    return found


def _stretch(
    regions: Regions, item: int, own: Array, first: int, text: str | None
) -> tuple[Array, Interval | None]:
    """`own` are the item's regions from its start, of which the `first` is unmatched."""
    low, high = regions.low[own, 0], regions.high[own, 0]
    most = _MOST_REGIONS * min(int(regions.raters_per_item[item]), _MOST_RATERS)
    if regions.are_boxes:
        return own[max(min(first, len(own) - most), 0) :][:most], None
    if text:
        start = max(min(low[first] - _TEXT_BEFORE, len(text) - _TEXT_SHOWN), 0)
        end = min(start + _TEXT_SHOWN, len(text))
    elif len(own) <= most:
        start, end = 0, np.fmax(regions.length[item], high.max())
    else:
        near = low[max(min(first - 2, len(own) - most), 0) :][:most]
        start, end = near[0], max(near[-1], high[first])
    inside = own[(low <= end) & (high >= start)]
    return inside[: _MOST_REGIONS * most], (float(start), float(end))


def _by_rater(regions: Regions, item: int, own: Array) -> dict[str, list[Region]]:
    return {
        regions.raters[regions.view_rater[view]]: [
            Region(
                label=regions.labels[regions.label[n]],
                bounds=(*regions.low[n].tolist(), *regions.high[n].tolist()),
            )
            for n in own[regions.view[own] == view]
        ]
        for view in np.flatnonzero(regions.view_item == item)[:_MOST_RATERS]
    }
