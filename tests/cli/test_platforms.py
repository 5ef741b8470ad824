"""What differs on Windows and macOS, brought about on whichever system runs the tests."""

import errno
import io
import json
import mimetypes
import os
import shutil
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from rich.console import Console
from starlette.testclient import TestClient

import accord
from accord.data.source import sources_of
from accord.documents import terminal
from accord.options import shell
from accord.web.app import create_app
from tests.cli.test_process import ACCORD
from tests.conftest import refusal, run, run_json

DENIED = PermissionError(errno.EACCES, "Permission denied")


@pytest.mark.parametrize(
    ("name", "media_type"),
    [("store.js", "text/javascript"), ("page.css", "text/css"), ("icon.svg", "image/svg+xml")],
)
def test_the_registry_does_not_decide_a_static_files_type(name, media_type):
    mimetypes.add_type("text/plain", Path(name).suffix)
    with TestClient(create_app(8765), base_url="http://127.0.0.1:8765") as client:
        assert client.get(f"/static/{name}").headers["content-type"].startswith(media_type)


def test_the_server_answers_and_a_second_one_is_told_why_it_cannot():
    command = [*ACCORD, "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[3]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address, timeout=60) as page:
                assert page.status == 200
            said = refusal("serve", "--no-browser", "--port", address.split(":")[2].strip("/"))
        finally:
            server.kill()
    assert "another program is using it" in said


def test_winsocks_own_words_explain_a_port(monkeypatch):
    def refuse(address):
        raise OSError(10013, f"Access is forbidden (while attempting to bind on {address})")

    monkeypatch.setattr(socket, "create_server", refuse)
    assert "port 8765: Access is forbidden.\n" in refusal("serve", "--no-browser")


def test_output_is_utf_8_whatever_the_code_page(write):
    def piped(*words):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run([*ACCORD, *words], capture_output=True, env=environment)

    name = write("item,r1,r2\n1,是,是\n2,否,否\n3,是,否\n4,是,是\n")
    assert {"是", "−"} <= set(piped("analyze", name, "--full").stdout.decode())
    assert "是" in piped("analyze", name, "--raters", "是,r2").stderr.decode()
    as_json = piped("analyze", name, "--json").stdout
    assert as_json.isascii()  # so no shell's decoding can harm it
    assert "是" in str(json.loads(as_json))


def test_an_old_console_gets_no_codes_and_plain_rules(folder):
    def shown(is_old):
        console = Console(
            file=io.StringIO(),
            force_terminal=True,
            color_system="windows",
            legacy_windows=is_old,
            width=120,
            height=25,
        )
        terminal.render(accord.analyze("panel.csv").document(), console, full=True)
        return console.file.getvalue()

    assert {"\x1b", "─"} <= set(shown(False))
    assert not {"\x1b", "─"} & set(shown(True))


def test_a_closed_pipe_is_named_though_windows_calls_it_invalid(folder, monkeypatch):
    def closed(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(terminal, "render", closed)
    with monkeypatch.context() as patch:  # pytest's own capture needs dup2 back at once
        patch.setattr(os, "dup2", lambda opened, _: os.close(opened))
        assert "reading it has closed" in refusal("analyze", "panel.csv")


def test_an_options_value_is_no_pattern_of_files(folder):
    on_windows = (
        "import click.core, os, types, accord.__main__;"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'});"
        "accord.__main__.main()"
    )
    words = ["analyze", "coder_?.csv", "--variables", "co*"]
    done = subprocess.run([sys.executable, "-c", on_windows, *words], capture_output=True)
    assert b"'co*'" in done.stderr


def test_a_lone_pattern_gives_compare_its_rounds(folder):
    by_pattern = run_json("compare", "round*.csv", "--all-raters")
    assert by_pattern == run_json("compare", "round1.csv", "round2.csv", "--all-raters")


def test_a_pattern_gives_regions_its_folders(folder):
    for rater in ("ann", "ben"):
        Path("brat", rater).mkdir(parents=True)
        Path("brat", rater, "one.ann").write_bytes(b"T1\tName 0 3\tAda\r\n")
    assert run_json("regions", "brat/*") == run_json("regions", "brat/ann", "brat/ben")


def test_every_path_may_start_at_home(folder, write, monkeypatch):
    write("1,0.5\n0.5,1\n", "weights.csv")
    write("item,r1,r2\n1,1,1\n2,2,2\n3,1,2\n")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.chdir(folder.parent)
    words = ["--weights", "~/weights.csv", "--output", "~/a.md", "--record", "~/a.json"]
    run_json("analyze", "~/ratings.csv", *words)
    run_json("verify", "~/a.json")
    assert (folder / "a.md").exists()


def test_a_tilde_may_start_a_files_own_name(folder):
    shutil.copy("panel.csv", "~draft.csv")
    run_json("analyze", "~draft.csv")
    assert "'~other.csv': No such file" in refusal("analyze", "~other.csv")


@pytest.mark.parametrize(
    "given",
    [
        ["Study [2024]/*.csv"],
        ["Study*/round[12].csv"],
        [f"Study [2024]/{name}.csv" for name in ("round1", "round2", "~$round1")],
    ],
)
def test_brackets_and_excels_lock_file_do_not_upset_a_pattern(folder, given):
    (study := Path("Study [2024]")).mkdir()
    for name in ("round1.csv", "round2.csv"):
        shutil.copy(name, study)
    (study / "~$round1.csv").write_bytes(b"\x03Ann" + b"\0" * 161)
    assert [source.name for source in sources_of(given)] == ["round1.csv", "round2.csv"]


def test_a_rater_named_after_a_file_has_composed_accents(write):
    names = [write("item,label\n1,a\n2,b\n3,a\n", n) for n in ("Jose\u0301.csv", "Ann.csv")]
    shown = run("analyze", *names, "--full").stdout
    assert "Jos\xe9" in shown
    assert "\u0301" not in shown


def failing_on(name, error, call):
    def fail(*paths, **settings):
        if any(str(path).endswith(name) for path in paths):
            raise error
        return call(*paths, **settings)

    return fail


@pytest.mark.parametrize(
    ("name", "error", "said"),
    [
        ("panel.csv", DENIED, "close it there"),
        ("data", DENIED, "It is a folder"),
        ("none*.csv", OSError(errno.EINVAL, "Invalid argument"), "No such file"),
    ],
)
def test_windows_reasons_for_not_opening_are_put_plainly(folder, monkeypatch, name, error, said):
    Path("data").mkdir()
    monkeypatch.setattr(Path, "open", failing_on(name, error, Path.open))
    assert said in refusal("analyze", name)


@pytest.mark.parametrize(("owner", "call"), [(os, "replace"), (Path, "open")])
def test_a_report_that_is_open_elsewhere_is_kept(folder, monkeypatch, owner, call):
    accord.analyze("panel.csv").save("report.md")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with monkeypatch.context() as patch:
        patch.setattr(owner, call, failing_on("report.md", DENIED, getattr(owner, call)))
        assert "close it there" in refusal("analyze", "round1.csv", "--output", "report.md")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_drive_without_hard_links_takes_a_record(folder, monkeypatch):
    monkeypatch.setattr(os, "link", failing_on("record.json", DENIED, os.link))
    run_json("analyze", "panel.csv", "--record", "record.json")
    run_json("verify", "record.json")
    assert not list(folder.glob(".*.tmp"))


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("Größe", "Größe"),
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        ("Rater 1,Rater 2", '"Rater 1,Rater 2"'),
        ("O'Neil", '"O\'Neil"'),
        ("|", '"|"'),
        ("Q&A", '"Q&A"'),
        ("", '""'),
        ('5" disk\\', r'"5\" disk\\"'),
    ],
)
def test_words_to_copy_are_quoted_for_windows(monkeypatch, word, quoted):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.join(["--label", word]) == f"--label {quoted}"
