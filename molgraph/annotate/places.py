"""Where the text that may be about a drawing stands. Nothing is read here, so that little need be read later."""

from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from molgraph.annotate.layout import Layout
from molgraph.annotate.lines import Lines, holds, stacked
from molgraph.annotate.rows import Row, row_of
from molgraph.locate.rect import Rect
from molgraph.text.page import in_rows
from molgraph.verify.compound import Compound
from molgraph.verify.neighbours import Sighting, within_sight

# Lengths are in units.
_CAPTION_REACH = 3.0
_MARGIN_RISE = 2.5
_LONGEST_LABEL = 9.0
_LOWEST = 0.28
_TOUCHING = 0.35
_BY_AN_ATOM = 0.8
_TITLE_REACH = 8.0

BLANK_LINE = 1.3  # heights of a line
_CAPTION_LINES = 4
_TITLE_LINES = 6
_RIGHT_MARGIN = 0.86  # of the column's width


class Side(IntEnum):
    """The likeliest first."""

    MARGIN = 0
    """At the right margin, by the top of the drawing, as US patents have it."""
    UNDER = 1
    RIGHT = 2
    TITLE = 3
    LEFT = 4
    OVER = 5


class Spot(NamedTuple):
    side: Side
    box: Rect
    distance: float


@dataclass(frozen=True)
class Places:
    row: Row | None = None
    spots: Sequence[Spot] = ()
    """Short lines that stand by themselves."""
    caption: Sequence[Rect] = ()
    is_caption_sure: bool = False
    """It is nearer to the drawing than to what follows, which it might otherwise head."""
    title: Sequence[Rect] = ()
    """The lines over the figure that the drawing is in, from the nearest up."""
    passage: Sequence[Rect] = ()
    """The lines under that figure, down to the next."""
    is_in_scheme: bool = False
    is_alone: bool = False
    """It is all of its figure."""


def find_places(page: Layout, in_schemes: Collection[int]) -> list[Places]:
    lines = Lines(page)
    return [_Finder(page, lines, compound).places(k in in_schemes) for k, compound in enumerate(page.compounds)]


