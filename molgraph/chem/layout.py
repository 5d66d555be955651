"""A molecule's coordinates. Until it is written out they are the picture's pixels, with y negated to point up."""

from collections.abc import Mapping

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


def lay_out(mol: Chem.Mol, drawn: Mapping[int, complex], bond_length: float) -> None:
    """Puts the `drawn` atoms where they were drawn, and finds room for those that labels stand for."""
    at = np.zeros(mol.GetNumAtoms(), complex)
    if len(drawn) < len(at):
        scale = BOND_LENGTH / bond_length
        fixed = {atom: Point2D(point.real * scale, -point.imag * scale) for atom, point in drawn.items()}
        with rdBase.BlockLogs():
            rdDepictor.Compute2DCoords(mol, canonOrient=False, coordMap=fixed, forceRDKit=True)
        at = points(mol) / scale
    at[list(drawn)] = list(drawn.values())
    place(mol, at)
