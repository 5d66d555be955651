"""What a GPU needs of a step, as far as a CPU can show it."""

import pytest
import torch

from molgraph.training import graphs
from molgraph.training.run import Run


@pytest.mark.parametrize("task", ["reader", "locator"])
def test_a_step_is_one_graph_whatever_the_batch(settings, task):
    """One that read a value back could not be traced whole, and one of another shape would be traced again."""
    learner, traced = Run(settings(task=task, device="cuda", batch=1)).task, []

    def backend(graph, inputs):
        traced.append(graph)
        return graph

    step = torch.compile(learner, backend=backend, fullgraph=True, dynamic=False)
    first, second = (sum(step(learner.batches(number)).values()) for number in range(2))
    assert len(traced) == 1 and first.isfinite() and first != second


def test_padding_and_neighbours_change_no_loss(settings):
    task, padded = (Run(settings(task="reader", device=device)).task.eval() for device in ("cpu", "cuda"))
    with torch.no_grad():
        losses = task(task.batches(0))
        torch.testing.assert_close(task(padded.batches(0)), losses)
    assert losses["nodes"] < 1  # Sampling the wrong tile would give several times that.


def test_a_graph_that_overflows_is_left_out(settings, monkeypatch):
    batches = Run(settings(task="reader")).task.batches
    first, second = (graphs.Graph.of(batches.supply.tile(pick)) for pick in batches.supply.picks(0))
    monkeypatch.setattr(graphs, "NODES_A_TILE", len(first.nodes["xy"]) / 4)
    batch = graphs.join([first, second], padded=True)
    for name, rows in (("nodes", first.nodes), ("edges", first.edges)):
        assert batch[name][batch[name] >= 0].tolist() == rows[name].tolist()
    assert batch["pairs"][batch["edges"] < 0].min() >= len(first.nodes["xy"])
