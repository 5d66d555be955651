"""Runs every example on the analyst's pages of the manual."""

import ast
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from molgraph import Flag
from molgraph.cli import main
from tests.analysis.lakes import ASPIRIN, CAFFEINE, PARACETAMOL, acetylation, drawn, id_of, write_lake
from tests.drawing import draw
from tests.manual import commands, examples

PATENTS = {
    "US-99000001-B2": [[PARACETAMOL, drawn(ASPIRIN, Flag.CUT_OFF)], None],
    "EP-9999002-A1": [[CAFFEINE], acetylation()],
}
BUCKET = "s3://results/lake"


def run(code, names):
    """A statement at a time, so that whatever is `found` can be seen to hold rows."""
    for statement in ast.parse(code).body:
        exec(ast.unparse(statement), names)
        assert len(names.get("found", "nothing yet"))


@pytest.fixture
def lake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_lake("lake", PATENTS)


@pytest.mark.parametrize("page", ["search.md", "review.md", "cookbook.md"])
def test_commands(lake, page):
    Image.fromarray(draw(PARACETAMOL)).save("drawing.png")
    Path("queries.csv").write_text(f"smiles\n{CAFFEINE}\n")
    Path("corrections.csv").write_text(f"structure_id,verdict\n{id_of(lake, CAFFEINE)},accept\n")
    own = [command for command in commands(page) if command[0] == "molgraph"]
    assert own
    for command in own:
        result = CliRunner().invoke(main, command[1:], catch_exceptions=False)
        assert (result.exit_code, bool(result.stdout)) == (0, True), command


def test_sql(lake):
    assert [len(lake.sql(query)) for query in examples("cookbook.md", "sql")] == [1, 2, 1, 3, 1, 1, 2]


def test_python(lake):
    names = {}
    for code in examples("search.md", "python") + examples("cookbook.md", "python"):
        run("" if BUCKET in code else code, names)
    assert len(names["result"].hits) == 2
    assert len(list(Path().glob("*.png"))) == 2


def test_python_on_s3(s3, monkeypatch):
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
    [code], names = [code for code in examples("cookbook.md", "python") if BUCKET in code], {}
    run(code.replace(BUCKET, write_lake(s3.new_folder(), PATENTS).store.url), names)
    assert len(names["found"]) == 2
