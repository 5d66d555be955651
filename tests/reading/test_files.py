"""Files as people really have them, from their bytes to a molecule, as a page and as a picture."""

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageOps
from rdkit.Chem.Draw import rdMolDraw2D

from molgraph.sources import list_sources, open_document
from tests.drawing import Paper, canonical, laid_out

SMILES = "C[C@H](N)c1ccc(S(=O)(=O)c2ccc(F)cc2Cl)cc1"


def at_dpi(page, dpi):
    return page.resize((page.width * dpi // 300, page.height * dpi // 300), Image.Resampling.LANCZOS)


def bilevel(page):
    return page.convert("1", dither=Image.Dither.NONE)


def transparent(page, mode):
    image = Image.new(mode, page.size)
    image.putalpha(ImageOps.invert(page))
    return image


def exif_turned(page, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    page.rotate(90, expand=True).save(path, "JPEG", exif=exif)


def rotated_by_attribute(page, path):
    bilevel(page).save(path, "PDF", resolution=300)
    document = pymupdf.open(stream=path.read_bytes())
    document[0].set_rotation(90)
    document.save(path)


def hairlines(_, path):
    drawer = rdMolDraw2D.MolDraw2DSVG(600, 300)
    drawer.drawOptions().bondLineWidth = 0.1
    drawer.DrawMolecule(laid_out(SMILES))
    drawer.FinishDrawing()
    drawing = pymupdf.open(
        stream=pymupdf.open(stream=drawer.GetDrawingText().encode(), filetype="svg").convert_to_pdf()
    )
    document = pymupdf.open()
    document.new_page().show_pdf_page(pymupdf.Rect(100, 100, 260, 180), drawing)
    document.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner")


SAVERS = {
    "transparent": lambda page, path: transparent(page, "RGBA").save(path, "PNG"),
    "grey with alpha": lambda page, path: transparent(page, "LA").save(path, "PNG"),
    "palette": lambda page, path: page.convert("RGB").quantize(8).save(path, "PNG"),
    "16-bit": lambda page, path: Image.fromarray(np.array(page).astype(np.uint16) * 257).save(path, "TIFF"),
    "CMYK": lambda page, path: page.convert("CMYK").save(path, "JPEG"),
    "white on black": lambda page, path: ImageOps.invert(page).save(path, "PNG"),
    "yellowed paper": lambda page, path: ImageOps.colorize(page, "#403020", "#d8c8a0").save(path, "JPEG"),
    "EXIF": exif_turned,
    "rotated by attribute": rotated_by_attribute,
    "upside down": lambda page, path: bilevel(page.rotate(180)).save(path, "PDF", resolution=300),
    "skewed": lambda page, path: bilevel(page.rotate(3, Image.Resampling.BICUBIC, fillcolor=255)).save(path, "PNG"),
    "100 dpi": lambda page, path: at_dpi(page, 100).save(path, "PNG", dpi=(100, 100)),
    "1200 dpi": lambda page, path: bilevel(at_dpi(page, 1200)).save(
        path, "TIFF", dpi=(1200, 1200), compression="group4"
    ),
    "fax": lambda page, path: bilevel(page.resize((page.width, page.height // 2))).save(path, "TIFF", dpi=(300, 150)),
    "coloured hairlines, owner password": hairlines,
}


@pytest.mark.parametrize("form", SAVERS)
def test_every_form_gives_the_same_molecule(read, read_page, tmp_path, form):
    paper, path = Paper(1700, 1200), tmp_path / "Pätent [1].PNG"
    paper.put(SMILES, 400, 400)
    SAVERS[form](paper.image, path)
    with open_document(next(list_sources([path]))) as document:
        pixels = document.page(1).pixels
    structures = [*read_page(pixels), read(pixels)]
    assert [(structure.smiles, structure.flags) for structure in structures] == [(canonical(SMILES), ())] * 2
