"""The lines of text on a page, found in its ink, without the numbers of its lines and of the page itself."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, pairwise

import numpy as np

from molgraph.annotate.columns import Columns, prose_lines
from molgraph.annotate.layout import Layout
from molgraph.locate.rect import Rect
from molgraph.text.page import split_lines

# Lengths are in page widths.
_LINE_NUMBER = 0.024
_MARGINS = (0.13, 0.9)
_OFF_CENTRE = 0.08
_FOOT = 0.87  # of the page's height

_SPACE = 1.0  # heights of the text
_BAND, _OPEN = 32, 8  # pixels in a band of the page, and the last boxes in it that another may continue
_BURR = 0.25  # units


class Lines:
    def __init__(self, page: Layout) -> None:
        self._page, self._sheet = page, Rect.of(page.ink)
        self.drawings = [compound.box for compound in page.compounds]
        self.rules = _mended([line for line in page.furniture.lines if line.width > line.height], self.drawings)
        self.posts = [line for line in page.furniture.lines if line.width < line.height]
        width, texts = self._sheet.width, page.furniture.texts
        self._columns = Columns([*self.drawings, *self.rules], prose_lines(texts, width), width)
        self._numbers = self._line_numbers(texts)
        self._gutter = round(self._numbers[0].centre.real) if self._numbers else self._columns.gutter
        runs = (line for piece in self._off_the_gutter(texts) for line in split_lines(page.ink, piece))
        kept = [run for run in runs if not self._is_folio(run) and not self._is_burr(run)]
        self.all = sorted(_joined(kept, self._continues), key=lambda line: line.y0)
        """From the top."""
        self._middles = np.reshape(self.all, (-1, 2, 2)).mean(1)

    def column(self, box: Rect) -> Rect:
        """The half of the page that a box is set in, or all of it."""
        gutter = self._gutter
        if self._is_wide(box):
            return self._sheet
        return self._sheet._replace(x1=gutter) if box.centre.real < gutter else self._sheet._replace(x0=gutter)

    def within(self, area: Rect) -> list[Rect]:
        """The lines whose middle lies in an area."""
        return list(compress(self.all, ((area[:2] <= self._middles) & (self._middles < area[2:])).all(1)))

    def _is_folio(self, run: Rect) -> bool:
        """Whether it counts the lines in a margin, or the pages at the foot."""
        width, x = self._sheet.width, run.centre.real
        is_at_foot = run.y0 > _FOOT * self._sheet.height and abs(x / width - 0.5) < _OFF_CENTRE
        is_outside = not _MARGINS[0] < x / width < _MARGINS[1] and not any(rule.x0 < x < rule.x1 for rule in self.rules)
        if run.width > _LINE_NUMBER * width * (2 if is_at_foot else 1) or not (is_at_foot or is_outside):
            return False
        return all(run.gap(box) > 1.5 * self._page.unit for box in self.drawings)

    def _is_burr(self, run: Rect) -> bool:
        """Whether it is what a ragged rule left behind."""
        is_thin = min(run.width, run.height) < _BURR * self._page.unit
        return is_thin and any(run.gap(line) < 3 for line in self._page.furniture.lines)

    def _line_numbers(self, texts: Sequence[Rect]) -> list[Rect]:
        """US grants number their lines between the columns."""
        width, reach = self._sheet.width, 3 * self._page.unit
        narrow = (text for text in texts if text.width < _LINE_NUMBER * width)
        central = [text for text in narrow if abs(text.centre.real / width - 0.5) < _LINE_NUMBER]
        figures = [*self.drawings, *self.rules]
        free = [one for one in central if not any((one & box).width > 0 and one.gap(box) < reach for box in figures)]
        aligned = ([other for other in free if abs(other.centre.real - one.centre.real) < width / 200] for one in free)
        found = max(aligned, key=len, default=[])
        return found if sum(number.y0 < _FOOT * self._sheet.height for number in found) > 1 else []

    def _is_wide(self, box: Rect) -> bool:
        """Whether the page is one column here. Where lines are numbered, it is two."""
        if not self._numbers:
            return self._columns.is_wide(box)
        across = [figure for figure in (*self.drawings, *self.rules) if figure.x0 < self._gutter < figure.x1]
        return bool(across) and max([*across, *self._numbers], key=lambda other: (other & box).height) in across

    def _off_the_gutter(self, texts: Sequence[Rect]) -> Iterator[Rect]:
        """The numbers stand so near to the text that the two run together."""
        band = Rect.union(self._numbers).grown(self._sheet.width / 400) if self._numbers else Rect(0, 0, 0, 0)
        for text in texts:
            if (text & band).width <= 0 or self._is_wide(text):
                yield text
            else:
                yield from (side for side in (text._replace(x1=band.x0), text._replace(x0=band.x1)) if side.area)

    def _continues(self, line: Rect, run: Rect) -> bool:
        if run.x0 - line.x1 > _SPACE * max(line.height, run.height):
            return False
        is_level = 2 * (line & run).height > min(line.height, run.height)
        gap = Rect(line.x1, run.y0, run.x0, run.y1)
        return is_level and not any((post & gap).area for post in self.posts)


def holds(area: Rect, box: Rect) -> bool:
    """Whether the middle of a box lies in an area."""
    return 2 * area.x0 <= box.x0 + box.x1 < 2 * area.x1 and 2 * area.y0 <= box.y0 + box.y1 < 2 * area.y1


def stacked(lines: Sequence[Rect], leading: float) -> list[Rect]:
    """The first lines, up to a gap of more than `leading` times their height."""
    ends = (k for k, (one, other) in enumerate(pairwise(lines), 1) if -(one & other).height > leading * one.height)
    return list(lines[: next(ends, None)])


def _mended(rules: Sequence[Rect], drawings: Sequence[Rect]) -> list[Rect]:
    """Wiping off a drawing breaks the rule that it touches."""

    def continues(one: Rect, other: Rect) -> bool:
        gap = Rect(one.x1, one.y0, other.x0, one.y1).grown(one.height)
        return gap.width < 4 * one.height or any(
            gap.width - (gap & box).width < 4 * one.height and gap.gap(box) < 2 * one.height for box in drawings
        )

    return _joined(rules, continues)


def _joined(boxes: Sequence[Rect], continues: Callable[[Rect, Rect], bool]) -> list[Rect]:
    """From left to right, each box is added to one that it continues."""
    bands: dict[int, list[Rect]] = defaultdict(list)
    for box in sorted(boxes):
        band = (box.y0 + box.y1) // (2 * _BAND)
        near = ((other, one) for other in (band, band - 1, band + 1) for one in bands[other][-_OPEN:])
        for other, one in near:
            if one.y1 > box.y0 and box.y1 > one.y0 and continues(one, box):
                bands[other].remove(one)
                box = Rect.union([one, box])
                break
        bands[band].append(box)
    return [box for own in bands.values() for box in own]
