"""The report on groups, occasions, sets of labels and several variables."""

import polars as pl
import pytest

import accord
from tests.documents.report_parts import charts, column, facts, grid, paper, span, tables, text
from tests.studies.worked_studies import (
    ALL_YES,
    CLOSE_PANEL,
    LONG,
    MIDDLING,
    STRONG,
    WEAK,
    measurements,
    panel,
    stacked,
    two_rater_parts,
    yes_or_no,
)


def by_site(**cells):
    ratings = two_rater_parts("site", **cells)
    return accord.analyze(
        ratings.with_columns(item=pl.col("site") + pl.col("item")), by="site", **LONG
    )


def test_groups_come_weakest_first_and_one_without_a_value_last():
    result = by_site(north=STRONG, west=ALL_YES, south=WEAK, east=MIDDLING)
    south, east = (result.groups[name].lead.ci for name in ("south", "east"))
    for brief in (True, False):
        (table,) = tables(result, "Groups", brief)
        assert table.caption == "The weakest first"
        assert grid(table)[:3] == [
            "site | Items | Agreement | Cohen's kappa | 95% interval | Randolph's kappa | "
            "Fleiss' kappa",
            f"south | 20 | 60.0% | 0.200 | {span(south)} | 0.200 | 0.200",
            f"east | 20 | 75.0% | 0.479 | {span(east)} | 0.500 | 0.467",
        ]
        assert grid(table)[4] == "west | 20 | 100.0% | undefined |  | 1.000 | undefined"
    assert text(result, "Groups", brief=True).startswith("No value for 'west'. Chance agreement")
    assert charts(result, "Groups")["groups"].points[0] == ("south", pytest.approx(0.2), south)
    assert (
        f"Within each value of 'site', Cohen's kappa was 0.200 (95% CI {span(south)}) for 'south' "
        f"(20 items), 0.479 (95% CI {span(east)}) for 'east' (20 items) and 0.802"
    ) in paper(result)
    assert "It could not be computed in 1 other group." in paper(result)


def test_the_paper_gives_many_groups_as_a_range():
    result = by_site(a=MIDDLING, b=STRONG, c=MIDDLING, d=WEAK, e=MIDDLING)
    low, high = (span(result.groups[name].lead.ci) for name in "db")
    assert (
        f"ran from 0.200 (95% CI {low}) for 'd' (20 items) to 0.802 (95% CI {high}) for 'b' "
        "(20 items), over 5 groups."
    ) in paper(result)
    assert "could not be computed" not in paper(result)


def test_groups_that_share_their_items_have_no_figure_over_all():
    ratings = two_rater_parts("site", north=STRONG, south=WEAK)
    result = accord.analyze(ratings, by="site", coefficient=["cohen", "randolph"], **LONG)
    assert text(result, "Result", brief=True).startswith("Cohen's kappa, by group.")
    assert tables(result, "Result") == []
    assert "Under each value of 'site', we analysed" in paper(result)
    assert "The 95% confidence intervals use" in paper(result)
    assert "Results. Within each value of 'site'" in paper(result)
    south, north = (span(result.groups[n].estimate("randolph").ci) for n in ("south", "north"))
    assert grid(tables(result, "Groups")[1]) == [
        "site | Coefficient | Estimate | 95% interval",
        f"south | Randolph's kappa | 0.200 | {south}",
        f"north | Randolph's kappa | 0.800 | {north}",
    ]


def test_occasions_keep_their_order_and_raters_are_set_against_themselves():
    # Ann says yes to 11 items and then to 14, these among them: (0.85 - 0.52) / 0.48 = 0.6875.
    # Bo says yes to 9 and then to 11, these among them: (0.9 - 0.495) / 0.505 = 0.802.
    # Together, 20 of 40 and then 25: (0.875 - 0.5) / 0.5 = 0.75.
    ratings = two_rater_parts("day", mon=STRONG, tue=MIDDLING)
    result = accord.analyze(ratings, occasion="day", **LONG)
    (between,) = tables(result, "Between raters, on each occasion", brief=True)
    assert column(between, "Occasion") == ["mon", "tue"]
    assert column(between, "Cohen's kappa") == ["0.802", "0.479"]
    pooled = span(result.within.coefficients["cohen"].ci)
    (within,) = tables(result, "Within raters")
    assert within.caption == "The least consistent first"
    assert column(within, "Rater") == ["Ann", "Bo", "All, pooled"]
    assert column(within, "Items") == ["20", "20", "40"]
    assert column(within, "Cohen's kappa") == ["0.688", "0.802", "0.750"]
    assert column(within, "95% interval")[2] == pooled
    assert text(result, "Within raters", brief=True).startswith(
        "Each rater against themselves, on 20 items (40 that a rater rated again). "
        "87.5% of those ratings match exactly."
    )
    assert (
        "Within raters, on the 20 items that were rated again, Cohen's kappa was 0.750 "
        f"(95% CI {pooled}) over all raters, and from 0.688 to 0.802 for single raters."
    ) in paper(result)


