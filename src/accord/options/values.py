"""The options that the library, the command line, the web form and records share."""

from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import PurePath
from typing import Any

from accord.data.errors import OptionError
from accord.data.fields import Json, to_json
from accord.data.messages import option
from accord.data.weights import ORDERED_KINDS, ORDERED_WEIGHTS, WeightMatrix
from accord.options.checks import (
    SCIPY_NAMES,
    check_estimation,
    check_preferences,
    check_reading,
    check_scale,
    check_task,
    coerce,
)
from accord.options.declarations import (
    SPECS,
    DesignOptions,
    EstimateOptions,
    ReadOptions,
    ReportOptions,
    ScaleOptions,
    TaskOptions,
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Every choice that changes a result, by stage. `Options.of` builds and checks one."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    scale: ScaleOptions = field(default_factory=ScaleOptions)
    design: DesignOptions = field(default_factory=DesignOptions)
    estimation: EstimateOptions = field(default_factory=EstimateOptions)
    task: TaskOptions = field(default_factory=TaskOptions)
    report: ReportOptions = field(default_factory=ReportOptions)

    @staticmethod
    def of(**keywords: Any) -> "Options":
        given = {
            SCIPY_NAMES.get(key, key): value for key, value in keywords.items() if value is not None
        }
        options = DEFAULTS.updated(**{name: coerce(name, value) for name, value in given.items()})
        check_reading(options.reading)
        check_estimation(options.estimation)
        check_task(options.task)
        said = given.keys() & {*vars(options.scale), "method"}
        if options.task.every_difference and (unusable := [n for n in said if options[n]]):
            raise OptionError(
                f"{option('every_difference')} takes each cell as it was typed, so "
                f"{option(min(unusable))} cannot apply."
            )
        if "qwk" in options.estimation.named and options.scale.weights is None:
            options = options.updated(weights="quadratic")
        check_scale(options.scale, options.estimation)
        check_preferences(options.reading, options.scale, options.estimation)
        return options

    def __getitem__(self, name: str) -> Any:
        """An option's value, by the name that users know."""
        return getattr(getattr(self, _STAGE[name]), name)

    def updated(self, **values: Any) -> "Options":
        stages = dict(vars(self))
        for name, value in values.items():
            stages[_STAGE[name]] = replace(stages[_STAGE[name]], **{name: value})
        return Options(**stages)

    def changed(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        return {name: value for name in SPECS if (value := self[name]) != DEFAULTS[name]}

    def to_dict(self) -> Json:
        """The options that were set, as JSON, with no local path."""
        given = self.changed()
        if isinstance(self.scale.weights, WeightMatrix):
            given["weights"] = asdict(self.scale.weights)
        if self.design.reference is not None:
            given["reference"] = PurePath(self.design.reference).name
        if self.estimation.bootstrap is not None:
            given["seed"] = self.estimation.seed
        return {name: to_json(value) for name, value in given.items()}

    @property
    def numeric(self) -> bool:
        """Whether labels that spell numbers are to be taken by value."""
        is_ordered = self.scale.scale in ORDERED_KINDS or self.scale.weights in ORDERED_WEIGHTS
        return is_ordered or self.estimation.wants_numbers

    @property
    def leaves_scale_open(self) -> bool:
        """Whether no option says what the labels are, or names the coefficient that leads."""
        estimation = self.estimation
        is_said = self.scale.scale or self.scale.weights is not None or estimation.wants_numbers
        return not (is_said or estimation.coefficient or estimation.primary)


def weights_from_json(value: Any) -> Any:
    """What `Options.to_dict` made of the weights, as the option takes them."""
    if not isinstance(value, dict):
        return value
    labels = value.get("labels")
    return WeightMatrix(tuple(map(tuple, value["rows"])), labels and tuple(labels))


DEFAULTS = Options()
_STAGE = {
    declared.name: stage for stage, group in vars(DEFAULTS).items() for declared in fields(group)
}
READING = (*(name for name in vars(DEFAULTS.reading) if name != "drop_rater"), "missing")
DESIGN = tuple(vars(DEFAULTS.design))
