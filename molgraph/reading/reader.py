"""The path from pixels to structures. Every step takes a whole batch, so the networks are called few times."""

from collections.abc import Sequence

import numpy as np

from molgraph.chem.labels import Abbreviations
from molgraph.flags import Flag
from molgraph.networks import Networks
from molgraph.pixels import Pixels
from molgraph.reading.cases import Case, Examiner
from molgraph.reading.orientation import find_turns
from molgraph.reading.sheet import Sheet
from molgraph.structure import Structure
from molgraph.verify.compound import Compound
from molgraph.verify.context import Context
from molgraph.verify.part import Part
from molgraph.verify.vote import elect, is_settled

_FURTHER_ZOOMS = (1.25, 0.85, 1.45)
_NOTHING = Structure(None, 0.0, (Flag.NO_STRUCTURE,))


class Reader:
    def __init__(self, networks: Networks, abbreviations: Abbreviations | None = None) -> None:
        self.networks, self.abbreviations = networks, abbreviations or Abbreviations.load()
        self.examiner = Examiner(networks, self.abbreviations)

    def read_pages(self, pages: Sequence[Pixels]) -> list[list[Structure]]:
        """Every drawing of each page, row by row."""
        return self._read(pages, single=False)

    def read_images(self, images: Sequence[Pixels]) -> list[Structure]:
        """The one drawing of each image."""
        return [found[0] if found else _NOTHING for found in self._read(images, single=True)]

    def _read(self, pictures: Sequence[Pixels], single: bool) -> list[list[Structure]]:
        sheets, cases = self._open_upright([Sheet.of(picture) for picture in pictures], single)
        parts: dict[Sheet, list[Part]] = {}
        for case, elected in zip(cases, self._settle(cases), strict=True):
            parts.setdefault(case.sheet, []).extend(elected)
        compounds = self._compounds({sheet: _distinct(found) for sheet, found in parts.items() if found}, single)
        return [[sheet.structure(compound) for compound in _in_rows(compounds.get(sheet, []))] for sheet in sheets]

    def _open_upright(self, sheets: list[Sheet], single: bool) -> tuple[list[Sheet], list[Case]]:
        """Reads each sheet once, and once more if it has to be turned."""
        open_cases = self.examiner.open_images if single else self.examiner.open_pages
        cases = open_cases(sheets)
        turned = {sheet: sheet.turned(turns) for sheet, turns in find_turns(cases, self.examiner).items()}
        cases = [case for case in cases if case.sheet not in turned] + open_cases(list(turned.values()))
        return [turned.get(sheet, sheet) for sheet in sheets], cases

    def _settle(self, cases: Sequence[Case]) -> list[list[Part]]:
        """Looks again, at other scales, for as long as a case is unsure."""
        unsure = cases
        for zoom in _FURTHER_ZOOMS:
            unsure = [case for case in unsure if not is_settled(case.readings)]
            self.examiner.read(unsure, zoom)
        return [[part.flagged(*case.flags) for part in elect(case.readings)] for case in cases]

    def _compounds(self, parts: dict[Sheet, list[Part]], single: bool) -> dict[Sheet, list[Compound]]:
        """Reads the text around the parts, and puts them together in its light."""
        contexts = {sheet: Context(sheet.ink, found, self.abbreviations, single) for sheet, found in parts.items()}
        slates = {sheet: context.slate.picture() for sheet, context in contexts.items() if context.slate}
        graphs = dict(zip(slates, self.networks.recognise(list(slates.values())) if slates else (), strict=True))
        return {sheet: context.compounds(graphs.get(sheet)) for sheet, context in contexts.items()}


def _distinct(parts: Sequence[Part]) -> list[Part]:
    """Drops the lesser of two readings of the same ink, which overlapping regions can give."""
    kept: list[Part] = []
    for part in sorted(parts, key=lambda part: -len(part.drawing.points)):
        others = [other.drawing.points for other in kept if (other.box & part.box).area]
        gaps = abs(part.drawing.points[:, None] - np.concatenate(others)).min(1) if others else np.array([np.inf])
        if np.median(gaps) > 0.2 * part.drawing.unit:
            kept.append(part)
    return kept


def _in_rows(compounds: Sequence[Compound]) -> list[Compound]:
    """Reading order. A row is all that begins above the middle of its topmost drawing."""
    rows: list[list[Compound]] = []
    for compound in sorted(compounds, key=lambda compound: compound.box.y0):
        if rows and compound.box.y0 < rows[-1][0].box.centre.imag:
            rows[-1].append(compound)
        else:
            rows.append([compound])
    return [compound for row in rows for compound in sorted(row, key=lambda compound: compound.box.x0)]
