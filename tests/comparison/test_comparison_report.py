"""The report on a comparison: every difference is the later round minus the earlier."""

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


def compare(**cells):
    return accord.compare({name: yes_or_no(counts) for name, counts in cells.items()})


def interval_of_change(result, coefficient):
    return span(next(each.ci for each in result.differences if each.coefficient == coefficient))


def round_intervals(result, coefficient="cohen"):
    return [span(each.coefficients[coefficient].ci) for each in result.rounds]


@pytest.fixture(scope="module")
def two_rounds():
    return compare(pilot=WEAK, main=MIDDLING)


def test_the_headline_is_the_later_round_minus_the_earlier(two_rounds):
    answer = text(two_rounds, "Result", brief=True)
    change = interval_of_change(two_rounds, "cohen")
    assert answer.startswith(f"Cohen's kappa, main minus pilot: +0.279 (95% interval {change})")
    assert "The difference is paired on 20 items." in answer
    assert "with these same raters. Method: plus-four. A difference's interval joins" in answer
    pilot, main = round_intervals(two_rounds)
    (table,) = tables(two_rounds, "Result", brief=True)
    assert grid(table) == [
        "Round | Items | Cohen's kappa | 95% interval | Observed agreement | "
        "Randolph's kappa, K = 2",
        f"pilot | 20 | 0.200 | {pilot} | 60.0% | 0.200",
        f"main | 20 | 0.479 | {main} | 75.0% | 0.500",
    ]
    assert facts(two_rounds) == {
        "pilot": "20 items, 2 raters, 40 ratings (2 per item)",
        "main": "20 items, 2 raters, 40 ratings (2 per item)",
        "Categories": "K = 2, seen in the data, for all: no, yes",
    }


def test_the_other_coefficients_have_the_same_direction(two_rounds):
    (table,) = tables(two_rounds, "Other coefficients")
    assert table.caption == "main minus pilot, paired on 20 items"
    percent, randolph = (interval_of_change(two_rounds, name) for name in ("percent", "randolph"))
    assert grid(table)[:3] == [
        "Coefficient | pilot | main | Difference | 95% interval",
        f"Percent agreement | 0.600 | 0.750 | +0.150 | {percent}",
        f"Randolph's kappa | 0.200 | 0.500 | +0.300 | {randolph}",
    ]
    assert "Scott's pi comes to the same as Fleiss' kappa" in text(two_rounds, "Other coefficients")


def test_the_trend_runs_from_round_to_round(two_rounds):
    pilot, main = round_intervals(two_rounds)
    assert grid(tables(two_rounds, "Rounds")[0])[:3] == [
        "Coefficient | Round | Estimate | 95% interval",
        f"Cohen's kappa | pilot | 0.200 | {pilot}",
        f"Cohen's kappa | main | 0.479 | {main}",
    ]
    lines = charts(two_rounds, "Rounds")["rounds"].lines
    assert list(lines) == ["Cohen's kappa", "Randolph's kappa"]
    later = lines["Cohen's kappa"][1]
    assert (later.label, later.value, span(later.ci)) == ("main", pytest.approx(23 / 48), main)


def test_the_paper_gives_each_figure_with_its_round(two_rounds):
    pilot, main = round_intervals(two_rounds)
    draft = paper(two_rounds)
    assert "In 'pilot' we analysed 20 items, each rated by the same 2 raters. In 'main'" in draft
    assert "Between rounds, [what changed]." in draft
    assert "We also report the observed agreement and Randolph's free-marginal kappa" in draft
    assert "by MOVER (Zou & Donner, 2008; Zou, 2007), allowing for shared items." in draft
    assert (
        f"Results. Cohen's kappa was 0.200 (95% CI {pilot}) in 'pilot' and 0.479 (95% CI {main}) "
        "in 'main'. The difference, 'main' minus 'pilot', was +0.279 (95% CI "
        f"{interval_of_change(two_rounds, 'cohen')}). Exact agreement was 60.0% in 'pilot' and "
        "75.0% in 'main'. Randolph's kappa was 0.200"
    ) in draft
    assert f"0.500 (95% CI {round_intervals(two_rounds, 'randolph')[1]}) in 'main'." in draft


