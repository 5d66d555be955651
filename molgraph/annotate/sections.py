"""Finds where the sections of a patent begin."""

from collections.abc import Sequence

from molgraph.findings import Heading
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.text import PageText


def find_headings(ink: Ink, text: PageText, drawings: Sequence[Rect]) -> list[Heading]:
    """It is asked of every page, those with no drawing too."""
    return []
