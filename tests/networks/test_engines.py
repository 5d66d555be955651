import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from molgraph.networks import ModelError, canvas, cells, load_networks, model_id, peaks, sessions, weights
from molgraph.networks.export import export
from molgraph.networks.padding import padded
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


def decided(graph, places):
    """Its keypoints and edges, by which of the places each is at. Bytes and floats differ in all that is finer."""
    distances = np.linalg.norm(graph.xy[:, None] - places, axis=2)
    at = [row.argmin() if row.min() < 1 else None for row in distances]
    edges = {(at[a], at[b], kind) for (a, b), kind in zip(graph.pairs, graph.edges.argmax(1), strict=True) if kind}
    return set(zip(at, graph.nodes.argmax(1), graph.scripts, strict=True)), edges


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
        monkeypatch.setattr(sessions, "GRAPHS", tmp_path)
    networks = load_networks(device="cpu")
    for graph, other in zip(networks.recognise(inks[:4]), gpu_path.recognise(inks[:4]), strict=True):
        assert decided(graph, graph.xy) == decided(other, graph.xy)
    for maps, other in zip(networks.locate(inks), gpu_path.locate(inks), strict=True):
        assert abs(maps.inside - other.inside).mean() < 0.02
        assert abs(maps.log_unit - other.log_unit)[other.inside > 0.5].max(initial=0) < 0.1


def test_paper_around_a_drawing_costs_no_rows_and_changes_nothing(inks):
    networks, ink = load_networks(device="cpu"), padded(inks[1], 16, 32)
    spacious = np.pad(ink, ((0, 320), (0, 480)))
    assert len(cells.tables(spacious)["4 to 4"]) == len(cells.tables(ink)["4 to 4"]) < ink.size / 16 / 3
    assert_alike(networks.recognise([spacious]), networks.recognise([ink]))


def test_the_backbone_puts_right_what_the_scout_is_unsure_of(inks, monkeypatch):
    networks, shown = load_networks(device="cpu"), []
    look, [wanted] = networks.look, networks.recognise(inks[2:3])

    def smudging(ink, quick=False):
        features, heatmap = look(ink, quick)
        if quick:
            x, y = (wanted.xy[wanted.xy[:, 0].argmax()] // 4).astype(int)
            features.levels[y - 1 : y + 2, x - 1 : x + 2] //= 3
        else:
            shown.append(ink)
        return features, heatmap

    monkeypatch.setattr(networks, "look", smudging)
    [graph] = networks.recognise(inks[2:3], quick=True)
    assert decided(graph, graph.xy)[1] == decided(wanted, graph.xy)[1]
    assert graph.nodes.max(1).min() > 0.99
    assert 0 < shown[0].sum() < inks[2].sum() / 2


def test_a_flat_peak_is_one_keypoint():
    heatmap, ink = np.zeros((32, 32), np.float32), np.full((64, 64), 255, np.uint8)
    heatmap[15, 15:17] = 0.9
    assert supergraph.find_keypoints(heatmap, ink)[0].tolist() == [[32, 31]]
    tensors = map(torch.as_tensor, (heatmap, ink.astype(np.float32), np.zeros((4, 4), int), [[0, 0, 64, 64]]))
    assert peaks.find_keypoints(*tensors).xy.tolist() == [[32, 31]]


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


def test_weights_from_elsewhere_are_another_model_and_need_no_ranges(folder, inks):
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
