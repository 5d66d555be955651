import pytest
from rdkit import Chem

from molgraph.flags import Flag
from tests.chem.labels.drawn import read


def table(text):
    return [pytest.param(*line.split(), id=line.split()[0]) for line in text.splitlines() if line]


CERTAIN = """
Me *C
OMe *OC
CO2H *C(=O)O
COOEt *C(=O)OCC
COCOOCH2CH3 *C(=O)C(=O)OCC
OCOCH3 *OC(C)=O
OC{<}OCH3 *OC(C)=O
O2CCH3 *OC(C)=O
CH2OOCCH3 *COC(C)=O
CHO *C=O
CN *C#N
NCO *N=C=O
NCS *N=C=S
SCN *SC#N
NO *N=O
NO2 *[N+](=O)[O-]
ONO2 *O[N+](=O)[O-]
N3 *N=[N+]=[N-]
SO2NH2 *S(N)(=O)=O
SO2N(CH3)2 *S(=O)(=O)N(C)C
CO2N(CH3)2 *C(=O)ON(C)C
SO2Me *S(C)(=O)=O
SOMe *S(C)=O
S(O)OMe *S(=O)OC
S(O)2Me *S(C)(=O)=O
S-O-Me *SOC
SO2H *S(=O)O
SOCl *S(=O)Cl
SO3H *S(=O)(=O)O
SF5 *S(F)(F)(F)(F)F
CSNH2 *C(N)=S
OOH *OO
B(OH)2 *B(O)O
P(O)(OEt)2 *P(=O)(OCC)OCC
PO(OH)2 *P(=O)(O)O
OPO3H2 *OP(=O)(O)O
N(H)Et *NCC
NHC(=NH)NH2 *NC(=N)N
C(O)N(CH3)OCH3 *C(=O)N(C)OC
NH(CO)CH3 *NC(C)=O
CH[CH(CH3)2]2 *C(C(C)C)C(C)C
CH2CHOHCH2OH *CC(O)CO
(CH2)7CH3 *CCCCCCCC
(OCH2CH2)3OCH3 *OCCOCCOCCOC
(CH2CH2O)2H *CCOCCO
CH=CH2 *C=C
CH2CCH *CC#C
CH=N-OH *C=NO
C3H7 *CCC
OC2H4OH *OCCO
C4F9 *C(F)(F)C(F)(F)C(F)(F)C(F)(F)F
Bz *C(=O)c1ccccc1
NHBOC *NC(=O)OC(C)(C)C
MgBr *[Mg]Br

H3CO{>} *OC
CH3O{>} *OC
MeO2C{>} *C(=O)OC
HOOC{>} *C(=O)O
CH3OCO{>} *C(=O)OC
CH3COO{>} *OC(C)=O
CH3CO{>} *C(C)=O
OHC{>} *C=O
NC{>} *C#N
O2N{>} *[N+](=O)[O-]
NO2{>} *[N+](=O)[O-]
(H3C)2N{>} *N(C)C
(CH3CH2CH2)2N{>} *N(CCC)CCC
(EtO)2(O)P{>} *P(=O)(OCC)OCC
Me2NO2S{>} *S(=O)(=O)N(C)C
F3CO2SO{>} *OS(=O)(=O)C(F)(F)F
CH3O2SO{>} *OS(C)(=O)=O
MeOSO2{>} *S(=O)(=O)OC
BocHN{>} *NC(=O)OC(C)(C)C
H23C11{>} *CCCCCCCCCCC
H3CO(H2CH2CO)2{>} *OCCOCCOC
O{>}CH3 *OC
OCH3{>} *OC
COOH{>} *C(=O)O
CH3C{v}HCH3 *C(C)C

C{<}ONH{>} [1*]C(=O)N[2*]
CO{<}N{>}H [1*]C(=O)N[2*]
CO{>}N{<}H [2*]C(=O)N[1*]
C{^}ON{v}H [1*]C(=O)N[2*]
N{<}HCO{>} [1*]NC(=O)[2*]
H{<}NOC{>} [1*]NC(=O)[2*]
O{<}CO{>} [1*]OC(=O)[2*]
C{<}O2{>} [1*]C(=O)O[2*]
O{<}2S{>} [1*]S(=O)(=O)[2*]
S{<}O{>} [1*]S(=O)[2*]
MeN{>}{>} [1*]N(C)[2*]
({<}CH2)3{>} [1*]CCC[2*]
({<}OCH2CH2)2{>} [1*]OCCOCC[2*]
O{<}CH2C{v}HCH2{>} [1*]OCC([2*])C[3*]
S{<}O2(CH2)3SO2NHCH2C{v}HCH2OH [1*]S(=O)(=O)CCCS(=O)(=O)NCC([2*])CO
O{<}CH2C{v}HCH2C{^}{v}CH3 [1*]OCC([2*])CC([3*])([4*])C
C{<}O2C{^}{v}{>} [1*]C(=O)OC([2*])([3*])[4*]
S{<}O2NHCH2C{v}H{>} [1*]S(=O)(=O)NCC([2*])[3*]
N{<}HCOC{v}H{>} [1*]NC(=O)C([2*])[3*]
N{<2}OH *=NO
C{<2}HCO2Et *=CC(=O)OCC
N{<2}2 *=[N+]=[N-]
P{<2}Ph3 *=P(c1ccccc1)(c1ccccc1)c1ccccc1

CO2^- *C(=O)[O-]
SO^-3 *S(=O)(=O)[O-]
^-O2C{>} *C(=O)[O-]
NMe3^+ *[N+](C)(C)C
N^+(CH3)3 *[N+](C)(C)C
N^+Me3Cl^- *[N+](C)(C)C.[Cl-]
CO2Na *C(=O)[O-].[Na+]
CO2^-Na^+ *C(=O)[O-].[Na+]
CO2Li *C(=O)[O-].[Li+]
SO3NH4 *S(=O)(=O)[O-].[NH4+]
H4NO3S{>} *S(=O)(=O)[O-].[NH4+]
P(O)(ONa)2 *P(=O)([O-])[O-].[Na+].[Na+]
BF3K *[B-](F)(F)F.[K+]
NH2HCl *N.Cl
CH2NH3Cl *C[NH3+].[Cl-]
CD3 *C([2H])([2H])[2H]
O^1^1CH3 *O[11CH3]
CH2^1^8F *C[18F]
D *[2H]

t-Bu *C(C)(C)C
Bu^t *C(C)(C)C
^tBuO{>} *OC(C)(C)C
O-tert-Bu *OC(C)(C)C
C4H9(t) *C(C)(C)C
n-C4H9 *CCCC
iPr *C(C)C
SiPr *SC(C)C
SiPr3 *[Si](CCC)(CCC)CCC
SnBu3 *[Sn](CCCC)(CCCC)CCCC
PtBu2 *P(C(C)(C)C)C(C)(C)C
p-Tol *c1ccc(C)cc1
p-ClC6H4{>} *c1ccc(Cl)cc1
C6H4OMe-o *c1ccccc1OC
C6H4-3-F *c1cccc(F)c1
4-MeOPh{>} *c1ccc(OC)cc1

CI *Cl
C~1 *Cl
l *I
0H *O
C~02H *C(=O)O
CH2CI *CCl
so2Me *S(C)(=O)=O
OTS *OS(=O)(=O)c1ccc(C)cc1
OCH^3 *OC
"""


