"""The settings of the program, typewriter or hand that makes a drawing."""

import math

from molgraph.recognise.classes import USUAL_CAP
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.fonts import Fonts

OVERSAMPLING = 2
"""Drawings are made at this multiple of the reader's scale, which is about that of a page at 300 dpi."""
RENDERERS = {"own": 88, "hand": 4, "typewriter": 4, "rdkit": 2, "indigo": 2}
"""Each renderer's share of the drawings."""

_SMALL_CAP = 0.27


class Style:
    """Lengths are in pixels, but for the fractions of a bond or a capital's height that say so."""

    def __init__(self, unit: float, fonts: Fonts, renderer: str, dice: Dice) -> None:
        self.unit, self.fonts, self.renderer = unit, fonts, renderer
        self.by_hand, self.typed = renderer == "hand", renderer == "typewriter"
        proportion = dice.around(0.7 if self.typed else dice.weighted({USUAL_CAP: 9, _SMALL_CAP: 1}), 0.25, 0.2, 0.95)
        self.bond = unit * math.sqrt(USUAL_CAP / proportion)
        self.cap = self.bond * proportion
        self._choose_strokes(dice)
        self._choose_lettering(dice)

    def _choose_strokes(self, dice: Dice) -> None:
        self.width = max(1, round(self.bond * dice.around(0.036, 0.48, 0, 0.11) - 0.2))
        self.smooth = self.width > 1 and dice.chance(0.4)
        self.spacing = max(self.bond * dice.between(0.11, 0.25), 1.6 * self.width + 3)
        self.inset = dice.span({(0.08, 0.2): 2, (0, 0.1): 1})  # Of a bond, off each end of a double bond's inner line.
        self.flare = max(self.bond * dice.between(0.06, 0.15), 1.4 * self.width)  # Half of a wedge's wide end.
        self.pitch = max(self.bond * dice.between(0.08, 0.19), 1.5 * self.width + 2.5)
        self.centres_doubles, self.circles_rings = dice.chance(0.25), dice.chance(0.09)
        self.outlines = dice.weighted({0: 6, 0.5: 1, 1: 1})  # The share of wedges that are not filled.
        self.even_hashes, self.breaks_crossings = dice.chance(0.2), dice.chance(0.55)

    def _choose_lettering(self, dice: Dice) -> None:
        special = self.fonts.typewriter if self.typed else self.fonts.hand if self.by_hand and dice.chance(0.6) else ()
        self.face = dice.one_of(special) if special else dice.weighted(self.fonts.latin)
        self.margin = self.cap * dice.span({(0.03, 0.32): 11, (0.3, 0.6): 1, (-0.06, 0.03): 0.7}) + self.width / 2
        # These six are fractions of a capital.
        self.script_size = 1 if dice.chance(0.8 if self.typed else 0.05) else dice.between(0.6, 0.85)
        self.script_drop = 0 if dice.chance(0.15) else dice.between(0.15, 0.42)
        self.script_rise = dice.span({(0, 0.1): 3, (0.1, 0.55): 1})
        self.tracking = dice.span({(-0.04, 0.05): 8, (0.05, 0.45): 1, (-0.15, -0.04): 1})
        self.squeeze = dice.between(0.05, 0.22) * dice.chance(0.1)  # How far a letter runs into a narrow one before it.
        self.stretch = dice.between(0.72, 1.2) if dice.chance(0.2) else 1
        self.circles_charges, self.stacks_hydrogens = dice.chance(0.3), not dice.chance(0.2)
        self.tinted, self.stacks_charges = dice.chance(0.07), dice.chance(0.3)
