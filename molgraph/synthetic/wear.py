"""What printing, scanning and compression do to a drawing that was made at about 300 dpi."""

from functools import cache

import cv2
import numpy as np

from molgraph.locate.ink import to_ink
from molgraph.locate.maps import rescale
from molgraph.pixels import Ink
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.geometry import fixed_point
from molgraph.synthetic.style import OVERSAMPLING, Style

WEARS = {"clean": 16, "scan": 27, "grey100": 15, "bilevel150": 19, "jpeg": 7, "heavy": 5, "patchy": 11}
"""The share of each kind. The resolutions that two are named for are the middles of ranges."""

_STEPS = 128
"""Resolutions are multiples of 1 / `_STEPS`, which keeps the sides of a tile whole."""
_GRAIN_PLAY = 512


def worn(canvas: Ink, kind: str, style: Style, dice: Dice) -> tuple[Ink, float]:
    """The picture as its file would hold it, and its size relative to the canvas."""
    thinnest, scale = min(style.width, 0.105 * style.cap) * (0.5 if style.tinted else 1), 1.0
    if kind == "scan":
        sigma = dice.between(0.5, 1.5)
        peak = min(0.5 if style.tinted else 1, thinnest / (2.5 * sigma))
        canvas = _bilevel(cv2.GaussianBlur(canvas, (5, 5), sigma), peak, dice.between(0.3, 0.8), dice)
    elif kind == "heavy":
        canvas = cv2.dilate(canvas, np.ones(dice.one_of(((3, 3), (1, 3), (3, 1))), np.uint8))
    elif kind != "clean":
        bilevel = kind == "bilevel150"
        unit = dice.span({(19, 30): 3, (15, 42): 1} if bilevel else {(13, 21): 2, (15, 42): 1 + 4 * (kind == "jpeg")})
        scale = round(_STEPS * min(0.9, max(unit / style.unit, (8.5 if bilevel else 6.3) / style.cap))) / _STEPS
        blurred = cv2.blur(canvas, (max(1, round(0.8 / scale)) | 1,) * 2)
        canvas = cv2.resize(blurred, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        if bilevel:
            canvas = _bilevel(canvas, min(0.5 if style.tinted else 1, thinnest * scale), dice.between(0.3, 0.62), dice)
        elif kind == "jpeg":
            canvas = cv2.imdecode(cv2.imencode(".jpg", canvas, [cv2.IMWRITE_JPEG_QUALITY, dice.whole(20, 85)])[1], 0)
        elif kind == "patchy":
            canvas = _patchy(canvas, dice)
    return canvas, scale


def as_read(canvas: Ink, style: Style, dice: Dice) -> Ink:
    """Worn, soiled, and brought to the reader's scale."""
    kind = dice.weighted(WEARS)
    ink, scale = worn(canvas, kind, style, dice)
    if kind == "patchy" or (kind == "grey100" and dice.chance(0.3)):
        ink = to_ink(cv2.bitwise_not(ink))
    if scale < 0.6 and dice.chance(0.15):  # Enlarged again by whoever placed it on the page.
        ink, scale = cv2.resize(ink, canvas.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT), 1
    _soil(ink, scale, dice)
    factor = 1 / (OVERSAMPLING * scale)
    if scale == 1 and dice.chance(0.6):  # As sharp as a finer original comes out.
        return cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    return rescale(ink, factor)


def grainy(ink: Ink, sigma: float, dice: Dice) -> Ink:
    (height, width), top, left = ink.shape, dice.whole(0, _GRAIN_PLAY), dice.whole(0, _GRAIN_PLAY)
    grain = _grain()[top : top + height, left : left + width]
    if grain.shape != ink.shape:
        grain = cv2.copyMakeBorder(grain, 0, height - grain.shape[0], 0, width - grain.shape[1], cv2.BORDER_WRAP)
    return cv2.addWeighted(ink, 1, grain, sigma / 40, -128 * sigma / 40)


@cache
def _grain() -> Ink:
    """Noise around 128 with a deviation of 40. Fresh noise would cost more than the rest of a tile."""
    noise = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((1280, 1280), np.float32), (0, 0), 0.7)
    return (128 + 40 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def _bilevel(ink: Ink, peak: float, level: float, dice: Dice) -> Ink:
    """`peak` is the share of full ink that the thinnest stroke reaches, and `level` the share of that which prints."""
    return cv2.threshold(grainy(ink, peak * dice.between(0, 15), dice), 255 * peak * level, 255, cv2.THRESH_BINARY)[1]


def _patchy(ink: Ink, dice: Dice) -> Ink:
    """Soft, uneven and full of pinholes. Without such strokes, a reader takes every broken line for a dashed one."""
    ink = cv2.GaussianBlur(ink, (5, 5), dice.between(0.3, 0.9))
    ink = cv2.multiply(ink, grainy(np.full_like(ink, 200), dice.between(0, 45), dice), scale=1 / 200)
    chances = dice.bulk().random(ink.shape, np.float32)
    ink[chances < dice.between(0.005, 0.07)] = 0
    ink[chances > 1 - dice.between(0, 0.005) * dice.chance(0.6)] = 255
    return ink


def _soil(ink: Ink, scale: float, dice: Dice) -> None:
    if dice.chance(0.025):
        ink[grainy(np.full_like(ink, 128), 40, dice) > dice.whole(175 if scale > 0.6 else 200, 215)] = 255
    elif dice.chance(0.012):  # A halftone screen.
        pitch = dice.whole(4, 8)
        ink[::pitch, ::pitch] = ink[pitch // 2 :: pitch, pitch // 2 :: pitch] = 255
    if dice.chance(0.05):  # A hair, or a blot.
        walk = complex(*(dice.whole(0, side) for side in ink.shape[::-1])) + dice.scatter(6).cumsum() * 3 * scale
        cv2.polylines(ink, [fixed_point(walk)], False, 255, dice.one_of((1, 1, 2)), shift=4)
    for _ in range(dice.whole(3, 120) * dice.chance(0.14)):
        speck = dice.whole(0, ink.shape[1]), dice.whole(0, ink.shape[0])
        cv2.circle(ink, speck, round(scale * dice.span({(0, 1): 6, (1, 2.4): 1})), dice.one_of((0, 255)), cv2.FILLED)
