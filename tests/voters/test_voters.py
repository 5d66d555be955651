import shutil
import textwrap

import numpy as np
import psutil
import pytest
from rdkit import Chem

from molgraph.voters import VoterError, load_voters
from tests.drawing import draw

PLUGIN = """
    import os, subprocess

    class Moody:
        def read(self, pixels):
            match pixels[0, 0]:
                case 1: raise ValueError("no")
                case 2: os.abort()
                case 3: subprocess.run(["sleep", "600"])
                case 4: return 4
            print("noise")
            return f"read by {os.getpid()}"

    class Unlicensed:
        def __init__(self):
            raise RuntimeError("no licence file")
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    (tmp_path / "moody.py").write_text(textwrap.dedent(PLUGIN))
    (record := tmp_path / "moody-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: moody\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[molgraph.voters]\nmoody = moody:Moody\nshy = moody:Unlicensed\n")
    monkeypatch.syspath_prepend(tmp_path)


def mood(number):
    return np.full((4, 4), number, np.uint8)


@pytest.mark.parametrize("fault", [1, 2, 3, 4], ids=["raises", "aborts", "hangs", "gives no text"])
def test_a_voter_that_fails_abstains_once(plugin, fault):
    [voter] = load_voters(["moody", "moody"], seconds=2 if fault == 3 else 60)
    assert voter.name == "moody"
    assert voter.read(mood(fault)) is None
    assert voter.read(mood(0)).startswith("read by")


def test_its_process_ends_with_the_voter(plugin):
    [voter] = load_voters(["moody"])
    pid = int(voter.read(mood(0)).split()[-1])
    del voter
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("name", "message"),
    [("imago", "no voter 'imago'. Installed are: moody, osra, shy"), ("shy", "no licence"), ("osra", "apt install")],
)
def test_a_voter_that_cannot_work_is_refused_at_once(plugin, monkeypatch, name, message):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(VoterError, match=message):
        load_voters([name])


@pytest.mark.skipif(not shutil.which("osra"), reason="OSRA is not installed")
def test_osra_gives_a_molecule_with_coordinates():
    [osra] = load_voters(["osra"], seconds=120)
    mol = Chem.MolFromMolBlock(osra.read(np.asarray(draw("Oc1ccc2ccccc2c1"))))
    assert Chem.MolToSmiles(mol) == "Oc1ccc2ccccc2c1"
    assert np.ptp(mol.GetConformer().GetPositions()[:, :2], axis=0).min() > 1
    assert osra.read(np.full((60, 60, 3), 255, np.uint8)) is None