def test_the_error_within_a_rater():
    # Every second score is 2 higher, so the occasions' variance is 2: SEM √2, and 1.96 × 2.
    again = measurements().with_columns(pl.col("Ann", "Bo", "Cy") + 2)
    ratings = stacked("day", {"mon": measurements(), "tue": again})
    result = accord.analyze(ratings, occasion="day", coefficient="icc", **LONG)
    assert "The SEM within a rater is 1.41, and the smallest detectable change 3.92." in text(
        result, "Within raters", brief=True
    )


def test_each_label_of_a_set_has_its_line():
    # On x they always agree. On y, (0.6 - 0.68) / 0.32. Pooled: 1 - 0.4 / (0.48 + 0.32).
    ratings = {"Ann": ["x;y", "y", "x", "x;y", "y"], "Bo": ["x;y", "y", "x;y", "x", "y"]}
    result = accord.analyze(ratings, multi_label=";")
    (table,) = tables(result, "Each label", brief=True)
    assert column(table, "Label") == ["y", "x"]
    assert column(table, "Cohen's kappa") == ["-0.250", "1.000"]
    assert "Cohen's kappa, pooled over the labels: 0.500" in text(result, "Each label", brief=True)
    on_y, on_x = column(table, "95% interval")
    assert "Each rating was a set of labels; 3 different sets occurred." in paper(result)
    assert (
        f"For the presence of each label, Cohen's kappa ran from -0.250 (95% CI {on_y}) for 'y' "
        f"to 1.000 (95% CI {on_x}) for 'x'."
    ) in paper(result)


@pytest.fixture(scope="module")
def four_variables():
    ratings = two_rater_parts("question", tone=STRONG, topic=WEAK, risk=MIDDLING, spam=ALL_YES)
    return accord.analyze(ratings, variable="question", variables="*", **LONG)


def test_variables_keep_their_order_and_are_pooled(four_variables):
    (table,) = tables(four_variables, "Result", brief=True)
    assert column(table, "Variable") == ["tone", "topic", "risk", "spam"]
    assert column(table, "Agreement") == ["90.0%", "60.0%", "75.0%", "100.0%"]
    assert column(table, "Cohen's kappa") == ["0.802", "0.200", "0.479", "undefined"]
    assert column(table, "Fleiss' kappa") == ["0.800", "0.200", "0.467", "undefined"]
    assert column(table, "K") == ["2", "2", "2", "1"]
    answer = text(four_variables, "Result", brief=True)
    assert answer.startswith("Cohen's kappa, by variable. It fits because")
    assert "No value for 'spam'." in answer
    # 1 - (0.1 + 0.4 + 0.25) / (0.505 + 0.5 + 0.48)
    assert f"Pooled over 3 variables: 0.495 (95% interval {span(four_variables.lead.ci)})" in answer
    assert "Their mean is 0.494, and they run from 0.200 to 0.802. The weakest: topic" in answer
    assert "Intervals allow for the sampling of items" in text(four_variables, "Result")
    assert facts(four_variables)["Study"] == "4 variables, 20 items, 2 raters, 160 ratings"


def test_the_paper_on_variables_runs_from_the_weakest_to_the_strongest(four_variables):
    low, high = (span(four_variables.variables[name].lead.ci) for name in ("topic", "tone"))
    draft = paper(four_variables)
    assert "We analysed 4 variables, rated by 2 raters on 20 items. " in draft
    assert "For each variable we computed the observed agreement and Cohen's kappa (Cohen" in draft
    assert "averages observed and chance agreement over the variables (De Vries" in draft
    assert (
        f"Results. Cohen's kappa ran from 0.200 (95% CI {low}) for 'topic' to 0.802 (95% CI "
        f"{high}) for 'tone', with a mean of 0.494 (Table 1). Exact agreement ran from 60.0% to "
        "100.0%. Pooled over 3 variables, Cohen's kappa was 0.495 (95% CI "
        f"{span(four_variables.lead.ci)}). No coefficient could be computed for 'spam' [why]."
    ) in draft


@pytest.fixture(scope="module")
def labels_and_sizes():
    sizes = measurements().with_columns(pl.col("Ann", "Bo", "Cy") + 0.5, item=pl.int_range(1, 6))
    parts = {
        "topic": panel(CLOSE_PANEL).with_columns(gold=pl.Series(list("abcabcabcb"))),
        "tone": panel().with_columns(gold=pl.Series(list("aaabbcabcc"))),
        "size": sizes.with_columns(gold=pl.Series([11.5, 19.5, 33.5, 40.5, 52.5])),
    }
    names = ["topic.scale=nominal", "tone.scale=nominal"]
    ratings = stacked("question", parts)
    return accord.analyze(ratings, variable="question", reference="gold", define=names, **LONG)


