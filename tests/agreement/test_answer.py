"""The figure that leads, each field's own terms, and what a report says in words."""

import os
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import t
from sklearn.metrics import cohen_kappa_score

import accord
from accord.documents.blocks import Document
from accord.documents.markdown import render
from benchmarks import synthetic
from tests.conftest import refusal, run, run_json
from tests.documents import report_parts
from tests.worksheets.test_worksheet import freeze

SNAPSHOTS = Path(__file__).parent / "snapshots"
GRADES = {"categories": "none,mild,moderate,severe", "weights": "quadratic"}
PEOPLE = [f"annotator_{n}" for n in range(1, 5)]


def two_by_two(a, b, c, d):
    """Both yes; only the first; only the second; both no."""
    rows = [["yes", "yes"]] * a + [["yes", "no"]] * b + [["no", "yes"]] * c + [["no", "no"]] * d
    return pl.DataFrame(rows, ["first", "second"], orient="row")


def with_single_ratings():
    return pl.concat(
        [two_by_two(40, 9, 6, 45), pl.DataFrame({"first": ["no"] * 7})], how="diagonal"
    )


def worksheet():
    freeze()
    return accord.worksheet("counts.csv", protocol="protocol.toml")


DESIGNS = {
    "two-raters": lambda: accord.analyze(with_single_ratings()),
    "panel": lambda: accord.analyze("panel.csv"),
    "crowd": lambda: accord.analyze(synthetic.crowd(300, 80).slice(2)),
    "weighted": lambda: accord.analyze("clinical.csv", raters="reader_1,reader_2", **GRADES),
    "clustered": lambda: accord.analyze("clinical.csv", cluster="patient", bootstrap=200, **GRADES),
    "grouped": lambda: accord.analyze("clinical.csv", by="site", merge="moderate,severe=high"),
    "scores": lambda: accord.analyze(
        "clinical.csv", coefficient="icc", categories=GRADES["categories"]
    ),
    "comparison": lambda: accord.compare("round1.csv", "round2.csv", raters=PEOPLE),
    "comparison-weighted": lambda: accord.compare("clinical.csv", by="site", **GRADES),
    "worksheet": worksheet,
}


@pytest.mark.parametrize("design", DESIGNS)
def test_the_lead_and_the_paragraph_read_as_they_did(folder, design):
    """These guard the wording; other tests hold the figures to their sources."""
    first, *_, last = DESIGNS[design]().document().sections
    text = render(Document(design, [first, last])).replace(accord.__version__, "VERSION")
    text, snapshot = text.replace("\\", ""), SNAPSHOTS / f"{design}.md"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, "utf-8")
    assert text == snapshot.read_text("utf-8")


@pytest.mark.parametrize("design", DESIGNS)
def test_a_saved_report_gives_no_advice_on_options_and_lists_what_it_cites(folder, design):
    text = DESIGNS[design]().render(".md").decode()
    assert not re.search(r"--[a-z]|\w=\W|\x02", text)
    draft = "".join(re.findall("^(?:Methods|Results).*", text, re.MULTILINE))
    listed = re.findall(
        r"^- ([\w ]+),.*?\((\d{4})\)",
        text.split("## References")[1].split("## Appendix")[0],
        re.MULTILINE,
    )
    assert {year for _, year in listed} == set(re.findall(r"(?:, |\()((?:19|20)\d\d)[;)]", draft))
    assert all(author in draft for author, _ in listed)


