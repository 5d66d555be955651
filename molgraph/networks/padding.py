"""Brings images to the sizes that the networks take."""

import numpy as np

from molgraph.locate.maps import STRIDE, LocatorMaps
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Floats

LOCATOR_STEP, READER_STEP = 32, 16
"""The networks' coarsest strides. Sides are padded to a multiple."""
LOCATOR_MARGIN = 16


def padded_shape(ink: Ink, step: int, margin: int) -> tuple[int, int]:
    height, width = (-(-(side + 2 * margin) // step) * step for side in ink.shape)
    return height, width


def trimmed(maps: Floats, ink: Ink) -> LocatorMaps:
    """Without the margin and the padding that `ink` was given."""
    rim, (height, width) = LOCATOR_MARGIN // STRIDE, (-(-side // STRIDE) for side in ink.shape)
    return LocatorMaps(*maps[:, rim : rim + height, rim : rim + width])


def padded(ink: Ink, step: int, margin: int = 0) -> Ink:
    image = np.zeros(padded_shape(ink, step, margin), np.uint8)
    image[margin : margin + ink.shape[0], margin : margin + ink.shape[1]] = ink
    return image
