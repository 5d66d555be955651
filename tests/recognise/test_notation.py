"""The graphs have the faults that the reader makes at brackets and circles; the ink shows what was drawn."""

import pytest

from molgraph.chem.matching import same_structure
from molgraph.flags import Flag
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.notation import with_notation
from molgraph.structure import Kind
from molgraph.text import Note
from tests.sketch import arc, chain, compound, inked, site, sketch


def concluded(drawings, page, subscript="n", confidence=1.0):
    (drawing,) = (drawing for drawing in with_notation(drawings, page) if drawing.bonds)
    found = compound(drawing)
    found.subscripts = [Note(inscription.box, subscript, confidence) for inscription in drawing.inscriptions]
    return found.structure()


def brackets(left, right, y=100):
    """With a subscript."""
    return (
        arc(left + 6 + y * 1j, 6, 16, 110, 250),
        arc(right - 6 + y * 1j, 6, 16, -70, 70),
        arc(right + 6 + (y + 17) * 1j, 2, 4),
    )


def around_a_corner():
    points = [74 + 85j, 100 + 100j, 126 + 85j, 152 + 100j]
    sites = [site(points[0], "F"), site(points[1]), site(points[2]), site(points[3], "Cl")]
    marks = [site(x + 100j, mark=Mark.BRACKET) for x in (89, 111)]
    return [sketch(sites + marks, *chain(4))], inked(points, *brackets(89, 111))


def test_brackets_around_a_corner_are_frequency_variation():
    structure = concluded(*around_a_corner())
    assert same_structure(structure.smiles, "FCCCl |Sg:n:1:n:ht|")
    assert structure.flags == (Flag.MARKUSH,)


@pytest.mark.parametrize(("confidence", "flags"), [(1.0, ()), (0.95, (Flag.LOW_CONFIDENCE,))])
def test_a_number_gives_a_fixed_molecule_which_is_accepted_only_if_it_is_certain(confidence, flags):
    structure = concluded(*around_a_corner(), "4", confidence)
    assert (structure.smiles, structure.formula, structure.flags) == ("FCCCCCCl", "C5H10ClF", flags)


def test_a_copolymer_whose_brackets_were_taken_for_attachment_points():
    def unit(x, group):
        ends = [site(x + along + 100j, mark=Mark.ATTACHMENT) for along in (0, 90)]
        sites = [ends[0], site(x + 30 + 100j, "O"), site(x + 60 + 100j), ends[1], site(x + 60 + 140j, group)]
        return sketch(sites, *chain(4), (2, 4))

    page = inked([30 + 100j, 330 + 100j], *brackets(60, 150), *brackets(210, 300))
    structure = concluded([unit(60, "Cl"), unit(210, "Ph")], page, "50")
    assert same_structure(structure.smiles, "*OC(Cl)OC(c1ccccc1)* |Sg:n:1,2,3:50:ht,Sg:n:4,5,6,7,8,9,10,11:50:ht|")
    assert structure.flags == (Flag.POLYMER,)


def test_brackets_across_labels():
    sites = [site(40 + 100j, "MeO"), site(100 + 100j, "(CH2"), site(170 + 100j, "CH2O)n"), site(260 + 100j, "Ac")]
    structure = concluded([sketch(sites, *chain(4))], inked())
    assert same_structure(structure.smiles, "COCCOC(C)=O |Sg:n:2,3,4:n:ht|")
    assert structure.kind == Kind.POLYMER


def test_a_bracket_with_no_partner_stays_a_flag():
    drawings, _ = around_a_corner()
    assert concluded(drawings, inked(brackets(89, 111)[0]), "4").flags == (Flag.POLYMER,)


def test_a_letter_in_a_circle_is_a_ring_with_the_bonds_that_reach_it():
    amine = sketch([site(230 + 100j), site(265 + 100j, "NH2")], (0, 1))
    lone = [sketch([site(200 + 100j, "B")]), sketch([site(130 + 100j, "R")])]
    page = inked(arc(200 + 100j, 30, 30), [230 + 100j, 255 + 100j], [140 + 100j, 170 + 100j])
    assert same_structure(concluded([amine, *lone], page).smiles, "**N |$R;B;$|")


def test_an_arc_closes_a_ring_between_its_atoms():
    drawing = sketch([site(215 + 74j, "X"), site(240 + 100j), site(215 + 126j, "Y")], *chain(3))
    page = inked(arc(200 + 100j, 30, 30, 75, 285))
    assert same_structure(concluded([drawing, sketch([site(200 + 100j, "A")])], page).smiles, "*1C**1 |$X;;Y;A$|")


def test_the_stub_beyond_a_wavy_line_is_no_atom():
    sites = [site(50 + 50j), site(70 + 65j, mark=Mark.ATTACHMENT), site(100 + 85j, "OMe")]
    assert concluded([sketch(sites, *chain(3))], inked()).smiles == "*OC"


@pytest.mark.parametrize(("label", "smiles"), [("C", "*C(*)=O"), ("", "CC(C)=O")])
def test_bare_bonds_are_open_only_where_carbons_are_written_out(label, smiles):
    sites = [site(70 + 50j), site(100 + 50j, label), site(130 + 50j), site(100 + 80j, "O")]
    assert concluded([sketch(sites, *chain(3), (1, 3, Edge.DOUBLE))], inked()).smiles == smiles
