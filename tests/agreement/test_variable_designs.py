"""Occasions, clusters, rounds, records and engines, in a study of several variables."""

import json
import pickle

import krippendorff
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import accord
from accord.reading.engines import queries
from benchmarks import synthetic
from tests.conftest import run, run_json
from tests.studies.coded_studies import (
    CODERS,
    LAYOUTS,
    a_column_each,
    codes,
    kappas,
    leads,
    pooled_by_hand,
)


def readings(raters=2):
    """Item, rater and occasion."""
    given = synthetic.panel(50, raters * 2, 3).reshape(50, raters, 2)
    rows = [
        (f"i{n}", f"r{who}", when + 1, int(label))
        for (n, who, when), label in np.ndenumerate(given)
    ]
    return given, pl.DataFrame(rows, ["item", "rater", "reading", "label"], orient="row")


def test_occasions_give_agreement_between_and_within_raters():
    given, frame = readings()
    result = accord.analyze(frame, occasion="reading")
    assert result.data.items == result.within.items == 50
    for when, each in enumerate(result.occasions.values()):
        assert each.lead == pytest.approx(cohen_kappa_score(*given[:, :, when].T))
    for who, own in enumerate(result.within.by_rater.values()):
        assert own["cohen"] == pytest.approx(cohen_kappa_score(*given[:, who].T))
    assert result.within.coefficients["cohen"] == pytest.approx(
        cohen_kappa_score(*given.reshape(-1, 2).T)
    )


def test_one_judge_asked_twice_is_compared_with_itself():
    given, frame = readings(raters=1)
    for data in (frame, frame.drop("rater")):
        result = accord.analyze(data, occasion="reading")
        assert result.lead == pytest.approx(cohen_kappa_score(*given[:, 0].T))
        assert "occasions take the place of raters" in repr(result)


def test_clusters_groups_and_a_reference_apply_to_each_variable():
    given = codes(raters=3)
    number = pl.col("article").str.slice(1).cast(int)
    frame = a_column_each(given, (*CODERS, "expert")).with_columns(
        paper=number // 4, year=number % 2
    )
    result = accord.analyze(frame, cluster="paper", by="year", reference="expert")
    for name, own in given.items():
        each = result.variables[name]
        assert each.lead.ci == pytest.approx(
            accord.cohen_kappa(own[:, :2], cluster=np.arange(60) // 4).ci
        )
        assert each.groups["1"].lead == pytest.approx(cohen_kappa_score(*own[1::2, :2].T))
        assert each.summary.reference["ben"].accuracy == pytest.approx(
            (own[:, 1] == own[:, 2]).mean()
        )
    assert result.pooled["cohen"].inference.covers.startswith("new clusters")


def test_rounds_are_compared_by_variable_and_by_rater():
    earlier, later = codes(raters=3), codes(raters=3, seed=5)
    found = accord.compare(*(a_column_each(each, "xyz") for each in (earlier, later))).to_dict()
    for name, own in found["variables"].items():
        before, after = (fleiss_kappa(aggregate_raters(each[name])[0]) for each in (earlier, later))
        change = next(d for d in own["differences"] if d["coefficient"] == "fleiss")
        assert change["estimate"] == pytest.approx(after - before)
        assert len(own["by_rater"]) == 3


def test_a_record_verifies_and_its_correction_names_the_variable(folder):
    a_column_each(given := codes()).write_csv("ratings.csv")
    run_json("analyze", "ratings.csv", "--define", "tone.weights=linear", "--record", "one.json")
    assert run_json("verify", "one.json", "--source", "ratings.csv")["verified"]
    given["quote"][7, 1] = 1 - given["quote"][7, 1]
    a_column_each(given).write_csv("mended.csv")
    found = run_json(
        "amend", "one.json", "mended.csv", "--reason", "A slip.", "--record", "two.json"
    )
    (cell,) = found["corrections"][0]["changed_cells"]
    assert (cell["variable"], cell["item"], cell["rater"]) == ("quote", "a7", "ben")
    assert found["variables"]["tone"]["coefficients"]["cohen"]["estimate"] == pytest.approx(
        cohen_kappa_score(*given["tone"].T, weights="linear")
    )
    assert run_json("verify", "two.json")["verified"]


@pytest.mark.parametrize("layout", ["a column each", "a row each", "variable_coder"])
def test_an_anonymized_study_holds_no_name(folder, layout):
    LAYOUTS[layout](given := codes())[0].write_csv("ratings.csv")
    outputs = ["--record", "record.json", "--output", "report.html", "--output", "report.json"]
    shown = run("analyze", "ratings.csv", "--anonymize", *outputs).stdout
    written = shown + "".join((folder / name).read_text("utf-8") for name in outputs[1::2])
    assert not [word for word in (*CODERS, "topic", "quote'", "'a7'") if word in written]
    pooled = json.loads((folder / "report.json").read_bytes())["pooled"]
    assert pooled["cohen"]["estimate"] == pytest.approx(pooled_by_hand(given))
    assert run_json("verify", "record.json")["verified"]


def test_the_table_is_written_with_a_row_for_each_variable(folder):
    result = accord.analyze(a_column_each(given := codes()), coefficient=["cohen", "alpha"])
    result.save("table.csv")
    table = pl.read_csv("table.csv")
    assert table["Variable"].to_list() == list(given)
    alphas = [krippendorff.alpha(own.T, level_of_measurement="nominal") for own in given.values()]
    assert table["Krippendorff's alpha"].to_list() == pytest.approx(alphas)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize("layout", ["a column each", "a row each", "variable_coder"])
def test_an_engine_takes_no_pass_for_each_variable(on_engine, monkeypatch, layout):
    fetched, real = [], queries.fetch
    monkeypatch.setattr(queries, "fetch", lambda frame: fetched.append(0) or real(frame))
    passes = []
    for count in (2, 6):
        given = {f"code{'abcdef'[n]}": synthetic.panel(1500, 2, 3, seed=n) for n in range(count)}
        fetched.clear()
        result = accord.analyze(on_engine(LAYOUTS[layout](given)[0]))
        assert leads(result) == pytest.approx(kappas(given))
        assert result.pooled["cohen"] == pytest.approx(pooled_by_hand(given))
        passes.append(len(fetched))
    assert passes[0] == passes[1]


def test_a_threshold_on_a_further_coefficient_has_its_column_on_each_occasion(folder):
    done = run("analyze", "sizes.csv", "--occasion", "reading", "--fail-under", "icc3k=0.5")
    assert done.exit_code == 0
    assert "ICC(3,k)" in done.stdout.split("on each occasion")[1].split("Within raters")[0]


def test_several_variables_have_no_occasions_of_their_own(folder):
    result = accord.analyze(["coder_a.csv", "coder_b.csv"], missing=99)
    assert len(result.variables) > 1
    assert (result.occasions, result.within) == ({}, None)