@pytest.mark.parametrize(("notation", "smiles"), table(CERTAIN))
def test_a_conventional_label_is_read_without_a_flag(notation, smiles):
    label, found = read(notation)
    assert (found, label.flags) == (Chem.CanonSmiles(smiles), frozenset())


AMBIGUOUS = """
C6H4Cl *c1ccc(Cl)cc1
MeOCO{>} *OC(C)=O
CN{>} *C#N
NC *C#N
N{>}CS *N=C=S
T *[3H]
C{<}o{>} [1*][Co][2*]
K *[K]
L{<}a{>} [1*][La][2*]
"""


@pytest.mark.parametrize(("notation", "smiles"), table(AMBIGUOUS))
def test_a_label_with_two_readings_is_flagged(notation, smiles):
    label, found = read(notation)
    assert (found, label.flags) == (Chem.CanonSmiles(smiles), {Flag.AMBIGUOUS_LABEL})


UNSOUND = """
OCH OCH2CH NHCOCH SO2N SO2NHCH2CH CH2CH2 PhNHCOHN{>} SO3 OOOH CO3H N(CH2)5
C{<}O2C{>} C3H3 C17H33 Ns OMes 2-PhEt N{<}~1{>} Foo
"""


@pytest.mark.parametrize("notation", UNSOUND.split())
def test_a_formula_that_does_not_add_up_is_never_accepted(notation):
    assert read(notation)[0].flags


