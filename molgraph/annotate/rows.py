"""The cells in the same row of a table as a drawing."""

from collections.abc import Sequence
from typing import NamedTuple

from molgraph.annotate.lines import Lines, holds
from molgraph.grouping import connected
from molgraph.locate.rect import Rect

# Lengths are in units.
_OVERHANG = 1.5
_NEARBY = 12.0
_RISE = 3.0
_TALLEST_HEAD = 6.0


class Cell(NamedTuple):
    box: Rect
    lines: Sequence[Rect]


class Row(NamedTuple):
    before: Sequence[Cell]
    """To the left of the drawing, from the left."""
    after: Sequence[Cell]
    others: Sequence[Rect]
    """The other drawings in it."""
    head: Sequence[Cell]
    """The headings of the table's columns, if they are on this page."""
    has_first_cell: bool
    """If that is empty, what comes first is some other column."""

    def heading(self, cell: Cell) -> Sequence[Rect]:
        over = [heading for heading in self.head if (heading.box & cell.box).width > 0]
        return over[0].lines if len(over) == 1 else ()


def row_of(box: Rect, lines: Lines, unit: float) -> Row | None:
    """In a grid a row is all between two rules. In an open table it is what stands level with the drawing."""
    spanning = [rule for rule in lines.rules if rule.x0 < box.x0 + unit and box.x1 - unit < rule.x1]
    rules = sorted((rule for rule in spanning if rule.width > box.width + _OVERHANG * unit), key=lambda rule: rule.y0)
    if not rules:
        return None
    over = [rule for rule in rules if rule.y0 < box.centre.imag]
    under = rules[len(over) :]
    table = min(rules, key=box.gap)
    area = Rect(table.x0, max([round(box.y0 - unit), *(rule.y0 for rule in over)]), table.x1, box.y1)
    if over and under and any((post & area).width > 0 and (post & box).height > box.height / 2 for post in lines.posts):
        ruled = area._replace(y0=over[-1].y0, y1=under[0].y0)
        is_shared = any(holds(ruled, other) and (other & box).width > 0 for other in lines.drawings if other != box)
        area = area if is_shared else ruled
    level = lines.within(area)
    cells = _cells(
        level if any(line.x1 < box.x0 for line in level) else _just_above(box, area, over, lines, unit) or level
    )
    before = [cell for cell in cells if cell.box.x1 < box.x0 + unit / 2]
    nearby = area.grown(_NEARBY * unit) & area._replace(
        y0=rules[0].y0, y1=under[-1].y1 if under else box.y1 + box.height
    )
    return Row(
        before,
        [cell for cell in cells if cell.box.x0 > box.x1 - unit / 2],
        [other for other in lines.drawings if other != box and (other & area).area > other.area / 5],
        _head(over, lines, unit),
        bool(before) and _is_leftmost(before[0].box, nearby, lines),
    )


def _is_leftmost(cell: Rect, nearby: Rect, lines: Lines) -> bool:
    """Whether the rows around have nothing further left, short of a drawing that would make it a second entry."""
    start = max([nearby.x0, *(box.x1 for box in lines.drawings if box.x1 < cell.x0 and (box & nearby).area)])
    return not any(start <= line.x0 and line.x1 < cell.x0 for line in lines.within(nearby))


def _just_above(box: Rect, area: Rect, rules: Sequence[Rect], lines: Lines, unit: float) -> list[Rect]:
    """A row's text may end before its drawing begins. Then that text leaves the drawing's column empty."""
    earlier = [other.y1 for other in (*rules, *lines.drawings) if other.y1 < box.y0 and (other & area).width > 0]
    found = lines.within(area._replace(y0=max([round(box.y0 - _RISE * unit), *earlier])))
    return [] if any((line & box).width > 0 for line in found) else found


def _head(rules: Sequence[Rect], lines: Lines, unit: float) -> list[Cell]:
    """What stands over the nearest rule that has only text just over it."""
    for upper, lower in zip(rules[-2::-1], rules[::-1], strict=False):
        band = lower._replace(y0=upper.y0, y1=lower.y0)
        drawn = [box.y1 for box in lines.drawings if holds(band, box)]
        if band.height < _TALLEST_HEAD * unit and not drawn and (cells := _cells(lines.within(band))):
            return cells
    return []


def _cells(lines: Sequence[Rect]) -> list[Cell]:
    columns = connected(lines, [(one, other) for one in lines for other in lines if (one & other).width > 0])
    return sorted(Cell(Rect.union(own), sorted(own, key=lambda line: line.y0)) for own in columns)
