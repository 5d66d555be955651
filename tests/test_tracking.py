import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from molgraph.tracking import RegistryError, TrackedRun, fetch_file, redact, resolve_model
from tests.pipeline.corpus import wait_until

KILLED = """
import os
from molgraph.tracking import TrackedRun
TrackedRun("trial", "killed", {}).log({"pages": 5})
os.kill(os.getpid(), 9)
"""


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("tracking") / "elsewhere.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path.parent)
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{path}")
        yield path


def recorded(database, run):
    """Reads MLflow's tables directly, which spares this process its import."""
    with closing(sqlite3.connect(database)) as store, suppress(sqlite3.OperationalError):
        facts = dict(store.execute("select 'status', status from runs where name = ?", [run]))
        for table in ("params", "latest_metrics"):
            facts |= store.execute(f"select key, value from {table} join runs using (run_uuid) where name = ?", [run])
        return facts
    return {}


def test_a_run_has_its_settings_its_last_metrics_and_its_fate_but_no_secret(database):
    with suppress(ZeroDivisionError), TrackedRun("trial", "failed", {"inputs": "s3://me:hunter2@bucket/a"}) as run:
        run.log({"pages": 1})
        run.log({"pages": 2})
        run.attach("never.html", [sys.executable, "-c", "raise SystemExit(1)"])
        run.log({"pages": 1 / 0})
    assert recorded(database, "failed") == {"status": "FAILED", "inputs": "s3://bucket/a", "pages": 2}
    assert b"hunter2" not in database.read_bytes()


def test_curves_files_and_models_are_kept_and_a_model_comes_back_by_its_alias(database, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "reader.safetensors").write_text("weights")
    (tmp_path / "errors.html").write_text("gallery")
    with TrackedRun("trial", "trained", {}) as run:
        for step in range(1500):  # More than a pipe holds.
            run.log({"loss": -step}, step)
        run.keep(tmp_path / "errors.html")
        run.register(tmp_path / "model", "reader@champion")
    with closing(sqlite3.connect(database)) as store:
        curve = store.execute("select step, value from metrics where key = 'loss' order by step").fetchall()
        (run_id,) = store.execute("select run_uuid from runs where name = 'trained'").fetchone()
    assert curve == [(step, -step) for step in range(1500)]
    assert fetch_file(run_id, "errors.html").read_text() == "gallery"
    assert (resolve_model("models:/reader@champion") / "reader.safetensors").read_text() == "weights"
    with pytest.raises(RegistryError, match="challenger"):
        resolve_model("models:/reader@challenger")


def test_a_folder_needs_no_registry_and_a_missing_registry_is_not_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    assert resolve_model(str(tmp_path)) == tmp_path
    with pytest.raises(RegistryError, match="MLFLOW_TRACKING_URI"):
        resolve_model("models:/reader@champion")
    assert not list(tmp_path.iterdir())


def test_a_run_whose_owner_is_killed_says_so(database):
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    wait_until(lambda: recorded(database, "killed") == {"status": "KILLED", "pages": 5})


def test_a_server_that_comes_up_late_gets_the_whole_run(database, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as failing:
        port = failing.getsockname()[1]
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
        run = TrackedRun("trial", "outage", {"lake": "here"})
        run.log({"pages": 3})
        failing.accept()[0].close()
    command = [sys.executable, "-m", "mlflow", "server", f"--port={port}", "--workers=1"]
    alone = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}
    alone |= {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_BACKEND_STORE_URI": f"sqlite:///{database}"}
    with subprocess.Popen(command, env=os.environ | alone, process_group=0) as server:
        try:
            with run, socket.socket() as probe:
                wait_until(lambda: probe.connect_ex(("127.0.0.1", port)) == 0)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
    assert recorded(database, "outage") == {"status": "FINISHED", "lake": "here", "pages": 3}


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("postgresql://me:p@ss@host/db", "postgresql://host/db"),
        ("https://host/path?token=hunter2 patents/", "https://host/path patents/"),
        ("patents/a@b?.pdf", "patents/a@b?.pdf"),
    ],
)
def test_redaction(text, safe):
    assert redact(text) == safe
