"""Records as the rounds of a comparison."""

from collections.abc import Mapping, Sequence

from accord.common.anonymizing import anonymized
from accord.common.notes import disclosures
from accord.comparison.rounds import Round
from accord.data.errors import OptionError
from accord.data.messages import option
from accord.data.source import Source
from accord.options.values import DEFAULTS, READING, Options
from accord.records.record import Record

_CONVENTIONS = ("scale", "weights", "merge", "single_ratings", "min_overlap", "pair_weighting")
_DESIGN = ("cluster", "item_weight")


def recorded_rounds(
    sources: Mapping[int, Source], titles: Sequence[str], given: Options
) -> tuple[dict[int, Round], Options]:
    """Returns the records as rounds, by place, and their options, which must be the same in all."""
    fixed = (*READING, "categories", "drop_rater", "multi_label", "codebook", "define")
    if refused := [option(name) for name in given.changed() if name in fixed]:
        raise OptionError(f"A record's ratings are fixed, so {', '.join(refused)} cannot apply.")
    records = {place: Record.read(source) for place, source in sources.items()}
    rounds = {place: _round(record, titles[place], given) for place, record in records.items()}
    stored = [record.options for record in records.values()]
    if given.scale.scale and {options.scale.scale for options in stored} - {
        None,
        given.scale.scale,
    }:
        raise OptionError(
            f"A record keeps the {option('scale')} that it was made with.",
            "leave it out, or compare the ratings files.",
        )
    for name in _DESIGN:
        records_differ = len({bool(options[name]) for options in stored}) > 1
        if records_differ or (given[name] and not stored[0][name]):
            raise OptionError(f"Only some rounds have {option(name)}.", "record them all alike.")
    for name in _CONVENTIONS:
        if name not in given.changed() and len({options[name] for options in stored}) > 1:
            raise OptionError(
                f"The records differ in {option(name)}.", "give it, to use one for all."
            )
    shared = {name: stored[0][name] for name in (*_CONVENTIONS, *_DESIGN)}
    return rounds, given.updated(**shared | given.changed())


def _round(record: Record, title: str, given: Options) -> Round:
    record.require_intact()
    study = record.study()
    protocol = record.protocol
    dropped = DEFAULTS.updated(drop_rater=record.options.reading.drop_rater)
    if given.report.anonymize:
        dropped = anonymized(study.parts[0].ratings, dropped)[1]
    terms = protocol.terms() if protocol else None
    return Round(
        title,
        study,
        rubric_version=terms.rubric_version if terms else None,
        notes=tuple(disclosures(dropped)),
        planned_primary=terms.plan.primary if terms else None,
        anonymous=record.options.report.anonymize,
    )
