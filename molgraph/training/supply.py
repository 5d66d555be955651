"""Which tiles a batch has: some drawn by the generator, and some from folders of stored ones."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from molgraph.pixels import Ink
from molgraph.synthetic import LEVELS, Generator
from molgraph.synthetic.tiles import PageTile, Tile, load_tiles
from molgraph.training.settings import Settings, TrainingError

IGNORED = -100
"""The class of what has no known answer, such as padding."""
PREFIXES = {Tile: "tiles", PageTile: "pages"}
"""How the names of stored files begin."""


class Pick(NamedTuple):
    is_stored: bool
    number: int


def generator_for(settings: Settings) -> Generator:
    augment = [level for level in LEVELS if level not in settings.without]
    return Generator(settings.seed, settings.molecules, settings.fonts, settings.exclude, augment)


class Supply[AnyTile: (Tile, PageTile)]:
    def __init__(self, kind: type[AnyTile], settings: Settings) -> None:
        self.settings = settings
        generator = generator_for(settings)
        self._draw: Callable[[int], AnyTile] = getattr(generator, "tile" if kind is Tile else "page_tile")
        self._stored: list[AnyTile] = []
        digest = hashlib.sha256(generator.digest.encode())
        for folder in settings.tiles:
            if not (files := sorted(folder.glob(f"{PREFIXES[kind]}-*.npz"))):
                raise TrainingError(f"{folder} has no {PREFIXES[kind]}-*.npz, which the {settings.task} learns from")
            for file in files:
                self._stored += load_tiles(file, kind)
                digest.update(file.read_bytes())
        self.digest = digest.hexdigest()[:16]

    def random(self, *numbers: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, *numbers])

    def picks(self, batch: int) -> list[Pick]:
        size, pool, random = self.settings.batch, self.settings.synthetic, self.random(0, batch)
        stored = random.binomial(size, self.settings.stored_share) if self._stored else 0
        picks = []
        for number in range(batch * size, (batch + 1) * size - stored):
            picks.append(Pick(False, number if pool is None or number < pool else int(random.integers(pool))))
        for _ in range(stored):
            picks.append(Pick(True, int(random.integers(len(self._stored)))))
        return picks

    def tile(self, pick: Pick) -> AnyTile:
        return self._stored[pick.number] if pick.is_stored else self._draw(pick.number)

    def lit(self, ink: Ink, random: np.random.Generator) -> Ink:
        """Now and then with softer or harder edges, or paler. Tinted paper never reaches the networks."""
        if "image" in self.settings.without:
            return ink
        gamma, strength = np.where(random.random(2) < (0.4, 0.25), random.uniform((0.6, 0.6), (1.5, 1)), 1)
        return cv2.LUT(ink, np.rint(255 * strength * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))
