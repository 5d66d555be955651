"""What a PDF page would draw, found without drawing it."""

from collections.abc import Callable
from typing import Any

import pymupdf
from pymupdf import mupdf

_GREY_TOLERANCE = 0.03
_THICKEST_RULE, _SHORTEST_RULE = 2, 100  # points


def _painting(colour_at: int) -> Callable[..., None]:
    """A callback for a mark whose colour space and colour are its arguments from `colour_at` on."""

    def paint(survey: Survey, *arguments: Any) -> None:
        survey.is_plain = False
        survey.may_have_colour = survey.may_have_colour or _is_colour(*arguments[colour_at : colour_at + 2])

    return paint


class Survey(mupdf.FzDevice2):
    """A MuPDF device that only takes notes. Invisible text, as OCR leaves on a scan, is not a mark."""

    def __init__(self, drawing: pymupdf.DisplayList) -> None:
        super().__init__()
        self.sheet = drawing.rect
        self.images: list[mupdf.FzImage] = []
        self.placement = pymupdf.Matrix()  # of the last image
        self.is_plain = True  # nothing but opaque images, under clips that are rectangles
        self.may_have_colour = False
        self.is_typeset = True  # no text is invisible, or has most of the page painted over it
        self.has_graphics = False  # any mark but text and long rules
        self._window = drawing.rect
        for callback in vars(Survey):
            if enable := getattr(self, f"use_virtual_{callback}", None):
                enable()
        everywhere = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
        mupdf.fz_run_display_list(drawing.this, self, mupdf.FzMatrix(), everywhere, mupdf.FzCookie())
        mupdf.fz_close_device(self)

    @property
    def is_scan(self) -> bool:
        """Whether one picture, upright or turned by quarters, fills most of the page and is all there is to see."""
        if not (self.is_plain and len(self.images) == 1 and self.placement.is_rectilinear):
            return False
        return self._shown() in self._window + pymupdf.Rect(-1, -1, 1, 1) and self._fills_page()

    fill_text = _painting(3)
    stroke_text = _paint = _painting(4)

    def fill_path(self, context: Any, path: Any, style: Any, at: Any, *paint: Any) -> None:
        self._paint(context, path, style, at, *paint)
        self.has_graphics = self.has_graphics or not _is_rule(mupdf.ll_fz_bound_path(path, None, at))

    stroke_path = fill_path

    def ignore_text(self, *_: Any) -> None:
        self.is_typeset = False

    def fill_image(self, _: Any, image: Any, at: Any, alpha: float, *__: Any) -> None:
        self._keep(image)
        self.placement = pymupdf.Matrix(at.a, at.b, at.c, at.d, at.e, at.f)
        self.is_typeset &= self.is_plain or not self._fills_page()
        self.is_plain &= alpha == 1 and not image.mask and not image.use_colorkey
        self.may_have_colour |= _may_be_colour(image)

    def fill_image_mask(self, context: Any, image: Any, *paint: Any) -> None:
        self._keep(image)
        self.fill_text(context, image, *paint)  # a stencil is painted like a glyph

    def fill_shade(self, *_: Any) -> None:
        self.is_plain, self.may_have_colour, self.has_graphics = False, True, True

    def clip_path(self, _: Any, path: Any, even_odd: int, at: Any, *__: Any) -> None:
        box = mupdf.ll_fz_bound_path(path, None, at)
        self._window &= pymupdf.Rect(box.x0, box.y0, box.x1, box.y1)
        self.is_plain &= bool(mupdf.ll_fz_path_is_rect(path, at))

    def clip_image_mask(self, _: Any, image: Any, *__: Any) -> None:
        self._keep(image)
        self.is_plain = False

    def begin_group(self, _: Any, area: Any, space: Any, isolated: int, knock: int, blend: int, alpha: float) -> None:
        self.is_plain &= alpha == 1 and blend == mupdf.FZ_BLEND_NORMAL

    def begin_mask(self, *_: Any) -> None:
        self.is_plain = False

    clip_stroke_path = clip_text = clip_stroke_text = begin_mask

    def begin_tile(self, *_: Any) -> int:
        self.is_plain = False
        return 0  # the tile is not cached, so its marks follow

    def _shown(self) -> pymupdf.Rect:
        return pymupdf.Rect(0, 0, 1, 1) * self.placement & self.sheet

    def _fills_page(self) -> bool:
        return bool(self._shown().get_area() > self.sheet.get_area() / 2)

    def _keep(self, image: Any) -> None:
        self.has_graphics = True
        self.images.append(mupdf.FzImage(mupdf.ll_fz_keep_image(image)))


def _is_rule(box: Any) -> bool:
    thickness, length = sorted((box.x1 - box.x0, box.y1 - box.y0))
    return thickness <= _THICKEST_RULE and length >= _SHORTEST_RULE


def _is_colour(space: Any, colour: Any) -> bool:
    if not space or mupdf.ll_fz_colorspace_is_gray(space):
        return False
    rgb = mupdf.ll_fz_convert_color(space, colour, mupdf.ll_fz_device_rgb(), None, mupdf.fz_default_color_params)[:3]
    return max(rgb) - min(rgb) > _GREY_TOLERANCE


def _may_be_colour(image: Any) -> bool:
    if image.bpc == 1 and image.n == 1:  # often a palette of black and white
        return any(_is_colour(image.colorspace, [value]) for value in (0.0, 1.0))
    return not (image.colorspace and mupdf.ll_fz_colorspace_is_gray(image.colorspace))
