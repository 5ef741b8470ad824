"""How each call takes a study, and what `read` shows of it."""

from fractions import Fraction

import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import accord
from benchmarks import synthetic
from tests.conftest import CASES, refusal, run, run_json

pytestmark = pytest.mark.filterwarnings("ignore::accord.ColumnLeftOutWarning")


def codebook(layout):
    """Two variables that two coders rated, and each one's labels by item."""
    codes = {"war": synthetic.panel(40, 2, 2, 0.9), "econ": synthetic.panel(40, 2, 2, 0.9, seed=1)}
    rows = pl.DataFrame(
        {"story": n, "coder": f"coder{who}", "question": name, "value": int(own[n, place])}
        for name, own in codes.items()
        for n in range(40)
        for place, who in enumerate("AB")
    )
    named = rows.with_columns(name=pl.format("{}_{}", "question", "coder"))
    return codes, {
        "rows": lambda: (rows, {"variable": "question"}),
        "columns": lambda: (rows.pivot("question", values="value"), {}),
        "grid": lambda: (named.pivot("name", index="story", values="value"), {}),
    }[layout]()


@pytest.mark.parametrize("layout", ["rows", "columns", "grid"])
def test_a_call_for_one_coefficient_asks_which_variable(layout):
    codes, (frame, options) = codebook(layout)
    study = accord.read(frame, **options)
    assert (study.variables, study.raters) == (("war", "econ"), ("coderA", "coderB"))
    assert study.table().group_by("variable").len()["len"].to_list() == [80, 80]
    with pytest.raises(accord.AmbiguityError, match="'war', 'econ'") as raised:
        accord.cohen_kappa(study)
    found = accord.cohen_kappa(study, **raised.value.readings[1].options)
    assert found.estimate == pytest.approx(cohen_kappa_score(*codes["econ"].T))


def test_a_call_for_one_coefficient_never_pools_occasions():
    _, (frame, _) = codebook("rows")
    study = accord.read(frame, occasion="question")
    assert study.occasions == ("war", "econ")
    with pytest.raises(accord.AmbiguityError, match="several occasions"):
        accord.cohen_kappa(study)


def test_every_call_takes_a_study_with_its_options(folder):
    study = accord.read("clinical.csv", cluster="patient", reference="gold")
    direct = accord.analyze("clinical.csv", cluster="patient", reference="gold")
    assert accord.analyze(study, record="record.json").to_dict() == direct.to_dict()
    assert accord.verify("record.json", source="clinical.csv").verified
    panel = accord.read("panel.csv")
    assert accord.randolph_kappa(panel, categories="A,B,C").exact == Fraction(
        2, 3
    )  # (7/9-1/3)/(2/3)
    assert accord.compare(panel, panel).differences[0].estimate == 0
    assert (
        accord.plan(width=0.2, pilot=panel).items == accord.plan(width=0.2, pilot="panel.csv").items
    )
    for call, name, options in (
        (accord.judge, "diagnostics/judge.csv", {"model": "model"}),
        (accord.ioa, "worksheet/intervals.csv", {}),
    ):
        path = CASES / name
        assert call(accord.read(path), **options).to_dict() == call(path, **options).to_dict()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("arguments", "again"),
    [
        ([CASES / "files" / "rater_rows.csv"], []),
        ([CASES / "exports" / "label_studio.json"], []),
        ([CASES / "worked" / "skewed.csv", "--layout", "counts"], []),
        ([CASES / "worked" / "pair_table.csv"], ["--count", "count"]),
    ],
)
def test_the_tidy_table_reads_back_and_is_never_overwritten(folder, suffix, arguments, again):
    assert run("read", *arguments, "--output", f"tidy{suffix}").exit_code == 0
    first, second = run_json("analyze", *arguments), run_json("analyze", f"tidy{suffix}", *again)
    assert second["coefficients"]["fleiss"]["exact"] == first["coefficients"]["fleiss"]["exact"]
    assert "not overwritten" in refusal("read", *arguments, "--output", f"tidy{suffix}")


def test_read_shows_the_roles_and_the_first_ratings(folder):
    shown = " ".join(run("read", "clinical.csv").stdout.split())
    assert "left out: a consensus or reference gold" in shown
    first = run_json("read", "panel.csv")["first_ratings"][-1]
    assert first == {"item": "i4", "rater": "r3", "label": "B"}


def test_read_names_the_options_that_read_its_tidy_table_back(folder):
    options = ["--cluster", "patient", "--by", "site", "--reference", "gold"]
    options += ["--categories", "none,mild,moderate,severe"]
    again = run_json("read", "clinical.csv", *options, "--output", "tidy.csv")["tidy_arguments"]
    first = run_json("analyze", "clinical.csv", *options, "--weights", "linear")
    second = run_json("analyze", "tidy.csv", *again, "--weights", "linear")
    for part in ("fleiss", "light"):
        assert second["coefficients"][part]["ci"] == pytest.approx(
            first["coefficients"][part]["ci"]
        )
    assert second["groups"].keys() == first["groups"].keys()
