"""Drawings whose up and down carry stereo. Haworth rings are read; chairs and Fischer crosses are only noticed."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from rdkit import Chem

_SATURATED_RINGS = [Chem.MolFromSmarts("[R1;!a]1" + "-[R1]" * size + "-1") for size in (4, 5)]
_WITH_DRAWN_HYDROGEN = Chem.MolFromSmarts("[C;D4;!R][#1]")
_FLATTENED = 0.62
_UPRIGHT = 0.3
"""The sine of the angle within which a bond points up or down."""


def projections(mol: Chem.Mol, drawn: Mapping[int, complex]) -> list[tuple[set[int], int]]:
    """The atoms of each, and how many of them must be stereocentres for it to say anything."""
    rings = [ring for pattern in _SATURATED_RINGS for ring in mol.GetSubstructMatches(pattern)]
    found = [
        (set(ring), 2) for ring in rings if drawn.keys() >= set(ring) and _in_perspective([drawn[k] for k in ring])
    ]
    for centre, _ in mol.GetSubstructMatches(_WITH_DRAWN_HYDROGEN):
        atoms = [centre, *(atom.GetIdx() for atom in mol.GetAtomWithIdx(centre).GetNeighbors())]
        if drawn.keys() >= set(atoms) and _is_cross([drawn[atom] - drawn[centre] for atom in atoms[1:]]):
            found.append(({centre}, 1))
    return found


def _in_perspective(ring: Sequence[complex]) -> bool:
    """Dented, or seen from the side."""
    xs, ys = [corner.real for corner in ring], [corner.imag for corner in ring]
    return _is_dented(ring) or max(ys) - min(ys) < _FLATTENED * (max(xs) - min(xs))


def _is_dented(ring: Sequence[complex]) -> bool:
    sides = [ring[k] - ring[k - 1] for k in range(len(ring))]
    return len({(side * sides[k - 1].conjugate()).imag > 0 for k, side in enumerate(sides)}) > 1


def _is_cross(arms: Sequence[complex]) -> bool:
    return all(min(abs(arm.real), abs(arm.imag)) < 0.15 * abs(arm) for arm in arms)


def haworth_centres(
    mol: Chem.Mol, drawn: Mapping[int, complex], heavy: Collection[frozenset[int]], centres: set[int]
) -> Iterator[tuple[set[int], dict[int, Chem.ChiralType]]]:
    """The rings that are certainly seen from above their front edge, with the configuration of their centres.

    `heavy` are the bonds that are drawn bold or as solid wedges.
    """
    for ring in mol.GetRingInfo().AtomRings():
        if len(ring) in (5, 6) and drawn.keys() >= {*ring} and _faces_the_viewer(ring, drawn, heavy):
            tags = {atom: _from_above(mol.GetAtomWithIdx(atom), ring, drawn) for atom in centres.intersection(ring)}
            if tags and all(tags.values()):
                yield set(ring), tags


def _faces_the_viewer(ring: Sequence[int], drawn: Mapping[int, complex], heavy: Collection[frozenset[int]]) -> bool:
    """It has a level bottom edge, and is flattened or has its heavy bonds there."""
    left, right = sorted(ring, key=lambda atom: drawn[atom].imag)[-2:]
    front, corners = drawn[right] - drawn[left], [drawn[atom] for atom in ring]
    bold = [bond for bond in heavy if bond <= {*ring}]
    if abs(front.imag) > 0.1 * abs(front) or _is_dented(corners) or not all(bond & {left, right} for bond in bold):
        return False
    return len(bold) > 1 or _in_perspective(corners)


def _from_above(atom: Chem.Atom, ring: Sequence[int], drawn: Mapping[int, complex]) -> Chem.ChiralType:
    """Unspecified unless each substituent points straight up or down."""
    at, arms, heights = drawn[atom.GetIdx()], [], []
    outward = at - sum(drawn[index] for index in ring) / len(ring)
    for other in (bond.GetOtherAtomIdx(atom.GetIdx()) for bond in atom.GetBonds()):
        arm = drawn.get(other, at) - at
        if other in ring:
            arms.append((arm.real, -arm.imag, 0.0))
            continue
        if abs(arm.real) >= _UPRIGHT * abs(arm):
            return Chem.ChiralType.CHI_UNSPECIFIED
        heights.append(arm.imag)
        arms.append((outward.real, -outward.imag, -3 * arm.imag))
    if len(heights) > 1 and heights[0] * heights[1] > 0:
        return Chem.ChiralType.CHI_UNSPECIFIED
    return Chem.ChiralType.CHI_TETRAHEDRAL_CCW if np.linalg.det(arms[:3]) > 0 else Chem.ChiralType.CHI_TETRAHEDRAL_CW
