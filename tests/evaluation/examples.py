"""Pictures and molfiles with known answers."""

import cv2
from rdkit import Chem

from molgraph.evaluation.marking import mark
from molgraph.evaluation.references import Target
from molgraph.evaluation.sets import Example
from molgraph.structure import Structure
from tests.drawing import draw


def png(smiles):
    return cv2.imencode(".png", draw(smiles))[1].tobytes()


def molfile(smiles, aliases=None, superatom=None):
    """`aliases` are by atom, and a `superatom` is a name with its atoms."""
    mol = Chem.MolFromSmiles(smiles)
    for atom, text in (aliases or {}).items():
        mol.GetAtomWithIdx(atom).SetProp("molFileAlias", text)
    if superatom:
        group = Chem.CreateMolSubstanceGroup(mol, "SUP")
        group.SetProp("LABEL", superatom[0])
        group.SetAtoms(superatom[1])
    return Chem.MolToMolBlock(mol)


def crop(name, reference, smiles, confidence=0.99, flags=(), molblock=None, **fields):
    """The result for a crop that was read so. Its name stands for its picture."""
    example = Example("set", name, name, name.encode(), [Target(reference, molblock)])
    [result] = mark(example, [Structure(smiles, confidence, flags, **fields)])
    return result
