"""The call behind `accord judge`."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Unpack, overload

from accord.common.documented import documented
from accord.common.inputs import buffered, load_study, parse_for, paths_of
from accord.data.text import text_of
from accord.judging.result import JudgeReport, ScorecardReport, UntestedReport, Verdict
from accord.judging.scorecard import scorecard
from accord.options.declarations import as_number
from accord.options.keywords import JudgeKeywords
from accord.options.values import Options


@overload
def judge(
    data: object, *, model: str | int, epsilon: float = 0.2, **options: Unpack[JudgeKeywords]
) -> JudgeReport: ...
@overload
def judge(
    data: object,
    *,
    model: Iterable[str | int],
    epsilon: float = 0.2,
    **options: Unpack[JudgeKeywords],
) -> ScorecardReport: ...
@documented("judge")
def judge(
    data: object,
    *,
    model: str | int | Iterable[str | int],
    epsilon: float = 0.2,
    **options: Unpack[JudgeKeywords],
) -> ScorecardReport:
    """Whether a model can stand in for a human rater, by the alternative annotator test.

    One human is enough for `against_humans` and `corrected`, but not for the test, whose figures
    are then absent. With several models or variables, the figures are only in `scorecard`.

    Parameters
    ----------
    data
        The model's and the humans' ratings, in any form that `analyze` takes.
    model
        The name of the rater who is a model, or a list of several.
    epsilon
        The allowance for a model's lower cost: 0.2 against experts, 0.1 against a crowd.
    {options}

    Examples
    --------
    >>> import accord
    >>> verdict = accord.judge(accord.example("round2.csv"), model="model", epsilon=0.1)
    >>> verdict.passes, verdict.winning_rate, verdict.baseline.winning_rate
    (True, 1.0, 0.0)

    References
    ----------
    Calderon, N., Reichart, R., & Dror, R. (2025). The alternative annotator test for
    LLM-as-a-judge. Proceedings of ACL 2025.
    """
    parsed, extra = parse_for("judge", options, data)
    models = list(map(text_of, [model] if isinstance(model, (str, Integral, int)) else model))
    parsed = with_models(parsed, models)
    data = buffered(data)
    study = load_study("judge", data, parsed, extra, known_raters=models)
    report = scorecard(study, models, as_number("epsilon", epsilon), parsed)
    report = replace(report, inputs=paths_of(data, options.get("weights"), options.get("codebook")))
    first, *others = report.scorecard
    if others:
        return report
    kind = JudgeReport if isinstance(first, Verdict) else UntestedReport
    return kind(**vars(report) | vars(first))


def with_models(options: Options, models: list[str]) -> Options:
    """Returns the options with the models added to any list of the raters who count."""
    named = options.reading.raters
    return options.updated(raters=tuple(dict.fromkeys([*named, *models]))) if named else options
