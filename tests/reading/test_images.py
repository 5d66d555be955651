import io

import cv2
import numpy as np
import pytest
from PIL import Image
from rdkit import Chem

import molgraph
from molgraph import Flag
from molgraph.locate.scale import measure_units
from molgraph.recognise.classes import Edge
from molgraph.recognise.doubles import mend_double_bonds
from molgraph.structure import Kind, Status
from tests.drawing import Paper, canonical, draw, labelled, laid_out, trimmed
from tests.sketch import site, sketch

DRUG = "CC(=O)Nc1ccc(S(=O)(=O)c2ccc(F)cc2Cl)cc1C#N"
CHIRAL = "C[C@H](N)c1ccc(Cl)cc1"


def assert_accepted(structure, smiles):
    assert (structure.smiles, structure.flags) == (canonical(smiles), ())


def beside(mol, text, gap=50):
    paper = Paper(1000, 400)
    _, top, right, bottom = paper.put(mol, 60, 60)
    paper.write(text, right + gap, (top + bottom) // 2 - 16)
    return paper.pixels


@pytest.mark.parametrize(
    "smiles",
    [
        DRUG,
        CHIRAL,
        "C[C@@H](N)c1ccc(Cl)cc1",
        "C/C=C/C(=O)OC",
        "C/C=C\\C(=O)OC",
        "O=[N+]([O-])c1ccncc1",
        "C[N+](C)(C)Cc1ccccc1.[Br-]",
        "[13CH3]Oc1ccc([18F])cc1",
        "C[C@H]1CC[C@@H](O)CC1",
        "CCO",
        "ClC(Cl)Cl",
        "C1CCCCC1",
    ],
)
def test_reads_what_is_drawn(read, smiles):
    structure = read(draw(smiles))
    assert_accepted(structure, smiles)
    assert Chem.MolToSmiles(structure.mol) == structure.smiles
    assert structure.inchi_key == Chem.MolToInchiKey(Chem.MolFromSmiles(smiles))


def test_takes_a_path_bytes_an_image_or_an_array(tmp_path):
    picture, path = draw(CHIRAL), tmp_path / "drawing.png"
    Image.fromarray(picture).save(path)
    for given in (path, str(path), path.read_bytes(), Image.open(path), picture):
        assert_accepted(molgraph.read(given), CHIRAL)


def test_a_structure_does_not_depend_on_its_batch():
    pictures = [draw(DRUG), draw(CHIRAL), np.full((40, 40), 255, np.uint8), draw(CHIRAL, bond=30), draw(DRUG)]
    for together, alone in zip(molgraph.read_many(pictures), map(molgraph.read, pictures), strict=True):
        assert (together.molblock, together.flags, together.box) == (alone.molblock, alone.flags, alone.box)
        assert together.confidence == pytest.approx(alone.confidence, abs=1e-4)


def pale_third(picture):
    start = picture.shape[1] * 2 // 3
    return np.hstack([picture[:, :start], 255 - (255 - picture[:, start:]) // 5])


def jpeg(picture):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=30)
    return np.array(Image.open(file))


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param(lambda: pale_third(draw(DRUG)), id="pale third"),
        pytest.param(lambda: draw(DRUG, colour=True), id="coloured atoms"),
        pytest.param(lambda: draw(DRUG, colour=True, highlight=range(4, 9)), id="highlight"),
        pytest.param(lambda: 255 - draw(DRUG), id="white on black"),
        pytest.param(lambda: (draw(DRUG) * 0.65).astype(np.uint8), id="grey paper"),
        pytest.param(lambda: jpeg(draw(DRUG)), id="jpeg"),
        pytest.param(lambda: trimmed(draw(DRUG)), id="no margin"),
        pytest.param(lambda: draw(DRUG, bond=22), id="small"),
        pytest.param(lambda: draw(DRUG, bond=200), id="large"),
        pytest.param(lambda: np.rot90(draw(DRUG), 1), id="sideways"),
        pytest.param(lambda: np.rot90(draw(DRUG), 3), id="sideways the other way"),
    ],
)
def test_a_picture_as_people_have_it_reads_like_a_clean_one(read, picture):
    assert_accepted(read(picture()), DRUG)


