"""The job on a Ray cluster of several nodes, with everything that can go wrong there."""

import asyncio
import json
import os
import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import ray

import molgraph
from molgraph import Lake, MolgraphError
from molgraph.lake import lock
from molgraph.lake.store import LAST_RUN
from molgraph.networks import model_id, weights
from molgraph.pipeline import retries
from molgraph.pipeline.crew import Crew
from tests.lake.fakes import assert_consistent, rows
from tests.pipeline.corpus import UNTRACKED, Page, glob_reader, wait_until, write
from tests.s3 import SECRET
from tests.sources.samples import tar_of

pytestmark = pytest.mark.usefixtures("cluster", "untracked", "events")

CORPUS, LAKE = Path("corpus"), Path("lake")
ROUNDS = int(os.environ.get("MOLGRAPH_TEST_KILLS", 1))


def smiles(lake=LAKE):
    return sorted(Lake(lake).sql("select smiles from structures")["smiles"].to_pylist())


def failed_pages():
    query = "select page, error from pages where status = 'failed'"
    return {row["page"]: row["error"] for row in Lake(LAKE).sql(query).to_pylist()}


@contextmanager
def in_background(events, lake=LAKE, inputs=CORPUS, **options):
    """A job that is slow until the block ends, and is stopped if the test fails."""
    stop = []
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(molgraph.extract, inputs, lake, on_progress=lambda _: stop and 1 / 0, **options)
        try:
            with events.braked():
                yield running
            running.exception(timeout=600)
        finally:
            stop.append(True)


@contextmanager
def gpu_node(cluster):
    node = cluster.add_node(num_cpus=0, num_gpus=1)
    try:
        yield node
    finally:
        if node in cluster.list_all_nodes():
            cluster.remove_node(node, allow_graceful=False)
        wait_until(lambda: not any(node["Alive"] and "GPU" in node["Resources"] for node in ray.nodes()))


@pytest.fixture
def two_attempts(monkeypatch):
    """Each costs a new process."""
    monkeypatch.setattr(retries, "ATTEMPTS", 2)


@pytest.fixture(scope="module")
def clean(cluster, untracked, tmp_path_factory):
    """A corpus that can be slow, and the rows of an uninterrupted run."""
    folder = tmp_path_factory.mktemp("clean")
    corpus = folder / "corpus"
    expected = write(corpus, US9000001=[Page.SLOW] * 70, EP1000001=[Page.SLOW, Page.EMPTY] * 8, a=[Page.SLOW] * 30)
    shutil.copy(corpus / "US9000001.tif", corpus / "copy.tif")
    (corpus / "torn.pdf").write_bytes(b"%PDF-1.4")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        molgraph.extract(corpus, LAKE)
        assert smiles() == expected
        return corpus, rows(LAKE)


def test_every_source_gets_its_row_and_every_page_is_read_once(events):
    expected = write(CORPUS, US9000001B2=[Page.PLAIN, Page.EMPTY] * 30, paper=[Page.PLAIN])
    shutil.copy(CORPUS / "paper.tif", CORPUS / "zz copy.tif")
    (CORPUS / "notes.doc").write_text("not a picture")
    (CORPUS / "torn.pdf").write_bytes(b"%PDF-1.4")
    lake = CORPUS / "lake"

    summary = molgraph.extract([CORPUS], lake)

    assert summary.documents == {"ok": 2, "duplicate": 1, "skipped": 1, "failed": 1}
    assert (summary.pages, summary.structures, summary.failures) == ({"ok": 61}, {"accepted": 31}, 1)
    assert smiles(lake) == expected
    assert_consistent(rows(lake))
    assert sorted(events.pages()) == list(range(10, 71))
    assert not any(entry["torch"] for entry in events("read"))
    assert {entry["pid"] for entry in events("locate")} == {entry["pid"] for entry in events("read")}
    again = molgraph.extract([CORPUS], lake)
    assert (again.planned, again.already_done, again.failures) == (0, 5, 1)


