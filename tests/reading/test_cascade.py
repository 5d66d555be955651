import shutil
from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem

from molgraph.flags import Flag
from molgraph.reading import Reader, Recipe
from molgraph.recognise.classes import GLYPHS, Edge, Mark
from molgraph.voters import VoterError, load_voters
from tests.drawing import Paper, canonical, draw, labelled

ETHER = "CC(C)(C)Oc1ccc(Cl)cc1"


class Meddling:
    """The real networks, with each of their answers changed."""

    def __init__(self, networks, change):
        self.locate, self._recognise, self._change = networks.locate, networks.recognise, change

    def recognise(self, inks, quick=False):
        return [self._change(graph) for graph in self._recognise(inks, quick)]


def overfull(chance):
    """A bond of the quaternary carbon seems double."""

    def change(graph):
        edges, singles = graph.edges.copy(), graph.edges.argmax(1) == Edge.SINGLE
        busiest = np.bincount(graph.pairs[singles].ravel()).argmax()
        plain = (graph.nodes.argmax(1) == Mark.VERTEX)[graph.pairs].all(1)
        edge = np.flatnonzero(singles & plain & (graph.pairs == busiest).any(1))[0]
        edges[edge] = 0
        edges[edge, [Edge.DOUBLE, Edge.SINGLE]] = chance, 1 - chance
        return replace(graph, edges=edges)

    return change


def misspelt(seen, instead, chance):
    def change(graph):
        nodes, (right, wrong) = graph.nodes.copy(), (len(Mark) + GLYPHS.index(char) for char in (seen, instead))
        for node in np.flatnonzero(nodes.argmax(1) == right):
            nodes[node] = 0
            nodes[node, [wrong, right]] = chance, 1 - chance
        return replace(graph, nodes=nodes)

    return change


def voters(structure):
    return [vote.voter for vote in structure.readings]


def test_a_clean_drawing_needs_only_the_scout(read):
    structure = read(draw("CC(=O)Oc1ccccc1C(=O)O"))
    assert (voters(structure), structure.flags, structure.repairs) == (["scout"], (), ())
    assert structure.confidence > 0.95
    assert structure.stereo_confidence is None
    assert read(draw("C[C@H](N)C(=O)OC")).stereo_confidence > 0.9


@pytest.mark.parametrize("bond", [30, 41, 50])
@pytest.mark.parametrize(
    ("label", "group"), [("OEt", "CCO"), ("Bu", "CCCC"), ("SiMe<sub>3</sub>", "C[Si](C)(C)"), ("OiPr", "CC(C)O")]
)
def test_the_scout_loses_no_narrow_letter(read, label, group, bond):
    assert read(draw(labelled("*C(=O)c1ccccc1Cl", label), bond=bond)).smiles == canonical(f"{group}C(=O)c1ccccc1Cl")


def test_a_broken_valence_takes_the_next_likeliest_bond(networks):
    [structure] = Reader(Meddling(networks, overfull(0.6))).read_images([draw(ETHER)])
    assert (structure.smiles, structure.repairs) == (canonical(ETHER), ("bond double -> single",))


def test_an_allene_in_a_ring_takes_the_next_likeliest_bond(networks):
    def strained(graph):
        edges, kinds = graph.edges.copy(), graph.edges.argmax(1)
        between_doubles = np.isin(graph.pairs, graph.pairs[kinds == Edge.DOUBLE]).all(1)
        edge = np.flatnonzero(between_doubles & (kinds == Edge.SINGLE))[0]
        edges[edge] = 0
        edges[edge, [Edge.DOUBLE, Edge.SINGLE]] = 0.6, 0.4
        return replace(graph, edges=edges)

    [structure] = Reader(Meddling(networks, strained)).read_images([draw("OC1C=CC=CC1")])
    assert (structure.smiles, structure.repairs) == (canonical("OC1C=CC=CC1"), ("bond double -> single",))


def test_a_label_that_does_not_parse_takes_the_next_likeliest_glyph(networks):
    [structure] = Reader(Meddling(networks, misspelt("r", "x", 0.6))).read_images([draw("Brc1ccccc1O")])
    assert (structure.smiles, structure.repairs) == (canonical("Brc1ccccc1O"), ("glyph x -> r",))


