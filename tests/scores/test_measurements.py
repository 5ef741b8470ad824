"""How measurements are recognised, and what each command makes of them."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import accord
from benchmarks import synthetic
from tests.conftest import CASES, refusal, run_json
from tests.studies.score_tables import ESSAYS, SIZES, table


@pytest.mark.parametrize(
    "headings",
    [
        "essay,rater1,score1,rater2,score2,rater3,score3",
        "essay,First marker,First mark,Second marker,Second mark,Third marker,Third mark",
        "Aufsatz,Prüfer A,Punkte A,Prüfer B,Punkte B,Prüfer C,Punkte C",
        "id,Marker 1 name,Marker 1 grade,Marker 2 name,Marker 2 grade,Marker 3 name,Marker 3 grade",
    ],
)
def test_names_beside_scores_are_the_raters(write, headings):
    rows = (CASES / "measures" / "slots.csv").read_text().partition("\n")[2]
    found = accord.analyze(write(f"{headings}\n{rows}"), coefficient="icc")
    assert found.lead == pytest.approx(0.711569, abs=1e-5)  # lme4
    assert found.to_dict()["by_rater"]["m00"]["offset"] == pytest.approx(-0.832419380854)  # lm


def test_slots_may_hold_a_whole_rubric():
    frame = pl.read_csv(CASES / "measures" / "slots.csv")
    frame = frame.with_columns((7 - pl.col(f"score{n}")).alias(f"style{n}") for n in (1, 2, 3))
    result = accord.analyze(frame, coefficient="icc")
    assert {n: e.lead for n, e in result.variables.items()} == pytest.approx(
        {"score": 0.711569, "style": 0.711569}, abs=1e-5
    )


@pytest.mark.parametrize(
    ("ratings", "is_measured"),
    [
        (table(2000).round(), True),
        (table(12, 2).round(1), True),
        (synthetic.panel(300, 3, 40, 0.5), False),  # codes that seldom match, and miss anywhere
        (synthetic.panel(300, 3, 40, 0.9) / 10, False),
        ((table(200) / 4).round() / 2, False),  # a short scale in half points
    ],
    ids=range(5),
)
def test_measurements_are_told_from_codes(ratings, is_measured):
    assert accord.analyze(ratings, layout="wide").data.measured is is_measured


def test_a_coefficient_for_labels_asks_about_measurements():
    for ratings in (table(), table(3000), accord.read(SIZES)):
        with pytest.raises(accord.AmbiguityError, match="measurements or codes"):
            accord.fleiss_kappa(ratings)


def anova_icc2(scores):
    n, r = scores.shape
    items, raters = r * scores.mean(1).var(ddof=1), n * scores.mean(0).var(ddof=1)
    error = (scores.var() * n * r - items * (n - 1) - raters * (r - 1)) / ((n - 1) * (r - 1))
    return (items - error) / (items + (r - 1) * error + r * (raters - error) / n)


@pytest.mark.parametrize("items", [40, 4000])
@pytest.mark.parametrize(
    "form", ["plain", "decimal commas", "gap codes", "a footer", "long", "thousands"]
)
def test_measurements_are_read_alike_at_every_size(items, form):
    scores = (table(items) * 20).round(4)
    frame = pd.DataFrame(scores, [f"i{n}" for n in range(items)], ["Ann", "Bo", "Cy"]).rename_axis(
        "id"
    )
    options = {"missing": "-99.9"} if form == "gap codes" else {}
    text = {
        "decimal commas": lambda: frame.to_csv(sep=";", decimal=","),
        "gap codes": lambda: frame.to_csv() + "x,-99.9,n/a,\n",
        "a footer": lambda: frame.to_csv() + "Mean," + ",".join(map(str, scores.mean(0))),
        "long": lambda: frame.stack().rename_axis(["id", "rater"]).rename("size").to_csv(),
        "thousands": lambda: frame.map("{:,}".format).to_csv(),
    }.get(form, frame.to_csv)()
    result = accord.analyze(io.BytesIO(text.encode()), **options)
    assert (result.lead, result.data.items) == (pytest.approx(anova_icc2(scores)), items)
    assert result.items["mean"].to_list() == pytest.approx(scores.mean(1))


@pytest.mark.parametrize("stray", ["9999", "see notes"])
def test_a_stray_cell_among_many_measurements_is_asked_about(stray):
    text = pd.DataFrame(table(4000), columns=["Ann", "Bo", "Cy"]).to_csv(index=False)
    with pytest.raises(accord.AmbiguityError, match="row 4002"):
        accord.analyze(io.BytesIO(f"{text}50.1,{stray},49.2\n".encode()))


def mixed_study(items=40, seed=0):
    sizes, labels = table(items, seed=seed), synthetic.panel(items, 3, 3, seed=seed)
    item, rater = np.indices(sizes.shape).reshape(2, -1)
    columns = {
        "item": item,
        "rater": rater,
        "size": sizes.ravel(),
        "shape": synthetic.words(labels.ravel()),
    }
    return sizes, labels, pl.DataFrame(columns)


@pytest.mark.parametrize("items", [40, 3000])
def test_a_rubric_of_labels_and_measurements_gives_each_its_own_coefficient(folder, items):
    sizes, labels, frame = mixed_study(items)
    result = accord.analyze(frame, record=True)
    assert result.variables["size"].lead == pytest.approx(anova_icc2(sizes))
    assert result.pooled["fleiss"] == pytest.approx(accord.fleiss_kappa(labels))
    assert "ICC(2,1), for each variable of measurements" in repr(result)
    assert accord.verify(io.BytesIO(result.record)).verified
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    for suffix in (".csv", ".xlsx", ".docx", ".html"):
        result.save(f"report{suffix}")
    assert pl.read_csv("report.csv")["ICC(2,1)"].to_list() == [
        None,
        pytest.approx(anova_icc2(sizes)),
    ]
    only_scores = accord.analyze(frame, coefficient="icc").to_dict()["variables"]
    assert "order of the labels" in only_scores["shape"]["reason"]


def test_occasions_and_groups_of_measurements():
    scores = table(30, 4).reshape(30, 2, 2)
    rows = [(n, f"r{who}", when, n % 2, value) for (n, who, when), value in np.ndenumerate(scores)]
    frame = pl.DataFrame(rows, ["item", "rater", "visit", "site", "size"], orient="row")
    result = accord.analyze(frame, occasion="visit", by="site")
    assert result.occasions["1"].lead == pytest.approx(anova_icc2(scores[:, :, 1]))
    assert result.summary.groups["1"].coefficients["icc2"] == pytest.approx(
        anova_icc2(scores[1::2, :, 0])
    )
    assert result.within.by_rater["r1"]["icc2"] == pytest.approx(anova_icc2(scores[:, 1]))
    assert result.within.measurement.sem == pytest.approx(np.sqrt(scores.var(2, ddof=1).mean()))
    assert "SEM within a rater" in repr(result)


def test_rounds_of_measurements_are_compared():
    (earlier, _, first), (later, _, second) = mixed_study(), mixed_study(seed=1)
    alone = accord.compare(earlier, later)
    change = next(each for each in alone.differences if each.coefficient == "icc2")
    assert change.estimate == pytest.approx(anova_icc2(later) - anova_icc2(earlier))
    assert change.ci[0] < change.estimate < change.ci[1]
    offsets = [each.mean(0) - each.mean() for each in (earlier, later)]
    assert [each.estimate for each in alone.by_rater] == pytest.approx(offsets[1] - offsets[0])
    both = accord.compare(first, second)
    assert both.variables["size"].primary.coefficient == "icc2"
    assert all(
        b"categor" not in alone.render(".md") and b"ICC(2,1)" in each.render(".md")
        for each in (alone, both)
    )


def test_a_reference_gives_each_raters_error():
    scores = table(raters=3)
    found = accord.analyze(scores[:, 1:], reference=scores[:, 0]).reference
    assert found["bias"].to_list()[:2] == pytest.approx((scores[:, 1:] - scores[:, :1]).mean(0))
    assert found["mean_absolute_error"][2] == pytest.approx(
        abs(scores[:, 1:].mean(1) - scores[:, 0]).mean()
    )


def test_a_record_of_measurements_verifies_and_is_amended(write):
    text = (CASES / "measures" / "sizes_with_gaps.csv").read_text()
    run_json("analyze", write(text), "--record", "one.json")
    assert run_json("verify", "one.json")["verified"]
    mended = write(text.replace("35.8", "35.85", 1), "mended.csv")
    found = run_json("amend", "one.json", mended, "--reason", "A slip.", "--record", "two.json")
    assert found["corrections"][0]["changed_cells"] == [
        {"item": "1", "rater": "R1", "before": "35.8", "after": "35.85"}
    ]
    assert run_json("verify", "two.json")["verified"]


def test_plans_for_scores():
    # Spearman-Brown by hand: 0.9 × 0.4 / (0.6 × 0.1) = 6.
    assert run_json("plan", "--icc", 0.6, "--target", 0.9)["raters"] == 6
    # Bonett (2002): 8 z² (1 - r)² (1 + (k - 1) r)² / (k (k - 1) w²) + 1 = 67.
    assert accord.plan(icc=0.7, raters=3, width=0.2).items == pytest.approx(67, abs=3)
    found = accord.plan(pilot=ESSAYS, target=0.9, width=0.15)
    assert found.raters == 4  # 0.9 × 0.288 / (0.712 × 0.1) = 3.6, from lme4's ICC
    assert found.ci[1] - found.ci[0] == pytest.approx(0.15, abs=1e-3)
    assert "no number of items" in refusal("plan", "--pilot", SIZES, "--width", 0.02)
