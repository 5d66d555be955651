"""A label with bonds: one atom, a formula, an R group, or something unknown."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from rdkit import Chem

from molgraph.chem.labels.abbreviations import Abbreviations
from molgraph.chem.labels.glyphs import INDEX, RAISED_DIGITS, Glyph, Link, plain, repairs, spell
from molgraph.chem.labels.grammar import OPEN_COUNT, VARIABLE, Formula
from molgraph.chem.labels.group import Group, Port, placeholder, single_atom
from molgraph.chem.labels.search import Budget, OutOfStepsError, Reading, cheapest, distinct, read_formula
from molgraph.chem.labels.valence import VALENCES, Cost, is_isotope
from molgraph.flags import Flag

_ATOM = re.compile(
    rf"(?:H(?P<before>\d?))??(?P<mass>[{RAISED_DIGITS}]*|^[1-9]\d*)(?P<symbol>[A-Z][a-z]?)(?:H(?P<after>\d?))?"
)
_CHARGE = re.compile("([²³⁴]?)([⁺⁻])")
_ELEMENTS = {Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 84)}
_ELEMENTS -= {"Ar", "V", "W", "Y", "Rb", "Re"}  # in a patent, these are variables
_MAY_BE_LINKERS = ("Co", "Cs", "Os", "La", "Ga", "Ta", "Yb")  # CO, CS or OS; a variable with its index
_END_ATOMS = {*VALENCES[0], "Na", "K", "Cu", "Ag", "Au", "At", "Tl"} - {"B", "P"}  # plausible with one bond
_GENERIC = re.compile(rf"R|Ar|[XYZQ]|[{INDEX}]|[)\]](?:{OPEN_COUNT.pattern})|^[A-Z][\d{RAISED_DIGITS}']*$|alk|aryl")
_SUBSCRIPT = re.compile(rf"(?<=[)\]])(?:{OPEN_COUNT.pattern}|[a-j](?![a-z]))")
_SUBSTITUENTS = re.compile(rf"(?:{_SUBSCRIPT.pattern}|(?<=[)\]])\d+)$")  # (CH3)2 on one bond is two methyl groups
_MOST_GLYPHS, _MOST_LINKS = 64, 6  # of a formula


@dataclass(frozen=True)
class Label:
    """The atoms of a label. Results are cached, so copy `mol` before changing it."""

    mol: Chem.Mol  # kekulised and unsanitised
    anchors: tuple[int, ...]  # for each link, the atom that it bonds to
    atom_glyphs: tuple[int, ...]  # for each atom, the glyph that it is drawn at
    text: str
    flags: frozenset[Flag]
    repeats: tuple[tuple[tuple[int, ...], str], ...] = ()  # the atoms and the subscript of each, as in O(CH2)n


@lru_cache(maxsize=20_000)
def parse_label(glyphs: tuple[Glyph, ...], links: tuple[Link, ...], abbreviations: Abbreviations) -> Label:
    """The likeliest reading of a label, flagged if there is another as good, or none at all."""
    text = spell(glyphs)
    label = _label(text, links, abbreviations)
    if label.flags & {Flag.MARKUSH, Flag.UNKNOWN_LABEL}:
        return _with_repeats(text, links, abbreviations) or label
    return label


def ring_label(name: str, links: tuple[Link, ...]) -> Label:
    """A whole ring as one atom. Its name is no formula, even if it is B or C."""
    group = placeholder(name, Flag.MARKUSH, ())
    return Label(group.mol, (0,) * len(links), (0,), name, group.flags)


def _with_repeats(text: str, links: tuple[Link, ...], abbreviations: Abbreviations) -> Label | None:
    """The label with each bracket's unit taken once, if that is a formula. Blanks keep the glyphs in their places."""
    subscripts = list(_SUBSCRIPT.finditer(text))
    once = _SUBSCRIPT.sub(lambda match: " " * len(match[0]), text)
    if len(links) == 1 and (whole := _SUBSTITUENTS.search(text)) and _opening(text, whole.start() - 1) == 0:
        subscripts = [*(match for match in subscripts if match.start() < whole.start()), whole]
        once = f" {once[1 : whole.start() - 1]}".ljust(len(text))
    if not subscripts:
        return None
    label = _label(once, links, abbreviations)
    spans = [range(_opening(text, match.start() - 1), match.end()) for match in subscripts]
    units = [tuple(atom for atom, glyph in enumerate(label.atom_glyphs) if glyph in span) for span in spans]
    if not all(units) or any(re.search(r"[ ()]", name) for name in _placeholders(label)):
        return None
    repeats = tuple((unit, plain(match[0])) for unit, match in zip(units, subscripts, strict=True))
    return replace(label, text=plain(text), flags=label.flags | {Flag.MARKUSH}, repeats=repeats)


