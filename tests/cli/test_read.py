import csv
import json
from io import BytesIO, StringIO
from pathlib import Path

import pytest
from rdkit import Chem
from rdkit.Chem import Draw

from molgraph.errors import MolgraphError
from molgraph.reading import Reader

ASPIRIN, PHENOL = "CC(=O)Oc1ccccc1C(=O)O", "Oc1ccccc1"


def draw(path, smiles, label=None, size=(400, 300)):
    mol = Chem.MolFromSmiles(smiles)
    if label:
        mol.GetAtomWithIdx(0).SetProp("atomLabel", label)
    Path(path).parent.mkdir(exist_ok=True)
    Draw.MolToImage(mol, size).convert("L").save(path)


@pytest.fixture
def crops(molgraph):
    draw("crops/a, ä.png", ASPIRIN)
    Path("crops/b.png").write_bytes(b"torn")
    draw("crops/c.png", PHENOL)
    Path("crops/notes.md").write_text("no picture")
    return "crops"


def test_an_unreadable_picture_gets_a_message_and_a_row_and_costs_no_other(molgraph, crops):
    result = molgraph("read", crops, "--format", "csv")
    header, *rows = csv.reader(StringIO(result.stdout))
    assert header == ["name", "smiles", "confidence", "flags"]
    assert [(name, smiles, flags) for name, smiles, _, flags in rows] == [
        ("a, ä.png", ASPIRIN, ""),
        ("b.png", "", "unreadable"),
        ("c.png", PHENOL, ""),
    ]
    assert result.exit_code == 3
    assert result.stderr.startswith("Cannot read b.png: the file is damaged")


def test_a_picture_that_the_reader_refuses_costs_no_other(molgraph, monkeypatch):
    read_images = Reader.read_images

    def refuse_wide_ones(reader, images):
        if any(image.shape[1] > 400 for image in images):
            raise MolgraphError("too many keypoints")
        return read_images(reader, images)

    monkeypatch.setattr(Reader, "read_images", refuse_wide_ones)
    draw("a.png", ASPIRIN, size=(500, 300))
    draw("b.png", PHENOL)
    rows = json.loads(molgraph("read", "a.png", "b.png", "--format", "json").stdout)
    assert [(row["error"], row["formula"]) for row in rows] == [("too many keypoints", None), (None, "C6H6O")]


def test_sdf_has_a_record_for_every_picture(molgraph, crops):
    sdf = molgraph("read", crops, "--format", "sdf").stdout_bytes
    mols = list(Chem.ForwardSDMolSupplier(BytesIO(sdf)))
    assert [(mol.GetProp("_Name"), Chem.MolToSmiles(mol), mol.GetProp("status")) for mol in mols] == [
        ("a, ä.png", ASPIRIN, "accepted"),
        ("b.png", "", "unresolved"),
        ("c.png", PHENOL, "accepted"),
    ]


def test_a_named_file_that_is_no_picture_is_reported(molgraph, crops):
    result = molgraph("read", "crops/c.png", "crops/notes.md")
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["name", "c.png", "notes.md"]
    assert "Cannot read notes.md" in result.stderr


def test_the_users_abbreviations_are_used(molgraph):
    draw("a.png", "Cc1ccccc1", label="Qh")
    Path("mine.tsv").write_text("Qh\t*C1CC1\n")
    [unknown] = json.loads(molgraph("read", "a.png", "--format", "json").stdout)
    [known] = json.loads(molgraph("read", "a.png", "--format", "json", "--abbreviations", "mine.tsv").stdout)
    assert unknown["flags"]
    assert (known["smiles"], known["flags"]) == ("c1ccc(C2CC2)cc1", [])
