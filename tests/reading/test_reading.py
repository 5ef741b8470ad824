"""Files as people keep them: the same result as a clean one, or a message with the cause."""

import csv
import io
import random
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from benchmarks import synthetic
from tests.conftest import refusal, run_json
from tests.studies.panel_study import PANEL, is_panel, panel, panel_frame


@pytest.mark.parametrize(
    "text",
    [
        panel("item,Ann,Bo,Cy,Total", "i{n},{a},{b},{c},{sum}", "12"),
        panel("item,Ann,Bo,Cy,Summe", "i{n},{a},{b},{c},{sum}", "12"),
        panel("item,Ann,Bo,Cy,Mittel", "i{n},{a},{b},{c},{mean:.2f}", "12"),
        panel(labels="12", footer="Total,18,20,18\nMean,1.5,1.67,1.5"),
        panel(labels="12", footer="Gesamt,18,20,18"),
        panel("Ann,Bo,Cy", "{a},{b},{c}", "12", footer="18,20,18"),
        panel("Ann,Bo,Cy", "{a},{b},{c}", footer="\nNote: rated blind,,"),
        panel(footer="\n* rated blind, in one sitting"),
        panel("item,Ann,Bo,Cy,Consensus", "i{n},{a},{b},{c},{a}"),
        panel("item,Ann,Bo,Cy,Agreement", "i{n},{a},{b},{c},{odd}"),
        panel("item,Ann,Bo,Cy,Ann confidence", "i{n},{a},{b},{c},{odd}", "01"),
        panel("item,Tag,Ann,Bo,Cy", "i{n},{n}.03.2026,{a},{b},{c}"),
        panel("item,When,Ann,Bo,Cy", "i{n},{n} March 2026,{a},{b},{c}"),
        panel("Ann,Bo,Cy,Clip ID", "{a},{b},{c},{big}"),
        panel(",Ann,Bo,Cy", "{n},{a},{b},{c}", "12"),
        panel("Foto,Ann,Bo,Cy", "{big},{a},{b},{c}", "12"),
        panel("Foto,1,2,3", "p{n},{a},{b},{c}", "12"),
        panel("1,2,3", "{a},{b},{c}"),
        panel("", "i{n},{a},{b},{c}"),
        panel("", "{n},{a},{b},{c}", "12"),
        panel("Study:,Pilot\nDate:,2026\n\nitem,Ann,Bo,Cy"),
        panel(",Round 1,,\nitem,Ann,Bo,Cy"),
        panel("sep=;\nitem;Ann;Bo;Cy", "i{n};{a};{b};{c}"),
        panel(",,item,Ann,Bo,Cy", ",,i{n},{a},{b},{c}"),
        panel("item, Ann, Bo, Cy", 'i{n}, "{a}", "{b}", "{c}"', ["yes, clearly", "no"]),
        panel("item,text,Ann,Bo,Cy", 'i{n},"Line {n} of it,\nand more",{a},{b},{c}'),
        panel().replace("i7,", "item,Ann,Bo,Cy\ni7,"),
        panel(labels=["yes", "no"])
        .replace("i1,yes", "i1,Yes.")
        .replace("i2,yes", "i2,\uff59\uff45\uff53"),
        panel(labels=["\u00e9", "e"]).replace("i1,\u00e9", "i1,e\u0301"),
        panel(labels="34").replace("i1,3", "i1,3.0"),
        panel(labels=["1.1", "1.10"]),
        panel(labels=["TRUE", "FALSE"]).replace("i1,TRUE", "i1,true"),
        panel().replace("\n", "\r"),
        panel().replace(",", "|"),
        panel().replace(",", " "),
        panel("item,Ann,Bo,Cy,Ward", "i{n},{a},{b},{c},w{odd}"),
        panel("item,Ann,Bo,Cy,Alter", "i{n},{a},{b},{c},{big}", "12"),
        panel("Patient,Ann,Bo,Cy", labels=["R0", "R1"]),
        panel("item,r1,r2,r3", "R00{n},{a},{b},{c}"),
        panel("id,text,Ann,Bo,Cy", "{n},Judge rules on case {n},{a},{b},{c}"),
        panel("item,JB,SD,ID"),
        panel("item,Cate,Cato,Cy", labels="12"),
        panel(",Rater 1,Rater 2,Rater 3\nCase,Ann,Bo,Cy"),
        panel("item,Ann,Bo,Cy\n,(1-2),(1-2),(1-2)", labels="12"),
        panel("Study:,Pain,Date:,2026-01-01\n\nLesion,Ann,Bo,Cy"),
        panel(",label,label,label\nrater,Ann,Bo,Cy\nitem,,,"),
        panel("item,Ann,Bo,Cy,Einig", "i{n},{a},{b},{c},{same}", ["yes", "no"]),
        panel(labels="12", footer="Total,18,20,18\n% of intervals,50,66.7,50"),
        panel(labels="+-"),
        panel(labels="12", footer=",1.5,1.67,1.5"),
        panel(labels="12", footer="N,12,12,12\nMin,1,1,1\nSt. dev.,0.5,0.5,0.5"),
        panel(labels="12").replace("i12,", "Verb agreement,"),
    ],
)
def test_what_is_not_ratings_stays_out(write, text):
    assert is_panel(write(text))


