"""Finds the regions of a page that hold drawings. It aims at recall, and leaves telling drawings apart to the graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np
from numpy.typing import NDArray

from molgraph.locate.maps import STRIDE, Locate, LocatorMaps, rescale
from molgraph.locate.masks import blots, look_up
from molgraph.locate.prose import windows
from molgraph.locate.rect import Rect
from molgraph.locate.scale import BEST_UNIT, measure_units
from molgraph.pixels import Ink

_PAGE_SIDE = 1000
_CROP_SIDE = 1500
"""A smaller image may be one drawing, cropped, and too large for the locator to know."""
_KNOWN_UNITS = (7, 32)
_MAYBE, _SURELY = 0.35, 0.6
_LEAST_AREA = 1.2
_MARGIN = 1.2
_SAME_SCALE = 1.2


@dataclass(frozen=True)
class Region:
    """A part of a page to read at one scale. Its rectangle may also show bits of neighbours, which it does not own."""

    rect: Rect
    unit: float
    owns: Callable[[NDArray[np.complex128]], bool] = lambda points: True


def find_regions(pages: Sequence[Ink], locate: Locate) -> list[list[Region]]:
    found = _look(pages, [min(1.0, _PAGE_SIDE / max(ink.shape)) for ink in pages], locate)
    units = {index: median(region.unit for region in regions) for index, regions in enumerate(found) if regions}
    crops = [index for index, ink in enumerate(pages) if not found[index] and max(ink.shape) < _CROP_SIDE]
    units.update(zip(crops, measure_units([pages[index] for index in crops], locate), strict=True))

    def seen_unit(index: int) -> float:
        return units[index] * min(1.0, _PAGE_SIDE / max(pages[index].shape))

    odd = [index for index in units if not _KNOWN_UNITS[0] < seen_unit(index) < _KNOWN_UNITS[1]]
    factors = [min(BEST_UNIT / units[index], 2.5 * _PAGE_SIDE / max(pages[index].shape)) for index in odd]
    for index, regions in zip(odd, _look([pages[index] for index in odd], factors, locate), strict=True):
        found[index] = regions or found[index]
    return found


def _look(pages: Sequence[Ink], factors: Sequence[float], locate: Locate) -> list[list[Region]]:
    shrunk = list(map(rescale, pages, factors, strict=True))
    views = [(index, window.scaled(1 / STRIDE)) for index, small in enumerate(shrunk) for window in windows(small)]
    found = locate([shrunk[index][cells.scaled(STRIDE).slices] for index, cells in views]) if views else []
    whole = [LocatorMaps.blank(small) for small in shrunk]
    for (index, cells), maps in zip(views, found, strict=True):
        whole[index].inside[cells.slices], whole[index].log_unit[cells.slices] = maps.inside, maps.log_unit
    return list(map(_regions, pages, whole, factors, strict=True))


def _regions(page: Ink, maps: LocatorMaps, factor: float) -> list[Region]:
    cell = STRIDE / factor
    blobs, extents = blots((maps.inside > _MAYBE).view(np.uint8))
    seeds: list[_Seed] = []
    for blob, cells in extents.items():
        own = blobs[cells.slices] == blob
        unit = float(np.exp(maps.log_unit[cells.slices][own].mean())) / factor
        if own.sum() * cell**2 >= _LEAST_AREA * unit**2 and maps.inside[cells.slices][own].max() >= _SURELY:
            seeds = _merged(_Seed(cells.scaled(cell).grown(_MARGIN * unit) & Rect.of(page), unit, [blob]), seeds)
    return [Region(seed.rect, seed.unit, partial(_owns, blobs, seed.blobs, cell)) for seed in seeds]


@dataclass
class _Seed:
    rect: Rect
    unit: float
    blobs: list[int]


def _merged(seed: _Seed, seeds: list[_Seed]) -> list[_Seed]:
    """Adds a seed, joining it to another of its scale wherever one rectangle is less to read than two."""
    for other in seeds:
        both, areas = Rect.union([seed.rect, other.rect]), (seed.rect.area, other.rect.area)
        if both.area < sum(areas) and 1 / _SAME_SCALE < seed.unit / other.unit < _SAME_SCALE:
            unit = float(np.average([seed.unit, other.unit], weights=areas))
            return _merged(_Seed(both, unit, seed.blobs + other.blobs), [rest for rest in seeds if rest is not other])
    return [*seeds, seed]


def _owns(blobs: NDArray[np.int32], own: list[int], cell: float, points: NDArray[np.complex128]) -> bool:
    """Whether a good share of the points lie on the region's blobs."""
    under = look_up(blobs, points.real / cell + 1j * (points.imag / cell))
    return bool(np.isin(under, own).sum() > 0.3 * np.count_nonzero(under))
