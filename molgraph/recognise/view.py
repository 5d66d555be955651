"""A region of a page as the reader sees it: at one fixed scale, so that a large drawing reads no worse."""

import cmath
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.errors import MolgraphError
from molgraph.locate.maps import rescale
from molgraph.locate.rect import Rect
from molgraph.locate.regions import Region
from molgraph.pixels import Ink
from molgraph.recognise.classes import UNIT

MAX_PIXELS = 30_000_000
_MARGIN = 14
_WIDEST_GAP = 48
"""A wider blank band is closed up to this, which still keeps its sides apart. Reading paper costs as much as ink."""
_PAPER = 16


class RegionTooLarge(MolgraphError):
    pass


class Look(NamedTuple):
    """One way for the networks to look at a drawing. Each is a voter."""

    zoom: float
    tilt: float = 0
    """In degrees."""
    quick: bool = False
    """With the scout in place of the full backbone."""

    def __str__(self) -> str:
        return "scout" if self.quick else f"tilt {self.tilt:g}" if self.tilt else f"zoom {self.zoom:g}"


PLAIN = Look(1)


@dataclass(frozen=True)
class View:
    ink: Ink
    xs: NDArray[np.float64]
    """Where on the page the view's columns begin."""
    ys: NDArray[np.float64]
    unit: float
    """The unit, in pixels of the page."""
    turn: complex = 1
    """The rotation about the centre that takes `ink` back to `xs` and `ys`."""

    @classmethod
    def of(cls, page: Ink, region: Region, look: Look = PLAIN) -> View:
        factor = look.zoom * UNIT / region.unit
        if region.rect.area * factor**2 > MAX_PIXELS:
            raise RegionTooLarge(f"a region needs more than the limit of {MAX_PIXELS:,} pixels to be read")
        ink = rescale(page[region.rect.slices], factor)
        rows, columns = (_worth_reading(ink.max(axis) > _PAPER) for axis in (1, 0))
        xs, ys = region.rect.x0 + _with_margins(columns) / factor, region.rect.y0 + _with_margins(rows) / factor
        ink = cv2.transpose(cv2.transpose(ink[rows])[columns])  # Ten times as fast as picking the columns.
        view = cls(cv2.copyMakeBorder(ink, *[_MARGIN] * 4, cv2.BORDER_CONSTANT), xs, ys, region.unit)
        return view._tilted(look.tilt) if look.tilt else view

    def on_page(self, xy: NDArray[np.float32]) -> NDArray[np.complex128]:
        at = (xy @ np.array([1, 1j]) - Rect.of(self.ink).centre) * self.turn
        return _between(self.xs, at.real) + 1j * _between(self.ys, at.imag)

    def _tilted(self, degrees: float) -> View:
        turn = cmath.rect(1, np.radians(degrees))
        ink = np.pad(self.ink, [(round(side * abs(turn.imag) / 2),) * 2 for side in self.ink.shape[::-1]])
        matrix = cv2.getRotationMatrix2D((ink.shape[1] / 2 - 0.5, len(ink) / 2 - 0.5), degrees, 1)
        return replace(self, ink=cv2.warpAffine(ink, matrix, ink.shape[::-1]), turn=turn)


def _between(places: NDArray[np.float64], from_centre: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.interp(from_centre + (len(places) - 1) / 2, np.arange(len(places)), places)


def _worth_reading(inked: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The rows or columns that lie near ink."""
    lines = np.flatnonzero(inked)
    if not len(lines):
        return np.zeros(1, np.intp)
    keep = np.zeros(len(inked), bool)
    keep[max(lines[0] - 2, 0) : lines[-1] + 3] = True
    for gap in np.flatnonzero(np.diff(lines) > _WIDEST_GAP):
        keep[lines[gap] + _WIDEST_GAP // 2 : lines[gap + 1] - _WIDEST_GAP // 2] = False
    return np.flatnonzero(keep)


def _with_margins(lines: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.concatenate([lines[0] + np.arange(-_MARGIN, 0), lines, lines[-1] + np.arange(1, _MARGIN + 2)])
