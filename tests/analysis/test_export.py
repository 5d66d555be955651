import csv

import openpyxl
import pyarrow.parquet as pq
import pytest
from rdkit import Chem

from molgraph import MolgraphError
from molgraph.analysis.drawings import of_lake
from molgraph.analysis.export import EVALUATION_SET, export
from molgraph.analysis.review import Correction, correct
from tests.analysis.lakes import ANILIDES, ASPIRIN, CAFFEINE, UNRESOLVED, drawn, id_of, write_lake

ALANINE = "C[C@H](N)C(=O)O"
FORMULA, BREAKOUT = '=HYPERLINK("x")', "é\n\n$$$$\n"


@pytest.fixture
def lake(tmp_path):
    page = [drawn(ASPIRIN, label=FORMULA), drawn(ALANINE, label=BREAKOUT), ANILIDES, UNRESOLVED]
    return write_lake(tmp_path / "lake", {"US-1-B2": [page]})


def test_an_sd_file_has_each_molecule_with_its_drawn_coordinates_and_its_columns(lake, tmp_path):
    assert export(lake, of_lake(lake), tmp_path / "out.sdf") == 4
    mols = list(Chem.SDMolSupplier(str(tmp_path / "out.sdf")))
    assert [Chem.MolToSmiles(mol) for mol in mols[:2]] == [ASPIRIN, ALANINE]
    assert (mols[0].GetConformer().GetPositions() == drawn(ASPIRIN).mol.GetConformer().GetPositions()).all()
    assert (mols[0].GetProp("_Name"), mols[0].GetProp("label")) == (id_of(lake, ASPIRIN), FORMULA)
    assert [mol.GetProp("status") for mol in mols] == ["accepted", "accepted", "review", "unresolved"]


@pytest.mark.parametrize("column", ["structure_id", "smiles", "molblock"])
def test_any_query_that_names_its_molecules_can_be_written(lake, tmp_path, column):
    rows = lake.sql(f"select {column} from structures where kind = 'molecule' order by y0")
    assert (export(lake, rows, tmp_path / "out.smi"), export(lake, rows, tmp_path / "out.SDF")) == (2, 3)
    assert [line.split()[0] for line in (tmp_path / "out.smi").read_text().splitlines()] == [ASPIRIN, ALANINE]
    assert [Chem.MolToSmiles(mol) for mol in Chem.SDMolSupplier(str(tmp_path / "out.SDF"))] == [ASPIRIN, ALANINE, ""]


def test_text_in_a_csv_file_is_no_formula(lake, tmp_path):
    export(lake, lake.sql("select label, -page as page, flags from structures order by y0"), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:4] == [[f"'{FORMULA}", "-1", ""], [BREAKOUT, "-1", ""], ["", "-1", "markush"]]


def test_a_workbook_has_both_pictures_and_text_stays_text(lake, tmp_path):
    export(lake, of_lake(lake), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    first = {heading.value: cell for heading, cell in zip(sheet[1], sheet[2], strict=True)}
    assert (first["label"].value, first["label"].data_type) == (FORMULA, "s")
    assert (first["smiles"].value, first["mol_weight"].value) == (ASPIRIN, 180.159)
    places = {(image.anchor._from.row, image.anchor._from.col) for image in sheet._images}
    assert places == {(row, column) for row in (1, 2, 3) for column in (0, 1)}
    assert sheet.auto_filter.ref == sheet.dimensions


@pytest.mark.parametrize("suffix", ["csv", "sdf", "smi", "xlsx", "parquet"])
def test_no_rows_make_an_empty_file(lake, tmp_path, suffix):
    assert export(lake, lake.search(CAFFEINE).hits, tmp_path / f"out.{suffix}") == 0
    assert (tmp_path / f"out.{suffix}").exists()


def test_corrections_make_an_evaluation_set(lake, tmp_path):
    verdicts = {ASPIRIN: CAFFEINE, ALANINE: "reject", ANILIDES: "accept"}
    correct(lake, [Correction.typed(id_of(lake, smiles), verdict) for smiles, verdict in verdicts.items()])
    export(lake, lake.sql(EVALUATION_SET), tmp_path / "set.parquet")
    fixed, markush = pq.read_table(tmp_path / "set.parquet").to_pylist()
    assert (fixed["document"], fixed["image"], fixed["smiles"]) == ("US-1-B2", drawn(ASPIRIN).crop_png, CAFFEINE)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(fixed["molblock"])) == CAFFEINE
    assert (markush["smiles"], markush["molblock"]) == (None, drawn(ANILIDES).molblock)


@pytest.mark.parametrize(
    ("name", "query", "message"),
    [
        ("out.doc", "from structures", "End it with one of"),
        ("out.sdf", "from pages", "select structure_id"),
        ("out.csv", "select page, page from pages", "Several columns are named page"),
        ("out.xlsx", "from range(20000)", "too many"),
    ],
)
def test_a_refused_export_leaves_the_earlier_file(lake, tmp_path, name, query, message):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(MolgraphError, match=message):
        export(lake, lake.sql(query), tmp_path / name)
    assert {path.name for path in tmp_path.iterdir()} == {"lake", name}
    assert (tmp_path / name).read_text() == "earlier"
