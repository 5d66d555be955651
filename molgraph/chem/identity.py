"""Writes a molecule out: SMILES, molblock and identifiers, all of one and the same molecule."""

import re
from collections.abc import Collection
from typing import NamedTuple

from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, rdMolDescriptors
from rdkit.Chem.MolStandardize import rdMolStandardize

from molgraph.chem import markush
from molgraph.chem.molfile import DATIVE, read_molblock, write_molblock
from molgraph.chem.relative import absolute_part
from molgraph.flags import Flag
from molgraph.structure import KIND_FLAGS, Kind

__all__ = [
    "Identifiers",
    "Written",
    "identify",
    "kind_by_flags",
    "kind_of",
    "parent_of",
    "read_molblock",
    "smiles_of",
    "write",
]

_CX = Chem.CXSmilesFields
_EXTENSIONS = _CX.CX_ATOM_LABELS | _CX.CX_ENHANCEDSTEREO | _CX.CX_POLYMER | _CX.CX_SGROUPS | _CX.CX_LINKNODES
_HYDROGEN = Chem.MolFromSmarts("[#1]")
_GROUP_ATOMS = re.compile(r"(?:(?<=Sg:n:)|(?<=SgD:))[\d,]+")
_MAY_NOT_READ_BACK = Chem.MolFromSmarts("[!#6&!#7&!#8&!#9&!#16&!#17&!#35&!#53,$([!D1]=[!D1])]")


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
    """Canonical SMILES, extended with any R labels, repeats, variable positions and groups of stereocentres."""
    if mol.HasSubstructMatch(_HYDROGEN):
        with rdBase.BlockLogs():
            mol = Chem.RemoveHs(mol)
    if not stereo:
        mol = Chem.Mol(mol)
        Chem.RemoveStereochemistry(mol)
    smiles = _markush_smiles(mol) if markush.dummies(mol) else _extended_smiles(mol)
    return _GROUP_ATOMS.sub(lambda atoms: ",".join(sorted(atoms[0].split(","), key=int)), smiles)


def _extended_smiles(mol: Chem.Mol) -> str:
    """RDKit's CXSMILES writes a dative bond as a plain one, and many a metal complex then cannot be read back."""
    with rdBase.BlockLogs():
        extended = Chem.MolToCXSmiles(mol, Chem.SmilesWriteParams(), _EXTENSIONS)
    if not mol.HasSubstructMatch(DATIVE):
        return extended
    return " ".join([Chem.MolToSmiles(mol), *extended.split(" ", 1)[1:]])


def _markush_smiles(mol: Chem.Mol) -> str:
    """RDKit neither orders atoms by their labels nor writes variable positions."""
    mol = Chem.Mol(mol)
    labels = sorted({markush.label_of(atom) for atom in markush.dummies(mol)})
    for atom in markush.dummies(mol):
        atom.SetAtomMapNum(labels.index(markush.label_of(atom)))
    smiles, _, extensions = _extended_smiles(mol).partition(" ")
    fields = [extensions.strip("|"), *_position_fields(mol)]
    smiles = re.sub(r"\*:\d+]", "*]", smiles).replace("[*]", "*")
    return f"{smiles} |{','.join(filter(None, fields))}|" if any(fields) else smiles


def _position_fields(mol: Chem.Mol) -> list[str]:
    if not (positions := markush.positions(mol)):
        return []
    Chem.MolToSmiles(mol)
    place = [int(atom) for atom in re.findall(r"\d+", mol.GetProp("_smilesAtomOutputOrder"))].index
    ends = sorted((place(end), sorted(map(place, atoms))) for end, atoms in positions.items())
    return [f"m:{end}:{'.'.join(map(str, atoms))}" for end, atoms in ends]


def write(mol: Chem.Mol, smiles: str | None = None) -> Written | None:
    """Where they could differ, the SMILES comes from reading the molblock back. None if that fails.

    `smiles` is that of `mol`, if the caller has it.
    """
    try:
        molblock, smiles = write_molblock(mol), smiles or smiles_of(mol)
    except Chem.KekulizeException:  # Variables in its rings can leave an aromatic system with no such form.
        return None
    if "@" not in smiles and not mol.HasSubstructMatch(_MAY_NOT_READ_BACK):
        return Written(smiles, molblock, mol)
    stored = read_molblock(molblock)
    return stored and Written(smiles_of(stored), molblock, stored)


def kind_of(mol: Chem.Mol) -> Kind:
    return kind_by_flags(markush.kinds(mol))


def kind_by_flags(flags: Collection[Flag]) -> Kind:
    return next((kind for flag, kind in KIND_FLAGS.items() if flag in flags), Kind.MOLECULE)


def identify(mol: Chem.Mol) -> Identifiers:
    """The identifiers of a fixed molecule. Standard InChI has only absolute stereo, so any other is left undefined."""
    mol = absolute_part(mol)
    with rdBase.BlockLogs():
        inchi = Chem.MolToInchi(mol) or None
        key = parent_key = inchi and Chem.InchiToInchiKey(inchi)
        if inchi and any(sign in inchi for sign in (".", "/q", "/p")):
            parent_key = Chem.MolToInchiKey(parent_of(mol)) or None
    weight = round(Descriptors.MolWt(mol), 3)
    return Identifiers(inchi, key, parent_key, rdMolDescriptors.CalcMolFormula(mol), weight)


def parent_of(mol: Chem.Mol) -> Chem.Mol:
    """The largest fragment, neutralised."""
    with rdBase.BlockLogs():
        largest = rdMolStandardize.LargestFragmentChooser(preferOrganic=True).choose(mol)
        return rdMolStandardize.Uncharger().uncharge(largest)
