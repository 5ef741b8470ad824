"""The options that the library, the command line, the web form and records share."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import PurePath
from typing import Any

from accord.model import limits
from accord.model.codebook import DEFINITION, Entry, combined
from accord.model.coefficients import COEFFICIENTS, NAMES, OTHER_NAMES
from accord.model.errors import OptionError, listing, quote
from accord.model.fields import Json, to_json
from accord.model.messages import option
from accord.model.scale import fold, seconds_of

ORDERED_WEIGHTS = ("linear", "quadratic", "ordinal", "ratio", "radical", "circular", "bipolar")
SET_WEIGHTS = ("masi", "jaccard")
WEIGHTS = ("nominal", *ORDERED_WEIGHTS, *SET_WEIGHTS)
KINDS_OF_F1 = ("f1", "exact", "iou", "any", "tolerance")
_WEIGHT_SYNONYMS = {"identity": "nominal", "interval": "quadratic"}
_RANGE = re.compile(r"(-?\d{1,3}) ?(?:-|\u2013|to|\.\.) ?(-?\d{1,3})")
_CODE_AND_MEANING = re.compile(r"(-?\d+) ?= ?\D")
SCIPY_NAMES = {"n_resamples": "bootstrap", "rng": "seed"}


@dataclass(frozen=True)
class WeightMatrix:
    """A user's agreement weights, with the categories of its rows if it names them."""

    rows: tuple[tuple[float, ...], ...]
    labels: tuple[str, ...] | None = None


class ColumnName(str):
    """A reference that may only be a column, never a file on this machine."""


@dataclass(frozen=True)
class Spec:
    """How an option is typed and described."""

    kind: str  # flag, switch, text, integer, number, list or repeated
    help: str
    metavar: str = ""
    choices: tuple[str, ...] = ()


def _option(kind: str, help: str, metavar: str = "", default: Any = None, of: str = "") -> Any:
    default = {"flag": False, "repeated": ()}.get(kind, default)
    spec = Spec(kind, help, metavar or of.replace(" ", "|"), tuple(of.split()))
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Where the ratings stand in the input, and which raters count."""

    layout: str | None = _option("text", "How the table is laid out.", of="wide long counts table")
    transpose: bool = _option("flag", "Wide, with a rater per row.")
    header: bool | None = _option("switch", "Whether the first row names the columns.")
    header_row: int | None = _option("integer", "The row that names the columns.", "N")
    unnamed_raters: bool = _option("flag", "Columns are rating slots, not people.")
    item: str | None = _option("text", "The column, or columns, of item ids.", "A,B")
    rater: str | None = _option("text", "The column of rater names (long layout).", "COLUMN")
    label: str | None = _option("text", "The column of labels (long layout).", "COLUMN")
    raters: tuple[str, ...] | None = _option("list", "The raters who count.", "A,B,C")
    drop_rater: tuple[str, ...] = _option("repeated", "Leave a rater out.", "NAME")
    count: str | None = _option("text", "Each row stands for this many items.", "COLUMN")
    match_rows: bool = _option("flag", "Raters' files hold the same items in the same order.")
    variables: tuple[str, ...] | None = _option("list", "The variables that count.", 'A,B,"q*"')
    variable: str | None = _option("text", "The column that names each row's variable.", "COLUMN")
    occasion: str | None = _option("text", "The column that tells repeated readings.", "COLUMN")
    raters_per_variable: int | None = _option(
        "integer", "Each run of this many columns is one variable.", "N"
    )
    sheet_per_rater: bool = _option("flag", "Each sheet of the workbook is a rater.")
    sheet_per_variable: bool = _option("flag", "Each sheet of the workbook is a variable.")
    sheet: str | None = _option("text", "The sheet of a workbook.", "NAME")
    question: str | None = _option("text", "The question of an export.", "NAME")
    encoding: str | None = _option("text", "The text encoding, such as cp1251.", "NAME")
    quotes: bool | None = _option("switch", "Whether quotation marks enclose cells.")
    decimal: str | None = _option("text", "The decimal mark.", of=". ,")
    keep_unfinished: bool = _option("flag", "Count unfinished Qualtrics responses.")
    unticked: str | None = _option(
        "text", "Whether a question with no box ticked was answered.", of="answer gap"
    )
    duplicates: str | None = _option(
        "text", "Which to keep where a rater rated an item twice.", of="first last"
    )


@dataclass(frozen=True, kw_only=True)
class ScaleOptions:
    """What a variable's labels mean."""

    categories: tuple[str, ...] | None = _option(
        "list", "The categories on offer, in order. Any other label is refused.", "A,B,C"
    )
    missing: tuple[str, ...] = _option("repeated", "A further spelling of 'not rated'.", "TOKEN")
    multi_label: str | None = _option(
        "text", "What separates the labels, where cells hold sets.", "SEP"
    )
    merge: tuple[str, ...] = _option("repeated", "Join categories and recompute.", "B,C=BC")
    weights: str | WeightMatrix | None = _option(
        "text", f"Partial credit: {', '.join(WEIGHTS)}, or a matrix in a file.", "NAME|FILE"
    )
    codebook: tuple[Entry, ...] | None = _option(
        "text", "The variables that count, each with its categories, weights and missing.", "FILE"
    )
    define: tuple[str, ...] = _option(
        "repeated", "One variable's categories, weights or missing.", "VARIABLE.FIELD=VALUE"
    )

    @property
    def entries(self) -> tuple[Entry, ...]:
        """What the codebook and the definitions say of each variable."""
        return combined([*(self.codebook or ()), *map(_parse_definition, self.define)])


