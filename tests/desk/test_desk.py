"""What a recipe puts around the reader: its memory, and a challenger in its shadow."""

import json
import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import psutil
import pytest

import molgraph
from molgraph import Flag, MolgraphError
from molgraph.networks import load_networks, model_id, weights
from molgraph.reading import Desk, Recipe, desk
from molgraph.sources import Page, TextLayer, Word
from molgraph.structure import Box, Vote
from tests.drawing import Paper, draw

PHENOL, ANILINE = "Oc1ccccc1", "Nc1ccccc1"
SHADOW = f"shadow {model_id()}"


@pytest.fixture(scope="module")
def networks():
    return load_networks()


@pytest.fixture(scope="module")
def page():
    paper = Paper(900, 500)
    paper.put(PHENOL, 100, 150)
    paper.put(ANILINE, 550, 150)
    return Page(1, paper.pixels)


def without_last_vote(structures):
    return [replace(structure, readings=structure.readings[:-1]) for structure in structures]


def test_a_picture_is_read_once_while_it_is_remembered(networks, monkeypatch):
    monkeypatch.setattr(desk, "MEMORY_BYTES", 12_000)
    watched = Mock(wraps=networks)
    own, phenol = Desk(Recipe(), watched), draw(PHENOL)

    first = own.read_images([phenol, phenol.copy()])
    assert max(len(call.args[0]) for call in watched.mock_calls) == 1
    watched.reset_mock()
    assert own.read_images([phenol.copy()]) * 2 == first
    assert not watched.mock_calls

    own.read_images([np.full((9, width), 255, np.uint8) for width in range(9, 19)])
    assert own.read_images([phenol])[0].smiles == PHENOL
    assert watched.recognise.called


def test_a_page_with_another_pixel_or_other_text_is_read_anew(networks):
    watched = Mock(wraps=networks)
    own, pixels = Desk(Recipe(), watched), draw(PHENOL)
    speck = pixels.copy()
    speck[0, 0] = 254
    own.read_images([pixels])
    for page in Page(1, pixels), Page(1, speck), Page(1, pixels, TextLayer([Word(Box(0, 0, 0.1, 0.1), "7", 0)])):
        watched.reset_mock()
        own.read_pages([page])
        assert watched.locate.called


def test_a_challengers_readings_are_noted_and_even_its_crash_changes_nothing(networks, page):
    [alone] = Desk(Recipe(), networks).read_pages([page])
    shadowed, before = Desk(Recipe(shadow=weights.SHIPPED), networks), set(psutil.Process().children())

    [found] = shadowed.read_pages([page])
    assert replace(found, structures=without_last_vote(found.structures)) == alone
    assert [structure.readings[-1] for structure in found.structures] == [
        Vote(SHADOW, smiles, structure.confidence, structure.flags)
        for smiles, structure in zip([PHENOL, ANILINE], alone.structures, strict=True)
    ]

    [challenger] = set(psutil.Process().children()) - before
    challenger.kill()
    [structure] = shadowed.read_images([draw(PHENOL)])
    assert without_last_vote([structure]) == [molgraph.read(draw(PHENOL))]
    assert structure.readings[-1] == Vote(SHADOW, None, 0.0, (Flag.UNREADABLE,))


def test_a_challenger_that_cannot_be_loaded_changes_nothing(tmp_path):
    folder = shutil.copytree(weights.SHIPPED, tmp_path / "challenger")
    (folder / "reader.safetensors").write_bytes(b"torn")
    structure = molgraph.read(draw(PHENOL), shadow=folder)
    assert (structure.smiles, structure.flags, structure.readings[-1].flags) == (PHENOL, (), (Flag.UNREADABLE,))


def test_a_loop_asks_the_registry_once_and_notices_new_weights(tmp_path, monkeypatch):
    folder = shutil.copytree(weights.SHIPPED, tmp_path / "model")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "nowhere://")
    monkeypatch.setattr("molgraph.tracking._start", mlflow := Mock())
    mlflow.return_value.communicate.return_value = json.dumps({"path": str(folder)}), None
    assert molgraph.read(draw(PHENOL), model="models:/reader@looped").smiles == PHENOL
    (folder / "reader.safetensors").write_bytes(b"torn")
    with pytest.raises(MolgraphError, match="does not hold weights"):
        molgraph.read(draw(PHENOL), model="models:/reader@looped")
    assert mlflow.call_count == 1


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("model", "not a model folder"),
        ("shadow", "not a model folder"),
        ("ocr", "no OCR model"),
        ("voters", "no voter"),
    ],
)
def test_an_option_that_names_nothing_is_refused(option, message):
    with pytest.raises(MolgraphError, match=message):
        molgraph.read(draw(PHENOL), **{option: "nothing"})
