import cmath

import numpy as np
import pytest
from rdkit import Chem

from molgraph.chem.doubt import confidences
from molgraph.chem.identity import smiles_of, write
from molgraph.flags import Flag
from molgraph.recognise.classes import Edge
from tests.drawing import canonical
from tests.sketch import BENZENE, LEFT, RIGHT, UP, built, hexagon, site


def centre(bond, right="Ph"):
    """A carbon with an amine above it, a methyl on its left and a label on its right."""
    return built([site(0), site(UP, "NH2"), site(LEFT), site(RIGHT, right)], bond, (0, 2), (0, 3))


@pytest.mark.parametrize(
    ("bond", "smiles"),
    [
        ((0, 1, Edge.WEDGE), "C[C@@H](N)c1ccccc1"),
        ((0, 1, Edge.HASH), "C[C@H](N)c1ccccc1"),
        ((1, 0, Edge.HASH), "C[C@H](N)c1ccccc1"),
        ((1, 0, Edge.BOLD), "C[C@@H](N)c1ccccc1"),
        ((1, 0, Edge.HASHED), "C[C@H](N)c1ccccc1"),
        ((1, 0, Edge.WAVY), "CC(N)c1ccccc1"),
    ],
)
def test_a_wedge_gives_a_stereocentre(bond, smiles):
    mol, flags = centre(bond)
    assert (write(mol).smiles, flags) == (canonical(smiles), set())


def test_a_solid_wedge_the_wrong_way_round_is_flagged_and_not_guessed():
    mol, flags = centre((1, 0, Edge.WEDGE))
    assert (smiles_of(mol), flags) == ("CC(N)c1ccccc1", {Flag.UNCLEAR_STEREO})


def test_a_wedge_on_a_carbon_that_is_no_stereocentre_says_nothing():
    mol, flags = centre((0, 1, Edge.WEDGE), right="Me")
    assert (smiles_of(mol), flags) == ("CC(C)N", set())


def test_a_wedge_on_an_aromatic_ring_may_show_a_twisted_axis():
    assert built([*hexagon(0), site(2 * UP, "PPh2")], *BENZENE, (0, 6, Edge.WEDGE)).flags == {Flag.UNCLEAR_STEREO}


def test_a_wedge_to_nowhere_may_be_an_attachment():
    assert built([site(0, "O"), site(LEFT), site(RIGHT, "Ph")], (1, 0, Edge.WEDGE), (0, 2)).flags == {
        Flag.UNCLEAR_STEREO
    }


def test_a_dashed_bond_to_nowhere_is_an_attachment():
    sites = [site(0, "N"), site(UP), site(LEFT), site(RIGHT, "Ph")]
    mol, flags = built(sites, (0, 1, Edge.DASHED), (0, 2), (0, 3))
    assert (smiles_of(mol), flags) == ("*N(C)c1ccccc1", {Flag.FRAGMENT})


@pytest.mark.parametrize(
    ("last", "kind", "smiles"),
    [
        (45 - 26j, Edge.SINGLE, "C/C=C/Cl"),
        (45 + 26j, Edge.SINGLE, "C/C=C\\Cl"),
        (60 + 1j, Edge.SINGLE, "CC=CCl"),
        (45 - 26j, Edge.WAVY, "CC=CCl"),
    ],
)
def test_a_double_bond_has_stereo_only_where_the_drawing_shows_it(last, kind, smiles):
    mol, flags = built(
        [site(-15 + 26j), site(0), site(30), site(last, "Cl")], (0, 1), (1, 2, Edge.DOUBLE), (2, 3, kind)
    )
    assert (write(mol).smiles, flags) == (canonical(smiles), set())


@pytest.mark.parametrize(
    ("kind", "smiles", "wanted"), [(Edge.CROSSED, "CC=CCl", set()), (Edge.PARTIAL, "CCCCl", {Flag.MARKUSH})]
)
def test_a_double_bond_may_be_left_open(kind, smiles, wanted):
    mol, flags = built([site(-15 + 26j), site(0), site(30), site(45 - 26j, "Cl")], (0, 1), (1, 2, kind), (2, 3))
    assert (write(mol).smiles, flags) == (canonical(smiles), wanted)


def test_a_double_bond_inside_a_label_gets_no_stereo_from_its_layout():
    assert write(built([site(0), site(30, "CH=CHCO2Et")], (0, 1)).mol).smiles == canonical("CC=CC(=O)OCC")


def test_an_aromatic_circle():
    ring = [site(cmath.rect(30, k * np.pi / 3), "" if k else "N") for k in range(6)]
    mol, flags = built(ring, *((k, (k + 1) % 6, Edge.AROMATIC) for k in range(6)))
    assert (smiles_of(mol), flags) == ("c1ccncc1", set())


