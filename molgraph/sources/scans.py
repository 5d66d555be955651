"""PDF pages that show one picture and nothing else. Decoding it is exact, and up to ten times faster than rendering."""

from typing import Any

import cv2
import numpy as np
import pymupdf
from pymupdf import mupdf

from molgraph.pixels import Pixels
from molgraph.sources.errors import PageError
from molgraph.sources.images import grey_if_colourless, reading_size
from molgraph.sources.survey import Survey

_PLAIN_STREAMS = mupdf.FZ_IMAGE_RAW, mupdf.FZ_IMAGE_FAX, mupdf.FZ_IMAGE_JBIG2, mupdf.FZ_IMAGE_FLATE


def decode_scan(survey: Survey) -> Pixels:
    image = survey.images[0]
    is_bits = (image.bpc(), image.n()) == (1, 1) and mupdf.fz_compressed_image_type(image) in _PLAIN_STREAMS
    picture = _from_bits(image) if is_bits and not survey.may_have_colour else _from_pixmap(image, survey)
    picture, box = _turned(picture, survey.placement), pymupdf.Rect(0, 0, 1, 1) * survey.placement
    height, width = picture.shape[:2]
    size = reading_size(width, height, 72 * width / box.width, 72 * height / box.height)
    if size != (width, height):
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < width else cv2.INTER_LINEAR)
    return _on_sheet(picture, box, survey.sheet)


def samples(pixmap: pymupdf.Pixmap) -> Pixels:
    """A view of a pixmap's memory, valid while the pixmap lives."""
    shape = (pixmap.height, pixmap.width) if pixmap.n == 1 else (pixmap.height, pixmap.width, pixmap.n)
    return np.frombuffer(pixmap.samples_mv, np.uint8).reshape(shape)


def _from_pixmap(image: mupdf.FzImage, survey: Survey) -> Pixels:
    pixmap = pymupdf.Pixmap("raw", mupdf.fz_get_unscaled_pixmap_from_image(image))
    if pixmap.colorspace.name not in ("DeviceGray", "DeviceRGB"):
        pixmap = pymupdf.Pixmap(pymupdf.csRGB if survey.may_have_colour else pymupdf.csGRAY, pixmap)
    return grey_if_colourless(_on_white(samples(pixmap)) if pixmap.alpha else samples(pixmap)).copy()


def _from_bits(image: mupdf.FzImage) -> Pixels:
    """Most scans are black and white. MuPDF would expand one with a palette to RGB, which takes ten times as long."""
    raw, height, pitch = image.m_internal, image.h(), (image.w() + 7) // 8
    stream = mupdf.FzStream(mupdf.ll_fz_open_compressed_buffer(mupdf.ll_fz_compressed_image_buffer(raw)))
    bits = np.zeros((height, pitch), np.uint8)
    if stream.fz_read(mupdf.python_mutable_buffer_data(bits), bits.size) < bits.size:
        raise PageError("the page is damaged: its picture is truncated")
    off, on = (_grey(raw.colorspace, mupdf.floats_getitem(raw.decode, bit)) for bit in (0, 1))
    picture = np.unpackbits(bits, axis=1, count=image.w())
    picture *= (on - off) % 256
    return np.add(picture, off, out=picture) if off else picture


def _grey(space: Any, value: float) -> int:
    grey = mupdf.ll_fz_convert_color(space, [value], mupdf.ll_fz_device_gray(), None, mupdf.fz_default_color_params)
    return round(255 * grey[0])


def _on_white(premultiplied: Pixels) -> Pixels:
    """JPEG 2000 can carry its own transparency."""
    return (premultiplied[..., :-1] + (255 - premultiplied[..., -1:])).squeeze()


def _turned(picture: Pixels, placement: pymupdf.Matrix) -> Pixels:
    across, down = placement.a, placement.d
    if abs(placement.b) > abs(placement.a):
        picture, across, down = cv2.transpose(picture), placement.c, placement.b
    if across < 0:
        picture = cv2.flip(picture, 1)
    return picture if down > 0 else cv2.flip(picture, 0)


def _on_sheet(picture: Pixels, box: pymupdf.Rect, sheet: pymupdf.Rect) -> Pixels:
    """Trimmed and padded to the page's edges, since positions are given in fractions of the page."""
    height, width = picture.shape[:2]
    left, right = (round(gap * width / box.width) for gap in (box.x0 - sheet.x0, sheet.x1 - box.x1))
    top, bottom = (round(gap * height / box.height) for gap in (box.y0 - sheet.y0, sheet.y1 - box.y1))
    picture = picture[max(0, -top) : height + min(0, bottom), max(0, -left) : width + min(0, right)]
    margins = [max(0, margin) for margin in (top, bottom, left, right)]
    return cv2.copyMakeBorder(picture, *margins, cv2.BORDER_CONSTANT, value=(255,) * 3) if any(margins) else picture
