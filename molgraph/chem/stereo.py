"""Stereo from wedges and from the shape of the drawing. A wedge that may mean something gives a centre or a flag."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rdkit import Chem

from molgraph.chem import markush
from molgraph.chem.projections import haworth_centres, projections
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
_LARGEST_RADICAL = 13
"""In a drawing with more atoms, a wavy bond from a stereocentre is a methyl group and not an attachment."""
_IN_LINE = 0.1
"""The sine of the angle below which a neighbour is on neither side of a double bond."""


class StereoMark(NamedTuple):
    begin: int
    end: int
    kind: Edge
    leads_nowhere: bool = False
    """It ends in no label and no further bond: at a methyl group, or where the drawing is attached."""


def perceive(
    mol: Chem.RWMol, marks: Sequence[StereoMark], drawn: Mapping[int, complex], crossed: Sequence[set[int]] = ()
) -> set[Flag]:
    """Sets the stereo of a sanitised molecule that has coordinates, of which only those in `drawn` are evidence."""
    flags: set[Flag] = set()
    projected = projections(mol, drawn)
    centres = possible_centres(mol) if marks or projected else set()
    marks, from_above = _without_haworth_rings(mol, marks, drawn, centres) if centres else (marks, {})
    unread = centres - from_above.keys() - {mark.begin for mark in marks}
    if any(len(unread & atoms) >= least for atoms, least in projected):
        flags.add(Flag.UNCLEAR_STEREO)

    wedges = list(_aimed(mol, marks, centres, flags))
    for wedge in wedges:
        _draw(mol, wedge)
    Chem.AssignChiralTypesFromBondDirs(mol)
    for atom, tag in from_above.items():
        mol.GetAtomWithIdx(atom).SetChiralTag(tag)
    for wedge in wedges:  # A wedge left in place hides the geometry of a double bond beside it.
        mol.GetBondBetweenAtoms(wedge.begin, wedge.end).SetBondDir(Chem.BondDir.NONE)

    wavy = {atom for mark in marks if mark.kind == Edge.WAVY for atom in (mark.begin, mark.end)}
    for ends in mol.GetSubstructMatches(_DOUBLE_BOND):
        bond = mol.GetBondBetweenAtoms(*ends)
        in_small_ring = 0 < mol.GetRingInfo().MinBondRingSize(bond.GetIdx()) < 8
        is_either = wavy & set(ends) or set(ends) in crossed
        if not bond.GetStereo() and not in_small_ring and (is_either or not _shows_sides(bond, drawn)):
            bond.SetStereo(Chem.BondStereo.STEREOANY)
    Chem.DetectBondStereochemistry(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)

    if any(wedge.kind != Edge.WAVY and not mol.GetAtomWithIdx(wedge.begin).GetChiralTag() for wedge in wedges):
        flags.add(Flag.UNCLEAR_STEREO)
    return flags


def possible_centres(mol: Chem.Mol) -> set[int]:
    found = Chem.FindPotentialStereo(Chem.Mol(mol))
    return {element.centeredOn for element in found if element.type == Chem.StereoType.Atom_Tetrahedral}


def _without_haworth_rings(
    mol: Chem.Mol, marks: Sequence[StereoMark], drawn: Mapping[int, complex], centres: set[int]
) -> tuple[Sequence[StereoMark], dict[int, Chem.ChiralType]]:
    """The marks that are no front edge of such a ring, and the configuration of its centres."""
    heavy = {frozenset(mark[:2]) for mark in marks if MARKS[mark.kind] == Chem.BondDir.BEGINWEDGE}
    found: dict[int, Chem.ChiralType] = {}
    for ring, tags in haworth_centres(mol, drawn, heavy, centres):
        others = [mark for mark in marks if not (frozenset(mark[:2]) in heavy and {*mark[:2]} <= ring)]
        if not any(ring.intersection(mark[:2]) for mark in others):
            marks, found = others, found | tags
    return marks, found


def _aimed(mol: Chem.Mol, marks: Sequence[StereoMark], centres: set[int], flags: set[Flag]) -> Iterator[StereoMark]:
    """The marks, each beginning at its stereocentre. Adds to `flags` wherever that took a guess or failed."""
    pointed = [mark for mark in marks if mark.kind in (Edge.WEDGE, Edge.HASH)]
    yield from (mark for mark in pointed if mark.begin in centres)
    settled = {mark.begin for mark in pointed}
    has_two_owners = any(mark.kind == Edge.HASH and centres >= {*mark[:2]} for mark in pointed)
    for mark in (mark for mark in pointed if mark.begin not in centres):
        if mark.end not in centres:
            flags.update(_without_centre(mol, mark))
            continue
        # Hashes that narrow away from a centre recede in perspective. A solid wedge drawn so may mean either way.
        if mark.kind == Edge.HASH:
            yield StereoMark(mark.end, mark.begin, mark.kind)
        if mark.kind == Edge.WEDGE or has_two_owners:
            flags.add(Flag.UNCLEAR_STEREO)
    for mark in (mark for mark in marks if mark not in pointed):
        bond = mol.GetBondBetweenAtoms(mark.begin, mark.end)
        ends = [atom for atom in (mark.begin, mark.end) if atom in centres]
        ends = [atom for atom in ends if atom not in settled] or ends
        if not ends:
            flags.update(_without_centre(mol, mark))
            continue
        if _is_doubtful(mark, len(ends), bond):
            flags.add(Flag.UNCLEAR_STEREO)
        centre = max(ends, key=lambda atom: mol.GetAtomWithIdx(atom).IsInRing())
        yield StereoMark(centre, bond.GetOtherAtomIdx(centre), mark.kind)


def _is_doubtful(mark: StereoMark, centres: int, bond: Chem.Bond) -> bool:
    """A bond with no narrow end may belong to either of two centres, be a ring's front edge, or be an attachment."""
    if mark.kind == Edge.WAVY:
        return mark.leads_nowhere and bond.GetOwningMol().GetNumHeavyAtoms() <= _LARGEST_RADICAL
    return centres > 1 or (mark.kind == Edge.BOLD and bond.IsInRing())


