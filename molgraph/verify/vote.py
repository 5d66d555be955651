"""Chooses among the readings that different voters gave of the same ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import prod

from rdkit import Chem

from molgraph.chem.identity import smiles_of
from molgraph.flags import Flag
from molgraph.structure import Vote
from molgraph.verify.calibration import Calibration
from molgraph.verify.fusion import Verdict, fuse, has_stereo
from molgraph.verify.part import Part

_LIKELY = 0.9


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


def elected(readings: Sequence[Reading], verdict: Verdict) -> Reading:
    return next(reading for reading in readings if reading.vote is verdict.winner)


def elect(readings: Sequence[Reading], calibration: Calibration) -> list[Part]:
    """The parts of the best reading."""
    votes = tuple(reading.vote for reading in readings)
    verdict = fuse(votes)
    best = elected(readings, verdict)
    chance, stereo_chance = calibration.chances(votes, verdict)
    flags = verdict.flags | {Flag.LOW_CONFIDENCE} if chance < _LIKELY and not best.flags else verdict.flags
    others = {other.smiles: other for other in sorted(readings, key=lambda other: other.confidence)}
    rivals = tuple(
        replace(other.parts[0].flagged(*flags, Flag.DISAGREEMENT), confidence=1 - chance, votes=votes)
        for other in others.values()
        if len(other.parts) == len(best.parts) == 1 and other.smiles not in (None, best.smiles)
    )
    return [
        replace(
            part.flagged(*flags),
            confidence=chance,
            stereo_confidence=stereo_chance if any(has_stereo(vote.smiles) for vote in verdict.allies) else None,
            votes=votes,
            rivals=rivals,
        )
        for part in best.parts
    ]
