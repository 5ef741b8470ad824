"""The command as a process: what it loads, how it shows progress, and how it stops."""

import os
import signal
import subprocess
import sys

import pytest

from benchmarks import synthetic

ACCORD = [sys.executable, "-m", "accord"]


def loaded_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *ACCORD[1:], *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_no_numerical_library():
    for arguments in (["--help"], ["analyze", "--help"]):
        assert not {"numpy", "polars", "scipy"} & loaded_by(*arguments)


def test_a_plain_analysis_loads_nothing_heavy(folder):
    loaded = loaded_by("analyze", "panel.csv")
    assert "polars" in loaded
    assert not {"pydantic", "matplotlib", "starlette", "scipy.stats", "pandas", "jinja2"} & loaded


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal_and_stops_at_ctrl_c(folder):
    synthetic.wide(synthetic.panel(2000, 10)).write_csv("study.csv")
    screen, terminal = os.openpty()
    command = [
        *ACCORD,
        "analyze",
        "study.csv",
        "--bootstrap",
        "1000000",
        "--coefficient",
        "light",
        "--record",
        "record.json",
    ]
    with subprocess.Popen(
        command,
        stderr=terminal,
        stdout=subprocess.PIPE,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        try:
            while b"Resampling" not in shown:
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            while b"Stopped." not in shown:
                shown += os.read(screen, 4096)
            assert process.wait(30) == 130
        finally:
            process.kill()
            os.close(screen)
    assert b"Traceback" not in shown
    assert not os.path.exists("record.json")
