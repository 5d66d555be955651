"""Where the likeliest graph is no molecule that could exist, takes the next likeliest bond or glyph that gives one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from typing import Literal, NamedTuple

import numpy as np

from molgraph.chem.build import build
from molgraph.chem.labels import Abbreviations
from molgraph.flags import Flag
from molgraph.recognise.classes import GLYPHS, Edge, Mark
from molgraph.recognise.decode import decode
from molgraph.recognise.drawing import Drawing
from molgraph.recognise.supergraph import Supergraph
from molgraph.recognise.view import View
from molgraph.verify.part import Part
from molgraph.verify.plausible import is_nonsense

_FAULTS = {Flag.INVALID_VALENCE, Flag.UNKNOWN_LABEL}
"""Not a count of hydrogens that does not fit: that is more often a misprint, and the bonds are right."""
_NAMES = {"nodes": [*(mark.name.lower() for mark in Mark), *GLYPHS], "edges": [edge.name.lower() for edge in Edge]}
_HOPELESS = 0.02
_LEAST_ODDS = 0.08
_TRIALS = 4
_UNSEEN = 0.1
"""The odds that the truth is none of the trials."""


class Repair(NamedTuple):
    """The runner-up among the classes of one keypoint or edge."""

    odds: float
    table: Literal["nodes", "edges"]
    row: int
    likeliest: int
    instead: int
    at: complex

    def __str__(self) -> str:
        names = _NAMES[self.table]
        return f"{'bond' if self.table == 'edges' else 'glyph'} {names[self.likeliest]} -> {names[self.instead]}"

    def applied(self, graph: Supergraph) -> Supergraph:
        classes, pair = getattr(graph, self.table).copy(), [self.likeliest, self.instead]
        classes[self.row, pair] = classes[self.row, pair[::-1]]
        return replace(graph, **{self.table: classes})

    def is_on(self, drawing: Drawing) -> bool:
        return bool(abs(drawing.points - self.at).min() < 0.3 * drawing.unit)


def find_repair(part: Part, graph: Supergraph, view: View, abbreviations: Abbreviations) -> Repair | None:
    """The likeliest that works. Its odds become its share among all that do."""
    is_strained = Flag.IMPLAUSIBLE in part.flags and part.mol and is_nonsense(part.mol)
    if not (part.flags & _FAULTS or is_strained) or part.confidence < _HOPELESS:
        return None

    def works(repair: Repair) -> bool:
        own = [drawing for drawing in decode(repair.applied(graph), view) if _overlaps(drawing, part.drawing)]
        if len(own) != 1:
            return False
        mol, flags = build(own[0], abbreviations)
        return flags <= part.flags - _FAULTS and not (mol and is_nonsense(mol))

    trials = nlargest(_TRIALS, (repair for repair in _runners_up(graph, view) if repair.is_on(part.drawing)))
    working = list(filter(works, trials))
    total = _UNSEEN + sum(repair.odds for repair in working)
    return working[0]._replace(odds=working[0].odds / total) if working else None


def recorded(part: Part, repairs: Sequence[Repair]) -> Part:
    for repair in (repair for repair in repairs if repair.is_on(part.drawing)):
        part = replace(part, confidence=part.confidence * repair.odds, repairs=(*part.repairs, str(repair)))
    return part


def _runners_up(graph: Supergraph, view: View) -> Iterator[Repair]:
    points = view.on_page(graph.xy)
    for table, places in (("nodes", points), ("edges", points[graph.pairs[:, 0]])):
        classes = getattr(graph, table)
        for row in np.flatnonzero(classes.max(1) < 1 - _LEAST_ODDS).tolist():
            instead, likeliest = classes[row].argsort()[-2:].tolist()
            odds = float(classes[row, instead] / classes[row, likeliest])
            yield Repair(odds, table, row, likeliest, instead, places[row])  # type: ignore[arg-type]


def _overlaps(one: Drawing, other: Drawing) -> bool:
    return bool(np.isin(one.points, other.points).any())
