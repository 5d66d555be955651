import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import molgraph
from molgraph.networks import ModelError, load_networks, model_id
from molgraph.networks.blocks import fold_batch_norm
from molgraph.networks.locator import Locator
from tests.drawing import draw

WEIGHTS = Path(molgraph.__file__).parent / "weights"


def ink(smiles):
    return 255 - draw(smiles, bond=30)


def test_folding_batch_norm_changes_nothing():
    locator = Locator().eval()
    locator.load_state_dict(load_file(WEIGHTS / "locator.safetensors"))
    page = torch.rand(1, 1, 64, 96, generator=torch.Generator().manual_seed(0))
    before = locator(page)
    fold_batch_norm(locator)
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in locator.modules())
    torch.testing.assert_close(locator(page), before, atol=1e-3, rtol=1e-3)


def test_graphs_in_a_batch_do_not_touch():
    networks = load_networks()
    networks.batch_pixels = 1 << 24  # As on a GPU.
    inks = [ink("Clc1ccccc1O"), np.zeros((48, 48), np.uint8), ink("CC(=O)NCCS"), ink("Clc1ccccc1O")[::-1].copy()]
    for together, one in zip(networks.recognise(inks), inks, strict=True):
        [alone] = networks.recognise([one])
        np.testing.assert_array_equal(together.pairs, alone.pairs)
        np.testing.assert_allclose(together.nodes, alone.nodes, atol=1e-3)
        np.testing.assert_allclose(together.edges, alone.edges, atol=1e-3)


def test_a_model_is_known_by_its_weights(tmp_path):
    copy = shutil.copytree(WEIGHTS, tmp_path / "model")
    assert model_id(copy) == model_id()
    (copy / "reader.safetensors").write_bytes(b"not weights")
    assert model_id(copy) != model_id()
    with pytest.raises(ModelError, match=r"reader\.safetensors does not hold weights"):
        load_networks(copy)
    with pytest.raises(ModelError, match=r"has no locator\.safetensors"):
        load_networks(tmp_path)
