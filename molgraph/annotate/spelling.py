"""Reads the short lines that may be a compound's number, by the surest means that there is."""

from collections.abc import Iterable

import numpy as np

from molgraph.locate.masks import blots
from molgraph.locate.rect import Rect
from molgraph.recognise.notes import Note
from molgraph.text import PageText

_SURE = 0.8
_MOST_GLYPHS = 12


class Speller:
    """A typeset layer, then OCR, then a scan's layer if it has a character for each glyph, then the reader."""

    def __init__(self, text: PageText) -> None:
        self._text = text
        self.spelt: dict[Rect, str] = {}

    def unread(self, boxes: Iterable[Rect]) -> list[Rect]:
        """Those that are worth showing to the reader."""
        return sorted(box for box in set(boxes) if not self.read(box) and 0 < len(self._glyphs(box)) <= _MOST_GLYPHS)

    def learn(self, words: Iterable[Note]) -> None:
        self.spelt |= {word.box: word.label.text for word in words if word.label.confidence > _SURE}

    def read(self, box: Rect) -> str:
        layered = self._text.in_layer(box) or ""
        if layered and self._text.is_typeset:
            return layered
        glyphs, read = self._glyphs(box), self._text.by_ocr([box])[0] or self.spelt.get(box)
        found = read or layered
        if len(found.replace(" ", "")) != len(glyphs):
            return read or ""
        shapes = iter(glyphs)
        return "".join(char if char == " " else _unless_bar(char, next(shapes)) for char in found)

    def _glyphs(self, box: Rect) -> list[np.ndarray]:
        """From left to right, without dots."""
        numbers, pieces = blots(np.greater(self._text.ink[box.slices], 100).view(np.uint8))
        ordered = sorted(pieces.items(), key=lambda item: item[1])
        return [numbers[own.slices] == k for k, own in ordered if max(own.width, own.height) > box.height / 5]


def _unless_bar(char: str, glyph: np.ndarray) -> str:
    """A printed 1 has a flag. Without one it is a sans-serif I."""
    if char != "1":
        return char
    widths = glyph.sum(1)
    return "I" if len(glyph) > 15 and widths.max() - np.median(widths) <= max(1, 0.06 * len(glyph)) else char
