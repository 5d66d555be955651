"""A drawing as a graph of what is on the paper, before any chemistry.

Points are complex numbers in pixels of the page: x + yj, with y downwards.
"""

from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark, Script

HIDDEN = 0.4
"""In units: how much of a bond a label hides."""
_VALENCES = {"C": 4, "N": 3, "O": 2, "S": 2}


class Character(NamedTuple):
    char: str
    script: Script
    at: complex


@dataclass(eq=False)
class Site:
    """A place where bonds may meet: a mark, with any charge beside it, or a label (`Mark.NONE`)."""

    mark: Mark
    at: complex
    characters: tuple[Character, ...] = ()
    confidence: float = 1.0
    is_small: bool = False
    """An attachment that has no line across it, and so little ink."""
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = "".join(character.char for character in self.characters)


class End(NamedTuple):
    """Where a bond ends: on a site, and at which of its characters."""

    site: Site
    character: int = 0

    @property
    def at(self) -> complex:
        return self.site.at if self.site.mark else self.site.characters[self.character].at


class Bond(NamedTuple):
    """A wedge or hash is narrow at `begin`."""

    begin: End
    end: End
    kind: Edge
    confidence: float = 1.0

    @property
    def length(self) -> float:
        return abs(self.end.at - self.begin.at)

    def visible(self, unit: float) -> tuple[complex, complex]:
        """Its ends, short of any label."""
        room = (self.end.at - self.begin.at) / self.length * HIDDEN * unit
        return self.begin.at + room * (not self.begin.site.mark), self.end.at - room * (not self.end.site.mark)


@dataclass(frozen=True, eq=False)
class Inscription:
    """Text that the reader passed over, such as a subscript, for the speller."""

    box: Rect
    ink: Ink


class Bracket(NamedTuple):
    """One of a pair: a stroke that reaches `reach` each way from `at`, and opens towards `inward`."""

    at: complex
    inward: complex
    reach: float


class Repeat(NamedTuple):
    opening: Bracket
    closing: Bracket
    subscript: str | Inscription


@dataclass(eq=False)
class Drawing:
    """One connected part of a graph. A label that stands alone is a drawing with no bonds."""

    sites: list[Site]
    unit: float
    bonds: list[Bond] = field(default_factory=list)
    maybe_joined: list[Drawing] = field(default_factory=list, repr=False)
    """The drawings to which the reader half saw a bond."""
    repeats: list[Repeat] = field(default_factory=list)
    rings: list[Site] = field(default_factory=list)
    """The labels that stand for a ring drawn as a circle."""
    strokes: list[NDArray[np.complex128]] = field(default_factory=list, repr=False)
    """The lines of its brackets and circles."""
    numbers: list[Rect] = field(default_factory=list, repr=False)
    """Where its atoms are numbered."""

    @property
    def inscriptions(self) -> list[Inscription]:
        return [repeat.subscript for repeat in self.repeats if isinstance(repeat.subscript, Inscription)]

    @property
    def confidence(self) -> float:
        return prod(site.confidence for site in self.sites) * prod(bond.confidence for bond in self.bonds)

    @cached_property
    def points(self) -> NDArray[np.complex128]:
        """Every mark and character."""
        marks = [site.at for site in self.sites if site.mark]
        return np.array(marks + [character.at for site in self.sites for character in site.characters])

    @cached_property
    def bond_length(self) -> float:
        return median(bond.length for bond in self.bonds) if self.bonds else self.unit

    @cached_property
    def neighbours(self) -> dict[Site, list[tuple[Bond, End, End]]]:
        """For each site, its bonds, with the near end and the far end of each."""
        found: dict[Site, list[tuple[Bond, End, End]]] = {site: [] for site in self.sites}
        for bond in self.bonds:
            found[bond.begin.site].append((bond, bond.begin, bond.end))
            found[bond.end.site].append((bond, bond.end, bond.begin))
        return found

    def lacks_hydrogen(self, site: Site) -> bool:
        """Whether a lone letter has fewer bonds than its valence, with no H written to make up for it."""
        return sum(bond.kind.order for bond, _, _ in self.neighbours[site]) < _VALENCES.get(site.text, 0)

    @property
    def bare_ends(self) -> list[Site]:
        """The unlabelled ends of single bonds: methyl groups, or places of attachment."""
        return [
            site
            for site, links in self.neighbours.items()
            if site.mark == Mark.VERTEX and len(links) == 1 and links[0][0].kind.order == 1
        ]
