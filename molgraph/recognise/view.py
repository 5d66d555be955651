"""A region of a page as the reader sees it: at one fixed scale, so that a large drawing reads no worse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from molgraph.errors import MolgraphError
from molgraph.locate.maps import rescale
from molgraph.locate.regions import Region
from molgraph.pixels import Ink
from molgraph.recognise.classes import UNIT

MAX_PIXELS = 30_000_000
_MARGIN = 20
_WIDEST_GAP = 48
"""A wider blank band is closed up to this, which still keeps its sides apart. Reading paper costs as much as ink."""
_PAPER = 16


class RegionTooLarge(MolgraphError):
    pass


@dataclass(frozen=True)
class View:
    ink: Ink
    xs: NDArray[np.float64]
    """Where on the page the view's columns begin."""
    ys: NDArray[np.float64]
    unit: float
    """The unit, in pixels of the page."""

    @classmethod
    def of(cls, page: Ink, region: Region, zoom: float = 1.0) -> "View":
        factor = zoom * UNIT / region.unit
        if region.rect.area * factor**2 > MAX_PIXELS:
            raise RegionTooLarge(f"a region needs more than the limit of {MAX_PIXELS:,} pixels to be read")
        ink = rescale(page[region.rect.slices], factor)
        rows, columns = (_worth_reading(ink.max(axis) > _PAPER) for axis in (1, 0))
        xs, ys = region.rect.x0 + _with_margins(columns) / factor, region.rect.y0 + _with_margins(rows) / factor
        return cls(np.pad(ink[rows][:, columns], _MARGIN), xs, ys, region.unit)

    def on_page(self, xy: NDArray[np.float32]) -> NDArray[np.complex128]:
        x, y = (
            np.interp(at, np.arange(len(places)), places) for at, places in zip(xy.T, (self.xs, self.ys), strict=True)
        )
        return x + 1j * y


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
