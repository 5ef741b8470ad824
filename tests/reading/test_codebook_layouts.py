"""Codebook studies as people really type them."""

import numpy as np
import polars as pl
import pytest

import accord
from benchmarks import synthetic
from tests.conftest import refusal
from tests.studies.coded_studies import (
    CODERS,
    a_column_each,
    a_row_each,
    codes,
    joined_headings,
    kappas,
    leads,
)


def rubric(items=40):
    return {
        name: synthetic.panel(items, 2, 5, 0.8, seed=n) + 1
        for n, name in enumerate(("history", "exam", "plan"))
    }


def answered(data, **options):
    """The result of the first reading that is offered."""
    with pytest.raises(accord.AmbiguityError) as asked:
        accord.analyze(data, **options)
    return accord.analyze(data, **options, **asked.value.readings[0].options)


def files_of(frame, write, change=lambda who, text: text):
    own = {who: frame.filter(coder=who).drop("coder").write_csv() for who in CODERS}
    return [write(change(who, text), f"{who}.csv") for who, text in own.items()]


def test_each_coders_file_may_have_its_own_footer_and_heading_for_ids(write):
    given = rubric()

    def typed(who, text):
        place = CODERS.index(who)
        totals = ",".join(str(own[:, place].sum()) for own in given.values())
        return text.replace("article", ("article", "ID")[place]) + f"Total,{totals}\n"

    assert leads(accord.analyze(files_of(a_column_each(given), write, typed))) == pytest.approx(
        kappas(given)
    )


def test_totals_below_a_long_table_and_beside_it_are_left_out(write):
    frame = a_column_each(given := rubric()).with_columns(Total=pl.sum_horizontal(*given))
    name = write(frame.write_csv() + "Total,," + ",".join(map(str, frame.sum().row(0)[2:])))
    assert leads(accord.analyze(name)) == pytest.approx(kappas(given))


def test_ids_at_the_top_of_each_block_are_never_taken_for_more_items(write):
    frames = (
        a_column_each(rubric()),
        a_row_each(rubric()).pivot("coder", values="value").rename({"variable": "Kriterium"}),
    )
    for frame in frames:
        blocks = frame.sort("article", maintain_order=True)
        typed = blocks.with_columns(pl.when(pl.col("article").is_first_distinct()).then("article"))
        assert "repeat" in refusal("analyze", write(typed.write_csv()))


def test_a_row_for_each_variable_with_a_column_for_each_coder():
    frame = a_row_each(given := codes()).pivot("coder", values="value")
    assert leads(accord.analyze(frame)) == pytest.approx(kappas(given))


def test_criteria_that_agree_within_a_rater_are_not_taken_for_raters():
    rng = np.random.default_rng(0)
    halo = rng.normal(size=(60, 1)) + rng.normal(size=(60, 2))
    given = {n: (3 + halo + rng.normal(0, 0.4, (60, 2))).round().clip(1, 5) for n in rubric()}
    assert leads(answered(joined_headings(given))) == pytest.approx(kappas(given))
    assert leads(accord.analyze(joined_headings(given), raters=CODERS)) == pytest.approx(
        kappas(given)
    )


@pytest.mark.parametrize("layout", [a_column_each, joined_headings])
def test_a_variable_is_not_dropped_for_its_name_but_a_timer_is(layout):
    given = dict(zip(("tone", "sex", "confidence"), rubric().values(), strict=True))
    timer = {"Coding time (min)": np.random.default_rng(0).integers(2, 9, (40, 2))}
    result = accord.analyze(layout(given | timer))
    assert leads(result) == pytest.approx(kappas(given))
    assert "Coding time" in " ".join(note.message for note in result.notes)


def test_a_slip_in_a_heading_is_asked_about_and_letter_case_is_none():
    frame = joined_headings(given := rubric())
    assert leads(accord.analyze(frame.rename({"exam_ben": "Exam_Ben"}))) == pytest.approx(
        kappas(given)
    )
    with pytest.raises(accord.AmbiguityError, match="'exam_anna', 'exams_ben'"):
        accord.analyze(frame.rename({"exam_ben": "exams_ben"}))


def test_two_header_rows_as_pandas_writes_them(write):
    frame = a_column_each(given := rubric()).to_pandas().pivot(index="article", columns="coder")
    assert leads(
        accord.analyze(write(frame.swaplevel(axis=1).sort_index(axis=1).to_csv()))
    ) == pytest.approx(kappas(given))


@pytest.mark.parametrize("header", ["", "a,a,b,b,c,c\n", "tone,,topic,,cost,\n"])
def test_adjacent_columns_are_offered(write, header):
    given = rubric(50)
    text = header + pl.DataFrame(np.hstack(list(given.values()))).write_csv(include_header=False)
    assert list(leads(answered(write(text))).values()) == pytest.approx(
        list(kappas(given).values())
    )


def test_headings_of_variables_and_raters_with_occasions():
    given = rubric()
    frames = (joined_headings(given).with_columns(session=n) for n in (1, 2))
    result = accord.analyze(pl.concat(frames), occasion="session", scale="nominal")
    assert leads(result) == pytest.approx(kappas(given))
    assert "Within raters, Cohen's kappa ran from 1.000" in result.render(".md").decode()


def test_ticks_may_differ_and_a_skipped_item_is_no_answer():
    given = {name: synthetic.panel(40, 2, 2, 0.8, seed=n) for n, name in enumerate(("fear", "joy"))}
    tick = pl.when(coder="anna").then(pl.lit("X")).otherwise(pl.lit("1"))
    frame = a_column_each(given | {"tone": rubric()["exam"]}).with_columns(
        pl.when(pl.col(name) == 1).then(tick).alias(name) for name in given
    )
    skipped = frame.with_columns(
        pl.when(pl.int_range(pl.len()) < 70).then(pl.col("fear", "joy", "tone"))
    )
    found = leads(accord.analyze(skipped, unticked="answer"))
    assert {n: found[n] for n in given} == pytest.approx(
        kappas({n: own[:30] for n, own in given.items()})
    )


@pytest.mark.parametrize(
    "categories", ["1-6", "1=never, 2=rarely, 3=some, 4=often, 5=mostly, 6=always"]
)
def test_a_codebook_may_give_a_range_or_meanings(categories):
    codebook = {name: {"categories": categories} for name in rubric()}
    result = accord.analyze(a_column_each(rubric()), codebook=codebook)
    assert result.variables["exam"].data.categories == list("123456")


def test_anonymized_variables_are_never_matched_by_their_place(folder):
    for name in ("one.json", "two.json"):
        accord.analyze(a_column_each(codes()), anonymize=True, record=name)
    assert "cannot be matched" in refusal("compare", "one.json", "two.json")
