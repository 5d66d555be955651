"""Turns the votes on a drawing into the probability that the winner is right. `molgraph calibrate` fits it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, log
from pathlib import Path

from molgraph.errors import MolgraphError
from molgraph.flags import Flag
from molgraph.structure import KIND_FLAGS, Vote
from molgraph.verify.fusion import INCOMPLETE, MISREAD, Verdict


class CalibrationError(MolgraphError):
    pass


@dataclass(frozen=True)
class Calibration:
    """The weights of two logistic regressions on `evidence`."""

    graph: Mapping[str, float]
    stereo: Mapping[str, float]

    @classmethod
    def read(cls, file: Path) -> Calibration:
        try:
            stored = json.loads(file.read_bytes())
            return cls(*({name: float(value) for name, value in stored[part].items()} for part in ("graph", "stereo")))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CalibrationError(f"{file} is not a calibration: {error!r}") from error

    def chances(self, votes: Sequence[Vote], verdict: Verdict) -> tuple[float, float]:
        """That the graph is right, and that the stereo then is too."""
        facts = evidence(votes, verdict)
        graph, stereo = (
            1 / (1 + exp(-sum(weights.get(name, 0) * value for name, value in facts.items())))
            for weights in (self.graph, self.stereo)
        )
        return graph, stereo


def evidence(votes: Sequence[Vote], verdict: Verdict) -> dict[str, float]:
    best, flags = verdict.winner, set(verdict.winner.flags)
    support = sum(vote.confidence for vote in verdict.allies) / len(votes)
    size, sureness = len(best.smiles or "?"), -log(1.001 - best.confidence)
    is_generic = not KIND_FLAGS.keys().isdisjoint(flags | verdict.flags)
    return {
        "constant": 1,
        "sureness": sureness,
        "support": log(0.01 + support),
        "share": verdict.share,
        "stereo share": verdict.stereo_share,
        "at once": len(votes) == 1,
        "size": log(max(1, size / 40)),
        "shortfall": 1 - size / max(size, *(len(vote.smiles or "") for vote in votes)),
        "misread": bool(flags & MISREAD),
        "incomplete": bool(flags & INCOMPLETE),
        "unclear stereo": Flag.UNCLEAR_STEREO in flags,
        "low resolution": Flag.LOW_RESOLUTION in flags,
        # Wear turns a stroke into a dashed one and a letter into an R group, so these are believed less readily.
        "generic": is_generic,
        "generic and sure": is_generic * sureness,
        "generic and coarse": is_generic and Flag.LOW_RESOLUTION in flags,
        "generic and faulty": is_generic and bool(flags & (MISREAD | INCOMPLETE)),
        "kinds differ": len({frozenset(KIND_FLAGS.keys() & vote.flags) for vote in votes}) > 1,
    }
