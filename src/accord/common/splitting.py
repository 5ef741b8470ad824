"""The one place where a study is split by variable, group and occasion.

A feature works on one part at a time. A study that names no variable is a study of one.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Generic, Literal, NamedTuple, TypeVar

from accord.common.notes import about
from accord.common.preparing import merged, options_that_apply
from accord.data import progress
from accord.data.errors import AccordError, InputError, OptionError, listing
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.study import Part, Study
from accord.options.values import Options

Given = TypeVar("Given")
Worked = TypeVar("Worked")


def split(study: Study, by: Literal["variable", "group", "occasion"]) -> dict[str, Study]:
    """Returns a study for each name, which is blank where there are none. Splits can be nested."""
    parts: dict[str, list[Part]] = {}
    for part in study.parts:
        if by != "group":
            parts.setdefault(getattr(part, by), []).append(part)
        elif part.ratings.items.group is None:
            parts.setdefault("", []).append(part)
        else:
            for name, ratings in part.ratings.groups():
                parts.setdefault(name, []).append(part._replace(ratings=ratings))
    refused = {} if by == "variable" else study.refused
    return {
        name: Study(study.plan, tuple(members), refused, context=study.context)
        for name, members in parts.items()
    }


class OneVariable(NamedTuple):
    name: str
    study: Study
    options: Options  # without any merge or positive label that belongs to other variables

    @property
    def source(self) -> Ratings:
        """The ratings of its first occasion, as they were read."""
        return self.study.parts[0].ratings

    def merged(self) -> Ratings:
        return merged(self.source, self.options.scale.merge)


def variables_of(study: Study, options: Options) -> dict[str, OneVariable]:
    options_for = options_that_apply(options, [study])
    return {
        name: OneVariable(name, alone, options_for(alone))
        for name, alone in split(study, "variable").items()
    }


@dataclass(frozen=True)
class Outcomes(Generic[Worked]):
    results: dict[str, Worked]  # never empty
    refused: dict[str, AccordError]


def for_each(
    task: str,
    parts: Mapping[str, Given],
    work: Callable[[Given], Worked],
    refused: Mapping[str, AccordError],
) -> Outcomes[Worked]:
    """Returns each part's result, or why it has none. If none has one, the first reason is raised.

    `refused` has the parts that were given up earlier, and `task` words the progress bar.
    """
    outcomes: Outcomes[Worked] = Outcomes({}, dict(refused))
    for name, part in progress.each(task, parts.items()):
        try:
            outcomes.results[name] = work(part)
        except (InputError, OptionError) as error:
            outcomes.refused[name] = error
    if not outcomes.results:
        raise next(iter(outcomes.refused.values()))
    return outcomes


def notes_of_parts(
    notes_by_part: Mapping[str, Iterable[Note]], in_general_words: Mapping[str, str] = {}
) -> list[Note]:
    """Returns each note once. One that holds for only some parts says which.

    A note whose code is `in_general_words` is given in those, and names no part.
    """
    holders: dict[Note, list[str]] = {}
    for name, notes in notes_by_part.items():
        for note in notes:
            general = in_general_words.get(note.code)
            holders.setdefault(replace(note, message=general) if general else note, []).append(name)
    return [
        note
        if len(names) == len(notes_by_part) or note.code in in_general_words
        else about(listing(names, 5), note)
        for note, names in holders.items()
    ]
