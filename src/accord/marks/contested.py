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
_MOST_OVERFLOW = 8  # times as many are shown, if they all lie within the stretch
_TEXT_BEFORE, _TEXT_SHOWN = 60, 240  # characters


def contested(regions: Regions, matching: Links) -> list[ContestedItem]:
    others = regions.raters_per_item[regions.item] - 1.0
    unmatched = others - tally(np.concatenate(matching), None, len(regions))
    compared = tally(regions.item, others, len(regions.items))
    missing = tally(regions.item, unmatched, len(regions.items))
    # Ranked by unmatched regions per rater, so that items with more raters do not come first.
    per_pair = missing / (regions.raters_per_item * (regions.raters_per_item - 1))
    items = []
    for item in lowest(-per_pair, _MOST_ITEMS).tolist():
        if missing[item]:
            in_item = np.flatnonzero(regions.item == item)
            in_item = in_item[np.argsort(regions.low[in_item, 0], kind="stable")]
            text = regions.texts[item] if regions.texts else None
            first_unmatched = int(np.argmax(unmatched[in_item] > 0))
            in_item, shown = _stretch(regions, item, in_item, first_unmatched, text)
            items.append(
                ContestedItem(
                    item=regions.items[item],
                    f1=float(1 - missing[item] / compared[item]),
                    unmatched=int(missing[item]),
                    shown=shown,
                    text=text[int(shown[0]) : int(shown[1])] if text and shown else None,
                    regions=_by_rater(regions, item, in_item),
                )
            )
    return items


def _stretch(
    regions: Regions, item: int, in_item: Array, first: int, text: str | None
) -> tuple[Array, Interval | None]:
    """The regions to show, and the stretch of the item in which they lie.

    `in_item` are the item's regions from its start, of which the `first` is unmatched.
    """
    low, high = regions.low[in_item, 0], regions.high[in_item, 0]
    most = _MOST_REGIONS * min(int(regions.raters_per_item[item]), _MOST_RATERS)
    if regions.are_boxes:
        return in_item[max(min(first, len(in_item) - most), 0) :][:most], None
    if text:
        start = max(min(low[first] - _TEXT_BEFORE, len(text) - _TEXT_SHOWN), 0)
        end = min(start + _TEXT_SHOWN, len(text))
    elif len(in_item) <= most:
        start, end = 0, np.fmax(regions.length[item], high.max())
    else:
        near = low[max(min(first - 2, len(in_item) - most), 0) :][:most]
        start, end = near[0], max(near[-1], high[first])
    inside = in_item[(low <= end) & (high >= start)]
    return inside[: _MOST_OVERFLOW * most], (float(start), float(end))


def _by_rater(regions: Regions, item: int, shown: Array) -> dict[str, list[Region]]:
    return {
        regions.raters[regions.view_rater[view]]: [
            Region(
                label=regions.labels[regions.label[region]],
                bounds=(*regions.low[region].tolist(), *regions.high[region].tolist()),
            )
            for region in shown[regions.view[shown] == view]
        ]
        for view in np.flatnonzero(regions.view_item == item)[:_MOST_RATERS]
    }