def test_groups_of_different_items_are_not_paired():
    ratings = two_rater_parts("site", north=STRONG, south=WEAK)
    ratings = ratings.with_columns(item=pl.col("site") + pl.col("item"))
    result = accord.compare(ratings, by="site", **LONG)
    answer = text(result, "Result", brief=True)
    assert answer.startswith("Cohen's kappa, south minus north: -0.602")
    assert "The difference is not paired." in answer
    assert column(tables(result, "Result")[0], "site") == ["north", "south"]
    assert "The groups are the values of 'site'." in paper(result)
    assert "by MOVER (Zou & Donner, 2008), taking them as independent." in paper(result)


def test_three_rounds_have_a_line_for_each_difference():
    result = compare(pilot=WEAK, main=STRONG, late=MIDDLING)
    _, table = tables(result, "Result")
    assert grid(table)[:2] == [
        "Rounds | Difference | 95% interval | Items",
        f"main minus pilot | +0.602 | {interval_of_change(result, 'cohen')} | paired on 20 items",
    ]
    assert column(table, "Rounds")[1:] == ["late minus main", "late minus pilot"]
    assert column(table, "Difference")[1:] == ["-0.323", "+0.279"]
    assert grid(tables(result, "Result", brief=True)[1]) == grid(table)[:3]
    assert text(result, "Result", brief=True).startswith("The coefficient is Cohen's kappa.")


def test_the_paper_gives_many_rounds_as_a_range():
    result = compare(a=MIDDLING, b=STRONG, c=ALL_YES, d=WEAK, e=(20, 8, 2, 10))
    low, high = (span(result.rounds[place].coefficients["cohen"].ci) for place in (3, 1))
    assert "We compared 5 sets of 20 to 40 items each." in paper(result)
    assert (
        f"Cohen's kappa ran from 0.200 (95% CI {low}) in 'd' to 0.802 (95% CI {high}) in 'b'."
    ) in paper(result)
    assert "No value for Cohen's kappa." in text(result, "Result", brief=True)


def test_the_rater_who_gained_least_comes_first():
    result = accord.compare({"pilot": panel(), "main": panel(CLOSE_PANEL)})
    (table,) = tables(result, "Each rater's change", brief=True)
    bo, ann, cy = (
        span(next(change.ci for change in result.by_rater if change.rater == name))
        for name in ("Bo", "Ann", "Cy")
    )
    assert table.caption == "Kappa against the rest, the least gain first"
    assert grid(table) == [
        "Rater | pilot | main | Difference | 95% interval",
        f"Bo | 0.603 | 0.925 | +0.322 | {bo}",
        f"Ann | 0.524 | 0.851 | +0.327 | {ann}",
        f"Cy | 0.478 | 0.925 | +0.447 | {cy}",
    ]
    assert "take the rounds as independent" in text(result, "Each rater's change")


def test_scores_are_compared_by_their_error_and_their_offsets():
    # Offsets of -4, 1, 3 become -1, 0, 1. The raters' variance is then (5 - 2.5) / 5 = 0.5, so
    # the SEM is √3, and ICC(2,1) = 249.17 / 252.17.
    later = measurements().with_columns(pl.col("Ann") + 3, pl.col("Bo") - 1, pl.col("Cy") - 2)
    result = accord.compare({"pilot": measurements(), "main": later}, coefficient="icc")
    pilot, main = round_intervals(result, "icc2")
    assert grid(tables(result, "Result")[0]) == [
        "Round | Items | ICC(2,1) | 95% interval | SEM",
        f"pilot | 5 | 0.943 | {pilot} | 3.87",
        f"main | 5 | 0.988 | {main} | 1.73",
    ]
    (offsets,) = tables(result, "Each rater's change")
    assert offsets.caption == "Offset from the average rater, the greatest fall first"
    assert column(offsets, "Rater") == ["Cy", "Bo", "Ann"]
    assert column(offsets, "Difference") == ["-2.000", "-1.000", "+3.000"]
    assert "standard error of measurement was 3.87 in 'pilot' and 1.73 in 'main'." in paper(result)
    assert "We also report" not in paper(result)
    assert "Exact agreement" not in paper(result)