class _Finder:
    def __init__(self, page: Layout, lines: Lines, compound: Compound) -> None:
        self.page, self.lines, self.compound = page, lines, compound
        self.box, self.unit, self.column = compound.box, compound.unit, lines.column(compound.box)
        self.others = [box for box in lines.drawings if box != self.box and (box & self.column).width > 0]
        self.texts = lines.within(self.column)

    def places(self, in_scheme: bool) -> Places:
        row = None if in_scheme else row_of(self.box, self.lines, self.unit)
        (caption, is_sure), figure = self._caption(), self._figure()
        title, passage = ([], []) if row else self._around(figure)
        passage = [line for line in passage if line not in caption or line.width > _LONGEST_LABEL * self.unit]
        level, signs = self._level(), [*self.page.furniture.pluses, *self.page.furniture.lines]
        is_alone = figure == self.box and not (in_scheme or row or any(holds(level, sign) for sign in signs))
        return Places(row, list(self._spots()), caption, is_sure, title, passage, in_scheme, is_alone)

    def _level(self) -> Rect:
        return self.column._replace(y0=self.box.y0, y1=self.box.y1)

    def _spots(self) -> Iterator[Spot]:
        part = self.compound.parts[0]
        around = self._level().grown(_CAPTION_REACH * self.unit + 1) & self.column
        taken = [ion.box for other in self.page.compounds for ion in other.ions]
        short = [
            line
            for line in self.lines.within(around)
            if line.width < _LONGEST_LABEL * self.unit and line.height > _LOWEST * self.unit
            if not any(holds(ion, line) for ion in taken)
        ]
        by_atoms = [line for line in short if line.width < self.unit and part.distance(line) < _BY_AN_ATOM]
        found = [
            Spot(side, line, distance)
            for line in short
            if (side := self._side(line)) is not None and not (line in by_atoms and by_atoms[2:])
            if (distance := part.distance(line)) > _TOUCHING
        ]
        for side in Side:
            spot = min((spot for spot in found if spot.side == side), key=lambda spot: spot.distance, default=None)
            if spot and not self._is_leftover(spot.box) and self._is_apart(spot.box) and self._is_in_view(spot):
                yield spot

    def _is_leftover(self, line: Rect) -> bool:
        """Whether it is the end of a stroke that was wiped off with a drawing."""
        around = (line.grown(3) & Rect.of(self.page.ink)).slices
        return bool((self.page.text.ink[around] - self.page.ink[around]).max() > 100)

    def _side(self, line: Rect) -> Side | None:
        box, unit, at = self.box, self.unit, line.centre
        is_flush = line.x1 > self.column.x0 + self._margin() and at.real > box.centre.real + box.width / 4
        if is_flush and box.y0 - _MARGIN_RISE * unit < at.imag < box.y0 + unit / 2:
            return Side.MARGIN
        if box.x0 < at.real < box.x1 and abs(at.imag - box.centre.imag) > box.height / 4:
            return Side.UNDER if at.imag > box.centre.imag else Side.OVER
        if box.y0 - unit / 2 < at.imag < box.y1 + unit:
            return Side.RIGHT if at.real > box.x1 else Side.LEFT if at.real < box.x0 else None
        return None

    def _margin(self) -> float:
        """The left column ends at the gutter, and the right one a page's margin short of the edge."""
        is_left = self.column.x1 < self.page.ink.shape[1]
        return _RIGHT_MARGIN * self.column.width - (0 if is_left else 0.08 * self.page.ink.shape[1])

    def _is_apart(self, line: Rect) -> bool:
        """Whether it is not the end of a paragraph, nor a piece of a line."""
        close = line.grown(0.8 * line.height)
        longest = max(self.box.width, _LONGEST_LABEL * self.unit)
        before = self.lines.within(self.column._replace(y0=close.y0 - 2 * line.height, y1=line.y1))
        return not any(other.width > longest and (other & close).area for other in before)

    def _is_in_view(self, spot: Spot) -> bool:
        """What is far off belongs to a drawing only if that has the line to itself."""
        is_far = spot.box.gap(self.box) > _CAPTION_REACH * self.unit
        if spot.side == Side.MARGIN or (spot.side == Side.RIGHT and is_far):
            between = Rect(self.box.x1, min(self.box.y0, spot.box.y0), spot.box.x0, self.box.y1)
            is_shared = any((other & self.box).height > min(other.height, self.box.height) / 2 for other in self.others)
            return not is_shared and (spot.side == Side.MARGIN or not self.lines.within(between))
        return not is_far and any(seen.is_clear for seen in self._sightings(spot.box))

    def _sightings(self, line: Rect) -> list[Sighting]:
        near = self.lines.within(Rect.union([line, self.box]).grown(_CAPTION_REACH * self.unit))
        short = [one for one in near if one.width < _LONGEST_LABEL * self.unit]
        return within_sight(line, [self.compound], replace(self.page.furniture, texts=near, phrases=short))

    def _caption(self) -> tuple[list[Rect], bool]:
        """The few lines that are stacked under the drawing, and whether they are surely its own."""
        box, unit = self.box, self.unit
        below = box._replace(y0=box.y1 - round(unit / 2), y1=self.column.y1)
        lines = [
            line for line in self.texts if line.y0 + line.y1 > 2 * below.y0 and line.x0 < box.x1 and box.x0 < line.x1
        ]
        end = min((other.y0 for other in self.others if (other & below).area), default=self.column.y1)
        under = stacked([line for line in lines if line.y0 < end], leading=0.9)
        if not 0 < len(under) <= _CAPTION_LINES or under[0].gap(box) > _CAPTION_REACH * unit:
            return [], False
        whole, follows = Rect.union(under), min([end, *(line.y0 for line in lines[len(under) :])])
        is_shared = any((other & whole).width > 0 and (other & box).height > 0 for other in self.others)
        is_sure = follows - whole.y1 >= whole.y0 - box.y1
        is_set_off = follows < end and follows - whole.y1 > BLANK_LINE * under[0].height
        is_caption = not is_shared and (is_sure or is_set_off) and self._sightings(under[0])
        return (under, is_sure) if is_caption else ([], False)

    def _figure(self) -> Rect:
        """Around the drawings that no line of prose parts from this one."""
        if not self.others:
            return self.box
        middle = bisect(self.texts, self.box.centre.imag, key=lambda line: line.y0)
        top = next((line.y1 for line in reversed(self.texts[:middle]) if self._parts_figures(line)), 0)
        end = next((line.y0 for line in self.texts[middle:] if self._parts_figures(line)), self.column.y1)
        return Rect.union([self.box, *(other for other in self.others if top < other.centre.imag < end)])

    def _parts_figures(self, line: Rect) -> bool:
        """Whether it is as wide as a word and a number, and has its height to itself."""
        boxes = (self.box, *self.others)
        return line.width > 4 * line.height and not any(box.y0 < line.y1 and line.y0 < box.y1 for box in boxes)

    def _around(self, figure: Rect) -> tuple[list[Rect], list[Rect]]:
        bounds = [*self.others, *(rule for rule in self.lines.rules if (rule & figure).width > figure.width / 2)]
        top = max((box.y1 for box in self.others if box.y1 <= figure.y0), default=0)
        end = min((box.y0 for box in bounds if box.y0 >= figure.y1), default=self.column.y1)
        title = _levelled(self.lines.within(self.column._replace(y0=top, y1=figure.y0))[-3 * _TITLE_LINES :])[::-1][
            :_TITLE_LINES
        ]
        passage = _levelled(self.lines.within(self.column._replace(y0=figure.y1, y1=end)))
        return title if title and figure.y0 - title[0].y1 < _TITLE_REACH * self.unit else [], passage


def _levelled(lines: Sequence[Rect]) -> list[Rect]:
    """One box for all that stands at the same height."""
    return [Rect.union(row) for row in in_rows(lines, lambda line: line)]