@dataclass(frozen=True, kw_only=True)
class DesignOptions:
    """The columns that say how the items were sampled, and what they are held against."""

    cluster: str | None = _option("text", "Items that share this value are dependent.", "COLUMN")
    by: str | None = _option("text", "A result for each value of this column.", "COLUMN")
    item_weight: str | None = _option("text", "The items' sampling weights.", "COLUMN")
    reference: str | None = _option(
        "text", "A reference standard, which is not counted as a rater.", "COLUMN|RATER|FILE"
    )


@dataclass(frozen=True, kw_only=True)
class EstimateOptions:
    """Which figures are computed, by which conventions, and with which intervals."""

    coefficient: tuple[str, ...] = _option(
        "repeated",
        f"Only these, and no diagnostics: {', '.join(COEFFICIENTS)}, icc; or by another name: "
        f"{', '.join(OTHER_NAMES)}.",
        "NAME",
    )
    primary: str | None = _option(
        "text", "The coefficient that leads. By default the study's design chooses it.", "NAME"
    )
    positive: str | None = _option(
        "text", "Of two categories, the positive one, such as the finding being present.", "LABEL"
    )
    single_ratings: str = _option(
        "text",
        "Leave out items rated once, or let them enter the category shares.",
        default="drop",
        of="drop margins",
    )
    complete_items: bool = _option("flag", "Leave out items with a gap, as SPSS and irr do.")
    min_overlap: int | None = _option("integer", "Fewest shared items for Light's pairs.", "N")
    pair_weighting: str = _option(
        "text", "How pairs enter Light's mean.", default="equal", of="equal items"
    )
    confidence_level: float = _option("number", "The intervals' level.", "LEVEL", 0.95)
    interval: str = _option(
        "text", "The closed-form interval.", default="plus-four", of="plus-four wald"
    )
    bootstrap: int | None = _option("integer", "Resamples for a percentile interval.", "N")
    seed: int = _option("integer", "The bootstrap's seed.", "N", 0)
    resample: str = _option(
        "text", "What the bootstrap draws anew.", default="items", of="items raters both"
    )
    fail_under: tuple[str, ...] = _option(
        "repeated", "Fail unless the interval's lower end reaches this value.", "NAME=VALUE"
    )

    @property
    def named(self) -> tuple[str, ...]:
        """The coefficients that any option names."""
        primary = (self.primary,) if self.primary else ()
        return (*self.coefficient, *primary, *(self.thresholds if self.fail_under else ()))

    @property
    def wants_icc(self) -> bool:
        return any(name.startswith("icc") for name in self.named)

    @property
    def takes_scores(self) -> bool:
        """Whether no option names a coefficient for labels."""
        return self.positive is None and all(name.startswith("icc") for name in self.named)

    @property
    def icc_only(self) -> bool:
        return bool(self.coefficient) and all(name.startswith("icc") for name in self.named)

    @property
    def thresholds(self) -> dict[str, float]:
        parts = (rule.partition("=") for rule in self.fail_under)
        return {name.strip().lower(): as_number("fail_under", value) for name, _, value in parts}


