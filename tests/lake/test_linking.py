"""What runs over several pages. They are read last to first, and each by a job of its own, so through checkpoints."""

from dataclasses import replace

import pytest

from molgraph import Flag, Lake, Structure
from molgraph.analysis.review import Correction, correct
from molgraph.findings import NEXT_PAGE, NOT_READ, PREVIOUS_PAGE, Findings, Heading, Reaction, Scheme, Section
from molgraph.lake.records import Contents
from molgraph.lake.status import lake_status
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from molgraph.structure import Box, Kind
from tests.lake.fakes import extract, opened, rows

ABSTRACT, DESCRIPTION, CLAIMS, FIGURES = Section


def drawn(text):
    """A structure for each SMILES; ? is one that is unresolved."""
    found = [Structure(word, 0.9, (), box=Box(0, at / 10, 1, at / 10 + 0.1)) for at, word in enumerate(text.split())]
    markush = {"kind": Kind.MARKUSH, "flags": (Flag.MARKUSH,)}
    found = [replace(one, **markush) if one.smiles.endswith("*") else one for one in found]
    return [replace(one, smiles=None, flags=(Flag.INVALID_VALENCE,)) if one.smiles == "?" else one for one in found]


def write(lake, *pages):
    """None is a page that fails."""
    document = opened("US2016a", "- " * len(pages))
    for number, findings in reversed(list(enumerate(pages, 1))):
        with open_writer(Store(lake), Run("run", "model", "abbreviations")) as writer:
            writer.admit(document)
            contents = Contents() if findings else Contents.failed([number], "torn")
            if findings:
                contents.add_page(number, 100, 200, findings)
            writer.add(document.sha256, contents)
            writer.commit()
    return rows(lake)


def values(found, table, *columns):
    return [row[columns[0]] if len(columns) == 1 else tuple(map(row.get, columns)) for row in found[table]]


def page(*headings):
    return Findings(drawn("C N"), headings=headings)


PROSE = page(Heading(DESCRIPTION, (0, 1), is_guess=True))


@pytest.mark.parametrize(
    ("pages", "sections"),
    [
        ([page(), page(Heading(DESCRIPTION, (1,))), page(), page(Heading(CLAIMS, (0,))), page()], "---dddcdcc"),
        ([page(Heading(CLAIMS, (0, 1))), None, page()], "cc--"),
        ([page(Heading(DESCRIPTION, (0, 1))), None, page(), page(Heading(CLAIMS, (1,)))], "dddddc"),
        ([page(Heading(DESCRIPTION, (0,)), Heading(CLAIMS, (1,), True)), page(Heading(CLAIMS, (1,), True))], "dddc"),
        ([page(Heading(DESCRIPTION, (0,)), Heading(CLAIMS, (1,), True)), page(Heading(CLAIMS, (1,)))], "dddc"),
        ([page(Heading(DESCRIPTION, (0, 1))), page(Heading(DESCRIPTION, (1,))), page()], "ddd---"),
        (
            [page(Heading(ABSTRACT, (0, 1)), Heading(None)), page(), PROSE, page(Heading(CLAIMS, (1,))), PROSE],
            "aa--dddccc",
        ),
    ],
    ids=[
        "carried on",
        "lost with a page",
        "found again",
        "the last first claim",
        "an embodiment",
        "no claims",
        "no heading",
    ],
)
def test_a_section_lasts_until_the_next_heading(tmp_path, pages, sections):
    assert "".join((name or "-")[0] for name in values(write(tmp_path, *pages), "structures", "section")) == sections


def test_a_substituent_finds_its_core_as_far_back_as_its_table_runs(tmp_path):
    first, further = Findings(drawn("CC* *C NN*"), cores={1: 0}), Findings(drawn("*O C*"), cores={0: None, 1: None})
    found = write(tmp_path, first, further, further, Findings(), further)
    cores = [core and core[21:] for core in values(found, "structures", "core_id")]
    assert cores == [None, "1-1", None, "1-3", "1-3", "1-3", "1-3", None, None]


