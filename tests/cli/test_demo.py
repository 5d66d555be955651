"""The whole product, with its real networks, as a new user meets it."""

import shlex
from collections import defaultdict
from pathlib import Path

import pytest

from molgraph import Lake
from molgraph.demo import CONTENTS
from molgraph.networks import load_networks, model_id
from molgraph.reading import Reader
from molgraph.sources import list_sources, open_document
from tests.process import run
from tests.test_tracking import recorded


def test_the_demo_finds_and_shows_what_it_drew(demo):
    found = defaultdict(set)
    for row in Lake(demo.lake).sql("from structures").to_pylist():
        found[row["patent_number"], row["page"]].add(row["smiles"])
        assert row["flags"] == ["markush"] * ("*" in row["smiles"])
        assert row["smiles"] in demo.output
    drawn = {(number, page): set(smiles) for number, pages in CONTENTS.items() for page, smiles in pages.items()}
    assert found == {place: smiles for place, smiles in drawn.items() if smiles}
    assert "ray" in demo.imported
    assert not {"torch", "mlflow"} & demo.imported


def test_the_demo_has_labels_and_reactions_and_its_next_steps_work(demo, molgraph):
    steps = """
    select a.label, text_above, b.label as gives from reactions
    join structures a on a.structure_id = reactant_ids[1] join structures b on b.structure_id = product_ids[1]
    order by 1
    """
    found = [tuple(row.values()) for row in Lake(demo.lake).sql(steps).to_pylist()]
    assert found == [("1", "reduction", "2"), ("2", "acylation", "3")]
    [checked] = Lake(demo.lake).sql("from structures where text_check = 'confirmed'").to_pylist()
    assert (checked["label"], checked["section"]) == ("Example 4", "description")
    Path("demo-lake").symlink_to(demo.lake)
    search, query, report = (molgraph(*shlex.split(line)[1:]).stdout for line in demo.output.splitlines()[-3:])
    assert ("US-99000001-B2" in search, "reduction" in query, "report.html" in report) == (True, True, True)


def test_the_lake_holds_what_the_reader_gives_without_ray(demo):
    with open_document(next(list_sources([demo.lake / "samples"]))) as document:
        expected = Reader(load_networks()).read_pages([document.page(2)])[0].structures
    query = "from structures join evidence using (structure_id) where patent_number like 'EP%' order by structure_id"
    stored = Lake(demo.lake).sql(query).to_pylist()
    assert len(stored) == len(expected) > 0
    for row, structure in zip(stored, expected, strict=True):
        for name in ("smiles", "inchi_key", "formula", "crop_png"):
            assert row[name] == getattr(structure, name), name
        assert (row["x0"], row["y0"], row["x1"], row["y1"]) == pytest.approx(structure.box, abs=1e-3)
        assert [vote["voter"] for vote in row["readings"]] == [vote.voter for vote in structure.readings]


def test_the_extraction_is_a_run_in_mlflow(demo):
    [row] = Lake(demo.lake).sql("select distinct run_id from documents").to_pylist()
    facts = recorded(demo.folder / "mlflow.db", row["run_id"])
    expected = {"status": "FINISHED", "model": model_id(), "lake": str(demo.lake), "documents.ok": 3}
    assert expected.items() <= facts.items()
    assert facts["pages_per_second"] > 0
    assert facts["structures.accepted"] == 12
    samples = [path.read_text() for path in demo.folder.glob("mlruns/**/artifacts/report.html")]
    assert [sample.count("<article") for sample in samples if str(demo.lake) in sample] == [13]
    assert f"Run {row['run_id']} finished" in run(demo.folder, "status", "demo-lake")[0]


def test_a_second_run_says_that_there_is_nothing_to_do_and_starts_no_ray(demo):
    output, imported = run(demo.folder, "extract", ".", "--lake", "demo-lake")
    assert output == "Nothing to do: 3 sources already in the lake.\n"
    assert "ray" not in imported
