"""Finds the pages and images that were scanned sideways or upside down."""

from collections import defaultdict
from collections.abc import Sequence

from molgraph.flags import Flag
from molgraph.reading.cases import Case, Examiner
from molgraph.reading.sheet import Sheet
from molgraph.verify.upright import contradicts, may_be_turned, merit, upright_labels

_TURNS = (3, 1, 2)
"""Quarter turns anticlockwise, the likeliest first: a landscape table is printed with its top on the left."""
_WITNESSES = 2
_CONVINCING = 1.5


def find_turns(cases: Sequence[Case], examiner: Examiner) -> dict[Sheet, int]:
    """The quarter turns that set each sheet upright, for those that need any. Flags the cases that leave it open."""
    on_sheet = defaultdict(list)
    for case in cases:
        on_sheet[case.sheet].append(case)
    witnesses = {sheet: found for sheet, own in on_sheet.items() if (found := _witnesses(own))}
    merits = {sheet: {0: _merit(found, 0)} for sheet, found in witnesses.items()}
    for turns in _TURNS:
        open_ = [sheet for sheet in witnesses if max(merits[sheet].values()) < _CONVINCING]
        trials = {sheet: [case.turned(turns) for case in witnesses[sheet]] for sheet in open_}
        examiner.read([trial for own in trials.values() for trial in own])
        for sheet, own in trials.items():
            merits[sheet][turns] = _merit(own, turns)
            for case, trial in zip(witnesses[sheet], own, strict=True):
                if contradicts(trial.readings[0], case.readings[0]):
                    case.flags.add(Flag.DISAGREEMENT)
    best = {sheet: max(by_turns, key=by_turns.__getitem__) for sheet, by_turns in merits.items()}
    return {sheet: turns for sheet, turns in best.items() if turns}


def _witnesses(cases: Sequence[Case]) -> list[Case]:
    """The drawings to try at other turns: none if most that say anything say that the sheet is upright."""
    suspects = [case for case in cases if may_be_turned(case.readings[0])]
    if len(suspects) <= 2 * sum(bool(upright_labels(case.readings[0])) for case in cases):
        return []
    return sorted(suspects, key=lambda case: -case.region.rect.area)[:_WITNESSES]


def _merit(cases: Sequence[Case], turns: int) -> float:
    return sum(merit(case.readings[0], turns) for case in cases) / len(cases)