@dataclass(frozen=True, kw_only=True)
class TaskOptions:
    """What only one command takes."""

    method: str | None = _option(
        "text",
        "How labels are chosen. By default the majority, and for measurements the mean.",
        of="majority dawid-skene mean median",
    )
    humans: tuple[str, ...] | None = _option("list", "The raters who are people.", "A,B,C")
    require_pass: bool = _option("flag", "Fail unless every model passes.")
    unmarked: str | None = _option(
        "text", "Whether a rater who has no row for an item saw it.", of="seen unseen"
    )
    iou: float = _option("number", "The intersection over union that makes a match.", "T", 0.5)
    tolerance: float | None = _option("number", "The window in which events match.", "SECONDS")
    length: float | None = _option("number", "Every item's length, where the data has none.", "N")
    bin: float | None = _option("number", "Count timed events into intervals so long.", "SECONDS")
    measure: str | None = _option(
        "text", "What the cells are, where they do not show it.", of="counts durations trials"
    )


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    anonymize: bool = _option("flag", "Use neutral names for items, raters, files and columns.")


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
        options = DEFAULTS.updated(**{name: _coerce(name, value) for name, value in given.items()})
        _check_reading(options.reading)
        _check_scale(options.scale)
        _check_estimation(options.estimation)
        _check_task(options.task)
        if "qwk" in options.estimation.named and options.scale.weights is None:
            return options.updated(weights="quadratic")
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
        return self.scale.weights in ORDERED_WEIGHTS or self.estimation.wants_icc


DEFAULTS = Options()
_STAGE = {each.name: stage for stage, group in vars(DEFAULTS).items() for each in fields(group)}
SPECS: dict[str, Spec] = {
    each.name: each.metadata["spec"] for group in vars(DEFAULTS).values() for each in fields(group)
}


def _check_reading(options: ReadOptions) -> None:
    if options.transpose and options.layout not in (None, "wide"):
        raise OptionError(f"{option('transpose', True)} applies to the wide layout only.")
    if options.raters_per_variable is not None and options.raters_per_variable < 2:
        raise OptionError(f"{option('raters_per_variable')} must be 2 or more.")
    sheet_choices = [options.sheet_per_rater, options.sheet_per_variable, options.sheet is not None]
    if sheet_choices.count(True) > 1:
        raise OptionError("Name one sheet, or say what each sheet is, but not both.")
    if options.header_row is not None and (options.header_row < 1 or options.header is False):
        raise OptionError(
            f"{option('header_row')} counts rows from 1, and does not go with "
            f"{option('header', False)}."
        )


def _check_scale(options: ScaleOptions) -> None:
    if options.multi_label == "":
        raise OptionError(
            f"{option('multi_label')} needs the character between labels, such as '|'."
        )
    for rule in options.merge:
        parse_merge(rule)
    for rule in options.define:
        _parse_definition(rule)


def _parse_definition(rule: str) -> Entry:
    if (found := DEFINITION.fullmatch(rule)) is None:
        raise OptionError(
            f"{option('define')} cannot read {quote(rule)}.",
            "write it as tone.categories=1,2,3 or tone.weights=ordinal or tone.missing=99.",
        )
    return entry_of(found[1], **{found[2]: found[3]})


