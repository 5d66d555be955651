"""Training goes on from the shipped weights, so they must agree with the truth on drawings that are easy."""

import numpy as np
import pytest
from rdkit import Chem

from molgraph.networks import load_networks
from molgraph.reading import Reader
from molgraph.synthetic import Generator
from molgraph.synthetic.renderers import has_indigo

MOLECULE = "C[C@H](N)C(=O)Nc1ccc(Cl)cc1"


@pytest.fixture(scope="module")
def networks():
    return load_networks(device="cpu")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("molecules") / "one.smi"
    path.write_text(MOLECULE)
    return Generator(molecules=path, augment=())


def needs(renderer):
    if renderer == "indigo" and not has_indigo():
        pytest.skip("Indigo is not installed")


@pytest.mark.parametrize("renderer", ["own", "hand", "rdkit", "indigo"])
def test_the_reader_sees_a_plain_tile_as_it_is_labelled(networks, plain, renderer, monkeypatch):
    needs(renderer)
    monkeypatch.setattr(plain, "renderers", {renderer: 1})
    tile = plain.tile(0)
    (seen,) = networks.recognise([tile.ink])
    kept = seen.nodes.argmax(1) > 0
    gaps = np.linalg.norm(seen.xy[:, None] - tile.xy, axis=2)
    nearest = gaps.argmin(1)
    assert kept.sum() == np.count_nonzero(tile.nodes)
    assert gaps.min(1)[kept].mean() < 0.8
    assert seen.nodes.argmax(1)[kept].tolist() == tile.nodes[nearest][kept].tolist()
    assert seen.scripts[kept].tolist() == tile.scripts[nearest][kept].tolist()
    pairs = kept[seen.pairs].all(1)
    assert seen.edges.argmax(1)[pairs].tolist() == tile.classes_of(nearest[seen.pairs[pairs]]).tolist()


def test_the_locator_sees_structures_and_their_scale_as_they_are_labelled(networks, plain):
    pages = [page for page in map(plain.page_tile, range(4)) if page.inside.any()]
    assert pages
    for page, maps in zip(pages, networks.locate([page.ink for page in pages]), strict=True):
        truth, found = page.inside > 127, maps.inside > 0.5
        assert (truth & found).sum() / (truth | found).sum() > 0.8
        assert np.median(abs(maps.log_unit - page.log_unit)[page.inside == 255]) < 0.1


@pytest.mark.parametrize(
    ("renderer", "wear", "smiles"),
    [
        ("own", "clean", "CCOC(=O)[C@@H](C)NC(=O)OC(C)(C)C"),
        ("own", "scan", r"F/C=C\c1ccc(cc1)[N+](=O)[O-]"),
        ("typewriter", "clean", "OCCCl"),
        ("rdkit", "bilevel150", MOLECULE),
        ("indigo", "clean", MOLECULE),
    ],
)
def test_a_drawing_shows_its_answer(networks, generator, renderer, wear, smiles):
    needs(renderer)
    drawn = generator.drawing(0, smiles, renderer, wear)
    (structure,) = Reader(networks).read_images([drawn.pixels])
    assert Chem.CanonSmiles(structure.smiles) == drawn.smiles == Chem.CanonSmiles(smiles)
