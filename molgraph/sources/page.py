"""One page of a document, as displayed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from molgraph.pixels import Pixels
from molgraph.structure import Box


class Word(NamedTuple):
    box: Box
    text: str
    line: int
    """The words of one line share it, and come in the order in which they are read."""


@dataclass(frozen=True)
class TextLayer:
    words: Sequence[Word] = ()
    is_typeset: bool = False
    """The words are what is printed, and not what somebody's OCR made of a scan."""


@dataclass(frozen=True)
class Page:
    number: int
    """From 1."""
    pixels: Pixels
    text: TextLayer = TextLayer()
