"""Many molecules as one graph in arrays, so that a step along a bond is taken in all of them at once.

RDKit takes 30 µs to load and match a molecule, which is too long for a ring that 100,000 of them have. The arrays know
only elements and bond orders. That settles a plain pattern, and leaves RDKit fewer molecules for any other.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rdkit import Chem

type Mask = NDArray[np.bool_]
type Numbers = NDArray[np.intp]

SCREEN_BITS = 1024
_LONGEST_PATH = 6
_AROMATIC = 3
_MOST_WAYS = 100
"""For each molecule. A long chain can be laid on fused rings in countless ways, while RDKit stops at the first."""
COLUMNS = ("elements", "degrees", "steps", "orders")
"""For each atom, its element and its number of bonds. For each of those bonds in turn, how far on its other atom is,
and twice its order. An element or an order of 0 is unknown."""


def tabulate(mols: list[Chem.Mol]) -> pa.Table:
    return pa.table([pa.array(rows) for rows in zip(*map(_arrays, mols), strict=True)], COLUMNS)


def _arrays(mol: Chem.Mol) -> tuple[NDArray[Any], ...]:
    starts, ends = Chem.GetAdjacencyMatrix(mol, force=True).nonzero()
    orders = Chem.GetAdjacencyMatrix(mol, useBO=True, force=True)
    return (
        np.array([mol.GetAtomWithIdx(atom).GetAtomicNum() for atom in range(len(orders))], np.uint8),
        np.bincount(starts, minlength=len(orders)).astype(np.uint8),
        (ends - starts).astype(np.int16),
        (2 * np.minimum(orders, orders.T)[starts, ends]).astype(np.uint8),  # A dative bond counts at one end only.
    )


class Graphs:
    def __init__(self, table: pa.Table) -> None:
        self._elements, self._degrees, self._steps, self._orders = (
            pc.list_flatten(table[name]).to_numpy() for name in COLUMNS
        )
        self._count = len(table)
        self._molecule = np.repeat(np.arange(self._count), pc.list_value_length(table["elements"]).to_numpy())
        self._last_bonds = self._degrees.cumsum(dtype=np.intp)

    def screens(self) -> NDArray[np.uint64]:
        """A bit for each path and each small ring. A molecule has every bit that any of its substructures has."""
        bits = np.zeros((self._count, SCREEN_BITS), bool)
        first = before = atoms = np.flatnonzero(self._elements)
        paths = np.zeros(len(atoms), np.uint32)
        for length in range(_LONGEST_PATH + 1):
            paths = _mixed(paths, self._elements[atoms])
            bits[self._molecule[atoms], paths % SCREEN_BITS] = True
            rings = np.flatnonzero(atoms == first)
            bits[self._molecule[atoms[rings]], ~paths[rings] % SCREEN_BITS] = True
            if length < _LONGEST_PATH:
                ways, orders, reached = self._step(atoms)
                on = np.flatnonzero((reached != before[ways]) & (orders > 0) & (self._elements[reached] > 0))
                ways = ways[on]
                first, before, atoms, paths = first[ways], atoms[ways], reached[on], _mixed(paths[ways], orders[on])
        return np.packbits(bits, axis=1).view(np.uint64)

    def having(self, pattern: Chem.Mol) -> Mask | None:
        """The molecules with the elements and bonds of one piece of a pattern. None if there are too many ways."""
        suits = list(map(self._suits, pattern.GetAtoms()))
        counts = [int(np.count_nonzero(mask)) for mask in suits]
        first = int(np.argmin(counts))
        placed = {first: np.flatnonzero(suits[first])}
        for start, end in _walk(pattern, first, counts):
            ways, orders, reached = self._step(placed[start])
            order = 2 * pattern.GetBondBetweenAtoms(start, end).GetBondTypeAsDouble()
            holds = np.flatnonzero(suits[end][reached] & (orders == order if order else True))
            for atom, places in placed.items():
                holds = holds[(places[ways[holds]] == reached[holds]) == (atom == end)]
            if len(holds) > _MOST_WAYS * self._count:
                return None
            placed = {atom: places[ways[holds]] for atom, places in placed.items()} | {end: reached[holds]}
        return np.bincount(self._molecule[placed[first]], minlength=self._count) > 0

    def _step(self, atoms: Numbers) -> tuple[Numbers, NDArray[Any], Numbers]:
        """For every bond of these atoms: which of them it leaves, its order, and the atom that it reaches."""
        degrees = self._degrees[atoms]
        ways = np.repeat(np.arange(len(atoms)), degrees)
        bonds = np.arange(len(ways)) + (self._last_bonds[atoms] - degrees.cumsum(dtype=np.intp))[ways]
        return ways, self._orders[bonds], atoms[ways] + self._steps[bonds]

    def _suits(self, atom: Chem.Atom) -> Mask:
        suits = self._degrees >= atom.GetDegree()
        if atom.GetAtomicNum():
            suits &= self._elements == atom.GetAtomicNum()
        if atom.GetIsAromatic() and not any(bond.GetBondType() == Chem.BondType.AROMATIC for bond in atom.GetBonds()):
            so_far = np.r_[0, (self._orders == _AROMATIC).cumsum()]
            suits &= so_far[self._last_bonds] > so_far[self._last_bonds - self._degrees]
        return suits


def _mixed(hashes: NDArray[np.uint32], values: NDArray[Any]) -> NDArray[np.uint32]:
    hashes = (hashes + values) * np.uint32(0x9E3779B1)
    return hashes ^ (hashes >> 15)


def _walk(pattern: Chem.Mol, first: int, counts: list[int]) -> Iterator[tuple[int, int]]:
    """Each bond, from an atom that has been reached. Those that leave fewest ways go first: rings, then rare atoms."""
    left = {(atom.GetIdx(), other.GetIdx()) for atom in pattern.GetAtoms() for other in atom.GetNeighbors()}
    reached = {first}
    while onward := [bond for bond in left if bond[0] in reached]:
        start, end = min(onward, key=lambda bond: (bond[1] not in reached, counts[bond[1]]))
        yield start, end
        reached.add(end)
        left -= {(start, end), (end, start)}
