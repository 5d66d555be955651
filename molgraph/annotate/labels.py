"""The number or name that a patent gives each drawing. No label is better than a neighbour's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import takewhile, zip_longest
from typing import NamedTuple

from molgraph.annotate.designations import (
    Title,
    TitleLine,
    is_example,
    is_formula,
    is_worded,
    names_in,
    number_in,
    read_title,
)
from molgraph.annotate.layout import Layout
from molgraph.annotate.places import BLANK_LINE, Places, Side, Spot
from molgraph.annotate.rows import Cell
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.text.short import read_short

_CLEARLY_NEARER = 1.6
_CLOSE = 2.5  # units
_BODY = (0.105, 0.89)  # of the page's height: outside it stand the numbers of columns and pages
_FULL_CELL = 7  # characters


class _Claim(NamedTuple):
    drawing: int
    spot: Spot
    number: str


def find_labels(page: Layout, places: Sequence[Places]) -> tuple[list[str | None], list[Title]]:
    """For each drawing its label, and the title over its figure."""
    return _Labeller(page, places).labels()


class _Labeller:
    def __init__(self, page: Layout, places: Sequence[Places]) -> None:
        self.page, self.places = page, places
        self._read = cache(partial(read_short, page.text))
        self._cells = [self._number_cells(index) for index in range(len(places))]
        self._in_rows = {line for cells in self._cells for cell in cells for line in cell.lines}

    def labels(self) -> tuple[list[str | None], list[Title]]:
        rows = [self._in_row(cells) for cells in self._cells]
        titles = [read_title(self._upwards(own)) for own in self.places]
        claims = [claim for k, row in enumerate(rows) if not row for claim in self._claims(k, titles[k])]
        beside = _settle(claims)
        return [rows[k] or beside.get(k) or self._name(own, titles[k]) for k, own in enumerate(self.places)], titles

    def _number_cells(self, index: int) -> list[Cell]:
        """A row's first cell numbers its substituents, or its largest molecule. A row may hold a second entry."""
        row, compound = self.places[index].row, self.page.compounds[index]
        if not row or not row.before:
            return []
        earlier = [other for other in row.others if other.x0 < compound.box.x0]
        second = [cell for cell in row.before[-1:] if earlier and cell.box.x0 > max(other.x1 for other in earlier)]
        is_fragment = Flag.FRAGMENT in compound.flags.union(*(part.flags for part in compound.parts))
        rivals = [other for other in row.others if not any(other.x0 > cell.box.x0 for cell in row.after)]
        is_main = not second and all(other.area < compound.box.area for other in rivals)
        return second + ([row.before[0]] if row.has_first_cell and (is_fragment or is_main) else [])

    def _in_row(self, cells: Sequence[Cell]) -> str | None:
        """One digit between two substituents is a count, and not a second entry."""
        numbers = zip_longest(map(self._in_cell, cells), cells[1:])
        return next((number for number, later in numbers if number and not (later and len(number) < 2)), None)

    def _in_cell(self, cell: Cell) -> str | None:
        """A long code may wrap, and a name may follow the number. Two numbers are two rows."""
        if len(cell.lines) > 2:
            return None
        first, *rest = map(self._read, cell.lines)
        if named := re.match(r"(\d+[a-z]?) [A-Za-z]{4}", first):
            return named[1]
        if rest and (len(first) >= _FULL_CELL or not number_in(first)):
            return (number_in(first + rest[0]) or number_in(f"{first} {rest[0]}")) if first and rest[0] else None
        return None if rest and (not rest[0] or (number_in(rest[0]) and rest[0][0] != "(")) else number_in(first)

    def _claims(self, index: int, title: Title) -> Iterator[_Claim]:
        own = self.places[index]
        titled = own.title[title.line] if title.number and own.is_alone else None
        if titled and title.number:
            gap = own.title[0].gap(self.page.compounds[index].box) / self.page.unit
            yield _Claim(index, Spot(Side.TITLE, titled, 0 if title.line else gap), title.number)
        under = [spot.box for spot in own.spots if spot.side == Side.UNDER]
        spots = [*own.spots, *([] if any(number_in(self._read(box)) for box in under) else _after_name(own.caption))]
        for spot in spots:
            if spot.box == titled or spot.box in self._in_rows:
                continue
            if (number := number_in(self._read(spot.box))) and self._suits(number, spot, own):
                yield _Claim(index, spot, number)

    def _suits(self, number: str, spot: Spot, own: Places) -> bool:
        """Words may head what follows, or a whole scheme. A bare number may be a datum, a line's or a page's."""
        is_usual = spot.side in (Side.UNDER, Side.MARGIN)
        if is_worded(number) and spot.side == Side.UNDER:
            is_caption = spot.box in own.caption and (own.is_caption_sure or not is_example(number))
            return is_caption or is_formula(number)
        if is_worded(number):
            return not own.is_in_scheme
        if not number.isdigit():
            is_within = any(compound.box.encloses(spot.box) for compound in self.page.compounds)
            return len(number) > 1 or (is_usual and not is_within)
        height, width = self.page.ink.shape
        off_centre = abs(spot.box.centre.real / width - 0.5)
        if spot.box.y1 < _BODY[0] * height or (off_centre < 0.08 and spot.box.y0 > _BODY[1] * height):
            return False
        if spot.side != Side.UNDER and (own.row or (off_centre < 0.025 and int(number) % 5 == 0)):
            return False
        return is_usual or spot.distance < _CLOSE

    def _name(self, own: Places, title: Title) -> str | None:
        if own.is_alone and title.names:
            return title.names[0]
        cells = [*own.row.before, *own.row.after] if own.row and not own.row.others else []
        for lines in (
            own.caption if own.is_caption_sure else (),
            *(cell.lines for cell in cells if cell.box.width > 3 * cell.lines[0].height),
        ):
            read = self.page.text.read(lines[:8])
            if all(read) and (names := names_in([line for line in read if line])):
                return names[0]
        return None

    def _upwards(self, own: Places) -> Iterator[TitleLine]:
        """Where a title's first line is legible, but not all that is under it, all of that is passed over."""
        spelt = {line: text for line in _opener(own.title) if is_worded(text := self._read(line))}
        under = list(takewhile(lambda line: line not in spelt, own.title)) if spelt else []
        skipped = [] if all(self.page.text.read(under)) else under
        for line, above in zip_longest(own.title, own.title[1:]):
            read = None if line in skipped else self.page.text.read([line])[0] or spelt.get(line)
            is_set_off = above is not None and line.y0 - above.y1 > BLANK_LINE * line.height
            yield TitleLine(read or (None if spelt else ""), above is not None and _runs_on(above, line), is_set_off)


