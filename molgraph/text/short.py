"""Reads a short line that may be a compound's number, where one wrong character makes another compound's."""

import re

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.text.glyphs import pieces_of
from molgraph.text.page import PageText

_LEAST_HEIGHT = 16  # pixels, for the flag of a 1 to show
_ROMAN_OR_NOT = re.compile(r"(?:\w{2,} |[^ -~]+)?\(?([1IlVX]+)(?![a-z]{3})")
_SAME, _DIFFERENT = 0.87, 0.7  # of a stroke's widths at its head and its foot


def read_short(text: PageText, box: Rect) -> str:
    """By a typeset layer, OCR, the shapes of its glyphs, or a scan's layer if that has a character for each glyph."""
    layered = text.in_layer(box) or ""
    if layered and text.is_typeset:
        return layered
    read = text.by_ocr([box])[0] or text.spell(box)
    if read and "II" in read and (spelt := text.spell(box)) and len(spelt) != len(read):
        read = spelt  # OCR miscounts a run of like strokes.
    found, glyphs = read or layered, list(pieces_of(text.ink[box.slices]).values())
    if len(found.replace(" ", "")) != len(glyphs):
        return read or ""

    run = _ROMAN_OR_NOT.match(found)
    if not run or (run[1][-1] == "1" and found[run.end() :][:1].isdigit()):
        return found
    first = run.start(1) - found.count(" ", 0, run.start(1))
    told = "".join(map(_one_or_i, run[1], glyphs[first:], strict=False))
    return found if "1I" in told else found[: run.start(1)] + told + found[run.end() :]


def _one_or_i(read: str, glyph: Ink) -> str:
    """An I is as wide at its head as at its foot, with serifs or without. A 1 has a flag, and a base or none."""
    if read in "VX" or len(glyph) < _LEAST_HEIGHT:
        return read
    inked = glyph > 110
    widths = (glyph.shape[1] - inked.argmax(1) - inked[:, ::-1].argmax(1)) * inked.any(1)
    less, more = sorted((widths[: len(glyph) * 2 // 5].max(), widths[len(glyph) * 3 // 5 :].max()))
    if less >= _SAME * more or (more - less <= 1 and more < len(glyph) / 4):
        return "I"
    return "1" if less < _DIFFERENT * more and more - less > 3 else read
