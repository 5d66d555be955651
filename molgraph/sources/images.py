"""Picture files, as a viewer would show them."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from molgraph.pixels import Pixels
from molgraph.sources import limits
from molgraph.sources.errors import DocumentError, NotADocument, PageError
from molgraph.sources.page import TextLayer
from molgraph.sources.publication import Witness

DPI = 300
_PAGE_PIXELS = 2550 * 3300  # a Letter page at that resolution
_FORMATS = ("TIFF", "PNG", "JPEG", "JPEG2000", "GIF", "BMP", "WEBP", "PPM")  # not EPS, which would run Ghostscript


class ImageFile:
    """A picture file. Only a TIFF has pages: the further frames of other formats are previews or animation."""

    def __init__(self, data: bytes) -> None:
        with _decoding(DocumentError):
            self._data, self._image = data, Image.open(io.BytesIO(data), formats=_FORMATS)
            self.page_count = _count_frames(data) if self._image.format == "TIFF" else 1

    def pixels(self, index: int) -> Pixels:
        with _decoding(PageError):
            # A picture holds on to its pixels. Only one with pages stays open, so as not to seek from the start.
            image = self._image if self.page_count > 1 else Image.open(io.BytesIO(self._data), formats=_FORMATS)
            image.seek(index)
            return _displayed(image)

    def page(self, index: int) -> tuple[Pixels, TextLayer]:
        return self.pixels(index), TextLayer()

    def witnesses(self) -> list[Witness]:
        return []


def load_image(image: str | PathLike[str] | bytes | Image.Image | NDArray[Any]) -> Pixels:
    """One picture, from a path, a file's bytes, a PIL image or an array (grey, RGB or RGBA)."""
    try:
        if isinstance(image, np.ndarray | Image.Image):
            with _decoding(DocumentError):
                return _displayed(_from_array(image) if isinstance(image, np.ndarray) else image)
        data = image if isinstance(image, bytes) else Path(image).read_bytes()
        if not data:
            raise DocumentError("the file is empty")
        file = ImageFile(data)
        if file.page_count > 1:
            raise DocumentError(f"the file has {file.page_count} pages: extract it as a document")
        return file.pixels(0)
    except (OSError, NotADocument, PageError) as error:
        raise DocumentError(str(error)) from error


def reading_size(width: int, height: int, x_dpi: float, y_dpi: float) -> tuple[int, int]:
    """The size that makes pixels square and sheds detail far beyond 300 dpi, by a whole factor so lines stay even."""
    if 1.02 < x_dpi / y_dpi < 5:
        height = round(height * x_dpi / y_dpi)
    elif 1.02 < y_dpi / x_dpi < 5:
        width = round(width * y_dpi / x_dpi)
    # A stated resolution is often a default, so a picture shrinks only if it also has more pixels than a page needs.
    excess, dpi = math.sqrt(width * height / _PAGE_PIXELS), max(x_dpi, y_dpi)
    factor = max(1, round(min(excess, dpi / DPI) if dpi >= 150 else excess))
    size = max(1, width // factor), max(1, height // factor)
    limits.check_pixels(*size)
    return size


def grey_if_colourless(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 or _has_colour(pixels) else cv2.extractChannel(pixels, 1)


def _has_colour(rgb: Pixels) -> bool:
    for top in range(0, len(rgb), 64):  # in bands, which stay in the processor's cache
        red, green, blue = cv2.split(rgb[top : top + 64])
        if max(cv2.norm(green, other, cv2.NORM_INF) for other in (red, blue)) > 8:
            return True
    return False


def _count_frames(tiff: bytes) -> int:
    with warnings.catch_warnings():
        # Pillow only warns when the chain of pages breaks off.
        warnings.filterwarnings("error", message="Corrupt EXIF|Truncated File Read")
        for count, _ in enumerate(ImageSequence.Iterator(Image.open(io.BytesIO(tiff))), 1):
            limits.check_pages(count)
    return count


@contextmanager
def _decoding(fault: type[DocumentError | PageError]) -> Iterator[None]:
    """Pillow's decoders raise all manner of errors. They read from memory, so every one is the picture's fault."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise NotADocument("not a picture in a known format") from None
    except Image.DecompressionBombError:
        raise fault(f"the picture is beyond the limit of {limits.PIXELS:,} pixels a page") from None
    except DocumentError, PageError, MemoryError:
        raise
    except Exception as error:
        raise fault(f"the picture is damaged or truncated: {error}") from error


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise DocumentError(f"an array of shape {array.shape} is not a picture")
    return Image.fromarray(_eight_bit(array))


def _eight_bit(samples: NDArray[Any]) -> Pixels:
    """Wider types do not say where white is: take the first usual range that holds the samples."""
    if samples.dtype == np.uint8:
        return samples
    top = samples.max()
    white = next((white for white in (1, 255, 4095, 65535) if top <= white * 1.01), top)
    return (samples * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8)


def _displayed(image: Image.Image) -> Pixels:
    limits.check_pixels(*image.size)
    x_dpi, y_dpi = _resolution(image)
    if (orientation := image.getexif().get(ExifTags.Base.Orientation, 1)) != 1:
        image = ImageOps.exif_transpose(image)
    if orientation in (5, 6, 7, 8):
        x_dpi, y_dpi = y_dpi, x_dpi
    size = reading_size(*image.size, x_dpi, y_dpi)
    image = _opaque(image)
    if size != image.size:
        image = image.resize(size, Image.Resampling.BOX if size[0] < image.width else Image.Resampling.BILINEAR)
    return grey_if_colourless(np.array(image))


def _resolution(image: Image.Image) -> tuple[float, float]:
    x_dpi, y_dpi = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    return (x_dpi, y_dpi) if x_dpi > 0 and y_dpi > 0 else (1, 1)


def _opaque(image: Image.Image) -> Image.Image:
    """The picture in 8-bit grey or RGB, on a background against which its ink shows."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(_eight_bit(np.asarray(image)))
    if not image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L") else "RGB"
        return image if image.mode == mode else image.convert(mode)
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    drawn_in_white = not any(image.convert("L").histogram(alpha)[:224]) and alpha.histogram()[0] > 0
    paper = Image.new("RGB", image.size, "black" if drawn_in_white else "white")
    paper.paste(image, mask=alpha)
    return paper
