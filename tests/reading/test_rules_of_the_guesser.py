"""A table for each rule of the guesser, on which the reading would be another without that rule.

The tables are synthetic, and the expected reading is the one that they were built to have.
"""

import numpy as np
import pandas as pd
import pytest

import accord
from benchmarks import synthetic

ITEMS = 60
IDS = [f"case-{number}" for number in range(ITEMS)]
WORDS = np.array(["low", "mid", "high"])


def labels(raters, seed=0):
    """Returns a row of words for each of the raters, who mostly agree."""
    return WORDS[synthetic.panel(ITEMS, raters, 3, skill=0.85, seed=seed).T]


def scores(raters, seed=0):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 6, ITEMS) + rng.integers(0, 2, (raters, ITEMS))


def wide(**columns):
    return pd.DataFrame({"item": IDS, **columns})


def long(raters=("Ana", "Bo", "Cy"), **columns):
    flat = {name: np.ravel(values) for name, values in columns.items()}
    return pd.DataFrame({"item": IDS * len(raters), "rater": np.repeat(raters, ITEMS), **flat})


def question(data, **options):
    with pytest.raises(accord.AmbiguityError) as asked:
        accord.read(data, **options)
    return asked.value


def answers(data, **options):
    return [dict(offer.options) for offer in question(data, **options).readings]


def variables(data, **options):
    return set(accord.read(data, **options).variables)


@pytest.mark.parametrize(("mark", "other"), [(",", "."), (".", ",")])
def test_each_answer_on_thousands_or_decimals_gives_the_number_that_it_names(write, mark, other):
    name = write(f"item;r1;r2\na;1{mark}250;1{mark}500\nb;250;750\nc;2{mark}250;2{mark}500\n")
    thousands, decimals = question(name, weights="linear").readings
    assert (thousands.says, thousands.options) == ("It is 1250.", {"decimal": other})
    assert (decimals.says, decimals.options) == ("It is 1.25.", {"decimal": mark})
    for offer, first in ((thousands, 1250), (decimals, 1.25)):
        table = accord.read(name, weights="linear", **offer.options).table()
        assert float(table["label"][0]) == first


# Headings that join a variable and a rater.


def grid(**more):
    columns = {
        f"{variable}_{rater}": values
        for seed, variable in enumerate(["tone", "topic"])
        for rater, values in zip(["ana", "bo", "cy"], labels(3, seed), strict=True)
    }
    return wide(**columns, **more)


@pytest.mark.parametrize("whose", ["consensus", "mean"])
def test_a_consensus_or_a_mean_of_each_variable_is_no_rater(whose):
    table = grid()
    table[f"tone_{whose}"], table[f"topic_{whose}"] = table["tone_ana"], table["topic_ana"]
    assert {"headings": ["{variable}_{rater=ana|bo|cy}"]} in answers(table)


def test_the_half_of_the_headings_that_is_worded_as_raters_names_them():
    halves = [(who, what) for who in ("coder1", "coder2", "coder3") for what in ("tone", "topic")]
    table = wide(
        **{f"{who}_{what}": row for (who, what), row in zip(halves, labels(6), strict=True)}
    )
    assert answers(table)[0] == {"headings": ["{rater}_{variable}"]}


def test_each_raters_notes_are_no_variable_unless_they_agree():
    minutes = np.random.default_rng(3).integers(1, 4, (3, ITEMS))
    timed = {f"minutes_{who}": row for who, row in zip(["ana", "bo", "cy"], minutes, strict=True)}
    assert variables(grid(**timed)) == {"tone", "topic"}
    judged = {
        f"minutes_{who}": row for who, row in zip(["ana", "bo", "cy"], scores(3), strict=True)
    }
    assert variables(grid(**judged)) == {"tone", "topic", "minutes"}


def test_many_numbers_in_the_headings_may_be_the_ids_of_items():
    rng = np.random.default_rng(0)
    usual = {
        f"{item}-{scale}": rng.integers(2, 8) for item in range(900, 999, 7) for scale in "VAD"
    }
    table = pd.DataFrame({name: level + rng.integers(-1, 2, 30) for name, level in usual.items()})
    assert {"headings": ["{item}-{variable}"]} in answers(table)


def test_a_template_does_not_fit_the_unheaded_row_numbers_that_r_writes(write):
    rows = [f'"{n}",{n},{490 + n},{480 + 2 * n},{500 + n},{510 - n}' for n in range(1, 9)]
    name = write("\n".join(['"","id","wright1","wright2","mini1","mini2"', *rows]))
    assert accord.read(name, headings="{rater}{occasion=1|2}").raters == ("wright", "mini")