def test_variables_come_with_the_least_gain_first():
    perfect, chance = (10, 0, 0, 10), (5, 5, 5, 5)
    pilot = two_rater_parts("q", tone=chance, mood=WEAK, topic=STRONG, risk=perfect, spam=ALL_YES)
    main = two_rater_parts("q", tone=perfect, mood=perfect, topic=MIDDLING, risk=chance, spam=WEAK)
    result = accord.compare({"pilot": pilot, "main": main}, variable="q", **LONG)
    topic = interval_of_change(result.variables["topic"], "cohen")
    for brief in (True, False):
        (table,) = tables(result, "Result", brief)
        assert table.caption == "main minus pilot, the least gain first"
        assert grid(table)[0:3:2] == [
            "Variable | pilot | main | Difference | 95% interval | Shared items",
            f"topic | 0.802 | 0.479 | -0.323 | {topic} | 20",
        ]
        assert column(table, "Variable") == ["risk", "topic", "mood", "tone", "spam"]
    answer = text(result, "Result", brief=True)
    assert answer.startswith("Cohen's kappa, by variable.")
    assert "No difference or no interval for 'spam'. Chance agreement is 1" in answer
    draft = paper(result)
    assert "We compared 5 variables, on 20 items in each round." in draft
    assert "The primary coefficient was Cohen's kappa (Cohen, 1960) [whether" in draft
    assert "is not adjusted for the number of variables." in draft
    # Changes of +1, +0.8 and -1 are clear on 20 items, and one of -0.323 is not.
    assert "Of 4 differences, the interval lay above zero for 2 and below zero for 1" in draft


def test_a_variable_with_weights_or_another_coefficient_says_so():
    sizes = measurements().with_columns(pl.col("Ann", "Bo", "Cy") + 0.5, item=pl.int_range(1, 6))
    rounds = {
        "pilot": stacked("q", {"tone": panel(), "size": sizes}),
        "main": stacked("q", {"tone": panel(CLOSE_PANEL), "size": sizes}),
    }
    codebook = {"tone": {"categories": list("abc"), "weights": "linear"}, "size": {}}
    result = accord.compare(rounds, variable="q", codebook=codebook, **LONG)
    (table,) = tables(result, "Result")
    assert column(table, "Variable") == ["size (ICC(2,1))", "tone (linear weights)"]
    assert "Ann, tone" in column(tables(result, "Each rater's change")[0], "Rater")
    for words in (
        "on 5 to 10 items in each round.",
        ", or for measurements ICC(2,1)",
        ", with the weights that the table names",
    ):
        assert words in paper(result)


def test_the_paragraph_counts_the_variables_that_rose_and_fell():
    def study(*are_perfect):
        labels = ["yes", "no"] * 40
        by_chance = ["yes", "yes", "no", "no"] * 20
        rows = [
            (item, rater, f"v{number}", label)
            for number, is_perfect in enumerate(are_perfect)
            for rater, given in (("ann", labels), ("bo", labels if is_perfect else by_chance))
            for item, label in enumerate(given)
        ]
        return pl.DataFrame(rows, ["item", "rater", "variable", "label"], orient="row")

    roles = {name: name for name in ("item", "rater", "variable", "label")}
    result = accord.compare(study(0, 0, 0, 1), study(1, 1, 1, 0), **roles)
    assert "lay above zero for 3 and below zero for 1" in " ".join(
        result.render(".md").decode().split()
    )
