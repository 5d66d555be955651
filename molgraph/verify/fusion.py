"""Fuses the votes on one drawing. It needs only what the lake stores of them, so it can be replayed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem, rdBase

from molgraph.chem.identity import smiles_of
from molgraph.flags import Flag
from molgraph.structure import KIND_FLAGS, Vote

_HOPELESS = 0.01
_SURE = 0.9
_CERTAIN = 0.995
_TRUSTED = 0.75
_CLEAR_MAJORITY = 0.75

SHADOW = "shadow "
"""How the name of a challenger begins. Its vote is stored, and sways nothing."""

MISREAD = {Flag.INVALID_VALENCE, Flag.DISCONNECTED, Flag.HYDROGEN_COUNT, Flag.UNKNOWN_LABEL, Flag.IMPLAUSIBLE}
"""Flags that suggest a misreading, which another look may put right."""
INCOMPLETE = {Flag.UNEXPLAINED_INK, Flag.CUT_OFF, Flag.UNBALANCED_CHARGE}
_UNCLEAR = {Flag.AMBIGUOUS_LABEL, Flag.UNCLEAR_STEREO}
_KINDS = set(KIND_FLAGS)
_INCURABLE = _KINDS | {Flag.LOW_RESOLUTION}
"""No further voter gets such a drawing accepted."""
_PENALTY = 0.2


class Verdict(NamedTuple):
    winner: Vote
    allies: Sequence[Vote]
    """All that saw the winner's connectivity, itself included."""
    share: float
    stereo_share: float
    flags: frozenset[Flag]
    """What the vote adds to the winner's own."""


def is_settled(votes: Sequence[Vote]) -> bool:
    """Whether another voter could change little: the last vote is sure and either clean or a repeat."""
    *earlier, last = votes
    if earlier and all(vote.confidence < _HOPELESS for vote in votes):
        return True
    if earlier and all(_INCURABLE.intersection(vote.flags) for vote in votes):
        return True
    if last.confidence > _TRUSTED and _is_repeat(last, [vote for vote in earlier if vote.confidence > _TRUSTED]):
        return True  # Any fault is the drawing's own.
    if not last.smiles or last.confidence < _SURE or MISREAD.intersection(last.flags):
        return False
    if _is_repeat(last, earlier):
        return True
    if last.confidence < _CERTAIN and any(vote.confidence > _TRUSTED and not vote.flags for vote in earlier):
        return False
    doubts = INCOMPLETE if last.confidence > _CERTAIN else INCOMPLETE | _UNCLEAR
    return doubts.isdisjoint(last.flags) and sum(map(_credence, earlier)) < (1 - _CLEAR_MAJORITY) * _credence(last)


def fuse(votes: Sequence[Vote]) -> Verdict:
    """First the connectivity is voted on, and then its stereo."""
    allies, share = _winners(votes, lambda vote: connectivity(vote.smiles))
    alike, stereo_share = _winners(allies, lambda vote: vote.smiles)
    best = max(alike, key=_weight)
    # An R group or bracket that a sure voter saw is not outvoted by one that missed it.
    kinds = _sure_kinds(alike)
    is_contested = _sure_kinds(votes) and _KINDS.isdisjoint(best.flags)
    doubts = {
        Flag.LOW_CONFIDENCE: best.confidence < _TRUSTED or any(Flag.LOW_CONFIDENCE in vote.flags for vote in alike),
        Flag.DISAGREEMENT: best.smiles and (share < _CLEAR_MAJORITY or is_contested),
        Flag.CUT_OFF: 2 * sum(Flag.CUT_OFF in vote.flags for vote in votes) > len(votes),
        Flag.UNCLEAR_STEREO: stereo_share < _CLEAR_MAJORITY,
    }
    flags = {flag for flag, holds in doubts.items() if holds}
    return Verdict(best, allies, share, stereo_share, frozenset(flags | kinds))


def fails(votes: Sequence[Vote]) -> bool:
    """Whether the vote so far would leave a molecule in doubt, and another voter might yet decide it."""
    flags = set(replay(votes).flags)
    is_hopeless = all(vote.confidence < _HOPELESS for vote in votes)
    return (
        bool(flags & {*MISREAD, Flag.DISAGREEMENT, Flag.LOW_CONFIDENCE}) and not flags & _INCURABLE and not is_hopeless
    )


def counted(votes: Sequence[Vote]) -> list[Vote]:
    """Without a challenger's."""
    return [vote for vote in votes if not vote.voter.startswith(SHADOW)]


def replay(votes: Sequence[Vote]) -> Vote:
    """The vote that wins, with the flags that the fusion adds."""
    verdict = fuse(counted(votes))
    return replace(verdict.winner, flags=tuple(sorted(verdict.flags.union(verdict.winner.flags))))


def has_stereo(smiles: str | None) -> bool:
    return any(sign in (smiles or "") for sign in "@/\\")


@lru_cache(maxsize=1024)
def connectivity(smiles: str | None) -> str | None:
    if not has_stereo(smiles):
        return smiles
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(smiles)
        return smiles_of(mol, stereo=False) if mol else smiles


def _sure_kinds(votes: Sequence[Vote]) -> set[Flag]:
    return {flag for vote in votes if vote.confidence > _SURE for flag in _KINDS.intersection(vote.flags)}


def _is_repeat(vote: Vote, earlier: Sequence[Vote]) -> bool:
    return bool(vote.smiles) and any(other.smiles == vote.smiles for other in earlier)


def _credence(vote: Vote) -> float:
    """How much it counts against another vote. That it saw an R group or an odd wedge takes nothing away."""
    if not vote.smiles:
        return 1e-9 * (Flag.NO_STRUCTURE not in vote.flags)
    faults = len((MISREAD | INCOMPLETE).intersection(vote.flags))
    return (0.1 + vote.confidence) * _PENALTY**faults


def _weight(vote: Vote) -> float:
    """How much it counts towards being the reading that is shown. A misread label often passes for an R group."""
    return _credence(vote) * _PENALTY ** len(_UNCLEAR.union([Flag.MARKUSH]).intersection(vote.flags))


def _winners(votes: Sequence[Vote], key: Callable[[Vote], object]) -> tuple[Sequence[Vote], float]:
    """The weightiest group of votes that agree on `key`, and its share of the credence."""
    if len(votes) == 1:
        return votes, 1.0
    groups = [[other for other in votes if key(other) == key(vote)] for vote in votes]
    winners, total = max(groups, key=lambda group: sum(map(_weight, group))), sum(map(_credence, votes))
    return winners, sum(map(_credence, winners)) / total if total else 1.0