def test_two_raters_outside_the_pattern_of_headings_are_asked_about():
    first, second = scores(2)
    assert "do not fit the pattern" in question(grid(Dee=first, Eve=second)).cause


def test_naming_the_raters_settles_which_half_of_the_headings_they_are():
    assert variables(grid(), raters=["tone", "topic"]) == {"ana", "bo", "cy"}


def test_four_raters_whose_headings_only_look_like_a_grid_are_asked_about():
    names = ["Resident 1", "Resident 2", "Attending 1", "Attending 2"]
    assert {"raters": names} in answers(wide(**dict(zip(names, labels(4), strict=True))))


# A rater in each column.


def test_two_groups_of_columns_that_agree_only_within_are_asked_about():
    columns = dict(zip(["Ana", "Bo", "Cy", "Dee"], [*labels(2, 1), *labels(2, 2)], strict=True))
    offered = answers(wide(**columns))
    assert {"raters": ["Ana", "Bo"]} in offered
    assert {"raters": ["Ana", "Bo", "Cy", "Dee"]} in offered


def test_a_heading_over_each_run_of_columns_is_offered_as_a_variable(write):
    rows = zip(IDS, *labels(2, 1), *labels(2, 2), strict=True)
    name = write("\n".join(["item,tone,,topic,", *map(",".join, rows)]))
    assert answers(name)[0] == {"raters_per_variable": 2}


def test_a_column_that_hardly_agrees_with_the_rest_is_asked_about_and_kept_first():
    ana, bo, cy = labels(3)
    asked = question(wide(Ana=ana, Bo=bo, Cy=cy, Dee=labels(1, 7)[0]))
    assert "'Dee'" in asked.cause
    assert "hardly agrees" in asked.cause
    assert asked.readings[0].options == {"raters": ["Ana", "Bo", "Cy", "Dee"]}


def test_a_column_that_often_has_labels_of_its_own_is_asked_about():
    ana, bo, cy, dee = labels(4)
    dee = np.where(np.arange(ITEMS) % 3, dee, "n/k")
    assert "labels that they lack" in question(wide(Ana=ana, Bo=bo, Cy=cy, Dee=dee)).cause


def test_a_model_beside_numbered_raters_is_a_rater():
    first, second, third = labels(3)
    study = accord.read(wide(**{"Rater 1": first, "Rater 2": second, "GPT": third}))
    assert study.raters == ("Rater 1", "Rater 2", "GPT")


def test_a_column_headed_as_a_label_is_the_second_rater_if_there_is_no_other():
    first, second = labels(2)
    assert accord.read(wide(Ana=first, decision=second)).raters == ("Ana", "decision")


def test_a_column_with_other_labels_beside_forty_raters_is_no_rater():
    names = [f"{first}{second}x" for first in "abcdefgh" for second in "abcde"]
    table = wide(**dict(zip(names, labels(40), strict=True)), ort=["north", "south"] * 30)
    assert accord.read(table).raters == tuple(names)


def test_the_humans_and_the_model_of_a_verdict_are_not_questioned():
    ana, bo, cy = labels(3)
    table = wide(Ana=ana, Bo=bo, Cy=cy, Dee=labels(1, 7)[0])
    verdict = accord.judge(table, model="Cy", humans=["Ana", "Bo"], scale="nominal")
    assert [human.rater for human in verdict.humans] == ["Ana", "Bo"]


# A rating in each row.


def test_a_total_of_the_criteria_is_no_variable():
    ideas, style = scores(3, 1), scores(3, 2)
    assert variables(long(ideas=ideas, style=style, total=ideas + style)) == {"ideas", "style"}


def test_a_remark_that_few_rows_have_is_no_variable():
    flag = np.where(np.arange(3 * ITEMS) % 37 == 0, "unsure", "")
    table = long(tone=labels(3, 1), topic=labels(3, 2), zweifel=flag)
    assert variables(table) == {"tone", "topic"}


def test_labels_that_agree_within_the_shorter_list_of_names_are_asked_about():
    votes = np.where(np.arange(80) % 9, np.tile(["low", "mid", "high", "mid"], 20), "high")
    many, few = np.repeat([f"n{number}" for number in range(20)], 4), ["p", "q", "r", "s"] * 20
    offered = answers(pd.DataFrame({"wer": many, "was": few, "x": votes}))
    assert any(options.items() >= {"item": "was", "rater": "wer"}.items() for options in offered)


