"""`molgraph status`."""

import time
from typing import Any

import click

import molgraph
from molgraph.cli.terminal import printable, show_counts
from molgraph.wording import counted


@click.command()
@click.argument("lake")
def status(lake: str) -> None:
    """Show a lake's progress, counts and failed documents.

    It is safe to run while a job is writing.

    \b
    Example:
      molgraph status lake/
    """
    from molgraph.lake.status import lake_status

    found = lake_status(molgraph.Lake(lake))
    if found.last_run:
        click.echo(_describe(found.last_run))
    show_counts(documents=found.documents, pages=found.pages, structures=found.structures, flags=found.flags)
    show_counts(reactions=found.reactions)
    for reader, count in found.readers.items():
        click.echo(f"Read by {reader}: {counted(count, 'document')}")
    if found.failures:
        click.echo("\nFailed, wholly or in part:")
    for source, error in found.failures:
        click.echo(f"  {printable(source)}: {printable(error)}")
    if more := found.documents.get("failed", 0) + found.documents.get("partial", 0) - len(found.failures):
        click.echo(f"  and {more:,} more: select source, error from documents where status in ('failed', 'partial')")


def _describe(run: dict[str, Any]) -> str:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(run["time"]))
    done = f"{run['documents']:,} of {counted(run['planned'], 'source')}, {run['pages_per_second']:.1f} pages/s"
    match run["state"]:
        case "finished":
            return f"Run {run['run_id']} finished at {when}: {done}."
        case "stopped":
            return f"Run {run['run_id']} stopped early at {when}: {done}. Run the same command to resume."
    return f"Run {run['run_id']} has not ended. At {when} it was at {run['fraction']:.0%}: {done}."
