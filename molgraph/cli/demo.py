"""`molgraph demo`."""

import shlex
from pathlib import Path

import click

import molgraph
from molgraph.cli import extract
from molgraph.cli.terminal import show_table

_QUERY = "select patent_number, page, status, confidence, smiles from structures order by 1, 2, structure_id"


@click.command()
@click.option(
    "--lake",
    type=click.Path(file_okay=False, path_type=Path),
    default="demo-lake",
    show_default=True,
    metavar="DIR",
    help="Where the lake goes. The sample patents go in its folder `samples`.",
)
def demo(lake: Path) -> None:
    """Draw three sample patents, extract them, and show the result.

    \b
    Example:
      molgraph demo --lake /tmp/demo-lake
    """
    from molgraph.demo import write_corpus

    samples = write_corpus(lake / "samples")
    click.echo(f"Drew {len(samples)} sample patents in {lake / 'samples'}. Extracting them:")
    extract.run(samples, str(lake), reread=True)
    found = molgraph.Lake(lake).sql(_QUERY)
    click.echo()
    show_table(found.column_names, (list(row.values()) for row in found.to_pylist()))
    click.echo(f'\nNext, try: molgraph query {shlex.quote(str(lake))} "select patent_number, title from documents"')
