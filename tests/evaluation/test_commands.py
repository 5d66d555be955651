"""The commands, with the real reader and MLflow."""

import hashlib
import json
import sqlite3
from contextlib import closing

import numpy as np
import pyarrow.parquet as pq
import pytest

from molgraph import Flag, Lake
from molgraph.analysis.review import Correction, correct
from molgraph.evaluation.audit import Audit
from molgraph.evaluation.compose import LAYOUTS, compose
from molgraph.evaluation.references import Target
from molgraph.evaluation.run import Benchmark
from molgraph.evaluation.sets import EvaluationError, Example, read_set
from molgraph.findings import Findings
from molgraph.lake.records import Contents, DocumentRow
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from molgraph.locate.rect import Rect
from molgraph.sources import load_image
from tests.analysis.lakes import ASPIRIN, CAFFEINE, PARACETAMOL, drawn, slot
from tests.drawing import Paper, draw, trimmed
from tests.evaluation.examples import molfile, png

CHAIN = "c1ccccc1COCCNCc1ccccc1"


def test_a_folder_is_measured_reported_and_tracked(molgraph, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    (crops := tmp_path / "crops").mkdir()
    pictures = {"right": png(ASPIRIN), "<salt>": png(PARACETAMOL), "torn": b"no picture"}
    for (name, picture), answer in zip(pictures.items(), [ASPIRIN, f"{PARACETAMOL}.Cl", CAFFEINE], strict=True):
        (crops / f"{name}.png").write_bytes(picture)
        (crops / f"{name}.mol").write_text(molfile(answer))
    output = molgraph("evaluate", "crops", "--out", "run", "--damage", "perturbed").stdout
    assert output.splitlines()[1].split() == ["crops", "all", "3", "33.3", "33.3", "33.3", "66.7", "50.0", "50.0"]

    rows = {row["name"]: row for row in pq.read_table("run/rows.parquet").to_pylist()}
    assert rows["right.png"]["readings"][0]["smiles"] == rows["right.png"]["smiles"]
    assert rows["torn.png"]["flags"] == [Flag.UNREADABLE]
    page = (tmp_path / "run/report.html").read_text()
    assert all(part in page for part in ("Accepted, and not the reference · 1", "&lt;salt&gt;", 'id="reliability"'))

    with closing(sqlite3.connect("mlflow.db")) as store:
        [(run, graph)] = store.execute("select run_uuid, value from metrics where key = 'crops/graph'")
    assert graph == pytest.approx(100 / 3)
    counts = json.loads(molgraph("compare", run, "run", "--format", "json").stdout)[0]
    assert (counts["both_right"], counts["neither"], counts["accepted_errors_b"]) == (1, 2, 1)
    assert "is not empty" in molgraph("evaluate", "crops", "--out", "run").output


def test_composed_pages_hold_whole_drawings_in_their_boxes(tmp_path):
    text, figure = Paper(2500, 3400), Paper(2500, 3400)
    text.write("the mixture was stirred overnight and then poured onto ice " * 2, 250, 0, 36)
    for top in range(50, 3400, 50):
        text.image.paste(text.image.crop((0, 0, 2500, 50)), (0, top))
    figure.image.paste(text.image)
    figure.put(CAFFEINE, 500, 500)
    text.image.save(tmp_path / "US9259003B2.png")
    figure.image.save(tmp_path / "figure.png")
    crops = [Example("set", smiles, "", png(smiles), [Target(smiles)]) for smiles in (ASPIRIN, CHAIN)]

    compose(crops, [str(tmp_path)], 3, 0, file := tmp_path / "pages.parquet")
    pages = list(read_set(str(file)))
    assert [(page.set, page.document) for page in pages] == [(layout, "US-9259003-B2") for layout in LAYOUTS]
    shapes = {smiles: np.divide(*trimmed(draw(smiles)).shape) for smiles in (ASPIRIN, CHAIN)}
    for page in pages:
        ink = load_image(page.image) < 128
        assert len(page.targets) > 8
        for target in page.targets:
            box = Rect(*np.rint(np.multiply(target.box, (2500, 3400) * 2)).astype(int))
            assert box.height / box.width == pytest.approx(shapes[target.smiles], rel=0.05)
            assert ink[box.grown(2).slices].sum() == ink[box.grown(10).slices].sum() > 500
    with pytest.raises(EvaluationError, match="would move"):
        Benchmark([str(file)], damage="cut").examples(tmp_path)


def test_an_audit_keeps_its_sample_while_verdicts_come_in(molgraph, tmp_path):
    (source := tmp_path / "page.png").write_bytes(png(CAFFEINE))
    digest, contents = hashlib.sha256(source.read_bytes()).hexdigest(), Contents()
    rows = [drawn("C" * at + "CO", *[Flag.CUT_OFF] * (at > 6), box=slot(at)) for at in range(10)]
    contents.add_page(1, 850, 1100, Findings(rows))
    with open_writer(Store(tmp_path / "lake"), Run("run", "model", "abbreviations", reread=True)) as writer:
        writer.admit(DocumentRow(source.as_uri(), 1, "stamp", {}, digest, page_count=1))
        writer.add(digest, contents)
        writer.commit()
    lake = Lake(tmp_path / "lake")

    assert "4 accepted rows drawn, 0 judged" in molgraph("audit", "lake", "audit.html", "--rows", 4).stdout
    assert (tmp_path / "audit.html").read_text().count('<img class="page"') == 4
    ids = [row["structure_id"] for row in Audit(lake, 4, 0).rows]
    assert ids != [row["structure_id"] for row in Audit(lake, 4, 1).rows]
    correct(lake, [Correction(ids[0], "accept"), Correction(ids[1], "reject"), Correction(ids[2], "correct", "N")])
    source.write_bytes(png(ASPIRIN))
    result = molgraph("audit", "lake", "audit.html", "--rows", 4)
    assert "3 judged.\n1 right: 33.3%, with a 95% interval of 6.1% to 79.2%." in result.stdout
    assert [one in result.stdout for one in ids] == [False, True, True, False]
    assert "has changed since it was read" in result.stderr
