import csv
from pathlib import Path

import pytest

from molgraph import Flag
from tests.analysis.lakes import ANILIDES, ASPIRIN, CAFFEINE, PARACETAMOL, PHENACETIN, drawn, id_of, write_lake


@pytest.fixture(autouse=True)
def lake(tmp_path):
    patents = {
        "US-9259003-B2": [[drawn(PARACETAMOL, label="12\x1b"), ANILIDES]],
        "EP-2989105-B1": [[ASPIRIN, drawn(PHENACETIN, Flag.CUT_OFF)]],
    }
    return write_lake(tmp_path / "lake", patents)


def exported(molgraph, *options):
    result = molgraph("export", "lake", "out.smi", *options)
    return [line.split()[0] for line in Path("out.smi").read_text().splitlines()], result.stderr


def test_hits_are_a_table_and_notes_stand_beside_it(molgraph, lake):
    result = molgraph("search", "lake", PARACETAMOL, "--similar", "0.4")
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["patent_number", "page", "label", "confidence", "score", "structure_id", "smiles"],
        ["US-9259003-B2", "1", r"12\x1b", "0.99", "1.0", id_of(lake, PARACETAMOL), PARACETAMOL],
    ]
    assert "1 further hit, which --review includes" in result.stderr
    assert "1 Markush drawing, which --markush lists" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([ASPIRIN, PARACETAMOL, "--exact"], [ASPIRIN, PARACETAMOL]),
        (["Nc1ccccc1", "--substructure", "--review"], [PARACETAMOL, PHENACETIN]),
        ([PARACETAMOL, "--similar"], [PARACETAMOL]),
        ([PARACETAMOL, "--markush"], [drawn(ANILIDES).smiles]),
        ([CAFFEINE], []),
    ],
)
def test_csv_holds_the_hits_and_nothing_else(molgraph, arguments, expected):
    result = molgraph("search", "lake", *arguments, "--format", "csv")
    rows = csv.DictReader(result.stdout.splitlines())
    assert (result.exit_code, [row["smiles"] for row in rows]) == (0, expected)
    assert "structure_id" in rows.fieldnames


def test_an_export_holds_accepted_structures_unless_asked(molgraph):
    left_out = "Left out: 2 drawings not accepted, which --review includes.\n"
    assert exported(molgraph) == ([ASPIRIN, PARACETAMOL], left_out)
    assert exported(molgraph, "--patent", "EP 2 989 105", "--review") == ([ASPIRIN, PHENACETIN], "")
    assert exported(molgraph, "--search", "[OX2H]c")[0] == [PARACETAMOL]
    assert exported(molgraph, "--sql", "from structures where 'cut_off' in flags") == ([PHENACETIN], "")


def test_an_exported_file_comes_back_with_verdicts(molgraph, lake):
    molgraph("export", "lake", "rows.csv", "--review", "--patent", "EP2989105B1")
    header, first, second = Path("rows.csv").read_text().splitlines()
    Path("rows.csv").write_text(f"{header},verdict\n{first},\n{second},accept\n")
    result = molgraph("correct", "lake", "rows.csv")
    assert result.stdout == "Stored 1 verdict: 1 accept.\nPassed over 1 row with no verdict.\n"
    molgraph("correct", "lake", id_of(lake, ASPIRIN), CAFFEINE, "--note", "misread")
    assert exported(molgraph)[0] == [CAFFEINE, PHENACETIN, PARACETAMOL]
    assert molgraph("export", "lake", "set.parquet", "--corrections").stdout == "Wrote 2 rows to set.parquet.\n"


@pytest.mark.parametrize(
    ("options", "cards"),
    [([], 4), (["--patent", "US 9,259,003 B2"], 2), (["--search", ASPIRIN], 1), (["--sql", "from evidence"], 4)],
)
def test_a_report_is_for_a_lake_a_patent_a_search_or_a_query(molgraph, options, cards):
    assert molgraph("report", "lake", *options).stdout.endswith("/report.html\n")
    assert Path("report.html").read_text().count("<article") == cards


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("search lake C1CC", "never closed"),
        ("search nowhere CC", "no lake at"),
        ("report lake --patent US-1-A", "no patent US-1-A"),
        ("report lake US-9259003-B2", "with .html"),
        ("report lake absent/report.html", "no folder absent"),
        ("export lake out.csv --substructure", "needs --search"),
        ("export lake out.csv --search C --patent 1", "only one"),
        ("export lake out.csv --corrections", "writes a .parquet"),
        ("correct lake absent.csv", "absent.csv"),
        ("correct lake abc-1-1", "and then accept"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(molgraph, command, message):
    result = molgraph(*command.split())
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["lake"]


def test_a_report_replaces_only_a_report_unless_the_file_is_named(molgraph):
    Path("report.html").write_text("mine")
    assert (molgraph("report", "lake").exit_code, Path("report.html").read_text()) == (2, "mine")
    assert [molgraph("report", "lake", *file).exit_code for file in (["report.html"], [])] == [0, 0]
