"""A molecule's coordinates. Until it is written out they are the picture's pixels, with y negated to point up."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor
from rdkit.Geometry import Point2D

BOND_LENGTH = 1.5
"""RDKit's."""


def points(mol: Chem.Mol) -> NDArray[np.complex128]:
    """Each atom's place in the picture."""
    return mol.GetConformer().GetPositions() @ np.array([1, -1j, 0])


def place(mol: Chem.Mol, at: NDArray[np.complex128]) -> None:
    conformer = Chem.Conformer(len(at))
    conformer.SetPositions(np.column_stack([at.real, -at.imag, np.zeros(len(at))]))
    conformer.Set3D(False)
    mol.RemoveAllConformers()
    mol.AddConformer(conformer)


def normalise(mol: Chem.Mol) -> None:
    """Centres it, at the usual bond length."""
    at = points(mol)
    begins, ends = np.triu(Chem.GetAdjacencyMatrix(mol, force=True)).nonzero()
    lengths = np.sort(abs(at[begins] - at[ends]))
    place(mol, (at - at.mean()) * BOND_LENGTH / (lengths[len(lengths) // 2] or 1 if len(lengths) else 1))


@lru_cache(maxsize=2000)
def _shape(group: Chem.Mol, anchor: int, order: int) -> NDArray[np.complex128]:
    """The places of a group's atoms, with its anchor at 0 and its one bond coming from -1."""
    mol = Chem.RWMol(group)
    mol.AddBond(anchor, mol.AddAtom(Chem.Atom(6)), Chem.BondType.values[order])
    with rdBase.BlockLogs():
        Chem.SanitizeMol(mol, catchErrors=True)
        rdDepictor.Compute2DCoords(mol, forceRDKit=True)
    at = points(mol)
    return (at[:-1] - at[anchor]) / (at[anchor] - at[-1])


def unfold(
    group: Chem.Mol, anchor: int, order: int, at: complex, way: complex, others: NDArray[np.complex128]
) -> NDArray[np.complex128]:
    """Places for the atoms of a group at the end of a bond, on the side where they keep clear of `others`."""
    shape = _shape(group, anchor, order)
    sides = at + way * np.array([shape, shape.conj()])
    crowding = (1 / (abs(sides[:, :, None] - others) + 1) ** 2).sum((1, 2))
    return sides[crowding.argmin()]


def lay_out(mol: Chem.Mol, drawn: Mapping[int, complex], bond_length: float) -> None:
    """Puts the `drawn` atoms where they were drawn, and finds room for those that labels stand for."""
    at = np.zeros(mol.GetNumAtoms(), complex)
    if len(drawn) < len(at):
        scale = BOND_LENGTH / bond_length
        fixed = {atom: Point2D(point.real * scale, -point.imag * scale) for atom, point in drawn.items()}
        with rdBase.BlockLogs():
            try:
                rdDepictor.Compute2DCoords(mol, canonOrient=False, coordMap=fixed, forceRDKit=True)
            except RuntimeError:  # Two drawn atoms share a place, so there is no direction to go by.
                rdDepictor.Compute2DCoords(mol, forceRDKit=True)
                place(mol, points(mol) + np.mean(list(drawn.values())) * scale)
        at = points(mol) / scale
    at[list(drawn)] = list(drawn.values())
    place(mol, at)
