"""A label with bonds: one atom, a formula, an R group, or something unknown."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rdkit import Chem

from molgraph.chem.labels.abbreviations import Abbreviations
from molgraph.chem.labels.glyphs import INDEX, RAISED_DIGITS, Glyph, Link, lowered, repairs, spell
from molgraph.chem.labels.grammar import OPEN_COUNT, VARIABLE, Formula
from molgraph.chem.labels.group import Group, Port, placeholder, single_atom
from molgraph.chem.labels.search import Reading, Search, TooHardError, cheapest, distinct
from molgraph.chem.labels.valence import VALENCES, is_isotope
from molgraph.flags import Flag

_ATOM = re.compile(
    rf"(?:H(?P<before>\d?))??(?P<mass>[{RAISED_DIGITS}]*|^\d+)(?P<symbol>[A-Z][a-z]?)(?:H(?P<after>\d?))?"
)
_CHARGE = re.compile("([²³⁴]?)([⁺⁻])")
_ELEMENTS = {Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 84)}
_ELEMENTS -= {"Ar", "V", "W", "Y", "Rb", "Re"}
_END_ATOMS = {*VALENCES[0], "Na", "K", "Cu", "Ag", "Au", "At", "Tl"} - {"B", "P"}
_GENERIC = re.compile(rf"R|Ar|[XYZQ]|{INDEX}|[)\]](?:{OPEN_COUNT.pattern})|^[A-Z][\d{RAISED_DIGITS}']*$|alk|aryl")
_LONGEST_FORMULA = 64


@dataclass(frozen=True)
class Label:
    """The atoms of a label. Results are cached, so copy `mol` before changing it."""

    mol: Chem.Mol  # kekulised and unsanitised
    anchors: tuple[int, ...]  # for each link, the atom that it bonds to
    atom_glyphs: tuple[int, ...]  # for each atom, the glyph that it is drawn at
    text: str
    flags: frozenset[Flag]


@lru_cache(maxsize=20_000)
def parse_label(glyphs: tuple[Glyph, ...], links: tuple[Link, ...], abbreviations: Abbreviations) -> Label:
    """The likeliest reading of a label, flagged if there is another as good, or none at all."""
    literal = spell(glyphs)
    try:
        text, readings = _read(literal, links, abbreviations)
    except TooHardError:
        text, readings = literal, []
    shown = "".join(glyph.char if char == INDEX else char for glyph, char in zip(glyphs, lowered(text), strict=True))
    group = readings[0].group if readings else placeholder(shown, _why_unread(text), (1,) * len(links))
    atom_glyphs = group.glyphs or (links[0].glyph,)
    for atom in group.mol.GetAtoms() if INDEX in text else ():
        if atom.HasProp("atomLabel"):
            start = lowered(text).find(name := atom.GetProp("atomLabel"), atom_glyphs[atom.GetIdx()] * bool(readings))
            atom.SetProp("atomLabel", shown[start : start + len(name)] if start >= 0 else name)
    flags = group.flags | {Flag.AMBIGUOUS_LABEL} if len(readings) > 1 else group.flags
    return Label(group.mol, tuple(port.atom for port in group.ports), atom_glyphs, shown, flags)


def _read(text: str, links: tuple[Link, ...], abbreviations: Abbreviations) -> tuple[str, list[Reading]]:
    """The text as drawn if it has a reading, else with look-alike glyphs put right."""
    search = Search()

    def readings(spelling: str) -> list[Reading]:
        if spelling not in abbreviations.groups:
            if atom := _lone_atom(spelling, links):
                return [Reading(0, atom)]
            if VARIABLE.fullmatch(spelling) or len(spelling) > _LONGEST_FORMULA:
                return []
        return search.readings(Formula(spelling, abbreviations), links)

    if (literal := readings(text)) or VARIABLE.fullmatch(text):
        return text, literal
    repaired = {spelling: found for spelling in repairs(text) if (found := readings(spelling))}
    best = distinct(cheapest(reading for found in repaired.values() for reading in found))
    return next(((spelling, best) for spelling, found in repaired.items() if best[0] in found), (text, []))


def _lone_atom(text: str, links: tuple[Link, ...]) -> Group | None:
    """One element with its hydrogens, charge and mass. Whether they fit its bonds is for the caller to check."""
    charge = sum(int(lowered(size) or 1) * (1 if sign == "⁺" else -1) for size, sign in _CHARGE.findall(text))
    if not (match := _ATOM.fullmatch(_CHARGE.sub("", text))):
        return None
    symbol, mass = match["symbol"], int(lowered(match["mass"]) or 0)
    bonds = sum(link.order for link in links)
    if text in ("D", "T") and bonds == 1:
        symbol, mass = "H", 2 + (text == "T")
    if symbol not in _ELEMENTS or (mass and not is_isotope(symbol, mass)):
        return None
    if text == symbol and bonds < (1 if symbol in _END_ATOMS else 3 if symbol == "B" else 2):
        return None  # a letter for a group: B is a nucleobase, P a protecting group, La a linker
    mol = Chem.Mol(single_atom(symbol, mass, charge, ()).mol)
    if hydrogens := [int(count or 1) for count in match.group("before", "after") if count is not None]:
        mol.GetAtomWithIdx(0).SetIntProp("drawn_hydrogens", sum(hydrogens))
    doubtful = text == "T" or (text in ("Co", "Cs", "Os") and bonds == 2)  # or a variable, or CO, CS and OS
    flags = frozenset({Flag.AMBIGUOUS_LABEL} if doubtful else ())
    return Group(mol, tuple(Port(0, link.order) for link in links), flags, (text.rindex(match["symbol"]),))


def _why_unread(text: str) -> Flag:
    if sum((char in "([") - (char in ")]") for char in text):
        return Flag.POLYMER  # the other half of the bracket is on another label
    if "*" in text:
        return Flag.FRAGMENT
    return Flag.MARKUSH if VARIABLE.fullmatch(text) or _GENERIC.search(text) else Flag.UNKNOWN_LABEL
