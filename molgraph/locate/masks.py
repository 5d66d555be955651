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
    slack, line = (box_kernel(3, 1), box_kernel(1, length)) if level else (box_kernel(1, 3), box_kernel(length, 1))
    return cv2.morphologyEx(
        cv2.dilate(mask, slack), cv2.MORPH_OPEN, line, borderType=cv2.BORDER_CONSTANT, borderValue=0
    )


def blots(mask: Ink) -> tuple[np.ndarray, dict[int, Rect]]:
    """Numbers the connected pieces of a mask, and gives the rectangle around each."""
    count, numbers, stats, _ = cv2.connectedComponentsWithStats(mask)
    return numbers, {number: Rect.sized(*sizes) for number, sizes in enumerate(stats[1:count, :4].tolist(), 1)}


def outlines(mask: Ink) -> list[Rect]:
    """Like the rectangles of `blots`, but faster on a mask that is mostly empty."""
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [Rect.sized(*cv2.boundingRect(contour)) for k, contour in enumerate(contours) if nesting[0, k, 3] < 0]
