"""`molgraph read`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from molgraph.cli import options
from molgraph.cli.terminal import FORMATS, Exit, printable
from molgraph.flags import Flag

if TYPE_CHECKING:
    from molgraph.pipeline.pictures import Result

_BRIEF = ("name", "smiles", "confidence", "flags")
_CHEMISTRY = ("kind", "status", "inchi", "inchi_key", "parent_inchi_key", "formula", "mol_weight", "molblock")
_COLUMNS = {"table": ("name", "confidence", "smiles", "flags"), "csv": _BRIEF, "json": (*_BRIEF, *_CHEMISTRY, "error")}


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="IMAGE|FOLDER...")
@click.option("--format", "style", type=click.Choice([*_COLUMNS, "sdf"]), default="table", show_default=True)
@options.model
@options.abbreviations
def read(inputs: tuple[str, ...], style: str, model: Path | None, abbreviations: Path | None) -> None:
    """Read pictures of one drawing each.

    A structure is accepted exactly when it has no flag. A picture that cannot be opened gets the flag `unreadable`,
    and the command then ends with status 3. For whole pages, use `molgraph extract`.

    \b
    Example:
      molgraph read drawing.png
      molgraph read crops/ --format csv > structures.csv
    """
    from molgraph.pipeline.pictures import read_pictures

    results = read_pictures(inputs, model, abbreviations)
    unreadable = False

    def records() -> Iterator[dict[str, Any]]:
        nonlocal unreadable
        for result in results:
            if result.error:
                unreadable = True
                click.echo(printable(f"Cannot read {result.name}: {result.error}"), err=True)
            yield _record(result)
            sys.stdout.flush()

    if style == "sdf":
        _show_sdf(records())
    else:
        FORMATS[style](_COLUMNS[style], ([record.get(name) for name in _COLUMNS[style]] for record in records()))
    if unreadable:
        sys.exit(Exit.SOME_FAILED)


def _record(result: "Result") -> dict[str, Any]:
    if (structure := result.structure) is None:
        unread = {"confidence": 0.0, "flags": [Flag.UNREADABLE], "status": "unresolved"}
        return {"name": result.name, "error": result.error, **unread}
    read = {name: getattr(structure, name) for name in ("smiles", "flags", *_CHEMISTRY)}
    return {"name": result.name, "confidence": round(structure.confidence, 4), **read}


def _show_sdf(records: Iterable[dict[str, Any]]) -> None:
    from molgraph.analysis.export import sdf_record

    for record in records:
        title = printable(record["name"])
        fields = {name: record.get(name) for name in (*_BRIEF, "status")} | {"name": title}
        click.echo(sdf_record(title, record.get("molblock"), fields), nl=False)
