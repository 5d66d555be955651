"""Small marks and words that change what a drawing means. The reader alone would pass over each."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFont
from rdkit.Chem.Draw import rdMolDraw2D

from molgraph.flags import Flag
from molgraph.reading import Reader
from molgraph.text.spelling import Spelling
from tests.drawing import Paper, canonical, draw, labelled, laid_out

BOND, MARGIN = 60, 250
TOLUENE, BASE, CHIRAL = "Cc1ccc(Cl)cc1", "NCCc1ccccc1", "C[C@H](N)c1ccc(Cl)cc1"


class Marked:
    """A drawing to add marks to. Points are complex numbers."""

    def __init__(self, smiles):
        self.mol, drawer = laid_out(smiles), rdMolDraw2D.MolDraw2DCairo(-1, -1)
        options = drawer.drawOptions()
        options.scalingFactor, options.fixedFontSize, options.prepareMolsBeforeDrawing = BOND / 1.5, 33, False
        options.useBWAtomPalette()
        drawer.DrawMolecule(self.mol)
        drawer.FinishDrawing()
        drawn = np.array(Image.open(io.BytesIO(drawer.GetDrawingText())).convert("L"))
        self.image = Image.fromarray(np.pad(drawn, MARGIN, constant_values=255))
        self.pen, self.corner = ImageDraw.Draw(self.image), complex(*drawn.shape[::-1]) + MARGIN * (1 + 1j)
        points = map(drawer.GetDrawCoords, range(self.mol.GetNumAtoms()))
        self.at = np.array([complex(point.x, point.y) for point in points]) + MARGIN * (1 + 1j)

    def outwards(self, atom):
        """One bond long."""
        way = sum(self.at[atom] - self.at[other.GetIdx()] for other in self.mol.GetAtomWithIdx(atom).GetNeighbors())
        return BOND * way / abs(way)

    def write(self, text, at, anchor="mm"):
        font = ImageFont.truetype(io.BytesIO(pymupdf.Font("helv").buffer), 28)
        self.pen.text((at.real, at.imag), text, 0, font, anchor)
        return self.image

    def line(self, points, shade=0, width=2):
        self.pen.line([(point.real, point.imag) for point in points], shade, width)


@pytest.fixture
def outcome(read):
    def of(image):
        structure = read(np.array(image))
        return structure.smiles, structure.flags

    return of


@pytest.mark.parametrize(("length", "width"), [(0.3, 0.08), (0.35, 0.13), (0.2, 0.07)])
def test_a_bond_that_ends_in_an_arrowhead_is_an_attachment(outcome, length, width):
    drawing = Marked(TOLUENE)
    head = drawing.at[0] + drawing.outwards(0) * np.array([0.05, -length + 1j * width, -length - 1j * width])
    drawing.pen.polygon([(point.real, point.imag) for point in head], 0)
    assert outcome(drawing.image) == ("*c1ccc(Cl)cc1", (Flag.FRAGMENT,))


def test_a_bond_that_runs_into_the_edge_has_no_arrowhead(outcome):
    drawing = Marked("CCc1ccc(Cl)cc1")
    assert outcome(drawing.image.crop(drawing.image.point(lambda grey: grey < 128).getbbox())) == (
        canonical("CCc1ccc(Cl)cc1"),
        (),
    )


@pytest.mark.parametrize("gap", [0.2, 0.4])
def test_a_small_asterisk_after_a_bond_is_an_attachment(outcome, gap):
    drawing = Marked(TOLUENE)
    image = drawing.write("*", drawing.at[0] + gap * drawing.outwards(0) + 6j)
    assert outcome(image) == ("*c1ccc(Cl)cc1", (Flag.FRAGMENT,))


@pytest.mark.parametrize("mark", [",", ".", ";"])
def test_punctuation_after_a_bond_is_nothing(outcome, mark):
    drawing = Marked(TOLUENE)
    assert outcome(drawing.write(mark, drawing.at[0] + 0.3 * drawing.outwards(0))) == (canonical(TOLUENE), ())


@pytest.mark.parametrize("sign", ["+", "\N{EN DASH}", "*"])
def test_a_sign_by_a_carbon_is_not_passed_over(outcome, sign):
    drawing = Marked("ClC1CCCCC1")
    assert outcome(drawing.write(sign, drawing.at[4] + 0.28 * drawing.outwards(4)))[1]


def test_a_charge_within_a_ring_is_not_passed_over(outcome):
    drawing = Marked(TOLUENE)
    assert outcome(drawing.write("+", drawing.at[[1, 4]].mean()))[1]


@pytest.mark.parametrize(("smiles", "is_flagged"), [(CHIRAL, True), (CHIRAL.replace("@", ""), False)])
def test_an_asterisk_casts_doubt_on_a_wedge_but_not_on_a_flat_centre(outcome, smiles, is_flagged):
    drawing = Marked(smiles)
    found, flags = outcome(drawing.write("*", drawing.at[1] - 0.33 * (drawing.at[3] - drawing.at[1]) + 6j))
    assert (found, bool(flags)) == (canonical(smiles), is_flagged)


@pytest.mark.parametrize(("index", "is_low"), [("2", True), ("n", True), ("+", False), ("2+", False), ("", True)])
def test_brackets_around_a_molecule_matter_only_with_a_count_or_a_charge(outcome, index, is_low):
    drawing = Marked(BASE)
    top, bottom = 1j * MARGIN, 1j * drawing.corner.imag
    for x, lip in ((MARGIN - 10, 12), (drawing.corner.real + 10, -12)):
        drawing.line([x + lip + top, x + top, x + bottom, x + lip + bottom])
    image = drawing.write(index, drawing.corner.real + 18 + (bottom if is_low else top), "lm")
    assert bool(outcome(image)[1]) == bool(index)


@pytest.mark.parametrize("height", [2, 3])
def test_a_short_wave_leaves_an_oxime_open(outcome, height):
    drawing, along = Marked("ON=C(C)c1ccccc1"), np.linspace(0.3, 0.72, 60)
    start, step = drawing.at[0], drawing.at[1] - drawing.at[0]
    drawing.line(start + step * np.array([0.28, 0.74]), 255, 6)
    drawing.line(start + step * (along + 1j * height / BOND * np.sin(np.linspace(0, 5 * np.pi, 60))))
    assert outcome(drawing.image)[0] == canonical("CC(=NO)c1ccccc1")


@pytest.mark.parametrize("word", ["FA", ".MSA", "citric acid", "lactate", "formate", "hydroiodide"])
def test_a_salt_that_is_named_is_flagged(outcome, word):
    drawing = Marked(BASE)
    assert outcome(drawing.write(word, drawing.corner + 30 - 40j, "lm"))[1] == (Flag.UNCLEAR_SALT,)


@pytest.mark.parametrize(("spelt", "confidence", "flags"), [("H5O", 0.4, 1), ("CF3C0ZH", 0.5, 1), ("H5O", 0.99, 0)])
def test_a_note_that_is_hard_to_read_and_nearly_a_salt_is_flagged(networks, spelt, confidence, flags):
    drawing, reader = Marked(BASE), Reader(networks, speller=lambda _: Spelling(spelt, confidence))
    [structure] = reader.read_images([np.array(drawing.write("xyz", drawing.corner + 60 - 40j, "lm"))])
    assert structure.flags == (Flag.UNCLEAR_SALT,) * flags


@pytest.mark.parametrize(("spelt", "is_flagged"), [("CO2CH3", False), ("-CO2CH3", False), ("CO2CH2CH3", True)])
def test_a_long_label_that_the_speller_reads_otherwise_is_flagged(networks, spelt, is_flagged):
    picture = draw(labelled("Clc1ccc(cc1)*", "CO<sub>2</sub>CH<sub>3</sub>"))
    [structure] = Reader(networks, speller=lambda _: Spelling(spelt, 0.99)).read_images([picture])
    assert (structure.smiles, bool(structure.flags)) == (canonical("Clc1ccc(cc1)C(=O)OC"), is_flagged)


@pytest.mark.parametrize("words", ["assumed", "ent-", "+ epimer", "arbitrarily assigned", "diastereomer 1"])
def test_stereo_that_a_word_puts_in_doubt_is_not_stored_as_absolute(outcome, words):
    drawing = Marked(CHIRAL)
    smiles, flags = outcome(drawing.write(words, complex(drawing.at.real.mean(), drawing.corner.imag + 25)))
    assert "|" in smiles
    assert flags == (Flag.STEREO_NOTE,)


def test_a_dash_beside_a_single_bond_is_no_speck(outcome):
    drawing = Marked("OC1CCCCC1")
    start, step = drawing.at[3], drawing.at[4] - drawing.at[3]
    inwards = 1j if ((drawing.at[1] - start) / step).imag > 0 else -1j
    drawing.line(start + step * (np.array([0.25, 0.4]) + 0.22 * inwards))
    smiles, flags = outcome(drawing.image)
    assert flags or "=" in smiles


def test_a_comma_beside_a_ring_is_no_second_line(outcome):
    drawing = Marked("OC1CCCCC1")
    start, step = drawing.at[3], drawing.at[4] - drawing.at[3]
    outwards = -1j if ((drawing.at[1] - start) / step).imag > 0 else 1j
    drawing.line(start + step * (np.array([0.45, 0.6]) + 0.22 * outwards))
    assert outcome(drawing.image) == ("OC1CCCCC1", ())


@pytest.mark.parametrize("gap", [0.04, 0.07])
def test_an_iodine_in_line_with_its_bond_is_no_methyl_group(outcome, gap):
    paper = Paper(500, 400)
    paper.line((100, 250), (187, 200), (273, 250), (360, 200))
    paper.line((187, 200), (187, 112))
    paper.line((187, 112 - 100 * gap), (187, 90 - 100 * gap))
    smiles, flags = outcome(paper.image)
    assert smiles == canonical("CCC(C)I") or Flag.UNEXPLAINED_INK in flags


@pytest.mark.parametrize("offset", [0.3 - 0.15j, -0.3, 0.36j])
def test_a_radical_gets_no_hydrogen(outcome, offset):
    drawing = Marked("CN1C(C)(C)CCCC1(C)C")
    drawing.pen.circle((drawing.at[0].real, drawing.at[0].imag), 0.25 * BOND, 255)
    dot = drawing.at[0] + BOND * offset
    drawing.pen.circle((dot.real, dot.imag), 2.5, 0)
    assert outcome(drawing.write("O", drawing.at[0]))[1]
