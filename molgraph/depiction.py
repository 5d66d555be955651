"""Pictures of what was read, turned and laid out as it was drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

_DOUBTFUL = 0.9
"""An atom or bond with less confidence is highlighted."""

_AMBER, _RED = (1.0, 0.82, 0.35), (1.0, 0.55, 0.5)
type _Colours = dict[int, tuple[float, float, float]]


def svg(
    molblock: str, atom_confidence: Sequence[float] = (), bond_confidence: Sequence[float] = (), legend: str = ""
) -> str:
    doubts = _colours(atom_confidence), _colours(bond_confidence)
    return _draw(rdMolDraw2D.MolDraw2DSVG(360, 260), molblock, *doubts, legend)


def png(molblock: str, width: int, height: int) -> bytes:
    return _draw(rdMolDraw2D.MolDraw2DCairo(width, height), molblock, {}, {})


def _colours(confidences: Sequence[float]) -> _Colours:
    return {index: _AMBER if value >= 0.5 else _RED for index, value in enumerate(confidences) if value < _DOUBTFUL}


def _keep_brackets(mol: Chem.Mol) -> None:
    """Abbreviations are shown spelt out. A superatom of one dummy atom is an R label."""
    original = Chem.Mol(mol)
    Chem.ClearMolSubstanceGroups(mol)
    for group in (group for group in Chem.GetMolSubstanceGroups(original) if group.GetAtoms()):
        atom = mol.GetAtomWithIdx(group.GetAtoms()[0])
        if group.GetProp("TYPE") != "SUP":
            Chem.AddMolSubstanceGroup(mol, group).ClearProp("CONNECT")
        elif len(group.GetAtoms()) == 1 and not atom.GetAtomicNum() and group.HasProp("LABEL"):
            atom.SetProp("_displayLabel", group.GetProp("LABEL"))


def _draw(drawer: rdMolDraw2D.MolDraw2D, molblock: str, atoms: _Colours, bonds: _Colours, legend: str = "") -> Any:
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(molblock, removeHs=False) or Chem.Mol()
    for atom in mol.GetAtoms():
        if atom.HasProp("molFileAlias"):
            atom.SetProp("_displayLabel", atom.GetProp("molFileAlias"))
    _keep_brackets(mol)
    if mol.GetNumAtoms() and len(np.unique(mol.GetConformer().GetPositions(), axis=0)) < mol.GetNumAtoms():
        rdDepictor.Compute2DCoords(mol)  # A bond between two atoms in one place has no direction to be drawn in.
    Chem.ReapplyMolBlockWedging(mol)
    mol = rdMolDraw2D.PrepareMolForDrawing(mol, addChiralHs=False, wedgeBonds=False)
    options = drawer.drawOptions()
    options.useAvalonAtomPalette()
    options.addStereoAnnotation = bool(mol.GetStereoGroups())
    options.prepareMolsBeforeDrawing, options.bondLineWidth, options.highlightRadius = False, 2, 0.4
    options.fixedBondLength, options.legendFontSize = drawer.Width() / 9, 13
    drawer.DrawMolecule(mol, list(atoms), list(bonds), atoms, bonds, legend=legend)
    drawer.FinishDrawing()
    return drawer.GetDrawingText()
