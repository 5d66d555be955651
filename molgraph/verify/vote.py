"""Chooses among the readings that different voters gave of the same ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import prod

from rdkit import Chem

from molgraph.chem.identity import smiles_of
from molgraph.flags import Flag
from molgraph.structure import Vote
from molgraph.verify.fusion import fuse
from molgraph.verify.part import Part


@dataclass(frozen=True, eq=False)
class Reading:
    """All that one voter saw."""

    voter: str
    parts: Sequence[Part]

    @cached_property
    def flags(self) -> set[Flag]:
        return {flag for part in self.parts for flag in part.flags} if self.parts else {Flag.NO_STRUCTURE}

    @cached_property
    def confidence(self) -> float:
        return prod(part.confidence for part in self.parts) if self.parts else 0.0

    @cached_property
    def smiles(self) -> str | None:
        if not self.parts or not all(part.mol for part in self.parts):
            return None
        if len(self.parts) == 1:
            return self.parts[0].smiles
        return smiles_of(reduce(Chem.CombineMols, (part.mol for part in self.parts)))

    @cached_property
    def vote(self) -> Vote:
        is_charged = sum(part.charge for part in self.parts) and not any(part.ions for part in self.parts)
        flags = self.flags | {Flag.UNBALANCED_CHARGE} if is_charged else self.flags
        return Vote(self.voter, self.smiles, self.confidence, tuple(sorted(flags)))


def elect(readings: Sequence[Reading]) -> list[Part]:
    """The parts of the best reading."""
    votes = tuple(reading.vote for reading in readings)
    verdict = fuse(votes)
    best = next(reading for reading in readings if reading.vote is verdict.winner)
    rivals = tuple(
        replace(other.parts[0].flagged(*verdict.flags, Flag.DISAGREEMENT), votes=votes)
        for other in {other.smiles: other for other in sorted(readings, key=lambda other: other.confidence)}.values()
        if len(other.parts) == len(best.parts) == 1 and other.smiles not in (None, best.smiles)
    )
    share = verdict.share * verdict.stereo_share
    return [
        replace(part.flagged(*verdict.flags), confidence=part.confidence * share, votes=votes, rivals=rivals)
        for part in best.parts
    ]
