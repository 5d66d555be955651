import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from molgraph.cli.train import calibrate
from molgraph.evaluation import results
from molgraph.flags import Flag
from molgraph.networks import weights
from molgraph.structure import Vote
from molgraph.training.settings import TrainingError
from molgraph.verify.calibration import Calibration
from molgraph.verify.fusion import fuse

SMILES = "C[C@H](N)O"


def votes(confidence, *flags):
    return (Vote("zoom 1", SMILES, confidence, flags),)


def calibrated(folder, right_of_100, generic=None):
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
    markush = {"flags": (Flag.MARKUSH,), "readings": votes(0.999, Flag.MARKUSH)}
    rows += [replace(rows[0], graph=number < generic, **markush) for number in range(100 if generic else 0)]
    results.save(rows, folder / results.ROWS)
    model = shutil.copytree(weights.SHIPPED, folder / "model")
    CliRunner().invoke(calibrate, [str(folder), "--model", str(model)], catch_exceptions=False)
    return Calibration.read(model / weights.CALIBRATION)


def test_confidence_becomes_the_share_that_was_right(tmp_path):
    calibration = calibrated(tmp_path, {0.8: 30, 0.999: 90})
    for confidence, share in ((0.8, 0.3), (0.999, 0.9)):
        assert calibration.chances(votes(confidence), fuse(votes(confidence))) == pytest.approx((share, 0.5), abs=0.03)


def test_generic_readings_are_calibrated_apart(tmp_path):
    calibration = calibrated(tmp_path, {0.8: 30, 0.999: 90}, generic=40)
    fixed, generic = votes(0.999), votes(0.999, Flag.MARKUSH)
    chances = [calibration.chances(one, fuse(one))[0] for one in (fixed, generic)]
    assert chances == pytest.approx([0.9, 0.4], abs=0.03)


def test_readings_that_are_all_right_fit_nothing(tmp_path):
    with pytest.raises(TrainingError, match="--damage worn"):
        calibrated(tmp_path, {0.999: 100})
