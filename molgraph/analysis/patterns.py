"""What of a pattern the quick steps of a substructure search can use: its elements and bond orders."""

import re

from rdkit import Chem

_ALTERNATIVES = re.compile(r"^( *)((Atom|Bond)(Or|Xor)|not)\b.*\n(\1 .*\n)*", re.MULTILINE)
"""The branches of an indented tree of conditions that need not hold."""
_ORDERS = {int(kind): kind for kind in map(Chem.BondType.names.get, ("SINGLE", "DOUBLE", "TRIPLE", "AROMATIC"))}


def is_plain(pattern: Chem.Mol, stereo: bool) -> bool:
    """Whether it is in one piece, and asks for nothing else."""
    atoms = (
        atom.HasQuery() or atom.GetFormalCharge() or atom.GetIsotope() or (stereo and atom.GetChiralTag())
        for atom in pattern.GetAtoms()
    )
    bonds = (
        bond.HasQuery() or bond.GetBondType() not in _ORDERS or (stereo and bond.GetStereo())
        for bond in pattern.GetBonds()
    )
    return len(Chem.GetMolFrags(pattern)) == 1 and not any(atoms) and not any(bonds)


def loosened(pattern: Chem.Mol) -> Chem.Mol:
    """Matches all that the pattern does. An atom that may be of several elements has none, and a bond likewise."""
    loose, aliphatic = Chem.RWMol(), set()
    for atom in pattern.GetAtoms():
        number, is_aromatic = _element(atom)
        loose.GetAtomWithIdx(loose.AddAtom(Chem.Atom(number))).SetIsAromatic(bool(is_aromatic))
        if is_aromatic is False:
            aliphatic.add(atom.GetIdx())
    for bond in pattern.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        loose.AddBond(*ends, _order(bond, is_aliphatic=not aliphatic.isdisjoint(ends)))
    return loose


def _element(atom: Chem.Atom) -> tuple[int, bool | None]:
    """And whether it must be aromatic, or must not be."""
    if not atom.HasQuery():
        return atom.GetAtomicNum(), None
    if element := re.search(r"Atom(Type|AtomicNum) (\d+) = val", _ALTERNATIVES.sub("", atom.DescribeQuery())):
        is_aromatic, number = divmod(int(element[2]), 1000)
        return number, bool(is_aromatic) if element[1] == "Type" else None
    return 0, None


def _order(bond: Chem.Bond, is_aliphatic: bool) -> Chem.BondType:
    order = bond.GetBondType()
    if bond.HasQuery():
        conditions = _ALTERNATIVES.sub("", bond.DescribeQuery())
        if is_aliphatic and re.search(r"SingleOrAromaticBond \d+ = val", conditions):
            return Chem.BondType.SINGLE
        order = int(stated[1]) if (stated := re.search(r"BondOrder (\d+) = val", conditions)) else None
    return _ORDERS.get(order, Chem.BondType.UNSPECIFIED)
