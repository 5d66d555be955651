"""Spells random groups as chemists and drawing programs do, and reads them back."""

from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from molgraph.chem.labels import Abbreviations, Glyph, Link, Side, parse_label
from molgraph.flags import Flag
from molgraph.recognise.classes import Script
from tests.chem.labels.drawn import read


class Piece(NamedTuple):
    """A run of atoms, from the bond outwards."""

    smiles: str
    forwards: str  # the bond is on the left: CH2OCH3
    mirrored: str  # the bond is on the right, and every atom is turned round: H3COH2C
    backwards: str  # the bond is on the right, and atoms keep their branches after them: CH3OCH2


def pieces(text):
    return st.sampled_from([Piece(*line.split()) for line in text.strip().splitlines()])


CARBONS = pieces("""
C CH2 H2C CH2
C(F)(F) CF2 F2C CF2
C(Cl) CHCl ClHC CHCl
C(=O) CO OC CO
C(=O) C(O) (O)C C(O)
C=C CH=CH HC=HC CH=CH
CCC (CH2)3 (H2C)3 (CH2)3
CCOCCOC (CH2CH2O)2CH2 H2C(OH2CH2C)2 CH2(OCH2CH2)2
""")
HETEROATOMS = pieces("""
O O O O
S S S S
N NH HN NH
N(C) NMe MeN NMe
S(=O)(=O) SO2 O2S SO2
S(=O)(=O)N SO2NH HNO2S NHSO2
""")
ENDS = pieces("""
C CH3 H3C CH3
C Me Me Me
CC C2H5 H5C2 C2H5
C(C)(C)C t-Bu t-Bu t-Bu
C(F)(F)F CF3 F3C CF3
CCl CH2Cl ClH2C ClCH2
CO CH2OH HOH2C HOCH2
CN CH2NH2 H2NH2C H2NCH2
C#N CN NC NC
C(=O)O CO2H HO2C HOOC
C[N+](=O)[O-] CH2NO2 O2NH2C O2NCH2
c9ccccc9 Ph Ph Ph
C(=O)OC(C)(C)C Boc Boc Boc
""")


def join(parts):
    smiles, forwards, mirrored, backwards = zip(*parts, strict=True)
    return Piece("".join(smiles), "".join(forwards), "".join(mirrored[::-1]), "".join(backwards[::-1]))


def fork(hub, arm):
    """Two like arms, as in N(CH2CH3)2."""
    return Piece(
        f"{hub[0]}({arm.smiles}){arm.smiles}",
        f"{hub}({arm.forwards})2",
        f"({arm.mirrored})2{hub[::-1]}",
        f"({arm.backwards})2{hub}",
    )


def side_chain(arm):
    return Piece(f"C({arm.smiles})", f"CH({arm.forwards})", f"({arm.mirrored})HC", f"CH({arm.forwards})")


@st.composite
def chains(draw, carbons=CARBONS, least=0):
    """Carbons with at most one heteroatom before each, and perhaps one after the last."""
    parts = []
    for _ in range(draw(st.integers(least, 2))):
        parts += [*draw(st.lists(HETEROATOMS, max_size=1)), draw(carbons)]
    return parts + draw(st.lists(HETEROATOMS, max_size=1))


ARMS = st.builds(lambda first, end: join([*first, end]), st.lists(CARBONS | HETEROATOMS, max_size=1), ENDS)
BRANCHED = CARBONS | CARBONS | st.builds(side_chain, ARMS)
FORKS = st.builds(fork, st.sampled_from(["N", "CH"]), ARMS)
GROUPS = st.builds(lambda chain, end: join([*chain, end]), chains(BRANCHED), ENDS | FORKS)
LINKERS = chains(BRANCHED, least=1).map(join)


def left(text):
    return text[0] + "{<}" + text[1:]


@st.composite
def drawings(draw):
    """A label in the notation of `drawn`, and the SMILES that it spells."""
    style = draw(st.sampled_from(["forwards", "mirrored", "backwards", "two bonds", "three bonds"]))
    if style == "two bonds":
        linker = draw(LINKERS)
        return left(linker.forwards) + "{>}", f"[1*]{linker.smiles}[2*]"
    if style == "three bonds":
        first, last = draw(LINKERS), draw(CARBONS)
        return left(first.forwards) + "C{v}H" + last.forwards + "{>}", f"[1*]{first.smiles}C([2*]){last.smiles}[3*]"
    group = draw(GROUPS)
    return left(group.forwards) if style == "forwards" else getattr(group, style) + "{>}", "*" + group.smiles


def test_a_spelled_group_is_read_back_or_flagged_and_is_seldom_flagged():
    flagged = []

    @settings(max_examples=500, derandomize=True, deadline=None, database=None)
    @given(drawings())
    def check(drawing):
        notation, smiles = drawing
        label, found = read(notation)
        flagged.append(bool(label.flags))
        assert label.flags or found == Chem.CanonSmiles(smiles)

    check()
    assert sum(flagged) < 0.05 * len(flagged)


GLYPHS = st.builds(
    Glyph,
    st.sampled_from("CCCHHHOOONNSPFBRlIMeat1234()[]+-='*,"),
    st.sampled_from([Script.BASE] * 4 + [Script.SUB, Script.SUPER]),
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(GLYPHS, min_size=1, max_size=10), st.data())
def test_any_glyphs_give_a_label_with_an_anchor_for_each_bond(glyphs, data):
    link = st.builds(Link, st.integers(0, len(glyphs) - 1), st.integers(1, 3), st.sampled_from(Side))
    links = data.draw(st.lists(link, min_size=1, max_size=4))
    label = parse_label(tuple(glyphs), tuple(links), Abbreviations.load())
    assert len(label.anchors) == len(links)
    assert max(label.anchors) < label.mol.GetNumAtoms() == len(label.atom_glyphs)
    if any(atom.GetAtomicNum() == 0 for atom in label.mol.GetAtoms()):
        assert label.flags - {Flag.AMBIGUOUS_LABEL}
