"""Points are complex numbers, with y downwards."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

type Points = NDArray[np.complex128]


def direction(step: complex) -> complex:
    return step / abs(step)


def distance(these: Sequence[complex] | Points, those: Sequence[complex] | Points) -> float:
    """The least distance from one set of points to another."""
    return float(abs(np.asarray(these)[:, None] - np.asarray(those)).min(initial=np.inf))


def corners(points: Points, margin: float = 0) -> tuple[complex, complex]:
    x, y = points.real, points.imag
    return complex(x.min() - margin, y.min() - margin), complex(x.max() + margin, y.max() + margin)


def clearance(points: Points, ends: NDArray[np.intp]) -> NDArray[np.float64]:
    """How near any point comes to a bond that is not its own. `points` may hold several layouts, one to a row."""
    start = points[..., ends[:, 0], None]
    step = points[..., ends[:, 1], None] - start
    along = (points[..., None, :] - start) / step
    gaps = abs((along - along.real.clip(0, 1)) * step)
    gaps[..., np.arange(len(ends))[:, None], ends] = np.inf
    return gaps.min((-2, -1))


def fixed_point(points: Points) -> NDArray[np.int32]:
    """For OpenCV's `shift=4`. It puts whole numbers at the centres of pixels, and we at their corners."""
    return np.rint((points[..., None] * 16 - (8 + 8j)).view(float)).astype(np.int32)