def entry_of(
    variable: Any, categories: Any = None, weights: Any = None, missing: Any = None
) -> Entry:
    """A codebook's row. A list of labels may be a text with commas, or else with semicolons."""

    def labels(given: Any) -> tuple[str, ...]:
        if isinstance(given, str):
            return split_list(given if "," in given else given.replace(";", ","))
        return () if given is None else _coerce_several("missing", given)

    name, family = text_of(variable).strip(), fold(text_of(weights))
    family = _WEIGHT_SYNONYMS.get(family, family)
    if family and family not in WEIGHTS:
        raise OptionError(
            f"There are no weights {quote(family)}, which are given for {quote(name)}.",
            f"use one of {listing(WEIGHTS, 12)}.",
        )
    return Entry(
        name,
        _spelled_out(labels(categories)) or None,
        family or None,
        _spelled_out(labels(missing)),
    )


def _spelled_out(labels: tuple[str, ...]) -> tuple[str, ...]:
    """A codebook may give a range, as 1-5, or say what each code means, as 1=never."""
    if len(labels) == 1 and (ends := _RANGE.fullmatch(labels[0])) and int(ends[1]) < int(ends[2]):
        return tuple(map(str, range(int(ends[1]), int(ends[2]) + 1)))
    codes = [found[1] for label in labels if (found := _CODE_AND_MEANING.match(label))]
    return tuple(codes) if len(codes) == len(labels) else labels


def _check_task(options: TaskOptions) -> None:
    if not 0 < options.iou <= 1:
        raise OptionError(f"{option('iou')} must be above 0 and at most 1, such as 0.5.")
    if options.tolerance is not None and options.tolerance < 0:
        raise OptionError(f"{option('tolerance')} must not be negative.")
    for name, value in (("length", options.length), ("bin", options.bin)):
        if value is not None and value <= 0:
            raise OptionError(f"{option(name)} must be above 0.")


def _check_estimation(options: EstimateOptions) -> None:
    for name in options.coefficient:
        _check_choice("coefficient", name, (*NAMES, "icc"))
    if options.primary is not None:
        _check_choice("primary", options.primary, (*NAMES, "icc"))
    for rule in options.fail_under:
        if "=" not in rule:
            raise OptionError(f"{option('fail_under')} takes NAME=VALUE, not {quote(rule)}.")
    for name in options.thresholds:
        _check_choice("fail_under", name, (*NAMES, *KINDS_OF_F1))
    if not 0 < options.confidence_level < 1:
        raise OptionError(f"{option('confidence_level')} must lie between 0 and 1, such as 0.95.")
    if options.min_overlap is not None and options.min_overlap < 1:
        raise OptionError(f"{option('min_overlap')} must be 1 or more.")
    if options.bootstrap is not None and not 2 <= options.bootstrap <= limits.RESAMPLES:
        raise OptionError(f"{option('bootstrap')} takes 2 to {limits.RESAMPLES:,} resamples.")
    if options.seed < 0:
        raise OptionError(f"{option('seed')} must not be negative.")
    if options.resample != "items" and options.bootstrap is None:
        raise OptionError(
            f"{option('resample')} applies to the bootstrap.", f"add {option('bootstrap', 2000)}."
        )


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def arguments_for(values: Mapping[str, Any]) -> list[str]:
    """Options as the words of a command line."""
    words = []
    for name, value in values.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif SPECS[name].kind == "repeated":
            words += [word for each in value for word in (flag(name), each)]
        else:
            words += [flag(name), join_list(value) if SPECS[name].kind == "list" else str(value)]
    return words


