"""Splits a graph into its drawings."""

import re
from collections.abc import Iterator

import numpy as np

from molgraph.grouping import connected
from molgraph.recognise.classes import Mark
from molgraph.recognise.drawing import Bond, Drawing, Site

_RING_NAME = re.compile(r"[A-Z]\d?|Ar\d?|Het|Cy")


def split(sites: list[Site], bonds: list[Bond], half_seen: list[tuple[Site, Site]], unit: float) -> list[Drawing]:
    """The connected parts. A mark that belongs to none is dropped; its ink is then left unexplained."""
    links = [(bond.begin.site, bond.end.site) for bond in bonds]
    parts = connected(sites, [*links, *_ties(sites, links, unit)])
    drawings = [Drawing(part, unit) for part in parts if len(part) > 1 or not part[0].mark]
    drawing_of = {site: drawing for drawing in drawings for site in drawing.sites}
    for bond in bonds:
        drawing_of[bond.begin.site].bonds.append(bond)
    for one, other in ((drawing_of.get(one), drawing_of.get(other)) for one, other in half_seen):
        if one and other and one is not other:
            one.maybe_joined.append(other)
    return drawings


def _ties(sites: list[Site], links: list[tuple[Site, Site]], unit: float) -> Iterator[tuple[Site, Site]]:
    """Ties what belongs to a drawing without a bond to it: brackets, bonds into a ring, and the names of rings."""
    bonded = dict.fromkeys(site for link in links for site in link)
    hosts = [site for site in bonded if site.mark != Mark.FLOATING]
    places = np.array([host.at for host in hosts])
    for site in sites if hosts else ():
        is_name = site not in bonded and _RING_NAME.fullmatch(site.text)
        if is_name or site.mark in (Mark.BRACKET, Mark.FLOATING):
            nearest = np.argsort(abs(places - site.at))[:5]
            around = places[nearest] - site.at
            if abs(around[0]) < 2 * unit and (not is_name or _is_ring(around)):
                yield site, hosts[nearest[0]]


def _is_ring(around: np.ndarray) -> bool:
    """Whether five points stand evenly about the origin."""
    angles = np.sort(np.angle(around))
    widest_gap = np.diff(angles, append=angles[0] + 2 * np.pi).max()
    return len(around) == 5 and widest_gap < 2.5 and abs(around[-1]) < 1.6 * abs(around[0])
