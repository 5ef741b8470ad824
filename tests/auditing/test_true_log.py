"""A correction's log lists the cells that were corrected, and no others."""

import io
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import accord
from tests.conftest import run, run_json

RATERS = ["anna", "ben", "chen"]


def study(items=40):
    votes = np.random.default_rng(0).choice(["x", "y", "z"], (items, 3))
    return pl.DataFrame(
        {"id": [f"p{n}" for n in range(items)], **dict(zip(RATERS, votes.T, strict=True))}
    )


def corrected(frame, *cells):
    frame = frame.clone()
    for row, rater in cells:
        frame[row, rater] = "y" if frame[row, rater] == "x" else "x"
    return frame


def logged(before, after, anonymize=True, **options):
    record = accord.analyze(before, anonymize=anonymize, record=True, **options).record
    amended = accord.amend(io.BytesIO(record), after, reason="A slip", record=True, **options)
    assert accord.verify(io.BytesIO(amended.record)).verified
    return [(cell.item, cell.rater or cell.field) for cell in amended.corrections[0].changed_cells]


REORDERINGS = {
    "reversed": lambda frame: frame.reverse(),
    "sorted": lambda frame: frame.sort("ben", maintain_order=True),
    "two swapped": lambda frame: frame[[1, 0, *range(2, len(frame))]],
    "one deleted": lambda frame: pl.concat([frame[:2], frame[3:]]),
    "one inserted": lambda frame: pl.concat([frame[:1].with_columns(id=pl.lit("new")), frame]),
}


@pytest.mark.parametrize("change", REORDERINGS)
@pytest.mark.parametrize("kind", ["anonymized", "too few for a checksum", "no ids"])
def test_rows_that_moved_are_never_logged_as_corrections(change, kind):
    before = study(10 if kind == "too few for a checksum" else 40)
    after = REORDERINGS[change](corrected(before, (5, "ben")))
    if kind == "no ids":
        before, after = before.drop("id"), after.drop("id")
    with pytest.raises(accord.InputError, match="another order"):
        logged(before, after, anonymize=kind != "no ids", raters=RATERS)


def test_many_corrections_in_the_original_order_are_all_logged():
    cells = [(row, rater) for row in range(0, 40, 2) for rater in RATERS[: 1 + row % 3]]
    expected = [(f"item {row + 1}", f"rater {RATERS.index(rater) + 1}") for row, rater in cells]
    assert logged(study(), corrected(study(), *cells), raters=RATERS) == expected


def test_two_corrections_may_undo_each_other_in_the_totals():
    before = study().with_columns(pl.lit("x").alias(rater) for rater in RATERS[:2])
    before[0, "chen"], before[1, "chen"] = "x", "y"
    after = corrected(before, (0, "chen"), (1, "chen"))
    assert logged(before, after, raters=RATERS) == [("item 1", "rater 3"), ("item 2", "rater 3")]


@pytest.mark.parametrize("items", [10, 40])
def test_an_item_can_be_emptied_or_added_at_the_end(items):
    before, emptied = study(items), study(items)
    for rater in RATERS:
        emptied[2, rater] = None
    assert {item for item, _ in logged(before, emptied, raters=RATERS)} == {"item 3"}
    added = logged(before, study(items + 1), raters=RATERS)
    assert {item for item, _ in added} == {f"item {items + 1}"}


def test_a_rater_who_was_deleted_does_not_pass_their_number_on():
    record = accord.analyze(study(), raters=RATERS, anonymize=True, record=True).record
    with pytest.raises(accord.InputError, match="another order"):
        accord.amend(io.BytesIO(record), study(), raters=RATERS[1:], reason="Left", record=True)


def test_variables_in_another_order_are_refused():
    tone = study().unpivot(index="id", variable_name="coder", value_name="tone")
    before = tone.with_columns(topic=pl.col("tone").reverse())
    after = corrected(before, (0, "tone")).select("id", "coder", "topic", "tone")
    with pytest.raises(accord.InputError, match="another order"):
        logged(before, after, item="id", rater="coder", variables="t*")


def test_a_corrected_cluster_does_not_renumber_the_others():
    before = study().with_columns(patient=pl.Series([f"c{n // 4}" for n in range(40)]))
    after = before.clone()
    after[0, "patient"] = "c7"
    assert logged(before, after, raters=RATERS, cluster="patient") == [("item 1", "cluster")]


def test_ids_that_recur_in_groups_are_matched_within_them():
    before = study().with_columns(
        id=pl.Series([f"p{n % 20}" for n in range(40)]), site=pl.Series(["n"] * 20 + ["s"] * 20)
    )
    after = corrected(before, (5, "ben")).reverse()
    assert logged(before, after, False, item="id", raters=RATERS, by="site") == [("p5", "ben")]


def test_verify_says_which_file_it_was_given(folder):
    options = {"item": "id", "raters": RATERS}
    for number in range(4):
        corrected(study(), *((row, "ben") for row in range(number))).write_csv(f"v{number}.csv")
    accord.analyze("v0.csv", record="r0.json", **options)
    for number in (1, 2):
        accord.amend(f"r{number - 1}.json", f"v{number}.csv", reason="x", record=f"r{number}.json")
    for file, said in (("v0.csv", {"v0.csv": 1}), ("v1.csv", {"v1.csv": 2}), ("v2.csv", {})):
        report = run_json("verify", "r2.json", "--source", file)
        assert (report["verified"], report["sources_before_correction"]) == (True, said)
    assert (
        "'v0.csv' is the file from before correction 1"
        in run("verify", "r2.json", "--source", "v0.csv").stdout
    )
    assert not accord.verify("r2.json", source="v3.csv").verified
    forged = json.loads(Path("r2.json").read_bytes())
    forged["corrections"] = "none"
    assert not accord.verify(io.StringIO(json.dumps(forged)), source="v0.csv").verified
