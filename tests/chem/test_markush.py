import pytest
from rdkit import Chem
from rdkit.Chem import rdDepictor

from molgraph.chem import markush
from molgraph.chem.expansion import expanded
from molgraph.chem.identity import kind_of, read_molblock, smiles_of, write
from molgraph.chem.matching import reference_smiles, same_structure
from molgraph.depiction import svg
from molgraph.flags import Flag
from molgraph.recognise.classes import Edge, Mark
from molgraph.structure import Kind
from tests.drawing import canonical
from tests.sketch import BENZENE, UP, built, compound, hexagon, site, sketch


def parsed(cxsmiles):
    mol = Chem.MolFromSmiles(cxsmiles)
    rdDepictor.Compute2DCoords(mol)
    return mol


@pytest.mark.parametrize(
    ("cxsmiles", "kind"),
    [
        ("CCO", Kind.MOLECULE),
        ("*N1CCOCC1", Kind.FRAGMENT),
        ("*OC(=O)* |$R1';;;;Ar$|", Kind.MARKUSH),
        ("c1ccncc1.*Cl |m:6:0.1.2|", Kind.MARKUSH),
        ("c1ccncc1.** |$;;;;;;;R2$,m:6:0.1,Sg:n:7:p:ht|", Kind.MARKUSH),
        ("OCCN |Sg:n:1:1-3:ht|", Kind.MARKUSH),
        ("C1CCNC1 |Sg:n:0,1:m:ht|", Kind.MARKUSH),
        ("COCCO |Sg:n:2,3,1:n:ht|", Kind.POLYMER),
        ("*CC(*)c1ccccc1 |Sg:n:1,2,4,5,6,7,8,9:n:ht|", Kind.POLYMER),
    ],
)
def test_smiles_and_molblock_both_read_back(cxsmiles, kind):
    written = write(parsed(cxsmiles))
    assert same_structure(written.smiles, cxsmiles)
    assert smiles_of(read_molblock(written.molblock)) == written.smiles
    assert kind_of(Chem.MolFromSmiles(written.smiles)) == kind
    assert "<svg" in svg(written.molblock)


def test_labels_survive_a_molblock_of_over_999_atoms():
    mol = Chem.MolFromSmiles("*" + "C" * 1000 + " |$R7$|")
    mol.AddConformer(Chem.Conformer(mol.GetNumAtoms()))
    stored = read_molblock(write(mol).molblock)
    assert [markush.label_of(atom) for atom in markush.dummies(stored)] == ["R7"]


def test_the_smiles_does_not_depend_on_the_order_of_the_labels():
    orders = ["*N(*)* |$R1;;R2;R3$|", "*N(*)* |$R3;;R1;R2$|", "*N(*)* |$R2;;R1;R3$|"]
    assert len({smiles_of(Chem.MolFromSmiles(cxsmiles)) for cxsmiles in orders}) == 1


def test_a_bond_into_a_ring_may_join_its_free_atoms():
    sites = [*hexagon(0, "", "N"), site(2 * UP, "Cl"), site(-5, mark=Mark.FLOATING), site(-90, "(R1)n")]
    structure = compound(sketch(sites, *BENZENE, (0, 6), (7, 8))).structure()
    assert same_structure(structure.smiles, "Clc1ncccc1.** |$;;;;;;;;R1$,m:7:3.4.5.6,Sg:n:8:n:ht|")
    assert (structure.flags, structure.inchi) == ((Flag.MARKUSH,), None)


@pytest.mark.parametrize(
    ("name", "smiles", "flags"),
    [("A", "C1CCCCC1 |SgD:0,1,2,3,4,5:ring:A::::|", {Flag.MARKUSH}), ("H", "C1CCCCC1", set())],
)
def test_a_letter_in_a_ring(name, smiles, flags):
    mol, found = built([*hexagon(0), site(0, name)], *((one, other) for one, other, _ in BENZENE))
    assert (write(mol).smiles, found) == (smiles, flags)


