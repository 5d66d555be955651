"""Tiles for the locator: a piece of a shrunken page, with drawings among its text and figures."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from molgraph.locate.maps import STRIDE, decimate
from molgraph.pixels import Ink
from molgraph.recognise.classes import UNIT
from molgraph.synthetic.clutter import add_clutter
from molgraph.synthetic.dice import Dice, Luck
from molgraph.synthetic.figures import SHEET_SIDE, add_figure
from molgraph.synthetic.geometry import Points, fixed_point
from molgraph.synthetic.sketch import Sketch
from molgraph.synthetic.style import OVERSAMPLING
from molgraph.synthetic.tiles import PAGE_TILE_SIDE as SIDE
from molgraph.synthetic.tiles import PageTile
from molgraph.synthetic.wear import as_read, grainy


class Cutout(NamedTuple):
    """A worn drawing at the reader's scale."""

    ink: Ink
    masks: Ink
    """A channel each for the structure, arrows, plus signs and captions."""

    @classmethod
    def of(cls, sketch: Sketch, luck: Luck) -> Cutout:
        bonds = [(sketch.keypoints[first][0], sketch.keypoints[second][0]) for first, second, _ in sketch.edges]
        within = len(sketch.notes)
        if luck.rendering.chance(0.75):
            add_clutter(sketch, luck.molecule, luck.rendering, reactions=0.35)
        canvas, origin = sketch.alone(luck.free)
        ink = as_read(canvas, sketch.style, luck.image)
        pluses = [(plus, plus + 1) for plus in sketch.pluses]
        captions = [(g.centre - g.width / 4, g.centre + g.width / 4) for g in sketch.notes[within:]]
        structure, *others = (
            (np.array(own) + origin) / OVERSAMPLING for own in (bonds, sketch.arrows, pluses, captions)
        )
        masks = [_strokes(ink, lines, width * UNIT) for lines, width in zip(others, (0.6, 0.9, 0.7), strict=True)]
        return cls(ink, cv2.merge([structure_mask(ink, structure, UNIT), *masks]))


def structure_mask(ink: Ink, bonds: Points, unit: float) -> Ink:
    """What the locator is to mark: all that is near a bond, or within a ring. `bonds` has the two ends of each."""
    mask = _strokes(ink, bonds, 0.9 * unit)
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(mask, outlines, -1, 255, cv2.FILLED)


def _strokes(ink: Ink, lines: Points, width: float) -> Ink:
    mask = np.zeros_like(ink)
    return cv2.polylines(mask, fixed_point(lines), False, 255, max(1, int(width)), shift=4) if len(lines) else mask


class _Page:
    def __init__(self, ink: Ink, margin: int) -> None:
        self.ink, self.margin = ink, margin
        self.masks = np.zeros((SIDE, SIDE, 4), np.uint8)
        self.log_unit = np.zeros((SIDE, SIDE), np.float32)
        self.taken = np.zeros((SIDE, SIDE), np.uint8)

    def paste(self, cutout: Cutout, unit: float, dice: Dice) -> None:
        """At the first of a few places where it touches no other drawing. Text makes way for it."""
        factor = unit / UNIT
        method = cv2.INTER_AREA if factor < 0.7 else cv2.INTER_LINEAR
        ink = cv2.resize(cutout.ink, None, fx=factor, fy=factor, interpolation=method)
        masks = cv2.resize(cutout.masks, ink.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        halo = cv2.dilate(
            cv2.compare(masks[..., 0] | ink, 60, cv2.CMP_GT), np.ones((int(0.7 * unit) | 1,) * 2, np.uint8)
        )
        for _ in range(6):
            starts = [dice.whole(min(-n // 4, SIDE - n), SIDE - 3 * n // 4 if n < SIDE else 0) for n in ink.shape]
            on_page, around = (
                tuple(slice(max(start - more, 0), start + n + more) for start, n in zip(starts, ink.shape, strict=True))
                for more in (0, self.margin)
            )
            part = tuple(slice(max(-start, 0), SIDE - start) for start in starts)
            if not (self.taken[on_page] & halo[part]).any():
                self.ink[around] &= self.taken[around]
                self.ink[on_page] = np.maximum(self.ink[on_page], ink[part])
                self.masks[on_page] |= masks[part]
                self.taken[on_page] |= halo[part]
                self.log_unit[on_page][masks[part][..., 0] > 0] = math.log(unit)
                return

    def rule(self, dice: Dice) -> None:
        ink, inside = (self.ink.T, self.masks[..., 0].T) if dice.chance(0.5) else (self.ink, self.masks[..., 0])
        row = dice.whole(0, SIDE - 1)
        if not inside[row].any():
            ink[row] = dice.whole(120, 255)


def compose_page(cutout: Callable[[], Cutout], sheet: Callable[[], Ink], luck: Luck) -> PageTile:
    dice = luck.free
    page = _Page(_background(sheet, dice), margin=dice.one_of((1, 3, 8, 20)))
    unit = dice.around(15, 0.55, 5, 64)
    for _ in range(dice.weighted({0: 1, 1: 3, 4: 3, 12: 3 if unit < 20 else 0})):
        page.paste(cutout(), unit * (dice.between(0.65, 1.5) if dice.chance(0.25) else 1), dice)
    for _ in range(dice.whole(1, 12) * dice.chance(0.3)):
        page.rule(dice)
    ink = grainy(page.ink, 4, dice) if luck.image.chance(0.1) else page.ink
    turns = luck.image.weighted({0: 12, 1: 1.3, 2: 0.7, 3: 1.3})
    inside, arrows, pluses, captions = cv2.split(np.rot90(decimate(page.masks, STRIDE), turns).copy())
    log_unit = np.rot90(page.log_unit[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE], turns).copy()
    return PageTile(np.rot90(ink, turns).copy(), inside, log_unit, arrows, pluses, captions, turns)


def _background(sheet: Callable[[], Ink], dice: Dice) -> Ink:
    side = OVERSAMPLING * SIDE
    canvas = np.zeros((side, side), np.uint8)
    for _ in range(dice.weighted({0: 3, 1: 3, 2: 2, 3: 1})):
        shape = dice.one_of((side, dice.whole(30, 600))), dice.one_of((side, dice.whole(200, 700)))
        zoom = dice.around(0.96, 0.4, side / SHEET_SIDE, 3.4)
        source, target = _window([int(n / zoom) for n in shape], SHEET_SIDE, dice), _window(shape, side, dice)
        canvas[target] = cv2.resize(sheet()[source], shape[::-1])
    if dice.chance(0.45):
        add_figure(canvas, sheet(), dice)
    if dice.chance(0.3):
        canvas = cv2.threshold(canvas, dice.whole(50, 150), 255, cv2.THRESH_BINARY)[1]
    return decimate(canvas, OVERSAMPLING)


def _window(shape: Sequence[int], side: int, dice: Dice) -> tuple[slice, ...]:
    return tuple(slice(start := dice.whole(0, side - length), start + length) for length in shape)
