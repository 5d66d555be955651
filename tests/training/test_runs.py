import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from molgraph.chem.labels import Abbreviations
from molgraph.networks import load_networks, load_speller, model_id
from molgraph.networks.weights import SHIPPED
from molgraph.reading import Reader
from molgraph.synthetic import LEVELS, Generator
from molgraph.training import loop
from molgraph.training.ablation import molecules, true_graph
from molgraph.training.checkpoints import read
from molgraph.training.frozen import FrozenReader
from molgraph.training.run import Run
from molgraph.training.settings import TrainingError
from molgraph.training.supply import generator_for
from tests.drawing import canonical, draw


def train(settings):
    curve = []
    Run(settings).train(lambda metrics, step: curve.append(metrics))
    return curve


def changed(folder, name="reader.safetensors"):
    """The networks in a file that differ from the shipped ones."""
    new, old = load_file(folder / name), load_file(SHIPPED / name)
    assert new.keys() == old.keys()
    return {key.partition(".")[0] for key in new if not torch.equal(new[key], old[key])}


def test_a_fresh_gnn_overfits_a_few_tiles_until_it_reads_their_molecules(settings):
    run = settings(from_scratch=True, steps=50, rate=3e-3, without=LEVELS)
    curve = train(run)
    assert curve[-1]["loss"] < curve[0]["loss"] / 50
    assert changed(run.out) == {"classifier"}
    reader, abbreviations = FrozenReader(run.out), Abbreviations.load()
    for tile in map(generator_for(run).tile, range(2)):
        wanted = molecules(true_graph(tile), tile, abbreviations)
        assert wanted and molecules(reader.judge(*reader.see(tile.ink)), tile, abbreviations) == wanted


def test_the_whole_reader_learns_and_its_folder_is_a_model(settings, tmp_path):
    start = shutil.copytree(SHIPPED, tmp_path / "start")
    (start / "notes.txt").write_text("ours")
    run = settings(task="reader", start=start, steps=2, batch=1, synthetic=1, rate=1e-5, without=LEVELS)
    first, second = train(run)
    assert first["heat"] < 0.1 and first["nodes"] < 0.1 and first["scout_heat"] < 0.1  # As the weights learnt.
    assert second["loss"] < first["loss"]
    assert changed(run.out) == {"backbone", "classifier"}
    assert not changed(run.out, "locator.safetensors")
    assert (run.out / "notes.txt").read_text() == "ours"
    assert (run.out / "reader-heads.safetensors").exists() and changed(run.out, "scout.safetensors")
    assert Reader(load_networks(run.out)).read_images([draw("Clc1ccccc1O")])[0].smiles == canonical("Clc1ccccc1O")


@pytest.mark.parametrize("task", ["gnn", "locator"])
def test_a_stopped_run_resumes_to_the_same_bytes(settings, task, tmp_path, monkeypatch):
    whole = settings(task=task, from_scratch=True, steps=3, batch=1, synthetic=1, rate=1e-3)
    curve, stopped = train(whole), replace(whole, out=tmp_path / "stopped")
    assert curve[-1]["loss"] < curve[0]["loss"]
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        Run(stopped).train(lambda metrics, step: 1 / 0)
    assert [metrics["loss"] for metrics in train(stopped)] == [metrics["loss"] for metrics in curve[1:]]
    assert model_id(stopped.out) == model_id(whole.out)


def test_weights_describe_themselves_and_can_be_blended_afterwards(settings, tmp_path):
    run = settings(features=tmp_path / "features")
    train(run)
    description = read(run.out / "reader.safetensors")[1]
    assert description["unit"] == 28 and description["classes"]["edges"][:2] == ["NONE", "SINGLE"]
    assert description["settings"]["start"] == model_id() and description["settings"]["steps"] == 4
    assert changed(run.out) == {"classifier"}
    train(replace(run, out=tmp_path / "from kept features"))
    assert model_id(tmp_path / "from kept features") == model_id(run.out)
    assert train(replace(run, blend=1.0)) == []
    assert not changed(run.out)


