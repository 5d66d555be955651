import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from molgraph.networks import ModelError, load_networks, model_id, onnx_engine, weights
from molgraph.networks.export import export
from molgraph.networks.runner import Runner
from molgraph.networks.torch_engine import TorchEngine
from molgraph.reading import Reader
from tests.drawing import canonical, draw

SMILES = ["Clc1ccccc1O", "CC(=O)NCCS", "Clc1ccccc1N"]


@pytest.fixture(scope="module")
def inks():
    return [np.zeros((48, 48), np.uint8), *(255 - draw(smiles, bond=30) for smiles in SMILES)]


@pytest.fixture(scope="module")
def gpu_path():
    """What a GPU runs, but for its half precision."""
    return Runner(TorchEngine(weights.read(None), "cpu"), threads=1)


def assert_alike(graphs, others):
    for graph, other in zip(graphs, others, strict=True):
        np.testing.assert_array_equal(graph.pairs, other.pairs)
        for name in ("xy", "nodes", "edges"):
            np.testing.assert_allclose(getattr(graph, name), getattr(other, name), atol=2e-3)


def test_graphs_in_a_batch_do_not_touch(gpu_path, inks):
    assert_alike(gpu_path.recognise(inks), [gpu_path.recognise([ink])[0] for ink in inks])


def test_the_gpu_path_reads_molecules(gpu_path):
    structures = Reader(gpu_path).read_images([draw(smiles) for smiles in SMILES])
    assert [structure.smiles for structure in structures] == [canonical(smiles) for smiles in SMILES]


@pytest.mark.parametrize("graphs", ["shipped", "fresh"])
def test_the_onnx_graphs_are_the_torch_model(gpu_path, inks, graphs, tmp_path, monkeypatch):
    if graphs == "fresh":
        export(tmp_path)
        monkeypatch.setattr(onnx_engine, "GRAPHS", tmp_path)
    networks = load_networks(device="cpu")
    networks.engine.size_step = gpu_path.engine.size_step
    assert_alike(networks.recognise(inks), gpu_path.recognise(inks))
    for maps, other in zip(networks.locate(inks), gpu_path.locate(inks), strict=True):
        np.testing.assert_allclose([maps.inside, maps.log_unit], [other.inside, other.log_unit], atol=2e-3)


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
