import pytest
from rdkit import Chem

from molgraph.flags import Flag
from molgraph.locate.rect import Rect
from molgraph.networks.weights import calibration_of
from molgraph.recognise.drawing import Drawing
from molgraph.verify import fusion, vote
from molgraph.verify.calibration import Calibration
from molgraph.verify.part import Part
from molgraph.verify.plausible import is_nonsense
from molgraph.verify.vote import Reading


def reading(smiles, *flags, confidence=0.99):
    return Reading(
        "voter", [Part(Drawing([], 28), Rect(0, 0, 9, 9), Chem.MolFromSmiles(smiles), frozenset(flags), confidence)]
    )


def elect(readings):
    return vote.elect(readings, Calibration.read(calibration_of(None)))


def is_settled(readings):
    return fusion.is_settled([reading.vote for reading in readings])


def test_a_sure_clean_reading_needs_no_other():
    assert is_settled([reading("CCO")])
    assert not is_settled([reading("CCO", confidence=0.8)])
    assert not is_settled([reading("CCO", Flag.UNEXPLAINED_INK)])
    assert not is_settled([reading("CCN", confidence=0.8), reading("CCO")])


def test_a_sure_scout_is_not_overruled_by_one_look_that_is_little_surer():
    scout = Reading("scout", reading("CCO", confidence=0.9).parts)
    assert not is_settled([scout, reading("C=CO", confidence=0.95)])


def test_a_fault_that_two_fair_readings_share_is_the_drawings_own():
    assert is_settled([reading("CNC", Flag.HYDROGEN_COUNT)] * 2)
    assert not is_settled([reading("CNC", Flag.HYDROGEN_COUNT)])
    assert not is_settled([reading("CNC", Flag.HYDROGEN_COUNT, confidence=0.7)] * 2)


def test_a_plausible_minority_beats_an_implausible_majority():
    [part] = elect([reading("COOOC", Flag.IMPLAUSIBLE)] * 3 + [reading("CS(C)(=O)=O")])
    assert part.smiles == "CS(C)(=O)=O"
    assert len(part.votes) == 4


def test_a_split_vote_is_flagged():
    [part] = elect([reading("CCO"), reading("CCN"), reading("CCO")])
    assert (part.smiles, part.flags) == ("CCO", {Flag.DISAGREEMENT})
    assert part.confidence < elect([reading("CCO")] * 3)[0].confidence


def test_missing_an_attachment_point_does_not_win_acceptance():
    assert elect([reading("*N(C)C", Flag.FRAGMENT), reading("CN(C)C")])[0].flags
    assert Flag.POLYMER in elect([reading("CCO", Flag.POLYMER), reading("CCO")])[0].flags


def test_voters_that_differ_on_stereo_are_flagged():
    assert elect([reading("C[C@H](N)O"), reading("CC(N)O")])[0].flags == {Flag.UNCLEAR_STEREO}


@pytest.mark.parametrize(
    "smiles", ["COOOC", "CS(C)(C)C", "C1=C=CCCC1", "C1#CCCCC1", "CN1C2=CCC1CCC2", "CC12CCC3(CC1)CC32O"]
)
def test_nonsense(smiles):
    assert is_nonsense(Chem.MolFromSmiles(smiles))


@pytest.mark.parametrize(
    "smiles",
    [
        "COOC",
        "FS(F)(F)F",
        "C[S+](C)C",
        "CS(C)(=O)=O",
        "C1=CC2CCC1C1CC21",
        "C1=CC2CCC1C2",
        "C1CCC2=CCCCC2C1",
        "CC(=O)OI(OC(C)=O)c1ccccc1",
    ],
)
def test_sense(smiles):
    assert not is_nonsense(Chem.MolFromSmiles(smiles))
