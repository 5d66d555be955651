"""Chooses among the readings that different voters gave of the same ink."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

from rdkit import Chem

from molgraph.chem.identity import smiles_of
from molgraph.flags import Flag
from molgraph.structure import Vote
from molgraph.verify.part import Part

SURE = 0.9
_TRUSTED = 0.5
_MISREAD = {
    Flag.INVALID_VALENCE,
    Flag.DISCONNECTED,
    Flag.HYDROGEN_COUNT,
    Flag.UNKNOWN_LABEL,
    Flag.IMPLAUSIBLE,
}
"""Flags that suggest a misreading, which another look may put right."""
_FAULTS = _MISREAD | {Flag.AMBIGUOUS_LABEL, Flag.UNCLEAR_STEREO, Flag.UNEXPLAINED_INK, Flag.CUT_OFF}
_KINDS = {Flag.MARKUSH, Flag.FRAGMENT, Flag.POLYMER}


@dataclass(frozen=True)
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
    def is_valid(self) -> bool:
        return bool(self.parts) and all(part.mol for part in self.parts)

    @cached_property
    def connectivity(self) -> str:
        return ".".join(sorted(smiles_of(part.mol, stereo=False) if part.mol else "?" for part in self.parts))

    @cached_property
    def is_charged(self) -> bool:
        """Whether there is a charge with no counter-ion in sight."""
        charge = sum(Chem.GetFormalCharge(part.mol) for part in self.parts if part.mol)
        return bool(charge) and not any(part.ions for part in self.parts)

    @property
    def weight(self) -> float:
        if not self.is_valid:
            return 1e-9 * len(self.parts)
        return (0.1 + self.confidence) * 0.2 ** (len(self.flags & (_FAULTS | _KINDS)) + self.is_charged)

    @property
    def vote(self) -> Vote:
        smiles = ".".join(sorted(str(part.smiles) for part in self.parts)) if self.is_valid else None
        return Vote(self.voter, smiles, self.confidence, tuple(sorted(self.flags)))


def is_settled(readings: Sequence[Reading]) -> bool:
    """Whether another voter could change little: the last reading is sure, and is clean or repeats an earlier one."""
    *earlier, last = readings
    if not last.is_valid or last.confidence < SURE or last.flags & _MISREAD:
        return False
    is_clean = not last.flags & _FAULTS and not last.is_charged
    return is_clean or any(other.connectivity == last.connectivity for other in earlier)


def elect(readings: Sequence[Reading]) -> list[Part]:
    """The parts of the best reading of the likeliest molecule."""
    best, share = readings[0], 1.0
    if len(readings) > 1:
        support: dict[str, float] = defaultdict(float)
        for reading in readings:
            support[reading.connectivity] += reading.weight
        best = max(readings, key=lambda reading: (support[reading.connectivity], reading.weight))
        share = support[best.connectivity] / (sum(support.values()) or 1)
    doubts = {Flag.LOW_CONFIDENCE: best.confidence < _TRUSTED, Flag.DISAGREEMENT: best.is_valid and share < 0.7}
    flags = [flag for flag, holds in doubts.items() if holds]
    votes = tuple(reading.vote for reading in readings)
    return [replace(part.flagged(*flags), confidence=part.confidence * share, votes=votes) for part in best.parts]