def test_measurements_have_a_table_of_their_own(labels_and_sizes):
    labels, sizes = tables(labels_and_sizes, "Result", brief=True)
    assert column(labels, "Fleiss' kappa") == ["0.900", "0.525"]
    interval = span(labels_and_sizes.variables["size"].lead.ci)
    assert grid(sizes) == [
        "Variable | Items | ICC(2,1) | 95% interval | SEM | ICC(3,1)",
        f"size | 5 | 0.943 | {interval} | 3.87 | 0.990",
    ]
    assert "ICC(2,1), for each variable of measurements." in text(labels_and_sizes, "Result")
    for words in (
        "each variable had two or more ratings on 5 to 10 of them.",
        "variable of labels we computed the observed agreement and Fleiss' kappa",
        "variable of measurements we computed the standard error of measurement and ICC(2,1)",
        f"ICC(2,1) was 0.943 (95% CI {interval}) for 'size'",
    ):
        assert words in paper(labels_and_sizes)


def test_each_rater_has_a_column_across_the_variables(labels_and_sizes):
    kappas, offsets = tables(labels_and_sizes, "Raters by variables")
    assert grid(kappas) == [
        "Variable | Ann | Cy | Bo",
        "tone | 0.524 | 0.478 | 0.603",
        "topic | 0.851 | 0.925 | 0.925",
        "Mean | 0.687 | 0.701 | 0.764",
    ]
    assert grid(offsets) == ["Variable | Ann | Bo | Cy", "size | -4.00 | +1.00 | +3.00"]
    assert "do not rank the raters" in text(labels_and_sizes, "Raters by variables")


def test_labels_have_an_accuracy_and_measurements_an_error(labels_and_sizes):
    accuracy, error = tables(labels_and_sizes, "Accuracy against the reference", brief=True)
    assert accuracy.caption == "Accuracy, which is not agreement"
    assert column(accuracy, "Variable") == ["topic", "tone", "Mean"]
    assert column(accuracy, "Ann") == ["90.0%", "70.0%", "80.0%"]
    assert column(accuracy, "Cy") == ["100.0%", "90.0%", "95.0%"]
    # Ann errs by 4, 4, 5, 6, 6, and Cy by 2, 4, 2, 5, 1.
    assert error.caption == "Mean absolute error"
    assert (column(error, "Ann")[0], column(error, "Cy")[0]) == ("5", "2.8")


def test_each_variables_weights_are_named():
    ratings = stacked("question", {"tone": panel(), "topic": panel(CLOSE_PANEL)})
    codebook = {"tone": {"categories": list("abc"), "weights": "linear"}, "topic": {}}
    result = accord.analyze(ratings, variable="question", codebook=codebook, **LONG)
    (table,) = tables(result, "Result", brief=True)
    assert column(table, "Weights") == ["linear", "none"]
    assert "We used linear weights for tone." in paper(result)


def test_variables_on_two_occasions():
    def on_two_days(first, second):
        return two_rater_parts("day", mon=first, tue=second)

    ratings = pl.concat(
        [
            on_two_days(WEAK, WEAK).with_columns(question=pl.lit("topic")),
            on_two_days(STRONG, MIDDLING).with_columns(question=pl.lit("tone")),
        ]
    )
    result = accord.analyze(ratings, variable="question", occasion="day", **LONG)
    (between,) = tables(result, "Between raters, on each occasion", brief=True)
    assert column(between, "Variable, occasion")[2:] == ["tone, tue", "tone, mon"]
    assert column(between, "Cohen's kappa") == ["0.200", "0.200", "0.479", "0.802"]
    tone = span(result.variables["tone"].within.coefficients["cohen"].ci)
    for brief in (True, False):
        (within,) = tables(result, "Within raters", brief)
        assert grid(within)[:2] == [
            "Variable | Items | Agreement | Coefficient | Estimate | 95% interval",
            f"tone | 20 | 87.5% | Cohen's kappa | 0.750 | {tone}",  # as for one variable, above
        ]
    assert f"Within raters, Cohen's kappa ran from 0.750 (95% CI {tone}) for 'tone' to 1.000" in (
        paper(result)
    )


def test_variables_in_groups():
    def at_two_sites(north, south):
        southern = yes_or_no(south).with_columns(pl.col("item") + 20)
        return stacked("site", {"north": yes_or_no(north), "south": southern})

    ratings = pl.concat(
        [
            at_two_sites(STRONG, MIDDLING).with_columns(question=pl.lit("tone")),
            at_two_sites(MIDDLING, WEAK).with_columns(question=pl.lit("topic")),
        ]
    )
    result = accord.analyze(ratings, variable="question", by="site", **LONG)
    (table,) = tables(result, "Groups", brief=True)
    assert column(table, "Variable, site")[::3] == ["topic, south", "tone, north"]
    assert column(table, "Cohen's kappa") == ["0.200", "0.479", "0.479", "0.802"]
    low, *_, high = column(table, "95% interval")
    assert (
        f"Within each variable and value of 'site', Cohen's kappa ran from 0.200 (95% CI {low}) "
        f"for 'topic, south' to 0.802 (95% CI {high}) for 'tone, north'."
    ) in paper(result)
