"""Reads a short line that may be a compound's number, where one wrong character makes another compound's."""

import re

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.text.glyphs import pieces_of
from molgraph.text.page import PageText

_LEAST_HEIGHT = 16  # pixels, for the flag of a 1 to show
_STROKE = re.compile(r"1|(?<![A-Za-z][a-z])[Il](?![a-z]{2})")
_DIGIT = re.compile("[02-9]")


def read_short(text: PageText, box: Rect) -> str:
    """By a typeset layer, OCR, the shapes of its glyphs, or a scan's layer if that has a character for each glyph."""
    layered = text.in_layer(box) or ""
    if layered and text.is_typeset:
        return layered
    read = text.by_ocr([box])[0] or text.spell(box)
    found, glyphs = read or layered, list(pieces_of(text.ink[box.slices]).values())
    if len(found.replace(" ", "")) != len(glyphs):
        return read or ""

    def by_shape(stroke: re.Match[str]) -> str:
        at = stroke.start()
        glyph = glyphs[at - found.count(" ", 0, at)]
        if len(glyph) < _LEAST_HEIGHT or (stroke[0] == "1" and _DIGIT.search(found, max(0, at - 1), at + 2)):
            return stroke[0]
        return _one_or_i(glyph)

    return _STROKE.sub(by_shape, found)


def _one_or_i(glyph: Ink) -> str:
    """An I is as wide at its head as at its foot, with serifs or without. A 1 has a flag, and a base or none."""
    inked = glyph > 110
    widths = (glyph.shape[1] - inked.argmax(1) - inked[:, ::-1].argmax(1)) * inked.any(1)
    head, foot = widths[: len(glyph) * 2 // 5].max(), widths[len(glyph) * 3 // 5 :].max()
    return "I" if abs(head - foot) <= max(1, 0.08 * len(glyph)) else "1"
