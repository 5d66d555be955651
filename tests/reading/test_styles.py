"""Drawings whose letters or strokes are fine beside their bonds. At the usual scale the reader loses their detail."""

import pytest

from molgraph.reading import Reader
from molgraph.reading.sheet import Sheet
from tests.drawing import Paper, canonical, draw, labelled

SMALL = [
    ("ClCCNC(=O)Nc1ccccc1", "ClCCNC(=O)Nc1ccccc1"),
    ("Cc1cc(C)cc(I)c1", "Cc1cc(C)cc(I)c1"),
    ("CCCC(C)CCl", "CCCC(C)CCl"),
    (labelled("*c1ccc(Cl)cc1", "CO<sub>2</sub>H"), "OC(=O)c1ccc(Cl)cc1"),
]


@pytest.mark.parametrize(("mol", "smiles"), SMALL)
def test_small_letters(read, read_page, mol, smiles):
    picture, page = draw(mol, bond=90, font=0.26, stroke=0.022), Paper().pixels
    page[400 : 400 + len(picture), 300 : 300 + picture.shape[1]] = picture
    assert [one.smiles for one in (read(picture), *read_page(page))] == [canonical(smiles)] * 2


@pytest.mark.parametrize("font", [0.26, 0.6])
def test_the_scale_follows_the_letters(networks, font):
    [case] = Reader(networks).examiner.open_images([Sheet.of(draw("OCc1ccc(Cl)cc1N", bond=90, font=font))])
    assert case.region.unit == pytest.approx(case.readings[0].parts[0].measured_unit, rel=0.12)


@pytest.mark.parametrize("smiles", ["C[C@H](N)c1ccccc1", "C[C@@H](N)c1ccccc1", "C[C@H]1CC[C@@H](O)[C@@H](F)C1"])
@pytest.mark.parametrize("stroke", [0.012, 0.018])
def test_fine_hashes_are_no_solid_wedge(read, smiles, stroke):
    assert read(draw(smiles, bond=120, stroke=stroke)).smiles == canonical(smiles)


@pytest.mark.parametrize(("bond", "strength"), [(30, 0.6), (45, 1), (70, 0.6)])
def test_a_drawing_in_hairlines_is_found_on_a_page(read_page, bond, strength):
    smiles, page = "CC(C)(C)NC(C)C(O)c1ccccc1", Paper(2560, 3300).pixels
    ink = strength * (255 - draw(smiles, bond=bond, stroke=0.7 / bond))
    page[1000 : 1000 + len(ink), 700 : 700 + ink.shape[1]] = 255 - ink
    assert [one.smiles for one in read_page(page)] == [canonical(smiles)]
