"""Documents for the networks of `faults`, and ways to watch what becomes of them."""

import json
import sys
import time
from contextlib import contextmanager
from enum import IntEnum
from io import BytesIO
from threading import Event, Thread

import pyarrow.parquet as pq
from PIL import Image

_WITHOUT_MLFLOW = """
from unittest.mock import MagicMock
from molgraph.cli import main
from molgraph.pipeline import extraction
extraction.TrackedRun = MagicMock()
main()
"""
UNTRACKED = [sys.executable, "-c", _WITHOUT_MLFLOW]
"""The `molgraph` command, spared the seconds that MLflow takes to start."""


class Page(IntEnum):
    """The width of a page. Its height is its serial number, which comes back as an isotope of methane."""

    PLAIN = 20
    EMPTY = 21
    SLOW = 22
    """Only while the brake is on."""
    RAISES = 23
    CRASHES = 24
    HANGS = 25
    EXHAUSTS_THE_GPU = 26
    CRASHES_THE_MODEL = 27


def write(folder, **documents):
    """Writes each list of pages as a TIFF, and returns the SMILES of those that hold a structure."""
    folder.mkdir(parents=True, exist_ok=True)
    serial, smiles = 10, []
    for name, pages in documents.items():
        first, *rest = (Image.new("L", (page, serial + n), 255) for n, page in enumerate(pages))
        first.save(folder / f"{name}.tif", save_all=True, append_images=rest)
        smiles += [f"[{serial + n}CH4]" for n, page in enumerate(pages) if page in (Page.PLAIN, Page.SLOW)]
        serial += len(pages)
    return sorted(smiles)


def brake(events):
    return events.with_suffix(".brake")


class Events:
    """What the actors of `faults` have done."""

    def __init__(self, path):
        self.path = path
        path.write_text("")

    def __call__(self, event):
        entries = map(json.loads, self.path.read_text().split("\n")[:-1])
        return [entry for entry in entries if entry["event"] == event]

    @contextmanager
    def braked(self):
        """Keeps a job from ending while a test does things to it."""
        brake(self.path).touch()
        try:
            yield
        finally:
            brake(self.path).unlink()

    def nodes(self, event):
        return {entry["node"] for entry in self(event)}

    def pages(self):
        return [page for entry in self("read") for page in entry["pages"]]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


@contextmanager
def glob_reader(lake):
    """Reads the lake on disk over and over, and fails if it ever meets a partial file or a row twice."""
    keys = {"documents": ["source"], "pages": ["document_id", "page"], "structures": ["structure_id"]}
    done, faults = Event(), []

    def watch():
        while not done.wait(0.2):
            for table, key in keys.items():
                try:
                    files = [path.read_bytes() for path in lake.glob(f"{table}/**/*.parquet")]
                    rows = [str(row) for file in files for row in pq.ParquetFile(BytesIO(file)).read(key).to_pylist()]
                    assert len(rows) == len(set(rows)), f"{table} has a row twice"
                except FileNotFoundError:  # Compacted between the listing and the reading.
                    pass
                except Exception as error:
                    faults.append(error)

    (thread := Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert not faults
