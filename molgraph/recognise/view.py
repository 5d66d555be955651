"""A region of a page as the reader sees it: at one fixed scale, so that a large drawing reads no worse."""

from dataclasses import dataclass

import numpy as np

from molgraph.errors import MolgraphError
from molgraph.locate.maps import rescale
from molgraph.locate.regions import Region
from molgraph.pixels import Ink
from molgraph.recognise.classes import UNIT

MAX_PIXELS = 30_000_000
_MARGIN = 20


class RegionTooLarge(MolgraphError):
    pass


@dataclass(frozen=True)
class View:
    ink: Ink
    origin: complex
    """Where the view's corner lies on the page."""
    step: float
    """Pixels of the page to one of the view."""
    unit: float
    """The unit, in pixels of the page."""

    @classmethod
    def of(cls, page: Ink, region: Region, zoom: float = 1.0) -> "View":
        factor = zoom * UNIT / region.unit
        if region.rect.area * factor**2 > MAX_PIXELS:
            raise RegionTooLarge(f"a region needs more than the limit of {MAX_PIXELS:,} pixels to be read")
        ink = np.pad(rescale(page[region.rect.slices], factor), _MARGIN)
        return cls(ink, region.rect.corner - (1 + 1j) * _MARGIN / factor, 1 / factor, region.unit)
