"""The two forms that a picture takes."""

import numpy as np
from numpy.typing import NDArray

type Pixels = NDArray[np.uint8]
"""A picture as displayed, opaque and with square pixels: grey (height, width) or RGB (height, width, 3)."""

type Ink = NDArray[np.uint8]
"""How much ink lies on each pixel, (height, width): 0 is paper, 255 is full ink."""
