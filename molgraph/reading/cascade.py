"""The voters, in the order in which they are asked. A case leaves the cascade as soon as it is settled."""

from collections.abc import Sequence
from dataclasses import dataclass

from molgraph.reading.cases import Case, Examiner
from molgraph.reading.opinions import ask_ocr, ask_outside
from molgraph.recognise.view import Look
from molgraph.text import Ocr
from molgraph.verify.fusion import fails, fuse, is_settled
from molgraph.verify.vote import elected
from molgraph.voters import Voter

_SECOND_LOOK = Look(0.85)
"""Not at the first one's scale, which on a GPU would only repeat it."""
_THIRD_LOOK = Look(1.25)
_LAST_LOOK = Look(1, tilt=3)


@dataclass(frozen=True)
class Cascade:
    examiner: Examiner
    ocr: Ocr | None
    voters: Sequence[Voter]

    def confirm(self, cases: Sequence[Case]) -> Sequence[Case]:
        """Has the full reader look at each drawing whose first reading is unsure."""
        self.examiner.read([case for case in cases if not is_settled(case.votes)], _SECOND_LOOK)
        return cases

    def settle(self, cases: Sequence[Case]) -> None:
        cases = [case for case in cases if not case.is_noise and not is_settled(case.votes)]
        self.examiner.read(cases, _THIRD_LOOK)
        cases = [case for case in cases if fails(case.votes)]
        self.examiner.read(cases, _LAST_LOOK)
        for case in cases:
            self._ask_others(case)

    def _ask_others(self, case: Case) -> None:
        parts, ink = list(elected(case.readings, fuse(case.votes)).parts), case.sheet.ink
        if self.ocr and len(parts) == 1 and fails(case.votes):
            case.readings += filter(None, [ask_ocr(parts[0], ink, self.ocr, self.examiner.abbreviations)])
        for voter in self.voters:
            if parts and fails(case.votes):
                case.readings += filter(None, [ask_outside(parts, ink, voter)])
