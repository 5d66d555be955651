"""The text of one page, in the pixels of that page when set upright."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple, Protocol

import numpy as np

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink, Pixels
from molgraph.sources import TextLayer
from molgraph.structure import Box
from molgraph.text.spelling import ILLEGIBLE, UNKNOWN, Spell, Spelling

_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_UNMAPPED = re.compile("[\x00-\x1f\ue000-\uf8ff]")  # what a font without a character map gives
_LEGIBLE = 0.8
_COVERED = 0.75
_TOUCHING = 0.025  # of the fullest row of pixels: a descender that meets the next line


class Line(NamedTuple):
    box: Rect
    text: str


class Note(NamedTuple):
    """A short line that stands alone, such as a caption or a counter-ion."""

    box: Rect
    text: str
    confidence: float = 1.0


class Ocr(Protocol):
    def read(self, strips: Sequence[Pixels]) -> list[tuple[str, float]]:
        """The text of each picture of one line, and a confidence."""


def plain(text: str) -> str:
    """With ordinary digits, brackets and hyphens for subscript, full-width and typographic ones."""
    if text.isascii() and text.isprintable():
        return text
    return _UNMAPPED.sub("\ufffd", unicodedata.normalize("NFKC", text).translate(_DASHES))


@dataclass(frozen=True, eq=False)
class PageText:
    ink: Ink = field(default_factory=lambda: np.zeros((1, 1), np.uint8))
    layer: TextLayer = field(default_factory=TextLayer)
    turns: int = 0
    """Quarter turns, anticlockwise, from the page as displayed to `ink`."""
    ocr: Ocr | None = None
    speller: Spell = lambda _: ILLEGIBLE
    _recognised: dict[Rect, str | None] = field(default_factory=dict, init=False)
    _spelt: dict[Rect, Spelling] = field(default_factory=dict, init=False)

    @property
    def is_typeset(self) -> bool:
        """If not, the text layer is somebody's OCR, which drops and garbles brackets, subscripts and lone digits."""
        return self.layer.is_typeset

    @property
    def is_legible(self) -> bool:
        """Whether what `read` gives is good enough to hold against a drawing."""
        return self.ocr is not None or (self.is_typeset and bool(self.layer.words))

    @cached_property
    def words(self) -> list[Line]:
        """Of the text layer. A box is as tall as its line of type, and so taller than its ink."""
        return [Line(self._upright(word.box), plain(word.text)) for word in self.layer.words]

    @cached_property
    def lines(self) -> list[Line]:
        """Of the text layer, parted at wide gaps such as those between columns."""
        numbered = zip(self.layer.words, self.words, strict=True)
        lines = ([word for _, word in line] for _, line in groupby(numbered, key=lambda pair: pair[0].line))
        return [run for line in lines for run in _runs(line)]

    def read(self, boxes: Sequence[Rect]) -> list[str | None]:
        """What each box says: by a typeset layer, else by OCR, or without that by a scan's layer or the speller."""
        layered = [self.in_layer(box) for box in boxes]
        if not self.ocr and self.is_legible:
            return layered
        if not self.ocr:
            return [text or self._by_speller(box) for box, text in zip(boxes, layered, strict=True)]
        doubtful = [box for box, text in zip(boxes, layered, strict=True) if not (text and self.is_typeset)]
        recognised = dict(zip(doubtful, self.by_ocr(doubtful), strict=True))
        return [recognised.get(box, text) for box, text in zip(boxes, layered, strict=True)]

    def in_layer(self, box: Rect) -> str | None:
        """The words that lie in a box, if they span its ink."""
        if not self.layer.words:
            return None
        near = (self._corners[:, :2] < box[2:]).all(1) & (self._corners[:, 2:] > box[:2]).all(1)
        words = [word for k in np.flatnonzero(near) if _lies_in((word := self.words[k]).box, box)]
        if not words or Rect.union(word.box for word in words).width < _COVERED * self._inked(box).width:
            return None
        text = "\n".join(_joined(row).text for row in in_rows(words, lambda word: word.box))
        return None if "\ufffd" in text else text

    def by_ocr(self, boxes: Sequence[Rect]) -> list[str | None]:
        """None where there is no OCR, or it is unsure."""
        if self.ocr:
            unread = (box for box in boxes if box not in self._recognised)
            strips = {box: [self._strip(line) for line in split_lines(self.ink, box)] for box in unread}
            pictures = [strip for own in strips.values() for strip in own]
            found = iter(self.ocr.read(pictures) if pictures else ())
            for box, own in strips.items():
                read = [next(found) for _ in own]
                self._recognised[box] = "\n".join(plain(text) for text, sure in read if sure > _LEGIBLE) or None
        return [self._recognised.get(box) for box in boxes]

    def spell(self, box: Rect) -> Note:
        """One short line, by a typeset layer or else by the speller."""
        if self.is_typeset and (printed := self.in_layer(box)):
            return Note(box, " ".join(printed.split()))
        if (line := self._inked(box)) not in self._spelt:
            self._spelt[line] = self.speller(self.ink[line.slices]) if line.area else ILLEGIBLE
        return Note(box, *self._spelt[line])

    def _by_speller(self, box: Rect) -> str | None:
        """None unless it is sure of every line."""
        lines = []
        for _, text, confidence in map(self.spell, split_lines(self.ink, box)):
            if confidence < _LEGIBLE or UNKNOWN in text:
                return None
            lines.append(plain(text))
        return "\n".join(lines) or None

    @cached_property
    def _corners(self) -> np.ndarray:
        return np.array([word.box for word in self.words], int).reshape(-1, 4)

    def _inked(self, box: Rect) -> Rect:
        box &= Rect.of(self.ink)
        return Rect.around(self.ink[box.slices] > 100).moved(box.corner)

    def _upright(self, box: Box) -> Rect:
        x0, y0, x1, y1 = box
        for _ in range(self.turns % 4):
            x0, y0, x1, y1 = y0, 1 - x1, y1, 1 - x0
        height, width = self.ink.shape
        return Rect(round(x0 * width), round(y0 * height), round(x1 * width), round(y1 * height))

    def _strip(self, line: Rect) -> Pixels:
        return 255 - np.pad(self.ink[line.slices], line.height // 4 + 1)


def split_lines(ink: Ink, box: Rect) -> list[Rect]:
    """Tight boxes around each line of text in a box. A low band, such as the dot of an i, is no line."""
    box &= Rect.of(ink)
    mask = ink[box.slices] > 100
    counts = np.count_nonzero(mask, axis=1)
    is_inked = np.concatenate([[False], counts > _TOUCHING * counts.max(initial=0), [False]])
    bands = np.flatnonzero(is_inked[1:] != is_inked[:-1]).reshape(-1, 2).tolist()
    tallest = max((end - start for start, end in bands), default=0)
    tall = [(start, end) for start, end in bands if 2 * (end - start) > tallest]
    cuts = [0, *((upper[1] + lower[0]) // 2 for upper, lower in pairwise(tall)), len(mask)] if tall else []
    return [Rect.around(mask[top:end]).moved(box.corner + 1j * top) for top, end in pairwise(cuts)]


def _lies_in(word: Rect, box: Rect) -> bool:
    """A word's box has room at its sides: a 1 fills a third of it."""
    across, down = (word & box.grown(word.height / 6)).width, (word & box).height
    return 2 * across > word.width and 2 * down > min(word.height, box.height)


def in_rows[T](items: Iterable[T], box_of: Callable[[T], Rect]) -> list[list[T]]:
    """Text in the order in which it is read: row by row, each from the left."""
    rows: list[list[T]] = []
    for item in sorted(items, key=lambda item: box_of(item).centre.imag):
        if rows and box_of(item).centre.imag < box_of(rows[-1][0]).y1:
            rows[-1].append(item)
        else:
            rows.append([item])
    return [sorted(row, key=box_of) for row in rows]


def _runs(words: Sequence[Line]) -> Iterator[Line]:
    start = 0
    for end, (one, other) in enumerate(pairwise(words), 1):
        if other.box.x0 - one.box.x1 > 1.5 * one.box.height:
            yield _joined(words[start:end])
            start = end
    yield _joined(words[start:])


def _joined(words: Sequence[Line]) -> Line:
    return Line(Rect.union(word.box for word in words), " ".join(word.text for word in words))
