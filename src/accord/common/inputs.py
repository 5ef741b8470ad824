"""From a call's arguments to options, and from its data to ratings."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

from accord.common.side_tables import read_codebook, read_weights
from accord.data.errors import AmbiguityError, InputError, Offer, OptionError
from accord.data.messages import Message, option
from accord.data.ratings import Ratings
from accord.data.scale import values_of
from accord.data.source import Source, sources_of
from accord.data.study import Study
from accord.data.text import as_texts
from accord.data.weights import WEIGHTS
from accord.options.checks import adds_to, check_primary
from accord.options.declarations import SPECS
from accord.options.keywords import TAKES
from accord.options.request import request_of
from accord.options.values import DEFAULTS, DESIGN, READING, Options
from accord.reading.guess.doubts import ask_if_study_is_ambiguous
from accord.reading.load import Purpose, read_study

_MOST_COLUMNS_OF_GROUPS = 4
_PURPOSES: dict[str, Purpose] = {
    **dict.fromkeys(("read", "codebook"), "reading"),
    **dict.fromkeys(
        ("analyze", "compare", "amend", "judge", "consensus", "reconcile", "ioa"), "analysis"
    ),
}


@dataclass(frozen=True, repr=False)
class StudyAsRead(Study):
    """A study that remembers how it was read, since other options may need it read again."""

    data: Any = None
    options: Options = DEFAULTS
    extra: Mapping[str, Any] = field(default_factory=dict)

    def extra_with(self, options: Options, extra: Mapping[str, Any]) -> dict[str, Any]:
        """Returns its values beside the data, but for those that now have a column or others."""
        return {name: values for name, values in self.extra.items() if options[name] == name} | {
            **extra
        }


def parse(keywords: Mapping[str, Any], *data: Any) -> tuple[Options, dict[str, Any]]:
    """The options, and any values that were given for each item in place of a column's name.

    A study among the `data` brings the options that it was read with.
    """
    studies = [source.options for source in data if isinstance(source, StudyAsRead)]
    if not keywords and not studies:
        return DEFAULTS, {}
    saved: dict[str, Any] = {}
    if keywords.get("reading") is not None:
        from accord.common.saved_reading import options_in

        files = sources_of(keywords["reading"]) or []
        if len(files) != 1:
            raise OptionError(f"{option('reading')} takes one file.")
        saved = options_in(files[0])
    extra = {
        name: keywords[name]
        for name in DESIGN
        if hasattr(keywords.get(name), "__len__") or hasattr(type(keywords.get(name)), "columns")
        if not isinstance(keywords[name], (str, os.PathLike))
        if not (name == "by" and _are_headings(keywords[name]))
    }
    read: dict[str, Any] = {name: name for name in extra}
    if keywords.get("codebook") is not None:
        read["codebook"] = read_codebook(keywords["codebook"])
    explicit = {
        name: value
        for name, value in keywords.items()
        if value is not None and not _is_empty(value)
    }
    for name in saved.keys() & explicit.keys():
        if SPECS[name].kind == "repeated":
            explicit[name] = tuple(
                dict.fromkeys((*as_texts(saved[name]), *as_texts(explicit[name])))
            )
    if "question" in explicit:
        saved.pop("label", None)
    options = Options.of(**{**saved, **explicit, **read, "reading": None})
    weights = options.scale.weights
    if isinstance(weights, str) and weights not in WEIGHTS:
        options = options.updated(weights=read_weights(weights))
    given = options.changed()
    for name in {name for study in studies for name in study.changed()} - given.keys():
        if all(study[name] == studies[0][name] for study in studies):
            options = options.updated(**{name: studies[0][name]})
        elif name not in READING:
            raise OptionError(f"The studies differ in {option(name)}.", "give one for all.")
    return options, extra


def _are_headings(values: Any) -> bool:
    """A few different names stand for columns, since rows' groups would recur."""
    is_list = isinstance(values, (list, tuple)) and 0 < len(values) <= _MOST_COLUMNS_OF_GROUPS
    return (
        is_list and all(isinstance(name, str) for name in values) and len({*values}) == len(values)
    )


def _is_empty(value: Any) -> bool:
    """The command line gives this for a repeatable option that was not used."""
    return type(value) is tuple and not value


