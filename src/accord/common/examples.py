"""The synthetic studies that come with accord."""

from pathlib import Path

from accord.data.errors import InputError, listing, quote

_FOLDER = Path(__file__).parent.parent / "examples"


def example(name: str) -> Path:
    """The path of one of the synthetic studies that the documentation uses.

    Parameters
    ----------
    name
        Its file's name, such as "panel.csv" or "clinical.csv".

    Examples
    --------
    >>> import accord
    >>> accord.read(accord.example("panel.csv")).raters
    ('r1', 'r2', 'r3')

    References
    ----------
    docs/getting-started.md and the guides beside it describe them.
    """
    names = sorted(path.name for path in _FOLDER.iterdir())
    if name not in names:
        raise InputError(f"There is no example {quote(name)}.", f"use one of {listing(names, 20)}.")
    return _FOLDER / name