@pytest.mark.parametrize("smiles", [DRUG, CHIRAL, "Clc1ccccc1Cl", "Fc1ccc(O)cc1"])
def test_upside_down(read, smiles):
    assert_accepted(read(np.rot90(draw(smiles), 2)), smiles)


@pytest.mark.parametrize("smiles", ["COc1nc(SC)nc(-c2ccccc2F)n1", "O=C(Nc1ccccn1)c1ccc(Br)cc1O"])
@pytest.mark.parametrize("turns", [1, 3])
def test_on_its_side(read, smiles, turns):
    assert_accepted(read(np.rot90(draw(smiles), turns)), smiles)


def test_a_large_molecule_is_not_shrunk_until_its_strokes_fade(networks):
    ink, shown = np.pad(255 - draw("O" + "c1ccc(cc1)C(=O)NCC" * 12 + "O", bond=40), ((900, 900), (0, 0))), []
    [unit] = measure_units([ink], lambda inks: shown.extend(inks) or networks.locate(inks))
    assert min(picture.max() for picture in shown) > 110
    assert unit == pytest.approx(40, rel=0.25)


@pytest.mark.parametrize("smiles", [DRUG, "CCCCCCOc1ccc(cc1)CCCC", "c1ccc2cc3ccccc3cc2c1"])
@pytest.mark.parametrize("share", [0.9, 0.8])
def test_a_drawing_that_runs_off_the_image_is_flagged(read, smiles, share):
    picture = trimmed(draw(smiles))
    cut = np.pad(picture[:, : int(picture.shape[1] * share)], ((30, 30), (30, 0)), constant_values=255)
    assert Flag.CUT_OFF in read(cut).flags


def test_hydrogens_that_stand_high_over_their_carbon_belong_to_it(read):
    paper = Paper(700, 400)
    for text, x, y, size in (("Cl", 150, 200, 32), ("C", 262, 200, 32), ("Br", 350, 200, 32)):
        paper.write(text, x, y, size)
    paper.write("H", 262, 152)
    paper.write("2", 286, 168, 22)
    paper.line((190, 220), (256, 220))
    paper.line((290, 220), (344, 220))
    assert_accepted(read(paper.pixels), "ClCBr")


