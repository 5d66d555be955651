import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from molgraph import Lake, MolgraphError
from molgraph.lake.schema import TABLES
from tests.lake.fakes import extract, rows

CORPUS = {"US2016a": "CCO - !", "EP2020b": "C*", "US2016c": ""}


@pytest.mark.parametrize("corpus", [CORPUS, {"US2016a": "-"}, {}], ids=["full", "no structures", "empty"])
def test_any_parquet_reader_opens_every_table(tmp_path, corpus):
    extract(tmp_path, corpus)
    by_duckdb = rows(tmp_path)
    for table, schema in TABLES.items():
        frame = pd.read_parquet(tmp_path / table)
        assert list(frame.columns) == [*schema.names, "office", "year"]
        assert len(frame) == len(by_duckdb[table]) == getattr(Lake(tmp_path), table)().count_rows()
    assert len(by_duckdb["documents"]) == len(corpus)


def test_files_are_partitioned_compressed_and_described(tmp_path):
    extract(tmp_path, CORPUS)
    partitions = {
        str(path.parent.relative_to(tmp_path / "documents")) for path in tmp_path.glob("documents/**/*.parquet")
    }
    assert partitions == {"office=US/year=2016", "office=EP/year=2020", "office=unknown/year=0"}
    for path in tmp_path.glob("*/office=EP/*/*.parquet"):
        assert pq.read_metadata(path).row_group(0).column(0).compression == "ZSTD"
        assert all(field.metadata[b"description"] for field in pq.read_schema(path))


def test_an_empty_page_and_a_failed_page_are_different_rows(tmp_path):
    extract(tmp_path, {"US2016a": "CCO - !"})
    lake = Lake(tmp_path)
    assert lake.sql("select status, structure_count, error from pages order by page").to_pydict() == {
        "status": ["ok", "ok", "failed"],
        "structure_count": [1, 0, None],
        "error": [None, None, "torn"],
    }
    assert lake.sql("select status, error from documents").to_pylist() == [
        {"status": "partial", "error": "1 of 3 pages failed. Page 3: torn"}
    ]


def test_sql_joins_the_tables_wherever_the_lake_lies(tmp_path):
    place = tmp_path / "year=1999" / "it's [a] läke*"
    extract(place, CORPUS)
    query = """select smiles, flags, crop_png, readings[1].voter, structures.year
               from structures join evidence using (structure_id) where status = ?"""
    assert [list(row.values()) for row in Lake(place).sql(query, ["review"]).to_pylist()] == [
        ["C*", ["markush"], b"C*", "reader", 2020]
    ]


def test_a_bad_query_is_one_line(tmp_path):
    extract(tmp_path, {})
    with pytest.raises(MolgraphError, match=r"^[^\n]*smile\b[^\n]*$"):
        Lake(tmp_path).sql("select smile from structures")


def test_a_newer_format_is_refused_for_reading_and_writing(tmp_path):
    extract(tmp_path, {})
    (tmp_path / "_molgraph/lake.json").write_text(json.dumps({"format": 99}))
    for use in (Lake, lambda lake: extract(lake, CORPUS)):
        with pytest.raises(MolgraphError, match=r"format 99.*Upgrade"):
            use(tmp_path)


def test_a_missing_lake_is_not_created_by_a_reader(tmp_path):
    with pytest.raises(MolgraphError, match="no lake at"):
        Lake(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("url", ["s3://key:hunter2@bucket/lake", "s3://bucket/lake?Signature=hunter2", "ftp://hunter2"])
def test_credentials_in_the_address_are_refused_and_not_repeated(url):
    with pytest.raises(MolgraphError) as refusal:
        Lake(url)
    assert "hunter2" not in str(refusal.value)


def test_a_query_imports_neither_torch_nor_ray(tmp_path):
    extract(tmp_path, CORPUS)
    script = "import molgraph, sys; molgraph.Lake(sys.argv[1]).sql('from pages'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert "duckdb" in modules
    assert not {"torch", "ray", "mlflow"} & set(modules)


def test_the_manual_describes_every_column_as_the_schema_does():
    manual = (Path(__file__).parents[2] / "docs/lake.md").read_text()
    for table, schema in TABLES.items():
        lines = [f"| `{field.name}` | {field.metadata[b'description'].decode()} |" for field in schema]
        assert "\n".join(lines) in manual, table
