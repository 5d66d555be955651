import numpy as np
import pytest
import torch

from molgraph.networks import load_speller, sessions, weights
from molgraph.networks.export import export
from molgraph.networks.speller import Speller
from molgraph.synthetic import Generator
from molgraph.text.spelling import ALPHABET, ILLEGIBLE, decoded
from molgraph.training.speller import Strips

LINES = [Generator(seed=9).line(index) for index in range(300)]


def frames(*chances):
    """Each is a frame's characters with their chances. The blank has what is left."""
    rows = np.zeros((len(chances), len(ALPHABET)), np.float32)
    for row, chars in zip(rows, chances, strict=True):
        row[[ALPHABET.index(char) for char in chars]] = list(chars.values())
        row[0] = 1 - row.sum()
    return rows


@pytest.mark.parametrize(
    ("chances", "text", "confidence"),
    [
        ([{"I": 1}, {"I": 1}, {}, {"I": 1}], "II", 1),
        ([{}, {"1": 0.7, "l": 0.3}, {}], "1", 0.7),
        ([{"2": 0.4}, {"2": 0.6}, {}, {" ": 0.55}, {"H": 1}], "2 H", 1),
        ([{"1": 1}, {}, {".": 0.4}, {}, {"5": 1}], "15", 0.6),
        ([{}, {" ": 1}], "?", 0),
    ],
)
def test_only_doubt_about_characters_counts(chances, text, confidence):
    assert decoded(frames(*chances)) == (text, pytest.approx(confidence))


def test_new_lines_are_spelt_and_sure_ones_are_right():
    spell = load_speller()
    found = [(*spell(ink), text) for ink, text in LINES]
    sure = [spelt.replace(" ", "") == text.replace(" ", "") for spelt, confidence, text in found if confidence > 0.9]
    assert len(sure) > 0.6 * len(LINES)
    assert np.mean(sure) > 0.97


@pytest.mark.parametrize("ink", [np.zeros((20, 50), np.uint8), np.full((2, 900), 255, np.uint8)])
def test_paper_and_rules_are_not_spelt(ink):
    assert load_speller()(ink) == ILLEGIBLE


def test_a_line_is_spelt_alone_as_it_is_learnt_in_a_strip(tmp_path, monkeypatch):
    export(tmp_path)
    monkeypatch.setattr(sessions, "GRAPHS", tmp_path)
    speller, batch = Speller().eval(), Strips(Generator(seed=9), 8)(0)
    speller.load_state_dict({name: torch.as_tensor(array) for name, array in weights.read_speller(None).items()})
    with torch.no_grad():
        chances = speller(batch["ink"], batch["is_line"]).softmax(1)[batch["is_line"]]
    session = sessions.open_session("speller", weights.read_speller(None))
    alone = np.concatenate([session.run(None, {"ink": line.ink})[0] for line in LINES[:8]])
    np.testing.assert_allclose(chances, alone, atol=0.05)