@pytest.mark.parametrize(
    ("data", "options", "primary"),
    [
        (two_by_two(5, 1, 1, 5), {}, "cohen"),
        (two_by_two(5, 0, 0, 0), {}, "cohen"),  # even where it is undefined
        (two_by_two(5, 1, 1, 5), {"unnamed_raters": True}, "fleiss"),
        ("panel.csv", {}, "fleiss"),
        ("skewed.csv", {"layout": "counts", "scale": "nominal"}, "fleiss"),
        ("clinical.csv", {"scale": "nominal"}, "krippendorff"),
        ("clinical.csv", {"scale": "ordinal"}, "krippendorff"),
        ("clinical.csv", {"scale": "interval"}, "icc2"),
        (synthetic.panel(30, 2, 4), {"scale": "ordinal"}, "cohen"),
        ("panel.csv", {"weights": "linear", "categories": "A,B"}, "krippendorff"),
        (synthetic.panel(30, 3), {"coefficient": "icc"}, "icc2"),
        (synthetic.panel(30, 3), {"coefficient": "icc", "unnamed_raters": True}, "icc1"),
        (synthetic.panel(30, 3), {"primary": "icc"}, "icc2"),
        ("panel.csv", {"coefficient": ["gwet", "fleiss"]}, "fleiss"),
        ("panel.csv", {"coefficient": ["gwet", "light"]}, "gwet"),
        ("panel.csv", {"primary": "PABAK"}, "randolph"),
        ("panel.csv", {"primary": "alpha", "coefficient": "gwet"}, "krippendorff"),
    ],
)
def test_the_design_or_the_user_chooses_what_leads(folder, data, options, primary):
    result = accord.analyze(data, **options)
    assert result.to_dict()["primary"]["coefficient"] == result.lead.name == primary
    assert repr(result).splitlines()[1].startswith(result.lead.title)


def test_a_protocol_chooses_what_leads_and_no_option_overrules_it(folder):
    freeze()
    under_protocol = ["analyze", "counts.csv", "--protocol", "protocol.toml"]
    assert run_json(*under_protocol)["primary"]["coefficient"] == "randolph"
    assert run_json(*under_protocol, "--primary", "pabak", "--coefficient", "free-marginal")
    assert "--primary would depart" in refusal(*under_protocol, "--primary", "fleiss")


@pytest.mark.parametrize(
    ("name", "own"),
    [
        *((name, "randolph") for name in ("pabak", "brennan-prediger", "free-marginal")),
        ("ac1", "gwet"),
        ("alpha", "krippendorff"),
    ],
)
def test_a_coefficient_answers_to_each_fields_name(folder, name, own):
    found = run_json("analyze", "panel.csv", "--coefficient", name, "--fail-under", f"{name}=0.1")
    assert list(found["coefficients"]) == [found["checks"][0]["coefficient"]] == [own]


def test_qwk_is_the_quadratic_kappa():
    codes = synthetic.panel(80, 3)
    pair = accord.analyze(codes[:, :2], coefficient="qwk").lead
    assert pair == pytest.approx(cohen_kappa_score(*codes.T[:2], weights="quadratic"))
    assert "QWK" in repr(pair)
    panel = accord.analyze(codes, coefficient="qwk").lead
    assert (panel.name, panel.weights) == ("fleiss", "quadratic")


@pytest.mark.parametrize(
    "options",
    [
        {"coefficient": "qwk", "weights": "linear"},
        {"coefficient": "ac1", "weights": "linear"},
        {"coefficient": "ac2"},
    ],
)
def test_a_name_that_contradicts_the_weights_is_refused(options):
    with pytest.raises(accord.OptionError, match="weights"):
        accord.analyze(synthetic.panel(30, 2), **options)


def test_the_figures_of_a_yes_or_no_rating():
    a, b, c, d = 40, 9, 6, 25
    figures = accord.analyze(two_by_two(a, b, c, d), interval="wald").two_categories
    n = a + b + c + d
    assert figures.positive == "yes"
    assert figures.prevalence_index == pytest.approx((a - d) / n)
    assert figures.bias_index == pytest.approx((b - c) / n)
    for found, both in ((figures.positive_agreement, a), (figures.negative_agreement, d)):
        value = 2 * both / (2 * both + b + c)
        # The delta method's standard error (Graham & Bull 1998), with n - 1 for n.
        se = (4 * both * (b + c) * (both + b + c) * n / (n - 1)) ** 0.5 / (2 * both + b + c) ** 2
        reach = t.ppf(0.975, n - 1) * se
        assert (found.estimate, *found.ci) == pytest.approx((value, value - reach, value + reach))


