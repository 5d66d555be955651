"""Chooses among the readings that different voters gave of the same ink."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

from molgraph.chem.identity import smiles_of
from molgraph.flags import Flag
from molgraph.structure import KIND_FLAGS, Vote
from molgraph.verify.part import Part

_HOPELESS = 0.01
_SURE = 0.9
_CERTAIN = 0.995
_TRUSTED = 0.75
_CLEAR_MAJORITY = 0.75

_MISREAD = {Flag.INVALID_VALENCE, Flag.DISCONNECTED, Flag.HYDROGEN_COUNT, Flag.UNKNOWN_LABEL, Flag.IMPLAUSIBLE}
"""Flags that suggest a misreading, which another look may put right."""
_INCOMPLETE = {Flag.UNEXPLAINED_INK, Flag.CUT_OFF}
_UNCLEAR = {Flag.AMBIGUOUS_LABEL, Flag.UNCLEAR_STEREO}
_KINDS = set(KIND_FLAGS)
_PENALTY = 0.2


@dataclass(frozen=True, eq=False)
class Reading:
    """All that one voter saw."""

    voter: str
    parts: Sequence[Part]

    @cached_property
    def flags(self) -> set[Flag]:
        return {flag for part in self.parts for flag in part.flags} if self.parts else {Flag.NO_STRUCTURE}

    @property
    def kinds(self) -> set[Flag]:
        return self.flags & _KINDS

    @cached_property
    def confidence(self) -> float:
        return prod(part.confidence for part in self.parts) if self.parts else 0.0

    @cached_property
    def is_valid(self) -> bool:
        return bool(self.parts) and all(part.mol for part in self.parts)

    @cached_property
    def is_charged(self) -> bool:
        """Whether there is a charge with no counter-ion in sight."""
        return sum(part.charge for part in self.parts) != 0 and not any(part.ions for part in self.parts)

    @cached_property
    def smiles(self) -> str | None:
        return ".".join(sorted(str(part.smiles) for part in self.parts)) if self.is_valid else None

    @cached_property
    def connectivity(self) -> str:
        return ".".join(sorted(smiles_of(part.mol, stereo=False) if part.mol else "?" for part in self.parts))

    @property
    def credence(self) -> float:
        """How much it counts against another reading. That it saw an R group or an odd wedge takes nothing away."""
        if not self.is_valid:
            return 1e-9 * len(self.parts)
        return (0.1 + self.confidence) * _PENALTY ** (len(self.flags & (_MISREAD | _INCOMPLETE)) + self.is_charged)

    @property
    def weight(self) -> float:
        """How much it counts towards being the reading that is shown."""
        return self.credence * _PENALTY ** len(self.flags & (_UNCLEAR | _KINDS))


def is_settled(readings: Sequence[Reading]) -> bool:
    """Whether another voter could change little: the last reading is sure and either clean or a repeat."""
    *earlier, last = readings
    if earlier and all(reading.confidence < _HOPELESS for reading in readings):
        return True
    if not last.is_valid or last.confidence < _SURE or last.flags & _MISREAD:
        return False
    if any(other.smiles == last.smiles for other in earlier):
        return True
    doubts = _INCOMPLETE if last.confidence > _CERTAIN else _INCOMPLETE | _UNCLEAR
    is_clean = not last.flags & doubts and not last.is_charged
    return is_clean and sum(other.credence for other in earlier) < (1 - _CLEAR_MAJORITY) * last.credence


def elect(readings: Sequence[Reading]) -> list[Part]:
    """The parts of the best reading: first the connectivity is voted on, and then its stereo."""
    alike, share = _winners(readings, lambda reading: reading.connectivity)
    alike, stereo_share = _winners(alike, lambda reading: reading.smiles)
    best = max(alike, key=lambda reading: reading.weight)
    doubts = {
        Flag.LOW_CONFIDENCE: best.confidence < _TRUSTED or any(Flag.LOW_CONFIDENCE in other.flags for other in alike),
        Flag.DISAGREEMENT: best.is_valid and share < _CLEAR_MAJORITY,
        Flag.UNCLEAR_STEREO: stereo_share < _CLEAR_MAJORITY,
    }
    flags = [flag for flag, holds in doubts.items() if holds]
    # An R group or bracket that a sure voter saw is not outvoted by one that missed it.
    flags += [kind for reading in alike if reading.confidence > _SURE for kind in reading.kinds]
    votes = tuple(Vote(r.voter, r.smiles, r.confidence, tuple(sorted(r.flags))) for r in readings)
    return [
        replace(part.flagged(*flags), confidence=part.confidence * share * stereo_share, votes=votes)
        for part in best.parts
    ]


def _winners(readings: Sequence[Reading], key: Callable[[Reading], object]) -> tuple[Sequence[Reading], float]:
    """The weightiest group of readings that agree on `key`, and its share of the credence."""
    if len(readings) == 1:
        return readings, 1.0
    groups = [[other for other in readings if key(other) == key(reading)] for reading in readings]
    winners = max(groups, key=lambda group: sum(reading.weight for reading in group))
    total = sum(reading.credence for reading in readings)
    return winners, sum(reading.credence for reading in winners) / total if total else 1.0
