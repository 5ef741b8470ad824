"""No output replaces a user's file, and a failed write changes nothing."""

import os

import pytest

import accord
from tests.conftest import refusal, run


@pytest.mark.parametrize("suffix", [".html", ".md", ".json", ".csv", ".xlsx"])
def test_a_report_replaces_only_a_report(write, suffix):
    for _ in range(2):
        assert run("analyze", "panel.csv", "--output", f"report{suffix}").exit_code == 0
    assert "not overwritten" in refusal(
        "analyze", "panel.csv", "--output", write("mine", f"notes{suffix}")
    )


def test_nothing_of_the_users_is_overwritten(folder):
    accord.analyze("panel.csv", record="record.json").save("report.json")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for option, target in (
        ("--record", "record.json"),
        ("--record", "panel.csv"),
        ("--output", "panel.csv"),
        ("--output", "round1.csv"),
        ("--output", "record.json"),
    ):
        assert "overwritten" in refusal("analyze", "panel.csv", option, target)
    assert run("analyze", "panel.csv", "--output", "report.json").exit_code == 0
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [("protocol", "freeze", "protocol.toml"), ("analyze", "panel.csv", "--record", "record.json")],
)
def test_an_interrupted_write_leaves_everything_as_it_was(folder, monkeypatch, command):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(os, "fsync", interrupt)
    assert run(*command).exit_code == 130
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
