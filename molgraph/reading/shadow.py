"""A challenger reads what the champion has read. Its readings are noted, and nothing that it does changes a result."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from molgraph.apart import START_SECONDS, Apart, NoAnswer
from molgraph.findings import Findings
from molgraph.flags import Flag
from molgraph.sources import Page
from molgraph.structure import Structure, Vote
from molgraph.verify.fusion import SHADOW

READ_SECONDS = 120.0
LONGEST_DELAY = START_SECONDS + READ_SECONDS
"""That a challenger can add to one batch."""
_SAME_DRAWING = 0.3
"""The least overlap of two boxes, over their union."""


class Shadow:
    def __init__(self, model_id: str, build: Callable[[], object]) -> None:
        self._voter, self._challenger = SHADOW + model_id, Apart(build)

    def follow(self, pages: Sequence[Page], found: Sequence[Findings], single: bool) -> list[Findings]:
        """Adds a vote to every structure. A page without one has no row to keep a reading in, and is passed over."""
        drawn = {index: page for index, page in enumerate(pages) if found[index].structures}
        try:
            theirs = self._challenger.call("read", [*drawn.values()], single, seconds=READ_SECONDS) if drawn else []
        except NoAnswer:
            theirs = [None] * len(drawn)
        noted = list(found)
        for index, rival in zip(drawn, theirs, strict=True):
            structures = [self._noted(structure, rival, single) for structure in found[index].structures]
            noted[index] = replace(found[index], structures=structures)
        return noted

    def _noted(self, structure: Structure, rival: Findings | None, single: bool) -> Structure:
        vote = Vote(self._voter, None, 0.0, (Flag.NO_STRUCTURE if rival else Flag.UNREADABLE,))
        if rival and rival.structures:
            best = max(rival.structures, key=lambda other: other.box.overlap(structure.box))
            if single or best.box.overlap(structure.box) > _SAME_DRAWING:
                vote = Vote(self._voter, best.smiles, best.confidence, best.flags)
        return replace(structure, readings=(*structure.readings, vote))
