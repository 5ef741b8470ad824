"""The figures and intervals of pairs, raters and categories, under each way of sampling items."""

from itertools import combinations, permutations

import numpy as np
import pytest

import accord
from tests.stats import by_hand
from tests.stats.by_hand import DESIGNS, Design, PlusFour

GRID = by_hand.grid_with_gaps()
GRID[::9, 1:] = np.nan  # items rated once, which must not count
IS_PAIRED = ~np.isnan(GRID[:, 1])


def analysed(design, weights="nominal"):
    options = {"categories": range(4), "single_ratings": "margins", "layout": "wide"}
    return accord.analyze(GRID, weights=weights, **options, **design.options)


@pytest.mark.parametrize("weights", ["nominal", "quadratic"])
@pytest.mark.parametrize("sampling", DESIGNS)
def test_a_pair_has_cohens_interval_on_the_items_that_both_rated(weights, sampling):
    design = Design.named(sampling, len(GRID))
    distance = by_hand.distance_matrix(weights, 4)
    rows = analysed(design, weights).pairs.rows(named=True)
    for row, raters in zip(rows, combinations(range(4), 2), strict=True):
        shared = ~np.isnan(GRID[:, raters]).any(1)
        pair, sampled = GRID[shared][:, raters], design.only(shared)
        recipe = by_hand.plus_four("cohen", pair, sampled, distance)
        assert (row["items"], row["kappa"]) == (shared.sum(), pytest.approx(recipe.kappa))
        assert row["ci"] == pytest.approx(recipe.ci)
        matching = np.average(pair[:, 0] == pair[:, 1], weights=sampled.weight)
        assert row["exact_agreement"] == pytest.approx(matching)


@pytest.mark.parametrize("rater", [0, 3])
@pytest.mark.parametrize("weights", ["nominal", "quadratic"])
@pytest.mark.parametrize("sampling", DESIGNS)
def test_a_rater_has_cohens_interval_on_the_table_of_all_their_pairings(rater, weights, sampling):
    design = Design.named(sampling, len(GRID))
    distance = by_hand.distance_matrix(weights, 4)
    is_theirs = IS_PAIRED & ~np.isnan(GRID[:, rater])
    sampled = design.only(is_theirs)
    chosen = by_hand.indicators(GRID[is_theirs], 4)
    labels, partners = chosen[:, rater], chosen.sum(1) - chosen[:, rater]

    def table(weight):
        pairings = (labels.T * weight) @ partners
        return pairings / pairings.sum()

    def expected(weight):
        return table(weight).sum(1) @ distance @ table(weight).sum(0)

    def kappa(weight):
        return 1 - (table(weight) * distance).sum() / expected(weight)

    se = sampled.standard_error(kappa)
    seen = [(table(sampled.weight) * distance**power).sum() for power in (1, 2)]
    recipe = PlusFour.of(
        kappa(sampled.weight), se, expected(sampled.weight), sampled, distance[:3, :3], seen
    )
    row = analysed(design, weights).by_rater.row(rater, named=True)
    assert (row["items"], row["kappa"]) == (is_theirs.sum(), pytest.approx(recipe.kappa))
    assert row["ci"] == pytest.approx(recipe.ci)

    shares = table(sampled.weight)
    assert row["agreement"] == pytest.approx(shares.trace())
    favourite = np.argmax(shares.sum(1) - shares.sum(0))
    assert row["leans_to"] == favourite
    assert row["own_share"] == pytest.approx(shares[favourite].sum())
    assert row["others_share"] == pytest.approx(shares[:, favourite].sum())

    others = np.delete(GRID, rater, 1)
    stays = (~np.isnan(others)).sum(1) > 1
    without = by_hand.coefficient("fleiss", others[stays], design.weight[stays], distance)
    assert row["fleiss_without"] == pytest.approx(without)


@pytest.mark.parametrize("category", range(3))
@pytest.mark.parametrize("sampling", DESIGNS)
def test_specific_agreement_has_the_interval_of_a_ratio(category, sampling):
    design = Design.named(sampling, len(GRID))
    sampled, grid = design.only(IS_PAIRED), GRID[IS_PAIRED]
    size, votes = (~np.isnan(grid)).sum(1), (grid == category).sum(1)
    one_chooses = votes / size
    both_choose = one_chooses * (votes - 1) / (size - 1)

    def specific(weight):
        return weight @ both_choose / (weight @ one_chooses)

    recipe = PlusFour(
        specific(sampled.weight),
        sampled.standard_error(specific),
        size=sampled.effective_items * np.average(one_chooses, weights=sampled.weight),
        random_variance=0,
        df=sampled.units - 1,
        floor=0,
    )
    row = analysed(design).by_category.row(category, named=True)
    assert row["specific_agreement"] == pytest.approx(recipe.kappa)
    assert row["specific_agreement_ci"] == pytest.approx(recipe.ci)
    against_the_rest = np.where(np.isnan(grid), np.nan, grid == category)
    nominal = by_hand.distance_matrix("nominal", 2)
    assert row["kappa"] == pytest.approx(
        by_hand.coefficient("fleiss", against_the_rest, sampled.weight, nominal)
    )


def test_the_interval_of_specific_agreement_stops_at_zero():
    rare = accord.analyze([["a", "a"]] * 20 + [["a", "b"]]).by_category.row(1, named=True)
    assert (rare["specific_agreement"], rare["specific_agreement_ci"][0]) == (0, 0)


@pytest.mark.parametrize("sampling", ["plain", "weights"])
def test_a_confusion_stands_beside_the_share_that_the_totals_alone_would_give(sampling):
    design = Design.named(sampling, len(GRID))
    pairs, totals = np.zeros((3, 3)), np.zeros(3)
    for ratings, weight in zip(GRID[IS_PAIRED], design.weight[IS_PAIRED], strict=True):
        codes = ratings[~np.isnan(ratings)].astype(int)
        np.add.at(totals, codes, weight)
        for pair in permutations(codes, 2):
            pairs[pair] += weight
    seen, by_chance = np.triu(pairs, 1), np.triu(np.outer(totals, totals), 1)
    most_first = sorted(combinations(range(3), 2), key=lambda pair: -seen[pair])
    confusions = analysed(design).to_dict()["confusions"]
    for confusion, pair in zip(confusions, most_first, strict=True):
        assert confusion["categories"] == list(map(str, pair))
        assert confusion["share"] == pytest.approx(seen[pair] / seen.sum())
        assert confusion["share_by_chance"] == pytest.approx(by_chance[pair] / by_chance.sum())


def test_a_cluster_of_items_rated_once_is_no_unit():
    cluster = np.where(IS_PAIRED, np.arange(len(GRID)) % 6, 99)
    options = {"single_ratings": "margins", "layout": "wide"}
    with_singles = accord.analyze(GRID, cluster=cluster, **options)
    without = accord.analyze(GRID[IS_PAIRED], cluster=cluster[IS_PAIRED], **options)
    for table, column in (("by_category", "specific_agreement_ci"), ("by_rater", "ci")):
        np.testing.assert_allclose(
            getattr(with_singles, table)[column].to_list(),
            getattr(without, table)[column].to_list(),
        )
