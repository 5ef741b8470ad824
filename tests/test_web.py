"""The calculator's server, without a browser."""

import re
import tempfile
import threading
import time

import pytest
from starlette.testclient import TestClient

from accord.web import guard
from accord.web.app import create_app
from benchmarks import synthetic
from tests.conftest import CASES, EXAMPLES

ORIGIN = "http://127.0.0.1:8765"
PANEL = (EXAMPLES / "panel.csv").read_text()


@pytest.fixture
def client():
    with TestClient(create_app(8765), base_url=ORIGIN) as client:
        yield client


def analyze(client, content=PANEL, headers=None, **fields):
    return client.post(
        "/api/analyze", files={"file": ("study.csv", content)}, data=fields, headers=headers
    )


def test_every_answer_carries_a_strict_policy(client):
    for response in (
        client.get("/"),
        client.get("/nowhere"),
        client.get("/static/grid.js"),
        analyze(client),
        analyze(client, ""),
    ):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["cache-control"] == "no-store"


def test_only_its_own_host_and_origin_are_answered(client):
    assert analyze(client, headers={"origin": ORIGIN}).status_code == 200
    assert client.get("/", headers={"host": "localhost:8765"}).status_code == 200
    assert client.get("/", headers={"host": "site.example:8765"}).status_code == 400
    for headers in (
        {"origin": "http://site.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:9"},
        {"sec-fetch-site": "cross-site"},
    ):
        assert analyze(client, headers=headers).status_code == 403


def test_an_upload_past_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(guard, "MOST_BYTES", 200)
    assert analyze(client).status_code == 413
    assert client.post("/api/analyze", content=iter([b"no length"])).status_code == 411


def test_a_large_upload_never_touches_the_disk(client, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", pytest.fail)
    content = synthetic.wide(synthetic.panel(80_000, 4), "i{}").write_csv()
    assert len(content) > 2**21
    assert "80,000 items" in analyze(client, content).json()["html"]


def test_a_request_cannot_name_a_file_on_this_machine(client, folder):
    (folder / "gold.csv").write_text("item,label\ni1,A\ni2,B")
    (folder / "w.csv").write_text(",A,B\nA,1,0\nB,0,1")
    assert "no such column" in analyze(client, reference="gold.csv").json()["html"]
    assert analyze(client, weights="w.csv").status_code == 422
    assert analyze(client, "panel.csv").status_code == 422


@pytest.mark.parametrize(
    "path",
    sorted([*CASES.glob("pitfalls/*.csv"), *CASES.glob("files/*.csv")]),
    ids=lambda path: path.name,
)
def test_no_page_names_a_command_line_flag(client, path, monkeypatch):
    monkeypatch.setattr("accord.present.plots.inline_svg", lambda *_: "")
    response = analyze(client, path.read_bytes())
    assert response.status_code in (200, 422)
    assert not re.search(r"--[a-z]", response.json()["html"])


def test_a_long_analysis_reports_progress_blocks_nothing_and_can_be_stopped(client):
    answers = []
    fields = {"job": "slow", "bootstrap": "1000000", "coefficient": "light"}
    slow = threading.Thread(target=lambda: answers.append(analyze(client, **fields)))
    slow.start()
    try:
        while client.get("/jobs/slow").json()["task"] != "Resampling":
            assert slow.is_alive()
            time.sleep(0.02)
        assert analyze(client, download=".md").status_code == 200
        assert slow.is_alive()
    finally:
        client.post("/jobs/slow", content="stop")
        slow.join()
    assert "Stopped" in answers[0].json()["html"]
