"""How sure the reader was of each atom and bond. It is kept on them, so that it follows them through every copy."""

from rdkit import Chem
from rdkit.Chem import rdqueries

CERTAIN = 0.995
"""Above this, nothing is recorded."""
_CONFIDENCE = "confidence"

# Queries find the few that have a confidence much faster than a loop over all.
_DOUBTED_ATOM = rdqueries.HasPropQueryAtom(_CONFIDENCE)
_DOUBTED_BOND = Chem.MolFromSmarts("*~*")
_DOUBTED_BOND.GetBondWithIdx(0).SetQuery(rdqueries.HasPropQueryBond(_CONFIDENCE))


def record(element: Chem.Atom | Chem.Bond, confidence: float) -> None:
    element.SetDoubleProp(_CONFIDENCE, confidence)


def confidences(mol: Chem.Mol) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Of its atoms, and of its bonds."""
    atoms, bonds = [1.0] * mol.GetNumAtoms(), [1.0] * mol.GetNumBonds()
    for atom in mol.GetAtomsMatchingQuery(_DOUBTED_ATOM):
        atoms[atom.GetIdx()] = atom.GetDoubleProp(_CONFIDENCE)
    for ends in mol.GetSubstructMatches(_DOUBTED_BOND, maxMatches=len(bonds) * 2 or 1):
        bond = mol.GetBondBetweenAtoms(*ends)
        bonds[bond.GetIdx()] = bond.GetDoubleProp(_CONFIDENCE)
    return tuple(atoms), tuple(bonds)
