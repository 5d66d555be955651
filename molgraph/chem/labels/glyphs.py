"""A label as the reader sees it, and its spelling as text with one character for each glyph."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import combinations
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from molgraph.recognise.classes import Script

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
INDEX = "Ⓐ-ⓩ"  # raised and lowered letters are spelled with circled ones, which keeps S with an index n from being tin

_PLAIN = digits + "+-" + ascii_uppercase + ascii_lowercase
_MARKED = RAISED_DIGITS + "⁺⁻" + "".join(map(chr, range(ord("Ⓐ"), ord("ⓩ") + 1)))
_MARK, _UNMARK = str.maketrans(_PLAIN, _MARKED), str.maketrans(_MARKED, _PLAIN)
_LOWERED_INDICES = "abcdkmnpqxyz"  # any other low letter is just a small one
_LOOK_ALIKES = {
    r"(?<!\d)0+": "O",
    r"(?<=H[2-9])0": "O",
    r"(?<=C)[1I](?!\d)": "l",
    r"^1$|(?<![A-Ca-z])l": "I",
    r"(?<![a-z])o|o(?![a-z])": "O",
    r"(?<![a-z])c(?![a-z])": "C",
    r"(?<![A-Za-z)])s(?![a-z])|s(?=[Oo][23])|^5(?=[A-Z]|$)": "S",
    r"(?<=[TM])S": "s",
    r"8(?=r|oc)": "B",
    r"(?<=[A-Z][HFO])²": "2",
    r"(?<=[A-Z][HFO])³": "3",
}


class Glyph(NamedTuple):
    char: str
    script: Script


class Side(Enum):
    """Where a bond comes from, seen from the glyph that it touches."""

    LEFT = auto()
    RIGHT = auto()
    ABOVE = auto()
    BELOW = auto()


class Link(NamedTuple):
    """A drawn bond that ends on a label."""

    glyph: int
    order: int
    side: Side


def spell(glyphs: Sequence[Glyph]) -> str:
    """Text in which charges, masses and indices are marked, and counts are plain digits."""
    literal = "".join(glyph.char for glyph in glyphs)
    prefixes = "tins" if re.search(r"Bu|Pr|C\dH", literal) else ""
    capitals = {match.start(1) for match in re.finditer(r"R\d*([A-Z])", literal)}  # the A of R1A

    def character(index: int, char: str, script: Script) -> str:
        marked = script == Script.SUPER or (script == Script.SUB and (char in _LOWERED_INDICES or index in capitals))
        return char.translate(_MARK) if marked and char not in prefixes else char

    text = raise_charges("".join(character(index, *glyph) for index, glyph in enumerate(glyphs)))
    return re.sub(r"(?<=[A-Za-z)])([⁺⁻])(\d)", r"\2\1", text)  # a charge above a count may come first


def raise_charges(text: str) -> str:
    """A plus is a charge wherever it stands, and so is a dash at either end."""
    return re.sub(r"^-|-$", "⁻", text.replace("+", "⁺"))


def plain(text: str) -> str:
    return text.translate(_UNMARK)


def repairs(text: str) -> list[str]:
    """What the text would be with one or two kinds of look-alike glyph put right."""
    kinds = [pattern for pattern in _LOOK_ALIKES if re.search(pattern, text)]
    chosen = [*combinations(kinds, 1), *combinations(kinds, 2)]
    return list(dict.fromkeys(_repair(text, patterns) for patterns in chosen))


def _repair(text: str, patterns: Sequence[str]) -> str:
    chars = list(text)
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            chars[match.start() : match.end()] = _LOOK_ALIKES[pattern] * len(match[0])
    return "".join(chars)
