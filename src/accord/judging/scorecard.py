"""Every model against the humans, on every variable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.common.anonymizing import anonymized_study
from accord.common.model_names import named_like_models, who_is_human
from accord.common.notes import disclosures
from accord.common.result_parts import HowRead
from accord.common.scale_kinds import in_spelled_order, is_scale_in_doubt, options_on_its_scale
from accord.common.splitting import notes_of_parts, variables_of
from accord.data import progress
from accord.data.errors import AmbiguityError, InputError, Offer, OptionError, listing
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.study import Study, places_of_raters
from accord.data.weights import ORDERED_WEIGHTS, WeightMatrix
from accord.judging.model_check import ModelCheck
from accord.judging.result import NoVerdict, ScorecardReport, Verdict
from accord.judging.trial import TooFewHumansError, Trial
from accord.judging.unanswered import answered, with_blanks_as_wrong
from accord.options.values import Options

_RANDOM_SAMPLE = Note(
    "random-sample",
    "A corrected figure holds only if the humans' items were drawn at random from all, and takes "
    "the humans to be right.",
)
_PAIRS_AS_INDEPENDENT = Note(
    "pairs-independent", "The replacement test takes the pairs of one item as independent."
)


def _named(keyword: str, names: Sequence[str], raters: Sequence[str]) -> list[str]:
    return [raters[place] for place in places_of_raters(keyword, names, raters)]


def _humans(raters: Sequence[str], models: Sequence[str], options: Options) -> list[str]:
    """Returns the humans' names, or asks for them if some other rater is named like a model.

    A model that counted as a human would make another model look better than it is.
    """
    if options.task.humans:
        humans = _named("humans", options.task.humans, raters)
        if both := set(humans) & set(models):
            raise OptionError(f"{listing(both)} is given both as a model and as a human.")
        return humans
    others = [name for name in raters if name not in models]
    if set(named_like_models(raters)).isdisjoint(others):
        return others
    raise who_is_human(
        others,
        "models too, and the test holds a model against humans only.",
        f" To judge several models, repeat {option('model')}.",
        fewest=1,
    )


def _judged(
    ratings: Ratings, model: str, variable: str | None, epsilon: float, options: Options
) -> tuple[Verdict | NoVerdict, list[Note]]:
    """`ratings` are those of this model and of the humans."""
    meaning = options.task.unanswered
    its_items, notes = answered(ratings, model, meaning)
    figures = ModelCheck(its_items, model, options).figures()
    if meaning == "wrong":
        weights = options_on_its_scale(ratings, options).scale.weights
        if isinstance(weights, WeightMatrix):
            raise OptionError(f"Under your own {option('weights')}, no label is the wrong one.")
        is_ordered = ratings.scale.measured or weights in ORDERED_WEIGHTS
        its_items = with_blanks_as_wrong(ratings, model, is_ordered=is_ordered)
        against_humans = ModelCheck(its_items, model, options).against_humans()
        figures = replace(figures, against_humans=against_humans)
    notes += [_RANDOM_SAMPLE] if figures.corrected and figures.unchecked else []
    trial = Trial(its_items, model, epsilon, options.updated(by=None))
    try:
        verdict = trial.verdict(variable)
    except TooFewHumansError as error:
        untested = NoVerdict(variable=variable, model=model, reason=error.cause, **vars(figures))
        return untested, [*notes, *trial.assumptions()]
    notes += [_PAIRS_AS_INDEPENDENT] if ratings.items.cluster is not None else []
    return replace(verdict, **vars(figures)), [*notes, *trial.notes(), *trial.assumptions()]


def _ask_for_the_scale(study: Study, options: Options) -> None:
    """As mere names, a score that misses by the whole scale is no worse than one a step off."""
    merged = {
        name: (one.merged(), one.options) for name, one in variables_of(study, options).items()
    }
    in_doubt = {name: both[0] for name, both in merged.items() if is_scale_in_doubt(*both)}
    if not in_doubt:
        return
    grades = in_spelled_order(next(iter(in_doubt.values()))).scale.categories
    of_variables = f" of {listing(in_doubt)}" if study.has_several_variables else ""

    def offer(says: str, kind: str) -> Offer:
        if len(in_doubt) == len(merged):
            return Offer(says, {"scale": kind})
        return Offer(says, {"define": [f"{name}.scale={kind}" for name in in_doubt]})

    raise AmbiguityError(
        f"The labels{of_variables} may be ordered ({listing(grades, 12)}), and the verdict depends "
        "on whether a far miss counts more than a near one.",
        [
            offer("Ordered grades.", "ordinal"),
            offer("Evenly spaced scores.", "interval"),
            offer("Only names: every miss counts alike.", "nominal"),
        ],
        question="What are the labels?",
        hint=f"if they differ, give each its scale with {option('define')} or a codebook."
        if len(in_doubt) > 1
        else "",
    )


def scorecard(
    study: Study, models: Sequence[str], epsilon: float, options: Options
) -> ScorecardReport:
    if not 0 <= epsilon < 1:
        raise OptionError(f"{option('epsilon')} must be at least 0 and below 1, such as 0.1.")
    _refuse_what_cannot_be_judged(study)
    models = _named("model", models, study.raters)
    humans = _humans(study.raters, models, options)
    _ask_for_the_scale(study, options)
    if options.report.anonymize:
        real_names = study.raters
        study, options = anonymized_study(study, options)
        neutral = dict(zip(real_names, study.raters, strict=True))
        models = [neutral[name] for name in models]
        humans = [neutral[name] for name in humans]
        options = options.updated(humans=options.task.humans and tuple(humans))
    rows: list[Verdict | NoVerdict] = []
    notes_by_row: dict[str, list[Note]] = {}
    variables = variables_of(study, options).values()
    for variable in progress.each("Testing the variables", variables):
        name = variable.name if study.has_several_variables else None
        ratings = variable.merged()
        trial_options = variable.options.updated(anonymize=False, merge=())
        for model in models:
            keep = np.isin(np.array(ratings.raters), [model, *humans])
            title = ", ".join(filter(None, [model, name]))
            try:
                row, notes = _judged(ratings.of_raters(keep), model, name, epsilon, trial_options)
                rows.append(row)
                notes_by_row[title] = [*notes, *ratings.receipt.notes]
            except (InputError, OptionError) as error:
                if isinstance(error, AmbiguityError) or not (name or models[1:]):
                    raise
                rows.append(NoVerdict(variable=name, model=model, reason=error.cause))
    rows += [
        NoVerdict(variable=name, model=model, reason=error.cause)
        for name, error in study.refused.items()
        for model in models
    ]
    notes = notes_of_parts(notes_by_row)
    if models[1:]:
        message = "Each line is tested by itself. The best of several was also helped by chance."
        notes.append(Note("several-comparisons", message))
    return ScorecardReport(
        passes=all(row.passes for row in rows),
        scorecard=rows,
        receipt=HowRead.of(study.receipt()),
        options=options,
        notes=[*disclosures(options, [part.ratings for part in study.parts]), *notes],
    )


def _refuse_what_cannot_be_judged(study: Study) -> None:
    ratings = study.parts[0].ratings
    if ratings.summaries is not None:
        raise InputError(
            "judge needs each item's pattern of ratings, and the engine sent only summaries.",
            "write the frame to Parquet files, or collect it yourself.",
        )
    if ratings.patterns is None or ratings.raters is None:
        raise InputError("The test needs to know who gave each rating, item by item.")
    if study.occasions[1:]:
        raise InputError(
            f"The study has several occasions, and this takes one: {listing(study.occasions)}."
        )
