"""What each part of the reader is worth: short runs of one budget, and each stage replaced by the truth."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from molgraph.chem.build import build
from molgraph.chem.identity import smiles_of
from molgraph.chem.labels import Abbreviations
from molgraph.evaluation.matching import match
from molgraph.evaluation.sets import Example
from molgraph.locate.maps import LocatorMaps
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.reading.cases import Examiner
from molgraph.reading.sheet import Sheet
from molgraph.recognise.classes import NODE_CLASSES, UNIT, Edge
from molgraph.recognise.decode import decode
from molgraph.recognise.supergraph import Supergraph
from molgraph.recognise.view import View
from molgraph.sources import load_image
from molgraph.synthetic import LEVELS
from molgraph.synthetic.tiles import Tile
from molgraph.tracking import TrackedRun
from molgraph.training.frozen import FrozenReader, Sight
from molgraph.training.run import Run
from molgraph.training.settings import Settings, TrainingError
from molgraph.training.supply import generator_for

type Row = tuple[str, dict[str, float]]
"""A variant, and its percentages."""

EXPERIMENT = "ablations"
_CLEAR_OF_EDGE = 14
_HELD_OUT = 1 << 40
"""No run reaches this tile."""


def ablate_training(settings: Settings, crops: Sequence[Example]) -> Iterator[Row]:
    """Fresh GNNs on the start's backbone, each scored on one reading of the same crops."""
    if not (crops := [crop for crop in crops if not crop.is_page and crop.targets[0].is_fixed]):
        raise TrainingError("The set has no drawing of a fixed molecule to score on")
    variants = {"4 layers": settings, "0 layers": replace(settings, layers=0)}
    variants |= {f"no {level} augmentation": replace(settings, without=(level,)) for level in LEVELS}
    eyes = _SharedEyes(settings)
    for name, variant in variants.items():
        run = Run(replace(variant, task="gnn", from_scratch=True, out=settings.out / name.replace(" ", "-")))
        with run.tracked(EXPERIMENT) as tracked:
            run.train(tracked.log)
            eyes.reader = FrozenReader(run.settings.out)
            scores = _score(Examiner(eyes, Abbreviations.load()), crops)
            tracked.log(scores, settings.steps)
        yield name, scores


class _SharedEyes:
    """Networks whose reader can be changed for another with the same backbone, which sees each image once."""

    def __init__(self, settings: Settings) -> None:
        self.reader = FrozenReader(settings.start)
        self.sights: dict[tuple[object, bytes], Sight] = {}

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        return self.reader.locate(inks)

    def recognise(self, inks: Sequence[Ink], quick: bool = False) -> list[Supergraph]:
        return [self.reader.judge(*self._see(ink)) for ink in inks]

    def _see(self, ink: Ink) -> Sight:
        if (key := (ink.shape, ink.tobytes())) not in self.sights:
            self.sights[key] = self.reader.see(ink)
        return self.sights[key]


def _score(examiner: Examiner, crops: Sequence[Example]) -> dict[str, float]:
    matches = []
    for crop in crops:
        cases = examiner.open_images([Sheet.of(load_image(crop.image))])
        matches.append(match(cases[0].readings[0].smiles if cases else None, crop.targets[0].smiles))
    return {name: 100 * fmean(getattr(found, name) for found in matches) for name in ("graph", "stereo")}


def ablate_stages(settings: Settings, count: int) -> Iterator[Row]:
    """Reads held-out tiles with the start's weights, and with the truth in place of one stage after another."""
    reader, right, total = FrozenReader(settings.start), Counter[str](), 0
    generator, abbreviations = generator_for(settings), Abbreviations.load()
    for tile in map(generator.tile, range(_HELD_OUT, _HELD_OUT + count)):
        if wanted := molecules(true_graph(tile), tile, abbreviations):
            total += wanted.total()
            for name, graph in _stages(tile, reader).items():
                right[name] += (wanted & molecules(graph, tile, abbreviations)).total()
    for name, found in right.items():
        with TrackedRun(EXPERIMENT, name, {"data": generator.digest, "tiles": count, "molecules": total}) as tracked:
            tracked.log(scores := {"stereo": 100 * found / total}, 0)
        yield name, scores


def _stages(tile: Tile, reader: FrozenReader) -> dict[str, Supergraph]:
    sight, truth = reader.see(tile.ink), true_graph(tile)
    placed = reader.judge(*sight._replace(xy=truth.xy, heat=truth.heat))
    return {
        "nothing true": reader.judge(*sight),
        "true keypoints": placed,
        "true keypoints and node classes": replace(truth, pairs=placed.pairs, edges=placed.edges),
        "true keypoints and edge classes": replace(truth, nodes=placed.nodes, scripts=placed.scripts),
    }


def true_graph(tile: Tile) -> Supergraph:
    nodes, edges = np.eye(NODE_CLASSES, dtype=np.float32), np.eye(len(Edge), dtype=np.float32)
    heat = np.ones(len(tile.xy), np.float32)
    return Supergraph(tile.xy, heat, nodes[tile.nodes], tile.scripts, tile.edges[:, :2], edges[tile.edges[:, 2]])


def molecules(graph: Supergraph, tile: Tile, abbreviations: Abbreviations) -> Counter[str]:
    """The SMILES of the valid drawings that keep clear of the tile's edge, where no keypoint is looked for."""
    height, width = tile.ink.shape
    view, clear = (
        View(tile.ink, np.arange(width + 1.0), np.arange(height + 1.0), UNIT),
        Rect.of(tile.ink).grown(-_CLEAR_OF_EDGE),
    )
    drawings = [drawing for drawing in decode(graph, view) if drawing.bonds and clear.holds(drawing.points).all()]
    return Counter(smiles_of(mol) for drawing in drawings if (mol := build(drawing, abbreviations).mol))
