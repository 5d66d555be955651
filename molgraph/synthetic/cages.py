"""Bridged rings and chairs in perspective, as people draw adamantane and sugars."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers
from rdkit.Geometry import Point2D

from molgraph.synthetic.dice import Dice
from molgraph.synthetic.geometry import clearance
from molgraph.synthetic.molecule import RDKIT_BOND

_LARGEST = 14
_CHAIR = Chem.MolFromSmarts("[CX4]1[CX4][CX4][CX4][CX4][CX4,O]1")
_CHAIR_CLEARANCE = 0.575
"""A chair looks like one from where its atoms clear its bonds by this many angstroms."""


def in_perspective(mol: Chem.Mol, dice: Dice) -> dict[int, Point2D]:
    """Places for the atoms of one ring system, or for none."""
    cage = _bridged(mol) if dice.chance(0.8) else []
    atoms = cage or (sorted(mol.GetSubstructMatch(_CHAIR)) if dice.chance(0.12) else [])
    if not 0 < len(atoms) <= _LARGEST:
        return {}
    frame = Chem.RWMol()
    for _ in atoms:
        frame.AddAtom(Chem.Atom(6))
    for first, second in np.argwhere(np.triu(Chem.GetAdjacencyMatrix(mol)[np.ix_(atoms, atoms)])).tolist():
        frame.AddBond(first, second, Chem.BondType.SINGLE)
    if (model := _model(Chem.MolToSmiles(frame))) is None:
        return {}
    xyz, ends = model
    views = (
        xyz
        @ np.linalg.qr(dice.bulk().standard_normal((dice.whole(2, dice.one_of((8, 30))), 3, 3)))[0]
        @ np.array([1, 1j, 0])
    )
    room = clearance(views, ends)
    view = views[room.argmax() if cage else abs(room - _CHAIR_CLEARANCE).argmin()]
    view *= RDKIT_BOND * dice.between(0.9, 1.3) / abs(np.diff(view[ends])).mean()
    view += dice.scatter(len(view)) * dice.span({(0, 0.1): 2, (0.1, 0.25): 1})
    order = frame.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"]
    return {atoms[index]: Point2D(point.real, point.imag) for index, point in zip(order, view, strict=True)}


def _bridged(mol: Chem.Mol) -> list[int]:
    rings = [set(ring) for ring in mol.GetRingInfo().AtomRings()]
    system = next((ring for ring in rings for other in rings if ring != other and len(ring & other) > 2), set())
    while fused := [ring for ring in rings if len(ring & system) > 1 and not ring <= system]:
        system = system.union(*fused)
    return sorted(system)


@lru_cache(4096)
def _model(smiles: str) -> tuple[NDArray[np.float64], NDArray[np.intp]] | None:
    mol = Chem.MolFromSmiles(smiles)
    if mol is None or rdDistGeom.EmbedMolecule(mol, maxAttempts=2, randomSeed=1, useBasicKnowledge=False) < 0:
        return None
    rdForceFieldHelpers.UFFOptimizeMolecule(mol)
    return mol.GetConformer().GetPositions(), np.argwhere(np.triu(Chem.GetAdjacencyMatrix(mol)))
