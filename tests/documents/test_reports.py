"""Every format renders the same sections, and users' text stays text in all of them."""

import csv
import io
import re
from html.parser import HTMLParser

import docx
import openpyxl
import pytest
from matplotlib.figure import Figure

import accord
from benchmarks import synthetic
from tests.conftest import CASES, run
from tests.worksheets.test_worksheet import freeze

HOSTILE = [
    "<script>x</script>",
    "$\\frac{a$",
    "[bold]b[/red]",
    "=1+1|*a*",
    "_a\x1b[31m",
    "![i](http://x.example)",
]


@pytest.fixture(scope="module")
def hostile():
    codes = synthetic.panel(40, 6, 6)
    data = {
        name: [HOSTILE[code] for code in column]
        for name, column in zip(HOSTILE, codes.T, strict=True)
    }
    return accord.analyze({"item": [f"=cmd({n})" for n in range(40)], **data})


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        self.texts.append((self.tags[-1] if self.tags else "", text))


def test_text_stays_text_in_a_page_and_its_plots(hostile):
    page = Page(hostile.render(".html"))
    assert not {"script", "img", "link", "image"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)
    for tag in ("th", "text"):
        assert {(tag, HOSTILE[0]), (tag, HOSTILE[1])} <= set(page.texts)
    assert page.tags.count("svg") == 7


def test_text_stays_text_in_the_terminal_and_in_markdown(hostile):
    assert "[bold]b[/red]" in repr(hostile)
    assert "\x1b" not in repr(hostile)
    text = hostile.render(".md").decode()
    assert not re.search(r"<script|(?<!\\)\[|(?<!\\)\$|://", text)
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1


def test_text_stays_text_in_word(hostile):
    word = docx.Document(io.BytesIO(hostile.render(".docx")))
    cells = {cell.text for table in word.tables for row in table.rows for cell in row.cells}
    assert set(HOSTILE[:2]) <= cells


def test_no_cell_is_a_formula(hostile):
    book = openpyxl.load_workbook(io.BytesIO(hostile.render(".xlsx")))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "=1+1|*a*" in [cell.value for cell in cells]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    rows = list(csv.reader(io.StringIO(hostile.render(".csv").decode("utf-8-sig"))))
    assert rows[1][0] == "'=cmd(0)"
    assert not any(cell.startswith(("=", "+", "@")) for row in rows for cell in row)


def results():
    freeze()
    return [
        accord.analyze("panel.csv"),
        accord.analyze(
            "clinical.csv", cluster="patient", by="site", reference="gold", bootstrap=20
        ),
        accord.analyze(synthetic.crowd(300, 80)),
        accord.analyze(synthetic.panel(200, 3, 70)),
        accord.analyze(CASES / "pitfalls" / "all_same_one_category.csv"),
        accord.analyze(CASES / "pitfalls" / "measurements.csv", coefficient="icc"),
        accord.analyze([["a", "b"]], coefficient="light"),
        accord.worksheet("counts.csv", protocol="protocol.toml"),
        accord.worksheet("skewed.csv", protocol="protocol.toml"),
        accord.compare("round1.csv", "round2.csv", all_raters=True),
        accord.compare([["a", "a"]], [["a", "a"]]),
        accord.judge("round2.csv", model="model"),
        accord.ioa("intervals.csv"),
        accord.plan(width=0.2, pilot="round1.csv"),
    ]


def test_every_format_has_every_section(folder):
    for result in results():
        titles = [section.title for section in result.document().to_hand_in().sections]
        book = openpyxl.load_workbook(io.BytesIO(result.render(".xlsx")))
        firsts = [row[0].value for sheet in book for row in sheet.iter_rows()]
        assert [
            text for tag, text in Page(result.render(".html")).texts if tag == "h2" and text.strip()
        ] == titles
        assert re.findall("^## (.*)", result.render(".md").decode(), re.MULTILINE) == titles
        assert {section.title for section in result.document().sections} <= set(firsts)
        word = docx.Document(io.BytesIO(result.render(".docx")))
        assert [each.text for each in word.paragraphs if each.style.name == "Heading 1"] == titles
        cells = [cell for sheet in book for row in sheet.values for cell in row]
        figure = r"[<>+-]?\d[\d,]*\.\d+%?"
        assert not [
            c for c in cells if isinstance(c, str) and re.fullmatch(rf"{figure}( to {figure})?", c)
        ]
        assert result.render(".csv").count(b"\n") > 1
        assert "<h3" in result._repr_html_()
        assert not re.search(
            r"\b(nan|good|poor|excellent|substantial)\b", result.render(".md").decode()
        )


def test_the_workbook_holds_numbers_at_full_precision(folder):
    sheet = openpyxl.load_workbook(io.BytesIO(accord.analyze("panel.csv").render(".xlsx"))).active
    rows = {row[0]: row for row in sheet.iter_rows(values_only=True)}
    assert rows["Fleiss' kappa"][1] == pytest.approx(11 / 20, abs=1e-15)
    assert rows["Light's kappa"][1] == pytest.approx(5 / 9, abs=1e-15)


def test_the_paragraph_cites_its_methods_and_leaves_blanks(folder):
    page = Page(accord.analyze("panel.csv").render(".html"))
    blanks = " ".join(text for tag, text in page.texts if tag == "mark")
    assert all(word in blanks for word in ("training", "blinding", "sampled", "(Fleiss, 1971)"))


def test_a_long_page_has_a_contents_list_that_leads_to_each_section(folder):
    result = accord.analyze("panel.csv")
    page = result.render(".html").decode()
    places = re.findall(r'<section id="([^"]+)"', page)
    assert len(places) == len(result.document().to_hand_in().sections)
    assert re.findall(r'<a href="#([^"]+)"', page) == places


def test_plots_come_as_figures(folder):
    figures = accord.analyze("round1.csv").figures()
    assert set(figures) == {
        "coefficients",
        "chance",
        "pairs",
        "raters",
        "totals",
        "confusions",
        "items",
    }
    assert isinstance(
        accord.compare("round1.csv", "round2.csv", all_raters=True).figures()["rounds"], Figure
    )
    assert "pairs" not in accord.analyze(synthetic.crowd(300, 80)).figures()


def test_the_terminal_says_why_the_two_kappas_part(folder):
    assert "part ways" in run("analyze", "skewed.csv", "--layout", "counts").stdout
    report = run("analyze", "panel.csv").stdout
    assert "part ways" not in report
    assert len(report.splitlines()) <= 40


def test_the_report_on_a_million_items_is_small():
    assert len(accord.analyze(synthetic.panel(1_000_000, 5)).render(".html")) < 2_000_000
