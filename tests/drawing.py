"""Draws test pictures with RDKit."""

import cv2
import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D


def canonical(smiles):
    return Chem.CanonSmiles(smiles)


def laid_out(smiles):
    mol = Chem.MolFromSmiles(smiles)
    rdDepictor.Compute2DCoords(mol)
    return rdMolDraw2D.PrepareMolForDrawing(mol, addChiralHs=False)


def draw(mol, *, bond=50, colour=False, highlight=None):
    """A grey picture of a SMILES or a prepared molecule, with a margin; an RGB one in `colour`."""
    drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    options = drawer.drawOptions()
    options.scalingFactor, options.fixedFontSize, options.bondLineWidth = bond / 1.5, round(bond * 0.6), bond / 25
    options.prepareMolsBeforeDrawing = False
    if not colour:
        options.useBWAtomPalette()
    drawer.DrawMolecule(laid_out(mol) if isinstance(mol, str) else mol, highlightAtoms=highlight)
    drawer.FinishDrawing()
    mode = cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE
    picture = cv2.imdecode(np.frombuffer(drawer.GetDrawingText(), np.uint8), mode)
    return cv2.copyMakeBorder(picture, *[bond // 2] * 4, cv2.BORDER_CONSTANT, value=(255, 255, 255))
