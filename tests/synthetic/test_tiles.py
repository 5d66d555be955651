import pickle
from collections import Counter

import cv2
import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdDepictor

from molgraph.errors import MolgraphError
from molgraph.locate.maps import STRIDE
from molgraph.recognise.classes import GLYPHS, Edge, Mark, Script
from molgraph.synthetic import LEVELS, Generator, PageTile, Tile, load_tiles, save_tiles
from molgraph.synthetic.molecule import Molecule
from molgraph.synthetic.tiles import BORDER, TILE_SHAPE

NAMES = [*Mark, *GLYPHS]


@pytest.fixture(scope="module")
def tiles(generator):
    return [generator.tile(index) for index in range(250)]


@pytest.fixture(scope="module")
def pages(generator):
    return [generator.page_tile(index) for index in range(100)]


def same(one, other):
    return all(np.array_equal(value, getattr(other, name)) for name, value in vars(one).items())


def test_a_tile_depends_only_on_its_seed_and_index(generator, tiles, pages):
    elsewhere = pickle.loads(pickle.dumps(generator))
    assert all(same(elsewhere.tile(index), tiles[index]) for index in range(249, 0, -25))
    assert same(elsewhere.page_tile(7), pages[7])
    elsewhere.seed += 1
    assert not same(elsewhere.tile(0), tiles[0])
    assert elsewhere.digest == generator.digest


def test_tiles_are_well_formed(tiles):
    for tile in tiles:
        assert (tile.ink.shape, tile.ink.dtype) == (TILE_SHAPE, np.uint8)
        assert len(tile.xy) == len(tile.nodes) == len(tile.scripts)
        assert len(tile.caption_xy) == len(tile.caption_glyphs)
        assert ((tile.xy > BORDER) & (tile.xy < np.array(TILE_SHAPE[::-1]) - BORDER)).all()
        assert tile.nodes[tile.edges[:, :2]].all()


def test_keypoints_lie_on_ink_and_true_edges_are_candidates(tiles):
    on_ink = [
        cv2.dilate(tile.ink, np.ones((11, 11), np.uint8))[tuple(tile.xy[tile.nodes > 0].astype(int).T[::-1])] > 40
        for tile in tiles
    ]
    assert np.concatenate(on_ink).mean() > 0.99
    found = sum(np.count_nonzero(tile.candidates()[1]) for tile in tiles)
    assert found / sum(len(tile.edges) for tile in tiles) > 0.99


def test_every_kind_of_mark_edge_and_subscript_is_drawn(tiles):
    seen = Counter((NAMES[n], s) for tile in tiles for n, s in zip(tile.nodes, tile.scripts, strict=True))
    assert all(seen[name, Script.BASE] for name in (*Mark, *"*()"))
    assert all(seen[digit, Script.SUB] >= 3 for digit in "123456789")
    assert set(np.concatenate([tile.candidates()[1] for tile in tiles])) == set(Edge)
    assert sum(len(tile.caption_xy) > 0 for tile in tiles) > 50


def test_a_wedge_is_reversed_when_seen_from_its_wide_end():
    zeros = np.zeros(2, np.int64)
    tile = Tile(np.zeros(TILE_SHAPE, np.uint8), np.float32([[40, 20], [20, 20]]), zeros, zeros, np.array([[0, 1, 5]]))
    pairs, classes = tile.candidates()
    assert (pairs.tolist(), classes.tolist()) == ([[1, 0]], [Edge.WEDGE_REVERSED])


def test_without_augmentation_a_tile_is_just_the_molecule(smiles_file):
    plain = Generator(molecules=smiles_file("Oc1ccccc1"), augment=())
    for tile in map(plain.tile, range(5)):
        assert Counter(NAMES[node] for node in tile.nodes if node) == {Mark.VERTEX: 6, "O": 1, "H": 1}
        assert Counter(tile.edges[:, 2]) == {Edge.SINGLE: 4, Edge.DOUBLE: 3, Edge.TEXT: 1}
        assert not len(tile.caption_xy)


@pytest.mark.parametrize("level", LEVELS)
def test_only_the_molecule_level_changes_what_is_written(smiles_file, level):
    generator = Generator(molecules=smiles_file("Oc1ccc(Cl)cc1"), augment=[level])
    generator.renderers = {"own": 1}
    written = {NAMES[node] for index in range(8) for node in generator.tile(index).nodes}
    assert (written <= {Mark.NONE, Mark.VERTEX, *"OHCl"}) == (level != "molecule")


def test_page_tiles_mark_structures_arrows_pluses_and_captions(pages):
    for page in pages:
        assert page.inside.shape == page.log_unit.shape == tuple(side // STRIDE for side in page.ink.shape)
        assert page.log_unit[page.inside == 255].all()
        assert not page.log_unit[page.inside == 0].any()
    assert all(any(getattr(page, mask).any() for page in pages) for mask in ("inside", "arrows", "pluses", "captions"))
    assert any(page.ink.any() and not page.inside.any() for page in pages)


def test_a_turned_page_keeps_its_masks_on_its_ink(pages):
    turned = [page for page in pages if page.turns and page.inside.any()]
    assert turned
    for page in turned:
        inside = cv2.resize(page.inside, page.ink.shape) > 127
        assert page.ink[inside].mean() > 5


def test_tiles_come_back_from_their_file(tmp_path, tiles, pages):
    for kind, records in ((Tile, tiles[:3]), (PageTile, pages[:3])):
        path = tmp_path / f"{kind.__name__}.npz"
        save_tiles(path, records)
        assert all(same(*pair) for pair in zip(load_tiles(path, kind), records, strict=True))
    with pytest.raises(MolgraphError, match="not a file of Tile records"):
        load_tiles(path, Tile)
    with pytest.raises(FileExistsError):
        save_tiles(path, tiles[:1])


def test_a_chelate_is_a_ring_that_layout_keeps_whole():
    mol = Chem.MolFromSmiles("Cl[Pt]1(Cl)<-NCCN->1")
    rdDepictor.Compute2DCoords(mol)
    assert [bond.cyclic for bond in Molecule(mol).bonds].count(True) == 5
