import numpy as np
import pytest

from molgraph.annotate.layout import Layout
from molgraph.annotate.tables import Cell, link_substituents
from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.text import Note, PageText
from molgraph.verify.tables import find_cells
from tests.sketch import BENZENE, UNIT, UP, chain, compound, hexagon, site, sketch


def in_table(heading, labels, confidence=1.0):
    """A core with R1 and the linker L, and under it a ring with bonds to one or two labels or bare ends."""
    core = compound(sketch([site(200 + 50j, "R1"), site(250 + 50j, "L"), site(290 + 50j, "CO2H")], *chain(3)))
    ends = [site(250 + 300j + way * UP, text) for way, text in zip((2 + 0.1j, -2 - 0.1j), labels, strict=False)]
    entry = compound(sketch([*hexagon(250 + 300j), *ends], *BENZENE, *[(0, 6), (3, 7)][: len(ends)]))
    note = Note(Rect(240, 150, 270, 170), heading, confidence)
    furniture = Furniture(lines=[Rect(50, 180, 600, 183)], phrases=[note.box])
    find_cells([core, entry], [note], furniture)
    page = Layout(np.zeros((1, 1), np.uint8), UNIT, [core, entry], furniture, PageText())
    return entry.structure(), link_substituents(page)


@pytest.mark.parametrize(
    ("heading", "labels", "smiles", "cell"),
    [
        ("R1", ["", "Cl"], "*c1ccc(Cl)cc1", Cell("R1", 0)),
        ("-L-", ["", ""], "*c1ccc(*)cc1", Cell("L", 0)),
        ("R5", ["", "CH3"], "*c1ccc(C)cc1", Cell("R5", None)),
        ("Group", [""], "*c1ccccc1", Cell(None, 0)),
    ],
)
def test_a_bare_bond_is_the_attachment_of_its_columns_variable(heading, labels, smiles, cell):
    structure, cells = in_table(heading, labels)
    assert (structure.smiles, structure.flags, structure.inchi, cells) == (smiles, (Flag.FRAGMENT,), None, {1: cell})


def test_a_choice_between_bare_bonds_is_flagged():
    structure, _ = in_table("R1", ["", ""])
    assert (structure.smiles, structure.flags) == ("*c1ccc(C)cc1", (Flag.FRAGMENT, Flag.LOW_CONFIDENCE))


def test_an_illegible_heading_makes_no_fragment_of_a_molecule_without_a_bare_bond():
    structure, cells = in_table("R8", ["OH"], confidence=0.5)
    assert (structure.smiles, structure.flags, cells) == ("Oc1ccccc1", (), {})
