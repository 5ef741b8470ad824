"""The rules that tell rows of ratings from totals, means and footnotes."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from accord.model.errors import AmbiguityError, listing, quote
from accord.model.matrices import Array, nonzeros, tally
from accord.model.ratings import Ratings
from accord.model.scale import fold, values_of
from accord.read.gaps import means_missing
from accord.read.headings import kind_of

_SUMMARY = re.compile(
    r"(column |category |grand |sub ?)?(totals?|sum|mean|average|avg|median|mode|min(imum)?|"
    r"max(imum)?|n|count|all|s\.?d|st\.? ?dev|std|variance|shares?|proportions?|p_?j)( \d+)?:?"
)


def is_summary_row(name: str, cells: Sequence[str]) -> bool:
    """A row of totals or means, going by its name."""
    is_named_so = bool(_SUMMARY.fullmatch(fold(name)))
    if not (is_named_so or kind_of(name) in ("total", "summary") or "kappa" in fold(name)):
        return False
    texts = [cell.strip() for cell in cells if not means_missing(fold(cell))]
    if (values := values_of([text.strip(" %") for text in texts])) is None:
        return False
    # An item may be called "Range" or "Verb agreement", but it would hold ordinary ratings.
    return is_named_so or any(value % 1 for value in values) or any("%" in text for text in texts)


def is_footnote(cells: Sequence[str]) -> bool:
    """A remark or a ruled line below the table. Its commas may have split it over cells."""
    first, *others = (cell.strip() for cell in cells)
    if re.match(r"(?i)(notes?|source)\b.*:|[*#]+ [^\W\d]", first):
        return bool(others) and not others[-1]
    is_line = len(first) > 2 and not any(map(str.isalnum, first))
    return bool(others) and not any(others) and (is_line or first.count(" ") > 3)


def sums_up(cells: Sequence[str], above: Callable[[int], Array], rows: int) -> bool:
    """Whether a row holds the totals or means of the rows above it, whatever it is called.

    `above` gives the first rows as numbers, by column.
    """
    stated = values_of([cell.strip() or "0" for cell in cells])
    if stated is None or rows < 3 or len(cells) < 2:
        return False
    head = above(min(rows, 20))
    if np.isnan(head).all():
        return False
    if any(value % 1 for value in stated) and not np.nansum(head % 1):
        table = above(rows)
        means = np.nansum(table, 1) / np.maximum(np.isfinite(table).sum(1), 1)
        return bool(not np.nansum(table % 1) and (abs(means - stated) < 0.051).all())
    if (np.nansum(head, 1) > stated).any():  # settles an ordinary last row at once
        return False
    table = np.nan_to_num(above(rows))
    return bool((table.sum(1) == stated).all() and sum(stated) >= 3 * table.sum(0).max() > 0)


def refuse_alien_rows(ratings: Ratings, place: Callable[[int], str]) -> None:
    """In a study of a few common labels, a row with none of them is hardly an item."""
    scale, profiles, count = ratings.scale, ratings.profiles, ratings.item_count
    if scale.declared or scale.sets is not None or len(scale) < 4 or count < 10:
        return
    row, code, _ = nonzeros(profiles.counts)
    frequency = profiles.gather(ratings.frequency.astype(float))
    is_rare = tally(code, frequency[row], len(scale)) <= 3
    if is_rare.sum() < 2 or (~is_rare).sum() > count / 4:
        return
    is_alien = tally(row, 1.0 * ~is_rare[code], len(frequency)) == 0
    # Rare labels that also turn up beside common ones are a long tail, and no fault.
    if is_rare[code[~is_alien[row]]].any():
        return
    is_alien &= tally(row, None, len(frequency)) > 1
    if not 0 < frequency @ is_alien <= max(3, count / 10):
        return
    items = ratings.items
    first = int(np.argmax(is_alien[profiles.of(items.row)]))
    labels = [scale.categories[k] for k in code[row == profiles.of(items.row[first : first + 1])]]
    words = [name for name, rare in zip(scale.categories, is_rare, strict=True) if not rare]
    raise AmbiguityError(
        f"The cells of {place(int(items.position[first]))} ({listing(labels, 3)}) hold none of the "
        f"labels in common use ({listing(words, 6)}), so it may be a heading or a summary"
        + (
            f", {quote(items.ids(items.position[first : first + 1])[0])}."
            if items.explicit
            else "."
        ),
        "remove the row; or, if it is an item, list all the labels with --categories.",
    )
