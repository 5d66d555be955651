from pathlib import Path
from unittest import mock

import pytest
import ray
from ray.cluster_utils import Cluster

from molgraph.pipeline.cluster import loopback_only
from tests.pipeline.corpus import Events


@pytest.fixture(scope="session")
def events_file(tmp_path_factory):
    return tmp_path_factory.mktemp("events") / "events.jsonl"


@pytest.fixture(scope="module")
def faulty(events_file):
    """Ray nodes that start from now on have the actors of `faults`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_preload_python_modules", "tests.pipeline.faults")
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=":")
        patch.setenv("MOLGRAPH_TEST_EVENTS", str(events_file))
        yield


@pytest.fixture
def events(faulty, events_file):
    return Events(events_file)


@pytest.fixture(scope="module")
def cluster(faulty, s3):
    """A head with no cores, which this process has joined, and one node with two. They can all reach S3."""
    quick_to_miss_a_node = {"health_check_period_ms": 300, "health_check_initial_delay_ms": 0}
    with loopback_only():
        nodes = Cluster()
        try:
            nodes.add_node(num_cpus=0, _system_config=quick_to_miss_a_node)
            nodes.add_node(num_cpus=2)
            ray.init(nodes.address, log_to_driver=False)
            yield nodes
        finally:
            ray.shutdown()
            nodes.shutdown()


@pytest.fixture(scope="module")
def untracked():
    """Spares the seconds that MLflow takes to start. It has tests of its own."""
    with mock.patch("molgraph.pipeline.extraction.TrackedRun"):
        yield


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("MLFLOW_TRACKING_URI", "RAY_ADDRESS"):
        monkeypatch.delenv(name, raising=False)
