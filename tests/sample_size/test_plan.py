"""Planning the size of a study."""

import numpy as np
import pytest

import accord
from benchmarks import synthetic
from benchmarks.coverage import labels
from tests.conftest import refusal, run


@pytest.mark.parametrize("source", ["assumptions", "pilot"])
def test_a_planned_study_reaches_its_width(source):
    rng, shares = np.random.default_rng(0), np.array([0.6, 0.3, 0.1])

    def study(items):
        return labels.draw(rng, "latent", items, 3, shares, 0.6)[0]

    basis = (
        {"pilot": study(1500)}
        if source == "pilot"
        else {"kappa": 0.6, "raters": 3, "shares": shares}
    )
    items = accord.plan(width=0.2, **basis).items
    assert np.mean(
        [np.ptp(accord.fleiss_kappa(study(items)).ci) for _ in range(100)]
    ) == pytest.approx(0.2, rel=0.1)


def test_plan_says_what_it_lacks(folder):
    assert "--shares" in refusal("plan", "--width", "0.2", "--kappa", "0.5")
    assert "add up to 1" in refusal(
        "plan", "--width", "0.2", "--kappa", "0.5", "--raters", "2", "--shares", "0.5,0.2"
    )
    assert (
        "clusters"
        in run(
            "plan",
            "--width",
            "0.1",
            "--pilot",
            "clinical.csv",
            "--cluster",
            "patient",
            "--raters",
            "reader_1,reader_2",
        ).stdout
    )


@pytest.mark.parametrize(
    ("raters", "options", "coefficient"),
    [
        (2, {}, "cohen"),
        (3, {}, "fleiss"),
        (3, {"weights": "quadratic"}, "krippendorff"),
        (2, {"coefficient": "gwet"}, "gwet"),
    ],
)
def test_a_pilot_is_planned_for_the_coefficient_that_leads_its_analysis(
    raters, options, coefficient
):
    pilot = synthetic.panel(40, raters)
    plan = accord.plan(pilot=pilot, width=0.2, **options)
    lead = accord.analyze(pilot, **options).lead
    assert (plan.coefficient, plan.weights) == (coefficient, lead.weights)
    assert plan.estimate == pytest.approx(lead)
