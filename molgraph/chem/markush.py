"""What a molecule holds beyond atoms and bonds: R labels, repeats, variable positions and the names of rings."""

from collections.abc import Collection, Iterable

from rdkit import Chem

from molgraph.flags import Flag

LABEL = "atomLabel"
_POSITIONS = "_MolFileBondEndPts"
_RING_NAME = "ring"
_DUMMY = Chem.MolFromSmarts("[#0]")
_VARIABLE_GROUPS = {"SRU", "GEN", "COP", "MON", "MER", "CRO", "GRA", "MOD", "ANY"}


def dummies(mol: Chem.Mol) -> list[Chem.Atom]:
    return [mol.GetAtomWithIdx(atom) for (atom,) in mol.GetSubstructMatches(_DUMMY, maxMatches=mol.GetNumAtoms())]


def label_of(atom: Chem.Atom) -> str:
    return atom.GetProp(LABEL) if atom.HasProp(LABEL) else ""


def make_attachment(atom: Chem.Atom) -> None:
    """Of what was taken for a methyl group."""
    atom.SetAtomicNum(0)
    atom.UpdatePropertyCache()


def crossing_bonds(mol: Chem.Mol, atoms: Collection[int]) -> list[Chem.Bond]:
    bonds = (bond for atom in atoms for bond in mol.GetAtomWithIdx(atom).GetBonds())
    return [bond for bond in bonds if (bond.GetBeginAtomIdx() in atoms) != (bond.GetEndAtomIdx() in atoms)]


def add_group(mol: Chem.Mol, kind: str, label: str, atoms: Collection[int]) -> Chem.SubstanceGroup:
    """A molfile's Sgroup: `SUP` for an abbreviation, `SRU` for a repeat."""
    group = Chem.CreateMolSubstanceGroup(mol, kind)
    if label:
        group.SetProp("LABEL", label)
    group.SetAtoms(sorted(atoms))
    group.SetBonds([bond.GetIdx() for bond in crossing_bonds(mol, atoms)])
    return group


def add_repeat(mol: Chem.Mol, atoms: Collection[int], subscript: str) -> Chem.SubstanceGroup:
    group = add_group(mol, "SRU", subscript, atoms)
    group.SetProp("CONNECT", "HT")
    return group


def repeats(mol: Chem.Mol) -> list[Chem.SubstanceGroup]:
    """They are parts of `mol`, and change with it."""
    groups = (Chem.GetMolSubstanceGroupWithIdx(mol, k) for k in range(len(Chem.GetMolSubstanceGroups(mol))))
    return [group for group in groups if group.GetProp("TYPE") in _VARIABLE_GROUPS]


def subscript_of(repeat: Chem.SubstanceGroup) -> str:
    return repeat.GetProp("LABEL") if repeat.HasProp("LABEL") else ""


def name_ring(mol: Chem.Mol, atoms: Iterable[int], name: str) -> None:
    Chem.CreateMolDataSubstanceGroup(mol, _RING_NAME, name).SetAtoms(sorted(atoms))


def set_positions(end: Chem.Atom, atoms: Collection[int]) -> None:
    """Makes a dummy atom the free end of a bond that joins any one of some atoms."""
    bond = end.GetBonds()[0]
    bond.SetProp(_POSITIONS, f"({len(atoms)} {' '.join(str(atom + 1) for atom in sorted(atoms))})")
    bond.SetProp("_MolFileBondAttach", "ANY")


def positions(mol: Chem.Mol) -> dict[int, list[int]]:
    """For the free end of each bond into a ring, the atoms that it may join."""
    ends = (atom for atom in dummies(mol) if atom.GetDegree() == 1 and not label_of(atom))
    bonds = {atom.GetIdx(): bond for atom in ends if (bond := atom.GetBonds()[0]).HasProp(_POSITIONS)}
    found = {end: [int(k) - 1 for k in bond.GetProp(_POSITIONS).strip("()").split()[1:]] for end, bond in bonds.items()}
    # A bond from an attachment point into a ring has two such atoms, of which the first is its free end.
    twins = {
        bond.GetEndAtomIdx() for bond in bonds.values() if {bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()} <= {*found}
    }
    return {end: atoms for end, atoms in found.items() if end not in twins}


def attachments(mol: Chem.Mol) -> list[int]:
    free_ends = positions(mol)
    return [atom.GetIdx() for atom in dummies(mol) if not label_of(atom) and atom.GetIdx() not in free_ends]


def kinds(mol: Chem.Mol) -> set[Flag]:
    """The ways in which it is no fixed molecule. A polymer's open ends do not make it a fragment."""
    units = {_kind_of_repeat(mol, repeat) for repeat in repeats(mol)}
    groups = Chem.GetMolSubstanceGroups(mol)
    is_named = any(group.HasProp("FIELDNAME") and group.GetProp("FIELDNAME") == _RING_NAME for group in groups)
    is_generic = is_named or mol.HasProp("_molLinkNodes") or bool(positions(mol)) or any(map(label_of, dummies(mol)))
    found = {Flag.MARKUSH: is_generic, Flag.FRAGMENT: bool(attachments(mol)) and Flag.POLYMER not in units}
    return units | {flag for flag, holds in found.items() if holds}


def _kind_of_repeat(mol: Chem.Mol, repeat: Chem.SubstanceGroup) -> Flag:
    """One link of a chain, part of a ring, or a substituent varies in number. Anything else is a polymer's unit."""
    atoms = set(repeat.GetAtoms())
    bonds = crossing_bonds(mol, atoms)
    ends = {atom for bond in bonds for atom in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())}
    if len(ends & {*attachments(mol)}) > 1:
        return Flag.POLYMER
    return Flag.MARKUSH if len(ends & atoms) == 1 or any(bond.IsInRing() for bond in bonds) else Flag.POLYMER
