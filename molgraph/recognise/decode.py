"""Decides a supergraph: glyphs join into labels, and likely edges become bonds."""

from collections import defaultdict
from math import prod
from typing import NamedTuple

import numpy as np

from molgraph.grouping import connected
from molgraph.recognise.classes import GLYPHS, Edge, Mark, Script
from molgraph.recognise.crossings import uncross
from molgraph.recognise.drawing import Bond, Character, Drawing, End, Site
from molgraph.recognise.split import split
from molgraph.recognise.supergraph import FULL_HEAT, Supergraph
from molgraph.recognise.view import View

_BONDS = slice(Edge.SINGLE, Edge.TEXT)
_BOND_KINDS = list(Edge)[_BONDS]
_REVERSED = [edge.reversed for edge in Edge]
_MEANING_THE_SAME = {
    Edge.WEDGE: [Edge.WEDGE, Edge.BOLD],
    Edge.WEDGE_REVERSED: [Edge.WEDGE_REVERSED, Edge.BOLD],
    Edge.BOLD: [Edge.BOLD, Edge.WEDGE, Edge.WEDGE_REVERSED],
    Edge.HASH: [Edge.HASH, Edge.HASHED, Edge.DASHED],
    Edge.HASH_REVERSED: [Edge.HASH_REVERSED, Edge.HASHED, Edge.DASHED],
    Edge.HASHED: [Edge.HASHED, Edge.DASHED, Edge.HASH, Edge.HASH_REVERSED],
    Edge.DASHED: [Edge.DASHED, Edge.HASHED, Edge.HASH, Edge.HASH_REVERSED],
}
"""Doubt among these takes nothing from a bond's confidence."""
_HYDROGENS = ("H2", "H3")
"""Their subscript needs room, so they stand further from their atom."""
_NEGLIGIBLE = 0.02
_HALF_SEEN = 0.15


class _Candidate(NamedTuple):
    """One of the edges between two sites, with the probability of each class."""

    first: int
    second: int
    classes: list[float]
    presence: float


def decode(graph: Supergraph, view: View) -> list[Drawing]:
    """The drawings and lone labels of a view, in the coordinates of its page."""
    return _Decoder(graph, view).drawings()