def test_a_third_column_that_tells_repeated_rows_apart_is_offered():
    rounds = [long(urteil=labels(3, seed)).assign(mal=f"m{seed}") for seed in (1, 2)]
    table = pd.concat(rounds, ignore_index=True).rename(columns={"item": "was", "rater": "wer"})
    assert any(options.get("rater") == "wer" for options in answers(table))


def test_a_star_adds_a_named_column_to_the_guessed_variables():
    table = long(tone=labels(3, 1), topic=labels(3, 2), ward=np.tile(np.arange(ITEMS) % 4, 3))
    assert variables(table) == {"tone", "topic"}
    assert variables(table, variables=["*", "ward"]) == {"tone", "topic", "ward"}


def test_a_column_headed_as_the_items_names_them_though_they_are_fewer_than_the_raters():
    votes = np.where(np.arange(80) % 9, np.tile(["low", "mid", "high", "mid"], 20), "high")
    who, images = np.repeat(np.arange(20), 4), ["p", "q", "r", "s"] * 20
    table = pd.DataFrame({"wer": who, "image": images, "x": votes})
    assert len(accord.read(table).raters) == 20


def test_an_array_of_three_columns_is_item_rater_and_label():
    rows = [[item, rater, (item + rater) % 2] for item in range(3) for rater in range(12)]
    study = accord.read(np.array(rows), layout="long")
    assert (len(study.raters), study.table()["item"].n_unique()) == (12, 3)


def test_the_rater_and_item_of_three_bare_columns_go_by_their_order():
    table = pd.DataFrame({"a": ["x", "y"], "b": ["p", "q"], "c": ["low", "mid"]})
    assert accord.read(table, layout="long").raters == ("p", "q")


# Counts.


def counts(raters=5):
    votes = labels(raters)
    return {word: (votes == word).sum(0) for word in WORDS}


def test_a_reference_beside_counts_is_no_category():
    table = wide(**counts(), gold=np.arange(ITEMS) % 3 + 1).head(6)
    study = accord.read(table, layout="counts")
    assert study.table()["label"].n_unique() == 3


def test_an_age_beside_counts_is_offered_to_be_left_out():
    age = np.random.default_rng(0).integers(20, 80, ITEMS)
    votes = dict(zip(["cat", "dog", "fox"], counts().values(), strict=True))
    votes["cat"] = votes["cat"] + np.arange(ITEMS) % 3 // 2  # so that the rows' sums differ
    assert answers(wide(**votes, years=age))[0] == {"layout": "counts", "ignore": ["years"]}


def test_ranks_are_not_taken_for_counts_though_every_row_has_one_sum():
    rng = np.random.default_rng(0)
    ranks = np.array([rng.permutation([0, 1, 2]) for _ in IDS]).T
    table = wide(**dict(zip(["cat", "dog", "fox"], ranks, strict=True)))
    assert "sums" in question(table).cause


def test_a_square_table_with_a_light_diagonal_is_not_plainly_a_cross_table():
    names = ["Ana", "Bo", "Cy", "Dee", "Eve"]
    marks = np.random.default_rng(0).integers(1, 6, (5, 5))
    table = pd.DataFrame({"who": names, **dict(zip(names, marks, strict=True))})
    assert {"layout": "table"} in answers(table)


# A rater in each row.


def test_rows_named_as_raters_are_raters():
    rows = {f"q{number}": column for number, column in enumerate(labels(3).T[:12])}
    table = pd.DataFrame({"who": ["Rater 1", "Rater 2", "Rater 3"], **rows})
    assert accord.read(table).raters == ("Rater 1", "Rater 2", "Rater 3")


def test_columns_headed_by_whole_questions_are_offered_as_items():
    headings = [
        f"How would you rate the {thing} today?" for thing in ["food", "room", "view", "staff"]
    ]
    table = pd.DataFrame(dict(zip(headings, labels(4, 5), strict=True)))
    assert {"transpose": True} in answers(table)


# Steps.


def test_numbered_columns_of_raters_names_are_slots():
    first, second = labels(2)
    pool = np.array(["Ana", "Bo", "Cy"])
    who = pool[np.arange(ITEMS) % 3], pool[(np.arange(ITEMS) + 1) % 3]
    table = wide(rater1=who[0], grade1=first, rater2=who[1], grade2=second).head(4)
    assert set(accord.read(table).raters) == set(pool)
