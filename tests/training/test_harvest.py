from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from rdkit import Chem

from molgraph.chem.build import build
from molgraph.chem.identity import smiles_of
from molgraph.chem.labels import Abbreviations
from molgraph.cli import main
from molgraph.evaluation.matching import match
from molgraph.networks import load_networks
from molgraph.reading.cases import Examiner
from molgraph.reading.sheet import Sheet
from molgraph.recognise.classes import Edge
from molgraph.synthetic import PageTile, Tile, load_tiles
from molgraph.training.ablation import molecules, true_graph
from molgraph.training.alignment import corrected
from molgraph.training.frozen import FrozenReader
from molgraph.training.run import Run
from tests.drawing import canonical, draw, laid_out

AMIDE, PHENOL = canonical("C[C@H](N)C(=O)NCl"), canonical("Oc1ccccc1Br")


def harvest(folder, *arguments):
    result = CliRunner().invoke(main, ["harvest", str(folder), "--out", str(folder.parent / "tiles"), *arguments])
    assert result.exit_code == 0, result.output
    return result.output


def taught(folder):
    """The molecules that the tiles' answers spell, having checked that their ink shows the same."""
    reader, abbreviations, found, shown = FrozenReader(None), Abbreviations.load(), set(), set()
    for tile in (tile for file in folder.glob("tiles-*") for tile in load_tiles(file, Tile)):
        (wanted,) = molecules(true_graph(tile), tile, abbreviations)
        sight = reader.see(tile.ink)
        assert np.linalg.norm(tile.xy[:, None] - sight.xy, axis=2).min(1).max() < 4
        (seen,) = molecules(reader.judge(*sight), tile, abbreviations)
        found.add(wanted)
        if match(seen, wanted).graph:  # A coarse copy may be misread, which is why it is worth learning.
            shown.add(wanted)
    assert shown == found
    return found


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "inputs").mkdir()
    return tmp_path / "inputs"


def test_sure_readings_of_a_page_become_tiles_that_training_takes(inputs, settings):
    page = np.full((1600, 1300), 255, np.uint8)
    for left, smiles in ((200, AMIDE), (600, PHENOL)):
        picture = draw(smiles, bond=40)
        page[300 : 300 + picture.shape[0], left : left + picture.shape[1]] = picture
    cv2.imwrite(str(inputs / "page.png"), page)
    (inputs / "broken.pdf").write_text("no PDF")
    assert "2 agreed, 1 unreadable" in harvest(inputs)
    tiles = inputs.parent / "tiles"
    assert taught(tiles) == {AMIDE, PHENOL}
    windows = [tile for file in tiles.glob("pages-*") for tile in load_tiles(file, PageTile)]
    assert len(windows) >= 4
    for tile in windows:  # The page has no other ink, and a label may stick out.
        marked = cv2.dilate(tile.inside, np.ones((9, 9), np.uint8)).repeat(4, 0).repeat(4, 1)
        assert tile.ink[marked > 0].sum() > 0.9 * tile.ink.sum()
    task = Run(settings(tiles=(tiles,), stored_share=1.0)).task
    assert all(pick.is_stored for pick in task.batches.supply.picks(0))
    assert sum(task(task.batches(0)).values()) < 0.1


def test_a_molfile_of_another_molecule_teaches_nothing(inputs):
    for name, drawn, stated in (("right", AMIDE, AMIDE), ("wrong", PHENOL, PHENOL.replace("O", "N"))):
        cv2.imwrite(str(inputs / f"{name}.png"), draw(drawn))
        Chem.MolToMolFile(laid_out(stated), str(inputs / f"{name}.mol"))
    assert "1 confirmed, 1 unlike the molfile" in harvest(inputs, "--kind", "molfiles")
    assert taught(inputs.parent / "tiles") == {AMIDE}


def test_pages_without_structures_teach_the_locator_and_are_stored_once(inputs, settings):
    page = np.full((1000, 800), 255, np.uint8)
    page[::50] = 0
    cv2.imwrite(str(inputs / "ruled.png"), page)
    for _ in range(2):
        harvest(inputs, "--kind", "no-structures")
    (file,) = (inputs.parent / "tiles").iterdir()
    assert [(tile.ink.any(), tile.inside.any()) for tile in load_tiles(file, PageTile)] == [(True, False)] * 3
    task = Run(settings(task="locator", tiles=(file.parent,), stored_share=1.0, batch=1)).task
    losses = task(task.batches(0))
    assert losses["turns"] == losses["log_unit"] == 0 < losses["inside"]


@pytest.mark.parametrize(("confidence", "is_put_right"), [(0.6, True), (1.0, False)])
def test_a_molfile_settles_only_what_the_reader_doubted(confidence, is_put_right):
    abbreviations = Abbreviations.load()
    (case,) = Examiner(load_networks(), abbreviations).open_images([Sheet.of(draw(AMIDE))])
    drawing = case.readings[0].parts[0].drawing
    misread = {Edge.DOUBLE: Edge.SINGLE, Edge.WEDGE: Edge.HASH, Edge.HASH: Edge.WEDGE}
    lost = next(bond for bond in drawing.bonds if "Cl" in (bond.begin.site.text, bond.end.site.text))
    bonds = [
        bond._replace(kind=misread.get(bond.kind, bond.kind), confidence=confidence)
        for bond in drawing.bonds
        if bond is not lost
    ]
    molfile = Chem.MolFromMolBlock(Chem.MolToMolBlock(laid_out(AMIDE)), sanitize=False)
    (mended,) = corrected([replace(drawing, bonds=bonds)], molfile)
    assert len(mended.bonds) == len(drawing.bonds)
    assert (smiles_of(build(mended, abbreviations).mol) == AMIDE) == is_put_right
