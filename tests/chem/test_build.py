"""Drawings are sketched as graphs here, so that no network stands between a case and its answer."""

import cmath

import numpy as np
import pytest
from rdkit import Chem

from molgraph.chem.build import build, confidences
from molgraph.chem.identity import smiles_of, write
from molgraph.chem.labels import Abbreviations
from molgraph.flags import Flag
from molgraph.recognise.classes import Edge, Mark, Script
from molgraph.recognise.drawing import Bond, Character, Drawing, End, Site
from tests.drawing import canonical

UP, LEFT, RIGHT = (cmath.rect(30, angle) for angle in np.radians([-90, 150, 30]))


def site(at, text=""):
    characters = [Character(c, Script.SUB if c.isdigit() else Script.BASE, at + 10 * k) for k, c in enumerate(text)]
    return Site(Mark.NONE if text else Mark.VERTEX, at, tuple(characters))


def built(sites, *bonds):
    joined = [Bond(End(sites[begin]), End(sites[end]), *(kind or [Edge.SINGLE])) for begin, end, *kind in bonds]
    return build(Drawing(sites, 30, joined), Abbreviations.load())


def centre(bond, right="Ph"):
    """A carbon with an amine above it, a methyl on its left and a label on its right."""
    return built([site(0), site(UP, "NH2"), site(LEFT), site(RIGHT, right)], bond, (0, 2), (0, 3))


@pytest.mark.parametrize(
    ("bond", "smiles"),
    [
        ((0, 1, Edge.WEDGE), "C[C@@H](N)c1ccccc1"),
        ((0, 1, Edge.HASH), "C[C@H](N)c1ccccc1"),
        ((1, 0, Edge.BOLD), "C[C@@H](N)c1ccccc1"),
        ((1, 0, Edge.HASHED), "C[C@H](N)c1ccccc1"),
        ((1, 0, Edge.WAVY), "CC(N)c1ccccc1"),
    ],
)
def test_a_wedge_gives_a_stereocentre(bond, smiles):
    mol, flags = centre(bond)
    assert (write(mol).smiles, flags) == (canonical(smiles), set())


@pytest.mark.parametrize("kind", [Edge.WEDGE, Edge.HASH])
def test_a_wedge_the_wrong_way_round_is_flagged_and_not_guessed(kind):
    mol, flags = centre((1, 0, kind))
    assert (smiles_of(mol), flags) == ("CC(N)c1ccccc1", {Flag.UNCLEAR_STEREO})


def test_a_wedge_on_no_stereocentre_is_flagged():
    assert centre((0, 1, Edge.WEDGE), right="Me").flags == {Flag.UNCLEAR_STEREO}


def test_a_dashed_bond_to_nowhere_is_an_attachment():
    sites = [site(0, "N"), site(UP), site(LEFT), site(RIGHT, "Ph")]
    assert built(sites, (0, 1, Edge.DASHED), (0, 2), (0, 3)).flags == {Flag.FRAGMENT}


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
    assert (confidences(mol.GetAtoms()), confidences(mol.GetBonds())) == ((1, 1, 0.7), (0.6, 1))


def test_a_wavy_bond_from_a_carbonyl_is_an_attachment():
    sites = [site(0), site(UP, "O"), site(LEFT), site(RIGHT, "Ph")]
    assert built(sites, (0, 1, Edge.DOUBLE), (0, 2, Edge.WAVY), (0, 3)).flags == {Flag.FRAGMENT}


def test_a_fischer_projection_is_flagged():
    sites = [site(0), site(-30, "H"), site(30, "OH"), site(-30j, "CHO"), site(30j, "CH2OH")]
    assert built(sites, (0, 1), (0, 2), (0, 3), (0, 4)).flags == {Flag.UNCLEAR_STEREO}


def test_a_haworth_ring_is_flagged():
    ring = [site(-14j, "O"), site(36), site(20 + 22j), site(-20 + 22j), site(-36)]
    bonds = [(k, (k + 1) % 5) for k in range(5)]
    assert built([*ring, site(36 - 30j, "OH"), site(-36 - 30j)], *bonds, (1, 5), (4, 6)).flags == {Flag.UNCLEAR_STEREO}


@pytest.mark.parametrize(("end", "flags"), [("CH3", set()), ("", {Flag.UNCLEAR_STEREO})])
def test_a_wavy_bond_from_a_stereocentre_may_be_an_attachment_only_if_it_is_bare(end, flags):
    sites = [site(0), site(UP, "NH2"), site(LEFT, end), site(RIGHT, "Ph")]
    assert built(sites, (0, 1), (0, 2, Edge.WAVY), (0, 3)).flags == flags
