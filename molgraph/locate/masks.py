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
    slack = cv2.dilate(mask, box_kernel(3, 1) if level else box_kernel(1, 3))
    rows = cv2.copyMakeBorder(slack, 0, 0, 0, 1, cv2.BORDER_CONSTANT, value=0)  # So that no line runs on to the next.
    # An opening by shifts that double, which takes a quarter of the time of OpenCV's by a long kernel.
    length, pitch = round(length) | 1, 1 if level else rows.shape[1]
    shifts = [pitch * min(2**k, length - 2**k) for k in range((length - 1).bit_length())]
    starts, runs = rows.ravel(), np.zeros(rows.size, np.uint8)
    for shift in shifts:
        starts = starts[:-shift] & starts[shift:]
    if starts.any():
        runs[: len(starts)] = starts
        for shift in shifts:
            runs[shift:] = runs[shift:] | runs[:-shift]
    return runs.reshape(rows.shape)[:, :-1]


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


def outlines(mask: Ink) -> list[Rect]:
    """Like the rectangles of `blots`, but faster on a mask that is mostly empty."""
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [Rect.sized(*cv2.boundingRect(contour)) for k, contour in enumerate(contours) if nesting[0, k, 3] < 0]