@pytest.mark.parametrize(("atom", "smiles"), [("N", "C[N+](C)(C)[O-]"), ("P", "CP(C)(C)=O")])
def test_an_oxide_drawn_with_a_plain_bond(atom, smiles):
    sites = [site(0, atom), site(30, "O"), site(-30), site(30j), site(-30j)]
    assert smiles_of(built(sites, (0, 1), (0, 2), (0, 3), (0, 4)).mol) == canonical(smiles)


@pytest.mark.parametrize(
    ("atom", "kind", "smiles"), [("N", Edge.DOUBLE, "C=[N+](C)[O-]"), ("S", Edge.SINGLE, "C[S+](C)[O-]")]
)
def test_an_oxide_drawn_with_only_its_minus(atom, kind, smiles):
    mol, flags = built([site(0, atom), site(30, "O-"), site(-30), site(30j)], (0, 1), (0, 2), (0, 3, kind))
    assert (smiles_of(mol), flags) == (canonical(smiles), set())


def test_hydrogens_that_do_not_fit_are_flagged():
    assert built([site(0), site(30, "NH")], (0, 1)).flags == {Flag.HYDROGEN_COUNT}


def test_the_molblock_keeps_the_drawing_and_its_abbreviations():
    mol = Chem.MolFromMolBlock(write(centre((0, 1, Edge.WEDGE), right="CO2Et").mol).molblock)
    [group] = Chem.GetMolSubstanceGroups(mol)
    assert (group.GetProp("TYPE"), group.GetProp("LABEL"), len(group.GetAtoms())) == ("SUP", "CO2Et", 5)
    at = mol.GetConformer().GetPositions() @ [1, -1j, 0]
    np.testing.assert_allclose((at[1:3] - at[0]) / 1.5, np.array([UP, LEFT]) / 30, atol=0.01)


def test_doubt_stays_with_its_atom_and_bond():
    sites = [site(0), site(30), site(45 + 26j, "OH")]
    sites[2].confidence = 0.7
    mol, _ = built(sites, (0, 1, Edge.SINGLE, 0.6), (1, 2))
    assert confidences(mol) == ((1, 1, 0.7), (0.6, 1))


def test_a_wavy_bond_from_a_carbonyl_is_an_attachment():
    sites = [site(0), site(UP, "O"), site(LEFT), site(RIGHT, "Ph")]
    assert built(sites, (0, 1, Edge.DOUBLE), (0, 2, Edge.WAVY), (0, 3)).flags == {Flag.FRAGMENT}


def test_a_fischer_projection_is_flagged():
    sites = [site(0), site(-30, "H"), site(30, "OH"), site(-30j, "CHO"), site(30j, "CH2OH")]
    assert built(sites, (0, 1), (0, 2), (0, 3), (0, 4)).flags == {Flag.UNCLEAR_STEREO}


def furanose(anomeric):
    """Ribofuranose as a Haworth ring, with C1 on the right."""
    ring = [site(-14j, "O"), site(36), site(20 + 22j), site(-20 + 22j), site(-36)]
    groups = [site(36 + anomeric, "OH"), site(20 + 52j, "OH"), site(-20 + 52j, "OH"), site(-36 - 30j, "CH2OH")]
    front = [(1, 2, Edge.WEDGE), (2, 3, Edge.BOLD), (4, 3, Edge.WEDGE)]
    return built(ring + groups, (0, 1), (4, 0), *front, *((k, k + 4) for k in range(1, 5)))


@pytest.mark.parametrize(
    ("anomeric", "smiles"),
    [(-30j, "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H]1O"), (30j, "OC[C@H]1O[C@H](O)[C@H](O)[C@@H]1O")],
)
def test_a_haworth_ring_gives_the_anomers_of_d_ribose(anomeric, smiles):
    mol, flags = furanose(anomeric)
    assert (write(mol).smiles, flags) == (canonical(smiles), set())


def test_a_haworth_ring_with_a_bond_that_is_neither_up_nor_down_is_flagged():
    assert furanose(30).flags == {Flag.UNCLEAR_STEREO}


def test_a_wavy_methyl_in_a_large_molecule_is_no_attachment():
    sites = [site(0), site(UP, "NHBoc"), site(LEFT), site(RIGHT, "Ph")]
    assert built(sites, (0, 1), (0, 2, Edge.WAVY), (0, 3)).flags == set()


def test_atoms_drawn_on_one_spot_still_get_a_layout():
    sites = [site(0), site(30, "SO2NH"), site(30), site(100), site(30 + 30j)]
    assert write(built(sites, (0, 1), (1, 3), (0, 4), (4, 2)).mol).smiles == canonical("CCCS(=O)(=O)NC")


@pytest.mark.parametrize(("end", "flags"), [("CH3", set()), ("", {Flag.UNCLEAR_STEREO})])
def test_a_wavy_bond_from_a_stereocentre_may_be_an_attachment_only_if_it_is_bare(end, flags):
    sites = [site(0), site(UP, "NH2"), site(LEFT, end), site(RIGHT, "Ph")]
    assert built(sites, (0, 1), (0, 2, Edge.WAVY), (0, 3)).flags == flags
