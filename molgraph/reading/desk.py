"""A reader as a recipe sets it up, with a memory of what it has read and perhaps a challenger in its shadow."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from threading import Lock

import numpy as np
from cachetools import LRUCache
from xxhash import xxh3_128_digest

from molgraph.findings import Findings
from molgraph.networks import Networks, load_networks, load_speller, model_id
from molgraph.networks.weights import calibration_of
from molgraph.pixels import Pixels
from molgraph.reading.reader import Reader
from molgraph.reading.recipe import Recipe
from molgraph.reading.shadow import Shadow
from molgraph.sources import Page
from molgraph.structure import Structure
from molgraph.text import load_ocr
from molgraph.verify.calibration import Calibration
from molgraph.voters import OCR, load_voters

MEMORY_BYTES = 64 << 20


class Desk:
    """Has the methods of a `Reader`."""

    def __init__(self, recipe: Recipe, networks: Networks | None = None) -> None:
        self.networks = networks or load_networks(recipe.model)
        ocr = load_ocr(recipe.ocr) if recipe.ocr else None
        calibration = Calibration.read(calibration_of(recipe.model))
        voters, ocr_votes, speller = load_voters(recipe.voters), OCR in recipe.voters, load_speller(recipe.model)
        self._reader = Reader(self.networks, recipe.abbreviations, ocr, voters, calibration, ocr_votes, speller)
        self._shadow = Shadow(model_id(recipe.shadow), partial(_challenger, recipe)) if recipe.shadow else None
        self._memory: LRUCache[Hashable, Findings] = LRUCache(MEMORY_BYTES, _size)
        self._lock = Lock()

    def read_pages(self, pages: Sequence[Page]) -> list[Findings]:
        return self.read(pages, single=False)

    def read_images(self, images: Sequence[Pixels]) -> list[Structure]:
        return [findings.structures[0] for findings in self.read([Page(1, image) for image in images], single=True)]

    def read(self, pages: Sequence[Page], single: bool) -> list[Findings]:
        """Only what is new is read. `single` says that each page is a picture of one drawing."""
        keys = [(single, _fingerprint(page)) for page in pages]
        with self._lock:
            known = {key: self._memory[key] for key in keys if key in self._memory}
        if new := {key: page for key, page in zip(keys, pages, strict=True) if key not in known}:
            known.update(zip(new, self.read_afresh(list(new.values()), single), strict=True))
            with self._lock:
                self._memory.update((key, known[key]) for key in new if _size(known[key]) <= MEMORY_BYTES)
        return [known[key] for key in keys]

    def read_afresh(self, pages: Sequence[Page], single: bool) -> list[Findings]:
        if single:
            found = [Findings([one]) for one in self._reader.read_images([page.pixels for page in pages])]
        else:
            found = self._reader.read_pages(pages)
        return self._shadow.follow(pages, found, single) if self._shadow else found


def _challenger(recipe: Recipe) -> Desk:
    """It keeps off the GPU, whose memory and time are the champion's."""
    return Desk(replace(recipe, model=recipe.shadow, shadow=None), load_networks(recipe.shadow, "cpu"))


def _fingerprint(page: Page) -> Hashable:
    """SHA-256 would take a tenth of an empty page's time."""
    words = hash(tuple(page.text.words))
    return page.pixels.shape, xxh3_128_digest(np.ascontiguousarray(page.pixels).data), words, page.text.is_typeset


def _size(findings: Findings) -> int:
    """Roughly, in bytes."""
    return 2000 + sum(2000 + len(one.crop_png) + 2 * len(one.molblock or "") for one in findings.structures)
