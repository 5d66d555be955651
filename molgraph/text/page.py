"""The text of one page, in the pixels of that page when set upright."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from molgraph.locate.rect import Rect
from molgraph.pixels import Pixels


class Line(NamedTuple):
    box: Rect
    text: str


class Ocr(Protocol):
    def read(self, strips: Sequence[Pixels]) -> list[tuple[str, float]]:
        """The text of each picture of one line, and a confidence."""


@dataclass(frozen=True)
class PageText:
    lines: Sequence[Line] = ()
    """The text layer."""

    def read(self, boxes: Sequence[Rect]) -> list[str | None]:
        """What each box says, where the text layer or OCR can tell. Lines are parted by newlines."""
        return [None for _ in boxes]
