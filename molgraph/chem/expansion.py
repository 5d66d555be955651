"""Writes out the repeats that have a plain number."""

import re

from rdkit import Chem, rdBase

from molgraph.chem import layout, markush

_COUNT = re.compile(r"[2-9]|[1-9]\d")
_MOST_ATOMS = 999


def expanded(mol: Chem.Mol, bond_length: float) -> Chem.Mol | None:
    """The fixed molecule, laid out anew. None if anything in it is open, or the copies do not fit together."""
    units = [(set(repeat.GetAtoms()), markush.subscript_of(repeat)) for repeat in markush.repeats(mol)]
    is_named = any(group.GetProp("TYPE") == "DAT" for group in Chem.GetMolSubstanceGroups(mol))
    if is_named or markush.dummies(mol) or not all(_COUNT.fullmatch(count) for _, count in units):
        return None
    units.sort(key=lambda unit: len(unit[0]))  # Inner ones first, so that their copies are copied.
    origin, whole = layout.points(mol)[0], Chem.Mol(mol)
    Chem.ClearMolSubstanceGroups(whole)
    for atom in whole.GetAtoms():
        atom.SetIntProp("_drawn", atom.GetIdx())
    for atoms, count in units:
        unit = {atom.GetIdx() for atom in whole.GetAtoms() if atom.GetIntProp("_drawn") in atoms}
        if len(unit) * int(count) > _MOST_ATOMS or not (longer := _repeated(whole, unit, int(count))):
            return None
        whole = longer
    Chem.AssignStereochemistry(whole, cleanIt=True, force=True)
    layout.lay_out(whole, {0: origin}, bond_length)
    return whole


def _repeated(mol: Chem.Mol, unit: set[int], count: int) -> Chem.Mol | None:
    """With two bonds, the copies are joined head to tail; with one, each takes a bond from the same atom."""
    bonds = markush.crossing_bonds(mol, unit)
    if not 0 < len(bonds) < 3 or len({bond.GetBondType() for bond in bonds}) > 1 or bonds[0].GetIsAromatic():
        return None
    sides = [(1, 1), (2, 2)][: len(bonds)]
    cut = Chem.FragmentOnBonds(mol, [bond.GetIdx() for bond in bonds], dummyLabels=sides)
    atoms: list[tuple[int, ...]] = []
    pieces = Chem.GetMolFrags(cut, asMols=True, sanitizeFrags=False, fragsMolAtomMapping=atoms)
    copies, whole = [piece for piece, own in zip(pieces, atoms, strict=True) if unit & {*own}], Chem.RWMol()
    if len(copies) > 1:
        return None
    for piece in (piece for piece in pieces if piece is not copies[0]):
        whole.InsertMol(_numbered(piece, 1, count + 1))
    for number in range(1, count + 1):
        if len(bonds) == 1 and number > 1:
            _add_port(whole, number)
        whole.InsertMol(_numbered(copies[0], number, number + 1))
    try:
        with rdBase.BlockLogs():
            joined = Chem.molzip(whole)
            Chem.SanitizeMol(joined)
    except Chem.MolSanitizeException:
        return None
    return joined


def _numbered(piece: Chem.Mol, head: int, tail: int) -> Chem.Mol:
    """A copy whose open bonds are numbered for joining."""
    piece = Chem.Mol(piece)
    piece.RemoveAllConformers()
    for atom in markush.dummies(piece):
        atom.SetAtomMapNum(head if atom.GetIsotope() == 1 else tail)
    return piece


def _add_port(mol: Chem.RWMol, number: int) -> None:
    """One more open bond, like the first and on the same atom."""
    first = markush.dummies(mol)[0]
    host, kind = first.GetNeighbors()[0].GetIdx(), first.GetBonds()[0].GetBondType()
    port = Chem.Atom(0)
    port.SetAtomMapNum(number)
    mol.AddBond(host, mol.AddAtom(port), kind)
    mol.GetAtomWithIdx(host).SetNoImplicit(False)
    mol.GetAtomWithIdx(host).SetNumExplicitHs(0)
