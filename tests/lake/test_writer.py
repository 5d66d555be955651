import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from molgraph import Lake, MolgraphError
from molgraph.lake import batches
from molgraph.lake.records import DocumentRow, Outcome
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from tests.lake.fakes import assert_consistent, extract, opened, read, rows


def column(lake, query):
    return [tuple(row.values()) for row in Lake(lake).sql(f"{query} order by all").to_pylist()]


def test_a_second_run_reads_and_changes_nothing(tmp_path):
    corpus = {"US2016a": "CCO !", "US2016b": "CCO !", "US2016c": ""}
    extract(tmp_path, corpus)
    files = sorted(tmp_path.rglob("*.parquet"))
    assert extract(tmp_path, corpus, run_id="second") == []
    assert sorted(tmp_path.rglob("*.parquet")) == files


def test_ids_depend_on_the_bytes_alone(tmp_path):
    extract(tmp_path / "one", {"US2016a": "CCO CN"})
    extract(tmp_path / "two", {"EP2001other": "C", "EP2020b": "CCO CN"})
    query = "select structure_id, document_id from structures where smiles != 'C'"
    assert column(tmp_path / "one", query) == column(tmp_path / "two", query) != []


def test_the_same_bytes_are_read_once_under_their_first_name(tmp_path):
    assert extract(tmp_path, {"US2016b": "CCO", "EP2020a": "CCO"}) == [("US2016b", 1)]
    assert extract(tmp_path, {"CN2001c": "CCO"}) == []
    [(original,)] = column(tmp_path, "select document_id from structures")
    assert column(tmp_path, "select source, status, duplicate_of from documents") == [
        ("CN2001c", "skipped", original),
        ("EP2020a", "skipped", original),
        ("US2016b", "ok", None),
    ]


def test_a_changed_file_replaces_its_rows_and_spares_its_neighbours(tmp_path):
    extract(tmp_path, {f"US2016{n}": "C" * n for n in range(1, 6)})
    assert extract(tmp_path, {"US20163": "N O"}) == [("US20163", 2), ("US20163", 1)]
    assert column(tmp_path, "select smiles from structures") == [(s,) for s in ("C", "CC", "CCCC", "CCCCC", "N", "O")]
    assert_consistent(rows(tmp_path))


def test_a_changed_archive_loses_the_rows_of_what_it_no_longer_holds(tmp_path):
    extract(tmp_path, {"US2016.tar": "", "US2016.tar!/a": "C", "US2016.tar!/b": "N", "EP2020.tar!/c": "O"})
    extract(tmp_path, {"US2016.tar!/a": "C"})
    assert column(tmp_path, "select source from documents") == [("EP2020.tar!/c",), ("US2016.tar!/a",)]
    assert column(tmp_path, "select smiles from structures") == [("C",), ("O",)]


def test_a_file_that_is_out_of_reach_keeps_its_rows(tmp_path):
    extract(tmp_path, {"US2016a": "CCO"})
    before = rows(tmp_path)
    with open_writer(Store(tmp_path), Run("run", "new", "abbreviations", reread=True)) as writer:
        assert not writer.wants("US2016a", 0, "", {})
        writer.admit(DocumentRow("US2016a", 3, ":CCO", status=Outcome.FAILED, error="permission denied"))
        writer.commit()
    assert rows(tmp_path) == before


def test_a_duplicate_inherits_the_rows_of_a_file_that_changes(tmp_path):
    extract(tmp_path / "lake", {"US2016a": "CCO C*", "EP2020b": "CCO C*", "WO2021c": "CCO C*"})
    assert extract(tmp_path / "lake", {"US2016a": "N"}) == [("US2016a", 1)]
    extract(tmp_path / "fresh", {"US2016a": "N", "EP2020b": "CCO C*", "WO2021c": "CCO C*"})
    assert rows(tmp_path / "lake") == rows(tmp_path / "fresh")


def test_a_file_that_was_only_touched_is_not_read_again(tmp_path):
    corpus = {"US2016a": "CCO !", "EP2020b": "CCO !"}
    extract(tmp_path / "lake", corpus)
    assert extract(tmp_path / "lake", corpus, stamp="later") == []
    extract(tmp_path / "fresh", corpus, stamp="later")
    assert rows(tmp_path / "lake") == rows(tmp_path / "fresh")


def test_metadata_follows_the_manifest_and_outlasts_a_run_without_it(tmp_path):
    for metadata, stamp in [({"family": "1"}, ""), ({"family": "2"}, ""), (None, ""), (None, "touched")]:
        extract(tmp_path, {"US2016a": "CCO"}, metadata=metadata, stamp=stamp)
    assert column(tmp_path, "select metadata['family'] from documents") == [("2",)]


