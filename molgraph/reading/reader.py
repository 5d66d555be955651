"""The path from pixels to structures. Every step takes a whole batch, so the networks are called few times."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from molgraph.chem.labels import Abbreviations
from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.locate.regions import Region, find_regions
from molgraph.locate.scale import measure_units
from molgraph.networks import Networks
from molgraph.pixels import Pixels
from molgraph.reading.sheet import Sheet
from molgraph.recognise.decode import decode
from molgraph.recognise.notes import on_a_bond, read_note
from molgraph.recognise.view import View
from molgraph.structure import Structure
from molgraph.verify.context import Context
from molgraph.verify.edges import Bounds
from molgraph.verify.part import Part, examine
from molgraph.verify.vote import Reading, elect, is_settled

_FURTHER_ZOOMS = (1.25, 0.85, 1.45)
_NOTHING = Structure(None, 0.0, (Flag.NO_STRUCTURE,))


@dataclass(eq=False)
class _Case:
    """Some ink that may be one drawing, and its readings so far."""

    sheet: Sheet
    region: Region
    readings: list[Reading] = field(default_factory=list)

    def add(self, parts: Sequence[Part], zoom: float = 1.0) -> "_Case":
        self.readings.append(Reading(f"zoom {zoom:g}", parts))
        return self


class Reader:
    def __init__(self, networks: Networks, abbreviations: Abbreviations | None = None) -> None:
        self.networks, self.abbreviations = networks, abbreviations or Abbreviations.load()

    def read_pages(self, pages: Sequence[Pixels]) -> list[list[Structure]]:
        """Every drawing of each page, from the top."""
        sheets = [Sheet.of(page) for page in pages]
        found = self._conclude(sheets, self._open_pages(sheets), single=False)
        return [sorted(structures, key=lambda s: (s.box.y0, s.box.x0)) for structures in found]

    def read_images(self, images: Sequence[Pixels]) -> list[Structure]:
        """The one drawing of each image."""
        sheets = [Sheet.of(image) for image in images]
        found = self._conclude(sheets, self._open_images(sheets), single=True)
        return [structures[0] if structures else _NOTHING for structures in found]

    def _open_pages(self, sheets: Sequence[Sheet]) -> list[_Case]:
        found = find_regions([sheet.ink for sheet in sheets], self.networks.locate)
        cases = [_Case(sheet, region) for sheet, regions in zip(sheets, found, strict=True) for region in regions]
        return [
            _Case(case.sheet, _region_of(cluster, case.sheet)).add(cluster)
            for case, clusters in zip(cases, self._look(cases), strict=True)
            for cluster in clusters
        ]

    def _open_images(self, sheets: Sequence[Sheet]) -> list[_Case]:
        rects = {sheet: sheet.inked.grown(2) & Rect.of(sheet.ink) for sheet in sheets if sheet.inked.area}
        units = measure_units([sheet.ink[rect.slices] for sheet, rect in rects.items()], self.networks.locate)
        cases = [_Case(sheet, Region(rects[sheet], unit)) for sheet, unit in zip(rects, units, strict=True)]
        return [case.add(list(chain(*clusters))) for case, clusters in zip(cases, self._look(cases), strict=True)]

    def _look(self, cases: Sequence[_Case], zoom: float = 1.0) -> list[list[list[Part]]]:
        """The clusters of parts that one view of each case shows."""
        views = [View.of(case.sheet.ink, case.region, zoom) for case in cases]
        graphs = self.networks.recognise([view.ink for view in views]) if views else []
        return [
            examine(
                decode(graph, view),
                case.region,
                case.sheet.ink,
                Bounds.of(case.region.rect, case.sheet.inked, Rect.of(case.sheet.ink), case.region.unit),
                self.abbreviations,
            )
            for case, view, graph in zip(cases, views, graphs, strict=True)
        ]

    def _conclude(self, sheets: Sequence[Sheet], cases: Sequence[_Case], single: bool) -> list[list[Structure]]:
        unsure = cases
        for zoom in _FURTHER_ZOOMS:
            unsure = [case for case in unsure if not is_settled(case.readings)]
            for case, clusters in zip(unsure, self._look(unsure, zoom), strict=True):
                case.add(list(chain(*clusters)), zoom)
        parts: dict[Sheet, list[Part]] = {sheet: [] for sheet in sheets}
        for case in cases:
            parts[case.sheet] += elect(case.readings)
        contexts = {
            sheet: Context(sheet.ink, _distinct(found), self.abbreviations, single)
            for sheet, found in parts.items()
            if found
        }

        strips = [on_a_bond(context.left[box.slices]) for context in contexts.values() for box in context.unread]
        graphs = iter(self.networks.recognise(strips) if strips else ())
        structures = {}
        for sheet, context in contexts.items():
            notes = list(map(read_note, islice(graphs, len(context.unread)), context.unread))
            structures[sheet] = [sheet.structure(compound) for compound in context.compounds(notes)]
        return [structures.get(sheet, []) for sheet in sheets]


def _region_of(cluster: Sequence[Part], sheet: Sheet) -> Region:
    """Where to look again at some parts: a region that owns whatever shares an atom with them."""
    unit = cluster[0].drawing.unit
    atoms = np.concatenate([part.drawing.points for part in cluster])
    margin = 6 if any(Flag.CUT_OFF in part.flags for part in cluster) else 1.5
    rect = Rect.union(part.box for part in cluster).grown(margin * unit) & Rect.of(sheet.ink)
    return Region(rect, unit, lambda points: bool(abs(points[:, None] - atoms).min() < 0.3 * unit))


def _distinct(parts: Sequence[Part]) -> list[Part]:
    """Drops the lesser of two readings of the same ink, which overlapping regions can give."""
    kept: list[Part] = []
    for part in sorted(parts, key=lambda part: -len(part.drawing.points)):
        others = [other.drawing.points for other in kept if (other.box & part.box).area]
        gaps = abs(part.drawing.points[:, None] - np.concatenate(others)).min(1) if others else np.array([np.inf])
        if np.median(gaps) > 0.2 * part.drawing.unit:
            kept.append(part)
    return kept
