"""Columns of names (raters, clusters, groups), without stray spaces or letter case."""

import numpy as np

from accord.model.items import Factor
from accord.model.matrices import code_type, look_up
from accord.model.scale import fold, tidy


def tidied(raw: Factor, keep_case: bool) -> Factor:
    """Names in order of first appearance, without stray spaces; a blank becomes -1."""
    first = np.full(len(raw.names), len(raw.codes))
    # The head usually holds every name, which spares a pass over all the rows.
    for end in (100_000, len(raw.codes)):
        if (first[1:] == len(raw.codes)).any():
            head = raw.codes[:end]
            first[head[::-1]] = np.arange(len(head))[::-1]
    new = np.full(len(raw.names), -1, dtype=code_type(len(raw.names)))
    names: dict[str, int] = {}
    for code in np.argsort(first)[: np.count_nonzero(first < len(raw.codes))].tolist():
        name = raw.names[code] if keep_case else tidy(raw.names[code])
        if name:
            new[code] = names.setdefault(name, len(names))
    return Factor(look_up(new, raw.codes), tuple(names))


def case_joined(factor: Factor) -> Factor:
    """Names that differ only in letter case, as one."""
    first: dict[str, int] = {}
    names: list[str] = []
    new = []
    for name in factor.names:
        new.append(first.setdefault(fold(name), len(first)))
        names += [name] * (len(first) > len(names))
    if len(names) == len(factor.names):
        return factor
    return Factor(np.array([*new, -1], dtype=factor.codes.dtype)[factor.codes], tuple(names))
