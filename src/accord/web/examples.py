"""The bundled studies that the calculator offers, with the choices that go with each."""

from collections.abc import Mapping
from typing import NamedTuple

from accord.web.submission import Value


class Example(NamedTuple):
    title: str
    tasks: tuple[str, ...]
    files: tuple[str, ...]
    options: Mapping[str, Value] = {}


EXAMPLES = (
    Example("Three raters, two labels", ("analyze",), ("panel.csv",)),
    Example("Counts where kappas part ways", ("analyze",), ("skewed.csv",), {"layout": "counts"}),
    Example(
        "Clinical grades, with gaps",
        ("analyze",),
        ("clinical.csv",),
        {
            "categories": ["none", "mild", "moderate", "severe"],
            "weights": "quadratic",
            "cluster": "patient",
            "by": "site",
            "reference": "gold",
        },
    ),
    Example(
        "Two coders' files",
        ("analyze", "reconcile", "consensus"),
        ("coder_a.csv", "coder_b.csv"),
        {"define": ["tone.weights=ordinal", "sources.weights=ordinal", "sources.missing=99"]},
    ),
    Example("Sizes, read twice", ("analyze",), ("sizes.csv",), {"occasion": "reading"}),
    Example("Entities in text", ("regions",), ("entities.jsonl",)),
    Example("Counts in 20 intervals", ("ioa",), ("intervals.csv",)),
    Example(
        "Timed behaviour",
        ("ioa_events",),
        ("events.csv",),
        {"bin": "10", "length": "300", "unmarked": "unseen"},
    ),
    Example(
        "Two rounds",
        ("compare",),
        ("round1.csv", "round2.csv"),
        {"raters": [f"annotator_{number}" for number in range(1, 5)]},
    ),
    Example("Four people and a model", ("judge",), ("round2.csv",), {"model": ["model"]}),
    Example("Support tickets", ("reconcile", "consensus"), ("round1.csv",)),
    Example("A pilot of tickets", ("plan",), ("round1.csv",), {"width": "0.1"}),
)
