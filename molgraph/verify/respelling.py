"""Has the speller read long labels too. The reader can lose a glyph that touches its neighbour, and still be sure."""

import numpy as np

from molgraph.locate.masks import blots
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Drawing, Site
from molgraph.text import Spell

_LEAST_GLYPHS = 4
"""The ends of a label are spoilt by its bonds, so only what lies between them is compared."""
_SURE = 0.9
_LOOK_ALIKES = str.maketrans("01i", "oll")

# Lengths are in units.
_PITCH, _AROUND, _ON_A_GLYPH = 0.1, 0.42, 0.08


def is_spelt_otherwise(drawing: Drawing, page: Ink, spell: Spell) -> bool:
    for site in (site for site in drawing.sites if len(site.text) >= _LEAST_GLYPHS and site.text.isalnum()):
        if (ink := _ink_of(site, drawing.unit, page)) is not None:
            text, confidence = spell(ink)
            ours, theirs = (one.replace(" ", "").lower().translate(_LOOK_ALIKES) for one in (site.text, text))
            is_comparable = confidence > _SURE and theirs.isalnum() and (ours[0], ours[-1]) == (theirs[0], theirs[-1])
            if is_comparable and ours != theirs:
                return True
    return False


def _ink_of(site: Site, unit: float, page: Ink) -> Ink | None:
    """Without the bonds that only point at it. None unless it is one row."""
    at = np.array([character.at for character in site.characters])
    if (np.diff(at.real) < _PITCH * unit).any():
        return None
    window = Rect.spanning(at).grown(_AROUND * unit) & Rect.of(page)
    ink = page[window.slices]
    inner = Rect.of(ink).grown(-1)
    numbers, pieces = blots(np.greater(ink, INKED).view(np.uint8))
    own = [
        number
        for number, piece in pieces.items()
        if inner.encloses(piece) or piece.distances(at - window.corner).min() < _ON_A_GLYPH * unit
    ]
    return ink * np.isin(numbers, own)
