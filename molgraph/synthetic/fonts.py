"""Typefaces, and the shapes of their glyphs."""

import io
import re
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pymupdf
from PIL import ImageFont
from rdkit import RDConfig

from molgraph.errors import MolgraphError
from molgraph.pixels import Ink
from molgraph.recognise.classes import GLYPHS

_SIZE = 56
_MUPDF = ("helv", "hebo", "heit", "tiro", "tibo", "tiit", "cour", "cobo")
_UNLETTERED = re.compile("symbol|ding|D050000L|Z003|math|emoji|Amadeus", re.IGNORECASE)
_PATENT_FACES = re.compile(r"(Nimbus ?(Sans|Roman)|Liberation (Sans|Serif)|Arial|Helvetica|Times( New Roman)?)$")


class Shape(NamedTuple):
    """Lengths are in capital heights, from the start of the baseline."""

    bitmap: Ink
    centre: complex
    width: float
    height: float
    advance: float


class Face:
    """Holds its font file, so that it can travel to a machine that lacks it."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._font = ImageFont.truetype(io.BytesIO(data), _SIZE, layout_engine=ImageFont.Layout.BASIC)
        self._cap = -self._font.getbbox("H", anchor="ls")[1] or _SIZE
        self._shapes: dict[str, Shape] = {}
        self.family, self.cut = map(str, self._font.getname())

    def __reduce__(self) -> tuple[type[Face], tuple[bytes]]:
        return Face, (self.data,)

    def shape(self, char: str) -> Shape:
        if char not in self._shapes:
            mask, origin = self._font.getmask2(char, "L", anchor="ls")
            bitmap = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
            x, y, width, height = cv2.boundingRect(bitmap) if bitmap.size else (0, 0, 0, 0)
            centre = complex(*origin) + complex(x + width / 2, y + height / 2)
            sizes = (size / self._cap for size in (width, height, self._font.getlength(char)))
            self._shapes[char] = Shape(bitmap[y : y + height, x : x + width].copy(), centre / self._cap, *sizes)
        return self._shapes[char]

    def writes(self, text: str) -> bool:
        missing = self.shape("\U0010fffd").bitmap
        return all(self.shape(char).width and not np.array_equal(self.shape(char).bitmap, missing) for char in text)

    @property
    def popularity(self) -> float:
        """Patents are mostly set in Arial or Times."""
        if re.search("Italic|Oblique", self.cut):
            return 0.4
        return (3 if "Bold" in self.cut else 12) if _PATENT_FACES.match(self.family) else 1


class Fonts:
    """The faces under `folder`, or else those that come with PyMuPDF and RDKit."""

    def __init__(self, folder: Path | None = None) -> None:
        faces = _faces_in(folder or Path(RDConfig.RDDataDir, "Fonts"))
        if folder is None:
            faces += [Face(pymupdf.Font(name).buffer) for name in _MUPDF]
        latin = sorted((face for face in faces if face.writes(GLYPHS)), key=lambda face: -face.popularity)
        if not latin:
            raise MolgraphError(f"{folder} holds no TrueType or OpenType font with Latin letters, digits and brackets")
        self.latin = {face: face.popularity for face in latin}
        self.typewriter = [face for face in latin if face.shape("i").advance == face.shape("M").advance] or latin
        self.hand = [face for face in latin if re.search("Comic|Hand", face.family)] or latin
        self.asian = [face for face in faces if face.writes("化")] or [Face(pymupdf.Font("cjk").buffer)]


def _faces_in(folder: Path) -> list[Face]:
    faces = []
    for path in sorted(folder.rglob("*.[oOtT][tT][fFcC]")):
        try:
            faces += [] if _UNLETTERED.search(path.name) or path.name[0] == "." else [Face(path.read_bytes())]
        except OSError as error:
            raise MolgraphError(f"Cannot read the font {path}: {error}") from error
    return faces
