"""The calls behind `accord protocol new` and `accord protocol freeze`."""

from pathlib import Path

from accord.data.source import Source
from accord.data.terms import FrozenTerms
from accord.documents.files import write_atomically
from accord.options.keywords import FilePath
from accord.records.protocol import Protocol, template


def protocol_new(path: FilePath) -> None:
    """Write a commented protocol to fill in.

    Parameters
    ----------
    path
        Where to write it. An existing file is never replaced.

    Examples
    --------
    >>> import accord, pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "protocol.toml")
    >>> accord.protocol_new(path)
    >>> "construct" in path.read_text("utf-8")
    True

    References
    ----------
    docs/formats.md describes the format.
    """
    write_atomically(Path(path), template().encode())


def protocol_freeze(path: FilePath) -> FrozenTerms:
    """Seal a completed protocol in place and give its terms, or refuse with all that it lacks.

    Parameters
    ----------
    path
        The protocol's file.

    Examples
    --------
    >>> import accord, shutil, tempfile
    >>> path = shutil.copy(accord.example("protocol.toml"), tempfile.mkdtemp())
    >>> accord.protocol_freeze(path).plan.primary
    'randolph'

    References
    ----------
    docs/formats.md says what the seal shows.
    """
    protocol = Protocol.read(Source.at(Path(path)))
    frozen = protocol.frozen()
    if frozen is not protocol:
        write_atomically(Path(path), frozen.text.encode(), overwrite=True)
    return frozen.sealed_terms()
