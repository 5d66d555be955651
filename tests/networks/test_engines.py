import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from molgraph.networks import ModelError, canvas, cpu, load_networks, model_id, weights
from molgraph.networks.export import export
from molgraph.networks.torch_engine import TorchNetworks
from molgraph.reading import Reader
from molgraph.recognise import supergraph
from tests.drawing import canonical, draw

SMILES = ["Clc1ccccc1O", "CC(=O)NCCS", "Clc1ccccc1N"]


@pytest.fixture(scope="module")
def inks():
    """Beside the drawings, a blank, one that is cut off on all sides, and solid ink that must not leak into them."""
    drawings = [255 - draw(smiles, bond=30) for smiles in SMILES]
    return [np.zeros((1, 1), np.uint8), *drawings, drawings[0][25:89, 30:109], np.full((64, 48), 255, np.uint8)]


@pytest.fixture(scope="module")
def gpu_path():
    """What a GPU runs, but for its half precision."""
    return TorchNetworks(weights.read(None), "cpu")


def assert_alike(graphs, others):
    for graph, other in zip(graphs, others, strict=True):
        np.testing.assert_array_equal(graph.pairs, other.pairs)
        for name in ("xy", "heat", "nodes", "scripts", "edges"):
            np.testing.assert_allclose(getattr(graph, name), getattr(other, name), atol=2e-3)


def test_no_answer_depends_on_its_neighbours_or_its_canvas(gpu_path, inks, monkeypatch):
    together = gpu_path.recognise(inks)
    monkeypatch.setattr(canvas, "CANVAS_PIXELS", 200 * 200)
    monkeypatch.setattr("molgraph.networks.peaks._BLOCK", 50)
    assert len(list(canvas.pack(inks, 16, 0))) > 1
    assert_alike(gpu_path.recognise(inks), together)
    assert [len(graph.pairs) for graph in gpu_path.recognise(inks[:1])] == [0]
    assert gpu_path.recognise([]) == gpu_path.locate([]) == []


def test_the_gpu_path_has_the_limit_on_keypoints(gpu_path, inks, monkeypatch):
    monkeypatch.setattr(supergraph, "MAX_KEYPOINTS", 5)
    with pytest.raises(supergraph.TooManyKeypoints):
        gpu_path.recognise(inks[1:2])


def test_the_gpu_path_reads_molecules(gpu_path):
    structures = Reader(gpu_path).read_images([draw(smiles) for smiles in SMILES])
    assert [structure.smiles for structure in structures] == [canonical(smiles) for smiles in SMILES]


@pytest.mark.parametrize("graphs", ["shipped", "fresh"])
def test_a_cpu_and_a_gpu_give_the_same_answers(gpu_path, inks, graphs, tmp_path, monkeypatch):
    if graphs == "fresh":
        export(tmp_path)
        monkeypatch.setattr(cpu, "GRAPHS", tmp_path)
    networks = load_networks(device="cpu")
    assert_alike(networks.recognise(inks), gpu_path.recognise(inks))
    for maps, other in zip(networks.locate(inks), gpu_path.locate(inks), strict=True):
        np.testing.assert_allclose([maps.inside, maps.log_unit], [other.inside, other.log_unit], atol=2e-3)


@pytest.mark.parametrize("turns", [0, 1])
def test_a_large_region_is_read_in_bands_that_leave_no_seam(inks, turns, monkeypatch):
    networks, ink = load_networks(device="cpu"), np.rot90(np.tile(inks[1], 6), turns)
    whole = networks.recognise([ink], quick=True), networks.locate([ink])[0].inside
    monkeypatch.setattr("molgraph.networks.convolutions._BAND_PIXELS", 1)
    assert_alike(networks.recognise([ink], quick=True), whole[0])
    np.testing.assert_allclose(networks.locate([ink])[0].inside, whole[1], atol=0.02)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(weights.SHIPPED, tmp_path / "model")


def test_another_folder_gives_another_model(folder, inks):
    assert model_id(folder) == model_id()
    tensors = load_file(folder / "reader.safetensors")
    save_file(tensors | {"backbone.heat.2.bias": np.full(4, -99, np.float32)}, folder / "reader.safetensors")
    assert model_id(folder) != model_id()
    assert len(load_networks(folder).recognise(inks)[1].xy) == 0


def test_bad_folders(folder):
    shutil.copy(folder / "locator.safetensors", folder / "reader.safetensors")
    with pytest.raises(ModelError, match="not for this release"):
        load_networks(folder)
    (folder / "reader.safetensors").write_bytes(b"not weights")
    with pytest.raises(ModelError, match=r"reader\.safetensors does not hold weights"):
        load_networks(folder)
    with pytest.raises(ModelError, match=r"has no locator\.safetensors"):
        load_networks(folder.parent)
