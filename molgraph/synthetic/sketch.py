"""A drawing before it is painted: its ink as shapes, and the truth about it."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Script
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.geometry import Points, corners, direction, fixed_point
from molgraph.synthetic.lettering import Glyph, centres, move, on_the_line, set_row
from molgraph.synthetic.style import Style


class Unreadable(Exception):
    """Nobody could tell from this attempt what was meant, so another is made."""


class Sketch:
    def __init__(self, style: Style) -> None:
        self.style = style
        self.keypoints: list[tuple[complex, int, Script]] = []
        self.edges: list[tuple[int, int, Edge]] = []
        self.decoys: list[complex] = []
        self.arrows: list[tuple[complex, complex]] = []
        self.pluses: list[complex] = []
        self.segments: list[tuple[complex, complex]] = []
        self.polygons: list[Sequence[complex]] = []
        self.circles: list[tuple[complex, float, int, int]] = []
        """Centre, radius, shade, and the width of the line or `cv2.FILLED`."""
        self.glyphs: list[Glyph] = []
        self.notes: list[Glyph] = []

    def mark(self, point: complex, node: int, script: Script = Script.BASE) -> int:
        self.keypoints.append((point, node, script))
        return len(self.keypoints) - 1

    def mark_row(self, row: Sequence[Glyph]) -> list[int]:
        marked = [self.mark(glyph.centre, glyph.node, glyph.script) for glyph in row]
        self.edges += [(left, right, Edge.TEXT) for left, right in pairwise(marked)]
        return marked

    def mark_label(self, rows: Sequence[Sequence[Glyph]], atom: complex) -> list[int]:
        """Gives the keypoints that bonds may end on. Further rows hang from the glyph at the atom."""
        first = self.mark_row(rows[0])
        for row in rows[1:]:
            self.edges.append((self.nearest(first, atom), self.mark_row(row)[0], Edge.STACK))
        allowed = centres(on_the_line(rows[0]))
        return [index for index in first if self.keypoints[index][0] in allowed]

    def nearest(self, keypoints: Sequence[int], point: complex) -> int:
        if len(keypoints) == 1:
            return keypoints[0]
        return min(keypoints, key=lambda index: abs(self.keypoints[index][0] - point))

    def join(self, sites: tuple[Sequence[int], Sequence[int]], start: complex, end: complex, kind: Edge) -> None:
        """Records a bond whose ink runs from `start` to `end`. At each label it ends on the glyph that it points at."""
        onwards = direction(end - start) * 0.6 * self.style.cap
        self.edges.append((self.nearest(sites[0], start - onwards), self.nearest(sites[1], end + onwards), kind))

    def write(self, rows: Sequence[Sequence[Glyph]], atom: complex = 0) -> list[int]:
        cap = self.style.cap
        for glyph in (glyph for row in rows for glyph in row):
            self.glyphs.append(glyph)
            if self.style.circles_charges and glyph.script is Script.SUPER and glyph.char in "+-":
                glyph.width, glyph.height = min(glyph.width, 0.4 * cap), min(glyph.height, 0.4 * cap)
                self.circles.append((glyph.centre, 0.3 * cap, 255, max(1, round(0.06 * cap))))
        return self.mark_label(rows, atom)

    def set_note(self, markup: str, centre: complex, size: float, dice: Dice) -> list[Glyph]:
        """`size` is relative to the labels."""
        fonts = self.style.fonts
        face = dice.weighted(fonts.latin) if dice.chance(0.4) else None
        if max(markup) > "\N{EN DASH}":
            face = dice.one_of(fonts.asian)
        row = set_row(markup, self.style, face, size * self.style.cap)
        return move(row, centre - (row[0].centre + row[-1].centre).real / 2) if row else row

    def note(self, row: Sequence[Glyph]) -> None:
        self.notes += row
        self.decoys += centres(row[:4])

    def line(self, *points: complex) -> None:
        self.segments += pairwise(points)

    def circle(self, centre: complex, radius: float) -> None:
        self.circles.append((centre, radius, 255, self.style.width))

    def points(self) -> Points:
        """Roughly where the ink is."""
        marked = [point for point, _, _ in self.keypoints]
        middles = [(marked[first] + marked[second]) / 2 for first, second, _ in self.edges]
        others = [end for arrow in self.arrows for end in arrow] + self.pluses + centres(self.notes)
        return np.array(marked + middles + others + [(p + q) / 2 for p, q in self.segments[::2]], complex)

    def paint(self, canvas: Ink, offset: complex, dice: Dice) -> None:
        style = self.style
        kind = cv2.LINE_AA if style.smooth else cv2.LINE_8
        for centre, radius, shade, width in sorted(self.circles, key=lambda circle: circle[2]):
            at = fixed_point(np.array(centre + offset)).tolist()
            cv2.circle(canvas, at, int(16 * radius), shade, width, kind, shift=4)
        if self.segments:
            lines = np.array(self.segments) + offset
            lines = _unsteady(lines, dice) if style.by_hand else lines
            cv2.polylines(canvas, fixed_point(lines), False, 255, style.width, kind, shift=4)
        for polygon in self.polygons:
            cv2.fillPoly(canvas, [fixed_point(np.array(polygon) + offset)], 255, kind, shift=4)
        for glyph in self.glyphs + self.notes:
            bitmap = _handwritten(glyph.bitmap, dice) if style.by_hand else glyph.bitmap
            if style.tinted and glyph.char not in "C":  # As a coloured atom comes out in grey.
                bitmap = cv2.convertScaleAbs(bitmap, alpha=0.45 + 0.12 * (ord(glyph.char) % 5))
            stamp(canvas, bitmap, glyph.centre + offset, max(2, round(glyph.width)), max(2, round(glyph.height)))

    def alone(self, dice: Dice) -> tuple[Ink, complex]:
        """Painted on a canvas that just holds it, and where its origin lies there."""
        low, high = corners(self.points(), 0.8 * self.style.bond + self.style.cap)
        canvas = np.zeros((int((high - low).imag / 2) * 2, int((high - low).real / 2) * 2), np.uint8)
        self.paint(canvas, -low, dice)
        return canvas, -low


def stamp(canvas: Ink, bitmap: Ink, centre: complex, width: int, height: int) -> None:
    x, y = round(centre.real - width / 2), round(centre.imag - height / 2)
    if -width < x < canvas.shape[1] and -height < y < canvas.shape[0]:
        method = cv2.INTER_AREA if len(bitmap) > 2 * height else cv2.INTER_LINEAR
        patch = canvas[max(y, 0) : y + height, max(x, 0) : x + width]
        sized = cv2.resize(bitmap, (width, height), interpolation=method)[max(-y, 0) :, max(-x, 0) :]
        np.maximum(patch, sized[: patch.shape[0], : patch.shape[1]], out=patch)


def _unsteady(segments: Points, dice: Dice) -> Points:
    """Bows each line, and lets its ends miss a little."""
    t, step = np.linspace(0, 1, 7), np.diff(segments)
    sway = dice.scatter(len(segments), 4) @ np.array([t / 2, (1 - t) / 2, np.sin(np.pi * t), np.sin(2 * np.pi * t) / 2])
    return segments[:, :1] + step * t + sway * np.minimum(abs(step), 60) * dice.between(0.015, 0.04)


def _handwritten(bitmap: Ink, dice: Dice) -> Ink:
    padded = np.pad(bitmap, 4)
    matrix = cv2.getRotationMatrix2D((padded.shape[1] / 2, len(padded) / 2), dice.normal(6), dice.between(1, 1.2))
    return cv2.warpAffine(padded, matrix, padded.shape[::-1])
