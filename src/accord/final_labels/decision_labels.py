"""What a decision's text stands for. It is read as the variable's ratings were."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from accord.data.errors import AmbiguityError, listing, quote
from accord.data.lazy import cached_property
from accord.data.messages import option
from accord.data.reading import Variable
from accord.data.scale import GROUPED_NUMBER, find, fold, number_of, without_thousands
from accord.data.text import text_of
from accord.final_labels.conflicts import Fault, VariableItems
from accord.final_labels.decision_rows import DecisionTable, Row
from accord.options.declarations import parse_merge
from accord.reading.assemble.gaps import LabelError
from accord.reading.assemble.labels import read_labels, without_unit
from accord.reading.assemble.scan import value_labels
from accord.reading.formats.table import EMPTY_SET, SET_MARK
from accord.reading.guess.confirm import decimal_mark


def choices(variable: VariableItems) -> Sequence[str]:
    """What a decision may be. For sets, any of these labels; for measurements, any number."""
    scale = variable.ratings.scale
    if scale.measured:
        return ()
    return scale.categories if scale.sets is None else scale.members


def _unit_of(text: str) -> str:
    return text.strip().removeprefix(without_unit(text).strip()).strip().lower()


@dataclass(frozen=True)
class LabelReader:
    variable: VariableItems
    rows: Sequence[Row]
    takes_numbers: bool  # any number may be decided, since the final labels may be scores
    _read: dict[tuple[str, str | None], str | None] = field(default_factory=dict)

    def label(self, row: Row, heading: str, has_lost_zeros: bool = False) -> str | None:
        """Return the label, set of labels or number in a cell; None if it means 'not rated'."""
        decimal = None if heading in row.numbers else self._decimals[row.table]
        text, _ = cell = row.cells[heading], decimal
        if cell not in self._read:
            self._read[cell] = self._label(text, decimal)
        if has_lost_zeros or row.may_have_lost_zeros(heading):
            self._refuse_twins(text)
        return self._read[cell]

    def lies_between(self, text: str) -> bool:
        """Whether it is a number within the range of the ratings."""
        (low, high), number = self.variable.ends, number_of(text)
        return number is not None and low <= number <= high

    def as_shown(self, label: str) -> str:
        """Return a decided number as a new sheet must hold it, lest 1.234 be read as 1234."""
        is_doubtful = label not in choices(self.variable) and GROUPED_NUMBER.fullmatch(label)
        return f"{label}0" if is_doubtful else label

    @cached_property
    def _spellings(self) -> list[str]:
        """The ratings as they were typed."""
        if self.variable.context is None:
            return []
        cells = self.variable.context.parts[self.variable.name].cells
        used = np.flatnonzero(sum(map(cells.totals, cells.columns)))
        return [cells.spellings[code] for code in used.tolist()]

    @cached_property
    def _named_by_code(self) -> dict[str, str]:
        """The label of each code that a file of SPSS or Stata stores."""
        context = self.variable.context
        places = context.parts[self.variable.name].table_columns if context else ()
        return {
            code: name
            for place in places
            for code, name in value_labels(context.table, place).items()
        }

    @cached_property
    def _units(self) -> set[str]:
        return set(map(_unit_of, self._spellings))

    @cached_property
    def _labels(self) -> tuple[str, ...]:
        """What may be typed: the choices, and the labels that were merged into them."""
        source = self.variable.source.scale
        unmerged = source.categories if self.variable.options.scale.merge else ()
        return tuple(dict.fromkeys([*choices(self.variable), *unmerged]))

    @property
    def _takes_any_number(self) -> bool:
        scale = self.variable.ratings.scale
        return scale.measured or (self.takes_numbers and scale.values is not None)

    @cached_property
    def _decimals(self) -> dict[DecisionTable, str | None]:
        """Each table's mark before decimals."""
        typed: dict[DecisionTable, dict[str, Row]] = {row.table: {} for row in self.rows}
        for row in self.rows:
            for heading, text in row.decisions.items():
                if heading not in row.numbers:
                    typed[row.table].setdefault(without_unit(text), row)
        return {table: self._decimal(numbers) for table, numbers in typed.items()}

    def _decimal(self, typed: Mapping[str, Row]) -> str | None:
        """A table may have been saved in another country, so its own cells count first."""
        options = self.variable.options
        if options.reading.decimal or options.task.every_difference:
            return options.reading.decimal
        with suppress(AmbiguityError):  # which a doubtful number gives unless the others settle it
            return decimal_mark([*typed, "1,001"], are_whole=False)
        if of_ratings := self.variable.source.receipt.variable.decimal:
            return of_ratings
        texts = [*typed, *map(without_unit, self._spellings)]
        try:
            return decimal_mark(texts, are_whole=False, are_values=self._takes_any_number)
        except AmbiguityError as error:
            row = next((row for text, row in typed.items() if quote(text) in error.cause), None)
            if row is None:  # the ratings are labels, which were not in doubt as such
                return None
            raise AmbiguityError(
                f"{row}: {error.cause}", error.readings, question=error.question
            ) from None

    def _label(self, text: str, decimal: str | None) -> str | None:
        rules = replace(self.variable.source.receipt.variable, decimal=decimal)
        if rules.numbers == "as typed":
            return text.strip()
        number = without_unit(text) if _unit_of(text) in self._units else text
        if self._labels:
            try:
                return self._category(
                    text if find(text, self._labels) is not None else number, rules
                )
            except LabelError as error:
                if not self._takes_any_number:
                    raise self._no_such_label(error) from None
        return self._number(number, rules)

    def _category(self, text: str, rules: Variable) -> str | None:
        voting, are_sets = self.variable.voting, self.variable.ratings.scale.sets is not None
        if are_sets and (text == SET_MARK or fold(text) == EMPTY_SET):
            return EMPTY_SET
        if find(text, self._labels) is None:
            text = self._named_by_code.get(text, text)
        if find(text, self._labels) is None and len(twins := self._twins(text)) == 1:
            text = twins[0]
        rules = replace(
            rules, categories=self._labels, multi_label=voting.separator if are_sets else None
        )
        scale, (code,), *_ = read_labels([text], [1], rules)
        if code < 0:
            return None
        if scale.sets is not None:
            if not are_sets:
                raise Fault("its decision is a list, and the ratings are single labels.")
            return voting.set_named(list(scale.sets[code]))
        label = self._labels[int(code)]
        for members, name in map(parse_merge, self.variable.options.scale.merge):
            label = label if find(label, [*members, name]) is None else name
        return label

    def _number(self, text: str, rules: Variable) -> str | None:
        rules = replace(rules, categories=None, numbers="measurements")
        try:
            scale, (code,), *_ = read_labels([text], [1], rules)
        except LabelError:
            raise Fault(f"{quote(text)} is not a number.") from None
        if code < 0:
            return None
        if scale.values is None:
            has_unit = without_unit(text) != text
            raise Fault(f"{quote(text)} is not a number{' in the unit of the ratings' * has_unit}.")
        low, high = self.variable.ends
        room = high - low if self.variable.ratings.scale.measured else 0
        other_reading = number_of(without_thousands(text, "," if rules.decimal == "." else "."))
        if rules.decimal and not self.variable.options.reading.decimal and other_reading:
            room *= not low <= other_reading <= high  # 1.200 is no 1.2 if 1200 would fit
        if not low - room <= scale.values[code] <= high + room:
            raise Fault(f"{quote(text)} lies outside the ratings' range ({low:g} to {high:g}).")
        return text_of(scale.values[code])

    def _no_such_label(self, error: LabelError) -> Fault:
        advice = f"If it is a label that no rater used, list it in {option('categories')}."
        if error.meant:
            advice = f"Did you mean {quote(error.meant)}?"
        allowed = listing(choices(self.variable), 8)
        return Fault(f"{quote(error.spelling.strip())} is not one of {allowed}. {advice}")

    @cached_property
    def _by_value(self) -> dict[float | None, list[str]]:
        by_value: dict[float | None, list[str]] = {}
        for label in self._labels:
            by_value.setdefault(number_of(label), []).append(label)
        return by_value

    def _twins(self, text: str) -> list[str]:
        """Return the labels that a spreadsheet would turn into this text, as 1.10 into 1.1."""
        value = number_of(text)
        if value is None or fold(text) != text_of(value):
            return []
        return [label for label in self._by_value.get(value, ()) if fold(label) != fold(text)]

    def _refuse_twins(self, text: str) -> None:
        twins = self._twins(text)
        if twins and len(self._by_value[number_of(text)]) > 1:
            raise Fault(
                f"{quote(text)} may have been {quote(twins[0])}, since a spreadsheet takes both "
                "for one number. Use the .xlsx sheet, in which the cells are text."
            )
