from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem

from molgraph import Flag
from molgraph.reading import Reader
from molgraph.recognise.classes import Edge, Mark
from molgraph.sources import Page
from molgraph.structure import Kind
from tests.drawing import Paper, canonical, labelled, laid_out

AMINE = "CN1CCN(CC1)c1ccc(Cl)cc1"
MALEIC = "OC(=O)/C=C\\C(=O)O"
GRID = [f"{a}c1ccc(cc1)C(=O)N{b}" for a in ("F", "Cl", "CO") for b in ("C1CC1", "CCO", "C(C)C")]


def outcomes(structures):
    return [(structure.smiles, structure.flags) for structure in structures]


def accepted(*smiles):
    return [(canonical(one), ()) for one in smiles]


def test_a_crowded_grid_gives_one_row_a_molecule_with_a_tight_box(read_page):
    paper, boxes, y = Paper(), [], 300
    for row in range(3):
        x = 200
        for smiles in GRID[3 * row : 3 * row + 3]:
            boxes.append(paper.put(smiles, x, y))
            x = boxes[-1][2] + 45
        y = max(box[3] for box in boxes) + 35
    structures = read_page(paper.pixels)
    assert outcomes(structures) == accepted(*GRID)
    found = np.array([structure.box for structure in structures]) * (2200, 2800, 2200, 2800)
    assert abs(found - boxes).max() <= 2


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_page_keeps_its_boxes_as_displayed(read_page, turns):
    paper = Paper()
    paper.put(AMINE, 300, 400)
    page = np.rot90(paper.pixels, turns)
    [structure] = read_page(page)
    rows, columns = np.nonzero(page < 160)
    assert outcomes([structure]) == accepted(AMINE)
    box = np.array(structure.box) * (page.shape[::-1] * 2)
    assert abs(box - (columns.min(), rows.min(), columns.max(), rows.max())).max() <= 3


class MissingABond:
    """Networks that never see the bond of some kinds that is nearest to the middle of the picture."""

    def __init__(self, networks, kinds=(Edge.SINGLE,)):
        self.locate, self._recognise, self._kinds = networks.locate, networks.recognise, kinds

    def recognise(self, inks, quick=False):
        return [self._suppressed(graph) for graph in self._recognise(inks)]

    def _suppressed(self, graph):
        edges = graph.edges.copy()
        live = graph.nodes.argmax(1) != Mark.NONE
        singles = np.flatnonzero(np.isin(edges.argmax(1), self._kinds) & live[graph.pairs].all(1))
        if not len(singles):
            return graph
        middles = graph.xy[graph.pairs[singles]].mean(1)
        nearest = singles[np.linalg.norm(middles - graph.xy[live].mean(0), axis=1).argmin()]
        edges[nearest] = np.eye(len(Edge))[Edge.NONE]
        return replace(graph, edges=edges)


@pytest.mark.parametrize("smiles", ["Clc1ccc(cc1)-c1ccc(Cl)cc1", "c1ccccc1NNc1ccccc1", "c1ccncc1CCCCc1ccncc1"])
def test_one_missed_bond_gives_no_accepted_molecule(networks, smiles):
    paper = Paper()
    paper.put(smiles, 500, 500)
    halves = Reader(MissingABond(networks)).read_pages([Page(1, paper.pixels)])[0].structures
    assert len(halves) == 2
    assert all(Flag.DISCONNECTED in half.flags for half in halves)


def test_the_parts_on_either_side_of_a_missed_hashed_bond_are_read_together(networks):
    paper, mol = Paper(), laid_out("Clc1ccc(cc1)C1CCOCC1")
    mol.GetBondBetweenAtoms(4, 7).SetBondDir(Chem.BondDir.BEGINDASH)
    paper.put(mol, 500, 500)
    blind = MissingABond(networks, (Edge.HASH, Edge.HASH_REVERSED))
    halves = Reader(blind).read_pages([Page(1, paper.pixels)])[0].structures
    assert len(halves) == 2 and all(Flag.DISCONNECTED in half.flags for half in halves)


def test_a_written_ion_joins_the_molecule_in_its_cell(read_page):
    paper = Paper()
    _, _, right, bottom = paper.put(AMINE, 300, 300)
    paper.write("2HCl", 320, bottom + 60)
    paper.line((200, bottom + 115), (1500, bottom + 115))
    paper.put(GRID[0], 300, bottom + 135)
    salt, other = read_page(paper.pixels)
    assert outcomes([salt, other]) == accepted(AMINE + ".Cl.Cl", GRID[0])
    assert salt.box.y1 * 2800 > bottom + 85
    assert salt.box.x1 * 2200 == pytest.approx(right, abs=2)


