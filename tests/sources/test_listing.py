import io
import os
import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from molgraph.sources import InputError, list_sources, open_document
from tests.sources.samples import outcome, outcomes, pdf_bytes, tiff, write, xml

SKIPPED = "NotADocument: not a PDF or a picture"


def names(*inputs):
    return [source.name for source in list_sources(inputs)]


def test_files_folders_and_globs_are_listed_in_order_and_once(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, dict.fromkeys(["b.tif", "a.tif", "deep/er/c.tif", "deep/d.png"], b"")))
    assert names(tmp_path) == ["a.tif", "b.tif", "d.png", "c.tif"]
    assert names("b.tif", "**/*.tif", f"file://{tmp_path}/deep/") == ["b.tif", "a.tif", "c.tif", "d.png"]


def test_a_path_that_exists_is_never_a_glob(tmp_path):
    write(tmp_path, dict.fromkeys(["a[1].tif", "a1.tif", "été [2]/ü x.TIF"], b""))
    assert names(tmp_path / "a[1].tif", tmp_path / "été [2]" / "*.TIF") == ["a[1].tif", "ü x.TIF"]


@pytest.mark.parametrize("name", ["missing.pdf", "missing/*.pdf", "", "ftp://patents/a.pdf"])
def test_a_missing_input_is_an_error_at_the_call(name, tmp_path):
    with pytest.raises(InputError):
        list_sources([tmp_path, name])


def test_a_source_is_the_same_until_its_file_changes(tmp_path):
    (before,) = list_sources([write(tmp_path, {"a.tif": tiff(100)})])
    assert set(list_sources([tmp_path])) == {pickle.loads(pickle.dumps(before))}
    os.utime(tmp_path / "a.tif", (0, 0))
    assert next(list_sources([tmp_path])).stamp != before.stamp


def test_what_an_untidy_folder_holds(tmp_path):
    litter = {"._a.pdf": b"\0\5\26\7", "_SUCCESS": b"", "notes.txt": b"a.pdf", "logo.svg": b"<svg/>"}
    write(tmp_path, {**litter, "no_suffix": pdf_bytes(), "pdf.png": pdf_bytes(), "caf\udce9.tif": tiff(100)})
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.pdf").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe")
    assert outcomes(tmp_path) == {
        **dict.fromkeys([*litter, "pipe"], SKIPPED),
        "no_suffix": [600],
        "pdf.png": [600],
        "caf\\xe9.tif": [100],
        "broken.pdf": "DocumentError: the file is a link to nothing",
    }


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"x/p10.tif": tiff(110), "x/p9.tif": tiff(90, 100), "x/b.xml": xml(), "x/c.MOL": b""}, {"x": [90, 100, 110]}),
        ({"x/000001.tif": tiff(90), "x/000002.tif": tiff(100), "x/b.xml": b"<unknown/>"}, {"x": [90, 100]}),
        ({"US9000001/a.tif": tiff(90), "US9000001/b.tif": tiff(100)}, {"US9000001": [90, 100]}),
        ({"x/1.tif": tiff(90), "x/2.tif": tiff(100)}, {"x/1.tif": [90], "x/2.tif": [100]}),
        ({"a.tif": tiff(90), "b.tif": tiff(100), "c.xml": b"<a/>"}, {"a.tif": [90], "b.tif": [100], "c.xml": SKIPPED}),
        (
            {"US9000001.tif": tiff(90), "US9000002.tif": tiff(100), "c.xml": xml()},
            {"US9000001.tif": [90], "US9000002.tif": [100], "c.xml": SKIPPED},
        ),
        (
            {"x/a.pdf": pdf_bytes(), "x/a.xml": xml() + b'"f.tif"', "x/f.tif": tiff(90), "x/other.tif": tiff(100)},
            {"x": [600], "x/other.tif": [100]},
        ),
    ],
    ids=["xml", "numbered pages", "named", "plain pictures", "stray xml", "two patents", "pdf and its figures"],
)
def test_which_folders_are_one_patent(files, expected, tmp_path):
    assert outcomes(write(tmp_path, files)) == expected


def test_a_folder_patent_has_its_xmls_number_and_a_bad_file_costs_one_page(tmp_path):
    (source,) = list_sources([write(tmp_path, {"1.tif": b"", "2.tif": tiff(100), "a.xml": xml()})])
    document = open_document(source)
    assert (document.publication.number, document.publication.number_source) == ("US-9000001-B2", "xml")
    assert document.page(2).pixels.shape[1] == 100
    assert outcomes(tmp_path) == {"": "PageError: 1.tif: the file is empty"}
    assert next(list_sources([write(tmp_path, {"1.tif": tiff(90)})])).stamp != source.stamp


def test_a_deleted_file_fails_but_a_missing_disk_is_worth_a_retry(tmp_path):
    (source,) = list_sources([write(tmp_path, {"disk/a.tif": tiff(90)})])
    (tmp_path / "disk/a.tif").unlink()
    assert outcome(source) == "DocumentError: the file no longer exists"
    (tmp_path / "disk").rmdir()
    with pytest.raises(FileNotFoundError):
        open_document(source)


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("m.parquet", parquet(family=[7, None], url=["é, 1.tif", "more"])),
        ("m.csv", 'path,family\n"é, 1.tif",7\nmore,\n'.encode()),
        ("m.CSV", "Patents;\r\n\r\n Path ;family\r\né, 1.tif;7\r\n;\r\nmore\r\n".encode("utf-8-sig")),
        ("m.tsv", "family\tfile\n7\té, 1.tif\n\tmor?\n".encode("utf-16")),
        ("m.csv", "path;family\r\né, 1.tif;7\r\nmore;\r\n".encode("cp1252")),
    ],
    ids=["parquet", "csv", "spreadsheet", "tsv", "windows"],
)
def test_a_manifest_names_inputs_beside_it_and_adds_metadata(name, data, tmp_path):
    write(tmp_path, {name: data, "é, 1.tif": b"", "more/b.tif": b""})
    found = [(source.name, source.metadata) for source in list_sources([tmp_path / name])]
    assert found == [("é, 1.tif", {"family": "7"}), ("b.tif", {})]


def test_a_manifest_can_state_the_number(tmp_path):
    write(tmp_path, {"m.csv": b"path,patent_number\na.tif,US9000001B2\n", "a.tif": tiff(100)})
    publication = open_document(next(list_sources([tmp_path / "m.csv"]))).publication
    assert (publication.number, publication.number_source) == ("US-9000001-B2", "manifest")


def test_a_file_missing_from_a_list_fails_alone(tmp_path):
    write(tmp_path, {"l.txt": f'# week 1\r\ngone.tif\r\n\r\n"{tmp_path}/a.tif" \r\n'.encode(), "a.tif": tiff(100)})
    assert outcomes(tmp_path, tmp_path / "l.txt") == {
        "gone.tif": "DocumentError: no such file or folder",
        "a.tif": [100],
    }


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("m.txt", b"Some notes.", "read as a list of inputs"),
        ("m.txt", b"", "empty"),
        ("m.txt", b"a.pdf\0", "not a valid"),
        ("m.txt", b"\x89PNG\x81", "UTF-8"),
        ("m.csv", b"name\na.pdf", "needs a column"),
        ("m.csv", b"path,family\n,7", "row 2 has no path"),
        ("m.csv", b"path,family\na, b.pdf,7", "more cells"),
        ("m.parquet", b"PAR1", "not a valid manifest"),
    ],
)
def test_a_bad_manifest_is_an_error_at_the_call(name, data, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        list_sources([write(tmp_path, {name: data}) / name])
