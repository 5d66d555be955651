"""Times the stages of reading, in this one process. `speed.py` runs it for each workload.

python -m benchmarks.stages crops|pages FOLDER RESULT.json
"""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from itertools import batched
from pathlib import Path
from typing import Any

from benchmarks.meter import Cost, peak_bytes
from molgraph.thrift import economise

_NETWORKS = {"locate": "locator", "recognise": "reader's networks"}


class Stopwatch:
    """Gives each moment's time and memory to the innermost stage."""

    def __init__(self) -> None:
        self.costs: dict[str, Cost] = defaultdict(Cost)
        self._stages, self._since = ["start: imports and weights"], 0.0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._book()
        self._stages.append(name)
        yield
        self._book()
        self._stages.pop()

    def _book(self) -> None:
        self.costs[self._stages[-1]].add(Cost(time.process_time() - self._since, peak_bytes(os.getpid())))
        Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak.
        self._since = time.process_time()


def time_stages(folder: str, single: bool) -> dict[str, Cost]:
    from molgraph.networks import RemoteNetworks, answer, load_networks
    from molgraph.reading import Desk, Recipe
    from molgraph.sources import Page, list_sources, open_document

    def run(step: str, *arguments: object) -> Any:
        with watch.stage(_NETWORKS[step]):
            return answer(networks, step, *arguments)

    def pages() -> Iterator[Page]:
        for source in list_sources(sorted(Path(folder).iterdir())):
            with watch.stage("decoding"):
                document = open_document(source)
            for number in range(1, document.page_count + 1):
                with watch.stage("decoding"):
                    page = document.page(number)
                yield page

    watch, networks = Stopwatch(), load_networks()
    desk = Desk(Recipe.of(), RemoteNetworks(run))
    with watch.stage("ink, graphs, chemistry, checks"):
        for batch in batched(pages(), 8):
            desk.read(batch, single)
    return watch.costs


if __name__ == "__main__":
    economise()
    kind, folder, result = sys.argv[1:]
    costs = time_stages(folder, single=kind == "crops")
    Path(result).write_text(json.dumps({stage: astuple(cost) for stage, cost in costs.items()}))
