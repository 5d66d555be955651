"""Writes a molecule out: SMILES, molblock and identifiers, all of one and the same molecule."""

from typing import NamedTuple

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, rdMolDescriptors, rdqueries
from rdkit.Chem.MolStandardize import rdMolStandardize

from molgraph.chem import layout


class Written(NamedTuple):
    smiles: str
    molblock: str
    mol: Chem.Mol
    """What the molblock holds."""


class Identifiers(NamedTuple):
    inchi: str | None = None
    inchi_key: str | None = None
    parent_inchi_key: str | None = None
    formula: str | None = None
    mol_weight: float | None = None


def smiles_of(mol: Chem.Mol, stereo: bool = True) -> str:
    """Canonical SMILES, extended with the labels of any R groups."""
    options = Chem.SmilesWriteParams()
    with rdBase.BlockLogs():
        mol = Chem.RemoveHs(mol)
    if not stereo:
        Chem.RemoveStereochemistry(mol)
    return Chem.MolToCXSmiles(mol, options, Chem.CXSmilesFields.CX_ATOM_LABELS)


def write(mol: Chem.Mol) -> Written | None:
    """The SMILES comes from reading the molblock back, so the two cannot differ. None if that fails."""
    mol = Chem.Mol(mol)
    at = layout.points(mol)
    lengths = [abs(at[bond.GetBeginAtomIdx()] - at[bond.GetEndAtomIdx()]) for bond in mol.GetBonds()]
    layout.place(mol, (at - at.mean()) * layout.BOND_LENGTH / (np.median(lengths or [0]) or 1))
    _copy_property(mol, "atomLabel", "molFileAlias")
    with rdBase.BlockLogs():
        molblock = Chem.MolToMolBlock(mol)
        stored = Chem.MolFromMolBlock(molblock)
    if stored is None:
        return None
    _copy_property(stored, "molFileAlias", "atomLabel")
    return Written(smiles_of(stored), molblock, stored)


def identify(mol: Chem.Mol) -> Identifiers:
    """The identifiers of a fixed molecule."""
    with rdBase.BlockLogs():
        inchi = Chem.MolToInchi(mol) or None
        key = parent_key = inchi and Chem.InchiToInchiKey(inchi)
        if inchi and any(sign in inchi for sign in (".", "/q", "/p")):
            parent_key = Chem.MolToInchiKey(parent_of(mol)) or None
    return Identifiers(inchi, key, parent_key, rdMolDescriptors.CalcMolFormula(mol), round(Descriptors.MolWt(mol), 3))


def parent_of(mol: Chem.Mol) -> Chem.Mol:
    """The largest fragment, neutralised."""
    with rdBase.BlockLogs():
        largest = rdMolStandardize.LargestFragmentChooser(preferOrganic=True).choose(mol)
        return rdMolStandardize.Uncharger().uncharge(largest)


def _copy_property(mol: Chem.Mol, source: str, target: str) -> None:
    for atom in mol.GetAtomsMatchingQuery(rdqueries.HasPropQueryAtom(source)):
        atom.SetProp(target, atom.GetProp(source))
