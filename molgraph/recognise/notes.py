"""Reads short text beside a drawing.

The reader is trained to pass over captions, but reads what looks like a label on a bond. So text is shown to it as
one: a formula whole, and anything else a glyph at a time, each after an N.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import prod
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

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
_INDENT = 21
_N = 12
_RISE = 8
_GAP = 18
_APART = 5
_WIDTH = 384

_PLAIN_HEAT = 0.4
_LEGIBLE = 0.6
"""The likeliest glyph's share among all glyphs."""
_UNREAD = Character("?", Script.BASE, 0j)


class Note(NamedTuple):
    box: Rect
    label: Site


def typeset_note(box: Rect, text: str) -> Note:
    """A text layer's words as the reader would spell them, had it been shown them."""
    glyphs = (char if char in GLYPHS else _UNREAD.char for char in text.replace("±", "+") if not char.isspace())
    return Note(box, Site(Mark.NONE, box.centre, tuple(Character(char, Script.BASE, box.centre) for char in glyphs)))


class _Phrase:
    """Some text in pieces, from left to right, and the factor that brings it to the size of a label."""

    def __init__(self, ink: Ink) -> None:
        self.ink = ink
        self.numbers, pieces = blots(np.greater(ink, 60).view(np.uint8))
        self.pieces = dict(sorted(pieces.items(), key=lambda item: item[1].x0))
        heights = np.array([piece.height for piece in pieces.values()])
        usual = np.median(heights[heights > heights.max() / 2])
        self.factor = min(4, _TALLEST_GLYPH / heights.max(), _USUAL_GLYPH / usual)
        self.letters = int((heights * self.factor > 0.5 * _USUAL_GLYPH).sum())

    def as_formula(self) -> Ink:
        tallest = max(self.pieces.values(), key=lambda piece: piece.height)
        return _on_a_bond(rescale(self.ink, self.factor), round(self.factor * tallest.centre.imag), after_n=False)

    def as_glyphs(self) -> Iterator[Ink]:
        glyphs = {k: piece for k, piece in self.pieces.items() if max(piece.width, piece.height) * self.factor > 3.5}
        baseline = self.factor * np.median([piece.y1 for piece in glyphs.values()] or [0])
        for number, piece in glyphs.items():
            alone = np.pad(np.where(self.numbers == number, self.ink, 0)[:, piece.x0 : piece.x1], ((0, 0), (1, 1)))
            yield _on_a_bond(rescale(alone, self.factor), max(0, round(baseline) - 7), after_n=True)


class Slate:
    """One picture that holds all the phrases of a page, for the reader to read at a go."""

    def __init__(self, page: Ink, formulas: Sequence[Rect], words: Sequence[Rect]) -> None:
        self._phrases = {box: _Phrase(page[box.slices]) for box in {*formulas, *words}}
        self._strips: list[tuple[Rect, Ink]] = []
        self._formulas = {box: self._add(self._phrases[box].as_formula(), _INDENT) for box in formulas}
        self._words = {
            box: [self._add(strip, _INDENT + _N) for strip in self._phrases[box].as_glyphs()] for box in words
        }

    def picture(self) -> Ink:
        extent = Rect.union(place for place, _ in self._strips).grown(_GAP)
        picture = np.zeros((extent.y1, extent.x1), np.uint8)
        for place, strip in self._strips:
            picture[place.slices] = strip
        return picture

    def read(self, graph: Supergraph) -> tuple[list[Note], list[Note]]:
        """The formulas and the words. A formula of which the reader passed over a letter has no confidence."""
        chances, points = graph.nodes[:, len(Mark) :], graph.xy @ np.array([1, 1j])
        in_order = np.argsort(points.real)
        glyphs = in_order[graph.nodes.argmax(1)[in_order] >= len(Mark)]
        legible = np.flatnonzero(chances.max(1) > _LEGIBLE * chances.sum(1))

        def glyph_in(place: Rect) -> NDArray[np.intp]:
            """There is one, even if the reader takes it for a caption's."""
            seen, rejected = (nodes[place.holds(points[nodes])] for nodes in (glyphs, legible))
            return seen if len(seen) else rejected[graph.heat[rejected].argsort()[-1:]]

        def formula_in(place: Rect) -> NDArray[np.intp]:
            """If some of it is read, so are the glyphs that were taken for a caption's, such as the x of xHCl."""
            seen, rejected = (nodes[place.holds(points[nodes])] for nodes in (glyphs, legible))
            if not len(seen):
                return seen
            is_apart = abs(points[rejected, None] - points[seen]).min(1) > _APART
            nodes = np.concatenate([seen, rejected[is_apart & (graph.heat[rejected] > _PLAIN_HEAT)]])
            return nodes[points[nodes].real.argsort()]

        def text(nodes: NDArray[np.intp]) -> list[Character]:
            return [Character(GLYPHS[chances[k].argmax()], Script(graph.scripts[k]), points[k]) for k in nodes]

        def sureness(nodes: NDArray[np.intp]) -> float:
            return float(chances[nodes].max(1).prod())

        formulas, words = [], []
        for box, place in self._formulas.items():
            nodes = formula_in(place)
            confidence = sureness(nodes) if len(nodes) >= self._phrases[box].letters else 0.0
            formulas.append(Note(box, Site(Mark.NONE, box.centre, tuple(text(nodes)), confidence)))
        for box, places in self._words.items():
            found = list(map(glyph_in, places))
            confidence = prod(sureness(nodes) if len(nodes) else 0.0 for nodes in found)
            spelt = chain(*(text(nodes) or [_UNREAD] for nodes in found))
            words.append(Note(box, Site(Mark.NONE, box.centre, tuple(spelt), confidence)))
        return formulas, words

    def _add(self, strip: Ink, indent: int) -> Rect:
        """Puts a strip in the next free place, and says where its text is."""
        x, top = _GAP, _GAP - _RISE
        if self._strips:
            last = self._strips[-1][0]
            x, top = last.x1 + _GAP, last.y0
            if x + strip.shape[1] > _WIDTH:
                x, top = _GAP, max(place.y1 for place, _ in self._strips) + _RISE
        place = Rect.of(strip).moved(complex(x, top))
        self._strips.append((place, strip))
        return place._replace(x0=place.x0 + indent)


def _on_a_bond(text: Ink, middle: int, after_n: bool) -> Ink:
    strip, y = np.pad(text, ((_RISE, _RISE), (_INDENT + _N * after_n, 0))), _RISE + middle
    cv2.line(strip, (0, y), (_BOND, y), 255, 1)
    if after_n:
        corners = np.array([(0, 6), (0, -6), (_N - 4, 6), (_N - 4, -6)]) + np.array([_INDENT, y])
        cv2.polylines(strip, [corners], False, 255, 1, cv2.LINE_AA)
    return strip
