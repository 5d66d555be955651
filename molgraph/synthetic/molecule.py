"""A molecule as something to draw: plain atoms and bonds at points, which are quicker to work on than RDKit's."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from molgraph.recognise.classes import Edge
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.geometry import Points, direction

RDKIT_BOND = 1.5
SPARE = "*"
"""The symbol of an atom that stands for any substituent."""


@dataclass(slots=True)
class Atom:
    symbol: str
    hydrogens: int
    charge: int
    isotope: int
    neighbours: list[int] = field(default_factory=list)
    cyclic: bool = False
    order: int = 1
    """That of its highest bond."""
    group: list[str] | None = None
    """The abbreviation that it stands for, in parts."""

    @property
    def saturated(self) -> bool:
        return self.order == 1


class Bond(NamedTuple):
    first: int
    second: int
    kind: Edge
    cyclic: bool


class Branch(NamedTuple):
    """A bond in no ring, and the atoms that move with its tip."""

    base: int
    tip: int
    atoms: NDArray[np.intp]


class Molecule:
    def __init__(self, mol: Chem.Mol, root: int = 0) -> None:
        """`mol` is kekulised and laid out. Branches point away from `root`."""
        self.points: Points = mol.GetConformer().GetPositions() @ np.array([1, -1j, 0]) / RDKIT_BOND
        atoms = [mol.GetAtomWithIdx(index) for index in range(mol.GetNumAtoms())]
        self.atoms = [Atom(a.GetSymbol(), a.GetTotalNumHs(), a.GetFormalCharge(), a.GetIsotope()) for a in atoms]
        orders = Chem.GetAdjacencyMatrix(mol, useBO=True, force=True)  # Far quicker than a call for each bond.
        if (orders != orders.T).any():  # A dative bond counts at only one end, and in no ring unless asked.
            Chem.GetSymmSSSR(mol, includeDativeBonds=True)
        self.rings: list[tuple[int, ...]] = list(mol.GetRingInfo().AtomRings())
        self.aromatic = [ring for ring in self.rings if all(atoms[index].GetIsAromatic() for index in ring)]
        orders = np.triu(np.maximum(orders, orders.T)).astype(int).clip(0, 3)
        self.ends = np.argwhere(orders)
        sides = {frozenset(pair) for ring in self.rings for pair in pairwise(ring + ring[:1])}
        self.bonds = [self._join(a, b, orders.item(a, b), frozenset((a, b)) in sides) for a, b in self.ends.tolist()]
        self.branches = self._branches(root)

    def headings(self, atom: int) -> list[complex]:
        here = self.points.item(atom)
        return [direction(self.points.item(other) - here) for other in self.atoms[atom].neighbours]

    def step(self, branch: Branch) -> complex:
        return self.points.item(branch.tip) - self.points.item(branch.base)

    def swing(self, branch: Branch, rotation: complex) -> None:
        pivot = self.points[branch.base]
        self.points[branch.atoms] = pivot + (self.points[branch.atoms] - pivot) * rotation

    def lengthen(self, branch: Branch, share: float) -> None:
        self.points[branch.atoms] += self.step(branch) * share

    def _join(self, first: int, second: int, order: int, cyclic: bool) -> Bond:
        for atom, other in ((self.atoms[first], second), (self.atoms[second], first)):
            atom.neighbours.append(other)
            atom.cyclic |= cyclic
            atom.order = max(atom.order, order)
        return Bond(first, second, Edge(order), cyclic)

    def _branches(self, root: int) -> list[Branch]:
        """Depth first, so that the atoms beyond a bond follow each other."""
        parents: dict[int, int] = {}
        pending = [(atom, -1) for atom in (*range(len(self.atoms)), root)]
        while pending:
            atom, parent = pending.pop()
            if atom not in parents:
                parents[atom] = parent
                pending += [(other, atom) for other in self.atoms[atom].neighbours]
        sizes, order = dict.fromkeys([*parents, -1], 1), np.array(list(parents))
        for atom, parent in reversed(parents.items()):
            sizes[parent] += sizes[atom]
        open_bonds = {pair for a, b, _, cyclic in self.bonds if not cyclic for pair in ((a, b), (b, a))}
        return [
            Branch(parent, atom, order[place : place + sizes[atom]])
            for place, (atom, parent) in enumerate(parents.items())
            if (parent, atom) in open_bonds
        ]


def substituted(mol: Chem.Mol, dice: Dice) -> Chem.Mol:
    """With some hydrogens drawn out, and others swapped for spare atoms."""
    groups, hydrogens = dice.weighted({0: 5, 0.06: 4, 0.2: 1}), dice.weighted({0: 5, 0.6: 1})
    if not groups and not hydrogens:
        return mol
    edited = Chem.RWMol(mol)
    for index in range(mol.GetNumAtoms()):
        atom = edited.GetAtomWithIdx(index)
        if count := atom.GetTotalNumHs():
            shown = dice.chance(hydrogens) and (atom.GetAtomicNum() != 6 or atom.GetDegree() == 3 or dice.chance(0.05))
            if shown or dice.chance(groups):
                atom.SetNoImplicit(True)
                atom.SetNumExplicitHs(count - 1)
                edited.AddBond(index, edited.AddAtom(Chem.Atom(int(shown))), Chem.BondType.SINGLE)
    edited.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(edited)
    return edited
