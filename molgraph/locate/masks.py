"""Small tools for masks of ones and zeros."""

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink


def box_kernel(height: float, width: float) -> Ink:
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


def look_up(image: np.ndarray, points: NDArray[np.complex128]) -> np.ndarray:
    """The pixel under each point, or the nearest one for a point outside."""
    return image[points.imag.astype(int).clip(0, len(image) - 1), points.real.astype(int).clip(0, image.shape[1] - 1)]


def long_runs(mask: Ink, length: float, level: bool) -> Ink:
    """What belongs to level or upright lines of at least `length`. A pixel's slack lets them be a little skewed."""
    slack = cv2.dilate(cv2.transpose(mask) if level else mask, box_kernel(1, 3))
    # An opening down the columns, eight to a byte, by shifts that double. OpenCV's takes ten times as long.
    length, starts = round(length) | 1, np.packbits(slack, axis=1)
    shifts = [min(2**k, length - 2**k) for k in range((length - 1).bit_length())]
    bits = np.zeros_like(starts)
    for shift in shifts:
        starts = starts[:-shift] & starts[shift:]
    if not starts.any():
        return np.zeros_like(mask)
    bits[: len(starts)] = starts
    for shift in shifts:
        bits[shift:] = bits[shift:] | bits[:-shift]
    runs = np.unpackbits(bits, axis=1, count=slack.shape[1])
    return cv2.transpose(runs) if level else runs


def is_spiky(piece: Ink) -> bool:
    """Whether a piece of ink has the shape of an asterisk or a plus: even about its inked middle, with arms."""
    if min(piece.shape) < max(5, 0.7 * max(piece.shape)) or not piece[len(piece) // 2, piece.shape[1] // 2]:
        return False
    hull = np.zeros_like(piece)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(piece)), 1)
    is_even = np.count_nonzero(piece & piece[:, ::-1]) > 0.6 * np.count_nonzero(piece)
    return bool(is_even and np.count_nonzero(piece) < 0.8 * np.count_nonzero(hull))


def blots(mask: Ink) -> tuple[np.ndarray, dict[int, Rect]]:
    """Numbers the connected pieces of a mask, and gives the rectangle around each."""
    count, numbers, stats, _ = cv2.connectedComponentsWithStats(mask)
    return numbers, {number: Rect.sized(*sizes) for number, sizes in enumerate(stats[1:count, :4].tolist(), 1)}


class Outlines:
    """The connected pieces of a mask, by their edges. That is faster than `blots` on a mask that is mostly empty."""

    def __init__(self, mask: Ink) -> None:
        self._edges, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
        self._holders = nesting[0, :, 3] if self._edges else np.zeros(0, int)
        outer = np.flatnonzero(self._holders < 0).tolist()
        self.rects = {number: Rect.sized(*cv2.boundingRect(self._edges[number])) for number in outer}

    def reaching(self, *masks: Ink) -> list[set[int]]:
        """For each of some other masks, the pieces whose edge runs through it."""
        if not self._edges:
            return [set() for _ in masks]
        x, y = np.concatenate(self._edges)[:, 0].T
        places, pieces = y * masks[0].shape[1] + x, np.where(self._holders < 0, range(len(self._edges)), self._holders)
        starts = np.cumsum([0, *map(len, self._edges[:-1])])
        return [set(pieces[np.maximum.reduceat(mask.take(places), starts) > 0].tolist()) for mask in masks]

    def paint(self, number: int, image: Ink, value: int, corner: tuple[int, int] = (0, 0)) -> None:
        """Fills a piece in an image that has its top left at `corner` of the mask."""
        edges = [self._edges[edge] for edge in (number, *np.flatnonzero(self._holders == number))]
        cv2.fillPoly(image, edges, value, offset=(-corner[0], -corner[1]))


def outlines(mask: Ink) -> list[Rect]:
    return list(Outlines(mask).rects.values())
