import numpy as np
from rdkit import Chem

from molgraph import depiction
from molgraph.chem import layout


def test_two_bonded_atoms_in_one_place_are_drawn():
    mol = Chem.MolFromSmiles("CC=CC")
    layout.place(mol, np.array([0, 0, 1 + 1j, 2]))
    assert depiction.svg(Chem.MolToMolBlock(mol)).count("<path") >= 4
