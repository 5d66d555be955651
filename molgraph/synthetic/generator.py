"""The source of synthetic tiles and drawings."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
from rdkit import Chem, rdBase

from molgraph.chem.labels import Abbreviations
from molgraph.errors import MolgraphError
from molgraph.pixels import Ink, Pixels
from molgraph.recognise.classes import UNIT
from molgraph.synthetic import renderers
from molgraph.synthetic.artist import Artist
from molgraph.synthetic.corpus import Corpus, parse
from molgraph.synthetic.dice import LEVELS, USUAL, Dice, Luck
from molgraph.synthetic.faithful import abbreviated, depicted, with_random_centres
from molgraph.synthetic.figures import text_sheet
from molgraph.synthetic.fonts import Fonts
from molgraph.synthetic.layout import lay_out, set_down
from molgraph.synthetic.lines import TextLine, draw_line
from molgraph.synthetic.molecule import substituted
from molgraph.synthetic.pages import Cutout, compose_page
from molgraph.synthetic.scene import compose_tile
from molgraph.synthetic.sketch import Sketch, Unreadable
from molgraph.synthetic.style import OVERSAMPLING, RENDERERS, Style
from molgraph.synthetic.tiles import PageTile, Tile
from molgraph.synthetic.wear import WEARS, worn

_UNIT = OVERSAMPLING * UNIT
_FOREIGN = ("rdkit", "indigo")
_ATTEMPTS = 100
_CUTOUTS, _SHEETS = 24, 16
"""How many of each a page tile chooses from. The choice slides along with its index, so neighbours share the work."""


class Drawn(NamedTuple):
    pixels: Pixels
    smiles: str


@contextmanager
def _or_unreadable() -> Iterator[None]:
    """RDKit refuses some molecules, and lays atoms of others on one spot."""
    try:
        with rdBase.BlockLogs():
            yield
    except (ValueError, RuntimeError, ZeroDivisionError) as error:
        raise Unreadable from error


class Generator:
    """Each result depends only on the inputs, the seed and its index. It can be pickled, and then needs no files."""

    def __init__(
        self,
        seed: int = 0,
        molecules: Path | None = None,
        fonts: Path | None = None,
        exclude: Path | None = None,
        augment: Collection[str] = LEVELS,
    ) -> None:
        _check("level of augmentation", augment, LEVELS)
        self.seed, self.augment = seed, frozenset(augment)
        self.corpus, self.fonts = Corpus(molecules, exclude), Fonts(fonts)
        self.renderers = {
            name: share for name, share in RENDERERS.items() if name != "indigo" or renderers.has_indigo()
        }

    @property
    def digest(self) -> str:
        """Of everything but the seed and the code that decides what is drawn."""
        settings = sorted(self.corpus.excluded), sorted(self.augment), self.renderers, Abbreviations.load().digest
        digest = hashlib.sha256(repr((self.corpus.kinds, settings)).encode())
        for face in (*self.fonts.latin, *self.fonts.asian):
            digest.update(face.data)
        return digest.hexdigest()

    def tile(self, index: int) -> Tile:
        luck = self._luck("tile", index)
        first = self._sketch(luck, _UNIT * luck.rendering.around(1.03, 0.15, 0.72, 1.5))
        return compose_tile(first, lambda: self._attempt(luck, first.style), luck)

    def page_tile(self, index: int) -> PageTile:
        """Several times faster for consecutive indices."""
        luck = self._luck("page", index)
        return compose_page(
            lambda: _cutout(self, index // 2 + luck.free.whole(1, _CUTOUTS)),
            lambda: _sheet(self, index // 2000 + luck.free.whole(1, _SHEETS)),
            luck,
        )

    def line(self, index: int) -> TextLine:
        luck = self._luck("line", index)
        return _until_readable(lambda: draw_line(self.fonts, luck), "text in these fonts")

    def drawing(
        self, index: int, smiles: str | None = None, renderer: str | None = None, wear: str | None = None
    ) -> Drawn:
        """One whole molecule, dark on white, with its answer. What is not given is left to chance."""
        check_look(renderer, wear)
        luck, asked = self._luck("drawing", index), parse(smiles or "")
        if smiles is not None and asked is None:
            raise MolgraphError(f"{smiles!r} is not the SMILES of a molecule with a bond")
        name, given = renderer or luck.rendering.weighted(self.renderers), asked and depicted(asked)

        @_or_unreadable()
        def attempt() -> tuple[Sketch, str]:
            mol, answer = given or depicted(with_random_centres(self._pick(luck.free, USUAL), luck.molecule))
            style, dice = Style(_UNIT, self.fonts, name, luck.rendering), luck.rendering
            if name in _FOREIGN:
                return renderers.render(mol, style, dice, exact=False), answer
            molecule = abbreviated(mol, luck.molecule)
            set_down(molecule, style, dice)
            return Artist(molecule, style, False, USUAL, dice).draw(), answer

        sketch, answer = _until_readable(attempt, repr(smiles) if smiles else "any of the molecules")
        ink, _ = worn(sketch.alone(luck.free)[0], wear or luck.image.weighted(WEARS), sketch.style, luck.free)
        return Drawn(cv2.bitwise_not(ink), answer)

    def _luck(self, purpose: str, index: int) -> Luck:
        return Luck.of(Dice(int(self.seed), purpose, int(index)), self.augment)

    def _pick(self, dice: Dice, grafts: Dice) -> Chem.Mol:
        if (mol := self.corpus.pick(dice, grafts)) is None:
            raise Unreadable
        return mol

    def _sketch(self, luck: Luck, unit: float) -> Sketch:
        dice = luck.rendering
        return _until_readable(
            lambda: self._attempt(luck, Style(unit, self.fonts, dice.weighted(self.renderers), dice))
        )

    @_or_unreadable()
    def _attempt(self, luck: Luck, style: Style) -> Sketch:
        invent, dice = luck.molecule, luck.rendering
        mol = self._pick(luck.free, invent)
        if style.renderer in _FOREIGN:
            return renderers.render(depicted(with_random_centres(mol, invent))[0], style, dice, exact=True)
        Chem.Kekulize(mol)
        molecule, straight = lay_out(substituted(mol, invent), style, dice)
        points = molecule.points.copy()
        with suppress(Unreadable):
            return Artist(molecule, style, straight, invent, dice).draw()
        molecule.points = points  # Other labels may fit, and the layout is the dear part.
        return Artist(molecule, style, straight, invent, dice).draw()


@lru_cache(2 * _CUTOUTS)
def _cutout(generator: Generator, index: int) -> Cutout:
    luck = generator._luck("cutout", index)
    return Cutout.of(generator._sketch(luck, _UNIT), luck)


@lru_cache(_SHEETS + 1)
def _sheet(generator: Generator, index: int) -> Ink:
    return text_sheet(generator.fonts, generator._luck("sheet", index).free)


def _until_readable[T](attempt: Callable[[], T], what: str = "any of the molecules") -> T:
    for _ in range(_ATTEMPTS):
        with suppress(Unreadable):
            return attempt()
    raise MolgraphError(f"Cannot draw {what} legibly: {_ATTEMPTS} attempts were invalid, excluded or too crowded")


def check_look(renderer: str | None, wear: str | None) -> None:
    _check("renderer", [renderer] if renderer else [], RENDERERS)
    _check("kind of wear", [wear] if wear else [], WEARS)
    if renderer == "indigo" and not renderers.has_indigo():
        raise MolgraphError("Indigo's renderer is not installed: install molgraph with its extra [train]")


def _check(what: str, names: Collection[str], known: Collection[str]) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise MolgraphError(f"{unknown[0]!r} is not a {what}: choose from {', '.join(known)}")
