"""All that reading one page gives. Drawings are named by their index in `Findings.structures`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from molgraph.structure import Structure


@dataclass(frozen=True)
class Reaction:
    reactants: tuple[int, ...]
    products: tuple[int, ...]


@dataclass(frozen=True)
class Heading:
    """Where a section of the patent begins."""

    section: str
    first_structure: int


@dataclass(frozen=True)
class Findings:
    structures: Sequence[Structure] = ()
    reactions: Sequence[Reaction] = ()
    headings: Sequence[Heading] = ()
    cores: Mapping[int, int | None] = field(default_factory=dict)
    """For each substituent in a table, its Markush core; None where that is on an earlier page."""
