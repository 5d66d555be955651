"""The whole product, with its real networks, as a new user meets it."""

import os
import re
import subprocess
import sys
from collections import defaultdict

import pytest

from molgraph import Lake
from molgraph.demo import CONTENTS
from molgraph.networks import load_networks, model_id
from molgraph.reading import Reader
from molgraph.sources import list_sources, open_document
from tests.test_tracking import recorded


def run(folder, *arguments):
    """Returns the output, and the packages that were imported."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MLFLOW", "RAY"))}
    command = [sys.executable, "-X", "importtime", "-m", "molgraph", *arguments]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    return result.stdout, set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, *run(folder, "demo")


def test_the_demo_finds_and_shows_what_it_drew(demo):
    folder, output, imported = demo
    found = defaultdict(set)
    for row in Lake(folder / "demo-lake").sql("from structures where status = 'accepted'").to_pylist():
        found[row["patent_number"], row["page"]].add(row["smiles"])
        assert row["smiles"] in output
    drawn = {(number, page): set(smiles) for number, pages in CONTENTS.items() for page, smiles in pages.items()}
    assert found == {place: smiles for place, smiles in drawn.items() if smiles}
    assert "ray" in imported
    assert not {"torch", "mlflow"} & imported


def test_the_lake_holds_what_the_reader_gives_without_ray(demo):
    folder, *_ = demo
    with open_document(next(list_sources([folder / "demo-lake/samples"]))) as document:
        expected = Reader(load_networks()).read_pages([document.page(2)])[0].structures
    query = "from structures join evidence using (structure_id) where patent_number like 'EP%' order by structure_id"
    stored = Lake(folder / "demo-lake").sql(query).to_pylist()
    assert len(stored) == len(expected) > 0
    for row, structure in zip(stored, expected, strict=True):
        for name in ("smiles", "inchi_key", "formula", "crop_png"):
            assert row[name] == getattr(structure, name), name
        assert (row["x0"], row["y0"], row["x1"], row["y1"]) == pytest.approx(structure.box, abs=1e-3)
        assert [vote["voter"] for vote in row["readings"]] == [vote.voter for vote in structure.readings]


def test_the_extraction_is_a_run_in_mlflow(demo):
    folder, *_ = demo
    [row] = Lake(folder / "demo-lake").sql("select distinct run_id from documents").to_pylist()
    facts = recorded(folder / "mlflow.db", row["run_id"])
    expected = {"status": "FINISHED", "model": model_id(), "lake": str(folder / "demo-lake"), "documents.ok": 3}
    assert expected.items() <= facts.items()
    assert facts["pages_per_second"] > 0
    assert facts["structures.accepted"] == 12
    [sample] = folder.glob("mlruns/**/artifacts/report.html")
    assert sample.read_text().count("<article") == 12
    assert f"Run {row['run_id']} finished" in run(folder, "status", "demo-lake")[0]


def test_a_second_run_says_that_there_is_nothing_to_do_and_starts_no_ray(demo):
    output, imported = run(demo[0], "extract", ".", "--lake", "demo-lake")
    assert output == "Nothing to do: 3 sources already in the lake.\n"
    assert "ray" not in imported
