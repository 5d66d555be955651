import pytest

from molgraph.pipeline.sizing import Room


def node(cpus, gpus=0, gigabytes=256):
    return {"CPU": cpus, "GPU": gpus, "memory": gigabytes * 2**30}


def test_memory_limits_the_workers():
    assert Room.of([node(16, 1, gigabytes=6), node(4, gigabytes=0.5), node(0)]) == (7, 1)


@pytest.mark.parametrize(("cpus", "gpus", "share"), [(16, 1, 1 / 4), (96, 1, 1 / 4), (32, 4, 1 / 2), (4, 1, 1)])
def test_a_gpu_is_shared_only_as_far_as_there_are_workers_to_feed_it(cpus, gpus, share):
    assert Room.of([node(cpus, gpus)]).gpu_share == share
