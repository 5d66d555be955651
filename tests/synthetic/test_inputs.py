import csv
import gzip
import shutil
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner
from rdkit import Chem, RDConfig

from molgraph.cli import main
from molgraph.errors import MolgraphError
from molgraph.synthetic import Generator, PageTile, Tile, load_tiles
from molgraph.synthetic.corpus import Corpus
from molgraph.synthetic.dice import USUAL, Dice
from molgraph.synthetic.fonts import Fonts

ALANINE, PHENOL = "CC(N)C(=O)O", "Oc1ccccc1"


def picks(corpus, count=40):
    mols = (corpus.pick(Dice(index), USUAL) for index in range(count))
    return Counter(Chem.MolToSmiles(mol) for mol in mols if mol)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.smi", f"# mine\nSMILES name\n{ALANINE} alanine\r\n\n{PHENOL}\tphenol\nnonsense\n".encode()),
        ("a.csv", f"Id;Smiles\n1;{ALANINE}\n2;{PHENOL}\n".encode("utf-16")),
        ("a.smi.gz", gzip.compress(f"{ALANINE}\n{PHENOL}".encode())),
    ],
)
def test_molecules_are_read_as_people_save_them(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert set(picks(Corpus(tmp_path / name))) == {ALANINE, PHENOL}


@pytest.mark.parametrize("entry", ["C[C@H](N)C(=O)[O-].[Na+]", "QNAYBMKLOCPYGJ-REOHCLBHSA-N"])
def test_an_excluded_molecule_is_never_drawn_in_any_salt_or_stereo_form(smiles_file, entry):
    molecules = smiles_file(ALANINE, "Cl.C[C@@H](N)C(=O)O", PHENOL)
    assert set(picks(Corpus(molecules, smiles_file(entry, name="benchmark.txt")))) == {PHENOL}


def test_a_rare_kind_of_molecule_gets_more_than_its_share(smiles_file):
    corpus = Corpus(smiles_file(*["CCO"] * 99, "CCS"))
    assert picks(corpus, 2000)["CCS"] > 28


def test_a_drawn_double_bond_has_a_geometry(generator):
    assert generator.drawing(0, "CC=CC(=O)O").smiles == "C/C=C/C(=O)O"


def test_fonts_come_from_a_folder(tmp_path):
    with pytest.raises(MolgraphError, match="holds no TrueType"):
        Fonts(tmp_path)
    shutil.copy(Path(RDConfig.RDDataDir, "Fonts/Telex-Regular.ttf"), tmp_path)
    assert [face.family for face in Fonts(tmp_path).latin] == ["Telex"]
    (tmp_path / "broken.ttf").write_text("no font")
    with pytest.raises(MolgraphError, match=r"broken\.ttf"):
        Fonts(tmp_path)


def test_bad_inputs_are_named(generator, smiles_file):
    one = smiles_file(PHENOL, name="one.smi")
    for attempt, message in [
        (lambda: Corpus(smiles_file("aspirin")), "must have a SMILES"),
        (lambda: Corpus(one, smiles_file("aspirin")), "'aspirin', which is neither"),
        (lambda: Corpus(one, smiles_file("")), "no molecules to exclude"),
        (lambda: Generator(molecules=one, exclude=one).tile(0), "invalid, excluded or too crowded"),
        (lambda: Generator(augment=["colour"]), "'colour' is not a level"),
        (lambda: generator.drawing(0, "C1CC"), "not the SMILES"),
        (lambda: generator.drawing(0, wear="fax"), "choose from clean"),
    ]:
        with pytest.raises(MolgraphError, match=message):
            attempt()


def test_the_command_fills_a_new_folder_and_no_other(tmp_path, smiles_file):
    out = tmp_path / "out"
    command = ["synth", "--out", out, "--molecules", smiles_file(PHENOL), "--tiles", 3, "--pages", 1, "--drawings", 2]
    result = CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)
    assert result.output.startswith("Drew 3 tiles, 1 page, 2 drawings")
    assert len(load_tiles(out / "tiles-00000.npz", Tile)) == 3
    assert len(load_tiles(out / "pages-00000.npz", PageTile)) == 1
    answers = list(csv.DictReader((out / "drawings.csv").read_text().splitlines()))
    assert [row["smiles"] for row in answers] == [PHENOL] * 2
    assert all((out / name).exists() for name in ("tiles.png", "pages.png", *(row["image"] for row in answers)))
    again = CliRunner().invoke(main, list(map(str, command)))
    assert (again.exit_code, "is not empty" in again.output) == (1, True)
