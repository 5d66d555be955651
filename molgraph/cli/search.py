"""`molgraph search`."""

from typing import TYPE_CHECKING, Any

import click

import molgraph
from molgraph.cli import selection
from molgraph.cli.terminal import FORMATS

if TYPE_CHECKING:
    import pyarrow as pa

_PLACE = ["patent_number", "page", "label"]
_IF_KNOWN = ["section", "role", "stereo_note", "text_check"]
_READING = ["confidence", "score", "structure_id", "smiles"]


@click.command()
@click.argument("lake")
@click.argument("queries", nargs=-1, required=True, metavar="QUERY...")
@selection.search_options
@click.option("--format", "style", type=click.Choice(FORMATS), default="table", show_default=True)
def search(lake: str, queries: tuple[str, ...], style: str, markush: bool, **criteria: Any) -> None:
    """Find the patents that draw a compound, or one like it.

    A QUERY is a SMILES, SMARTS, InChI or InChIKey, a molfile, a picture of a drawing, or a .smi, .csv or .sdf file of
    many. The hits go to standard output, and what else there is to know to standard error.

    \b
    Example:
      molgraph search lake/ "CC(=O)Nc1ccc(O)cc1"
      molgraph search lake/ "c1ccccc1[CX4][CX3](=O)[OH]" --substructure --format csv
      molgraph search lake/ drawing.png --similar 0.6
    """
    result = molgraph.Lake(lake).search(queries, **criteria)
    rows, notes = (result.markush, result.markush_notes) if markush else (result.hits, result.notes)
    if style == "table":
        rows = _brief(rows, len(result.queries) > 1, markush or criteria["review"])
    if rows or style != "table":
        FORMATS[style](
            rows.column_names, (list(row.values()) for part in rows.to_batches() for row in part.to_pylist())
        )
    selection.show_notes(notes)


def _brief(rows: pa.Table, with_query: bool, with_flags: bool) -> pa.Table:
    known = [name for name in _IF_KNOWN if rows[name].null_count < len(rows)]
    return rows.select(["query"] * with_query + _PLACE + known + _READING + ["flags"] * with_flags)
