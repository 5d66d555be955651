"""Notices readings that are valid but unlikely: strained nonsense, patterns, plots and lines of text."""

import re
from itertools import combinations

import numpy as np
from rdkit import Chem

from molgraph.flags import Flag
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.drawing import Drawing

_NONSENSE = [
    Chem.MolFromSmarts(pattern)
    for pattern in (
        "[OX2]-[OX2]-[OX2]",
        "[#6;r{3-7}](=*)=*",
        "[r{3-6}]#*",
        "*12~*~*~1~*~2",
        "[Cl,Br,I;D2;+0]",
        "[#7;D2]=[S;D1]",
        "[Cl,Br,I;!H0]~[!#1]",
        "[S;+0;D4;!$(S=*);!$(SF)]",
    )
]
_RING_FUSION_ALKENE = Chem.MolFromSmarts("[C;x3]=@*")
_CROWDED_THREE_RING = Chem.MolFromSmarts("[D4;r3]@[D4;r3]")
_HYDROGEN_HALIDE = re.compile(r"H(Cl|Br|I)|(Cl|Br|I)H")
_REPEAT_COUNT = re.compile(r"[HF]2[CO]?[)\]]\d")
_CERTAIN = 0.97
_HOPELESS = 0.02
_EVEN = 1.25


def doubts(drawing: Drawing, mol: Chem.Mol | None) -> set[Flag]:
    is_pattern = is_scrap(drawing) or (is_bare(drawing) and not _is_simple_skeleton(drawing))
    found = {
        Flag.IMPLAUSIBLE: is_pattern or (mol is not None and is_nonsense(mol)),
        Flag.LOW_CONFIDENCE: _has_unsure_count(drawing),
        Flag.FRAGMENT: _has_open_bond(drawing),
    }
    return {flag for flag, holds in found.items() if holds}


def is_nonsense(mol: Chem.Mol) -> bool:
    return any(mol.HasSubstructMatch(pattern) for pattern in _NONSENSE) or _strains_a_bridge(mol)


def _strains_a_bridge(mol: Chem.Mol) -> bool:
    """Whether a bridge of small rings has a double bond at its end or a crowded three-ring, as a misread cage may."""
    small = [set(ring) for ring in mol.GetRingInfo().AtomRings() if len(ring) <= 7]
    bridges = [(one & other, one ^ other) for one, other in combinations(small, 2) if len(one & other) > 2]
    if not bridges:
        return False
    alkenes = mol.GetSubstructMatches(_RING_FUSION_ALKENE, uniquify=False)
    return any(atom in bridge and partner in rest for bridge, rest in bridges for atom, partner in alkenes) or any(
        {*ends} <= bridge for bridge, _ in bridges for ends in mol.GetSubstructMatches(_CROWDED_THREE_RING)
    )


def is_noise(drawing: Drawing, least_clarity: float) -> bool:
    """Whether the reader was unsure of nearly every atom and bond, as it is in a photograph or a hatched chart.

    Of a real drawing, however hard, it is sure of most: their geometric mean is then above 0.75.
    """
    clarity = drawing.confidence ** (1 / (len(drawing.sites) + len(drawing.bonds)))
    return drawing.confidence < _HOPELESS and clarity < least_clarity


def is_bare(drawing: Drawing) -> bool:
    """Nothing but plain lines, as in a plot, a honeycomb or a logo."""
    return all(site.mark == Mark.VERTEX for site in drawing.sites) and all(b.kind == Edge.SINGLE for b in drawing.bonds)


def _is_simple_skeleton(drawing: Drawing) -> bool:
    """Drawn with even bonds, and too few rings to be a pattern."""
    lengths = [bond.length for bond in drawing.bonds]
    return max(lengths) < _EVEN * min(lengths) and len(drawing.bonds) - len(drawing.sites) + 1 <= 2


def is_one_line(drawing: Drawing) -> bool:
    """All on one line, as a formula or a hyphenated name in running text is."""
    return bool(np.ptp([end.at.imag for bond in drawing.bonds for end in (bond.begin, bond.end)]) < 0.4 * drawing.unit)


def _has_open_bond(drawing: Drawing) -> bool:
    """Whether a bare end is no methyl group, as it is not in a formula that is written on one line."""
    links = [drawing.neighbours[site][0] for site in drawing.bare_ends]
    level = [far.site for _, near, far in links if abs((far.at - near.at).imag) < 0.2 * drawing.unit]
    return any(site.text and is_one_line(drawing) for site in level)


def _has_unsure_count(drawing: Drawing) -> bool:
    """Any count fits the valences of (CH2)n, so it must be read with near certainty."""
    return any(site.confidence < _CERTAIN and _REPEAT_COUNT.search(site.text) for site in drawing.sites)


def is_scrap(drawing: Drawing) -> bool:
    """A lone stroke, or a caption whose hyphen was taken for a bond. H-Cl is neither."""
    if is_bare(drawing):
        return len(drawing.bonds) == 1
    if _HYDROGEN_HALIDE.fullmatch("".join(site.text for site in drawing.sites)):
        return False
    is_hyphenated = all(bond.kind == Edge.SINGLE and bond.length < 1.15 * drawing.unit for bond in drawing.bonds)
    is_open = drawing.bare_ends or any(site.mark == Mark.ATTACHMENT for site in drawing.sites)
    return is_hyphenated and is_one_line(drawing) and not is_open
