"""The path from pixels to structures. Every step takes a whole batch, so the networks are called few times."""

from collections.abc import Sequence

import numpy as np

from molgraph.chem.labels import Abbreviations
from molgraph.findings import Findings
from molgraph.flags import Flag
from molgraph.networks import Networks, load_speller
from molgraph.networks.weights import calibration_of
from molgraph.pixels import Pixels
from molgraph.reading.cascade import Cascade
from molgraph.reading.cases import Case, Examiner
from molgraph.reading.findings import conclude
from molgraph.reading.orientation import find_turns
from molgraph.reading.sheet import Sheet
from molgraph.sources import Page
from molgraph.structure import Structure
from molgraph.text import Ocr, Spell
from molgraph.verify.calibration import Calibration
from molgraph.verify.part import Part
from molgraph.verify.vote import elect
from molgraph.voters import Voter

_NOTHING = Structure(None, 0.0, (Flag.NO_STRUCTURE,))


class Reader:
    def __init__(
        self,
        networks: Networks,
        abbreviations: Abbreviations | None = None,
        ocr: Ocr | None = None,
        voters: Sequence[Voter] = (),
        calibration: Calibration | None = None,
        ocr_votes: bool = False,
        speller: Spell | None = None,
    ) -> None:
        self.networks, self.abbreviations, self.ocr = networks, abbreviations or Abbreviations.load(), ocr
        self.calibration = calibration or Calibration.read(calibration_of(None))
        self.examiner = Examiner(networks, self.abbreviations, speller or load_speller())
        self.cascade = Cascade(self.examiner, ocr if ocr_votes else None, voters)

    def read_pages(self, pages: Sequence[Page]) -> list[Findings]:
        """Every drawing of each page, row by row."""
        return self._read([Sheet.of_page(page) for page in pages], single=False)

    def read_images(self, images: Sequence[Pixels]) -> list[Structure]:
        """The one drawing of each image."""
        found = self._read([Sheet.of(image) for image in images], single=True)
        return [next(iter(findings.structures), _NOTHING) for findings in found]

    def _read(self, sheets: list[Sheet], single: bool) -> list[Findings]:
        sheets, cases = self._open_upright(sheets, single)
        parts: dict[Sheet, list[Part]] = {sheet: [] for sheet in sheets}
        self.cascade.settle(cases)
        for case in (case for case in cases if single or not case.is_noise):
            parts[case.sheet] += [part.flagged(*case.flags) for part in elect(case.readings, self.calibration)]
        return [
            conclude(sheet, _distinct(found), sheet.text(self.examiner.speller, self.ocr), self.abbreviations, single)
            for sheet, found in parts.items()
        ]

    def _open_upright(self, sheets: list[Sheet], single: bool) -> tuple[list[Sheet], list[Case]]:
        """Reads each sheet once, and once more if it has to be turned."""
        open_cases = self.examiner.open_images if single else self.examiner.open_pages
        cases = self.cascade.confirm(open_cases(sheets))
        turned = {sheet: sheet.turned(turns) for sheet, turns in find_turns(cases, self.examiner).items()}
        cases = [case for case in cases if case.sheet not in turned]
        cases += self.cascade.confirm(open_cases(list(turned.values())))
        return [turned.get(sheet, sheet) for sheet in sheets], cases


def _distinct(parts: Sequence[Part]) -> list[Part]:
    """Drops the lesser of two readings of the same ink, which overlapping regions can give."""
    kept: list[Part] = []
    for part in sorted(parts, key=lambda part: -len(part.drawing.points)):
        others = [other.drawing.points for other in kept if (other.box & part.box).area]
        gaps = abs(part.drawing.points[:, None] - np.concatenate(others)).min(1) if others else np.array([np.inf])
        if np.median(gaps) > 0.2 * part.drawing.unit:
            kept.append(part)
    return kept
