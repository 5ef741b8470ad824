"""Writing a report never loses a file, and a write that fails says so."""

import errno
import io
import os
import signal
import subprocess
from pathlib import Path

import docx
import openpyxl
import pytest

import accord
from accord.documents.saving import SUFFIXES
from tests.cli.test_process import ACCORD
from tests.conftest import refusal, run

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX devices and signals")


def edit(path):
    """As little as a person could change, with a program that they might use."""
    if path.suffix == ".docx":
        word = docx.Document(path)
        word.paragraphs[-1].add_run(".")
        word.save(path)
    elif path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        book.active["H1"] = "checked"
        book.save(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"1", b"7", 1))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_an_unchanged_report_is_replaced(folder, suffix):
    path = folder / f"report{suffix}"
    accord.analyze("panel.csv").save(path)
    first = path.read_bytes()
    assert run("analyze", "intervals.csv", "--output", path).exit_code == 0
    assert path.read_bytes() != first
    edit(path)
    edited = path.read_bytes()
    assert "was edited" in refusal("analyze", "panel.csv", "--output", path)
    assert path.read_bytes() == edited


def test_a_read_only_file_is_never_replaced(folder):
    accord.analyze("panel.csv").save("report.md")
    for name in ("report.md", "protocol.toml"):
        Path(name).chmod(0o444)
    assert "read-only" in refusal("analyze", "panel.csv", "--output", "report.md")
    assert "read-only" in refusal("protocol", "freeze", "protocol.toml")


@pytest.mark.parametrize(
    ("fault", "status", "said"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 2, "No space left"),
        (KeyboardInterrupt(), 130, "Stopped."),
        pytest.param(signal.SIGTERM, 130, "Stopped.", marks=posix_only),
    ],
)
def test_a_write_that_stops_leaves_the_folder_as_it_was(folder, monkeypatch, fault, status, said):
    def stop(_):
        if isinstance(fault, BaseException):
            raise fault
        signal.raise_signal(fault)

    accord.analyze("panel.csv").save("report.md")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(os, "fsync", stop)
    done = run("analyze", "round1.csv", "--output", "report.md")
    assert (done.exit_code, said in done.stderr) == (status, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@posix_only
@pytest.mark.parametrize("words", [["analyze", "panel.csv"], ["analyze", "panel.csv", "--json"]])
def test_a_closed_pipe_or_a_full_disk_gets_a_message(folder, words):
    reader, closed = os.pipe()
    os.close(reader)
    full = [os.open("/dev/full", os.O_WRONLY)] if os.path.exists("/dev/full") else []
    for output in (closed, *full):
        done = subprocess.run([*ACCORD, *words], stdout=output, stderr=subprocess.PIPE, text=True)
        os.close(output)
        assert done.returncode == 2
        assert done.stderr.startswith("Error: The output is not whole")
        assert done.stderr.count("\n") == 1


def test_the_word_file_has_real_tables_figures_and_the_paragraph(folder):
    result = accord.analyze("round1.csv")
    word = docx.Document(io.BytesIO(result.render(".docx")))
    headings = [each.text for each in word.paragraphs if each.style.name == "Heading 1"]
    assert headings == [section.title for section in result.document().to_hand_in().sections]
    assert word.tables[1].cell(1, 0).text == "Observed agreement"
    assert len(word.inline_shapes) == len(result.figures())
    methods = next(each for each in word.paragraphs if each.text.startswith("Methods."))
    assert "[training]" in [run.text for run in methods.runs if run.font.highlight_color]