def test_a_drawn_acid_joins_its_base(read_page):
    paper = Paper()
    paper.put(MALEIC, paper.put(AMINE, 300, 300)[2] + 70, 300)
    assert outcomes(read_page(paper.pixels)) == accepted(f"{AMINE}.{MALEIC}")


def test_a_rule_keeps_an_acid_apart(read_page):
    paper = Paper()
    right = paper.put(AMINE, 300, 300)[2]
    paper.line((right + 40, 150), (right + 40, 700))
    paper.put(MALEIC, right + 80, 300)
    assert outcomes(read_page(paper.pixels)) == accepted(AMINE, MALEIC)


def test_a_reagent_over_an_arrow_is_no_salt(read_page):
    paper = Paper()
    _, top, right, bottom = paper.put(AMINE, 200, 300)
    y = (top + bottom) // 2
    paper.line((right + 50, y), (right + 250, y), (right + 230, y - 10))
    paper.write("HCl", right + 110, y - 50)
    paper.put(GRID[0], right + 300, 300)
    assert outcomes(read_page(paper.pixels)) == accepted(AMINE, GRID[0])


def test_prose_beside_a_drawing_is_no_salt(read_page):
    paper = Paper()
    bottom = paper.put(AMINE, 300, 300)[3]
    for row, text in enumerate(["HCl was added, and the mixture was stirred for an hour before washing with", "TFA"]):
        paper.write(text, 300, bottom + 60 + 42 * row)
    assert outcomes(read_page(paper.pixels)) == accepted(AMINE)


def table(heading, entries, core=None):
    paper = Paper()
    if core:
        paper.put(core, 700, 150)
    paper.write("No.", 330, 450)
    paper.write(heading, 780, 450)
    for y in (420, 510):
        paper.line((300, y), (1400, y))
    for row, smiles in enumerate(entries):
        paper.write(str(row + 11), 330, 600 + 300 * row)
        paper.put(smiles, 700, 560 + 300 * row)
    return paper.pixels


@pytest.mark.parametrize(
    ("heading", "core"),
    [("R1", None), ("Substituent", None), ("Group", labelled("*C(=O)Nc1ccc2ccccc2c1", "R<sup>1</sup>"))],
)
def test_substituents_with_a_bare_bond_are_fragments(read_page, heading, core):
    structures = read_page(table(heading, ["C[C@@H]1CCOC1", "Cc1ccc(Cl)cc1"], core))
    assert [structure.kind for structure in structures[-2:]] == [Kind.FRAGMENT] * 2


def test_whole_molecules_in_a_table_are_accepted(read_page):
    entries = ["CC(=O)Nc1ccc(O)cc1", "Cc1ccc(Cl)cc1"]
    assert outcomes(read_page(table("Structure", entries))) == accepted(*entries)


def test_a_drawing_that_runs_off_the_page_is_flagged(read_page):
    paper = Paper()
    paper.put("c1ccccc1CCCCCCCCCC", 1850, 900)
    [structure] = read_page(paper.pixels)
    assert Flag.CUT_OFF in structure.flags


def test_a_page_that_is_one_trimmed_drawing_is_read(read_page):
    paper = Paper()
    left, top, right, bottom = paper.put(AMINE, 100, 100)
    assert outcomes(read_page(paper.pixels[top:bottom, left:right])) == accepted(AMINE)


def test_text_and_blank_pages_give_nothing_accepted(read_page):
    paper = Paper()
    assert read_page(paper.pixels) == []
    for row in range(12):
        paper.write("wherein L is —CH2—CH2—, —O—CH2—O— or —NH—CO—, as in HB-1 and N-H", 200, 300 + 50 * row)
    assert all(structure.flags for structure in read_page(paper.pixels))


def test_skewed_rules_close_to_a_drawing_are_no_stray_ink(read_page):
    paper = Paper()
    _, top, _, bottom = paper.put(AMINE, 500, 500)
    for y in (top - 16, bottom + 15):
        paper.line((200, y - 3), (1500, y + 4))
    assert outcomes(read_page(paper.pixels)) == accepted(AMINE)


def test_a_rule_along_a_bond_makes_no_accepted_double_bond(read_page):
    paper = Paper()
    top = paper.put("OC1CCC(Cl)CC1", 500, 500)[1]
    paper.line((200, top - 8), (1500, top - 8))
    [structure] = read_page(paper.pixels)
    assert structure.flags or structure.smiles == canonical("OC1CCC(Cl)CC1")


