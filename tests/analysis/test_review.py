from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

from molgraph import Flag, Lake, MolgraphError
from molgraph.analysis.review import Correction, correct, read_corrections
from molgraph.lake.writer import Run, open_writer
from molgraph.structure import Box
from tests.analysis.lakes import (
    ANILIDES,
    ASPIRIN,
    CAFFEINE,
    PARACETAMOL,
    PHENACETIN,
    UNRESOLVED,
    drawn,
    id_of,
    slot,
    write_lake,
)
from tests.drawing import canonical

PATENT = "US-1-B2"


@pytest.fixture
def lake(tmp_path):
    page = [ASPIRIN, drawn(PARACETAMOL, Flag.LOW_CONFIDENCE, label="7"), ANILIDES, UNRESOLVED]
    return write_lake(tmp_path / "lake", {PATENT: [page]})


def judge(lake, smiles, verdict):
    correct(lake, [Correction.typed(id_of(lake, smiles), verdict)])


def page_of(lake, columns="smiles, status"):
    return [tuple(row.values()) for row in lake.sql(f"select {columns} from structures order by y0").to_pylist()]


def extract_again(lake, page, model="newer"):
    write_lake(lake.store.url, {PATENT: [page]}, model=model)


def test_verdicts_win_in_sql_views_and_search_and_the_reading_is_kept(lake):
    assert lake.search(ASPIRIN).hits
    judge(lake, ASPIRIN, "reject")
    judge(lake, PARACETAMOL, "O(CC)c1ccc(NC(C)=O)cc1")
    assert page_of(lake, "smiles, status, flags, formula, label, verdict")[:2] == [
        (None, "rejected", [], None, None, "reject"),
        (PHENACETIN, "accepted", [], "C10H13NO2", "7", "correct"),
    ]
    assert lake.sql("from compounds")["smiles"].to_pylist() == [PHENACETIN]
    assert lake.search("[#6]", review=True).hits["smiles"].to_pylist() == [PHENACETIN]
    assert lake.sql("select smiles from raw_structures order by y0")[0].to_pylist()[:2] == [ASPIRIN, PARACETAMOL]
    assert sorted(pd.read_parquet(f"{lake.store.url}/corrections")["verdict"]) == ["correct", "reject"]


def test_accepting_clears_the_doubts_but_makes_no_molecule_of_a_markush_drawing(lake):
    before = page_of(lake, "molblock, inchi_key")
    judge(lake, PARACETAMOL, "accept")
    judge(lake, ANILIDES, "Accepted")
    assert page_of(lake, "status, flags, confidence")[1:3] == [("accepted", [], 1), ("review", ["markush"], 1)]
    assert page_of(lake, "molblock, inchi_key") == before


@pytest.mark.parametrize(
    ("smiles", "kind", "has_key"),
    [("C[C@H](O)[C@H](C)N |&1:1,3|", "molecule", True), ("COCCO |Sg:n:1,2,3:n:ht|", "polymer", False)],
)
def test_a_correction_keeps_what_its_cxsmiles_says(lake, smiles, kind, has_key):
    judge(lake, ASPIRIN, smiles)
    stored, *rest = page_of(lake, "smiles, kind, inchi_key is not null, status = 'accepted'")[0]
    assert (stored.partition("|")[2][:3], *rest) == (smiles.partition("|")[2][:3], kind, has_key, has_key)


def test_the_latest_verdict_holds_and_undo_restores_the_reading(lake):
    before = page_of(lake, "*")
    judge(lake, ASPIRIN, CAFFEINE)
    judge(lake, CAFFEINE, PHENACETIN)
    assert page_of(lake)[0] == (PHENACETIN, "accepted")
    judge(lake, PHENACETIN, "undo")
    assert page_of(lake, "*") == before
    assert len(lake.sql("from correction_log")) == 3


def test_a_label_is_corrected_and_outlasts_later_verdicts_and_extractions(lake, tmp_path):
    correct(lake, [Correction(id_of(lake, PARACETAMOL), "accept", label="7a")])
    judge(lake, PARACETAMOL, PHENACETIN)
    extract_again(lake, [drawn(ASPIRIN, label="1"), drawn(PARACETAMOL, label="9")])
    assert lake.search(PHENACETIN).hits["label"].to_pylist() == ["7a"]
    (tmp_path / "c.csv").write_text(f"structure_id,verdict,label,new_label\n{id_of(lake, ASPIRIN)},accept,2-Jan,-")
    correct(lake, read_corrections(tmp_path / "c.csv")[0])
    judge(lake, PHENACETIN, "undo")
    assert page_of(lake, "label") == [(None,), ("9",)]


