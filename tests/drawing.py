"""Draws test pictures with RDKit."""

import cv2
import numpy as np
from PIL import Image, ImageDraw
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D


def canonical(smiles):
    return Chem.CanonSmiles(smiles)


def laid_out(smiles):
    mol = Chem.MolFromSmiles(smiles)
    rdDepictor.Compute2DCoords(mol)
    return rdMolDraw2D.PrepareMolForDrawing(mol, addChiralHs=False)


def draw(mol, *, bond=50, font=0.6, stroke=0.04, colour=False, highlight=None, attachments=False):
    """A grey picture of a SMILES or a prepared molecule, with a margin; an RGB one in `colour`."""
    drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    options = drawer.drawOptions()
    options.scalingFactor = bond / 1.5
    options.fixedFontSize, options.bondLineWidth = round(bond * font), bond * stroke
    options.prepareMolsBeforeDrawing, options.dummiesAreAttachments = False, attachments
    if not colour:
        options.useBWAtomPalette()
    drawer.DrawMolecule(laid_out(mol) if isinstance(mol, str) else mol, highlightAtoms=highlight)
    drawer.FinishDrawing()
    mode = cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE
    picture = cv2.imdecode(np.frombuffer(drawer.GetDrawingText(), np.uint8), mode)
    return cv2.copyMakeBorder(picture, *[bond // 2] * 4, cv2.BORDER_CONSTANT, value=(255, 255, 255))


def labelled(smiles, *labels):
    """A molecule whose asterisks are drawn as the labels, in which <sub> and <sup> work."""
    mol = laid_out(smiles)
    for atom, label in zip((atom for atom in mol.GetAtoms() if not atom.GetAtomicNum()), labels, strict=True):
        atom.SetProp("_displayLabel", label)
        atom.SetProp("_displayLabelW", label)
    return mol


def trimmed(picture):
    x, y, width, height = cv2.boundingRect((picture < 160).astype(np.uint8))
    return picture[y : y + height, x : x + width]


class Paper:
    """A grey page to put drawings, text and lines on."""

    def __init__(self, width=2200, height=2800):
        self.image = Image.new("L", (width, height), 255)
        self.pen = ImageDraw.Draw(self.image)

    @property
    def pixels(self):
        return np.array(self.image)

    def put(self, mol, x, y):
        """Draws with the top left corner of the ink at x, y, and gives the ink's box."""
        picture = trimmed(draw(mol))
        self.image.paste(0, (x, y), Image.fromarray(255 - picture))
        return x, y, x + picture.shape[1], y + picture.shape[0]

    def write(self, text, x, y, size=32):
        self.pen.text((x, y), text, 0, font_size=size)

    def line(self, *points):
        self.pen.line(points, 0, 3)
