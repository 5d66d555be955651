from functools import partial

import pytest
import torch

from molgraph.training.settings import Settings


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def few_molecules(tmp_path_factory):
    path = tmp_path_factory.mktemp("molecules") / "few.smi"
    path.write_text("CC(=O)Oc1ccccc1C(=O)O\nNCCc1ccc(O)cc1\nClc1ccncc1\n")
    return path


@pytest.fixture
def settings(tmp_path, few_molecules):
    """Makes the settings of a very short run."""
    return partial(Settings, out=tmp_path / "model", task="gnn", steps=4, batch=2, synthetic=2, molecules=few_molecules)
