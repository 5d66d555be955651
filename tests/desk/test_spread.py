"""Reading on several cores."""

import os

import pytest

import molgraph
from molgraph import MolgraphError
from molgraph.reading import Recipe, spread
from tests.drawing import draw

ALCOHOLS = ["CCCO", "CCCCO", "CCCCCO", "CCCCCCO"]


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(spread, "count_workers", lambda: 2)
    monkeypatch.setattr(spread, "FEW", 2)
    monkeypatch.setattr(spread, "BATCHES", {"cpu": 2, "cuda": 2})


def tell_process(_, batch):
    if "poison" in batch:
        raise ValueError("a bug")
    return [(item, os.getpid()) for item in batch]


def test_results_keep_their_order_and_a_poison_item_costs_only_itself():
    items = [0, 1, 2, "poison", *range(4, 40)]
    results = list(spread.spread(tell_process, items, Recipe(), lambda item, cause: (item, cause)))
    assert [item for item, _ in results] == items
    assert results.pop(3) == ("poison", "a bug")
    processes = {process for _, process in results}
    assert len(processes) == 2
    assert os.getpid() not in processes


def test_few_items_start_no_process():
    assert list(spread.spread(tell_process, [0, 1], Recipe(), None)) == [(0, os.getpid()), (1, os.getpid())]


def test_workers_borrow_the_networks_of_the_process_that_has_the_gpu(monkeypatch):
    steps, answer = [], spread.answer
    monkeypatch.setattr(spread, "best_device", lambda: "cuda")
    monkeypatch.setattr(spread, "answer", lambda *request: steps.append(request[1]) or answer(*request))
    results = molgraph.read_many([*map(draw, ALCOHOLS), b"torn"])
    assert [next(results).smiles for _ in ALCOHOLS] == ALCOHOLS
    assert set(steps) == {"locate", "recognise"}
    with pytest.raises(MolgraphError, match="not a picture"):
        next(results)
