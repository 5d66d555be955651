"""format-1.tar.xz is frozen: the first release wrote it from the demo's patents, and was killed in mid-commit.

It holds a US patent with two corrections, a failed file, an EP one that is half published, and page 1 of a WO one.
"""

import os
import tarfile
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

from molgraph import Lake, MolgraphError
from molgraph.analysis.review import Correction, correct
from molgraph.lake.records import DocumentRow
from molgraph.lake.schema import FORMAT, TABLES
from molgraph.lake.status import lake_status
from molgraph.lake.store import MARKER, Store
from molgraph.lake.writer import Run, open_writer
from tests.lake.fakes import assert_consistent, extract, read, rows
from tests.lake.test_crashes import glob_rows, states

NAPROXEN, CORRECTED = "COc1ccc2cc([C@H](C)C(=O)O)ccc2c1", "CC(C)Cc1ccc(CC(=O)O)cc1"
UNFINISHED = DocumentRow(
    "WO.pdf", 1, "1", sha256="9e06890c26b22f81cde6507a7d1590c30e64b21b90e263108f641386f95eccbf", page_count=2
)


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as frozen:
        frozen.extractall(tmp_path / "lake", filter="data")
    return tmp_path / "lake"


def files(lake):
    return {path: path.read_bytes() for path in lake.rglob("*") if path.is_file()}


def test_it_is_queried_and_searched_without_a_write(old):
    before, lake = files(old), Lake(old)
    judged = (
        "select smiles, section, repairs from structures join evidence using (structure_id) where verdict is not null"
    )
    assert lake.sql(f"{judged} order by all").to_pylist() == [
        {"smiles": smiles, "section": None, "repairs": None} for smiles in (CORRECTED, None)
    ]
    assert lake.sql("from reactions").num_rows == lake.reactions().count_rows() == 0
    assert lake.structures().to_table()["role"].null_count == 9
    assert lake_status(lake).documents == {"ok": 1, "failed": 1}
    assert lake.search(NAPROXEN).hits["page"].to_pylist() == [1]
    assert files(old) == before


def test_a_writer_keeps_every_value_and_any_reader_opens_the_result(old):
    before = {table: list(map(pq.ParquetFile, old.glob(f"{table}/**/*.parquet"))) for table in TABLES}
    extract(old, {"US2016a": "CCO"})
    after = rows(old)
    assert_consistent(after)
    assert (len(after["documents"]), len(after["structures"])) == (4, 10)
    for table, schema in TABLES.items():
        for row in (row for file in before[table] for row in file.read().to_pylist()):
            row.pop("run_id", None)
            assert any(row.items() <= new.items() for new in after[table])
        for frame in (pd.read_parquet(old / table), pl.read_parquet(f"{old}/{table}/**/*.parquet")):
            assert (len(frame), list(frame.columns)[: len(schema)]) == (len(after[table]), schema.names)
    assert Store(old).read_json(MARKER) == {"format": FORMAT}


def test_its_checkpoints_and_corrections_carry_on(old):
    with open_writer(Store(old), Run("run", "model", "abbreviations")) as writer:
        assert writer.admit(UNFINISHED) == [2]
        writer.add(UNFINISHED.sha256, read("- N", 2))
        writer.commit()
    lake, name = Lake(old), UNFINISHED.document_id
    correct(lake, [Correction(f"{name}-1-1", "accept")])
    found = lake.sql("select smiles, verdict from structures where document_id = ? order by page", [name])
    assert found.to_pydict() == {"smiles": ["Cn1c(=O)c2c(ncn2C)n(C)c1=O", "N"], "verdict": ["accept", None]}
    assert lake.search(CORRECTED).hits.num_rows == 1
    assert len(pl.read_parquet(f"{old}/corrections/*.parquet")) == 3


def test_a_crash_at_any_step_loses_nothing_and_never_mixes_columns(old, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    with states(old) as crashes:
        extract(old, {})
    expected = glob_rows(old)
    assert len(crashes) > 60
    for crashed, _ in crashes:
        for table in TABLES:
            columns = {tuple(pq.read_schema(path).names) for path in crashed.glob(f"{table}/**/*.parquet")}
            assert len(columns) == 1 or (table == "reactions" and not columns)
    for crashed, _ in crashes[::3]:
        assert_consistent(glob_rows(crashed))
        extract(crashed, {})
        assert glob_rows(crashed) == expected


def test_it_is_read_and_upgraded_on_s3(old, s3):
    remote = s3.new_folder()
    for path, data in files(old).items():
        Store(remote).write(str(path.relative_to(old)), data)
    assert Lake(remote).sql("from reactions").num_rows == Lake(remote).reactions().count_rows() == 0
    for place in (remote, old):
        extract(place, {"US2016a": "CCO"})
    assert rows(remote) == rows(old)


def test_a_job_that_is_refused_leaves_the_format_alone(old):
    with pytest.raises(MolgraphError, match="--reread"):
        extract(old, {}, model="new")
    (old / "reactions").mkdir()
    (old / "reactions/mine.parquet").touch()
    with pytest.raises(MolgraphError, match="Move your files"):
        extract(old, {})
    assert Store(old).read_json(MARKER) == {"format": 1}
