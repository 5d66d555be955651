"""Two bonds that cross in a cage look like an atom with four. Only their geometry and their rings tell them apart."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from molgraph.grouping import connected
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.drawing import Bond, End, Site

_STRAIGHT = 0.05
"""In units: how far a crossing may lie off the line between the ends of a bond."""
_SHORT = 0.8
"""In bond lengths. Fused squares have atoms on two straight lines too, but their bonds are whole."""
_CONFIDENCE = 0.9

type _Ends = tuple[End, End]


def uncross(sites: list[Site], bonds: list[Bond], unit: float) -> None:
    """Replaces each vertex that is a crossing by the two bonds that run through it."""
    while crossing := _find_crossing(sites, bonds, unit):
        site, lines = crossing
        sites.remove(site)
        gone = [{one.site, other.site} for one, other in lines]
        bonds[:] = [bond for bond in bonds if site not in (own := {bond.begin.site, bond.end.site}) and own not in gone]
        bonds += [Bond(*line, Edge.SINGLE, _CONFIDENCE) for line in lines]


def _find_crossing(sites: Sequence[Site], bonds: Sequence[Bond], unit: float) -> tuple[Site, list[_Ends]] | None:
    arms: dict[Site, list[End]] = defaultdict(list)
    for begin, end, kind, _ in bonds:
        if kind == Edge.SINGLE:
            arms[begin.site].append(end)
            arms[end.site].append(begin)
    for site, ends in arms.items():
        if len(ends) == 4 and site.mark == Mark.VERTEX and not site.text:
            lines = _lines_through(site.at, ends, unit)
            if lines and _has_short_arm(site, ends, bonds) and _is_within_rings(site, ends, sites, bonds):
                return site, lines
    return None


def _lines_through(point: complex, ends: Sequence[End], unit: float) -> list[_Ends]:
    def is_straight(one: End, other: End) -> bool:
        seen = (point - one.at) / (other.at - one.at)
        return 0 < seen.real < 1 and abs(seen.imag * (other.at - one.at)) < _STRAIGHT * unit

    a, b, c, d = ends
    pairings = ([(a, b), (c, d)], [(a, c), (b, d)], [(a, d), (b, c)])
    return next((lines for lines in pairings if all(is_straight(*line) for line in lines)), [])


def _has_short_arm(site: Site, ends: Sequence[End], bonds: Sequence[Bond]) -> bool:
    return min(abs(end.at - site.at) for end in ends) < _SHORT * median(bond.length for bond in bonds)


def _is_within_rings(site: Site, ends: Sequence[End], sites: Sequence[Site], bonds: Sequence[Bond]) -> bool:
    """Whether three of its neighbours hang together without it, as those of a spiro atom or a chain's do not."""
    pairs = [pair for bond in bonds if site not in (pair := (bond.begin.site, bond.end.site))]
    return any(sum(end.site in piece for end in ends) >= 3 for piece in connected(sites, pairs))
