import shutil

import pytest
from click.testing import CliRunner

from molgraph.cli.train import calibrate
from molgraph.evaluation import results
from molgraph.networks import weights
from molgraph.structure import Vote
from molgraph.training.settings import TrainingError
from molgraph.verify.calibration import Calibration
from molgraph.verify.fusion import fuse

SMILES = "C[C@H](N)O"


def votes(confidence):
    return (Vote("zoom 1", SMILES, confidence, ()),)


def calibrated(folder, right_of_100):
    """From 100 readings at each confidence, of which so many are right, and half of those in their stereo."""
    rows = [
        results.Result(
            *("set", "name", "input"),
            **{"reference": SMILES, "smiles": SMILES, "readings": votes(confidence)},
            **{"graph": number < right, "stereo": number < right / 2},
        )
        for confidence, right in right_of_100.items()
        for number in range(100)
    ]
    results.save(rows, folder / results.ROWS)
    model = shutil.copytree(weights.SHIPPED, folder / "model")
    CliRunner().invoke(calibrate, [str(folder), "--model", str(model)], catch_exceptions=False)
    return Calibration.read(model / weights.CALIBRATION)


def test_confidence_becomes_the_share_that_was_right(tmp_path):
    calibration = calibrated(tmp_path, {0.8: 30, 0.999: 90})
    for confidence, share in ((0.8, 0.3), (0.999, 0.9)):
        assert calibration.chances(votes(confidence), fuse(votes(confidence))) == pytest.approx((share, 0.5), abs=0.03)


def test_readings_that_are_all_right_fit_nothing(tmp_path):
    with pytest.raises(TrainingError, match="--damage worn"):
        calibrated(tmp_path, {0.999: 100})
