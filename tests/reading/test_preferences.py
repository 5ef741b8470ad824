"""Choices and rankings, however they are written, give the same pairs."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import kendalltau

import accord
from tests.conftest import refusal, run

PAIR = {"pair": "model_a,model_b"}
# Prompt, rater, the things in their order of showing, and the winner.
CHOICES = [
    (1, "ann", "x", "y", "x"),
    (1, "bo", "y", "x", "x"),
    (1, "ann", "x", "z", "z"),
    (1, "bo", "x", "z", "tie"),
    (2, "ann", "y", "x", "y"),
    (2, "bo", "y", "x", "y"),
    (3, "ann", "z", "y", "y"),
    (3, "bo", "y", "z", "z"),
]


def choices(spell=("model_a", "model_b", "tie"), rows=CHOICES):
    def label(first, second, winner):
        return winner if spell is None else spell[[first, second, "tie"].index(winner)]

    rows = [(*row[:4], label(*row[2:])) for row in rows]
    return pl.DataFrame(rows, ["prompt_id", "judge", "model_a", "model_b", "winner"], orient="row")


def labels_of(data, **options):
    return sorted(accord.read(data, **options).table().select("item", "rater", "label").rows())


def test_chance_counts_each_choice_both_ways():
    result = accord.analyze(choices(), **PAIR)
    # Two of four pairs match, and one rating in eight is a tie; that one is bo's.
    chance = (1 / 8) ** 2 + (7 / 8) ** 2 / 2
    assert result.coefficients["fleiss"] == pytest.approx((1 / 2 - chance) / (1 - chance))
    for name in ("cohen", "light", "conger"):
        assert result.coefficients[name] == pytest.approx((1 / 2 - 3 / 8) / (1 - 3 / 8))
    assert result.by_rater["kappa"].to_list() == pytest.approx([1 / 5, 1 / 5])
    assert (result.data.items, result.data.clusters) == (4, 3)


def test_wins_and_the_lean_to_the_first_position():
    result = accord.analyze(choices(), **PAIR)
    assert result.preferences.wins == pytest.approx({"z": 2.5 / 4, "y": 3 / 6, "x": 2.5 / 6})
    assert result.preferences.first_share == pytest.approx(3 / 7)
    assert result.by_rater["first_share"].to_list() == pytest.approx([2 / 4, 1 / 3])


@pytest.mark.parametrize(
    "spell",
    [
        None,
        ("A", "B", "Tie"),
        ("left", "RIGHT", "both"),
        ("1", "2", "draw"),
        ("[[A]]", "[[B]]", "tie (bothbad)"),
        ("A>B", "B>>A", "A=B"),
        ("Response A is better", "Response B is much better", "no preference"),
    ],
)
def test_every_usual_spelling_names_the_same_winner(spell):
    assert labels_of(choices(spell), **PAIR)[:4] == [
        ("1 / x vs y", "ann", "former"),
        ("1 / x vs y", "bo", "former"),
        ("1 / x vs z", "ann", "latter"),
        ("1 / x vs z", "bo", "tie"),
    ]


def test_codes_that_could_mean_either_side_must_be_said():
    coded = choices(("0", "1", "2"))
    with pytest.raises(accord.InputError, match="does not plainly name a side"):
        accord.analyze(coded, **PAIR)
    assert labels_of(coded, categories="0,1,2", **PAIR) == labels_of(choices(), **PAIR)


def test_a_label_that_is_both_a_side_and_a_thing_is_refused():
    rows = [(1, "ann", "A", "B", "A"), (1, "bo", "B", "A", "A")]
    with pytest.raises(accord.InputError, match="a side or a thing"):
        accord.analyze(choices(None, rows), **PAIR)


def test_both_orders_make_one_rating():
    again = [(1, "ann", "y", "x", "x"), (2, "ann", "x", "y", "x")]
    data = choices(rows=CHOICES + again)
    labels = labels_of(data, **PAIR)
    assert {("1 / x vs y", "ann", "former"), ("2 / x vs y", "ann", "tie")} <= set(labels)
    preferences = accord.analyze(data, **PAIR).preferences
    assert (preferences.seen_in_both_orders, preferences.consistency) == (2, 0.5)
    assert preferences.first_share == pytest.approx(4 / 9)
    with pytest.raises(accord.AmbiguityError, match="twice"):
        accord.analyze(choices(rows=CHOICES + CHOICES[:1]), **PAIR)


def test_the_things_names_change_no_figure():
    data = pl.read_csv(accord.example("preferences.csv"))
    renamed = data.with_columns(pl.col("model_a", "model_b").replace({"base": "zero"}))
    one, other = (accord.analyze(frame, **PAIR) for frame in (data, renamed))
    for name, estimate in one.coefficients.items():
        assert other.coefficients[name] == pytest.approx(estimate, nan_ok=True)
        assert other.coefficients[name].ci == pytest.approx(estimate.ci)
    for name in ("kappa", "fleiss_without"):
        assert other.by_rater[name].to_list() == pytest.approx(one.by_rater[name].to_list())
    one, other = (accord.judge(frame, model="llm", **PAIR) for frame in (data, renamed))
    assert one.baseline == other.baseline
    one, other = (accord.consensus(f, method="dawid-skene", **PAIR) for f in (data, renamed))
    assert one.labels["probability"].sum() == pytest.approx(other.labels["probability"].sum())


def test_pairs_are_offered_even_where_the_columns_are_named(folder):
    named = ("--item", "prompt_id", "--rater", "rater", "--label", "winner")
    for options in ((), named):
        assert "--pair model_a,model_b" in refusal("analyze", "preferences.csv", *options)


def test_raters_in_columns():
    rows = [(1, "y", "x", "A", "A"), (1, "x", "z", "B", "tie"), (2, "x", "y", "B", None)]
    wide = pl.DataFrame(rows, ["prompt", "model_a", "model_b", "ann", "bo"], orient="row")
    assert [label for *_, label in labels_of(wide, **PAIR)] == [*["latter"] * 3, "tie", "latter"]


def test_final_labels_and_a_reference_name_the_thing(write):
    gold = pl.col("model_a").replace_strict({"x": "model_a"}, default="model_b")
    data = choices().filter(pl.col("prompt_id") < 3).with_columns(gold=gold)  # x always wins
    final = accord.consensus(data, reference="gold", **PAIR)
    assert final.data_set.select("item", "preferred").rows() == [
        ("1 / x vs y", "x"),
        ("1 / x vs z", None),
        ("2 / x vs y", "y"),
    ]
    assert final.reference.accuracy == pytest.approx(1 / 3)
    sheet = accord.reconcile(choices(), **PAIR).conflicts
    decided = sheet.sort("item").with_columns(decision=pl.lit("latter"))
    final = accord.consensus(choices(), decisions=decided, **PAIR)
    assert final.labels["preferred"].to_list() == ["x", "z", "y", "z"]


@pytest.mark.parametrize("more", [(), ("--anonymize",)])
def test_a_record_of_choices_verifies_and_can_be_amended(folder, more):
    arguments = ("analyze", "preferences.csv", "--pair", "model_a,model_b", *more)
    assert run(*arguments, "--record", "record.json").exit_code == 0
    assert accord.verify("record.json").verified
    assert ("verbose" in (folder / "record.json").read_text()) != bool(more)
    lines = (folder / "preferences.csv").read_text().splitlines()
    lines[1] = lines[1].rpartition(",")[0] + ",tie"
    (folder / "mended.csv").write_text("\n".join(lines))
    again = ("--pair", "model_a,model_b") if more else ()
    done = run(
        "amend", "record.json", "mended.csv", *again, "--reason", "a slip", "--record", "new.json"
    )
    assert done.exit_code == 0, done.output
    assert accord.verify("new.json").verified


def test_complete_rankings_give_the_mean_of_kendalls_tau():
    rng = np.random.default_rng(0)
    ranks = np.array([[rng.permutation(5) for _ in range(2)] for _ in range(12)])
    rows = [
        {"item": item, "rater": f"r{rater}", "ranking": [f"s{n}" for n in np.argsort(of_rater)]}
        for item, of_item in enumerate(ranks)
        for rater, of_rater in enumerate(of_item)
    ]
    taus = [kendalltau(*of_item).statistic for of_item in ranks]
    assert accord.analyze(rows, ranking=True).coefficients["fleiss"] == pytest.approx(np.mean(taus))


# Ann ties y and z behind x; Bo ranks only two, and puts z first.
PARTIAL = [
    ("1 / x vs y", "ann", "former"),
    ("1 / x vs z", "ann", "former"),
    ("1 / x vs z", "bo", "latter"),
    ("1 / y vs z", "ann", "tie"),
]


def argilla(ann, bo):
    responses = [
        {"user_id": name, "value": value, "status": "submitted"}
        for name, value in (("ann", ann), ("bo", bo))
    ]
    fine = [{"user_id": "ann", "value": "yes", "status": "submitted"}]
    return json.dumps([{"id": "1", "fields": {}, "responses": {"order": responses, "fine": fine}}])


def with_ranks(**ranks):
    return [{"value": value, "rank": rank} for value, rank in ranks.items()]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", "item,rater,ranking\n1,ann,x > y = z\n1,bo,Z>x\n", {"ranking": True}),
        ("a.csv", "item,ann,bo\n1,x > y = z,z > x\n", {"ranking": True}),
        (
            "a.jsonl",
            '{"item":1,"rater":"ann","r":["x",["y","z"]]}\n{"item":1,"rater":"bo","r":["z","x"]}',
            {"ranking": True},
        ),
        ("a.json", argilla(with_ranks(y=2, x=1, z=2), ["z", "x"]), {"ranking": True}),
        (
            "a.csv",
            "item,rater,system,rank\n1,ann,x,1\n1,ann,y,2\n1,ann,z,2\n1,bo,x,10\n1,bo,z,9\n",
            {"ranked": "system"},
        ),
        (
            "a.csv",
            "item,rater,rank_x,rank_y,rank_z\n1,ann,1,2,2\n1,bo,2,,1\n",
            {"stack": "rank_*", "ranked": "(slot)"},
        ),
    ],
)
def test_partial_rankings_with_ties(write, name, content, options):
    found = labels_of(write(content, name), **options)
    assert sorted((item.lower(), rater, label) for item, rater, label in found) == PARTIAL


def test_a_ranking_with_one_thing_twice_is_refused(write):
    file = write("item,rater,ranking\n1,ann,x>y>x\n1,bo,y>x\n")
    assert "twice" in refusal("analyze", file, "--ranking")


def label_studio(values, predicted=None):
    def results(value):
        return [{"from_name": "best", "value": value}]

    task = {
        "id": 1,
        "data": {"one": "y", "two": "x"},
        "annotations": [
            {"completed_by": n, "result": results(value)} for n, value in enumerate(values, 1)
        ],
        "predictions": [{"model_version": "v2", "result": results(predicted)}] if predicted else [],
    }
    return json.dumps([task])


def test_label_studios_ranker_pairwise_task_and_predictions(write):
    ranked = write(label_studio({"ranker": {"rank": list(r)}} for r in ("yx", "xy")), "a.json")
    assert "--ranking" in refusal("analyze", ranked)
    assert [row[1:] for row in labels_of(ranked, ranking=True)] == [
        (1, "latter"),
        (2, "former"),
    ]
    left, right = {"selected": "left"}, {"selected": "right"}
    chosen = write(label_studio([left, right], left), "b.json")
    assert labels_of(chosen, pair="one,two", predictions=True) == [
        ("1 / x vs y", "1", "latter"),
        ("1 / x vs y", "2", "former"),
        ("1 / x vs y", "v2", "latter"),
    ]


@pytest.mark.parametrize("options", [{"scale": "ordinal"}, {"merge": "former,tie=a"}])
def test_options_for_other_labels_are_refused(options):
    with pytest.raises(accord.OptionError, match="does not go with"):
        accord.analyze(choices(), **PAIR, **options)


SCREENS = """segmentId,judgeId,system1Id,system1rank,system2Id,system2rank,system3Id,system3rank
1,ann,x,1,y,2,z,3
1,ann,w,1,z,2,y,3
1,bo,y,1,x,2,w,2
"""
AS_RANKS = {"stack": "system*Id,system*rank", "ranked": "systemId"}


@pytest.mark.parametrize(("duplicates", "y_against_z"), [("first", "former"), ("last", "latter")])
def test_ranks_of_separate_screens_are_never_compared(write, duplicates, y_against_z):
    with pytest.raises(accord.AmbiguityError, match="more than once"):
        accord.read(write(SCREENS), **AS_RANKS)
    found = labels_of("ratings.csv", duplicates=duplicates, **AS_RANKS)
    of_ann = {item: label for item, rater, label in found if rater == "ann"}
    assert "1 / w vs x" not in of_ann
    assert (len(of_ann), of_ann["1 / y vs z"]) == (5, y_against_z)


def test_ranked_systems_are_not_taken_for_raters(write):
    rng = np.random.default_rng(0)
    rows = [
        f"{segment},j{judge},"
        + ",".join(f"s{s},{rng.integers(1, 4)}" for s in rng.permutation(6)[:3])
        for segment in range(60)
        for judge in range(2)
    ]
    file = write("\n".join([SCREENS.splitlines()[0], *rows]))
    assert "--ranked systemId" in run("analyze", file).stderr


def test_declared_ranks_run_from_best_to_worst(write):
    file = write("item,rater,system,rank\n1,ann,x,1\n1,ann,y,2\n1,bo,x,1\n1,bo,y,2\n")
    assert accord.analyze(file, ranked="system").preferences.wins == {"x": 1, "y": 0}
    assert accord.analyze(file, ranked="system", categories="2,1").preferences.wins["y"] == 1
    assert "separate rankings" in refusal(
        "analyze", file, "--ranked", "system", "--duplicates", "last"
    )


def test_a_pair_that_one_cell_names():
    joined = choices(("1", "2", "0")).with_columns(key=pl.format("{}_{}", "model_a", "model_b"))
    options = {"split": "key={first}_{second}", "categories": "1,2,0", "item": "prompt_id"}
    found = labels_of(joined.drop("model_a", "model_b"), pair="key (first),key (second)", **options)
    assert found == labels_of(choices(), **PAIR)


@pytest.mark.parametrize("headings", ["rater,q1,q2,q3,q4", "rater,q#1,q#2,other,last"])
def test_items_in_columns_are_no_pair(write, headings):
    rows = (
        ["A,B,A,B", "A,B,A,A", "B,A,B,A"] if "q3" in headings else ["A,,A,B", ",B,A,B", "A,B,B,B"]
    )
    lines = [f"{name},{row}" for name, row in zip(("ann", "bo", "cy"), rows, strict=True)]
    assert "--pair" not in run("analyze", write("\n".join([headings, *lines]))).output


def test_the_report_and_its_paragraph_give_the_wins():
    result = accord.analyze(choices(), **PAIR)
    assert "z 4 62.5%" in " ".join(str(result).split())
    saved = " ".join(result.render(".md").decode().split())
    assert "were: 'z' 62.5%" in saved
    assert "shown first in 42.9%" in saved
