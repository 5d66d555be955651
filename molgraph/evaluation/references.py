"""What a drawing is known to show, and the abbreviations in its molfile."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from rdkit import Chem, rdBase

from molgraph.chem.identity import smiles_of
from molgraph.chem.labels import Abbreviations, Glyph, Link, Side, parse_label
from molgraph.chem.matching import reference_smiles
from molgraph.evaluation.matching import is_generic
from molgraph.flags import Flag
from molgraph.recognise.classes import Script
from molgraph.structure import Box

_COUNTS_LINE = re.compile(r"^.*V[23]000", re.MULTILINE)


class Superatom(NamedTuple):
    name: str
    bonds: int
    smiles: str
    """With a * for each bond. Empty where the molfile has only the name."""


@dataclass(frozen=True)
class Target:
    smiles: str | None
    molblock: str | None = None
    box: Box | None = None
    """On a page. A crop has none."""

    @property
    def is_fixed(self) -> bool:
        return bool(self.smiles and not is_generic(self.smiles))

    @property
    def is_bare_box(self) -> bool:
        return not self.smiles and not self.molblock

    @cached_property
    def reference(self) -> str | None:
        return self.smiles or (reference_smiles(_headless(self.molblock)) if self.molblock else None)

    @cached_property
    def atoms(self) -> int:
        mol = self.smiles and Chem.MolFromSmiles(self.smiles, sanitize=False)
        return mol.GetNumHeavyAtoms() if mol else 0

    @cached_property
    def labels(self) -> list[Superatom] | None:
        """None where there is no molfile to tell."""
        mol = self.molblock and parse_molblock(self.molblock, sanitize=False)
        if not mol:
            return None
        mol.UpdatePropertyCache(strict=False)
        aliases = [Superatom(atom.GetProp("molFileAlias"), atom.GetDegree(), "") for atom in _aliased(mol)]
        groups = [group for group in Chem.GetMolSubstanceGroups(mol) if group.GetProp("TYPE") == "SUP"]
        return aliases + [_superatom(mol, group) for group in groups if group.HasProp("LABEL") and group.GetAtoms()]

    @property
    def depiction(self) -> str | None:
        """A molblock to show, with the drawn coordinates if they are known."""
        with rdBase.BlockLogs():
            mol = parse_molblock(self.molblock or "") or (self.smiles and Chem.MolFromSmiles(self.smiles))
        return Chem.MolToMolBlock(mol) if mol else None

    def checked(self) -> Self:
        with rdBase.BlockLogs():
            if self.smiles and Chem.MolFromSmiles(self.smiles) is None:
                raise ValueError(f"{self.smiles[:200]!r} is not valid SMILES")
        return self


def fixed_smiles(molblock: str) -> str | None:
    """None for what is no fixed molecule. An alias with no bond is a caption or a salt that poses as methane."""
    mol = parse_molblock(molblock)
    if not mol or any(atom.HasQuery() for atom in mol.GetAtoms()) or not all(a.GetDegree() for a in _aliased(mol)):
        return None
    if any(group.GetProp("TYPE") not in ("SUP", "DAT", "MUL") for group in Chem.GetMolSubstanceGroups(mol)):
        return None
    smiles = reference_smiles(_headless(molblock)) if _aliased(mol) else smiles_of(mol)
    return smiles if smiles and not is_generic(smiles) else None


def unknown_abbreviations(labels: Iterable[Superatom], table: Abbreviations) -> list[tuple[str, str, int]]:
    """The name, usual SMILES and count of those that cannot be read from either end, commonest first."""
    meanings: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for name, bonds, smiles in labels:
        if bonds in (1, 2) and name.strip():
            meanings["".join(name.split()), bonds][smiles] += 1
    unknown = [(name, found) for (name, bonds), found in meanings.items() if _is_unknown(name, bonds, table)]
    return sorted(
        ((name, found.most_common()[0][0], found.total()) for name, found in unknown), key=lambda row: -row[2]
    )


def _is_unknown(name: str, bonds: int, table: Abbreviations) -> bool:
    glyphs = tuple(Glyph(char, Script.SUB if char.isdigit() else Script.BASE) for char in name)
    left, right = Link(0, 1, Side.LEFT), Link(len(name) - 1, 1, Side.RIGHT)
    ways = [(left, right)] if bonds == 2 else [(left,), (right,), (left._replace(order=2),)]
    return all(Flag.UNKNOWN_LABEL in parse_label(glyphs, links, table).flags for links in ways)


def parse_molblock(molblock: str, sanitize: bool = True) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        return Chem.MolFromMolBlock(_headless(molblock), sanitize, strictParsing=False)


def _headless(molblock: str) -> str:
    """With a blank header: a spreadsheet's cell loses its first line if that is empty."""
    molblock = re.sub(r"\r\n?", "\n", molblock)
    counts = _COUNTS_LINE.search(molblock)
    return "\n\n\n" + molblock[counts.start() :] if counts else molblock


def _aliased(mol: Chem.Mol) -> list[Chem.Atom]:
    return [atom for atom in mol.GetAtoms() if atom.HasProp("molFileAlias")]


def _superatom(mol: Chem.Mol, group: Chem.SubstanceGroup) -> Superatom:
    inside = set(group.GetAtoms())
    outside = {other.GetIdx() for index in inside for other in mol.GetAtomWithIdx(index).GetNeighbors()} - inside
    symbols = ["*" if atom.GetIdx() in outside else atom.GetSmarts() for atom in mol.GetAtoms()]
    bonds = sorted({bond.GetIdx() for index in inside for bond in mol.GetAtomWithIdx(index).GetBonds()})
    smiles = Chem.MolFragmentToSmiles(mol, sorted(inside | outside), bonds or None, symbols, isomericSmiles=False)
    return Superatom(group.GetProp("LABEL"), len(outside), smiles)
