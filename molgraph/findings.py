"""All that reading one page gives. Drawings are named by their index in `Findings.structures`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from molgraph.structure import Box, Role, Structure

PREVIOUS_PAGE, NEXT_PAGE, NOT_READ = -1, -2, -3
"""In place of an index: the drawings that end the previous page, those that begin the next, or one not read."""


class ArrowKind(StrEnum):
    SOLID = "solid"
    DASHED = "dashed"
    EQUILIBRIUM = "equilibrium"


class Section(StrEnum):
    ABSTRACT = "abstract"
    DESCRIPTION = "description"
    CLAIMS = "claims"
    FIGURES = "figures"


@dataclass(frozen=True)
class Reaction:
    reactants: tuple[int, ...]
    products: tuple[int, ...]
    reagents: tuple[int, ...] = ()
    text_above: str | None = None
    text_below: str | None = None
    arrow: ArrowKind = ArrowKind.SOLID
    box: Box | None = None
    """Around the arrow."""
    confidence: float = 1.0
    """That these are the arrow's drawings, however they were read."""


@dataclass(frozen=True)
class Scheme:
    """The reactions of a page, and the drawings that those of its neighbours may run on to."""

    reactions: Sequence[Reaction] = ()
    opening: tuple[int, ...] = ()
    closing: tuple[int, ...] = ()
    """It ends in `NEXT_PAGE` if a plus sign follows it."""

    @property
    def roles(self) -> dict[int, Role]:
        found = roles((one.reactants, one.reagents, one.products) for one in self.reactions)
        return {index: role for index, role in found.items() if index >= 0}


@dataclass(frozen=True)
class Heading:
    """Where a section of the patent begins. With no section, where it can no longer be told."""

    section: Section | None
    drawings: tuple[int, ...] = ()
    """Those between it and the page's next heading."""
    is_guess: bool = False
    """Whether the rest of the document must bear it out, as a numbered embodiment reads like a first claim."""


@dataclass(frozen=True)
class Findings:
    structures: Sequence[Structure] = ()
    scheme: Scheme = Scheme()
    headings: Sequence[Heading] = ()
    cores: Mapping[int, int | None] = field(default_factory=dict)
    """For each substituent in a table, its Markush core; None where that is on an earlier page."""


def roles[Name: Hashable](
    reactions: Iterable[tuple[Iterable[Name], Iterable[Name], Iterable[Name]]],
) -> dict[Name, Role]:
    """From the reactants, reagents and products of each reaction."""
    found: dict[Name, Role] = {}
    for sides in reactions:
        for role, names in zip((Role.REACTANT, Role.REAGENT, Role.PRODUCT), sides, strict=True):
            for name in names:
                found[name] = _together(found.get(name, role), role)
    return found


def _together(one: Role, other: Role) -> Role:
    both = {one, other} - {Role.REAGENT}
    return Role.INTERMEDIATE if len(both) > 1 else next(iter(both), Role.REAGENT)
