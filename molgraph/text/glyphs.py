"""Spells a short line by matching its glyphs against the standard PDF typefaces, in which most patents are set.

It gives nothing unless every glyph is plain to see.
"""

import re
import string
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.masks import blots
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

_FACES = ("tiro", "tibo", "helv", "hebo", "cour", "tiit")
_GLYPHS = (*string.digits, *string.ascii_letters, *"()+*/%=;,'")
_USUAL = (*string.digits, *"()IVXabcde")
_TOUCHING = ("II", "III", "VI", "VII", "VIII", "IV", "IX", "XI", "Ex", "xa", "am", "AM", "un")
_EM, _SIDE = 48, 16  # pixels
_MOST_GLYPHS = 14
_LOWEST = 12  # pixels

_ALIKE = 0.8
_AHEAD = 0.015
_UNUSUAL = 0.025
_SPACE = 0.3  # capital heights
_CONFUSED = str.maketrans("ilo", "110")
_BY_CONTEXT = ((r"(?<=[a-z])[I1](?=[a-z])", "l"), (r"(?<=\d)[Oo](?![a-z])", "0"))
_SUBSCRIPT = (-0.45, 0.25)


class _Types(NamedTuple):
    texts: list[str]
    families: NDArray[np.intp]
    """Glyphs that differ only in size, or only in some faces, share one."""
    shapes: NDArray[np.float32]
    rarities: NDArray[np.float64]
    extents: NDArray[np.float64]
    """The top and the bottom of each, in capital heights from the baseline."""


def spell(ink: Ink) -> str | None:
    pieces = pieces_of(ink) if len(ink) >= max(_LOWEST, ink.shape[1] / _MOST_GLYPHS) else {}
    tall = [box for box in pieces if box.height > 0.42 * len(ink)]
    if not tall or len(pieces) > _MOST_GLYPHS:
        return None
    scores, size, baseline = _fit(np.array([_shape(pieces[box]) for box in tall]), np.array(tall)[:, [1, 3]])
    glyphs = dict(zip(tall, map(_best, scores), strict=True))
    text, end = "", 0
    for box in pieces:
        glyph = glyphs[box] if box in glyphs else _mark(box, size, baseline)
        if glyph is None:
            return None
        if glyph in "Il1" and not pieces[box].any(1).all():
            glyph = "i"
        is_spaced = (
            text and (text[-1].isalpha() or glyph.islower()) and glyph.isalnum() and box.x0 - end > _SPACE * size
        )
        text, end = text + (" " if is_spaced else "") + glyph, box.x1
    for pattern, glyph in _BY_CONTEXT:
        text = re.sub(pattern, glyph, text)
    return text


def _fit(shapes: NDArray[np.float32], extents: NDArray[np.intp]) -> tuple[NDArray[np.float64], float, float]:
    """The best matches propose a size and a baseline. The proposal that suits the whole line tells v from V."""
    types = _types()
    likeness = shapes @ types.shapes.T - types.rarities
    guesses = types.extents[np.argsort(-likeness[:3])[:, :3]]
    sizes = np.diff(extents[:3]) / np.diff(guesses)[..., 0]
    baselines = extents[:3, 1:] - sizes * guesses[..., 1]
    placed = (extents - baselines.reshape(-1, 1, 1)) / sizes.reshape(-1, 1, 1)
    off = np.maximum(abs(placed[..., :1] - types.extents[:, 0]), abs(placed[..., 1:] - types.extents[:, 1]))
    scores = likeness - np.maximum(off - 0.08, 0)
    best = scores.max(2).sum(1).argmax()
    return scores[best], sizes.flat[best], baselines.flat[best]


def _best(scores: NDArray[np.float64]) -> str | None:
    types, best = _types(), scores.argmax()
    rival = scores[types.families != types.families[best]].max()
    return types.texts[best] if scores[best] > max(_ALIKE, rival + _AHEAD) else None


def _mark(box: Rect, size: float, baseline: float) -> str | None:
    """Punctuation is too small to have a shape, but it has its place."""
    height = (baseline - box.centre.imag) / size
    if height < 0.15:
        return "," if box.height > 1.4 * box.width else "."
    if height < 0.6:
        return "-" if box.width > 1.3 * box.height else None
    return "'" if box.height > 1.3 * box.width else None


def pieces_of(ink: Ink) -> dict[Rect, Ink]:
    """From left to right. What stands one over the other, as an i and its dot do, is one piece."""
    numbers, found = blots(np.greater(ink, 80).view(np.uint8))
    pieces: list[tuple[Rect, int]] = []
    for number, box in sorted(found.items(), key=lambda item: item[1]):
        last, its_number = pieces[-1] if pieces else (Rect(0, 0, 0, 0), 0)
        if 2 * (last & box).width > min(last.width, box.width) and (last & box).height < len(ink) / 2:
            numbers[box.slices][numbers[box.slices] == number] = its_number
            pieces[-1] = Rect.union([last, box]), its_number
        elif box.area > 2:
            pieces.append((box, number))
    return {box: (numbers[box.slices] == number) * ink[box.slices] for box, number in pieces}


def _shape(glyph: Ink) -> NDArray[np.float32]:
    """Narrow glyphs are widened part of the way, so that their detail counts and their narrowness too."""
    width = round(_SIDE * min(1, glyph.shape[1] / glyph.shape[0]) ** 0.5 / 2) * 2 or 2
    small = cv2.resize(glyph.astype(np.float32), (width, _SIDE), interpolation=cv2.INTER_AREA)
    margin = (_SIDE - width) // 2 + 1
    shape = cv2.GaussianBlur(cv2.copyMakeBorder(small, 1, 1, margin, margin, cv2.BORDER_CONSTANT), (5, 5), 0.8)
    shape = np.sqrt(shape).ravel()
    shape -= shape.mean()
    return shape / (np.linalg.norm(shape) + 1e-6)


@cache
def _types() -> _Types:
    import pymupdf

    texts: list[str] = []
    shapes, extents = [], []
    specimen = (*_GLYPHS, *_TOUCHING)
    for face in _FACES:
        page = pymupdf.open().new_page(width=3 * _EM, height=2 * _EM * len(specimen))
        page.insert_text((_EM / 4, 1.25 * _EM), specimen, fontname=face, fontsize=_EM, lineheight=2)
        samples = page.get_pixmap(colorspace=pymupdf.csGRAY).samples
        cells = 255 - np.frombuffer(samples, np.uint8).reshape(len(specimen), 2 * _EM, 3 * _EM)
        boxes = [Rect.around(cell > 110) for cell in cells]
        capital = boxes[specimen.index("H")]
        own = [_shape(cell[box.slices]) for cell, box in zip(cells, boxes, strict=True)]
        texts += [*specimen, *string.digits]
        shapes += own + own[:10]
        extents += [((box.y0 - capital.y1) / capital.height, (box.y1 - capital.y1) / capital.height) for box in boxes]
        extents += [_SUBSCRIPT] * 10
    families = np.unique([text.lower().translate(_CONFUSED) for text in texts], return_inverse=True)[1]
    rarities = np.array(
        [0 if text in _USUAL or text in _TOUCHING else _UNUSUAL * (2 if text == "J" else 1) for text in texts]
    )
    return _Types(texts, families, np.array(shapes), rarities, np.array(extents))
