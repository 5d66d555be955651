"""Enhanced stereo: groups of centres whose wedges hold only relative to each other."""

from collections.abc import Collection, Iterable

from rdkit import Chem

RACEMIC = Chem.StereoGroupType.STEREO_AND
UNASSIGNED = Chem.StereoGroupType.STEREO_OR
ABSOLUTE = Chem.StereoGroupType.STEREO_ABSOLUTE


def centres(mol: Chem.Mol) -> list[int]:
    """The atoms whose configuration is drawn."""
    return [atom.GetIdx() for atom in mol.GetAtoms() if atom.GetChiralTag()]


def grouped(mol: Chem.Mol, groups: Iterable[tuple[Chem.StereoGroupType, Collection[int]]]) -> Chem.Mol:
    """A copy with stereo groups. One that is its own mirror image, as in a meso compound, says nothing."""
    open_groups = [(kind, atoms) for kind, atoms in groups if kind != ABSOLUTE and atoms]
    if len(open_groups) == 1 and _is_symmetric(mol, open_groups[0][1]):
        return mol
    absolute = set(centres(mol)).difference(*(atoms for _, atoms in open_groups))
    copy = Chem.RWMol(mol)
    if open_groups:
        every = [*open_groups, (ABSOLUTE, absolute)]
        copy.SetStereoGroups([Chem.CreateStereoGroup(kind, copy, sorted(atoms)) for kind, atoms in every if atoms])
    return copy.GetMol()


def absolute_part(mol: Chem.Mol) -> Chem.Mol:
    """With only the centres whose absolute configuration is known."""
    if not mol.GetStereoGroups():
        return mol
    copy = Chem.RWMol(mol)
    for group in copy.GetStereoGroups():
        for atom in group.GetAtoms() if group.GetGroupType() != ABSOLUTE else ():
            atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    copy.SetStereoGroups([])
    return copy.GetMol()


def _is_symmetric(mol: Chem.Mol, atoms: Collection[int]) -> bool:
    inverted = Chem.Mol(mol)
    for atom in atoms:
        inverted.GetAtomWithIdx(atom).InvertChirality()
    return Chem.CanonSmiles(Chem.MolToSmiles(inverted)) == Chem.CanonSmiles(Chem.MolToSmiles(mol))
