"""The terms of a condensed formula. Text can often be cut in several ways (Si Pr, S iPr), so all are offered."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rdkit import Chem

from molgraph.chem.labels.abbreviations import Abbreviations
from molgraph.chem.labels.glyphs import INDEX, RAISED_DIGITS, lowered
from molgraph.chem.labels.group import Group, from_smiles, placeholder
from molgraph.chem.labels.valence import VALENCES, Cost, Element, is_isotope
from molgraph.flags import Flag

_SUFFIX = rf"[\d{RAISED_DIGITS}{INDEX}]*[a-h']?'*"
_LINKERS = "Ar|Het|Alk|[ALQWXYZ]"
VARIABLE = re.compile(rf"(?:[Aa]lkyl|[Aa]ryl|[Hh]alo(?:gen)?|Hal|[PL][Gg]|{_LINKERS}|R[a-z]?|[EGJMTUV]){_SUFFIX}")
OPEN_COUNT = re.compile(rf"\d*[{INDEX}k-z][{INDEX}\d']*|\d+-\d+")  # the n of (CH2)n, or a range

_BOND = re.compile(r" *([-=]?)")
_COUNT = re.compile(r"(?:([2-9]|[1-9]\d)(?!\d))? *")
_ELEMENT = re.compile(rf"([{RAISED_DIGITS}]*)([A-Z])([a-z]?)")
_LOCANT = re.compile(r"^(?:[omp]-?|[234]-)|(?<=\()[omp234]-|(?<=C6H4)-[omp234]-|-[omp234]$|\([omp]\)$")
_PARA, _META, _ORTHO = "*c1ccc(*)cc1", "*c1cccc(*)c1", "*c1ccccc1*"
_PHENYLENES = {"p": _PARA, "4": _PARA, "m": _META, "3": _META, "o": _ORTHO, "2": _ORTHO}
_CYANO = ("*C#N", "*[N+]#[C-]")  # a nitrile that faces the right way is read atom by atom, at no cost
_UNBRACKETED = {"CH3": ("*C",), "H3C": ("*C",), "CF3": ("*C(F)(F)F",), "OH": ("*O",), "NH2": ("*N",)}
_UNBRACKETED |= {"CN": _CYANO, "NC": _CYANO}
_LONGEST_NAME = 24


class Bracket(NamedTuple):
    """The span of a formula within the formula."""

    start: int
    end: int


class Term(NamedTuple):
    """One reading of a span of text. The atoms of O3 are three terms, which share its span evenly."""

    start: float
    end: float
    body: Element | Group | Bracket | None  # None for the sign of a charge
    count: int = 1
    cost: int = 0
    charge: int = 0  # what a sign or a counter-ion gives the atom beside it
    bond: int = 0  # the order of a - or = written before it


class Formula:
    def __init__(self, text: str, abbreviations: Abbreviations) -> None:
        self._abbreviations = abbreviations
        self._terms: dict[float, list[Term]] = {}
        self._rings = dict.fromkeys(("C6H4", "H4C6"), (_PARA, _META, _ORTHO)) | {}
        self.text = self._take_locant(text)

    def terms(self, at: float) -> list[Term]:
        """Every term that can start at a position."""
        if at not in self._terms:
            self._terms[at] = []
            prefix = _BOND.match(self.text, int(at))
            assert prefix
            bond = " -=".index(prefix[1])
            for term in self._scan(prefix.end()):
                if term.start == prefix.end():
                    self._terms[at].append(term._replace(bond=bond))
                else:
                    self._terms.setdefault(term.start, []).append(term)
        return self._terms[at]

    def _take_locant(self, text: str) -> str:
        """Blanks the p- of p-ClC6H4 or the 4- of 4-ClPh, and lets it choose the ring."""
        locants, rings = list(_LOCANT.finditer(text)), re.findall(r"C6H4|H4C6|(?<![omp234]-)Ph$", text)
        if len(locants) != 1 or len(rings) != 1:
            return text
        (locant,) = locants
        self._rings = {rings[0]: (_PHENYLENES[locant[0].strip("-()")],)}
        return text[: locant.start()] + " " * len(locant[0]) + text[locant.end() :]

    def _scan(self, at: int) -> Iterator[Term]:
        if at == len(self.text):
            return
        if sign := {"⁺": 1, "⁻": -1}.get(self.text[at]):
            yield Term(at, at + 1, None, charge=sign)
        yield from self._names(at)
        yield from self._elements(at)
        yield from self._bracket(at)
        yield from self._variables(at)
        yield from self._counter_ions(at)

    def _counted(self, start: int, end: int, body: Element | Group | Bracket, cost: int = 0) -> Term:
        count = _COUNT.match(self.text, end)
        assert count
        return Term(start, count.end(), body, int(count[1] or 1), cost)

    def _names(self, at: int) -> Iterator[Term]:
        for end in range(at + 1, min(at + _LONGEST_NAME, len(self.text)) + 1):
            name = self.text[at:end]
            if self.text[end - 1 : end + 1].isdigit() and end < len(self.text):
                continue
            if name in self._rings:
                yield from (self._counted(at, end, from_smiles(smiles)) for smiles in self._rings[name])
            elif name in self._abbreviations.groups:
                yield self._counted(at, end, from_smiles(self._abbreviations.groups[name]))
            for smiles in _UNBRACKETED.get(name, ()):
                yield Term(at, end, from_smiles(smiles), cost=Cost.UNBRACKETED)

    def _elements(self, at: int) -> Iterator[Term]:
        if not (match := _ELEMENT.match(self.text, at)):
            return
        mass = int(lowered(match[1]) or 0)
        for symbol in dict.fromkeys((match[2] + match[3], match[2])):
            element = Element("H", 2) if symbol == "D" else Element(symbol, mass)
            if element.symbol not in VALENCES[0] or (mass and not is_isotope(element.symbol, mass)):
                continue
            term = self._counted(at, match.end(1) + len(symbol), element)
            if symbol not in ("O", "S"):
                yield term
            elif term.count <= 4:  # in CO2Me one oxygen is a branch and the other is in the chain
                cuts = [at + (term.end - at) * k / term.count for k in range(term.count + 1)]
                cuts[1:-1] = [cut + 0.01 for cut in cuts[1:-1]]
                yield from (Term(cuts[k], cuts[k + 1], element) for k in range(term.count))

    def _bracket(self, at: int) -> Iterator[Term]:
        if self.text[at] not in "([":
            return
        depth = 0
        for close in range(at, len(self.text)):
            depth += (self.text[close] in "([") - (self.text[close] in ")]")
            if not depth:
                yield self._counted(at, close + 1, Bracket(at + 1, close))
                if count := OPEN_COUNT.match(self.text, close + 1):
                    yield from self._placeholders(at, count.end(), [(1, 1), (1,), (2,)])
                return

    def _variables(self, at: int) -> Iterator[Term]:
        if self.text[at] == "*":
            yield Term(at, at + 1, placeholder("*", Flag.FRAGMENT, (1,)))
        match = VARIABLE.match(self.text, at)
        if not match or match[0] in self._abbreviations.groups:
            return
        yield from self._placeholders(at, match.end(), [(1,), (1, 1)] if re.match(_LINKERS, match[0]) else [(1,)])
        if match[0][-1] in "23":  # NR2 may have two R groups
            group = placeholder(lowered(match[0][:-1]), Flag.MARKUSH, (1,))
            yield Term(at, match.end(), group, int(match[0][-1]), Cost.VARIABLE + 1)

    def _placeholders(self, start: int, end: int, shapes: list[tuple[int, ...]]) -> Iterator[Term]:
        for rank, orders in enumerate(shapes):
            group = placeholder(lowered(self.text[start:end]), Flag.MARKUSH, orders)
            yield Term(start, end, group, cost=Cost.VARIABLE + rank)

    def _counter_ions(self, at: int) -> Iterator[Term]:
        """The Na of CO2Na or NaO2C, or the HCl of NH2HCl: only at an end of the label."""
        size = len(self.text)
        for end in range(1, min(size, _LONGEST_NAME)) if at == 0 else [size]:
            name, rest = lowered(self.text[at:end]), self.text[:at] + self.text[end:]
            count = int(name[0]) if self.text[at] in "234" else 1
            for sign in ("", "+", "-"):
                if smiles := self._abbreviations.ions.get(name[count > 1 :] + sign):
                    ion = from_smiles(smiles)
                    implied = 0 if re.search("[⁺⁻]", rest) else -count * Chem.GetFormalCharge(ion.mol)
                    yield Term(at, end, ion, count, Cost.SALT, implied)