FORMS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "title": st.sampled_from([[], ["Round 1"], ["Calibration, round 1; final"]]),
        "labels": st.sampled_from(
            [["léger", "sévère", "None"], ["1", "2", "3"], ["yes", "no", "not sure"]]
        ),
        "gap": st.sampled_from(["", "NA", "#N/A", "."]),
        "layout": st.sampled_from(["wide", "no ids", "long", "by rater"]),
        "seed": st.integers(0, 10_000),
    }
)


@given(FORMS)
def test_a_study_in_any_ordinary_form_reads_back(form):
    chance, labels = random.Random(form["seed"]), form["labels"]
    study = [
        [labels[code] if chance.random() > 0.1 else None for code in row]
        for row in synthetic.panel(20, 3, 3, skill=0.9, seed=form["seed"])
    ]
    study = [row for row in study if row.count(None) < 2]
    cells = [
        [chance.choice([x, x, x.upper(), f" {x} "]) if x else form["gap"] for x in row]
        for row in study
    ]
    raters, items = ["Ann", "Zoë", "Cy"], [f"clip-{n}" for n in range(len(study))]
    rows = {
        "wide": [
            ["Video", *raters],
            *([item, *row] for item, row in zip(items, cells, strict=True)),
        ],
        "no ids": [raters, *cells],
        "long": [
            ["Coder", "Clip ID", "Code"],
            *(
                [raters[n], item, cell]
                for item, row in zip(items, cells, strict=True)
                for n, cell in enumerate(row)
            ),
        ],
        "by rater": [
            ["Rater", *items],
            *([name, *column] for name, *column in zip(raters, *cells, strict=True)),
        ],
    }[form["layout"]]
    rows.insert(chance.randint(1, len(rows)), [""] * len(rows[0]))
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=form["separator"], lineterminator=form["line_end"], quoting=form["quoting"]
    )
    writer.writerows([form["title"], *rows])
    content = text.getvalue().encode(form["encoding"])
    try:
        found = accord.analyze(io.BytesIO(content)).items
    except accord.AmbiguityError as question:  # drawn at random, a rater can agree with nobody
        if "hardly agrees" not in question.cause:
            raise
        found = accord.analyze(io.BytesIO(content), raters=raters).items
    read = found.select(
        pl.col(f"rater: {name}").cast(pl.String).str.to_lowercase() for name in raters
    ).rows()
    assert read == [tuple(label and label.lower() for label in row) for row in study]


