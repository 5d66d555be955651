"""What printed notes such as rac, *R or &1 say of a molecule's wedges."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem import rdCIPLabeler

from molgraph.chem import layout, relative
from molgraph.chem.relative import ABSOLUTE, RACEMIC, UNASSIGNED
from molgraph.chem.stereo import possible_centres

_OF_A_CENTRE = {
    re.compile(r"\(?(\*[RS]|[RS]\*|R ?or ?S|S ?or ?R)\)?"): UNASSIGNED,
    re.compile(r"\(?(R[/,]?S|S[/,]?R)\)?"): RACEMIC,
    re.compile(r"(?i:or) ?(?P<number>\d)"): UNASSIGNED,
    re.compile(r"(?i:&|and) ?(?P<number>\d)"): RACEMIC,
    re.compile(r"(?i:abs)"): ABSOLUTE,
}
_OF_ALL = {
    re.compile(r"(?i)\(?(rac(emic|emate)?|±|\+/-|dl|and enantiomer)\)?[-.,;]?((cis|trans)-?)?"): RACEMIC,
    re.compile(r"(?i)\(?(rel(ative)?|or enantiomer)\)?[-.,;]?"): UNASSIGNED,
}
_GEOMETRY = re.compile(r"(?i)\(?(cis|trans)\)?[-.,;]?")
_MIXTURE = re.compile(r"(?i)^\(?rac|acem|mix|±|\+/-")
_CIP_STEPS = 1_250_000
"""Ranking the branches of a cage can take minutes."""
_BY_ITS_CENTRE = 1.3
"""In bond lengths."""


class Qualifier(NamedTuple):
    text: str
    at: complex
    is_certain: bool
    """It is surely read, and surely this drawing's."""


def is_standard(text: str) -> bool:
    """Whether a note has a settled meaning."""
    return any(pattern.fullmatch(text) for pattern in (*_OF_A_CENTRE, *_OF_ALL, _GEOMETRY))


def qualified(mol: Chem.Mol, notes: Sequence[Qualifier], bond_length: float) -> tuple[Chem.Mol, bool]:
    """The molecule with its stereo groups, and whether they are certainly all that the notes mean."""
    drawn = set(relative.centres(mol))
    groups: dict[tuple[Chem.StereoGroupType, object], set[int]] = defaultdict(set)
    is_certain, of_all = all(note.is_certain for note in notes), []
    for note in notes:
        match = next(filter(None, (pattern.fullmatch(note.text) for pattern in _OF_A_CENTRE)), None)
        if not match or (centre := _centre_by(mol, note.at, bond_length)) is None:
            of_all.append(note.text)
            continue
        kind = _OF_A_CENTRE[match.re]
        # Several RS give one racemate. Each *R is unknown by itself.
        number = match.groupdict().get("number") or (centre if kind == UNASSIGNED else "")
        groups[kind, number] |= {centre} & drawn
        is_certain &= centre in drawn or kind == RACEMIC
        is_certain &= "number" in match.groupdict() or kind == ABSOLUTE or len(drawn) < 2
    if rest := drawn.difference(*groups.values()):
        is_certain &= bool(of_all) or all(kind == ABSOLUTE for kind, _ in groups)
    kind, is_settled = _meaning_for_all(of_all)
    if of_all and kind != ABSOLUTE:
        groups[kind, "all"] = rest
    result = relative.grouped(mol, [(kind, atoms) for (kind, _), atoms in groups.items()])
    if any(map(_GEOMETRY.search, of_all)):  # They are said of wedges that may be missing, or of a double bond.
        is_certain &= len(drawn) > 1
        is_settled |= all(map(is_standard, of_all)) and not result.GetStereoGroups()
    return result, is_certain and is_settled


def _meaning_for_all(texts: Sequence[str]) -> tuple[Chem.StereoGroupType, bool]:
    """For the centres with no note of their own, and whether it is more than a cautious guess."""
    if all(text.lower() == "abs" for text in texts):
        return ABSOLUTE, True
    kinds = {kind for pattern, kind in _OF_ALL.items() for text in texts if pattern.fullmatch(text)}
    if len(kinds) == 1 and all(map(is_standard, texts)):
        return kinds.pop(), True
    is_mixture = any(_MIXTURE.search(text) or "RS" in text for text in texts)
    return RACEMIC if is_mixture else UNASSIGNED, False


def _centre_by(mol: Chem.Mol, point: complex, bond_length: float) -> int | None:
    """The only one, or the one that is close and clearly the nearest."""
    at = layout.points(mol)
    centres = sorted((abs(at[atom] - point), atom) for atom in possible_centres(mol))
    if len(centres) > 1 and (centres[0][0] > _BY_ITS_CENTRE * bond_length or centres[1][0] < 1.15 * centres[0][0]):
        return None
    return centres[0][1] if centres else None


def agrees(mol: Chem.Mol, descriptors: str, point: complex) -> bool:
    """Whether printed descriptors such as (R) or (2R,3E) are those of the nearest centres and double bonds."""
    mol = Chem.Mol(mol)
    try:
        rdCIPLabeler.AssignCIPLabels(mol, maxRecursiveIterations=_CIP_STEPS)
    except RuntimeError:
        return False
    at = layout.points(mol)
    places = [(atom, at[atom.GetIdx()]) for atom in mol.GetAtoms()]
    places += [(bond, (at[bond.GetBeginAtomIdx()] + at[bond.GetEndAtomIdx()]) / 2) for bond in mol.GetBonds()]
    places.sort(key=lambda pair: abs(pair[1] - point))
    found = "".join(element.GetProp("_CIPCode") for element, _ in places if element.HasProp("_CIPCode"))
    printed, drawn = ([re.findall(kind, text) for kind in ("[RS]", "[EZ]")] for text in (descriptors, found))
    return all(sorted(own[: len(some)]) == sorted(some) for some, own in zip(printed, drawn, strict=True))
