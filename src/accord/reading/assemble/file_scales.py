"""The kind of scale that a file itself declares for a variable."""

from dataclasses import replace

from accord.data.messages import option
from accord.data.order import FEWEST_GRADES, may_be_grades
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.scale import Scale, values_of
from accord.data.weights import ScaleKind
from accord.reading.assemble.ratings import Coded
from accord.reading.formats.table import Table


def with_scale_of_file(ratings: Ratings, coded: Coded, table: Table, name: str) -> Ratings:
    """Return the ratings on the scale that all their columns declare, unless a codebook has one."""
    variable = ratings.receipt.variable
    names = [name] if name in table.scales else coded.headings
    kind, *others = {table.scales.get(heading) for heading in names}
    is_said = variable.scale or variable.weights
    if kind is None or others or is_said or not _is_credible(kind, ratings.scale):
        return ratings
    note = Note(
        "scale-of-file",
        f"The scale was taken as {kind}, as the data itself declares.",
        f"If it is not, use {option('scale')}.",
    )
    receipt = replace(ratings.receipt, variable=variable.on_scale(kind)).noting(note)
    return replace(ratings, receipt=receipt)


def _is_credible(kind: ScaleKind, scale: Scale) -> bool:
    """SPSS fills in "nominal" or "scale" by itself, so neither counts against the labels."""
    if len(scale) < FEWEST_GRADES or scale.sets is not None:
        return False
    are_numbers = scale.measured or values_of(scale.categories) is not None
    if kind == "interval":
        return are_numbers
    return kind == "ordinal" or are_numbers or not may_be_grades(Scale(scale.categories))
