"""Groups within groups, with variables and occasions. Each part is held to scikit-learn's kappa."""

import itertools

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import accord
from tests.conftest import refusal, run_json
from tests.documents.report_parts import column, grid, paper, tables

COLUMNS = {"item": "lesion", "rater": "reader", "occasion": "reading", "scale": "nominal"}


@pytest.fixture(scope="module")
def reads():
    """Each site has its own lesions, which two readers read twice with each of two methods."""
    rng = np.random.default_rng(4)
    truth = rng.integers(3, size=(2, 20))
    rows = [
        (
            f"{site}{lesion}",
            site,
            method,
            reader,
            reading,
            *(
                "xyz"[truth[number, lesion] if rng.random() < skill else rng.integers(3)]
                for _ in range(2)
            ),
        )
        for (number, site), lesion, (method, skill), reader, reading in itertools.product(
            enumerate(["north", "south"]), range(20), [("CT", 0.6), ("MR", 0.9)], "AB", (1, 2)
        )
    ]
    headings = ["lesion", "site", "method", "reader", "reading", "shape", "edge"]
    return pl.DataFrame(rows, headings, orient="row")


def kappa(reads, between, label="shape", **chosen):
    first, second = (part[label] for part in reads.filter(**chosen).partition_by(between))
    return pytest.approx(cohen_kappa_score(first, second))


def test_each_inner_group_is_a_whole_result(reads):
    result = accord.analyze(reads, label="shape", by=["site", "method"], **COLUMNS)
    inner = result.groups["south"].groups["MR"]
    chosen = {"site": "south", "method": "MR"}
    assert inner.lead == kappa(reads, "reader", reading=1, **chosen)
    assert inner.occasions["2"].lead == kappa(reads, "reader", reading=2, **chosen)
    assert inner.within.by_rater["B"]["cohen"] == kappa(reads, "reading", reader="B", **chosen)


def test_no_figure_pools_groups_that_share_their_items(reads):
    by_site = accord.analyze(reads, label="shape", by="site,method", **COLUMNS)
    assert by_site.within is None
    assert by_site.groups["north"].lead.reason
    by_method = accord.analyze(reads, label="shape", by="method,site", **COLUMNS)
    assert by_method.lead.reason
    assert by_method.groups["CT"].lead == kappa(reads, "reader", method="CT", reading=1)


def test_each_group_has_its_variables(reads):
    result = accord.analyze(reads, label="shape,edge", by="method,site", **COLUMNS).to_dict()
    expected = kappa(reads, "reader", "edge", method="CT", site="north", reading=1)
    group_first = result["groups"]["CT"]["groups"]["north"]["variables"]["edge"]
    variable_first = result["variables"]["edge"]["groups"]["CT"]["groups"]["north"]
    for part in (group_first, variable_first):
        assert part["coefficients"]["cohen"]["estimate"] == expected


def test_each_method_has_its_own_sem_within_raters():
    # A reader's two sizes differ by 2 with one method and by 6 with the other, either way round.
    rows = [
        (lesion, method, reader, reading, 20.5 + 7 * lesion + error * (-1) ** (lesion + reading))
        for lesion, (method, error), reader, reading in itertools.product(
            range(12), [("fine", 1), ("coarse", 3)], "AB", (1, 2)
        )
    ]
    sizes = pl.DataFrame(rows, ["lesion", "method", "reader", "reading", "mm"], orient="row")
    result = accord.analyze(sizes, by="method", **COLUMNS | {"scale": "interval"})
    sems = {name: group.within.measurement.sem for name, group in result.groups.items()}
    assert sems == pytest.approx({"fine": 2**0.5, "coarse": 3 * 2**0.5})
    assert "for single raters; the SEM was 1.41." in paper(result)


def test_the_papers_table_has_a_row_for_each_group_and_occasion(reads):
    result = accord.analyze(reads, label="shape", by="method", **COLUMNS)
    (table,) = tables(result, "For your paper")
    assert grid(table)[0] == "method | Agreement | Items | Exact | Cohen's kappa | 95% CI"
    assert [row[:2] for row in table.rows[:3]] == [
        ["CT", "Between raters, occasion 1"],
        ["CT", "Between raters, occasion 2"],
        ["CT", "Within raters"],
    ]
    assert table.rows[4][4].number == kappa(reads, "reader", method="MR", reading=2)
    assert column(table, "Items") == ["40"] * 6


def test_a_threshold_holds_in_every_inner_group(reads):
    result = accord.analyze(reads, label="shape", by="site,method", fail_under="cohen=0", **COLUMNS)
    groups = {check.group for check in result.checks if check.group}
    assert groups == {"north, CT", "north, MR", "south, CT", "south, MR"}


@pytest.mark.parametrize("anonymize", [False, True])
def test_a_record_keeps_the_inner_groups(folder, reads, anonymize):
    options = {"label": "shape", "by": "site,method", "anonymize": anonymize} | COLUMNS
    accord.analyze(reads, record="record.json", **options)
    assert accord.verify("record.json").verified
    assert ("north" in (folder / "record.json").read_text()) != anonymize


def test_a_comparison_of_methods_uses_every_occasion_and_each_reader_against_themselves(reads):
    result = accord.compare(reads, label="shape", by="method", coefficient="cohen", **COLUMNS)

    def gain(between, **chosen):
        mr, ct = (kappa(reads, between, method=name, **chosen).expected for name in ("MR", "CT"))
        return pytest.approx(mr - ct)

    assert result.occasions["2"].differences[0].estimate == gain("reader", reading=2)
    within = result.within.differences[0]
    assert within.estimate == gain("reading")
    assert within.correlation
    assert grid(tables(result, "For your paper")[0])[0].startswith("Of | Coefficient | CT | MR |")


def test_a_comparison_asks_when_the_rounds_raters_differ(folder):
    assert "--drop-rater model" in refusal("compare", "round1.csv", "round2.csv")
    kept = run_json("compare", "round1.csv", "round2.csv", "--all-raters")
    assert [one["data"]["raters"] for one in kept["rounds"]] == [4, 5]


def test_a_comparison_joins_each_rounds_files(folder, reads):
    for (method, reader), rows in reads.filter(reading=1).group_by("method", "reader"):
        (folder / method).mkdir(exist_ok=True)
        rows.select("lesion", "shape").write_csv(folder / method / f"{reader}.csv")
    for rounds in (["CT", "MR"], ["CT/A.csv,CT/B.csv", "MR/*.csv"]):
        first, second = run_json("compare", *rounds)["rounds"]
        assert (first["name"], second["name"]) == ("CT", "MR")
        expected = kappa(reads, "reader", method="MR", reading=1)
        assert second["coefficients"]["cohen"]["estimate"] == expected


def test_a_group_whose_raters_first_meet_on_a_later_occasion_says_so(reads):
    late = reads.filter((pl.col("method") == "CT") | (pl.col("reading") == 2))
    result = accord.analyze(late, label="shape", by="method", **COLUMNS)
    assert result.groups["MR"].lead == kappa(reads, "reader", method="MR", reading=2)
    assert "it is that of '2' for 'MR'." in paper(result)
    compared = accord.compare(late, label="shape", by="method", **COLUMNS)
    assert "did not meet in every round ('1')" in paper(compared)