def _settle(claims: Sequence[_Claim]) -> dict[int, str]:
    """A number between two drawings goes to the side that the page's undisputed numbers are on."""
    by_box: dict[Rect, list[_Claim]] = defaultdict(list)
    for claim in claims:
        by_box[claim.spot.box].append(claim)
    habit = Counter(own[0].spot.side for own in by_box.values() if len(own) == 1)
    won = [winner for own in by_box.values() if (winner := _winner(own, habit))]
    count = Counter(claim.spot.side for claim in won)

    def is_sure(side: Side, number: str) -> bool:
        """Over a drawing or to its left may stand what belongs to the one before, unless that is the page's way."""
        opposite = {Side.LEFT: Side.RIGHT, Side.OVER: Side.UNDER}.get(side)
        return opposite is None or is_worded(number) or (habit[side] > habit[opposite] and count[side] > 1)

    ranked = sorted(won, key=lambda claim: -claim.spot.side)
    return {claim.drawing: claim.number for claim in ranked if is_sure(claim.spot.side, claim.number)}


def _winner(claims: Sequence[_Claim], habit: Counter[Side]) -> _Claim | None:
    best, *rest = sorted(claims, key=lambda one: (one.spot.distance > 0, -habit[one.spot.side], one.spot.distance))
    for other in rest:
        is_usual = habit[best.spot.side] > habit[other.spot.side]
        is_near = best.spot.side == Side.MARGIN or best.spot.distance < 3 * other.spot.distance
        if not (is_usual and is_near) and other.spot.distance < _CLEARLY_NEARER * best.spot.distance:
            return None
    return best


def _after_name(caption: Sequence[Rect]) -> list[Spot]:
    """A caption's last line, if it is short and centred under the others."""
    short = (line for line in caption[1:][-1:] if line.width < 3 * line.height)
    return [
        Spot(Side.UNDER, line, _CLOSE) for line in short if abs(line.centre.real - caption[0].centre.real) < line.height
    ]


def _runs_on(above: Rect, line: Rect) -> bool:
    """Whether a line continues the paragraph above it."""
    is_flush = abs(line.x0 - above.x0) < line.height
    return is_flush and line.y0 - above.y1 < 1.1 * line.height and above.width > max(line.width, 18 * line.height)


def _opener(title: Sequence[Rect]) -> list[Rect]:
    """The line that may say "Example 7": short, and over nothing but lines centred on it and a paragraph number."""
    lines = [line for count, line in enumerate(title[:5]) if count or line.width > 3.5 * line.height]
    centred = takewhile(lambda line: abs(line.centre.real - lines[0].centre.real) < line.height, lines)
    return [line for line in centred if 3.5 < line.width / line.height < 7][-1:]
