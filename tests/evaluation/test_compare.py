import json
from dataclasses import replace

import pytest

from molgraph import Flag
from molgraph.analysis.review import Correction, correct
from molgraph.evaluation import results
from molgraph.structure import Vote
from tests.analysis.lakes import ASPIRIN, CAFFEINE, PARACETAMOL, PHENACETIN, drawn, id_of, slot, write_lake
from tests.evaluation.examples import crop


@pytest.fixture
def compared(molgraph):
    """The counts that are not zero, by what was compared."""

    def compare(*runs, level="stereo"):
        rows = json.loads(molgraph("compare", *runs, "--format", "json").stdout)
        rows = {row.pop("b"): row for row in rows if row.pop("match") == level}
        return {b: {name: n for name, n in row.items() if n and "accepted" not in name} for b, row in rows.items()}

    return compare


def saved(folder, *rows):
    folder.mkdir()
    results.save(rows, folder / results.ROWS)


def test_evaluations_are_paired_by_picture_and_a_repeat_counts_once(molgraph, compared, tmp_path):
    chiral, mirrored = "C[C@H](N)O", "C[C@@H](N)O"
    read = {"1": (chiral, chiral), "2": (chiral, mirrored), "3": (None, chiral), "4": ("C", "CC")}
    first, second = ([crop(name, chiral, both[side]) for name, both in read.items()] for side in (0, 1))
    saved(tmp_path / "a", *first, replace(first[1], name="copy"), crop("5", "C", "C"))
    saved(tmp_path / "b", *reversed(second))
    counts = {"drawings": 4, "both_right": 1, "only_a": 1, "only_b": 1, "neither": 1, "p_value": 1}
    assert compared("a", "b") == {"b": counts}
    assert compared("a", "b", level="graph")["b"]["both_right"] == 2
    listed = json.loads(molgraph("compare", "a", "b", "--differences", "--format", "json").stdout)
    assert [(row["name"], row["outcome"]) for row in listed] == [("2", "only_a"), ("3", "only_b"), ("4", "neither")]


def test_a_lopsided_result_is_unlikely_by_chance(compared, tmp_path):
    for folder, smiles in (("a", "CCO"), ("b", "CCN")):
        saved(tmp_path / folder, *(crop(name, "CCO", smiles) for name in "123456"))
    assert compared("a", "b")["b"]["p_value"] == 2 / 2**6


def test_lakes_are_paired_by_box_and_corrections_are_their_answers(molgraph, compared, tmp_path):
    first = [[ASPIRIN, CAFFEINE, PARACETAMOL, "CCO"], [ASPIRIN], [], ["CCS"]]
    moved = [drawn(smiles, box=slot(at)) for smiles, at in ((PHENACETIN, 2), (CAFFEINE, 1), (ASPIRIN, 0))]
    a = write_lake(tmp_path / "a", {"US-1-B2": first, "US-2-B2": [["CCF"]]})
    b = write_lake(tmp_path / "b", {"US-1-B2": [moved, [ASPIRIN], ["CCN"], None]})
    assert compared("a", "b") == {"b": {"drawings": 5, "agree": 2, "differ": 1, "only_in_a": 1, "only_in_b": 1}}

    correct(a, [Correction(id_of(a, PARACETAMOL), "correct", PHENACETIN), Correction(id_of(a, "CCO"), "accept")])
    correct(b, [Correction(id_of(b, "CCN"), "reject"), Correction(id_of(b, CAFFEINE), "accept")])
    assert compared("a", "b") == {
        "b": {"drawings": 5, "both_right": 1, "only_a": 2, "only_b": 1, "p_value": 1, "agree": 1}
    }

    write_lake(tmp_path / "c", {"EP-3-A1": [[ASPIRIN]]})
    assert "no picture in common" in molgraph("compare", "a", "c").output
    assert "has a second voter or a shadow" in molgraph("compare", "c").output


def test_each_voter_is_left_out_and_a_shadow_never_votes(compared, tmp_path):
    votes = [("first", "CCN", 0.5), ("second", "CCO", 0.95), ("third", "CCN", 0.2), ("shadow x", "CCS", 1.0)]
    readings = tuple(Vote(*vote, ()) for vote in votes)
    saved(tmp_path / "a", crop("1", "CCO", "CCO", flags=(Flag.DISAGREEMENT,), readings=readings))
    outcomes = {b: counts.keys() - {"drawings", "p_value"} for b, counts in compared("a").items()}
    kept, lost = {"both_right"}, {"only_a"}
    assert outcomes == {"shadow x": lost, "without first": kept, "without second": lost, "without third": kept}
