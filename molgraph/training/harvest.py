"""Finds what can be learnt from real documents: readings that can be trusted, and pages with nothing to find."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path

import numpy as np
from rdkit import Chem

from molgraph.chem.build import build
from molgraph.chem.identity import smiles_of
from molgraph.errors import MolgraphError
from molgraph.evaluation.matching import match
from molgraph.evaluation.references import Target, parse_molblock
from molgraph.evaluation.sets import read_set
from molgraph.flags import Flag
from molgraph.grouping import connected
from molgraph.locate.regions import find_regions
from molgraph.reading.cases import Case, Examiner
from molgraph.reading.sheet import Sheet
from molgraph.recognise.classes import Edge
from molgraph.recognise.drawing import Drawing
from molgraph.recognise.view import PLAIN, Look, View
from molgraph.sources import NotADocument, list_sources, load_image, open_document
from molgraph.synthetic.tiles import PageTile, Tile, save_tiles
from molgraph.training.alignment import corrected, neighbours
from molgraph.training.cutting import Link, drawing_tiles, page_tiles
from molgraph.training.supply import PREFIXES
from molgraph.verify import plausible
from molgraph.verify.ink import audit

_SURE = 0.95
_CLEAR = 0.8
_LOOKS = PLAIN, Look(1.25)
_HARMLESS = {Flag.MARKUSH, Flag.FRAGMENT}
_SPOILT = {Flag.CUT_OFF, Flag.POLYMER}
_TILES_A_FILE = 500


class Harvester:
    def __init__(self, examiner: Examiner) -> None:
        self.examiner, self.random = examiner, np.random.default_rng(0)
        self.outcomes: Counter[str] = Counter()

    def unlabelled(self, inputs: Sequence[str]) -> Iterator[Tile | PageTile]:
        """From drawings that read alike at two scales, surely and with no flag. These tiles are model-labelled.

        A page on which all that the locator marks is plainly a drawing gives tiles for the locator too.
        """
        for sheet in self._sheets(inputs):
            try:
                cases = self.examiner.open_pages([sheet])
                if cases and all(map(_is_drawing, cases)):
                    drawings = [part.drawing for case in cases for part in case.readings[0].parts]
                    yield from page_tiles(sheet.ink, drawings, [case.region.rect for case in cases], self.random)
                for look in _LOOKS:
                    self.examiner.read(cases, look)
                    self.outcomes["doubtful"] += sum(not _is_sure(case) for case in cases)
                    cases = list(filter(_is_sure, cases))
            except MolgraphError:  # A region beyond the reader's limits.
                self.outcomes["unreadable"] += 1
                continue
            for case in cases:
                if len({reading.smiles for reading in case.readings[-len(_LOOKS) :]}) == 1:
                    yield from self._cut(case, case.readings[-1].parts[0].drawing, _LOOKS[-1], "agreed")
                else:
                    self.outcomes["doubtful"] += 1

    def with_molfiles(self, inputs: Sequence[str]) -> Iterator[Tile]:
        """From drawings whose reading is their molfile's molecule, or becomes it when the molfile settles doubts."""
        for example in (example for location in inputs for example in read_set(location)):
            if example.is_page or not (target := example.targets[0]).is_fixed:
                self.outcomes["without a fixed molecule"] += 1
                continue
            try:
                cases = self.examiner.open_images([Sheet.of(load_image(example.image))])
                self.examiner.read(cases, PLAIN)
            except MolgraphError:
                self.outcomes["unreadable"] += 1
                continue
            if cases and (found := self._confirmed(cases[0], target)):
                yield from self._cut(cases[0], found[0], PLAIN, found[1])
            else:
                self.outcomes["unlike the molfile"] += 1

    def without_structures(self, inputs: Sequence[str]) -> Iterator[PageTile]:
        """Most tiles show what the locator now takes for a drawing."""
        for sheet in self._sheets(inputs):
            self.outcomes["without structures"] += 1
            [regions] = find_regions([sheet.ink], self.examiner.networks.locate)
            yield from page_tiles(sheet.ink, [], [region.rect for region in regions], self.random)

    def _confirmed(self, case: Case, target: Target) -> tuple[Drawing, str] | None:
        reading = case.readings[-1]
        if not reading.parts or reading.flags & _SPOILT:
            return None
        drawings = [part.drawing for part in reading.parts]
        trials = [(drawing, "confirmed") for drawing in drawings]
        if target.molblock and (mol := parse_molblock(target.molblock, sanitize=False)) and mol.GetNumAtoms():
            trials += [(drawing, "corrected") for drawing in corrected(drawings, mol) if drawing.bonds]
        wanted = max(str(target.smiles).split("."), key=len)  # Molfiles lose salts, and gain stray atoms.
        for drawing, outcome in trials:
            if self._shows(drawing, wanted) and not audit(drawing, case.sheet.ink, reading.parts[0].ions).strays:
                return drawing, outcome
        return None

    def _shows(self, drawing: Drawing, smiles: str) -> bool:
        mol: Chem.Mol | None = build(drawing, self.examiner.abbreviations).mol
        return mol is not None and match(smiles_of(mol), smiles).stereo

    def _cut(self, case: Case, drawing: Drawing, look: Look, outcome: str) -> Iterator[Tile]:
        spelling = self._spelling(case, drawing, look)
        labels = connected(drawing.points.tolist(), [link[:2] for link in spelling])
        is_spelt = (
            len(labels) == len(drawing.sites) and not drawing.strokes
        )  # Brackets and circles have other keypoints.
        self.outcomes[outcome if is_spelt else "doubtful"] += 1
        if is_spelt:
            yield from drawing_tiles(drawing, spelling, case.sheet.ink, self.random)

    def _spelling(self, case: Case, drawing: Drawing, look: Look) -> list[Link]:
        """The edges that join glyphs into labels. A drawing has forgotten them, so the reader is asked again."""
        view = View.of(case.sheet.ink, case.region, look)
        (graph,) = self.examiner.networks.recognise([view.ink])
        if not len(graph.pairs):
            return []
        seen, own = neighbours(view.on_page(graph.xy), drawing.points, 0.2 * drawing.unit)
        places = dict(zip(seen.tolist(), drawing.points[own].tolist(), strict=True))
        return [
            (places[first], places[second], Edge(kind))
            for (first, second), kind in zip(graph.pairs.tolist(), graph.edges.argmax(1).tolist(), strict=True)
            if kind in (Edge.TEXT, Edge.STACK) and first in places and second in places
        ]

    def _sheets(self, inputs: Sequence[str]) -> Iterator[Sheet]:
        for source in list_sources(inputs):
            try:
                with open_document(source) as document:
                    yield from (Sheet.of_page(document.page(page + 1)) for page in range(document.page_count))
            except NotADocument:
                continue
            except MolgraphError:
                self.outcomes["unreadable"] += 1


def _is_drawing(case: Case) -> bool:
    return not any(plausible.is_noise(part.drawing, _CLEAR) for part in case.readings[0].parts)


def _is_sure(case: Case) -> bool:
    last = case.readings[-1]
    is_one = len(last.parts) == 1 and last.smiles is not None and not last.parts[0].repairs
    return is_one and last.confidence > _SURE and last.flags <= _HARMLESS


def store(tiles: Iterable[Tile | PageTile], folder: Path) -> int:
    """Files are named for what they hold, so none is overwritten and the same harvest adds nothing. Gives the count."""
    count = 0
    for some in batched(tiles, _TILES_A_FILE):
        for kind in {type(tile) for tile in some}:
            _write([tile for tile in some if type(tile) is kind], folder)
        count += len(some)
    return count


def _write(tiles: Sequence[Tile | PageTile], folder: Path) -> None:
    digest = hashlib.sha256(b"".join(tile.ink.tobytes() for tile in tiles)).hexdigest()[:16]
    file = folder / f"{PREFIXES[type(tiles[0])]}-{digest}.npz"
    folder.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        file.with_suffix(".part").unlink(missing_ok=True)
        save_tiles(file.with_suffix(".part"), tiles)
        file.with_suffix(".part").rename(file)
