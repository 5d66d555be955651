"""What goes into the speller and what comes out. It is a small network that reads one short line of Latin text."""

import string
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

UNKNOWN = "?"
"""Stands for a run of anything else: another script, or ink that is no text."""
ALPHABET = "\0 " + UNKNOWN + string.ascii_letters + string.digits + "()[]+-⁻='*,./%&±·:;<>"
"""The weights depend on it. The first is the blank of CTC. Only a minus sign tells whether it is raised."""
HEIGHT, FRAME, _MARGIN = 24, 2, 4
"""In pixels. The speller gives its opinion once for each frame."""
_LONGEST = 90
"""In heights."""
_INKED = 80


class Spelling(NamedTuple):
    text: str
    confidence: float


type Spell = Callable[[Ink], Spelling]

ILLEGIBLE = Spelling(UNKNOWN, 0.0)


def as_line(ink: Ink) -> Ink | None:
    """Trimmed and brought to the speller's height; None if it cannot be a line."""
    box = Rect.around(ink > _INKED)
    if not 0 < box.width < _LONGEST * box.height:
        return None
    width = FRAME * max(1, round(box.width * HEIGHT / box.height / FRAME))
    method = cv2.INTER_AREA if box.height > HEIGHT else cv2.INTER_LINEAR
    line = cv2.resize(ink[box.slices], (width, HEIGHT), interpolation=method)
    return cv2.copyMakeBorder(line, 0, 0, _MARGIN, _MARGIN, cv2.BORDER_CONSTANT)


def decoded(chances: NDArray[np.float32]) -> Spelling:
    """From each frame's chance of each character. Doubt about spaces, or where a character is, does not count."""
    best = chances.argmax(1)
    starts = np.flatnonzero((np.diff(best, prepend=0) != 0) & (best > 0))
    text = "".join(ALPHABET[number] for number in best[starts]).strip()
    if not text:
        return ILLEGIBLE
    starts, frames = starts[best[starts] > 1], np.arange(len(best))
    chars, following = best[starts], starts.searchsorted(frames)
    before, after = chars[(following - 1).clip(min=0)], chars[following.clip(max=len(chars) - 1)]
    explained = chances[:, :2].sum(1) + chances[frames, before] + chances[frames, after] * (before != after)
    # A character that is not there at all leaves blanks, and one that is another leaves its frames unexplained.
    around = np.pad(chances, ((1, 1), (0, 0)))[starts[:, None] + np.arange(3)]
    present = np.maximum(1 - around[:, 1, 0], around[np.arange(len(chars)), :, chars].sum(1))
    return Spelling(text, float(explained.prod() * np.minimum(present, 1).prod()))
