"""Records written by 0.2.0, some of whose figures are now defined otherwise."""

import json
import shutil
from pathlib import Path

import pytest

import accord
from accord.auditing.opened_record import OpenedRecord
from accord.data.source import Source
from tests.auditing.test_records import FIXTURES, problems, rewrite
from tests.conftest import run, run_json
from tests.documents.report_parts import column, tables, text

STORED = FIXTURES / "format-3" / "redefined"
WEIGHTED = "intervals and p-values with weights"
NAMES = ["weighted", "weighted-parts", "rotating", "repeats"]


def copy_of(name):
    shutil.copy(STORED / f"{name}.json", "record.json")


def shift(path):
    """Returns an edit that adds 0.01 to the figure at this path of the results."""

    def change(content):
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("/"))
        holder = content["results"]
        for key in parents:
            holder = holder[key]
        holder[last] += 0.01

    return change


def not_recomputed(name):
    verdict = run_json("verify", STORED / f"{name}.json")
    assert (verdict["verified"], verdict["problems"]) == (True, [])
    return verdict["not_recomputed"]


def test_weighted_intervals_are_named():
    figures = not_recomputed("weighted")
    assert list(figures) == [WEIGHTED]
    assert {"coefficients.fleiss.ci", "pairs.r1 & r2.ci", "by_rater.r3.ci"} < set(figures[WEIGHTED])
    assert {path.rpartition(".")[2] for path in figures[WEIGHTED]} == {"ci", "p_value"}


def test_figures_that_pooled_a_total_with_its_parts_are_named():
    verdict = run_json("verify", FIXTURES / "format-2" / "with-total.json")
    assert verdict["verified"]
    assert verdict["not_recomputed"] == {
        "figures over variables that include a total": ["across", "pooled"]
    }


def test_they_are_named_in_every_part_of_a_study():
    assert {
        "pooled.fleiss.ci",
        "variables.depth.coefficients.fleiss.ci",
        "variables.depth.occasions.2.coefficients.fleiss.ci",
        "variables.style.within.coefficients.fleiss.ci",
        "variables.style.within.by_rater.r1.fleiss.ci",
    } < set(not_recomputed("weighted-parts")[WEIGHTED])


def test_the_iccs_with_gaps_and_the_limits_in_clusters_are_named():
    assert not_recomputed("rotating") == {
        "ICC(1)'s interval and p-value with gaps": [
            "coefficients.icc1.ci",
            "coefficients.icc1k.ci",
        ],
        "ICC(3,k) with gaps": ["coefficients.icc3k.ci", "coefficients.icc3k.estimate"],
    }
    assert not_recomputed("repeats") == {
        "limits of agreement with clusters": [
            f"pairs.r1 & r2.{key}" for key in ("limits", "lower_limit_ci", "upper_limit_ci")
        ]
    }


def test_the_report_says_what_was_not_recomputed_and_shows_it_as_sealed():
    opened = OpenedRecord(Source.at(STORED / "rotating.json"))
    checks = text(opened, "Checks", brief=True)
    assert (
        "Sealed, but not recomputed, since the definition has changed: ICC(3,k) with gaps "
        "(coefficients.icc3k.ci, coefficients.icc3k.estimate). The other results were recomputed"
    ) in checks
    sealed = json.loads((STORED / "rotating.json").read_bytes())["results"]["coefficients"]
    (table,) = tables(opened, "The record", brief=True)
    assert f"{sealed['icc3k']['estimate']:.3f}" in column(table, "Estimate")
    assert "differ from those sealed" in text(opened, "The record", brief=True)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("weighted", "coefficients/fleiss/ci/0"),
        ("rotating", "coefficients/icc3k/estimate"),
        ("repeats", "pairs/0/limits/1"),
    ],
)
def test_the_seal_still_guards_them(folder, name, path):
    copy_of(name)
    rewrite(shift(path))
    assert "seal of 'results' is broken" in problems()


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("weighted", "coefficients/fleiss/estimate"),
        ("weighted", "coefficients/fleiss/se"),
        ("weighted", "pairs/0/kappa"),
        ("weighted", "by_rater/r1/offset_ci/0"),
        ("weighted-parts", "pooled/fleiss/estimate"),
        ("rotating", "coefficients/icc1/estimate"),
        ("rotating", "coefficients/icc2k/ci/0"),
        ("rotating", "coefficients/icc3/estimate"),
        ("rotating", "pairs/0/limits/0"),
        ("repeats", "pairs/0/bias_ci/0"),
        ("repeats", "coefficients/icc1/ci/0"),
        ("repeats", "coefficients/icc3k/estimate"),
    ],
)
def test_every_other_figure_is_still_recomputed(folder, name, path):
    copy_of(name)
    rewrite(shift(path), reseal=True)
    assert "but recomputes to" in problems()


@pytest.mark.parametrize("options", [{}, {"weights": "quadratic", "interval": "wald"}])
def test_so_are_intervals_without_weights_and_walds(folder, options):
    accord.analyze("panel.csv", categories=["A", "B", "C"], record="record.json", **options)
    rewrite(lambda content: content.update(format=3))
    rewrite(shift("coefficients/fleiss/ci/0"), reseal=True)
    assert "coefficients.fleiss.ci.0" in problems()


@pytest.mark.parametrize("name", NAMES)
def test_in_a_record_of_format_4_all_figures_are_recomputed(folder, name):
    copy_of(name)
    rewrite(lambda content: content.update(format=4), reseal=True)
    verdict = run_json("verify", "record.json", status=1)
    assert verdict["not_recomputed"] == {}
    assert all("but recomputes to" in problem for problem in verdict["problems"])


def test_such_a_record_can_be_corrected(folder):
    items = json.loads((STORED / "weighted.json").read_bytes())["ratings"]["items"]
    rows = [[item["id"], *item["labels"].values()] for item in items]
    rows[0][1] = "4" if rows[0][1] != "4" else "3"
    Path("grades.csv").write_text("\n".join(map(",".join, [["item", "r1", "r2", "r3"], *rows])))
    options = ("--reason", "Misread", "--record", "record.json")
    assert run("amend", STORED / "weighted.json", "grades.csv", *options).exit_code == 0
    verdict = accord.verify("record.json")
    assert (verdict.verified, verdict.not_recomputed, verdict.corrections) == (True, {}, 1)
