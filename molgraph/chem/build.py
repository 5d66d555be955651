"""Builds the molecule that a drawing shows."""

from collections.abc import Sequence
from typing import NamedTuple

from rdkit import Chem, rdBase

from molgraph.chem import doubt, layout, markush, stereo
from molgraph.chem.labels import Abbreviations, Glyph, Label, Link, Side, parse_label, ring_label
from molgraph.chem.variation import Variation
from molgraph.flags import Flag
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.drawing import Bond, Drawing, End, Site

_BOND_TYPES = {
    Edge.DOUBLE: Chem.BondType.DOUBLE,
    Edge.CROSSED: Chem.BondType.DOUBLE,
    Edge.TRIPLE: Chem.BondType.TRIPLE,
    Edge.AROMATIC: Chem.BondType.AROMATIC,
}
_MARK_FLAGS = {Mark.ATTACHMENT: Flag.FRAGMENT, Mark.FLOATING: Flag.MARKUSH, Mark.BRACKET: Flag.POLYMER}
_CARBON, _DUMMY = Chem.Atom(6), Chem.Atom(0)
_DATIVE_OXIDE = Chem.MolFromSmarts("[$([#7+0;v4,$(*(:*):*)]),$([#16D3,#16D4;!$(*=*)]),$([#15D4;!$(*=*)])]-[#8D1+0]")
_LACKS_ITS_PLUS = Chem.MolFromSmarts("[+0;$([#7v4]-[#8-]),$([#16D3;!$(*=*)]-[#8-])]")
_OVERBONDED = Chem.MolFromSmarts("[$([N+0v4]-[#0D1,$([2H])])]")


class Molecule(NamedTuple):
    mol: Chem.Mol | None
    """Sanitised, with stereo and the drawing's coordinates (see `layout`); None if it breaks the rules of valence."""
    flags: frozenset[Flag]


def build(drawing: Drawing, abbreviations: Abbreviations) -> Molecule:
    with rdBase.BlockLogs():
        builder = _Builder(drawing, abbreviations)
        return Molecule(builder.finish(), frozenset(builder.flags))


def glyphs_of(site: Site) -> tuple[Glyph, ...]:
    return tuple(Glyph(character.char, character.script) for character in site.characters)


class _Builder:
    def __init__(self, drawing: Drawing, abbreviations: Abbreviations) -> None:
        self.drawing, self.abbreviations = drawing, abbreviations
        self.mol = Chem.RWMol()
        self.flags: set[Flag] = set()
        self.drawn: dict[int, complex] = {}
        """Where each atom that a drawn bond touches is."""
        self.anchors: dict[tuple[Site, Site], int] = {}
        """The atom of a label that takes the bond from a neighbouring site."""
        self.atoms: dict[Site, Sequence[int]] = {}
        self.labels: dict[Site, Label] = {}
        self.hydrogens: dict[int, int] = {}

        for site, links in drawing.neighbours.items():
            if site.mark in _MARK_FLAGS:
                self.flags.add(_MARK_FLAGS[site.mark])
            if links and site.mark:
                self._add_mark(site)
            elif links:
                self._add_label(site, links)
        for bond in drawing.bonds:
            self.mol.AddBond(*self._atoms_of(bond), _BOND_TYPES.get(bond.kind, Chem.BondType.SINGLE))
            if bond.kind == Edge.PARTIAL:
                self.flags.add(Flag.MARKUSH)

    def finish(self) -> Chem.Mol | None:
        variation = Variation(self.mol, self.drawing, self.atoms, self.labels)
        self._complete_charges()
        if Chem.SanitizeMol(self.mol, catchErrors=True):
            self.flags.add(Flag.INVALID_VALENCE)
            return None
        if any(self.mol.GetAtomWithIdx(atom).GetTotalNumHs() != count for atom, count in self.hydrogens.items()):
            self.flags.add(Flag.HYDROGEN_COUNT)
        layout.lay_out(self.mol, self._places(), self.drawing.bond_length)
        marked = [bond for bond in self.drawing.bonds if bond.kind in stereo.MARKS]
        bare = {self.drawing.neighbours[site][0][0] for site in self.drawing.bare_ends} if marked else ()
        marks = [stereo.StereoMark(*self._atoms_of(bond), bond.kind, bond in bare) for bond in marked]
        crossed = [{*self._atoms_of(bond)} for bond in self.drawing.bonds if bond.kind == Edge.CROSSED]
        self.flags |= stereo.perceive(self.mol, marks, self.drawn, crossed)
        self._record_confidence()
        self.flags = variation.add_groups(self.flags)
        for site, label in self.labels.items():
            if (len(self.atoms[site]) > 1 or label.text == "Me") and not label.repeats:
                markush.add_group(self.mol, "SUP", label.text, self.atoms[site])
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

    def _record_confidence(self) -> None:
        for site, atoms in self.atoms.items():
            for atom in atoms if site.confidence < doubt.CERTAIN else ():
                doubt.record(self.mol.GetAtomWithIdx(atom), site.confidence)
        for bond in self.drawing.bonds:
            if bond.confidence < doubt.CERTAIN:
                doubt.record(self.mol.GetBondBetweenAtoms(*self._atoms_of(bond)), bond.confidence)

    def _atoms_of(self, bond: Bond) -> tuple[int, int]:
        begin, end = bond.begin.site, bond.end.site
        return self.anchors.get((begin, end), self.atoms[begin][0]), self.anchors.get((end, begin), self.atoms[end][0])

    def _add_mark(self, site: Site) -> None:
        index = self.mol.AddAtom(_DUMMY if site.mark in (Mark.ATTACHMENT, Mark.FLOATING) else _CARBON)
        self.atoms[site], self.drawn[index] = [index], site.at
        if site.text:
            self.mol.GetAtomWithIdx(index).SetFormalCharge(site.text.count("+") - site.text.count("-"))
        if site.text.strip("+-"):
            self.flags.add(Flag.UNKNOWN_LABEL)

    def _add_label(self, site: Site, links: Sequence[tuple[Bond, End, End]]) -> None:
        drawn_links = tuple(Link(near.character, bond.kind.order, _side(far.at - near.at)) for bond, near, far in links)
        if site in self.drawing.rings:
            label = ring_label(site.text, drawn_links)
        else:
            label = parse_label(glyphs_of(site), drawn_links, self.abbreviations)
        self.flags |= label.flags
        first = self.mol.GetNumAtoms()
        atoms = range(first, first + len(label.atom_glyphs))
        self.mol.InsertMol(label.mol)
        self.atoms[site], self.labels[site] = atoms, label
        for (_, near, far), anchor in zip(links, label.anchors, strict=True):
            self.anchors[site, far.site] = atoms[anchor]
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
        """An oxide of nitrogen, sulfur or phosphorus is often drawn with an arrow, or with one charge or none.

        So is a nitrogen whose fourth bond goes to a variable, which may be such an oxygen or nothing.
        """
        self.mol.UpdatePropertyCache(strict=False)
        for pattern in (_LACKS_ITS_PLUS, _OVERBONDED) if Flag.MARKUSH in self.flags else (_LACKS_ITS_PLUS,):
            for (cation,) in self.mol.GetSubstructMatches(pattern):
                self.mol.GetAtomWithIdx(cation).SetFormalCharge(1)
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