def test_an_archive_that_was_cut_short_is_completed_by_its_whole_copy(events):
    expected = write(CORPUS, **{name: [Page.PLAIN] * 3 for name in "abcd"})
    whole = tar_of({path.name: path.read_bytes() for path in sorted(CORPUS.iterdir())})
    Path("week.tar").write_bytes(whole[: len(whole) // 2])
    assert molgraph.extract("week.tar", LAKE).failures
    Path("week.tar").write_bytes(whole)
    assert not molgraph.extract("week.tar", LAKE).failures
    assert smiles() == expected
    assert [row["status"] for row in rows(LAKE)["documents"]] == ["ok"] * 4
    assert len(events.pages()) == 12


def test_small_files_share_calls_and_one_worker_even_inside_an_event_loop(events, monkeypatch):
    async def notebook_cell():
        return molgraph.extract(CORPUS, LAKE)

    calls, read = [], Crew.read
    monkeypatch.setattr(Crew, "read", lambda crew, leaves: calls.append(len(leaves)) or read(crew, leaves))
    expected = write(CORPUS, **{name: [Page.PLAIN] for name in "abcdefghijkl"})
    asyncio.run(notebook_cell())
    assert smiles() == expected
    assert sorted(calls) == [4, 8]
    assert len(events("worker")) == 1


def test_the_options_reach_nodes_without_the_drivers_files_and_are_recorded(events, caplog):
    """The challenger has the real networks, which see nothing on these pages."""
    expected = write(CORPUS, a=[Page.PLAIN, Page.EMPTY])
    model = shutil.copytree(weights.SHIPPED, Path("model").resolve())

    def take_away(_):
        shutil.rmtree(model, ignore_errors=True)

    summary = molgraph.extract(CORPUS, LAKE, model=model, shadow=model, on_progress=take_away)

    assert smiles() == expected
    assert model_id(events("worker")[0]["folder"]) == model_id()
    [[vote]] = Lake(LAKE).sql("select readings from evidence")["readings"].to_pylist()
    assert (vote["voter"], vote["flags"]) == (f"shadow {model_id()}", ["no_structure"])
    assert summary.shadow == {"different": 1}
    options = json.loads((LAKE / LAST_RUN).read_text())["options"]
    assert (options["model_folder"], options["shadow"]) == (str(model), model_id())
    assert options["ocr"].startswith("none: ")
    assert caplog.text.count("No OCR") == 1


def test_a_page_that_crashes_or_hangs_its_worker_costs_only_itself(events, two_attempts):
    expected = write(CORPUS, a=[Page.PLAIN, Page.CRASHES, Page.RAISES, Page.HANGS], b=[Page.PLAIN])
    (CORPUS / "unopenable.pdf").touch()
    assert molgraph.extract(CORPUS, LAKE, page_seconds=3).documents == {"partial": 1, "ok": 1, "failed": 1}
    assert smiles() == expected
    assert failed_pages() == {
        2: "reading it failed 2 times: the worker crashed",
        3: "ValueError: a bug",
        4: "reading it failed 2 times: it took more than the limit of 3 seconds",
    }
    assert events.pages().count(11) == 1 + retries.ATTEMPTS


def test_a_page_that_brings_down_a_shared_gpu_costs_only_itself(cluster, events, two_attempts):
    poison = [Page.PLAIN, Page.EXHAUSTS_THE_GPU, Page.CRASHES_THE_MODEL]
    expected = write(CORPUS, a=poison, **{name: [Page.SLOW] * 8 for name in "bc"})
    with gpu_node(cluster) as node, events.braked():
        molgraph.extract(CORPUS, LAKE)
    assert smiles() == expected
    assert failed_pages() == {
        2: "reading it failed 2 times: the model failed with RuntimeError: CUDA out of memory",
        3: "reading it failed 2 times: the model crashed",
    }
    assert events.nodes("model") == events.nodes("locate") == {node.node_id}
    assert node.node_id not in events.nodes("read")


def test_a_job_waits_for_gpu_nodes_and_outlives_them_and_its_actors(cluster, clean, events):
    corpus, expected = clean
    killed = set()

    def kill_one(event):
        """Of those that are doing that."""
        seen = len(events(event))
        alive = wait_until(lambda: {entry["pid"] for entry in events(event)[seen:]} - killed or running.done())
        time.sleep(random.random())
        if not running.done():
            killed.add(pid := random.choice(list(alive)))
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    with ExitStack() as later, glob_reader(LAKE), in_background(events, inputs=corpus, device="cuda") as running:
        wait_until(lambda: events("worker"))
        for _ in range(ROUNDS):
            with gpu_node(cluster):
                kill_one("locate")
                kill_one("read")
        later.enter_context(gpu_node(cluster))
    running.result()
    assert len(killed) >= 2
    assert rows(LAKE) == expected
    assert {entry["pid"] for entry in events("locate")} <= {entry["pid"] for entry in events("model")}


def test_a_job_uses_a_node_that_comes_and_survives_its_loss(cluster, clean, events):
    corpus, expected = clean

    def at_work():
        [node] = cluster.worker_nodes
        wait_until(lambda: running.done() or node.node_id in events.nodes("locate"))
        return node

    with glob_reader(LAKE), in_background(events, inputs=corpus) as running:
        for _ in range(ROUNDS):
            node = at_work()
            time.sleep(random.random())
            cluster.remove_node(node, allow_graceful=False)
            cluster.add_node(num_cpus=2)
        at_work()  # A lost node's workers live on for a moment, and without the brake could end the job in it.
    running.result()
    assert rows(LAKE) == expected
    assert len(events.nodes("read")) > 1


def test_killing_the_driver_loses_and_doubles_nothing_and_finished_pages_stay_finished(cluster, clean, events):
    corpus, expected = clean
    command = [*UNTRACKED, "extract", corpus, "--lake", LAKE, "--address", cluster.address]
    with glob_reader(LAKE):
        for _ in range(ROUNDS):
            before = set(LAKE.glob("_molgraph/checkpoints/*"))
            with events.braked(), subprocess.Popen(command) as driver:
                wait_until(lambda: set(LAKE.glob("_molgraph/checkpoints/*")) - before or driver.poll())  # noqa: B023
                time.sleep(random.random())
                driver.kill()
        summary = molgraph.extract(corpus, LAKE)
    assert rows(LAKE) == expected
    assert summary.pages.total() < len(expected["pages"])


def test_killing_the_s3_server_stops_the_job_and_a_rerun_completes_it(s3, clean, events, monkeypatch, caplog):
    corpus, local = clean
    inputs, lake = s3.new_folder(), s3.new_folder()
    s3.fs.put([str(path) for path in corpus.iterdir()], f"{inputs}/")
    monkeypatch.setattr(lock, "LEASE_SECONDS", 2)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with in_background(events, lake, inputs) as running:
        wait_until(lambda: events("read"))
        time.sleep(random.random())
        s3.kill()
    s3.start()
    with pytest.raises(MolgraphError, match=r"Cannot .*s3://") as stop:
        running.result()
    assert_consistent(rows(lake))

    molgraph.extract(inputs, lake)

    found = rows(lake)
    assert all(found[table] == local[table] for table in ("pages", "structures", "evidence"))
    assert sorted(row["status"] for row in found["documents"]) == sorted(row["status"] for row in local["documents"])
    stored = b"".join(s3.fs.cat(s3.fs.find(f"{lake}/_molgraph")).values())
    assert SECRET not in f"{stop.value}{caplog.text}{found}{stored}"


def test_a_full_disk_stops_the_job_with_a_message_and_a_rerun_completes_it(clean, events):
    corpus, expected = clean
    disk = Path("disk")
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]).returncode:
        pytest.skip("this user may not mount a small disk")
    try:
        with in_background(events, disk / "lake", corpus) as running:
            wait_until(lambda: events("read"))
            with suppress(OSError):
                (disk / "ballast").write_bytes(bytes(2**20))
        with pytest.raises(MolgraphError, match=r"Cannot use the lake .*No space left on device"):
            running.result()
        assert_consistent(rows(disk / "lake"))
        (disk / "ballast").unlink()
        molgraph.extract(corpus, disk / "lake")
        assert rows(disk / "lake") == expected
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_node_with_other_weights_stops_the_job(monkeypatch):
    write(CORPUS, a=[Page.PLAIN])
    monkeypatch.setattr("molgraph.pipeline.settings.model_id", lambda _: "newer")
    with pytest.raises(MolgraphError, match=r"Cannot start a worker: .*other weights"):
        molgraph.extract(CORPUS, LAKE)
    assert not rows(LAKE)["documents"]
