from dataclasses import replace
from functools import cache

import pytest
from rdkit import Chem
from rdkit.Chem.rdDepictor import Compute2DCoords

from molgraph.annotate.statements import named, statements_in
from molgraph.errors import MolgraphError
from molgraph.flags import Flag
from molgraph.networks import load_networks
from molgraph.reading import Reader, reader
from molgraph.sources import Page
from molgraph.text.opsin import Opsin, find_opsin
from tests.drawing import canonical
from tests.text.leaf import ACID, ANILINE, PYRIDINE, Leaf

networks = cache(load_networks)
needs_opsin = pytest.mark.skipif(not find_opsin(), reason="OPSIN is not installed")
BROMIDE, IODIDE, META = "Nc1ccc(Br)cc1", "Nc1ccc(I)cc1", "Nc1cccc(Cl)c1"
DOUBTS = (Flag.DISAGREEMENT, Flag.LOW_CONFIDENCE)


def read(page):
    return Reader(networks()).read_pages([page])[0].structures


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("LCMS [M+H]+ 172.0, Rt 1.25 min", True),
        ("m/z 174 (M+H+)", True),
        ("MS (ESI): 194.0 [M+Na]+", True),
        ("m/z = 169.9 [M-H]-", True),
        ("MH+: 172", True),
        ("MW 172.02", True),
        ("C6H6BrN", True),
        ("C6H7BrN", True),
        ("[M+H]+ 171.0", None),
        ("[M+H]+ 155.0", None),
        ("m/z 148.0 [M-Na]-", False),
        ("[M+H]+ 186.0", False),
        ("C7H8BrN", False),
    ],
)
def test_a_statement_fits_or_contradicts_or_may_be_a_slip(text, verdict):
    [statement] = statements_in(text)
    assert statement.fits(Chem.MolFromSmiles(BROMIDE)) is verdict


@pytest.mark.parametrize("text", ["172 mg, 85% yield", "MS; 1H NMR (400 MHz)", "C2H5", "C14H260", "mp 172-174"])
def test_other_figures_state_nothing(text):
    assert statements_in(text) == []


def table(heading, *cells):
    leaf = Leaf()
    for y in (120, 140, 330):
        leaf.rule(90, y, 400, y)
    leaf.write("No.", 100, 133)
    leaf.write(heading, 300, 133)
    for row, (smiles, cell) in enumerate(zip((ANILINE, PYRIDINE, ACID), cells, strict=False)):
        leaf.put(smiles, 170, 150 + 60 * row)
        leaf.write(str(row + 1), 100, 157 + 60 * row)
        leaf.write(cell, 300, 157 + 60 * row)
    return leaf.typeset()


def test_a_column_of_masses_confirms_or_flags_each_row():
    right, wrong, blank = read(table("MS [M+H]+", "128.0", "163.1", "n.d."))
    assert (right.text_check, right.text_evidence, right.flags) == ("confirmed", "MS [M+H]+ 128.0", ())
    assert (wrong.text_check, wrong.flags) == ("contradicted", (Flag.TEXT_MISMATCH,))
    assert (blank.text_check, blank.flags) == (None, ())


@pytest.mark.parametrize("has_layer", [True, False])
def test_a_scans_text_layer_and_the_speller_confirm_but_never_contradict(has_layer):
    page = table("MS [M+H]+", "128.0", "163.1")
    found = read(Page(1, page.pixels, replace(page.text, is_typeset=False)) if has_layer else Page(1, page.pixels))
    assert [(one.text_check, one.flags) for one in found] == [("confirmed", ()), (None, ())]


def test_the_mass_of_another_compound_flags_nothing():
    assert read(table("Starting material MS", "163.1"))[0].flags == ()
    leaf = Leaf()
    leaf.centre("Example 1", 306, 120)
    leaf.put(ANILINE, 280, 130)
    leaf.prose(72, 190)
    leaf.write(
        "This gave the nitro compound, m/z 158.0 [M+H]+. It was reduced to the amine, m/z 199.0 [M+H]+.", 72, 224
    )
    leaf.centre("Example 2", 306, 250)
    assert [(one.text_check, one.flags) for one in read(leaf.typeset())] == [(None, ())]


@pytest.fixture
def disputed(monkeypatch):
    """Has the voters elect another molecule, with what is drawn as its rival."""
    conclude = reader.conclude

    def dispute(winner):
        mol = Chem.MolFromSmiles(winner)
        Compute2DCoords(mol)

        def mistaken(part):
            doubted = part.flagged(*DOUBTS)
            return replace(doubted, mol=mol, rivals=(doubted,))

        def with_rivals(sheet, parts, *rest):
            return conclude(sheet, list(map(mistaken, parts)), *rest)

        monkeypatch.setattr(reader, "conclude", with_rivals)

    return dispute


def test_a_mass_elects_the_rival_that_it_fits(disputed):
    disputed(IODIDE)
    [found] = read(table("[M+H]+", "128.0"))
    assert (found.smiles, found.text_check, found.flags) == (canonical(ANILINE), "confirmed", (Flag.LOW_CONFIDENCE,))


def test_a_mass_does_not_decide_between_isomers(disputed):
    disputed(META)
    [found] = read(table("[M+H]+", "128.0"))
    assert (found.smiles, found.flags) == (canonical(META), DOUBTS)


def test_a_mass_that_may_be_a_neighbours_elects_nothing(disputed):
    disputed(IODIDE)
    leaf = Leaf()
    leaf.put(ANILINE, 280, 130)
    leaf.prose(72, 190)
    leaf.write("This gave a white solid, m/z 128.0 [M+H]+.", 72, 224)
    [found] = read(leaf.typeset())
    assert (found.smiles, found.text_check, found.flags) == (canonical(IODIDE), None, DOUBTS)


@needs_opsin
def test_a_name_decides_between_isomers(disputed):
    disputed(META)
    [found] = read(table("Name", "4-chloroaniline"))
    assert (found.smiles, found.text_evidence, found.flags) == (canonical(ANILINE), "4-chloroaniline", ())


@needs_opsin
def test_a_titles_name_finds_its_drawing_among_several():
    leaf = Leaf()
    leaf.write("Example 3: 4-fluorobenzoic acid", 72, 120)
    leaf.put(ANILINE, 150, 140)
    leaf.put(ACID, 330, 140)
    leaf.prose(72, 210)
    assert [(one.label, one.flags) for one in read(leaf.typeset())] == [(None, ()), ("Example 3", ())]
    assert named(["poly(oxyethylene)", "no such thing"]) == []


def test_a_dead_opsin_checks_nothing(caplog):
    opsin = Opsin(["true"])
    assert [opsin.parse("benzene"), opsin.parse("toluene")] == [None, None]
    assert caplog.text.count("stopped answering") == 1


def test_opsin_can_be_named_or_turned_off(monkeypatch, tmp_path):
    monkeypatch.setenv("MOLGRAPH_OPSIN", "")
    assert find_opsin() is None
    monkeypatch.setenv("MOLGRAPH_OPSIN", str(tmp_path / "missing.jar"))
    with pytest.raises(MolgraphError, match="MOLGRAPH_OPSIN"):
        find_opsin()
