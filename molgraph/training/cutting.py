"""Cuts tiles out of real pages."""

from collections.abc import Iterator, Sequence
from math import ceil

import cv2
import numpy as np

from molgraph.locate.ink import to_ink
from molgraph.locate.maps import STRIDE, decimate, rescale
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import GLYPHS, UNIT, Edge, Mark, Script
from molgraph.recognise.drawing import Drawing
from molgraph.synthetic.pages import structure_mask
from molgraph.synthetic.tiles import PAGE_TILE_SIDE, TILE_SHAPE, PageTile, Tile
from molgraph.training.supply import IGNORED
from molgraph.verify.footprint import footprint

Link = tuple[complex, complex, Edge]
"""An edge between two places of a page."""

_COARSE_UNITS = (13, 22)
"""Pixels to the unit in the coarse copy. A patent at 100 dpi has about 17."""
_PAGE_SIDES = (800, 1300)
_WINDOWS_A_PAGE, _WINDOWS_A_SIGHT = 3, 2


def drawing_tiles(drawing: Drawing, spelling: Sequence[Link], page: Ink, random: np.random.Generator) -> Iterator[Tile]:
    """Windows on a drawing as it is, and on a coarse copy. `spelling` joins the glyphs of its labels.

    The copy is what teaches most: the answer comes from a picture that was easier than the one that is learnt.
    """
    rect = Rect.spanning(drawing.points).grown(1.5 * drawing.unit) & Rect.of(page)
    ink, keypoints = _alone(drawing, page, rect), _keypoints(drawing)
    index = {at: number for number, at in enumerate(keypoints)}
    links = [*((bond.begin.at, bond.end.at, bond.kind) for bond in drawing.bonds), *spelling]
    edges = np.array([(index[first], index[second], kind) for first, second, kind in links])
    points, (nodes, scripts) = np.array(list(keypoints)) - rect.corner, np.array(list(keypoints.values())).T
    coarseness = random.uniform(*_COARSE_UNITS) / drawing.unit
    for copy, scale in [(ink, 1.0)] + ([(_coarse(ink, coarseness, random), coarseness)] if coarseness < 1 else []):
        factor = random.lognormal(0.03, 0.12) * UNIT / drawing.unit
        xy = factor * np.column_stack([points.real, points.imag])
        yield from _windows(Tile(rescale(copy, factor / scale), xy.astype(np.float32), nodes, scripts, edges), random)


def page_tiles(
    page: Ink, drawings: Sequence[Drawing], sights: Sequence[Rect], random: np.random.Generator
) -> Iterator[PageTile]:
    """Windows on a page that has these drawings and no other: some anywhere, and some on each of the `sights`.

    Which way up it lies is not known.
    """
    for sight in [None] * _WINDOWS_A_PAGE + list(sights) * _WINDOWS_A_SIGHT:
        factor = random.uniform(*_PAGE_SIDES) / max(page.shape)
        small = rescale(page, factor)
        shape = PAGE_TILE_SIDE, PAGE_TILE_SIDE
        window = _window(sight.scaled(factor) if sight else Rect.of(small), shape, random)
        ink, shift = cv2.warpAffine(small, window, shape), complex(*window[:, 2])
        inside, log_unit = np.zeros_like(ink), np.zeros(ink.shape, np.float32)
        for drawing in drawings:
            bonds = np.array([(bond.begin.at, bond.end.at) for bond in drawing.bonds]) * factor + shift
            own = structure_mask(ink, bonds, drawing.unit * factor) > 0
            inside[own], log_unit[own] = 255, np.log(drawing.unit * factor)
        if ink.any():
            inside, middles = decimate(inside, STRIDE), slice(STRIDE // 2, None, STRIDE)
            nothing = np.zeros_like(inside)
            yield PageTile(ink, inside, log_unit[middles, middles].copy(), nothing, nothing, nothing, IGNORED)


def _keypoints(drawing: Drawing) -> dict[complex, tuple[int, int]]:
    marks = {site.at: (site.mark.value, Script.BASE.value) for site in drawing.sites if site.mark}
    characters = (character for site in drawing.sites for character in site.characters)
    return marks | {at: (len(Mark) + GLYPHS.index(char), script.value) for char, script, at in characters}


def _alone(drawing: Drawing, page: Ink, rect: Rect) -> Ink:
    """Without its neighbours, which have no keypoints and would teach that there are none."""
    ink = page[rect.slices]
    _, blots = cv2.connectedComponents((ink > 0).view(np.uint8))
    return ink * np.isin(blots, blots[footprint([drawing], rect) > 0])


def _coarse(ink: Ink, factor: float, random: np.random.Generator) -> Ink:
    small = cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    if random.random() < 0.4:  # One bit deep, at a level so low that no thin stroke is lost.
        return cv2.threshold(small, random.uniform(0.25, 0.4) * small.max(), 255, cv2.THRESH_BINARY)[1]
    return to_ink(255 - small)


def _windows(whole: Tile, random: np.random.Generator) -> Iterator[Tile]:
    for _ in range(ceil(whole.ink.size / np.prod(TILE_SHAPE))):
        if len((tile := whole.warped(_window(Rect.of(whole.ink), TILE_SHAPE, random))).edges):
            yield tile


def _window(part: Rect, shape: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    """The affine map to a random window that is within a part of a picture, or around it."""
    slack = np.subtract((part.width, part.height), shape[::-1])
    corner = part[:2] + random.integers(np.minimum(slack, 0), np.maximum(slack, 0), endpoint=True)
    return np.column_stack([np.eye(2), -corner])