def _without_centre(mol: Chem.Mol, mark: StereoMark) -> list[Flag]:
    """What a mark means where there is no stereocentre. Away from a saturated carbon it may show a twisted axis."""
    alkenes = {atom for ends in mol.GetSubstructMatches(_DOUBLE_BOND) for atom in ends}
    if mark.kind == Edge.WAVY and alkenes & {mark.begin, mark.end}:
        return []
    ends = sorted(map(mol.GetAtomWithIdx, mark[:2]), key=lambda atom: (atom.GetDegree(), atom.GetAtomicNum() != 6))
    if mark.kind not in (Edge.WAVY, Edge.DASHED):
        return [] if any(_is_inner_carbon(atom, mark.leads_nowhere) for atom in ends) else [Flag.UNCLEAR_STEREO]
    if mark.leads_nowhere:
        markush.make_attachment(ends[0])
    return [Flag.FRAGMENT if mark.leads_nowhere else Flag.UNCLEAR_STEREO]


def _is_inner_carbon(atom: Chem.Atom, by_bare_end: bool) -> bool:
    """A wedge that ends in nothing may be an attachment, unless it is one of two methyl groups."""
    is_saturated = atom.GetAtomicNum() == 6 and atom.GetTotalDegree() == 4
    return is_saturated and atom.GetDegree() >= (4 if by_bare_end else 2)


def _draw(mol: Chem.RWMol, wedge: StereoMark) -> None:
    if mol.GetBondBetweenAtoms(wedge.begin, wedge.end).GetBeginAtomIdx() != wedge.begin:
        mol.RemoveBond(wedge.begin, wedge.end)
        mol.AddBond(wedge.begin, wedge.end, Chem.BondType.SINGLE)
        Chem.SanitizeMol(mol, catchErrors=True)  # What has lost its Kekulé form is refused when it is written.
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
