"""`molgraph query`."""

import click

import molgraph
from molgraph.cli.terminal import FORMATS


@click.command()
@click.argument("lake")
@click.argument("sql")
@click.option("--format", "style", type=click.Choice(FORMATS), default="table", show_default=True)
def query(lake: str, sql: str, style: str) -> None:
    """Run DuckDB SQL over a lake.

    Its tables are documents, pages, structures, reactions, evidence and corrections; raw_structures and raw_reactions
    are without the corrections. The views compounds, patents and patent_compound_map have the columns of SureChEMBL.

    \b
    Example:
      molgraph query lake/ "select patent_number, page, smiles from structures where status = 'accepted'"
    """
    with molgraph.Lake(lake).session() as connection:
        connection.execute(sql)
        if not connection.description:
            return
        rows = (row for some in iter(lambda: connection.fetchmany(2048), []) for row in some)
        FORMATS[style]([column[0] for column in connection.description], rows)