def test_layers_that_are_off_pass_no_messages(settings):
    run = Run(settings(layers=0))
    run.train(lambda *_: None)
    batch, gnn = run.task.batches(0), run.task.classifier
    inputs, pairs = (batch["at_nodes"].float(), batch["along_edges"].float()), batch["pairs"].t()
    assert all(map(torch.equal, gnn.logits(*inputs, pairs), gnn.logits(*inputs, pairs.roll(1, 1)), strict=True))


def test_nothing_is_overwritten(settings, few_molecules, tmp_path):
    with pytest.raises(TrainingError, match="not empty"):
        Run(settings(out=few_molecules.parent))
    train(settings(steps=1))
    (tmp_path / "other.smi").write_text("CCCO")
    with pytest.raises(TrainingError, match="differs in steps, data"):
        Run(settings(steps=2, molecules=tmp_path / "other.smi"))


def test_bad_inputs(settings, tmp_path):
    start = shutil.copytree(SHIPPED, tmp_path / "start")
    save_file(
        load_file(SHIPPED / "locator.safetensors"),
        start / "locator.safetensors",
        {"molgraph": json.dumps({"unit": 32})},
    )
    with pytest.raises(TrainingError, match="differs from this release in its unit"):
        Run(settings(task="locator", start=start))
    with pytest.raises(TrainingError, match=r"no tiles-\*\.npz"):
        Run(settings(tiles=(start,)))
    with pytest.raises(TrainingError, match="lower --rate"):
        train(settings(rate=1e30))
    assert not settings().out.exists()


def test_the_scout_alone_comes_nearer_to_the_backbone(settings):
    run = Run(settings(task="scout", from_scratch=True, steps=4, batch=1, synthetic=1, rate=1e-3))
    batch = run.task.batches(0)
    before = run.task(batch)["features"]
    run.train(lambda *_: None)
    assert run.task(batch)["features"] < before
    assert changed(run.settings.out, "scout.safetensors") and not changed(run.settings.out)


def test_a_run_trains_the_speller_and_readers_use_it(settings):
    run = settings(task="speller", from_scratch=True, steps=12, batch=4, synthetic=None, rate=3e-3)
    curve = train(run)
    assert curve[-1]["loss"] < curve[0]["loss"] / 2
    assert changed(run.out, "speller.safetensors") and not changed(run.out)
    ink = Generator().line(0).ink
    assert load_speller(run.out)(ink).text != load_speller()(ink).text
    (run.out / "speller.safetensors").unlink()
    assert load_speller(run.out)(ink) == load_speller()(ink)


@pytest.mark.parametrize("done", [0, 151])
def test_an_echo_comes_back_after_other_batches_and_is_drawn_once(settings, done):
    drawn = []

    def batches(number):
        drawn.append(number)
        return {"number": torch.tensor(number)}

    steps = loop._echoed(SimpleNamespace(batches=batches), settings(steps=300, echo=3), done)
    numbers = [int(batch["number"]) for batch in steps]
    assert len(numbers) == 300 - done and sorted(drawn) == sorted(set(numbers)) and max(drawn) == 99
    assert numbers.count(70) == 3 and min(np.diff(np.flatnonzero(np.equal(numbers, 70)))) > 10


def test_a_stored_tile_keeps_its_answer_when_it_is_varied(settings):
    tile, reader = generator_for(settings(without=LEVELS)).tile(0), FrozenReader(None)
    varied = tile.warped(cv2.getRotationMatrix2D((170, 140), 4, 0.9))
    found = reader.see(varied.ink).xy
    distances = np.linalg.norm(varied.xy[varied.nodes > 0, None] - found, axis=2).min(1)
    assert len(varied.edges) == len(tile.edges) and np.median(distances) < 0.8 and distances.max() < 3
