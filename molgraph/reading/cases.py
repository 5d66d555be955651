"""A case is some ink that may be one drawing. It is opened by a first reading, and gathers more while unsure."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from molgraph.chem.labels import Abbreviations
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.locate.regions import Region, find_regions
from molgraph.locate.scale import measure_units
from molgraph.networks import Networks, load_speller
from molgraph.reading.sheet import Sheet
from molgraph.recognise.decode import decode
from molgraph.recognise.supergraph import Supergraph
from molgraph.recognise.view import Look, View
from molgraph.structure import KIND_FLAGS, Vote
from molgraph.text import Spell
from molgraph.verify.edges import Bounds
from molgraph.verify.ink import has_gap
from molgraph.verify.part import Part, examine
from molgraph.verify.plausible import is_noise
from molgraph.verify.repair import find_repair, recorded
from molgraph.verify.vote import Reading

FIRST_LOOK = Look(1, quick=True)
_LEAST_FIRST_CLARITY, _LEAST_CLARITY = 0.6, 0.72
_DESPITE_A_GAP = 0.89
"""Too little for a reading to decide alone."""
_WORTH_MEASURING = 0.02
_SMALL, _SMALLEST = 0.88, 0.6
"""Shares of the locator's unit: under which it counts as overrated, and the least that it is brought down to."""


@dataclass(eq=False)
class Case:
    sheet: Sheet
    region: Region
    readings: list[Reading] = field(default_factory=list)
    flags: set[Flag] = field(default_factory=set)
    """Whichever reading wins."""

    @property
    def votes(self) -> list[Vote]:
        return [reading.vote for reading in self.readings]

    @property
    def is_noise(self) -> bool:
        """Whether no voter saw a drawing in it."""
        return all(is_noise(part.drawing, _LEAST_CLARITY) for reading in self.readings for part in reading.parts)

    def turned(self, turns: int) -> Case:
        """A new case of this one's region alone, turned."""
        sheet = self.sheet.cropped(self.region.rect).turned(turns)
        return Case(sheet, Region(Rect.of(sheet.ink), self.region.unit))


@dataclass(frozen=True)
class Examiner:
    """Has the networks look at batches of cases."""

    networks: Networks
    abbreviations: Abbreviations
    speller: Spell = field(default_factory=load_speller)

    def open_pages(self, sheets: Sequence[Sheet]) -> list[Case]:
        """A case for each drawing of each page."""
        found = find_regions([sheet.ink for sheet in sheets], self.networks.locate)
        regions = [Case(sheet, region) for sheet, own in zip(sheets, found, strict=True) for region in own]
        cases = [
            Case(case.sheet, _region_of(cluster, case.sheet), [Reading(str(FIRST_LOOK), cluster)])
            for case, clusters in zip(regions, self._clusters(regions, FIRST_LOOK), strict=True)
            for cluster in clusters
            if not all(is_noise(part.drawing, _LEAST_FIRST_CLARITY) for part in cluster)
        ]
        return self._at_their_scale(cases)

    def open_images(self, sheets: Sequence[Sheet]) -> list[Case]:
        """One case for each image that is not blank."""
        rects = {sheet: sheet.inked.grown(2) & Rect.of(sheet.ink) for sheet in sheets if sheet.inked.area}
        units = measure_units([sheet.ink[rect.slices] for sheet, rect in rects.items()], self.networks.locate)
        cases = [Case(sheet, Region(rects[sheet], unit)) for sheet, unit in zip(rects, units, strict=True)]
        self.read(cases, FIRST_LOOK)
        return self._at_their_scale(cases)

    def read(self, cases: Sequence[Case], look: Look) -> None:
        """Adds a reading to each case."""
        for case, clusters in zip(cases, self._clusters(cases, look), strict=True):
            case.readings.append(Reading(str(look), list(chain(*clusters))))

    def _at_their_scale(self, cases: list[Case]) -> list[Case]:
        """Those whose letters prove small are opened afresh, at the scale that they give."""
        anew = {case: Case(case.sheet, region) for case in cases if (region := _closer_region(case))}
        self.read(list(anew.values()), FIRST_LOOK)
        return [anew[case] if case in anew and not anew[case].is_noise else case for case in cases]

    def _clusters(self, cases: Sequence[Case], look: Look) -> list[list[list[Part]]]:
        views = [View.of(case.sheet.ink, case.region, look) for case in cases]
        graphs = self.networks.recognise([view.ink for view in views], look.quick)
        found = list(map(self._examine, cases, views, graphs, strict=True))
        return list(map(_wary_of_gaps, cases, found, strict=True)) if look.quick else found

    def _examine(self, case: Case, view: View, graph: Supergraph) -> list[list[Part]]:
        ink, region = case.sheet.ink, case.region
        bounds = Bounds.of(region.rect, case.sheet.inked, Rect.of(ink), region.unit)
        clusters = examine(decode(graph, view), region, ink, bounds, self.abbreviations, self.speller)
        found = (find_repair(part, graph, view, self.abbreviations) for part in chain(*clusters))
        if not (repairs := [repair for repair in found if repair]):
            return clusters
        for repair in repairs:
            graph = repair.applied(graph)
        clusters = examine(decode(graph, view), region, ink, bounds, self.abbreviations, self.speller)
        return [[recorded(part, repairs) for part in cluster] for cluster in clusters]


def _closer_region(case: Case) -> Region | None:
    main = max(case.readings[0].parts, key=lambda part: len(part.drawing.bonds), default=None)
    if not main or main.confidence < _WORTH_MEASURING or main.measured_unit > _SMALL * case.region.unit:
        return None
    return replace(case.region, unit=max(main.measured_unit, _SMALLEST * case.region.unit))


def _wary_of_gaps(case: Case, clusters: list[list[Part]]) -> list[list[Part]]:
    """The scout may close a ring across a gap, and be sure of it."""

    def doubted(part: Part) -> Part:
        is_molecule = KIND_FLAGS.keys().isdisjoint(part.flags)
        is_suspect = is_molecule and part.confidence > _DESPITE_A_GAP and has_gap(part.drawing, case.sheet.ink)
        return replace(part, confidence=_DESPITE_A_GAP) if is_suspect else part

    return [list(map(doubted, cluster)) for cluster in clusters]


def _region_of(cluster: Sequence[Part], sheet: Sheet) -> Region:
    """Where to look again at some parts: a region that owns whatever shares an atom with them."""
    unit = cluster[0].drawing.unit
    atoms = np.concatenate([part.drawing.points for part in cluster])
    margin = 6 if any(Flag.CUT_OFF in part.flags for part in cluster) else 1.2
    rect = Rect.union(part.box for part in cluster).grown(margin * unit) & Rect.of(sheet.ink)
    return Region(rect, unit, lambda points: bool(abs(points[:, None] - atoms).min() < 0.3 * unit))
