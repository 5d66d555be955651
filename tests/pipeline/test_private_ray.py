"""The job as most people start it: one command, on one machine."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from molgraph import Lake
from molgraph.lake.lock import lock
from molgraph.lake.store import Store
from molgraph.pipeline.job import SPAN
from tests.pipeline.corpus import UNTRACKED, Page, wait_until, write

EXTRACT = ["extract", "corpus", "--lake", "lake"]

SCRIPT = """
import os, signal, unittest.mock, ray, molgraph
state = lambda: ({name for name in os.environ if "RAY" in name}, signal.getsignal(signal.SIGTERM))
before = state()
molgraph.extract("corpus", "lake")
with unittest.mock.patch("molgraph.pipeline.extraction.TrackedRun"):
    molgraph.extract("corpus", "another")
assert state() == before and not ray.is_initialized()
"""


def processes_here():
    """All that a job starts inherit its folder."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink() == Path.cwd() and int(link.parent.name) != os.getpid():
                found.append((link.parent / "cmdline").read_text())
    return found


def test_a_local_run_contacts_only_loopback_and_leaves_the_home_and_the_process_alone(events, tmp_path):
    cut_off = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("strace") or subprocess.run([*cut_off, "true"]).returncode:
        pytest.skip("needs strace, ip and a network namespace")
    write(Path("corpus"), a=[Page.PLAIN])
    (home := tmp_path / "home").mkdir()
    trace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,bind,sendto", "--output=trace"]
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "MOLGRAPH_TEST_EVENTS")}
    environment |= {"HOME": str(home), "RAY_preload_python_modules": "tests.pipeline.faults"}

    subprocess.run([*cut_off, *trace, sys.executable, "-c", SCRIPT], env=environment, check=True, timeout=600)

    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', Path("trace").read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not list(home.iterdir())
    assert Path("mlflow.db").exists()
    assert len(events.pages()) == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_stopped_job_saves_what_it_read_and_leaves_no_process(events, stop):
    write(Path("corpus"), a=[Page.PLAIN] * SPAN, b=[Page.HANGS])
    options = {"stderr": subprocess.PIPE, "text": True, "process_group": 0}
    with subprocess.Popen(UNTRACKED + EXTRACT, **options) as job:
        wait_until(lambda: len(events.pages()) > SPAN and list(Path("lake/documents").rglob("*-*.parquet")))
        (os.killpg if stop == signal.SIGINT else os.kill)(job.pid, stop)
        _, messages = job.communicate(timeout=180)
    assert job.returncode == 130
    assert "run the same command to resume" in messages
    assert "Traceback" not in messages
    assert Lake("lake").structures().count_rows() == SPAN
    wait_until(lambda: not processes_here(), 60)


def test_a_killed_job_leaves_no_process_even_one_that_hangs(events):
    write(Path("corpus"), a=[Page.HANGS])
    with subprocess.Popen(UNTRACKED + EXTRACT) as job:
        wait_until(events.pages)
        assert len(processes_here()) > 4
        job.kill()
    with lock(Store("lake")):
        pass
    wait_until(lambda: not processes_here(), 50)  # Ray's own agents would stay for 60.


def test_failed_documents_end_the_job_with_status_3_and_an_mlflow_outage_does_not_stop_it(events):
    write(Path("corpus"), a=[Page.PLAIN])
    Path("corpus/torn.pdf").write_bytes(b"%PDF-1.4")
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        uri = f"http://me:hunter2@127.0.0.1:{nobody_listens.getsockname()[1]}"
        environment = os.environ | {"MLFLOW_TRACKING_URI": uri}
        command = [sys.executable, "-m", "molgraph", *EXTRACT]
        first, second = (subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(2))
    assert (first.returncode, second.returncode) == (3, 3)
    assert "1 ok" in first.stdout
    assert "1 document failed" in first.stdout
    assert "not recorded" in first.stderr
    assert "hunter2" not in first.stdout + first.stderr
    assert second.stdout.startswith("Nothing to do: 2 sources already in the lake.")
