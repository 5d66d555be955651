"""`molgraph report`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import molgraph
from molgraph.cli import selection


@click.command()
@click.argument("lake")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), default="report.html")
@selection.options
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=500,
    show_default=True,
    metavar="N",
    help="How many drawings to show.",
)
def report(lake: str, file: Path, limit: int, **options: Any) -> None:
    """Write a web page that shows each drawing beside what was read.

    The page needs no server and no network. On it you can accept, reject or correct structures, and save those
    verdicts for `molgraph correct`. FILE is report.html by default.

    \b
    Example:
      molgraph report lake/
      molgraph report lake/ patent.html --patent US-9259003-B2
      molgraph report lake/ hits.html --search drawing.png --similar 0.6
    """
    from molgraph.analysis.export import replacing
    from molgraph.analysis.report import report

    if file.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"The report is a web page: end {file} with .html.")
    if click.get_current_context().get_parameter_source("file") == ParameterSource.DEFAULT and _is_other(file):
        raise click.UsageError(f"{file} is no report of molgraph's. Name a FILE to write.")
    opened = molgraph.Lake(lake)
    with replacing(file) as draft:
        draft.write_text(report(opened, *selection.select(opened, **options), limit=limit), encoding="utf-8")
    click.echo(f"Wrote {file.resolve().as_uri()}")


def _is_other(file: Path) -> bool:
    return file.exists() and b"molgraph</title>" not in file.read_bytes()
