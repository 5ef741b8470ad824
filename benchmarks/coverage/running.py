"""Runs a study's cells, and holds their coverage and width against its goal."""

from collections import defaultdict

import numpy as np

import accord
from benchmarks.coverage.labels import SHARES, analysed, draw
from benchmarks.coverage.studies import STEP_STUDIES, STUDIES
from benchmarks.measure import heading, row, verdict

COLUMNS = (
    *("Study", "Cells × samples", "Interval", "Mean", "Mean error", "Cells under 90"),
    *("Worst cell", "Width", "Goal"),
)
WITH_A_GOAL = (
    "plus-four",
    "MOVER",
    "jackknife",
    "F",
    "F, for ICC(1)",
    "F, for ICC(3,k)",
    "Wilson",
    "corrected",
)


def coverage_and_width(samples):
    """The width is the intervals' mean over that of the middle 95% of the estimates' errors."""
    estimate, low, high, truth = np.array(samples).T
    holds = (low - 1e-12 <= truth) & (truth <= high + 1e-12)
    ideal = np.ptp(np.quantile(estimate - truth, [0.025, 0.975]))
    return 100 * holds.mean(), (high - low).mean() / ideal if ideal > 1e-9 else np.nan


def run_cell(job):
    simulate, cell, samples, seed = job
    rng, by_figure = np.random.default_rng(seed), defaultdict(list)
    for _ in range(samples):
        try:
            for method, name, estimate, ci, truth in simulate(rng, *cell):
                if ci:
                    by_figure[method, name].append((estimate, *ci, truth))
        except accord.InputError:  # no item kept two ratings
            continue
    return {figure: coverage_and_width(drawn) for figure, drawn in by_figure.items()}


def goal_of(key, coverage, width):
    """Whether the study meets its goal, and that in words."""
    if key in STEP_STUDIES:
        is_met = 93.5 <= coverage.mean() <= 97 and coverage.min() >= 88 and width <= 1.25
        return is_met, "steps"
    if key == "A":
        return abs(coverage - 95).mean() <= 2.5, "error ≤ 2.5"
    return coverage.mean() >= 92, "mean ≥ 92"


def run_study(key, pool):
    title, simulate, grid, cells, samples = (STUDIES | STEP_STUDIES)[key]
    chosen = np.random.default_rng(0).choice(len(grid), cells, replace=False)
    by_method = defaultdict(list)
    for by_figure in pool.map(run_cell, [(simulate, grid[n], samples, n) for n in chosen]):
        for (method, name), (coverage, width) in by_figure.items():
            by_method[method].append((coverage, name, width))
    for method, results in by_method.items():
        coverage, _, widths = map(np.array, zip(*results, strict=True))
        worst, name, _ = min(results)
        width = np.nanmean(widths)
        row(
            title,
            f"{cells} × {samples}",
            method,
            f"{coverage.mean():.1f}",
            f"{abs(coverage - 95).mean():.1f}",
            f"{(coverage < 90).mean():.0%}",
            f"{worst:.0f} ({name})",
            f"{width:.2f}",
            verdict(title, *goal_of(key, coverage, width)) if method in WITH_A_GOAL else "",
        )


def planned_widths():
    heading("Planned studies", "Assumed", "Width asked", "Items", "Mean real width")
    rng = np.random.default_rng(0)
    for kappa, raters, shares, width in (
        (0.7, 2, SHARES[0], 0.2),
        (0.5, 3, SHARES[3], 0.3),
        (0.8, 5, SHARES[4], 0.1),
        (0.6, 2, SHARES[1], 0.25),
    ):
        items = accord.plan(width=width, kappa=kappa, raters=raters, shares=shares).items
        studies = (draw(rng, "latent", items, raters, shares, kappa)[0] for _ in range(300))
        real = np.mean([np.ptp(analysed(codes, shares).estimate("fleiss").ci) for codes in studies])
        assumed = f"kappa {kappa}, {raters} raters, largest of {len(shares)} shares {shares[0]:.2f}"
        row(assumed, width, items, verdict("Plan", abs(real / width - 1) <= 0.1, f"{real:.3f}"))
