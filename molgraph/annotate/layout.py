"""A page whose drawings have been read."""

from collections.abc import Sequence
from dataclasses import dataclass

from molgraph.locate.furniture import Furniture
from molgraph.pixels import Ink
from molgraph.text import PageText
from molgraph.verify.compound import Compound


@dataclass(frozen=True)
class Layout:
    ink: Ink
    """With the drawings wiped off."""
    unit: float
    compounds: Sequence[Compound]
    """In reading order."""
    furniture: Furniture
    text: PageText