def _placeholders(label: Label) -> list[str]:
    return [atom.GetProp("atomLabel") for atom in label.mol.GetAtoms() if atom.HasProp("atomLabel")]


def _opening(text: str, closing: int) -> int:
    """Where the partner of a closing bracket is; past the end if it has none."""
    depths = accumulate((char in ")]") - (char in "([") for char in text[closing::-1])
    return next((closing - back for back, depth in enumerate(depths) if not depth), len(text))


def _label(text: str, links: tuple[Link, ...], abbreviations: Abbreviations) -> Label:
    readings: list[Reading] = []
    with suppress(OutOfStepsError):
        text, readings = _read(text, links, abbreviations)
    cost, group = readings[0] if readings else (0, placeholder(plain(text), _why_unread(text), (1,) * len(links)))
    doubtful = len(readings) > 1 or (cost >= Cost.STRAINED and not group.flags)
    return Label(
        mol=group.mol,
        anchors=tuple(port.atom for port in group.ports),
        atom_glyphs=group.glyphs or (links[0].glyph,),
        text=plain(text),
        flags=group.flags | {Flag.AMBIGUOUS_LABEL} if doubtful else group.flags,
    )


def _read(text: str, links: tuple[Link, ...], abbreviations: Abbreviations) -> tuple[str, list[Reading]]:
    """The text as drawn if it has a natural reading, else with look-alike glyphs put right if that gives a better."""
    budget = Budget()

    def readings(spelling: str) -> list[Reading]:
        if spelling not in abbreviations.groups and (atom := _lone_atom(spelling, links)):
            return [Reading(0, atom)]
        if len(spelling) > _MOST_GLYPHS or len(links) > _MOST_LINKS:
            return []
        return read_formula(Formula(spelling, abbreviations), links, budget)

    spellings = dict.fromkeys(readings(text), text)
    if all(reading.cost >= Cost.FAR_END for reading in spellings) and not VARIABLE.fullmatch(text):
        for repair in repairs(text):
            spellings |= {Reading(cost + Cost.REPAIR, group): repair for cost, group in readings(repair)}
    best = distinct(cheapest(spellings))
    return spellings[best[0]] if best else text, best


def _lone_atom(text: str, links: tuple[Link, ...]) -> Group | None:
    """One element with its hydrogens, charge and mass. Whether they fit its bonds is for the caller to check."""
    charge = sum(int(plain(size) or 1) * (1 if sign == "⁺" else -1) for size, sign in _CHARGE.findall(text))
    if not (match := _ATOM.fullmatch(_CHARGE.sub("", text))):
        return None
    symbol, mass = match["symbol"], int(plain(match["mass"]) or 0)
    bonds = sum(link.order for link in links)
    if text in ("D", "T") and bonds == 1:
        symbol, mass = "H", 2 + (text == "T")
    if symbol not in _ELEMENTS or (mass and not is_isotope(symbol, mass)):
        return None
    if text == symbol and bonds < (1 if symbol in _END_ATOMS else 3 if symbol in ("B", "P") else 2):
        return None  # a letter for a group: B is a nucleobase, P a protecting group, La a linker
    mol = Chem.Mol(single_atom(symbol, mass, charge, ()).mol)
    if hydrogens := [int(count or 1) for count in match.group("before", "after") if count is not None]:
        mol.GetAtomWithIdx(0).SetIntProp("drawn_hydrogens", sum(hydrogens))
    doubtful = text in ("T", "K") or (text in _MAY_BE_LINKERS and bonds == 2)
    flags = frozenset([Flag.AMBIGUOUS_LABEL] if doubtful else [])
    return Group(mol, tuple(Port(0, link.order) for link in links), flags, (text.rindex(match["symbol"]),))


def _why_unread(text: str) -> Flag:
    if sum((char in "([") - (char in ")]") for char in text):
        return Flag.POLYMER  # the other half of the bracket is on another label
    if "*" in text:
        return Flag.FRAGMENT
    return Flag.MARKUSH if VARIABLE.fullmatch(text) or _GENERIC.search(text) else Flag.UNKNOWN_LABEL
