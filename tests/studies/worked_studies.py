"""Small studies whose figures are worked by hand, for the tests of reports."""

import polars as pl

# Ann's and Bo's labels on 20 items: both yes, only Ann, only Bo, both no.
#            observed   chance: Cohen's, Fleiss'   kappa: Cohen's, Fleiss', Randolph's
# WEAK       0.60               0.5      0.5              0.200    0.200    0.200
# MIDDLING   0.75               0.52     17/32            0.479    0.467    0.500
# STRONG     0.90               0.495    0.5              0.802    0.800    0.800
WEAK = (6, 4, 4, 6)
MIDDLING = (10, 4, 1, 5)
STRONG = (9, 2, 0, 9)
ALL_YES = (20, 0, 0, 0)  # chance agreement is 1, so kappa is undefined

# For `panel`. Totals of a, b and c: Ann 4, 3, 3; Bo and Cy 3, 4, 3. Fleiss' kappa is 538/598.
# Against the rest: Ann (0.9 - 0.33) / 0.67 = 0.851; the others (0.95 - 0.335) / 0.665 = 0.925.
CLOSE_PANEL = "aaa bbb ccc aaa bbb ccc aaa bbb ccc abb"

LONG = {"item": "item", "rater": "rater", "label": "label"}  # the columns of `stacked`


def yes_or_no(cells):
    labels = [("yes", "yes"), ("yes", "no"), ("no", "yes"), ("no", "no")]
    rows = [pair for pair, items in zip(labels, cells, strict=True) for _ in range(items)]
    return pl.DataFrame(rows, ["Ann", "Bo"], orient="row").with_row_index("item", 1)


def panel(rows="aaa aaa aaa bbb bbb ccc aab aab bcc abc"):
    """Each word is an item, with Ann's, Bo's and Cy's label. As they stand:

    Totals of a, b and c: Ann 6, 3, 1; Bo 5, 3, 2; Cy 3, 4, 3; all 14, 10, 6.
    Ann and Bo: observed 0.8, chance (30 + 9 + 2) / 100, kappa 39/59 = 0.661.
    Ann and Cy: observed 0.6, chance (18 + 12 + 3) / 100, kappa 27/67 = 0.403.
    Bo and Cy: observed 0.7, chance (15 + 12 + 6) / 100, kappa 37/67 = 0.552.
    All three: observed 0.7, Fleiss' chance 332/900, Fleiss' kappa 149/284 = 0.525.
    """
    labels = [list(word) for word in rows.split()]
    return pl.DataFrame(labels, ["Ann", "Bo", "Cy"], orient="row").with_row_index("item", 1)


def measurements():
    """Items of size 10 to 50, plus offsets of -4, +1 and +3, plus errors whose squares sum to 20.

    Mean squares: items 3 × 1000 / 4 = 750; raters 5 × 26 / 2 = 65; error 20 / 8 = 2.5.
    Variances: items (750 - 2.5) / 3 = 249.17; raters (65 - 2.5) / 5 = 12.5; error 2.5.
    ICC(2,1) = 249.17 / 264.17 = 0.943, and SEM = √15 = 3.87.
    """
    return pl.DataFrame(
        {
            "item": ["p", "q", "r", "s", "t"],
            "Ann": [7, 15, 28, 34, 46],
            "Bo": [10, 22, 31, 41, 51],
            "Cy": [13, 23, 31, 45, 53],
        }
    )


def stacked(heading, parts):
    """The ratings of several studies in one long table, with each study's name under `heading`."""
    return pl.concat(
        frame.unpivot(index="item", variable_name="rater", value_name="label").with_columns(
            pl.col("item", "label").cast(pl.String), pl.lit(name).alias(heading)
        )
        for name, frame in parts.items()
    )


def two_rater_parts(heading, **cells):
    return stacked(heading, {name: yes_or_no(counts) for name, counts in cells.items()})
