"""What stands beside a drawing: captions, counter-ions, rules, arrows and plus signs."""

import cv2

from molgraph.recognise.classes import Edge
from molgraph.synthetic import prose, vocabulary
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.geometry import corners, direction, distance
from molgraph.synthetic.lettering import Glyph, centres, move, set_row
from molgraph.synthetic.marks import bracket
from molgraph.synthetic.sketch import Sketch
from molgraph.synthetic.strokes import arrowhead, stroke


def add_clutter(sketch: Sketch, invent: Dice, dice: Dice, reactions: float = 0.14) -> bool:
    """True if it drew lines that another drawing must not cross."""
    low, high = corners(sketch.points())
    if invent.chance(0.2):
        _ion(sketch, _spot_near(low, high, sketch.style.bond, invent), invent)
    for _ in range(dice.weighted({0: 4, 1: 3, 2: 2, 3: 1, 6: 0.7})):
        under = complex((low + high).real / 2, high.imag + sketch.style.cap * dice.between(1.8, 3.5))
        at = under if dice.chance(0.25) else _spot_near(low, high, sketch.style.bond, dice)
        row = sketch.set_note(prose.caption(dice), at, dice.between(0.7, 1.6), dice)
        if _has_room(sketch, row, dice):
            sketch.note(row)
    if dice.chance(reactions):
        _reaction(sketch, low, high, invent, dice)
    elif dice.chance(0.17):
        _rules(sketch, dice)
    else:
        return False
    return True


def _spot_near(low: complex, high: complex, bond: float, dice: Dice) -> complex:
    x = dice.between(low.real - 3 * bond, high.real + 3 * bond)
    return complex(x, dice.between(low.imag - 1.6 * bond, high.imag + 1.6 * bond))


def _has_room(sketch: Sketch, row: list[Glyph], dice: Dice) -> bool:
    room = max(1.7 * sketch.style.cap, 0.7 * sketch.style.bond) * dice.between(0.8, 1)
    return distance(centres(row), sketch.points()) > room


def _ion(sketch: Sketch, at: complex, dice: Dice) -> None:
    """Unlike a caption, it is made of keypoints."""
    cap, row = sketch.style.cap, move(set_row(vocabulary.ion(dice), sketch.style), at)
    if _has_room(sketch, row, dice):
        sketch.write([row])
        if dice.chance(0.4):
            sketch.circles.append((row[0].centre - cap, max(2, 0.1 * cap), 255, cv2.FILLED))


def _rules(sketch: Sketch, dice: Dice) -> None:
    """The cell of a table, a frame, or brackets around the whole."""
    low, high = corners(
        sketch.points(), sketch.style.cap * dice.between(0.7, 1) + sketch.style.bond * dice.between(0.05, 1) ** 2
    )
    if dice.chance(0.12):
        for x, opens in ((low.real, 1), (high.real, -1)):
            bracket(sketch, complex(x, (low + high).imag / 2), (high - low).imag / 2, opens, rounded=False)
        return
    beyond, share = dice.one_of((0, 2000)), dice.one_of((0.3, 0.5, 1))
    across = [(complex(low.real - beyond, y), complex(high.real + beyond, y)) for y in (low.imag, high.imag)]
    down = [(complex(x, low.imag - beyond), complex(x, high.imag + beyond)) for x in (low.real, high.real)]
    sketch.segments += [rule for rule in across + down if dice.chance(share)]


def _reaction(sketch: Sketch, low: complex, high: complex, invent: Dice, dice: Dice) -> None:
    style, taken = sketch.style, sketch.points()
    for way in dice.one_of(((1,), (1,), (-1,), (1j,), (1, -1))):
        edge = (low + high) / 2 + way * abs(((high - low) / way).real) / 2
        near = edge + way * (style.cap + style.bond * dice.between(0.4, 1))
        far = near + way * style.bond * dice.between(1, 4.5)
        if distance([near, (near + far) / 2, far], taken) < 0.7 * style.bond:
            continue
        if way != 1j and dice.chance(0.35):
            arm = style.cap * dice.between(0.3, 0.65)
            sketch.segments += [(near - arm, near + arm), (near - 1j * arm, near + 1j * arm)]
            sketch.pluses.append(near)
            sketch.decoys.append(near)
        else:
            _arrow(sketch, *((far, near) if dice.chance(0.75 if way == -1 else 0.15) else (near, far)), invent, dice)


def _arrow(sketch: Sketch, tail: complex, tip: complex, invent: Dice, dice: Dice) -> None:
    style, taken = sketch.style, sketch.points()
    back = direction(tail - tip) * style.bond * dice.between(0.25, 0.5)
    stroke(sketch, Edge.DASHED if dice.chance(0.12) else Edge.SINGLE, tail, tip + back / 2, dice)
    arrowhead(sketch, tip, back, dice)
    sketch.arrows.append((tail, tip))
    sketch.decoys += [tail, tip]
    for side in (-1j, 1j) if abs(back.real) > abs(back.imag) else ():
        at, is_formula = (tail + tip) / 2 + side * style.cap, invent.chance(0.5)
        text = dice.one_of(vocabulary.REAGENTS) if is_formula else prose.caption(dice)
        row = sketch.set_note(text, at, dice.between(0.7, 1), dice)
        if not dice.chance(0.6) or distance(centres(row), taken) < 1.7 * style.cap:
            continue
        if is_formula:  # A reader that learnt to overlook TFA here would also lose salts.
            sketch.write([row])
        else:
            sketch.note(row)