class _Decoder:
    def __init__(self, graph: Supergraph, view: View) -> None:
        self.graph, self.unit = graph, view.unit
        self.points: list[complex] = view.on_page(graph.xy).tolist()
        classes = graph.nodes.argmax(1)
        self.classes: list[int] = classes.tolist()
        self.live: list[int] = np.flatnonzero(classes).tolist()
        self.sureness: list[float] = (graph.nodes.max(1) * np.minimum(1, graph.heat / FULL_HEAT)).tolist()
        kept = (classes[graph.pairs] != Mark.NONE).all(1)
        self.pairs, self.edges = graph.pairs[kept], graph.edges[kept]

        likeliest, is_glyph = self.edges.argmax(1), classes[self.pairs] >= len(Mark)
        texts = self.pairs[(likeliest == Edge.TEXT) & is_glyph.all(1)].tolist()
        stacks = self.pairs[(likeliest == Edge.STACK) & is_glyph.any(1)].tolist()
        self.row = {node: row[0] for row in connected(self.live, texts) for node in row}
        bonded = set(self.pairs[self.edges[:, _BONDS].sum(1) > 0.5].ravel().tolist())
        stacks += self._overlooked_stacks(connected(self.live, texts + stacks), bonded)
        self.groups = connected(self.live, texts + stacks)
        self.group = {node: index for index, group in enumerate(self.groups) for node in group}

    def drawings(self) -> list[Drawing]:
        contenders = self._candidates_by_sites()
        strongest = {sites: max(edges, key=lambda edge: edge.presence) for sites, edges in contenders.items()}
        presence = {sites: min(1.0, sum(edge.presence for edge in edges)) for sites, edges in contenders.items()}
        bonded = {node for sites, edge in strongest.items() if presence[sites] > 0.5 for node in edge[:2]}
        ends: dict[int, End] = {}
        sites = [self._site(group, bonded, ends) for group in self.groups]

        bonds, half_seen = [], []
        for (one, other), edges in contenders.items():
            best, chance = strongest[one, other], presence[one, other]
            if chance > 0.5:
                bonds.append(_bond(ends[best.first], ends[best.second], edges, chance))
                continue
            for index in (one, other):
                sites[index].confidence *= (1 - chance) ** 0.5
            if chance > _HALF_SEEN:
                half_seen.append((sites[one], sites[other]))
        self._doubt_around_rejected_keypoints(ends)
        uncross(sites, bonds, self.unit)
        return split(sites, bonds, half_seen, self.unit)

    def _overlooked_stacks(self, groups: list[list[int]], bonded: set[int]) -> list[tuple[int, int]]:
        """A label with no bond belongs to a lone letter straight above or below it, as Boc does under an N."""
        labels = [group for group in groups if min(self.classes[node] for node in group) >= len(Mark)]
        if not (loose := [label for label in labels if bonded.isdisjoint(label)]):
            return []
        lone = (label for label in labels if len(self._spelt(label).strip("+-")) == 1)
        letters = [node for label in lone for node in label if node in bonded]
        rises = {node: 1.0 if self._spelt(label) in _HYDROGENS else 0.7 for label in loose for node in label}
        offsets = {(a, b): (self.points[a] - self.points[b]) / self.unit for a in letters for b in rises}
        return [(a, b) for (a, b), offset in offsets.items() if abs(offset.real) < 0.2 and abs(offset.imag) < rises[b]]

    def _spelt(self, glyphs: list[int]) -> str:
        return "".join(self._character(node).char for node in sorted(glyphs, key=lambda node: self.points[node].real))

    def _candidates_by_sites(self) -> dict[tuple[int, int], list[_Candidate]]:
        """A bond may aim between two glyphs of a label, so all edges between two sites speak for one bond."""
        presence = self.edges[:, _BONDS].sum(1)
        found = defaultdict(list)
        likely = presence > _NEGLIGIBLE
        columns = (column[likely].tolist() for column in (self.pairs, self.edges, presence))
        for (first, second), classes, chance in zip(*columns, strict=True):
            if self.group[first] > self.group[second]:
                first, second, classes = second, first, [classes[edge] for edge in _REVERSED]
            if self.group[first] != self.group[second]:
                candidate = _Candidate(first, second, classes, chance)
                found[self.group[first], self.group[second]].append(candidate)
        return found

    def _site(self, nodes: list[int], bonded: set[int], ends: dict[int, End]) -> Site:
        """Makes the site of a group of keypoints, and notes in `ends` where on it each keypoint is."""
        marks = [node for node in nodes if self.classes[node] < len(Mark)]
        glyphs = self._in_reading_order([node for node in nodes if node not in marks], bonded)
        site = Site(
            mark=Mark(self.classes[marks[0]]) if marks else Mark.NONE,
            at=self.points[(marks or glyphs)[0]],
            characters=tuple(map(self._character, glyphs)),
            confidence=prod(self.sureness[node] for node in nodes),
        )
        ends.update({node: End(site, glyphs.index(node) if node in glyphs else 0) for node in nodes})
        return site

    def _character(self, node: int) -> Character:
        return Character(GLYPHS[self.classes[node] - len(Mark)], Script(self.graph.scripts[node]), self.points[node])

    def _in_reading_order(self, glyphs: list[int], bonded: set[int]) -> list[int]:
        """The row that bears the bonds, with each row stacked on it spliced in after the atom that it hangs on."""
        if len(glyphs) < 2:
            return glyphs
        rows = defaultdict(list)
        for node in sorted(glyphs, key=lambda node: self.points[node].real):
            rows[self.row[node]].append(node)
        line, *stacked = sorted(rows.values(), key=lambda row: (bonded.isdisjoint(row), -len(row)))
        for row in stacked:
            atoms = [node for node in line if self._character(node).char.isupper()] or line
            after = line.index(min(atoms, key=lambda node: abs(self.points[node] - self.points[row[0]]))) + 1
            while after < len(line) and self._character(line[after]).char.islower():
                after += 1
            line[after:after] = row
        return line

    def _doubt_around_rejected_keypoints(self, ends: dict[int, End]) -> None:
        """A keypoint that was only just rejected lowers the confidence of the site beside it."""
        rejection = self.graph.nodes[:, Mark.NONE]
        for node in np.flatnonzero(rejection < 1 - _NEGLIGIBLE).tolist():
            if node not in ends and ends:
                distance, nearest = min((abs(self.points[other] - self.points[node]), other) for other in ends)
                if distance < 1.5 * self.unit:
                    ends[nearest].site.confidence *= float(rejection[node])


def _bond(begin: End, end: End, edges: list[_Candidate], presence: float) -> Bond:
    classes = list(map(sum, zip(*(edge.classes for edge in edges), strict=True)))
    kind = max(_BOND_KINDS, key=classes.__getitem__)
    share = sum(classes[alike] for alike in _MEANING_THE_SAME.get(kind, [kind])) / sum(classes[_BONDS])
    if kind in (Edge.WEDGE_REVERSED, Edge.HASH_REVERSED):
        begin, end, kind = end, begin, kind.reversed
    return Bond(begin, end, kind, presence * share)
