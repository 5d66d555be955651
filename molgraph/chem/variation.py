"""Finds the atoms that a drawing's brackets, ring names and bonds into a ring refer to."""

from collections.abc import Collection, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from molgraph.grouping import connected
from molgraph.recognise.drawing import Bracket, Repeat

_OVERSHOOT = 0.05


def unit_of(mol: Chem.Mol, at: NDArray[np.complex128], repeat: Repeat) -> set[int]:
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


def ring_around(mol: Chem.Mol, at: NDArray[np.complex128], point: complex) -> Sequence[int]:
    """The atoms of the smallest ring that a point lies in, if any."""
    rings = (ring for ring in mol.GetRingInfo().AtomRings() if _holds(at[list(ring)], point))
    return min(rings, key=len, default=())


def _holds(corners: NDArray[np.complex128], point: complex) -> bool:
    polygon = np.column_stack([corners.real, corners.imag]).astype(np.float32)
    return cv2.pointPolygonTest(polygon, (point.real, point.imag), True) > -1


def positions_for(mol: Chem.Mol, at: NDArray[np.complex128], end: Chem.Atom) -> Collection[int]:
    """The atoms with room for a substituent, in every ring that a floating bond passes through."""
    root = end.GetNeighbors()[0].GetIdx()
    path = np.linspace(at[end.GetIdx()], at[root], 8, endpoint=False)
    rings = (ring_around(mol, at, point) for point in path)
    atoms = {index for ring in rings if root not in ring for index in ring}
    return [index for index in atoms if _has_room(mol.GetAtomWithIdx(index))] or atoms


def _has_room(atom: Chem.Atom) -> bool:
    return atom.GetTotalNumHs() > 0 if atom.GetAtomicNum() else atom.GetDegree() < 3
