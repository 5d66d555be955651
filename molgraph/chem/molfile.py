"""Molblocks, with what RDKit does not itself write or read back."""

import re

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Geometry import Point3D

from molgraph.chem import layout, markush

DATIVE = Chem.MolFromSmarts("*->*")
_MOST_IN_V2000 = 999
_ALIAS = "molFileAlias"
_SMARTS_VALUE = re.compile(r"V +\d+ \*\n")  # which RDKit adds to an atom whose symbol is *


def write_molblock(mol: Chem.Mol) -> str:
    """V2000, with R labels as aliases. V3000 where that cannot hold it: an R label is then a superatom's."""
    mol = Chem.RWMol(mol)
    layout.normalise(mol)
    is_large = max(mol.GetNumAtoms(), mol.GetNumBonds()) > _MOST_IN_V2000
    is_v3000 = is_large or bool(mol.GetStereoGroups() or markush.positions(mol)) or mol.HasSubstructMatch(DATIVE)
    for index, label in [(atom.GetIdx(), markush.label_of(atom)) for atom in markush.dummies(mol)]:
        mol.ReplaceAtom(index, Chem.Atom(0) if label else Chem.AtomFromSmarts("*"))
        if label and is_v3000:
            markush.add_group(mol, "SUP", label, [index])
        elif label:
            mol.GetAtomWithIdx(index).SetProp(_ALIAS, label)
    for repeat in markush.repeats(mol):
        _add_brackets(mol, repeat)
    with rdBase.BlockLogs():
        return _SMARTS_VALUE.sub("", Chem.MolToMolBlock(mol, forceV3000=is_v3000))


def read_molblock(molblock: str, keep_hydrogens: bool = False) -> Chem.Mol | None:
    """What `write_molblock` was given."""
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(molblock, removeHs=not keep_hydrogens)
    if mol is not None and markush.dummies(mol):
        for index, label in atom_labels(mol).items():
            if not mol.GetAtomWithIdx(index).GetAtomicNum():
                mol.GetAtomWithIdx(index).SetProp(markush.LABEL, label)
    return mol


def atom_labels(mol: Chem.Mol) -> dict[int, str]:
    """The text that a molfile gives single atoms: aliases, and the labels of superatoms."""
    groups = [group for group in Chem.GetMolSubstanceGroups(mol) if group.GetProp("TYPE") == "SUP"]
    labels = {g.GetAtoms()[0]: g.GetProp("LABEL") for g in groups if len(g.GetAtoms()) == 1 and g.HasProp("LABEL")}
    return labels | {atom.GetIdx(): atom.GetProp(_ALIAS) for atom in mol.GetAtoms() if atom.HasProp(_ALIAS)}


def _add_brackets(mol: Chem.Mol, repeat: Chem.SubstanceGroup) -> None:
    """One across each bond of a chain, or else an upright pair around the unit."""
    at, atoms = layout.points(mol), list(repeat.GetAtoms())
    ends = [at[[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]] for bond in markush.crossing_bonds(mol, atoms)]
    strokes = [(pair.mean(), 0.4j * (pair[1] - pair[0])) for pair in ends]
    if len(strokes) < 2:
        xs, ys = at[atoms].real, at[atoms].imag
        middle, half = 1j * (ys.min() + ys.max()) / 2, 1j * (np.ptp(ys) / 2 + 0.5)
        strokes = [(xs.min() - 0.6 + middle, half), (xs.max() + 0.6 + middle, -half)]
    repeat.ClearBrackets()
    for centre, half in strokes:
        repeat.AddBracket([Point3D(point.real, -point.imag, 0) for point in (centre - half, centre + half, 0j)])
