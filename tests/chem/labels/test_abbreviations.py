import pickle
import re
from collections import Counter
from importlib.resources import files

import pytest
from rdkit import Chem
from rdkit.Chem import rdCIPLabeler
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from molgraph.chem.labels import Abbreviations, AbbreviationsError, parse_ion
from molgraph.flags import Flag
from tests.chem.labels.drawn import read


def entries(table):
    lines = files("molgraph.chem.labels").joinpath(table).read_text().splitlines()
    return [line.split("\t") for line in lines if "\t" in line][1:]


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.txt"
    path.write_bytes(text.encode(encoding))
    return Abbreviations.load(path)


def atom_counts(formula):
    return sum((Counter({s: int(n or 1)}) for s, n in re.findall(r"([A-Z][a-z]?)(\d*)", formula)), Counter())


def test_every_built_in_group_is_read_from_either_side():
    for name, smiles in entries("groups.tsv"):
        order = 2 if smiles.startswith("*=") else 1
        for notation in (f"{name[0]}{{<{order}}}{name[1:]}", f"{name}{{>{order}}}"):
            label, found = read(notation)
            assert (name, found, label.flags) == (name, Chem.CanonSmiles(smiles), frozenset())


def test_every_built_in_ion_is_read_with_the_charge_in_its_name():
    for name, smiles in entries("ions.tsv"):
        ion = parse_ion(name, Abbreviations.load())
        charge = Chem.GetFormalCharge(ion.mol)
        assert (name, Chem.MolToSmiles(ion.mol), ion.multiple) == (name, Chem.CanonSmiles(smiles), 1)
        assert (name, charge > 0, charge < 0) == (name, name.endswith("+"), name.endswith("-"))


@pytest.mark.parametrize("table", ["groups.tsv", "ions.tsv"])
def test_names_are_unique_and_those_that_are_formulas_add_up(table):
    rows = entries(table)
    assert len(dict(rows)) == len(rows)
    for name, smiles in rows:
        formula = re.fullmatch(r"(?:[a-z]+-)?((?:(?:Cl|Br|Na|[CHNOSPBFK])\d*)+)-?", name)
        if formula and re.search(r"\d", name) and name != "SO42-":
            found = CalcMolFormula(Chem.MolFromSmiles(smiles))
            assert (name, atom_counts(formula[1])) == (name, atom_counts(found))


@pytest.mark.parametrize(("name", "centres"), [("O-l-menthyl", "RRS"), ("O-biotinyl", "RSS")])
def test_natural_groups_have_their_natural_stereo(name, centres):
    mol = Chem.MolFromSmiles(read(name)[1].replace("*", "C"))
    rdCIPLabeler.AssignCIPLabels(mol)
    assert "".join(sorted(atom.GetProp("_CIPCode") for atom in mol.GetAtoms() if atom.HasProp("_CIPCode"))) == centres


@pytest.mark.parametrize("smiles", ["*[C@H](C)CC", "C[C@H](*)CC", "C[C@@](F)(CC)*", "*[C@@H]1CCCO1", "C1CO[C@H]1*"])
def test_a_stereocentre_at_the_attachment_keeps_its_hand(tmp_path, smiles):
    table = load(tmp_path, f"Foo {smiles}")
    assert read("Foo", table)[1] == Chem.CanonSmiles(smiles)
    assert read("FooO{>}", table)[1].replace("*O", "*") == Chem.CanonSmiles(smiles)


def test_a_users_file_adds_and_replaces_groups_linkers_and_ions(tmp_path):
    table = load(tmp_path, "Bz *Cc1ccccc1\nGly *NCC(=O)*\nR *CC\n2,6-Xyl *c1c(C)cccc1C\nBSA OS(=O)(=O)c1ccccc1\n")
    assert read("OBz", table)[1] == "*OCc1ccccc1"
    assert read("Gly-OMe", table)[1] == "*NCC(=O)OC"
    assert read("CO2R", table)[1] == "*C(=O)OCC"
    assert read("2,~6-Xyl", table)[1] == "*c1c(C)cccc1C"
    assert parse_ion("2BSA", table).multiple == 2
    assert read("CO2R")[0].flags == {Flag.MARKUSH}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,smiles\r\nFoo,*CCF\r\nBar,*C#N\r\n", "utf-8-sig"),
        ("Name\tSMILES\r\nFoo\t*CCF\r\nBar\t*C#N\r\n", "utf-16"),
        ('Abkürzungen;;\r\n;;\r\nName;SMILES;Notiz\r\n"Foo";"*CCF";Fluoräthyl\r\nBar;*C#N;\r\n;;\r\n', "cp1252"),
        ("# mine\n\n  Bar   *C#N  # nitrile\nFoo *CCF", "utf-8"),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert load(tmp_path, text, encoding) == load(tmp_path, "Foo\t*CCF\nBar\t*C#N\n") != Abbreviations.load()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Bar", "expected a name and then its SMILES"),
        ("Bar *C(C", "not valid SMILES"),
        ("Bar *C(*)*", "more than two attachment points"),
        ("Bar C*C", "one bond"),
        ("Bar */C=C/C", "stereo"),
        ("*CC Bar", "may hold only"),
        ("Bar B,*CC", "a name has no spaces"),
        ("Foo *CCC", "already defined"),
    ],
)
def test_a_bad_entry_is_named_by_its_line(tmp_path, line, message):
    with pytest.raises(AbbreviationsError, match=rf"mine.txt, line 3: .*{message}"):
        load(tmp_path, f"Foo *CC\n\n{line}\n")


def test_a_missing_file_is_a_clear_error(tmp_path):
    with pytest.raises(AbbreviationsError, match="No such file"):
        Abbreviations.load(tmp_path / "absent.tsv")


def test_an_empty_file_is_a_clear_error(tmp_path):
    with pytest.raises(AbbreviationsError, match="holds no abbreviations"):
        load(tmp_path, "name,smiles\n")


def test_a_table_survives_pickling(tmp_path):
    table = load(tmp_path, "Foo *CC")
    copy = pickle.loads(pickle.dumps(table))
    assert (copy, hash(copy), copy.groups) == (table, hash(table), table.groups)
