import subprocess
import sys

import pytest
from rdkit import Chem

from molgraph.chem.identity import smiles_of
from molgraph.demo import CONTENTS, write_corpus
from molgraph.sources import list_sources, open_document


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("demo") / "patents")


def test_the_samples_are_the_publications_and_pages_that_contents_lists(corpus):
    found = {}
    for source in list_sources(corpus):
        with open_document(source) as document:
            numbers = range(1, document.page_count + 1)
            found[document.publication.number] = [n for n in numbers if document.page(n).pixels.min() == 0]
    assert found == {number: list(pages) for number, pages in CONTENTS.items()}


def test_contents_holds_canonical_smiles():
    drawn = [smiles for pages in CONTENTS.values() for page in pages.values() for smiles in page]
    assert drawn == [smiles_of(Chem.MolFromSmiles(smiles)) for smiles in drawn]


def test_a_second_run_touches_nothing_but_mends_a_changed_file(corpus):
    before, whole = list(list_sources(corpus[1:])), corpus[0].read_bytes()
    corpus[0].write_bytes(b"changed")
    script = "import pathlib, sys, molgraph.demo; molgraph.demo.write_corpus(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", script, corpus[0].parent], check=True)
    assert list(list_sources(corpus[1:])) == before
    assert corpus[0].read_bytes() == whole
