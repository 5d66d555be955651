"""Finds the numbers that a drawing gives its atoms. They change nothing, but would pass for unexplained ink."""

import re
from itertools import combinations, compress
from statistics import median

import numpy as np

from molgraph.grouping import connected
from molgraph.locate.masks import outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Drawing
from molgraph.text import Spell

_NUMBER = re.compile(r"[1-9]\d?[a-c]?'*")
_MAY_BE_ONE = re.compile(r"[\dIljt][\dIlO]?[a-c]?'*")
_LEAST_NUMBERS, _MOST_GLYPHS = 3, 200
_SAME_HEIGHT = 0.15
_LEGIBLE = 0.6

# Lengths are in units.
_GLYPH = (0.08, 0.55)
_SPACE = 0.12
_REACH = 0.7
_IN_A_LABEL = 0.35


def atom_numbers(drawing: Drawing, page: Ink, spell: Spell) -> list[Rect]:
    """None unless several different ones are plain to read. Then all that is of their size and may be a number."""
    words = _words_by_atoms(drawing, page)
    spellings = {box: spell(page[box.slices]) for box in words} if len(words) >= _LEAST_NUMBERS else {}
    spelt = {box: text for box, (text, confidence) in spellings.items() if confidence > _LEGIBLE}
    sure = {text: box for box, text in spelt.items() if _NUMBER.fullmatch(text)}
    if len(sure) < _LEAST_NUMBERS:
        return []
    height = median(box.height for box in sure.values())
    alike = (box for box in words if abs(box.height / height - 1) < _SAME_HEIGHT and box.width < 2 * height)
    return [box for box in alike if _MAY_BE_ONE.fullmatch(spelt.get(box, "1"))]


def _words_by_atoms(drawing: Drawing, page: Ink) -> list[Rect]:
    """Short runs of glyphs near an atom, and not in line with a label, where they may be its count or index."""
    unit, window = drawing.unit, Rect.spanning(drawing.points).grown(1.2 * drawing.unit) & Rect.of(page)
    found = (box.moved(window.corner) for box in outlines(np.greater(page[window.slices], INKED).view(np.uint8)))
    glyphs = [box for box in found if _GLYPH[0] * unit < max(box.width, box.height) < _GLYPH[1] * unit]
    labels = np.array([character.at for site in drawing.sites for character in site.characters], complex)
    centres = np.array([box.centre for box in glyphs], complex)[:, None]
    is_loose = (abs(centres - drawing.points) < unit).any(1) & (abs(centres - labels) > _SPACE * unit).all(1)
    if not _LEAST_NUMBERS <= len(glyphs := list(compress(glyphs, is_loose))) <= _MOST_GLYPHS:
        return []
    pairs = ((a, b) for a, b in combinations(glyphs, 2) if (a & b).height > 0 and a.gap(b) < _SPACE * unit)
    words = [Rect.union(word) for word in connected(glyphs, pairs)]

    def is_free(word: Rect) -> bool:
        reach = round(_IN_A_LABEL * unit)
        return not Rect(word.x0 - reach, word.y0, word.x1 + reach, word.y1).grown(_SPACE * unit).holds(labels).any()

    return [word for word in words if word.distances(drawing.points).min() < _REACH * unit and is_free(word)]
