"""A saved reading with further options, and columns whose names collide in a step."""

import json

import pytest

import accord
from tests.conftest import refusal, run

ESSAYS = "essay,Ana,Ben,round,gold y/n\n" + "".join(
    f"e{n},{'yn'[n % 2]},{'yn'[n % 2 * (n > 1)]},{'main' if n < 5 else 'pilot'},y\n"
    for n in range(1, 7)
)
CODED = "item,rater,tone,topic\n" + "".join(
    f"i{n},{who},{'ab'[n % 2 * (n > 1 or who == 'A')]},{'xy'[n // 6 * (n > 6 or who == 'A')]}\n"
    for n in range(12)
    for who in "AB"
)


def save(*arguments):
    assert run("read", *arguments, "--output", "saved.toml").exit_code == 0
    return "saved.toml"


def test_a_further_filter_adds_to_the_saved_one(write):
    name = write(ESSAYS)
    save(name, "--raters", "Ana,Ben")
    saved = save(name, "--raters", "Ana,Ben", "--where", "round=main", "--reference", "gold y/n")
    found = accord.analyze(name, reading=saved, where=["essay!=e1"])
    assert found.ratings.item_count == 3
    assert "Ana" in found.to_dict()["reference"]


def test_a_value_to_leave_out_must_be_there(write):
    assert "'pliot'" in refusal("read", write(ESSAYS), "--where", "round!=pliot")


def test_a_codebook_or_a_question_narrows_the_saved_variables(write):
    saved = save(name := write(CODED))
    for more in ({"codebook": write("variable\ntone\n", "book.csv")}, {"question": "tone"}):
        assert accord.read(name, reading=saved, **more).table().height == 24


def test_a_column_of_raters_is_no_variable_where_they_are_unnamed(write):
    study = accord.read(write(CODED), layout="long", unnamed_raters=True)
    assert list(study.variables) == ["tone", "topic"]


@pytest.mark.parametrize("headings", ["s,s.1,s.2", "s,s2,s3", "s1,s2,s1"])
def test_every_column_of_a_stack_counts_once(write, headings):
    name = write(f"item,{headings}\na,x,x,y\nb,y,y,y\n")
    found = accord.analyze(name, stack=["s"], item="item", rater="(slot)", label="s")
    assert found.estimate("percent").estimate == pytest.approx(2 / 3)


def test_a_column_with_the_stems_name_does_not_hide_the_stack(write):
    name = write("item,s1,s2,s\na,x,y,x\nb,y,y,y\n")
    found = accord.analyze(name, stack=["s"], item="item", rater="(slot)", label="s")
    assert found.estimate("percent").estimate == 0.5


def test_a_null_in_a_list_hides_no_rating(write):
    votes = [{"r": "A", "l": "x"}, {"r": "B", "l": "y"}]
    name = write(json.dumps([{"id": 1, "a": votes}, {"id": 2, "a": [*votes, None]}]), "a.json")
    assert accord.read(name, unnest=["a"], item="id", rater="a.r", label="a.l").table().height == 4


def test_item_names_the_rows_of_a_transposed_table(write):
    study = accord.read(write("who,a,b\nAna,x,y\nBen,x,x\n"), transpose=True, item="who")
    assert study.raters == ("Ana", "Ben")


def test_a_first_slot_with_no_number_is_guessed_too(write):
    people = ["Ana", "Ben", "Cy", "Di"]
    slots = (
        ",".join(f"{people[(n + k) % 4]},{'xy'[n % 2 * (n + k > 1)]}" for k in range(3))
        for n in range(20)
    )
    rows = "".join(f"i{n},{own}\n" for n, own in enumerate(slots))
    study = accord.read(write(f"item,rater,label,rater2,label2,rater3,label3\n{rows}"))
    assert study.table().height == 60
