import numpy as np
import pytest

from molgraph.cli.evaluate import DAMAGES as OFFERED
from molgraph.evaluation.damage import DAMAGES, Damage
from molgraph.evaluation.matching import match
from tests.drawing import draw, trimmed


@pytest.mark.parametrize(
    ("smiles", "reference", "levels"),
    [
        ("OC(=O)[C@H](C)N", "C[C@H](N)C(=O)O", 3),
        ("Oc1ccccn1", "O=c1cccc[nH]1", 3),
        ("C/C=C/[C@H](N)O", "C/C=C\\[C@H](N)O", 2),
        ("C[C@@H](N)C(=O)O", "C[C@H](N)C(=O)O", 1),
        ("CC(N)C(=O)O", "C[C@H](N)C(=O)O", 1),
        ("C[C@H](N)C(=O)O", "C[C@H](N)C(=O)O |&1:1|", 1),
        ("C[C@H](N)C(=O)O |&1:1|", "C[C@H](N)C(=O)O", 3),
        ("CCN", "CCN.Cl", 0),
        ("CCO |Sg:n:1:n:ht|", "CCO", 0),
        ("*CO |$R1;;$|", "OC* |$;;R_1$|", 3),
        ("*CO |$R1;;$|", "OC* |$;;R2$|", 0),
        (None, "C", 0),
        ("C(", "C(", 0),
    ],
)
def test_a_reading_matches_up_to_a_level(smiles, reference, levels):
    assert match(smiles, reference) == tuple(level < levels for level in range(3))


@pytest.mark.parametrize("kind", DAMAGES)
def test_a_damage_changes_a_picture_in_the_same_way_each_time(kind):
    picture = draw("CC(=O)Nc1ccc(O)cc1", colour=True)
    once, again = Damage(kind)(picture), Damage(kind)(picture)
    assert np.array_equal(once, again)
    assert not np.array_equal(once, draw("CC(=O)Nc1ccc(O)cc1"))
    assert Damage(kind)(np.zeros((1, 1), np.uint8)).size


def test_perturbing_cuts_no_corner_off_and_follows_the_seed():
    picture = trimmed(draw("C1CCCCC1CCCCCCCCCCC1CCCCC1"))
    copies = [Damage("perturbed", seed=seed)(picture) for seed in range(5)]
    assert len({copy.shape for copy in copies}) > 1
    assert [(255 - copy).sum() / (255 - picture).sum() for copy in copies] == pytest.approx([1] * 5, abs=0.02)


def test_the_command_offers_every_damage():
    assert tuple(DAMAGES) == OFFERED