@pytest.mark.parametrize("before", ["2", "0.5"])
@pytest.mark.parametrize("drawn", [True, False])
def test_a_number_apart_from_its_ion_is_not_dropped(read_page, before, drawn):
    paper = Paper()
    y = paper.put(AMINE, 300, 300)[3] + 60
    paper.write(before, 300, y)
    if drawn:
        paper.put(MALEIC, 385, y - 20)
    else:
        paper.write("HCl", 385, y)
    assert Flag.UNCLEAR_SALT in read_page(paper.pixels)[0].flags


def test_a_dot_does_not_keep_an_ion_away(read_page):
    paper = Paper()
    _, top, right, bottom = paper.put(AMINE, 300, 300)
    y = (top + bottom) // 2
    paper.pen.circle((right + 45, y), 7, 0)
    paper.write("HCl", right + 95, y - 20)
    assert outcomes(read_page(paper.pixels)) == accepted(AMINE + ".Cl")


@pytest.mark.parametrize("lines", [["Compound 12", "HCl"], ["hydrochloride"], ["fumarate"]])
def test_a_salt_that_is_not_plainly_given_is_flagged(read_page, lines):
    paper = Paper()
    bottom = paper.put(AMINE, 300, 300)[3]
    for row, text in enumerate(lines):
        paper.write(text, 400 + 60 * row, bottom + 40 + 50 * row)
    assert outcomes(read_page(paper.pixels)) == [(canonical(AMINE), (Flag.UNCLEAR_SALT,))]


def test_a_dot_between_two_drawings_flags_both(read_page):
    paper = Paper()
    _, top, right, bottom = paper.put(AMINE, 300, 300)
    paper.pen.circle((right + 50, (top + bottom) // 2), 6, 0)
    paper.put("OC(=O)c1cc(Cl)ccc1F", right + 100, top - 30)
    assert [structure.flags for structure in read_page(paper.pixels)] == [(Flag.UNCLEAR_SALT,)] * 2


@pytest.mark.parametrize(("length", "lines"), [(80, ["HCl"]), (220, ["TFA", "DCM", "rt, 2 h"])])
def test_reagents_over_a_short_arrow_or_in_a_stack_are_no_salt(read_page, length, lines):
    paper = Paper()
    _, top, right, bottom = paper.put(AMINE, 200, 400)
    x, y = right + 50, (top + bottom) // 2 + 40
    paper.line((x, y), (x + length, y), (x + length - 16, y - 8), (x + length - 16, y + 8), (x + length, y))
    for row, text in enumerate(reversed(lines)):
        paper.write(text, x + 10, y - 55 - 42 * row)
    assert outcomes(read_page(paper.pixels)) == accepted(AMINE)


@pytest.mark.parametrize(("other", "sign"), [("CC(=O)O", "+"), ("CCN(CC)CC", "")])
def test_a_second_reactant_is_no_salt(read_page, other, sign):
    paper = Paper()
    _, top, right, _ = paper.put(AMINE, 300, 300)
    paper.write(sign, right + 45, top - 5, size=44)
    paper.put(other, right + 120, top)
    assert outcomes(read_page(paper.pixels)) == accepted(AMINE, other)


def test_a_drawing_upside_down_on_an_upright_page_is_flagged(read_page):
    paper = Paper()
    paper.put("Fc1cccnc1", 400, 400)
    paper.image.paste(paper.image.rotate(180))
    paper.put(AMINE, 300, 300)
    assert [bool(structure.flags) for structure in read_page(paper.pixels)] == [False, True]


def test_a_page_on_a_black_scanner_bed(read_page):
    paper = Paper(1200, 1500)
    paper.put(AMINE, 300, 300)
    assert outcomes(read_page(np.pad(paper.pixels, 400))) == accepted(AMINE)


@pytest.mark.parametrize("gap", [50, 130])
def test_hydrogen_chloride_drawn_with_a_bond(read_page, read, gap):
    paper = Paper(1600, 1000)
    _, top, right, _ = paper.put(AMINE, 300, 300)
    paper.write("H", right + gap, top + 20)
    paper.line((right + gap + 28, top + 40), (right + gap + 52, top + 40))
    paper.write("Cl", right + gap + 56, top + 20)
    assert outcomes([*read_page(paper.pixels), read(paper.pixels)]) == accepted(AMINE + ".Cl") * 2
