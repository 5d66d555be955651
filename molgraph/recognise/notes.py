"""Reads short text beside a drawing.

The reader is trained to pass over captions, but reads what looks like a label on a bond. So text is shown to it as
one: a formula whole, and anything else a glyph at a time, each after an N.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from molgraph.locate.maps import rescale
from molgraph.locate.masks import blots
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import GLYPHS, Mark, Script
from molgraph.recognise.drawing import Character, Site
from molgraph.recognise.supergraph import Supergraph

# Lengths are in the reader's pixels.
_TALLEST_GLYPH = 16
_USUAL_GLYPH = 12.5
_BOND = 18
_N = 12
_GAP = 18
_WIDTH = 384
_UNREAD = "?"


class Note(NamedTuple):
    box: Rect
    label: Site


class Slate:
    """One picture that holds all the phrases of a page, for the reader to read at a go."""

    def __init__(self, page: Ink, formulas: Sequence[Rect], words: Sequence[Rect]) -> None:
        self._strips: list[tuple[Rect, Ink]] = []
        self._formulas = {box: self._add(*_as_formula(page[box.slices])) for box in formulas}
        self._letters = {box: _count_letters(page[box.slices]) for box in formulas}
        self._words = {box: [self._add(*glyph) for glyph in _as_glyphs(page[box.slices])] for box in words}

    def picture(self) -> Ink:
        extent = Rect.union(place for place, _ in self._strips).grown(_GAP)
        picture = np.zeros((extent.y1, extent.x1), np.uint8)
        for place, strip in self._strips:
            picture[place.slices] = strip
        return picture

    def read(self, graph: Supergraph) -> tuple[list[Note], list[Note]]:
        """The formulas and the words."""
        classes, points = graph.nodes.argmax(1), graph.xy @ np.array([1, 1j])
        in_order = np.argsort(graph.xy[:, 0])
        glyphs = in_order[classes[in_order] >= len(Mark)]

        def note(box: Rect, nodes: Sequence[int | None]) -> Note:
            found = [node for node in nodes if node is not None]
            characters = tuple(
                Character(_UNREAD, Script.BASE, box.centre)
                if node is None
                else Character(GLYPHS[classes[node] - len(Mark)], Script(graph.scripts[node]), box.centre)
                for node in nodes
            )
            is_whole = len(found) >= self._letters.get(box, 0)
            confidence = float(graph.nodes[found].max(1).prod() * is_whole)
            return Note(box, Site(Mark.NONE, box.centre, characters, confidence))

        def within(place: Rect) -> list[int | None]:
            return glyphs[place.distances(points[glyphs]) == 0].tolist()

        return (
            [note(box, within(place)) for box, place in self._formulas.items()],
            [
                note(box, [n for place in places for n in within(place) or [None]])
                for box, places in self._words.items()
            ],
        )

    def _add(self, text: Ink, middle: int, after_n: bool) -> Rect:
        """Hangs text on a bond in the next free place, and says where the text is."""
        indent, rise = _BOND + 3 + _N * after_n, _TALLEST_GLYPH // 2
        strip = np.pad(text, ((rise, rise), (indent, 0)))
        y = rise + middle
        cv2.line(strip, (0, y), (_BOND, y), 255, 1)
        if after_n:
            corners = np.array([(0, 6), (0, -6), (_N - 4, 6), (_N - 4, -6)]) + np.array([_BOND + 3, y])
            cv2.polylines(strip, [corners], False, 255, 1, cv2.LINE_AA)

        x, top = _GAP, _GAP - rise
        if self._strips:
            last = self._strips[-1][0]
            x, top = last.x1 + _GAP, last.y0
            if x + strip.shape[1] > _WIDTH:
                x, top = _GAP, max(place.y1 for place, _ in self._strips) + rise
        place = Rect.of(strip).moved(complex(x, top))
        self._strips.append((place, strip))
        return place._replace(x0=place.x0 + indent)


def _sized(phrase: Ink) -> tuple[np.ndarray, dict[int, Rect], float]:
    """The connected pieces of a phrase from left to right, and the factor that brings it to the size of a label."""
    pieces, rects = blots(np.greater(phrase, 60).view(np.uint8))
    rects = dict(sorted(rects.items(), key=lambda item: item[1].x0))
    heights = np.array([rect.height for rect in rects.values()])
    usual = np.median(heights[heights > heights.max() / 2])
    return pieces, rects, min(4, _TALLEST_GLYPH / heights.max(), _USUAL_GLYPH / usual)


def _count_letters(phrase: Ink) -> int:
    _, rects, factor = _sized(phrase)
    return sum(rect.height * factor > 0.6 * _USUAL_GLYPH for rect in rects.values())


def _as_formula(phrase: Ink) -> tuple[Ink, int, bool]:
    _, rects, factor = _sized(phrase)
    tallest = max(rects.values(), key=lambda rect: rect.height)
    return rescale(phrase, factor), round(factor * tallest.centre.imag), False


def _as_glyphs(phrase: Ink) -> list[tuple[Ink, int, bool]]:
    pieces, rects, factor = _sized(phrase)
    glyphs = {piece: rect for piece, rect in rects.items() if max(rect.width, rect.height) * factor > 3.5}
    baseline = np.median([rect.y1 for rect in glyphs.values()] or [0])
    middle = max(0, round(factor * baseline) - 7)
    alone = (np.where(pieces == piece, phrase, 0)[:, rect.x0 : rect.x1] for piece, rect in glyphs.items())
    return [(rescale(np.pad(glyph, ((0, 0), (1, 1))), factor), middle, True) for glyph in alone]
