"""Draws a laid-out molecule: makes room for its labels, and joins them with bonds."""

from itertools import combinations, pairwise

import numpy as np

from molgraph.recognise.classes import Edge, Mark
from molgraph.synthetic import marks
from molgraph.synthetic.dice import Dice
from molgraph.synthetic.geometry import direction, distance
from molgraph.synthetic.labels import Labeller
from molgraph.synthetic.lettering import move
from molgraph.synthetic.molecule import Bond, Molecule
from molgraph.synthetic.sketch import Sketch, Unreadable
from molgraph.synthetic.strokes import arrowhead, beside, stroke
from molgraph.synthetic.style import Style

_STEREO = {Edge.WEDGE: 10, Edge.HASH: 10, Edge.WAVY: 1.2, Edge.BOLD: 1.2, Edge.DASHED: 1}


class Artist:
    """`invent` changes what the molecule is, and `dice` only how it looks."""

    def __init__(self, molecule: Molecule, style: Style, straight: bool, invent: Dice, dice: Dice) -> None:
        self.molecule, self.style, self.invent, self.dice = molecule, style, invent, dice
        labeller = Labeller(molecule, style, straight, invent, dice)
        if labeller.ring_carbons:
            molecule.points *= max(1, style.cap / style.bond * dice.between(2.2, 3.4))
        self.labels, self.attachments = labeller.all()
        self.generic, self.stereo = bool(labeller.variables), invent.weighted({0: 4, 0.5: 4, 1: 2})
        self.partials = invent.weighted({0: 15 if self.generic else 120, 0.25: 2, 0.8: 1})
        self.sketch = Sketch(style)
        self.reach = {
            (atom, other): label.reach(other, heading, style)
            for atom, label in self.labels.items()
            for other, heading in zip(molecule.atoms[atom].neighbours, molecule.headings(atom), strict=True)
        }
        """How much of the bond from one atom to another lies under the first one's label."""
        self._widen_rings()
        self._lengthen_bonds()
        self.at: list[complex] = molecule.points.tolist()
        self.drawn: dict[Bond, tuple[complex, complex]] = {}

    def draw(self) -> Sketch:
        self._check_labels()
        sketch, at = self.sketch, self.at
        sites = [self._draw_atom(index) for index in range(len(at))]
        insides, circled = self._draw_rings()
        for bond in self.molecule.bonds:
            pair = frozenset(bond[:2])
            first, second, kind, _ = bond._replace(kind=Edge.AROMATIC) if pair in circled else self._with_stereo(bond)
            kind = Edge.HASHED if kind is Edge.HASH and self.style.even_hashes else kind
            start, end = self.drawn[bond] = self._draw_bond(first, second, kind, insides.get(pair))
            sketch.join((sites[first], sites[second]), start, end, kind)
        self._add_marks()
        return sketch

    def _add_marks(self) -> None:
        sketch, at, invent, atoms = self.sketch, self.at, self.invent, self.molecule.atoms
        if self.generic:
            marks.generic_rings(sketch, [[at[atom] for atom in ring] for ring in self.molecule.rings], invent)
        if invent.chance(0.1):
            spans = [span for bond, span in self.drawn.items() if not bond.cyclic]
            if level := [(start, end) for start, end in spans if abs(direction(end - start).real) > 0.45]:
                marks.repeat_unit(sketch, level, invent)
        elif self.generic and invent.chance(0.4):
            bends = [at[i] for i, atom in enumerate(atoms) if len(atom.neighbours) == 2 and i not in self.labels]
            if bends:
                marks.repeated_atom(sketch, invent.one_of(bends), invent)
        marks.annotate(sketch, at, invent, self.dice)

    def _port(self, atom: int, neighbour: int) -> complex:
        return self.labels[atom].ports.get(neighbour, 0) if atom in self.labels else 0

    def _hidden(self, first: int, second: int) -> float:
        return self.reach.get((first, second), 0) + self.reach.get((second, first), 0)

    def _widen_rings(self) -> None:
        """A bond in a ring that labels would hide can only grow with the whole."""
        at, least = self.molecule.points.tolist(), 0.12 * self.style.bond
        needs = ((self._hidden(a, b) + least) / abs(at[a] - at[b]) for a, b, _, cyclic in self.molecule.bonds if cyclic)
        factor = max([1, *needs])
        if factor > 1.3:
            raise Unreadable
        self.molecule.points *= factor

    def _lengthen_bonds(self) -> None:
        shortest = self.style.bond * self.dice.between(0.12, 0.62)
        for branch in self.molecule.branches:
            base, tip, atoms = branch
            if base in self.labels or tip in self.labels:
                step = self.molecule.step(branch)
                lacking = max(0, shortest + self._hidden(base, tip) - abs(step))
                if shift := direction(step) * lacking + self._port(base, tip) - self._port(tip, base):
                    self.molecule.points[atoms] += shift

    def _check_labels(self) -> None:
        """No label may lie on another, on a vertex, or on a bond that is not its own."""
        at = self.at
        spots = [(at[atom] + glyph.centre, atom, atom) for atom, label in self.labels.items() for glyph in label.glyphs]
        glyphs = len(spots)
        spots += [(point, atom, atom) for atom, point in enumerate(at) if atom not in self.labels]
        spots += [((at[a] + self._port(a, b) + at[b] + self._port(b, a)) / 2, a, b) for a, b, *_ in self.molecule.bonds]
        where, one, other = map(np.array, zip(*spots, strict=True))
        foreign = (one[:glyphs, None] != one) & (one[:glyphs, None] != other)
        if (foreign & (abs(where[:glyphs, None] - where) < self.style.cap * self.dice.between(0.55, 0.9))).any():
            raise Unreadable
        for atom, label in self.labels.items():
            if label.radius and distance([at[atom]], where[(one != atom) & (other != atom)]) < 1.15 * label.radius:
                raise Unreadable

    def _draw_atom(self, index: int) -> list[int]:
        point = self.at[index]
        if index in self.attachments:
            room = distance([point], np.delete(self.molecule.points, [index, *self.molecule.atoms[index].neighbours]))
            marks.attachment(self.sketch, point, -self.molecule.headings(index)[0], room, self.invent)
            return [self.sketch.mark(point, Mark.ATTACHMENT)]
        if label := self.labels.get(index):
            if label.radius:
                self.sketch.circle(point, label.radius)
            return self.sketch.write([move(row, point) for row in label.rows], point)
        return [self.sketch.mark(point, Mark.VERTEX)]

    def _draw_rings(self) -> tuple[dict[frozenset[int], complex], set[frozenset[int]]]:
        """Gives the centre of each bond's ring, a six-membered one if it can, and the bonds around circles."""
        insides: dict[frozenset[int], complex] = {}
        style, circled = self.style, set()
        for ring in sorted(self.molecule.rings, key=lambda ring: -abs(len(ring) - 6)):
            centre = sum(self.at[atom] for atom in ring) / len(ring)
            sides = [frozenset(pair) for pair in pairwise(ring + ring[:1])]
            insides |= dict.fromkeys(sides, centre)
            if style.circles_rings and ring in self.molecule.aromatic and (len(ring) == 6 or style.centres_doubles):
                room = min(abs((self.at[a] + self.at[b]) / 2 - centre) for a, b in sides)
                self.sketch.circle(centre, room * (0.85 - 1.3 * style.inset))
                circled.update(sides)
        return insides, circled

    def _span(self, first: int, second: int) -> tuple[complex, complex]:
        start, end = self.at[first] + self._port(first, second), self.at[second] + self._port(second, first)
        along = direction(end - start)
        return start + along * self.reach.get((first, second), 0), end - along * self.reach.get((second, first), 0)

    def _with_stereo(self, bond: Bond) -> Bond:
        """Any single bond may get a wedge, but mostly one that leaves a likely stereocentre."""
        if bond.kind is Edge.DOUBLE or (bond.cyclic and self.partials > 0.5 and self.invent.chance(0.4)):
            return self._left_open(bond)
        if bond.kind is not Edge.SINGLE or not self.stereo:
            return bond
        atoms = self.molecule.atoms
        tip, base = sorted(bond[:2], key=lambda index: len(atoms[index].neighbours) + atoms[index].saturated)
        likely = atoms[base].saturated and len(atoms[base].neighbours) > 2 and base not in self.labels
        if not self.invent.chance(self.stereo * ((0.12 if bond.cyclic else 0.8) if likely else 0.04)):
            return bond
        start, end = self._span(base, tip)
        kind = self.invent.weighted(_STEREO) if abs(end - start) > 0.3 * self.style.bond else Edge.SINGLE
        return Bond(*((tip, base) if self.invent.chance(0.08) else (base, tip)), kind, bond.cyclic)

    def _left_open(self, double: Bond) -> Bond:
        start, end = self._span(double.first, double.second)
        is_inner = all(len(self.molecule.atoms[atom].neighbours) > 1 for atom in double[:2])
        if abs(end - start) < 0.45 * self.style.bond:
            return double
        if is_inner and self.invent.chance(0.002 if double.cyclic else 0.2):
            return double._replace(kind=Edge.CROSSED)
        return double._replace(kind=Edge.PARTIAL) if self.invent.chance(self.partials) else double

    def _draw_bond(self, first: int, second: int, kind: Edge, inside: complex | None) -> tuple[complex, complex]:
        sketch, style, dice = self.sketch, self.style, self.dice
        start, end = self._span(first, second)
        side = self._side(first, second, inside) if kind in (Edge.DOUBLE, Edge.PARTIAL) else 0
        side = side or dice.sign() * (kind is Edge.PARTIAL)
        if side or kind is Edge.TRIPLE:
            is_inset = side or style.centres_doubles
            insets = [self._inset(atom, abs(end - start)) if is_inset else 0 for atom in (first, second)]
            stroke(sketch, Edge.BOLD if inside is not None and dice.chance(0.004) else Edge.SINGLE, start, end, dice)
            for shift in [side] if side else [0.9, -0.9]:
                further = beside(start, end, shift, insets, style)
                stroke(sketch, Edge.DASHED if kind is Edge.PARTIAL else Edge.SINGLE, *further, dice)
        elif kind is Edge.SINGLE and style.breaks_crossings and (crossing := self._crossing(start, end)):
            gap = direction(end - start) * style.spacing * dice.between(0.5, 0.9)
            sketch.segments += [(start, crossing - gap), (crossing + gap, end)]
        else:
            stroke(sketch, kind, start, end, dice)
        between_labels = first in self.labels and second in self.labels and abs(end - start) > 0.4 * style.bond
        if kind is Edge.SINGLE and between_labels and self.invent.chance(0.05):  # A dative bond.
            arrowhead(sketch, end, direction(start - end) * style.bond / 4, dice)
        if dice.chance(0.1):
            sketch.decoys.append(start + (end - start) * dice.between(0.35, 0.65))
        return start, end

    def _inset(self, atom: int, length: float) -> float:
        """Some programs cut a second line very short in a sharp corner, as those of a cage are."""
        headings = self.molecule.headings(atom)
        if atom in self.labels or len(headings) < 2:
            return 0
        if any((one / other).real > 0.1 for one, other in combinations(headings, 2)) and self.dice.chance(0.4):
            return self.dice.between(0.25, 0.42)
        return min(self.style.inset * self.style.bond / length, 0.25)

    def _side(self, first: int, second: int, inside: complex | None) -> int:
        """Where a double bond's second line goes, or 0 for a line on each side."""
        start, step = self.at[first], self.at[second] - self.at[first]
        around = [self.molecule.atoms[atom].neighbours for atom in (first, second)]
        if inside is not None:
            return 1 if ((inside - start) / step).imag > 0 else -1
        if min(map(len, around)) > 1 and not self.style.centres_doubles and not {first, second} <= self.labels.keys():
            lean = sum(((self.at[atom] - start) / step).imag for atom in around[0] + around[1])
            return 1 if lean + self.dice.normal(0.04) > 0 else -1
        return self.dice.sign() if max(map(len, around)) == 2 and self.dice.chance(0.5) else 0

    def _crossing(self, start: complex, end: complex) -> complex | None:
        step = end - start
        for near, far in self.drawn.values():
            near, far = (near - start) / step, (far - start) / step
            if near.imag * far.imag < -1e-3:
                share = near.real + (far - near).real * near.imag / (near - far).imag
                if 0.25 < share < 0.75:
                    return start + step * share
        return None
