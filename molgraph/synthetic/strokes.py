"""The ink of each kind of bond, and of arrows."""

from collections.abc import Sequence

import numpy as np

from molgraph.recognise.classes import Edge
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.geometry import direction
from molgraph.synthetic.sketch import Sketch
from molgraph.synthetic.style import Style


def stroke(sketch: Sketch, kind: Edge, start: complex, end: complex, dice: Dice) -> None:
    style, across = sketch.style, 1j * direction(end - start)
    match kind:
        case Edge.DOUBLE:
            for shift in (across * style.spacing / 2, -across * style.spacing / 2):
                sketch.line(start + shift, end + shift)
        case Edge.CROSSED:
            shift = across * style.spacing * dice.between(0.45, 0.7)
            sketch.segments += [(start + shift, end - shift), (start - shift, end + shift)]
        case Edge.WEDGE if style.flare > 1.2 * style.width + 1 and dice.chance(style.outlines):
            half = across * dice.between(max(0.6 * style.flare, 0.9 * style.width + 1), style.flare)
            sketch.line(start, end + half, end - half, start)
        case Edge.WEDGE | Edge.BOLD:
            bold = max(0.7 * style.flare, 1.3 * style.width)
            near, far = (
                across * size for size in ((bold, bold) if kind is Edge.BOLD else (style.width / 2, style.flare))
            )
            sketch.polygons.append((start + near, end + far, end - far, start - near))
        case Edge.HASH | Edge.HASHED:
            rungs = max(3, round(abs(end - start) / style.pitch))
            for t in ((rung + 0.6) / rungs for rung in range(rungs)):
                half = across * style.flare * (0.1 + 0.9 * t if kind is Edge.HASH else 0.75)
                sketch.line(start + (end - start) * t + half, start + (end - start) * t - half)
        case Edge.DASHED:
            dashes = max(2, round(abs(end - start) / (1.3 * style.pitch + 1.5 * style.width)))
            step, duty = (end - start) / dashes, dice.span({(0.3, 0.4): 3, (0.1, 0.55): 1})
            for dash in range(dashes):
                sketch.line(start + step * (dash + 0.5 - duty / 2), start + step * (dash + 0.5 + duty / 2))
        case Edge.WAVY:
            periods = max(2, round(abs(end - start) / (style.pitch * dice.between(1.6, 2.6))))
            wave(sketch, start, end, periods, 0.65 * style.flare, dice)
        case _:
            sketch.line(start, end)


def beside(start: complex, end: complex, side: float, insets: Sequence[float], style: Style) -> tuple[complex, complex]:
    """The further line of a multiple bond. `insets` are the shares of its length that it lacks at each end."""
    shift = 1j * direction(end - start) * side * style.spacing
    return start + shift + (end - start) * insets[0], end + shift - (end - start) * insets[1]


def wave(sketch: Sketch, start: complex, end: complex, periods: float, height: float, dice: Dice) -> None:
    """A sine, or the half circles or zigzag that some editors draw instead."""
    t = np.linspace(0, 1, int(12 * periods) + 1)
    swing = np.sin(2 * np.pi * periods * t)
    swing = np.sign(swing) * abs(swing) ** dice.weighted({1: 5, 0.5: 4, 1.7: 1}) * dice.sign()
    sketch.line(*(start + (end - start) * t + 1j * direction(end - start) * height * swing).tolist())


def arrowhead(sketch: Sketch, tip: complex, back: complex, dice: Dice) -> None:
    """`back` leads from the tip to the base."""
    wing = 1j * back * dice.between(0.2, 0.4)
    if dice.chance(0.25):
        sketch.line(tip + back + wing, tip, tip + back - wing)
    else:
        sketch.polygons.append((tip, tip + back + wing, tip + back * dice.between(0.75, 1), tip + back - wing))
