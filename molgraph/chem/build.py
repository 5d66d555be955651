"""Builds the molecule that a drawing shows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rdkit import Chem, rdBase

from molgraph.chem import layout, stereo
from molgraph.chem.labels import Abbreviations, Glyph, Link, Side, parse_label
from molgraph.flags import Flag
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.drawing import Bond, Drawing, End, Site

_BOND_TYPES = {
    Edge.DOUBLE: Chem.BondType.DOUBLE,
    Edge.TRIPLE: Chem.BondType.TRIPLE,
    Edge.AROMATIC: Chem.BondType.AROMATIC,
}
_MARK_FLAGS = {Mark.ATTACHMENT: Flag.FRAGMENT, Mark.FLOATING: Flag.MARKUSH, Mark.BRACKET: Flag.POLYMER}
_CHARGES = {"+": 1, "-": -1}
_DATIVE_OXIDE = Chem.MolFromSmarts("[$([#7+0;v4,$(*(:*):*)]),$([#16D3,#16D4;!$(*=*)]),$([#15D4;!$(*=*)])]-[#8D1+0]")


_CONFIDENCE = "confidence"
_CERTAIN = 0.995


class Molecule(NamedTuple):
    mol: Chem.Mol | None
    """Sanitised, with stereo and the drawing's coordinates (see `layout`); None if it breaks the rules of valence."""
    flags: frozenset[Flag]


def build(drawing: Drawing, abbreviations: Abbreviations) -> Molecule:
    with rdBase.BlockLogs():
        builder = _Builder(drawing, abbreviations)
        return Molecule(builder.finish(), frozenset(builder.flags))


def confidences(elements: Iterable[Chem.Atom | Chem.Bond]) -> tuple[float, ...]:
    """How sure the reader was of each of some atoms or bonds of a built molecule."""
    return tuple(element.GetDoubleProp(_CONFIDENCE) if element.HasProp(_CONFIDENCE) else 1.0 for element in elements)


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
        self.superatoms: list[tuple[str, range]] = []
        self.hydrogens: dict[int, int] = {}

        for site, links in drawing.neighbours.items():
            if site.mark in _MARK_FLAGS:
                self.flags.add(_MARK_FLAGS[site.mark])
            if links:
                (self._add_mark if site.mark else self._add_label)(site, links)
            elif not site.mark:
                self.flags.add(Flag.MARKUSH)  # The name of a ring.
        for bond in drawing.bonds:
            self.mol.AddBond(*self._atoms_of(bond), _BOND_TYPES.get(bond.kind, Chem.BondType.SINGLE))

    def finish(self) -> Chem.Mol | None:
        self._complete_oxides()
        if Chem.SanitizeMol(self.mol, catchErrors=True):
            self.flags.add(Flag.INVALID_VALENCE)
            return None
        if any(self.mol.GetAtomWithIdx(atom).GetTotalNumHs() != count for atom, count in self.hydrogens.items()):
            self.flags.add(Flag.HYDROGEN_COUNT)
        layout.lay_out(self.mol, self.drawn, self.drawing.bond_length)
        bare = {self.drawing.neighbours[site][0][0] for site in self.drawing.bare_ends}
        marked = (bond for bond in self.drawing.bonds if bond.kind in stereo.MARKS)
        marks = [stereo.StereoMark(*self._atoms_of(bond), bond.kind, bond in bare) for bond in marked]
        self.flags |= stereo.perceive(self.mol, marks, self.drawn)
        self._record_confidence()
        for text, atoms in self.superatoms:
            _add_superatom(self.mol, text, atoms)
        return self.mol.GetMol()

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
        label = parse_label(glyphs_of(site), drawn_links, self.abbreviations)
        self.flags |= label.flags
        atoms = range(self.mol.GetNumAtoms(), self.mol.GetNumAtoms() + label.mol.GetNumAtoms())
        self.mol.InsertMol(label.mol)
        self.atoms[site] = atoms
        for (bond, near, _), anchor in zip(links, label.anchors, strict=True):
            self.atom_at[bond, site] = atoms[anchor]
            self.drawn.setdefault(atoms[anchor], near.at)
        if len(atoms) > 1 or label.text == "Me":
            self.superatoms.append((label.text, atoms))
        self._note_hydrogens(atoms[0], in_circle=any(bond.kind == Edge.AROMATIC for bond, _, _ in links))

    def _note_hydrogens(self, index: int, in_circle: bool) -> None:
        """Drawn hydrogens settle the valence of an atom that has a choice, and are a check on one that has none."""
        atom = self.mol.GetAtomWithIdx(index)
        if atom.HasProp("drawn_hydrogens"):
            self.hydrogens[index] = atom.GetIntProp("drawn_hydrogens")
            if in_circle or atom.GetSymbol() not in ("C", "N", "O"):
                atom.SetNumExplicitHs(self.hydrogens[index])

    def _complete_oxides(self) -> None:
        """An oxide of nitrogen, sulfur or phosphorus is often drawn with an arrow, or without its charges."""
        self.mol.UpdatePropertyCache(strict=False)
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


def _add_superatom(mol: Chem.RWMol, text: str, atoms: range) -> None:
    group = Chem.CreateMolSubstanceGroup(mol, "SUP")
    group.SetProp("LABEL", text)
    group.SetAtoms(list(atoms))
    bonds = (bond for atom in atoms for bond in mol.GetAtomWithIdx(atom).GetBonds())
    group.SetBonds([b.GetIdx() for b in bonds if (b.GetBeginAtomIdx() in atoms) != (b.GetEndAtomIdx() in atoms)])
