"""Stereo from wedges and from the shape of the drawing. Every wedge gives a stereocentre or a flag."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rdkit import Chem

from molgraph.flags import Flag
from molgraph.recognise.classes import Edge

MARKS = {
    Edge.WEDGE: Chem.BondDir.BEGINWEDGE,
    Edge.BOLD: Chem.BondDir.BEGINWEDGE,
    Edge.HASH: Chem.BondDir.BEGINDASH,
    Edge.HASHED: Chem.BondDir.BEGINDASH,
    Edge.DASHED: Chem.BondDir.BEGINDASH,
    Edge.WAVY: Chem.BondDir.UNKNOWN,
}
_DOUBLE_BOND = Chem.MolFromSmarts("[!D1]=[!D1]")
_SATURATED_SIX_RING = Chem.MolFromSmarts("[R1;!a]1-[R1]-[R1]-[R1]-[R1]-[R1]-1")
_IN_LINE = 0.1
"""The sine of the angle below which a neighbour is on neither side of a double bond."""


class StereoMark(NamedTuple):
    begin: int
    end: int
    kind: Edge


def perceive(mol: Chem.RWMol, marks: Sequence[StereoMark], drawn: Mapping[int, complex]) -> set[Flag]:
    """Sets the stereo of a sanitised molecule that has coordinates, of which only those in `drawn` are evidence."""
    flags: set[Flag] = set()
    chairs = [ring for ring in mol.GetSubstructMatches(_SATURATED_SIX_RING) if _is_chair(ring, drawn)]
    centres = _possible_centres(mol) if marks or chairs else set()
    if any(len(centres.intersection(ring)) > 1 for ring in chairs):
        flags.add(Flag.UNCLEAR_STEREO)

    wedges = list(_aimed(mol, marks, centres, flags))
    for wedge in wedges:
        _draw(mol, wedge)
    Chem.AssignChiralTypesFromBondDirs(mol)
    for wedge in wedges:  # A wedge left in place hides the geometry of a double bond beside it.
        mol.GetBondBetweenAtoms(wedge.begin, wedge.end).SetBondDir(Chem.BondDir.NONE)

    wavy = {atom for mark in marks if mark.kind == Edge.WAVY for atom in (mark.begin, mark.end)}
    for ends in mol.GetSubstructMatches(_DOUBLE_BOND):
        bond = mol.GetBondBetweenAtoms(*ends)
        if not bond.GetStereo() and not bond.IsInRing() and (wavy & set(ends) or not _shows_sides(bond, drawn)):
            bond.SetStereo(Chem.BondStereo.STEREOANY)
    Chem.DetectBondStereochemistry(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)

    if any(wedge.kind != Edge.WAVY and not mol.GetAtomWithIdx(wedge.begin).GetChiralTag() for wedge in wedges):
        flags.add(Flag.UNCLEAR_STEREO)
    return flags


def _possible_centres(mol: Chem.Mol) -> set[int]:
    found = Chem.FindPotentialStereo(Chem.Mol(mol))
    return {element.centeredOn for element in found if element.type == Chem.StereoType.Atom_Tetrahedral}


def _aimed(mol: Chem.Mol, marks: Sequence[StereoMark], centres: set[int], flags: set[Flag]) -> Iterator[StereoMark]:
    """The marks, each beginning at its stereocentre. Adds to `flags` wherever that took a guess or failed."""
    pointed = [mark for mark in marks if mark.kind in (Edge.WEDGE, Edge.HASH)]
    yield from (mark for mark in pointed if mark.begin in centres)
    if any(mark.begin not in centres for mark in pointed):
        # Some who draw a wedge the wrong way round mean what a proper one would, and some mean the opposite.
        flags.add(Flag.UNCLEAR_STEREO)
    settled = {mark.begin for mark in pointed}
    for mark in (mark for mark in marks if mark not in pointed):
        bond = mol.GetBondBetweenAtoms(mark.begin, mark.end)
        ends = [atom for atom in (mark.begin, mark.end) if atom in centres]
        ends = [atom for atom in ends if atom not in settled] or ends
        if not ends:
            flags.update(_without_centre(bond, mark.kind))
            continue
        if mark.kind == Edge.BOLD and bond.IsInRing():  # The front edge of a ring in perspective.
            flags.add(Flag.UNCLEAR_STEREO)
            continue
        if mark.kind != Edge.WAVY and len(ends) > 1:
            flags.add(Flag.UNCLEAR_STEREO)
        centre = max(ends, key=lambda atom: mol.GetAtomWithIdx(atom).IsInRing())
        yield StereoMark(centre, bond.GetOtherAtomIdx(centre), mark.kind)


def _without_centre(bond: Chem.Bond, kind: Edge) -> list[Flag]:
    """What a wavy, dashed or bold bond means where there is no stereocentre."""
    atoms = bond.GetBeginAtom(), bond.GetEndAtom()
    if kind == Edge.WAVY and any(b.GetBondType() == Chem.BondType.DOUBLE for atom in atoms for b in atom.GetBonds()):
        return []
    leads_nowhere = any(atom.GetDegree() == 1 and atom.GetAtomicNum() == 6 for atom in atoms)
    return [Flag.FRAGMENT if leads_nowhere and kind in (Edge.WAVY, Edge.DASHED) else Flag.UNCLEAR_STEREO]


def _draw(mol: Chem.RWMol, wedge: StereoMark) -> None:
    if mol.GetBondBetweenAtoms(wedge.begin, wedge.end).GetBeginAtomIdx() != wedge.begin:
        mol.RemoveBond(wedge.begin, wedge.end)
        mol.AddBond(wedge.begin, wedge.end, Chem.BondType.SINGLE)
        Chem.SanitizeMol(mol)
    mol.GetBondBetweenAtoms(wedge.begin, wedge.end).SetBondDir(MARKS[wedge.kind])


def _shows_sides(bond: Chem.Bond, drawn: Mapping[int, complex]) -> bool:
    """Whether each end of a double bond has a neighbour that is drawn clearly to one side of it."""
    ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
    if not all(end in drawn for end in ends) or drawn[ends[0]] == drawn[ends[1]]:
        return False
    axis = drawn[ends[1]] - drawn[ends[0]]

    def has_side(atom: Chem.Atom) -> bool:
        others = (other.GetIdx() for other in atom.GetNeighbors())
        arms = [(drawn[other] - drawn[atom.GetIdx()]) / axis for other in others if other in drawn]
        return any(abs(arm.imag) > _IN_LINE * abs(arm) for arm in arms)

    return has_side(bond.GetBeginAtom()) and has_side(bond.GetEndAtom())


def _is_chair(ring: Sequence[int], drawn: Mapping[int, complex]) -> bool:
    """Whether a ring is drawn with a dent: in perspective, where up and down carry stereo that is not read."""
    if not all(atom in drawn for atom in ring):
        return False
    sides = [drawn[ring[k]] - drawn[ring[k - 1]] for k in range(len(ring))]
    return len({(sides[k] * sides[k - 1].conjugate()).imag > 0 for k in range(len(sides))}) > 1
