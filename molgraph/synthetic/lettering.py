"""Sets text as glyphs. In markup, `^x` is raised and `_x` lowered. So is a digit after a symbol, but for `~1`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from molgraph.pixels import Ink
from molgraph.recognise.classes import GLYPHS, Mark, Script
from molgraph.synthetic.fonts import Face
from molgraph.synthetic.style import Style

_MARKED = re.compile(r"([_^~]?)(.)")
_SCRIPTS = {"_": Script.SUB, "^": Script.SUPER, "~": Script.BASE}
_CLASSES = {char: number for number, char in enumerate(GLYPHS, len(Mark))}


@dataclass(slots=True)
class Glyph:
    char: str
    script: Script
    centre: complex
    """The middle of its ink's bounding box, which is its keypoint."""
    width: float
    height: float
    bitmap: Ink

    @property
    def node(self) -> int:
        return _CLASSES.get(self.char, Mark.NONE)


def scripted(markup: str) -> Iterator[tuple[str, Script]]:
    counts = False
    for mark, char in _MARKED.findall(markup):
        script = _SCRIPTS[mark] if mark else Script.SUB if counts and char.isdigit() else Script.BASE
        counts = script is Script.SUB or not (char.isdigit() or char in " -,.")
        yield char, script


def set_row(markup: str, style: Style, face: Face | None = None, cap: float = 0) -> list[Glyph]:
    """One line that starts at 0, with the middle of its capitals at y = 0."""
    row: list[Glyph] = []
    pen, face, cap = 0.0, face or style.face, cap or style.cap
    baselines = (cap / 2, cap * (0.5 + style.script_drop), -style.script_rise * cap)
    for char, script in scripted(markup):
        is_long = char == "-" and script is Script.SUPER and style.script_drop > 0.22 and face.writes("\N{EN DASH}")
        bitmap, centre, width, height, advance = face.shape("\N{EN DASH}" if is_long else char)
        tall = cap * style.script_size if script else cap
        wide = tall * style.stretch
        if style.stacks_charges and script is Script.SUPER and char in "+-" and row and row[-1].script is Script.SUB:
            pen = row[-1].centre.real - centre.real * wide
        if width:
            at = complex(pen + centre.real * wide, baselines[script] + centre.imag * tall)
            row.append(Glyph(char, script, at, width * wide, height * tall, bitmap))
        pen += (advance + style.tracking - style.squeeze * (char in "li")) * wide
    return row


def move(glyphs: list[Glyph], step: complex) -> list[Glyph]:
    for glyph in glyphs:
        glyph.centre += step
    return glyphs


def centres(glyphs: Sequence[Glyph]) -> list[complex]:
    return [glyph.centre for glyph in glyphs]


def on_the_line(row: Sequence[Glyph]) -> Sequence[Glyph]:
    """The glyphs that a bond may end on."""
    return [glyph for glyph in row if glyph.script is Script.BASE] or row


def way_out(glyphs: Sequence[Glyph], start: complex, heading: complex, style: Style) -> float:
    """How far a bond must go from `start` to be clear of the glyphs."""
    dx, dy, far = heading.real or 1e-9, heading.imag or 1e-9, 0.0
    for glyph in glyphs:
        x, y = (glyph.centre - start).real / dx, (glyph.centre - start).imag / dy
        across = (glyph.width / 2 + style.margin) / abs(dx)
        down = (max(glyph.height, 0.6 * style.cap) / 2 + style.margin) / abs(dy)
        if max(x - across, y - down) < (leaves := min(x + across, y + down)):
            far = max(far, leaves)
    return max(0, far - abs(dx * dy) * style.cap / 4)  # Letters seldom fill their corners.