def text_of(value: Any) -> str:
    """A cell or a label as text; empty when it is missing."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    text = str(value)
    if text in ("nan", "<NA>", "NaT"):
        return ""
    return "0" if text == "-0.0" else text.removesuffix(".0")


def split_list(text: str) -> tuple[str, ...]:
    """Names between commas; one that holds a comma goes in double quotes, as in CSV."""
    import csv

    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row)


def join_list(names: Iterable[str]) -> str:
    """What `split_list` takes apart."""
    return ",".join(map(_quoted_if_needed, names))


def _quoted_if_needed(name: str) -> str:
    if "," in name or '"' in name:
        return '"' + name.replace('"', '""') + '"'
    return name


def parse_merge(rule: str) -> tuple[tuple[str, ...], str]:
    members, _, name = rule.rpartition("=")
    if not members.strip() or not name.strip():
        raise OptionError(f"{option('merge')} {quote(rule)} is not of the form B,C=BC.")
    return split_list(members), name.strip()


def _coerce(name: str, value: Any) -> Any:
    if name not in SPECS:
        close = get_close_matches(name, [*SPECS, *SCIPY_NAMES], 1)
        raise OptionError(
            f"There is no option {name!r}.", f"did you mean {close[0]!r}?" if close else ""
        )
    spec = SPECS[name]
    if name == "weights":
        return _coerce_weights(value)
    if name == "seed" and hasattr(value, "integers"):
        return int(value.integers(2**32))  # a number can be reported and replayed
    if spec.kind in ("flag", "switch"):
        if isinstance(value, str):  # "no" would be true
            raise OptionError(f"{option(name)} takes True or False, not {value!r}.")
        return bool(value)
    if name in ("length", "bin", "tolerance") and ":" in str(value):
        seconds = seconds_of(value)
        if seconds is not None:
            value = seconds
    if spec.kind == "number":
        return as_number(name, value)
    if spec.kind == "integer":
        if not as_number(name, value).is_integer():
            raise OptionError(f"{option(name)} takes a whole number, not {value!r}.")
        return value if isinstance(value, int) else int(float(value))
    if name == "item" and isinstance(value, (list, tuple)):
        return join_list(map(str, value))  # kept as text, since one heading may hold a comma
    if name == "codebook":  # the library has already read its file
        return tuple(each if isinstance(each, Entry) else entry_of(**each) for each in value)
    if name == "primary":
        return str(value).strip().lower()
    if name == "positive":
        return text_of(value)
    if spec.kind == "text":
        text = value if isinstance(value, str) else str(value)
        return _check_choice(name, text.lower(), spec.choices) if spec.choices else text
    return _coerce_several(name, value)


def _coerce_several(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str) and SPECS[name].kind == "list":
        return split_list(value)
    if isinstance(value, Mapping) and name == "fail_under":
        return tuple(f"{key}={bound}" for key, bound in value.items())
    if isinstance(value, (set, frozenset)) and name == "categories":
        raise OptionError(
            f"{option('categories')} needs an order, and a set has none.", "pass a list."
        )
    several = isinstance(value, Iterable) and not isinstance(value, str)
    texts = tuple(text_of(each) for each in (value if several else [value]))
    if name == "coefficient":
        return tuple(dict.fromkeys(part.lower() for text in texts for part in split_list(text)))
    return texts


def _coerce_weights(value: Any) -> str | WeightMatrix:
    if isinstance(value, WeightMatrix):
        return value
    if isinstance(value, (str, os.PathLike)):
        text = str(value)
        name = _WEIGHT_SYNONYMS.get(text.lower(), text.lower())
        return name if name in WEIGHTS else text  # anything else is a file, which `read` opens
    labels = tuple(map(text_of, value.columns)) if hasattr(value, "columns") else None
    try:
        rows = value.to_numpy() if labels else value
        return WeightMatrix(tuple(tuple(float(cell) for cell in row) for row in rows), labels)
    except (TypeError, ValueError):
        raise OptionError(
            f"{option('weights')} takes a name, a file, or a square matrix."
        ) from None


def as_number(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise OptionError(f"{option(name)} needs a number, not {value!r}.")
    return number


def _check_choice(name: str, value: str, choices: Iterable[str]) -> str:
    if value not in choices:
        raise OptionError(
            f"{option(name)} does not take {quote(value)}.", f"use one of {listing(choices, 30)}."
        )
    return value


READING = (*(name for name in vars(DEFAULTS.reading) if name != "drop_rater"), "missing")
DESIGN = tuple(vars(DEFAULTS.design))
