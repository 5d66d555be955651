"""Finds the pages and images that were scanned sideways or upside down."""

from collections import defaultdict
from collections.abc import Sequence

from molgraph.flags import Flag
from molgraph.reading.cases import FIRST_LOOK, Case, Examiner
from molgraph.reading.sheet import Sheet
from molgraph.verify import upright

_TURNS = (3, 1, 2)
"""Quarter turns anticlockwise, the likeliest first: a landscape table is printed with its top on the left."""
_WITNESSES = 2
_CONVINCING = 1.5
_ONE_LABEL = 2
"""The most merit that it gives a turn."""


def find_turns(cases: Sequence[Case], examiner: Examiner) -> dict[Sheet, int]:
    """The quarter turns that set each sheet upright, for those that need any.

    A case that reads better at another turn than its sheet's is flagged.
    """
    on_sheet = defaultdict(list)
    for case in cases:
        on_sheet[case.sheet].append(case)
    witnesses = {sheet: _witnesses(own) for sheet, own in on_sheet.items()}
    odd_ones = [case for case in cases if not witnesses[case.sheet] and upright.reads_as_if_turned(case.readings[-1])]
    merits = _try_turns([*odd_ones, *(case for own in witnesses.values() for case in own)], examiner)

    def best_turn(own: Sequence[Case]) -> int:
        return max((0, *_TURNS), key=lambda turns: sum(merits[case].get(turns, 0) for case in own))

    for case in merits:
        if best_turn([case]):
            case.flags.add(Flag.DISAGREEMENT)
    proven = {sheet: own for sheet, own in witnesses.items() if not _is_standoff(own, merits)}
    return {sheet: turns for sheet, own in proven.items() if (turns := best_turn(own))}


def _is_standoff(witnesses: Sequence[Case], merits: dict[Case, dict[int, float]]) -> bool:
    """A D upside down is a fair Cl, which alone does not overturn a faultless reading. The drawing is flagged."""
    if len(witnesses) != 1 or max(merits[case := witnesses[0]].values()) > _ONE_LABEL:
        return False
    return upright.is_faultless(case.readings[-1]) and upright.has_whole_d(case.readings[-1], case.sheet.ink)


def _try_turns(cases: Sequence[Case], examiner: Examiner) -> dict[Case, dict[int, float]]:
    """The merit of each case at each turn, up to the first that convinces."""
    lying = {case: case.readings[-1] for case in cases}
    merits = {case: {0: upright.merit(reading, 0, reading)} for case, reading in lying.items()}
    level = {case for case, reading in lying.items() if upright.is_level(reading) and not upright.is_lost(reading)}
    for turns in _TURNS:
        possible = (case for case in cases if turns == 2 or case not in level)
        trials = {case: case.turned(turns) for case in possible if max(merits[case].values()) < _CONVINCING}
        examiner.read(list(trials.values()), FIRST_LOOK)
        for case, trial in trials.items():
            merits[case][turns] = upright.merit(trial.readings[0], turns, lying[case])
            if upright.contradicts(trial.readings[0], lying[case]):
                case.flags.add(Flag.DISAGREEMENT)
    return merits


def _witnesses(cases: Sequence[Case]) -> list[Case]:
    """The drawings that decide a sheet's turn: none if enough others say that it is upright."""
    suspects = [case for case in cases if upright.may_be_turned(case.readings[-1])]
    if len(suspects) <= 2 * sum(bool(upright.upright_labels(case.readings[-1])) for case in cases):
        return []
    return sorted(suspects, key=lambda case: -case.region.rect.area)[:_WITNESSES]
