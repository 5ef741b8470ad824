"""An option is used or refused on every path, and the receipt counts what it left out."""

import duckdb
import polars as pl
import pytest

import accord
from tests.conftest import refusal, run, run_json
from tests.studies.written_studies import write_workbook

ENGINES = {"lazy frame": pl.DataFrame.lazy, "DuckDB": lambda frame: duckdb.from_arrow(frame)}


@pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
@pytest.mark.parametrize("headings", [("A", "B"), ("x_A", "x_B", "y_A", "y_B")])
@pytest.mark.parametrize(("mark", "values"), [(".", (1500, 2500)), (",", (1.5, 2.5))])
def test_an_engine_follows_the_decimal_mark(engine, headings, mark, values):
    frame = pl.DataFrame({name: ["1,500", "2,500"] * 600 for name in headings})
    form = {"headings": "{variable}_{rater}"} if headings[2:] else {"raters": headings}
    study = accord.read(engine(frame), decimal=mark, **form)
    assert {part.ratings.scale.values for part in study.parts} == {values}


def test_an_engine_refuses_the_decimal_mark_for_weights_that_are_text():
    frame = pl.DataFrame({"A": [1, 2] * 600, "B": [1, 2] * 600, "w": ["1.500", "2"] * 600})
    with pytest.raises(accord.OptionError, match="decimal"):
        accord.read(frame.lazy(), raters=["A", "B"], item_weight="w", decimal=",")


@pytest.fixture
def span_files(write):
    """A and B share one span of two. Only A and C took part in the pilot."""
    files = [
        write("item,label,start,end,round\n1,x,0,5,main\n2,x,0,5,main\n3,x,0,5,pilot", "A.csv"),
        write("Round,item,label,onset,offset\nmain,1,x,0,5\nmain,2,x,0,9", "B.csv"),
        write("item,label,start,end,round\n3,x,0,5,pilot\n4,x,0,5,pilot", "C.csv"),
    ]
    return [*files, "--item", "item"]


def test_a_column_of_items_with_one_region_each_is_not_passed_over(span_files):
    assert "--item item" in refusal("regions", *span_files[:2], "--where", "round=main")


def test_a_filter_of_regions_is_for_all_files_at_once(span_files):
    found = run_json("regions", *span_files, "--where", "round!=pilot")
    assert (found["data"]["raters"], found["matching"]["exact"]["f1"]) == (2, 0.5)
    assert found["receipt"]["dropped"] == {"rows that a filter left out": 3}


def test_a_filter_may_leave_out_a_file_of_regions(span_files):
    found = run_json("regions", *span_files, "--where", "(file name)!=C", "--where", "item=1,2")
    assert (found["data"]["regions"], found["matching"]["exact"]["f1"]) == (4, 0.5)


def test_rows_that_are_skipped_count_in_every_file_of_regions(span_files):
    found = run_json("regions", "A.csv", *span_files[2:], "--skip-rows", "2", "--unmarked", "seen")
    assert found["receipt"]["dropped"]["rows that were skipped"] == 2


def test_a_bad_cell_is_placed_in_its_own_file_after_a_filter(span_files, write):
    write("item,label,start,end,round\n3,x,0,5,pilot\n2,x,7,5,main", "C.csv")
    said = " ".join(refusal("regions", *span_files, "--where", "round=main").split())
    assert "ow 3 of 'C.csv'" in said
    assert said.count("C.csv") == 1


def test_a_sheet_of_regions_may_be_an_item(folder):
    top = ["rater", "label", "start", "end"]
    sheets = {f"p{end}": [top, ["A", "x", 0, 5], ["B", "x", 0, end]] for end in (5, 9)}
    found = accord.regions(write_workbook("book.xlsx", sheets), item="(sheet)")
    assert (found.data.items, found.matching.exact.f1) == (2, 0.5)


def test_an_empty_row_in_a_sheet_of_regions_is_passed_over(folder):
    rows = [["rater", "label", "start", "end"], ["A", "x", 0, 5], [None] * 4, ["B", "x", 0, 5]]
    found = accord.regions(write_workbook("book.xlsx", {"p1": rows, "p2": rows}), item="(sheet)")
    assert (found.data.items, found.matching.exact.f1) == (2, 1)


def test_a_file_of_regions_may_be_an_item(write):
    # By hand: the spans match in neither file, though A's in one is B's in the other.
    files = [
        write(f"rater,label,start,end\nA,x,0,{a}\nB,x,0,{b}", f"p{a}.csv")
        for a, b in ((5, 9), (9, 5))
    ]
    found = accord.regions(files, item="(file name)")
    assert (found.data.items, found.matching.exact.f1) == (2, 0)


def test_files_that_each_hold_one_rater_may_be_of_one_item(write):
    files = [write("label,start,end,zone\nx,0,5,north", f"{who}.csv") for who in "AB"]
    assert "(file name)" in refusal("regions", *files)
    found = accord.regions(files, item="(file name)")
    assert (found.data.items, found.matching.exact.f1) == (1, 1)


SPANS = [(1, "A", "x", 0, 5), (1, "B", "x", 0, 5), (2, "A", "x", 0, 5), (2, "B", "x", 0, 9)]


def spans(start, end):
    return pl.DataFrame(SPANS, ["item", "rater", "label", start, end], orient="row")


