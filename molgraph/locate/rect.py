"""Rectangles of whole pixels. Points are complex numbers: x + yj, with y downwards."""

from collections.abc import Iterable
from math import ceil, floor, hypot
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray


class Rect(NamedTuple):
    x0: int
    y0: int
    x1: int
    y1: int

    @classmethod
    def of(cls, image: np.ndarray) -> Self:
        return cls(0, 0, image.shape[1], image.shape[0])

    @classmethod
    def sized(cls, x: int, y: int, width: int, height: int) -> Self:
        return cls(int(x), int(y), int(x + width), int(y + height))

    @classmethod
    def around(cls, mask: NDArray[np.bool_]) -> Self:
        """The least rectangle that holds all of a mask; empty if the mask is."""
        return cls.sized(*cv2.boundingRect(mask.view(np.uint8)))

    @classmethod
    def spanning(cls, points: NDArray[np.complex128]) -> Self:
        x, y = points.real, points.imag
        return cls(floor(x.min()), floor(y.min()), floor(x.max()) + 1, floor(y.max()) + 1)

    @classmethod
    def union(cls, rects: Iterable[Rect]) -> Self:
        x0, y0, x1, y1 = zip(*rects, strict=True)
        return cls(min(x0), min(y0), max(x1), max(y1))

    @property
    def width(self) -> int:
        return self.x1 - self.x0

    @property
    def height(self) -> int:
        return self.y1 - self.y0

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def corner(self) -> complex:
        return complex(self.x0, self.y0)

    @property
    def centre(self) -> complex:
        return complex(self.x0 + self.x1, self.y0 + self.y1) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y0, self.y1), slice(self.x0, self.x1)

    def grown(self, margin: float) -> Rect:
        by = ceil(margin)
        return Rect(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def moved(self, by: complex) -> Rect:
        return Rect.sized(self.x0 + int(by.real), self.y0 + int(by.imag), self.width, self.height)

    def scaled(self, factor: float) -> Rect:
        return Rect(floor(self.x0 * factor), floor(self.y0 * factor), ceil(self.x1 * factor), ceil(self.y1 * factor))

    def __and__(self, other: Rect) -> Rect:
        return Rect(max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1))

    def encloses(self, other: Rect) -> bool:
        return self.x0 <= other.x0 and self.y0 <= other.y0 and other.x1 <= self.x1 and other.y1 <= self.y1

    def gap(self, other: Rect) -> float:
        """The distance between two rectangles; 0 where they overlap."""
        shared = self & other
        return hypot(min(shared.width, 0), min(shared.height, 0))

    def distances(self, points: NDArray[np.complex128] | complex) -> NDArray[np.float64]:
        """How far each point lies outside."""
        x, y = np.asarray(points).real, np.asarray(points).imag
        return np.hypot(x - x.clip(self.x0, self.x1), y - y.clip(self.y0, self.y1))

    def holds(self, points: NDArray[np.complex128]) -> NDArray[np.bool_]:
        return self.distances(points) == 0
