"""Pages of real patents. The expectations are model-labelled, by looking at the pages."""

import pytest

from molgraph import Flag
from molgraph.sources import list_sources, open_document
from molgraph.structure import Kind


@pytest.fixture
def structures_on(real_data, read_page):
    def read(name, number):
        with open_document(next(list_sources([real_data / "patents" / f"{name}.pdf"]))) as document:
            return read_page(document.page(number).pixels)

    return read


def test_a_crowded_grid(structures_on):
    structures = structures_on("WO2023125841A1", 13)
    assert len({structure.inchi_key for structure in structures if not structure.flags}) == len(structures) == 26


def test_salts_in_a_table(structures_on):
    structures = structures_on("EP14720074B1", 18)
    assert [structure.smiles.count(".") for structure in structures] == [1, 1, 1, 0, 0, 0]
    assert "O=C(O)/C=C\\C(=O)O" in structures[2].smiles.split(".")


@pytest.mark.parametrize(("page", "count"), [(6, 3), (8, 10)])
def test_substituents_in_a_table(structures_on, page, count):
    structures = structures_on("US9259003", page)
    drawn = [one.kind for one in structures if Flag.IMPLAUSIBLE not in one.flags]  # A cell may hold a written formula.
    assert drawn.count(Kind.FRAGMENT) == count
    assert Kind.MOLECULE not in [one.kind for one in structures]


def test_stereo_notes_and_reversed_wedges(structures_on):
    structures = structures_on("US10526338", 18)
    assert len(structures) == 7
    assert all(one.flags or one.stereo_note for one in structures)
    assert all(Flag.UNCLEAR_STEREO in structure.flags for structure in structures_on("EP16833867B1", 8)[:3])


def test_captions_and_reagents_stay_out_of_a_scheme(structures_on):
    structures = structures_on("US10526338", 9)
    assert len(structures) == 9
    assert not any("." in structure.smiles for structure in structures)
