"""Lays a molfile over a reading of its picture, and puts right what the reader was unsure of.

Molfiles have faults of their own: they lose bonds, and store marks as carbons. So none overrules a sure reader, takes
a bond away, or makes a carbon of a letter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from rdkit import Chem

from molgraph.chem import layout
from molgraph.recognise.classes import Edge
from molgraph.recognise.drawing import Bond, Drawing, End, Site
from molgraph.recognise.split import split

_SURE = 0.99
_NEAR = 0.35
"""In bond lengths."""
_ORDERS = {Chem.BondType.SINGLE: Edge.SINGLE, Chem.BondType.DOUBLE: Edge.DOUBLE, Chem.BondType.TRIPLE: Edge.TRIPLE}
_WEDGES = {1: Edge.WEDGE, 4: Edge.WAVY, 6: Edge.HASH}
"""By the molfile's codes."""


def corrected(drawings: Sequence[Drawing], mol: Chem.Mol) -> list[Drawing]:
    """`mol` is the molfile as it was written: not sanitised, and with its hydrogens."""
    whole = Drawing(
        [site for drawing in drawings for site in drawing.sites],
        drawings[0].unit,
        [bond for drawing in drawings for bond in drawing.bonds],
    )
    ends = _ends_by_atom(whole, mol)
    read = {frozenset((bond.begin.site, bond.end.site)): bond for bond in whole.bonds}
    stated = {frozenset((bond.begin.site, bond.end.site)): bond for bond in _stated_bonds(mol, ends)}
    placed = {end.site: mol.GetAtomWithIdx(atom) for atom, end in ends.items()}
    sure = {pair: bond for pair, bond in read.items() if bond.confidence > _SURE or bond.kind == Edge.AROMATIC}
    sites = {site: _respelt(site, placed.get(site)) for site in whole.sites}
    moved = [
        Bond(bond.begin._replace(site=sites[bond.begin.site]), bond.end._replace(site=sites[bond.end.site]), bond.kind)
        for bond in (read | stated | sure).values()
    ]
    return split(list(sites.values()), moved, [], whole.unit)


def _ends_by_atom(drawing: Drawing, mol: Chem.Mol) -> dict[int, End]:
    """Where each atom is drawn. The inner atoms of an abbreviation are nowhere."""
    atoms = layout.points(mol)
    lengths = [abs(atoms[bond.GetBeginAtomIdx()] - atoms[bond.GetEndAtomIdx()]) for bond in mol.GetBonds()]
    if not any(lengths):
        return {}
    ends = {site: links[0][1] if links else End(site) for site, links in drawing.neighbours.items()}
    points, reach = np.array([end.at for end in ends.values()]), _NEAR * drawing.bond_length
    atoms = _fitted(atoms * drawing.bond_length / median(filter(None, lengths)), points, reach)
    found = list(ends.values())
    return {int(atom): found[point] for atom, point in zip(*neighbours(atoms, points, reach), strict=True)}


def _fitted(atoms: np.ndarray, points: np.ndarray, reach: float) -> np.ndarray:
    """Tries the middle points on each atom, and refines the best shift with a least-squares turn and scale."""
    middle = points[abs(points - points.mean()).argsort()[:3]]
    trials = (atoms + shift for shift in (middle[:, None] - atoms).ravel())
    atoms = max(trials, key=lambda moved: np.maximum(0, reach - abs(moved[:, None] - points).min(0)).sum())
    for _ in range(3):
        own, theirs = neighbours(atoms, points, reach)
        if len(own) > 2:
            atoms = np.polyval(np.polyfit(atoms[own], points[theirs], 1), atoms)
    return atoms


def neighbours(ones: np.ndarray, others: np.ndarray, reach: float) -> tuple[np.ndarray, ...]:
    """The indices of the (complex) points that are each other's nearest, and within reach."""
    gaps = abs(ones[:, None] - others)
    return np.nonzero((gaps == gaps.min(0)) & (gaps == gaps.min(1)[:, None]) & (gaps < reach))


def _stated_bonds(mol: Chem.Mol, ends: dict[int, End]) -> Iterator[Bond]:
    for bond in mol.GetBonds():
        begin, end, kind = ends.get(bond.GetBeginAtomIdx()), ends.get(bond.GetEndAtomIdx()), bond.GetBondType()
        if begin and end and kind in _ORDERS:
            code = bond.GetPropsAsDict(includePrivate=True).get("_MolFileBondStereo")
            yield Bond(begin, end, _WEDGES.get(code, _ORDERS[kind]))


def _respelt(site: Site, atom: Chem.Atom | None) -> Site:
    """A doubtful lone letter becomes the atom's."""
    if atom is None or site.mark or site.confidence > _SURE or not len(site.text) == len(atom.GetSymbol()) == 1:
        return site
    if atom.GetSymbol() == "C":
        return site
    return replace(site, characters=(site.characters[0]._replace(char=atom.GetSymbol()),))