def test_a_dashed_line_beside_a_bond_makes_it_optional(read):
    picture = draw("C1CCC(CC1)C1CCCCC1")
    y, x = np.argwhere(picture[: len(picture) // 3, : picture.shape[1] // 2] < 100)[0]
    for start in range(x + 7, x + 42, 13):
        picture[y + 9 : y + 11, start : start + 7] = 0
    assert Flag.MARKUSH in read(picture).flags


def test_a_crossed_double_bond_has_no_geometry(read):
    mol = laid_out("OC(=O)C=Cc1ccc(Cl)cc1")
    mol.GetBondWithIdx(3).SetStereo(Chem.BondStereo.STEREOANY)
    assert_accepted(read(draw(mol)), "OC(=O)C=Cc1ccc(Cl)cc1")


def test_a_bond_that_may_be_double_is_no_fixed_molecule(read):
    mol = laid_out("OC(=O)C1CCC(Cl)CC1")
    mol.GetBondWithIdx(4).SetBondType(Chem.BondType.AROMATIC)  # RDKit draws a dashed line beside it.
    assert Flag.MARKUSH in read(draw(mol)).flags


def test_a_cut_ring_is_flagged_in_an_image_with_no_margins(read):
    picture = trimmed(draw("Oc1ccc(cc1)-c1ccccc1"))
    assert read(picture[:, picture.shape[1] // 10 : -picture.shape[1] // 10]).flags


def test_ink_that_is_no_part_of_the_structure_is_flagged(read):
    paper = Paper(700, 400)
    left, top, _, bottom = paper.put("c1ccccc1CCN", 100, 100)
    paper.pen.ellipse((left - 30, (top + bottom) / 2 - 25, left + 20, (top + bottom) / 2 + 25), 0)
    assert read(paper.pixels).flags


@pytest.mark.parametrize(
    ("text", "salt"),
    [
        ("HCl", ".Cl"),
        ("2HCl", ".Cl.Cl"),
        ("2 HCl", ".Cl.Cl"),
        ("2HCl · H2O", ".Cl.Cl.O"),
        ("ClH ClH", ".Cl.Cl"),
        ("TFA", ".OC(=O)C(F)(F)F"),
        ("1.5 HCl", ".NCCc1ccncc1.Cl.Cl.Cl"),
        ("1/2 H2SO4", ".NCCc1ccncc1.OS(=O)(=O)O"),
    ],
)
def test_a_salt_keeps_its_multiple(read, text, salt):
    structure = read(beside("NCCc1ccncc1", text))
    assert_accepted(structure, "NCCc1ccncc1" + salt)
    assert structure.parent_inchi_key == Chem.MolToInchiKey(Chem.MolFromSmiles("NCCc1ccncc1"))


@pytest.mark.parametrize("text", ["xHCl", "x HCl", "nH2O", "1.7 HCl", "12HCl"])
def test_a_salt_of_open_or_odd_amount_is_flagged(read, text):
    assert read(beside("NCCc1ccncc1", text)).flags == (Flag.UNCLEAR_SALT,)


@pytest.mark.parametrize("caption", ["D2", "(IV)", "Example 12", "HB-1", "I", "DIPEA"])
def test_a_caption_is_no_part_of_the_molecule(read, caption):
    assert_accepted(read(beside(CHIRAL, caption, gap=70)), CHIRAL)


@pytest.mark.parametrize("note", ["(+/-)", "(±)", "rac", "racemic", "*R", "RS", "(RS)", "(R,S)", "R or S", "or1"])
def test_a_centre_with_a_note_is_not_stored_as_absolute(read, note):
    structure = read(beside(CHIRAL, note))
    assert structure.stereo_note
    assert structure.smiles.endswith(("|&1:1|", "|o1:1|"))


@pytest.mark.parametrize(("printed", "flags"), [("(S)", ()), ("(R)", (Flag.STEREO_NOTE,))])
def test_a_printed_descriptor_must_agree_with_the_wedge(read, printed, flags):
    paper = Paper(700, 400)
    _, top, right, bottom = paper.put(CHIRAL, 100, 100)
    paper.write(printed, right - 38, (top + bottom) // 2 - 6, size=20)
    assert read(paper.pixels).flags == flags


def test_an_unread_superscript_is_not_dropped(read):
    smiles = "[2H]C([2H])([2H])Oc1ccccc1"
    structure = read(draw(smiles))
    assert structure.flags or structure.smiles == canonical(smiles)


def test_a_word_or_a_ring_with_a_name_is_not_accepted(read):
    paper = Paper(600, 300)
    paper.write("N-O", 300, 130)
    assert read(paper.pixels).flags
    paper.pen.regular_polygon((150, 150, 70), 6, outline=0, width=4)
    assert read(paper.pixels).flags


def test_a_plain_repeat_count_is_accepted(read):
    assert_accepted(read(draw(labelled("*c1ccccc1", "(CH<sub>2</sub>)<sub>3</sub>Cl"))), "ClCCCc1ccccc1")


@pytest.mark.parametrize("count", [5, 8])
def test_a_blurred_repeat_count_is_right_or_flagged(read, count):
    sharp, smiles = draw(labelled("*c1ccccc1", f"(CH<sub>2</sub>)<sub>{count}</sub>Cl")), f"Cl{'C' * count}c1ccccc1"
    for sigma in (0.1, 1.5, 2.2, 2.8):
        structure = read(cv2.GaussianBlur(sharp, (0, 0), sigma))
        assert structure.flags or structure.smiles == canonical(smiles)


def test_a_lone_letter_against_the_drawing_is_not_dropped(read):
    assert read(beside("NCCc1ccccc1", "F", gap=12)).flags


@pytest.mark.parametrize(("label", "kind"), [("R<sup>1</sup>", Kind.MARKUSH), ("OR<sub>2</sub>", Kind.MARKUSH)])
def test_only_a_fixed_molecule_is_accepted(read, label, kind):
    structure = read(draw(labelled("Clc1ccc(*)cc1", label)))
    assert (structure.kind, structure.status, structure.inchi) == (kind, Status.REVIEW, None)
    assert "*" in structure.smiles
    assert structure.mol is not None


def test_an_attachment_point_makes_a_fragment(read):
    assert read(draw("*N1CCOCC1", attachments=True)).kind == Kind.FRAGMENT


def test_repeat_brackets_make_a_polymer(read):
    paper = Paper(700, 400)
    left, top, _, bottom = paper.put("CCCCOCCO", 100, 150)
    for x, way in ((left + 108, 10), (left + 238, -10)):
        paper.line((x + way, top - 20), (x, top - 20), (x, bottom + 20), (x + way, bottom + 20))
    paper.write("n", left + 245, bottom + 5, size=24)
    assert read(paper.pixels).kind == Kind.POLYMER


def test_an_unbalanced_charge_is_flagged(read):
    assert read(draw("C[N+](C)(C)Cc1ccccc1")).flags == (Flag.UNBALANCED_CHARGE,)


def test_two_molecules_are_flagged(read):
    assert Flag.DISCONNECTED in read(draw("Nc1ccccc1Cl.Oc1ccncc1F")).flags


def test_an_impossible_valence_is_unresolved(read):
    structure = read(draw(labelled("C*(C)(C)CCc1ccccc1", "O")))
    assert (structure.status, structure.smiles) == (Status.UNRESOLVED, None)
    assert Flag.INVALID_VALENCE in structure.flags


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (300, 300)])
@pytest.mark.parametrize("shade", [0, 255])
def test_a_blank_image_holds_no_structure(read, shape, shade):
    assert read(np.full(shape, shade, np.uint8)).flags == (Flag.NO_STRUCTURE,)


def hexagons(*centres, radii=(50,)):
    picture = np.full((420, 520), 255, np.uint8)
    corners = np.exp(1j * np.pi * (np.arange(6) / 3 + 1 / 6))
    for points in (centre + radius * corners for centre in centres for radius in radii):
        cv2.polylines(picture, [np.column_stack([points.real, points.imag]).round().astype(np.int32)], True, 0, 2)
    return picture


@pytest.mark.parametrize(
    "picture",
    [
        hexagons(*(100 + 100j + 86.6 * (x + y % 2 / 2) + 75j * y for x in range(4) for y in range(3))),
        hexagons(200 + 200j, radii=(60, 50)),
        hexagons(200 + 200j, radii=(90, 45)),
    ],
    ids=["honeycomb", "double outline", "nested"],
)
def test_a_pattern_or_logo_is_not_accepted(read, picture):
    assert read(picture).flags


def test_a_wedge_in_outline_to_a_label_is_no_double_bond():
    paper = Paper(200, 100)
    paper.pen.line([(20, 50), (58, 44), (58, 56), (20, 50)], 0, 1)
    drawing = sketch([site(20 + 50j), site(69 + 50j, "N")], (0, 1, Edge.DOUBLE))
    mend_double_bonds(drawing, 255 - paper.pixels)
    assert [(bond.kind, bond.end.site.text) for bond in drawing.bonds] == [(Edge.WEDGE, "N")]


def test_a_wedge_in_outline_is_no_double_bond(read):
    paper = Paper(600, 400)
    ring = [(200 + 50 * np.cos(angle), 200 + 50 * np.sin(angle)) for angle in np.radians(range(0, 361, 60))]
    for line in (
        ring,
        [(250, 200), (300, 194), (300, 206), (250, 200)],
        [(300, 200), (318, 169)],
        [ring[1], (243, 274)],
    ):
        paper.pen.line(line, 0, 2)
    paper.write("OH", 313, 137, size=28)
    paper.write("Cl", 240, 274, size=28)
    assert Chem.CanonSmiles(read(paper.pixels).smiles, useChiral=0) == canonical("OCC1CCCCC1Cl")


def test_a_salt_whose_letters_have_run_together_is_not_dropped(read):
    paper = Paper(1000, 400)
    _, top, right, _ = paper.put("NCCc1ccncc1", 60, 60)
    for letter, x in (("C", 50), ("l", 71), ("H", 76)):
        paper.pen.text((right + x, top), letter, 0, font_size=32, stroke_width=1)
    assert read(paper.pixels).smiles == canonical("Cl.NCCc1ccncc1")
    assert read(beside("NCCc1ccncc1", "CH")).flags == (Flag.UNCLEAR_SALT,)
