"""A comparison's variables and occasions, as the rows of one table."""

from collections.abc import Iterator, Mapping

from accord.common.draft import in_a_paper
from accord.common.estimate_words import value_cells
from accord.comparison.result import ComparisonReport
from accord.data.coefficients import weights_in_words
from accord.documents.blocks import Cell, Figure, Table, interval, level_of

_MOST_ROWS = 500
_MOST_IN_FULL = 4  # rounds; of more, each is set only against the one before


def every_part(compared: Mapping[str, ComparisonReport]) -> Iterator[tuple[str, ComparisonReport]]:
    """Yields each variable's comparison on each occasion and within raters, under a title."""
    for variable, result in compared.items():
        parts = {f"occasion {name}": part for name, part in (result.occasions or {}).items()}
        if result.within:
            parts["within raters"] = result.within
        for name, part in (parts or {"": result}).items():
            yield ", ".join(filter(None, [variable, name])), part


def table_of_parts(compared: Mapping[str, ComparisonReport]) -> Table:
    """Returns each part's leading figure in every round, and their differences."""
    names = [one_round.name for one_round in next(iter(compared.values())).rounds]
    rows: list[list[Cell]] = []
    level = ""
    for title, part in every_part(compared):
        conditions = {"": part}
        if part.if_ordered:
            conditions = {"if only names": part, "if ordered": part.if_ordered}
        for condition, result in conditions.items():
            name = result.primary.coefficient
            leads = {one_round.name: one_round.coefficients[name] for one_round in result.rounds}
            lead = next(iter(leads.values()))
            level = level_of(lead.confidence_level)
            weights = weights_in_words(lead.weights) if in_a_paper(lead) != "QWK" else ""
            what = ", ".join(filter(None, [in_a_paper(lead), weights, condition]))
            changes = (change for change in result.differences if change.coefficient == name)
            for change in list(changes)[: None if len(leads) <= _MOST_IN_FULL else len(leads) - 1]:
                values = (value_cells(leads[one])[0] for one in (change.earlier, change.later))
                step = f"{change.later} minus {change.earlier}"
                difference = Figure(change.estimate, "+.3f"), interval(change.ci)
                rows.append([title, what, step, *values, *difference])
    are_two = len(names) == 2
    headers = ["Of", "Coefficient", "Step", *(names if are_two else ["From", "To"]), "Difference"]
    kept = [0] * any(row[0] for row in rows) + [1] + [2] * (not are_two) + [3, 4, 5, 6]
    caption = f"Agreement, and its difference ({names[1]} minus {names[0]})"
    table = Table(
        caption if are_two else "Agreement, and each difference",
        [*headers, f"{level} CI"],
        rows[:_MOST_ROWS],
        words=[1, 2],
    )
    return table.of_columns(kept)