def test_what_is_surely_drawn_is_not_repaired_and_every_voter_is_asked(networks):
    [structure] = Reader(Meddling(networks, overfull(1))).read_images([draw(ETHER)])
    assert (structure.status, structure.repairs) == ("unresolved", ())
    assert Flag.INVALID_VALENCE in structure.flags
    assert voters(structure) == ["scout", "zoom 0.85", "zoom 1.25", "tilt 3"]


def test_the_tilted_look_puts_atoms_where_the_others_do(networks):
    [structure] = Reader(Meddling(networks, misspelt("O", "S", 0.6))).read_images([draw(ETHER)])
    *_, level, tilted = structure.readings
    assert (tilted.voter, tilted.smiles, tilted.flags) == ("tilt 3", level.smiles, ())
    assert Flag.LOW_CONFIDENCE in structure.flags


@pytest.mark.skipif(not shutil.which("osra"), reason="needs OSRA")
def test_an_outside_voter_stands_in_for_no_reading_but_is_not_trusted(networks):
    reader = Reader(Meddling(networks, overfull(1)), voters=load_voters(["osra"]))
    [structure] = reader.read_images([draw(ETHER)])
    assert (structure.smiles, voters(structure)[-1]) == (canonical(ETHER), "osra")
    assert Flag.LOW_CONFIDENCE in structure.flags


class Contrary:
    name, asked = "contrary", 0

    def read(self, pixels):
        self.asked += 1
        return Chem.MolToMolBlock(Chem.MolFromSmiles("CCCCO"))


def test_an_outside_voter_is_asked_only_in_doubt_and_overrules_nothing(networks):
    voter = Contrary()
    Reader(networks, voters=[voter]).read_images([draw(ETHER)])
    assert not voter.asked
    [structure] = Reader(Meddling(networks, misspelt("O", "S", 0.6)), voters=[voter]).read_images([draw(ETHER)])
    assert (voter.asked, structure.smiles) == (1, canonical(ETHER.replace("O", "S")))


class Spelling:
    def __init__(self, text):
        self.text = text

    def read(self, strips):
        return [(self.text, 0.99) for _ in strips]


@pytest.mark.parametrize(("text", "smiles"), [("CF₃", "FC(F)(F)c1ccccc1Cl"), ("CF", None)])
def test_ocr_spells_a_doubtful_label_or_abstains(networks, text, smiles):
    def unsure(graph):
        graph = misspelt("F", "j", 1)(graph)
        return replace(graph, heat=np.where(graph.nodes.argmax(1) == len(Mark) + GLYPHS.index("j"), 0.3, graph.heat))

    picture = draw(labelled("*c1ccccc1Cl", "CF<sub>3</sub>"))
    [structure] = Reader(Meddling(networks, unsure), ocr=Spelling(text), ocr_votes=True).read_images([picture])
    assert ("ocr" in voters(structure)) == bool(smiles)
    assert structure.smiles == canonical(smiles) if smiles else Flag.UNKNOWN_LABEL in structure.flags


def test_ocr_cannot_be_named_as_a_voter_without_its_model():
    with pytest.raises(VoterError, match="fetch-ocr"):
        Recipe(voters=("ocr",))


def test_too_few_pixels_are_flagged(read):
    assert Flag.LOW_RESOLUTION in read(draw(ETHER, bond=10)).flags
    assert Flag.LOW_RESOLUTION not in read(draw(ETHER, bond=25)).flags


def test_the_scout_does_not_decide_alone_on_a_bond_that_stops_short(read):
    paper = Paper(500, 400)
    corners = [(200 + 50 * np.cos(angle), 200 + 50 * np.sin(angle)) for angle in np.radians(range(30, 391, 60))]
    paper.line(*corners)
    paper.line((200, 140), (200, 100))
    paper.write("OH", 188, 68)
    assert len(read(paper.pixels).readings) > 1
    paper.line((200, 150), (200, 100))
    assert voters(read(paper.pixels)) == ["scout"]
