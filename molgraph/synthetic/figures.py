"""What a page holds that is not chemistry: running text, plots, flow charts, machines, photographs and grids."""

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
    if dice.chance(0.14):
        tones = dice.bulk().integers(0, 256, (dice.whole(3, 90), dice.whole(3, 90)), np.uint8)
        area[:] = cv2.resize(tones, area.shape[::-1], interpolation=cv2.INTER_CUBIC)
    else:
        lines = dice.one_of((_spectrum, _plot, _flow_chart, _machine, _machine, _grid))(size, dice)
        cv2.polylines(area, [fixed_point(line + (20 + 20j)) for line in lines], False, 255, width, shift=4)
    for _ in range(dice.whole(2, 14)):
        y, x = dice.whole(0, len(area) - 20), dice.whole(0, area.shape[1] - 20)
        patch, words = area[y : y + 22, x : x + dice.whole(20, 110)], sheet[dice.whole(0, 900) :, dice.whole(0, 900) :]
        np.maximum(patch, words[: patch.shape[0], : patch.shape[1]], out=patch)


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
    return lines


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