@pytest.mark.parametrize(
    ("notation", "symbol", "charge", "isotope", "hydrogens", "glyph"),
    [
        ("N", "N", 0, 0, None, 0),
        ("H2N{>}", "N", 0, 0, 2, 2),
        ("NH^+", "N", 1, 0, 1, 0),
        ("O-", "O", -1, 0, None, 0),
        ("F{<}e^2^+", "Fe", 2, 0, None, 0),
        ("^1^3CH3", "C", 0, 13, 3, 2),
        ("H3^1^3C{>}", "C", 0, 13, 3, 4),
        ("18F", "F", 0, 18, None, 2),
        ("SiH", "Si", 0, 0, 1, 0),
        ("H", "H", 0, 0, None, 0),
        ("B{<}{>}{v}", "B", 0, 0, None, 0),
    ],
)
def test_one_element_gives_one_atom(notation, symbol, charge, isotope, hydrogens, glyph):
    label, _ = read(notation)
    (atom,) = label.mol.GetAtoms()
    assert (atom.GetSymbol(), atom.GetFormalCharge(), atom.GetIsotope()) == (symbol, charge, isotope)
    assert atom.GetPropsAsDict().get("drawn_hydrogens") == hydrogens
    assert (label.atom_glyphs, label.flags) == ((glyph,), frozenset())


VARIABLES = """
R R^1 R1 Ra Rb Rf Re R_a R^1^A R' X Y W V U Z A A1 Ar Ar^2 L La Q Het Hal alkyl Cy B B{<}{>} D{<}{>} P P^1 N^3
A^c S{<}_n{>} (R^3)_p
"""


@pytest.mark.parametrize("notation", VARIABLES.split())
def test_a_variable_is_never_an_element_or_a_fixed_group(notation):
    label, _ = read(notation)
    assert label.flags == {Flag.MARKUSH}
    assert any(atom.HasProp("atomLabel") for atom in label.mol.GetAtoms())


@pytest.mark.parametrize(
    ("notation", "smiles", "names"),
    [
        ("OR1", "*O*", ["R1"]),
        ("R^7HN{>}", "*N*", ["R7"]),
        ("CO2R", "*OC(*)=O", ["R"]),
        ("NR^aR^b", "*N(*)*", ["Ra", "Rb"]),
        ("NR2", "*N(*)*", ["R", "R"]),
        ("R_1_A", "**", ["R1A"]),
    ],
)
def test_the_atoms_around_a_variable_are_kept(notation, smiles, names):
    label, found = read(notation)
    assert (found, label.flags) == (Chem.CanonSmiles(smiles), {Flag.MARKUSH})
    assert [atom.GetProp("atomLabel") for atom in label.mol.GetAtoms() if not atom.GetAtomicNum()] == names


@pytest.mark.parametrize(
    ("notation", "smiles", "unit", "subscript"),
    [
        ("O(CH2)_nCH3", "*OCC", "C", "n"),
        ("({<}CH2)s{>}", "[1*]C[2*]", "C", "s"),
        ("({<}CH2)_0_-_3{>}", "[1*]C[2*]", "C", "0-3"),
        ("({<}OCH2CH2)_nOMe", "*OCCOC", "OCC", "n"),
        ("S{<}(O)_n{>}", "[1*]S([2*])=O", "O", "n"),
        ("(R10)f{>}", "**", "*", "f"),
        ("({<}CH3)2", "*C", "C", "2"),
    ],
)
def test_a_bracket_with_an_open_count_is_a_repeat(notation, smiles, unit, subscript):
    label, found = read(notation)
    ((atoms, count),) = label.repeats
    assert (found, label.flags, count) == (Chem.CanonSmiles(smiles), {Flag.MARKUSH}, subscript)
    assert "".join(label.mol.GetAtomWithIdx(atom).GetSymbol() for atom in atoms) == unit


@pytest.mark.parametrize(
    ("notation", "flag"),
    [("*", Flag.FRAGMENT), ("O*", Flag.FRAGMENT), ("CH2)_n", Flag.POLYMER), ("Foo", Flag.UNKNOWN_LABEL)],
)
def test_other_labels_say_what_they_are(notation, flag):
    assert read(notation)[0].flags == {flag}


def test_atoms_stand_at_their_glyphs():
    label, _ = read("MeO2C{>}")
    placed = sorted(zip(label.atom_glyphs, (atom.GetSymbol() for atom in label.mol.GetAtoms()), strict=True))
    assert placed == [(0, "C"), (2, "O"), (2, "O"), (4, "C")]
    assert label.atom_glyphs[label.anchors[0]] == 4


def test_the_text_shows_the_repair():
    assert read("C~02H")[0].text == "CO2H"


@pytest.mark.parametrize("notation", ["SO" * 32, "(((((CH2)99)99)99)99)99H", "(" * 30 + "O" + ")" * 30, "C" * 500])
def test_a_runaway_label_is_given_up(notation):
    assert read(notation)[0].flags
