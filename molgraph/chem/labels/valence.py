"""What makes one reading of a formula more sensible than another."""

from enum import IntEnum
from typing import NamedTuple

from rdkit import Chem

# By charge, then by element: the valences that an atom in a formula may have, lowest first.
VALENCES: dict[int, dict[str, tuple[int, ...]]] = {
    0: {
        **dict.fromkeys(("H", "F", "Cl", "Br", "I", "Li"), (1,)),
        **dict.fromkeys(("O", "Te", "Mg", "Zn", "Hg"), (2,)),
        **dict.fromkeys(("N", "B", "Al"), (3,)),
        **dict.fromkeys(("C", "Si", "Ge", "Sn", "Pb"), (4,)),
        **dict.fromkeys(("P", "As", "Sb"), (3, 5)),
        **dict.fromkeys(("S", "Se"), (2, 4, 6)),
    },
    1: {"N": (4,), "P": (4,), "As": (4,), "S": (3,)},
    -1: {"O": (1,), "S": (1,), "N": (2,), "B": (4,)},
}
# The hubs on which a bare O or S can be a doubly bonded branch.
DOUBLY_BONDED_TO = {"O": {"C", "N", "S", "Se", "P", "As", "Sb"}, "S": {"C", "P"}}


class Cost(IntEnum):
    """The price of breaking a convention. The cheapest reading wins, and a tie is an ambiguity."""

    WHOLE_NAME = -1  # a label that is a name in the table means what the table says
    WRONG_SIDE = 1  # in a label that reads from left to right, branches follow their atom
    SULFINYL = 1  # SO2Me is a sulfone, not a sulfinate
    SULFENATE = 2  # SOMe is a sulfoxide, not S-O-Me
    BARE_BRACKET = 1  # a bracket with no count is a branch, not a piece of the chain
    UNWRITTEN_DOUBLE = 1  # NHCO is an amide, not N=CH-O
    REPAIR = 1  # a look-alike glyph
    SALT = 2  # SOCl is not an ion pair
    METAL_BOND = 3  # CO2Li is one
    UNBRACKETED = 2  # the OH of CHOHCH3
    NITROSO = 3  # NO2 is nitro, not nitrite
    FAR_END = 3  # a label that was not turned round to face its bond
    BACK_TO_FRONT = 5  # the same with the bond on its left, which is rarer
    STRAINED = 6  # a reading this dear is flagged even with no rival: a glyph or a bond was probably missed
    VARIABLE = 20  # Et is not E with an index


class Element(NamedTuple):
    symbol: str
    isotope: int = 0


HYDROGEN = Element("H")


def is_isotope(symbol: str, mass: int) -> bool:
    """Whether a number before a symbol can be its mass, rather than a locant or a count."""
    weight = Chem.GetPeriodicTable().GetAtomicWeight(symbol)
    return abs(mass - weight) <= 2 + weight / 12
