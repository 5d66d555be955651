import pytest

from molgraph import Flag, Structure
from molgraph.evaluation.marking import mark, unread
from molgraph.evaluation.measures import calibration_error, measure, precision_by_coverage
from molgraph.evaluation.references import Target
from molgraph.evaluation.sets import Example
from tests.analysis.lakes import slot
from tests.evaluation.examples import crop, molfile

DOUBT = (Flag.LOW_CONFIDENCE,)


def test_crops_are_counted_by_level_and_by_trust():
    tables = measure(
        [
            crop("right", "CCOC", "COCC", molblock=molfile("CCOC", superatom=("OMe", [2, 3]))),
            crop("doubted", "C" * 71, "C" * 71, 0.5, DOUBT, molfile("C" * 71)),
            crop("mirrored", "C[C@H](N)O", "C[C@@H](N)O", stereo_confidence=0.75),
            crop("wrong", "CCN.Cl", "CCN"),
            *unread(Example("set", "torn", "", b"", [Target("CC")]), "torn"),
            crop("generic", None, "*CC |$R1;;$|", flags=(Flag.MARKUSH,), molblock=molfile("CCC", {0: "R1"})),
        ]
    )
    parts = {row.pop("part"): row for row in tables["crops"]}
    shares = {
        "graph": 60,
        "tetrahedral": 40,
        "stereo": 40,
        "accepted": 60,
        "precision": 200 / 3,
        "with_stereo": 100 / 3,
    }
    assert parts.pop("all") == {"set": "set", "drawings": 5, **shares}
    sizes = {"up to 20 atoms": 4, "over 70 atoms": 1, "without abbreviations": 1, "with abbreviations": 1}
    assert {part: row["drawings"] for part, row in parts.items()} == sizes
    [trust] = tables["trust"]
    assert (trust["errors"], trust["errors_flagged"], trust["right_accepted"]) == (2, 50, 200 / 3)
    assert trust["stereo_calibration_error"] == 0.75
    assert tables["markush"] == [{"set": "set", "drawings": 1, "graph": 100, "accepted": 0}]


def test_the_funnel_keeps_its_denominator():
    targets = [Target(smiles, box=slot(at)) for at, smiles in enumerate(["CCO", "CCN", "CCS", "CCF"])]
    read = [("CCO", 0), ("CCC", 1), (None, 2), ("CCO", 0), ("CCF", 7)]
    rows = mark(
        Example("pages", "1", "US9259003", b"1", targets), [Structure(s, 1, (), box=slot(at)) for s, at in read]
    )
    rows += mark(Example("pages", "2", "EP2989105B1", b"2", targets[:1]), [])
    whole, european, american = measure(rows)["pages"]
    assert [whole[step] for step in ("targets", "found", "answered", "exact", "surplus")] == [5, 3, 2, 1, 2]
    assert (whole["box_precision"], whole["box_recall"], whole["structure_f1"]) == (60, 60, 200 / 9)
    assert [(row["part"], row["box_recall"]) for row in (european, american)] == [("EP", 0), ("US", 75)]


def test_boxes_alone_say_nothing_of_structures():
    page = Example("pages", "1", "paper", b"", [Target(None, box=slot(0))])
    tables = measure(mark(page, [Structure("CCO", 1, (), box=slot(at)) for at in (0, 5)]))
    [row] = tables["pages"]
    assert (row["box_precision"], row["box_recall"], row["exact"], row["structure_f1"]) == (50, 100, None, None)
    assert "trust" not in tables


def test_calibration_and_coverage():
    guesses = [(1.0, True), (1.0, False), (0.25, True), (0.25, False)]
    assert calibration_error(guesses) == pytest.approx((0.5 + 0.25) / 2)
    assert precision_by_coverage(guesses) == [(0.5, 0.5), (1.0, 0.5)]
