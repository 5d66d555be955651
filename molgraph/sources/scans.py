"""PDF pages that show one picture and nothing else. Decoding it is exact, and up to ten times faster than rendering."""

from typing import Any

import cv2
import numpy as np
import pymupdf
from pymupdf import mupdf

from molgraph.pixels import Pixels
from molgraph.sources.images import grey_if_colourless, reading_size

_OTHER_MARKS = (
    *("fill_path", "stroke_path", "fill_text", "stroke_text", "fill_shade", "begin_mask", "begin_tile"),
    *("clip_stroke_path", "clip_text", "clip_stroke_text", "clip_image_mask"),
)


class Survey(mupdf.FzDevice2):
    """A MuPDF device that draws nothing, but notes what a page would draw. Invisible OCR text is not a mark."""

    def __init__(self, drawing: pymupdf.DisplayList) -> None:
        super().__init__()
        self.images: list[mupdf.FzImage] = []
        self._sheet = drawing.rect
        self._placement = pymupdf.Matrix()
        self._window = drawing.rect
        self._plain = True
        for call in ("fill_image", "fill_image_mask", "clip_path", "begin_group", *_OTHER_MARKS):
            getattr(self, f"use_virtual_{call}")()
        everywhere = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
        mupdf.fz_run_display_list(drawing.this, self, mupdf.FzMatrix(), everywhere, mupdf.FzCookie())
        mupdf.fz_close_device(self)

    def fill_image(self, _: Any, image: Any, at: Any, alpha: float, *__: Any) -> None:
        self.images.append(mupdf.FzImage(mupdf.ll_fz_keep_image(image)))
        self._placement = pymupdf.Matrix(at.a, at.b, at.c, at.d, at.e, at.f)
        self._plain &= alpha == 1 and not image.mask and not image.use_colorkey

    def fill_image_mask(self, _: Any, image: Any, *__: Any) -> None:
        self.images.append(mupdf.FzImage(mupdf.ll_fz_keep_image(image)))
        self._plain = False

    def clip_path(self, _: Any, path: Any, even_odd: int, at: Any, *__: Any) -> None:
        box = mupdf.ll_fz_bound_path(path, None, at)
        self._window &= pymupdf.Rect(box.x0, box.y0, box.x1, box.y1)
        self._plain &= bool(mupdf.ll_fz_path_is_rect(path, at))

    def begin_group(self, _: Any, area: Any, colours: Any, isolated: int, knock: int, blend: int, alpha: float) -> None:
        self._plain &= alpha == 1 and blend == mupdf.FZ_BLEND_NORMAL

    def _other_mark(self, *_: Any) -> int:
        self._plain = False
        return 0

    def _other(self, *_: Any) -> None:
        self._plain = False

    begin_tile = _other_mark
    fill_path = stroke_path = fill_text = stroke_text = fill_shade = begin_mask = _other
    clip_stroke_path = clip_text = clip_stroke_text = clip_image_mask = _other

    @property
    def is_scan(self) -> bool:
        """Whether one opaque, upright or quarter-turned picture fills most of the page, unclipped and alone."""
        if not (self._plain and len(self.images) == 1 and self._placement.is_rectilinear):
            return False
        shown = pymupdf.Rect(0, 0, 1, 1) * self._placement & self._sheet
        margin = (-1, -1, 1, 1)
        return shown.get_area() > self._sheet.get_area() / 2 and shown in self._window + margin

    def decode(self) -> Pixels:
        pixmap = pymupdf.Pixmap("raw", mupdf.fz_get_unscaled_pixmap_from_image(self.images[0]))
        if pixmap.colorspace.name not in ("DeviceGray", "DeviceRGB") or pixmap.alpha:
            pixmap = pymupdf.Pixmap(pymupdf.csGRAY if pixmap.colorspace.n == 1 else pymupdf.csRGB, pixmap)
        picture, at = grey_if_colourless(samples(pixmap)), self._placement
        across, down = at.a, at.d
        if abs(at.b) > abs(at.a):
            picture, across, down = picture.swapaxes(0, 1), at.c, at.b
        picture = picture[:: 1 if down > 0 else -1, :: 1 if across > 0 else -1]
        height, width = picture.shape[:2]
        size = reading_size(width, height, 72 * width / abs(across), 72 * height / abs(down))
        if size != (width, height):
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < width else cv2.INTER_LINEAR)
        return _on_sheet(picture, pymupdf.Rect(0, 0, 1, 1) * at, self._sheet)


def _on_sheet(picture: Pixels, box: pymupdf.Rect, sheet: pymupdf.Rect) -> Pixels:
    """Trim and pad the picture to the page's edges, since positions are given in fractions of the page."""
    height, width = picture.shape[:2]
    left, right = (round(gap * width / box.width) for gap in (box.x0 - sheet.x0, sheet.x1 - box.x1))
    top, bottom = (round(gap * height / box.height) for gap in (box.y0 - sheet.y0, sheet.y1 - box.y1))
    picture = picture[max(0, -top) : height + min(0, bottom), max(0, -left) : width + min(0, right)]
    margins = [max(0, margin) for margin in (top, bottom, left, right)]
    return cv2.copyMakeBorder(picture, *margins, cv2.BORDER_CONSTANT, value=(255, 255, 255))


def samples(pixmap: pymupdf.Pixmap) -> Pixels:
    """A view of a pixmap's memory, valid while the pixmap lives."""
    shape = (pixmap.height, pixmap.width) if pixmap.n == 1 else (pixmap.height, pixmap.width, pixmap.n)
    return np.frombuffer(pixmap.samples_mv, np.uint8).reshape(shape)
