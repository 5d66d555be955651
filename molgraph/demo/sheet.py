"""A pen for the pages of a sample patent. Lengths are in points, from the top left corner."""

import io
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pymupdf
from PIL import Image
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

WIDTH, HEIGHT = 595.2, 841.92  # A4, in whole pixels at 300 dpi
LEFT, RIGHT = 62, 534
CENTRE = (LEFT + RIGHT) / 2
_PIXELS_A_POINT = 300 / 72


class Sheet:
    """A page, filled from the top down."""

    def __init__(self, pdf: pymupdf.Document) -> None:
        self._page = pdf.new_page(width=WIDTH, height=HEIGHT)
        self.y = 50.0

    def text(self, x: float, y: float, text: str, *, size: float = 10, bold: bool = False, align: float = 0) -> None:
        """Write a line. `align` is the share of its width that lies left of x."""
        font = "times-bold" if bold else "times-roman"
        start = x - align * pymupdf.get_text_length(text, font, size)
        self._page.insert_text((start, y), text, fontname=font, fontsize=size)

    def line(self, x0: float, y0: float, x1: float, y1: float, width: float = 0.6) -> None:
        self._page.draw_line((x0, y0), (x1, y1), width=width)

    def heading(self, text: str) -> None:
        self.text(CENTRE, self.y + 18, text, bold=True, align=0.5)
        self.y += 28

    def paragraph(self, text: str, left: float = LEFT, right: float = RIGHT) -> None:
        box = pymupdf.Rect(left, self.y, right, HEIGHT)
        spare = self._page.insert_textbox(
            box, text, fontname="times-roman", fontsize=10, lineheight=1.35, align=pymupdf.TEXT_ALIGN_JUSTIFY
        )
        self.y = HEIGHT - spare + 6

    def molecule(self, x: float, y: float, smiles: str) -> None:
        """Draw a molecule around a point."""
        picture = _draw(smiles)
        half = pymupdf.Point(picture.size) / _PIXELS_A_POINT / 2
        corner = pymupdf.Point(x, y) - half
        self._page.insert_image(pymupdf.Rect(corner, corner + half * 2), stream=_png(picture))

    def figure(self, smiles: str, caption: str, x: float = CENTRE) -> None:
        self.molecule(x, self.y + 55, smiles)
        self.text(x, self.y + 125, caption, align=0.5)
        self.y += 140

    def table(self, heads: Sequence[str], rows: Sequence[tuple[str, str, str]]) -> None:
        """A ruled table whose rows are a number, a molecule and a measurement."""
        edges, top = (LEFT, LEFT + 70, RIGHT - 100, RIGHT), self.y
        centres = [(left + right) / 2 for left, right in pairwise(edges)]
        for x, head in zip(centres, heads, strict=True):
            self.text(x, top + 15, head, bold=True, align=0.5)
        rules = [top, *(top + 22 + 112 * row for row in range(len(rows) + 1))]
        for y, (number, smiles, measurement) in zip(rules[1:], rows, strict=False):
            self.text(centres[0], y + 60, number, align=0.5)
            self.molecule(centres[1], y + 56, smiles)
            self.text(centres[2], y + 60, measurement, align=0.5)
        for y in rules:
            self.line(LEFT, y, RIGHT, y)
        for x in edges:
            self.line(x, top, x, rules[-1])
        self.y = rules[-1] + 14

    def scheme(self, molecules: Sequence[str], reagents: Sequence[str]) -> None:
        """Molecules in a row, with an arrow and its reagent between each two."""
        y, centres = self.y + 55, np.linspace(LEFT + 50, RIGHT - 55, len(molecules)).tolist()
        for number, (x, smiles) in enumerate(zip(centres, molecules, strict=True), 1):
            self.molecule(x, y, smiles)
            self.text(x, y + 62, str(number), bold=True, align=0.5)
        for (left, right), reagent in zip(pairwise(centres), reagents, strict=True):
            x = (left + right) / 2 - 4
            self.line(x - 22, y, x + 17, y, 0.8)
            self._page.draw_polyline([(x + 15, y - 2.2), (x + 22, y), (x + 15, y + 2.2)], fill=0, closePath=True)
            self.text(x, y - 7, reagent, size=8, align=0.5)
        self.y += 135


def scanned(pdf: pymupdf.Document) -> pymupdf.Document:
    """The document as an office's scanner leaves it: a 1-bit picture a page, askew and ragged, with no text."""
    scan, random = pymupdf.open(), np.random.default_rng(0)
    for page in pdf:
        grey = page.get_pixmap(dpi=300, colorspace=pymupdf.csGRAY).pil_image()
        askew = np.asarray(grey.rotate(0.3, Image.Resampling.BILINEAR, fillcolor=255))
        paper = askew > random.integers(110, 190, askew.shape, np.uint8)
        scan.new_page(width=WIDTH, height=HEIGHT).insert_image(page.rect, stream=_png(Image.fromarray(paper)))
    return scan


def _draw(smiles: str) -> Image.Image:
    drawer = rdMolDraw2D.MolDraw2DCairo(-1, -1)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.scalingFactor = 44  # gives bonds of 5.5 mm at 300 dpi
    options.fixedFontSize = 40
    options.bondLineWidth = 3
    options.additionalAtomLabelPadding = 0.1
    options.multipleBondOffset = 0.18
    mol = Chem.MolFromSmiles(smiles)
    for atom in mol.GetAtoms():
        if atom.HasProp("atomLabel"):
            atom.SetProp("atomLabel", re.sub(r"\d+", r"<sup>\g<0></sup>", atom.GetProp("atomLabel")))
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, mol)
    drawer.FinishDrawing()
    return Image.open(io.BytesIO(drawer.GetDrawingText())).convert("L")


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()
