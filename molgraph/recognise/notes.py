"""Reads short text beside a drawing.

The reader is trained to pass over captions, but reads whatever hangs on a bond. So a phrase is shown to it on one.
"""

from typing import NamedTuple

import cv2
import numpy as np

from molgraph.locate.maps import rescale
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import GLYPHS, Mark, Script
from molgraph.recognise.drawing import Character, Site
from molgraph.recognise.supergraph import Supergraph

_TALLEST_GLYPH = 15
_MARGIN = 16
_BOND = 22
_TEXT_START = _MARGIN + _BOND + 4


class Note(NamedTuple):
    box: Rect
    label: Site


def on_a_bond(phrase: Ink) -> Ink:
    """The phrase at the size of a label, on the end of a bond."""
    _, _, stats, _ = cv2.connectedComponentsWithStats(np.greater(phrase, 60).view(np.uint8))
    tallest = stats[1 + stats[1:, cv2.CC_STAT_HEIGHT].argmax()]
    factor = min(4, _TALLEST_GLYPH / tallest[cv2.CC_STAT_HEIGHT])
    strip = np.pad(rescale(phrase, factor), ((_MARGIN, _MARGIN), (_TEXT_START, _MARGIN)))
    y = _MARGIN + round(factor * (tallest[cv2.CC_STAT_TOP] + tallest[cv2.CC_STAT_HEIGHT] / 2))
    return cv2.line(strip, (_MARGIN, y), (_MARGIN + _BOND, y), 255, 1)


def read_note(graph: Supergraph, box: Rect) -> Note:
    """The glyphs that the reader saw in the picture that `on_a_bond` made of `box`."""
    classes = graph.nodes.argmax(1)
    nodes = [n for n in np.argsort(graph.xy[:, 0]) if classes[n] >= len(Mark) and graph.xy[n, 0] >= _TEXT_START]
    characters = [Character(GLYPHS[classes[n] - len(Mark)], Script(graph.scripts[n]), box.centre) for n in nodes]
    return Note(box, Site(Mark.NONE, box.centre, tuple(characters), float(graph.nodes[nodes].max(1).prod())))
