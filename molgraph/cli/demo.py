"""`molgraph demo`."""

import shlex
from pathlib import Path

import click

import molgraph
from molgraph.cli import extract
from molgraph.cli.terminal import show_table

_QUERY = """
select patent_number, page, label, role, status, flags, confidence, smiles from structures order by 1, 2, structure_id
"""
_NEXT = """
Next, try:
  molgraph search {lake} "CC(C)Cc1ccc(C(C)C(=O)O)cc1" --similar 0.4
  molgraph query {lake} "select reaction_smiles, text_above from reactions"
  molgraph report {lake}"""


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
    click.echo(_NEXT.format(lake=shlex.quote(str(lake))))