def test_regions_are_read_from_a_dataset():
    class Dataset:
        features = dict.fromkeys(spans("start", "end").columns)

        def to_polars(self):
            return spans("start", "end")

    assert accord.regions(Dataset()).matching.exact.f1 == 0.5


@pytest.mark.parametrize("form", ["spans.{}", "hallucinated_span_{}", "{}_token", "a {} (ms)"])
def test_headings_that_differ_only_in_start_and_end_are_bounds(form):
    assert accord.regions(spans(form.format("start"), form.format("end"))).matching.exact.f1 == 0.5


def test_plain_bounds_come_before_others():
    frame = spans("start", "end").with_columns(shift_start=0, shift_end=50)
    assert accord.regions(frame).matching.exact.f1 == 0.5


def test_two_pairs_of_bounds_are_refused_with_the_fix(write):
    name = write(spans("a_start", "a_end").with_columns(b_start=0, b_end=50).write_csv())
    assert "--ignore b_start,b_end" in refusal("regions", name)
    assert run_json("regions", name, "--ignore", "b_start,b_end")["matching"]["exact"]["f1"] == 0.5


@pytest.mark.parametrize("profiles", [127, 128, 129])
def test_raters_are_screened_when_the_profiles_just_fill_a_byte(profiles):
    rows = [[f"c{n}", f"c{n}", f"c{n}"] for n in range(profiles - 1)] + [["c0", "c1", None]]
    found = accord.analyze(rows).to_dict()
    assert found["coefficients"]["percent"]["estimate"] == pytest.approx(1 - 1 / profiles)
    assert not any(own["stands_apart"] for own in found["by_rater"].values())


def test_the_empty_set_may_mean_not_rated():
    def answer(who, chosen):
        result = {"from_name": "q", "type": "choices", "value": {"choices": list(chosen)}}
        return {"completed_by": who, "result": [result]}

    tasks = [
        {"id": n, "data": {"text": f"t{n}"}, "annotations": [answer(1, one), answer(2, other)]}
        for n, (one, other) in enumerate([("a", "a"), ("ab", "b"), ("", "b"), ("", "")])
    ]
    found = accord.analyze(tasks, missing=["(none)"]).to_dict()
    assert found["receipt"]["gaps"] == {"(none)": 3}
    assert found["data"] == accord.analyze(tasks, unticked="gap").to_dict()["data"]


def test_votes_that_mean_not_rated_are_in_the_receipt(write):
    name = write("item,yes,no,unknown\na,2,0,1\nb,2,0,1\nc,1,1,3\nd,0,3,0")
    found = run_json("read", name, "--layout", "counts", "--missing", "unknown")["receipt"]
    assert found["gaps"] == {"unknown": 5}
    assert [own["role"] for own in found["columns"]][1:] == ["category", "category", "not rated"]


def test_a_number_that_heads_the_gaps_is_still_a_count(write):
    name = write("item,1,2,9\na,9,0,1\nb,3,7,0\nc,0,1,9")
    found = run_json("read", name, "--layout", "counts", "--item", "item", "--missing", "9")
    assert (found["parts"][0]["ratings"], found["receipt"]["gaps"]) == (20, {"9": 10})


def test_a_cross_table_counts_both_raters_gaps(write):
    name = write(",yes,no,unsure\nyes,5,1,2\nno,1,5,0\nunsure,0,3,1")
    found = run_json("read", name, "--layout", "table", "--missing", "unsure")
    assert found["receipt"]["gaps"] == {"unsure": 4 + 3}


def test_every_answer_about_a_repeated_row_of_counts_works(write):
    command = "read", write("item,yes,no\na,2,0\nb,1,1\na,0,3"), "--layout", "counts"
    answers = run_json(*command, "--item", "item", status=2)["readings"]
    read = [run_json(*command, "--item", "item", *own["arguments"]) for own in answers]
    assert [own["parts"][0]["ratings"] for own in read] == [4, 5]


@pytest.mark.parametrize("cells", ["C1:A3", "A3:C1", "A8:C9", "F1:G3"])
def test_a_range_that_holds_nothing_is_blamed(write, cells):
    assert f"--cells {cells}" in refusal("read", write("id,A,B\n1,x,x\n2,x,y"), "--cells", cells)


def test_read_shows_merged_labels_and_keeps_the_rule(write):
    name = write("id,A,B\n1,x,x\n2,y,z\n3,z,x\n4,y,y")
    study = accord.read(name, merge="y,z=w")
    assert study.to_dict()["parts"][0]["categories"] == ["x", "w"]
    assert "".join(study.table()["label"]) == "xxwwwxww"
    study.save("reading.toml")
    for found in (accord.analyze(study), accord.analyze(name, reading="reading.toml")):
        assert found.to_dict()["coefficients"]["percent"]["exact"] == "3/4"


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ("summary_sentences.responses.rater_{}", "summary_…sponses.rater_a"),
        ("the_judgement_of_{}_on_the_whole_summary", "the_judgement_of_a_on_the_whole_summary"),
    ],
)
def test_long_headings_stay_distinct_where_the_reading_is_summed_up(write, form, shown):
    raters = ",".join(map(form.format, "ab"))
    said = run("analyze", write(f"{raters}\nx,x\ny,y\nx,y"), "--raters", raters).output
    assert shown in said.partition("Read as")[2]
