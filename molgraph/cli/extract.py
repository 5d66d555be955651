"""`molgraph extract`."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import click

import molgraph
from molgraph.cli import options
from molgraph.cli.terminal import Exit, show_counts
from molgraph.thrift import economise
from molgraph.wording import counted

if TYPE_CHECKING:
    from molgraph.pipeline.progress import Progress

_LOG_SECONDS = 30


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option(
    "--lake", required=True, metavar="DIR|URL", help="The lake to create or add to: a folder or an s3:// URL."
)
@options.reading
@click.option("--retry-failed", is_flag=True, help="Read failed and partial documents again.")
@click.option("--reread", is_flag=True, help="Replace what another model or other abbreviations read.")
@click.option(
    "--address",
    envvar="RAY_ADDRESS",
    show_envvar=True,
    metavar="HOST:PORT",
    help="A Ray cluster to use, or `auto` on one of its nodes. By default a private Ray is started.",
)
@click.option(
    "--device",
    type=click.Choice(["cpu", "cuda"]),
    help="Where the networks run; cuda waits for a GPU node. By default on GPUs whenever there are any.",
)
@click.option(
    "--page-seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=120,
    show_default=True,
    metavar="SECONDS",
    help="The time after which a page counts as hung.",
)
def extract(**arguments: Any) -> None:
    """Read the structures in patents into a lake.

    An INPUT is a file, folder, glob, archive, manifest or s3:// URL. What the lake already has is not read again, so
    the same command resumes a job. It ends with status 0 if all went well, 3 if some documents failed, and 1 if it
    could not run.

    \b
    Example:
      molgraph extract patents/ --lake lake/
      molgraph extract s3://archive/2016/ --lake s3://results/lake --address auto
    """
    run(**arguments)


def run(inputs: Any, lake: str, **arguments: Any) -> None:
    """Extracts with a progress bar, and sums up."""
    economise()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A scheduler's notice is taken like Ctrl-C.
    try:
        with _progress_bar() if sys.stderr.isatty() else _progress_log() as show:
            summary = molgraph.extract(inputs, lake, on_progress=show, **arguments)
    except KeyboardInterrupt:
        click.echo("Stopped. What was read is saved: run the same command to resume.", err=True)
        raise
    _sum_up(summary)
    if summary.failures:
        click.echo(f"{counted(summary.failures, 'document')} failed, wholly or in part: see `molgraph status {lake}`.")
        sys.exit(Exit.SOME_FAILED)


def _sum_up(summary: Progress) -> None:
    earlier = f"{counted(summary.already_done, 'source')} already in the lake"
    if summary.planned:
        pace = f"{counted(summary.pages.total(), 'page')} in {summary.seconds:.1f} s ({summary.pages_per_second:.1f}/s)"
        click.echo(f"Read {pace} into {summary.lake}" + (f", and left {earlier}." if summary.already_done else "."))
        show_counts(documents=summary.documents, pages=summary.pages, structures=summary.structures)
        if summary.shadow:
            show_counts(shadow=summary.shadow)
    else:
        click.echo(f"Nothing to do: {earlier if summary.already_done else 'the inputs hold no file'}.")
    if summary.outdated:
        click.echo(f"The lake still has {counted(summary.outdated, 'document')} from another model or abbreviations.")


def _describe(progress: Progress) -> str:
    seconds = progress.seconds_left
    return (
        f"{progress.documents.total():,}/{progress.planned:,}{'' if progress.is_planned else '+'} documents, "
        f"{progress.structures.total():,} structures, {progress.pages_per_second:.1f} pages/s, "
        f"{'?' if seconds is None else timedelta(seconds=round(seconds))} left"
    )


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress], None]]:
    from tqdm import tqdm

    with tqdm(total=1.0, bar_format="{percentage:3.0f}%|{bar}| {desc}", desc="planning", leave=False) as bar:

        def show(progress: Progress) -> None:
            bar.n = progress.fraction
            bar.set_description_str(_describe(progress))

        yield show


@contextmanager
def _progress_log() -> Iterator[Callable[[Progress], None]]:
    due = _LOG_SECONDS

    def show(progress: Progress) -> None:
        nonlocal due
        if progress.seconds >= due:
            due += _LOG_SECONDS
            click.echo(f"{progress.fraction:4.0%} {_describe(progress)}", err=True)

    yield show
