"""What a page holds that is not chemistry: running text, plots, flow charts, machines, patterns and photographs."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.pixels import Ink
from molgraph.synthetic import prose
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.fonts import Fonts
from molgraph.synthetic.geometry import Points, fixed_point
from molgraph.synthetic.lettering import move, set_row
from molgraph.synthetic.sketch import Sketch
from molgraph.synthetic.style import Style

SHEET_SIDE = 1100
SHEET_CAP = 14
_LINES = 12
"""A sheet repeats this many lines, shifted about, as setting text is slow."""


def text_sheet(fonts: Fonts, dice: Dice) -> Ink:
    kind = dice.weighted({"prose": 6, "asian": 2, "formulas": 1.5, "sequence": 0.7, "table": 2})
    style = Style(SHEET_CAP, fonts, "own", dice)
    face = dice.one_of(fonts.asian) if kind == "asian" else style.face
    leading = round(SHEET_CAP * dice.between(1.6, 3.2))
    lines = np.zeros((_LINES, leading, SHEET_SIDE), np.uint8)
    for line in lines:
        text = "".join(prose.phrase(kind, dice) for _ in range(dice.whole(1, 6) if dice.chance(0.2) else 26))
        sketch = Sketch(style)
        sketch.notes = move(set_row(text[:140], style, face, SHEET_CAP), 0.45j * leading)
        sketch.paint(line, 0, dice)
    rows = [np.roll(lines[dice.whole(0, _LINES - 1)], dice.whole(0, 900), 1) for _ in range(SHEET_SIDE // leading + 1)]
    return np.vstack([row * (not dice.chance(0.08)) for row in rows])[:SHEET_SIDE]


def add_figure(canvas: Ink, sheet: Ink, dice: Dice) -> None:
    top, left = dice.whole(0, len(canvas) - 200), dice.whole(0, len(canvas) - 200)
    area = canvas[top : top + dice.whole(190, 740), left : left + dice.whole(190, 740)]
    area[:] = 0
    size, width = complex(*area.shape[::-1]) - (40 + 40j), dice.whole(1, 3)
    if dice.chance(0.18):
        area[:] = _photograph(area, dice)
    else:
        lines = dice.one_of((_spectrum, _plot, _plot, _flow_chart, _machine, _machine, _grid, _pattern))(size, dice)
        lines = [piece for line in lines for piece in (_dashes(line, dice) if dice.chance(0.12) else [line])]
        cv2.polylines(area, [fixed_point(line + (20 + 20j)) for line in lines], False, 255, width, shift=4)
    degrees, zoom = dice.weighted({0: 5, 90: 2, 45: 2}), dice.between(0.8, 1.6)
    for _ in range(dice.whole(2, 14)):
        y, x = dice.whole(0, len(area) - 20), dice.whole(0, area.shape[1] - 20)
        words = sheet[dice.whole(0, 900) :, dice.whole(0, 900) :][:22, : dice.whole(20, 110)]
        matrix, patch = cv2.getRotationMatrix2D((0, 0), degrees, zoom), area[y : y + 180, x : x + 180]
        matrix[1, 2] = 150 * bool(degrees)
        np.maximum(patch, cv2.warpAffine(words, matrix, patch.shape[::-1]), out=patch)


def _photograph(area: Ink, dice: Dice) -> Ink:
    """Smooth or blotchy, and often printed as a halftone."""
    tones = dice.bulk().integers(0, 256, (dice.whole(3, 90),) * 2, np.uint8)
    picture = cv2.resize(tones, area.shape[::-1], interpolation=cv2.INTER_CUBIC)
    if dice.chance(0.4):
        picture = cv2.absdiff(cv2.absdiff(picture, 128), 64) * 3
    if dice.chance(0.4):
        return picture
    y, x = (
        np.cos(along / pitch) for pitch in [dice.between(0.5, 1.5)] for along in np.ogrid[: len(area), : area.shape[1]]
    )
    return (picture > 128 + 127 * x * y).view(np.uint8) * 255


def _dashes(line: Points, dice: Dice) -> list[Points]:
    along = np.concatenate([[0], abs(np.diff(line)).cumsum()])
    starts = np.arange(0, along[-1], pitch := dice.between(6, 24))
    return list(np.interp(starts[:, None] + np.array([0, 0.6 * pitch]), along, line)) or [line]


def _spot(size: complex, dice: Dice) -> complex:
    return complex(dice.between(0, size.real), dice.between(0, size.imag))


def _box(size: complex) -> Points:
    return np.array([0, 1j * size.imag, size, size.real, 0])


def _curve(heights: NDArray[np.float64], size: complex) -> Points:
    return np.linspace(0, size.real, len(heights)) + 1j * size.imag * (1 - heights.clip(0, 1))


def _spectrum(size: complex, dice: Dice) -> list[Points]:
    return [_box(size)[: dice.whole(3, 5)], _curve(dice.bulk().random(300) ** dice.whole(5, 60), size)]


def _plot(size: complex, dice: Dice) -> list[Points]:
    lines = [_box(size)[: dice.whole(3, 5)]]
    for _ in range(dice.whole(1, 4)):
        rise, noise = dice.bulk().random((2, dice.whole(4, 14)))
        curve = _curve(rise.cumsum() / len(rise) + noise * dice.between(0, 0.4), size)
        marker = 6 * np.exp(2j * np.pi * np.linspace(0, 1, dice.one_of((4, 5, 9))))
        lines += [curve, *(curve[:, None] + marker if dice.chance(0.7) else ())]
        for point, error in zip(curve, 40j * noise, strict=True) if dice.chance(0.4) else ():
            lines.append(point + np.array([-5, 5, 0, 0, -5, 5]) + error * np.array([1, 1, 1, -1, -1, -1]))
    ticks = np.linspace(0, 1, dice.whole(3, 20))[:, None]
    tick = np.array([dice.one_of((0, 8)), -8])
    return [*lines, *(ticks * size.real + 1j * (size.imag - tick)), *(1j * ticks * size.imag + tick)]


def _pattern(size: complex, dice: Dice) -> list[Points]:
    """Rows of circles, arches or waves, as in the section of a material."""
    pitch, t = dice.between(14, 90), np.linspace(0, 1, 17)
    wave = t + 0.3j * np.sin(2 * np.pi * t)
    motif = pitch * dice.one_of((0.5 * np.exp(2j * np.pi * t), 0.5 * np.exp(dice.sign() * 1j * np.pi * t), wave))
    rows, columns, shift = dice.one_of((1, 2, 9)), range(dice.whole(3, 12)), dice.one_of((0, 0.5))
    lines = [motif + pitch * (x + y % 2 * shift + 0.87j * y + 0.5 + 0.5j) for x in columns for y in range(rows)]
    hatch = pitch * np.array([0.6j, dice.sign() * 0.7 + 1.3j])
    return lines + [hatch + pitch * x / 4 for x in range(4 * len(columns) * dice.chance(0.5))]


def _flow_chart(size: complex, dice: Dice) -> list[Points]:
    spots = [_spot(size, dice) for _ in range(dice.whole(3, 10))]
    boxes = [spot + _box(30 + 20j + _spot(170 + 70j, dice)) for spot in spots]
    return boxes + [np.array([a, complex(a.real, b.imag), b])[: dice.whole(2, 3)] for a, b in pairwise(spots)]


def _machine(size: complex, dice: Dice) -> list[Points]:
    lines = []
    for spot in (_spot(size, dice) for _ in range(dice.whole(5, 30))):
        if dice.chance(0.3):
            angles, radii = np.linspace(0, dice.one_of((2 * np.pi, dice.between(0.7, 5))), 30), _spot(120 + 120j, dice)
            arc = radii.real * np.cos(angles) + 1j * radii.imag * np.sin(angles)
            lines.append(spot + arc * dice.one_of((1, dice.heading())))
        elif dice.chance(0.6):
            steps = dice.scatter(dice.whole(2, 6)) * dice.between(30, 130)
            steps = steps.real * 1j ** np.arange(len(steps)) if dice.chance(0.6) else steps
            lines.append(spot + steps.cumsum())
        else:
            hatch, pitch = np.array([0, 45 * dice.scatter(1)[0]]), dice.one_of((1, 1j)) * dice.whole(5, 16)
            lines += [spot + hatch + pitch * count for count in range(dice.whole(3, 25))]
    return lines


def _grid(size: complex, dice: Dice) -> list[Points]:
    down = [np.array([x, x + 1j * size.imag]) for x in range(0, int(size.real), dice.whole(30, 260))]
    return down + [np.array([0, size.real]) + 1j * y for y in range(0, int(size.imag), dice.whole(25, 160))]
