"""Which atoms are written out, with what, and which way round."""

from dataclasses import dataclass, field

from molgraph.synthetic import vocabulary
from molgraph.synthetic.dice import Dice, turn
from molgraph.synthetic.geometry import direction
from molgraph.synthetic.lettering import Glyph, move, on_the_line, scripted, set_row, way_out
from molgraph.synthetic.molecule import SPARE, Atom, Molecule
from molgraph.synthetic.style import Style
from molgraph.synthetic.vocabulary import raised, recount, spell

_CLOCK = [turn(30 * hour) for hour in range(12)]
_IODINES = 0.03
"""Of the end atoms. An I differs little from the end of a bond."""


@dataclass
class Label:
    """Rows of glyphs around an atom at 0. The first row takes the bonds."""

    rows: list[list[Glyph]]
    ports: dict[int, complex] = field(default_factory=dict)
    """Where the bond to a neighbour aims, if not at the atom."""
    radius: float = 0
    """Of the circle around it, which makes it a generic ring."""

    @property
    def glyphs(self) -> list[Glyph]:
        return [glyph for row in self.rows for glyph in row]

    def reach(self, neighbour: int, heading: complex, style: Style) -> float:
        return self.radius or way_out(self.glyphs, self.ports.get(neighbour, 0), heading, style)


