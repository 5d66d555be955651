"""Gives a molecule the repeats, ring names and variable positions of its drawing."""

from collections.abc import Collection, Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from molgraph.chem import layout, markush
from molgraph.chem.labels import Label
from molgraph.flags import Flag
from molgraph.grouping import connected
from molgraph.recognise.classes import Mark
from molgraph.recognise.drawing import Bracket, Drawing, Inscription, Repeat, Site

UNREAD = "inscription"
"""On a repeat: which of the drawing's inscriptions is its subscript."""
_OVERSHOOT = 0.05


class Variation:
    """Made before the molecule is sanitised, for it opens a polymer's ends. Groups are added when bonds are final."""

    def __init__(
        self, mol: Chem.RWMol, drawing: Drawing, atoms: Mapping[Site, Sequence[int]], labels: Mapping[Site, Label]
    ) -> None:
        self.mol, self.drawing, self.atoms, self.labels = mol, drawing, atoms, labels
        self.units = [_unit_of(mol, self._as_written(), repeat) for repeat in drawing.repeats]
        if self.units and all(self.units):
            self._open_ends()

    def _as_written(self) -> NDArray[np.complex128]:
        """The places of the atoms, with those of a label on their glyphs."""
        at = np.zeros(self.mol.GetNumAtoms(), complex)
        for site, atoms in self.atoms.items():
            label = self.labels.get(site)
            at[list(atoms)] = [site.characters[glyph].at for glyph in label.atom_glyphs] if label else site.at
        return at

    def _open_ends(self) -> None:
        """One bare bond out of the brackets is a methyl group. Two are the ends of a polymer."""
        ends = {self.atoms[site][0] for site in self.drawing.bare_ends} | {*markush.attachments(self.mol)}
        bonds = (bond for unit in self.units for bond in markush.crossing_bonds(self.mol, unit))
        outer = ends & {atom for bond in bonds for atom in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())}
        outer = outer.difference(*self.units)
        for atom in outer if len(outer) > 1 else ():
            markush.make_attachment(self.mol.GetAtomWithIdx(atom))

    def add_groups(self, flags: set[Flag]) -> set[Flag]:
        """Returns the flags with the kinds that follow."""
        for site, label in self.labels.items():
            for unit, subscript in label.repeats:
                markush.add_repeat(self.mol, [self.atoms[site][atom] for atom in unit], subscript)
        for site in self.drawing.sites:
            if site.mark == Mark.FLOATING and len(self.drawing.neighbours[site]) == 1:
                self._add_positions(self.mol.GetAtomWithIdx(self.atoms[site][0]))
            elif site.text not in ("", "H") and site not in self.atoms:  # An H in a ring says that it is saturated.
                flags = flags | {Flag.MARKUSH}
                if ring := _ring_around(self.mol, layout.points(self.mol), site.at):
                    markush.name_ring(self.mol, ring, site.text)
        if not self.units:
            return flags
        if not all(self.units):
            return flags | {Flag.POLYMER}
        for atoms, repeat in zip(self.units, self.drawing.repeats, strict=True):
            self._add_repeat(atoms, repeat.subscript)
        return flags - {Flag.FRAGMENT} | markush.kinds(self.mol)

    def _add_positions(self, end: Chem.Atom) -> None:
        if atoms := _positions_for(self.mol, layout.points(self.mol), end):
            markush.set_positions(end, atoms)

    def _add_repeat(self, atoms: set[int], subscript: str | Inscription) -> None:
        if isinstance(subscript, str):
            markush.add_repeat(self.mol, atoms, subscript)
        else:
            markush.add_repeat(self.mol, atoms, "?").SetIntProp(UNREAD, self.drawing.inscriptions.index(subscript))


def _unit_of(mol: Chem.Mol, at: NDArray[np.complex128], repeat: Repeat) -> set[int]:
    """The atoms between a pair of brackets; none if the bonds that they cross cut nothing out."""
    bonds = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in mol.GetBonds()]
    pairs = [*bonds, *(bond[::-1] for bond in bonds)]
    brackets = repeat.opening, repeat.closing
    cuts = {(outer, inner) for outer, inner in pairs for one in brackets if _enters(one, at[outer], at[inner])}
    pieces = connected(range(len(at)), [bond for bond in bonds if bond not in cuts and bond[::-1] not in cuts])
    inside = [set(piece) for piece in pieces if any(inner in piece for _, inner in cuts)]
    if len(inside) == 1 and not any(outer in inside[0] for outer, _ in cuts):
        crossed = [one for one in brackets if any(_enters(one, at[outer], at[inner]) for outer, inner in cuts)]
        if all(one in crossed or (((at[[*inside[0]]] - one.at) / one.inward).real > 0).all() for one in brackets):
            return inside[0]
    # Small brackets on either side of a corner need not reach its bonds.
    within = [(at - one.at) / one.inward / one.reach for one in brackets]
    atoms = np.flatnonzero(np.all([(place.real > 0) & (abs(place.imag) < 1.3) for place in within], 0))
    return {int(atoms[0])} if len(atoms) == 1 else set()


def _enters(bracket: Bracket, outer: complex, inner: complex) -> bool:
    start, end = ((point - bracket.at) / bracket.inward / bracket.reach for point in (outer, inner))
    if not start.real < _OVERSHOOT <= end.real:
        return False
    return abs(start.imag + (end - start).imag * start.real / (start - end).real) < 1 + 2 * _OVERSHOOT


def _ring_around(mol: Chem.Mol, at: NDArray[np.complex128], point: complex) -> Sequence[int]:
    """The atoms of the smallest ring that a point lies in, if any."""
    rings = (ring for ring in mol.GetRingInfo().AtomRings() if _holds(at[list(ring)], point))
    return min(rings, key=len, default=())


def _holds(corners: NDArray[np.complex128], point: complex) -> bool:
    polygon = np.column_stack([corners.real, corners.imag]).astype(np.float32)
    return cv2.pointPolygonTest(polygon, (point.real, point.imag), True) > -1


def _positions_for(mol: Chem.Mol, at: NDArray[np.complex128], end: Chem.Atom) -> Collection[int]:
    """The atoms with room for a substituent, in every ring that a floating bond passes through."""
    root = end.GetNeighbors()[0].GetIdx()
    path = np.linspace(at[end.GetIdx()], at[root], 8, endpoint=False)
    rings = (_ring_around(mol, at, point) for point in path)
    atoms = {index for ring in rings if root not in ring for index in ring}
    return [index for index in atoms if _has_room(mol.GetAtomWithIdx(index))] or atoms


def _has_room(atom: Chem.Atom) -> bool:
    return atom.GetTotalNumHs() > 0 if atom.GetAtomicNum() else atom.GetDegree() < 3
