import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier
from unittest.mock import patch

import pytest

from molgraph import Lake
from molgraph.lake import lock
from molgraph.lake.lock import LakeBusy
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from tests.lake.fakes import extract, opened, rows

RUN = Run("run", "model", "abbreviations")
HOLDER = """
import sys
from molgraph.lake.lock import lock
from molgraph.lake.store import Store
with lock(Store(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.fixture(params=["disk", "s3"])
def lake(request, tmp_path):
    return tmp_path if request.param == "disk" else request.getfixturevalue("s3").new_folder()


def test_a_lake_on_s3_has_the_rows_of_one_on_disk(s3, tmp_path):
    remote = s3.new_folder()
    for place in (remote, tmp_path):
        extract(place, {"US2016a": "C N", "EP2020b": "C N", "US2016c": "O !", "US2016d": "S", "US2016e": ""})
        extract(place, {"US2016a": "P"})
    assert rows(remote) == rows(tmp_path)
    query = "select smiles, office, year from structures order by all"
    assert Lake(remote).sql(query) == Lake(tmp_path).sql(query)
    assert Lake(remote).evidence().to_table().num_rows == 5


def test_a_second_job_is_refused_until_the_first_is_killed(lake, monkeypatch):
    with subprocess.Popen([sys.executable, "-c", HOLDER, lake], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        with pytest.raises(LakeBusy, match="Another job"):
            extract(lake, {"US2016a": "C"})
        first.kill()
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.5)
    assert extract(lake, {"US2016a": "C"}) == [("US2016a", 1)]


def test_of_jobs_that_start_together_one_gets_the_lock(lake):
    start, end = Barrier(4, timeout=90), Barrier(4, timeout=90)

    def compete(_):
        start.wait()
        with suppress(LakeBusy), lock.lock(Store(lake)):
            end.wait()
            return True
        end.wait()
        return False

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(compete, range(4))) == 1


@pytest.mark.parametrize("asleep_at", [0, 1, 2], ids=["before staging", "before its intent", "after its intent"])
def test_a_job_that_slept_through_its_lease_does_no_harm(s3, tmp_path, monkeypatch, asleep_at):
    lake, corpus = s3.new_folder(), {"US2016a": "C", "US2016b": "N"}
    extract(lake, corpus)
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.2)
    monkeypatch.setattr(lock._Lease, "_renew", lambda _: None)
    write_json = Store.write_json

    def take_over(moment):
        if moment == asleep_at:
            with patch.object(Store, "write_json", write_json):
                extract(lake, corpus)

    def write_intent(*arguments):
        take_over(1)
        write_json(*arguments)
        take_over(2)

    with open_writer(Store(lake), RUN) as sleeper, patch.object(Store, "write_json", write_intent):
        sleeper.admit(opened("US2016a", ""))
        take_over(0)
        with pytest.raises(LakeBusy):
            sleeper.commit()
    extract(lake, {})
    extract(tmp_path, corpus)
    assert rows(lake) == rows(tmp_path)