def test_no_label_is_taken_for_the_positive_one_unless_it_says_so(folder):
    assert accord.analyze("panel.csv").two_categories.positive_agreement is None
    named = accord.analyze("panel.csv", positive="b").two_categories
    assert named.positive_agreement.category == "B"
    assert (named.prevalence_index, named.bias_index) == (pytest.approx(4 / 36), None)
    assert "--merge" in refusal("analyze", "round1.csv", "--positive", "refund")


@pytest.mark.parametrize("interval", ["plus-four", "wald"])
@pytest.mark.parametrize("weights", ["nominal", "quadratic"])
@pytest.mark.parametrize("design", [(), ("cluster",), ("item_weight",), ("cluster", "item_weight")])
def test_a_pairs_interval_is_that_of_its_own_cohen_kappa(interval, weights, design):
    rng = np.random.default_rng(1)
    codes = np.where(rng.random((90, 4)) < 0.15, np.nan, synthetic.panel(90, 4))
    codes[:, :2] = np.minimum(codes[:, :2], 2)  # one pair never uses the last category
    by_row = {"cluster": rng.integers(20, size=90), "item_weight": rng.lognormal(size=90)}
    options = {name: by_row[name] for name in design} | {"categories": range(4)}
    options |= {"weights": weights, "interval": interval}
    for names, ci in accord.analyze(codes, **options).pairs["raters", "ci"].rows():
        assert ci == pytest.approx(accord.cohen_kappa(codes, raters=names, **options).ci)


def test_coefficients_that_coincide_are_said_once():
    result = accord.analyze(two_by_two(50, 7, 7, 30))
    text = repr(result) + report_parts.text(result, "Other coefficients")
    assert text.count("0.688") == 1  # (80/94 - 4618/8836) / (1 - 4618/8836), under five names
    assert "Fleiss' kappa, Light's kappa, Conger's kappa and Scott's pi come to the same" in text


def test_the_groups_table_has_every_coefficient_asked_for_and_the_weakest_groups():
    codes = np.concatenate([synthetic.panel(40, 3, skill=1 - n / 16, seed=n) for n in range(15)])
    names = ["fleiss", "gwet", "krippendorff", "light"]
    result = accord.analyze(codes, by=np.repeat(np.arange(15), 40), coefficient=names)
    section = next(each for each in result.document().sections if each.title == "Groups")
    table = section.shown(brief=True)[0]
    assert {result.coefficients[name].title for name in names} <= set(table.headers)
    by_value = sorted(result.groups, key=lambda name: result.groups[name].lead)
    assert [row[0] for row in table.rows] == by_value[:12]


def test_a_table_too_wide_for_the_terminal_keeps_its_numbers_whole(folder):
    names = ["percent", "randolph", "fleiss", "light", "conger", "gwet", "krippendorff"]
    result = accord.analyze("clinical.csv", by="site", coefficient=names, **GRADES)
    line = next(each for each in repr(result).splitlines() if each.startswith("north"))
    assert len(re.findall(r"\b0\.\d{3}\b", line)) == len(names) + 2


def test_weights_are_named_wherever_they_are_used(folder):
    weighted = ["--categories", GRADES["categories"], "--weights", "linear"]
    assert "linear weights" in run("compare", "clinical.csv", "--by", "site", *weighted).stdout
    plan = run(
        "plan", "--width", 0.2, "--pilot", "clinical.csv", "--coefficient", "gwet", *weighted
    )
    assert "Gwet's AC2 (linear weights)" in " ".join(plan.stdout.split())


def test_the_worksheet_claims_no_more_than_it_found(write):
    freeze()
    write("unit,A,B,C\n" + "\n".join(f"u{n},2,1,1" for n in range(8)), "counts.csv")
    text = " ".join(run("worksheet", "counts.csv", "--protocol", "protocol.toml").stdout.split())
    assert "-0.2500000000" in text  # (1/6 - 1/3) / (1 - 1/3)
    assert "agreed less often than chance" in text
    assert "evidence of reproducibility" not in text
    write("unit,A,B,C\n" + "\n".join(f"u{n},4,0,0" for n in range(8)), "counts.csv")
    seventh = accord.worksheet("counts.csv", protocol="protocol.toml").controls[6].evidence
    assert seventh == "Planned, but with no value for these data: Fleiss' kappa."