def test_a_substituent_under_another_core_is_not_given_that_of_the_page_before(tmp_path):
    found = write(tmp_path, Findings(drawn("CC*")), Findings(drawn("*O NN* *C"), cores={0: None, 2: None}))
    assert [core and core[21:] for core in values(found, "structures", "core_id")] == [None, "1-1", None, None]


def test_a_scheme_runs_on_over_pages(tmp_path):
    found = write(
        tmp_path,
        Findings(drawn("C N"), Scheme([Reaction((0,), (NEXT_PAGE,), (1,), "heat", box=Box(0, 0, 1, 1))])),
        Findings(drawn("O"), Scheme(opening=(0,), closing=(0,))),
        Findings(drawn("P"), Scheme([Reaction((PREVIOUS_PAGE,), (0, NEXT_PAGE))], closing=(0, NEXT_PAGE))),
        Findings(drawn("S F"), Scheme([Reaction((0,), (1,))], opening=(0,))),
    )
    assert values(found, "reactions", "page", "reaction_smiles", "status", "text_above", "x1") == [
        (1, "C>N>O", "accepted", "heat", 1),
        (3, "O>>P.S", "accepted", None, None),
        (4, "P.S>>F", "accepted", None, None),
    ]
    assert values(found, "structures", "role") == ["reactant", "reagent", *["intermediate"] * 3, "product"]
    assert found["reactions"][1]["product_ids"] == values(found, "structures", "structure_id")[3:5]
    assert lake_status(Lake(tmp_path)).reactions == {"accepted": 3}

    extract(tmp_path, {"US2016a": "- " * 4}, stamp="touched")
    assert rows(tmp_path) | {"documents": []} == found | {"documents": []}
    extract(tmp_path, {"US2016a": "C"})
    assert rows(tmp_path)["reactions"] == []


def test_a_reaction_is_no_surer_than_its_structures(tmp_path):
    sides = [((0,), (1,)), ((0,), (2,)), ((0,), (3,)), ((0, NOT_READ), (1,)), ((0,), (NEXT_PAGE,))]
    reactions = [*(Reaction(*one) for one in sides), Reaction((0,), (1,), confidence=0.5)]
    found = write(tmp_path, Findings(drawn("C N O* ?"), Scheme(reactions)), None)
    assert values(found, "reactions", "reaction_smiles", "status", "flags", "confidence") == [
        ("C>>N", "accepted", [], pytest.approx(0.81)),
        ("C>>O*", "review", ["flagged_structure"], pytest.approx(0.81)),
        (None, "unresolved", ["flagged_structure"], 0),
        ("C>>N", "review", ["missing_structure"], pytest.approx(0.243)),
        (None, "unresolved", ["missing_structure"], 0),
        ("C>>N", "review", ["unclear_grouping"], pytest.approx(0.405)),
    ]


def test_a_reaction_follows_the_verdicts_on_its_structures(tmp_path):
    reactions = [Reaction((1, 0), (2,), (4,)), Reaction((0,), (3,)), Reaction((0,), (1,))]
    ids = values(write(tmp_path, Findings(drawn("C N ? O S"), Scheme(reactions))), "structures", "structure_id")
    lake = Lake(tmp_path)
    correct(lake, [Correction(ids[2], "correct", "CN"), Correction(ids[3], "reject")])
    query = "select reaction_smiles, status, flags, confidence > 0 from reactions order by reaction_id"
    assert [tuple(row.values()) for row in lake.sql(query).to_pylist()] == [
        ("N.C>S>CN", "accepted", [], None),
        (None, "unresolved", ["flagged_structure"], None),
        ("C>>N", "accepted", [], True),
    ]


def test_a_racemate_is_not_written_as_one_enantiomer(tmp_path):
    structures = [*drawn("C[C@H](N)O"), replace(drawn("- -")[1], smiles="C[C@H](N)F |&1:1|")]
    found = write(tmp_path, Findings(structures, Scheme([Reaction((0,), (1,))])))
    assert values(found, "reactions", "reaction_smiles") == ["C[C@H](N)O>>C[CH](N)F"]
    correct(lake := Lake(tmp_path), [Correction(found["structures"][0]["structure_id"], "accept")])
    assert lake.sql("select reaction_smiles from reactions")[0].to_pylist() == ["C[C@H](N)O>>C[CH](N)F"]