class Labeller:
    """One author's habits. `invent` changes what the molecule is, and `dice` only how it looks."""

    def __init__(self, molecule: Molecule, style: Style, straight: bool, invent: Dice, dice: Dice) -> None:
        self.molecule, self.style, self.straight, self.invent, self.dice = molecule, style, straight, invent, dice
        self.carbons = 1 if style.typed else dice.weighted({1: 5, 0: 1, 0.1: 1} if straight else {0: 30, 0.1: 3, 1: 1})
        self.ring_carbons, self.methyls = dice.chance(0.12 if self.carbons == 1 else 0.005), dice.chance(0.3)
        self.groups, self.variables = (
            invent.weighted({0: 3, 0.25: 5, 0.7: 2}),
            invent.weighted({0: 15, 0.12: 4, 0.35: 1}),
        )
        self.bare, self.isotopes = invent.weighted({0.03: 9, 0.9: 1}), invent.weighted({0: 20, 0.3: 1})
        self.stars = invent.weighted({0: 12, 0.4: 1})
        self.open_ends = 0.5 * invent.chance(0.4 if len(molecule.atoms) < 18 else 0.13)

    def all(self) -> tuple[dict[int, Label], set[int]]:
        """The labels by atom, and the atoms that become attachment marks."""
        labels, attachments = {}, set()
        for index, atom in enumerate(self.molecule.atoms):
            if len(atom.neighbours) == 1 and self.invent.chance(self.open_ends * (1 if atom.saturated else 0.1)):
                attachments.add(index)
            elif label := self._label(atom, self.molecule.headings(index)):
                labels[index] = label
        return labels, attachments

    def _label(self, atom: Atom, headings: list[complex]) -> Label | None:
        invent, pull = self.invent, sum(headings, 0j)
        leftwards = pull.real > 0.15 or (pull.real > -0.15 and self.dice.chance(0.15))
        if atom.group:
            return self._end_group(spell(atom.group, self.dice, leftwards), pull, leftwards)
        if len(headings) == 1 and atom.saturated and atom.symbol != "H":
            if invent.chance(self.stars):
                return self._star()
            if invent.chance(_IODINES):
                return self._end_group("I", pull, leftwards)
            if invent.chance(1 if atom.symbol == SPARE else self.groups):
                leftwards &= pull.real > 0.7 or not invent.chance(0.05)
                text = spell(vocabulary.substituent(invent), invent, leftwards and not invent.chance(0.08))
                return self._end_group(recount(text, invent), pull, leftwards)
        in_line = len(headings) == 2 and not atom.cyclic and headings[0].real * headings[1].real < -0.2
        if in_line and atom.saturated and invent.chance(self.groups * (0.5 if self.straight else 0.05)):
            return self._linker(atom.neighbours[headings[1].real > 0])
        if invent.chance(self.variables):
            name = invent.one_of(vocabulary.ELEMENTS) if invent.chance(0.3) else vocabulary.variable(invent)
            label = self._element(Atom(name, 0, atom.charge, 0, cyclic=atom.cyclic), headings, leftwards)
            if not atom.cyclic and len(label.glyphs) < 4 and invent.chance(0.4):
                label.radius = self.style.cap * invent.between(1.3, 2)
            return label
        return self._element(atom, headings, leftwards) if self._is_written(atom, pull) else None

    def _is_written(self, atom: Atom, pull: complex) -> bool:
        if atom.symbol != "C" or atom.charge or atom.isotope or not atom.neighbours:
            return True
        if len(atom.neighbours) == 2 and abs(pull) < 0.3 and (atom.order < 3 or self.dice.chance(0.2)):
            return True  # With no corner, only the end of a triple bond shows where an atom is.
        if atom.cyclic:
            return self.ring_carbons
        return self.carbons == 1 or (self.methyls and len(atom.neighbours) == 1) or self.dice.chance(self.carbons)

    def _end_group(self, markup: str, pull: complex, leftwards: bool) -> Label:
        row = set_row(markup, self.style)
        xs = [glyph.centre.real for glyph in on_the_line(row)]
        centred = abs(pull.real) < 0.15 and len(xs) < 4 and self.invent.chance(0.15)
        return Label([move(row, -((xs[0] + xs[-1]) / 2 if centred else xs[-1] if leftwards else xs[0]))])

    def _star(self) -> Label:
        row = set_row("*", self.style, cap=self.style.cap * self.invent.between(0.8, 1.7))
        return Label([move(row, -complex(row[0].centre.real, row[0].centre.imag * self.invent.chance(0.6)))])

    def _linker(self, right: int) -> Label:
        row = set_row(recount(spell(vocabulary.linker(self.invent), self.invent), self.invent), self.style)
        xs = [glyph.centre.real for glyph in on_the_line(row) if glyph.char not in "()[]"]
        return Label([move(row, -xs[0])], {right: xs[-1] - xs[0]})

    def _element(self, atom: Atom, headings: list[complex], leftwards: bool) -> Label:
        dice, pull = self.dice, sum(headings, 0j)
        free = all(heading.real > -0.3 for heading in headings), all(heading.real < 0.3 for heading in headings)
        core, hydrogens, sign = self._core(atom), self._hydrogens(atom), self._sign(atom)
        upright = abs(pull.imag) > 1.2 * abs(pull.real) and self.style.stacks_hydrogens
        level = len(headings) == 2 and abs(headings[0].real) > 0.8 and dice.chance(0.3)
        stacked = hydrogens and len(headings) > 1 and (upright if abs(pull) > 0.3 else level)
        ahead = leftwards and (atom.hydrogens < 2 or not dice.chance(0.2))
        before, after = ("", "") if stacked else (hydrogens, "") if ahead else ("", hydrogens)
        before, after = self._with_branches(atom, free, before, after)
        floating = sign and (not any(free) or dice.chance(0.2))
        if not floating:
            before, after = (sign + before, after) if leftwards and dice.chance(0.6) else (before, after + sign)
        row, start = set_row(before + core + after, self.style), len(list(scripted(before)))
        xs = [glyph.centre.real for glyph in on_the_line(row[start : start + len(list(scripted(core)))])]
        label = Label([move(row, -dice.one_of((xs[-1] if leftwards else xs[0], sum(xs) / len(xs))))])
        if stacked:
            row, above = set_row(hydrogens, self.style), pull.imag > 0 if abs(pull) > 0.3 else dice.chance(0.6)
            rise = self.style.cap * dice.between(1.12, 1.4) * (-1j if above else 1j)
            label.rows.append(move(row, rise - row[0].centre.real))
        if floating:
            taken = headings + [direction(g.centre) for g in label.glyphs if abs(g.centre) > self.style.cap / 2]
            way = min(_CLOCK, key=lambda way: max(((way / t).real for t in taken), default=0) + dice.between(0, 0.35))
            row = set_row(sign, self.style)
            label.rows.append(move(row, way * self.style.cap * dice.between(0.95, 1.25) - row[0].centre))
        return label

    def _core(self, atom: Atom) -> str:
        if atom.symbol in vocabulary.ISOTOPES and self.invent.chance(self.isotopes):
            return recount(raised(self.invent.one_of(vocabulary.ISOTOPES[atom.symbol])), self.invent) + atom.symbol
        return raised(atom.isotope or "") + atom.symbol

    def _hydrogens(self, atom: Atom) -> str:
        if atom.symbol == "S" and len(atom.neighbours) == 2 and self.invent.chance(0.3):
            return "O2"
        if not atom.hydrogens or self.invent.chance(self.bare):
            return ""
        text = f"H{atom.hydrogens}" if atom.hydrogens > 1 else "H"
        return recount(text, self.invent) if self.invent.chance(0.4) else text

    def _sign(self, atom: Atom) -> str:
        charge = atom.charge or (self.invent.one_of((1, 1, -1)) * self.invent.chance(0.02) * (atom.symbol in "NOSP"))
        return raised(f"{abs(charge) if abs(charge) > 1 else ''}{'-' if charge < 0 else '+'}") if charge else ""

    def _with_branches(self, atom: Atom, free: tuple[bool, bool], before: str, after: str) -> tuple[str, str]:
        """Groups written into an atom's label with no bond, as in CHCH3 or NOH."""
        invent, oxime = self.invent, atom.symbol == "N" and atom.hydrogens and not atom.saturated
        if oxime and len(atom.neighbours) == 1 and invent.chance(self.groups):
            parts = ["O", invent.one_of(("H", "Me", "C.H3", "Et", "Bn"))]
            return (spell(parts, invent, leftwards=True), "") if before else ("", spell(parts, invent))
        if (
            not atom.cyclic
            and len(atom.neighbours) > 1
            and invent.chance(self.groups * (0.6 if self.straight else 0.1))
        ):
            left, right = (vocabulary.substituent(invent)[-2:] * (side and invent.chance(0.7)) for side in free)
            return spell(left, invent, leftwards=True) + before, after + spell(right, invent)
        return before, after
