"""A crash leaves the storage as it was after some write or deletion. Here a job is rerun from every such state."""

import errno
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import pyarrow.parquet as pq
import pytest

from molgraph import MolgraphError
from molgraph.lake.schema import TABLES
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from tests.lake.fakes import assert_consistent, extract, opened

BEFORE = {"US2016a": "C N", "EP2020b": "C N", "US2016c": "O", "US2016d": "S"}
SCENARIOS = {
    "a new lake": ({}, {"US2016a": "C - !", "EP2020b": "C - !", "US2016c": ""}, {}),
    "changes, an heir and compaction": (BEFORE, {"US2016a": "O", "US2016c": "P", "US2016e": "F"}, {}),
    "a new model": (BEFORE, {"EP2020b": "C N", "US2016a": "C N"}, {"model": "new", "reread": True}),
}


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@contextmanager
def states(lake, pages_read=()):
    """Collects a copy of the lake after each change, with the number of pages read by then.

    Moves become a copy and a deletion, as on S3, which has every state that a disk has and more.
    """
    copies, delete = [], Store.delete

    def keep():
        copy = shutil.copytree(lake, lake.with_name(uuid4().hex), copy_function=os.link)
        copies.append((copy, len(pages_read)))

    def move_by_copy(store, source, target):
        Path(store.root, target).parent.mkdir(parents=True, exist_ok=True)
        Path(store.root, target).unlink(missing_ok=True)
        Path(store.root, target).hardlink_to(Path(store.root, source))
        if "/staging/" not in target:
            keep()
        delete_and_keep(store, source)

    def delete_and_keep(store, path):
        delete(store, path)
        keep()

    with patch.object(Store, "move", move_by_copy), patch.object(Store, "delete", delete_and_keep):
        yield copies


def glob_rows(lake):
    return {
        table: sorted(
            (
                row | {"run_id": None, "partition": path.parts[-3:-1]}
                for path in lake.glob(f"{table}/**/*.parquet")
                for row in pq.ParquetFile(path).read(use_threads=False).to_pylist()
            ),
            key=repr,
        )
        for table in TABLES
    }


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_crash_at_any_step_loses_and_doubles_nothing(tmp_path, scenario):
    before, corpus, options = SCENARIOS[scenario]
    lake, needed = tmp_path / "lake", []
    if before:
        extract(lake, before)
    with states(lake, needed) as crashes:
        extract(lake, corpus, pages_read=needed, **options)
    expected = glob_rows(lake)
    assert len(crashes) > 30

    for crashed, pages_before in crashes:
        assert_consistent(glob_rows(crashed))
        pages_after = len(extract(crashed, corpus, **options))
        assert glob_rows(crashed) == expected
        assert pages_before + pages_after <= len(needed) + 1, "a crash costs at most the page being committed"
        assert not [*crashed.glob("_molgraph/staging/*"), *crashed.glob("_molgraph/checkpoints/*")]


def test_a_crash_at_any_step_of_recovery_loses_and_doubles_nothing(tmp_path):
    lake = tmp_path / "lake"
    extract(lake, BEFORE)
    with states(lake) as crashes:
        extract(lake, {"US2016a": ""})
    intended = next(crashed for crashed, _ in crashes if list(crashed.glob("_molgraph/staging/intent-*")))
    with states(intended) as second_crashes:
        extract(intended, {})
    assert len(second_crashes) > 10

    for crashed, _ in second_crashes:
        assert_consistent(glob_rows(crashed))
        extract(crashed, {})
        assert glob_rows(crashed) == glob_rows(lake)


def test_a_commit_that_broke_off_is_left_for_the_next_job(tmp_path):
    with open_writer(Store(tmp_path), Run("run", "model", "abbreviations")) as writer:
        writer.admit(opened("US2016a", ""))
        full = OSError(errno.ENOSPC, "No space left on device")
        with patch.object(Store, "delete", side_effect=full), pytest.raises(MolgraphError, match="No space left"):
            writer.commit()
        with pytest.raises(MolgraphError, match="No space left"):
            writer.commit()
    extract(tmp_path, {})
    assert [row["source"] for row in glob_rows(tmp_path)["documents"]] == ["US2016a"]
