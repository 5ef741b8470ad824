"""Shares of credit over ratings, with intervals that allow for ratings of one item or cluster."""

from accord.data.items import Items
from accord.data.matrices import Array
from accord.stats.accuracy import ReferencedItems, Share


def share_by(items: Items, item: Array, owner: Array, credit: Array, owners: int) -> Share:
    """Returns each owner's mean credit. `item` is each credit's place in `items.position`."""
    weight = items.unit_weight
    copies = items.copies
    units = ReferencedItems(
        items.row, items.row, copies, copies * weight, copies * weight**2, items.unit
    )
    return Share.of(units, item, owner, credit, owners)
