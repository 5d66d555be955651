"""Builds the molecule that a drawing shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdqueries

from molgraph.chem import layout, markush, stereo, variation
from molgraph.chem.labels import Abbreviations, Glyph, Label, Link, Side, parse_label, ring_label
from molgraph.flags import Flag
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.drawing import Bond, Drawing, End, Inscription, Site

_BOND_TYPES = {
    Edge.DOUBLE: Chem.BondType.DOUBLE,
    Edge.TRIPLE: Chem.BondType.TRIPLE,
    Edge.AROMATIC: Chem.BondType.AROMATIC,
}
_MARK_FLAGS = {Mark.ATTACHMENT: Flag.FRAGMENT, Mark.FLOATING: Flag.MARKUSH, Mark.BRACKET: Flag.POLYMER}
_CHARGES = {"+": 1, "-": -1}
_DATIVE_OXIDE = Chem.MolFromSmarts("[$([#7+0;v4,$(*(:*):*)]),$([#16D3,#16D4;!$(*=*)]),$([#15D4;!$(*=*)])]-[#8D1+0]")
_OVERBONDED = Chem.MolFromSmarts("[$([N+0v4]-[#0D1,$([2H])])]")

UNREAD = "inscription"
"""On a repeat: which of the drawing's inscriptions gives its text."""
_CONFIDENCE = "confidence"
_CERTAIN = 0.995
# Queries find the few that have a confidence much faster than a loop over all.
_DOUBTED_ATOM = rdqueries.HasPropQueryAtom(_CONFIDENCE)
_DOUBTED_BOND = Chem.MolFromSmarts("*~*")
_DOUBTED_BOND.GetBondWithIdx(0).SetQuery(rdqueries.HasPropQueryBond(_CONFIDENCE))


class Molecule(NamedTuple):
    mol: Chem.Mol | None
    """Sanitised, with stereo and the drawing's coordinates (see `layout`); None if it breaks the rules of valence."""
    flags: frozenset[Flag]


def build(drawing: Drawing, abbreviations: Abbreviations) -> Molecule:
    with rdBase.BlockLogs():
        builder = _Builder(drawing, abbreviations)
        return Molecule(builder.finish(), frozenset(builder.flags))


def confidences(mol: Chem.Mol) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """How sure the reader was of each atom and each bond of a built molecule."""
    atoms, bonds = [1.0] * mol.GetNumAtoms(), [1.0] * mol.GetNumBonds()
    for atom in mol.GetAtomsMatchingQuery(_DOUBTED_ATOM):
        atoms[atom.GetIdx()] = atom.GetDoubleProp(_CONFIDENCE)
    for ends in mol.GetSubstructMatches(_DOUBTED_BOND, maxMatches=len(bonds) * 2 or 1):
        bond = mol.GetBondBetweenAtoms(*ends)
        bonds[bond.GetIdx()] = bond.GetDoubleProp(_CONFIDENCE)
    return tuple(atoms), tuple(bonds)


def glyphs_of(site: Site) -> tuple[Glyph, ...]:
    return tuple(Glyph(character.char, character.script) for character in site.characters)


