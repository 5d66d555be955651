"""Seeded chance. A level of augmentation is switched off by giving it dice that always show the usual."""

import cmath
import math
from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LEVELS = ("molecule", "rendering", "image")


class Dice:
    def __init__(self, *seed: object) -> None:
        self._source = Random(repr(seed))

    def chance(self, probability: float) -> bool:
        return self._source.random() < probability

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._source.random()

    def normal(self, sigma: float) -> float:
        return self._source.gauss(0, sigma)

    def one_of[T](self, options: Sequence[T]) -> T:
        return options[int(self._source.random() * len(options))]

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        return self._source.choices(list(weights), list(weights.values()))[0]

    def whole(self, low: int, high: int) -> int:
        return self.one_of(range(low, high + 1))

    def sign(self) -> int:
        return self.one_of((1, -1))

    def span(self, ranges: Mapping[tuple[float, float], float]) -> float:
        return self.between(*self.weighted(ranges))

    def around(self, median: float, sigma: float, low: float, high: float) -> float:
        """Log-normal, within limits."""
        return min(max(median * math.exp(self.normal(sigma)), low), high)

    def heading(self) -> complex:
        return turn(self.between(0, 360))

    def bulk(self) -> np.random.Generator:
        return np.random.default_rng(self._source.getrandbits(63))

    def scatter(self, *shape: int) -> NDArray[np.complex128]:
        return self.bulk().standard_normal((*shape, 2)).view(complex)[..., 0]


class _Usual(Dice):
    """Nothing happens by chance, and of several options the first is taken."""

    def chance(self, probability: float) -> bool:
        return False

    def between(self, low: float, high: float) -> float:
        return (low + high) / 2

    def normal(self, sigma: float) -> float:
        return 0

    def one_of[T](self, options: Sequence[T]) -> T:
        return options[0]

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        return next(iter(weights))


USUAL = _Usual()


class Luck(NamedTuple):
    free: Dice
    """For what varies whatever is switched off: which molecule is drawn, and where."""
    molecule: Dice
    rendering: Dice
    image: Dice

    @classmethod
    def of(cls, dice: Dice, levels: Collection[str]) -> Luck:
        return cls(dice, *(dice if level in levels else USUAL for level in LEVELS))


def turn(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))
