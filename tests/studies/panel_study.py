"""The worked panel study, written in any form that a file may have."""

import io
from fractions import Fraction

import pandas as pd

import accord

# The worked panel study: Fleiss' kappa is 11/20, and Light's 5/9.
PANEL = list(zip("AAAAAABBBBBB", "AAAABBBBBBBB", "AAABAAABBBBB", strict=True))


def panel(header="item,Ann,Bo,Cy", row="i{n},{a},{b},{c}", labels="AB", footer=""):
    name = dict(zip("AB", labels, strict=True))
    number = {"A": 1, "B": 2}
    lines = [
        row.format(
            n=n,
            a=name[a],
            b=name[b],
            c=name[c],
            sum=number[a] + number[b] + number[c],
            mean=(number[a] + number[b] + number[c]) / 3,
            odd=n % 2,
            same="yes" if a == b == c else "no",
            big=100 + 7 * n % 13,
        )
        for n, (a, b, c) in enumerate(PANEL, 1)
    ]
    return "\n".join([header, *lines, footer]).lstrip("\n")


def is_panel(data, **options):
    found = accord.analyze(data, **options)
    exact = [found.coefficients[name].exact for name in ("fleiss", "light", "randolph")]
    return (
        exact == [Fraction(11, 20), Fraction(5, 9), Fraction(5, 9)]
        and found.ratings.item_count == 12
    )


def panel_frame():
    return pd.read_csv(io.StringIO(panel(labels="12")))
