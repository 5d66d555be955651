import io
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from molgraph.analysis.export import EVALUATION_SET, export
from molgraph.analysis.review import Correction, correct
from molgraph.chem.labels import Abbreviations
from molgraph.evaluation.matching import match
from molgraph.evaluation.references import Target, fixed_smiles, unknown_abbreviations
from molgraph.evaluation.sets import EvaluationError, Example, in_subsets, read_set, sampled
from tests.analysis.lakes import ANILIDES, ASPIRIN, id_of, write_lake
from tests.evaluation.examples import molfile, png


def answers(path):
    return [(example.name, example.targets[0].smiles) for example in read_set(str(path))]


def test_a_week_of_patents_gives_the_three_subsets(tmp_path):
    drawings = [molfile("CCO"), molfile("CCOC", superatom=("OMe", [2, 3])), molfile("C" * 71), molfile("CC", {0: "R"})]
    patent = io.BytesIO()
    with zipfile.ZipFile(patent, "w") as files:
        files.writestr("US09000000-20150407/US09000000-20150407-D00001.TIF", b"a figure")
        for number, drawing in enumerate(drawings):
            files.writestr(f"US09000000-20150407/US09000000-20150407-C0000{number}.TIF", b"picture %d" % number)
            files.writestr(f"US09000000-20150407/US09000000-20150407-C0000{number}.MOL", drawing.replace("\n", "\r\n"))
    (tmp_path / "US09000000-20150407.ZIP").write_bytes(patent.getvalue())
    with tarfile.open(tmp_path / "week.tar", "w") as week:
        week.add(tmp_path / "US09000000-20150407.ZIP", "I20150407/UTIL09000/US09000000-20150407.ZIP")

    examples = list(read_set(str(tmp_path / "week.tar")))
    assert [example.targets[0].is_fixed for example in examples] == [True, True, True, False]
    subsets = [(example.set, example.image) for example in in_subsets(examples)]
    assert subsets == [("clean", b"picture 0"), ("abbreviated", b"picture 1"), ("large", b"picture 2")]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_molfile_may_end_its_lines_in_any_way(ending):
    assert fixed_smiles(molfile("CCO").replace("\n", ending)) == "CCO"


def test_an_alias_is_what_it_says_and_not_the_carbon_that_bears_it():
    assert match(fixed_smiles(molfile("Cc1ccccc1", {0: "CF3"})), "FC(F)(F)c1ccccc1").stereo
    assert fixed_smiles(molfile("C.CCN", {0: "HCl"})) is None
    assert match("*OCC |$R1;;;$|", Target(None, molfile("CCC", {0: "OR1"})).reference).graph


def test_only_unknown_abbreviations_are_listed_with_their_meaning():
    files = [molfile("CCOC", superatom=(name, [2, 3])) for name in ("OMe", "MeO", "Mox", "Mox")]
    labels = [label for file in files for label in Target(None, file).labels]
    assert unknown_abbreviations(labels, Abbreviations.load()) == [("Mox", "*OC", 2)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_may_come_from_a_spreadsheet(tmp_path, encoding):
    (tmp_path / "é.png").write_bytes(b"picture")
    (tmp_path / "set.csv").write_bytes("My set;\r\nFile;SMILES\r\né.png; CCO\r\n;\r\n".encode(encoding))
    assert answers(tmp_path / "set.csv") == [("é.png", "CCO")]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_corrections_are_an_evaluation_set(tmp_path, suffix):
    lake = write_lake(tmp_path / "lake", {"US-1-B2": [[ASPIRIN, ANILIDES]]})
    correct(lake, [Correction(id_of(lake, ASPIRIN), "correct", "CCO"), Correction(id_of(lake, ANILIDES), "accept")])
    export(lake, lake.sql(EVALUATION_SET), tmp_path / f"checked.{suffix}")
    fixed, generic = read_set(str(tmp_path / f"checked.{suffix}"))
    assert fixed.image.startswith(b"\x89PNG")
    assert (fixed.targets[0].smiles, generic.targets[0].is_fixed) == ("CCO", False)
    assert match(ANILIDES, generic.targets[0].reference).graph


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,smiles\na.png,CCO\nb.png,CCO", "row 3: there is no picture b.png"),
        ("image,smiles\na.png,C(", "row 2: 'C\\(' is not valid SMILES"),
        ("image,structure\na.png,CCO", "a column named smiles or molblock"),
        ("picture,smiles\na.png,CCO", "a column named image"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, message):
    (tmp_path / "a.png").write_bytes(b"picture")
    (tmp_path / "set.csv").write_text(text)
    with pytest.raises(EvaluationError, match=message):
        answers(tmp_path / "set.csv")
    with pytest.raises(EvaluationError, match="no picture with a molfile"):
        answers(tmp_path)


def test_the_boxes_of_a_page_become_fractions_and_arrows_are_no_targets(tmp_path):
    edges = {"xmin": 0, "ymin": 0, "xmax": 20, "ymax": 20}
    page = {"image": png("CCO"), "boxes": [edges | {"kind": kind} for kind in (None, "reaction-arrow")]}
    pq.write_table(pa.Table.from_pylist([page]), tmp_path / "pages.parquet")
    [example] = read_set(str(tmp_path / "pages.parquet"))
    [target] = example.targets
    assert example.is_page
    assert 0 < target.box.x1 < target.box.y1 < 1


@pytest.mark.parametrize(("smiles", "box", "message"), [(None, 1, "has no image"), ("CC", None, "a box needs xmin")])
def test_a_page_with_a_gap_is_refused(tmp_path, smiles, box, message):
    edges = {"xmin": 0, "ymin": 0, "xmax": 20, "ymax": 20}
    pages = [
        {"image": png("CCO"), "boxes": [edges]},
        {"image": smiles and png(smiles), "boxes": [edges | {"xmax": box}]},
    ]
    pq.write_table(pa.Table.from_pylist(pages), tmp_path / "pages.parquet")
    with pytest.raises(EvaluationError, match=message):
        answers(tmp_path / "pages.parquet")


def test_a_sample_is_of_each_set_and_follows_the_seed():
    examples = [Example(name, str(number), "", b"", []) for name in "ab" for number in range(50)]

    def names(size, seed, order=1):
        return {(example.set, example.name) for example in sampled(examples[::order], size, seed)}

    assert len(names(5, 0)) == 10
    assert names(5, 1) != names(5, 0) == names(5, 0, order=-1) < names(9, 0)
