import pytest

from molgraph.flags import Flag
from molgraph.networks.weights import calibration_of
from molgraph.structure import Vote
from molgraph.verify.calibration import Calibration, CalibrationError
from molgraph.verify.fusion import fuse


def chance(*votes):
    return Calibration.read(calibration_of(None)).chances(votes, fuse(votes))[0]


def vote(confidence, smiles="Oc1ccc(Cl)cc1C(=O)NCCN1CCOCC1", flags=()):
    return Vote("zoom 1", smiles, confidence, flags)


def test_doubt_dissent_and_signs_of_misreading_each_lower_the_chance():
    sure = chance(*[vote(0.99)] * 3)
    assert 0.9 < sure < 1
    assert chance(*[vote(0.4)] * 3) < sure
    assert chance(vote(0.99), vote(0.99), vote(0.99, "CCN")) < sure
    assert chance(*[vote(0.99, flags=(Flag.UNKNOWN_LABEL,))] * 3) < sure


def test_a_model_without_a_calibration_has_the_shipped_one(tmp_path):
    assert calibration_of(tmp_path) == calibration_of(None)


@pytest.mark.parametrize("text", ["", "[]", '{"graph": {}}', '{"graph": {"constant": "high"}, "stereo": {}}'])
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "calibration.json").write_text(text)
    with pytest.raises(CalibrationError, match=r"calibration\.json is not a calibration"):
        Calibration.read(calibration_of(tmp_path))
