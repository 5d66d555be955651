from fractions import Fraction

import pytest
from rdkit import Chem

from molgraph.chem.labels import Abbreviations, ion_text, is_counter_ion, parse_ion, parse_ions
from tests.chem.labels.drawn import draw

CAPTIONS = "D2 HB-1 I IV I-1 1-I (IH) C1 H20 NO CO 4-Cl -OH Cl 2 x X^-"


def ion(notation):
    return parse_ion(ion_text(draw(notation)[0]), Abbreviations.load())


@pytest.mark.parametrize(
    ("notation", "smiles", "multiple"),
    [
        ("HCl", "Cl", 1),
        ("ClH", "Cl", 1),
        ("HCI", "Cl", 1),
        ("2HCl", "Cl", 2),
        ("(HCl)3", "Cl", 3),
        ("xHCl", "Cl", None),
        ("nH2O", "O", None),
        ("05H2O", "O", Fraction(1, 2)),
        ("1,~5H2O", "O", Fraction(3, 2)),
        ("12H2O", "O", None),
        ("Cl^-", "[Cl-]", 1),
        ("2Na^+", "[Na+]", 2),
        ("Ca^2^+", "[Ca+2]", 1),
        ("Ca^+^2", "[Ca+2]", 1),
        ("PF^-6", "F[P-](F)(F)(F)(F)F", 1),
        ("^-OTf", "[O-]S(=O)(=O)C(F)(F)F", 1),
        ("2CF3COOH", "OC(=O)C(F)(F)F", 2),
        ("p-TsOH", "Cc1ccc(cc1)S(=O)(=O)O", 1),
    ],
)
def test_a_known_ion_is_read_with_its_multiple(notation, smiles, multiple):
    found = ion(notation)
    assert (Chem.MolToSmiles(found.mol), found.multiple) == (Chem.CanonSmiles(smiles), multiple)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("· 2 HCl · H2O", [("Cl", 2), ("O", 1)]),
        (".HCl.0.5H2O", [("Cl", 1), ("O", Fraction(1, 2))]),
        ("1,5 HBr", [("Br", Fraction(3, 2))]),
        ("1/2H2O", [("O", Fraction(1, 2))]),
        ("NH3.2H2O", [("N", 1), ("O", 2)]),
        ("2 Cl⁻,", [("[Cl-]", 2)]),
        ("⁻Br", [("[Br-]", 1)]),
        ("x HCl", [("Cl", None)]),
        ("HCl, dioxane at rt", []),
        ("", []),
    ],
)
def test_a_line_is_all_ions_or_none(line, expected):
    found = parse_ions(line, Abbreviations.load())
    assert [(Chem.MolToSmiles(one.mol), one.multiple) for one in found] == expected


@pytest.mark.parametrize("notation", CAPTIONS.split())
def test_a_caption_is_no_ion(notation):
    assert ion(notation) is None


@pytest.mark.parametrize(
    ("smiles", "expected"),
    [
        (r"OC(=O)/C=C\C(=O)[O-]", True),
        ("OC(=O)[C@H](O)[C@@H](O)C(=O)O", True),
        ("[O-]C(=O)CC(O)(CC(=O)[O-])C(=O)[O-]", True),
        ("Cc1ccc(cc1)S(=O)(=O)[O-]", True),
        ("F[B-](F)(F)F", True),
        ("O=Cl(=O)(=O)[O-]", True),
        ("c1ccccc1", False),
        ("CC(=O)Oc1ccccc1C(=O)O", False),
        ("COC(=O)C(F)(F)F", False),
    ],
)
def test_a_drawn_salt_former_is_known_in_any_form(smiles, expected):
    assert is_counter_ion(Chem.MolFromSmiles(smiles), Abbreviations.load()) is expected
