"""Sets a page of a patent as a PDF, and opens it typeset or scanned."""

from unittest.mock import patch

import cv2
import pymupdf

from molgraph.sources import Page
from molgraph.sources.pdf import PdfFile
from tests.drawing import draw, trimmed

POINTS = 72 / 300
PROSE = "The mixture was stirred overnight, then washed with brine"
ANILINE, PYRIDINE, ACID = "Nc1ccc(Cl)cc1", "COc1ccc(C#N)cn1", "OC(=O)c1ccc(F)cc1"


class Leaf:
    """Positions are in points on a Letter page."""

    def __init__(self):
        self.pdf = pymupdf.open()
        self.page = self.pdf.new_page(width=612, height=792)

    def put(self, mol, x, y):
        picture = trimmed(draw(mol))
        box = pymupdf.Rect(x, y, x + picture.shape[1] * POINTS, y + picture.shape[0] * POINTS)
        self.page.insert_image(box, stream=cv2.imencode(".png", picture)[1].tobytes())
        return box

    def write(self, text, x, y, font="tiro", size=9):
        """`y` is the baseline."""
        self.page.insert_text((x, y), text, fontname=font, fontsize=size, lineheight=1.25)

    def centre(self, text, x, y):
        self.write(text, x - pymupdf.get_text_length(text, "tiro", 9) / 2, y)

    def under(self, text, box, line=0):
        self.centre(text, (box.x0 + box.x1) / 2, box.y1 + 13 + 11 * line)

    def prose(self, x, y, lines=3, columns=2):
        self.write([" and dried. ".join([PROSE] * columns)] * lines, x, y)

    def rule(self, x0, y0, x1, y1):
        self.page.draw_line((x0, y0), (x1, y1), width=0.7)

    def typeset(self):
        return Page(1, *PdfFile(self.pdf.tobytes()).page(0))

    def scanned(self):
        with patch("molgraph.sources.pdf._TEXT_DPI", 300):  # A scanner does not know that a page is all type.
            return Page(1, self.typeset().pixels)
