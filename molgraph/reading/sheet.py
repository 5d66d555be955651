"""A picture that is being read, and the way back from its pixels to a row of results."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from molgraph.locate.ink import to_ink
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink, Pixels
from molgraph.sources import Page, TextLayer
from molgraph.structure import Box, Structure
from molgraph.text import Ocr, PageText, Spell
from molgraph.verify.compound import Compound


@dataclass(frozen=True, eq=False)
class Sheet:
    pixels: Pixels
    ink: Ink
    turns: int = 0
    """Quarter turns, anticlockwise, from the picture as displayed."""
    layer: TextLayer = field(default_factory=TextLayer)

    @classmethod
    def of(cls, pixels: Pixels) -> Sheet:
        return cls(pixels, to_ink(pixels))

    @classmethod
    def of_page(cls, page: Page) -> Sheet:
        return cls(page.pixels, to_ink(page.pixels), layer=page.text)

    def cropped(self, rect: Rect) -> Sheet:
        return Sheet(self.pixels[rect.slices], self.ink[rect.slices], self.turns)

    def turned(self, turns: int) -> Sheet:
        pixels, ink = (np.ascontiguousarray(np.rot90(image, turns)) for image in (self.pixels, self.ink))
        return Sheet(pixels, ink, self.turns + turns, self.layer)

    @cached_property
    def inked(self) -> Rect:
        """Around all the ink."""
        rows, columns = (np.flatnonzero(self.ink.max(axis) > 100) for axis in (1, 0))
        return Rect.spanning(columns[[0, -1]] + 1j * rows[[0, -1]]) if len(rows) else Rect(0, 0, 0, 0)

    def text(self, speller: Spell, ocr: Ocr | None) -> PageText:
        return PageText(self.ink, self.layer, self.turns, ocr, speller)

    def structure(self, compound: Compound) -> Structure:
        crop = self.pixels[(compound.box.grown(compound.unit) & Rect.of(self.ink)).slices]
        return replace(compound.structure(), box=self.as_displayed(compound.box), crop_png=_png(crop))

    def as_displayed(self, rect: Rect) -> Box:
        height, width = self.ink.shape
        box = Box(rect.x0 / width, rect.y0 / height, rect.x1 / width, rect.y1 / height)
        for _ in range(self.turns):
            box = Box(1 - box.y1, box.x0, 1 - box.y0, box.x1)
        return box


def _png(pixels: Pixels) -> bytes:
    if pixels.ndim == 3:
        return cv2.imencode(".png", pixels[..., ::-1])[1].tobytes()
    is_bilevel = not cv2.countNonZero(cv2.inRange(pixels, 1, 254))
    return cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_BILEVEL, int(is_bilevel)])[1].tobytes()
