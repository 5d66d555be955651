"""Counter-ions, acids and solvates: written beside a drawing, or drawn as a part of it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from molgraph.chem.labels.abbreviations import Abbreviations
from molgraph.chem.labels.glyphs import Glyph, repairs
from molgraph.recognise.classes import Script

_AMOUNT = r"\d+[.,/]\d+|\d+|[xnm]"
_MULTIPLES = (
    re.compile(r"(?P<multiple>)(?P<name>.+)"),
    re.compile(rf"\*?(?P<multiple>{_AMOUNT}|)(?P<name>.+)"),
    re.compile(rf"\*?[(\[](?P<name>.+)[)\]](?P<multiple>{_AMOUNT})"),
)
_JOINT = re.compile(r"[·•∙⋅*,;]|(?<!\d)\.|\.(?!\d)|(?<=[A-Za-z]\d)\.")
_LONGEST = 40
_CARBON = Chem.MolFromSmarts("[#6]")
_COMPOUND_CODE = re.compile(r"[A-Z]\d+-?")  # H20 is not water


@dataclass(frozen=True)
class Ion:
    mol: Chem.Mol
    multiple: Fraction | None  # None where the drawing does not fix it, as in xHCl
    text: str


def ion_text(glyphs: tuple[Glyph, ...]) -> str:
    """A label with its charge last, wherever that is drawn."""
    return "".join(glyph.char for glyph in sorted(glyphs, key=_is_charge))


def parse_ions(line: str, abbreviations: Abbreviations) -> list[Ion]:
    """The ions that a line consists of, as 2 HCl·H2O does of two; none if there is anything else in it."""
    line = re.sub(r"(?<![A-Za-z\d])(\d+),(?=\d)", r"\1.", line.replace(" ", "").replace("\u2044", "/"))
    pieces = [re.sub(r"^([+⁻])(.+)", r"\2\1", piece).replace("⁻", "-") for piece in _JOINT.split(line) if piece]
    found = [_run_together(piece, abbreviations) for piece in pieces] if len(line) < _LONGEST else []
    return list(chain(*found)) if all(found) else []


def _run_together(text: str, abbreviations: Abbreviations) -> list[Ion]:
    for end in range(len(text), 1, -1):
        if first := parse_ion(text[:end], abbreviations):
            rest = _run_together(text[end:], abbreviations)
            if rest or end == len(text):
                return [first, *rest]
    return []


def parse_ion(literal: str, abbreviations: Abbreviations) -> Ion | None:
    """The known ion that some text names, or None for a caption or anything else."""
    for text in [literal] if _COMPOUND_CODE.fullmatch(literal) else [literal, *repairs(literal)]:
        for match in filter(None, (pattern.fullmatch(text) for pattern in _MULTIPLES)):
            if smiles := abbreviations.ions.get(match["name"]):
                return Ion(Chem.MolFromSmiles(smiles), _multiple(match["multiple"]), text)
    return None


def _is_charge(glyph: Glyph) -> bool:
    return glyph.char == "+" or glyph == Glyph("-", Script.SUPER)


def _multiple(text: str) -> Fraction | None:
    """A point or a slash may have been missed: 05 can only be 0.5, but 12 may be 12, 1.2 or 1/2."""
    if re.fullmatch(r"[1-9]?|\d[.,]\d+|[1-9]/[1-9]", text):
        return Fraction(text.replace(",", ".") or 1) or None
    return Fraction(f"0.{text[1:]}") if re.fullmatch(r"0[1-9]\d?", text) else None


def is_counter_ion(mol: Chem.Mol, abbreviations: Abbreviations) -> bool:
    """Whether a sanitised part of a drawing is a known salt former or solvate, whatever its protons and stereo."""
    known = _skeletons(abbreviations).get(_size(mol))
    return known is not None and _skeleton(mol) in known


@lru_cache(maxsize=8)
def _skeletons(abbreviations: Abbreviations) -> dict[tuple[int, int], set[str]]:
    """By their size, which spares most molecules a comparison."""
    skeletons = defaultdict(set)
    with rdBase.BlockLogs():
        for mol in map(Chem.MolFromSmiles, set(abbreviations.ions.values())):
            skeletons[_size(mol)].add(_skeleton(mol))
    return skeletons


def _size(mol: Chem.Mol) -> tuple[int, int]:
    return mol.GetNumHeavyAtoms(), len(mol.GetSubstructMatches(_CARBON))


def _skeleton(mol: Chem.Mol) -> str:
    with rdBase.BlockLogs():
        neutral = rdMolStandardize.Uncharger().uncharge(Chem.RemoveHs(mol))
    return Chem.MolToSmiles(neutral, isomericSmiles=False)