def test_failed_documents_are_read_again_only_on_request(tmp_path):
    corpus = {"US2016a": "CCO !", "US2016b": "CN", "US2016c": "", "US2016d": "CCO !"}
    extract(tmp_path, corpus)
    before = rows(tmp_path)
    assert extract(tmp_path, corpus, run_id="retry", retry_failed=True) == [("US2016a", 2), ("US2016a", 1)]
    assert column(tmp_path, "select source from documents where run_id = 'run'") == [("US2016b",)]
    assert rows(tmp_path) == before


def test_another_model_is_refused_until_it_may_reread(tmp_path):
    extract(tmp_path, {"US2016a": "CCO", "US2016b": "CN"})
    with pytest.raises(MolgraphError, match=r"2 documents.*--reread"):
        extract(tmp_path, {"US2016c": "O"}, model="new")
    assert extract(tmp_path, {"US2016a": "CCO"}, model="new", reread=True) == [("US2016a", 1)]
    assert column(tmp_path, "select smiles, model from structures") == [("CCO", "new"), ("CN", "model")]
    with pytest.raises(MolgraphError, match="1 document"):
        extract(tmp_path, {"US2016c": "O"}, model="new")


def test_other_abbreviations_are_refused_like_another_model(tmp_path):
    extract(tmp_path, {"US2016a": "CCO"})
    with pytest.raises(MolgraphError, match="--reread"), open_writer(Store(tmp_path), Run("run", "model", "mine")):
        pass


def test_a_corpus_that_has_moved_can_be_reread(tmp_path):
    extract(tmp_path, {"US2016old": "CCO", "US2016new": "CCO"})
    extract(tmp_path, {"US2016new": "CCO"}, model="new", reread=True)
    assert column(tmp_path, "select source, status, model from documents") == [
        ("US2016new", "ok", "new"),
        ("US2016old", "skipped", None),
    ]


@pytest.mark.parametrize(("model", "expected"), [("model", [1, 3]), ("new", [1, 2, 3])])
def test_pages_of_an_unfinished_document_are_kept_for_the_same_model(tmp_path, model, expected):
    document = opened("US2016a", "C N O")
    with open_writer(Store(tmp_path), Run("run", "model", "abbreviations")) as writer:
        writer.admit(document)
        writer.add(document.sha256, read("C N O", 2))
        writer.commit()
    assert not any(rows(tmp_path).values())
    assert sorted(page for _, page in extract(tmp_path, {"US2016a": "C N O"}, model=model)) == expected
    assert column(tmp_path, "select page, smiles from structures") == [(1, "C"), (2, "N"), (3, "O")]
    assert not list(tmp_path.glob("_molgraph/checkpoints/*"))


def test_small_files_are_merged_up_to_a_size(tmp_path, monkeypatch):
    corpus = {f"US2016{n}": "C" * n for n in range(1, 13)}
    extract(tmp_path / "merged", corpus)
    assert len(list(tmp_path.glob("merged/*/office=US/*/*.parquet"))) == 5
    monkeypatch.setattr(batches, "FULL_BYTES", 4.5 * batches.batch_sizes(Store(tmp_path / "merged")).total())
    extract(tmp_path / "capped", corpus)
    assert 1 < len(list(tmp_path.glob("capped/pages/office=US/*/*.parquet"))) < 12
    assert rows(tmp_path / "merged") == rows(tmp_path / "capped")


def test_a_folder_with_other_documents_in_it_is_not_taken_over(tmp_path):
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents/thesis.pdf").touch()
    with pytest.raises(MolgraphError, match="is no lake"):
        extract(tmp_path, {})
    assert [path.name for path in tmp_path.iterdir()] == ["documents"]


corpora = st.dictionaries(
    st.sampled_from(["US2016a", "US2016b", "EP2020c", "EP2020d"]), st.sampled_from(["", "C", "N !", "O -"])
)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(corpora, min_size=2, max_size=4))
def test_after_any_history_the_lake_holds_the_latest_bytes_once(history):
    latest = {}
    with tempfile.TemporaryDirectory() as lake:
        for corpus in history:
            extract(lake, corpus)
            latest |= corpus
        found = rows(lake)
    assert_consistent(found)
    assert {row["source"]: row["stamp"][1:] for row in found["documents"]} == latest
    assert sorted(row["smiles"] for row in found["structures"]) == sorted(t[0] for t in set(latest.values()) if t)
    holders = {row["document_id"]: row["source"] for row in found["documents"] if row["model"]}
    assert all(row["duplicate_of"] in (None, *holders) for row in found["documents"])
    assert all(holders[row["document_id"]] == row["patent_number"] for row in found["structures"])