def test_a_variable_on_a_nitrogen_with_three_bonds_makes_it_charged():
    mol, flags = built([*hexagon(0, "N"), site(2 * UP, "R")], *BENZENE, (0, 6, Edge.SINGLE))
    assert (Chem.GetFormalCharge(mol), flags) == (1, {Flag.MARKUSH})


@pytest.mark.parametrize(
    ("cxsmiles", "whole"),
    [
        ("OCCN |Sg:n:1:4:ht|", "OCCCCCN"),
        ("COCCO |Sg:n:1,2,3:3:ht|", "COCCOCCOCCO"),
        ("C1CNC1 |Sg:n:0:3:ht|", "C1CCNCC1"),
        ("O=POCC |Sg:n:2,3,4:3:ht|", "O=P(OCC)(OCC)OCC"),
        ("CN[C@@H](C)C(=O)O |Sg:n:1,2,3,4,5:2:ht|", "CN[C@@H](C)C(=O)N[C@@H](C)C(=O)O"),
        ("OC/C=C(C)/CCl |Sg:n:1,2,3,4,5:2:ht|", "OC/C=C(C)/CC/C=C(C)/CCl"),
        ("NCOF |Sg:n:1:2:ht,Sg:n:1,2:2:ht|", "NCCOCCOF"),
    ],
)
def test_a_plain_number_is_written_out(cxsmiles, whole):
    assert write(expanded(parsed(cxsmiles), 1.5)).smiles == canonical(whole)


@pytest.mark.parametrize(
    "cxsmiles",
    ["OCCN |Sg:n:1:n:ht|", "*CC* |Sg:n:1,2:30:ht|", "COC |Sg:n:2:3:ht|", "OCCN |Sg:n:1:2:ht,Sg:n:2:m:ht|"],
)
def test_what_is_open_or_does_not_fit_is_not_written_out(cxsmiles):
    assert expanded(parsed(cxsmiles), 1.5) is None


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("*NC* |$R1;;;R2$|", "*CN* |$R 2;;;R_1$|", True),
        ("*NC* |$R1;;;R2$|", "*NC* |$R2;;;R1$|", False),
        ("*NC", "CNC", False),
        ("OCCN |Sg:n:1:n:ht|", "OCCN |Sg:n:2:n:ht|", False),
        ("OCCN |Sg:n:1:n:ht|", "OCCN |Sg:n:1:m:ht|", False),
        ("OCCN |Sg:n:1:n:ht|", "OCCN |Sg:n:1::ht|", True),
        ("c1ccncc1.*Cl |m:6:0.1|", "c1ccncc1.*Cl |m:6:1.2|", False),
        ("CC", "not SMILES", False),
    ],
)
def test_matching(one, other, is_same):
    assert same_structure(one, other) == is_same


def test_an_office_molfile_with_aliases_false_elements_and_a_wavy_line():
    mol = parsed("CC(C)(C)c1cc([Ra])cc(C)c1")
    mol.GetAtomWithIdx(10).SetProp("molFileAlias", "NHR7")
    molblock = Chem.MolToMolBlock(mol).replace("  1  2  1  0", "  2  1  1  4").replace("  2  3  1  0", "  2  3  1  4")
    assert same_structure(reference_smiles(molblock), "*c1cc(*)cc(N*)c1 |$;;;;Ra;;;;R7$|")


@pytest.mark.parametrize("substituted", ["C{}", "*{} |$R1$|"])
def test_a_metal_complex_reads_back_from_its_smiles(substituted):
    drawn = parsed(substituted.format("C1=CC=C2C(=C1)C1=CC=CC=N1[Ir]21C2=CC=CC=C2C2=CC=CC=N21"))
    smiles = write(drawn).smiles
    assert smiles.count("->") + smiles.count("<-") == 2
    assert smiles_of(Chem.MolFromSmiles(smiles)) == smiles == smiles_of(drawn)


def test_rings_that_have_no_kekule_form_are_not_written():
    assert write(parsed("c1*c2cc(c1)*2")) is None