class _Builder:
    def __init__(self, drawing: Drawing, abbreviations: Abbreviations) -> None:
        self.drawing, self.abbreviations = drawing, abbreviations
        self.mol = Chem.RWMol()
        self.flags: set[Flag] = set()
        self.drawn: dict[int, complex] = {}
        """Where each atom that a drawn bond touches is."""
        self.atom_at: dict[tuple[Bond, Site], int] = {}
        self.atoms: dict[Site, Sequence[int]] = {}
        self.labels: dict[Site, Label] = {}
        self.hydrogens: dict[int, int] = {}

        for site, links in drawing.neighbours.items():
            if site.mark in _MARK_FLAGS:
                self.flags.add(_MARK_FLAGS[site.mark])
            if links:
                (self._add_mark if site.mark else self._add_label)(site, links)
        for bond in drawing.bonds:
            self.mol.AddBond(*self._atoms_of(bond), _BOND_TYPES.get(bond.kind, Chem.BondType.SINGLE))

    def finish(self) -> Chem.Mol | None:
        units = self._units()
        self._complete_charges()
        if Chem.SanitizeMol(self.mol, catchErrors=True):
            self.flags.add(Flag.INVALID_VALENCE)
            return None
        if any(self.mol.GetAtomWithIdx(atom).GetTotalNumHs() != count for atom, count in self.hydrogens.items()):
            self.flags.add(Flag.HYDROGEN_COUNT)
        layout.lay_out(self.mol, self._places(), self.drawing.bond_length)
        bare = {self.drawing.neighbours[site][0][0] for site in self.drawing.bare_ends}
        marked = (bond for bond in self.drawing.bonds if bond.kind in stereo.MARKS)
        marks = [stereo.StereoMark(*self._atoms_of(bond), bond.kind, bond in bare) for bond in marked]
        self.flags |= stereo.perceive(self.mol, marks, self.drawn)
        self._record_confidence()
        self._add_groups(units)
        return self.mol.GetMol()

    def _places(self) -> dict[int, complex]:
        """The drawn atoms, and those of each label that ends a bond."""
        places = dict(self.drawn)
        for site, label in self.labels.items():
            (bond, near, far), *more = self.drawing.neighbours[site]
            if len(self.atoms[site]) > 1 and not more:
                way = (near.at - far.at) / (bond.length or 1) * self.drawing.bond_length
                at = layout.unfold(label.mol, label.anchors[0], bond.kind.order, near.at, way, self.drawing.points)
                places |= zip(self.atoms[site], at.tolist(), strict=True)
        return places | self.drawn

    def _units(self) -> list[tuple[set[int], str | Inscription]]:
        """What each pair of drawn brackets holds. Bare bonds out of both ends of them are a polymer's open ends."""
        if not self.drawing.repeats:
            return []
        self.flags.add(Flag.POLYMER)
        at = np.array([self.drawn.get(atom, 0j) for atom in range(self.mol.GetNumAtoms())])
        for site, label in self.labels.items():
            at[self.atoms[site]] = [site.characters[glyph].at for glyph in label.atom_glyphs]
        units = [(variation.unit_of(self.mol, at, repeat), repeat.subscript) for repeat in self.drawing.repeats]
        if not all(atoms for atoms, _ in units):
            return []
        self.flags -= {Flag.POLYMER} if all(site.mark != Mark.BRACKET for site in self.drawing.sites) else set()
        ends = {self.atoms[site][0]: self.mol.GetAtomWithIdx(self.atoms[site][0]) for site in self.drawing.bare_ends}
        ends |= {atom.GetIdx(): atom for atom in markush.dummies(self.mol) if not markush.label_of(atom)}
        outer = {
            k for k, end in ends.items() for atoms, _ in units if {k, end.GetNeighbors()[0].GetIdx()} - atoms == {k}
        }
        for atom in outer if len(outer) > 1 else ():
            markush.make_attachment(ends[atom])
        return units

    def _add_groups(self, units: Sequence[tuple[set[int], str | Inscription]]) -> None:
        """Last, for a group does not outlive a change to its bonds."""
        for atoms, subscript in units:
            repeat = markush.add_repeat(self.mol, atoms, subscript if isinstance(subscript, str) else "?")
            if isinstance(subscript, Inscription):
                repeat.SetIntProp(UNREAD, self.drawing.inscriptions.index(subscript))
        for site, label in self.labels.items():
            atoms = self.atoms[site]
            for unit, subscript in label.repeats:
                markush.add_repeat(self.mol, [atoms[atom] for atom in unit], subscript)
            if (len(atoms) > 1 or label.text == "Me") and not label.repeats:
                markush.add_group(self.mol, "SUP", label.text, atoms)
        for site in self.drawing.sites:
            self._add_ring_notation(site)
        if units:
            self.flags = self.flags - {Flag.FRAGMENT} | markush.kinds(self.mol)

    def _add_ring_notation(self, site: Site) -> None:
        if site.mark == Mark.FLOATING and len(self.drawing.neighbours[site]) == 1:
            end = self.mol.GetAtomWithIdx(self.atoms[site][0])
            if atoms := variation.positions_for(self.mol, layout.points(self.mol), end):
                markush.set_positions(end, atoms)
        elif site.text and site not in self.atoms and site.text != "H":  # An H in a ring says that it is saturated.
            self.flags.add(Flag.MARKUSH)
            if ring := variation.ring_around(self.mol, layout.points(self.mol), site.at):
                markush.name_ring(self.mol, ring, site.text)

    def _record_confidence(self) -> None:
        for site, atoms in self.atoms.items():
            for atom in atoms if site.confidence < _CERTAIN else ():
                self.mol.GetAtomWithIdx(atom).SetDoubleProp(_CONFIDENCE, site.confidence)
        for bond in self.drawing.bonds:
            if bond.confidence < _CERTAIN:
                self.mol.GetBondBetweenAtoms(*self._atoms_of(bond)).SetDoubleProp(_CONFIDENCE, bond.confidence)

    def _atoms_of(self, bond: Bond) -> tuple[int, int]:
        return self.atom_at[bond, bond.begin.site], self.atom_at[bond, bond.end.site]

    def _add_mark(self, site: Site, links: Sequence[tuple[Bond, End, End]]) -> None:
        atom = Chem.Atom(0 if site.mark in (Mark.ATTACHMENT, Mark.FLOATING) else 6)
        atom.SetFormalCharge(sum(_CHARGES.get(char, 0) for char in site.text))
        if site.text.strip("+-"):
            self.flags.add(Flag.UNKNOWN_LABEL)
        index = self.mol.AddAtom(atom)
        self.atoms[site], self.drawn[index] = [index], site.at
        self.atom_at.update({(bond, site): index for bond, _, _ in links})

    def _add_label(self, site: Site, links: Sequence[tuple[Bond, End, End]]) -> None:
        drawn_links = tuple(Link(near.character, bond.kind.order, _side(far.at - near.at)) for bond, near, far in links)
        is_ring = site in self.drawing.rings
        label = (
            ring_label(site.text, drawn_links)
            if is_ring
            else parse_label(glyphs_of(site), drawn_links, self.abbreviations)
        )
        self.flags |= label.flags
        atoms = range(self.mol.GetNumAtoms(), self.mol.GetNumAtoms() + label.mol.GetNumAtoms())
        self.mol.InsertMol(label.mol)
        self.atoms[site], self.labels[site] = atoms, label
        for (bond, near, _), anchor in zip(links, label.anchors, strict=True):
            self.atom_at[bond, site] = atoms[anchor]
            self.drawn.setdefault(atoms[anchor], near.at)
        self._note_hydrogens(atoms[0], in_circle=any(bond.kind == Edge.AROMATIC for bond, _, _ in links))

    def _note_hydrogens(self, index: int, in_circle: bool) -> None:
        """Drawn hydrogens settle the valence of an atom that has a choice, and are a check on one that has none."""
        atom = self.mol.GetAtomWithIdx(index)
        if atom.HasProp("drawn_hydrogens"):
            self.hydrogens[index] = atom.GetIntProp("drawn_hydrogens")
            if in_circle or atom.GetSymbol() not in ("C", "N", "O"):
                atom.SetNumExplicitHs(self.hydrogens[index])

    def _complete_charges(self) -> None:
        """An oxide of nitrogen, sulfur or phosphorus is often drawn with an arrow, or without its charges.

        So is a nitrogen whose fourth bond goes to a variable, which may be such an oxygen or nothing.
        """
        self.mol.UpdatePropertyCache(strict=False)
        for (nitrogen,) in self.mol.GetSubstructMatches(_OVERBONDED) if Flag.MARKUSH in self.flags else ():
            self.mol.GetAtomWithIdx(nitrogen).SetFormalCharge(1)
        for centre, oxygen in self.mol.GetSubstructMatches(_DATIVE_OXIDE):
            atom = self.mol.GetAtomWithIdx(centre)
            if oxygen in self.hydrogens or centre in self.hydrogens or atom.GetFormalCharge():
                continue
            if atom.GetSymbol() == "N":
                atom.SetFormalCharge(1)
                self.mol.GetAtomWithIdx(oxygen).SetFormalCharge(-1)
            else:
                self.mol.GetBondBetweenAtoms(centre, oxygen).SetBondType(Chem.BondType.DOUBLE)


def _side(towards: complex) -> Side:
    if abs(towards.real) > 0.35 * abs(towards):
        return Side.RIGHT if towards.real > 0 else Side.LEFT
    return Side.BELOW if towards.imag > 0 else Side.ABOVE
