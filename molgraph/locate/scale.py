"""Measures the scale of an image that holds one drawing."""

from collections.abc import Sequence

import numpy as np

from molgraph.locate.maps import Locate, rescale
from molgraph.pixels import Ink

_FIRST_SIDE = 130
BEST_UNIT = 16
"""The locator is surest of a unit near this many pixels."""
_GOOD_UNITS = (10, 24)
_LARGEST_FACTOR = 3
_ROUNDS = 3
_SEEN = 0.9
_FAINT, _PLAIN = 110, 200


def measure_units(inks: Sequence[Ink], locate: Locate) -> list[float]:
    """Each image's unit in its own pixels, found by zooming until the locator sees it at a size it knows well."""
    units = [0.0] * len(inks)
    factors = dict(enumerate(map(_first_factor, inks)))
    for _ in range(_ROUNDS):
        if not factors:
            break
        trials, factors = factors, {}
        found = locate([rescale(inks[index], factor) for index, factor in trials.items()])
        for (index, factor), maps in zip(trials.items(), found, strict=True):
            seen = float(np.exp(np.average(maps.log_unit, weights=maps.inside**4 + 1e-12)))
            units[index] = seen / factor
            if maps.inside.max() < _SEEN:  # A drawing of few atoms fills the image, and is too large to be known.
                factors[index] = factor / 2
            elif not _GOOD_UNITS[0] < seen < _GOOD_UNITS[1]:
                factors[index] = min(BEST_UNIT / units[index], _LARGEST_FACTOR)
    return units


def _first_factor(ink: Ink) -> float:
    """A large molecule that is shrunk until its strokes fade would pass for a small one."""
    factor = min(1.0, _FIRST_SIDE / np.sqrt(ink.size))
    strongest = max(int(rescale(ink, factor).max()), _PLAIN // _LARGEST_FACTOR)
    return min(1.0, factor * _PLAIN / strongest) if strongest < _FAINT else factor
