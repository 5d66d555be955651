"""What is drawn on a molecule besides atoms and bonds: attachment marks, brackets, generic rings and notes."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from molgraph.recognise.classes import Edge, Mark
from molgraph.synthetic import prose, vocabulary
from molgraph.synthetic.dice import Dice, turn
from molgraph.synthetic.geometry import direction, distance
from molgraph.synthetic.lettering import centres, move, on_the_line, set_row, way_out
from molgraph.synthetic.sketch import Sketch
from molgraph.synthetic.strokes import arrowhead, stroke, wave

_COUNTS = ("n", "n", "n", "m", "x", "y", "p", "q", "2", "3", "4", "5", "8", "1~2", "0-~3")
_SHARES = ("0.~{}", "0.~{}~5", "{}~0", "{}~2", "1~0~{}")


def attachment(sketch: Sketch, point: complex, outwards: complex, room: float, dice: Dice) -> None:
    """The keypoint is where the bond meets the mark. The nearest atom in the way is `room` from it."""
    style = sketch.style
    half = (
        1j
        * outwards
        * min(style.bond * dice.between(0.3, 1.15), max(0.6 * room, style.bond / 4))
        * turn(dice.normal(5))
    )
    match dice.weighted({"wave": 45, "fine": 20, "tilde": 11, "dashes": 16, "bead": 11, "arrow": 6}):
        case "wave":
            stroke(sketch, Edge.WAVY, point - half, point + half, dice)
        case "fine":
            height = style.bond * dice.between(0.035, 0.09) + style.width / 4
            wave(sketch, point - half, point + half, max(2, round(abs(half) / height)) / 2 + 0.5, height, dice)
        case "tilde":
            periods, height = dice.one_of((1, 1, 1.5)), style.bond * dice.between(0.08, 0.2)
            wave(sketch, point - 0.8 * half, point + 0.8 * half, periods, height, dice)
        case "dashes":
            stroke(sketch, Edge.DASHED, point - half, point + half, dice)
        case "arrow":
            arrowhead(sketch, point, -outwards * style.bond * dice.between(0.2, 0.4), dice)
            return
        case "bead":
            radius = style.bond * dice.between(0.25, 0.6)
            _bead(sketch, point + outwards * radius, radius, dice)
            return
    sketch.line(point, point + outwards * style.bond * dice.span({(0, 0.01): 1, (0.15, 0.5): 1, (0.3, 1.1): 1}))


def _bead(sketch: Sketch, centre: complex, radius: float, dice: Dice) -> None:
    """Filled, empty or hatched."""
    sketch.circle(centre, radius)
    if not dice.chance(0.35):
        sketch.circles.append((centre, radius, dice.one_of((255, 255, 170, 100, 0)), cv2.FILLED))
        return
    slope, pitch = radius * dice.heading(), max(dice.between(0.2, 0.5), 2.5 * sketch.style.width / radius)
    for way in dice.one_of(((slope,), (slope, 1j * slope))):
        for across in np.arange(pitch / 2 - 1, 1, pitch).tolist():
            sketch.line(*(centre + way * complex(across, side * (1 - across**2) ** 0.5) for side in (-1, 1)))


def bracket(sketch: Sketch, middle: complex, height: float, opens: int, rounded: bool) -> None:
    """`height` is from the middle to a tip. It `opens` to the right if 1, and to the left if -1."""
    if rounded:
        t = np.linspace(-1, 1, 9)
        sketch.line(*(middle + 1j * height * t + opens * 0.3 * min(height, sketch.style.bond) * t**2).tolist())
    else:
        top, bottom, lip = middle - 1j * height, middle + 1j * height, opens * sketch.style.spacing
        sketch.line(top + lip, top, bottom, bottom + lip)


def repeat_unit(sketch: Sketch, bonds: Sequence[tuple[complex, complex]], dice: Dice) -> None:
    """One pair of brackets or two, across bonds. Their keypoints are where they cross, however far they run on."""
    bond, rounded, is_low = sketch.style.bond, dice.chance(0.55), dice.chance(0.4)
    height = sketch.style.cap * dice.between(0.6, 0.9) if is_low else bond * dice.between(0.35, 1.1)
    sag = 0 if rounded or dice.chance(0.7) else bond * dice.between(-0.6, 1)
    spans = [dice.one_of(bonds) for _ in range(dice.one_of((2, 2, 4)))]
    places = sorted((start + (end - start) * dice.between(0.25, 0.75) for start, end in spans), key=lambda at: at.real)
    if min((right - left).real for left, right in pairwise(places)) < 0.7 * bond:
        places = [places[0], places[-1]]
    for left, right in zip(places[::2], places[1::2], strict=True):
        if (right - left).real > 0.7 * bond:
            _enclose(sketch, left, right, height + abs(sag), sag, rounded, dice)


def repeated_atom(sketch: Sketch, point: complex, dice: Dice) -> None:
    half, height = sketch.style.bond * dice.between(0.22, 0.4), sketch.style.cap * dice.between(0.55, 0.9)
    _enclose(sketch, point - half, point + half, height, 0, not dice.chance(0.2), dice)


def _enclose(
    sketch: Sketch, left: complex, right: complex, height: float, sag: float, rounded: bool, dice: Dice
) -> None:
    for point, opens in ((left, 1), (right, -1)):
        bracket(sketch, point + 1j * sag, height, opens, rounded)
        sketch.mark(point, Mark.BRACKET)
    text = dice.one_of(_SHARES).format(dice.whole(1, 9)) if dice.chance(0.2) else dice.one_of(_COUNTS)
    count = sketch.set_note(text, 0, dice.between(0.65, 0.9), dice)
    sketch.note(move(count, right + sketch.style.cap * dice.between(0.4, 0.7) + 1j * (height + sag) - count[0].centre))


def generic_rings(sketch: Sketch, rings: Sequence[Sequence[complex]], dice: Dice) -> None:
    """Names inside rings, and substituents that may sit anywhere on them."""
    style = sketch.style
    for ring in (ring for ring in rings if len(ring) > 3):
        centre = sum(ring) / len(ring)
        is_empty = distance([centre], sketch.points()) > 1.1 * style.cap
        if is_empty and len(ring) > 4 and dice.chance(0.25):
            _name_ring(sketch, centre, dice)
        elif dice.chance(0.45):
            _floating(sketch, centre, sum(dice.one_of(list(pairwise(ring)))) / 2, dice)
        elif dice.chance(0.4):
            _fused_arc(sketch, centre, *dice.one_of(list(pairwise(ring))), dice)


def _name_ring(sketch: Sketch, centre: complex, dice: Dice) -> None:
    name = set_row(dice.one_of("AAABBCDEQZ") + dice.weighted({"": 5, "^1": 1, "2": 1}), sketch.style)
    sketch.write([move(name, centre - (name[0].centre + name[-1].centre).real / 2)])


def _fused_arc(sketch: Sketch, inside: complex, first: complex, second: complex, dice: Dice) -> None:
    """A ring of any size on one side of a drawn one. The arc has no keypoints."""
    style, middle = sketch.style, (first + second) / 2
    outwards = direction(middle - inside)
    centre = middle + outwards * style.bond * dice.between(0.6, 1.1)
    radius, gap = abs(first - centre), abs(np.angle((first - centre) / -outwards))
    arc = centre - outwards * radius * np.exp(1j * np.linspace(gap, 2 * np.pi - gap, 30))
    if distance([centre, *arc[4:-4]], sketch.points()) < 0.55 * style.bond or radius < 1.3 * style.cap:
        return
    sketch.line(*(point for point in arc.tolist() if distance([point], centres(sketch.glyphs)) > 0.7 * style.cap))
    sketch.decoys += [arc[dice.whole(4, 25)]]
    if dice.chance(0.4):
        side = arc[dice.whole(6, 23)]
        _floating(sketch, (centre + side) / 2, side, dice)
    _name_ring(sketch, centre, dice)


def _floating(sketch: Sketch, centre: complex, side: complex, dice: Dice) -> None:
    style, heading = sketch.style, direction(side - centre) * turn(dice.normal(dice.one_of((5, 20))))
    start = side - heading * abs(side - centre) * dice.between(0.35, 1)
    tip = side + heading * (style.bond * dice.between(0.45, 0.9) + style.cap / 2)
    room = distance([tip], taken := [point for point, _, _ in sketch.keypoints])
    if room > 0.7 * style.bond and dice.chance(0.12):
        end, target = tip, sketch.mark(tip, Mark.ATTACHMENT)
        attachment(sketch, tip, heading, room, dice)
    else:
        name = vocabulary.variable(dice)
        counted = f"({name}){dice.one_of('__~')}{dice.one_of('nnmmpqrstfg')}"
        row = set_row(dice.one_of((name, name, counted, counted, dice.one_of(("Cl", "OH", "CH3")))), style)
        line = on_the_line(row)
        anchor = dice.one_of(line) if abs(heading.imag) > 0.7 else row[-1] if heading.real < 0 else line[0]
        if distance(centres(move(row, tip - anchor.centre.real)), taken) < 0.7 * style.bond:
            return
        end = tip - heading * way_out(row, tip, -heading, style)
        target = sketch.nearest(sketch.write([row]), end)
    sketch.line(start, end)
    sketch.edges.append((sketch.mark(start, Mark.FLOATING), target, Edge.SINGLE))
    sketch.decoys.append(side)


def annotate(sketch: Sketch, atoms: Sequence[complex], invent: Dice, dice: Dice) -> None:
    """Atom numbers or stereo notes, highlights, and the punctuation of the sentence around."""
    style = sketch.style
    if invent.chance(0.15):
        taken, numbered = sketch.points(), invent.chance(0.45)
        for _ in range(invent.whole(2, 14)):
            text = str(invent.whole(1, 16)) if numbered else invent.one_of(prose.STEREO_NOTES)
            at = invent.one_of(atoms) + invent.heading() * style.bond * invent.between(0.3, 0.6)
            row = sketch.set_note(text, at, invent.between(0.5, 0.8), invent)
            clear_of_text = distance(centres(row), centres(sketch.glyphs + sketch.notes)) > 1.3 * style.cap
            if clear_of_text and distance(centres(row), taken) > 0.3 * style.bond:
                sketch.note(row)
    if dice.chance(0.03):
        centre, shade, radius = dice.one_of(atoms), dice.whole(25, 90), style.bond * dice.between(0.3, 0.7)
        sketch.circles += [(atom, radius, shade, cv2.FILLED) for atom in atoms if abs(atom - centre) < 2 * style.bond]
    if sketch.glyphs and dice.chance(0.12):
        last = max(sketch.glyphs, key=lambda glyph: glyph.centre.real)
        if last.centre.real > max(atom.real for atom in atoms) - 1:
            at = last.centre + last.width / 2 + style.cap * dice.between(0.25, 0.6)
            sketch.note(sketch.set_note(dice.one_of(".,;"), at, 1, dice))
