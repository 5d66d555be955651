"""`molgraph read`."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from molgraph.cli import options
from molgraph.cli.terminal import FORMATS, Exit, printable
from molgraph.flags import Flag
from molgraph.thrift import economise

if TYPE_CHECKING:
    from molgraph.reading.pictures import Result

_BRIEF = ("name", "smiles", "confidence", "flags")
_CHEMISTRY = ("kind", "status", "inchi", "inchi_key", "parent_inchi_key", "formula", "mol_weight", "molblock")
_COLUMNS = {
    "table": ("name", "confidence", "smiles", "flags"),
    "csv": _BRIEF,
    "json": (*_BRIEF, *_CHEMISTRY, "readings", "error"),
}


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="IMAGE|FOLDER...")
@click.option("--format", "style", type=click.Choice([*_COLUMNS, "sdf"]), default="table", show_default=True)
@options.reading
def read(inputs: tuple[str, ...], style: str, **choices: Any) -> None:
    """Read pictures of one drawing each.

    A structure is accepted exactly when it has no flag. A picture that cannot be opened gets the flag `unreadable`,
    and the command then ends with status 3. For whole pages, use `molgraph extract`.

    \b
    Example:
      molgraph read drawing.png
      molgraph read crops/ --format csv > structures.csv
    """
    economise()
    from molgraph.reading import Recipe
    from molgraph.reading.pictures import list_files, read_pictures

    results = read_pictures(list_files(inputs), Recipe.of(**choices))
    unreadable = False

    def records() -> Iterator[dict[str, Any]]:
        nonlocal unreadable
        for record in map(_record, results):
            if error := record.get("error"):
                unreadable = True
                click.echo(printable(f"Cannot read {record['name']}: {error}"), err=True)
            yield record
            sys.stdout.flush()

    if style == "sdf":
        _show_sdf(records())
    else:
        FORMATS[style](_COLUMNS[style], ([record.get(name) for name in _COLUMNS[style]] for record in records()))
    if unreadable:
        sys.exit(Exit.SOME_FAILED)


def _record(result: Result) -> dict[str, Any]:
    if isinstance(structure := result.outcome, Exception):
        unread = {"confidence": 0.0, "flags": [Flag.UNREADABLE], "status": "unresolved"}
        return {"name": result.name, "error": str(structure) or type(structure).__name__, **unread}
    read = {name: getattr(structure, name) for name in ("smiles", "flags", *_CHEMISTRY)}
    readings = [asdict(vote) for vote in structure.readings]
    return {"name": result.name, "confidence": round(structure.confidence, 4), "readings": readings, **read}


def _show_sdf(records: Iterable[dict[str, Any]]) -> None:
    from molgraph.analysis.export import sdf_record

    for record in records:
        title = printable(record["name"])
        fields = {name: record.get(name) for name in (*_BRIEF, "status")} | {"name": title}
        click.echo(sdf_record(title, record.get("molblock"), fields), nl=False)
