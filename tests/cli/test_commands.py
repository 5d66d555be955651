import json
import subprocess
import sys
from pathlib import Path

import pytest

from molgraph.cli import main
from tests.lake.fakes import extract

CORPUS = {"US2016a": "CCO - C*", "US2016b": "CCO - C*", "EP2020\x1b[2J": "", "EP2020d": "N !"}


@pytest.mark.parametrize("command", ["", *main.commands])
def test_every_help_has_an_example(molgraph, command):
    assert f"molgraph {command}" in molgraph(*command.split(), "--help").stdout.partition("Example")[2]


def test_help_makes_no_heavy_import():
    script = "import sys, molgraph.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pyarrow", "duckdb", "rdkit", "ray", "torch", "mlflow", "fsspec"} & set(modules)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["extract", ".", "typo", "--lake", "new"], "no such file or folder"),
        (["extract", ".", "--lake", "new", "--model", "."], "not a model folder"),
        (["extract", ".", "--lake", "file/new"], "Cannot use the lake"),
        (["extract", ".", "--lake", "lake"], "--reread"),
        (["read", "typo.png"], "no such file or folder"),
        (["status", "new"], "no lake at"),
        (["query", "lake", "selct 1"], "syntax error"),
    ],
)
def test_an_error_is_one_line_and_status_1_before_anything_starts(molgraph, arguments, message):
    extract("lake", CORPUS)
    Path("file").touch()
    result = molgraph(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert message in line
    assert sorted(path.name for path in Path().iterdir()) == ["file", "lake"]


def test_query_has_three_formats(molgraph):
    extract("lake", CORPUS)
    query = "select smiles, flags, label, confidence from structures where patent_number = 'US2016a' order by page"
    assert molgraph("query", "lake", query).stdout.splitlines() == [
        "smiles  flags    label  confidence",
        "CCO                     0.9",
        "C*      markush         0.9",
    ]
    as_csv = molgraph("query", "lake", query, "--format", "csv").stdout
    assert as_csv == "smiles,flags,label,confidence\nCCO,,,0.9\nC*,markush,,0.9\n"
    as_json = json.loads(molgraph("query", "lake", query, "--format", "json").stdout)
    assert as_json[1] == {"smiles": "C*", "flags": ["markush"], "label": None, "confidence": 0.9}


@pytest.mark.parametrize("style", ["table", "csv", "json"])
@pytest.mark.parametrize("query", ["from documents", "from evidence", "from pages where false", "select now()", ""])
def test_query_shows_any_result(molgraph, style, query):
    extract("lake", CORPUS)
    assert molgraph("query", "lake", query, "--format", style).exit_code == 0


def test_status_counts_outcomes_and_explains_failures(molgraph):
    extract("lake", CORPUS)
    assert [" ".join(line.split()) for line in molgraph("status", "lake").stdout.splitlines()] == [
        "Documents 4 1 duplicate, 1 failed, 1 ok, 1 partial",
        "Pages 5 4 ok, 1 failed",
        "Structures 3 2 accepted, 1 review",
        "Flags 1 1 markush",
        "Reactions 0",
        "Read by model model with abbreviations abbreviations: 2 documents",
        "",
        "Failed, wholly or in part:",
        r"EP2020\x1b[2J: the file is empty",
        "EP2020d: 1 of 2 pages failed. Page 2: torn",
    ]
