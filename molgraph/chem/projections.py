"""Notices chairs, Haworth rings and Fischer crosses, whose up and down carry stereo that is not read."""

from collections.abc import Mapping, Sequence

import numpy as np
from rdkit import Chem

_SATURATED_RINGS = [Chem.MolFromSmarts("[R1;!a]1" + "-[R1]" * size + "-1") for size in (4, 5)]
_WITH_DRAWN_HYDROGEN = Chem.MolFromSmarts("[C;D4;!R][#1]")
_FLATTENED = 0.62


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
    sides = np.diff(ring, append=ring[0])
    turns = (sides * np.roll(sides, 1).conj()).imag > 0
    return 0 < turns.sum() < len(ring) or bool(np.ptp(np.imag(ring)) < _FLATTENED * np.ptp(np.real(ring)))


def _is_cross(arms: Sequence[complex]) -> bool:
    return all(min(abs(arm.real), abs(arm.imag)) < 0.15 * abs(arm) for arm in arms)
