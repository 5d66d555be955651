"""What a text states of a compound: its formula, its mass or its name. Each can be held against a molecule.

`fits` is True or False, or None where the difference is one that patents often print: another ion, or a slip of one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from rdkit import Chem
from rdkit.Chem import Descriptors, rdMolDescriptors

from molgraph.chem.identity import parent_of
from molgraph.text.opsin import smiles_of_name

_ADDUCTS = {"+H": 1.007, "+1": 1.007, "-H": -1.007, "-1": -1.007, "+Na": 22.989, "+K": 38.963, "+NH4": 18.034, "": 0}
_OTHER_IONS = (*_ADDUCTS.values(), 42.03, 45.0, 59.01, -14.0, -16.02, -17.0, -43.0, -55.06, -99.05)
"""With acetonitrile, formate or acetate; less methyl, ammonia, water, carbon dioxide, isobutene or Boc."""
_SLIP = 2.5  # daltons

_ION = r"M ?(?P<ion>[+-] ?(?:NH4|Na|H|K|1)(?![\dO]| ?[+-] ?[A-Z\d])|(?=\+(?! ?\w)))|(?P<mh>MH)(?= ?\+)"
_CUE = re.compile(
    rf"\b(?:{_ION})|(?P<weight>\bM\.? ?W\b|(?i:\bmol(?:ecular|\.)? ?w(?:eigh)?t)|分子量)|m ?/ ?[ze]\b|MS\b|\bMass\b"
)
_VALUE = re.compile(r"(?<![\w.+-])(\d{2,4}(?:\.\d+)?)(?![\w%°]|\.\d| ?(?:MHz|Hz|mg|g|m[Ll]|nm|nM|min|%|°))")
_ELSE = re.compile(r"NMR|(?i:\bR ?t\b|\bm\.?p\b|HPLC|method|retention)")
_FORMULA = re.compile(r"\bC ?\d+ ?H ?\d+(?: ?(?:Br|Cl|Na|Si|[BDFINOPS])(?: ?[1-9]\d?(?![\d.]))?)*(?![\w(])")
_CLOSING = re.compile(r" ?\+?[\])](?: ?[+-])?|\+")
_ELEMENT = re.compile(r"([A-Z][a-z]?)(\d*)")
_REACH = 28  # characters from a cue to its value


class Statement(Protocol):
    @property
    def text(self) -> str: ...
    def fits(self, mol: Chem.Mol) -> bool | None: ...


class Mass(NamedTuple):
    text: str
    values: Sequence[float]
    adduct: float | None
    """None where the ion is not named."""
    is_weight: bool

    def fits(self, mol: Chem.Mol) -> bool | None:
        if self.is_weight:
            masses = [weigh(form) for form in _forms(mol) for weigh in (Descriptors.MolWt, Descriptors.ExactMolWt)]
            ions = masses
        else:
            masses = _peaks(parent_of(mol))
            shifts = (1.007, 0, -1.007) if self.adduct is None else (self.adduct,)
            ions = [mass + shift for mass in masses for shift in shifts]
        if any(abs(value - ion) < (0.5 if value % 1 else 0.7) for value in self.values for ion in ions):
            return True
        others = [mass + shift for mass in masses for shift in _OTHER_IONS]
        others += [ion for mass in masses for ion in (mass / 2 + 1, mass / 3 + 1, 2 * mass + 1, 2 * mass + 23)]
        near = [(ion, _SLIP) for ion in ions] + [(ion, 0.7) for ion in others]
        return None if any(abs(value - ion) < slack for value in self.values for ion, slack in near) else False


class Formula(NamedTuple):
    text: str

    def fits(self, mol: Chem.Mol) -> bool | None:
        """A spectrum's formula is that of its ion."""
        stated = _elements(self.text)
        drawn = [_elements(rdMolDescriptors.CalcMolFormula(form, separateIsotopes=True)) for form in _forms(mol)]
        differences = [(stated - counts) + (counts - stated) for counts in drawn]
        if any(difference.total() <= 1 and difference.keys() <= {"H", "Na"} for difference in differences):
            return True
        # A salt's acid is often left undrawn.
        return (
            None
            if any(not counts - stated and (stated - counts).keys() & {"Cl", "Br", "Na", "F"} for counts in drawn)
            else False
        )


class Name(NamedTuple):
    text: str
    key: str

    def fits(self, mol: Chem.Mol) -> bool | None:
        """By connectivity, salts and tautomers aside."""
        return _skeleton(mol) == self.key


def statements_in(text: str) -> list[Statement]:
    formulas = [Formula(match[0].replace(" ", "")) for match in _FORMULA.finditer(text)]
    return [*_masses(text), *(formula for formula in formulas if _is_whole(_elements(formula.text)))]


def named(ways: Sequence[str]) -> list[Statement]:
    for name in ways if ways and not re.search("[\u3000-\ud7ff]", ways[0]) else ():
        if (smiles := smiles_of_name(name)) and "*" not in smiles and (mol := Chem.MolFromSmiles(smiles)):
            return [Name(name, _skeleton(mol))]
    return []


def _masses(text: str) -> Iterator[Mass]:
    """One for each run of cues and values, such as `LCMS m/z calcd 517.2, found 517.3 [M+H]+`."""
    runs: list[list[re.Match[str]]] = []
    for match in sorted([*_CUE.finditer(text), *_VALUE.finditer(text)], key=re.Match.start):
        gap = text[runs[-1][-1].end() : match.start()] if runs else ""
        if runs and len(gap) < _REACH and not _ELSE.search(gap):
            runs[-1].append(match)
        else:
            runs.append([match])
    for run in runs:
        cues = [match for match in run if match.re is _CUE]
        if not cues:
            continue
        run = run[max(0, run.index(cues[0]) - (cues[0].lastgroup in ("ion", "mh"))) :]
        values = [float(match[1]) for match in run if match.re is _VALUE and float(match[1]) > 60]
        ions = {"+H" if cue["mh"] else cue["ion"].replace(" ", "") for cue in cues if cue.lastgroup in ("ion", "mh")}
        if values:
            adduct = _ADDUCTS.get(ions.pop()) if len(ions) == 1 else None
            end = closing.end() if (closing := _CLOSING.match(text, run[-1].end())) else run[-1].end()
            yield Mass(text[run[0].start() : end], values, adduct, all(cue["weight"] for cue in cues))


def _forms(mol: Chem.Mol) -> list[Chem.Mol]:
    return [mol, parent_of(mol)]


def _peaks(mol: Chem.Mol) -> list[float]:
    """The lightest isotopes, and those that bromine or much chlorine makes the strongest."""
    heavy = sum({17: 0.5, 35: 1}.get(atom.GetAtomicNum(), 0) for atom in mol.GetAtoms())
    return [Descriptors.ExactMolWt(mol) + 1.998 * count for count in range(int(heavy) + 1)]


def _elements(formula: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for element, count in _ELEMENT.findall(formula.replace(" ", "")):
        counts[element] += int(count or 1)
    return counts


def _is_whole(counts: Counter[str]) -> bool:
    """Not a short side chain, nor an O that OCR took for a zero."""
    return counts["C"] > 5 and counts["H"] <= 2 * counts["C"] + counts["N"] + 4


def _skeleton(mol: Chem.Mol) -> str:
    return str(Chem.MolToInchiKey(parent_of(mol)))[:14]