def test_ids_and_raters_typed_unevenly_are_joined(write):
    rows = [
        f"clip{n},{rater},{label}"
        for n, row in enumerate(PANEL)
        for rater, label in zip(("ann", "bo", "cy"), row, strict=True)
    ]
    text = "\n".join(["item,rater,label", *rows]).replace("clip3,bo", " Clip3,Bo ")
    assert is_panel(write(text))


def test_ids_that_one_rater_met_in_both_cases_are_two_items(write):
    text = "item,rater,label\na,r1,x\na,r2,x\nA,r1,y\nA,r2,y\nb,r1,x\nb,r2,y"
    assert run_json("analyze", write(text))["data"]["items"] == 3


def test_duplicate_wide_rows_are_settled_cell_by_cell(write):
    text = panel().replace("i1,A,A,A", "i1,A,typo,A") + "i1,,A,"
    assert is_panel(write(text), duplicates="last")
    assert "typo" in accord.analyze(write(text), duplicates="first").ratings.scale.categories


def test_the_receipt_says_what_was_done(write):
    text = panel(
        "Pilot\nitem,Ann,Bo,Cy,Notes", "i{n},{a},{b},{c},", ["yes", "no"], "i13,,,\ni14,YES,NA,,"
    )
    receipt = run_json("analyze", write(text))["receipt"]
    assert [each["role"] for each in receipt["columns"]] == [
        "item",
        "rater",
        "rater",
        "rater",
        "left out: notes or context",
    ]
    assert receipt["spellings_joined"] == {"yes": ["YES", "yes"]}
    assert receipt["gaps"] == {"": 4, "NA": 1}
    assert receipt["dropped"] == {"title rows": 1, "items with no rating": 1}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("item,N,A,B", "i{n},3,{0},{1}"),
        (",item_id,A,B", "{n},10{n},{0},{1}"),
        ("item,batch,A,B,majority", "i{n},{n},{0},{1},{odd}"),
        ("item,Agreement,Disagreement", "i{n},{0},{1}"),
    ],
)
def test_only_the_categories_of_a_counts_table_count(write, header, row):
    lines = [
        row.format(each.count("A"), each.count("B"), n=n, odd=n % 2) for n, each in enumerate(PANEL)
    ]
    found = accord.analyze(write("\n".join([header, *lines])), layout="counts").coefficients
    assert (found["fleiss"].exact, found["randolph"].exact) == (Fraction(11, 20), Fraction(5, 9))


def test_numbering_may_start_again_in_each_cluster():
    wide = panel_frame().drop(columns="item")
    wide.insert(0, "patient", np.arange(12) // 6)
    wide.insert(1, "lesion", np.arange(12) % 6)
    assert is_panel(wide, cluster="patient")
    assert is_panel(
        wide.melt(["patient", "lesion"], var_name="rater"), cluster="patient", item="lesion"
    )
    assert is_panel(panel_frame().to_dict())


def test_a_reference_file_may_have_other_columns(write):
    rows = [f"toys,{labels[0]},i{n}" for n, labels in enumerate(PANEL, 1)]
    found = accord.analyze(
        write(panel()), reference=write("\n".join(["category,gold,item", *rows]), "gold.csv")
    )
    assert found.reference["accuracy"][:2].to_list() == pytest.approx([1, 10 / 12])


def test_a_typo_is_pointed_out_and_never_joined(write):
    name = write(panel(labels=["present", "absent"]).replace("i1,present", "i1,presnet"))
    found = run_json("analyze", name)
    assert len(found["data"]["categories"]) == 3
    assert any(
        "'presnet'" in note["message"] and "'present'" in note["message"] for note in found["notes"]
    )
    assert "Did you mean 'present'" in refusal("analyze", name, "--categories", "present,absent")


def test_declaring_both_spellings_keeps_them_apart(write):
    assert is_panel(write(panel(labels="aA")), categories=["a", "A"])
    assert is_panel(write(panel(labels=["NA", "x"])), categories=["NA", "x"])
