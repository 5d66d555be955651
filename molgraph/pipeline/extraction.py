"""`molgraph.extract`: checks the request, plans, and runs the job until it ends or is interrupted."""

import asyncio
import logging
import re
import secrets
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from os import PathLike, fspath
from typing import Literal, Unpack

import molgraph
from molgraph.lake.store import HOUSEKEEPING, LAST_RUN, LakeError, Store
from molgraph.lake.writer import Run, Writer, open_writer
from molgraph.pipeline.errors import JobError
from molgraph.pipeline.progress import Progress
from molgraph.pipeline.settings import NO_OCR, Settings
from molgraph.reading import Options, Recipe
from molgraph.sources import Source, list_sources
from molgraph.tracking import DEFAULT_STORE, TrackedRun

REPORT_SECONDS = 30

# What molgraph writes is no input, by whatever path it is reached: a lake's files, and MLflow's.
_OUTPUT = re.compile(
    rf"/({HOUSEKEEPING}/|(year=\d+|corrections)/[^/]+\.parquet$|{re.escape(DEFAULT_STORE)}(-\w+)?$|mlruns/.*\.html$)"
)

logger = logging.getLogger(__name__)


def extract(
    inputs: Sequence[str | PathLike[str]] | str | PathLike[str],
    lake: str | PathLike[str],
    *,
    address: str | None = None,
    device: Literal["cpu", "cuda"] | None = None,
    page_seconds: float = 120,
    retry_failed: bool = False,
    reread: bool = False,
    on_progress: Callable[[Progress], None] = lambda _: None,
    **options: Unpack[Options],
) -> Progress:
    """Reads every document in `inputs` that `lake` lacks, and returns a summary. The options are the command's.

    `on_progress` is called a few times a second. An exception from it, like Ctrl-C, commits what was read and stops.
    """
    inputs = [inputs] if isinstance(inputs, str | PathLike) else list(inputs)
    settings = Settings.of(Recipe.of(**options), device, page_seconds)
    run_id = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"
    run = Run(run_id, settings.model_id, settings.recipe.abbreviations.digest, retry_failed, reread)
    with _listing():
        sources = list_sources(inputs)
    with open_writer(Store(lake), run) as writer:
        progress = Progress(run_id, writer.store.url, documents=writer.outcomes)
        planned = plan(sources, writer, progress)
        if first := next(planned, None):
            if not settings.recipe.ocr:
                logger.warning("No OCR: %s. Install the extra [ocr] and run `molgraph fetch-ocr`.", NO_OCR)
            parameters = vars(run) | {"inputs": " ".join(fspath(name) for name in inputs), "lake": progress.lake}
            parameters |= {"address": address, "version": molgraph.__version__} | settings.record()
            with (
                TrackedRun("extract", run_id, parameters) as tracked,
                _reporting(progress, settings, writer.store, tracked, on_progress) as report,
            ):
                send_sample = partial(_send_sample, tracked, progress)
                _run(chain([first], planned), writer, settings, progress, address, report, send_sample)
        writer.drop_vanished_members()
        writer.compact()
        progress.outdated = writer.count_outdated()
        return progress


def plan(sources: Iterator[Source], writer: Writer, progress: Progress) -> Iterator[Source]:
    """The sources that must be opened."""
    with _listing():
        for source in sources:
            if _OUTPUT.search(source.url):
                continue
            if writer.wants(source.url, source.size, source.stamp, source.metadata):
                progress.planned += 1
                progress.planned_bytes += source.size
                yield source
            else:
                progress.already_done += 1
                progress.already_failed += writer.has_failed(source.url)
    progress.is_planned = True


@contextmanager
def _listing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JobError(f"Cannot list the inputs: {error}") from error


def _run(
    sources: Iterator[Source],
    writer: Writer,
    settings: Settings,
    progress: Progress,
    address: str | None,
    report: Callable[[], None],
    on_committed: Callable[[], None],
) -> None:
    """In a thread of its own, the job is safe from Ctrl-C and from a notebook's event loop."""
    from molgraph.pipeline.cluster import connect
    from molgraph.pipeline.job import Job

    with connect(address) as elastic, ThreadPoolExecutor(1) as thread:
        job = Job(writer, settings, progress, elastic)
        running = thread.submit(asyncio.run, job.run(sources))
        try:
            while wait([running], timeout=0.25).not_done:
                report()
        finally:
            job.is_stopping = True
            wait([running])
            writer.commit()
        running.result()
        on_committed()  # What it starts goes on while Ray shuts down.


def _send_sample(tracked: TrackedRun, progress: Progress) -> None:
    """The report is drawn by a process of its own, where nothing that goes wrong can touch the job."""
    rows = f"select structure_id from structures where run_id = '{progress.run_id}' order by hash(document_id, page)"
    command = [sys.executable, "-P", "-m", "molgraph", "report", progress.lake, "--sql", rows, "--limit", "40"]
    tracked.attach("report.html", command)


@contextmanager
def _reporting(
    progress: Progress, settings: Settings, store: Store, tracked: TrackedRun, on_progress: Callable[[Progress], None]
) -> Iterator[Callable[[], None]]:
    """Yields what tells the caller how far the job is, and now and then MLflow and `molgraph status` too."""
    due = 0.0

    def publish(state: str) -> None:
        progress.tick()
        tracked.log(progress.metrics())
        with suppress(LakeError), store.explained():  # If the storage is at fault, the next commit says so.
            news = {"run_id": progress.run_id, "state": state, "time": time.time(), "fraction": progress.fraction}
            store.write_json(LAST_RUN, news | {"options": settings.record()} | progress.metrics())

    def report() -> None:
        nonlocal due
        progress.tick()
        on_progress(progress)
        if progress.seconds >= due:
            due += REPORT_SECONDS
            publish("running")

    try:
        report()
        yield report
    except BaseException:
        publish("stopped")
        raise
    publish("finished")
