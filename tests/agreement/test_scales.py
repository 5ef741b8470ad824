"""Ordered scales: declared by the user or by the file, or left in doubt."""

import json

import krippendorff
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from scipy.stats import friedmanchisquare
from sklearn.metrics import cohen_kappa_score

import accord
from tests.conftest import refusal, run, run_json
from tests.documents.report_parts import column, paper, tables, text

SEVERITY = ["none", "mild", "moderate", "severe"]


def grades(items=60, raters=3, steps=4, seed=1):
    """Codes from 0, of raters who miss by a step."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(steps, size=(items, 1))
    return np.clip(truth + rng.choice([-1, 0, 0, 0, 1], (items, raters)), 0, steps - 1)


def frame(codes, labels=None):
    cells = codes if labels is None else np.array(labels, dtype=object)[codes]
    return pd.DataFrame(cells, columns=[f"rater{n + 1}" for n in range(codes.shape[1])])


def alpha(codes, level):
    return pytest.approx(krippendorff.alpha(codes.T, level_of_measurement=level))


@pytest.mark.parametrize(
    "labels",
    [
        SEVERITY,
        ["NONE", "Mild", "moderate ", "Severe"],
        ["Strongly disagree", "Somewhat disagree", "Neither agree nor disagree", "Agree"],
        ["very_poor", "poor", "good", "very_good"],
        ["never", "rarely", "often", "always"],
        ["F", "C-", "C+", "A"],
        ["2 - poor", "3 - fair", "9 - good", "10 - superb"],
        ["Grade 0", "Grade 1", "Grade 2", "Grade 3"],
        ["worst (1)", "bad (2)", "decent (3)", "best (4)"],
        ["1", "2a", "2b", "3"],
        ["II", "IV", "V", "IX"],
        ["-1", "0", "1", "2"],
    ],
)
def test_labels_that_spell_an_order_give_both_figures(labels):
    codes = grades()
    result = accord.analyze(frame(codes, labels))
    assert result.if_ordered.order == [label.strip() for label in labels]
    assert result.if_ordered.lead == alpha(codes, "ordinal")
    assert result.coefficients["krippendorff"] == alpha(codes, "nominal")
    assert accord.analyze(frame(codes, labels), scale="ordinal").lead == alpha(codes, "ordinal")


@pytest.mark.parametrize(
    "labels",
    [["cat", "dog", "fox", "owl"], ["topic 1", "topic 2", "topic 3", "topic 4"], list("WXYZ")],
)
def test_other_labels_give_one_figure_and_need_their_order(labels):
    ratings = frame(grades(), labels)
    assert accord.analyze(ratings).if_ordered is None
    with pytest.raises(accord.AccordError, match="from lowest to highest"):
        accord.analyze(ratings, scale="ordinal")


def test_both_figures_lead_with_their_conditions_and_neither_is_said_to_fit():
    codes = grades()
    result = accord.analyze(frame(codes, SEVERITY).assign(site=[1, 2] * 30), by="site")
    ordered = f"{krippendorff.alpha(codes.T, level_of_measurement='ordinal'):.3f}"
    answer, draft = text(result, "Result", brief=True), paper(result)
    assert answer.startswith("If the labels are only names, Fleiss' kappa")
    assert f"If they are ordered, Krippendorff's alpha (ordinal metric): {ordered}" in answer
    assert "none < mild < moderate < severe" in answer
    assert f"For ordered grades, Krippendorff's alpha was {ordered}" in draft
    assert "The primary coefficient" not in draft
    first_site = krippendorff.alpha(codes[::2].T, level_of_measurement="ordinal")
    assert f"{first_site:.3f}" in text(result, "Groups", brief=True) + repr(result)
    for shown in (repr(result), result.render(".html").decode(), json.dumps(result.to_dict())):
        assert "fits because" not in shown


@pytest.mark.parametrize(
    "options",
    [{"scale": "nominal"}, {"weights": "nominal"}, {"coefficient": "alpha"}, {"primary": "alpha"}],
)
def test_saying_the_scale_or_the_coefficient_leaves_one_figure(options):
    codes = grades()
    result = accord.analyze(frame(codes + 1), **options)
    assert result.if_ordered is None
    assert result.coefficients["krippendorff"] == alpha(codes, "nominal")


def test_weights_refine_a_scale_and_may_not_contradict_it():
    codes = grades(raters=2)
    lead = accord.analyze(frame(codes, SEVERITY), scale="ordinal", weights="linear").lead
    assert lead == pytest.approx(cohen_kappa_score(*codes.T, weights="linear"))
    for options in ({"weights": "linear"}, {"coefficient": "icc"}, {"coefficient": "qwk"}):
        with pytest.raises(accord.OptionError, match="nominal"):
            accord.analyze(codes, scale="nominal", **options)


@pytest.mark.parametrize("steps", [5, 11, 13, 101, 5000])
def test_an_interval_scale_leads_with_the_icc_at_any_length(steps):
    scores = grades(steps=steps)
    (items, raters), grand = scores.shape, scores.mean()
    ms_items = raters * ((scores.mean(1) - grand) ** 2).sum() / (items - 1)
    ms_raters = items * ((scores.mean(0) - grand) ** 2).sum() / (raters - 1)
    residuals = scores - scores.mean(1, keepdims=True) - scores.mean(0) + grand
    ms_error = (residuals**2).sum() / ((items - 1) * (raters - 1))
    by_hand = (ms_items - ms_error) / (
        ms_items + (raters - 1) * ms_error + raters * (ms_raters - ms_error) / items
    )
    lead = accord.analyze(frame(scores), scale="interval").lead
    assert (lead.name, lead) == ("icc2", pytest.approx(by_hand))


def test_an_ordered_categorical_is_ordinal_unless_a_coefficient_is_named():
    codes, stages = grades(), ["seed", "sprout", "bud", "bloom"]
    ratings = frame(codes, stages).astype(pd.CategoricalDtype(stages, ordered=True))
    for data in (ratings, accord.read(ratings)):
        assert accord.analyze(data).lead == alpha(codes, "ordinal")
        assert accord.krippendorff_alpha(data) == alpha(codes, "nominal")
        assert accord.analyze(data, coefficient="alpha").lead == alpha(codes, "nominal")
        assert accord.analyze(data, scale="nominal").lead.weights == "nominal"
        checked = accord.analyze(data, fail_under={"alpha": 0.5})
        assert checked.coefficients["krippendorff"] == alpha(codes, "nominal")


def spss(codes, level, labels=None):
    ratings = frame(codes).astype(float)
    pyreadstat.write_sav(
        ratings,
        "ratings.sav",
        variable_measure=dict.fromkeys(ratings, level),
        variable_value_labels=dict.fromkeys(ratings, labels) if labels else None,
    )
    return "ratings.sav"


@pytest.mark.parametrize(
    ("level", "labels", "leads", "is_in_doubt"),
    [
        ("ordinal", None, "krippendorff", False),
        ("scale", None, "icc2", False),
        ("nominal", None, "fleiss", False),
        ("unknown", None, "fleiss", True),
        ("nominal", ["cat", "dog", "fox", "owl"], "fleiss", False),
        # SPSS fills these in by itself, and the labels speak against them.
        ("scale", ["cat", "dog", "fox", "owl"], "fleiss", True),
        ("nominal", SEVERITY, "fleiss", True),
    ],
)
def test_the_level_in_a_file_of_spss(folder, level, labels, leads, is_in_doubt):
    result = accord.analyze(spss(grades(), level, labels and dict(enumerate(labels))))
    assert (result.lead.name, result.if_ordered is not None) == (leads, is_in_doubt)


@pytest.mark.parametrize("most_ratings", [250_000, 0])
def test_a_record_keeps_the_scale_of_its_file(folder, monkeypatch, most_ratings):
    monkeypatch.setattr("accord.records.record.MOST_RATINGS", most_ratings)
    name = spss(grades(), "ordinal")
    assert accord.analyze(name, record="record.json").lead == alpha(grades(), "ordinal")
    assert run_json("verify", "record.json", "--source", name)["verified"]


def test_a_rating_control_is_ordinal(write):
    codes = grades()
    tasks = [
        {
            "id": item,
            "data": {"text": f"text {item}"},
            "annotations": [
                {"completed_by": who, "result": [{"from_name": "q", "value": {"rating": code + 1}}]}
                for who, code in enumerate(row)
            ],
        }
        for item, row in enumerate(codes.tolist())
    ]
    records = [
        {
            "id": str(item),
            "fields": {"text": f"text {item}"},
            "responses": {"q": [{"user_id": who, "value": code} for who, code in enumerate(row)]},
        }
        for item, row in enumerate(codes.tolist())
    ]
    for export in (tasks, records):
        result = accord.analyze(write(json.dumps(export), "export.json"))
        assert (result.lead, result.if_ordered) == (alpha(codes, "ordinal"), None)


def rubric(**variables):
    items, raters = next(iter(variables.values())).shape
    ids = {
        "item": np.repeat(range(items), raters),
        "rater": [f"r{n}" for n in range(raters)] * items,
    }
    return pl.DataFrame(ids | {name: codes.ravel() for name, codes in variables.items()})


def test_a_codebook_gives_each_variable_its_scale(write):
    topic, tone, size = (grades(seed=seed) for seed in (1, 2, 3))
    codebook = write("variable,scale\ntopic,Nominal\ntone,ordinal\nsize,interval\n", "book.csv")
    ratings = rubric(topic=topic, tone=np.array(SEVERITY)[tone], size=size)
    result = accord.analyze(ratings, codebook=codebook)
    assert result.variables["topic"].lead == alpha(topic, "nominal")
    assert result.variables["tone"].lead == alpha(tone, "ordinal")
    assert result.variables["size"].lead.name == "icc2"
    assert "ICC(2,1)" in paper(result)


def with_codes_for_no_grade():
    codes = grades()
    codes[:3, 0], codes[3:5, 1] = 8, 9
    return codes, np.where(codes > 3, np.nan, codes)


@pytest.mark.parametrize("options", [[], ["--scale", "ordinal"], ["--weights", "ordinal"]])
@pytest.mark.parametrize("form", ["SPSS", "numbered words", "numbers", "words"])
def test_codes_beside_the_grades_are_asked_about(folder, form, options):
    codes, graded = with_codes_for_no_grade()
    meanings = dict(enumerate(SEVERITY)) | {8: "Not assessable", 9: "Not done"}
    spellings = {
        "numbered words": [f"{code} = {meanings.get(code)}" for code in range(10)],
        "numbers": list(range(10)),
        "words": [meanings.get(code) for code in range(10)],
    }
    if form == "SPSS":
        name = spss(codes, "ordinal", meanings)
    else:
        frame(codes, spellings[form]).to_csv(name := "ratings.csv", index=False)
    answer = run_json("analyze", name, *options, status=2)["readings"][0]["arguments"]
    result = accord.analyze(name, scale="ordinal", missing=answer[1::2])
    assert result.lead == alpha(graded, "ordinal")
    assert run("analyze", name, "--scale", "nominal").exit_code == 0


def test_a_codebook_may_not_rank_such_codes(folder):
    frame(with_codes_for_no_grade()[0]).melt(ignore_index=False).to_csv("ratings.csv")
    entry = {"categories": "0=none,1=mild,2=moderate,3=severe,9=Not done", "scale": "ordinal"}
    with pytest.raises(accord.OptionError, match="9=Not done"):
        accord.analyze("ratings.csv", codebook={"value": entry})


def test_a_verdict_needs_the_scale_and_a_model_that_reverses_scores_fails(folder):
    rng = np.random.default_rng(3)
    truth = rng.integers(1, 11, 300)
    humans = np.clip(truth[:, None] + rng.choice([-1, 0, 1], (300, 3)), 1, 10)
    model = np.where(rng.random(300) < 0.4, 11 - truth, truth)
    frame(humans).assign(model=model).to_csv("judged.csv", index=False)
    command = ["judge", "judged.csv", "--model", "model", "--require-pass"]
    assert "--scale ordinal" in refusal(*command)
    assert run(*command, "--scale", "ordinal").exit_code == 1
    assert run(*command, "--scale", "interval").exit_code == 1


@pytest.mark.parametrize("steps", [4, 500])
def test_kendalls_w_has_friedmans_test(steps):
    scores = grades(items=12, raters=4, steps=steps)
    chi_square, p_value = friedmanchisquare(*scores)
    result = accord.analyze(frame(scores), coefficient="kendall")
    w = result.lead
    assert (w, w.details.chi_square, w.details.df) == pytest.approx(
        (chi_square / (4 * 11), chi_square, 11)
    )
    assert w.p_value == pytest.approx(p_value, rel=1e-9)
    assert f"χ²(11) = {chi_square:.2f}" in paper(result)


def test_kendalls_w_needs_every_rating():
    scores = frame(grades()).astype(float)
    scores.iloc[0, 0] = np.nan
    assert "every item" in accord.analyze(scores, coefficient="kendall").lead.reason
    whole = accord.analyze(scores, coefficient="kendall", complete_items=True).lead
    assert whole == pytest.approx(friedmanchisquare(*grades()[1:]).statistic / (3 * 58))


def test_a_pooled_figure_leads_only_where_the_variables_were_named():
    ratings = rubric(risk=grades(steps=2), spam=grades(steps=2, seed=2))
    found, named = accord.analyze(ratings), accord.analyze(ratings, variables="risk,spam")
    assert "Pooled" not in repr(found) + paper(found)
    assert "Pooled over 2 variables" in repr(named)
    assert found.to_dict()["pooled"]["fleiss"]["estimate"] == named.lead
    with pytest.raises(accord.AccordError, match="no figure leads"):
        _ = found.lead


@pytest.mark.parametrize("form", ["sum", "sum with a slip", "sum first", "mean", "subtotals"])
def test_a_total_is_never_pooled_with_its_parts(form):
    parts = {name: grades(seed=seed) for seed, name in enumerate(["idea", "form", "style", "grip"])}
    total = sum(parts.values())
    if form == "sum with a slip":
        total[5, 0] += 1
    columns = parts | {"mark": np.round(total / 4, 1) if form == "mean" else total}
    if form == "sum first":
        columns = {"mark": total} | parts
    if form == "subtotals":
        half = {"half": parts["idea"] + parts["form"]}
        columns = {"idea": parts["idea"], "form": parts["form"]} | half | columns
    result = accord.analyze(rubric(**columns), variables=list(columns), weights="quadratic")
    alone = accord.analyze(rubric(**parts), variables=list(parts), weights="quadratic")
    assert set(result.summary.across.totals) == columns.keys() - parts.keys()
    assert result.lead == pytest.approx(alone.lead)
    assert alone.summary.across.totals is None


def test_rare_codes_are_no_totals():
    rng = np.random.default_rng(2)
    codes = {f"code{n}": np.repeat(rng.random((200, 1)) < 0.03, 2, 1) * 1 for n in range(12)}
    assert accord.analyze(rubric(**codes), variables="code*").summary.across.totals is None


@pytest.mark.parametrize(
    "dates",
    [
        ["02/11/2023", "20/01/2024", "15/03/2024"],
        ["11/2/2023", "1/20/2024", "3/15/2024"],
        ["Nov 2023", "Jan 2024", "Mar 2024"],
        ["2023-11-02", "2024-01-20", "2024-03-15"],
    ],
)
def test_occasions_that_are_dates_go_in_their_order_in_rows_and_in_headings(dates):
    codes = {(who, date): grades()[:, 0] for date in dates[::-1] for who in ("ann", "bo")}
    wide = pd.DataFrame({f"{who}_{date}": column for (who, date), column in codes.items()})
    assert list(accord.analyze(wide, headings="{rater}_{occasion}").occasions) == dates
    rows = [(n, *key, code) for key, column in codes.items() for n, code in enumerate(column)]
    long = pd.DataFrame(rows, columns=["item", "rater", "date", "label"])
    assert list(accord.analyze(long, occasion="date").occasions) == dates


def two_rounds(labels=SEVERITY):
    codes = grades(seed=1), grades(seed=2)
    return codes, [frame(one_round, labels) for one_round in codes]


def gain(codes, level):
    before, after = (krippendorff.alpha(one.T, level_of_measurement=level) for one in codes)
    return after - before


def test_a_comparison_gives_both_differences_where_the_scale_is_in_doubt():
    codes, rounds = two_rounds()
    result = accord.compare(*rounds)
    (difference,) = result.if_ordered.differences
    assert difference.estimate == pytest.approx(gain(codes, "ordinal"))
    words = text(result, "Result")
    assert "If the labels are only names, Fleiss' kappa, round 2 minus round 1" in words
    assert f"round 2 minus round 1: {gain(codes, 'ordinal'):+.3f}" in words
    assert "It fits" not in words
    assert "For ordered grades, Krippendorff's alpha was" in paper(result)


def test_a_comparison_of_variables_gives_both_for_those_in_doubt():
    rounds = [rubric(tone=grades(seed=seed), kind=grades(steps=2, seed=seed)) for seed in (1, 2)]
    result = accord.compare(*rounds, variables=["tone", "kind"])
    assert result.variables["kind"].if_ordered is None
    (difference,) = result.variables["tone"].if_ordered.differences
    assert difference.estimate == pytest.approx(gain(two_rounds()[0], "ordinal"))
    assert column(tables(result, "Result")[-1], "Difference") == [f"{difference.estimate:+.3f}"]


@pytest.mark.parametrize("said_by", ["option", "first file", "second file", "record"])
def test_a_scale_that_one_round_declares_holds_for_both(folder, said_by):
    codes, rounds = two_rounds()
    options = {"scale": "ordinal"} if said_by == "option" else {}
    if said_by == "record":
        accord.analyze(rounds[0], scale="ordinal", record="first.json")
        rounds[0] = "first.json"
    elif said_by != "option":
        place = said_by == "second file"
        rounds[place] = rounds[place].astype(pd.CategoricalDtype(SEVERITY, ordered=True))
    result = accord.compare(*rounds, **options)
    change = next(one for one in result.differences if one.coefficient == "krippendorff")
    assert (result.primary.coefficient, result.if_ordered) == ("krippendorff", None)
    assert change.estimate == pytest.approx(gain(codes, "ordinal"))


def test_rounds_that_declare_different_scales_are_refused(folder):
    accord.analyze(frame(grades()), scale="nominal", record="names.json")
    with pytest.raises(accord.AccordError, match="keeps the scale"):
        accord.compare("names.json", "names.json", scale="ordinal")
    with pytest.raises(accord.AccordError, match="different scales"):
        accord.compare(spss(grades(), "ordinal"), rubric_record("interval"))


def rubric_record(kind):
    accord.analyze(rubric(tone=grades()), define=f"tone.scale={kind}", record="tone.json")
    return "tone.json"


def test_a_pilot_whose_scale_is_in_doubt_is_planned_both_ways():
    pilot = frame(grades(), SEVERITY)
    result = accord.plan(pilot=pilot, width=0.1)
    assert result.if_ordered.estimate == alpha(grades(), "ordinal")
    assert result.if_ordered.items == accord.plan(pilot=pilot, width=0.1, scale="ordinal").items
    assert f"If they are ordered, items needed: {result.if_ordered.items:,}" in text(
        result, "Result"
    )


def test_kendalls_w_is_neither_compared_nor_planned():
    with pytest.raises(accord.AccordError, match="no interval"):
        accord.compare(*two_rounds(None)[1], coefficient="kendall")
    with pytest.raises(accord.AccordError, match="no interval"):
        accord.plan(pilot=frame(grades()), width=0.1, coefficient="kendall")


@pytest.mark.parametrize("variables", [1, 2])
def test_a_correction_keeps_the_scale_that_the_first_file_declared(folder, variables):
    def study(codes):
        named = np.array(SEVERITY)
        table = frame(codes, SEVERITY)
        if variables == 2:
            table = rubric(tone=named[codes], pace=named[grades(seed=5)]).to_pandas()
        graded = [name for name in table if table[name].isin(SEVERITY).all()]
        return table.astype(dict.fromkeys(graded, pd.CategoricalDtype(SEVERITY, ordered=True)))

    codes = grades()
    accord.analyze(study(codes), record="first.json")
    codes[0, 0] = 3 - codes[0, 0]
    result = accord.amend("first.json", study(codes), reason="A slip", record="second.json")
    tone = result if variables == 1 else result.variables["tone"]
    assert tone.coefficients["krippendorff"] == alpha(codes, "ordinal")
    assert accord.verify("second.json").verified


def test_conflicts_on_an_ordinal_scale_come_widest_first():
    ratings = pd.DataFrame(
        {
            "item": ["near", "far", "same"],
            "anna": ["none"] * 2 + ["moderate"],
            "ben": ["mild", "severe", "moderate"],
        }
    )
    conflicts = accord.reconcile(ratings, raters="anna,ben", scale="ordinal").conflicts
    assert conflicts["item"].to_list() == ["far", "near"]


def test_the_final_score_on_an_interval_scale_is_the_mean():
    labels = accord.consensus(frame(grades()), scale="interval").labels
    assert labels["label"].to_list() == pytest.approx(grades().mean(1))


def test_a_declared_order_never_stands_under_only_names(folder):
    study = rubric(tone=grades(), pace=grades(seed=2))
    result = accord.analyze(study, define="tone.scale=ordinal")
    result.save("table.csv")
    tone, pace = pl.read_csv("table.csv").to_dicts()
    names, ordered = (f"If {kind}: Krippendorff's alpha" for kind in ("only names", "ordered"))
    assert not tone[names]
    assert tone[ordered] == alpha(grades(), "ordinal")
    assert float(pace[names]) == alpha(grades(seed=2), "nominal")
    assert pace[ordered] == alpha(grades(seed=2), "ordinal")
