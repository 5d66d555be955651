"""Fits a model's calibration to the stored votes of evaluations. Nothing is read again."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from molgraph.evaluation.results import Result
from molgraph.structure import KIND_FLAGS
from molgraph.training.settings import TrainingError
from molgraph.verify.calibration import evidence
from molgraph.verify.fusion import counted, fuse, has_stereo

_LEAST_OF_EACH = 10
_RIDGE = 2
_ROUNDS = 25


def calibrate(results: Sequence[Result], file: Path) -> int:
    """Writes the calibration, and says how many readings it rests on."""
    known = [one for one in results if one.reference and one.smiles and one.readings]
    fixed = [one for one in known if one.graph and KIND_FLAGS.keys().isdisjoint(one.flags)]
    with_stereo = [one for one in fixed if has_stereo(one.smiles) or has_stereo(one.reference)]
    fitted = {
        "graph": _fit(known, [one.graph for one in known], "graph"),
        "stereo": _fit(with_stereo, [one.stereo for one in with_stereo], "stereo"),
    }
    file.write_text(json.dumps(fitted | {"readings": len(known)}, indent=2) + "\n")
    return len(known)


def _fit(results: Sequence[Result], is_right: Sequence[bool], what: str) -> dict[str, float]:
    """Logistic regression by Newton's method."""
    if min(sum(is_right), len(is_right) - sum(is_right)) < _LEAST_OF_EACH:
        raise TrainingError(
            f"Calibration needs {_LEAST_OF_EACH} readings whose {what} is right and {_LEAST_OF_EACH} whose {what} is "
            "wrong. Add an evaluation with --damage worn."
        )
    stored = [counted(one.readings) for one in results]
    facts = [evidence(votes, fuse(votes)) for votes in stored]
    x = np.array([list(row.values()) for row in facts], float)
    weights = np.zeros(x.shape[1])
    for _ in range(_ROUNDS):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = x.T * (chance * (1 - chance)) @ x + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (is_right - chance) - _RIDGE * weights)
    return dict(zip(facts[0], weights.round(4).tolist(), strict=True))
