"""What labels say, in the markup of `lettering`. It need not be chemistry: the reader must read, not guess."""

import re
from functools import cache
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from rdkit import Chem

from molgraph.chem.labels import Abbreviations
from molgraph.synthetic.dice import Dice

ELEMENTS = [Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 93)]
ISOTOPES = {"H": (2, 3), "C": (11, 13, 14), "N": (13, 15), "O": (15, 17, 18), "F": (18, 19), "I": (123, 124, 125, 131)}


def table(weights: dict[str, int]) -> list[str]:
    """Entries parted by spaces, each repeated by its weight."""
    return [entry for entries, weight in weights.items() for entry in entries.split() for _ in range(weight)]


# A dot parts the pieces that swap places when a group is written leftwards.
_ENDS = table(
    {
        "C.H3 Me C.F3": 6,
        "C.N N.O2 Et Ph O.H H N.H2 C2.H5": 3,
        "F Cl Br I D C.O2.H C.O.O.H C.H.O C.H.F2 C.Cl3 N3 S.H S.O3.H Boc Bn Ac t-Bu": 1,
    }
)
_RARE_ENDS = table(
    {
        "^iPr Pr^i ^tBu Bu^t ^nBu Ar Cy Py Mes Het Hal Alk PG LG Na K Li MgBr ZnCl alkyl aryl halo C.D3 S.F5 C.Br3": 1,
        "B.(OH)2 N.(CH3)2 N.Me2 N.Et2 N.(C2H5)2 C.(CH3)3 CH.(CH3)2 Si.(CH3)3 Si.Me3 Sn.Bu3 P.Ph2 P(O).(OEt)2": 1,
        "N(H).Et S.O3.N.H4 S.C.F3 P.O.(OH)2 N.(Boc)2 N.Bn2 Si.(OEt)3 N.C.O N.C.S S.C.N C.O.Cl S.O2.Cl CH.=.CH2": 1,
        "N.H3^+ O^- C.O2^- C.O.O^- S.O3^- N.Me3^+ N^+.(CH3)3 S.O3.Na N2^+ C4H9(t) C3H7(i) C4H9-n C6.H5 C6.F5": 1,
        "^1^8F ^1^1C.H3 ^1^3C.H3 ^1^2^5I ^1^2^3I ^3H ^2H ^7^6Br C.^3H_3 ^9^9^mTc Gly Ala Phe Val Lys": 1,
    }
)
_LINKS = table(
    {
        "O": 8,
        "C.H2 N.H": 4,
        "C.O2 C.O.O S.O2 C.O S": 2,
        "C(O) C(=O) C.F2 (CH2)2 (CH2)5 (CH2)8 S.O C.O.N.H N.H.C.O N(CH3) CH(OH) CH.=.CH C6H4": 1,
    }
)
_REPEATS = table({"(CH2)_n (CH2)_m [CH2]_x (CH2)_1_-_4 (CH2CH2O)_n (CR^1R^2)_p (O)_q S(O)_m (L)_k (CF2)_n": 1})
_RESIDUES = table({"Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val Aib": 1})
_VARIABLES = table({"R": 14, "X": 3, "Y Z Q": 2, "A Ar L W": 1})
REAGENTS = table({"THF DMF NaH H2 K2CO3 Et3N NaBH4 CH2Cl2 MeOH TFA Pd(OAc)2 NaOH DIPEA LiAlH4": 1})
_COMMON_IONS = table(
    {"HCl ClH": 4, "Cl- Br- I- Na+ H2O TFA HBr": 2, "BrH IH OH2 NH3 K+ Li+ NH4+ X- PF6- BF4- CF3CO2H": 1}
)


@cache
def _names() -> list[str]:
    return [name for name in Abbreviations.load().groups if re.fullmatch(r"(\w-)?[A-Za-z]+(-[a-z])?", name)]


@cache
def _ions() -> list[str]:
    return [name for name in Abbreviations.load().ions if re.fullmatch(r"([A-Z][a-z]?\d*)+[+-]?", name)]


def raised(text: object) -> str:
    return "".join("^" + char for char in str(text))


def variable(dice: Dice) -> str:
    name = dice.one_of(ascii_uppercase if dice.chance(0.1) else _VARIABLES)
    digit, letter = str(dice.whole(1, 9)), dice.one_of(ascii_lowercase)
    index = dice.weighted({digit: 10, "": 5, str(dice.whole(10, 59)): 2, letter: 2, digit + dice.one_of("abcdAB"): 1})
    mark = dice.weighted({"^": 6, "_": 3, "~": 1.5})
    return name + "".join(mark + char for char in index) + "'" * dice.weighted({0: 30, 1: 2, 2: 0.5})


def substituent(dice: Dice) -> list[str]:
    """Its parts, from the bond outwards."""
    links = [dice.one_of(_LINKS) for _ in range(dice.weighted({0: 55, 1: 32, 2: 8, 3: 3, 4: 2}))]
    return [*links, _end(dice)]


def _end(dice: Dice) -> str:
    match dice.weighted({"common": 48, "rare": 10, "name": 11, "chain": 11, "variable": 13, "element": 3, "any": 4}):
        case "common":
            return dice.one_of(_ENDS)
        case "rare":
            return dice.one_of(_RARE_ENDS)
        case "name":
            return dice.one_of(_names())
        case "chain":
            carbons = dice.whole(2, dice.one_of((9, 22)))
            chain = f"C{carbons}.{dice.one_of('HHHHF')}{2 * carbons + 1}"
            return f"{dice.one_of('nnit')}-{chain.replace('.', '')}" if dice.chance(0.15) else chain
        case "variable":
            return f"({variable(dice)})_{dice.one_of('nmpqxyk')}" if dice.chance(0.1) else variable(dice)
        case "element":
            return dice.one_of(ELEMENTS)
    return dice.one_of(ascii_uppercase) + "".join(dice.one_of(ascii_letters) for _ in range(dice.whole(1, 3)))


def linker(dice: Dice) -> list[str]:
    count = dice.weighted({1: 5, 2: 3, 3: 1.5, 4: 1})
    if dice.chance(0.08):
        return ["-".join(dice.one_of(_RESIDUES) for _ in range(count))]
    return [dice.one_of(_REPEATS)] if dice.chance(0.2) else [dice.one_of(_LINKS) for _ in range(count)]


def ion(dice: Dice) -> str:
    name = dice.one_of(_ions() if dice.chance(0.4) else _COMMON_IONS)
    multiple = dice.one_of("2223345xxn") if dice.chance(0.2) else ""
    return multiple + re.sub(r"(?<=[a-z])\d\+|[+-]", lambda charge: raised(charge[0]), name)


def spell(parts: list[str], dice: Dice, leftwards: bool = False) -> str:
    if leftwards:
        keeps_alkyls = dice.chance(0.35)  # CH3O- as well as H3CO-
        parts = [
            part if keeps_alkyls and re.match(r"C\d*\.H", part) else "".join(reversed(part.split(".")))
            for part in reversed(parts)
        ]
    return "".join(parts).replace(".", "")


def recount(markup: str, dice: Dice) -> str:
    """Now and then any digit stands for the true one, or a reader would learn that what is blurred is a 3."""
    return re.sub("[1-9]", lambda _: dice.one_of("1234556678899"), markup) if dice.chance(0.25) else markup
