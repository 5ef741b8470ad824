"""The report on a plan: the numbers of raters and items, and what they rest on."""

import math

import polars as pl

import accord
from tests.documents.report_parts import span, text
from tests.studies.worked_studies import MIDDLING, measurements, yes_or_no


def test_raters_and_items_from_an_assumed_icc():
    # Spearman and Brown: 0.9 × 0.4 / (0.6 × 0.1) = 6.
    plan = accord.plan(icc=0.6, raters=2, target=0.9, width=0.2)
    assert text(plan, "Result", brief=True) == (
        "Raters needed for each item: 6 At a value of 0.600 for ICC(1,1), the mean of 6 scores for "
        f"each item has a reliability of at least 0.9. Items needed: {plan.items} Rate "
        f"{plan.items} items, each by as many raters as were assumed, for a 95% interval of full "
        f"width 0.2. At a value of 0.600 for ICC(1,1), it would run from about {span(plan.ci)}."
    )


def test_a_pilot_also_gives_the_raters_needed_at_its_lower_end():
    # 49 × 15 / 249.17 = 2.95.
    plan = accord.plan(pilot=measurements(), coefficient="icc", target=0.98)
    lower_end = accord.icc(measurements())["icc2"].ci[0]
    cautious = math.ceil(49 * (1 - lower_end) / lower_end)
    assert text(plan, "Result", brief=True) == (
        "Raters needed for each item: 3 At a value of 0.943 for ICC(2,1), the mean of 3 scores for "
        "each item has a reliability of at least 0.98. At the lower end of the pilot's interval, "
        f"it takes {cautious}."
    )


def test_no_number_of_raters_is_enough_if_the_pilots_interval_reaches_zero():
    pilot = {"Ann": [1.5, 2.5, 3.5, 4.5], "Bo": [2.5, 1.5, 4.5, 3.5]}
    plan = accord.plan(pilot=pilot, coefficient="icc", target=0.8)
    assert text(plan, "Result", brief=True).endswith("interval, no number would be enough.")


def test_items_in_clusters():
    pilot = yes_or_no(MIDDLING).with_columns(patient=pl.col("item") % 10)
    plan = accord.plan(pilot=pilot, cluster="patient", width=0.3, confidence_level=0.9)
    assert text(plan, "Result", brief=True).startswith(
        f"Items needed: {plan.items} Rate {plan.items} items in about {math.ceil(plan.items / 2)} "
        "clusters for a 90% interval of full width 0.3. At a value of 0.479 for Cohen's kappa"
    )
