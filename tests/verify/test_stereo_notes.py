import numpy as np
import pytest
from rdkit import Chem

from molgraph.flags import Flag
from molgraph.locate.furniture import Furniture
from molgraph.locate.rect import Rect
from molgraph.recognise.classes import Edge
from molgraph.sources import TextLayer, Word
from molgraph.structure import Box
from molgraph.text import Note, PageText
from molgraph.verify import captions
from tests.sketch import compound, site, sketch

FIRST, SECOND, BELOW = 100 + 116j, 126 + 69j, 110 + 170j


def amino_alcohol(wedge=Edge.WEDGE, second="OH", end="Ph", at=0):
    """Two centres, with room for a note at `FIRST` and `SECOND`."""
    places = {"": 74 + 85j, "1": 100 + 100j, "2": 126 + 85j, end: 152 + 100j}
    sites = [site(at + place, text.strip("12")) for text, place in places.items()]
    sites += [site(at + 100 + 130j, "NH2"), site(at + 126 + 55j, second)]
    return compound(
        sketch(sites, (0, 1), (1, 2), (2, 3), (1, 4, wedge), (2, 5, wedge if second != "H" else Edge.SINGLE))
    )


def noted(found, *notes, others=(), confidence=0.99):
    boxes = [Note(Rect(-7, -4, 7, 4).moved(at), words, confidence) for words, at in notes]
    captions.check([found, *others], boxes, Furniture(), False, PageText())
    return found.structure()


def groups(structure):
    """Those of the SMILES, which must also be those of the molblock."""
    smiles, molblock = (
        sorted((group.GetGroupType().name[7:], len(group.GetAtoms())) for group in mol.GetStereoGroups())
        for mol in (Chem.MolFromSmiles(structure.smiles), structure.mol)
    )
    assert smiles == molblock
    return smiles


@pytest.mark.parametrize(
    ("notes", "expected", "is_certain"),
    [
        ([("rac", BELOW)], [("AND", 2)], True),
        ([("rac-", BELOW), ("trans-", BELOW + 12j)], [("AND", 2)], True),
        ([("rel", BELOW)], [("OR", 2)], True),
        ([("&1", FIRST), ("&1", SECOND)], [("AND", 2)], True),
        ([("or1", FIRST), ("abs", SECOND)], [("ABSOLUTE", 1), ("OR", 1)], True),
        ([("&1", FIRST), ("or1", SECOND)], [("AND", 1), ("OR", 1)], True),
        ([("abs", FIRST), ("abs", SECOND)], [], True),
        ([("cis", BELOW)], [("OR", 2)], False),
        ([("or1", FIRST)], [("ABSOLUTE", 1), ("OR", 1)], False),
        ([("*R", FIRST), ("*S", SECOND)], [("OR", 1), ("OR", 1)], False),
        ([("RS", FIRST), ("SR", SECOND)], [("AND", 2)], False),
        ([("mixture", BELOW)], [("AND", 2)], False),
        ([("Isomer1", BELOW)], [("OR", 2)], False),
        ([("rac", BELOW), ("rel", BELOW + 12j)], [("AND", 2)], False),
    ],
)
def test_notes_become_groups(notes, expected, is_certain):
    structure = noted(amino_alcohol(), *notes)
    assert (groups(structure), structure.flags) == (expected, () if is_certain else (Flag.STEREO_NOTE,))
    assert structure.stereo_note == "; ".join(dict.fromkeys(words for words, _ in notes))


@pytest.mark.parametrize(
    ("spelt", "confidence", "flags"),
    [("&1", 0.99, ()), ("&1", 0.4, (Flag.STEREO_NOTE,)), ("81", 0.9, (Flag.STEREO_NOTE,))],
)
def test_a_note_that_is_hard_to_read_counts_with_a_flag(spelt, confidence, flags):
    structure = noted(amino_alcohol(second="H"), (spelt, FIRST), confidence=confidence)
    assert (structure.stereo_note, groups(structure), structure.flags) == ("&1", [("AND", 1)], flags)


@pytest.mark.parametrize("note", ["*R", "rac"])
def test_the_identifiers_are_not_those_of_an_enantiomer(note):
    absolute, flat = (amino_alcohol(wedge, "H").structure() for wedge in (Edge.WEDGE, Edge.SINGLE))
    structure = noted(amino_alcohol(second="H"), (note, FIRST))
    assert (structure.inchi, structure.inchi_key, structure.parent_inchi_key) == (flat.inchi, *[flat.inchi_key] * 2)
    assert structure.inchi_key != absolute.inchi_key
    assert not structure.flags


def test_a_racemate_that_is_drawn_flat_is_accepted_as_it_is():
    structure = noted(amino_alcohol(Edge.SINGLE, "H"), ("RS", FIRST))
    assert (structure.smiles, structure.stereo_note, structure.flags) == ("CC(N)Cc1ccccc1", "RS", ())


def test_a_meso_compound_needs_no_group():
    meso = amino_alcohol(second="NH2", end="Me")
    meso.parts[0].mol.GetAtomWithIdx(1).InvertChirality()
    structure = noted(meso, ("rel", BELOW))
    assert (groups(structure), structure.smiles.count("[C@")) == ([], 2)


@pytest.mark.parametrize(("printed", "flags"), [("(S)", ()), ("(R)", (Flag.STEREO_NOTE,))])
def test_a_descriptor_must_agree(printed, flags):
    structure = noted(amino_alcohol(Edge.WEDGE, "H"), (printed, FIRST))
    assert (structure.flags, structure.stereo_note) == (flags, printed if flags else None)


def test_a_note_between_two_drawings_is_certain_for_neither():
    left, right = amino_alcohol(), amino_alcohol(at=150)
    assert noted(left, ("rac", 193 + 93j), others=[right]).flags == right.structure().flags == (Flag.STEREO_NOTE,)


@pytest.mark.parametrize(("printed", "expected"), [("(±)", [("AND", 2)]), ("(+)", [])])
def test_the_text_layer_tells_a_racemate_from_a_rotation(printed, expected):
    layer = TextLayer([Word(Box(100 / 300, 163 / 300, 120 / 300, 177 / 300), printed, 0)], is_typeset=True)
    note = PageText(np.zeros((300, 300), np.uint8), layer).spell(Rect(-7, -4, 7, 4).moved(BELOW))
    structure = noted(amino_alcohol(), (note.text, BELOW), confidence=note.confidence)
    assert (groups(structure), structure.flags) == (expected, ())
