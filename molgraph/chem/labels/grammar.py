"""The terms of a condensed formula. Text can often be cut in several ways (Si Pr, S iPr), so all are offered."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from rdkit import Chem

from molgraph.chem.labels.abbreviations import Abbreviations
from molgraph.chem.labels.glyphs import INDEX, RAISED_DIGITS, plain
from molgraph.chem.labels.group import Group, from_smiles, placeholder
from molgraph.chem.labels.valence import HYDROGEN, VALENCES, Cost, Element, is_isotope
from molgraph.flags import Flag

_SUFFIX = rf"[\d{RAISED_DIGITS}{INDEX}]*[a-h']?'*"
_LINKERS = "Ar|Het|Alk|Cy|[ALQWXYZ]"
VARIABLE = re.compile(rf"(?:[Aa]lkyl|[Aa]ryl|[Hh]alo(?:gen)?|Hal|[PL][Gg]|{_LINKERS}|R[a-z]?|[EGJMTUV]){_SUFFIX}")
OPEN_COUNT = re.compile(rf"\d*[{INDEX}k-z][{INDEX}\d']*|\d+-\d+")  # the n of (CH2)n, or a range

_BOND = re.compile(r" *([-=]?)")
_COUNT = re.compile(r"(?:([2-9]|[1-9]\d)(?!\d))? *")
_ELEMENT = re.compile(rf"([{RAISED_DIGITS}]*)([A-Z])([a-z]?)")
_LOCANT = re.compile(r"^(?:[omp]-?|[234]-)|(?<=\()[omp234]-|(?<=C6H4)-[omp234]-|-[omp234]$|\([omp]\)$")
_PARA, _META, _ORTHO = "*c1ccc(*)cc1", "*c1cccc(*)c1", "*c1ccccc1*"
_PHENYLENES = {"p": _PARA, "4": _PARA, "m": _META, "3": _META, "o": _ORTHO, "2": _ORTHO}
_UNBRACKETED: dict[str, tuple[str, ...]] = {  # groups of last resort, read only where atom by atom fails
    **{"CH3": ("*C",), "H3C": ("*C",), "CF3": ("*C(F)(F)F",), "OH": ("*O",), "NH2": ("*N",)},
    **dict.fromkeys(("OOH", "HOO"), ("*OO",)),
    **dict.fromkeys(("CN", "NC"), ("*C#N", "*[N+]#[C-]")),
}
_NO_END_OF_NAME = re.compile(r"(?<=\d)\d|(?<=[A-Z]O2N)")  # within a number; SO2N holds no nitro group
_LONGEST_NAME = 24


class Bracket(NamedTuple):
    """The span of a formula within the formula."""

    start: int
    end: int
    double: bool  # written with its bond, as (=O) is


class Term(NamedTuple):
    """One reading of a span of text. The atoms of O3 are three terms, parted at fractional positions."""

    start: float
    end: float
    body: Element | Group | Bracket | None  # None for the sign of a charge
    copies: int = 1
    cost: int = 0
    charge: int = 0  # what a sign or a counter-ion gives the atom beside it
    bond: int = 0  # the order of a - or = written before it

    @property
    def symbol(self) -> str:
        return self.body.symbol if isinstance(self.body, Element) else ""


class Formula:
    def __init__(self, text: str, abbreviations: Abbreviations) -> None:
        self._abbreviations = abbreviations
        self._terms: dict[float, list[Term]] = {}
        self._rings: dict[str, tuple[str, ...]] = dict.fromkeys(("C6H4", "H4C6"), (_PARA, _META, _ORTHO))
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
            if _NO_END_OF_NAME.match(self.text, end):
                continue
            if name in self._rings:
                yield from (self._counted(at, end, from_smiles(smiles)) for smiles in self._rings[name])
            elif name in self._abbreviations.groups:
                group = from_smiles(self._abbreviations.groups[name])
                yield self._counted(at, end, group, Cost.WHOLE_NAME * (name == self.text))
            for smiles in _UNBRACKETED.get(name, ()):
                yield Term(at, end, from_smiles(smiles), cost=Cost.UNBRACKETED)

    def _elements(self, at: int) -> Iterator[Term]:
        if not (match := _ELEMENT.match(self.text, at)):
            return
        mass = int(plain(match[1]) or 0)
        for symbol in dict.fromkeys((match[2] + match[3], match[2])):
            element = Element("H", 2) if symbol == "D" else Element(symbol, mass)
            if element.symbol not in VALENCES[0] or (mass and not is_isotope(element.symbol, mass)):
                continue
            term = self._counted(at, match.end(1) + len(symbol), element, Cost.METAL_BOND * (symbol == "Li"))
            if symbol not in ("O", "S"):
                yield term
            elif term.copies <= 4:  # in CO2Me one oxygen is a branch and the other is in the chain
                cuts = [*(at + k / term.copies for k in range(term.copies)), term.end]
                yield from (Term(start, end, element) for start, end in pairwise(cuts))

    def _bracket(self, at: int) -> Iterator[Term]:
        if self.text[at] not in "([":
            return
        depths = accumulate((char in "([") - (char in ")]") for char in self.text[at:])
        close = next((index for index, depth in enumerate(depths, at) if not depth), at)
        inner = self.text[at + 1 : close]
        if not inner.strip("="):
            return
        bracket = Bracket(at + 1 + inner.startswith("="), close - inner.endswith("="), inner != inner.strip("="))
        yield self._counted(at, close + 1, HYDROGEN if inner == "H" else bracket)
        if count := OPEN_COUNT.match(self.text, close + 1):
            yield from self._placeholders(at, count.end(), [(1, 1), (1,), (2,)])

    def _variables(self, at: int) -> Iterator[Term]:
        if self.text[at] == "*":
            yield Term(at, at + 1, placeholder("*", Flag.FRAGMENT, (1,)))
        match = VARIABLE.match(self.text, at)
        if not match or match[0] in self._abbreviations.groups:
            return
        yield from self._placeholders(at, match.end(), [(1,), (1, 1)] if re.match(_LINKERS, match[0]) else [(1,)])
        if match[0][-1] in "23":  # NR2 may have two R groups
            group = placeholder(plain(match[0][:-1]), Flag.MARKUSH, (1,))
            yield Term(at, match.end(), group, int(match[0][-1]), Cost.VARIABLE + 1)

    def _placeholders(self, start: int, end: int, shapes: list[tuple[int, ...]]) -> Iterator[Term]:
        for rank, orders in enumerate(shapes):
            group = placeholder(plain(self.text[start:end]), Flag.MARKUSH, orders)
            yield Term(start, len(self.text) - len(self.text[end:].lstrip()), group, cost=Cost.VARIABLE + rank)

    def _counter_ions(self, at: int) -> Iterator[Term]:
        """The Na of CO2Na, NaO2C or P(ONa)2, and the HCl of NH2HCl: only at an end of the label or of a bracket."""
        opens = at == 0 or self.text[at - 1] in "([ "
        count = int(self.text[at]) if self.text[at] in "234" else 1
        for end in range(at + 1, min(at + _LONGEST_NAME, len(self.text)) + 1):
            if not opens and self.text[end : end + 1] not in ("", " ", ")", "]"):
                continue
            name = plain(self.text[at + (count > 1) : end])
            for smiles in filter(None, map(self._abbreviations.ions.get, (name, name + "+", name + "-"))):
                ion = from_smiles(smiles)
                charge = count * Chem.GetFormalCharge(ion.mol)
                drawn = re.search("[⁺⁻]", self.text[:at] + self.text[end:])
                yield Term(at, end, ion, count, Cost.SALT * bool(charge), 0 if drawn else -charge)