def test_a_verdict_follows_its_drawing_when_another_model_shifts_the_places(lake):
    judge(lake, ASPIRIN, CAFFEINE)
    judge(lake, PARACETAMOL, "accept")
    nudged = Box(*(edge + 0.004 for edge in slot(0)))
    extract_again(lake, [drawn("CCO", box=slot(8)), drawn("CCN", box=slot(1)), drawn("CCS", box=nudged)])
    assert page_of(lake, "smiles, structure_id[-2:]") == [(CAFFEINE, "-3"), (PARACETAMOL, "-2"), ("CCO", "-1")]


def test_a_verdict_whose_drawing_is_no_longer_found_stays_as_a_row_and_lands_on_no_other(lake):
    judge(lake, ASPIRIN, CAFFEINE)
    extract_again(lake, [drawn("CCO", box=Box(0.1, 0.01, 0.3, 0.08))])
    assert page_of(lake, "smiles, patent_number, year") == [(CAFFEINE, PATENT, 2020), ("CCO", PATENT, 2020)]
    judge(lake, CAFFEINE, PHENACETIN)
    assert lake.search(PHENACETIN).hits
    extract_again(lake, ["CCN"], model="newest")
    assert page_of(lake) == [(PHENACETIN, "accepted")]


def test_a_file_from_before_an_extraction_finds_its_drawings_by_their_boxes(lake, tmp_path):
    rows = lake.sql("select structure_id, 'accept' as verdict, smiles, x0, y0, x1, y1 from structures order by y0")
    rows.slice(0, 2).to_pandas().to_csv(tmp_path / "old.csv", sep=";", decimal=",", index=False)
    extract_again(lake, [drawn("CCO", box=slot(8)), drawn("CCN", box=slot(0))])
    correct(lake, read_corrections(tmp_path / "old.csv")[0])
    assert page_of(lake, "smiles") == [(ASPIRIN,), (PARACETAMOL,), ("CCO",)]


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_file_means_the_same_however_excel_saved_it(lake, tmp_path, delimiter, encoding):
    rows = [
        "My review|||",
        "Structure ID|Verdict|SMILES|Note",
        f"{id_of(lake, ASPIRIN)}|Correct | {CAFFEINE}|revu à l'œil",
        f"{id_of(lake, PARACETAMOL)}||{PARACETAMOL}|",
        "|||",
    ]
    (tmp_path / "c.csv").write_bytes("\r\n".join(rows).replace("|", delimiter).encode(encoding))
    given, blank = read_corrections(tmp_path / "c.csv")
    assert (correct(lake, given), blank) == ({"correct": 1}, 1)
    assert lake.sql("select smiles, note from corrections").to_pylist() == [
        {"smiles": CAFFEINE, "note": "revu à l'œil"}
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{page}-9,reject", "no structure"),
        ("nonsense,reject", "no structure"),
        ("{page}-2,maybe", "no verdict"),
        ("{page}-2,correct", "give the SMILES"),
        ("{page}-4,accept", "give the SMILES"),
        ("{page}-2,correct,CC(C", "no partner"),
        ("{page}-2,correct,[#6]~C", "SMARTS"),
        ("{page}-1,accept", "another verdict"),
        ("{page}-2,,,,,,,7a", "needs a verdict"),
        ("{page}-2,reject,,0.1,0.1,60,18", "edges of a box"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(lake, tmp_path, row, message):
    text = "structure_id,verdict,smiles,x0,y0,x1,y1,new_label\n{page}-1,reject\n" + row
    (tmp_path / "c.csv").write_text(text.format(page=id_of(lake, ASPIRIN).removesuffix("-1")))
    with pytest.raises(MolgraphError, match=f"c.csv, row 3: .*{message}"):
        correct(lake, read_corrections(tmp_path / "c.csv")[0])
    assert not lake.sql("from correction_log")


def test_analysts_write_at_once_and_while_a_job_has_the_lock(lake):
    given = [Correction(structure_id, "reject") for (structure_id,) in page_of(lake, "structure_id")]
    with open_writer(lake.store, Run("run", "model", "abbreviations")), ThreadPoolExecutor() as threads:
        list(threads.map(lambda one: correct(Lake(lake.store.url), [one]), given))
    assert page_of(lake, "status") == [("rejected",)] * 4


def test_a_lake_on_s3_is_corrected_and_searched(s3):
    lake = write_lake(s3.new_folder(), {PATENT: [[ASPIRIN, replace(UNRESOLVED, label="2")]]})
    assert len(lake.search("[#6]").hits) == 1
    correct(lake, [Correction.typed(page_of(lake, "structure_id")[1][0], "C[C@H](N)C(=O)O")])
    assert lake.search("[#7]").hits["smiles"].to_pylist() == [canonical("C[C@H](N)C(=O)O")]
