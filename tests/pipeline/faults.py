"""Imported by every Ray worker of the tests. It swaps the networks for instant ones, and acts out what pages ask for.

A page is a small picture whose width says what it is. Everything else, from the listing to the lake, is real.
"""

import ctypes
import json
import os
import sys
import time
from pathlib import Path

import ray

from molgraph.findings import Findings
from molgraph.pipeline import model, worker
from molgraph.reading import desk
from molgraph.sources import open_document
from molgraph.structure import Structure
from tests.pipeline.corpus import Page, brake

EVENTS = Path(os.environ["MOLGRAPH_TEST_EVENTS"])


class Networks:
    def __init__(self, folder, *_):
        note("model" if ray.get_gpu_ids() else "worker", folder=str(folder))

    def locate(self, inks):
        widths = [ink.shape[1] for ink in inks]
        note("locate")
        if Page.EXHAUSTS_THE_GPU in widths:
            raise RuntimeError("CUDA out of memory")
        if Page.CRASHES_THE_MODEL in widths:
            crash()
        for _ in range(widths.count(Page.SLOW)):
            time.sleep(0.2 * brake(EVENTS).exists())
        return [ink.shape[0] for ink in inks]


class Reader:
    def __init__(self, networks, *_, **__):
        self.networks = networks

    def read_pages(self, pages):
        pages = [page.pixels for page in pages]
        widths = [page.shape[1] for page in pages]
        note("read", pages=[page.shape[0] for page in pages], torch="torch" in sys.modules)
        if Page.CRASHES in widths:
            crash()
        if Page.HANGS in widths:
            ctypes.PyDLL(None).sleep(3600)  # Holds the GIL, as a stuck C library does.
        if Page.RAISES in widths:
            raise ValueError("a bug")
        heights = self.networks.locate(pages)
        return [
            Findings([] if width == Page.EMPTY else [Structure(f"[{height}CH4]", 1.0, ())])
            for width, height in zip(widths, heights, strict=True)
        ]


def open_or_crash(source):
    return crash() if "unopenable" in source.name else open_document(source)


def crash():
    os.kill(os.getpid(), 9)


def note(event, **facts):
    entry = {"event": event, "pid": os.getpid(), "node": ray.get_runtime_context().get_node_id(), **facts}
    with EVENTS.open("a") as file:
        file.write(json.dumps(entry) + "\n")


model.load_networks = worker.load_networks = Networks
desk.Reader, worker.open_document = Reader, open_or_crash
