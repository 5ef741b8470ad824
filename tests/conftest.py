import json
import os
import shutil
import sys
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import duckdb
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from accord.cli.commands import app

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
REFERENCE = ROOT.parent / "shared" / "cases" / "reference"
PUBLISHED = REFERENCE.parent / "published"
EXAMPLES = Path(str(files("accord") / "examples"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def unavailable(reason):
    """Skips a test that cannot run here; but CI must run them all."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def need_reference_data():
    if not (REFERENCE.is_dir() and PUBLISHED.is_dir()):
        unavailable("the published data sets are not in ../shared/cases")


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def run_json(*arguments, status=0):
    done = run(*arguments, "--json")
    assert done.exit_code == status, done.stderr
    return json.loads(done.stdout, parse_constant=pytest.fail)


def refusal(*arguments):
    done = run(*arguments)
    assert done.exit_code == 2, done.output
    assert not done.stdout
    assert len(done.stderr) < 1200
    return done.stderr


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder that holds the bundled examples."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(content, name="ratings.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture(autouse=True, scope="session")
def state_folder(tmp_path_factory):
    """Where accord notes the reports that it wrote; the user's own stays untouched."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True, scope="session")
def modern_console():
    """Rich takes captured output on Windows for an old console, which gets other rules."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rich.console.detect_legacy_windows", lambda: False)
        yield


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    if not (shutil.which("java") and find_spec("pyspark")):
        unavailable("Spark needs Java and the spark extra")
    import pyspark

    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.maxResultSize": "1m",
        "spark.sql.shuffle.partitions": "2",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", os.path.dirname(pyspark.__file__))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = pyspark.sql.SparkSession.builder.config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(
    params=["polars", "duckdb", pytest.param("spark", marks=pytest.mark.xdist_group("spark"))]
)
def on_engine(request, tmp_path):
    def load(frame):
        path = str(tmp_path / f"{len(list(tmp_path.iterdir()))}.parquet")
        frame.write_parquet(path)
        if request.param == "spark":
            return request.getfixturevalue("spark").read.parquet(path)
        return pl.scan_parquet(path) if request.param == "polars" else duckdb.read_parquet(path)

    return load
