"""Points out rare labels that are one edit away from a common one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from accord.model.errors import quote
from accord.model.messages import option
from accord.model.receipt import Note
from accord.model.scale import Scale

_MOST_NAMED = 5
_TIMES_AS_COMMON = 5
_LONGEST_LABEL = 60  # characters; the work for a label grows with the square of its length
_SHORT_PAIR = 4  # characters in two labels together; codes so short are often one edit apart


def typos_among(labels: Sequence[str], totals: Sequence[int]) -> list[tuple[int, int]]:
    """The places of a few likely typos, each with the place of the label that was meant."""
    return list(islice(_one_slip_apart(labels, totals), _MOST_NAMED))


def _one_slip_apart(labels: Sequence[str], totals: Sequence[int]) -> Iterator[tuple[int, int]]:
    # Two words are one edit apart only if dropping at most one letter from each makes them equal.
    commonest: dict[str, int] = {}
    for place in sorted(range(len(labels)), key=lambda each: -totals[each]):
        word = labels[place].casefold()
        if not 2 <= len(word) <= _LONGEST_LABEL:
            continue
        stems = [word, *(word[:n] + word[n + 1 :] for n, c in enumerate(word) if not c.isdigit())]
        near = [commonest.setdefault(stem, place) for stem in stems if len(stem) > 1]
        best = max(near, key=totals.__getitem__)
        is_rare = totals[best] >= _TIMES_AS_COMMON * totals[place]
        if is_rare and len(word + labels[best]) > _SHORT_PAIR:
            yield place, best


def likely_typos(
    scale: Scale, category: Mapping[str, int], used: Mapping[str, int]
) -> tuple[Note, ...]:
    names, totals = scale.categories, [0] * len(scale)
    for text, place in category.items():
        totals[place] += used[text]
    return tuple(
        Note(
            "possible-typo",
            f"{quote(names[typo])} ({totals[typo]:,}) may be a typo for "
            f"{quote(names[meant])} ({totals[meant]:,}). They were kept apart.",
            f"Correct the cells, or join them with {option('merge')}.",
        )
        for typo, meant in typos_among(names, totals)
    )
