"""`molgraph export`."""

from pathlib import Path
from typing import Any

import click

import molgraph
from molgraph.cli import selection
from molgraph.wording import counted


@click.command()
@click.argument("lake")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@selection.options
@click.option("--corrections", is_flag=True, help="What analysts accepted or corrected, as an evaluation set.")
def export(lake: str, file: Path, corrections: bool, **options: Any) -> None:
    """Write structures to an SDF, CSV, SMILES, Excel or Parquet file.

    FILE ends with .sdf, .csv, .smi, .xlsx (with pictures) or .parquet. Only accepted structures are written, unless
    --review or --sql asks for others.

    \b
    Example:
      molgraph export lake/ all.sdf
      molgraph export lake/ hits.xlsx --search "CC(C(=O)O)c1ccccc1" --substructure
      molgraph export lake/ checked.parquet --corrections
    """
    from molgraph.analysis import drawings, export

    opened = molgraph.Lake(lake)
    if corrections and (any(options.values()) or file.suffix != ".parquet"):
        raise click.UsageError("--corrections writes a .parquet file, and takes no other option.")
    rows, _, notes = selection.select(opened, **options)
    if corrections:
        rows = opened.sql(export.EVALUATION_SET)
    elif options["sql"] is not None:
        notes = ()
    elif options["search"] is None:
        found = drawings.of_lake(opened) if rows is None else rows
        rows = found if options["review"] else drawings.accepted(found)
        left = found.num_rows - rows.num_rows
        notes = [f"Left out: {counted(left, 'drawing')} not accepted, which --review includes."] if left else []
    click.echo(f"Wrote {counted(export.export(opened, rows, file), 'row')} to {file}.")
    selection.show_notes(notes)