def parse_for(
    command: str, keywords: Mapping[str, Any], *data: Any
) -> tuple[Options, dict[str, Any]]:
    options, extra = parse(keywords, *data)
    if others := [option(name) for name in options.changed() if name not in TAKES[command]]:
        raise OptionError(f"{', '.join(others)} cannot be used in {command}.")
    check_primary(options.estimation.primary, command)
    return options, extra


def buffered(data: Any) -> Any:
    """The data, with any stream read to its end, so that it can be used more than once."""
    return sources_of(data) or data


def files_of(data: Any) -> list[Source]:
    """The files behind data that is `buffered`."""
    data = data.data if isinstance(data, StudyAsRead) else data
    return data if type(data) is list and data and isinstance(data[0], Source) else []


def paths_of(data: Any, *others: Any) -> list[Path]:
    """The files that were read, which no report may replace."""
    given = [*(source.content for source in files_of(data)), *others]
    return [Path(path) for path in given if isinstance(path, (str, os.PathLike))]


def load_study(
    command: str,
    data: Any,
    options: Options,
    extra: Mapping[str, Any] | None = None,
    known_raters: Sequence[str] = (),
    *,
    has_protocol: bool = False,
) -> Study:
    """Returns the study for a command. `known_raters` count, whatever their names or ratings."""
    purpose = _PURPOSES.get(command, "one variable")
    if isinstance(data, StudyAsRead):
        options = data.options.updated(**options.changed())
    request = request_of(options, command)
    if has_protocol:
        request = request._replace(uses_file_scales=False, leaves_scale_open=False)
    if known_raters:
        raters = (*known_raters, *(options.task.humans or ()))
        request = request._replace(known_raters=raters, are_all_known=bool(options.task.humans))
    try:
        if not isinstance(data, StudyAsRead):
            return read_study(data, request, extra or {}, purpose)
        as_read = request_of(data.options)
        if not data.plan.measured:  # then it is the same study for every call
            as_read = as_read._replace(takes_scores=request.takes_scores and as_read.takes_scores)
        if not data.plan.uses_file_scales:
            as_read = as_read._replace(uses_file_scales=request.uses_file_scales)
        as_read = as_read._replace(leaves_scale_open=request.leaves_scale_open)  # it only asks
        if extra or request != as_read:
            return read_study(data.data, request, data.extra_with(options, extra or {}), purpose)
        ask_if_study_is_ambiguous(data, request, is_analysed=purpose != "reading")
        return data
    except AmbiguityError as error:
        raise _answerable(error, command, options) from None


def load(
    command: str, data: Any, options: Options, extra: Mapping[str, Any] | None = None
) -> Ratings:
    """The ratings of the study's one variable."""
    study = load_study(command, data, options, extra)
    try:
        return study.only_ratings()
    except AmbiguityError as error:
        raise _answerable(error, command, options) from None


def _lists_words(reading: Offer) -> bool:
    defined = (
        entry.categories or ()
        for entry in Options.of(define=reading.options.get("define")).scale.entries
    )
    return any(
        values_of(labels) is None for labels in (reading.options.get("categories", ()), *defined)
    )


def _answerable(error: AmbiguityError, command: str, options: Options) -> AmbiguityError:
    """Returns the error with only the answers that can be added to the command as it was given."""
    given = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in options.changed().items()
    }
    takes = {*TAKES[command], "raters"}

    def without_given(answer: Offer) -> Offer:
        new = {name: value for name, value in answer.options.items() if given.get(name) != value}
        return replace(answer, options=new)

    def can_be_added(answer: Offer) -> bool:
        if not answer.options or not answer.options.keys() <= takes:
            return False
        repeated = given.keys() & answer.options
        return all(adds_to(name, given[name], answer.options[name]) for name in repeated)

    error.readings = tuple(filter(can_be_added, map(without_given, error.readings)))
    if options.numeric and any(map(_lists_words, error.readings)):
        # accord lists words by the alphabet, which must never become the order of a scale.
        error.readings = tuple(filterfalse(_lists_words, error.readings))
        error.hint = Message(
            f"to keep every label, list them from lowest to highest with {option('categories')}."
        )
    return error


def one_file(file: object) -> Source:
    sources = sources_of(file)
    if not sources or len(sources) > 1:
        raise InputError("A protocol or a record must be one file.")
    return sources[0]
