"""Reading by blocks of lines, and by several columns at once, changes no cell."""

import json

import polars as pl
import pytest

import accord
from accord.data.errors import InputError
from accord.data.receipt import Receipt
from accord.data.source import Source
from accord.reading.formats.frames import table_of_columns, table_of_records
from accord.reading.formats.json_records import read_json
from accord.reading.steps.reshape import unnested
from accord.reading.steps.rows import Rows

LINES = [json.dumps({"id": n, "said": [{"who": "A", "code": "x"}]}) for n in range(5000)]


def table_of_lines(folder, lines):
    (path := folder / "nested.jsonl").write_text("\n".join(lines))
    return read_json(Source.at(path), "utf_8_sig")


def rows_of(table, *paths):
    made = unnested(Rows.of(table), paths).as_table()
    return made.headings, made.texts().rows()


def test_a_late_line_keeps_its_spellings_its_types_and_its_new_fields(tmp_path):
    late = '{"id": "z", "said": [{"who": "A", "code": 1.10}, {"who": 7, "code": "x", "by": true}]}'
    headings, rows = rows_of(table_of_lines(tmp_path, [*LINES, "", late]), "said")
    assert headings == ["id", "said.who", "said.code", "said.by", "said.#"]
    assert len(rows) == len(LINES) + 2
    assert rows[-3:] == [
        ("4999", "A", "x", "", "1"),
        ("z", "A", "1.10", "", "1"),
        ("z", "7", "x", "True", "2"),
    ]


@pytest.mark.parametrize(("last", "said"), [('{"id": ', "line 5002"), ("[1]", "neither a table")])
def test_a_fault_in_a_late_line_is_refused(tmp_path, last, said):
    with pytest.raises(InputError, match=said):
        table_of_lines(tmp_path, [*LINES, "", last])


def test_plain_lists_unnest_as_written_ones_do():
    lists = [["x", "", "y"], [], None, ["", "z"], ["x"]]
    written = [None if each is None else json.dumps(each) for each in lists]
    plain, parsed = (
        rows_of(table_of_columns(["id", "said"], [list("abcde"), cells], Receipt()), "said")
        for cells in (lists, written)
    )
    assert plain == parsed
    assert [row[1] for row in plain[1]] == ["x", "", "y", "", "z", "x"]


def test_objects_within_a_list_of_objects_become_fields():
    said = [{"who": {"id": "A"}, "code": "x"}, {"who": {"id": "B"}}]
    headings, rows = rows_of(table_of_records([{"said": said}], Receipt()), "said")
    assert headings == ["said.who.id", "said.code", "said.#"]
    assert rows == [("A", "x", "1"), ("B", "", "2")]


def test_many_short_columns_of_text_agree_as_their_codes_do():
    cells = {f"r{n}": [(n * i) % 3 if n != i else None for i in range(300)] for n in range(40)}
    codes = pl.DataFrame(cells)
    words = codes.select(pl.all().replace_strict({0: "x", 1: "y", 2: "z"}, default=None))
    first, second = (
        accord.analyze(frame, raters=codes.columns, coefficient="fleiss")
        .coefficients["fleiss"]
        .estimate
        for frame in (codes, words)
    )
    assert first == pytest.approx(second)


def test_a_dictionary_of_datasets_is_refused():
    class Dataset:
        features = to_polars = None

        def __iter__(self):
            return iter(())

    with pytest.raises(InputError) as raised:
        accord.analyze({"train": Dataset(), "test": Dataset()})
    assert "choose one split" in raised.value.hint


def test_a_large_flat_file_keeps_the_codes_1_1_and_1_10_apart(write):
    lines = (
        f'{{"item": {n}, "Ann": 1.1, "Bo": {"1.10" if n % 4 else "1.1"}}}' for n in range(40_000)
    )
    found = accord.analyze(
        write("\n".join(lines), "codes.jsonl"), raters=["Ann", "Bo"], categories=["1.1", "1.10"]
    )
    assert found.estimate("percent").estimate == 0.25
