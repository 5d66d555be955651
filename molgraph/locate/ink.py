"""Tells ink from paper, whatever the colour or strength of either."""

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.masks import outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink, Pixels

_FAINT = 28
"""Less contrast than this is the grain of the paper."""
_STRONG = 170
_BLOCK = 8
"""As in JPEG."""
_RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
_BAND = 150
_SPECKLED = 4e-4
_LARGE = 1_000_000
_DARKEST_PAPER = 100
_DARKEST_HIGHLIGHT = 140


def to_ink(pixels: Pixels) -> Ink:
    """Strokes of any colour become strong ink; tinted paper, shading and highlights become blank."""
    sample = pixels[::3]
    if np.median(sample[::3, ::19]) < _DARKEST_PAPER and _has_light_strokes(sample):
        pixels, sample = cv2.bitwise_not(pixels), cv2.bitwise_not(sample)
    pixels = _despeckled(pixels)
    if pixels.ndim == 2 and not cv2.countNonZero(cv2.inRange(sample, 1, 254)):
        return cv2.bitwise_not(pixels)
    grey = _darkest_channel(pixels)
    ink, places = cv2.bitwise_not(grey), _other_than_black_on_white(grey)
    stroke = _stroke_width(np.ascontiguousarray(grey[:: 3 + len(grey) // 300])) if places else 0
    for place in places:
        part = pixels[place.slices]
        relative = cv2.divide(part, _paper(part, stroke), scale=255)
        ink[place.slices] = _strengthened(cv2.bitwise_not(_darkest_channel(relative)), stroke)
    return ink


def _despeckled(pixels: Pixels) -> Pixels:
    """Without lone dark or light pixels, if there are so many that they are dirt or a halftone, and not small type."""
    middle = len(pixels) // 2
    if _specks(pixels[max(0, middle - _BAND) : middle + _BAND])[0].mean() < _SPECKLED:
        return pixels
    is_speck, around = _specks(pixels)
    pixels = np.where(is_speck, around, pixels)
    return np.where(cv2.subtract(pixels, cv2.dilate(pixels, _RING)) > _FAINT // 2, cv2.medianBlur(pixels, 3), pixels)


def _specks(pixels: Pixels) -> tuple[NDArray[np.bool_], Pixels]:
    around = cv2.erode(pixels, _RING)
    return cv2.subtract(around, pixels) > _STRONG // 2, around


def _other_than_black_on_white(grey: Pixels) -> list[Rect]:
    """Where there is a tint or a pale stroke. A typeset page has few such places, and the rest needs no work."""
    if grey.size < _LARGE:
        return [Rect.of(grey)]
    rows = grey[: len(grey) // _BLOCK * _BLOCK].reshape(-1, _BLOCK, grey.shape[1])
    across = np.ones((1, _BLOCK), np.uint8)
    darkest, lightest = cv2.erode(rows.min(1), across)[:, ::_BLOCK], cv2.dilate(rows.max(1), across)[:, ::_BLOCK]
    is_pale = (darkest < 255 - _FAINT) & (cv2.erode(darkest, np.ones((3, 3), np.uint8)) > 255 - _STRONG)
    is_tinted = (lightest < 250) & (lightest > 255 - _STRONG)
    near = cv2.dilate((is_pale | is_tinted).view(np.uint8), np.ones((11, 11), np.uint8))
    places = [place.scaled(_BLOCK) & Rect.of(grey) for place in outlines(near)]
    return places if sum(place.area for place in places) < grey.size / 2 else [Rect.of(grey)]


def _has_light_strokes(pixels: Pixels) -> bool:
    """Tells white on black from a page that lies on a scanner's black bed."""
    kernel = np.ones((1, 15), np.uint8)
    light, dark = (cv2.morphologyEx(pixels, hat, kernel).sum() for hat in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT))
    return bool(light >= dark)


def _darkest_channel(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2:
        return pixels
    red, green, blue = cv2.split(pixels)
    return cv2.min(cv2.min(red, green), blue)


def _stroke_width(grey: Pixels) -> int:
    """The usual length of a run of ink along a row."""
    level = (int(np.median(grey[:, ::7])) + int(grey.min())) // 2
    changes = np.flatnonzero(np.diff((grey < level).ravel(), prepend=False, append=False))
    return int(np.clip(np.median(np.diff(changes)[::2]), 2, 24)) if len(changes) else 2


def _paper(pixels: Pixels, stroke: int) -> Pixels:
    """What lies behind the strokes. A broad patch is background if it is light, and ink (a wedge) if it is dark."""
    # A disc fits into the highlight along a slanted bond, but is slow.
    shape = cv2.MORPH_ELLIPSE if pixels.ndim == 3 and pixels[..., 0].size < _LARGE else cv2.MORPH_RECT
    behind = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, cv2.getStructuringElement(shape, (3 * stroke | 1,) * 2))
    lightness = behind if behind.ndim == 2 else cv2.cvtColor(behind, cv2.COLOR_RGB2GRAY)
    usual = np.percentile(lightness[::7, ::7], 80)
    behind[lightness < usual * _DARKEST_HIGHLIGHT / 255] = usual
    return behind


def _strengthened(ink: Ink, stroke: int) -> Ink:
    """Raises each pale stroke to full strength, and leaves the soft edges of strong ones alone."""
    strength = np.arange(256)
    gain = np.where(strength < _FAINT, 1, np.maximum(1, _STRONG / np.maximum(strength, 1)))
    nearby = cv2.dilate(ink, np.ones((2 * stroke + 1,) * 2, np.uint8))
    in_block = cv2.dilate(ink, np.ones((2 * _BLOCK + 1,) * 2, np.uint8))
    nearby[nearby < in_block // 3] = 0  # The ripples that JPEG leaves around strong ink.
    return cv2.multiply(ink, cv2.LUT(nearby, np.rint(32 * gain).astype(np.uint8)), scale=1 / 32)
